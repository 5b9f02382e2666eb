package compile_test

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func TestWithoutSSE(t *testing.T) {
	target := compiletest.X86
	_, err := target.Text("define double @f(double %x) { ret double %x }", compile.Options{Features: "-sse"})
	if err == nil || !strings.Contains(err.Error(), "exclude the registers") {
		t.Errorf("passing a double gives %v", err)
	}

	target.Need(t)
	ir := target.IR(t, llvmtest.Write(t, "sum.c", `
		#include <stdarg.h>
		int printf(const char *, ...);
		struct big { long a[8]; } from = {{[7] = 100}}, to;
		long sum(int n, ...) {
			va_list p, q;
			va_start(p, n);
			va_copy(q, p);
			long s = 0;
			while (n--) s += va_arg(q, long);
			return s;
		}
		int main(void) {
			to = from;
			printf("%ld", sum(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, to.a[7]));
		}`), "-O0", "-mgeneral-regs-only")
	if text, err := target.Text(llvmtest.Read(t, ir), compile.Options{Form: compile.Assembly}); err != nil || strings.Contains(text, "xmm") {
		t.Fatalf("%v\n%s", err, text)
	}
	if got := target.Output(t, target.Compile(t, ir, compile.Options{})); got != "128" {
		t.Errorf("it prints %s, not 128", got)
	}
}

func TestUnitsThatFeaturesExclude(t *testing.T) {
	for feature, kind := range map[string]string{"sse2": "double", "x87": "x86_fp80"} {
		text := strings.ReplaceAll("define void @f(ptr %p) {\n%x = load T, ptr %p\n%y = fmul T %x, %x\nstore T %y, ptr %p\nret void\n}", "T", kind)
		_, err := compiletest.X86.Text(text, compile.Options{Features: "-" + feature})
		if err == nil || !strings.HasPrefix(err.Error(), "in.ll:") || !strings.Contains(err.Error(), feature) {
			t.Errorf("a %s without %s gives %v", kind, feature, err)
		}
	}
}

func TestFloatABIOfAnObject(t *testing.T) {
	const function, lp64, lp64f, lp64d = "define void @f() { ret void }", 0, 2, 4
	for _, c := range []struct {
		text, cpu, features string
		want                byte
	}{{function, "", "", lp64d}, {function, "", "-d", lp64f}, {function, "generic-rv64", "", lp64}, {"@g = global i32 1", "", "", lp64d}} {
		object, err := compiletest.RISCV64.Text(c.text, compile.Options{CPU: c.cpu, Features: c.features})
		if err != nil {
			t.Fatal(err)
		}
		if flags := object[48]; flags != c.want {
			t.Errorf("%+v: the flags are %d", c, flags)
		}
	}
}

func TestManyLoopsInOneBlock(t *testing.T) {
	target := compiletest.X86
	target.Need(t)
	ir := llvmtest.Write(t, "many.ll", `@text = constant [3 x i8] c"%d\00"
		declare i32 @printf(ptr, ...)
		define i32 @main(i32 %one) {
		%p = alloca i32
		store i32 0, ptr %p
		`+strings.Repeat("atomicrmw uinc_wrap ptr %p, i32 99 seq_cst\nalloca i8, i32 %one\n", 242)+`
		%sum = load i32, ptr %p
		call i32 (ptr, ...) @printf(ptr @text, i32 %sum)
		ret i32 0
	}`)
	if got := target.Output(t, target.Compile(t, ir, compile.Options{Verify: true})); got != "42" {
		t.Errorf("it prints %s, not 42", got)
	}
}

func TestFaultOfAVariableNamesNoFunction(t *testing.T) {
	_, err := compiletest.X86.Text(`@.L0 = global i32 6`, compile.Options{Form: compile.Assembly})
	if err == nil || !strings.HasPrefix(err.Error(), "in.ll:1:1: @.L0 cannot be written") {
		t.Errorf("got %v", err)
	}
}

func TestMediumCodeModel(t *testing.T) {
	target := compiletest.X86
	target.Need(t)
	ir := target.IR(t, llvmtest.Write(t, "far.c", `
		int printf(const char *, ...);
		char vast[3ul << 30], small[9], beyond[1 << 17], data[1 << 17] = {4};
		const char constant[1 << 17] = {5};
		int main(int one, char **argv) {
			vast[sizeof vast - one] = 1, small[one] = 2, beyond[one] = 3;
			printf("%d%d%d%d%d", vast[sizeof vast - 1], small[1], beyond[1], data[one - 1], constant[one - 1]);
		}`), "-O0", "-mcmodel=medium")
	for _, form := range []compile.Options{{Form: compile.Object}, {Form: compile.Assembly}} {
		if got := target.Output(t, target.Compile(t, ir, form)); got != "12345" {
			t.Errorf("it prints %s, not 12345", got)
		}
	}
}

func TestLongRunsOfZerosAreShortInAssembly(t *testing.T) {
	text, err := compiletest.X86.Text(`@g = global {i8, [99999 x i8], i8} {i8 1, [99999 x i8] zeroinitializer, i8 2}`, compile.Options{Form: compile.Assembly})
	if err != nil || len(text) > 1000 || !strings.Contains(text, ".zero 99952\n") {
		t.Errorf("got %v and\n%.1000s", err, text)
	}
}
