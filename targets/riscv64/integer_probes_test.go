package riscv64_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

// number writes an integer for a probe's MIR, and for its oracle.
func number(n int64) (mir, c string) { return fmt.Sprint(n), fmt.Sprintf("%#xull", uint64(n)) }

// boundaries are the constants at which a rule for an immediate starts or stops.
var boundaries = []int64{
	0, 1, -1, 3, 5, 9, 24, 40, 64, 72, 2046, 2047, 2048, -2048, -2049, 4094, 4095, -4096, -4097, 0xffff,
	0x7fffffff, 0x80000000, -0x80000000, 0xffffffff, -0x100000000, 1<<63 - 1, -1 << 63,
}

func (su *suite) constants() {
	values := []int64{0x7ffff7ff, 0x7ffff800, 0x7ffff000, -0x7ffff801, 0xfffff800, 0x123456789abcdef5, 1<<40 + 5, 0x12345<<40 - 7, 0x7ffffffffffff800, 0x3ffffff12345, 0xdeadbeef}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		word, n := int64(random.Int32())-1<<30, random.IntN(64)
		word >>= random.IntN(30)
		values = append(values, word<<n, int64(uint64(word)>>n), word<<n+random.Int64N(4096)-2048)
	}
	for _, n := range append(values, boundaries...) {
		su.gives(number(n)).Assume = "a == 0 && b == 0"
	}
	su.gives("(constant:s32 'i32 -70000')", "(u32)-70000")
	su.gives("(constant:s1 'i1 true')", "1")
	su.gives("(constant:p0 'i64 0')", "0")
}

const (
	signed   = "(sext_inreg a '32')"
	unsigned = "(and a 0xffffffff)"
)

func (su *suite) arithmetic() {
	each(map[string]string{"add": "+", "sub": "-", "and": "&", "or": "|", "xor": "^", "mul": "*"}, func(op, c string) {
		su.gives(with("({0} a b)", op), "a "+c+" b")
		su.gives(with("(sext_inreg ({0} a b) '32')", op), "(s32)(a "+c+" b)")
		su.gives(with("({0} 0 b)", op), "0 "+c+" b")
		su.gives(with("(sext_inreg ({0} 0 b) '32')", op), "(s32)(0 "+c+" b)")
		su.gives(with("({0} a (xor b -1))", op), "a "+c+" ~b")
		for _, n := range boundaries {
			n, value := number(n)
			su.gives(with("({0} a {1})", op, n), "a "+c+value)
			if op == "add" || op == "sub" {
				su.gives(with("(sext_inreg ({0} a {1}) '32')", op, n), "(s32)(a "+c+value+")")
			}
		}
	})
	each(map[string]string{
		"(xor (xor a b) -1)": "~(a ^ b)", "(umulh a b)": "(u128)a * b >> 64", "(smulh a b)": "(s128)(S)a * (S)b >> 64",
		"(smin a b)": "(S)a < (S)b ? a : b", "(smax a b)": "(S)a > (S)b ? a : b", "(umin a b)": "a < b ? a : b", "(umax a b)": "a > b ? a : b",
	}, func(mir, c string) { su.gives(mir, c) })
	each(map[string]string{"(sdiv a b)": "(S)a / (S)b", "(udiv a b)": "a / b", "(srem a b)": "(S)a % (S)b", "(urem a b)": "a % b"}, func(mir, c string) {
		su.gives(mir, c).Assume = "b && (a != 1ull << 63 || b != -1)"
	})
	each(map[string]string{"divw": "(s32)a / (s32)b", "divuw": "(u32)a / (u32)b", "remuw": "(u32)a % (u32)b"}, func(op, c string) {
		for _, a := range []string{"a", signed, unsigned} {
			su.gives(with("({0} {1} b)", op, a), "(s32)("+c+")").Assume = "(u32)b && ((u32)a != 1u << 31 || (s32)b != -1)"
		}
	})
	su.gives("(srem "+signed+" (sext_inreg b '32'))", "(s64)(s32)a % (s32)b").Assume = "(u32)b"
	each(map[string]string{"a": "a", unsigned: "(u64)(u32)a"}, func(index, c string) {
		for _, n := range []string{"1", "2", "3", "4"} {
			su.gives(with("(add b (shl {0} {1}))", index, n), with("b + ({0} << {1})", c, n))
			su.gives(with("(ptr_add:p0 p (shl {0} {1}))", index, n), with("(u64)p + ({0} << {1})", c, n))
		}
		su.gives(with("(add {0} b)", index), "b + "+c)
		su.gives(with("(ptr_add:p0 p {0})", index), "(u64)p + "+c)
	})
}

