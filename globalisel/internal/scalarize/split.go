package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// split puts scalar instructions before id, and says what each of its results now stands for.
func (p *Pass) split(id mir.InstrID) error {
	f := p.f
	in, ops := f.Instrs[id], f.Ops(id) // what is added leaves these operands as they are
	result, ok := ops[0].Reg(), false
	t := f.Regs[result].Type
	switch in.Op {
	case mir.GArguments, mir.GCall, mir.GReturn:
		return p.call(id)
	case mir.GLoad:
		ok = p.load(id)
	case mir.GStore:
		ok = p.store(id)
	case mir.GMaskedLoad, mir.GMaskedStore:
		ok = p.masked(id)
	case mir.GSignBits:
		ok = p.signBits(result, ops[1].Reg())
	case mir.GPhi:
		ok = p.phi(id)
	case mir.GImplicitDef:
		ok = p.define(result, p.undefined(t))
	case mir.Copy, mir.GBitcast, mir.GBuildVector, mir.GConcatVectors, mir.GMergeValues, mir.GUnmergeValues:
		ok = p.regroup(ops[:in.NumDefs], ops[in.NumDefs:])
	case mir.GBuildVectorTrunc, mir.GSplatVector:
		lanes := p.allLanes(ops[1:])
		for i, r := range lanes {
			lanes[i] = p.c.Resize(mir.GAnyext, t.Elem(), r)
		}
		ok = p.define(result, slices.Repeat(lanes, t.Lanes()/len(lanes)))
	case mir.GExtractVectorElt:
		ok = p.define(result, []mir.Reg{p.extract(p.lanesOf(ops[1].Reg()), p.resolve(ops[2].Reg()))})
	case mir.GInsertVectorElt:
		ok = p.define(result, p.insert(p.lanesOf(ops[1].Reg()), p.resolve(ops[2].Reg()), p.resolve(ops[3].Reg())))
	case mir.GExtractSubvector:
		lanes, at := p.lanesOf(ops[1].Reg()), ops[2].Imm
		ok = at >= 0 && at <= int64(len(lanes)-t.Lanes()) && p.define(result, lanes[at:][:t.Lanes()])
	case mir.GInsertSubvector:
		lanes, part, at := p.allLanes(ops[1:2]), p.lanesOf(ops[2].Reg()), ops[3].Imm
		if at >= 0 && at <= int64(len(lanes)-len(part)) {
			copy(lanes[at:], part)
			ok = p.define(result, lanes)
		}
	case mir.GShuffleVector:
		ok = p.define(result, p.shuffle(p.allLanes(ops[1:3]), f.Mask(ops[3])))
	case mir.GExtract, mir.GInsert, mir.GStepVector, mir.GVectorCompress, mir.GVaarg, mir.GConstant, mir.GFconstant:
	case mir.GIntrinsic, mir.GIntrinsicConvergent, mir.GIntrinsicWSideEffects, mir.GIntrinsicConvergentWSideEffects:
		return f.Errorf(id, "the intrinsic %s is not supported on vectors of this type, with these features", f.Strings[ops[in.NumDefs].Index])
	default:
		if in.Op >= mir.FirstTarget || f.Machine.Props().Of(in.Op)&(mir.IsGeneric|mir.MayLoad|mir.MayStore) != mir.IsGeneric {
			break
		}
		if op := reductions[in.Op]; op != 0 {
			ok = p.reduce(result, op, in.Flags, p.allLanes(ops[1:]))
		} else {
			ok = p.byLane(&in, ops)
		}
	}
	if !ok {
		return f.Errorf(id, "this %s cannot be split into operations on the lanes of its vectors", f.OpName(in.Op))
	}
	return nil
}

// allLanes returns a new list of the lanes of some operands.
func (p *Pass) allLanes(operands []mir.Operand) (lanes []mir.Reg) {
	for _, o := range operands {
		lanes = append(lanes, p.lanesOf(o.Reg())...)
	}
	return lanes
}

// byLane repeats an instruction for each lane. An operand that is no vector serves all of them.
func (p *Pass) byLane(in *mir.Instr, ops []mir.Operand) bool {
	f, n, results := p.f, p.f.Regs[ops[0].Reg()].Type.Lanes(), int(in.NumDefs)
	lanes := make([][]mir.Reg, len(ops))
	for i, o := range ops {
		switch t := f.Regs[o.Reg()].Type; {
		case results == 0, t.IsVector() && t.Lanes() != n, !t.IsVector() && i < results:
			return false
		case i < results:
			lanes[i] = make([]mir.Reg, n)
		case t.IsVector():
			lanes[i] = p.lanesOf(o.Reg())
		}
	}
	compares := in.Op == mir.GIcmp || in.Op == mir.GFcmp // a lane that is wider than a bit is all ones or all zeros
	if in.Op == mir.GSelect && lanes[1] != nil {
		lanes[1] = p.lowBits(lanes[1])
	}
	for lane := range n {
		if lane > 0 && !slices.ContainsFunc(lanes[results:], func(l []mir.Reg) bool { return l != nil && l[lane] != l[lane-1] }) {
			for _, l := range lanes[:results] { // an operation on splats is done once
				l[lane] = l[lane-1]
			}
			continue
		}
		first := len(f.Operands)
		for i, o := range ops {
			if i < results && compares {
				lanes[i][lane] = f.NewReg(mir.S1, 0, 0)
			} else if i < results {
				lanes[i][lane] = f.NewReg(f.Regs[o.Index].Type.Elem(), 0, 0)
			}
			if lanes[i] != nil {
				o.Index = uint32(lanes[i][lane])
			}
			f.Operands = append(f.Operands, o)
		}
		id := p.c.Close(in.Op, results, first)
		if f.Instrs[id].Flags = in.Flags; compares {
			lanes[0][lane] = p.c.Resize(mir.GSext, f.Regs[ops[0].Index].Type.Elem(), lanes[0][lane])
		}
	}
	for i, l := range lanes[:results] {
		p.define(ops[i].Reg(), l)
	}
	return true
}

