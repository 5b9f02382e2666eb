package backend_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/compiletest"
	"github.com/tblgen/tblgen/internal/llvmtest"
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
