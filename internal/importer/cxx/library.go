package cxx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// helper is a function of LLVM's Support library, or of the standard one, on one integer.
type helper struct {
	param  intType // or the zero type for a template that takes an unsigned type as it is
	widths int     // how many numbers it takes, in "<…>" or as arguments
	apply  func(c counter, x integer, n []int) value
}

func tests(param intType, widths int, f func(c counter, x *term, n []int) *term) helper {
	return helper{param, widths, func(c counter, x integer, n []int) value { return boolean{f(c, x.term, n)} }}
}

func counting(result intType, param intType, f func(c counter, x integer) *term) helper {
	return helper{param, 0, func(c counter, x integer, _ []int) value { return result.of(f(c, x)) }}
}

func isInt(_ counter, x *term, n []int) *term {
	if n[0] == 0 {
		return isZero(x)
	}
	return within(x, ^ones(min(n[0], 64)-1), ones(min(n[0], 64)-1))
}

func isUnsigned(_ counter, x *term, n []int) *term {
	if n[0] >= 64 {
		return always
	}
	return within(x, 0, ones(n[0]))
}

func shifted(fits func(counter, *term, []int) *term) func(counter, *term, []int) *term {
	return func(c counter, x *term, n []int) *term {
		return and(fits(c, x, []int{n[0] + n[1]}), isZero(zeroExtend(x, n[1])))
	}
}

func signExtension(to intType) helper {
	return helper{intType{bits: to.bits}, 1, func(_ counter, x integer, n []int) value {
		if n[0] == 0 || n[0] > to.bits {
			return nil
		}
		return to.of(signExtend(x.term, n[0]))
	}}
}

func inverted(x integer) integer { return x.of(bitNot(x.term)) }

func highestBit(c counter, x integer) *term    { return c.highest(x.term) }
func countOnes(c counter, x integer) *term     { return c.ones(x.term) }
func trailingZeros(c counter, x integer) *term { return c.trailingZeros(x.term, x.bits) }
func trailingOnes(c counter, x integer) *term  { return trailingZeros(c, inverted(x)) }
func leadingOnes(c counter, x integer) *term   { return leadingZeros(c, inverted(x)) }
func leadingZeros(c counter, x integer) *term {
	return subtract(number(int64(x.bits-1)), c.highest(x.term))
}

var helpers = func() map[string]helper {
	h := map[string]helper{
		"isInt": tests(typeInt64, 1, isInt), "isIntN": tests(typeInt64, 1, isInt),
		"isUInt": tests(typeUint64, 1, isUnsigned), "isUIntN": tests(typeUint64, 1, isUnsigned),
		"isShiftedInt": tests(typeInt64, 2, shifted(isInt)), "isShiftedUInt": tests(typeUint64, 2, shifted(isUnsigned)),
		"SignExtend32": signExtension(typeInt), "SignExtend64": signExtension(typeInt64),
		"Lo_32": counting(typeUnsigned, typeUint64, func(_ counter, x integer) *term { return x.term }),
		"Hi_32": counting(typeUnsigned, typeUint64, func(_ counter, x integer) *term { return shiftRightUnsigned(x.term, number(32)) }),
	}
	for suffix, t := range map[string]intType{"_32": typeUnsigned, "_64": typeUint64} {
		h["isPowerOf2"+suffix] = tests(t, 0, func(c counter, x *term, _ []int) *term { return c.isPowerOfTwo(x) })
		h["isMask"+suffix] = tests(t, 0, func(c counter, x *term, _ []int) *term { return c.isMask(x) })
		h["isShiftedMask"+suffix] = tests(t, 0, func(_ counter, x *term, _ []int) *term { return isShiftedMask(x) })
		h["Log2"+suffix] = counting(typeUnsigned, t, highestBit)
	}
	h["has_single_bit"] = tests(intType{}, 0, func(c counter, x *term, _ []int) *term { return c.isPowerOfTwo(x) })
	for _, c := range bitCounts {
		h[c.name], h[c.older] = counting(typeInt, intType{}, c.count), counting(typeUnsigned, intType{}, c.count)
	}
	return h
}()

// bitCounts are both functions and methods of APInt.
var bitCounts = []struct {
	name, older string
	count       func(counter, integer) *term
}{
	{"popcount", "countPopulation", countOnes},
	{"countr_zero", "countTrailingZeros", trailingZeros}, {"countr_one", "countTrailingOnes", trailingOnes},
	{"countl_zero", "countLeadingZeros", leadingZeros}, {"countl_one", "countLeadingOnes", leadingOnes},
}

