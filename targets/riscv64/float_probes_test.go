package riscv64_test

import (
	"fmt"
	"strconv"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

// floats has the probes for one format. In them, {0} is its width, {1} that of the other, {2} its C type, and
// {3} the suffix of its functions in libm.
func (su *suite) floats(w int) {
	values := []string{strconv.Itoa(w), strconv.Itoa(96 - w), map[int]string{32: "float", 64: "double"}[w], map[int]string{32: "f"}[w]}
	setup := with("{2} f = F{0}(a), g = F{0}(b), h = F{0}(c);", values...)
	run := func(mir, c string) *probe { return su.run(w, with(mir, values...), setup+with(c, values...)) }
	exact := func(mir, c string) *probe { return run(mir, "r = B{0}("+c+")") }
	rounded := func(mir, c string) { exact(mir, c).Canon = fmt.Sprint("nan", w) }
	const a, b, c, neg = " a:{0}", " b:{0}", " c:{0}", " (fneg:s{0}"
	each(map[string]string{
		"fadd:s{0}" + a + b: "f + g", "fsub:s{0}" + a + b: "f - g", "fmul:s{0}" + a + b: "f * g", "fdiv:s{0}" + a + b: "f / g", "fsqrt:s{0}" + a: "sqrt{3}(f)",
		"fma:s{0}" + a + b + c: "fma{3}(f, g, h)", "fma:s{0}" + a + b + neg + c + ")": "fma{3}(f, g, -h)",
		"fma:s{0}" + a + neg + b + ")" + c: "fma{3}(f, -g, h)", "fma:s{0}" + neg + a + ")" + b + neg + c + ")": "fma{3}(-f, g, -h)",
		"fneg:s{0} (fma:s{0}" + a + b + c + ")": "-fma{3}(f, g, h)", "fcanonicalize:s{0}" + a: "f",
		"sitofp:s{0} a": "(s64)a", "uitofp:s{0} a": "a", "sitofp:s{0} " + signed: "(s32)a", "uitofp:s{0} " + unsigned: "(u32)a",
		"sitofp:s{0} (sext a:32)": "(s32)a", "uitofp:s{0} (zext a:32)": "(u32)a",
		map[int]string{32: "fptrunc", 64: "fpext"}[w] + ":s{0} a:{1}": "F{1}(a)",
	}, func(mir, c string) { rounded("("+mir+")", c) })
	for _, name := range []string{"minnum", "minimumnum"} {
		rounded("(f"+name+":s{0}"+a+b+")", "g != g || f < g || f == g && signbit(f) ? f : g")
	}
	for _, name := range []string{"maxnum", "maximumnum"} {
		rounded("(f"+name+":s{0}"+a+b+")", "g != g || f > g || f == g && signbit(g) ? f : g")
	}
	each(map[string]string{
		"(fneg:s{0}" + a + ")": "-f", "(fabs:s{0}" + a + ")": "fabs{3}(f)",
		"(fcopysign:s{0}" + a + b + ")": "copysign{3}(f, g)", "(fcopysign:s{0}" + a + neg + b + "))": "copysign{3}(f, -g)",
		"(fcopysign:s{0}" + a + " b:{1})":                               "copysign{3}(f, b >> {1} - 1 & 1 ? -1 : 1)",
		"(fprb (select:s{0} (icmp ult a c) (fprb a:{0}) (fprb b:{0})))": "a < c ? f : g",
		"(fprb (load:s{0} p [load (s{0})]))":                            "g", "(fneg:s{0} (load:s{0} p [load (s{0})]))": "-g",
	}, func(mir, c string) { exact(mir, c) })
	run("(store (fneg:s{0}"+a+") p [store (s{0})])", "*m = B{0}(-f)")
	for _, n := range []string{"0.0", "-0.0", "-1.5", "1.00048828125", "1.000244140625", "16777215.0"} {
		exact("(fconstant:s{0} '{2} "+n+"')", n)
		run("(store (fconstant:s{0} '{2} "+n+"') p [store (s{0})])", "*m = B{0}("+n+")")
	}
	su.Add("frozen-undefined-float", w, "r = 1", func(p *probe) {
		p.Line("%undefined:fprb(s", values[0], ") = G_IMPLICIT_DEF")
		p.Line("%frozen:fprb(s", values[0], ") = G_FREEZE %undefined")
		x := "%frozen(s" + values[0] + ")"
		p.Ret(p.Op("fcmp", "s64", "floatpred(ueq)", x, x))
	})
	run("(fptosi"+a+")", "r = (s64)f").Assume = with("fabs(F{0}(a)) < 9e18", values...)
	run("(fptoui"+a+")", "r = (u64)f").Assume = with("F{0}(a) > -1 && F{0}(a) < 18e18", values...)
	each(map[string]string{"0": "rint", "1": "trunc", "2": "floor", "3": "ceil", "4": "round", "7": "rint"}, func(mode, c string) {
		run("(fcvt_w_rv64"+a+" '"+mode+"')", "r = (s32)(s64)"+c+"(f)").Assume = with("fabs(F{0}(a)) < 2e9", values...)
		run("(fcvt_wu_rv64 (fabs:s{0}"+a+") '"+mode+"')", "r = (s32)(s64)"+c+"(fabs(f))").Assume = with("fabs(F{0}(a)) < 4e9", values...)
	})
	run("(fclass"+a+")", `int k = __builtin_fpclassify(0, 3, 2, 1, 0, f);
		r = f != f ? (a >> ({0} == 32 ? 22 : 51) & 1 ? 512 : 256) : signbit(f) ? 8 >> k : 16 << k`)
	each(targettest.FloatPredicates, func(pred, c string) {
		su.decides(w, with("(fcmp "+pred+a+b+")", values...), setup, c)
	})
}
