package backend

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
	"github.com/tblgen/tblgen/internal/diag"
)

// form is one way to encode an instruction.
type form struct {
	scheme scheme
	size   uint8 // in bytes, without REX, a third byte of VEX, and what follows ModRM in an address
	choosy bool  // it has immediates or conditions, and so does not admit all operands
	memory bool  // rm is the first operand of an address
	branch bool  // it is only an opcode and a distance

	w            uint8
	digit        uint8 // what ModRM has where reg is absent
	reg, rm, low field // low is added to the opcode
	condition    field // likewise
	scale        uint8 // the power of two by which a displacement of one byte is multiplied

	prefixes run // under VEX and EVEX, they are in pp instead
	opcode   run // likewise, its escape bytes are in opcodeMap

	numImmediates uint8
	immediates    [2]immediate
	accumulator   field
	equals        field // an immediate that must be value

	length, pp, opcodeMap uint8
	modes                 uint8 // zeroing and quiet
	vvvv                  field
	mask, is4             field // EVEX's write mask, and the register in the top of a last byte
	relaxes               bool  // the linker knows how to make it do without an entry of the GOT

	value  int64
	longer *form // the instruction's next, by size
}

// run is a few bytes, which one store can write.
type run struct {
	bytes [8]byte
	n     uint8
}

type scheme uint8

const (
	legacy scheme = iota
	vex
	evex
)

// The bits of EVEX's last byte that clear the lanes outside the write mask, and that suppress exceptions.
const (
	zeroing = 0x80
	quiet   = 0x10
)

// field is the place of an operand in a form.
type field struct {
	present bool
	family  family
	index   uint8 // among the instruction's operands
}

// immediate is an integer, or the distance to a block or a function, that ends an instruction.
type immediate struct {
	index    uint8
	bytes    uint8
	bits     uint8 // the operand's own width
	unsigned bool
	relative bool
}

const addressOperands = 5

func (e *encoder) parse(d *mir.InstrDesc) *syntax {
	s := new(syntax)
	for _, list := range [...][]mir.OperandDesc{d.Outs, d.Ins} {
		for i := range list {
			s.operands += uint32(count(list[i].Fixed == 0))
		}
	}
	switch s.pieces, s.fault = e.parseAsm(d); {
	case s.fault != nil || d.Asm == "" && d.Encoding == "":
		return s
	case d.Asm == "":
		s.fault = asmtext.Faultf("encoding", 0, `an instruction with an "encoding" also needs an "asm"`)
		return s
	case d.Encoding == "":
		s.fault = asmtext.Faultf("asm", 0, `an instruction with an "asm" also needs an "encoding"`)
		return s
	}
	var forms []form
	start := 0
	for text := range strings.SplitSeq(d.Encoding, "|") {
		// A form with the s bit stands for two.
		for _, short := range []bool{true, false} {
			p := formParser{e: e, d: d, short: short, bits: 32}
			if p.parse(text, start); p.fault != nil {
				return &syntax{fault: p.fault}
			}
			if !short || p.hasS && p.bits > 8 {
				forms = append(forms, p.form)
			}
		}
		start += len(text) + 1
	}
	slices.SortStableFunc(forms, func(a, b form) int { return int(a.size) - int(b.size) })
	for i := range forms[1:] {
		forms[i].longer = &forms[i+1]
	}
	s.encodable, s.form = true, forms[0]
	return s
}

// formParser reads one form. It goes on after a fault, and keeps the first.
type formParser struct {
	form
	prefixes, opcode []byte // until they are finished
	immediates       []immediate
	disp8            int64
	e                *encoder
	d                *mir.InstrDesc
	short, hasS      bool
	bits             int // the operand size
	at               int // of the word being read
	placed           []string
	fault            *asmtext.Fault
}

func (p *formParser) failf(format string, args ...any) {
	if p.fault == nil {
		p.fault = asmtext.Faultf("encoding", p.at, format, args...)
	}
}

func (p *formParser) parse(text string, start int) {
	for rest := strings.TrimSpace(text); rest != "" && p.fault == nil; rest = strings.TrimSpace(rest) {
		p.at = start + len(strings.TrimRight(text, " \t\r\n")) - len(rest)
		end := strings.IndexAny(rest+" ", "( \t\r\n")
		word, operands := rest[:end], []string(nil)
		if rest = rest[end:]; strings.HasPrefix(rest, "(") {
			list, after, closed := strings.Cut(rest[1:], ")")
			if !closed {
				p.failf(`this "(" is never closed`)
			}
			operands, rest = strings.Split(list, ","), after
		}
		p.word(word, operands)
	}
	p.at = start + len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	p.finish()
}

