package backend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
)

// operand finds an operand that an encoding names, and notes that it has a place.
func (p *formParser) operand(text string) asmtext.Operand {
	name, ok := strings.CutPrefix(strings.TrimSpace(text), "$")
	if !ok {
		p.failf(`an operand is written as "$name", not as %q`, name)
	}
	o, fault := asmtext.Find(p.d, name, "encoding", p.at+max(0, strings.Index(p.d.Encoding[p.at:], "$"+name)))
	if fault != nil {
		p.fault = cmp.Or(p.fault, fault)
	} else if o.Count == 0 {
		p.failf("$%s is in a fixed register, and so is no part of the encoding", name)
	}
	p.placed = append(p.placed, name)
	return o
}

// familyOf returns the family of the registers that an operand can take.
func (e *encoder) familyOf(o asmtext.Operand) family {
	if o.Desc.Fixed != 0 {
		return e.registers[o.Desc.Fixed].family
	}
	if o.Desc.Class == 0 || o.Count != 1 || len(e.m.Classes[o.Desc.Class].Registers) == 0 {
		return noFamily
	}
	return e.registers[e.m.Classes[o.Desc.Class].Registers[0]].family
}

func (p *formParser) register(text string) field {
	o := p.operand(text)
	k := p.e.familyOf(o)
	if k == noFamily || k >= segments {
		p.failf("$%s is not a register that has a number", o.Desc.Name)
	}
	return field{true, k, uint8(o.Index)}
}

func (p *formParser) integer(text string) asmtext.Operand {
	o := p.operand(text)
	if o.Count != 1 || o.Desc.Class != 0 {
		p.failf("$%s is not an immediate", o.Desc.Name)
	}
	return o
}

func (p *formParser) set(place *field, to field) {
	if place.present {
		p.failf("this part of the encoding is given twice")
	}
	*place = to
}

func (p *formParser) modRM(text string) {
	if o := p.operand(text); o.Count == addressOperands {
		p.memory = true
		p.set(&p.rm, field{present: true, index: uint8(o.Index)})
	} else {
		p.set(&p.rm, p.register(text))
	}
	if p.low.present || len(p.immediates) > 0 {
		p.failf("ModRM cannot follow +r or an immediate")
	}
}

func (p *formParser) writeMask(text string, zeroes bool) {
	if p.set(&p.mask, p.register(text)); p.scheme != evex || p.mask.family != masks {
		p.failf("a write mask is a k register, and follows EVEX")
	}
	if zeroes {
		p.modes |= zeroing
	}
}

func (p *formParser) immediate(word, text string) {
	o := p.integer(text)
	imm := immediate{index: uint8(o.Index), bits: o.Desc.Bits, unsigned: word[0] == 'u', relative: word[0] == 'c'}
	switch {
	case word != "iz":
		imm.bytes = 1 << strings.IndexByte("bwdo", word[1])
	case p.hasS && p.short:
		imm.bytes = 1
	default:
		imm.bytes = uint8(min(p.bits, 32) / 8)
	}
	if imm.bits == 0 {
		imm.bits = 64
	}
	if len(p.immediates) > 0 && (imm.relative || p.immediates[0].relative) || imm.relative && p.rm.present {
		p.failf("cb and cd cannot stand beside ModRM or an immediate")
	}
	p.immediates = append(p.immediates, imm)
}

// checkOperands reports an operand that the form would lose.
func (p *formParser) checkOperands() {
	twins := map[string]string{}
	tiedToVVVV := false
	for _, out := range p.d.Outs {
		if out.Tied != 0 {
			in := p.d.Ins[out.Tied-1].Name
			twins[out.Name], twins[in] = in, out.Name
			o, _ := asmtext.Find(p.d, in, "encoding", p.at)
			tiedToVVVV = tiedToVVVV || o.Index == int(p.vvvv.index) && slices.Contains(p.placed, out.Name)
		}
	}
	if p.scheme == legacy && p.vvvv.present && !tiedToVVVV {
		p.failf("without VEX, the operand of v must be tied to a result that the encoding has")
	}
	for _, od := range slices.Concat(p.d.Outs, p.d.Ins) {
		if od.Fixed == 0 && !slices.Contains(p.placed, od.Name) && !slices.Contains(p.placed, twins[od.Name]) {
			p.failf("this encoding leaves out $%s", od.Name)
		}
	}
}

// modifiedFamilies has the modifiers that write a general register at another width.
var modifiedFamilies = map[string]family{"8": bytes8, "16": words16, "32": words32, "64": words64}

func (e *encoder) parseAsm(d *mir.InstrDesc) ([]asmtext.Piece, *asmtext.Fault) {
	pieces, fault := asmtext.Parse(d)
	for _, p := range pieces {
		if !p.Named {
			continue
		}
		o, k := p.Operand, e.familyOf(p.Operand)
		isRegister := o.Count <= 1 && (o.Desc.Class != 0 || o.Desc.Fixed != 0)
		switch {
		case o.Count > 1 && o.Count != addressOperands, isRegister && k == noFamily:
			return nil, asmtext.Faultf("asm", p.Offset, "an assembler has no way to write $%s", o.Desc.Name)
		case p.Modifier == "":
		case modifiedFamilies[p.Modifier] != noFamily && k >= bytes8 && k <= words64:
		case (p.Modifier == "cond" || p.Modifier == "bare") && !isRegister && o.Count == 1:
		default:
			return nil, asmtext.Faultf("asm", p.Offset, "$%s cannot have :%s; a general register can have :8, :16, :32 or :64, and an immediate :cond or :bare", o.Desc.Name, p.Modifier)
		}
	}
	return pieces, fault
}
