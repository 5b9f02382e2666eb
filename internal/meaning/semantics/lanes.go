package semantics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// The flags that can make a result poison, or leave it open.
var (
	nsw, nuw, nusw  = mir.FlagNamed("nsw"), mir.FlagNamed("nuw"), mir.FlagNamed("nusw") | mir.FlagNamed("inbounds")
	exact, nneg     = mir.FlagNamed("exact"), mir.FlagNamed("nneg")
	disjoint        = mir.FlagNamed("disjoint")
	contract        = mir.FlagNamed("contract")
	samesign        = mir.FlagNamed("samesign")
	nnan, ninf, nsz = mir.FlagNamed("nnan"), mir.FlagNamed("ninf"), mir.FlagNamed("nsz")
)

// scalar is one lane of an instruction that works lane by lane. Its results are poison wherever an operand is.
type scalar struct {
	*Side
	in     *Instr
	op     mir.Opcode
	lanes  []Lane       // by operand
	args   []*term.Term // their bits
	width  int          // of the first result
	out    []Lane
	poison *term.Term
}

func (s *Side) byLane(in *Instr) ([]Value, bool) {
	if len(in.Results) == 0 || len(in.Operands) == 0 || in.Op >= mir.FirstTarget {
		return nil, false
	}
	results := make([]Value, len(in.Results))
	for i := range in.Results[0].Lanes() {
		e := &scalar{Side: s, in: in, op: in.Op, width: in.Results[0].Elem().Bits(), poison: s.no}
		for _, o := range in.Operands {
			var l Lane
			if len(o.Lanes) > 0 { // a scalar serves every lane
				l = o.Lanes[i%len(o.Lanes)]
				e.poison = s.Or(e.poison, l.Poison)
			}
			e.lanes, e.args = append(e.lanes, l), append(e.args, l.Bits)
		}
		if !e.convert() && !e.arithmetic() && !e.bitwise() && !e.float() {
			return nil, false
		}
		for n, l := range e.out {
			l.Poison = s.Or(l.Poison, e.poison)
			results[n] = Value{in.Results[n], append(results[n].Lanes, l)}
		}
	}
	for _, o := range in.Operands {
		if o.Type.IsVector() && len(o.Lanes) != len(results[0].Lanes) {
			Refuse("%s takes %s and gives %s", s.Machine.OpName(in.Op), o.Type, in.Results[0])
		}
	}
	return results, true
}

// give adds results, each cut or filled with zeros to its width.
func (e *scalar) give(results ...*term.Term) bool {
	for _, t := range results {
		e.out = append(e.out, e.Lane(e.ZExt(t, e.in.Results[len(e.out)].Elem().Bits())))
	}
	return true
}

// giveTruth gives 0 or 1, or in a vector all ones or all zeros.
func (e *scalar) giveTruth(t *term.Term) bool {
	if result := e.in.Results[len(e.out)]; result.IsVector() {
		t = e.SExt(t, result.Elem().Bits())
	}
	return e.give(t)
}

func (e *scalar) poisonIf(broken *term.Term) { e.poison = e.Or(e.poison, broken) }

// promises makes the result poison where the instruction has a flag that does not hold.
func (e *scalar) promises(flag mir.Flags, broken func() *term.Term) {
	if e.in.Flags&flag != 0 {
		e.poisonIf(broken())
	}
}

// fits reports whether so many bits hold x.
func (w *World) fits(x *term.Term, width int, signed bool) *term.Term {
	return w.Eq(w.extend(w.ZExt(x, width), x.Width, signed), x)
}

func (w *World) extend(x *term.Term, width int, signed bool) *term.Term {
	if signed {
		return w.SExt(x, width)
	}
	return w.ZExt(x, width)
}

// limit returns the least signed number of a width where a truth holds, and otherwise the greatest.
func (w *World) limit(least *term.Term, width int) *term.Term {
	if width == 1 {
		return least
	}
	return w.Concat(least, w.SExt(w.Not(least), width-1))
}

// below returns whether x, unsigned, is less than a number that its width may not hold.
func (w *World) below(x *term.Term, n int) *term.Term {
	if x.Width < 63 && n >= 1<<x.Width {
		return w.Bool(true)
	}
	return w.Ult(x, w.Like(x, int64(n)))
}

