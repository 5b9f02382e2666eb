package mir_test

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
)

var bare = &mir.Machine{Name: "bare", PointerBits: 64}

// diamond leaves the builder in the block where two arms join. Each arm defines a value.
func diamond(b *mir.Builder, inLeft func(mir.Reg)) (left, right mir.Edge) {
	left.From, right.From = b.NewBlock(), b.NewBlock()
	join := b.NewBlock()
	b.Branch(b.Constant(mir.S1, 1), left.From, right.From)
	for _, arm := range []*mir.Edge{&left, &right} {
		b.SetBlock(arm.From)
		if arm.Value = b.Constant(mir.S64, 1); arm == &left && inLeft != nil {
			inLeft(arm.Value)
		}
		b.Jump(join)
	}
	b.SetBlock(join)
	return left, right
}

func TestBuilderMistakes(t *testing.T) {
	for want, build := range map[string]func(*mir.Builder){
		"not defined on every path to this use": func(b *mir.Builder) {
			left, _ := diamond(b, nil)
			b.Binary(mir.GAdd, left.Value, left.Value)
		},
		"%1 is not defined on every path": func(b *mir.Builder) {
			left, _ := diamond(b, nil)
			b.Set(b.NewVariable(mir.S64), left.Value)
		},
		"%4 is not defined on every path": func(b *mir.Builder) {
			v, got := b.NewVariable(mir.S64), mir.Reg(0)
			b.Set(v, b.Constant(mir.S64, 1))
			diamond(b, func(mir.Reg) { got = b.Get(v) })
			b.Binary(mir.GAdd, got, got)
		},
		"through the block that it comes from": func(b *mir.Builder) {
			left, right := diamond(b, nil)
			b.Phi(left, mir.Edge{Value: left.Value, From: right.From})
		},
		"no value for its predecessor, block 3": func(b *mir.Builder) { left, _ := diamond(b, nil); b.Phi(left, left) },
		"has 3 values":                          func(b *mir.Builder) { left, right := diamond(b, nil); b.Phi(left, right, left) },
		"is no predecessor": func(b *mir.Builder) {
			left, right := diamond(b, nil)
			b.Phi(left, right, mir.Edge{Value: left.Value, From: 1})
		},
		"a phi must come before": func(b *mir.Builder) {
			left, right := diamond(b, nil)
			b.Constant(mir.S8, 0)
			b.Phi(left, right)
		},
		"a phi needs a value":        func(b *mir.Builder) { b.Phi() },
		"block 2 has no terminator":  func(b *mir.Builder) { b.NewBlock() },
		"block 1 has no terminator":  func(b *mir.Builder) { b.Constant(mir.S8, 0); b.SetBlock(b.NewBlock()) },
		"G_RETURN follows the end":   func(b *mir.Builder) { b.Return() },
		"G_CONSTANT follows the end": func(b *mir.Builder) { b.Jump(b.NewBlock()); b.Constant(mir.S8, 0) },
		"COPY follows the end": func(b *mir.Builder) {
			one := b.Constant(mir.S8, 1)
			b.Return()
			b.Set(b.NewVariable(mir.S8), one)
		},
		"branches to the entry block": func(b *mir.Builder) { b.Jump(b.Block()); b.SetBlock(b.NewBlock()) },
		"block 9 does not exist":      func(b *mir.Builder) { b.Jump(9); b.SetBlock(b.NewBlock()) },
		"variable 7 does not exist":   func(b *mir.Builder) { b.Set(7, b.Get(7)) },
		"cannot be set to s8":         func(b *mir.Builder) { b.Set(b.NewVariable(mir.S64), b.Constant(mir.S8, 1)) },
		"variable 1 is not set":       func(b *mir.Builder) { b.Get(b.NewVariable(mir.S8)) },
		"is not set on every path": func(b *mir.Builder) {
			v := b.NewVariable(mir.S64)
			diamond(b, func(r mir.Reg) { b.Set(v, r) })
			b.Get(v)
		},
		"is no register":          func(b *mir.Builder) { b.Binary(mir.GAdd, 50, 0) },
		"constant that does not":  func(b *mir.Builder) { b.Value(mir.GFconstant, mir.S64, mir.Operand{Kind: mir.KindFloat, Index: 9}) },
		"predicate that does not": func(b *mir.Builder) { x := b.Constant(mir.S8, 1); b.Compare(99, x, x) },
		"alignment 3":             func(b *mir.Builder) { b.Alloca(4, 3) },
	} {
		b := mir.NewBuilder(bare, "f")
		build(b)
		b.Return()
		if _, err := b.Finish(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestFinishedFunctionIsLeftAlone(t *testing.T) {
	b := mir.NewBuilder(bare, "f")
	b.Instr(mir.GTrap)
	f, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	b.SetBlock(b.NewBlock())
	b.Arguments(mir.Prototype{Results: []mir.Passed{{Type: mir.S8}}})
	b.Return(b.Constant(mir.S8, 1))
	if _, err := b.Finish(); err == nil || len(f.Instrs)+len(f.Blocks)+len(f.Regs)+len(f.Results) != 5 {
		t.Errorf("a second Finish gave %v, and left %+v", err, f)
	}
}

func TestLongFunctionNeedsLittleStackAndFewPhis(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 10))
	const diamonds = 20000
	b := mir.NewBuilder(bare, "f")
	fixed, changed, unread := b.NewVariable(mir.S64), b.NewVariable(mir.S64), b.NewVariable(mir.S64)
	b.Set(fixed, b.Constant(mir.S64, 0))
	b.Set(changed, b.Get(fixed))
	for range diamonds {
		diamond(b, func(r mir.Reg) { b.Set(changed, r); b.Set(unread, r) })
	}
	b.Binary(mir.GAdd, b.Get(fixed), b.Get(changed))
	b.Return()
	f, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	phis := 0
	for _, in := range f.Instrs {
		if in.Op == mir.GPhi {
			phis++
		}
	}
	if err := new(mir.Verifier).Verify(f); err != nil || phis != diamonds {
		t.Errorf("%d phis for %d diamonds: %v", phis, diamonds, err)
	}
}
