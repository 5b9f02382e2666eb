package llvmir

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/pow2"
)

// dataLayout holds the alignments that "target datalayout" gives, in bytes, by width in bits.
type dataLayout struct {
	ints, floats, vectors     map[int]int64
	pointer, aggregate, stack int64
}

// naturalLayout is for a file that gives none.
func naturalLayout(pointerBits int) dataLayout {
	return dataLayout{
		ints: map[int]int64{1: 1, 8: 1, 16: 2, 32: 4, 64: 8, 128: 16}, floats: map[int]int64{}, vectors: map[int]int64{},
		pointer: int64(pointerBits / 8), aggregate: 1, stack: 16,
	}
}

// readLayout reads the string of "target datalayout".
func (r *reader) readLayout() {
	at, m := r.at, r.file.machine
	text := r.quoted()
	if text == "" {
		return
	}
	if len(r.symbols) > 0 {
		r.failf(at, "the datalayout must come before all globals and functions")
	}
	l, pointerBits := &r.file.layout, 64
	l.ints, l.pointer = map[int]int64{1: 1, 8: 1, 16: 2, 32: 4, 64: 4}, 8 // what LLVM assumes of a layout that is silent
	for spec := range strings.SplitSeq(text, "-") {
		fields := strings.Split(spec, ":")
		field := func(i int) int64 {
			n := 0
			if i < len(fields) {
				n, _ = strconv.Atoi(strings.TrimLeft(fields[i], "Sifv"))
			}
			if n < 8 || n > maxAlign || !pow2.Is(n) {
				r.failf(at, "%q in the datalayout needs a number of bits that is a power of two, from 8 up", shorten(spec))
			}
			return int64(n / 8)
		}
		if spec == "" {
			r.failf(at, "the datalayout has an empty part")
		}
		width, _ := strconv.Atoi(strings.TrimLeft(fields[0], "ifvp"))
		switch spec[0] {
		case 'E':
			r.failf(at, "the datalayout is big-endian, but %s is little-endian", m.Name)
		case 'm':
			if spec != "m:e" {
				r.failf(at, "the datalayout is not for ELF objects: it has %q", shorten(spec))
			}
		case 'p':
			if width == 0 {
				pointerBits, l.pointer = int(8*field(1)), field(2)
			}
		case 'i':
			l.ints[width] = field(1)
		case 'f':
			l.floats[width] = field(1)
		case 'v':
			l.vectors[width] = field(1)
		case 'a':
			if len(fields) < 2 || fields[1] != "0" {
				l.aggregate = field(1)
			}
		case 'S':
			if spec != "S0" {
				l.stack = max(l.stack, field(0))
			}
		case 'e', 'n', 'F':
		default:
			r.unsupported(at, strconv.Quote(shorten(spec))+" in the datalayout")
		}
	}
	if pointerBits != m.PointerBits {
		r.failf(at, "the datalayout has %d-bit pointers, but those of %s have %d bits", pointerBits, m.Name, m.PointerBits)
	}
}

// readTriple reads the string of "target triple". Which architectures a machine stands for is its caller's to
// know; the way that triples are spelt tells only the size of a pointer and the order of bytes.
func (r *reader) readTriple() {
	file, at := r.file, r.at
	file.triple = stated{r.quoted(), at}
	arch, _, _ := strings.Cut(file.triple.text, "-")
	wide := strings.Contains(arch, "64") && !strings.HasSuffix(file.triple.text, "32")
	if arch != "" && arch != "unknown" && (wide != (file.machine.PointerBits == 64) || strings.HasSuffix(arch, "be") || strings.HasSuffix(arch, "eb")) {
		r.failf(at, "the triple %q does not fit %s, which is little-endian and has %d-bit pointers",
			shorten(file.triple.text), file.machine.Name, file.machine.PointerBits)
	}
}

// intAlign is that of the next wider integer that the layout lists, or else of the widest.
func (l *dataLayout) intAlign(width int) int64 {
	best := 0
	for w := range l.ints {
		if best < width && w > best || w >= width && w < best {
			best = w
		}
	}
	return l.ints[best]
}

type layoutState uint8

// A type is laid out when its size is first needed, since a named structure can be mentioned before it is defined.
const (
	notLaidOut layoutState = iota
	laidOut
	shapeless
	recursive // also while it is being laid out
	tooLarge
	tooDeep
)

func (p *parser) needSize(t *typ, at int) {
	switch p.layOut(t, 0) {
	case shapeless:
		if t.isAggregate() {
			p.failf(at, "%s has no size: it is, or holds, a structure that is opaque or not yet defined", t)
		}
		p.failf(at, "a value cannot be of type %s", t)
	case recursive:
		p.failf(at, "%s has no size: it is, or holds, a structure that holds itself", t)
	case tooLarge:
		p.failf(at, "%s is too large: a type can have at most 2^62 bytes", t)
	case tooDeep:
		p.failf(at, "types and constants can be nested at most %d deep", maxDepth)
	}
}

func (p *parser) layOut(t *typ, depth int) layoutState {
	switch {
	case t.state != notLaidOut:
	case depth > maxDepth:
		return tooDeep
	case t.low != 0:
		p.layOutRegister(t)
	case t.opaque || !t.isAggregate():
		t.state = shapeless
	default:
		t.state = recursive
		t.state = p.layOutAggregate(t, depth)
	}
	return t.state
}

func (p *parser) layOutRegister(t *typ) {
	l, bytes := &p.file.layout, int64(t.bits()+7)/8
	switch t.kind {
	case intKind:
		t.align = l.intAlign(t.bits())
	case floatKind:
		t.align = l.floats[t.bits()]
	case pointerKind:
		t.align = l.pointer
	default:
		t.align = l.vectors[t.bits()]
		p.layOut(t.elem, 0)
	}
	if t.align == 0 {
		t.align = pow2.Ceil(bytes)
	}
	t.size, t.state = pow2.RoundUp(bytes, t.align), laidOut
}

func (p *parser) layOutAggregate(t *typ, depth int) layoutState {
	if t.kind == arrayKind {
		elem := t.elem
		if state := p.layOut(elem, depth+1); state != laidOut {
			return state
		}
		if elem.size > 0 && t.count > maxTypeSize/elem.size {
			return tooLarge
		}
		t.size, t.align, t.depth = t.count*elem.size, elem.align, elem.depth+1
		t.leaves = min(int(min(t.count, maxMembers+1))*elem.leaves, maxMembers+1)
	} else if t.align = 1; !t.packed {
		t.align = p.file.layout.aggregate
	}
	for _, field := range t.fields {
		if state := p.layOut(field, depth+1); state != laidOut {
			return state
		}
		if !t.packed {
			t.size, t.align = pow2.RoundUp(t.size, field.align), max(t.align, field.align)
		}
		if t.size > maxTypeSize-field.size {
			return tooLarge
		}
		t.offsets = append(t.offsets, t.size)
		t.size, t.depth, t.leaves = t.size+field.size, max(t.depth, field.depth+1), min(t.leaves+field.leaves, maxMembers+1)
	}
	if t.size = pow2.RoundUp(t.size, t.align); t.depth > maxDepth {
		return tooDeep
	}
	return laidOut
}
