//go:build linux

package bench

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

const llvmHeaders = "/usr/include/llvm-22"

var (
	tdFile     = flag.String("td", "", "the TableGen `file` to measure on; by default Intrinsics.td of llvm-22-dev")
	tdIncludes = flag.String("include", llvmHeaders, "its include `folders`, with commas between, after its own folder")
	llvmTblgen = flag.String("llvm-tblgen", "llvm-tblgen-22", "the `program` to compare with")
)

// tdArguments returns the input file and its include folders, as both programs take them.
func tdArguments(b *testing.B) []string {
	b.Helper()
	llvmtest.Need(b, *llvmTblgen)
	file := *tdFile
	if file == "" {
		file = llvmHeaders + "/llvm/IR/Intrinsics.td"
		llvmtest.NeedFile(b, file)
	}
	args := []string{file, "-I", filepath.Dir(file)}
	for dir := range strings.SplitSeq(*tdIncludes, ",") {
		args = append(args, "-I", dir)
	}
	return args
}

// reportBeside reports LLVM's medians, and ours as shares of them. Our processes count as one after the other.
func reportBeside(b *testing.B, llvm *process, ours ...*process) {
	b.Helper()
	var seconds, cpu, memory float64
	for _, p := range ours {
		seconds, cpu, memory = seconds+median(p.seconds), cpu+median(p.cpu), max(memory, median(p.memory))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(llvm.seconds), "llvm-s")
	b.ReportMetric(median(llvm.memory), "llvm-MiB")
	b.ReportMetric(seconds, "tblgen-s")
	b.ReportMetric(memory, "tblgen-MiB")
	b.ReportMetric(seconds/median(llvm.seconds), "time-ratio")
	b.ReportMetric(cpu/median(llvm.cpu), "cpu-ratio")
	b.ReportMetric(memory/median(llvm.memory), "memory-ratio")
}

// BenchmarkRecords sets the whole process of tblgen records beside that of llvm-tblgen, with each back end.
func BenchmarkRecords(b *testing.B) {
	input, tblgen := tdArguments(b), buildTblgen(b)
	for _, backEnd := range []string{"null-backend", "print-records", "dump-json"} {
		b.Run(backEnd, func(b *testing.B) {
			args := slices.Concat(input, []string{"-" + backEnd, "-o", os.DevNull})
			ours := process{args: slices.Concat([]string{tblgen, "records"}, args)}
			llvm := process{args: slices.Concat([]string{*llvmTblgen}, args)}
			alternate(b, &ours, &llvm)
			reportBeside(b, &llvm, &ours)
		})
	}
}

// BenchmarkImport sets tblgen import and then tblgen gen beside llvm-tblgen -gen-global-isel.
func BenchmarkImport(b *testing.B) {
	if *tdFile == "" {
		b.Skip("this benchmark needs a target: give -td and -include")
	}
	input, tblgen, dir := tdArguments(b), buildTblgen(b), b.TempDir()
	target, pkg := filepath.Join(dir, "target"), filepath.Join(dir, "selector")
	importing := process{args: slices.Concat([]string{tblgen, "import", "-o", target}, input)}
	generating := process{args: []string{tblgen, "gen", target, "-o", pkg}}
	llvm := process{args: slices.Concat([]string{*llvmTblgen, "-gen-global-isel", "-o", filepath.Join(dir, "selector.inc")}, input)}
	afresh := process{args: []string{"rm", "-r", target, pkg}}
	alternate(b, &importing, &generating, &llvm, &afresh)
	reportBeside(b, &llvm, &importing, &generating)
	b.ReportMetric(median(importing.seconds), "import-s")
	b.ReportMetric(median(generating.seconds), "gen-s")
}
