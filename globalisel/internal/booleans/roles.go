package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// role is what an instruction does with boolean vectors.
type role uint8

const (
	unrelated role = iota

	// These make booleans at any width, and take those among their operands at the same.
	logic
	moves // lanes, which a mask cannot do
	makes // from constants, a scalar or bits

	tests   // lanes of some width, to give booleans of that width
	widens  // booleans to the width of its result, or chooses by them
	reads   // their bits or their lanes, at whatever width they have
	guards  // a masked access
	passes  // them to or from a call
	foreign // it needs masks: an intrinsic, or what has banks already
	opaque  // it can only be done lane by lane
)

func (p *Pass) roleOf(id mir.InstrID) role {
	f := p.f
	in, ops := &f.Instrs[id], f.Ops(id)
	props := f.Machine.Props().Of(in.Op)
	if !slices.ContainsFunc(ops, func(o mir.Operand) bool { return p.isBooleans(o.Reg()) }) || props&mir.IsDebug != 0 {
		if p.castOperand(in.Op, ops) != 0 {
			return reads
		}
		return unrelated
	}
	for _, o := range ops {
		switch r := o.Reg(); {
		case o.Kind == mir.KindIntrinsic, o.Kind == mir.KindPhys, p.isBooleans(r) && f.Pinned(r), in.Op == mir.Copy && f.Pinned(r):
			return foreign
		case p.typeOf(r).IsBooleans() && !p.isBooleans(r):
			return opaque
		}
	}
	if props&mir.IsGeneric == 0 && in.Op != mir.Copy || in.Op >= mir.FirstTarget {
		return foreign
	}
	return p.genericRole(in, ops)
}

func (p *Pass) genericRole(in *mir.Instr, ops []mir.Operand) role {
	x, last := p.typeOf(ops[0].Reg()), p.typeOf(ops[len(ops)-1].Reg())
	gives, alike := isBooleans(x), x.Lanes() == last.Lanes()
	var role role
	ok := true
	switch in.Op {
	case mir.GArguments, mir.GCall, mir.GReturn:
		role = passes
	case mir.Copy, mir.GPhi, mir.GFreeze, mir.GAnd, mir.GOr, mir.GXor, mir.GAdd, mir.GSub, mir.GMul, mir.GSmin, mir.GSmax, mir.GUmin, mir.GUmax:
		role, ok = logic, last == x || in.Op == mir.GPhi
	case mir.GSelect:
		cond := p.typeOf(ops[1].Reg())
		if role, ok = widens, cond == vector(x.Lanes(), 1); gives {
			role, ok = logic, ok || cond == mir.S1
		}
	case mir.GIcmp, mir.GFcmp:
		if role, ok = tests, gives && alike && last.Elem() != mir.S1; in.Op == mir.GIcmp && last == x {
			role, ok = logic, true
		}
	case mir.GTrunc:
		role, ok = tests, alike
	case mir.GSext, mir.GZext, mir.GAnyext, mir.GSitofp, mir.GUitofp:
		role, ok = widens, alike && !gives
	case mir.GImplicitDef:
		role = makes
	case mir.GBuildVector, mir.GSplatVector:
		role, ok = makes, last == mir.S1
	case mir.GShuffleVector, mir.GConcatVectors, mir.GInsertVectorElt, mir.GInsertSubvector, mir.GExtractSubvector:
		role, ok = moves, gives && p.movesFit(in.Op, ops)
	case mir.GUnmergeValues:
		if role, ok = reads, x == mir.S1; gives {
			role, ok = moves, isBooleans(last)
		}
	case mir.GBitcast:
		if role, ok = reads, !x.IsPointer() && !last.IsPointer(); gives {
			role = makes
		}
	case mir.GLoad, mir.GStore:
		if role, ok = reads, int(p.f.Mems[in.Mem].Bits) >= x.Bits(); in.Op == mir.GLoad {
			role = makes
		}
	case mir.GExtractVectorElt:
		role, ok = reads, x == mir.S1 && !p.typeOf(ops[2].Reg()).IsVector()
	case mir.GMaskedLoad, mir.GMaskedStore:
		role, ok = guards, !gives
	default:
		role, ok = reads, reductions[in.Op] != 0 && x == mir.S1
	}
	if !ok {
		return opaque
	}
	return role
}

