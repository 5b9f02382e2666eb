package expr_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/tblgen/tblgen/frontend/expr"
)

var (
	trees     = flag.Int("trees", 2000, "how many random trees to compare with math/big")
	firstTree = flag.Int("first-tree", 0, "the seed of the first random tree")
)

func newGenerator(seed int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 8)), track: seed%2 == 1}
	g.env = expr.Param(0, pick(g.IntN(2) == 0, recordType, reflect.PointerTo(recordType)))
	return g
}

func expect(x term, r *record) (v number, fault outcome) {
	defer func() {
		if p := recover(); p != nil {
			var ok bool
			if fault, ok = p.(outcome); !ok {
				panic(p)
			}
		}
	}()
	return x.eval(r), outcome{}
}

// agree runs a term on random records, and counts the outcomes by their faults.
func agree(t *testing.T, label string, g *generator, x term, records int, seen map[expr.FaultKind]int) {
	t.Helper()
	label = fmt.Sprintf("%s, tracking %v, large %v: %s", label, g.track, g.large, x.text)
	c, err := compile(t, g.IntN(4)/3, x.node, expr.Options{TrackOverflow: g.track})
	if err != nil {
		t.Errorf("%s: %v", label, err)
		return
	}
	defer func() { _ = c.Close() }()
	if _, err := c.Direct("f"); err != nil && !g.calls {
		t.Errorf("%s: %v", label, err)
	}
	for range records {
		r := g.record()
		want, fault := expect(x, r)
		out := run(t, c, r)
		got := read(reflect.NewAt(x.node.Type(), unsafe.Pointer(&out)).Elem())
		seen[fault.Fault]++
		switch {
		case fault.Fault != 0 || out.Fault != 0:
			if out == fault {
				continue
			}
		case want.i != nil && got.i.Cmp(want.i) == 0:
			continue
		case want.i == nil && (math.Float64bits(got.f) == math.Float64bits(want.f) || math.IsNaN(got.f) && math.IsNaN(want.f)):
			continue
		}
		t.Errorf("%s\ngot  %v %v %+v\nwant %v %v %+v\nfor  %+v", label, got.i, got.f, out, want.i, want.f, fault, *r)
		return
	}
}

func TestRandomTreesAgreeWithBig(t *testing.T) {
	seen := map[expr.FaultKind]int{}
	for seed := *firstTree; seed < *firstTree+*trees; seed++ {
		g := newGenerator(seed)
		g.large, g.fields = g.IntN(8) == 0, []int{floatFields + g.IntN(numberFields-floatFields)}
		for range g.IntN(3) {
			g.fields = append(g.fields, g.IntN(numberFields))
		}
		x := pick(g.IntN(4) == 0, g.condition, g.number)(1 + g.IntN(4))
		if g.large {
			x = g.let(fixed(expr.Big(power(100)), number{i: power(100)}), x)
		}
		agree(t, fmt.Sprint("seed ", seed), g, x, 16, seen)
	}
	t.Log(seen)
	for kind := range expr.Overflow + 1 {
		if seen[kind] == 0 && *trees >= 1000 && !t.Failed() {
			t.Errorf("no run ended with %v", kind)
		}
	}
}

// A random tree seldom brings two extremes together.
func TestEachOperationOnEachType(t *testing.T) {
	for field := range numberFields {
		for k := range 2 * len(operations) {
			g := newGenerator(k)
			g.fields = []int{field}
			x, y := g.element(field), g.element(field)
			for x.text == y.text {
				y = g.element(field)
			}
			if z := g.binary(operations[k/2], x, y); z.typ != nil {
				agree(t, "", g, z, 200, map[expr.FaultKind]int{})
			} else if field >= floatFields || operations[k/2].float != nil {
				t.Errorf("%s: %v", z.text, z.node.Err())
			}
		}
	}
}
