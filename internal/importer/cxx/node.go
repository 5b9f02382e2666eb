package cxx

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// method calls a method or reads a field, or returns nil.
func (r *runner) method(receiver value, name string, args []value) value {
	switch v := receiver.(type) {
	case integer: // an Align or a TypeSize
		if len(args) == 0 && (name == "value" || name == "getFixedValue") {
			return v
		}
	case apInt:
		return r.apIntMethod(v, name, args)
	case apFloat:
		return r.floatMethod(name, args)
	case valueType:
		if len(args) == 0 {
			return v.method(name)
		}
	case node:
		return r.nodeMethod(v, name, args)
	case object:
		return r.objectMethod(v, name, args)
	}
	return nil
}

// firstResult is the class of the SDValue that stands for only the first result of the subject.
const firstResult = "SDValue"

func (r *runner) nodeMethod(n node, name string, args []value) value {
	if len(args) == 1 && (name == "getValueType" || name == "getSimpleValueType") {
		if _, first := asConstant(args[0], 0, 0); first {
			args = nil
		}
	}
	if v := r.floatMethod(name, args); v != nil || len(args) > 0 {
		return v
	}
	switch name {
	case "getNode":
		return node{}
	case "hasOneUse":
		return boolean{test("hasOneUse(%s)", r.Name)}
	case "use_empty":
		if n.class == firstResult { // the node of an access also has a chain, which is used
			return boolean{test("hasNoUse(%s)", r.Name)}
		}
	case "getFlags":
		return theFlags
	case "getValueType", "getSimpleValueType":
		if r.Bits > 0 && !strings.Contains(n.class, "Store") {
			return r.ownType()
		}
	case "getAPIntValue":
		return r.constant()
	case "getValueAPF":
		return apFloat{}
	case "getSExtValue":
		return integer{r.immediate(), typeInt64}
	case "getZExtValue", "isZero", "isNullValue", "isOne", "isAllOnes", "isAllOnesValue":
		return r.apIntMethod(r.constant(), name, nil)
	}
	return r.accessMethod(n, name)
}

func (r *runner) ownType() valueType {
	return valueType{bits: number(int64(r.Bits)), lanes: r.Lanes, float: r.Float}
}

// accessTests has the methods of memory nodes that are functions of the target format too.
var accessTests = map[string]string{
	"isVolatile": "isVolatile", "isAtomic": "isAtomic", "isUnindexed": "isUnindexed", "isTruncatingStore": "isTruncStore", "isNonTemporal": "isNonTemporal",
}

func (r *runner) accessMethod(n node, name string) value {
	fact := func(function string, t intType) integer {
		return integer{atom(function+"("+r.Name+")", 0, math.MaxUint32), t}
	}
	// The others, such as masked loads, are not accesses of the kind that the target format's functions describe.
	plain := slices.Contains([]string{"LoadSDNode", "StoreSDNode", "LSBaseSDNode", "AtomicSDNode"}, n.class) ||
		r.opcode == "ISD::LOAD" || r.opcode == "ISD::STORE" || strings.HasPrefix(r.opcode, "ISD::ATOMIC_")
	if function := accessTests[name]; function != "" && (plain || n.class == "MemSDNode") {
		return boolean{test("%s(%s)", function, r.Name)}
	} else if !plain && n.class != "MemSDNode" && n.class != "MemIntrinsicSDNode" {
		return nil
	}
	switch name {
	case "isSimple":
		return boolean{and(not(test("isVolatile(%s)", r.Name)), not(test("isAtomic(%s)", r.Name)))}
	case "isIndexed":
		return boolean{not(test("isUnindexed(%s)", r.Name))}
	case "getAlign", "getAlignment":
		return fact("align", typeUint64)
	case "getAddressSpace":
		return fact("addrSpace", typeUnsigned)
	case "getMemoryVT":
		return valueType{bits: fact("memBits", typeUint64).term, lanes: r.Lanes, float: r.Float, vague: !plain || r.Bits == 0}
	case "getExtensionType":
		return theExtension
	case "getAddressingMode":
		return theIndexing
	case "getMergedOrdering":
		return theOrdering
	case "getSuccessOrdering":
		if r.opcode != "" && !strings.Contains(r.opcode, "CMP_SWAP") { // which alone has two
			return theOrdering
		}
	}
	return nil
}

