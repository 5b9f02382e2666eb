package combines_test

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// randomPattern writes a tree of the opcodes whose bits can be known, and of some whose bits must not be.
func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		return [...]string{"$_", "$_", "imm:$_"}[r.IntN(3)]
	}
	forms := strings.Split("and # #,or # #,xor # #,add # #,sub # #,mul # #,udiv # #,urem # #,umin # #,umax # #,smin # #,smax # #,"+
		"shl # #,lshr # #,ashr # #,select $_ # #,zext #,sext #,anyext #,trunc #,sext_inreg # $_,freeze #,ctpop #,ctlz #,cttz #", ",")
	words := strings.Fields(forms[r.IntN(len(forms))])
	for i, word := range words {
		if word == "#" {
			words[i] = randomPattern(r, r.IntN(depth))
		}
	}
	return "(" + words[0] + " " + strings.Join(words[1:], ", ") + ")"
}

func TestKnownBitsHold(t *testing.T) {
	t.Parallel()
	r, claims := rand.New(rand.NewPCG(5, 6)), 0
	for seed := range uint64(12000 * *effort) {
		p, err := model.ParsePattern(diag.NewText("match", randomPattern(r, 3)))
		if err != nil {
			t.Fatal(err)
		}
		s := &subject{library: standard(t), rule: new(model.Rule), match: p}
		if f := s.build(seed, widths[r.IntN(len(widths))]); f != nil {
			claims += checkKnownBits(t, r, &comparison{subject: s, before: f, hints: []int64{1, 255}})
		}
	}
	if t.Logf("%d values with known bits", claims); claims < 50_000 {
		t.Error("that is too few")
	}
}

// checkKnownBits runs a function a few times, and returns how many computed values had some bit known.
func checkKnownBits(t *testing.T, r *rand.Rand, c *comparison) (claims int) {
	t.Helper()
	f := c.before
	regs, m := make([]arith.Value, len(f.Regs)), table.Match{Func: f}
	for n := range int64(8) {
		for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
			if reg := f.Ops(id)[0].Reg(); f.Instrs[id].Op == mir.GLoad {
				c.inputs = append(c.inputs, reg)
				regs[reg] = c.draw(r, f.Regs[reg].Type.Bits())
			}
		}
		if run(f, regs, -n%2).undefined {
			continue
		}
		for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
			reg := f.Ops(id)[0].Reg()
			m.Begin(id)
			zeros, ones, signs := m.Fact(table.FactKnownZeros, 0), m.Fact(table.FactKnownOnes, 0), int(m.Fact(table.FactSignBits, 0))
			if regs[reg].Poison || zeros == 0 && ones == 0 && signs == 1 {
				continue
			}
			w := f.Regs[reg].Type.Bits()
			v := mir.SignExtend(int64(regs[reg].Lo), min(w, 64))
			if w > 64 || v&zeros != 0 || ^v&ones != 0 || signs < 1 || signs > bits.LeadingZeros64(uint64(v^v>>63))-(64-w) {
				t.Fatalf("%s is %#x, but has the zeros %#x, the ones %#x and %d sign bits in\n%s", f.RegName(reg), v, zeros, ones, signs, text(f))
			}
			claims += int(table.Int(f.Instrs[id].Op != mir.GConstant))
		}
	}
	return claims
}

// TestKnownBitsOfPromises covers the definitions that the random patterns lack.
func TestKnownBitsOfPromises(t *testing.T) {
	for op, want := range map[mir.Opcode][3]int64{
		mir.GZextload: {-256, 0, 24}, mir.GSextload: {0, 0, 25}, mir.GLoad: {0, 0, 1},
		mir.GAssertZext: {-256, 1, 24}, mir.GAssertSext: {0, 1, 25}, mir.Copy: {0, 1, 1}, mir.GFreeze: {0, 0, 1},
	} {
		in := newInstance(&subject{library: standard(t)}, 0, 32)
		odd, r := in.Binary(mir.GOr, in.input(mir.S32), in.Constant(mir.S32, 1)), in.NewReg(mir.S32)
		switch op {
		case mir.GZextload, mir.GSextload, mir.GLoad:
			in.Access(op, access(mir.MemLoad, mir.S8), r.Def(), in.address.Use())
		case mir.GAssertZext, mir.GAssertSext:
			in.Instr(op, r.Def(), odd.Use(), mir.Imm(8))
		default:
			in.Instr(op, r.Def(), odd.Use())
		}
		m := table.Match{Func: in.finish(r, mir.S32)}
		m.Begin(m.Func.Regs[r].Def)
		if got := [3]int64{m.Fact(table.FactKnownZeros, 0), m.Fact(table.FactKnownOnes, 0), m.Fact(table.FactSignBits, 0)}; got != want {
			t.Errorf("%s has the zeros, ones and sign bits %v, not %v", m.Func.OpName(op), got, want)
		}
	}
}
