package backend

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// misfit is why an instruction's operands do not fit a form. It is a constant, so that trying a form costs little.
type misfit string

const (
	wrongRegister  misfit = "a register is not of its operand's class"
	wrongImmediate misfit = "an immediate does not fit"
	wrongTarget    misfit = "it can only go to a function"
	highByte       misfit = "ah, bh, ch and dh cannot stand beside a REX prefix"
	needsEVEX      misfit = "registers from 16 on need EVEX"
	noWriteMask    misfit = "k0 cannot be a write mask"
)

func (e *encoder) Encode(c *codegen.Code, f *mir.Function, id mir.InstrID) error {
	in := &f.Instrs[id]
	s, ops := e.syntax(in.Op), f.Operands[in.First:in.First+in.NumOps]
	if len(s.forms) == 0 || len(ops) < s.operands {
		return s.unusable(f, id)
	}
	form, why := e.shortest(s, ops)
	if form != nil {
		why = e.encode(c, f, form, ops)
	}
	if why != "" {
		return misfitError(f, id, why)
	}
	return nil
}

func misfitError(f *mir.Function, id mir.InstrID, why misfit) error {
	err := f.Errorf(id, "cannot encode %s: %s", f.OpName(f.Instrs[id].Op), why)
	note := "its operands are"
	for _, o := range f.Ops(id) {
		switch {
		case o.Flags&mir.Implicit != 0:
		case o.Kind == mir.KindPhys && o.Index == 0:
			note += " $noreg,"
		case o.Kind == mir.KindPhys && int(o.Index) < len(f.Machine.Registers):
			note += " $" + f.Machine.Registers[o.Index].Name + ","
		case o.Kind == mir.KindImm:
			note += fmt.Sprintf(" %d,", o.Imm)
		default:
			note += " " + o.Kind.String() + ","
		}
	}
	err.Notes = []string{note[:len(note)-1]}
	return err
}

// shortest returns the shortest form whose immediates and conditions the operands meet, and the first among equals.
func (e *encoder) shortest(s *syntax, ops []mir.Operand) (best *form, why misfit) {
	least := 0
	for i := range s.forms {
		form := &s.forms[i]
		size := form.size
		if form.scheme == vex && len(s.forms) > 1 && !form.memory && form.rm.present {
			size += int(e.register(&ops[form.rm.index]).number >> 3 & 1)
		}
		if best != nil && size >= least {
			continue
		}
		if fault := e.admits(form, ops); fault == "" {
			best, least = form, size
		} else if why == "" {
			why = fault
		}
	}
	return best, why
}

func (e *encoder) admits(form *form, ops []mir.Operand) misfit {
	if a := form.accumulator; a.present && e.register(&ops[a.index]) != (hardware{family: a.family}) {
		return wrongRegister
	}
	if form.equals.present {
		if o := &ops[form.equals.index]; o.Kind != mir.KindImm || o.Imm != form.value {
			return wrongImmediate
		}
	}
	if form.condition.present && !isCondition(&ops[form.condition.index]) {
		return wrongImmediate
	}
	for i := range form.immediates {
		imm := &form.immediates[i]
		switch o := &ops[imm.index]; {
		case imm.relative:
			if o.Kind != mir.KindGlobal || o.Sub != 0 || imm.bytes != 4 {
				return wrongTarget
			}
		case o.Kind != mir.KindImm || !imm.holds(o.Imm):
			return wrongImmediate
		}
	}
	return ""
}

func isCondition(o *mir.Operand) bool { return o.Kind == mir.KindImm && uint64(o.Imm) < 16 }

// holds reports whether the processor would read v back. At its operand's own width, v can be signed or unsigned.
func (imm *immediate) holds(v int64) bool {
	if imm.bits < 64 && (v < -1<<(imm.bits-1) || v >= 1<<imm.bits) {
		return false
	}
	if imm.unsigned {
		return uint64(v)>>(8*imm.bytes) == 0
	}
	v = mir.SignExtend(v, imm.bits)
	return v == mir.SignExtend(v, 8*imm.bytes)
}

