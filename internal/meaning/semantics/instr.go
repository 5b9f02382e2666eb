package semantics

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Instr is a generic instruction with the values of its operands.
type Instr struct {
	Op       mir.Opcode
	Flags    mir.Flags
	Results  []mir.Type
	Operands []Operand // those after the results
	Mem      mir.Mem
}

// MaskBits is the width of an entry of a mask.
const MaskBits = 16

// Operand is one operand. Whatever has a number or an address has it as a Value, as a register does: an immediate, a constant,
// the bits of a float, a global, a stack object or a block.
type Operand struct {
	Value
	Pred mir.Predicate
	Mask []*term.Term // a negative entry is undefined
	Name string       // of an intrinsic
}

// Apply runs an instruction, and returns its results.
func (s *Side) Apply(in *Instr) []Value {
	sig := s.Machine.Signature(in.Op)
	if sig == nil || len(in.Operands) < len(sig.Params)-1 {
		Refuse("%s is not a generic instruction with all its operands", s.Machine.OpName(in.Op))
	}
	for _, meaning := range []func(*Instr) ([]Value, bool){s.structure, s.access, s.control, s.byLane} {
		if results, ok := meaning(in); ok {
			return results
		}
	}
	if s.Other != nil {
		if results, ok := s.Other(s, in); ok {
			return results
		}
	}
	switch {
	case sig.Props&mir.HasEffects != 0:
		return s.opaque(in, true)
	case in.Op == mir.GIntrinsic, in.Op >= mir.FirstTarget:
		return s.opaque(in, false)
	}
	Refuse("the meaning of %s is not known", s.Machine.OpName(in.Op))
	return nil
}

// Op is Apply for an instruction that has no flags, one result, and only values as its operands.
func (s *Side) Op(op mir.Opcode, result mir.Type, operands ...Value) Value {
	in := &Instr{Op: op, Results: []mir.Type{result}}
	for _, v := range operands {
		in.Operands = append(in.Operands, Operand{Value: v})
	}
	return s.Apply(in)[0]
}

// opaque runs an instruction that is known only by its name.
func (s *Side) opaque(in *Instr, effects bool) (results []Value) {
	e := Effect{Name: s.Machine.OpName(in.Op)}
	args, poison := []*term.Term{s.no}, s.no
	for _, o := range in.Operands {
		if o.Name != "" {
			e.Name = o.Name
		}
		for _, l := range o.Lanes {
			e.Args, args, poison = append(e.Args, l), append(args, l.Bits), s.Or(poison, l.Poison)
		}
	}
	for i, t := range in.Results {
		bits := s.Builder.Apply(fmt.Sprint(e.Name, " ", i, " ", len(s.Effects)), t.Bits(), args[0], args[1:]...)
		v := s.Of(t, bits)
		for j := range v.Lanes {
			v.Lanes[j].Poison = poison
		}
		results = append(results, v)
	}
	if effects {
		s.Effects = append(s.Effects, e)
	}
	return results
}

func (s *Side) control(in *Instr) ([]Value, bool) {
	when := s.Lane(s.Bool(true))
	switch in.Op {
	case mir.GBrcond:
		when = s.truth(in.Operands[0].Lanes[0], false)
	case mir.GBr, mir.GBrindirect:
	case mir.GInvokeRegionStart: // it only binds the passes before selection
		return nil, true
	default:
		return nil, false
	}
	to := in.Operands[len(in.Operands)-1].Lanes[0]
	s.Forbid(s.Or(when.Poison, to.Poison))
	s.Branches = append(s.Branches, Branch{when.Bits, to.Bits})
	return nil, true
}

// Read returns an instruction of a function, given the values of the registers that it reads. The caller can then put variables
// in the place of its constants.
func (w *World) Read(f *mir.Function, id mir.InstrID, registers map[mir.Reg]Value) *Instr {
	from := &f.Instrs[id]
	in := &Instr{Op: from.Op, Flags: from.Flags, Mem: f.Mems[from.Mem]}
	for i, o := range f.Ops(id) {
		if i < int(from.NumDefs) {
			in.Results = append(in.Results, f.Regs[o.Reg()].Type)
			continue
		}
		var to Operand
		switch o.Kind {
		case mir.KindReg:
			if to.Value = registers[o.Reg()]; to.Lanes == nil {
				Refuse("%s has no value", f.RegName(o.Reg()))
			}
		case mir.KindImm:
			to.Value = w.Scalar(w.Int(64, o.Imm))
		case mir.KindConst:
			to.Value = w.Scalar(w.Int(int(o.Index), o.Imm))
		case mir.KindWideConst, mir.KindFloat:
			to.Value = w.Scalar(w.constant(f, id, o, in.Results[0].Bits()))
		case mir.KindIntPred, mir.KindFloatPred:
			to.Pred = mir.Predicate(o.Imm)
		case mir.KindMask:
			for _, entry := range f.Mask(o) {
				to.Mask = append(to.Mask, w.Int(MaskBits, int64(entry)))
			}
		case mir.KindIntrinsic:
			to.Name = f.Strings[o.Index]
		case mir.KindBlock:
			to.Value = w.Scalar(w.Symbol(fmt.Sprintf("%%bb.%d", f.Blocks[o.Index].Number)))
		case mir.KindGlobal:
			base := w.Symbol(f.Symbols[o.Index].Name)
			to.Value = w.Scalar(w.Add(base, w.Like(base, o.Imm)))
		case mir.KindFrame, mir.KindPool, mir.KindText:
			to.Value = w.Scalar(w.Symbol(f.Strings[o.Index]))
		default:
			Refuse("%s has %s", f.OpName(from.Op), o.Kind)
		}
		in.Operands = append(in.Operands, to)
	}
	return in
}

func (w *World) constant(f *mir.Function, id mir.InstrID, o mir.Operand, width int) *term.Term {
	v := [1]arith.Value{{Lo: uint64(o.Imm), Hi: uint64(o.Sub)}}
	if (o.Kind != mir.KindFloat || width > 80) && arith.Eval(f, id, 0, make([]arith.Value, 1), v[:]) != arith.OK {
		Refuse("a constant of %d bits cannot be read", width)
	}
	return w.ZExt(w.Constant(v[0].Bits(128)), width)
}
