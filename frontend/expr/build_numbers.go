package expr

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (g *builder) word(v int64) mir.Reg { return g.Constant(mir.S64, v) }

func (g *builder) constant(f form, low, high uint64) mir.Reg {
	switch {
	case f.class == float:
		return g.Float(f.mir(), math.Float64frombits(low))
	case f.bits == 128 && int64(high) != int64(low)>>63:
		return g.Value(mir.GMergeValues, f.mir(), g.word(int64(low)).Use(), g.word(int64(high)).Use())
	}
	return g.Constant(f.mir(), int64(low))
}

func (g *builder) least(f form) mir.Reg {
	low, high := f.least()
	return g.constant(f, low, high)
}

func (g *builder) not(x mir.Reg) mir.Reg    { return g.Binary(mir.GXor, x, g.Constant(mir.S1, 1)) }
func (g *builder) and(x, y mir.Reg) mir.Reg { return g.Binary(mir.GAnd, x, y) }
func (g *builder) or(x, y mir.Reg) mir.Reg  { return g.Binary(mir.GOr, x, y) }

// is compares a value with a constant.
func (g *builder) is(v value, p mir.Predicate, k int64) mir.Reg {
	return g.Compare(p, v.reg, g.Constant(v.form.mir(), k))
}

func (g *builder) choose(f form, condition, then, otherwise mir.Reg) mir.Reg {
	return g.Value(mir.GSelect, f.mir(), condition.Use(), then.Use(), otherwise.Use())
}

// operand computes n in the form f.
func (g *builder) operand(n *Node, f form) value {
	if low, high, ok := n.as(f); ok {
		return value{reg: g.constant(f, low, high), form: f}
	}
	return g.convert(g.value(n), f)
}

func (g *builder) convert(v value, to form) value {
	var r mir.Reg
	switch from := v.form; {
	case from == to:
		return v
	case from.class == float && to.class == float:
		r = g.resize(v, to)
	case from.class == float:
		r = g.truncate(v, to)
	case to.class == float && from.class == unsigned && from.bits >= 64:
		r = g.Value(mir.GUitofp, to.mir(), v.reg.Use())
	case to.class == float:
		r = g.Value(mir.GSitofp, to.mir(), g.resize(v, form{signed, max(from.bits, 64)}).Use())
	default:
		if g.TrackOverflow && from.integer() && !to.holds(from) {
			g.faultIf(g.outside(v, to), Fault{Kind: Overflow})
		}
		r = g.resize(v, to)
	}
	return value{reg: r, form: to}
}

// resize changes the width of a float, or of an integer or a bool, with no test.
func (g *builder) resize(v value, to form) mir.Reg {
	op := mir.GZext
	switch from := v.form; {
	case from.bits == to.bits:
		return v.reg
	case from.class == float && from.bits < to.bits:
		op = mir.GFpext
	case from.class == float:
		op = mir.GFptrunc
	case from.bits > to.bits:
		op = mir.GTrunc
	case from.class == signed:
		op = mir.GSext
	}
	return g.Value(op, to.mir(), v.reg.Use())
}

// outside returns whether an integer is no value of f, which must not hold its form.
func (g *builder) outside(v value, f form) mir.Reg {
	switch {
	case v.form.class == signed && f.class == signed:
		return g.Compare(mir.IntNE, g.resize(value{reg: g.resize(v, f), form: f}, v.form), v.reg)
	case v.form.class == signed && f.bits >= v.form.bits:
		return g.is(v, mir.IntSLT, 0)
	}
	low, high := f.greatest()
	return g.Compare(mir.IntUGT, v.reg, g.constant(v.form, low, high))
}

// saturate returns the int64 nearest to an integer.
func (g *builder) saturate(v value) value {
	r := g.resize(v, intForm)
	if !intForm.holds(v.form) {
		bound := g.word(math.MaxInt64)
		if v.form.class == signed {
			bound = g.choose(intForm, g.is(v, mir.IntSLT, 0), g.word(math.MinInt64), bound)
		}
		r = g.choose(intForm, g.outside(v, intForm), bound, r)
	}
	return value{reg: r, form: intForm}
}

// truncate converts a float to an integer. MIR leaves the result undefined if it does not fit.
func (g *builder) truncate(v value, to form) mir.Reg {
	x, top := g.resize(v, float64Form), math.Ldexp(1, to.magnitude())
	above, bottom := mir.FloatOGT, -1.0
	if to.class == signed && to.bits < 64 {
		bottom = -top - 1
	} else if to.class == signed {
		above, bottom = mir.FloatOGE, -top // there is no float between this and one less
	}
	fits := g.and(g.Compare(above, x, g.Float(mir.S64, bottom)), g.Compare(mir.FloatOLT, x, g.Float(mir.S64, top)))
	if g.TrackOverflow {
		g.faultIf(g.not(fits), Fault{Kind: Overflow})
	}
	op, via := mir.GFptosi, form{to.class, max(to.bits, 64)}
	if to.class == unsigned && to.bits >= 64 {
		op = mir.GFptoui
	}
	r := g.resize(value{reg: g.Value(op, via.mir(), x.Use()), form: via}, to)
	if g.TrackOverflow {
		return r
	}
	return g.choose(to, fits, r, g.least(to))
}
