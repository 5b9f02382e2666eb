package regalloc_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen/internal/regalloc"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

func text(f *mir.Function) string {
	_, body, _ := strings.Cut(string(mirtext.Append(nil, f)), "body:")
	return body
}

func (g *maker) argument(name string) mir.Reg {
	return g.value(mir.Copy, g.m.ClassOf(g.reg(name)), g.reg(name).Operand(0))
}

func (g *maker) binary(op string, x, y mir.Reg) mir.Reg {
	return g.value(g.op(op), g.f.Regs[x].Class, x.Use(), y.Use())
}

func (g *maker) finish(r mir.Reg) {
	to := g.reg(g.results[0])
	g.add(mir.Copy, to.Operand(mir.Def), r.Use())
	g.add(g.op(g.ret), to.Operand(mir.Implicit))
}

func (g *maker) plainCall() {
	g.add(g.op("CALL64pcrel32"), mir.Imm(0), mir.Operand{Kind: mir.KindClobbers})
}

// branchOn ends the present block, on x86.
func (g *maker) branchOn(x mir.Reg, then, otherwise mir.BlockID) {
	g.add(g.op("TEST64rr"), x.Use(), x.Use(), g.reg("eflags").Operand(mir.Implicit|mir.Def))
	g.add(g.op("JCC_1"), then.Operand(), mir.Imm(4), g.reg("eflags").Operand(mir.Implicit))
	g.add(g.op("JMP_1"), otherwise.Operand())
	g.f.SetSuccessors(g.block, then, otherwise)
}

// added allocates the function, and counts the copies, stores and loads in some blocks, or in all.
func (g *maker) added(t *testing.T, o regalloc.Options, blocks ...mir.BlockID) (counts [3]int) {
	t.Helper()
	if err := new(bench).allocate(g.target, g.f, o); err != nil {
		t.Fatal(err)
	}
	for _, id := range instrs(g.f) {
		in := &g.f.Instrs[id]
		if i := slices.Index([]mir.Opcode{mir.Copy, mir.Spill, mir.Reload}, in.Op); i >= 0 && (blocks == nil || slices.Contains(blocks, in.Block)) {
			counts[i]++
		}
	}
	return counts
}

func (g *maker) expect(t *testing.T, want [3]int, blocks ...mir.BlockID) {
	t.Helper()
	if got := g.added(t, regalloc.Options{}, blocks...); got != want {
		t.Errorf("%v copies, stores and loads, want %v:%s", got, want, text(g.f))
	}
}

func TestSwapsOperandsToSaveACopy(t *testing.T) {
	g := onX86.start(0)
	x, y := g.argument("rdi"), g.argument("rax")
	g.finish(g.binary("SUB64rr", g.binary("ADD64rr", x, y), x))
	g.expect(t, [3]int{})
}

func TestReadsZeroFromItsRegister(t *testing.T) {
	g := onRISCV.start(0)
	g.finish(g.binary("SUB", g.argument("x0"), g.argument("x10")))
	g.expect(t, [3]int{})
}

func TestKeepsAValueAcrossACallInAPreservedRegister(t *testing.T) {
	g := onX86.start(0)
	x := g.argument("rdi")
	g.plainCall()
	g.finish(x)
	g.expect(t, [3]int{2, 0, 0})
}

func TestMakesAConstantAgain(t *testing.T) {
	g := onX86.start(0)
	c := g.value(g.op("MOV64ri"), g.m.Class("gr64"), mir.Imm(1<<40))
	g.plainCall()
	g.finish(c)
	g.expect(t, [3]int{})
}

// hotLoop adds a loop that subtracts values, with the given code on a cold path inside, and returns its hot blocks.
func (g *maker) hotLoop(values []mir.Reg, cold func()) (sum mir.Reg, hot []mir.BlockID) {
	f, before := g.f, g.block
	top := f.NewBlock(before)
	aside := f.NewBlock(top)
	bottom := f.NewBlock(aside)
	exit := f.NewBlock(bottom)
	f.SetSuccessors(before, top)
	g.block, sum = top, g.fresh(f.Regs[values[0]].Class)
	next := g.value(mir.Phi, f.Regs[sum].Class, values[0].Use(), before.Operand(), sum.Use(), bottom.Operand())
	g.branchOn(next, aside, bottom)
	g.block, f.Blocks[aside].Cold = aside, true
	cold()
	f.SetSuccessors(aside, bottom)
	g.block = bottom
	for _, v := range values[1:] {
		next = g.binary("SUB64rr", next, v)
	}
	g.add(mir.Copy, sum.Def(), next.Use())
	g.branchOn(sum, top, exit)
	g.block = exit
	return sum, []mir.BlockID{top, bottom}
}

func (g *maker) several(n int, from mir.Reg) (values []mir.Reg) {
	for i := range n {
		values = append(values, g.value(g.op("IMUL64rri32"), g.m.Class("gr64"), from.Use(), mir.Imm(int64(i))))
	}
	return values
}

