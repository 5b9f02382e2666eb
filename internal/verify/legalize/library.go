package legalize

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// function is one of libgcc, libatomic or the C library. It computes an opcode, and gives a result that it does not return
// through a further pointer.
type function struct {
	op mir.Opcode
	mir.Prototype
	stored   []mir.Type    // the results that go through pointers
	relation mir.Predicate // of a comparison: what it is named for
	// doubtful says that it takes a long double, which the target does not say the width of.
	doubtful bool
}

type abi struct {
	pointerBits int
	x87         bool
}

var libraries sync.Map // by abi

// library returns the functions that are known, by name. A long has the width of a pointer.
func library(m *mir.Machine) functions {
	key := abi{m.PointerBits, slices.ContainsFunc(m.Classes, func(c mir.Class) bool { return c.Bits == 80 })}
	if known, ok := libraries.Load(key); ok {
		return known.(functions)
	}
	all := functions{}
	all.addIntegers()
	all.addSoftFloats()
	all.addMath(key)
	all.addMemory(key)
	libraries.Store(key, all)
	return all
}

type functions map[string]*function

func (all functions) add(name string, op mir.Opcode, result mir.Passed, arguments ...mir.Passed) *function {
	f := &function{op: op, Prototype: mir.Prototype{Arguments: arguments}}
	if result.Type != 0 {
		f.Results = []mir.Passed{result}
	}
	all[name] = f
	return f
}

func integer(bits int) mir.Passed { return mir.Passed{Type: mir.Scalar(bits)} }
func float(bits int) mir.Passed   { return mir.Passed{Type: mir.Scalar(bits), Flags: mir.FloatArg} }

// GCC's names for types.
var (
	void, cInt   = mir.Passed{}, integer(32)
	integerModes = map[string]mir.Passed{"si": integer(32), "di": integer(64), "ti": integer(128)}
	floatModes   = map[string]mir.Passed{"hf": float(16), "sf": float(32), "df": float(64), "xf": float(80), "tf": float(128)}
)

func (all functions) addIntegers() {
	for mode, t := range integerModes {
		for name, op := range map[string]mir.Opcode{"mul": mir.GMul, "div": mir.GSdiv, "udiv": mir.GUdiv, "mod": mir.GSrem, "umod": mir.GUrem} {
			all.add("__"+name+mode+"3", op, t, t, t)
		}
		for name, op := range map[string]mir.Opcode{"ashl": mir.GShl, "ashr": mir.GAshr, "lshr": mir.GLshr} {
			all.add("__"+name+mode+"3", op, t, t, cInt)
		}
		for name, op := range map[string]mir.Opcode{"clz": mir.GCtlzZeroUndef, "ctz": mir.GCttzZeroUndef, "popcount": mir.GCtpop} {
			all.add("__"+name+mode+"2", op, cInt, t)
		}
		all.add("__divmod"+mode+"4", mir.GSdivrem, t, t, t).stored = []mir.Type{t.Type}
		all.add("__udivmod"+mode+"4", mir.GUdivrem, t, t, t).stored = []mir.Type{t.Type}
		all.add("__mulo"+mode+"4", mir.GSmulo, t, t, t).stored = []mir.Type{cInt.Type}
		if mode != "ti" {
			all.add("__bswap"+mode+"2", mir.GBswap, t, t)
		}
	}
}

func (all functions) addSoftFloats() {
	for mode, t := range floatModes {
		for name, op := range map[string]mir.Opcode{"add": mir.GFadd, "sub": mir.GFsub, "mul": mir.GFmul, "div": mir.GFdiv} {
			all.add("__"+name+mode+"3", op, t, t, t)
		}
		all.add("__neg"+mode+"2", mir.GFneg, t, t)
		all.add("__powi"+mode+"2", mir.GFpowi, t, t, cInt)
		for name, relation := range map[string]mir.Predicate{
			"eq": mir.FloatOEQ, "ne": mir.FloatUNE, "lt": mir.FloatOLT, "le": mir.FloatOLE, "gt": mir.FloatOGT, "ge": mir.FloatOGE, "unord": mir.FloatUNO,
		} {
			all.add("__"+name+mode+"2", mir.GFcmp, cInt, t, t).relation = relation
		}
		for wide, u := range floatModes {
			if u.Type > t.Type {
				all.add("__extend"+mode+wide+"2", mir.GFpext, u, t)
				all.add("__trunc"+wide+mode+"2", mir.GFptrunc, t, u)
			}
		}
		for whole, n := range integerModes {
			all.add("__float"+whole+mode, mir.GSitofp, t, n)
			all.add("__floatun"+whole+mode, mir.GUitofp, t, n)
			all.add("__fix"+mode+whole, mir.GFptosi, n, t)
			all.add("__fixuns"+mode+whole, mir.GFptoui, n, t)
		}
	}
}

