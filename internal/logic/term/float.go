package term

import "github.com/tblgen/tblgen/internal/arith/bv"

// FMA returns x * y + z, rounded once.
func (b *Builder) FMA(x, y, z *Term) *Term {
	if bv.MustFormat(x.Width); x.Width != y.Width || x.Width != z.Width {
		panic("term: fma of several widths")
	}
	if x, y = b.cancelSigns(x, y); x.ID > y.ID {
		x, y = y, x
	}
	return b.node(bv.FMA, x.Width, 0, x, y, z)
}

// cancelSigns returns floats with the same product and quotient, without the signs that cannot matter.
func (b *Builder) cancelSigns(x, y *Term) (*Term, *Term) {
	switch {
	case x == y:
		x = b.WithSign(x, b.Bool(false))
		return x, x
	case b.Sign(x).Op == bv.Not && b.Sign(y).Op == bv.Not:
		return b.FNeg(x), b.FNeg(y)
	}
	return x, y
}

// FSqrt returns a square root.
func (b *Builder) FSqrt(x *Term) *Term { return b.node(bv.FSqrt, bv.MustFormat(x.Width).Width, 0, x) }

// FRound returns an integer near x, as a float.
func (b *Builder) FRound(x *Term, r bv.Rounding) *Term {
	return b.node(bv.FRound, bv.MustFormat(x.Width).Width, int(r), x)
}

// FConvert returns x as a float of another width.
func (b *Builder) FConvert(x *Term, width int) *Term {
	bv.MustFormat(x.Width)
	return b.node(bv.FConvert, bv.MustFormat(width).Width, 0, x)
}

// FFromInt returns the float nearest to an integer.
func (b *Builder) FFromInt(x *Term, width int, signed bool) *Term {
	if !signed {
		x = b.ZExt(x, x.Width+1)
	}
	for x.Op == bv.SExt { // however far a number was extended, it makes the same term
		x = x.Args[0]
	}
	for x.Op == bv.Concat && x.Width > 2 && b.Extract(x, x.Width-2, 2).Is(0) {
		x = b.Extract(x, 0, x.Width-1)
	}
	return b.node(bv.FFromInt, bv.MustFormat(width).Width, 0, x)
}

// FToInt returns x as a signed integer, rounded towards zero, or 0 if it does not fit.
func (b *Builder) FToInt(x *Term, width int) *Term {
	bv.MustFormat(x.Width)
	return b.node(bv.FToInt, width, 0, x)
}

// simplifyFloat takes away an operation with its neutral number, which does nothing but make another NaN of a NaN.
func (b *Builder) simplifyFloat(op bv.Op, x, y *Term) *Term {
	f, neutral := bv.MustFormat(x.Width), b.FNeg(b.Like(x, 0))
	if op == bv.FMul {
		neutral = b.FFromInt(b.Bool(true), f.Width, false)
	}
	if y != neutral || f.Stored() == f.Precision {
		return nil
	}
	open := b.FConvert(x, f.Width)
	return b.Ite(b.IsNaN(x), b.Join(b.Extract(open, 0, f.Precision-2), b.Int(f.Exponent+1, -1), b.Sign(open)), x)
}

// The rest need only integers, with which a solver is much faster.

// Sign returns the highest bit of x.
func (b *Builder) Sign(x *Term) *Term { return b.Bit(x, x.Width-1) }

func (b *Builder) magnitude(x *Term) *Term { return b.Extract(x, 0, x.Width-1) }

// WithSign returns the float x with another sign.
func (b *Builder) WithSign(x, sign *Term) *Term { return b.Concat(sign, b.magnitude(x)) }

// FNeg returns the float x with its sign turned.
func (b *Builder) FNeg(x *Term) *Term { return b.WithSign(x, b.Not(b.Sign(x))) }

// Exponent returns that field of a float.
func (b *Builder) Exponent(x *Term) *Term {
	f := bv.MustFormat(x.Width)
	return b.Extract(x, f.Stored(), f.Exponent)
}

// Fraction returns the bits of a float that follow its leading one.
func (b *Builder) Fraction(x *Term) *Term { return b.Extract(x, 0, bv.MustFormat(x.Width).Precision-1) }

func (b *Builder) all(x *Term, v int64) *Term { return b.Eq(x, b.Like(x, v)) }

// IsNaN returns whether a float is not a number.
func (b *Builder) IsNaN(x *Term) *Term {
	return b.And(b.all(b.Exponent(x), -1), b.Not(b.all(b.Fraction(x), 0)))
}

// IsInf returns whether a float is infinite.
func (b *Builder) IsInf(x *Term) *Term {
	return b.And(b.all(b.Exponent(x), -1), b.all(b.Fraction(x), 0))
}

// IsZero returns whether a float is a zero of either sign.
func (b *Builder) IsZero(x *Term) *Term { return b.all(b.magnitude(x), 0) }

// IsFloat returns whether x has a meaning as a float, as all but some of 80 bits do.
func (b *Builder) IsFloat(x *Term) *Term {
	if f := bv.MustFormat(x.Width); f.Stored() == f.Precision {
		return b.Xor(b.Bit(x, f.Precision-1), b.all(b.Exponent(x), 0))
	}
	return b.Bool(true)
}

// Unordered returns whether one of two floats is a NaN.
func (b *Builder) Unordered(x, y *Term) *Term { return b.Or(b.IsNaN(x), b.IsNaN(y)) }

// FEq returns whether two floats are the same number.
func (b *Builder) FEq(x, y *Term) *Term {
	return b.And(b.Not(b.Unordered(x, y)), b.Or(b.Eq(x, y), b.And(b.IsZero(x), b.IsZero(y))))
}

// FLt returns whether the float x is less than y.
func (b *Builder) FLt(x, y *Term) *Term {
	mx, my := b.magnitude(x), b.magnitude(y)
	less := b.Ite(b.Sign(x), b.Or(b.Not(b.Sign(y)), b.Ult(my, mx)), b.And(b.Not(b.Sign(y)), b.Ult(mx, my)))
	return b.All(b.Not(b.Unordered(x, y)), b.Not(b.And(b.IsZero(x), b.IsZero(y))), less)
}