func (su *suite) shifts() {
	each(map[string]string{
		"shl": "a << n", "lshr": "a >> n", "ashr": "(S)a >> n", "rotl": "((u128)a << 64 | a) << n >> 64", "rotr": "((u128)a << 64 | a) >> n",
		"sllw": "(s32)(a << n)", "srlw": "(s32)((u32)a >> n)", "sraw": "(s32)a >> n",
		"rolw": "(s32)((a << 32 | (u32)a) << n >> 32)", "rorw": "(s32)((a << 32 | (u32)a) >> n)",
	}, func(op, c string) {
		w := 64
		if op[len(op)-1] == 'w' {
			w = 32
		}
		counts := map[string]string{
			"b": "b", "(and b 15)": "b & 15", "(and b 31)": "b & 31", "(and b 63)": "b & 63", "(sub 32 b)": "32 - b", "(sub 64 b)": "64 - b", "0": "0", "5": "5", "31": "31", "63": "63",
		}
		each(counts, func(count, n string) {
			p := su.run(64, with("({0} a {1})", op, count), fmt.Sprintf("int n = (%s) & %d; r = %s", n, w-1, c))
			if w == 64 && op[0] != 'r' {
				p.Assume = "(" + n + ") < 64"
			}
		})
		su.run(64, with("({0} 0 (and b 31))", op), "r = 0")
	})
	for _, n := range []string{"0", "1", "31", "32", "40"} {
		su.gives(with("(sext_inreg (shl a {0}) '32')", n), with("(s32)(a << {0})", n))
		su.gives(with("(ashr {0} {1})", signed, n), "(s64)(s32)a >> "+n)
		for _, mask := range []string{"0x7ff", "0xfff", "0xffffffff", "0x1ffffffff", "0x7fffffffffffffff"} {
			su.gives(with("(and (lshr a {0}) {1})", n, mask), with("a >> {0} & {1}", n, mask))
			su.gives(with("(lshr (and a {1}) {0})", n, mask), with("(a & {1}) >> {0}", n, mask))
			su.gives(with("(shl (and a {1}) {0})", n, mask), with("(a & {1}) << {0}", n, mask))
		}
	}
}

// bits are the operations that only Zbb has.
func (su *suite) bits() {
	each(map[string]string{
		"(ctlz a)": "a ? __builtin_clzll(a) : 64", "(cttz a)": "a ? __builtin_ctzll(a) : 64", "(ctpop a)": "__builtin_popcountll(a)",
		"(clzw a)": "(u32)a ? __builtin_clz(a) : 32", "(ctpop " + unsigned + ")": "__builtin_popcount(a)",
		"(bswap a)": "__builtin_bswap64(a)",
	}, func(mir, c string) { su.gives(mir, c) })
	// QEMU 7.2 counts on into the upper half if the lower is 0.
	su.gives("(ctzw a)", "(u32)a ? __builtin_ctz(a) : 32").Assume = "(u32)a || !a"
	su.gives("(ctlz_zero_undef a)", "__builtin_clzll(a)").Assume = "a"
	su.gives("(cttz_zero_undef a)", "__builtin_ctzll(a)").Assume = "a"
}