var (
	extensionTests = map[string]string{"ISD::NON_EXTLOAD": "isNonExtLoad", "ISD::EXTLOAD": "isAnyExtLoad", "ISD::SEXTLOAD": "isSignExtLoad", "ISD::ZEXTLOAD": "isZeroExtLoad"}
	orderingNames  = map[string]string{
		"NotAtomic": "notatomic", "Unordered": "unordered", "Monotonic": "monotonic", "Acquire": "acquire", "Release": "release",
		"AcquireRelease": "acq_rel", "SequentiallyConsistent": "seq_cst",
	}
	flagNames = map[string]string{
		"hasNoUnsignedWrap": "nuw", "hasNoSignedWrap": "nsw", "hasExact": "exact", "hasDisjoint": "disjoint", "hasNonNeg": "nneg", "hasSameSign": "samesign",
		"hasNoNaNs": "nnan", "hasNoInfs": "ninf", "hasNoSignedZeros": "nsz", "hasAllowReciprocal": "arcp", "hasAllowContract": "contract",
		"hasApproximateFuncs": "afn", "hasAllowReassociation": "reassoc", "hasNoFPExcept": "nofpexcept",
	}
)

// accessIs compares a property of the subject's access with an enumerator, or returns nil.
func (r *runner) accessIs(property object, name string) *term {
	ordering := orderingNames[strings.TrimPrefix(name, "AtomicOrdering::")]
	switch {
	case property == theExtension && extensionTests[name] != "":
		return test("%s(%s)", extensionTests[name], r.Name)
	case property == theIndexing && name == "ISD::UNINDEXED":
		return test("isUnindexed(%s)", r.Name)
	case property == theOrdering && ordering != "":
		return comparison("ordering(%s) == %q", r.Name, ordering)
	}
	return nil
}

func (r *runner) floatMethod(name string, args []value) value {
	if !r.Float || r.Lanes > 0 {
		return nil
	}
	if len(args) == 1 && name == "isExactlyValue" {
		if f, ok := args[0].(floatConstant); ok {
			return r.isExactly(f)
		} else if n, ok := asConstant(args[0], math.MinInt32, math.MaxInt32); ok {
			return r.isExactly(floatConstant(n))
		}
	}
	bits := apInt{signExtend(atom("floatBits("+r.Name+")", math.MinInt64, math.MaxInt64), min(r.Bits, 64)), r.Bits}
	switch narrow := r.Bits <= 64; {
	case len(args) > 0:
	case name == "isZero":
		return boolean{comparison("%s == 0.0", r.Name)}
	case name == "isPosZero":
		return r.isExactly(0)
	case name == "isNegZero":
		return r.isExactly(floatConstant(math.Copysign(0, -1)))
	case name == "convertToDouble" && narrow, name == "convertToFloat" && r.Bits <= 32:
		return floatValue{}
	case name == "bitcastToAPInt" && narrow:
		return bits
	case name == "isNegative" && narrow:
		return r.apIntMethod(bits, name, nil)
	}
	return nil
}

