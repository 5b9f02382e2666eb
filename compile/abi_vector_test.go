package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// Clang leaves a vector of any width as a function's result, so each number of registers is part of the C ABI.
func TestWideVectorResultsWithLlc(t *testing.T) {
	var callers, callees, main strings.Builder
	main.WriteString("#include <stdio.h>\nint in[256], out[256];\nint main(void) {\nfor (int i = 0; i < 256; i++) in[i] = i * i + 1;\n")
	for n := 4; n <= 128; n *= 2 {
		fmt.Fprintf(&callees, "define <%d x i32> @get%[1]d(ptr %%p) #0 {\n  %%v = load <%[1]d x i32>, ptr %%p, align 4\n  ret <%[1]d x i32> %%v\n}\n", n)
		fmt.Fprintf(&callers, "declare <%d x i32> @get%[1]d(ptr)\ndefine void @copy%[1]d(ptr %%to, ptr %%from) #0 {\n"+
			"  %%v = call <%[1]d x i32> @get%[1]d(ptr %%from)\n  store <%[1]d x i32> %%v, ptr %%to, align 4\n  ret void\n}\n", n)
		fmt.Fprintf(&main, "void copy%d(int *, int *);\ncopy%[1]d(out, in + %[1]d);\n"+
			"for (int i = 0; i < %[1]d; i++) if (out[i] != in[%[1]d + i]) printf(\"lane %%d of %[1]d\\n\", i);\n", n)
	}
	x := compiletest.X86
	x.Need(t)
	driver := llvmtest.Write(t, "main.c", main.String()+"}\n")
	for _, name := range []string{"x86-64", "x86-64-v3", "x86-64-v4"} {
		t.Run(name, func(t *testing.T) {
			l := vectortest.Named(name)
			attributes := "attributes #0 = { " + l.Attributes() + " }\n"
			files := []string{llvmtest.Write(t, "callers.ll", callers.String()+attributes), llvmtest.Write(t, "callees.ll", callees.String()+attributes)}
			for ours, file := range files {
				if wrong := l.Output(t, x.Compile(t, file, compile.Options{}), x.Reference(t, files[1-ours]), driver); wrong != "" {
					t.Errorf("with side %d ours, these are wrong:\n%s", ours, wrong)
				}
			}
		})
	}
}