// movesFit reports whether the lanes that an instruction moves are booleans, and lie inside their vector.
func (p *Pass) movesFit(op mir.Opcode, ops []mir.Operand) bool {
	whole, part := ops[0].Reg(), ops[1].Reg()
	switch op {
	case mir.GInsertVectorElt:
		return p.typeOf(ops[2].Reg()) == mir.S1 && !p.typeOf(ops[3].Reg()).IsVector()
	case mir.GExtractSubvector:
		whole, part = part, whole
	case mir.GInsertSubvector:
		part = ops[2].Reg()
	default:
		return p.isBooleans(part)
	}
	at := ops[len(ops)-1].Imm
	return p.isBooleans(whole) && p.isBooleans(part) && at >= 0 && at <= int64(p.lanesIn(whole)-p.lanesIn(part))
}

// castOperand returns the booleans whose bits a scalar instruction extends by zeros, or compares with all zeros or all ones.
// Those are cheaper than the bits at their own odd width. It returns 0 for any other instruction.
func (p *Pass) castOperand(op mir.Opcode, ops []mir.Operand) mir.Reg {
	var bits mir.Reg
	switch {
	case op == mir.GZext:
		bits = ops[1].Reg()
	case op == mir.GIcmp && p.typeOf(ops[0].Reg()) == mir.S1 && (ops[1].Imm == int64(mir.IntEQ) || ops[1].Imm == int64(mir.IntNE)):
		if v, ok := cursor.ConstantOf(p.f, ops[3].Reg()); ok && (v == 0 || v == -1) {
			bits = ops[2].Reg()
		}
	}
	def, from := p.definition(bits)
	if def == mir.GBitcast && !p.typeOf(bits).IsVector() && p.isBooleans(from[1].Reg()) && !p.f.Pinned(from[1].Reg()) {
		return from[1].Reg()
	}
	return 0
}

// reductions gives the logic that each reduction comes to. As a signed number, true is -1.
var reductions = map[mir.Opcode]mir.Opcode{
	mir.GVecreduceAnd: mir.GAnd, mir.GVecreduceMul: mir.GAnd, mir.GVecreduceUmin: mir.GAnd, mir.GVecreduceSmax: mir.GAnd,
	mir.GVecreduceOr: mir.GOr, mir.GVecreduceUmax: mir.GOr, mir.GVecreduceSmin: mir.GOr,
	mir.GVecreduceXor: mir.GXor, mir.GVecreduceAdd: mir.GXor,
}

// constantLanes returns each lane of a constant as -1 or 0, or nil if the value is no constant. An undefined lane is like
// the last defined one, so that it does not spoil a splat.
func (p *Pass) constantLanes(r mir.Reg) []int64 {
	op, ops := p.definition(r)
	if op == mir.GImplicitDef {
		return make([]int64, p.lanesIn(r))
	} else if op != mir.GBuildVector || len(ops) != 1+p.lanesIn(r) {
		return nil
	}
	var fill int64
	for _, o := range ops[1:] {
		if v, ok := cursor.ConstantOf(p.f, o.Reg()); ok {
			fill = -(v & 1)
		} else if def, _ := p.definition(o.Reg()); def != mir.GImplicitDef {
			return nil
		}
	}
	lanes := slices.Repeat([]int64{fill}, len(ops)-1)
	for i, o := range ops[1:] {
		if v, ok := cursor.ConstantOf(p.f, o.Reg()); ok {
			lanes[i] = -(v & 1)
		}
	}
	return lanes
}

// isAll reports whether a value is a constant with v in every lane.
func (p *Pass) isAll(r mir.Reg, v int64) bool {
	lanes := p.constantLanes(r)
	return lanes != nil && !slices.Contains(lanes, ^v)
}
