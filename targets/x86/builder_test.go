package x86_test

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/targets/x86"
)

// TestBuiltFunctionRuns builds "grow x by half until it reaches a global limit" with the Go API, and runs it.
func TestBuiltFunctionRuns(t *testing.T) {
	b := mir.NewBuilder(x86.Target.Machine(), "grow")
	entry, loop, done := b.Block(), b.NewBlock(), b.NewBlock()
	start, slot := b.Argument(mir.S64, "xmm0"), b.Alloca(8, 8)
	limit := b.Load(mir.S64, b.Global(mir.Symbol{Name: "@limit"}))
	b.Jump(loop)

	b.SetBlock(loop)
	next := b.NewReg(mir.S64)
	x := b.Value(mir.GPhi, mir.S64, start.Use(), entry.Operand(), next.Use(), loop.Operand())
	b.Instr(mir.GFmul, next.Def(), x.Use(), b.Float(mir.S64, 1.5).Use())
	b.Store(next, slot)
	b.Branch(b.Compare(mir.FloatOLT, next, limit), loop, done)

	b.SetBlock(done)
	b.Target("RET", mir.Imm(0), b.Result(b.Load(mir.S64, slot), "xmm0"))
	f, err := b.Finish()
	if err == nil {
		err = globalisel.NewSelector(x86.Target).Select(f)
	}
	if err != nil {
		t.Fatal(err)
	}
	const module = "--- |\n  @limit = external global double\n  define void @grow() { ret void }\n...\n"
	main := llvmtest.Write(t, "main.c", `#include <stdio.h>
double limit = 5, grow(double);
int main(void) { printf("%g", grow(2)); }`)
	if got := llvmtest.Run(t, llvmtest.Link(t, main, llvmtest.Finish(t, string(mirtext.Append([]byte(module), f))))); got != "6.75" {
		t.Errorf("grow(2) is %s, not 6.75", got)
	}
}
