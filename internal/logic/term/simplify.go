package term

import "github.com/tblgen/tblgen/internal/arith/bv"

// Each function here returns a simpler term with the value of an operation, or nil. One of the arguments is no constant, and
// where the operation commutes, that is the first.

func opposite(x, y *Term) bool {
	return x.Op == bv.Not && x.Args[0] == y || y.Op == bv.Not && y.Args[0] == x
}

// isOneOfTwo reports whether a term picks between constants.
func isOneOfTwo(t *Term) bool {
	return t.Op == bv.Ite && t.Args[1].Op == Const && t.Args[2].Op == Const
}

func (b *Builder) simplify(op bv.Op, x, y *Term) *Term {
	if x.Op == Const && isOneOfTwo(y) {
		return b.Ite(y.Args[0], b.Binary(op, x, y.Args[1]), b.Binary(op, x, y.Args[2]))
	} else if y.Op == Const && isOneOfTwo(x) {
		return b.Ite(x.Args[0], b.Binary(op, x.Args[1], y), b.Binary(op, x.Args[2], y))
	}
	switch op {
	case bv.And, bv.Or, bv.Xor, bv.Add, bv.Mul:
		if y.Op == Const && x.Op == op && x.Args[1].Op == Const {
			return b.Binary(op, x.Args[0], b.Binary(op, x.Args[1], y))
		}
	}
	switch op {
	case bv.And, bv.Or, bv.Xor:
		return b.simplifyLogic(op, x, y)
	case bv.UDiv, bv.SDiv, bv.URem, bv.SRem:
		return b.simplifyDivision(op, x, y)
	case bv.Add, bv.Sub, bv.Mul:
		return b.simplifyArithmetic(op, x, y)
	case bv.Shl, bv.LShr, bv.AShr:
		return b.simplifyShift(op, x, y)
	case bv.Eq, bv.Ult, bv.Slt:
		return b.simplifyCompare(op, x, y)
	case bv.FAdd, bv.FMul:
		return b.simplifyFloat(op, x, y)
	}
	return nil
}

func (b *Builder) simplifyLogic(op bv.Op, x, y *Term) *Term {
	switch {
	case op == bv.Xor && x == y, op == bv.And && opposite(x, y):
		return b.Int(x.Width, 0)
	case opposite(x, y):
		return b.Int(x.Width, -1)
	case x == y, op != bv.And && y.Is(0), op == bv.And && y.Is(-1):
		return x
	case op == bv.And && y.Is(0), op == bv.Or && y.Is(-1):
		return y
	case op == bv.Xor && y.Is(-1):
		return b.Not(x)
	case op == bv.Xor && x.Op == bv.Not:
		return b.Not(b.Xor(x.Args[0], y))
	case op == bv.Xor && y.Op == bv.Not:
		return b.Not(b.Xor(x, y.Args[0]))
	case x.Op == bv.Concat && (y.Op == Const || y.Op == bv.Concat): // so that fields which are masked or merged come out as they went in
		n := x.Args[1].Width
		return b.Concat(b.Binary(op, x.Args[0], b.Extract(y, n, y.Width-n)), b.Binary(op, x.Args[1], b.Extract(y, 0, n)))
	}
	return nil
}

func (b *Builder) simplifyArithmetic(op bv.Op, x, y *Term) *Term {
	switch {
	case op == bv.Sub && y.Op == Const:
		return b.Add(x, b.Neg(y))
	case op == bv.Sub && x == y:
		return b.Int(x.Width, 0)
	case op == bv.Add && y.Is(0), op == bv.Mul && y.Is(1):
		return x
	case op == bv.Mul && y.Is(0):
		return y
	case op == bv.Add && y.Op != Const && x.Op == bv.Add && x.Args[1].Op == Const: // an address is then a base and an offset
		return b.Add(b.Add(x.Args[0], y), x.Args[1])
	case op == bv.Add && y.Op == bv.Add && y.Args[1].Op == Const:
		return b.Add(b.Add(x, y.Args[0]), y.Args[1])
	}
	return nil
}

