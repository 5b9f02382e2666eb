package llvmtest

import (
	"strconv"
	"testing"
)

// CsmithInclude is the flag with which a compiler finds what csmith's programs include.
const CsmithInclude = "-I/usr/include/csmith"

// NeedCsmith skips a test unless csmith's programs can be made and turned into LLVM IR.
func NeedCsmith(tb testing.TB) {
	tb.Helper()
	Need(tb, "csmith", "clang-22", "opt-22")
	NeedFile(tb, "/usr/include/csmith/csmith.h")
}

// Csmith writes the random program of a seed, and returns its path.
func Csmith(tb testing.TB, seed int, flags ...string) string {
	tb.Helper()
	return Write(tb, "p.c", Run(tb, "csmith", append([]string{"--seed", strconv.Itoa(seed)}, flags...)...))
}

// ClangCsmith is Clang for a program of Csmith. Optimising folds most of one away, so without it the
// variables are only moved into registers.
func (c Toolchain) ClangCsmith(tb testing.TB, source string, optimise bool, flags ...string) string {
	tb.Helper()
	if optimise {
		return c.Clang(tb, source, append([]string{CsmithInclude, "-O2"}, flags...)...)
	}
	ir := c.Clang(tb, source, append([]string{CsmithInclude, "-O0", "-Xclang", "-disable-O0-optnone"}, flags...)...)
	Run(tb, c.Tool("opt"), "-S", "-passes=mem2reg", ir, "-o", ir)
	return ir
}
