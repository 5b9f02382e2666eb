package does_test

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

func programOf(t *testing.T, path string) *selector.Program {
	t.Helper()
	target, err := td.Load(path, targets.Sources)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// operandsOf returns variables for an instruction's registers and addresses, and a valid number for each immediate.
func operandsOf(m *does.Machine, w *semantics.World, op mir.Opcode) (list []does.Operand) {
	for _, p := range m.Instr(op).Operands {
		o := does.Operand{Value: w.Input(p.Name, mir.S64, false), Whole: p.Fragment != ""}
		switch {
		case p.Enum != nil:
			o.Value = w.Scalar(w.Int(64, p.Enum.Values[0].Value))
		case p.Number:
			o.Value = w.Scalar(w.Int(64, 2))
		case p.Class != 0:
			o.Value = w.Input(p.Name, mir.Scalar(p.Bits), false)
		case p.Fixed != 0:
			o.Value = w.Input(p.Name, mir.Vector(len(m.Target.Flags[p.Fixed]), mir.S1), false)
		}
		list = append(append(list, o), make([]does.Operand, p.Count-1)...)
	}
	return list
}

func TestEveryMeaningRuns(t *testing.T) {
	for _, name := range []string{"x86", "riscv64"} {
		m := does.New(tooling.Of(programOf(t, "../../../targets/"+name)).Meanings())
		for _, in := range m.Instrs {
			if len(in.Does)+len(in.Sets) == 0 {
				continue
			}
			op, w := m.Machine.Opcode(in.Name), semantics.NewWorld(m.Machine)
			s := w.NewSide()
			var results []semantics.Value
			if refused := semantics.Catch(func() { results = m.Run(s, op, operandsOf(m, w, op)) }); refused != nil {
				t.Errorf("%s: %v", in.Name, refused)
				continue
			}
			for i, p := range in.Results {
				if p.Class != 0 && results[i].Type.Bits() != p.Bits {
					t.Errorf("%s gives %s in a class of %d bits", in.Name, results[i].Type, p.Bits)
				}
			}
			for _, a := range s.Accesses {
				if a.Address != nil && a.When.Is(1) && in.MemBits != 0 && int(a.Bits) != (in.MemBits+7)&^7 {
					t.Errorf("%s accesses %d bits, and the selector takes it to access %d", in.Name, a.Bits, in.MemBits)
				}
			}
		}
	}
}