func TestAColdCallLeavesTheHotPathAlone(t *testing.T) {
	g := onX86.start(0)
	sum, hot := g.hotLoop(g.several(12, g.argument("rdi")), g.plainCall)
	g.finish(sum)
	g.expect(t, [3]int{}, hot...)
}

func TestEachLoopHasTheRegistersToItself(t *testing.T) {
	g := onX86.start(0)
	x := g.argument("rdi")
	first, second := g.several(12, x), g.several(12, x)
	p, hot := g.hotLoop(first, func() {})
	q, more := g.hotLoop(second, func() {})
	for _, v := range first[1:] {
		p = g.binary("SUB64rr", p, v)
	}
	g.finish(g.binary("SUB64rr", p, q))
	g.expect(t, [3]int{}, append(hot, more...)...)
}

func TestSlots(t *testing.T) {
	for _, test := range []struct {
		class, op string
		traits    mir.Traits
		sizes     []int
	}{
		{"fr32", "SQRTSSr", 0, []int{4}},
		{"fr64", "SQRTSDr", 0, []int{8}},
		{"rfp80", "CHS_Fp80", 0, []int{16}},
		{"fr64", "SQRTSDr", mir.CallsReturnsTwice, []int{8, 8, 8}},
	} {
		g := onX86.start(0)
		g.f.Traits = test.traits
		v := g.value(mir.ImplicitDef, g.m.Class(test.class))
		for range 3 {
			v = g.value(g.op(test.op), g.m.Class(test.class), v.Use())
			g.plainCall()
		}
		g.value(g.op(test.op), g.m.Class(test.class), v.Use())
		g.add(g.op(g.ret))
		counts := g.added(t, regalloc.Options{})
		var sizes []int
		for _, s := range g.f.Stack {
			sizes = append(sizes, s.Size)
		}
		if counts != [3]int{0, 3, 3} || !slices.Equal(sizes, test.sizes) {
			t.Errorf("%s: slots of %v bytes, want %v:%s", test.class, sizes, test.sizes, text(g.f))
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, build := range map[string]func(g *maker, x, y mir.Reg){
		"more registers than there are": func(g *maker, x, y mir.Reg) { g.finish(g.binary("SUB64rr", x, y)) },
		"not selected":                  func(g *maker, x, y mir.Reg) { g.value(mir.GAdd, g.m.Class("gr64"), x.Use(), y.Use()) },
		"not defined":                   func(g *maker, _, _ mir.Reg) { g.finish(g.fresh(g.m.Class("gr64"))) },
		"upper part": func(g *maker, x, _ mir.Reg) {
			g.value(mir.Copy, g.m.Class("gr8"), mir.Operand{Kind: mir.KindReg, Index: uint32(x), Sub: g.m.SubReg("sub_8bit_hi")})
		},
		"must be undefined": func(g *maker, x, y mir.Reg) {
			g.value(mir.InsertSubreg, g.m.Class("gr64"), x.Use(), y.Use(), mir.Operand{Kind: mir.KindSubReg, Sub: g.m.SubReg("sub_8bit")})
		},
	} {
		g := onX86.start(0)
		values := g.several(2, g.argument("rax"))
		build(g, values[0], values[1])
		if err := new(bench).allocate(onX86, g.f, regalloc.Options{Reserved: onX86.allBut([]string{"rax"})}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

// crowd returns a function in which n values are live through all of n branches, nested as loops or in a row.
func crowd(n int, nested bool) *mir.Function {
	g := onX86.start(0)
	f, x := g.f, g.argument("rdi")
	values := g.several(n, x)
	first := f.NewBlock(g.block)
	f.SetSuccessors(g.block, first)
	for b := first; b < first+mir.BlockID(2*n); b++ {
		g.block = b
		next := f.NewBlock(b)
		switch i := int(b - first); {
		case nested && i >= n:
			g.branchOn(x, first+mir.BlockID(2*n-1-i), next)
		case !nested && i%2 == 0:
			g.branchOn(values[i/2], next+1, next)
		default:
			g.plainCall()
			f.SetSuccessors(b, next)
		}
	}
	g.block++
	for _, v := range values {
		x = g.binary("ADD64rr", x, v)
	}
	g.finish(x)
	return f
}

func TestHugeFunctions(t *testing.T) {
	var b bench
	for _, nested := range []bool{false, true} {
		// Enough to use up what the searches for live ranges may spend.
		if err := b.allocate(onX86, crowd(700, nested), regalloc.Options{}); err != nil {
			t.Fatal(err)
		}
		f := crowd(40000, nested)
		b.graph.Compute(f)
		start := time.Now()
		if err := b.Run(f, &b.graph, regalloc.Options{Jump: onX86.op("JMP_1")}); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start); took > 20*time.Second { // a quadratic pass takes minutes
			t.Errorf("40,000 values across 80,000 blocks took %v", took)
		} else {
			t.Log(took)
		}
	}
}
