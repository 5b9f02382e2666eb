package intrinsics_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/intrinsics"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

const sound = `
[[intrinsic]]
match = "(intrinsic:s32 step, s32:$x, imm:$n)"
does = ["(fadd:$y $x, (sitofp $n))", "(select (fcmp olt, $y, 0), (lshr $y, $n), (sext (extract:s8 $x, 8)))"]
[[intrinsic]]
match = "(intrinsic:v4s32 lanes, v8s16:$a, v4s32:$b)"
lane = "i"
let = { j = "2 * i" }
does = "(add (vecreduce_add (zext:v2s32 (extract_subvector:v2s16 $a, $j))), (intrinsic step, (extract_vector_elt $b, $i), 4))"
[[intrinsic]]
match = "(intrinsic_w_side_effects:s32 update, p0:$p, s32:$v, imm:$o)"
ordering = "seq_cst"
does = "(atomicrmw_xchg $p, (umin (load $p), $v))"
`

// A damaged meaning is an error, is refused, or gives a value of the right type. It never panics.
func TestDamagedMeanings(t *testing.T) {
	r, word := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`\$?\w+`)
	places := word.FindAllStringIndex(sound, -1)
	var opcodes []string
	for name := range new(mir.Machine).OpNames() {
		opcodes = append(opcodes, strings.ToLower(strings.TrimPrefix(name, "G_")))
	}
	ran := 0
	for range 8 * *calls {
		at, from := places[r.IntN(len(places))], places[r.IntN(len(places))]
		with := sound[from[0]:from[1]]
		if sound[at[0]-1] == '(' {
			with = opcodes[r.IntN(len(opcodes))]
		}
		text := "format = 1\nname = 'toy'\n" + sound[:at[0]] + with + sound[at[1]:]
		target, _ := td.LoadFS(fstest.MapFS{td.RootFile: {Data: []byte(text)}}, ".")
		if p, err := selector.Compile(target); err == nil {
			m := tooling.Of(p).Meanings()
			for _, in := range m.Intrinsics {
				ran += runDamaged(t, m, in, text)
			}
		}
	}
	if ran < *calls/2 {
		t.Errorf("only %d meanings ran", ran)
	}
}

func runDamaged(t *testing.T, m *compiled.Meanings, meaning *compiled.Intrinsic, text string) (ran int) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%v in %s of\n%s", r, meaning.Name, text)
		}
	}()
	side := semantics.NewWorld(m.Machine).NewSide()
	side.Other = func(s *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool) {
		return intrinsics.Apply(m.Intrinsics, s, in)
	}
	in := &semantics.Instr{Op: mir.GIntrinsic, Results: []mir.Type{meaning.Result}, Operands: []semantics.Operand{{Name: meaning.Name}}}
	for _, p := range meaning.Params {
		in.Operands = append(in.Operands, semantics.Operand{Value: side.Input("x", p.Type, true)})
	}
	refused := semantics.Catch(func() {
		if v := side.Apply(in)[0]; side.Bits(v).Width != meaning.Result.Bits() {
			t.Errorf("%s gives another type in\n%s", meaning.Name, text)
		}
	})
	if refused == nil {
		ran = 1
	}
	return ran
}
