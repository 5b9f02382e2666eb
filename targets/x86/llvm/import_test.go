// Package llvm_test imports LLVM's X86 with the mapping in this folder, and runs what the result selects.
//
// Most tests need LLVM's sources, as in "go test ./targets/x86/llvm -llvm ~/llvm-project/llvm".
package llvm_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

var llvmDir = flag.String("llvm", "", "LLVM's llvm `folder`, whose X86 is then imported")

// imported is LLVM's X86, with the tools that know its instructions.
type imported struct {
	*selector.Program
	llvmtest.Toolchain
	description *td.Target
	result      *importer.Result
}

var loaded *imported

func importX86(t *testing.T) imported {
	t.Helper()
	if *llvmDir == "" {
		t.Skip("it needs LLVM's sources; name them with -llvm")
	}
	if loaded != nil {
		return *loaded
	}
	roots := []string{filepath.Join(*llvmDir, "include"), filepath.Join(*llvmDir, "lib/Target/X86")}
	records, err := tablegen.Load(filepath.Join(roots[1], "X86.td"), tablegen.Options{IncludeDirs: roots})
	if err != nil {
		t.Fatal(err)
	}
	x, dir := imported{Toolchain: llvmtest.Host}, t.TempDir()
	if x.result, err = importer.Import(records, importer.Options{Dir: dir, Roots: roots, Builtin: targets.Sources}); err != nil {
		t.Fatal(err)
	}
	if x.description, err = td.LoadFS(os.DirFS(dir), "."); err != nil {
		t.Fatal(err)
	}
	if x.Program, err = selector.Compile(x.description); err != nil {
		t.Fatal(err)
	}
	// MOVRS came with LLVM 20, which also renamed many instructions. The llc for those is 22.
	if !slices.ContainsFunc(model.Of(x.description).Machine.Features, func(f mir.Feature) bool { return f.Name == "movrs" }) {
		x.Version = 19
	}
	loaded = &x
	return x
}

// LLVM 19's own GlobalISel imports 1,724 patterns.
func TestImport(t *testing.T) {
	x := importX86(t)
	t.Logf("%d of %d patterns became rules", x.result.Imported, x.result.Patterns)
	if x.result.Imported < 10_000 || x.result.Warnings.Len() > 0 {
		t.Errorf("that is too few, or there are warnings:\n%s", x.result.Warnings.Error())
	}
	if warnings := x.Warnings(); warnings != "" {
		t.Errorf("check warns:\n%s", warnings[:min(len(warnings), 5000)])
	}
}

func TestGeneratedPackageBuilds(t *testing.T) {
	x, dir := importX86(t), t.TempDir()
	if err := x.WritePackage(dir, "x86"); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go")) // it fails only on a bad pattern
	if out, err := exec.CommandContext(t.Context(), "go", append([]string{"build"}, files...)...).CombinedOutput(); err != nil || len(files) == 0 {
		t.Errorf("%v, in %d files:\n%s", err, len(files), out)
	}
}
