package expand_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/internal/expand"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

// The two kinds of machine: one like x86, and one like RISC-V.
func roomy(_ mir.Opcode, t mir.Type) bool { return t.Bits() <= 128 }

func spare(op mir.Opcode, t mir.Type) bool {
	return (t.Bits() == 32 || t.Bits() == 64) && op != mir.GAtomicCmpxchgWithSuccess
}

var machines = []func(mir.Opcode, mir.Type) bool{roomy, spare}

// load reads a function from lines that ";" separates. It returns $r and $s.
func load(t *testing.T, format string, args ...any) *interp.Program {
	t.Helper()
	body := strings.ReplaceAll(fmt.Sprintf(format, args...)+"; RET implicit $r, implicit $s", "; ", "\n    ")
	p, err := interp.Load("---\nname: f\nbody: |\n  bb.0:\n    "+body+"\n...\n", nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, body)
	}
	return p
}

// apply expands the first instruction with an opcode, and verifies the result. What is declined must stay as it was.
func apply(t *testing.T, p *interp.Program, name string, legal func(mir.Opcode, mir.Type) bool) bool {
	t.Helper()
	f := p.Functions["f"].Function
	id := mir.InstrID(slices.IndexFunc(f.Instrs[1:], func(in mir.Instr) bool { return f.OpName(in.Op) == name }) + 1)
	before := len(f.Instrs)
	done := expand.Expand(f, id, legal)
	if removed := f.Instrs[id].Block == 0; done != removed || !done && len(f.Instrs) != before {
		t.Fatalf("Expand gives %v for %s, having removed it: %v, and added %d instructions", done, name, removed, len(f.Instrs)-before)
	}
	if err := new(mir.Verifier).Verify(f); err != nil {
		t.Fatal(err)
	}
	return done
}

func run(t *testing.T, p *interp.Program, args interp.Registers) *interp.Result {
	t.Helper()
	result, err := p.Run("f", args)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// contents returns the start of @g.
func contents(t *testing.T, r *interp.Result, size int) string {
	t.Helper()
	bytes, err := r.Memory.Read(r.Memory.Address("g"), size)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(bytes)
}
