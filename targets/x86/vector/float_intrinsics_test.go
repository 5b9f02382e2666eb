package vector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// floatIntrinsic returns a call. An argument is a type, which makes an input; or a type and a constant, which is an immarg
// unless it ends in "!".
func floatIntrinsic(name, result string, arguments ...string) vectortest.Case {
	c := vectortest.Case{Result: result, Direct: true}
	var parameters, values []string
	for _, a := range arguments {
		t, constant, isConstant := strings.Cut(a, "=")
		constant, inRegister := strings.CutSuffix(constant, "!")
		if !isConstant {
			constant, c.Inputs = fmt.Sprintf("%%%c", 'a'+len(c.Inputs)), append(c.Inputs, t)
		}
		if values = append(values, t+" "+constant); isConstant && !inRegister {
			t += " immarg"
		}
		parameters = append(parameters, t)
	}
	c.Body = fmt.Sprintf("%%r = call %s @llvm.x86.%s(%s)", result, name, strings.Join(values, ", "))
	c.Declares = fmt.Sprintf("declare %s @llvm.x86.%s(%s) memory(none)", result, name, strings.Join(parameters, ", "))
	return c
}

func floatLowLaneCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	add := func(name, result string, arguments ...string) {
		cases = append(cases, floatIntrinsic(name, result, arguments...))
	}
	t, family, ss := s.String(), "sse2.", "sd"
	if s.bits == 32 {
		family, ss = "sse.", "ss"
		add("sse.rcp.ss", t, t)
		add("sse.rsqrt.ss", t, t)
		add("sse2.cvtsd2ss", t, t, "<2 x double>")
	}
	add(family+"min."+ss, t, t, t)
	add(family+"max."+ss, t, t, t)
	add(family+"cmp."+ss, t, t, t, "i8=5")
	if l.Has("avx") {
		add(family+"cmp."+ss, t, t, t, "i8=29")
	}
	if l.Has("sse4.1") {
		add("sse41.round."+ss, t, t, t, "i32=9")
	}
	for _, k := range []string{"cvt", "cvtt"} {
		add(family+k+ss+"2si", "i32", t)
		add(family+k+ss+"2si64", "i64", t)
	}
	for p := range strings.FieldsSeq("eq neq lt le gt ge") {
		add(family+"comi"+p+"."+ss, "i32", t, t)
		add(family+"ucomi"+p+"."+ss, "i32", t, t)
	}
	return cases
}

func floatIntrinsicCases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	if !s.isWhole(l) || s.size() == 512 {
		return nil
	}
	t, ps, oldest, ints := s.String(), "pd", "sse2", "<4 x i32>"
	if s.bits == 32 {
		ps, oldest, ints = "ps", "sse", s.ints()
	}
	add := func(needs, at128, at256, result string, arguments ...string) {
		if name := map[int]string{128: at128, 256: at256}[s.size()]; l.Has(needs) && name != "" {
			cases = append(cases, floatIntrinsic(name, result, arguments...))
		}
	}
	regular := func(needs, op string, arguments ...string) {
		add(needs, strings.Replace(needs, ".", "", 1)+"."+op+"."+ps, "avx."+op+"."+ps+".256", t, arguments...)
	}
	for _, op := range []string{"hadd", "hsub", "addsub"} {
		regular("sse3", op, t, t)
	}
	regular(oldest, "min", t, t)
	regular(oldest, "max", t, t)
	regular(oldest, "cmp", t, t, "i8=2")
	regular("sse4.1", "round", t, "i32=10")
	add("fma", "fma.vfmaddsub."+ps, "fma.vfmaddsub."+ps+".256", t, t, t, t)
	for _, k := range []string{"cvt", "cvtt"} {
		add("sse2", "sse2."+k+ps+"2dq", "avx."+k+"."+ps+"2dq.256", ints, t)
	}
	if s.bits == 32 {
		regular("sse", "rcp", t)
		regular("sse", "rsqrt", t)
		add("sse4.1", "sse41.dpps", "avx.dp.ps.256", t, t, t, "i8=-75")
		add("f16c", "vcvtps2ph.128", "vcvtps2ph.256", "<8 x i16>", t, "i32=3")
	} else {
		add("sse4.1", "sse41.dppd", "", t, t, t, "i8=49")
		add("sse2", "sse2.cvtpd2ps", "avx.cvt.pd2.ps.256", "<4 x float>", t)
	}
	for phase := range 2 {
		var mask []string
		for i := range s.lanes {
			mask = append(mask, fmt.Sprint("i32 ", i+(i+phase)%2*s.lanes))
		}
		cases = append(cases, s.with(2, false, "%x = fsub T %a, %b", "%y = fadd T %b, %a",
			"%r = shufflevector T %x, T %y, "+s.of("i32")+" <"+strings.Join(mask, ", ")+">"))
	}
	if s.size() == 128 {
		cases = append(cases, floatLowLaneCases(l, s)...)
	}
	return cases
}

func TestFloatIntrinsics(t *testing.T) {
	floatSuite(t, "intrinsics/float.toml", "x86-64 sse4.1 x86-64-v3", floatIntrinsicCases)
}

