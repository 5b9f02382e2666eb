package smt

import (
	"cmp"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// pinned returns the variables that a truth plainly leaves only one value, each with it.
func pinned(truth *term.Term) Model {
	values := Model{}
	for _, c := range conjuncts(truth) {
		if c.Op != bv.Eq || c.Args[1].Op != term.Const {
			continue
		}
		if x := c.Args[0]; x.Op == term.Var {
			values[x] = c.Args[1].Value
		} else if x.Op == bv.SExt && x.Args[0].Op == term.Var {
			values[x.Args[0]] = bv.Big(x.Args[0].Width, c.Args[1].Value.Signed())
		}
	}
	return values
}

func (m Model) constants(b *term.Builder) map[*term.Term]*term.Term {
	with := make(map[*term.Term]*term.Term, len(m))
	for v, value := range m {
		with[v] = b.Constant(value)
	}
	return with
}

// hinted returns what to try for each choice, and the value of each variable that has only one.
func (g *Goal) hinted() map[*term.Term]*term.Term {
	with, twins := pinned(g.Given).constants(g.Builder), g.twins()
	for _, c := range g.Choices {
		with[c] = cmp.Or(g.Hints[c], twins[c], g.Builder.Like(c, 0))
	}
	return with
}

// twins gives a choice that takes the place of some bits the variable that takes their place under the same condition. That is how
// both sides look once each has frozen the same value.
func (g *Goal) twins() map[*term.Term]*term.Term {
	if len(g.Choices) == 0 {
		return nil
	}
	type place struct{ condition, otherwise *term.Term }
	isChoice, places, others := map[*term.Term]bool{}, map[*term.Term]place{}, map[place]*term.Term{}
	for _, c := range g.Choices {
		isChoice[c] = true
	}
	for _, t := range term.Walk(g.Claims...) {
		if t.Op != bv.Ite || t.Args[1].Op != term.Var {
			continue
		}
		if v, at := t.Args[1], (place{t.Args[0], t.Args[2]}); isChoice[v] {
			places[v] = at
		} else {
			others[at] = v
		}
	}
	twins := map[*term.Term]*term.Term{}
	for c, at := range places {
		twins[c] = others[at]
	}
	return twins
}
