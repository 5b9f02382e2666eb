package globalisel_test

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

func TestNoAllocationOnceWarm(t *testing.T) {
	sum := llvmtest.Read(t, "../examples/sum.mir")
	file, err := mirtext.Parse("in.mir", sum+strings.Replace(sum, "G_ADD %item", "G_FADD %item", 1))
	if err != nil {
		t.Fatal(err)
	}
	var editor mirtext.Editor
	var f mir.Function
	s := globalisel.NewSelector(x86.Target)
	for _, s.Mode = range []globalisel.Mode{globalisel.Greedy, globalisel.Fast} {
		for i := range file.Len() {
			read := func() {
				if _, err = editor.Open(file, i); err == nil {
					err = editor.Read(x86.Target.Machine(), &f)
				}
			}
			reading := testing.AllocsPerRun(10, read)
			both := testing.AllocsPerRun(10, func() {
				if read(); err == nil {
					err = s.Select(&f)
				}
			})
			if err != nil || both != reading {
				t.Errorf("selecting function %d allocates %v times (%v)", i, both-reading, err)
			}
		}
	}
}

func TestBuilderReportsMistakes(t *testing.T) {
	for message, build := range map[string]func(*mir.Builder){
		"must be s32":   func(b *mir.Builder) { b.Binary(mir.GAdd, b.Constant(mir.S32, 1), b.Constant(mir.S64, 1)) },
		"no register":   func(b *mir.Builder) { b.Argument(mir.S32, "r99") },
		"never defined": func(b *mir.Builder) { b.Result(b.NewReg(mir.S32), "eax") },
		"not exist":     func(b *mir.Builder) { b.Jump(7); b.SetBlock(b.NewBlock()) },
	} {
		b := mir.NewBuilder(x86.Target.Machine(), "f")
		build(b)
		b.Instr(mir.GTrap)
		if _, err := b.Finish(); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, not %q", err, message)
		}
	}
}

func TestVerifierChecksTargetInstructions(t *testing.T) {
	for body, message := range map[string]string{
		"%1:gr8 = SETCCr 4, implicit $eflags":                 "holds no value",
		"%1:gr32 = ADD32rr %0, %0":                            "implicit operand $eflags",
		"%1:gr64 = ADD64rr %0, %0, implicit-def dead $eflags": "must be in gr64",
		"%1:gr32 = COPY %0.sub_32bit":                         "every member",
	} {
		file, err := mirtext.Parse("in.mir", "name: f\nbody: |\n  bb.0:\n    %0:gr32 = COPY $edi\n    "+body+"\n...\n")
		var editor mirtext.Editor
		var f mir.Function
		if err == nil {
			_, err = editor.Open(file, 0)
		}
		if err == nil {
			err = editor.Read(x86.Target.Machine(), &f)
		}
		if f.Selected = true; err == nil {
			err = new(mir.Verifier).Verify(&f)
		}
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s gives %v, not %q", body, err, message)
		}
	}
}
