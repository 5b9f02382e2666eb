package smt

import (
	"github.com/tblgen/tblgen/internal/logic/algebra"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// multipliedOut reports whether a claim is proved once what its equations have on both sides has cancelled.
func (d *decision) multipliedOut(given, claim *term.Term) (bool, error) {
	b := d.Builder
	short := algebra.Expand(b, claim)
	if short == claim || short.Is(1) {
		return short.Is(1), nil
	}
	r, _, err := d.solve(d.ctx, write(b.And(relevant(b, given, short), b.Not(short)), nil, exact), d.Patience/8)
	return r == unsatisfiable, err
}
