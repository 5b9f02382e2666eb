package opttest

import (
	"flag"
	"fmt"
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
	"github.com/tblgen/tblgen/internal/testing/targettest"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
)

var (
	programs = flag.Int("seeds", 3, "how many csmith seeds to try")
	first    = flag.Int("seeds.first", 1, "the first csmith seed")
)

var host = targettest.Target{Package: x86.Target, Toolchain: llvmtest.Host}

// optimize combines, propagates and combines again without a target, and verifies after each.
func optimize(t *testing.T, text string) string {
	t.Helper()
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	verify := func(_ *globalisel.Optimizer, f *mir.Function) error { return new(mir.Verifier).Verify(f) }
	combine, propagate := (*globalisel.Optimizer).Combine, (*globalisel.Optimizer).Propagate
	pieces, _, err := pipeline.Options{}.Optimize(combines.Target.Machine(), file, func() *globalisel.Optimizer {
		o := globalisel.NewOptimizer(nil, combines.Target)
		o.FoldConstants = true
		return o
	}, combine, verify, propagate, verify, combine, verify)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(pieces, "")
}

var failed = regexp.MustCompile(`(?m)^failedISel: +true`)

// legalize returns the path of the legalized MIR, and the functions that LLVM gave up on.
func legalize(t *testing.T, text string) (path string, lost []string) {
	t.Helper()
	path = llvmtest.Write(t, "in.mir", text)
	host.Llc(t, "-start-after=irtranslator", "-stop-after=legalizer", "-verify-machineinstrs", path, "-o", path+".mir")
	for _, function := range strings.Split(llvmtest.Read(t, path+".mir"), "\nname:")[1:] {
		if failed.MatchString(function) {
			lost = append(lost, strings.Fields(function)[0])
		}
	}
	return path + ".mir", lost
}

// TestCsmithKeepsItsChecksum has clang optimise only every third seed, since that leaves little to find.
func TestCsmithKeepsItsChecksum(t *testing.T) {
	host.Need(t)
	llvmtest.NeedCsmith(t)
	var ran, before, after, lostBefore, lostAfter atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d programs ran; generic instructions went from %d to %d, and the functions that LLVM gave up on from %d to %d",
			ran.Load(), before.Load(), after.Load(), lostBefore.Load(), lostAfter.Load())
		if ran.Load() == 0 || before.Load() == after.Load() {
			t.Error("no program was changed and run")
		}
	})
	for seed := *first; seed < *first+*programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := llvmtest.Csmith(t, seed)
			want, err := host.Try(t, time.Second, host.Link(t, llvmtest.CsmithInclude, source))
			if err != nil {
				t.Log("left out, because gcc's build does not end within a second")
				return
			}
			ir := host.ClangCsmith(t, source, seed%3 == 0)
			host.Llc(t, "-stop-after=irtranslator", ir, "-o", ir+".mir")
			plain := llvmtest.Read(t, ir+".mir")
			optimized := optimize(t, plain)
			_, known := legalize(t, plain)
			path, lost := legalize(t, optimized)
			for _, name := range lost {
				if !slices.Contains(known, name) {
					t.Errorf("LLVM gives up on %s only once it is optimized", name)
				}
			}
			object, _ := host.Build(t, path, globalisel.Greedy)
			if got, err := host.Try(t, time.Minute, host.Link(t, object)); err != nil || got != want {
				t.Errorf("got %q (%v), but gcc's build prints %q", got, err, want)
			}
			ran.Add(1)
			before.Add(int64(strings.Count(plain, " G_")))
			after.Add(int64(strings.Count(optimized, " G_")))
			lostBefore.Add(int64(len(known)))
			lostAfter.Add(int64(len(lost)))
		})
	}
}
