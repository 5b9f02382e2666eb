//go:build linux && amd64

package jit_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

const places = `
@v = global i64 0
define i64 @code(i64 %x) { ret i64 ptrtoint (ptr @code to i64) }
define i64 @data(i64 %x) { ret i64 ptrtoint (ptr @v to i64) }
define i64 @stack(i64 %x) { %a = alloca i8  %r = ptrtoint ptr %a to i64  ret i64 %r }`

func place(t *testing.T, p *jit.Program, name string) int64 {
	t.Helper()
	return must(function[unary](t, p, name)(t.Context(), 0))
}

// access returns what the process may do at an address, or "" if nothing is mapped there.
func access(t *testing.T, address int64) (found string) {
	t.Helper()
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		var from, to uint64
		var rights string
		must(fmt.Sscanf(line, "%x-%x %s", &from, &to, &rights))
		if rights[1:3] == "wx" {
			t.Errorf("writable and executable: %s", line)
		}
		if from <= uint64(address) && uint64(address) < to {
			found = rights[:3]
		}
	}
	return found
}

func TestPages(t *testing.T) {
	p := load(t, jit.Options{}, places)
	for name, want := range map[string]string{"code": "r-x", "data": "rw-", "stack": "rw-"} {
		if got := access(t, place(t, p, name)); got != want {
			t.Errorf("the %s is %q; want %q", name, got, want)
		}
	}
	code := place(t, p, "code")
	if err := p.Close(); err != nil || access(t, code) == "r-x" {
		t.Errorf("Close gives %v, and leaves the code %q", err, access(t, code))
	}
}

func TestCollectorFrees(t *testing.T) {
	m, functions := readIR(t, places)
	p := must(newCompiler(t, jit.Options{}).Compile(m, functions...))
	code, guard := place(t, p, "code"), place(t, p, "stack")&-native.StackSize
	for tries := 0; access(t, code) == "r-x" || access(t, guard) == "---"; tries++ {
		if tries == 1000 {
			t.Fatalf("the code is still %q, and the stack's guard %q", access(t, code), access(t, guard))
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestPerfMap(t *testing.T) {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	t.Cleanup(func() { _ = os.Remove(path) })
	first, again := load(t, jit.Options{PerfMap: true}, places), load(t, jit.Options{PerfMap: true}, places+"\ndefine void @\"a\\0Ab\"() { ret void }")
	lines := string(must(os.ReadFile(path)))
	for _, p := range []*jit.Program{first, again} {
		_, rest, _ := strings.Cut(lines, fmt.Sprintf("%x ", place(t, p, "code")))
		var size int
		var name string
		if _, err := fmt.Sscanf(rest, "%x %s\n", &size, &name); err != nil || size == 0 || size > 64 || name != "code" {
			t.Errorf("the map does not place the function:\n%s", lines)
		}
	}
	if !strings.HasSuffix(lines, " a b\n") {
		t.Errorf("a name broke its line:\n%s", lines)
	}
}

func TestHostFeatures(t *testing.T) {
	kernel := map[string]string{"x87": "fpu", "sse3": "pni", "sse4.1": "sse4_1", "sse4.2": "sse4_2", "lzcnt": "abm", "bmi": "bmi1"}
	all, less := newCompiler(t, jit.Options{}).Features(), newCompiler(t, jit.Options{Features: "-sse4.1"}).Features()
	for i, f := range machine.Features {
		if f.Name == "slow-incdec" { // a hint, which no processor reports
			continue
		}
		flag := f.Name
		if kernel[flag] != "" {
			flag = kernel[flag]
		}
		has := llvmtest.HasCPU(flag)
		if all.Has(uint16(i)) != has {
			t.Errorf("%s: the kernel says %v, and the compiler does not", f.Name, has)
		}
		if strings.HasPrefix(f.Name, "avx") && less.Has(uint16(i)) {
			t.Errorf("%s is left without sse4.1", f.Name)
		}
		if _, err := jit.NewCompiler(x86.Target, back, jit.Options{Features: "+" + f.Name}); (err == nil) != has {
			t.Errorf("asking for %s gives %v", f.Name, err)
		}
	}
}
