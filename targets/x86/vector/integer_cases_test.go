package vector_test

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

func (v intVector) arithmetic() (cases []vectortest.Case) {
	for _, b := range []string{"%b", "ANY"} {
		for _, op := range strings.Fields("add sub mul and or xor") {
			cases = append(cases, v.of("%r = "+op+" T %a, "+b))
		}
		for _, op := range strings.Fields("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat") {
			cases = append(cases, v.of("%r = call T @llvm."+op+".(T %a, T "+b+")"))
		}
	}
	cases = append(cases, v.of("%r = mul T %a, K(9)"), v.of("%r = mul T %a, K(7)"), v.of("%r = call T @llvm.abs.(T %a, i1 false)"),
		v.of("%r = call T @llvm.ctpop.(T %a)"), v.of("%r = call T @llvm.bitreverse.(T %a)"))
	for _, op := range []string{"ctlz", "cttz"} {
		cases = append(cases, v.of("%r = call T @llvm."+op+".(T %a, i1 false)"), v.of("%x = or T %a, K(16)", "%r = call T @llvm."+op+".(T %x, i1 true)"))
	}
	if v.lane > 8 {
		cases = append(cases, v.of("%r = call T @llvm.bswap.(T %a)"))
	}
	for _, op := range strings.Fields("udiv sdiv urem srem") {
		cases = append(cases, v.of("%r = "+op+" T %a, K(7)"))
	}
	for _, op := range strings.Fields("uadd usub sadd ssub umul smul") {
		cases = append(cases, v.of("%p = call {T, B} @llvm."+op+".with.overflow.(T %a, T %b)", "%x = extractvalue {T, B} %p, 0",
			"%o = extractvalue {T, B} %p, 1", "%r = select B %o, T %c, T %x"))
	}
	return cases
}

func (v intVector) logic() (cases []vectortest.Case) {
	for _, outer := range []string{"and", "or", "xor"} {
		for _, inner := range []string{"and", "or", "xor"} {
			cases = append(cases, v.of("%x = "+inner+" T %a, %b", "%r = "+outer+" T %x, %c"), v.of("%x = "+inner+" T %a, %b", "%r = "+outer+" T %x, ANY"))
		}
		cases = append(cases, v.of("%x = xor T %a, K(-1)", "%r = "+outer+" T %x, %b"))
	}
	words := intVector{v.bits, 16}.String()
	return append(cases,
		v.of("%w = bitcast T %a to "+words, "%x = xor "+words+" %w, splat (i16 -1)", "%y = bitcast "+words+" %x to T", "%r = and T %y, %b"),
		v.of("%n = xor T %a, K(-1)", "%x = and T %a, %b", "%y = and T %n, %c", "%r = or T %x, %y"),
		v.of("%x = xor T %b, %c", "%y = and T %x, %a", "%r = xor T %y, %c"))
}

func (v intVector) shifts() (cases []vectortest.Case) {
	const splat = "%i = insertelement T poison, E %s, i32 0\n  %n = shufflevector T %i, T poison, <N x i32> zeroinitializer"
	bySplat := func(count, line string) vectortest.Case {
		c := v.of(count, splat, line)
		c.Inputs[len(c.Inputs)-1] = fmt.Sprint("i", v.lane)
		return c
	}
	for _, op := range []string{"shl", "lshr", "ashr"} {
		for _, n := range strings.Split("K(1) K(5) TOP COUNTS POSITIVE", " ") {
			cases = append(cases, v.of("%r = "+op+" T %a, "+n))
		}
		cases = append(cases, v.of("%n = and T %b, TOP", "%r = "+op+" T %a, %n"), v.byStoredCounts(op),
			bySplat(fmt.Sprintf("%%s = and E %%b, %d", v.lane-1), "%r = "+op+" T %a, %n"))
	}
	for _, op := range []string{"fshl", "fshr"} {
		for _, operands := range [][2]string{{"%a", "%b"}, {"%b", "%c"}} {
			call := "%r = call T @llvm." + op + ".(T %a, T " + operands[0] + ", T "
			for _, n := range []string{operands[1], "K(3)", "ANY", "COUNTS", fmt.Sprintf("K(%d)", v.lane/2), fmt.Sprintf("K(%d)", v.lane*3/4)} {
				cases = append(cases, v.of(call+n+")"))
			}
			cases = append(cases, bySplat("%s = add E "+operands[1]+", 1", call+"%n)"))
		}
	}
	return append(cases, v.of("%x = shl T %a, K(3)", "%r = ashr T %x, K(3)"))
}