// lowBits returns the lanes of a condition as booleans.
func (p *Pass) lowBits(lanes []mir.Reg) []mir.Reg {
	bits := make([]mir.Reg, len(lanes))
	for i, r := range lanes {
		if bits[i] = bits[max(0, i-1)]; i == 0 || r != lanes[i-1] {
			bits[i] = p.c.Resize(mir.GAnyext, mir.S1, r)
		}
	}
	return bits
}

// phi adds a phi for each lane. What flows in is known only when all blocks have been split.
func (p *Pass) phi(id mir.InstrID) bool {
	f, ops := p.f, p.f.Ops(id)
	t := f.Regs[ops[0].Index].Type
	p.phis = append(p.phis, phi{id, mir.InstrID(len(f.Instrs))})
	lanes := make([]mir.Reg, t.Lanes())
	for i := range lanes {
		lanes[i] = p.c.Value(mir.GPhi, t.Elem(), ops[1:]...)
	}
	return p.define(ops[0].Reg(), lanes)
}

func (p *Pass) fillPhi(phi phi) {
	ops := p.f.Ops(phi.whole)
	for i := 1; i < len(ops); i += 2 {
		p.c = cursor.BeforeTerminators(p.f, mir.BlockID(ops[i+1].Index))
		for lane, r := range p.lanesOf(ops[i].Reg()) {
			p.f.SetReg(phi.first+mir.InstrID(lane), i, r)
		}
	}
}

// choices calls visit with each lane that an index can name, and the condition that it does, or 0 if that is sure.
// Selects do this work, and not a stack slot, so an index that is out of range touches nothing.
func (p *Pass) choices(lanes int, index mir.Reg, visit func(lane int, chosen mir.Reg)) {
	t := p.f.Regs[index].Type
	if t.Bits() < 16 {
		lanes = min(lanes, 1<<t.Bits())
	}
	if v, ok := cursor.ConstantOf(p.f, index); ok {
		if n := uint64(v) & mask(t.Bits()); n < uint64(lanes) {
			visit(int(n), 0)
		}
		return
	}
	for i := range lanes {
		visit(i, p.c.Compare(mir.IntEQ, index, p.c.Constant(t, int64(i))))
	}
}

func (p *Pass) extract(lanes []mir.Reg, index mir.Reg) mir.Reg {
	r := lanes[0]
	p.choices(len(lanes), index, func(i int, chosen mir.Reg) { r = p.choose(chosen, lanes[i], r) })
	return r
}

func (p *Pass) insert(lanes []mir.Reg, x, index mir.Reg) []mir.Reg {
	lanes = slices.Clone(lanes)
	p.choices(len(lanes), index, func(i int, chosen mir.Reg) { lanes[i] = p.choose(chosen, x, lanes[i]) })
	return lanes
}

func (p *Pass) choose(chosen, then, otherwise mir.Reg) mir.Reg {
	if chosen == 0 || then == otherwise {
		return then
	}
	return p.c.Select(chosen, then, otherwise)
}

// shuffle returns the lanes that a mask picks, or nil if some are not there.
func (p *Pass) shuffle(from []mir.Reg, entries []int32) (lanes []mir.Reg) {
	var undefined mir.Reg
	for _, n := range entries {
		if n == mir.UndefinedLane {
			if undefined == 0 {
				undefined = p.c.Value(mir.GImplicitDef, p.f.Regs[from[0]].Type)
			}
			lanes = append(lanes, undefined)
		} else if n >= 0 && int(n) < len(from) {
			lanes = append(lanes, from[n])
		} else {
			return nil
		}
	}
	return lanes
}

var reductions = [mir.FirstTarget]mir.Opcode{
	mir.GVecreduceAdd: mir.GAdd, mir.GVecreduceMul: mir.GMul, mir.GVecreduceAnd: mir.GAnd, mir.GVecreduceOr: mir.GOr, mir.GVecreduceXor: mir.GXor,
	mir.GVecreduceSmax: mir.GSmax, mir.GVecreduceSmin: mir.GSmin, mir.GVecreduceUmax: mir.GUmax, mir.GVecreduceUmin: mir.GUmin,
	mir.GVecreduceFadd: mir.GFadd, mir.GVecreduceFmul: mir.GFmul, mir.GVecreduceSeqFadd: mir.GFadd, mir.GVecreduceSeqFmul: mir.GFmul,
	mir.GVecreduceFmax: mir.GFmaxnum, mir.GVecreduceFmin: mir.GFminnum, mir.GVecreduceFmaximum: mir.GFmaximum, mir.GVecreduceFminimum: mir.GFminimum,
}

// Reduces returns the operation with which a reduction combines lanes, and 0 for any other opcode.
func Reduces(op mir.Opcode) mir.Opcode { return reductions[min(op, mir.FirstTarget-1)] }

// reduce combines the lanes from first to last, which the ordered reductions demand and the others allow.
func (p *Pass) reduce(result mir.Reg, op mir.Opcode, flags mir.Flags, lanes []mir.Reg) bool {
	r := lanes[0]
	for _, lane := range lanes[1:] {
		r = p.c.Binary(op, r, lane)
		p.f.Instrs[p.f.Regs[r].Def].Flags = flags
	}
	return p.define(result, []mir.Reg{r})
}