var formWords = []string{"o8", "o16", "o32", "o64", "REX.W", "VEX.128", "EVEX.512", "/r", "v", "k", "kz", "sae", "is4", "acc", "ib", "iw", "id", "io", "iz", "ud", "cb", "cd"}

func (p *formParser) word(word string, operands []string) {
	take := func(n int) bool {
		if len(operands) != n {
			p.failf("%s takes %s", word, []string{"no operand", "one operand, in brackets", "two operands, in brackets"}[n])
		}
		return len(operands) == n
	}
	hex, added, _ := strings.Cut(word, "+")
	switch {
	case isByte(hex):
		if added == "r" || added == "cc" {
			if take(1) {
				p.opcodeByte(hex, added, operands[0])
			}
		} else if take(0) {
			p.opcodeByte(hex, added, "")
		}
	case word == "/r":
		if take(2) {
			p.set(&p.reg, p.register(operands[0]))
			p.modRM(operands[1])
		}
	case len(word) == 2 && word >= "/0" && word <= "/7":
		if take(1) {
			p.digit = word[1] - '0'
			p.modRM(operands[0])
		}
	case word == "v":
		if take(1) {
			p.set(&p.vvvv, p.register(operands[0]))
		}
	case word == "k", word == "kz":
		if take(1) {
			p.writeMask(operands[0], word == "kz")
		}
	case word == "is4":
		if take(1) {
			p.set(&p.is4, p.register(operands[0]))
		}
	case word == "acc":
		if take(1) {
			p.set(&p.accumulator, p.register(operands[0]))
		}
	case slices.Contains([]string{"ib", "iw", "id", "io", "iz", "ud", "cb", "cd"}, word):
		if take(1) {
			p.immediate(word, operands[0])
		}
	case strings.HasPrefix(word, "$") && strings.Contains(word, "="):
		name, number, _ := strings.Cut(word, "=")
		var err error
		if p.value, err = strconv.ParseInt(number, 10, 64); err != nil {
			p.failf("%q is not an integer", number)
		}
		take(0)
		p.set(&p.equals, field{present: true, index: uint8(p.integer(name).Index)})
	default:
		p.prefix(word)
		take(0)
	}
}

func isByte(word string) bool { return len(word) == 2 && strings.Trim(word, "0123456789ABCDEF") == "" }

// prefix reads a word that says what comes before the opcode.
func (p *formParser) prefix(word string) {
	parts := strings.Split(word, ".")
	switch scale, isScale := strings.CutPrefix(word, "disp8*"); {
	case isScale:
		if p.disp8, _ = strconv.ParseInt(scale, 10, 8); p.scheme != evex || p.disp8 < 1 || p.disp8 > 64 || p.disp8&(p.disp8-1) != 0 {
			p.failf("only EVEX scales a displacement, by a power of two up to 64")
		}
		return
	case word == "o8", word == "o16", word == "o32", word == "o64":
		if p.bits, _ = strconv.Atoi(word[1:]); p.bits == 16 {
			p.prefixes = append(p.prefixes, 0x66)
		} else if p.bits == 64 {
			p.w = 1
		}
	case word == "sae":
		if p.modes |= quiet; p.scheme != evex {
			p.failf("only EVEX suppresses exceptions")
		}
	case word == "REX.W":
		p.w, p.bits = 1, 64
	case parts[0] == "VEX", parts[0] == "EVEX":
		if p.scheme = vex; parts[0] == "EVEX" {
			p.scheme = evex
		}
	default:
		p.failf("%q is no part of an encoding%s", word, diag.Suggest(word, slices.Values(formWords)))
	}
	if len(p.opcode) > 0 {
		p.failf("%s must come before the opcode", word)
	}
	if p.fault == nil && strings.HasSuffix(parts[0], "VEX") {
		for _, part := range parts[1:] {
			p.vexField(part)
		}
	}
}

