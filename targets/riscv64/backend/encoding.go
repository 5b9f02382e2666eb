package backend

import (
	"debug/elf"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
	"github.com/tblgen/tblgen/internal/diag"
)

// word is 32 bits of an encoding.
type word struct {
	fixed  uint32
	fields []field
}

// field is all that one operand puts into a word.
type field struct {
	operand
	runs   []run
	has    uint64  // the bits of the operand that the runs take
	linked *linked // or nil
}

// run is some adjacent bits of an operand, and where they go.
type run struct {
	from, to uint8
	mask     uint32
}

func (fl *field) scatter(v int64) (w uint32) {
	for _, r := range fl.runs {
		w |= uint32(v>>r.from) & r.mask << r.to
	}
	return w
}

// fits reports whether scatter loses nothing of v.
func (fl *field) fits(v int64) bool {
	kept := v & int64(fl.has)
	if fl.form == signed || fl.form == distance {
		kept = mir.SignExtend(kept, bits.Len64(fl.has))
	}
	return kept == v && fl.form.allows(v)
}

// linked is a field that the linker fills.
type linked struct {
	width int
	typ   elf.R_RISCV
	flag  string // the relocation that the operand can carry in MIR
	entry bool   // it refers to an entry of the GOT or the PLT, and so can have no offset
}

var linkedFields = map[string]*linked{
	"pcrel_hi":        {20, elf.R_RISCV_PCREL_HI20, "riscv-pcrel-hi", false},
	"got_pcrel_hi":    {20, elf.R_RISCV_GOT_HI20, "riscv-got-hi", true},
	"tls_ie_pcrel_hi": {20, elf.R_RISCV_TLS_GOT_HI20, "riscv-tls-got-hi", true},
	"call_plt":        {20, elf.R_RISCV_CALL_PLT, "riscv-call", true},
	"tprel_add":       {0, elf.R_RISCV_TPREL_ADD, "riscv-tprel-add", false},
	"pcrel_lo":        {12, elf.R_RISCV_PCREL_LO12_I, "", false},
}

var (
	namedItem  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$(\w+)(?::(\w+))?(?:\[([^]]*)\])?$`) })
	linkedItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^%(\w+)(?:\(\$(\w+)\))?$`) })
)

// encodingParser reads an encoding: words with ";" between them, each a list of items from bit 31 down.
type encodingParser struct {
	desc   *mir.InstrDesc
	word   word
	left   int // the bits of the word that are still to come
	offset int // of the item at hand
}

func (p *encodingParser) faultf(format string, args ...any) *asmtext.Fault {
	return asmtext.Faultf("encoding", p.offset, format, args...)
}

func parseEncoding(d *mir.InstrDesc) (words []word, fault *asmtext.Fault) {
	p, start := encodingParser{desc: d}, 0
	for text := range strings.SplitSeq(d.Encoding, ";") {
		p.word, p.left, p.offset = word{}, 32, start
		for item := range strings.FieldsSeq(text) {
			p.offset += strings.Index(d.Encoding[p.offset:], item)
			if fault := p.item(item, words); fault != nil {
				return nil, fault
			}
			p.offset += len(item)
		}
		if p.offset = start; p.left != 0 {
			return nil, p.faultf("this word has %d bits, not 32", 32-p.left)
		}
		for _, fl := range p.word.fields {
			if run := fl.has >> bits.TrailingZeros64(fl.has); run&(run+1) != 0 {
				return nil, p.faultf("this word leaves out bits from the middle of $%s", fl.name)
			}
			if fl.form == distance && (len(text) != len(d.Encoding) || fl.has != branchBits && fl.has != jumpBits) {
				return nil, p.faultf("a block needs an encoding of one word, with bits 12 to 1 or 20 to 1 of the distance")
			}
		}
		words, start = append(words, p.word), start+len(text)+1
	}
	p.offset = 0
	for i, od := range explicit(d) {
		if !slices.ContainsFunc(words, func(w word) bool { return slices.ContainsFunc(w.fields, func(fl field) bool { return fl.index == i }) }) {
			return nil, p.faultf("it leaves out $%s", od.Name)
		}
	}
	return words, nil
}

