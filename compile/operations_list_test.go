package compile_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// scalar is a type of LLVM IR.
type scalar struct {
	name, suffix string
	bits         int
	exponent     int // its bits, for a float
}

func integer(bits int) scalar { return scalar{fmt.Sprint("i", bits), fmt.Sprint("i", bits), bits, 0} }

var (
	operandWidths = []int{1, 7, 8, 16, 24, 32, 33, 64, 65, 128, 256}
	floatTypes    = []scalar{{"half", "f16", 16, 5}, {"float", "f32", 32, 8}, {"double", "f64", 64, 11}, {"x86_fp80", "f80", 80, 15}, {"fp128", "f128", 128, 15}}
)

// operation computes %r from %a, %b and %c. In its text, <T> is the type of %a, <S> that type's suffix in the name of an
// intrinsic, and <R> and <Q> the same for %r. It may also store through %second.
type operation struct {
	name      string
	result    scalar
	operands  []scalar
	body      string
	defined   string // if it is not always: computes the i1 %ok
	reference string // what llc gets in the place of body, or ""
}

type operations []operation

func (list *operations) add(name string, result scalar, operands []scalar, body, defined string) {
	t := operands[0]
	fill := strings.NewReplacer("<T>", t.name, "<S>", t.suffix, "<R>", result.name, "<Q>", result.suffix, "; ", "\n  ").Replace
	*list = append(*list, operation{fmt.Sprintf("%s %s to %s", name, t.name, result.name), result, operands, fill(body), fill(defined), ""})
}