// simplifyDivision divides by a power of two. A shift rounds down, so it leaves a negative quotient one short unless it is exact.
func (b *Builder) simplifyDivision(op bv.Op, x, y *Term) *Term {
	if (op == bv.URem || op == bv.SRem) && x.Op == op && x.Args[1] == y {
		return x
	} else if y.Op != Const || y.Is(0) {
		return nil
	}
	size, shift, short := y.Value.Unsigned(), bv.LShr, b.Bool(false)
	if op == bv.SDiv || op == bv.SRem {
		size, shift = size.Abs(y.Value.Signed()), bv.AShr
	}
	n := int(size.TrailingZeroBits())
	if size.BitLen() != n+1 {
		return nil
	} else if n > 0 && shift == bv.AShr {
		short = b.And(b.Sign(x), b.Ne(b.Extract(x, 0, n), b.Int(n, 0)))
	}
	switch q := b.Add(b.Binary(shift, x, b.Like(x, int64(n))), b.ZExt(short, x.Width)); {
	case op == bv.SDiv && b.Sign(y).Is(1):
		return b.Neg(q)
	case op == bv.SDiv, op == bv.UDiv:
		return q
	case n == 0:
		return b.Like(x, 0)
	}
	return b.Concat(b.SExt(short, x.Width-n), b.Extract(x, 0, n))
}

func (b *Builder) simplifyShift(op bv.Op, x, y *Term) *Term {
	if y.Op != Const {
		return nil
	}
	n := x.Width
	if count := y.Value.Unsigned(); count.IsUint64() {
		n = int(min(count.Uint64(), uint64(n)))
	}
	switch {
	case n == 0:
		return x
	case op == bv.AShr:
		n = min(n, x.Width-1)
		return b.SExt(b.Extract(x, n, x.Width-n), x.Width)
	case n == x.Width:
		return b.Int(n, 0)
	case op == bv.Shl:
		return b.Concat(b.Extract(x, 0, x.Width-n), b.Int(n, 0))
	}
	return b.ZExt(b.Extract(x, n, x.Width-n), x.Width)
}

// isExtended reports whether a term is a narrower one with zeros above it.
func isExtended(t *Term) bool { return t.Op == bv.Concat && t.Args[0].Is(0) }

func (b *Builder) simplifyCompare(op bv.Op, x, y *Term) *Term {
	switch {
	case x == y:
		return b.Bool(op == bv.Eq)
	case op == bv.Ult && (y.Is(0) || x.Is(-1)):
		return b.Bool(false)
	case op == bv.Slt && y.Is(0):
		return b.Bit(x, x.Width-1)
	case op == bv.Slt && (isExtended(x) && y.Op == Const || isExtended(y) && x.Op == Const):
		return b.Ite(b.Sign(x), b.Bool(true), b.And(b.Not(b.Sign(y)), b.Ult(x, y)))
	case op == bv.Ult && y.Op == Const && isExtended(x):
		n := x.Args[1].Width
		return b.Or(b.Bool(!b.Extract(y, n, y.Width-n).Is(0)), b.Ult(x.Args[1], b.Extract(y, 0, n)))
	case op == bv.Ult && x.Op == Const && isExtended(y):
		n := y.Args[1].Width
		return b.And(b.Bool(b.Extract(x, n, x.Width-n).Is(0)), b.Ult(b.Extract(x, 0, n), y.Args[1]))
	case op != bv.Eq:
	case x.Width == 1:
		return b.Not(b.Xor(x, y))
	case x.Op == bv.Concat && (y.Op == Const || y.Op == bv.Concat && x.Args[1].Width == y.Args[1].Width):
		n := x.Args[1].Width
		return b.And(b.Eq(x.Args[0], b.Extract(y, n, y.Width-n)), b.Eq(x.Args[1], b.Extract(y, 0, n)))
	}
	return nil
}
