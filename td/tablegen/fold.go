package tablegen

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// site is where an operator is evaluated.
type site struct {
	record *Record // the one that is being built, if any
	final  bool    // the record is being finished
}

// apply returns the result of an operator, or the operator itself if too little is known of its operands.
func (e *evaluator) apply(at site, op opcode, typ typeID, x ...val) val {
	if result := e.fold(at, op, typ, x); result != none {
		return result
	}
	return e.compose(op, typ, x...)
}

// fold returns the result of an operator, or none. So do the functions that it calls.
func (e *evaluator) fold(at site, op opcode, typ typeID, x []val) val {
	switch op {
	case opAdd, opSub, opMul, opDiv, opAnd, opOr, opXor, opShl, opSra, opSrl:
		return e.foldArithmetic(at, op, x[0], x[1])
	case opNot, opLogTwo:
		return e.foldUnary(at, op, x[0])
	case opEq, opNe, opLt, opLe, opGt, opGe:
		return e.foldComparison(op, x[0], x[1])
	case opIf:
		if condition, ok := e.number(x[0]); ok && condition != 0 {
			return x[1]
		} else if ok {
			return x[2]
		}
	case opCond:
		return e.foldCond(at, typ, x)
	case opInitialized:
		if x[0].concrete() {
			return intOfBool(x[0] != unset)
		}
	case opSize, opEmpty:
		return e.foldSize(op, x[0])
	case opCast:
		return e.foldCast(at, typ, x[0])
	case opIsA:
		return e.foldIsA(e.typeOf(x[0]), x[1])
	case opExists:
		return e.foldExists(at, e.typeOf(x[0]), x[1])
	case opInstances:
		return e.foldInstances(at, typ, x[1])
	case opSubst:
		return e.foldSubst(at, typ, x[0], x[1], x[2])
	case opRepr:
		return e.foldRepr(x[0])
	case opInterleave:
		return e.foldInterleave(x[0], x[1])
	case opStrConcat, opToLower, opToUpper, opSubstr, opFind, opMatch:
		return e.foldString(at, op, x)
	case opHead, opTail, opElement, opSlice, opListConcat, opListFlatten, opListRemove:
		return e.foldList(at, op, x)
	case opListSplat:
		return e.foldSplat(at, x[0], x[1])
	case opRange, opInterval:
		return e.foldRange(at, op, x)
	case opForeach:
		return e.foldForeach(at, typ, x[0], x[1], x[2])
	case opFilter:
		return e.foldFilter(at, typ, x[0], x[1], x[2])
	case opFoldl:
		return e.foldFoldl(at, x)
	case opMakeDag:
		return e.foldMakeDag(x[0], x[1], x[2])
	case opCon, opGetDagOp, opSetDagOp, opGetDagOpName, opSetDagOpName, opGetDagArg, opSetDagArg, opGetDagName, opSetDagName:
		return e.foldDag(at, op, typ, x)
	}
	return none
}

func (e *evaluator) foldArithmetic(at site, op opcode, x, y val) val {
	a, knownA := e.number(x)
	b, knownB := e.number(y)
	switch {
	case !knownA || !knownB:
		return none
	case op == opDiv && b == 0:
		e.failIn(at.record, "!div(%d, 0) divides by zero", a)
	case op == opDiv && a == math.MinInt64 && b == -1:
		e.failIn(at.record, "!div(%d, -1) does not fit in 64 bits", a)
	case (op == opShl || op == opSra || op == opSrl) && uint64(b) > 63:
		e.failIn(at.record, "%v shifts by 0 to 63 bits, not by %d", op, b)
	}
	switch op {
	case opAdd:
		a += b
	case opSub:
		a -= b
	case opMul:
		a *= b
	case opDiv:
		a /= b
	case opAnd:
		a &= b
	case opOr:
		a |= b
	case opXor:
		a ^= b
	case opShl:
		a <<= b
	case opSra:
		a >>= b
	default:
		a = int64(uint64(a) >> b)
	}
	return e.intValue(a)
}

func (e *evaluator) foldUnary(at site, op opcode, x val) val {
	a, ok := e.number(x)
	switch {
	case !ok:
		return none
	case op == opNot:
		return intOfBool(a == 0)
	case a <= 0:
		e.failIn(at.record, "!logtwo needs a positive number, not %d", a)
	}
	return e.intValue(int64(bits.Len64(uint64(a)) - 1))
}

func (e *evaluator) foldComparison(op opcode, x, y val) val {
	if !x.concrete() || !y.concrete() {
		return none
	}
	var order int
	a, knownA := e.number(x)
	b, knownB := e.number(y)
	switch {
	case knownA && knownB:
		order = cmp.Compare(a, b)
	case (op == opEq || op == opNe) && e.is(x, opDef) && e.is(y, opDef):
		order = cmp.Compare(x, y)
	case e.isString(x) && e.isString(y):
		e.work(len(e.text(x)) >> 5)
		order = strings.Compare(e.text(x), e.text(y))
	default:
		return none
	}
	switch op {
	case opEq:
		return bitValue(order == 0)
	case opNe:
		return bitValue(order != 0)
	case opLt:
		return bitValue(order < 0)
	case opLe:
		return bitValue(order <= 0)
	case opGt:
		return bitValue(order > 0)
	default:
		return bitValue(order >= 0)
	}
}

// foldCond has a fault of llvm-tblgen's: a value that cannot be converted to the !cond's type at once, such
// as a bit that is not known yet among ints, is lost. A field can bear that, and nothing else can.
func (e *evaluator) foldCond(at site, typ typeID, x []val) val {
	for i := 0; i < len(x); i += 2 {
		condition, ok := e.number(x[i])
		if !ok {
			return none
		}
		if condition == 0 {
			continue
		}
		if result := e.convert(x[i+1], typ); result != none {
			return result
		}
		e.work(1024)
		warn(e.notes, diag.Warningf("lost", e.src.at(e.at), "a !cond of type %s loses %s; use !cast", e.typeName(typ), e.describe(x[i+1])))
		return lost
	}
	e.failIn(at.record, "no condition is true in %s", e.show(e.compose(opCond, typ, x...)))
	return none
}

func (e *evaluator) failLost(at pos) {
	e.failAt(at, "the value that a !cond chooses cannot be converted to the type of its others; use !cast")
}

func (e *evaluator) foldSize(op opcode, x val) val {
	var size int
	switch e.node(x).op {
	case opList:
		size = len(e.operands(x))
	case opDag:
		size = len(e.dag(x).args)
	case opString, opCode:
		size = len(e.text(x))
	default:
		return none
	}
	if op == opEmpty {
		return intOfBool(size == 0)
	}
	return e.intValue(int64(size))
}
