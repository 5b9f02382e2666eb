package mirtext

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pow2"
	"github.com/tblgen/tblgen/internal/spelling"
)

// access reads a memory operand, such as "(volatile load acquire (s32) from %ir.p, align 8)".
func (e *Editor) access() mir.Mem {
	var m mir.Mem
	e.expect('(')
	start := e.at - 1
	e.accessKind(&m)
	if e.eat('(') {
		m.Bits = uint32(e.lowLevelType().Bits())
		e.expect(')')
	} else if charClass[e.peek()]&isDigit != 0 {
		m.Bits = uint32(e.number(mir.MaxBits/8)) * 8
	}
	var offset uint64
	if place := e.raw(); place != "" && charClass[place[len(place)-1]]&isDigit != 0 {
		if n := strings.LastIndexByte(place, ' '); n > 0 && (place[n-1] == '+' || place[n-1] == '-') {
			offset, _ = strconv.ParseUint(place[n+1:], 10, 64) // 0 if it is no number
		}
	}
	base := uint64(1) << bits.Len32(max(1, (m.Bits+7)/8)-1)
	for e.eat(',') {
		switch {
		case e.eatText("align"):
			m.Align = e.alignment()
		case e.eatText("basealign"):
			base = uint64(e.alignment())
		case e.eatText("addrspace"):
			m.AddrSpace = uint32(e.number(mir.MaxAddrSpace))
		default:
			e.raw()
		}
	}
	e.expect(')')
	if m.Align == 0 {
		m.Align = pow2.AlignAt(base, offset)
	}
	m.Text = e.f.AddString(e.text[start:e.at])
	return m
}

func (e *Editor) alignment() uint32 {
	const largest = 1 << 30
	at, n := e.at, e.integer()
	if !pow2.Is(n) {
		e.failf(at+1, "an alignment must be a power of two")
	}
	return uint32(min(n, largest))
}

// accessKind reads the words of a memory operand that come before its size.
func (e *Editor) accessKind(m *mir.Mem) {
	for c := e.peek(); c >= 'a' || c == '"'; c = e.peek() {
		if c == '"' {
			e.quoted()
			continue
		}
		switch word := e.run(isWord); word {
		case "load":
			m.Flags |= mir.MemLoad
		case "store":
			m.Flags |= mir.MemStore
		case "volatile":
			m.Flags |= mir.MemVolatile
		case "non-temporal":
			m.Flags |= mir.MemNonTemporal
		case "dereferenceable", "invariant":
		case "unknown-size":
			return
		case "syncscope":
			e.expect('(')
			e.raw()
			e.expect(')')
		default:
			i := slices.Index(spelling.Orderings, word)
			switch {
			case i <= 0 || word == "":
				e.failf(e.at-len(word), "unknown word %q in a memory operand%s", word,
					diag.Suggest(word, slices.Values(append([]string{"load", "store", "volatile"}, spelling.Orderings...))))
			case m.Ordering == mir.NotAtomic:
				m.Ordering = mir.Ordering(i)
			default:
				m.Failure = mir.Ordering(i)
			}
		}
	}
	if m.Flags&(mir.MemLoad|mir.MemStore) == 0 {
		e.expected(`"load" or "store"`)
	}
}
