package smt

import "github.com/tblgen/tblgen/internal/term"

// byArms reports whether a claim is proved for each arm of a choice that a product or a float sum takes. One arm often makes both
// sides the same term, and the other an operation with a constant.
func (d *decision) byArms(claim *term.Term) (bool, error) {
	const deepest = 2
	condition := conditionUnderHard(claim)
	if condition == nil || d.arms == deepest {
		return false, nil
	}
	d.arms++
	defer func() { d.arms-- }()
	b := d.Builder
	for _, holds := range []*term.Term{b.Bool(true), b.Bool(false)} {
		arm := b.Substitute(claim, map[*term.Term]*term.Term{condition: holds})
		if a, err := d.claim(b.Implies(b.Eq(condition, holds), arm)); a.Verdict != Proved || err != nil {
			return false, err
		}
	}
	return true, nil
}

func conditionUnderHard(claim *term.Term) *term.Term {
	for _, t := range term.Walk(claim) {
		for _, a := range t.Args {
			if (t.Op == term.FAdd || t.Op == term.FMul || t.Op == term.Mul) && a.Op == term.Ite {
				return a.Args[0]
			}
		}
	}
	return nil
}
