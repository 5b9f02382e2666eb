// Package llvmtest runs the outside tools that tests use as oracles: LLVM 22, gcc, QEMU and csmith.
//
// A test that lacks one is skipped, with the reason. Where TBLGEN_NEED_ORACLES is set, as in CI, it fails
// instead.
package llvmtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("TBLGEN_NEED_ORACLES") != "" {
		tb.Fatalf("this test needs %s", what)
	}
	tb.Skipf("this test needs %s", what)
}

// Need skips a test unless the programs are on PATH, and the machine can run x86-64 Linux code.
func Need(tb testing.TB, programs ...string) {
	tb.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		missing(tb, "linux/amd64")
	}
	for _, p := range programs {
		if _, err := exec.LookPath(p); err != nil {
			missing(tb, p+" on PATH")
		}
	}
}

// NeedFile skips a test unless a file exists.
func NeedFile(tb testing.TB, path string) {
	tb.Helper()
	if _, err := os.Stat(path); err != nil {
		missing(tb, path)
	}
}

// NeedCPU skips a test unless the CPU has the flags, as /proc/cpuinfo names them.
func NeedCPU(tb testing.TB, flags ...string) {
	tb.Helper()
	for _, flag := range flags {
		if !HasCPU(flag) {
			missing(tb, "a CPU with "+flag)
		}
	}
}

// HasCPU reports whether the CPU has a flag, as /proc/cpuinfo names it.
func HasCPU(flag string) bool {
	info, err := os.ReadFile("/proc/cpuinfo")
	return err == nil && strings.Contains(strings.ReplaceAll(string(info), "\n", " "), " "+flag+" ")
}

// checkout is found before a test can change its folder.
var checkout = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Shared returns the files that match a pattern in the folder of outside test inputs, which lies beside
// the checkout. It skips the test if there are none.
func Shared(tb testing.TB, pattern string) []string {
	tb.Helper()
	files, err := filepath.Glob(filepath.Join(checkout, "..", "shared", pattern))
	if err != nil || len(files) == 0 {
		missing(tb, "../shared/"+pattern)
	}
	return files
}

// Write writes a file into a new temporary folder, and returns its path.
func Write(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Read returns the text of a file.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// Try runs a program in a temporary folder for at most some time, and returns all that it printed.
func Try(tb testing.TB, limit time.Duration, program string, args ...string) (string, error) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = tb.TempDir()
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, out[:min(len(out), 4000)])
	}
	return string(out), err
}

// Run is Try for a program that must succeed.
func Run(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	Need(tb, program)
	out, err := Try(tb, 10*time.Minute, program, args...)
	if err != nil {
		tb.Fatal(err)
	}
	return out
}
