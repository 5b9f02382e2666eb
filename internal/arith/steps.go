package arith

import "github.com/tblgen/tblgen/globalisel/mir"

// Reductions and atomic updates are defined by the step that combines two values.

// Step returns the opcode that a reduction repeats from the first lane to the last, or with which an atomic update combines the
// old value and its operand, if there is one.
func Step(op mir.Opcode) (mir.Opcode, bool) {
	switch op {
	case mir.GVecreduceAdd, mir.GAtomicrmwAdd:
		return mir.GAdd, true
	case mir.GAtomicrmwSub:
		return mir.GSub, true
	case mir.GAtomicrmwUsubSat:
		return mir.GUsubsat, true
	case mir.GVecreduceMul:
		return mir.GMul, true
	case mir.GVecreduceAnd, mir.GAtomicrmwAnd:
		return mir.GAnd, true
	case mir.GVecreduceOr, mir.GAtomicrmwOr:
		return mir.GOr, true
	case mir.GVecreduceXor, mir.GAtomicrmwXor:
		return mir.GXor, true
	case mir.GVecreduceSmax, mir.GAtomicrmwMax:
		return mir.GSmax, true
	case mir.GVecreduceSmin, mir.GAtomicrmwMin:
		return mir.GSmin, true
	case mir.GVecreduceUmax, mir.GAtomicrmwUmax:
		return mir.GUmax, true
	case mir.GVecreduceUmin, mir.GAtomicrmwUmin:
		return mir.GUmin, true
	case mir.GVecreduceSeqFadd, mir.GAtomicrmwFadd:
		return mir.GFadd, true
	case mir.GAtomicrmwFsub:
		return mir.GFsub, true
	case mir.GVecreduceSeqFmul:
		return mir.GFmul, true
	case mir.GVecreduceFmax, mir.GAtomicrmwFmax:
		return mir.GFmaxnum, true
	case mir.GVecreduceFmin, mir.GAtomicrmwFmin:
		return mir.GFminnum, true
	case mir.GVecreduceFmaximum, mir.GAtomicrmwFmaximum:
		return mir.GFmaximum, true
	case mir.GVecreduceFminimum, mir.GAtomicrmwFminimum:
		return mir.GFminimum, true
	}
	return 0, false
}

// Update returns what an atomic update of an integer leaves in the place of old, if it is one that computes and has no Step.
func (o *Ops[T]) Update(op mir.Opcode, old, x Lane[T]) (Lane[T], bool) {
	a, b := old.Bits, x.Bits
	var v T
	switch op {
	case mir.GAtomicrmwNand:
		v = o.Not(o.and(a, b))
	case mir.GAtomicrmwUincWrap:
		v = o.Ite(o.less(a, b, false), o.add(a, o.like(a, 1)), o.like(a, 0))
	case mir.GAtomicrmwUdecWrap:
		v = o.Ite(o.or(o.is(a, 0), o.less(b, a, false)), b, o.sub(a, o.like(a, 1)))
	case mir.GAtomicrmwUsubCond:
		v = o.Ite(o.less(a, b, false), a, o.sub(a, b))
	default:
		return Lane[T]{}, false
	}
	return Lane[T]{v, o.or(old.Poison, x.Poison), o.no}, true
}
