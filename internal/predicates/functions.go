package predicates

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/typed"
)

// param is what a function takes.
type param uint8

const (
	takesValue   param = iota // the name of something held in a register
	takesLoad                 // the name of a load
	takesStore                // the name of a store
	takesAccess               // the name of any memory access
	takesOrdered              // the name of an access or a fence
	takesGlobal               // the name of a global
	takesFimm                 // the name of a floating-point constant
	takesFlag                 // the name of a matched operation, and a flag's name in quotes
	takesFeature              // a feature's name in quotes
	takesInts                 // integers
)

// function is one of the functions that a condition can call.
type function struct {
	signature string
	doc       string
	param     param
	ofName    func(Var) *typed.Expr
	ofInts    func(args []*typed.Expr) *typed.Expr
}

func (f *function) name() string { return f.signature[:strings.IndexByte(f.signature, '(')] }

const (
	booleans   = 0b11
	extensions = 0b1111
	orderings  = 0b11110111
	symbols    = 1<<(2*uint(mir.Far)) - 1 // Far is the highest flag
)

func uses(n int64) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr {
		return typed.Apply(typed.OpEq, typed.Fact(typed.TypeInt, table.FactUses, v.Reg, 0), typed.Int(n))
	}
}

func ofReg(f table.Fact) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr { return typed.Fact(typed.TypeInt, f, v.Reg, 0) }
}

func ofAccess(t typed.Type, f table.Fact, domain uint32) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr { return typed.Fact(t, f, v.Node, domain) }
}

// oneOf tests whether a small fact of an access has one of the given values.
func oneOf[T mir.Ordering | int](f table.Fact, domain uint32, values ...T) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr {
		e := typed.Boolean(false)
		for _, n := range values {
			e = typed.Apply(typed.OpOr, e, typed.Apply(typed.OpEq, typed.Fact(typed.TypeInt, f, v.Node, domain), typed.Int(int64(n))))
		}
		return e
	}
}

func extension(e int) func(Var) *typed.Expr { return oneOf(table.FactExtension, extensions, e) }

func ordered(o ...mir.Ordering) func(Var) *typed.Expr {
	return oneOf(table.FactOrdering, orderings, o...)
}

func symbolIs(flag mir.SymbolFlags) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr {
		return typed.Apply(typed.OpEq, typed.Apply(typed.OpBitAnd, typed.Fact(typed.TypeInt, table.FactSymbol, v.Imm, symbols), typed.Int(int64(flag))), typed.Int(int64(flag)))
	}
}

func plain(op *typed.Operator) func([]*typed.Expr) *typed.Expr {
	return func(args []*typed.Expr) *typed.Expr {
		e := typed.Apply(op, args[:min(2, len(args))]...)
		for _, a := range args[min(2, len(args)):] {
			e = typed.Apply(op, e, a)
		}
		return e
	}
}

// atWidth applies an operator to a value and its own width.
func atWidth(op *typed.Operator, x *typed.Expr) *typed.Expr {
	if x.Width == nil {
		return typed.Apply(op, x, typed.Int(64))
	}
	return typed.Apply(op, x, x.Width)
}

func sized(op *typed.Operator) func([]*typed.Expr) *typed.Expr {
	return func(args []*typed.Expr) *typed.Expr { return atWidth(op, args[0]) }
}

// knownBits reads a set of a register's bits, which has that register's width as an imm would.
func knownBits(f table.Fact) func(Var) *typed.Expr {
	return func(v Var) *typed.Expr {
		e := typed.Fact(typed.TypeInt, f, v.Reg, 0)
		e.Width = typed.Fact(typed.TypeInt, table.FactBits, v.Reg, 0)
		return e
	}
}

func isConstant(v Var) *typed.Expr {
	def := typed.Fact(typed.TypeInt, table.FactDef, v.Reg, 0)
	return typed.Apply(typed.OpOr, typed.Apply(typed.OpEq, def, typed.Int(int64(mir.GConstant))), typed.Apply(typed.OpEq, def, typed.Int(int64(mir.GFconstant))))
}

// valueFlags are those of spelling.Flags that say something of what a generic instruction computes.
var valueFlags = strings.Fields("nuw nsw exact disjoint nneg samesign nusw inbounds nnan ninf nsz arcp contract afn reassoc nofpexcept")

var weak = ordered(mir.NotAtomic, mir.Unordered, mir.Monotonic)