// decides adds probes for each use of a condition.
func (su *suite) decides(w int, condition, setup, c string) {
	su.run(w, condition, setup+"r = "+c)
	su.run(w, "(branch "+condition+")", setup+"r = "+c)
	su.run(w, "(select "+condition+" c 7)", setup+"r = ("+c+") ? c : 7")
}

func (su *suite) comparisons() {
	each(targettest.IntPredicates, func(pred, c string) {
		su.decides(64, with("(icmp {0} a b)", pred), "", c)
		su.decides(64, with("(xor (icmp {0} a b) 1)", pred), "", "!("+c+")")
		su.decides(64, with("(icmp {0} 0 b)", pred), "x = 0;", c)
		for _, n := range []string{"0", "1", "-1"} {
			su.decides(64, with("(icmp {0} a {1})", pred, n), "y = "+n+";", c)
		}
		// The edge values then lie on both sides of the constant.
		for _, n := range []int64{-2, 2046, 2047, 2048, -2048, -2049, -2050, 1<<63 - 1} {
			n, value := number(n)
			su.run(64, with("(icmp {0} (add a {1}) {1})", pred, n), with("y = {0}; x += y; r = {1}", value, c))
		}
	})
	su.decides(64, "(icmp:s1 ult p (inttoptr:p0 a))", "", "(u64)p < a")
	su.decides(64, "a:1", "", "a & 1")
	su.decides(64, "(and a 1)", "", "a & 1")
	su.decides(64, "(xor (and a 1) 1)", "", "~a & 1")
	su.gives("(select (icmp ult a b) c 0)", "a < b ? c : 0")
	su.gives("(select (icmp ult a b) 0 c)", "a < b ? 0 : c")
	su.gives("(select:s32 (icmp ult a b) (trunc:s32 0) c:32)", "(u32)(a < b ? 0 : c)")
	su.gives("(select:s32 (icmp ult a b) b:32 c:32)", "(u32)(a < b ? b : c)")
}

func (su *suite) conversions() {
	widths := []int{1, 8, 11, 12, 16, 24, 32, 40, 64}
	for i, from := range widths {
		n, spare := strconv.Itoa(from), strconv.Itoa(64-from)
		for _, to := range widths[i+1:] {
			w, keep := strconv.Itoa(to), fmt.Sprint("-1ull >> ", 64-to)
			su.gives(with("(zext:s{1} a:{0})", n, w), with("a << {0} >> {0}", spare))
			su.gives(with("(sext:s{1} a:{0})", n, w), with("(S)(a << {0}) >> {0} & {1}", spare, keep))
			su.gives(with("(trunc:s{0} (anyext:s{1} a:{0}))", n, w), with("a << {0} >> {0}", spare))
		}
		su.gives(with("(sext_inreg a '{0}')", n), with("(S)(a << {0}) >> {0}", spare))
		su.gives(with("(freeze:s{0} (constant_fold_barrier:s{0} a:{0}))", n), with("a << {0} >> {0}", spare))
	}
	for _, op := range []string{"assert_zext", "assert_sext", "assert_align"} {
		su.gives(with("({0} a '8')", op), "a").Assume = "a == 0"
	}
	su.gives("(invoke_region_start) a", "a")
	su.gives("(select (icmp eq a a) b (implicit_def))", "b")
	su.Add("frozen-undefined", 64, "", func(p *probe) {
		x := p.Op("freeze", "s64", p.Op("implicit_def", "s64"))
		p.Ret(p.Op("sub", "s64", x, x))
	})
	su.Add("phi", 32, "r = c & 1 ? x : y", func(p *probe) {
		x, y := p.Arg("a", 32), p.Arg("b", 32)
		p.Line("G_BRCOND ", p.Arg("c", 1), ", %bb.2\n  bb.1:\n  bb.2:")
		p.Ret(p.Op("phi", "s32", x, "%bb.0", y, "%bb.1"))
	})
}
