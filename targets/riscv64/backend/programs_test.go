package backend_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var rv = compiletest.RISCV64

// TestLoopsOfReservations compares the orderings of each loop with llc's. It also demands what the ISA manual does for
// a loop to succeed in the end: from LR to SC, a few instructions that are neither accesses nor backward jumps.
func TestLoopsOfReservations(t *testing.T) {
	rv.Need(t)
	var ir strings.Builder
	n := 0
	for _, width := range []string{"i32", "i64"} {
		for _, o := range []string{"monotonic", "acquire", "release", "acq_rel", "seq_cst"} {
			for _, body := range []string{"atomicrmw nand ptr %p, T %v " + o, "cmpxchg ptr %p, T %v, T 5 " + o + " monotonic", "cmpxchg ptr %p, T %v, T 5 " + o + " acquire"} {
				n++
				fmt.Fprintf(&ir, "define void @f%d(ptr %%p, %s %%v) {\n%%r = %s\nret void\n}\n", n, width, strings.ReplaceAll(body, "T", width))
			}
		}
	}
	ours, err := rv.Text(ir.String(), compile.Options{Form: compile.Assembly})
	if err != nil {
		t.Fatal(err)
	}
	theirs := rv.PlainLlc(t, llvmtest.Write(t, "in.ll", ir.String()), "-o", "-")
	mnemonics := regexp.MustCompile(`\b(lr|sc)\.[wd][.\w]*`)
	if got, want := mnemonics.FindAllString(ours, -1), mnemonics.FindAllString(theirs, -1); !slices.Equal(got, want) || len(got) != 2*n {
		t.Errorf("got\n%s\nnot\n%s", got, want)
	}
	if loops := regexp.MustCompile(`\tlr\..*\n(\t(and|xori|bne) .*\n|\.L\S+:\n){1,4}\tsc\..*\n\tbne `).FindAllString(ours, -1); len(loops) != n {
		t.Errorf("only %d of %d loops are in one piece:\n%s", len(loops), n, ours)
	}
}

// TestFarBranches runs a function with a branch over each of several long stretches of code, and a loop round them.
func TestFarBranches(t *testing.T) {
	rv.Need(t)
	var ir strings.Builder
	ir.WriteString("@cell = global i64 0\ndefine i32 @main() {\nentry:\nbr label %b0\nb0:\n%i = phi i32 [0, %entry], [%next, %b2]\n")
	for i, fences := range []int{300, 90_000} { // a sequentially consistent store is three instructions
		fmt.Fprintf(&ir, "%%c%d = icmp eq i32 %%i, %[1]d\nbr i1 %%c%[1]d, label %%b%d, label %%long%[1]d\nlong%[1]d:\n", i, i+1)
		fmt.Fprintf(&ir, "%%old%d = load volatile i64, ptr @cell\n%%new%[1]d = add i64 %%old%[1]d, %d\n", i, 1+9*i)
		ir.WriteString(strings.Repeat(fmt.Sprintf("store atomic volatile i64 %%new%d, ptr @cell seq_cst, align 8\n", i), fences+100))
		fmt.Fprintf(&ir, "br label %%b%d\nb%[1]d:\n", i+1)
	}
	ir.WriteString("%next = add i32 %i, 1\n%more = icmp ult i32 %next, 3\nbr i1 %more, label %b0, label %end\n" +
		"end:\n%sum = load i64, ptr @cell\n%wrong = icmp ne i64 %sum, 22\n%status = zext i1 %wrong to i32\nret i32 %status\n}\n")
	text, err := rv.Text(ir.String(), compile.Options{Form: compile.Assembly})
	if err != nil || !strings.Contains(text, ", .+8\n\tj ") || !strings.Contains(text, ", .+12\n\tjump ") {
		t.Fatalf("some form of branch is missing: %v", err)
	}
	rv.Output(t, llvmtest.Write(t, "far.s", text))
	rv.Output(t, rv.Compile(t, llvmtest.Write(t, "far.ll", ir.String()), compile.Options{}))
}

// TestMaskedAtomics runs the pseudo-instructions for parts of a word, which only MIR from llc selects.
func TestMaskedAtomics(t *testing.T) {
	rv.Need(t)
	b, err := rv.Backend(machine)
	if err != nil {
		t.Fatal(err)
	}
	module := &mir.Module{Globals: []mir.Global{{}}}
	generator, assembler := codegen.NewGenerator(b), codegen.NewAssembler(b.Encoder)
	a0, _ := machine.Register("x10")
	var pieces []*codegen.Piece
	for _, d := range machine.Instrs {
		name, masked := strings.CutPrefix(strings.TrimSuffix(d.Name, "32"), "PseudoMasked")
		if !masked {
			continue
		}
		f := new(mir.Function)
		f.Reset(machine, name)
		f.Global, f.Mapped, f.Selected = mir.GlobalID(len(module.Globals)), true, true
		module.Globals = append(module.Globals, mir.Global{Name: name, Kind: mir.Procedure, Defined: true})
		c := cursor.Cursor{F: f, Block: f.NewBlock(0)}
		var operands []mir.Operand
		for _, od := range d.Outs {
			operands = append(operands, mir.Operand{Kind: mir.KindReg, Flags: mir.Def | mir.EarlyClobber, Index: uint32(f.NewReg(0, 0, od.Class))})
		}
		for i, od := range d.Ins[:len(d.Ins)-1] {
			from, _ := machine.Register(fmt.Sprint("x", 10+i))
			r := f.NewReg(0, 0, od.Class)
			c.Instr(mir.Copy, 1, r.Def(), from.Operand(0))
			operands = append(operands, r.Use())
		}
		c.Instr(machine.Opcode(d.Name), len(d.Outs), append(operands, mir.Imm(int64(mir.SeqCst)))...)
		c.Instr(mir.Copy, 1, a0.Operand(mir.Def), operands[0].Reg().Use())
		c.Instr(machine.Opcode("PseudoRET"), 0, a0.Operand(mir.Implicit))
		if err := errors.Join(generator.Allocate(f), generator.Finish(f)); err != nil {
			t.Fatal(err)
		}
		piece, err := assembler.Assemble(module, f)
		if err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, piece)
	}
	var object strings.Builder
	if err := codegen.WriteObject(&object, b.Encoder, module, pieces); err != nil {
		t.Fatal(err)
	}
	driver := llvmtest.Write(t, "masked.c", llvmtest.Read(t, "testdata/masked.c"))
	if out := rv.Output(t, driver, llvmtest.Write(t, "masked.o", object.String())); out != "done\n" {
		t.Error(out)
	}
}
