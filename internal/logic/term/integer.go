package term

import (
	"fmt"

	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Not returns x with every bit turned.
func (b *Builder) Not(x *Term) *Term {
	if x.Op == bv.Not {
		return x.Args[0]
	}
	return b.node(bv.Not, x.Width, 0, x)
}

// Binary returns an operation of two arguments of one width.
func (b *Builder) Binary(op bv.Op, x, y *Term) *Term {
	if x.Width != y.Width {
		panic(fmt.Sprintf("term: %s of %d and %d bits", op, x.Width, y.Width))
	}
	if op == bv.FMul || op == bv.FDiv {
		x, y = b.cancelSigns(x, y)
	}
	width := x.Width
	switch op {
	case bv.Eq, bv.Ult, bv.Slt:
		width = 1
	}
	switch op { // a constant goes second, and others in the order of making
	case bv.And, bv.Or, bv.Xor, bv.Add, bv.Mul, bv.Eq, bv.FAdd, bv.FMul:
		if x.Op == Const || y.Op != Const && x.ID > y.ID {
			x, y = y, x
		}
	}
	if x.Op != Const || y.Op != Const {
		if t := b.simplify(op, x, y); t != nil {
			return t
		}
	}
	return b.node(op, width, 0, x, y)
}

// And is Binary.
func (b *Builder) And(x, y *Term) *Term { return b.Binary(bv.And, x, y) }

// Or is Binary.
func (b *Builder) Or(x, y *Term) *Term { return b.Binary(bv.Or, x, y) }

// Xor is Binary.
func (b *Builder) Xor(x, y *Term) *Term { return b.Binary(bv.Xor, x, y) }

// Add is Binary.
func (b *Builder) Add(x, y *Term) *Term { return b.Binary(bv.Add, x, y) }

// Sub is Binary.
func (b *Builder) Sub(x, y *Term) *Term { return b.Binary(bv.Sub, x, y) }

// Mul is Binary.
func (b *Builder) Mul(x, y *Term) *Term { return b.Binary(bv.Mul, x, y) }

// Eq is Binary.
func (b *Builder) Eq(x, y *Term) *Term { return b.Binary(bv.Eq, x, y) }

// Ult is Binary.
func (b *Builder) Ult(x, y *Term) *Term { return b.Binary(bv.Ult, x, y) }

// Slt is Binary.
func (b *Builder) Slt(x, y *Term) *Term { return b.Binary(bv.Slt, x, y) }

// Ne returns whether x and y differ.
func (b *Builder) Ne(x, y *Term) *Term { return b.Not(b.Eq(x, y)) }

// Ule returns whether x is at most y, unsigned.
func (b *Builder) Ule(x, y *Term) *Term { return b.Not(b.Ult(y, x)) }

// Sle returns whether x is at most y, signed.
func (b *Builder) Sle(x, y *Term) *Term { return b.Not(b.Slt(y, x)) }

// Neg returns 0 - x.
func (b *Builder) Neg(x *Term) *Term { return b.Sub(b.Int(x.Width, 0), x) }

// Like returns a constant as wide as x.
func (b *Builder) Like(x *Term, v int64) *Term { return b.Int(x.Width, v) }

// Implies returns whether y holds if x does.
func (b *Builder) Implies(x, y *Term) *Term { return b.Or(b.Not(x), y) }

// All returns whether each of some truths holds.
func (b *Builder) All(truths ...*Term) *Term {
	all := b.Bool(true)
	for _, t := range truths {
		all = b.And(all, t)
	}
	return all
}

// Any returns whether one of some truths holds.
func (b *Builder) Any(truths ...*Term) *Term {
	some := b.Bool(false)
	for _, t := range truths {
		some = b.Or(some, t)
	}
	return some
}

// Ite returns x where a truth holds, and otherwise y.
func (b *Builder) Ite(c, x, y *Term) *Term {
	if c.Width != 1 || x.Width != y.Width {
		panic(fmt.Sprintf("term: ite of %d, %d and %d bits", c.Width, x.Width, y.Width))
	}
	switch {
	case c.Is(1), x == y:
		return x
	case c.Is(0):
		return y
	case c.Op == bv.Not:
		return b.Ite(c.Args[0], y, x)
	case x.Op == bv.Ite && x.Args[0] == c:
		return b.Ite(c, x.Args[1], y)
	case y.Op == bv.Ite && y.Args[0] == c:
		return b.Ite(c, x, y.Args[2])
	case x.Is(-1) && y.Is(0):
		return b.SExt(c, x.Width)
	case x.Is(0) && y.Is(-1):
		return b.SExt(b.Not(c), x.Width)
	case x.Width == 1 && (x.Op == Const || y.Op == Const):
		return b.Or(b.And(c, x), b.And(b.Not(c), y))
	}
	return b.node(bv.Ite, x.Width, 0, c, x, y)
}
