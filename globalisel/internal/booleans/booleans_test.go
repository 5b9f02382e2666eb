package booleans_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	pass "github.com/tblgen/tblgen/globalisel/internal/booleans"
	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var seeds = flag.Uint64("seeds", 30, "how many random functions each machine gets")

// machine stands for the rules of a target whose vectors have from 128 to widest bits.
type machine struct {
	widest   int
	maskBits int // of the narrowest vector that works with masks, or 0
	maskLane int // and the narrowest lane
	extends  bool
}

var machines = map[string]machine{
	"narrow": {widest: 128}, "wide": {widest: 256},
	"some masks": {widest: 512, maskBits: 512, maskLane: 32}, "masks": {widest: 512, maskBits: 128, maskLane: 8, extends: true},
}

func (m machine) holds(t mir.Type) bool {
	return t.IsVector() && slices.Contains([]int{8, 16, 32, 64}, t.Elem().Bits()) && t.Bits() >= 128 && t.Bits() <= m.widest && t.Bits()&(t.Bits()-1) == 0
}

func (m machine) masks(t mir.Type) bool {
	return m.maskBits != 0 && m.holds(t) && t.Bits() >= m.maskBits && t.Elem().Bits() >= m.maskLane
}

func (m machine) selects(op mir.Opcode, types [mir.PointerVar]mir.Type) bool {
	x, y := types[0], types[1]
	if y.IsBooleans() {
		x, y = y, x
	}
	switch {
	case !x.IsBooleans() && op == mir.GSignBits:
		return m.holds(y) && y.Elem() != mir.S16 && y.Bits() <= 256
	case !x.IsBooleans() && (op == mir.GMaskedLoad || op == mir.GMaskedStore):
		return m.widest > 128 && m.holds(x) && x.Elem().Bits() >= 32 && x.Bits() <= 256
	case !x.IsBooleans():
		return m.holds(x) || m.holds(y)
	case m.maskBits == 0 || x.Lanes() > m.widest/m.maskLane || x.Lanes()&(x.Lanes()-1) != 0:
		return false
	}
	switch op {
	case mir.GAnd:
		return true
	case mir.GBitcast, mir.GLoad, mir.GStore:
		return !y.IsVector() && (x.Lanes() >= 16 || x.Lanes() == 8 && m.extends)
	case mir.GIcmp, mir.GSelect, mir.GMaskedLoad, mir.GMaskedStore:
		return m.masks(y)
	}
	return op == mir.GSext && m.extends && m.masks(y)
}

// instructions returns those of f that are in a block.
func instructions(f *mir.Function) (list []mir.InstrID) {
	for id := range f.Instrs {
		if f.Instrs[id].Block != 0 {
			list = append(list, mir.InstrID(id))
		}
	}
	return list
}

func hasBooleans(f *mir.Function, id mir.InstrID) bool {
	return slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return f.Regs[o.Reg()].Type.IsBooleans() })
}

func TestRewrittenCodeComputesTheSame(t *testing.T) {
	byLane := []mir.Opcode{mir.GUaddo, mir.GUnmergeValues, mir.GBuildVector, mir.GMaskedLoad, mir.GMaskedStore}
	for i, name := range slices.Sorted(maps.Keys(machines)) {
		t.Run(name, func(t *testing.T) {
			var p pass.Pass
			m, compared, masks := machines[name], 0, 0
			for seed := range *seeds {
				compared += mirtest.Check(t, generate(seed<<2|uint64(i)), nil, func(f *mir.Function) error {
					err := p.Run(f, m.selects)
					for _, id := range instructions(f) {
						if op := f.Instrs[id].Op; hasBooleans(f, id) && !slices.Contains(byLane, op) {
							if masks++; m.maskBits == 0 {
								t.Errorf("seed %d leaves a %s of booleans", seed, f.OpName(op))
							}
						}
					}
					return err
				})
			}
			if compared < int(*seeds)*mirtest.Runs/2 || m.maskBits != 0 && masks == 0 {
				t.Errorf("%d runs were compared, with %d instructions on masks", compared, masks)
			}
		})
	}
}

// Where no rule takes them, masked accesses, G_SIGN_BITS and lane-wide booleans are done lane by lane.
func TestLanesComputeTheSame(t *testing.T) {
	compared := 0
	for seed := range *seeds / 2 {
		compared += mirtest.Check(t, generate(seed), nil, func(f *mir.Function) error {
			if seed%2 == 0 {
				if err := new(pass.Pass).Run(f, machines["wide"].selects); err != nil {
					return err
				}
			}
			return new(scalarize.Pass).Run(f)
		})
	}
	if compared < int(*seeds)*mirtest.Runs/4 {
		t.Errorf("only %d runs were compared", compared)
	}
}

