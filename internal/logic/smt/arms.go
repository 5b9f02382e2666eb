package smt

import (
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// byArms reports whether a claim is proved for each arm of a choice that a product or a sum takes. One arm often makes both
// sides the same term, and the other an operation with a constant.
func (d *decision) byArms(given, claim *term.Term) (bool, error) {
	b, condition := d.Builder, conditionUnderArithmetic(claim)
	if condition == nil || !d.CanProve() {
		return false, nil
	}
	for _, holds := range []*term.Term{b.Bool(true), b.Bool(false)} {
		fails := b.And(b.Eq(condition, holds), b.Not(b.Substitute(claim, map[*term.Term]*term.Term{condition: holds})))
		if fails.Is(0) {
			continue
		}
		if r, _, err := d.solve(d.ctx, write(b.And(relevant(b, given, fails), fails), nil, abstract), d.Patience/8); r != unsatisfiable {
			return false, err
		}
	}
	return true, nil
}

func conditionUnderArithmetic(claim *term.Term) *term.Term {
	for _, t := range term.Walk(claim) {
		for _, a := range t.Args {
			if (t.Op == bv.FAdd || t.Op == bv.FMul || t.Op == bv.Mul || t.Op == bv.Add && t.Width >= wide) && a.Op == bv.Ite {
				return a.Args[0]
			}
		}
	}
	return nil
}