func (r *runner) counter() counter {
	if r.Bits == 0 {
		return 1
	}
	return counter(min(r.Bits, 64))
}

// makesImmediate matches the names that targets give, by custom, to a function that makes a constant of some width.
var makesImmediate = regexp.MustCompile(`^getI(8|16|32|64)Imm$`)

func (r *runner) isLibrary(name string) bool {
	return helpers[name].apply != nil || makesImmediate.MatchString(name) || name == "getImm" || name == "getSignedImm"
}

// library calls a function, or returns nil.
func (r *runner) library(callee *expr, args []value) value {
	name, typ := callee.word, ""
	if len(callee.templates) > 0 {
		typ = callee.templates[0].word
	}
	if h := helpers[name]; h.apply != nil {
		return r.help(h, callee, args)
	}
	if t := integerTypes[typ]; t.bits != 0 && len(args) == 0 {
		return map[string]value{"numeric_limits::min": t.least(), "numeric_limits::max": t.greatest()}[name]
	}
	if name == string(theLocation) {
		return theLocation
	} else if len(args) == 0 {
		return nil
	}
	x, counted := asInteger(args[0])
	last, lastCounted := asInteger(args[len(args)-1])
	_, ofNode := args[0].(node)
	switch groups := makesImmediate.FindStringSubmatch(name); {
	case len(args) == 1 && (integerTypes[name].bits != 0 || name == "bool" || name == "Align"):
		return r.convert(name, args[0])
	case len(args) == 1 && name == "static_cast":
		return r.convert(typ, args[0])
	case len(args) == 1 && name == "cast" && ofNode:
		return node{typ}
	case len(args) == 2 && name == "SDValue" && ofNode && lastCounted && last.is(0):
		return node{firstResult}
	case len(args) == 1 && args[0] == theOrdering && (name == "isAcquireOrStronger" || name == "isReleaseOrStronger"):
		return boolean{test("%s(%s)", name, r.Name)}
	case groups != nil && counted:
		bits, _ := strconv.Atoi(groups[1])
		return constantNode{signExtend(x.term, bits)}
	case len(args) == 2 && (name == "getImm" || name == "getSignedImm") && ofNode && lastCounted:
		return constantNode{signExtend(last.term, r.constant().bits)}
	case len(args) == 1 && name == "UINT64_C" && counted:
		return typeUint64.of(x.term)
	case len(args) == 1 && name == "INT64_C" && counted:
		return typeInt64.of(x.term)
	case len(args) == 2 && (name == "min" || name == "max") && counted && lastCounted && x.intType == last.intType && typ == "":
		return r.either(r.condition(arithmetic(map[string]string{"min": "<", "max": ">"}[name], x, last)), x, last)
	}
	return r.mask(name, integerTypes[typ], args)
}

// mask calls one of the functions that make a constant from widths.
func (r *runner) mask(name string, t intType, args []value) value {
	width, ok := asConstant(args[0], 0, 64)
	if !ok {
		return nil
	}
	if len(args) == 1 && width <= t.bits && !t.signed && t.bits > 0 {
		low, high := number(ones(width)), number(^ones(t.bits-width))
		return map[string]value{
			"maskTrailingOnes": t.of(low), "maskLeadingOnes": t.of(high), "maskTrailingZeros": t.of(bitNot(low)), "maskLeadingZeros": t.of(bitNot(high)),
		}[name]
	}
	if len(args) != 2 || width == 0 {
		return nil
	}
	if x, ok := asInteger(args[1]); ok && name == "APInt" {
		return apInt{signExtend(x.term, width), width}
	}
	n, ok := asConstant(args[1], 0, width)
	bits, known := map[string]int64{"APInt::getLowBitsSet": ones(n), "APInt::getHighBitsSet": ^ones(width - n)}[name]
	if !ok || !known {
		return nil
	}
	return apInt{signExtend(number(bits), width), width}
}

