package bench

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
)

// repeat writes a piece of IR n times, with # for its number, #+ for the next and #/ for half of it.
func repeat(n int, piece string) string {
	var s strings.Builder
	for i := range n {
		s.WriteString(strings.NewReplacer("#+", fmt.Sprint(i+1), "#/", fmt.Sprint(i/2), "#", fmt.Sprint(i)).Replace(piece))
	}
	return s.String()
}

// shapes are the ways in which IR can be large. N stands for the number of repeats.
var shapes = map[string]func(n int) string{
	"functions": func(n int) string {
		return repeat(n, "@g# = global i32 #\ndefine i32 @f#(i32 %x) {\n%y = load i32, ptr @g#\n%z = call i32 @f#/(i32 %y)\n%r = add i32 %z, %x\nret i32 %r\n}\n")
	},
	"one-block": func(n int) string {
		return body(repeat(n, "%p# = getelementptr i32, ptr %p, i64 #\n%v# = load i32, ptr %p#\n%x#+ = add i32 %x#, %v#\nstore i32 %x#+, ptr %p\n") + "ret i32 %xN")
	},
	"all-live": func(n int) string {
		return body(repeat(n, "%v# = load volatile i32, ptr %p\n") + repeat(n, "%x#+ = xor i32 %x#, %v#\n") + "ret i32 %xN")
	},
	"calls": func(n int) string {
		return body(repeat(n, "%x#+ = call i32 @g(i32 %x#, i32 %x#/, i32 0)\n") + "ret i32 %xN")
	},
	"diamonds": func(n int) string {
		return body("br label %a0\n" + repeat(n, "a#:\n%c# = icmp slt i32 %x#, #\nbr i1 %c#, label %b#, label %j#\nb#:\n%y# = call i32 @g(i32 %x#, i32 %x0, i32 0)\nbr label %j#\n"+
			"j#:\n%x#+ = phi i32 [%x#, %a#], [%y#, %b#]\nbr label %a#+\n") + "aN:\nret i32 %xN")
	},
	"loops": func(n int) string {
		return body("br label %a0\n" + repeat(n, "a#:\nbr label %b#\nb#:\n%y# = phi i32 [%x#, %a#], [%x#+, %b#]\n%x#+ = mul i32 %y#, %x0\n%c# = icmp ult i32 %x#+, #+\nbr i1 %c#, label %b#, label %a#+\n") + "aN:\nret i32 %xN")
	},
	"nest": func(n int) string {
		return body("br label %a0\n" + repeat(n, "a#:\nstore volatile i32 #, ptr %p\nbr label %a#+\n") + "aN:\nbr label %b" + fmt.Sprint(n-1) + "\nout:\nret i32 %x0\n" +
			"b0:\nbr label %out\n" + repeat(n-1, "b#+:\n%c# = load volatile i1, ptr %p\nbr i1 %c#, label %a#+, label %b#\n"))
	},
	"switch": func(n int) string {
		return body("switch i32 %x0, label %a0 [\n" + repeat(n, "i32 #+, label %a#\n") + "]\n" + repeat(n, "a#:\nstore i32 #, ptr %p\nbr label %end\n") +
			"end:\n%r = phi i32 " + strings.TrimSuffix(repeat(n, "[#, %a#], "), ", ") + "\nret i32 %r")
	},
	"exits": func(n int) string {
		return body("br label %a0\n" + repeat(n, "a#:\n%v# = load volatile i32, ptr %p\n%c# = icmp eq i32 %v#, %x0\nbr i1 %c#, label %end, label %a#+\n") + "aN:\nbr label %end\n" +
			"end:\n%r = phi i32 " + repeat(n, "[#, %a#], ") + "[%x0, %aN]\nstore i32 %r, ptr %p\nret i32 %r")
	},
	"atomics": func(n int) string {
		return body(repeat(n, "%x#+ = atomicrmw uinc_wrap ptr %p, i32 %x# seq_cst\n") + "ret i32 %xN")
	},
	"allocas": func(n int) string {
		return body(repeat(n, "%s# = alloca i32\n") + repeat(n, "store i32 0, ptr %s#\n%v# = load i32, ptr %s#/\nstore i32 %v#, ptr %p\n") + "ret i32 0")
	},
}

func body(text string) string {
	return "declare i32 @g(i32, i32, i32)\ndefine i32 @f(ptr %p, i32 %x0) {\n" + text + "\n}\n"
}

// BenchmarkCompileScale shows whether ten times the input takes ten times as long.
func BenchmarkCompileScale(b *testing.B) {
	for _, x := range compiletest.Targets {
		backend, err := x.Backend(x.Package.Machine())
		if err != nil {
			b.Fatal(err)
		}
		for _, name := range slices.Sorted(maps.Keys(shapes)) {
			for _, n := range []int{5_000, 50_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", x.Name, name, n), func(b *testing.B) {
					text := strings.ReplaceAll(shapes[name](n), "N", fmt.Sprint(n))
					for b.Loop() {
						if err := compile.IR(io.Discard, name, text, x.Package, backend, compile.Options{Jobs: 1}); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/repeat")
				})
			}
		}
	}
}
