package compile_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// In these bodies, %a and %b are vectors of type V, with N lanes of type E, and M is a vector of as many i1. Each leaves
// a result %r, whose type comes first. None is undefined or poison for any input.
var (
	anyVectorBodies = []string{
		"V; %r = select i1 %flag, V %a, V %b",
		"V; %c = load <N x i8>, ptr %in; %t = trunc <N x i8> %c to M; store volatile M %t, ptr %out; %m = load volatile M, ptr %out; %r = select M %m, V %a, V %b",
		"V; %r = shufflevector V %a, V %b, <N x i32> MASK",
		"<3 x E>; %r = shufflevector V %a, V %b, <3 x i32> <i32 N, i32 0, i32 0>",
		"V; %x = shufflevector V %a, V poison, <2 x i32> <i32 poison, i32 0>; %r = shufflevector <2 x E> %x, <2 x E> poison, <N x i32> splat (i32 1)",
		"<1 x E>; %r = shufflevector V %a, V %b, <1 x i32> <i32 N>",
		"E; %r = extractelement V %a, i32 %lane",
		"V; %x = extractelement V %b, i64 0; %r = insertelement V %a, E %x, i32 %lane",
		"V; %x = extractelement V %b, i64 0; %y = insertelement V %a, E %x, i32 %wild; store volatile V %y, ptr %out; %r = freeze V %b",
		"V; %r = load volatile V, ptr %in, align 1",
		"V; %r = call V @pass.ID(V %a, i32 %lane, V %b)",
		"V; br label %loop; loop:; %x = phi V [%a, %0], [%r, %loop]; %r = phi V [%b, %0], [%x, %loop]; %i = phi i32 [0, %0], [%j, %loop]; " +
			"%j = add i32 %i, 1; %more = icmp ult i32 %i, %lane; br i1 %more, label %loop, label %end; end:",
	}
	integerVectorBodies = []string{
		"V; %r = {add,sub,mul,and,or,xor} V %a, %b",
		"V; %n = lshr V %b, splat (E LAST); %r = {shl,lshr,ashr} V %a, %n",
		"V; %d = or V %b, splat (E 1); %r = {udiv,urem} V %a, %d",
		"V; %r = call V @llvm.{smin,umax,sadd.sat,usub.sat}.ID(V %a, V %b)",
		"V; %r = call V @llvm.{abs,ctlz}.ID(V %a, i1 false)",
		"V; %r = call V @llvm.{ctpop,bitreverse}.ID(V %a)",
		"V; %r = call V @llvm.fshl.ID(V %a, V %b, V %b)",
		"V; %s = call { V, M } @llvm.uadd.with.overflow.ID(V %a, V %b); %m = extractvalue { V, M } %s, 1; %r = select M %m, V %a, V %b",
		"E; %r = call E @llvm.vector.reduce.{add,mul,and,or,xor,smin,smax,umin,umax}.ID(V %a)",
		"iN; %m = icmp {slt,uge,eq} V %a, %b; %r = bitcast M %m to iN",
		"<N x i128>; %r = {sext,zext} V %a to <N x i128>",
		"iWIDTH; %x = add V %a, %b; %r = bitcast V %x to iWIDTH",
		"V; %x = bitcast V %a to <2 x iHALF>; %y = add <2 x iHALF> %x, %x; %r = bitcast <2 x iHALF> %y to V",
		"<N x ptr>; %r = getelementptr i16, ptr null, V %a",
	}
	floatVectorBodies = []string{
		"V; %r = {fadd,fsub,fmul} V %a, %b",
		"V; %r = fneg V %a",
		"V; %x = call V @llvm.fabs.ID(V %a); %r = call V @llvm.{sqrt,floor}.ID(V %x)",
		"V; %r = call V @llvm.{copysign,minnum}.ID(V %a, V %b)",
		"E; %r = call E @llvm.vector.reduce.{fadd,fmul}.ID(E 1.0, V %a)",
		"E; %r = call E @llvm.vector.reduce.{fmax,fminimum}.ID(V %a)",
		"iN; %m = fcmp {olt,une} V %a, %b; %r = bitcast M %m to iN",
		"<N x i32>; %r = fptosi V %a to <N x i32>",
	}
	pointerVectorBodies = []string{
		"V; %r = getelementptr { i8, i32 }, V %a, i64 3, i32 1",
		"<N x i32>; %r = ptrtoint V %a to <N x i32>",
		"iN; %m = icmp ult V %a, %b; %r = bitcast M %m to iN",
	}
)

// vectorAlternatives writes out the first "{a,b}" of a body that has no space in it.
func vectorAlternatives(body string) (list []string) {
	before, rest, _ := strings.Cut(body, "{")
	words, after, found := strings.Cut(rest, "}")
	if !found || strings.Contains(words, " ") {
		return []string{body}
	}
	for word := range strings.SplitSeq(words, ",") {
		list = append(list, before+word+after)
	}
	return list
}