// byStoredCounts has its counts in a global, since an input's would be out of range.
func (v intVector) byStoredCounts(op string) vectortest.Case {
	name := fmt.Sprintf("@counts%dx%d", v.lanes(), v.lane)
	c := v.of("%n = load T, ptr "+name+", align 64", "%r = "+op+" T %a, %n")
	c.Declares = v.of(name + " = weak hidden global T COUNTS, align 64").Body
	return c
}

// quadLogic is logic on a scalar in a vector register, which only select leaves whole.
func quadLogic() (cases []vectortest.Case) {
	for _, op := range []string{"and", "or", "xor"} {
		for _, body := range []string{"%r = OP i128 %a, %b", "%x = xor i128 %a, %b\n  %y = or i128 %a, %c\n  %r = OP i128 %x, %y"} {
			cases = append(cases, vectortest.Case{Inputs: []string{"i128", "i128", "i128"}, Body: strings.ReplaceAll(body, "OP", op), Result: "i128", Direct: true})
		}
	}
	return cases
}

func (v intVector) compares() (cases []vectortest.Case) {
	for _, p := range strings.Fields("eq ne sgt sge slt sle ugt uge ult ule") {
		test := "%t = icmp " + p + " T %a, "
		cases = append(cases, v.of(test+"%b", "%r = sext B %t to T"), v.of(test+"K(-2)", "%r = sext B %t to T"),
			v.of(test+"%b", "%r = select B %t, T %c, T %a"))
	}
	for _, p := range []string{"ne", "sge", "sle"} {
		cases = append(cases, v.of("%t = icmp "+p+" T %a, %b", "%m = sext B %t to T", "%r = and T %m, %c"))
	}
	for _, arms := range []string{"%c, T zeroinitializer", "zeroinitializer, T %c", "K(-1), T %c"} {
		cases = append(cases, v.of("%t = icmp eq T %a, %b", "%r = select B %t, T "+arms))
	}
	for _, test := range []string{"slt T %a, zeroinitializer", "sgt T %a, K(-1)"} {
		cases = append(cases, v.of("%t = icmp "+test, "%r = select B %t, T %b, T %c"), v.of("%t = icmp "+test, "%r = sext B %t to T"))
	}
	if v.lane > 16 { // without AVX-512 BW, a compare of words gives no mask register
		cases = append(cases, v.of("%x = trunc T %a to <N x i16>", "%t = icmp sgt <N x i16> %x, splat (i16 9)", "%r = select B %t, T %b, T %c"))
	}
	cases = append(cases, withResult("i64", v.of("%x = ashr T %a, K(3)", "%t = icmp slt T %x, zeroinitializer", "%m = bitcast B %t to iN",
		"%w = zext iN %m to i128", "%r = trunc i128 %w to i64")))
	for _, test := range []string{"icmp slt T %a, zeroinitializer", "icmp eq T %a, %b", "icmp ne T %a, %b", "icmp ne T %a, zeroinitializer"} {
		cases = append(cases, withResult("i64", v.of("%t = "+test, "%m = bitcast B %t to iN", "%x = zext iN %m to i128", "%r = trunc i128 %x to i64")),
			withResult("i8", v.of("%t = "+test, "%m = bitcast B %t to iN", "%z = icmp eq iN %m, 0", "%r = zext i1 %z to i8")))
	}
	return append(cases, withResult("i8", v.of("%x = and T %a, %b", "%o = call E @llvm.vector.reduce.or.(T %x)", "%z = icmp eq E %o, 0", "%r = zext i1 %z to i8")))
}

