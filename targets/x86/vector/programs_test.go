package vector_test

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

var (
	csmithPrograms = flag.Int("csmith", 1, "how many csmith seeds to try at each level")
	psABILevels    = []string{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"}
)

func sourceIn(tb testing.TB, name string) string {
	tb.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// vectorised holds a C program, at each level, to what gcc's plain build prints.
func vectorised(t *testing.T, source, want string, flags ...string) {
	x := vectortest.Target(t)
	for _, name := range psABILevels {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := vectortest.Named(name)
			ir := x.IR(t, source, append([]string{"-O2", "-march=" + name, "-mprefer-vector-width=512"}, flags...)...)
			text, err := x.Text(llvmtest.Read(t, ir), compile.Options{Form: compile.Assembly})
			if err != nil {
				t.Fatal(err)
			}
			l.Assemble(t, text)
			if got := l.Output(t, x.Compile(t, ir, compile.Options{})); got != want {
				t.Errorf("it prints\n%s\nbut gcc's build prints\n%s", got, want)
			}
		})
	}
}

func TestVectorisedPrograms(t *testing.T) {
	for name, header := range map[string]string{"loops.c": "stdio.h", "stb.c": "stb/stb_image.h", "xxhash.c": "xxhash.h"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			llvmtest.NeedFile(t, "/usr/include/"+header)
			source := sourceIn(t, name)
			contract := map[bool]string{false: "on", true: "off"}[name == "stb.c"] // a fused product would change a JPEG
			vectorised(t, source, vectortest.Target(t).Output(t, source), "-ffp-contract="+contract)
		})
	}
}

func TestVectorisedCsmith(t *testing.T) {
	llvmtest.NeedCsmith(t)
	for seed, ran := 1, 0; ran < *csmithPrograms; seed++ {
		source := llvmtest.Csmith(t, seed)
		want, err := llvmtest.Try(t, 100*time.Millisecond, vectortest.Target(t).Link(t, llvmtest.CsmithInclude, source))
		if err == nil { // a slower one would take too long under Bochs
			t.Run(fmt.Sprint(seed), func(t *testing.T) { vectorised(t, source, want, llvmtest.CsmithInclude) })
			ran++
		}
	}
}

// BenchmarkLoops sets the time of each vectorised loop beside that of llc -O2's code, at the levels that this CPU has.
func BenchmarkLoops(b *testing.B) {
	x := vectortest.Target(b)
	for _, name := range psABILevels {
		if vectortest.Named(name).Emulated() {
			continue
		}
		b.Run(name, func(b *testing.B) {
			ir := x.IR(b, sourceIn(b, "loops.c"), "-O2", "-march="+name)
			programs := [2]string{x.Link(b, x.Compile(b, ir, compile.Options{})), x.Link(b, x.Reference(b, ir))}
			best := map[string]*[2]float64{}
			for b.Loop() {
				for line := range strings.Lines(llvmtest.Run(b, programs[1])) {
					loop := strings.Fields(line)[0]
					if best[loop] == nil {
						best[loop] = &[2]float64{math.Inf(1), math.Inf(1)}
					}
					for i, program := range programs {
						start := time.Now()
						llvmtest.Run(b, program, "200000", loop)
						best[loop][i] = min(best[loop][i], time.Since(start).Seconds())
					}
				}
			}
			mean := 1.0
			for loop, seconds := range best {
				b.ReportMetric(seconds[0]/seconds[1], loop)
				mean *= math.Pow(seconds[0]/seconds[1], 1/float64(len(best)))
			}
			b.ReportMetric(mean, "x-time-of-llc")
		})
	}
}
