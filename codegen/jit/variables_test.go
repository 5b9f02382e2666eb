//go:build linux && amd64

package jit_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

var tangles = flag.Int("tangles", 600, "how many random functions TestVariablesInRandomControlFlow runs")

// A tangle is a function whose blocks branch anywhere, so that many are irreducible or have blocks that nothing reaches.
// It returns a hash of its variables once it has passed tangleSteps blocks.
type tangle struct {
	variables int
	blocks    []tangleBlock
}

type tangleBlock struct {
	sets            []tangleSet
	tested          int // a variable, whose bit 2 chooses; or -1, to jump to then
	then, otherwise int
}

// tangleSet is to = x, or with a factor, to = x*factor + y.
type tangleSet struct {
	to, x, y int
	factor   int64
}

const tangleSteps = 40

func newTangle(r *rand.Rand) tangle {
	g := tangle{1 + r.IntN(18), make([]tangleBlock, 1+r.IntN(12))}
	for i := range g.blocks {
		block := tangleBlock{nil, r.IntN(g.variables+1) - 1, r.IntN(len(g.blocks)), r.IntN(len(g.blocks))}
		for range r.IntN(5) {
			block.sets = append(block.sets, tangleSet{r.IntN(g.variables), r.IntN(g.variables), r.IntN(g.variables), max(0, r.Int64N(12)-4)})
		}
		g.blocks[i] = block
	}
	return g
}

func (g tangle) interpret(seed int64) (hash int64) {
	v := make([]int64, g.variables)
	for i := range v {
		v[i] = seed + int64(i)
	}
	block := g.blocks[0]
	for range tangleSteps {
		for _, s := range block.sets {
			if s.factor == 0 {
				v[s.to] = v[s.x]
			} else {
				v[s.to] = v[s.x]*s.factor + v[s.y]
			}
		}
		if block.tested < 0 || v[block.tested]&4 != 0 {
			block = g.blocks[block.then]
		} else {
			block = g.blocks[block.otherwise]
		}
	}
	for _, x := range v {
		hash = hash*31 + x
	}
	return hash
}

func (g tangle) build(r *rand.Rand) (*mir.Function, error) {
	b, word := mir.NewBuilder(x86.Target.Machine(), "tangle"), []mir.Passed{{Type: mir.S64}}
	seed := b.Arguments(mir.Prototype{Arguments: word, Results: word})[0]
	number := func(n int64) mir.Reg { return b.Constant(mir.S64, n) }
	v, steps := make([]mir.Var, g.variables), b.NewVariable(mir.S64)
	for i := range v {
		v[i] = b.NewVariable(mir.S64)
		b.Set(v[i], b.Binary(mir.GAdd, seed, number(int64(i))))
	}
	b.Set(steps, number(0))
	exit, ids := b.NewBlock(), make([]mir.BlockID, len(g.blocks))
	for _, i := range r.Perm(len(ids)) {
		ids[i] = b.NewBlock()
	}
	b.Jump(ids[0])
	b.SetBlock(exit)
	hash := number(0)
	for _, x := range v {
		hash = b.Binary(mir.GAdd, b.Binary(mir.GMul, hash, number(31)), b.Get(x))
	}
	b.Return(hash)
	for _, i := range r.Perm(len(ids)) {
		block, rest := g.blocks[i], b.NewBlock()
		b.SetBlock(ids[i])
		for _, s := range block.sets {
			x := b.Get(v[s.x])
			if s.factor != 0 {
				x = b.Binary(mir.GAdd, b.Binary(mir.GMul, x, number(s.factor)), b.Get(v[s.y]))
			}
			b.Set(v[s.to], x)
		}
		b.Set(steps, b.Binary(mir.GAdd, b.Get(steps), number(1)))
		b.Branch(b.Compare(mir.IntEQ, b.Get(steps), number(tangleSteps)), exit, rest)
		if b.SetBlock(rest); block.tested < 0 {
			b.Jump(ids[block.then])
		} else {
			b.Branch(b.Compare(mir.IntNE, b.Binary(mir.GAnd, b.Get(v[block.tested]), number(4)), number(0)), ids[block.then], ids[block.otherwise])
		}
	}
	return b.Finish()
}

func TestVariablesInRandomControlFlow(t *testing.T) {
	compiler := must(jit.NewCompiler(x86.Target, must(backend.New(x86.Target.Machine())), jit.Options{Combines: combines.Target, Verify: true}))
	for seed := range uint64(*tangles) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := newTangle(r)
		f, err := g.build(r)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		program, err := compiler.Compile(nil, f)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		run := must(jit.Func[func(int64) (int64, error)](program, "tangle"))
		for range 4 {
			x := r.Int64()
			if got, err := run(x); err != nil || got != g.interpret(x) {
				t.Fatalf("seed %d: tangle(%d) is %d, %v, and not %d", seed, x, got, err, g.interpret(x))
			}
		}
		if err := program.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
