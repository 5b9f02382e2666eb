package compile_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

func TestAtomicsOnThreads(t *testing.T) {
	compiletest.Each(t, func(t *testing.T, target compiletest.Target) {
		target.Output(t, target.Compile(t, target.IR(t, llvmtest.Write(t, "atomics.c", llvmtest.Read(t, "testdata/abi/atomics.c")), "-O2"), compile.Options{}), "-pthread", "-latomic", "-lm")
	})
}

func TestCallsThatCSeldomMakes(t *testing.T) {
	compiletest.Each(t, func(t *testing.T, target compiletest.Target) {
		target.Output(t, target.Compile(t, "testdata/abi/jumps.ll", compile.Options{}))
	})
}

func TestWhichTailCallsJump(t *testing.T) {
	const nine = "i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1"
	jump := regexp.MustCompile(`(?m)^\s*(jmp|tail|jr)\b`)
	for function, want := range map[string]bool{
		"i64 @f() {\n%r = tail call i64 @g()\nret i64 %r":                                            true,
		"void @f(ptr %p) {\n%r = tail call i64 %p()\nret void":                                       true,
		"i8 @f() {\n%r = tail call signext i8 @g()\nret i8 %r":                                       true,
		"void @f(ptr sret(i64) %p) {\ntail call void @g(ptr sret(i64) %p)\nret void":                 true,
		"zeroext i8 @f() {\n%r = tail call signext i8 @g()\nret i8 %r":                               false,
		"i64 @f() {\n%r = tail call i64 @g()\nret i64 0":                                             false,
		"void @f() {\ntail call void @g(" + nine + ")\nret void":                                     false,
		"void @f(ptr %p) {\ntail call void @g(ptr byval(i64) %p)\nret void":                          false,
		"[4 x i64] @f() {\n%r = tail call [4 x i64] @g()\nret [4 x i64] %r":                          false,
		"void @f() {\n%p = alloca i8\ncall void @g(ptr %p)\nret void":                                false,
		"double @f(i64 %x) {\n%r = tail call i64 @g()\n%d = bitcast i64 %r to double\nret double %d": false,
	} {
		for _, target := range compiletest.Targets {
			text, err := target.Text("declare void @g()\ndefine "+function+"\n}\n", compile.Options{Form: compile.Assembly})
			if err != nil || jump.MatchString(text) != want {
				t.Errorf("on %s, a jump is wanted: %v, for\n%s\nwhich gives %v\n%s", target.Name, want, function, err, text)
			}
		}
	}
}

func TestCallsThatAreRefused(t *testing.T) {
	for function, want := range map[string]string{
		"void @f() {\ncall preserve_mostcc void @g()\nret void":                            "in.ll:3:1: .*convention preserve_mostcc is not supported",
		"ghccc void @f() {\nret void":                                                      "in.ll:2:.*convention ghccc is not supported",
		"void @f(ptr byval(i64) %p) {\nmusttail call void @g(ptr byval(i64) %p)\nret void": "in.ll:3:1: .*musttail.*needs a copy",
		"void @f(...) {\nmusttail call void (...) @g(...)\nret void":                       "in.ll:3:",
		"void @f(ptr %p) {\ncall void @llvm.va_start(ptr %p)\nret void":                    "in.ll:3:1: .*va_start needs a function",
		"i256 @f(ptr %p) {\n%x = va_arg ptr %p, i256\nret i256 %x":                         "in.ll:3:6: .*va_arg of a value of 256 bits",
	} {
		_, err := compiletest.X86.Text("declare void @g()\ndefine "+function+"\n}\ndeclare void @llvm.va_start(ptr)\n", compile.Options{})
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s\ngives %v, not %s", function, err, want)
		}
	}
}

// The x87 stack has eight places, so results that are left on it soon turn others into NaNs.
func TestUnusedLongDoublesAreDropped(t *testing.T) {
	x86 := compiletest.X86
	x86.Need(t)
	source := "#define KEEP __attribute__((weak))\nKEEP long double one(void) { return 1; }\nKEEP long double _Complex two(void) { return 2 + 3.0Li; }\n" +
		"KEEP void drop(void) { one(); }\nKEEP long double half(void) { return __imag__ two(); }\nint main(void) { long double sum = 0;\n" +
		strings.Repeat("drop(); two(); sum += half() + __real__ two();\n", 10) + "return sum != 50; }\n"
	x86.Output(t, x86.Compile(t, x86.IR(t, llvmtest.Write(t, "drop.c", source), "-O2"), compile.Options{}))
}
