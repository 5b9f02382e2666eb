package regalloc_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/codegen/internal/regalloc"
	"github.com/tblgen/tblgen/codegen/internal/regcheck"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
)

var seeds = flag.Uint64("seeds", 300, "how many random functions to allocate for each set of registers")

// bench has all that is reused from function to function.
type bench struct {
	regalloc.Allocator
	checker regcheck.Checker
	graph   flow.Graph
}

func (b *bench) allocate(t *target, f *mir.Function, o regalloc.Options) error {
	o.Jump, b.checker.Reserved = t.op(t.jump), o.Reserved
	b.graph.Compute(f)
	b.checker.Before(f)
	if err := b.Run(f, &b.graph, o); err != nil {
		return err
	}
	return b.checker.After(f)
}

func instrs(f *mir.Function) (list []mir.InstrID) {
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			list = append(list, id)
		}
	}
	return list
}

// unlisted returns a register that f writes, and that is neither listed nor known to the allocator as written.
func (b *bench) unlisted(f *mir.Function, listed []mir.PhysReg) string {
	for _, id := range instrs(f) {
		for _, o := range f.Ops(id) {
			r := mir.PhysReg(o.Index)
			if o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 && f.Machine.BankOf(r) != 0 && !f.Machine.Registers[r].Reserved && !b.Writes(r) &&
				!slices.ContainsFunc(listed, func(whole mir.PhysReg) bool { return f.Machine.Covers(whole, r) }) {
				return f.Machine.Registers[r].Name
			}
		}
	}
	return ""
}

func TestRandomFunctions(t *testing.T) {
	var b bench
	for _, target := range []*target{onX86, onRISCV} {
		for _, reserved := range [][]mir.PhysReg{nil, target.allBut(target.few)} {
			t.Run(fmt.Sprintf("%s less %d", target.name, len(reserved)), func(t *testing.T) {
				for seed := range *seeds {
					f, o := target.random(seed), regalloc.Options{Reserved: reserved}
					if seed%3 == 0 {
						o.Folds = func(_ *mir.Function, id mir.InstrID, operand int) bool { return (int(id)+operand)%2 == 0 }
					}
					if seed%10 == 0 {
						f.Traits |= mir.CallsReturnsTwice
					}
					if err := b.allocate(target, f, o); err != nil {
						t.Fatalf("seed %d: %v\n%s\n%s", seed, err, mirtext.Append(nil, target.random(seed)), mirtext.Append(nil, f))
					}
					if name := b.unlisted(f, reserved); name != "" {
						t.Fatalf("seed %d: Writes denies %s", seed, name)
					}
				}
			})
		}
	}
}

// TestManyEdgesIntoPhis has edges that move a few values in all ways, so that some share a block and some only nearly can.
func TestManyEdgesIntoPhis(t *testing.T) {
	var b bench
	for _, target := range []*target{onX86, onRISCV} {
		for seed := range *seeds {
			f := target.fan(seed)
			if err := b.allocate(target, f, regalloc.Options{}); err != nil {
				t.Fatalf("%s, seed %d: %v\n%s\n%s", target.name, seed, err, mirtext.Append(nil, target.fan(seed)), mirtext.Append(nil, f))
			}
		}
	}
}
