package globalisel

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/shuffle"
)

const (
	maxPriced  = 3  // the chains to one root that are worth selecting on trial
	maxRefolds = 16 // prices do not add up exactly, so two folds could undo each other
)

// combineShuffles folds only chains of shuffles, in a function that has been legalized, and leaves it legal. It needs
// a target that has a legalizer.
func (o *Optimizer) combineShuffles(f *mir.Function) error {
	if o.target == nil || len(o.target.table.Remedies) == 0 || len(f.Masks) == 0 {
		return nil
	}
	sets, transitions, fold := o.sets, o.transitions, o.FoldConstants
	o.sets, o.transitions, o.FoldConstants, o.legalized = nil, nil, false, true
	defer func() { o.sets, o.transitions, o.FoldConstants, o.legalized = sets, transitions, fold, false }()
	return o.combine(f)
}

// foldShuffles replaces the root of a chain of shuffles or of inserts, and reports whether it has.
func (o *Optimizer) foldShuffles(id mir.InstrID) bool {
	f, in := o.f, &o.f.Instrs[id]
	switch in.Op {
	case mir.GShuffleVector, mir.GInsertVectorElt, mir.GBuildVector, mir.GConcatVectors, mir.GExtractSubvector, mir.GInsertSubvector,
		mir.GAnd, mir.GOr, mir.GShl, mir.GLshr, mir.GZext:
	default:
		return false
	}
	r := f.Operands[in.First].Reg()
	if !f.Regs[r].Type.IsVector() || f.Regs[r].Uses == 0 || o.lineageOf(id).depth > maxRefolds || o.legalized && !o.usersStayLegal(r, lentDepth) {
		return false
	}
	if o.tracer == nil {
		o.tracer = new(shuffle.Tracer)
	}
	o.tracer.F = f
	priced := 0
	for _, c := range slices.Backward(o.tracer.Chains(r)) {
		if o.isWorthFolding(id, &c, &priced) {
			o.open(id, nil)
			o.results[0] = o.tracer.Build(&c, f, o.value, func(leaf mir.Reg) mir.Reg { return leaf })
			o.replace()
			return true
		}
	}
	return !o.legalized && o.gatherLanes(id)
}

func (o *Optimizer) definer(r mir.Reg) mir.Opcode { return o.f.Instrs[o.f.Regs[r].Def].Op }

// isWorthFolding reports whether one step is better than a chain. priced counts the trials that it makes.
func (o *Optimizer) isWorthFolding(id mir.InstrID, c *shuffle.Chain, priced *int) bool {
	op, constant := o.f.Instrs[id].Op, o.tracer.IsConstant(c)
	// Arithmetic with no shuffle near it is left to the rules, which know wider patterns of it.
	moves := slices.ContainsFunc(c.Through, func(r mir.Reg) bool {
		op := o.definer(r)
		return op == mir.GShuffleVector || op == mir.GInsertVectorElt || op == mir.GBuildVector && !constant
	})
	free := constant || o.tracer.IsCopy(c) || c.Length == 1 && op == mir.GShuffleVector && o.dropsInput(id, c)
	switch {
	case constant && op == mir.GBuildVector:
		return false
	case free && !o.legalized:
		return true
	case free:
		return o.pricer().after(o.tracer, c, true) != unselectable
	case !moves || c.Length == 1 && op != mir.GInsertVectorElt && op != mir.GBuildVector:
		return false
	}
	dying, steps := o.dying(id, c)
	if o.target == nil {
		return steps > 1 && o.tracer.IsOneInstruction(c)
	}
	if *priced++; *priced > maxPriced {
		return false
	}
	after := o.pricer().after(o.tracer, c, o.legalized)
	if after == unselectable {
		return false
	}
	before := o.pricer().before(o.f, o.f.Ops(id)[0].Reg(), dying)
	return after < before || after == before && steps > 1 && op != mir.GZext && o.tracer.IsOneInstruction(c)
}

// dropsInput reports whether a shuffle names a register from which it takes nothing, not even zeros.
func (o *Optimizer) dropsInput(id mir.InstrID, c *shuffle.Chain) bool {
	ops := o.f.Ops(id)
	return len(c.Leaves) == 1 && !c.HasZeros() && o.definer(ops[2].Reg()) != mir.GImplicitDef
}

// dying returns the instructions of a chain that nothing else needs, and how many of them are not casts.
func (o *Optimizer) dying(root mir.InstrID, c *shuffle.Chain) (dying []mir.InstrID, steps int) {
	f, lost := o.f, map[mir.Reg]uint32{}
	dying = append(dying, root)
	for i := 0; i < len(dying); i++ {
		in := &f.Instrs[dying[i]]
		if in.Op != mir.GBitcast && in.Op != mir.Copy {
			steps++
		}
		for _, op := range f.Ops(dying[i])[in.NumDefs:] {
			r := op.Reg()
			if lost[r]++; r != 0 && lost[r] == f.Regs[r].Uses && f.Instrs[f.Regs[r].Def].NumDefs == 1 && !slices.Contains(c.Leaves, r) &&
				(slices.Contains(c.Through, r) || o.definer(r) == mir.GExtractVectorElt) {
				dying = append(dying, f.Regs[r].Def)
			}
		}
	}
	return dying, steps
}

