package vector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
	"github.com/tblgen/tblgen/targets/x86"
)

func TestVectorsOfAnyLength(t *testing.T) {
	vectortest.Suite{Cases: func(vectortest.Level) (cases []vectortest.Case) {
		for _, n := range []int{2, 3, 6, 16} {
			fill := strings.NewReplacer("N", fmt.Sprint(n), "V", fmt.Sprintf("<%d x i32>", n), "W", fmt.Sprintf("<%d x i16>", n), "; ", "\n").Replace
			for _, c := range []struct {
				result, body, declares string
				splits                 bool // bank mapping alone can do it
			}{
				{"V", "%c = icmp sgt V %a, %b; %x = add V %a, splat (i32 5); %r = select <N x i1> %c, V %x, V %b", "", true},
				{"V", "%x = trunc V %a to W; %y = sdiv W %x, splat (i16 -7); %r = sext W %y to V", "", false},
				{"V", "%d = or V %b, splat (i32 1); %r = urem V %a, %d", "", false},
				{"V", "%r = shufflevector V %a, V %b, <N x i32> splat (i32 N)", "", true},
				{"i32", "%r = call i32 @llvm.vector.reduce.add.vNi32(V %a)", "declare i32 @llvm.vector.reduce.add.vNi32(V)", false},
			} {
				cases = append(cases, vectortest.Case{
					Inputs: []string{fill("V"), fill("V")}, Body: fill(c.body), Result: fill(c.result), Declares: fill(c.declares), Direct: c.splits && n == 16,
				})
			}
		}
		return cases
	}}.Run(t)
}

func TestWideVectorsMapToParts(t *testing.T) {
	for cpu, size := range map[string]int{"x86-64": 128, "sandybridge": 128, "x86-64-v3": 256, "x86-64-v4": 512} {
		b, wide := mir.NewBuilder(x86.Target.Machine(), "f"), mir.Vector(16, mir.S32)
		p := b.Argument(mir.Pointer(0, 64), "rdi")
		v := b.Load(wide, p)
		sum := b.Binary(mir.GAdd, v, v)
		b.Store(sum, p)
		b.Target("RET", mir.Imm(0))
		f, err := b.Finish()
		if err != nil {
			t.Fatal(err)
		}
		if f.Features, err = f.Machine.CPU(cpu); err != nil {
			t.Fatal(err)
		}
		if err := globalisel.NewSelector(x86.Target).MapBanks(f); err != nil {
			t.Fatal(err)
		}
		var got, want string
		for _, r := range f.Remarks {
			if f.Instrs[r.Instr].Op == mir.GAdd {
				got += r.Text + "\n"
			}
		}
		for start := 0; start < wide.Bits() && size < wide.Bits(); start += size {
			want += fmt.Sprintf("part %d of %s(<16 x s32>): start %d, mask size %d, bank vecr\n", start/size, f.RegName(sum), start, size)
		}
		if got != want {
			t.Errorf("on %s, the sum has the parts\n%snot\n%s", cpu, got, want)
		}
	}
}
