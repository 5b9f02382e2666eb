package smt

import (
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// A query leaves out what is given about other variables, so that claims which are alike make the same one.

// relevant returns those of the conjuncts of given that bear on the variables of t, directly or through each other.
func relevant(b *term.Builder, given, t *term.Term) *term.Term {
	if given.Op == term.Const {
		return given
	}
	conjuncts := conjuncts(given)
	wanted, vars := map[*term.Term]bool{}, make([][]*term.Term, len(conjuncts))
	for _, v := range term.Vars(t) {
		wanted[v] = true
	}
	for i, c := range conjuncts {
		vars[i] = term.Vars(c)
	}
	kept := b.Bool(true)
	for grew := true; grew; {
		grew = false
		for i, c := range conjuncts {
			if slices.ContainsFunc(vars[i], func(v *term.Term) bool { return wanted[v] }) {
				for _, v := range vars[i] {
					wanted[v] = true
				}
				kept, vars[i], grew = b.And(kept, c), nil, true
			}
		}
	}
	return kept
}

func conjuncts(truth *term.Term) (list []*term.Term) {
	seen := map[*term.Term]bool{}
	var split func(*term.Term)
	split = func(c *term.Term) {
		if seen[c] {
			return
		}
		if seen[c] = true; c.Op == bv.And {
			split(c.Args[0])
			split(c.Args[1])
		} else {
			list = append(list, c)
		}
	}
	split(truth)
	return list
}