// take returns where the next n bits go.
func (p *encodingParser) take(n int) uint8 {
	p.left -= n
	return uint8(max(0, p.left))
}

func (p *encodingParser) item(item string, before []word) *asmtext.Fault {
	if v, err := strconv.ParseUint(item, 2, 32); err == nil {
		p.word.fixed |= uint32(v) << p.take(len(item))
	} else if n := registerNumber(item); n >= 0 {
		p.word.fixed |= uint32(n) << p.take(5)
	} else if m := namedItem().FindStringSubmatch(item); m != nil {
		return p.named(m[1], m[2], m[3])
	} else if m := linkedItem().FindStringSubmatch(item); m != nil {
		return p.linked(m[1], m[2], before)
	} else {
		return p.faultf("%q is not binary digits, a register, an operand such as $a or $i[11:0], or a field such as %%pcrel_hi($g)", item)
	}
	return nil
}

func (p *encodingParser) named(name, modifier, ranges string) *asmtext.Fault {
	found, fault := asmtext.Find(p.desc, name, "encoding", p.offset)
	if fault != nil {
		return fault
	}
	o, fault := operandOf(p.desc, found, modifier, "encoding", p.offset)
	if fault != nil {
		return fault
	}
	if (o.form == register) != (ranges == "") {
		return p.faultf("a register is named alone, and any other operand with the bits that go here, as in $i[11:0]")
	}
	if o.form == register {
		p.word.fields = append(p.word.fields, field{operand: o, runs: []run{{0, p.take(5), 31}}})
		return nil
	}
	if o.form == plain && p.desc.Props&mir.Terminator != 0 {
		o.form = distance
	}
	i := slices.IndexFunc(p.word.fields, func(fl field) bool { return fl.operand == o })
	if i < 0 {
		i, p.word.fields = len(p.word.fields), append(p.word.fields, field{operand: o})
	}
	for text := range strings.SplitSeq(ranges, "|") {
		first, last, isRange := strings.Cut(text, ":")
		if !isRange {
			last = first
		}
		high, err := strconv.ParseUint(first, 10, 5)
		low, err2 := strconv.ParseUint(last, 10, 5)
		if err != nil || err2 != nil || low > high {
			return p.faultf("%q is not a bit, or a range from a higher bit to a lower, below 32", text)
		}
		fl, n := &p.word.fields[i], int(high-low)+1
		fl.runs, fl.has = append(fl.runs, run{uint8(low), p.take(n), 1<<n - 1}), fl.has|(1<<n-1)<<low
	}
	return nil
}

func (p *encodingParser) linked(kind, name string, before []word) *asmtext.Fault {
	fl := field{operand: operand{index: -1}, linked: linkedFields[kind]}
	switch {
	case fl.linked == nil:
		return p.faultf("the linker has no field %%%s%s", kind, diag.Suggest(kind, maps.Keys(linkedFields)))
	case fl.linked.width != 0 && p.left != 32:
		return p.faultf("%%%s must start its word", kind)
	case kind != "pcrel_lo":
		found, fault := asmtext.Find(p.desc, name, "encoding", p.offset)
		if fault != nil {
			return fault
		}
		if fl.operand, fault = operandOf(p.desc, found, "", "encoding", p.offset); fault != nil {
			return fault
		}
	case name != "" || len(before) == 0 || !slices.ContainsFunc(before[len(before)-1].fields, func(fl field) bool { return fl.linked != nil && fl.linked.width == 20 }):
		return p.faultf("%%pcrel_lo takes no operand, and completes the address whose upper part is in the word before")
	}
	p.take(fl.linked.width)
	p.word.fields = append(p.word.fields, fl)
	return nil
}
