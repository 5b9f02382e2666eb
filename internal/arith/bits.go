package arith

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// convert computes constants, and the opcodes that change a value's type or take it apart.
func (e *instr) convert() Status {
	switch e.op {
	case mir.GImplicitDef:
		return e.give(word{}, true)
	case mir.GConstant, mir.GFconstant:
		return e.constant()
	case mir.GIcmp:
		return e.compare()
	}
	if len(e.args) == 0 || e.args[0].Kind != mir.KindReg {
		return Unsupported
	}
	w, x, sx, from := e.w, e.arg(0), e.signed(0), e.width(0)
	imm := e.args[len(e.args)-1].Imm
	var v word
	switch e.op {
	case mir.Copy, mir.GBitcast, mir.GConstantFoldBarrier:
		if from != w {
			return Unsupported
		}
		v = x
	case mir.GAnyext, mir.GInttoptr, mir.GPtrtoint:
		v = x
	case mir.GZext:
		return e.give(x, e.has(nneg) && sx.negative())
	case mir.GSext:
		v = sx
	case mir.GTrunc:
		return e.give(x, e.has(nuw) && x.trunc(w) != x || e.has(nsw) && x.sext(w) != sx)
	case mir.GTruncSsatS:
		v = pick(x.sext(w) == sx, x, limit(sx.negative(), w))
	case mir.GTruncSsatU, mir.GTruncUsatU:
		v = pick(e.op == mir.GTruncSsatU && sx.negative(), word{}, pick(x.trunc(w) == x, x, allOnes))
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		if imm < 1 || imm > int64(w) {
			return Unsupported
		}
		v = pick(e.op == mir.GAssertZext, x, x.sext(int(imm)))
		return e.give(v, e.op == mir.GAssertZext && x.trunc(int(imm)) != x || e.op == mir.GAssertSext && v != sx)
	case mir.GAssertAlign:
		if imm < 1 || imm&(imm-1) != 0 {
			return Unsupported
		}
		return e.give(x, x.lo&uint64(imm-1) != 0)
	case mir.GMergeValues:
		for i := range e.args {
			v = v.or(e.arg(i).shl(i * from))
		}
	case mir.GUnmergeValues:
		for i := range e.defs {
			e.set(i, x.shr(i*w))
		}
		return OK
	case mir.GExtract:
		if imm < 0 || imm > int64(from-w) {
			return Unsupported
		}
		v = x.shr(int(imm))
	case mir.GInsert:
		if imm < 0 || imm > int64(w-e.width(1)) {
			return Unsupported
		}
		v = x.and(ones(e.width(1)).shl(int(imm)).not()).or(e.arg(1).shl(int(imm)))
	default:
		return Unsupported
	}
	return e.give(v, false)
}

// bitwise computes shifts, bit fields, and the other opcodes that move or count bits.
func (e *instr) bitwise() Status {
	if len(e.args) == 0 || e.args[0].Kind != mir.KindReg {
		return Unsupported
	}
	op, w, x, sx := e.op, e.w, e.arg(0), e.signed(0)
	var v word
	switch op {
	case mir.GShl, mir.GUshlsat, mir.GSshlsat:
		n := e.arg(1).atMost(w)
		v = x.shl(n).trunc(w)
		unsigned, signed := v.shr(n) != x, v.sext(w).sar(n) != sx
		if op == mir.GShl {
			return e.give(v, n == w || e.has(nuw) && unsigned || e.has(nsw) && signed)
		}
		return e.give(pick(op == mir.GUshlsat, pick(unsigned, allOnes, v), pick(signed, limit(sx.negative(), w), v)), n == w)
	case mir.GLshr, mir.GAshr:
		n := e.arg(1).atMost(w)
		return e.give(pick(op == mir.GLshr, x.shr(n), sx.sar(n)), n == w || e.has(exact) && !x.trunc(n).zero())
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		last := len(e.args) - 1
		_, count, _ := divide(e.arg(last), number(int64(w)), 0)
		n := int(count.lo)
		if op == mir.GRotr || op == mir.GFshr {
			n = w - n
		}
		v = x.shl(n).or(e.arg(last - 1).shr(w - n))
	case mir.GUbfx, mir.GSbfx:
		low, n := e.arg(1).atMost(w), e.arg(2).atMost(w+1)
		if n == 0 || low+n > w {
			return e.give(v, true)
		}
		v = pick(op == mir.GUbfx, x.shr(low).trunc(n), x.shr(low).sext(n))
	case mir.GAbs:
		v = sx.abs()
	case mir.GBswap:
		if w%8 != 0 {
			return Unsupported
		}
		v = word{bits.ReverseBytes64(x.hi), bits.ReverseBytes64(x.lo)}.shr(maxBits - w)
	case mir.GBitreverse:
		v = word{bits.Reverse64(x.hi), bits.Reverse64(x.lo)}.shr(maxBits - w)
	case mir.GCtlz, mir.GCtlzZeroUndef:
		return e.give(number(int64(e.width(0)-x.length())), op == mir.GCtlzZeroUndef && x.zero())
	case mir.GCttz, mir.GCttzZeroUndef:
		n := min(x.sub(one).and(x.not()).length(), e.width(0))
		return e.give(number(int64(n)), op == mir.GCttzZeroUndef && x.zero())
	case mir.GCtpop:
		v = number(int64(bits.OnesCount64(x.lo) + bits.OnesCount64(x.hi)))
	default:
		return Unsupported
	}
	return e.give(v, false)
}