// usersStayLegal reports whether the instructions on vectors above a register are legal whatever defines it.
func (o *Optimizer) usersStayLegal(r mir.Reg, depth int) bool {
	d, legal := &o.pricer().legalizer.decider, true
	o.eachUse(r, func(user mir.InstrID) {
		in := &o.f.Instrs[user]
		if !legal || o.props.Of(in.Op)&(mir.IsGeneric|mir.IsPhi) != mir.IsGeneric {
			return
		}
		if legal = d.begin(o.f) == nil && d.acceptLegal(user) != 0; legal && depth > 1 && in.NumDefs == 1 {
			legal = o.usersStayLegal(o.f.Ops(user)[0].Reg(), depth-1)
		}
	})
	return legal
}

// gatherLanes turns a splat of an inserted lane, or the last of a row of inserts, into a G_BUILD_VECTOR.
func (o *Optimizer) gatherLanes(id mir.InstrID) bool {
	f, ops := o.f, o.f.Ops(id)
	t := f.Regs[ops[0].Reg()].Type
	var lanes []mir.Reg
	switch f.Instrs[id].Op {
	case mir.GShuffleVector:
		if lane := o.splatted(ops[1].Reg(), ops[2].Reg(), f.Mask(ops[3])); f.Regs[lane].Type == t.Elem() {
			lanes = slices.Repeat([]mir.Reg{lane}, t.Lanes())
		}
	case mir.GInsertVectorElt:
		// An insert can fold the load of its lane, which one instruction for all lanes cannot.
		if lanes = o.inserted(ops[0].Reg()); o.target != nil && slices.ContainsFunc(lanes, func(r mir.Reg) bool { return o.definer(r) == mir.GLoad && f.Regs[r].Uses == 1 }) {
			return false
		}
	}
	if lanes == nil {
		return false
	}
	o.open(id, nil)
	var undefined mir.Reg
	operands := make([]mir.Operand, len(lanes))
	for i, r := range lanes {
		if r == 0 && undefined == 0 {
			undefined = o.value(mir.GImplicitDef, t.Elem())
		}
		operands[i] = cmp.Or(r, undefined).Use()
	}
	o.results[0] = o.value(mir.GBuildVector, t, operands...)
	o.replace()
	return true
}

// splatted returns the scalar that a shuffle puts in all its defined lanes, or 0.
func (o *Optimizer) splatted(a, b mir.Reg, mask []int32) mir.Reg {
	f, entry := o.f, int(slices.Max(mask))
	if entry < 0 || slices.ContainsFunc(mask, func(e int32) bool { return e >= 0 && int(e) != entry }) {
		return 0
	}
	t := f.Regs[a].Type
	if entry >= t.Lanes() {
		a, entry = b, entry-t.Lanes()
	}
	for range shuffle.MaxLanes {
		ops := f.Ops(f.Regs[a].Def)
		if o.definer(a) == mir.GBuildVector {
			return ops[1+entry].Reg()
		} else if o.definer(a) != mir.GInsertVectorElt {
			break
		}
		i, known := shuffle.ConstantIndex(f, ops[3].Reg(), t)
		if !known {
			break
		} else if i == entry {
			return ops[2].Reg()
		}
		a = ops[1].Reg()
	}
	return 0
}

// inserted returns the lanes, with 0 for an undefined one, that a row of two or more inserts ends with in r. It is nil
// if some come from another vector, or if the row goes on.
func (o *Optimizer) inserted(r mir.Reg) []mir.Reg {
	f, t := o.f, o.f.Regs[r].Type
	index := func(id mir.InstrID) (int, bool) {
		if f.Instrs[id].Op != mir.GInsertVectorElt || f.Regs[f.Ops(id)[2].Reg()].Type != t.Elem() {
			return 0, false
		}
		return shuffle.ConstantIndex(f, f.Ops(id)[3].Reg(), t)
	}
	goesOn := false
	o.eachUse(r, func(user mir.InstrID) { _, goesOn = index(user) })
	if goesOn && f.Regs[r].Uses == 1 {
		return nil
	}
	lanes, inserts := make([]mir.Reg, t.Lanes()), 0
	for ; inserts == 0 || f.Regs[r].Uses == 1; inserts++ {
		i, ok := index(f.Regs[r].Def)
		if !ok {
			break
		}
		ops := f.Ops(f.Regs[r].Def)
		lanes[i], r = cmp.Or(lanes[i], ops[2].Reg()), ops[1].Reg()
	}
	if inserts < 2 || slices.Contains(lanes, 0) && o.definer(r) != mir.GImplicitDef {
		return nil
	}
	return lanes
}