// builder writes a function of one block, on vectors of eight lanes.
type builder struct {
	cursor.Cursor
	pointer mir.Reg
}

func newBuilder() *builder {
	b := &builder{Cursor: cursor.Cursor{F: new(mir.Function)}}
	b.F.Reset(&mir.Machine{PointerBits: 64}, "f")
	b.Block = b.F.NewBlock(0)
	b.pointer = b.Constant(pointer, 8)
	return b
}

func (b *builder) load(width int) mir.Reg {
	return b.Load(mir.Vector(8, mir.Scalar(width)), b.pointer, 1)
}

func (b *builder) compare(width int) mir.Reg {
	return b.Value(mir.GIcmp, booleans(8), mir.IntEQ.Operand(), b.load(width).Use(), b.load(width).Use())
}

func (b *builder) choose(cond mir.Reg) {
	b.Store(b.Select(cond, b.load(32), b.load(32)), b.pointer, 1)
}

func (b *builder) and(x, y mir.Reg) mir.Reg { return b.Binary(mir.GAnd, x, y) }

func TestFewestConversions(t *testing.T) {
	for name, c := range map[string]struct {
		want  int
		build func(*builder)
	}{
		"one width":     {0, func(b *builder) { b.choose(b.and(b.compare(32), b.compare(32))) }},
		"after logic":   {1, func(b *builder) { b.choose(b.and(b.compare(16), b.compare(16))) }},
		"the odd one":   {1, func(b *builder) { b.choose(b.and(b.and(b.compare(16), b.compare(32)), b.compare(32))) }},
		"from its user": {0, func(b *builder) { b.choose(b.Load(booleans(8), b.pointer, 1)) }},
		"two groups": {1, func(b *builder) {
			b.choose(b.and(b.and(b.compare(16), b.compare(16)), b.and(b.compare(32), b.compare(32))))
		}},
		"shared": {1, func(b *builder) {
			x := b.compare(16)
			b.choose(x)
			b.choose(x)
		}},
	} {
		b, got := newBuilder(), 0
		c.build(b)
		if err := new(pass.Pass).Run(b.F, machines["wide"].selects); err != nil {
			t.Fatal(err)
		}
		for _, id := range instructions(b.F) {
			if b.F.Machine.Props().Of(b.F.Instrs[id].Op)&(mir.Widens|mir.Narrows) != 0 && b.F.Regs[b.F.Ops(id)[0].Index].Type.IsVector() {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%s: %d conversions, not %d", name, got, c.want)
		}
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	none := func(mir.Opcode, [mir.PointerVar]mir.Type) bool { return false }
	b := newBuilder()
	b.choose(b.compare(32))
	if size := len(b.F.Instrs); new(pass.Pass).Run(b.F, none) != nil || len(b.F.Instrs) != size {
		t.Error("a target without rules for vectors had its function changed")
	}
	b = newBuilder()
	b.Store(b.load(32), b.pointer, 1)
	var p pass.Pass
	if n := testing.AllocsPerRun(5, func() { _ = p.Run(b.F, nil) }); n > 0 {
		t.Errorf("%v allocations for a function without booleans", n)
	}
}

func TestCallsPassWideLanes(t *testing.T) {
	b := newBuilder()
	f, result := b.F, b.F.NewReg(booleans(4), 0, 0)
	f.Results = []mir.Passed{{Type: booleans(4)}}
	call := b.Instr(mir.GCall, 1, result.Def(), f.NewCall(mir.Call{Flags: mir.Tail}, mir.Arg{}, mir.Arg{}), b.pointer.Use(), b.compare(32).Use())
	ret := b.Instr(mir.GReturn, 0, f.NewCall(mir.Call{}, mir.Arg{}), result.Use())
	if err := new(pass.Pass).Run(f, machines["masks"].selects); err != nil {
		t.Fatal(err)
	}
	got := []mir.Type{f.Results[0].Type, f.Regs[f.Ops(call)[0].Index].Type, f.Regs[f.Ops(call)[3].Index].Type}
	if want := []mir.Type{mir.Vector(4, mir.S32), mir.Vector(4, mir.S32), mir.Vector(8, mir.S16)}; !slices.Equal(got, want) {
		t.Errorf("the types are %v, not %v", got, want)
	}
	if f.Instrs[call].Next != ret || f.Ops(ret)[1].Index != f.Ops(call)[0].Index {
		t.Error("the call is no longer a tail call")
	}
}
