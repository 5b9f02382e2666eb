package vector_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

const passing = `#include <stdarg.h>
#include <stdio.h>
typedef int V __attribute__((vector_size(BYTES)));
typedef float F __attribute__((vector_size(16)));
V many(V, double, V, F, V, V, V, V, int, V, V, V);
V unnamed(int, ...);
V through(V (*)(V), V);
#ifdef CALLEE
V many(V a, double d, V b, F f, V c, V e, V g, V h, int n, V i, V j, V k) { return a + 2 * b + 3 * c - e + (g ^ h) + i * n - 5 * j + 7 * k + (int)d + (int)f[2]; }
V unnamed(int n, ...) {
	va_list list;
	va_start(list, n);
	V sum = {0};
	while (n--) sum = 3 * sum + va_arg(list, V), sum += (int)va_arg(list, double);
	va_end(list);
	return sum;
}
V through(V (*f)(V), V a) { V b = a * a; printf("%d\n", b[1]); return f(a) + f(b) + b; }
#else
static V twice(V a) { return a + a; }
static void show(V v) { for (int i = 0; i < BYTES / 4; i++) printf("%d ", v[i]); }
int main(void) {
	V v[9];
	for (int i = 0; i < 9 * BYTES / 4; i++) v[i % 9][i / 9] = i * i - 77;
	show(many(v[0], 2.5, v[1], (F){1, 2, 3, 4}, v[2], v[3], v[4], v[5], 11, v[6], v[7], v[8]));
	show(unnamed(3, v[0], 1.0, v[1], 20.0, v[2], 300.0));
	show(through(twice, v[4]));
}
#endif
`

func TestVectorsPassToAndFromGcc(t *testing.T) {
	x := vectortest.Target(t)
	for name, bytes := range map[string]int{"x86-64": 16, "x86-64-v3": 32, "x86-64-v4": 64} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, source := vectortest.Named(name), llvmtest.Write(t, "passing.c", passing)
			var ours, theirs [2]string
			for i, side := range []string{"-DCALLER", "-DCALLEE"} {
				flags := []string{"-O2", "-march=" + name, fmt.Sprint("-DBYTES=", bytes), side}
				ours[i], theirs[i] = x.Compile(t, x.IR(t, source, flags...), compile.Options{}), source+side+".o"
				llvmtest.Run(t, "gcc", append(flags, "-c", source, "-o", theirs[i])...)
			}
			want := l.Output(t, theirs[0], theirs[1])
			for i := range ours {
				if got := l.Output(t, ours[i], theirs[1-i]); got != want {
					t.Errorf("with side %d ours it prints\n%s\nand not\n%s", i, got, want)
				}
			}
		})
	}
}

func TestUpperHalvesAreCleared(t *testing.T) {
	const dirty = "%v = load volatile <8 x i32>, ptr %p\n"
	for body, want := range map[string]string{
		"ret void":         "ret",
		dirty + "ret void": "vzeroupper ret",
		dirty + "call void @g()\ncall void @g()\nret void":                                            "vzeroupper call call ret",
		dirty + "tail call void @g()\nret void":                                                       "vzeroupper jmp",
		dirty + "call void @wide(<8 x i32> %v)\nret void":                                             "call vzeroupper ret",
		dirty + "call void @llvm.x86.avx.vzeroupper()\nret void":                                      "vzeroupper ret",
		"br label %l\nl:\ncall void @g()\n" + dirty + "br i1 %c, label %l, label %e\ne:\nunreachable": "vzeroupper call",
	} {
		ir := "declare void @g()\ndeclare void @wide(<8 x i32>)\ndeclare void @llvm.x86.avx.vzeroupper()\ndefine void @f(ptr %p, i1 %c) {\n" + body + "\n}"
		text, err := vectortest.Target(t).Text(ir, compile.Options{Form: compile.Assembly, CPU: "x86-64-v3"})
		if got := strings.Join(regexp.MustCompile(`vzeroupper|call|jmp|ret`).FindAllString(text, -1), " "); got != want || err != nil {
			t.Errorf("%s\ngives %q (%v), not %q", body, got, err, want)
		}
	}
}
