package semantics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// terms is the arith.Algebra of terms. Most of it is the Builder's.
type terms struct {
	*term.Builder
	machine *mir.Machine
}

func (terms) Width(x *term.Term) int           { return x.Width }
func (terms) Known(x *term.Term) (int64, bool) { return x.Int64() }

func (terms) HasFloat(width int) bool {
	_, ok := bv.FormatOf(width)
	return ok
}

func (b terms) Reverse(x *term.Term, unit int) *term.Term {
	var parts []*term.Term
	for at := x.Width - unit; at >= 0; at -= unit {
		parts = append(parts, b.Extract(x, at, unit))
	}
	return b.Join(parts...)
}

// Divide works at the least width from which both were extended. A machine that divides wider numbers then gives the same terms
// as the narrow division, which no solver could otherwise tell.
func (b terms) Divide(x, y *term.Term, signed bool) (q, r *term.Term) {
	width, extend := x.Width, b.ZExt
	if signed {
		extend = b.SExt
	}
	n := width
	for n > 1 && extend(b.ZExt(x, n-1), width) == x && extend(b.ZExt(y, n-1), width) == y {
		n--
	}
	if x, y = b.ZExt(x, n), b.ZExt(y, n); !signed {
		return b.ZExt(b.Binary(bv.UDiv, x, y), width), b.ZExt(b.Binary(bv.URem, x, y), width)
	}
	q, r = b.Binary(bv.SDiv, x, y), b.SExt(b.Binary(bv.SRem, x, y), width)
	if n < width { // only the least number over -1 needs one more bit
		q = b.Concat(b.SExt(b.And(b.Sign(q), b.Xor(b.Sign(x), b.Sign(y))), width-n), q)
	}
	return q, r
}

// Library gives a function that is known only by its name, as no two libraries round alike. There is none for halves, which take
// that of floats, unless the result is to be exact.
func (b terms) Library(op mir.Opcode, x, y *term.Term) (first, second *term.Term, ok bool) {
	args := []*term.Term{x, y}[:len(b.machine.Signature(op).Params)]
	widens := x.Width == 16 && op != mir.GFrem && op != mir.GFldexp && op != mir.GFfrexp
	for i, arg := range args {
		if widens && arg.Width == 16 {
			args[i] = b.FConvert(arg, 32)
		}
	}
	if first = b.Apply(b.machine.OpName(op), args[0].Width, args[0], args[1:]...); widens {
		first = b.FConvert(first, 16)
	} else if op == mir.GFfrexp {
		second = b.Apply("exponent", 32, x)
	}
	return first, second, true
}