// intrinsic adds a call whose operands all have the type of its result.
func (list *operations) intrinsic(name string, t scalar, n int, more, defined string) {
	args := strings.Join([]string{"<T> %a", "<T> %b", "<T> %c"}[:n], ", ")
	list.add(name+more, t, slices.Repeat([]scalar{t}, n), "%r = call <T> @llvm."+name+".<S>("+args+more+")", defined)
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func allOperations(x87 bool) operations {
	var list operations
	for _, w := range operandWidths {
		list.integers(integer(w))
	}
	for _, t := range floatTypes {
		if x87 || t.bits != 80 {
			list.floats(t)
			list.conversions(t, x87)
		}
	}
	for _, w := range []int{8, 16, 32, 64, 128} {
		list.atomics(integer(w))
	}
	list.add("rounding mode", integer(32), []scalar{integer(8)}, "%m = lshr i8 %a, 6; %n = zext i8 %m to i32; call void @round_by(i32 %n); "+
		"%r = call i32 @llvm.get.rounding(); call void @round_by(i32 0)", "")
	return list
}

func (list *operations) integers(t scalar) {
	one, two := []scalar{t}, []scalar{t, t}
	const small, nonzero = "%ok = icmp ule <T> %b, ", "%ok = icmp ne <T> %b, 0"
	inRange := small + fmt.Sprint(t.bits-1)
	noOverflow := fmt.Sprintf("%%x = icmp ne <T> %%a, -%s; %%y = icmp ne <T> %%b, -1; %%z = icmp ne <T> %%b, 0; %%u = or i1 %%x, %%y; %%ok = and i1 %%u, %%z", power(t.bits-1))
	for _, k := range [][2]string{
		{"add"}, {"sub"}, {"mul"}, {"and"}, {"or"}, {"xor"}, {"shl", inRange}, {"lshr", inRange}, {"ashr", inRange},
		{"udiv", nonzero}, {"urem", nonzero}, {"sdiv", noOverflow}, {"srem", noOverflow},
	} {
		list.add(k[0], t, two, "%r = "+k[0]+" <T> %a, %b", k[1])
		for _, n := range []int{3, 10, t.bits - 1} {
			if k[1] != "" && n > 0 && n < t.bits {
				list.add(fmt.Sprint(k[0], " by ", n), t, one, fmt.Sprint("%r = ", k[0], " <T> %a, ", n), "")
			}
		}
	}
	for p := range strings.FieldsSeq("eq ne slt sle sgt sge ult ule ugt uge") {
		list.add(p, integer(1), two, "%r = icmp "+p+" <T> %a, %b", "")
	}
	list.choices(t, "icmp slt")
	for name := range strings.FieldsSeq("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat") {
		list.intrinsic(name, t, 2, "", "")
	}
	for _, sign := range []string{"s", "u"} {
		list.intrinsic(sign+"shl.sat", t, 2, "", inRange)
		list.add(sign+"cmp", integer(8), two, "%r = call i8 @llvm."+sign+"cmp.i8.<S>(<T> %a, <T> %b)", "")
		for _, op := range []string{"add", "sub", "mul"} {
			list.add(sign+op+"o", t, two, "%p = call {<T>, i1} @llvm."+sign+op+".with.overflow.<S>(<T> %a, <T> %b); %r = extractvalue {<T>, i1} %p, 0; "+
				"%o = extractvalue {<T>, i1} %p, 1; %e = zext i1 %o to i8; store i8 %e, ptr %second", "")
		}
	}
	for _, name := range []string{"fshl", "fshr"} {
		list.intrinsic(name, t, 3, "", "")
		list.add(name+" of one", t, two, "%r = call <T> @llvm."+name+".<S>(<T> %a, <T> %a, <T> %b)", "")
		list.add(name+" by a constant", t, two, fmt.Sprint("%r = call <T> @llvm.", name, ".<S>(<T> %a, <T> %b, <T> ", t.bits/3, ")"), "")
	}
	for _, name := range []string{"ctlz", "cttz"} {
		list.intrinsic(name, t, 1, ", i1 false", "")
		list.intrinsic(name, t, 1, ", i1 true", "%ok = icmp ne <T> %a, 0")
	}
	list.intrinsic("abs", t, 1, ", i1 false", "")
	list.intrinsic("ctpop", t, 1, "", "")
	list.intrinsic("bitreverse", t, 1, "", "")
	if t.bits%16 == 0 {
		list.intrinsic("bswap", t, 1, "", "")
	}
	for _, w := range operandWidths {
		for _, op := range [][]string{{"trunc"}, nil, {"sext", "zext"}}[1+big.NewInt(int64(w-t.bits)).Sign()] {
			list.add(op, integer(w), two, "%x = add <T> %a, %b; %r = "+op+" <T> %x to <R>", "")
		}
	}
	list.add("through a pointer", t, one, "%p = inttoptr <T> %a to ptr; %q = getelementptr i8, ptr %p, <T> %a; %r = ptrtoint ptr %q to <T>", "")
}

// choices adds a select, and a phi.
func (list *operations) choices(t scalar, compare string) {
	three, test := []scalar{t, t, t}, "%t = "+compare+" <T> %a, %b; "
	list.add("select", t, three, test+"%f = freeze <T> %c; %r = select i1 %t, <T> %b, <T> %f", "")
	list.add("phi", t, three, test+"br i1 %t, label %then, label %join; then:; store volatile i8 1, ptr %second; br label %join; "+
		"join:; %r = phi <T> [%b, %then], [%c, %entry]", "")
}

func (list *operations) floats(t scalar) {
	one, two, i32 := []scalar{t}, []scalar{t, t}, integer(32)
	for op := range strings.FieldsSeq("fadd fsub fmul fdiv frem") {
		list.add(op, t, two, "%r = "+op+" <T> %a, %b", "")
	}
	list.add("fneg", t, one, "%r = fneg <T> %a", "")
	for p := range strings.FieldsSeq("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true") {
		list.add(p, integer(1), two, "%r = fcmp "+p+" <T> %a, %b", "")
		list.add("select on "+p, i32, two, "%t = fcmp "+p+" <T> %a, %b; %r = select i1 %t, i32 5, i32 9", "")
	}
	list.choices(t, "fcmp olt")
	for name := range strings.FieldsSeq("fabs sqrt ceil floor trunc rint nearbyint round roundeven " +
		"exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh") {
		list.intrinsic(name, t, 1, "", "")
	}
	for name := range strings.FieldsSeq("copysign pow atan2 minimumnum maximumnum") {
		list.intrinsic(name, t, 2, "", "")
	}
	for _, name := range []string{"minimum", "maximum"} { // llc aborts on the wide ones, so it gets them in other words
		list.intrinsic(name, t, 2, "", "")
		op := &(*list)[len(*list)-1]
		op.reference = strings.ReplaceAll(strings.Replace(op.body, name, name+"num", 1), "%r", "%m") + strings.ReplaceAll(
			"\n  %u = fcmp uno T %a, %b\n  %n = fadd T %a, %b\n  %r = select i1 %u, T %n, T %m", "T", t.name)
	}
	for _, name := range []string{"minnum", "maxnum"} { // of two zeros, either will do
		list.intrinsic(name, t, 2, "", "%ok = fcmp une <T> %a, %b")
	}
	list.intrinsic("fma", t, 3, "", "")
	for _, mask := range []int{3, 0x204, 0x1f8, 0x90, 0x60, 0x3c, 0x29d} {
		list.add(fmt.Sprint("class ", mask), integer(1), one, fmt.Sprint("%r = call i1 @llvm.is.fpclass.<S>(<T> %a, i32 ", mask, ")"), "")
	}
	for _, name := range []string{"powi", "ldexp"} {
		list.add(name, t, []scalar{t, i32}, "%r = call <T> @llvm."+name+".<S>.i32(<T> %a, i32 %b)", "")
	}
	list.add("frexp", t, one, "%p = call {<T>, i32} @llvm.frexp.<S>.i32(<T> %a); %r = extractvalue {<T>, i32} %p, 0; "+
		"%e = extractvalue {<T>, i32} %p, 1; store i32 %e, ptr %second", "%ok = call i1 @llvm.is.fpclass.<S>(<T> %a, i32 504)")
	for _, name := range []string{"modf", "sincos"} {
		for i := 0; i < 2 && t.bits > 16; i++ { // llc aborts on a half
			list.add(fmt.Sprint(name, i), t, one, "%p = call {<T>, <T>} @llvm."+name+".<S>(<T> %a); %r = extractvalue {<T>, <T>} %p, "+fmt.Sprint(i), "")
		}
	}
}

func (list *operations) conversions(t scalar, x87 bool) {
	one := []scalar{t}
	fits := func(sign string, w int) string {
		low := "%low = fneg <T> %one"
		if sign == "s" {
			low, w = "%low = fneg <T> %high", w-1
		}
		return "%one = sitofp i32 1 to <T>; %high = call <T> @llvm.ldexp.<S>.i32(<T> %one, i32 " + fmt.Sprint(w) + "); " + low +
			"; %x = fcmp ogt <T> %a, %low; %y = fcmp olt <T> %a, %high; %ok = and i1 %x, %y"
	}
	for _, w := range operandWidths {
		if w > 128 && !x87 { // llc converts these only for x86
			continue
		}
		for _, sign := range []string{"s", "u"} {
			trusted := ""
			if w > 128 { // llc's own expansion is wrong where the result overflows, and for an unsigned value's highest bit
				trusted = fmt.Sprintf("%%x = call <T> @llvm.abs.<S>(<T> %%a, i1 false); %%y = icmp ult <T> %%x, %s; %%z = icmp %sle <T> %%a, %%x; %%ok = and i1 %%y, %%z",
					power(min(w-1, 1<<(t.exponent-1)-1)), sign)
			}
			list.add(sign+"itofp", t, []scalar{integer(w)}, "%r = "+sign+"itofp <T> %a to <R>", trusted)
			list.add("fpto"+sign+"i", integer(w), one, "%r = fpto"+sign+"i <T> %a to <R>", fits(sign, w))
			if w <= 128 { // llc aborts on a wider one
				list.add("fpto"+sign+"i.sat", integer(w), one, "%r = call <R> @llvm.fpto"+sign+"i.sat.<Q>.<S>(<T> %a)", "")
			}
		}
	}
	for name := range strings.FieldsSeq("lround llround lrint llrint") {
		list.add(name, integer(64), one, "%r = call i64 @llvm."+name+".i64.<S>(<T> %a)", fits("s", 62))
	}
	for _, to := range floatTypes {
		switch {
		case to.bits == 80 && !x87:
		case to.bits > t.bits:
			list.add("fpext", to, one, "%r = fpext <T> %a to <R>", "")
		case to.bits < t.bits:
			list.add("fptrunc", to, one, "%r = fptrunc <T> %a to <R>", "")
		}
	}
	list.add("bitcast", integer(t.bits), []scalar{t, integer(t.bits)}, "%n = fneg <T> %a; %x = bitcast <T> %n to <R>; %r = add <R> %x, %b", "")
}

func (list *operations) atomics(t scalar) {
	// The place is not the first of its word.
	place := fmt.Sprintf("%%p = getelementptr <T>, ptr %%second, i64 1; store atomic <T> %%a, ptr %%p seq_cst, align %d; ", t.bits/8)
	for op := range strings.FieldsSeq("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat") {
		list.add("atomic "+op, t, []scalar{t, t}, place+"%r = atomicrmw "+op+" ptr %p, <T> %b seq_cst", "")
	}
	list.add("atomic load", t, []scalar{t}, place+"%r = load atomic <T>, ptr %p acquire, align "+fmt.Sprint(t.bits/8), "")
	list.add("cmpxchg", t, []scalar{t, t, t}, place+"%x = cmpxchg ptr %p, <T> %b, <T> %c seq_cst seq_cst; %r = extractvalue {<T>, i1} %x, 0; "+
		"%o = extractvalue {<T>, i1} %x, 1; %e = zext i1 %o to i8; store i8 %e, ptr %second", "")
}
