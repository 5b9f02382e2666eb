package mir

import (
	"slices"

	"github.com/tblgen/tblgen/internal/textform"
)

// generic checks a generic instruction against its signature.
func (v *Verifier) generic(id InstrID, s *Signature) *Error {
	f := v.f
	in, ops := &f.Instrs[id], f.Ops(id)
	defs, params := int(in.NumDefs), len(ops)-int(in.NumDefs)
	optional := func(list []Param, repeats bool) int { // "any ..." may stand for nothing
		if repeats && list[len(list)-1].Kind == KindNone {
			return 1
		}
		return 0
	}
	if want := len(s.Results); defs < want-optional(s.Results, s.MoreResults) || defs > want && !s.MoreResults {
		return f.Errorf(id, "%s gives %d results, not %d", s.Name, want, defs)
	}
	want := len(s.Params)
	if params < want-optional(s.Params, s.Repeat > 0) || params > want && (s.Repeat == 0 || (params-want)%s.Repeat != 0) {
		return f.Errorf(id, "%s takes %d operands, not %d", s.Name, want, params)
	}
	var types [PointerVar + 1]Type
	for i := range ops {
		var p Param
		if i < defs {
			p = s.Result(i)
		} else {
			p, _ = s.Param(i - defs)
		}
		o := &ops[i]
		if p.Kind == KindNone && i >= defs {
			continue
		}
		if p.Kind == KindNone {
			p = Param{Kind: KindReg}
			types[0] = 0
		}
		if o.Kind != p.Kind && (o.Kind != KindWideConst || p.Kind != KindConst) || o.Kind == KindReg && (o.Sub != 0 || (o.Flags&Def != 0) != (i < defs)) {
			return f.Errorf(id, "operand %d of %s must be %s, not %s", i, s.Name, p.Kind, o.Kind)
		}
		if o.Kind != KindReg {
			continue
		}
		switch r := &f.Regs[o.Index]; {
		case r.Type == 0 && r.Def == 0:
			return f.Errorf(id, "%s is never defined", f.RegName(o.Reg()))
		case r.Type == 0:
			return f.Errorf(id, "%s has no type, which an operand of %s needs", f.RegName(o.Reg()), s.Name)
		case p.Var == PointerVar && !r.Type.IsPointer():
			return f.Errorf(id, "%s is %s, but operand %d of %s must be a pointer", f.RegName(o.Reg()), r.Type, i, s.Name)
		case types[p.Var] != 0 && types[p.Var] != r.Type:
			return f.Errorf(id, "%s is %s, but operand %d of %s must be %s", f.RegName(o.Reg()), r.Type, i, s.Name, types[p.Var])
		default:
			types[p.Var] = r.Type
		}
	}
	if err := v.widths(id, s, types[0], types[1]); err != nil {
		return err
	}
	if s.Props&IsPhi != 0 {
		return v.phi(id)
	}
	if s.Props&(MayLoad|MayStore) != 0 {
		return v.access(id, s, types[0])
	}
	return nil
}

// widths checks the relation between an instruction's types x and y, and its constants.
func (v *Verifier) widths(id InstrID, s *Signature, x, y Type) *Error {
	f := v.f
	in, ops := &f.Instrs[id], f.Ops(id)
	whole, piece := x, y
	if s.MoreResults {
		whole, piece = y, x
	}
	switch {
	case s.Props&Widens != 0 && x.Bits() <= y.Bits():
		return f.Errorf(id, "%s must widen, but turns %s into %s", s.Name, y, x)
	case s.Props&Narrows != 0 && x.Bits() >= y.Bits():
		return f.Errorf(id, "%s must narrow, but turns %s into %s", s.Name, y, x)
	case s.Props&SameSize != 0 && x.Bits() != y.Bits():
		return f.Errorf(id, "%s must keep the width, but turns %s into %s", s.Name, y, x)
	case s.Props&Pieces != 0 && piece.Bits()*(len(ops)-1) != whole.Bits():
		return f.Errorf(id, "%d pieces of %s do not make up %s", len(ops)-1, piece, whole)
	case in.Op == GSextInreg && (ops[2].Imm < 1 || ops[2].Imm > int64(x.Elem().Bits())):
		return f.Errorf(id, "%s must extend from 1 to %d bits, not %d", s.Name, x.Elem().Bits(), ops[2].Imm)
	case in.Op == GConstant && ops[1].Kind == KindConst && int(ops[1].Index) != x.Bits():
		return f.Errorf(id, "the constant is i%d, but its register is %s", ops[1].Index, x)
	case in.Op == GFconstant && textform.FloatBits(f.Strings[ops[1].Index]) != x.Bits():
		return f.Errorf(id, "the constant has %d bits, but its register is %s", textform.FloatBits(f.Strings[ops[1].Index]), x)
	case in.Op == GShuffleVector:
		return v.shuffle(id, x, y)
	case in.Op == GSignBits:
		return v.signBits(id, x, y)
	case in.Op == GMaskedLoad || in.Op == GMaskedStore:
		return v.masked(id, x, y)
	case in.Op == GFence && (ops[0].Imm < int64(Acquire) || ops[0].Imm > int64(SeqCst)):
		return f.Errorf(id, "a fence's ordering is 4 (acquire), 5 (release), 6 (acq_rel) or 7 (seq_cst), not %d", ops[0].Imm)
	}
	return nil
}

func (v *Verifier) phi(id InstrID) *Error {
	f := v.f
	const longest = 64 // a longer list of successors is not searched, so that time stays linear
	ops := f.Ops(id)
	for i := 2; i < len(ops); i += 2 {
		from := BlockID(ops[i].Index)
		if succs := f.Successors(from); len(succs) <= longest && !slices.Contains(succs, f.Instrs[id].Block) {
			return f.Errorf(id, "bb.%d is no predecessor of this block", f.Blocks[from].Number)
		}
	}
	return nil
}

func (v *Verifier) access(id InstrID, s *Signature, value Type) *Error {
	f := v.f
	in := &f.Instrs[id]
	if in.NumMems != 1 {
		return f.Errorf(id, "%s needs one memory operand, such as \":: (load (s32))\", and has %d", s.Name, in.NumMems)
	}
	m := &f.Mems[in.Mem]
	extends := in.Op == GSextload || in.Op == GZextload || in.Op == GIndexedSextload || in.Op == GIndexedZextload
	switch {
	case s.Props&MayLoad != 0 && m.Flags&MemLoad == 0:
		return f.Errorf(id, "the memory operand of %s must be a load", s.Name)
	case s.Props&MayStore != 0 && m.Flags&MemStore == 0:
		return f.Errorf(id, "the memory operand of %s must be a store", s.Name)
	case value == 0:
	case m.Bits == 0:
		return f.Errorf(id, "the memory operand of %s needs a size", s.Name)
	case int(m.Bits) > (value.Bits()+7)&^7:
		return f.Errorf(id, "%s accesses %d bits, more than its %s holds", s.Name, m.Bits, value)
	case extends && int(m.Bits) >= value.Bits():
		return f.Errorf(id, "%s must widen, but loads %d bits into %s", s.Name, m.Bits, value)
	}
	return nil
}
