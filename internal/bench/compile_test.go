//go:build linux

package bench

import (
	"debug/elf"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var (
	command   = flag.String("tblgen", "", "the `program` to measure; by default, it is built")
	linkWith  = flag.String("link", "", "more `arguments` for gcc, to make a program of the input")
	arguments = flag.String("arguments", "", "the `arguments` of that program")
)

// stbMain packs a picture in two formats, and reads it back.
const stbMain = `
int main(void) {
	enum { side = 512 };
	static unsigned char picture[side * side * 3];
	for (int i = 0; i < side * side * 3; i++) picture[i] = (i / 3 % side) * (i / 3 / side) >> (6 + i % 3);
	for (int round = 0; round < 10; round++) {
		int size, w, h, n;
		unsigned char *png = stbi_write_png_to_mem(picture, 0, side, side, 3, &size), *back = stbi_load_from_memory(png, size, &w, &h, &n, 3);
		if (memcmp(back, picture, sizeof picture) || !stbi_write_jpg("/dev/null", side, side, 3, back, 90)) return 1;
		free(png), free(back);
	}
}
`

// inputIR returns the paths of the files of IR to measure on.
func inputIR(b *testing.B) []string {
	b.Helper()
	if *input != "" {
		return strings.Split(*input, ",")
	}
	llvmtest.NeedFile(b, "/usr/include/stb/stb_image.h")
	return []string{compiletest.X86.IR(b, llvmtest.Write(b, "stb.c", stb+stbMain), "-O2", "-fno-vectorize", "-fno-slp-vectorize")}
}

// process is a command, with what its runs took.
type process struct {
	args, env            []string
	seconds, cpu, memory []float64
}

// alternate runs some processes in turn, so that the machine's moods fall on all alike.
func alternate(b *testing.B, all ...*process) {
	b.Helper()
	for b.Loop() {
		for _, p := range all {
			cmd := exec.CommandContext(b.Context(), p.args[0], p.args[1:]...)
			cmd.Env = append(os.Environ(), p.env...)
			var errs strings.Builder
			cmd.Stderr = &errs
			start := time.Now()
			if err := cmd.Run(); err != nil {
				b.Fatalf("%s: %v\n%s", cmd, err, &errs)
			}
			p.seconds = append(p.seconds, time.Since(start).Seconds())
			p.cpu = append(p.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
			p.memory = append(p.memory, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// buildTblgen builds the command, and returns its path.
func buildTblgen(b *testing.B) string {
	b.Helper()
	if *command != "" {
		return *command
	}
	path := filepath.Join(b.TempDir(), "tblgen")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "../../cmd/tblgen").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

// BenchmarkCompile sets the whole process of tblgen compile beside that of llc -O0.
func BenchmarkCompile(b *testing.B) {
	ir, dir := inputIR(b)[0], b.TempDir()
	llvmtest.Need(b, "llc-22")
	ours := []string{buildTblgen(b), "compile", "--target", "x86", ir, "-o", filepath.Join(dir, "ours.o")}
	one, two := process{args: ours, env: []string{"GOMAXPROCS=1"}}, process{args: ours, env: []string{"GOMAXPROCS=2"}}
	llc := process{args: []string{"llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", ir, "-o", filepath.Join(dir, "llc.o")}}
	alternate(b, &one, &llc, &two)
	b.ReportMetric(median(llc.seconds), "llc-s")
	b.ReportMetric(median(one.seconds), "one-thread-s")
	b.ReportMetric(median(llc.seconds)/median(one.seconds), "x-faster-than-llc")
	b.ReportMetric(median(one.seconds)/median(two.seconds), "x-faster-on-two")
	b.ReportMetric(median(one.memory), "MB")
	b.ReportMetric(median(one.memory)/median(llc.memory), "x-memory-of-llc")
}

// codeBytes returns how much of some objects can be executed.
func codeBytes(b *testing.B, objects []string) (bytes float64) {
	b.Helper()
	for _, path := range objects {
		file, err := elf.NewFile(strings.NewReader(llvmtest.Read(b, path)))
		if err != nil {
			b.Fatal(err)
		}
		for _, s := range file.Sections {
			if s.Flags&elf.SHF_EXECINSTR != 0 {
				bytes += float64(s.Size)
			}
		}
	}
	return bytes
}

// BenchmarkCode sets the code that we make of a program beside that of llc -O2.
func BenchmarkCode(b *testing.B) {
	x := compiletest.X86
	var ours, theirs []string
	for _, ir := range inputIR(b) {
		ours, theirs = append(ours, x.Compile(b, ir, compile.Options{})), append(theirs, x.Reference(b, ir))
	}
	program := func(objects []string) *process {
		return &process{args: append([]string{x.Link(b, slices.Concat(objects, strings.Fields(*linkWith))...)}, strings.Fields(*arguments)...)}
	}
	our, their := program(ours), program(theirs)
	alternate(b, our, their)
	b.ReportMetric(median(their.seconds), "llc-s")
	b.ReportMetric(median(our.seconds)/median(their.seconds), "x-time-of-llc")
	b.ReportMetric(codeBytes(b, ours)/codeBytes(b, theirs), "x-size-of-llc")
}

// BenchmarkCompileAlone is for profiling.
func BenchmarkCompileAlone(b *testing.B) {
	x, text := compiletest.X86, llvmtest.Read(b, inputIR(b)[0])
	backend, err := x.Backend(x.Package.Machine())
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for err == nil && b.Loop() {
		err = compile.IR(io.Discard, "input", text, x.Package, backend, compile.Options{Jobs: 1})
	}
	if err != nil {
		b.Fatal(err)
	}
}
