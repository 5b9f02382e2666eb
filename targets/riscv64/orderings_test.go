package riscv64_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// orders matches what orders memory in assembly, and the plain accesses through the first argument.
var orders = regexp.MustCompile(`(?m)^\t(fence.*|#MEMBARRIER|(?:amo|lr\.|sc\.)\S+)|^\tf?([ls])[bhwd]u?\t.*\(a\d\)`)

// orderingsIn returns, for each function of some assembly, its atomic instructions, accesses and fences.
func orderingsIn(assembly string) (list [][]string) {
	for _, function := range strings.Split(assembly, "-- Begin function")[1:] {
		var found []string
		for _, m := range orders.FindAllStringSubmatch(function, -1) {
			found = append(found, m[1]+m[2])
		}
		list = append(list, found)
	}
	return list
}

// TestOrderingsAreThoseOfLlc compares the atomic instructions and fences that each operation gets with those
// from plain llc. LLVM's GlobalISel gives up on many, so each is also selected from MIR written directly.
func TestOrderingsAreThoseOfLlc(t *testing.T) {
	llvmtest.Need(t, "llc-22")
	su := newSuite()
	operations := su.atomics()
	direct := len(operations)
	each(orderings, func(ordering, _ string) {
		for _, w := range widths {
			for _, op := range []string{"and", "or", "xor", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"} {
				operations = append(operations, fmt.Sprintf("atomicrmw %s ptr %%p, i%d %%a %s", op, w, ordering))
			}
		}
		for _, op := range []string{"fadd", "fsub", "fmin", "fmax", "xchg"} {
			operations = append(operations, "atomicrmw "+op+" ptr %p, float %a "+ordering, "atomicrmw "+op+" ptr %p, double %a "+ordering)
		}
	})
	var ir strings.Builder
	operand := regexp.MustCompile(`(\w+) %a`)
	for i, op := range operations {
		typ := "i8"
		if m := operand.FindStringSubmatch(op); m != nil {
			typ = m[1]
		}
		fmt.Fprintf(&ir, "define void @f%d(ptr %%p, %s %%a, %[2]s %%b) {\n  %s\n  ret void\n}\n", i, typ, op)
	}
	path := llvmtest.Write(t, "atomics.ll", ir.String())
	x := target // copying the tail of a loop would double its instructions on one side only
	x.LlcFlags = append(slices.Clone(x.LlcFlags), "-disable-tail-duplicate", "-disable-early-taildup", "-tail-dup-placement=false")
	want := orderingsIn(x.PlainLlc(t, path, "-o", "-"))

	for name, route := range map[string]struct {
		mir   string
		count int
	}{"legalized": {llvmtest.Read(t, target.Legalize(t, path)), len(operations)}, "direct": {su.MIR("+a"), direct}} {
		selected, stats := target.Select(t, route.mir, pipeline.Options{})
		got := orderingsIn(x.Assembly(t, selected))
		if len(got) != route.count {
			t.Fatalf("%s: the assembly has %d functions, not %d", name, len(got), route.count)
		}
		for i := range got {
			if len(want[i]) == 0 || !slices.Equal(got[i], want[i]) {
				t.Errorf("%s: %s\n got %q\nwant %q", name, operations[i], got[i], want[i])
			}
		}
		t.Logf("%s: %d operations, of which LLVM gave up on %d", name, len(got), stats.Skipped)
	}
}