func (r *runner) objectMethod(o object, name string, args []value) value {
	switch {
	case o == theSubtarget && len(args) == 0:
		r.asked = append(r.asked, name)
		return r.target.accessor(name)
	case o == theFlags && flagNames[name] != "":
		return boolean{test("hasFlag(%s, %q)", r.Name, flagNames[name])}
	case o == theLayout:
		return r.target.byteOrder(name)
	case o != theDAG && o != theFunction || len(args) == 0:
		return map[string]value{"getSubtarget": theSubtarget, "getDataLayout": theLayout}[name]
	}
	if _, ok := args[0].(node); ok && r.Bits > 0 && r.Bits <= 64 && r.Lanes == 0 && !r.Float {
		mask, ok := args[len(args)-1].(apInt)
		if name == "ComputeNumSignBits" && len(args) == 1 {
			// The two know different things, so only "at least" carries over. It is what such code asks.
			return integer{atom("signBits("+r.Name+")", 1, int64(r.Bits)), typeUnsigned}
		} else if name == "MaskedValueIsZero" && len(args) == 2 && ok && mask.bits == r.Bits {
			return boolean{equal(bitAnd(atom("knownZeros("+r.Name+")", ^ones(r.Bits-1), ones(r.Bits-1)), mask.term), mask.term)}
		}
	}
	if slices.Contains([]string{"getConstant", "getTargetConstant", "getSignedConstant", "getSignedTargetConstant"}, name) && len(args) == 3 {
		return newConstant(args[0], args[2])
	}
	return nil
}

// newConstant also takes a width for a type, which is how a mapping gives one.
func newConstant(v, typ value) value {
	if t, ok := typ.(valueType); ok && t.lanes == 0 && !t.float && !t.vague {
		typ = integer{t.bits, typeUint64}
	}
	x, counted := asInteger(v)
	if a, ok := v.(apInt); ok {
		x, counted = integer{a.term, typeInt64}, true
	}
	if bits, ok := asConstant(typ, 1, 64); ok && counted {
		return constantNode{signExtend(x.term, bits)}
	}
	return nil
}

// valueType is an EVT.
type valueType struct {
	bits  *term
	lanes int // 0 for a scalar
	float bool
	vague bool // only its size is known
	named bool // it is written in the code
}

var typeName = regexp.MustCompile(`^(?:v(\d{1,4}))?([if])(\d{1,3})$`)

func typeNamed(name string) (valueType, bool) {
	groups := typeName.FindStringSubmatch(name)
	if groups == nil {
		return valueType{}, false
	}
	lanes, _ := strconv.Atoi(cmp.Or(groups[1], "0"))
	bits, _ := strconv.Atoi(groups[3])
	return valueType{bits: number(int64(max(lanes, 1) * bits)), lanes: lanes, float: groups[2] == "f", named: true}, true
}

// equals is nil where a Subject cannot tell, as between the floats of 16 bits.
func (t valueType) equals(u valueType) *term {
	sized := equal(t.bits, u.bits)
	switch lane := u.bits.low / int64(max(u.lanes, 1)); {
	case sized.is(0):
		return never
	case t.vague || !u.named:
		return nil
	case t.lanes != u.lanes || t.float != u.float:
		return never
	case u.float && (lane == 16 || lane == 128):
		return nil
	}
	return sized
}

func (t valueType) method(name string) value {
	lane := divide(t.bits, number(int64(max(t.lanes, 1))))
	switch name {
	case "getSizeInBits", "getFixedSizeInBits":
		return integer{t.bits, typeUint64}
	case "getStoreSize":
		return integer{divide(add(t.bits, number(7)), number(8)), typeUint64}
	case "getSimpleVT", "SimpleTy":
		return t
	}
	if t.vague {
		return nil
	}
	switch name {
	case "getScalarType", "getVectorElementType":
		return valueType{bits: lane, float: t.float}
	case "getScalarSizeInBits":
		return integer{lane, typeUint64}
	case "getVectorNumElements":
		return typeUnsigned.of(number(int64(t.lanes)))
	case "isVector":
		return boolean{truth(t.lanes > 0)}
	case "isFloatingPoint":
		return boolean{truth(t.float)}
	case "isInteger":
		return boolean{truth(!t.float)}
	}
	return nil
}
