package bench

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

var input = flag.String("input", "", "the .ll or .mir `file` to measure on (default: Debian's libstb-dev)")

const stb = `#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_truetype.h>
#include <stb/stb_vorbis.h>
`

// inputMIR returns the path and the text of the legalized MIR to measure on.
func inputMIR(b *testing.B) (string, string) {
	b.Helper()
	path := *input
	if path == "" {
		llvmtest.NeedFile(b, "/usr/include/stb/stb_image.h")
		path = llvmtest.Clang(b, llvmtest.Write(b, "stb.c", stb), "-O2")
	}
	if filepath.Ext(path) != ".mir" {
		path = llvmtest.Legalize(b, path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	return path, string(text)
}

func selectAll(b *testing.B, text string, mode globalisel.Mode) (stats pipeline.Stats, written int) {
	b.Helper()
	stop := pipeline.Time(&stats.Seconds.Parse)
	file, err := mirtext.Parse("input", text)
	if stop(); err != nil {
		b.Fatal(err)
	}
	pieces, err := pipeline.Run(x86.Target, file, pipeline.Options{Mode: mode, Jobs: 1}, &stats)
	if err != nil {
		b.Fatal(err)
	}
	for _, p := range pieces[1:] {
		written += len(p)
	}
	return stats, written
}

var passTime = regexp.MustCompile(`(?m)([\d.]+) \( *[\d.]+%\) +(?:\d+ +)?(RegBankSelect|InstructionSelect)$`)

// llcSeconds returns the wall time of LLVM's two passes on the same MIR.
func llcSeconds(b *testing.B, path string) float64 {
	b.Helper()
	report := llvmtest.Llc(b, "-start-after=legalizer", "-stop-after=instruction-select", "-time-passes", path, "-o", os.DevNull)
	rows, total := passTime.FindAllStringSubmatch(report, -1), 0.0
	if len(rows) != 2 {
		b.Fatalf("found %d of the two passes in:\n%s", len(rows), report)
	}
	for _, row := range rows {
		seconds, _ := strconv.ParseFloat(row[1], 64)
		total += seconds
	}
	return total
}

var modes = map[string]globalisel.Mode{"greedy": globalisel.Greedy, "fast": globalisel.Fast}

func measure(b *testing.B, text string, mode globalisel.Mode) (seconds float64) {
	b.Helper()
	var stats pipeline.Stats
	var regbank, selection, parse, print float64
	written := 0
	for b.Loop() {
		stats, written = selectAll(b, text, mode)
		s := stats.Seconds
		regbank, selection, parse, print = regbank+s.RegBank, selection+s.Select, parse+s.Parse, print+s.Print
	}
	n := float64(b.N)
	b.ReportMetric(regbank/n*1e9/float64(stats.Instructions), "regbank-ns/instr")
	b.ReportMetric(selection/n*1e9/float64(stats.Instructions), "select-ns/instr")
	b.ReportMetric(float64(len(text))*n/parse/1e6, "read-MB/s")
	b.ReportMetric(float64(written)*n/print/1e6, "write-MB/s")
	b.ReportMetric(float64(stats.Instructions), "instrs")
	return (regbank + selection) / n
}

// BenchmarkBesideLLVM sets bank mapping and selection beside llc's, on one thread.
func BenchmarkBesideLLVM(b *testing.B) {
	path, text := inputMIR(b)
	theirs := llcSeconds(b, path)
	for _, name := range []string{"greedy", "fast"} {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(theirs/measure(b, text, modes[name]), "x-faster-than-llc")
			b.ReportMetric(theirs, "llc-s")
		})
	}
}

// BenchmarkAlone is for profiling; it needs no LLVM if the input is a .mir file.
func BenchmarkAlone(b *testing.B) {
	_, text := inputMIR(b)
	for _, name := range []string{"greedy", "fast"} {
		b.Run(name, func(b *testing.B) { measure(b, text, modes[name]) })
	}
}
