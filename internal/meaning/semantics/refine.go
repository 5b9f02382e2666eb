package semantics

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Refinement is the claims that together say that a target may stand for a source: wherever the source's behaviour is defined,
// the target does something that the source could have done.
type Refinement struct {
	smt.Goal
	About []Subject // by claim

	source, target *Side
	world          *World
}

// Subject says what a claim is about, for a counterexample.
type Subject struct {
	What      string // such as "the result", or the whole fault if there are no values
	Want, Got Value  // of the source and of the target; they can be empty
}

// NewRefinement starts with the claims about all that two sides have done, other than giving results.
func NewRefinement(source, target *Side) *Refinement {
	w := source.World
	r := &Refinement{source: source, target: target, world: w}
	r.Builder, r.Hints = w.Builder, map[*term.Term]*term.Term{}
	r.Claim(w.Not(target.Undefined), Subject{What: "the behaviour of emit is undefined, but not that of match"})
	r.accesses()
	r.effects()
	if len(source.Branches)+len(target.Branches) > 0 {
		r.Result("where control goes", w.Scalar(source.Next()), w.Scalar(target.Next()))
	}
	return r
}

// Claim adds a truth that must hold wherever the source's behaviour is defined.
func (r *Refinement) Claim(truth *term.Term, about Subject) {
	if truth = r.world.Or(r.source.Undefined, truth); !truth.Is(1) {
		r.Claims, r.About = append(r.Claims, truth), append(r.About, about)
	}
}

func (r *Refinement) fault(when *term.Term, format string, args ...any) {
	r.Claim(r.world.Not(when), Subject{What: fmt.Sprintf(format, args...)})
}

// Result adds the claims that the low bits of what the target gives can stand for what the source does.
func (r *Refinement) Result(what string, want, got Value) {
	r.resultWhen(r.world.Bool(true), what, want, got)
}

func (r *Refinement) resultWhen(when *term.Term, what string, want, got Value) {
	w := r.world
	if got.Type.Bits() < want.Type.Bits() {
		r.fault(when, "%s has %d bits in match, and %d in emit", what, want.Type.Bits(), got.Type.Bits())
		return
	}
	got = w.Part(got, 0, want.Type)
	all := w.Bool(true)
	for i, x := range want.Lanes {
		y := got.Lanes[i]
		same := w.Eq(x.Bits, y.Bits)
		if r.hint(x.Bits, y.Bits); !x.AnyNaN.Is(0) {
			same = w.Or(same, w.And(x.AnyNaN, w.IsNaN(y.Bits)))
		}
		all = w.And(all, w.Any(w.Not(when), x.Poison, w.And(w.Not(y.Poison), same)))
		// Booleans that are moved by a variable count differ from lane to lane, and one query for all is then far cheaper.
		if i == len(want.Lanes)-1 || !want.Type.IsBooleans() || !isShifted(y.Bits) {
			r.Claim(all, Subject{what, want, got})
			all = w.Bool(true)
		}
	}
}

func isShifted(t *term.Term) bool {
	return slices.ContainsFunc(term.Walk(t), func(part *term.Term) bool { return part.Op == bv.Shl || part.Op == bv.LShr })
}

// hint notes, of each choice that shows in some bits, that it should be what the target has there.
func (r *Refinement) hint(want, got *term.Term) {
	w := r.world
	switch {
	case len(r.source.choices) == 0:
	case want.Op == term.Var && r.Hints[want] == nil:
		r.Hints[want] = got
	case want.Op == bv.Concat:
		n := want.Args[1].Width
		r.hint(want.Args[0], w.Extract(got, n, got.Width-n))
		r.hint(want.Args[1], w.Extract(got, 0, n))
	case want.Op == bv.Ite:
		for _, arm := range want.Args[1:] {
			if arm.Op != bv.Ite { // a tree of them can share its parts
				r.hint(arm, got)
			}
		}
	case want.Op == bv.Extract && want.Args[0].Op == term.Var && slices.Contains(r.source.choices, want.Args[0]):
		whole := want.Args[0]
		old := r.Hints[whole]
		if old == nil {
			old = w.Like(whole, 0)
		}
		r.Hints[whole] = w.Bits(w.Insert(w.Scalar(old), w.Scalar(got), want.Low))
	}
}

// Finish returns the goal. A choice that the target can see, or that a condition asks about, has been made already, and so
// can be anything.
func (r *Refinement) Finish() *smt.Goal {
	seen := []*term.Term{r.world.Given, r.target.Undefined}
	for _, about := range r.About {
		for _, l := range about.Got.Lanes {
			seen = append(seen, l.Bits, l.Poison)
		}
	}
	r.Given, r.Rare, r.Choices = r.world.Given, r.world.rare, nil
	if len(r.source.choices) > 0 {
		made := term.Vars(seen...)
		r.Choices = slices.DeleteFunc(slices.Clone(r.source.choices), func(c *term.Term) bool { return slices.Contains(made, c) })
	}
	return &r.Goal
}

func (r *Refinement) effects() {
	w, want, got := r.world, r.source.Effects, r.target.Effects
	for i := range max(len(want), len(got)) {
		switch {
		case i >= len(got):
			r.fault(w.Bool(true), "match does %s, and emit does not", want[i].Name)
		case i < len(want) && want[i].Name == w.Machine.OpName(mir.GUbsantrap) && got[i].Name == w.Machine.OpName(mir.GTrap): // its kind is only a hint
		case i >= len(want) || want[i].Name != got[i].Name || len(want[i].Args) != len(got[i].Args):
			r.fault(w.Bool(true), "emit does %s, and match does not", got[i].Name)
		default:
			for j, x := range want[i].Args {
				y := got[i].Args[j]
				r.Result("an operand of "+want[i].Name, Value{mir.Scalar(x.Bits.Width), []Lane{x}}, Value{mir.Scalar(y.Bits.Width), []Lane{y}})
			}
		}
	}
}