// vectorProgram returns IR with a table of functions, each of which reads its operands and writes its result, and what
// each does.
func vectorProgram() (ir string, bodies []string) {
	var text strings.Builder
	var table []string
	declared := map[string]bool{}
	for _, shape := range []struct {
		lanes, bits int
		lane        string
	}{
		{16, 8, "i8"}, {4, 16, "i16"}, {3, 32, "i32"}, {4, 64, "i64"}, {1, 32, "i32"}, {8, 1, "i1"}, {4, 6, "i6"},
		{2, 32, "float"}, {4, 64, "double"}, {1, 64, "double"}, {2, 64, "ptr"},
	} {
		own, id := integerVectorBodies, shape.lane
		inputs := "%a = load V, ptr %in, align 1; %b = load V, ptr %second, align 1"
		switch shape.lane {
		case "ptr":
			own, id = pointerVectorBodies, "p0"
		case "float", "double":
			own, id = floatVectorBodies, fmt.Sprint("f", shape.bits)
			inputs = "%ia = load <N x i16>, ptr %in; %ib = load <N x i16>, ptr %second; %a = sitofp <N x i16> %ia to V; %b = sitofp <N x i16> %ib to V"
		}
		var mask []string
		for i := range shape.lanes {
			mask = append(mask, fmt.Sprint("i32 ", (5*i+1)%(2*shape.lanes)))
		}
		n, width := strconv.Itoa(shape.lanes), shape.lanes*shape.bits
		fill := strings.NewReplacer(
			"; ", "\n", "MASK", "<"+strings.Join(mask, ", ")+">", "WIDTH", strconv.Itoa(width), "HALF", strconv.Itoa(width/2), "LAST", strconv.Itoa(shape.bits-1),
			"ID", "v"+n+id, "V", "<"+n+" x "+shape.lane+">", "M", "<"+n+" x i1>", "N", n, "E", shape.lane).Replace
		text.WriteString(fill("define V @pass.ID(V %a, i32 %n, V %b) {; %c = trunc i32 %n to i1; %r = select i1 %c, V %a, V %b; ret V %r; }\n"))
		for _, pattern := range append(anyVectorBodies[:len(anyVectorBodies):len(anyVectorBodies)], own...) {
			for _, body := range vectorAlternatives(pattern) {
				if shape.bits == 1 && strings.Contains(body, "%n = lshr") {
					continue // it would shift by 1
				}
				result, work, _ := strings.Cut(body, "; ")
				name := fmt.Sprint("@f", len(table))
				table, bodies = append(table, "ptr "+name), append(bodies, fill(strings.ReplaceAll("V: "+work, "; ", ", ")))
				text.WriteString(fill("define void " + name + "(ptr %in, ptr %out, i32 %wild) {; %second = getelementptr i8, ptr %in, i64 64; " +
					"%flag = trunc i32 %wild to i1; %lane = urem i32 %wild, N; " + inputs + "; " + work + "; " + storeVectorResult(fill(result)) + "; ret void; }\n"))
				declareIntrinsics(&text, declared, fill(work))
			}
		}
	}
	fmt.Fprintf(&text, "@functions = constant [%d x ptr] [%s, ptr null]\n", len(table)+1, strings.Join(table, ", "))
	return text.String(), bodies
}

// declareIntrinsics declares the intrinsics that some lines call.
func declareIntrinsics(text *strings.Builder, declared map[string]bool, work string) {
	for line := range strings.Lines(work) {
		if _, call, _ := strings.Cut(line, "= call "); strings.Contains(call, "@llvm.") {
			if head := strings.NewReplacer(" %a", "", " %b", "", " %x", "", " false", "", " 1.0", "", "\n", "").Replace(call); !declared[head] {
				declared[head] = true
				text.WriteString("declare " + head + "\n")
			}
		}
	}
}

// storeVectorResult stores a result so that no bit of padding is left open.
func storeVectorResult(result string) string {
	switch {
	case strings.HasPrefix(result, "i") && !strings.Contains(result, "x"):
		return "%wide = zext " + result + " %r to i512; store i512 %wide, ptr %out"
	case strings.HasSuffix(result, "i1>") && !strings.HasPrefix(result, "<8"), strings.HasSuffix(result, "i6>") && !strings.HasPrefix(result, "<4"):
		wide := result[:len(result)-2] + "8>"
		return "%wide = zext " + result + " %r to " + wide + "; store " + wide + " %wide, ptr %out"
	}
	return "store " + result + " %r, ptr %out, align 1"
}

func TestVectorOperationsEqualLlcs(t *testing.T) {
	text, bodies := vectorProgram()
	driver := llvmtest.Write(t, "driver.c", llvmtest.Read(t, "testdata/vectors/driver.c"))
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		ir := llvmtest.Write(t, "vectors.ll", text)
		want := strings.Fields(x.Output(t, driver, x.Reference(t, ir)))
		got := strings.Fields(x.Output(t, driver, x.Compile(t, ir, compile.Options{})))
		if len(got) != len(bodies) || len(want) != len(bodies) {
			t.Fatalf("of %d functions, %d ran, and %d of llc's", len(bodies), len(got), len(want))
		}
		for i, body := range bodies {
			if got[i] != want[i] {
				t.Errorf("f%d differs: %s", i, body)
			}
		}
	})
}

// TestVectorsOfC runs loops that clang vectorises, and passes vectors to and from gcc's code.
func TestVectorsOfC(t *testing.T) {
	source := llvmtest.Write(t, "vectors.c", llvmtest.Read(t, "testdata/vectors/vectors.c"))
	compiletest.Each(t, func(t *testing.T, x compiletest.Target) {
		variants := [][]string{{"-O0"}, {"-O2"}}
		if x.Name == "x86" && llvmtest.HasCPU("avx2") {
			variants = append(variants, []string{"-O3", "-mavx2"})
		}
		for _, flags := range variants {
			theirs := llvmtest.Write(t, "theirs.o", "")
			llvmtest.Run(t, x.Gcc, append(flags, "-w", "-DTHEIRS", "-c", source, "-o", theirs)...)
			ir := x.IR(t, source, flags...)
			if got, want := x.Output(t, theirs, x.Compile(t, ir, compile.Options{})), x.Output(t, theirs, x.Reference(t, ir)); got != want || want == "" {
				t.Errorf("%v prints\n%s\nnot\n%s", flags, got, want)
			}
		}
	})
}