func (p *formParser) vexField(part string) {
	switch part {
	case "128", "LIG", "LZ", "L0", "W0", "WIG", "NP":
	case "256", "L1":
		p.length = 1
	case "512":
		if p.length = 2; p.scheme != evex {
			p.failf("only EVEX has vectors of 512 bits")
		}
	case "W1":
		p.w = 1
	case "66", "F2", "F3", "0F":
		p.opcodeByte(part, "", "")
	case "0F38", "0F3A":
		p.opcodeByte(part[:2], "", "")
		p.opcodeByte(part[2:], "", "")
	default:
		p.failf("%q is no field of VEX or EVEX", part)
	}
}

func (p *formParser) opcodeByte(hex, added, operand string) {
	n, _ := strconv.ParseUint(hex, 16, 8)
	b := byte(n)
	if p.rm.present || p.low.present || p.condition.present || len(p.immediates) > 0 {
		p.failf("the opcode must come before its operands")
	}
	switch added {
	case "":
		if len(p.opcode) == 0 && slices.Contains([]byte{0x66, 0x67, 0xF0, 0xF2, 0xF3}, b) {
			p.prefixes = append(p.prefixes, b)
			return
		}
	case "r":
		p.low = p.register(operand)
	case "cc":
		p.condition = field{present: true, index: uint8(p.integer(operand).Index)}
	case "w", "s", "sw":
		if p.hasS = added != "w"; p.hasS && p.short {
			b |= 2
		}
		if added != "s" && p.bits > 8 {
			b |= 1
		}
	default:
		p.failf("an opcode can have +r, +cc, +w, +s or +sw, but not +%s", added)
	}
	p.opcode = append(p.opcode, b)
}

// finish checks the form as a whole, and works out what follows from it.
func (p *formParser) finish() {
	if len(p.opcode) == 0 {
		p.failf("this encoding has no opcode")
	}
	if max(len(p.prefixes), len(p.opcode)) > len(run{}.bytes) || len(p.immediates) > len(p.form.immediates) {
		p.failf("an encoding can have 8 prefixes, 8 bytes of opcode and 2 immediates")
	}
	if p.is4.present && (p.scheme != vex || len(p.immediates) > 0) {
		p.failf("is4 needs VEX, and cannot stand beside an immediate")
	}
	if p.modes&quiet != 0 {
		if p.length = 0; p.memory { // the length's bits then hold a rounding mode, and beside an address the bit means a broadcast
			p.failf("sae cannot stand beside an address")
		}
	}
	if p.checkOperands(); p.fault != nil {
		return
	}
	if p.scheme == legacy {
		p.vvvv = field{}
		op := p.opcode[0]
		p.relaxes = len(p.prefixes) == 0 && (op == 0x8B || op == 0x85 || op&0xC7 == 3 || op == 0xFF && (p.digit == 2 || p.digit == 4))
	} else {
		p.foldIntoVEX()
	}
	if p.disp8 != 0 {
		p.scale = uint8(bits.TrailingZeros64(uint64(p.disp8)))
	} else if p.scheme == evex {
		p.scale = 4 + p.length
	}
	f := &p.form
	f.prefixes.n, f.opcode.n = uint8(copy(f.prefixes.bytes[:], p.prefixes)), uint8(copy(f.opcode.bytes[:], p.opcode))
	f.numImmediates = uint8(copy(f.immediates[:], p.immediates))
	if f.size = f.prefixes.n + f.opcode.n + 2*uint8(f.scheme); f.rm.present {
		f.size++
	}
	if f.is4.present {
		f.size++
	}
	f.size += f.immediates[0].bytes + f.immediates[1].bytes
	f.choosy = f.accumulator.present || f.equals.present || f.condition.present || f.numImmediates > 0
	f.branch = f.immediates[0].relative && f.scheme == legacy && f.w == 0 && !f.low.present && !f.accumulator.present && !f.equals.present
}

// foldIntoVEX moves the prefix and the escape bytes into the fields that stand for them.
func (p *formParser) foldIntoVEX() {
	p.pp = uint8(slices.Index([]string{"", "\x66", "\xF3", "\xF2"}, string(p.prefixes)))
	last := len(p.opcode) - 1
	p.opcodeMap = uint8(1 + slices.Index([]string{"\x0F", "\x0F\x38", "\x0F\x3A"}, string(p.opcode[:last])))
	if p.pp > 3 || p.opcodeMap == 0 || p.low.present {
		p.failf("VEX and EVEX take at most one of 66, F2 and F3, then 0F, 0F 38 or 0F 3A, and one byte of opcode")
	}
	p.prefixes, p.opcode = nil, p.opcode[last:]
}