func (e *scalar) convert() bool {
	x, w := e.args[0], e.width
	switch e.op {
	case mir.GIcmp:
		return e.compare(e.in.Operands[0].Pred, e.args[1], e.args[2])
	case mir.GAnyext:
		if w <= x.Width {
			return e.give(x)
		}
		return e.give(e.Concat(e.Choose(w-x.Width), x))
	case mir.GInttoptr, mir.GPtrtoint, mir.GAddrspaceCast:
		return e.give(x)
	case mir.GZext:
		e.promises(nneg, func() *term.Term { return e.Sign(x) })
		return e.give(x)
	case mir.GSext:
		return e.give(e.SExt(x, w))
	case mir.GTrunc:
		e.promises(nuw, func() *term.Term { return e.Not(e.fits(x, w, false)) })
		e.promises(nsw, func() *term.Term { return e.Not(e.fits(x, w, true)) })
		return e.give(x)
	case mir.GTruncSsatS:
		return e.give(e.Ite(e.fits(x, w, true), e.ZExt(x, w), e.limit(e.Sign(x), w)))
	case mir.GTruncSsatU:
		return e.give(e.Ite(e.fits(x, w, false), e.ZExt(x, w), e.SExt(e.Not(e.Sign(x)), w)))
	case mir.GTruncUsatU:
		return e.give(e.Ite(e.fits(x, w, false), e.ZExt(x, w), e.Int(w, -1)))
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		n := e.args[1]
		e.poisonIf(e.Or(e.Eq(n, e.Like(n, 0)), e.Not(e.below(n, w+1))))
		v := e.field(x, e.Int(w, 0), e.ZExt(n, w), e.op != mir.GAssertZext)
		if e.op != mir.GSextInreg {
			e.poisonIf(e.Ne(v, x))
			v = x
		}
		return e.give(v)
	case mir.GAssertAlign:
		e.poisonIf(e.Ne(e.And(x, e.Add(e.ZExt(e.args[1], w), e.Int(w, -1))), e.Int(w, 0)))
		return e.give(x)
	}
	return false
}

// field returns so many bits of x from bit low on, extended.
func (e *scalar) field(x, low, n *term.Term, signed bool) *term.Term {
	spare, down := e.Sub(e.Like(x, int64(x.Width)), n), term.LShr
	if signed {
		down = term.AShr
	}
	return e.Binary(down, e.Binary(term.Shl, x, e.Sub(spare, low)), spare)
}

// Compare returns whether two integers, or two floats, meet a predicate.
func (w *World) Compare(p mir.Predicate, x, y *term.Term) *term.Term {
	switch p {
	case mir.IntEQ:
		return w.Eq(x, y)
	case mir.IntNE:
		return w.Ne(x, y)
	case mir.IntULT:
		return w.Ult(x, y)
	case mir.IntULE:
		return w.Ule(x, y)
	case mir.IntUGT:
		return w.Ult(y, x)
	case mir.IntUGE:
		return w.Ule(y, x)
	case mir.IntSLT:
		return w.Slt(x, y)
	case mir.IntSLE:
		return w.Sle(x, y)
	case mir.IntSGT:
		return w.Slt(y, x)
	case mir.IntSGE:
		return w.Sle(y, x)
	}
	if needFloat(x.Width); p&mir.FloatUNO != 0 {
		return w.Not(w.Compare(p^mir.FloatTrue, x, y))
	} else if p == mir.FloatORD {
		return w.Not(w.Unordered(x, y))
	}
	when := func(bit mir.Predicate, holds *term.Term) *term.Term { return w.And(w.Bool(p&bit != 0), holds) }
	return w.Any(when(mir.FloatOEQ, w.FEq(x, y)), when(mir.FloatOGT, w.FLt(y, x)), when(mir.FloatOLT, w.FLt(x, y)))
}

func (e *scalar) compare(p mir.Predicate, x, y *term.Term) bool {
	e.promises(samesign, func() *term.Term { return e.Xor(e.Sign(x), e.Sign(y)) })
	return e.giveTruth(e.Compare(p, x, y))
}
