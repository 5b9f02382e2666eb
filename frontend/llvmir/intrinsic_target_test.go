package llvmir_test

import (
	"regexp"
	"testing"

	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

func TestTargetIntrinsics(t *testing.T) {
	const text = `
define float @f(<4 x i32> %v, float %x) {
  %a = call <4 x i32> @llvm.arm.pure.v4i32(<4 x i32> %v, i8 200, i32 7)
  %b = call {i32, i64} @llvm.arm.old.f32()
  call void @llvm.arm.reads()
  call void @llvm.arm.partly()
  %r = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  ret float %r
}
declare <4 x i32> @llvm.arm.pure.v4i32(<4 x i32>, i8 immarg, i32) #0
declare {i32, i64} @llvm.arm.old.f32() readnone
declare void @llvm.arm.reads() memory(read)
declare void @llvm.arm.partly() memory(none, argmem: write)
attributes #0 = { nounwind memory(none) }`
	var got []byte
	if err := translate(t, "in.ll", text, func(_ *llvmir.File, f *mir.Function) { got = mirtext.Append(got, f) }); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`= G_INTRINSIC intrinsic\(@llvm.arm.pure\), %.*, -56, %`,
		`\(s32\), %\S+\(s64\) = G_INTRINSIC intrinsic\(@llvm.arm.old.f32\)`,
		`G_INTRINSIC_W_SIDE_EFFECTS intrinsic\(@llvm.arm.reads\)`,
		`G_INTRINSIC_W_SIDE_EFFECTS intrinsic\(@llvm.arm.partly\)`,
		`contract G_FMAD`,
	} {
		if !regexp.MustCompile(want).Match(got) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}