// functions is the one table of what conditions can call. The checker and the manual follow from it.
var functions = []function{
	{"hasOneUse(n)", "exactly one operand reads n", takesValue, uses(1), nil},
	{"hasNoUse(n)", "nothing reads n", takesValue, uses(0), nil},
	{"isLocal(x)", "x is defined in the block of the root", takesValue,
		func(v Var) *typed.Expr {
			return typed.Apply(typed.OpEq, typed.Fact(typed.TypeInt, table.FactLocal, v.Reg, booleans), typed.Int(1))
		}, nil},
	{"bits(x)", "the width of x", takesValue, ofReg(table.FactBits), nil},
	{"lanes(x)", "the lanes of x; 1 for a scalar", takesValue, ofReg(table.FactLanes), nil},
	{"isConstant(x)", "x comes from a `constant` or an `fconstant`", takesValue, isConstant, nil},
	{`hasFlag(n, "nsw")`, "the operation n has that flag: " + strings.Join(valueFlags, ", "), takesFlag, nil, nil},
	{"knownZeros(x)", "the bits of x that are known to be 0", takesValue, knownBits(table.FactKnownZeros), nil},
	{"knownOnes(x)", "the bits of x that are known to be 1", takesValue, knownBits(table.FactKnownOnes), nil},
	{"signBits(x)", "how many of the highest bits of x are known to be equal; at least 1", takesValue, ofReg(table.FactSignBits), nil},

	{"isNonExtLoad(n)", "the load fills its result", takesLoad, extension(table.NonExt), nil},
	{"isAnyExtLoad(n)", "it is a G_LOAD whose memory is narrower than its result", takesLoad, extension(table.AnyExt), nil},
	{"isSignExtLoad(n)", "it extends by the sign", takesLoad, extension(table.SignExt), nil},
	{"isZeroExtLoad(n)", "it extends by zeros", takesLoad, extension(table.ZeroExt), nil},
	{"isTruncStore(n)", "the store's memory is narrower than its value", takesStore, extension(table.AnyExt), nil},
	{"isNonTruncStore(n)", "the store writes all of its value", takesStore, extension(table.NonExt), nil},
	{"memBits(n)", "the width of the access", takesAccess, ofAccess(typed.TypeInt, table.FactMemBits, 0), nil},
	{"align(n)", "its alignment in bytes", takesAccess, ofAccess(typed.TypeInt, table.FactAlign, 0), nil},
	{"addrSpace(n)", "its address space", takesAccess, ofAccess(typed.TypeInt, table.FactAddrSpace, 0), nil},
	{"isUnindexed(n)", "it does not update its address", takesAccess, oneOf(table.FactIndexed, booleans, 0), nil},
	{"isNonTemporal(n)", "MIR marks it `non-temporal`", takesAccess, oneOf(table.FactNonTemporal, booleans, 1), nil},
	{"isVolatile(n)", "it is volatile", takesAccess, oneOf(table.FactVolatile, booleans, 1), nil},

	{"isAtomic(n)", "the access or fence is unordered or stronger", takesOrdered,
		ordered(mir.Unordered, mir.Monotonic, mir.Acquire, mir.Release, mir.AcqRel, mir.SeqCst), nil},
	{"ordering(n)", `"notatomic", "unordered", "monotonic", "acquire", "release", "acq_rel" or "seq_cst"; for a cmpxchg, the merge of its two`,
		takesOrdered, ofAccess(typed.TypeOrdering, table.FactOrdering, orderings), nil},
	{"isAcquireOrStronger(n)", "acquire, acq_rel or seq_cst", takesOrdered, ordered(mir.Acquire, mir.AcqRel, mir.SeqCst), nil},
	{"isWeakerThanAcquire(n)", "notatomic, unordered or monotonic", takesOrdered, weak, nil},
	{"isReleaseOrStronger(n)", "release, acq_rel or seq_cst", takesOrdered, ordered(mir.Release, mir.AcqRel, mir.SeqCst), nil},
	{"isWeakerThanRelease(n)", "notatomic, unordered or monotonic", takesOrdered, weak, nil},

	{"isInt(c, bits)", "c fits that many bits, signed", takesInts, nil, plain(typed.OpIsInt)},
	{"isUInt(c, bits)", "c, at its own width, fits that many bits, unsigned", takesInts, nil,
		func(a []*typed.Expr) *typed.Expr { return typed.Apply(typed.OpLt, atWidth(typed.OpLog2, a[0]), a[1]) }},
	{"isPow2(c)", "c, at its own width, has exactly one bit set", takesInts, nil,
		func(a []*typed.Expr) *typed.Expr {
			return typed.Apply(typed.OpEq, atWidth(typed.OpPopCount, a[0]), typed.Int(1))
		}},
	{"isMask(c)", "c, at its own width, has one or more low bits set and no other", takesInts, nil,
		sized(typed.OpIsMask)},
	{"log2(c)", "the highest set bit of c at its own width; -1 for 0", takesInts, nil, sized(typed.OpLog2)},
	{"popcount(c)", "the set bits of c at its own width", takesInts, nil, sized(typed.OpPopCount)},
	{"cttz(c)", "the zeros below the lowest set bit of c; its own width for 0", takesInts, nil, sized(typed.OpTrailingZeros)},
	{"unsigned(c)", "c with zeros above its own width; from 64 bits on, c itself", takesInts, nil, sized(typed.OpUnsigned)},
	{"bitand(a, b)", "a & b", takesInts, nil, plain(typed.OpBitAnd)},
	{"bitor(a, b)", "a or b, bit by bit", takesInts, nil, plain(typed.OpBitOr)},
	{"bitxor(a, b)", "a xor b, bit by bit", takesInts, nil, plain(typed.OpBitXor)},
	{"bitnand(a, b)", "a & ~b", takesInts, nil, plain(typed.OpAndNot)},
	{"bitnot(a)", "~a", takesInts, nil, plain(typed.OpBitNot)},
	{"bitshl(a, n)", "a shifted left; 0 from 64 on", takesInts, nil, plain(typed.OpShl)},
	{"bitshr(a, n)", "a shifted right, keeping its sign", takesInts, nil, plain(typed.OpShr)},
	{"bitushr(a, n)", "the 64 bits of a shifted right, bringing in zeros", takesInts, nil, plain(typed.OpUshr)},
	{"abs(a)", "the magnitude of a", takesInts, nil, plain(typed.OpAbs)},
	{"min(a, b, …)", "the least", takesInts, nil, plain(typed.OpMin)},
	{"max(a, b, …)", "the greatest", takesInts, nil, plain(typed.OpMax)},
	{"quotient(a, b)", "a divided by b, rounded towards zero", takesInts, nil, plain(typed.OpQuotient)},
	{"inverse(a)", "the number whose product with a wraps to 1; 0 if a is even", takesInts, nil, plain(typed.OpInverse)},
	{"udivMultiplier(c)", "the multiplier for an unsigned division by c, at its own width", takesInts, nil, sized(typed.OpUdivMultiplier)},
	{"udivShift(c)", "its shift; if that is above `log2(c)`, the multiplier has lost a 1 above its width", takesInts, nil, sized(typed.OpUdivShift)},
	{"sdivMultiplier(c)", "the multiplier for a signed division by the magnitude of c, at its own width", takesInts, nil, sized(typed.OpSdivMultiplier)},
	{"sdivShift(c)", "its shift", takesInts, nil, sized(typed.OpSdivShift)},

	{"isPosZero(f)", "the fimm is +0.0", takesFimm, func(v Var) *typed.Expr {
		return typed.Apply(typed.OpIsPosZero, typed.Fact(typed.TypeFloat, table.FactImm, v.Imm, 0))
	}, nil},
	{"floatBits(f)", "the low 64 bits of the fimm, as an integer", takesFimm, func(v Var) *typed.Expr { return typed.Fact(typed.TypeInt, table.FactImm, v.Imm, 0) }, nil},
	{"isDSOLocal(g)", "the global is in this executable or shared object", takesGlobal, symbolIs(mir.DSOLocal), nil},
	{"isThreadLocal(g)", "each thread has its own", takesGlobal, symbolIs(mir.ThreadLocal), nil},
	{"isLocalExec(g)", "it is a thread-local whose offset the linker knows", takesGlobal, symbolIs(mir.LocalExec), nil},
	{"isFar(g)", "the code model is medium or large, or the global's own is large", takesGlobal, symbolIs(mir.Far), nil},
	{"isLarge(g)", "the code model, or the global's own, is large", takesGlobal, symbolIs(mir.Large), nil},
	{"offset(g)", "the offset that the global's operand already has", takesGlobal, func(v Var) *typed.Expr { return typed.Fact(typed.TypeInt, table.FactOffset, v.Imm, 0) }, nil},
	{`hasFeature("name")`, "the function's CPU has the feature", takesFeature,
		func(v Var) *typed.Expr {
			return typed.Apply(typed.OpEq, typed.Fact(typed.TypeInt, table.FactFeature, v.Imm, booleans), typed.Int(1))
		}, nil},
}

var functionsByName = func() map[string]*function {
	byName := map[string]*function{}
	for i := range functions {
		byName[functions[i].name()] = &functions[i]
	}
	return byName
}()

// IsFunction reports whether conditions have a built-in function of the given name.
func IsFunction(name string) bool {
	return functionsByName[name] != nil || vectorFunctionsByName[name] != nil || slices.Contains(listFunctions, name)
}