func floatIntrinsic512Cases(l vectortest.Level, s floatShape) (cases []vectortest.Case) {
	if s.size() != 512 || !l.Has("avx512vl", "avx512bw", "avx512dq") {
		return nil
	}
	t, ps, rounding := s.String(), map[int]string{32: "ps", 64: "pd"}[s.bits], "i32=4"
	for op, n := range []string{1: "sqrt", 2: "add sub mul div min max", 3: "vfmadd vfmaddsub"} {
		for name := range strings.FieldsSeq(n) {
			cases = append(cases, floatIntrinsic("avx512."+name+"."+ps+".512", t, append([]string{t, t, t}[:op], rounding)...))
		}
	}
	masked := func(name string, result floatShape, isFloat bool, before []string, after ...string) {
		r, mask := result.ints(), fmt.Sprint("i", result.lanes)
		if isFloat {
			r = result.String()
		}
		for _, m := range []string{mask, mask + "=-1!"} {
			cases = append(cases, floatIntrinsic("avx512."+name+".512", r, append(append(before[:len(before):len(before)], r, m), after...)...))
		}
	}
	masked("rcp14."+ps, s, true, []string{t})
	masked("rsqrt14."+ps, s, true, []string{t})
	masked("mask.rndscale."+ps, s, true, []string{t, "i32=145"}, rounding)
	from := floatShape{8, s.bits}.String()
	for k := range strings.FieldsSeq("cvt%s2 cvtt%s2 cvtt%s2u") {
		masked("mask."+fmt.Sprintf(k, ps)+"dq", floatShape{s.lanes, 32}, false, []string{t}, rounding)
		masked("mask."+fmt.Sprintf(k, ps)+"qq", floatShape{8, 64}, false, []string{from}, rounding)
	}
	if s.bits == 32 {
		masked("mask.vcvtps2ph", floatShape{16, 16}, false, []string{t, "i32=1"})
		masked("mask.cvtps2pd", floatShape{8, 64}, true, []string{from}, rounding)
	} else {
		masked("mask.cvtpd2ps", floatShape{8, 32}, true, []string{t}, rounding)
	}
	return cases
}

func TestFloatIntrinsics512(t *testing.T) {
	floatSuite(t, "intrinsics/float-512.toml", "x86-64-v4", floatIntrinsic512Cases)
}

func TestScalarIntrinsics(t *testing.T) {
	vectortest.Suite{Files: []string{"intrinsics/scalar.toml"}, Cases: func(l vectortest.Level) (cases []vectortest.Case) {
		if l.Name != "x86-64-v3" {
			return nil
		}
		for _, w := range []string{"32", "64"} {
			for op := range strings.FieldsSeq("pdep pext bextr bzhi") {
				cases = append(cases, floatIntrinsic("bmi."+op+"."+w, "i"+w, "i"+w, "i"+w))
			}
		}
		for _, k := range [][2]string{{"32", "8"}, {"32", "16"}, {"32", "32"}, {"64", "64"}} {
			cases = append(cases, floatIntrinsic("sse42.crc32."+k[0]+"."+k[1], "i"+k[0], "i"+k[0], "i"+k[1]))
		}
		// Time goes forward over the instructions that only order others.
		c := vectortest.Case{Result: "i8", Declares: "declare i64 @llvm.x86.rdtsc()\ndeclare void @llvm.x86.sse2.clflush(ptr)"}
		c.Body = "%start = call i64 @llvm.x86.rdtsc()\n  call void @llvm.x86.sse2.clflush(ptr %out)"
		for name := range strings.FieldsSeq("sse2.pause sse.sfence sse2.mfence sse2.lfence") {
			c.Declares, c.Body = c.Declares+"\ndeclare void @llvm.x86."+name+"()", c.Body+"\n  call void @llvm.x86."+name+"()"
		}
		c.Body += "\n  %end = call i64 @llvm.x86.rdtsc()\n  %later = icmp ugt i64 %end, %start\n  %r = zext i1 %later to i8"
		return append(cases, c)
	}}.Run(t)
}

func TestUnfitIntrinsicsAreRefused(t *testing.T) {
	const ps, pd = "<4 x float>", "<2 x double>"
	for _, c := range []vectortest.Case{
		floatIntrinsic("sse.unheard.of", ps, ps),
		floatIntrinsic("sse3.hadd.ps", ps, ps, ps), // which this CPU lacks
		floatIntrinsic("sse.cmp.ps", ps, ps, ps, "i8=8"),
		floatIntrinsic("sse.cmp.ps", ps, ps, ps, "i8"),
		floatIntrinsic("sse.max.ps", ps, ps),
		floatIntrinsic("sse.max.ps", ps, ps, ps, ps),
		floatIntrinsic("sse.max.ps", ps, ps, "i32=1"),
		floatIntrinsic("sse.max.ps", ps, pd, ps),
		floatIntrinsic("sse.max.ps", pd, ps, ps),
		floatIntrinsic("sse.max.ps", "float", "float", "float"),
		floatIntrinsic("sse.max.ps", "<2 x float>", "<2 x float>", "<2 x float>"),
		floatIntrinsic("sse.max.ps", "<8 x float>", "<8 x float>", "<8 x float>"),
		floatIntrinsic("sse.cvtss2si", "i16", ps),
	} {
		ir := "define void @f(ptr %p) {\n"
		for i, t := range c.Inputs {
			ir += fmt.Sprintf("  %%%c = load volatile %s, ptr %%p\n", 'a'+i, t)
		}
		ir += "  " + c.Body + "\n  store " + c.Result + " %r, ptr %p\n  ret void\n}\n" + c.Declares
		_, rest, _ := strings.Cut(c.Body, "@")
		name, _, _ := strings.Cut(rest, "(")
		_, err := vectortest.Target(t).Text(ir, compile.Options{})
		if message, _, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(message, fmt.Sprintf(":%d:", 2+len(c.Inputs))) || !strings.Contains(message, name) {
			t.Errorf("%s: got %v", c.Body, err)
		}
	}
}
