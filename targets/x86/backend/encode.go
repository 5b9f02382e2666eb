package backend

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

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
	s := e.parsed(in.Op)
	if s == nil {
		s = e.syntax(in.Op)
	}
	if !s.encodable || in.NumOps < s.operands {
		return s.unusable(f, id)
	}
	form, why, ops := &s.form, misfit(""), f.Operands[in.First:in.First+in.NumOps]
	if form.choosy || form.longer != nil && form.scheme == vex {
		form, why = e.shortest(form, ops)
	}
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
func (e *encoder) shortest(form *form, ops []mir.Operand) (best *form, why misfit) {
	for least := uint8(math.MaxUint8); form != nil && form.size < least; form = form.longer {
		if fault := e.admits(form, ops); fault != "" {
			why = fault
			continue
		}
		if form.scheme != vex || form.memory || !form.rm.present || e.register(&ops[form.rm.index]).number < 8 {
			return form, ""
		}
		if form.size+1 < least { // it needs the long VEX, which another form may not
			best, least = form, form.size+1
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
	for i := range form.numImmediates {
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
	unused, unstored := -imm.bits&63, -(8*imm.bytes)&63
	if imm.unsigned {
		unused = max(unused, unstored)
		return uint64(v)<<unused>>unused == uint64(v)
	}
	own := v << unused >> unused
	return (own == v || uint64(v)<<unused>>unused == uint64(v)) && own<<unstored>>unstored == own
}

// window is room for any instruction, and for the whole words in which its parts are stored.
type window [64]byte

// put stores some bytes at an offset, and returns where they end.
func (w *window) put(at int, r *run) int {
	*(*[len(r.bytes)]byte)(w[at:]) = r.bytes
	return at + int(r.n)
}

// encode appends an instruction in a form that admits it. If it fails, c is as it was.
func (e *encoder) encode(c *codegen.Code, f *mir.Function, form *form, ops []mir.Operand) misfit {
	var reg, rm hardware
	var a address
	var added uint8 // to the opcode
	if reg.number = form.digit; form.reg.present {
		if reg = e.register(&ops[form.reg.index]); reg.family != form.reg.family {
			return wrongRegister
		}
	}
	switch {
	case form.memory:
		if why := e.address(&a, f, (*[addressOperands]mir.Operand)(ops[form.rm.index:])); why != "" {
			return why
		}
		rm.number = a.base.number
	case form.rm.present:
		if rm = e.register(&ops[form.rm.index]); rm.family != form.rm.family {
			return wrongRegister
		}
	case form.low.present:
		if rm = e.register(&ops[form.low.index]); rm.family != form.low.family {
			return wrongRegister
		}
		added = rm.number & 7
	}
	if form.condition.present {
		added = uint8(ops[form.condition.index].Imm)
	}

	start := len(c.Bytes)
	if cap(c.Bytes)-start < len(window{}) {
		c.Bytes = slices.Grow(c.Bytes, len(window{}))
	}
	w, n := (*window)(c.Bytes[start:start+len(window{})]), 0
	if a.segment.family != noFamily {
		w[0], n = a.segment.number, 1
	}
	rxb := reg.number&8>>1 | a.index.number&8>>2 | rm.number&8>>3
	if form.scheme == legacy {
		rex := form.w<<3 | rxb | reg.rex | rm.rex
		if (reg.number|rm.number)&16 != 0 {
			return needsEVEX
		} else if rex > forbidsREX {
			return highByte
		}
		n = w.put(n, &form.prefixes)
		w[n], a.hasREX = 0x40|rex, rex&^forbidsREX != 0
		n += count(a.hasREX)
	} else {
		var why misfit
		if n, why = e.putVEX(w, n, form, ops, reg.number, rm.number, rxb); why != "" {
			return why
		}
	}
	n = w.put(n, &form.opcode)
	w[n-1] += added
	if form.memory {
		if n = a.put(w, n, form, reg.number&7<<3); a.symbol != nil {
			c.References = append(c.References, a.reference(start+n-4, form))
		}
	} else {
		w[n] = 0xC0 | reg.number&7<<3 | rm.number&7
		n += count(form.rm.present)
	}
	if form.scheme == vex && form.is4.present {
		w[n], n = e.register(&ops[form.is4.index]).number<<4, n+1
	}
	for i := range form.numImmediates {
		imm := &form.immediates[i]
		o := &ops[imm.index]
		v := o.Imm
		if imm.relative {
			c.References = append(c.References, codegen.Reference{At: start + n, Type: uint32(elf.R_X86_64_PLT32), To: *o, Addend: v - 4})
			v = 0
		}
		binary.LittleEndian.PutUint64(w[n:], uint64(v))
		n += int(imm.bytes)
	}
	c.Bytes = c.Bytes[:start+n]
	return ""
}

// count returns 1 for true. It compiles to no branch, which for the parts of an instruction would be hard to predict.
func count(b bool) (n int) {
	if b {
		n = 1
	}
	return n
}

// putVEX stores the VEX or EVEX prefix at an offset, and returns where it ends.
func (e *encoder) putVEX(w *window, at int, form *form, ops []mir.Operand, reg, rm, rxb uint8) (int, misfit) {
	var numbers [3]uint8
	for i, x := range [...]field{form.vvvv, form.mask, form.is4} {
		if x.present {
			h := e.register(&ops[x.index])
			if numbers[i] = h.number; h.family != x.family {
				return 0, wrongRegister
			}
		}
	}
	vvvv, mask, is4 := numbers[0], numbers[1], numbers[2]
	b, tail := w[:at], ^vvvv&15<<3|form.pp
	switch {
	case form.mask.present && mask == 0:
		return 0, noWriteMask
	case form.scheme == evex:
		rxb |= rm & 16 >> 3
		b = append(b, 0x62, ^rxb<<5|^reg&16|form.opcodeMap, form.w<<7|tail|4, form.modes|form.length<<5|^vvvv&16>>1|mask)
	case (reg|rm|vvvv|is4)&16 != 0:
		return 0, needsEVEX
	case rxb&3|form.w == 0 && form.opcodeMap == 1:
		b = append(b, 0xC5, ^rxb&4<<5|tail|form.length<<2)
	default:
		b = append(b, 0xC4, ^rxb<<5|form.opcodeMap, form.w<<7|tail|form.length<<2)
	}
	return len(b), ""
}
