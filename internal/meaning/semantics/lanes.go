package semantics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// byLane runs the instructions that package arith defines, on each lane. A scalar operand serves them all.
func (s *Side) byLane(in *Instr) ([]Value, bool) {
	blank := arith.Scalar[*term.Term]{Ops: s.ops, Op: in.Op, Flags: in.Flags, Open: func(usual *term.Term) *term.Term { return s.Choose(usual.Width) }}
	switch {
	case len(in.Results) == 0, len(in.Results) > len(blank.Out), len(in.Operands) == 0, len(in.Operands) > len(blank.Args), in.Op >= mir.FirstTarget:
		return nil, false
	case in.Op >= mir.GSmulfix && in.Op <= mir.GUdivfixsat: // arith rounds them down, but a target need not
		return nil, false
	case in.Op == mir.GAddrspaceCast: // no compiler may fold it, but it keeps the bits wherever a rule selects it
		blank.Op = mir.GInttoptr
	}
	if blank.Pred, blank.Vector = in.Operands[0].Pred, in.Results[0].IsVector(); in.Op == mir.GSelect {
		blank.Vector = in.Operands[0].Type.IsVector()
	}
	for n, t := range in.Results {
		blank.Widths[n] = t.Elem().Bits()
	}
	results := make([]Value, len(in.Results))
	for i := range in.Results[0].Lanes() {
		e := blank
		for _, o := range in.Operands {
			if len(o.Lanes) > 0 {
				e.Args[e.NumArgs] = arith.Lane[*term.Term](o.Lanes[i%len(o.Lanes)])
				e.NumArgs++
			}
		}
		if s.normalize(&e); !e.Compute() {
			if e.NoFloat != 0 {
				Refuse("no float has %d bits", e.NoFloat)
			}
			return nil, false
		}
		s.Forbid(e.Undefined)
		for n, l := range e.Out[:e.NumOut] {
			results[n] = Value{in.Results[n], append(results[n].Lanes, Lane(l))}
		}
	}
	for _, o := range in.Operands {
		if o.Type.IsVector() && len(o.Lanes) != len(results[0].Lanes) {
			Refuse("%s takes %s and gives %s", s.Machine.OpName(in.Op), o.Type, in.Results[0])
		}
	}
	return results, true
}

// normalize changes operands in ways that keep the result, so that more instructions which compute the same give the same term.
func (w *World) normalize(e *arith.Scalar[*term.Term]) {
	switch x, y := &e.Args[0].Bits, &e.Args[1].Bits; e.Op {
	case mir.GSmin, mir.GUmin, mir.GSmax, mir.GUmax:
		if (*x).ID > (*y).ID {
			*x, *y = *y, *x
		}
	case mir.GFptosi, mir.GFptoui, mir.GFptosiSat, mir.GFptouiSat:
		if (*x).Op == bv.FRound && bv.Rounding((*x).Low) == bv.TowardsZero {
			*x = (*x).Args[0]
		}
	case mir.GIntrinsicFptruncRound:
		*y = w.Like(*y, w.Number(*y))
	}
}

// truth reads a condition, which is a scalar or a lane of a vector.
func (w *World) truth(l Lane, inVector bool) Lane {
	return Lane(w.ops.Truth(arith.Lane[*term.Term](l), inVector))
}

// Compare returns whether two integers, or two floats, meet a predicate.
func (w *World) Compare(p mir.Predicate, x, y *term.Term) *term.Term { return w.ops.Compare(p, x, y) }
