package predicates_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/predicates"
	"github.com/tblgen/tblgen/targets/x86"
)

const text = `---
name: f
body: |
  bb.0:
    %0:_(p0) = COPY $rdi
    %1:_(s32) = G_LOAD %0 :: (load acquire (s32))
    %2:_(s32) = G_LOAD %0 :: (volatile load (s8))
    %3:_(s32) = G_CONSTANT i32 -1
    %4:_(s32) = G_CONSTANT i32 0
    %5:_(s32) = nsw G_ADD %1, %3
    %6:_(s32) = G_ADD %4, %2
    %7:_(s32) = G_ADD %2, %4
    %8:_(s1) = G_ICMP intpred(slt), %5, %6
    %9:_(s32) = G_FCONSTANT float 2.0
    %10:_(s32) = G_FMUL %1, %9
    %11:_(s128) = G_CONSTANT i128 18446744073709551616
    %12:_(s128) = G_ADD %11, %11
    %13:_(<2 x s32>) = G_BUILD_VECTOR %1, %2
    %14:_(<2 x s32>) = G_SHUFFLE_VECTOR %13, %13, shufflemask(1, 0)
    %15:_(s32) = G_SEXT_INREG %1, 8
    G_STORE %7, %0 :: (store (s16))
    G_FENCE 5, 1
    G_TRAP
...
`

func read(t *testing.T) *mir.Function {
	var editor mirtext.Editor
	f := new(mir.Function)
	file, err := mirtext.Parse("f.mir", text)
	if err == nil {
		_, err = editor.Open(file, 0)
	}
	if err == nil {
		err = editor.Read(x86.Target.Machine(), f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWhereConditionsHold(t *testing.T) {
	f := read(t)
	for _, c := range []struct {
		op            mir.Opcode
		names, source string
		want          []int // the places of the instructions in the block
	}{
		{mir.GLoad, "", "isAcquireOrStronger(root)", []int{1}},
		{mir.GLoad, "p", "isAnyExtLoad(root) && isVolatile(root) && bits(p) == 64", []int{2}},
		{mir.GConstant, "c", "isMask(c) && popcount(c) == 32", []int{3}},
		{mir.GAdd, "", `hasFlag(root, "nsw")`, []int{5}},
		{mir.GAdd, "_ imm:c", "true", []int{5, 7}},
		{mir.GAdd, "_ imm:c", "1 % c == 0", []int{5}},
		{mir.GAdd, "imm:c", "c == 0", []int{6}},
		{mir.GIcmp, "p x", `p == "slt" && hasOneUse(x)`, []int{8}},
		{mir.GFmul, "_ fimm:c", "c == 2.0", []int{10}},
		{mir.GFmul, "_ imm:c", "true", nil},
		{mir.GBuildVector, "a b c", "true", nil},
		{mir.GShuffleVector, "_ _ m", "isReverse(m)", []int{14}},
		{mir.GSextInreg, "_ n", "n == 8", []int{15}},
		{mir.GStore, "v", "isTruncStore(root) && bits(v) == 32", []int{16}},
		{mir.GFence, "", `ordering(root) == "release" && hasFeature("sse2")`, []int{17}},
	} {
		condition, err := predicates.Compile(f.Machine, c.op, c.source, strings.Fields(c.names)...)
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for place, id := 0, f.Blocks[f.Entry].First; id != 0; place, id = place+1, f.Instrs[id].Next {
			if condition.Holds(f, id) {
				got = append(got, place)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s of %s holds at %v, want %v", c.source, c.names, got, c.want)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for _, c := range []struct {
		op                  mir.Opcode
		names, source, want string
	}{
		{mir.Copy, "", "true", "needs a generic opcode"},
		{mir.FirstUnknown, "", "true", "needs a generic opcode"},
		{mir.GUnmergeValues, "", "true", "fixed number of results"},
		{mir.GAdd, "a b c", "true", "can name 2 operands of G_ADD, not 3"},
		{mir.GBuildVector, strings.Repeat("_ ", 300), "true", "can name 254 operands"},
		{mir.GAdd, "a a", "true", "is taken"},
		{mir.GAdd, "$a", "true", "is no name"},
		{mir.GAdd, "s32:a", "true", "must be a name"},
		{mir.GSextInreg, "x imm:n", "true", "write only n"},
		{mir.GAdd, "a", "a > 0", "condition:1:1: a is not known until the program runs"},
		{mir.GAdd, "", "isVolatile(root)", "condition:1:12: isVolatile takes a memory access"},
		{mir.GStore, "", "bits(root) == 8", "condition:1:6: bits takes a value in a register"},
		{mir.GAdd, "", "(", "condition:1:"},
	} {
		_, err := predicates.Compile(x86.Target.Machine(), c.op, c.source, strings.Fields(c.names)...)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s of %s gives %v, want %q", c.source, c.names, err, c.want)
		}
	}
}