func (r *runner) help(h helper, callee *expr, args []value) value {
	var widths []value
	param := h.param
	for _, t := range callee.templates {
		if typ := integerTypes[t.word]; typ.bits != 0 && param.bits == 0 {
			param = typ
		} else {
			widths = append(widths, r.evaluate(t))
		}
	}
	if len(args) == 2 && strings.HasSuffix(callee.word, "IntN") {
		widths, args = append(widths, args[0]), args[1:]
	} else if len(args) == 2 && strings.HasPrefix(callee.word, "SignExtend") {
		widths, args = append(widths, args[1]), args[:1]
	}
	if len(args) != 1 || len(widths) != h.widths {
		return nil
	}
	x, ok := asInteger(args[0])
	if param.bits == 0 {
		param, ok = x.intType, ok && !x.signed
	}
	n := make([]int, len(widths))
	for i := 0; ok && i < len(n); i++ {
		n[i], ok = asConstant(widths[i], 0, 64)
	}
	if !ok {
		return nil
	}
	return h.apply(r.counter(), param.of(x.term), n)
}

func (a apInt) unsigned() *term { return zeroExtend(a.term, a.bits) }

// apIntMethod calls a method of APInt, or one of ConstantSDNode that has the same name.
func (r *runner) apIntMethod(a apInt, name string, args []value) value {
	c, u := r.counter(), integer{a.unsigned(), intType{bits: a.bits}}
	if len(args) == 1 {
		return a.method(name, args[0])
	} else if len(args) > 1 {
		return nil
	}
	for _, count := range bitCounts {
		if name == count.name || name == count.older {
			return typeUnsigned.of(count.count(c, u))
		}
	}
	switch name {
	case "getSExtValue":
		return integer{a.term, typeInt64}
	case "getZExtValue":
		return integer{u.term, typeUint64}
	case "getBitWidth":
		return typeUnsigned.of(number(int64(a.bits)))
	case "logBase2":
		return typeUnsigned.of(c.highest(u.term))
	case "getActiveBits":
		return typeUnsigned.of(add(c.highest(u.term), number(1)))
	case "isZero", "isNullValue":
		return boolean{isZero(a.term)}
	case "isOne":
		return boolean{within(u.term, 1, 1)}
	case "isAllOnes", "isAllOnesValue":
		return boolean{within(a.term, -1, -1)}
	case "isNegative":
		return boolean{within(a.term, math.MinInt64, -1)}
	case "isNonNegative":
		return boolean{within(a.term, 0, math.MaxInt64)}
	case "isStrictlyPositive":
		return boolean{within(a.term, 1, math.MaxInt64)}
	case "isPowerOf2":
		return boolean{c.isPowerOfTwo(u.term)}
	case "isMask":
		return boolean{c.isMask(u.term)}
	case "isShiftedMask":
		return boolean{isShiftedMask(u.term)}
	}
	return nil
}

// method calls a method of one argument.
func (a apInt) method(name string, arg value) value {
	if op := map[string]string{"lt": "<", "le": "<=", "gt": ">", "ge": ">="}[name[1:]]; op != "" {
		y, ok := asInteger(arg)
		if ok && name[0] == 's' {
			return boolean{compare(op, a.term, y.term, less)}
		} else if ok && name[0] == 'u' {
			return boolean{compare(op, a.unsigned(), y.term, below)}
		}
	}
	if count, ok := arg.(apInt); ok {
		arg = integer{count.unsigned(), typeUint64}
	}
	if count, ok := arg.(integer); ok && (count.low >= 0 || count.max > 0) {
		// A count that is too large to be signed shifts out every bit.
		n := pick(within(count.term, 0, 64), count.term, number(64))
		if shift := map[string]func(x, n *term) *term{"shl": shiftLeft, "ashr": shiftRight}[name]; shift != nil {
			return apInt{signExtend(shift(a.term, n), a.bits), a.bits}
		} else if name == "lshr" {
			return apInt{signExtend(shiftRightUnsigned(a.unsigned(), n), a.bits), a.bits}
		}
	}
	switch n, ok := asConstant(arg, 1, 64); {
	case !ok:
	case name == "isIntN":
		return boolean{isUnsigned(0, a.unsigned(), []int{n})}
	case name == "isSignedIntN":
		return boolean{isInt(0, a.term, []int{n})}
	case name == "trunc" && n <= a.bits:
		return apInt{signExtend(a.term, n), n}
	case name == "sext" && n >= a.bits:
		return apInt{a.term, n}
	case name == "zext" && n >= a.bits:
		return apInt{signExtend(a.unsigned(), n), n}
	}
	return nil
}
