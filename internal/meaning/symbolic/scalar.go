package symbolic

import (
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

var binaries = map[string]bv.Op{
	"+": bv.Add, "-": bv.Sub, "*": bv.Mul, "&": bv.And, "|": bv.Or, "^": bv.Xor, "<": bv.Slt,
	"<<": bv.Shl, ">>": bv.AShr, ">>>": bv.LShr, "Mod": bv.SRem, "Quotient": bv.SDiv,
	"float+": bv.FAdd, "float*": bv.FMul, "float/": bv.FDiv,
}

// searches are the functions that have no closed form, and so take their arguments one value at a time.
var searches = map[string]func(c, width int64) int64{
	"UdivMultiplier": table.UdivMultiplier, "UdivShift": table.UdivShift, "SdivMultiplier": table.SdivMultiplier, "SdivShift": table.SdivShift,
	"Inverse": func(c, _ int64) int64 { return table.Inverse(c) },
}

// scalar applies an operator to numbers. If it has one argument, that is both x and y.
func (v *Evaluator) scalar(name string, x, y *term.Term) value {
	switch name {
	case "<<", ">>", ">>>":
		return value{number: v.Binary(binaries[name], x, y), faults: v.Sign(y)}
	case "Mod", "Quotient":
		return value{number: v.Binary(binaries[name], x, y), faults: v.Eq(y, v.int(0))}
	case "Unsigned", "Log2", "PopCount", "TrailingZeros", "IsMask":
		return value{number: v.atWidth(name, x, v.fix(y))}
	}
	if op, ok := binaries[name]; ok {
		return value{number: v.Binary(op, x, y)}
	}
	if f := searches[name]; f != nil {
		c := v.fix(x)
		if y == x {
			return value{number: v.int(f(c, c))}
		}
		return value{number: v.int(f(c, v.fix(y)))}
	}
	return value{number: v.composite(name, x, y)}
}

// composite applies an operator that takes several operations of terms, and never faults.
func (v *Evaluator) composite(name string, x, y *term.Term) *term.Term {
	switch name {
	case "==":
		width := max(x.Width, y.Width)
		return v.Eq(v.ZExt(x, width), v.ZExt(y, width))
	case "!", "bitnot":
		return v.Not(x)
	case "neg":
		return v.Neg(x)
	case "Abs":
		return v.Ite(v.Sign(x), v.Neg(x), x)
	case "min":
		return v.Ite(v.Slt(x, y), x, y)
	case "max":
		return v.Ite(v.Slt(x, y), y, x)
	case "&^":
		return v.And(x, v.Not(y))
	case "IsInt":
		if n, ok := y.Int64(); ok && n > 0 && n < 64 {
			return v.Eq(x, v.SExt(v.Extract(x, 0, int(n)), 64))
		}
		spare := v.Sub(v.int(64), y)
		return v.Or(v.Sle(v.int(64), y), v.And(v.Slt(v.int(0), y), v.Eq(x, v.Binary(bv.AShr, v.Binary(bv.Shl, x, spare), spare))))
	case "float":
		return v.FFromInt(x, 64, true)
	case "floatneg":
		return v.FNeg(x)
	case "float-":
		return v.Binary(bv.FAdd, x, v.FNeg(y))
	case "float==":
		return v.FEq(x, y)
	case "float<":
		return v.FLt(x, y)
	case "float<=":
		return v.Or(v.FLt(x, y), v.FEq(x, y))
	case "IsPosZero":
		return v.Eq(x, v.int(0))
	}
	semantics.Refuse("the operation %s has no meaning as a term", name)
	return nil
}

// atWidth applies a function that sees a number at its own width. Above 64 bits, that has copies of its sign.
func (v *Evaluator) atWidth(name string, x *term.Term, width int64) *term.Term {
	u, high := v.Bool(false), v.int(0)
	if width > 0 {
		u = v.Extract(x, 0, int(min(width, 64)))
	}
	if width > 64 {
		high = v.Ite(v.Sign(x), v.int(width-64), high)
	}
	zero := v.Eq(u, v.Like(u, 0))
	switch name {
	case "Log2":
		return v.Add(v.Sub(v.int(int64(u.Width-1)), v.ZExt(v.LeadingZeros(u), 64)), high)
	case "PopCount":
		return v.Add(v.ZExt(v.PopCount(u), 64), high)
	case "TrailingZeros":
		return v.Ite(zero, v.int(width), v.ZExt(v.TrailingZeros(u), 64))
	case "IsMask":
		return v.And(v.Not(zero), v.Eq(v.And(u, v.Add(u, v.Like(u, 1))), v.Like(u, 0)))
	}
	return v.ZExt(u, 64)
}
