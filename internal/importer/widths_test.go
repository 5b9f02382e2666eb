package importer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// lanes is a second bank, of vectors whose lowest 16 and 32 bits are registers too.
const lanes = `
let Namespace = "Toy" in {
  def low16 : SubRegIndex<16>;
  def low32 : SubRegIndex<32>;
  def Half0 : Register<"half0">;
  let SubRegs = [Half0], SubRegIndices = [low16] in def Single0 : Register<"single0">;
  let SubRegs = [Single0], SubRegIndices = [low32] in def Quad0 : Register<"quad0">;
}
def Halves : RegisterClass<"Toy", [f16], 16, (add Half0)>;
def Singles : RegisterClass<"Toy", [f32], 32, (add Single0)>;
def Quads : RegisterClass<"Toy", [v4i32], 128, (add Quad0)>;
def ROOT16 : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs Halves:$d);
  let InOperandList = (ins Halves:$a);
  let Pattern = [(set f16:$d, (fsqrt f16:$a))];
}
`

func TestNarrowValuesNeedNoRulesOfTheAuthors(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "toy")
	if result := mustImport(t, toy(t, lanes), Options{Dir: dir}); result.Warnings.Len() > 0 {
		t.Fatal(&result.Warnings)
	}
	target, err := td.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	program, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	file, err := mirtext.Parse("f.mir", `---
name: f
legalized: true
body: |
  bb.0:
    %0:_(p0) = COPY $r1
    %1:_(s32) = G_PTRTOINT %0(p0)
    %2:_(s16) = G_TRUNC %1(s32)
    %3:_(s16) = G_FSQRT %2
    %4:_(s32) = G_ANYEXT %3(s16)
    %5:_(p0) = G_INTTOPTR %4(s32)
    $r1 = COPY %5(p0)
...
`)
	if err != nil {
		t.Fatal(err)
	}
	pieces, err := pipeline.Run(program.Target(), file, pipeline.Options{}, new(pipeline.Stats))
	if err != nil {
		t.Fatal(err)
	}
	// The value goes into the other bank and back by a register of 32 bits.
	selected := strings.Join(pieces, "")
	for _, want := range []string{":singles = COPY", ":halves = ROOT16", ":singles = INSERT_SUBREG"} {
		if !strings.Contains(selected, want) {
			t.Errorf("no %q in:\n%s", want, selected)
		}
	}
}
