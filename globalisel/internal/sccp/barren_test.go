package sccp

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

// TestBarrenMeansNothingToFind also requires that what the solver has been through is nearly always known to be barren.
func TestBarrenMeansNothingToFind(t *testing.T) {
	var p Pass
	solved, barren := 0, 0
	for seed := range *seeds {
		f, err := tangle(seed)
		if err != nil {
			t.Fatal(err)
		}
		for changed := true; changed; {
			before := string(mirtext.Append(nil, f))
			p.f, p.props, p.fold = f, f.Machine.Props(), identities
			p.order.Compute(f)
			said := p.isBarren()
			if said {
				p.removeDead()
				before = string(mirtext.Append(nil, f))
			}
			folded := !foldable(f)
			p.Run(f, identities)
			if changed = before != string(mirtext.Append(nil, f)); said && folded && changed {
				t.Fatalf("seed %d: this is not barren:\n%s", seed, before)
			} else if !changed && said {
				barren++
			}
		}
		solved++
	}
	if t.Logf("%d of %d are barren once solved", barren, solved); barren < solved*9/10 {
		t.Error("that is too few")
	}
}

// foldable reports whether a combine would still find something to do.
func foldable(f *mir.Function) bool {
	var p Pass
	p.f = f
	for id := range mir.InstrID(len(f.Instrs)) {
		if f.Instrs[id].Block == 0 || f.Instrs[id].NumDefs != 1 || f.Instrs[id].NumMems != 0 || f.Instrs[id].Op == mir.GPhi {
			continue
		}
		registers, constants := 0, 0
		for _, o := range f.Ops(id)[1:] {
			if o.Kind == mir.KindReg {
				if registers++; p.literal(o.Reg()) != nil {
					constants++
				}
			}
		}
		if _, folds := identities(f, id); folds || registers > 0 && registers == constants {
			return true
		}
	}
	return false
}