// idioms are what C makes of operations that x86 has in narrower lanes.
func (v intVector) idioms() (cases []vectortest.Case) {
	wide := func(lane int, extend string, lines ...string) vectortest.Case {
		text := strings.Join(lines, "\n  ")
		for _, name := range []string{"b", "a"} {
			if name == "a" || strings.Contains(text, "%wb") {
				text = fmt.Sprintf("%%w%s = %s T %%%[1]s to W\n  %[3]s", name, extend, text)
			}
		}
		return v.of(strings.NewReplacer("W(", fmt.Sprintf("splat (i%d ", lane), "W", fmt.Sprintf("<N x i%d>", lane), ".[", fmt.Sprintf(".vNi%d(", lane)).Replace(text))
	}
	const narrow = "%r = trunc W %y to T"
	for _, extend := range []string{"zext", "sext"} {
		for _, shift := range []string{"lshr", "ashr"} {
			for _, b := range []string{"%wb", "W(100)"} {
				cases = append(cases, wide(2*v.lane, extend, "%x = mul W %wa, "+b, fmt.Sprintf("%%y = %s W %%x, W(%d)", shift, v.lane), narrow))
			}
		}
		for lane := 2 * v.lane; lane <= max(32, 2*v.lane); lane *= 2 {
			cases = append(cases, wide(lane, extend, "%x = sub W %wa, %wb", "%y = call W @llvm.abs.[W %x, i1 false)", narrow),
				wide(lane, extend, "%x = add W %wa, %wb", "%y = lshr W %x, W(1)", narrow),
				wide(lane, extend, "%x = add W %wa, %wb", "%z = add W %x, W(1)", "%y = lshr W %z, W(1)", narrow),
				wide(lane, extend, "%x = add W %wa, W(1)", "%z = add W %x, %wb", "%y = lshr W %z, W(1)", narrow),
				wide(lane, extend, "%x = add W %wa, %wb", fmt.Sprintf("%%y = call W @llvm.umin.[W %%x, W W(%d))", 1<<v.lane-1), narrow))
		}
	}
	switch v.lane {
	case 8:
		cases = append(cases, withResult("i16", wide(16, "zext", "%r = call i16 @llvm.vector.reduce.add.[W %wa)")),
			withResult("i32", wide(32, "zext", "%x = sub W %wa, %wb", "%y = call W @llvm.abs.[W %x, i1 false)", "%r = call i32 @llvm.vector.reduce.add.[W %y)")))
	case 16:
		cases = append(cases, withResult("i32", wide(32, "sext", "%x = mul W %wa, %wb", "%r = call i32 @llvm.vector.reduce.add.[W %x)")), v.sumsOfProducts())
	default:
		cases = append(cases, v.halfProducts()...)
	}
	return cases
}

func (v intVector) sumsOfProducts() vectortest.Case {
	sums := intVector{v.bits, 32}
	var lines []string
	for odd := range 2 {
		for _, name := range []string{"a", "b"} {
			lines = append(lines, fmt.Sprintf("%%%s%d = shufflevector T %%%[1]s, T poison, %[3]s %[4]s", name, odd, sums, sums.constant(func(i int) int64 { return int64(2*i + odd) })),
				fmt.Sprintf("%%w%s%d = sext <%d x i16> %%%[1]s%[2]d to %[4]s", name, odd, sums.lanes(), sums))
		}
		lines = append(lines, fmt.Sprintf("%%p%d = mul %s %%wa%[1]d, %%wb%[1]d", odd, sums))
	}
	return withResult(sums.String(), v.of(append(lines, fmt.Sprintf("%%r = add %s %%p0, %%p1", sums))...))
}

// halfProducts multiplies factors that fit in half a lane, and some that just fail to.
func (v intVector) halfProducts() (cases []vectortest.Case) {
	h := v.lane / 2
	factors := []string{
		fmt.Sprintf("and T @, K(%d)", 1<<h-1), fmt.Sprintf("and T @, K(%d)", 1<<(h-1)-1), fmt.Sprintf("lshr T @, K(%d)", h), fmt.Sprintf("lshr T @, K(%d)", h+1),
		fmt.Sprintf("lshr T @, K(%d)", h-1), fmt.Sprintf("ashr T @, K(%d)", h), fmt.Sprintf("ashr T @, K(%d)", h-1),
		fmt.Sprintf("shl T @, K(%d)\n  #s = ashr T #, K(%[1]d)", h),
	}
	for _, bits := range []int{h / 2, h} {
		for _, extend := range []string{"zext", "sext"} {
			factors = append(factors, fmt.Sprintf("trunc T @ to <N x i%d>\n  #s = %s <N x i%[1]d> # to T", bits, extend))
		}
	}
	define := func(factor, from, to string) (line, name string) {
		if name = to; strings.Contains(factor, "#s") {
			name += "s"
		}
		return to + " = " + strings.NewReplacer("@", from, "#", to).Replace(factor), name
	}
	for _, factor := range factors {
		first, x := define(factor, "%a", "%x")
		second, y := define(factor, "%b", "%y")
		cases = append(cases, v.of(first, second, "%r = mul T "+x+", "+y))
		for _, c := range []int64{-1234, 1<<(h-1) - 3, 1<<h - 3} {
			cases = append(cases, v.of(first, fmt.Sprintf("%%r = mul T %s, K(%d)", x, c)))
		}
	}
	return append(cases, v.of("%r = mul T %a, K(1000)"), v.of(fmt.Sprintf("%%r = mul T %%a, K(%d)", -1234<<h)))
}
