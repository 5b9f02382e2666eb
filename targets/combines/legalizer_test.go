package combines_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var verdict = regexp.MustCompile(`(?m)^failedISel: +(\w+)`)

// legalizes reports for each function whether LLVM's x86 legalizer gets through it.
func legalizes(t *testing.T, functions []string) (list []bool) {
	t.Helper()
	path := llvmtest.Write(t, "in.mir", strings.Join(functions, ""))
	llvmtest.Llc(t, "-run-pass=legalizer", path, "-o", path+".out")
	for _, m := range verdict.FindAllStringSubmatch(llvmtest.Read(t, path+".out"), -1) {
		list = append(list, m[1] == "false")
	}
	if len(list) != len(functions) {
		t.Fatalf("llc wrote %d of %d functions", len(list), len(functions))
	}
	return list
}

// TestOutputStaysLegalizable runs without a target, at the widths that C has.
func TestOutputStaysLegalizable(t *testing.T) {
	llvmtest.Host.Need(t)
	t.Parallel()
	l := standard(t)
	o := optimizer(nil, l.rules, true)
	unusual := func(r mir.VReg) bool {
		return !slices.Contains([]int{0, 1, 8, 16, 32, 64, 128}, r.Type.Bits()) || r.Type == mir.Pointer(1, 32)
	}
	var before, after, names []string
	for _, s := range l.subjects() {
		done := map[int]int{}
		for _, h := range s.hits {
			if f := s.build(h.seed, h.width); done[h.width] < *effort && !slices.ContainsFunc(f.Regs, unusual) {
				f.Name = fmt.Sprint("f", len(names))
				done[h.width]++
				before, names = append(before, text(f)), append(names, s.rule.Name)
				if err := o.Combine(f); err != nil {
					t.Fatal(err)
				}
				after = append(after, text(f))
			}
		}
	}
	was, is, legal := legalizes(t, before), legalizes(t, after), 0
	for i, name := range names {
		if was[i] {
			if legal++; !is[i] {
				t.Errorf("%s: the legalizer takes\n%sbut not\n%s", name, before[i], after[i])
			}
		}
	}
	if t.Logf("the legalizer takes %d of %d instances", legal, len(names)); legal < len(names)/2 {
		t.Error("that is too few")
	}
}
