package intrinsics_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/intrinsics"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// call runs an intrinsic of x86 on constants. An operand of one lane is a scalar.
func call(t *testing.T, name string, result mir.Type, laneBits int, operands ...[]int64) (lanes []int64, refused *semantics.Unsupported) {
	t.Helper()
	p := loadX86(t)
	w := semantics.NewWorld(p.Machine)
	in := &semantics.Instr{Op: mir.GIntrinsic, Results: []mir.Type{result}, Operands: []semantics.Operand{{Name: "llvm.x86." + name}}}
	for _, numbers := range operands {
		v := semantics.Value{Type: mir.Scalar(laneBits)}
		if len(numbers) > 1 {
			v.Type = mir.Vector(len(numbers), v.Type)
		}
		for _, n := range numbers {
			v.Lanes = append(v.Lanes, w.Lane(w.Int(laneBits, n)))
		}
		in.Operands = append(in.Operands, semantics.Operand{Value: v})
	}
	refused = semantics.Catch(func() {
		results, _ := intrinsics.Apply(p.Intrinsics, w.NewSide(), in)
		for _, l := range results[0].Lanes {
			n, _ := l.Bits.Int64()
			lanes = append(lanes, n)
		}
	})
	return lanes, refused
}

// Bochs cannot check this one.
func TestConflictMarksEarlierEqualLanes(t *testing.T) {
	got, refused := call(t, "avx512.conflict.d.256", mir.Vector(8, mir.S32), 32, []int64{7, 7, 0, 7, -1, 0, 3, 7})
	if want := []int64{0, 0b1, 0, 0b11, 0, 0b100, 0, 0b1011}; refused != nil || !slices.Equal(got, want) {
		t.Errorf("got %b (%v), want %b", got, refused, want)
	}
}

func TestOtherCallsAreRefused(t *testing.T) {
	one, zmm := []int64{1}, make([]int64, 16)
	for _, c := range []struct {
		name     string
		result   mir.Type
		operands [][]int64
		want     string
	}{
		{"bmi.bzhi.32", mir.S32, [][]int64{one}, "other operands"},
		{"bmi.bzhi.64", mir.S64, [][]int64{one, one}, "s32 and s64"},
		{"bmi.bzhi.32", mir.S64, [][]int64{one, one}, "s32 and s64"},
		{"avx512.sqrt.ps.512", mir.Vector(16, mir.S32), [][]int64{zmm, {8}}, "only where an operand is 4"},
	} {
		if _, refused := call(t, c.name, c.result, 32, c.operands...); refused == nil || !strings.Contains(refused.Reason, c.want) {
			t.Errorf("%s gives %v, want %q", c.name, refused, c.want)
		}
	}
}
