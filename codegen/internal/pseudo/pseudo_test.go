package pseudo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen/internal/pseudo"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

const description = `
format = 1
name = "toy"
pointer_size = 32
register = [
  { for = { n = "0..3" }, name = "b{n}", size = 8 },
  { for = { n = "0..3" }, name = "r{n}", size = 32, subs = { low = "b{n}" } },
  { name = "status", size = 32, flags = "z" },
]
subregs = { low = { size = 8 } }
classes = { byte = { size = 8, registers = "b0..3" }, int = { size = 32, registers = "r0..3" } }
banks = { gpr = { rank = 0, classes = ["byte", "int"] } }
immediates = { small = { size = 8 } }
enums = { way = { up = 0, down = 1 } }
fragment = [{ name = "addr", match = "int:$base", emit = ["$base", 0] }]
bases = { op = { properties = "effects" }, end = { properties = "terminator" } }
instruction = [
  { extends = "op", name = "SB", ins = "byte:$v, addr:$p" },
  { extends = "op", name = "TEST", ins = "int:$a, small:$i", defs = "status" },
  { extends = "end", name = "J", ins = "block:$to" },
  { extends = "end", name = "JR", ins = "int:$to" },
  { extends = "end", name = "JIF", ins = "block:$to, way:$w, status:$f" },
  { name = "RET", properties = "return" },

  { extends = "op", name = "NOTHING", expands = [] },
  { extends = "op", name = "POKE", ins = "addr:$p, int:$v", defs = "status", expands = ["(SB (EXTRACT_SUBREG $v, low), $p)", "(TEST $v, 255)"] },
  { extends = "op", name = "PICK", outs = "int:$d", ins = "int:$a, int:$b, status:$f", expands = [
    "(JIF taken, down, $f)", "(COPY $d, $a)", "(J done)", "taken:", "(COPY $d, $b)", "done:",
  ] },
  { extends = "op", name = "SPIN", ins = "small:$n", defs = "status", expands.n.1 = ["top:", "(JIF top, up, status)"], expands.n.2 = ["(SPIN1)", "(SPIN1)"] },
  { extends = "op", name = "SPIN1", defs = "status", expands = ["top:", "(TEST r0, 0)", "(JIF top, up, status)"] },
  { extends = "end", name = "JNZ", ins = "int:$a, block:$to", defs = "status", expands = ["(JIF $to, up, status)", "(TEST $a, 0)", "(JIF $to, down, status)"] },
  { name = "LEAVE", properties = "return", expands = ["(COPY b0, b0)", "(RET)"], defs = "r0" },
]
`

func read(t *testing.T, body string) *mir.Function {
	t.Helper()
	target, err := td.Load(llvmtest.Write(t, "target.toml", description))
	if err != nil {
		t.Fatal(err)
	}
	program, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	file, err := mirtext.Parse("f.mir", "---\nname: f\nbody: |\n  bb.0:\n    "+strings.ReplaceAll(body, "; ", "\n    ")+"\n...\n")
	if err != nil {
		t.Fatal(err)
	}
	var e mirtext.Editor
	f := new(mir.Function)
	if _, err = e.Open(file, 0); err == nil {
		err = e.Read(program.Target().Machine(), f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// show writes each block as its number, its instructions and its successors. Implicit registers are in brackets.
func show(t *testing.T, f *mir.Function) string {
	t.Helper()
	var words []string
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		words = append(words, fmt.Sprint(b, ":"))
		var last mir.InstrID
		for id := f.Blocks[b].First; id != 0; last, id = id, f.Instrs[id].Next {
			if f.Instrs[id].Block != b || f.Instrs[id].Prev != last {
				t.Errorf("instruction %d is badly linked", id)
			}
			words = append(words, f.OpName(f.Instrs[id].Op))
			for _, o := range f.Ops(id) {
				word := fmt.Sprint(o.Imm + int64(o.Index))
				if o.Kind == mir.KindPhys {
					word = f.Machine.Registers[o.Index].Name + strings.Repeat("=", int(o.Flags&mir.Def))
				}
				if o.Flags&mir.Implicit != 0 {
					word = "(" + word + ")"
				}
				words = append(words, word)
			}
		}
		if words = append(words, fmt.Sprint(f.Successors(b))); f.Blocks[b].Last != last {
			t.Errorf("block %d is badly linked", b)
		}
	}
	return strings.Join(words, " ")
}

func TestExpansions(t *testing.T) {
	for body, want := range map[string]string{
		"NOTHING":                      "1: []",
		"NOTHING; RET":                 "1: RET []",
		"POKE $r1, 8, $r2; NOTHING":    "1: SB b2 r1 8 TEST r2 -1 (status=) []",
		"LEAVE implicit $r1":           "1: RET (r1) []",
		"$r0 = PICK $r0, $r1; RET":     "1: JIF 2 1 (status) J 3 [2 3] 2: COPY r0= r1 [3] 3: RET []",
		"$r1 = PICK $r0, $r1; RET":     "1: JIF 2 1 (status) [2 4] 4: COPY r1= r0 J 3 [3] 2: [3] 3: RET []",
		"SPIN 1; NOTHING; TEST $r0, 1": "1: [2] 2: JIF 2 0 (status) [2 3] 3: TEST r0 1 []",
		"SPIN 2; RET":                  "1: [2] 2: TEST r0 0 (status=) JIF 2 0 (status) [2 3] 3: TEST r0 0 (status=) JIF 3 0 (status) [3 4] 4: RET []",

		"successors: %bb.1, %bb.2; JNZ $r0, %bb.2\n  bb.1:; RET\n  bb.2:; RET": "1: JIF 3 0 (status) [3 4] 4: TEST r0 0 (status=) JIF 3 1 (status) [3 2] 2: RET [] 3: RET []",
		"successors: %bb.2, %bb.1; SPIN 1; JR $r0\n  bb.1:; RET\n  bb.2:; RET": "1: [4] 4: JIF 4 0 (status) [4 5] 5: JR r0 [2 3] 3: RET [] 2: RET []",
	} {
		f := read(t, body)
		if err := pseudo.Expand(f); err != nil {
			t.Error(err)
		} else if got := show(t, f); got != want {
			t.Errorf("%s becomes\n%s, not\n%s", body, got, want)
		}
	}
}

func TestAValueWithNoExpansion(t *testing.T) {
	if err := pseudo.Expand(read(t, "SPIN 3")); err == nil || !strings.Contains(err.Error(), "SPIN has no expansion for the value 3") {
		t.Errorf("got %v", err)
	}
}

// Were the rest of a block moved at each split, this would take minutes.
func TestManySplitsOfOneBlock(t *testing.T) {
	const n = 100_000
	f := read(t, strings.Repeat("SPIN1; ", n)+"RET")
	if err := pseudo.Expand(f); err != nil || len(f.Blocks) != n+3 {
		t.Errorf("got %d blocks and %v", len(f.Blocks), err)
	}
}
