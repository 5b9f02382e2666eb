package targettest

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var (
	csmithPrograms = flag.Int("csmith", 6, "how many csmith seeds to try")
	csmithFirst    = flag.Int("csmith.first", 1, "the first csmith seed")
)

// Build takes a .mir file that llc has legalized through our selector and the rest of llc, and returns the
// object.
func (x Target) Build(t *testing.T, path string, mode globalisel.Mode) (string, pipeline.Stats) {
	t.Helper()
	text := llvmtest.Read(t, path)
	selected, stats := x.Select(t, text, pipeline.Options{Mode: mode})
	if failed := len(regexp.MustCompile(`(?m)^failedISel: +true`).FindAllString(text, -1)); stats.Skipped != failed {
		t.Errorf("skipped %d functions, but LLVM gave up on %d", stats.Skipped, failed)
	}
	x.verify(t, text, mode)
	return x.Finish(t, selected), stats
}

// verify runs our own verifier after each stage.
func (x Target) verify(t *testing.T, text string, mode globalisel.Mode) {
	t.Helper()
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	var editor mirtext.Editor
	var f mir.Function
	var v mir.Verifier
	s := globalisel.NewSelector(x.Package)
	s.Mode = mode
	for i := range file.Len() {
		if header, _ := editor.Open(file, i); header.Failed {
			continue
		}
		read := func(f *mir.Function) error { return editor.Read(x.Package.Machine(), f) }
		for _, stage := range []func(*mir.Function) error{read, s.MapBanks, v.Verify, s.Select, v.Verify} {
			if err := stage(&f); err != nil {
				t.Fatal(file.Locate(err))
			}
		}
	}
}

// RunCases runs the self-checking programs that lie beside the checkout, in both modes, but for those named.
func (x Target) RunCases(t *testing.T, except ...string) {
	x.Need(t)
	for _, path := range llvmtest.Shared(t, "cases/*.ll") {
		if slices.Contains(except, filepath.Base(path)) {
			continue
		}
		for _, mode := range []globalisel.Mode{globalisel.Greedy, globalisel.Fast} {
			t.Run(fmt.Sprint(filepath.Base(path), mode), func(t *testing.T) {
				t.Parallel()
				object, _ := x.Build(t, x.Legalize(t, path), mode)
				if _, err := x.Try(t, time.Minute, x.Link(t, object)); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// RunCsmith holds random programs to the checksum that gcc's build prints. Odd seeds are optimised, and
// even ones are not, since optimising folds most of a program away. Seeds also vary the mode, and every
// third adds the given flags for clang.
func (x Target) RunCsmith(t *testing.T, extended ...string) {
	x.Need(t)
	llvmtest.NeedCsmith(t)
	var ran, functions, skipped atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d programs ran, with %d functions, of which LLVM gave up on %d", ran.Load(), functions.Load(), skipped.Load())
		if ran.Load() == 0 {
			t.Error("no program ran")
		}
	})
	for seed := *csmithFirst; seed < *csmithFirst+*csmithPrograms; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := llvmtest.Csmith(t, seed)
			want, err := x.Try(t, time.Second, x.Link(t, llvmtest.CsmithInclude, source))
			if err != nil {
				t.Log("left out, because gcc's build does not end within a second")
				return
			}
			var flags []string
			if seed%3 == 0 {
				flags = extended
			}
			ir := x.ClangCsmith(t, source, seed%2 != 0, flags...)
			object, stats := x.Build(t, x.Legalize(t, ir), globalisel.Mode(seed%5/4))
			if got, err := x.Try(t, time.Minute, x.Link(t, object)); err != nil || got != want {
				t.Errorf("got %q (%v), but gcc's build prints %q", got, err, want)
			}
			ran.Add(1)
			functions.Add(int64(stats.Functions))
			skipped.Add(int64(stats.Skipped))
		})
	}
}

// RunTraps calls functions of a .mir file, each with a pointer to a function that returns 42, and checks
// how each ends the program.
func (x Target) RunTraps(t *testing.T, path string, endings map[string]string) {
	x.Need(t)
	selected, _ := x.Select(t, llvmtest.Read(t, path), pipeline.Options{})
	object := x.Finish(t, selected)
	for function, want := range endings {
		main := llvmtest.Write(t, "main.c", "int answer(void) { return 42; } int "+function+"(void *); int main(void) { return "+function+"(answer); }")
		if _, err := x.Try(t, time.Minute, x.Link(t, main, object)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s ends with %v, not %s", function, err, want)
		}
	}
}
