package compile_test

import (
	"path/filepath"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
)

func TestCornersOfTheLanguage(t *testing.T) {
	ir, err := filepath.Abs("../frontend/llvmir/testdata/features.ll")
	if err != nil {
		t.Fatal(err)
	}
	target := compiletest.X86
	target.Need(t)
	got, want := target.Output(t, target.Compile(t, ir, compile.Options{})), target.Output(t, target.Reference(t, ir))
	if got != want {
		t.Errorf("it prints\n%s\nbut LLVM's prints\n%s", got, want)
	}
}