// encode appends an instruction in a form that admits it. If it fails, c is as it was.
func (e *encoder) encode(c *codegen.Code, f *mir.Function, form *form, ops []mir.Operand) misfit {
	var reg, rm, vvvv, mask, is4 hardware
	var a address
	ok, opcode := true, uint8(0)
	if reg.number = form.digit; form.reg.present {
		reg = e.register(&ops[form.reg.index])
		ok = reg.family == form.reg.family
	}
	switch {
	case form.memory:
		if why := e.address(&a, f, ops[form.rm.index:]); why != "" {
			return why
		}
		rm.number = a.base.number
	case form.rm.present:
		rm = e.register(&ops[form.rm.index])
		ok = ok && rm.family == form.rm.family
	case form.low.present:
		rm = e.register(&ops[form.low.index])
		ok, opcode = ok && rm.family == form.low.family, rm.number&7
	}
	if form.vvvv.present {
		vvvv = e.register(&ops[form.vvvv.index])
		ok = ok && vvvv.family == form.vvvv.family
	}
	if form.mask.present {
		mask = e.register(&ops[form.mask.index])
		ok = ok && mask.family == masks
	}
	if form.is4.present {
		is4 = e.register(&ops[form.is4.index])
		ok = ok && is4.family == form.is4.family
	}
	if form.condition.present {
		opcode = uint8(ops[form.condition.index].Imm)
	}
	if !ok {
		return wrongRegister
	}
	if form.mask.present && mask.number == 0 {
		return noWriteMask
	}
	if (reg.number|rm.number|vvvv.number|is4.number)&16 != 0 && form.scheme != evex {
		return needsEVEX
	}

	b := c.Bytes
	if a.segment.family != noFamily {
		b = append(b, a.segment.number)
	}
	rxb := reg.number&8>>1 | a.index.number&8>>2 | rm.number&8>>3
	tail := ^vvvv.number&15<<3 | form.pp
	switch form.scheme {
	case legacy:
		if len(form.prefixes) > 0 {
			b = append(b, form.prefixes...)
		}
		rex := form.w<<3 | rxb | reg.rex | rm.rex
		if rex > forbidsREX {
			return highByte
		}
		if a.hasREX = rex&^forbidsREX != 0; a.hasREX {
			b = append(b, 0x40|rex)
		}
	case vex:
		if tail |= form.length << 2; rxb&3|form.w == 0 && form.opcodeMap == 1 {
			b = append(b, 0xC5, ^rxb&4<<5|tail)
		} else {
			b = append(b, 0xC4, ^rxb<<5|form.opcodeMap, form.w<<7|tail)
		}
	case evex:
		rxb |= rm.number & 16 >> 3
		b = append(b, 0x62, ^rxb<<5|^reg.number&16|form.opcodeMap, form.w<<7|tail|4, form.modes|form.length<<5|^vvvv.number&16>>1|mask.number)
	}
	last := len(form.opcode) - 1
	if last > 0 {
		b = append(b, form.opcode[:last]...)
	}
	b = append(b, form.opcode[last]+opcode)
	if form.memory {
		b = a.append(b, c, form, reg.number&7<<3)
	} else if form.rm.present {
		b = append(b, 0xC0|reg.number&7<<3|rm.number&7)
	}
	if form.is4.present {
		b = append(b, is4.number<<4)
	}
	for i := range form.immediates {
		imm := &form.immediates[i]
		o := &ops[imm.index]
		v := o.Imm
		if imm.relative {
			c.References = append(c.References, codegen.Reference{At: len(b), Type: uint32(elf.R_X86_64_PLT32), To: *o, Addend: v - 4})
			v = 0
		}
		b = binary.LittleEndian.AppendUint64(b, uint64(v))[:len(b)+imm.bytes]
	}
	c.Bytes = b
	return ""
}

// isBranch reports whether a form is only an opcode and a distance, and whether the operands suit it.
func (form *form) isBranch(ops []mir.Operand) bool {
	return len(form.immediates) == 1 && form.immediates[0].relative && ops[form.immediates[0].index].Kind == mir.KindBlock &&
		form.scheme == legacy && form.w == 0 && !form.low.present && !form.accumulator.present && !form.equals.present &&
		(!form.condition.present || isCondition(&ops[form.condition.index]))
}

func (e *encoder) BranchSize(f *mir.Function, id mir.InstrID, distance int64) (size int) {
	s, ops := e.syntax(f.Instrs[id].Op), f.Ops(id)
	for i := range s.forms {
		form := &s.forms[i]
		if size != 0 && form.size >= size || len(ops) < s.operands || !form.isBranch(ops) {
			continue
		}
		if d := distance - int64(form.size); d == mir.SignExtend(d, 8*form.immediates[0].bytes) {
			size = form.size
		}
	}
	return size
}

func (e *encoder) EncodeBranch(b []byte, f *mir.Function, id mir.InstrID, distance int64) {
	s, ops := e.syntax(f.Instrs[id].Op), f.Ops(id)
	for i := range s.forms {
		form := &s.forms[i]
		if form.size != len(b) || !form.isBranch(ops) {
			continue
		}
		n := copy(b, form.prefixes)
		if n += copy(b[n:], form.opcode); form.condition.present {
			b[n-1] += uint8(ops[form.condition.index].Imm)
		}
		for distance -= int64(len(b)); n < len(b); n, distance = n+1, distance>>8 {
			b[n] = byte(distance)
		}
		return
	}
}
