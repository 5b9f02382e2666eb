//go:build linux

package bench

import (
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// BenchmarkScale runs whole commands on inputs of many shapes, and reports how many times the CPU time and the peak memory ten times the
// input takes. What a command takes for the least input of that shape is left out of both sides, so 10 is in step.
func BenchmarkScale(b *testing.B) {
	tblgen := buildTblgen(b)
	toy, err := filepath.Abs("../../examples/toy32")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		name, args string
		shapes     shapes
		usual      int
	}{
		{"select", "select --target x86", mirShapes, 10_000},
		{"opt", "opt", mirShapes, 10_000},
		{"compile-x86", "compile --target x86", irShapes, 5_000},
		{"compile-riscv64", "compile --target riscv64", irShapes, 5_000},
		{"check", "check", ruleShapes, 1_000},
		{"gen", "gen", ruleShapes, 1_000},
	} {
		for _, shape := range slices.Sorted(maps.Keys(c.shapes)) {
			b.Run(c.name+"/"+shape, func(b *testing.B) {
				sized := func(n int) *process {
					text := strings.NewReplacer("~", strconv.Itoa(n), "TOY", toy).Replace(c.shapes[shape](n))
					args := slices.Concat([]string{tblgen}, strings.Fields(c.args), []string{llvmtest.Write(b, "input", text)})
					// GOGC keeps the command from putting off collection, which would hide how its memory grows.
					return &process{args: args, env: []string{"GOMAXPROCS=1", "GOGC=100"}}
				}
				least, usual, large := sized(2), sized(c.usual), sized(10*c.usual)
				forgetPeak(b)
				alternate(b, least, usual, large)
				ratio := func(least, usual, large []float64) float64 {
					return (median(large) - median(least)) / (median(usual) - median(least))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(ratio(least.cpu, usual.cpu, large.cpu), "x-time")
				b.ReportMetric(ratio(least.memory, usual.memory, large.memory), "x-memory")
				b.ReportMetric(median(large.cpu), "s")
				b.ReportMetric(median(large.memory), "MiB")
			})
		}
	}
}

// forgetPeak lowers this process's peak of memory, with which Linux starts that of each child.
func forgetPeak(b *testing.B) {
	b.Helper()
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
}
