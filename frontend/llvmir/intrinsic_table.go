package llvmir

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// intrinsic says how to translate a call of one of LLVM's own functions.
//
// A signature has a letter for each result, "=", and one for each argument. Several results are a structure. " "
// parts the signatures of different versions of LLVM. One type T is what the intrinsic is overloaded on:
//
//	i f q x   T, whose lanes are integers, floats, pointers or any of these
//	j g a b   T's shape, with lanes of any integer, any float, ptr or i1
//	e         a lane of T, which is a vector
//	n p       any integer, and ptr
//	# _       a constant integer, which the instruction has as an immediate or does not have
//	-         an immediate that keeps its sign, as those of a target's intrinsics do
//	*         anything, and any number of it
type intrinsic struct {
	name, signature string
	op              mir.Opcode
	make            func(*body, *site) operand // by default, (*body).operation
}

var intrinsics = []intrinsic{
	{"lifetime.start", "=_p =p", 0, (*body).ignored},
	{"lifetime.end", "=_p =p", 0, (*body).ignored},
	{"assume", "=n", 0, (*body).ignored},
	{"dbg.declare", "=*", 0, (*body).ignored},
	{"dbg.value", "=*", 0, (*body).ignored},
	{"dbg.label", "=*", 0, (*body).ignored},
	{"dbg.assign", "=*", 0, (*body).ignored},
	{"dbg.addr", "=*", 0, (*body).ignored},
	{"experimental.noalias.scope.decl", "=*", 0, (*body).ignored},
	{"var.annotation", "=*", 0, (*body).ignored},
	{"fake.use", "=*", 0, (*body).ignored},
	{"donothing", "=", 0, (*body).ignored},
	{"sideeffect", "=", 0, (*body).ignored},
	{"invariant.start", "p=_p", 0, (*body).ignored},
	{"invariant.end", "=p_p", 0, (*body).ignored},
	{"va_end", "=p", 0, (*body).ignored},

	{"expect", "i=ii", 0, (*body).identity},
	{"expect.with.probability", "i=ii*", 0, (*body).identity},
	{"annotation", "i=i*", 0, (*body).identity},
	{"ptr.annotation", "q=q*", 0, (*body).identity},
	{"launder.invariant.group", "q=q", 0, (*body).identity},
	{"strip.invariant.group", "q=q", 0, (*body).identity},
	{"threadlocal.address", "q=q", 0, (*body).identity},
	{"ssa.copy", "x=x", 0, (*body).identity},
	{"arithmetic.fence", "f=f", mir.GFreeze, nil},
	{"objectsize", "n=p___", 0, (*body).objectSize},
	{"is.constant", "n=*", 0, (*body).isConstant},

	{"memcpy", "=ppn_", mir.GMemcpy, (*body).memoryBlock},
	{"memcpy.inline", "=pp__", mir.GMemcpyInline, (*body).memoryBlock},
	{"memmove", "=ppn_", mir.GMemmove, (*body).memoryBlock},
	{"memset", "=pnn_", mir.GMemset, (*body).memoryBlock},
	{"memset.inline", "=pn__", 0, (*body).inlineFill},
	{"load.relative", "p=pn", 0, (*body).loadRelative},
	{"ptrmask", "q=qj", mir.GPtrmask, (*body).pointerMask},
	{"prefetch", "=p###", mir.GPrefetch, nil},
	{"masked.load", "x=p_bx x=pbx", 0, (*body).maskedLoad},
	{"masked.gather", "x=a_bx x=abx", 0, (*body).gather},
	{"masked.store", "=xp_b =xpb", 0, (*body).maskedStore},
	{"masked.scatter", "=xa_b =xab", 0, (*body).scatter},

	{"va_start", "=p", mir.GVastart, (*body).vaStart},
	{"va_copy", "=pp", mir.GIntrinsicWSideEffects, nil},
	{"stacksave", "p=", mir.GStacksave, nil},
	{"stackrestore", "=p", mir.GStackrestore, nil},
	{"frameaddress", "p=#", mir.GIntrinsic, (*body).inFrame},
	{"returnaddress", "p=#", mir.GIntrinsic, (*body).inFrame},
	{"thread.pointer", "p=", mir.GIntrinsic, nil},
	{"trap", "=", mir.GTrap, nil},
	{"debugtrap", "=", mir.GDebugtrap, nil},
	{"ubsantrap", "=#", mir.GUbsantrap, nil},
	{"readcyclecounter", "n=", mir.GReadcyclecounter, nil},
	{"readsteadycounter", "n=", mir.GReadsteadycounter, nil},
	{"get.rounding", "n=", mir.GGetRounding, nil},
	{"flt.rounds", "n=", mir.GGetRounding, nil},
	{"set.rounding", "=n", mir.GSetRounding, nil},

	{"abs", "i=i_", mir.GAbs, nil},
	{"smin", "i=ii", mir.GSmin, nil},
	{"smax", "i=ii", mir.GSmax, nil},
	{"umin", "i=ii", mir.GUmin, nil},
	{"umax", "i=ii", mir.GUmax, nil},
	{"scmp", "j=ii", mir.GScmp, nil},
	{"ucmp", "j=ii", mir.GUcmp, nil},
	{"fshl", "i=iii", mir.GFshl, nil},
	{"fshr", "i=iii", mir.GFshr, nil},
	{"bswap", "i=i", mir.GBswap, (*body).byteSwap},
	{"bitreverse", "i=i", mir.GBitreverse, nil},
	{"ctpop", "i=i", mir.GCtpop, nil},
	{"ctlz", "i=i_", mir.GCtlz, (*body).countZeros},
	{"cttz", "i=i_", mir.GCttz, (*body).countZeros},
	{"sadd.with.overflow", "ib=ii", mir.GSaddo, nil},
	{"uadd.with.overflow", "ib=ii", mir.GUaddo, nil},
	{"ssub.with.overflow", "ib=ii", mir.GSsubo, nil},
	{"usub.with.overflow", "ib=ii", mir.GUsubo, nil},
	{"smul.with.overflow", "ib=ii", mir.GSmulo, nil},
	{"umul.with.overflow", "ib=ii", mir.GUmulo, nil},
	{"sadd.sat", "i=ii", mir.GSaddsat, nil},
	{"uadd.sat", "i=ii", mir.GUaddsat, nil},
	{"ssub.sat", "i=ii", mir.GSsubsat, nil},
	{"usub.sat", "i=ii", mir.GUsubsat, nil},
	{"sshl.sat", "i=ii", mir.GSshlsat, nil},
	{"ushl.sat", "i=ii", mir.GUshlsat, nil},

	{"fmuladd", "f=fff", mir.GFmad, (*body).multiplyAdd},
	{"fma", "f=fff", mir.GFma, nil},
	{"fabs", "f=f", mir.GFabs, nil},
	{"copysign", "f=ff", mir.GFcopysign, nil},
	{"canonicalize", "f=f", mir.GFcanonicalize, nil},
	{"is.fpclass", "b=f#", mir.GIsFpclass, nil},
	{"minnum", "f=ff", mir.GFminnum, nil},
	{"maxnum", "f=ff", mir.GFmaxnum, nil},
	{"minimum", "f=ff", mir.GFminimum, nil},
	{"maximum", "f=ff", mir.GFmaximum, nil},
	{"minimumnum", "f=ff", mir.GFminimumnum, nil},
	{"maximumnum", "f=ff", mir.GFmaximumnum, nil},
	{"floor", "f=f", mir.GFfloor, nil},
	{"ceil", "f=f", mir.GFceil, nil},
	{"trunc", "f=f", mir.GIntrinsicTrunc, nil},
	{"rint", "f=f", mir.GFrint, nil},
	{"nearbyint", "f=f", mir.GFnearbyint, nil},
	{"round", "f=f", mir.GIntrinsicRound, nil},
	{"roundeven", "f=f", mir.GIntrinsicRoundeven, nil},
	{"lround", "j=f", mir.GLround, nil},
	{"llround", "j=f", mir.GLlround, nil},
	{"lrint", "j=f", mir.GIntrinsicLrint, nil},
	{"llrint", "j=f", mir.GIntrinsicLlrint, nil},
	{"fptosi.sat", "j=f", mir.GFptosiSat, nil},
	{"fptoui.sat", "j=f", mir.GFptouiSat, nil},
	{"convert.from.fp16", "g=i", mir.GFpext, (*body).halfBits},
	{"convert.to.fp16", "i=g", mir.GFptrunc, (*body).halfBits},
	{"sqrt", "f=f", mir.GFsqrt, nil},
	{"pow", "f=ff", mir.GFpow, nil},
	{"powi", "f=fn", mir.GFpowi, nil},
	{"ldexp", "f=fj", mir.GFldexp, nil},
	{"frexp", "fj=f", mir.GFfrexp, nil},
	{"modf", "ff=f", mir.GFmodf, nil},
	{"exp", "f=f", mir.GFexp, nil},
	{"exp2", "f=f", mir.GFexp2, nil},
	{"exp10", "f=f", mir.GFexp10, nil},
	{"log", "f=f", mir.GFlog, nil},
	{"log2", "f=f", mir.GFlog2, nil},
	{"log10", "f=f", mir.GFlog10, nil},
	{"sin", "f=f", mir.GFsin, nil},
	{"cos", "f=f", mir.GFcos, nil},
	{"sincos", "ff=f", mir.GFsincos, nil},
	{"tan", "f=f", mir.GFtan, nil},
	{"asin", "f=f", mir.GFasin, nil},
	{"acos", "f=f", mir.GFacos, nil},
	{"atan", "f=f", mir.GFatan, nil},
	{"atan2", "f=ff", mir.GFatan2, nil},
	{"sinh", "f=f", mir.GFsinh, nil},
	{"cosh", "f=f", mir.GFcosh, nil},
	{"tanh", "f=f", mir.GFtanh, nil},

	{"vector.reduce.add", "e=i", mir.GVecreduceAdd, (*body).reduction},
	{"vector.reduce.mul", "e=i", mir.GVecreduceMul, (*body).reduction},
	{"vector.reduce.and", "e=i", mir.GVecreduceAnd, (*body).reduction},
	{"vector.reduce.or", "e=i", mir.GVecreduceOr, (*body).reduction},
	{"vector.reduce.xor", "e=i", mir.GVecreduceXor, (*body).reduction},
	{"vector.reduce.smin", "e=i", mir.GVecreduceSmin, (*body).reduction},
	{"vector.reduce.smax", "e=i", mir.GVecreduceSmax, (*body).reduction},
	{"vector.reduce.umin", "e=i", mir.GVecreduceUmin, (*body).reduction},
	{"vector.reduce.umax", "e=i", mir.GVecreduceUmax, (*body).reduction},
	{"vector.reduce.fmin", "e=f", mir.GVecreduceFmin, (*body).reduction},
	{"vector.reduce.fmax", "e=f", mir.GVecreduceFmax, (*body).reduction},
	{"vector.reduce.fminimum", "e=f", mir.GVecreduceFminimum, (*body).reduction},
	{"vector.reduce.fmaximum", "e=f", mir.GVecreduceFmaximum, (*body).reduction},
	{"vector.reduce.fadd", "e=ef", mir.GVecreduceSeqFadd, (*body).reduction},
	{"vector.reduce.fmul", "e=ef", mir.GVecreduceSeqFmul, (*body).reduction},
	{"experimental.cttz.elts", "n=i_", 0, (*body).firstSetLane},
}

// typeSuffix matches what follows the name of an overloaded intrinsic, such as ".p0.v4i32".
var typeSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\.[ifpv][0-9][a-z0-9]*)*$`) })

// intrinsicNamed returns the intrinsic that a function's name stands for, or nil.
func intrinsicNamed(name string) *intrinsic {
	name, ok := strings.CutPrefix(name, reserved)
	for i := 0; ok && i < len(intrinsics); i++ {
		if rest, found := strings.CutPrefix(name, intrinsics[i].name); found && typeSuffix().MatchString(rest) {
			return &intrinsics[i]
		}
	}
	return nil
}