var (
	unaryMath = map[string]mir.Opcode{
		"sqrt": mir.GFsqrt, "fabs": mir.GFabs, "ceil": mir.GFceil, "floor": mir.GFfloor, "rint": mir.GFrint, "nearbyint": mir.GFnearbyint,
		"trunc": mir.GIntrinsicTrunc, "round": mir.GIntrinsicRound, "roundeven": mir.GIntrinsicRoundeven,
		"exp": mir.GFexp, "exp2": mir.GFexp2, "exp10": mir.GFexp10, "log": mir.GFlog, "log2": mir.GFlog2, "log10": mir.GFlog10,
		"sin": mir.GFsin, "cos": mir.GFcos, "tan": mir.GFtan, "asin": mir.GFasin, "acos": mir.GFacos, "atan": mir.GFatan,
		"sinh": mir.GFsinh, "cosh": mir.GFcosh, "tanh": mir.GFtanh,
	}
	binaryMath = map[string]mir.Opcode{
		"fmod": mir.GFrem, "pow": mir.GFpow, "atan2": mir.GFatan2, "copysign": mir.GFcopysign, "fmin": mir.GFminnum, "fmax": mir.GFmaxnum,
		"fminimum": mir.GFminimum, "fmaximum": mir.GFmaximum, "fminimum_num": mir.GFminimumnum, "fmaximum_num": mir.GFmaximumnum,
	}
)

func (all functions) addMath(of abi) {
	long := integer(of.pointerBits)
	for suffix, t := range map[string]mir.Passed{"f": float(32), "": float(64), "l": float(80), "f128": float(128)} {
		add := func(name string, op mir.Opcode, result mir.Passed, arguments ...mir.Passed) *function {
			f := all.add(name+suffix, op, result, arguments...)
			f.doubtful = suffix == "l" && !of.x87
			return f
		}
		for name, op := range unaryMath {
			add(name, op, t, t)
		}
		for name, op := range binaryMath {
			add(name, op, t, t, t)
		}
		add("fma", mir.GFma, t, t, t, t)
		add("ldexp", mir.GFldexp, t, t, cInt)
		add("scalbn", mir.GFldexp, t, t, cInt)
		add("lround", mir.GLround, long, t)
		add("lrint", mir.GIntrinsicLrint, long, t)
		add("llround", mir.GLlround, integer(64), t)
		add("llrint", mir.GIntrinsicLlrint, integer(64), t)
		add("frexp", mir.GFfrexp, t, t).stored = []mir.Type{cInt.Type}
		add("modf", mir.GFmodf, t, t).stored = []mir.Type{t.Type}
		add("sincos", mir.GFsincos, void, t).stored = []mir.Type{t.Type, t.Type}
	}
}

// addMemory leaves out the results that are only their first argument again.
func (all functions) addMemory(of abi) {
	address := integer(of.pointerBits)
	all.add("memcpy", mir.GMemcpy, void, address, address, address)
	all.add("memmove", mir.GMemmove, void, address, address, address)
	all.add("memset", mir.GMemset, void, address, cInt, address)
	for _, word := range words {
		t, size := integer(word.Bits()), fmt.Sprint("_", word.Bits()/8)
		all.add("__atomic_load"+size, mir.GLoad, t, address, cInt)
		all.add("__atomic_store"+size, mir.GStore, void, address, t, cInt)
		all.add("__atomic_compare_exchange"+size, mir.GAtomicCmpxchgWithSuccess, integer(8), address, address, t, cInt, cInt)
		for name, op := range map[string]mir.Opcode{
			"exchange": mir.GAtomicrmwXchg, "fetch_add": mir.GAtomicrmwAdd, "fetch_sub": mir.GAtomicrmwSub, "fetch_and": mir.GAtomicrmwAnd,
			"fetch_or": mir.GAtomicrmwOr, "fetch_xor": mir.GAtomicrmwXor, "fetch_nand": mir.GAtomicrmwNand,
		} {
			all.add("__atomic_"+name+size, op, t, address, t, cInt)
		}
	}
}
