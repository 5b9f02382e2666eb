// Package bv computes on bit vectors of any width, among which a truth is one bit and a float is its bits. Every operation has a
// value for all arguments, which is SMT-LIB's.
//
// The compiler folds constants with it, and the prover evaluates terms. Nothing allocates on floats of 32 or 64 bits, nor on
// integers of up to 128.
package bv

// Op is an operation.
type Op uint8

// The operations. Unless it says otherwise, the arguments and the result of one have the same width.
const (
	Not Op = iota
	And
	Or
	Xor
	Add
	Sub
	Mul
	UDiv // all ones, by zero
	URem // the dividend, by zero
	SDiv
	SRem
	Shl // a count from the width on shifts everything out
	LShr
	AShr
	Eq // these three give one bit
	Ult
	Slt
	Ite     // the first argument has one bit
	Concat  // the first argument is the high part
	Extract // the bits from some bit on
	SExt

	// Floats have 16, 32, 64, 80 or 128 bits, and round to the nearest. Which NaN an operation makes is open; here it is the
	// positive quiet one. Only the encodings of 80 bits that an x87 itself makes have a meaning.
	FAdd
	FMul
	FDiv
	FMA
	FSqrt
	FRound   // to an integer, by some Rounding
	FConvert // to the float of another width
	FFromInt // from a signed integer of any width
	FToInt   // to a signed integer of any width, towards zero; 0 if it does not fit

	NumOps
)

var opNames = [NumOps]string{
	"not", "and", "or", "xor", "add", "sub", "mul", "udiv", "urem", "sdiv", "srem", "shl", "lshr", "ashr", "eq", "ult", "slt",
	"ite", "concat", "extract", "sext", "fadd", "fmul", "fdiv", "fma", "fsqrt", "fround", "fconvert", "ffromint", "ftoint",
}

// String returns the name of an operation, and nothing for a number that is none.
func (op Op) String() string {
	if op >= NumOps {
		return ""
	}
	return opNames[op]
}

// IsFloat reports whether op takes or gives a float.
func (op Op) IsFloat() bool { return op >= FAdd && op <= FToInt }

// Compute returns the result, of some width, of any operation. low is the first bit of an Extract, or the Rounding of an FRound.
func Compute(op Op, width, low int, args *[3]Bits) Bits {
	switch x := args[0]; {
	case op.IsFloat():
		return computeFloat(op, width, low, args)
	case op == Not:
		return x.Not()
	case op == Ite:
		return args[2-x.low.lo&1]
	case op == Concat:
		return x.Concat(args[1])
	case op == Extract:
		return x.Extract(low, width)
	case op == SExt:
		return x.SExt(width)
	default:
		return Binary(op, x, args[1])
	}
}
