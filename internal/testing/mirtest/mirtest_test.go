package mirtest

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
)

var seeds = flag.Uint64("seeds", 100, "how many random functions to try")

func TestMostRunsCanBeCompared(t *testing.T) {
	var compared, values, poison int
	for seed := range *seeds {
		text := Generate(seed, int(seed%80))
		if text != Generate(seed, int(seed%80)) {
			t.Fatalf("seed %d gives two functions", seed)
		}
		compared += Check(t, text, []*mir.Machine{nil, x86.Target.Machine()}[seed%2], func(*mir.Function) error { return nil })
		p, err := Load(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		for r, i := rand.New(rand.NewPCG(seed, 0)), 0; i < 4; i++ {
			result, err := p.Run("f", Arguments(r, p.Functions["f"].Function))
			if err != nil || result.Registers["$rax"].Lanes[0].Poison {
				t.Fatalf("seed %d returns poison or fails: %v\n%s", seed, err, text)
			}
			for _, e := range result.Trace {
				if values++; e.Values[0].Lanes[0].Poison {
					poison++
				}
			}
		}
	}
	runs := Runs * int(*seeds)
	t.Logf("%d of %d runs compared; %d of %d values are poison", compared, runs, poison, values)
	if compared < runs*9/10 || poison > values/8 || poison == 0 {
		t.Error("too little can be compared, or nothing is poison")
	}
}

func TestWrongPassesAreCaught(t *testing.T) {
	for _, c := range []struct {
		from, to string
		right    bool
	}{
		{"G_ASHR", "G_LSHR", false}, {"= G_ADD", "= nsw G_ADD", false}, {"= G_ZEXT ", "= G_ANYEXT ", false},
		{"(sgt)", "(sge)", false}, {"volatile load", "load", false}, {"G_SREM", "G_UREM", false},
		{"G_FSUB", "G_FADD", false}, {"G_ATOMICRMW_ADD", "G_ATOMICRMW_SUB", false},
		{"nsw ", "", true}, {"exact ", "", true}, {"nnan ", "", true}, {"G_ANYEXT", "G_SEXT", true},
	} {
		caught := false
		for seed := uint64(0); seed < 60 && !caught; seed++ {
			if text := Generate(seed, 40); strings.Contains(text, c.from) {
				after := strings.ReplaceAll(text, c.from, c.to)
				if _, err := Load(after, nil); err != nil {
					t.Fatal(err)
				}
				_, err := Refines(text, after, nil)
				caught = err != nil
			}
		}
		if caught == c.right {
			t.Errorf("%q to %q: caught is %v", c.from, c.to, caught)
		}
	}
}

func TestBackwardEdgesOfBothKinds(t *testing.T) {
	edges := map[bool]int{} // backward edges, by whether their target dominates their source
	for seed := range uint64(50) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		g.shape(10)
		for from, b := range g.blocks {
			if to := b.succs; len(to) == 2 && to[1] <= from {
				for from > to[1] {
					from = g.blocks[from].dominator
				}
				edges[from == to[1]]++
			}
		}
	}
	if edges[true] < 10 || edges[false] < 10 {
		t.Errorf("%d backward edges close a natural loop, and %d do not", edges[true], edges[false])
	}
}

func TestALargeFunction(t *testing.T) {
	if n := Check(t, Generate(1, 3000), nil, func(*mir.Function) error { return nil }); n == 0 {
		t.Error("no run was compared")
	}
}
