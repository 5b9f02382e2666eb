package selector

import (
	"iter"
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/solver"
)

// maxNeighbours bounds the candidates that one is compared with.
const maxNeighbours = 256

// outline is enough of a candidate to tell most others from it in a few instructions.
type outline struct {
	telling   *solver.Var // of its variables, the one that tells the most candidates apart
	hull      solver.Range
	constants uint8 // the root's operands that must be constants
}

// outlines returns the outline of each candidate, and the constants of one that takes nothing else.
func (sp *space) outlines(list []*candidate) (outlines []outline, all uint8) {
	starts := map[*solver.Var]map[int64]bool{}
	for _, v := range list {
		for _, b := range sp.meaningOf(v).Box() {
			if starts[b.Var] == nil {
				starts[b.Var] = map[int64]bool{}
			}
			if len(b.Set) > 0 {
				starts[b.Var][b.Set[0].Low] = true
			}
		}
	}
	operands := sp.root.foldable()
	for _, v := range list {
		o, box := outline{hull: solver.Range{Low: math.MinInt64, High: math.MaxInt64}}, sp.meaningOf(v).Box()
		for _, b := range box {
			if len(b.Set) > 0 && len(starts[b.Var]) > len(starts[o.telling]) {
				o.telling, o.hull = b.Var, solver.Range{Low: b.Set[0].Low, High: b.Set[len(b.Set)-1].High}
			}
		}
		for i, operand := range operands {
			if set, _ := box.Of(operand.definedBy()); slices.Equal(set, solver.Of(mir.GConstant)) {
				o.constants |= 1 << i
			}
		}
		outlines = append(outlines, o)
	}
	return outlines, 1<<len(operands) - 1
}

// neighbours yields each candidate of a list with the earlier ones that may overlap with it. It leaves out
// those that overlap only on an operation of constants alone, as a rule for (add $x, imm) and its mirror do.
func (sp *space) neighbours(list []*candidate) iter.Seq2[*candidate, []*candidate] {
	outlines, all := sp.outlines(list)
	return func(yield func(*candidate, []*candidate) bool) {
		for i, own := range outlines {
			var earlier []*candidate
			for j := 0; j < i && sp.solver.Work > 0; j++ {
				other := &outlines[j]
				if other.telling == own.telling && (other.hull.Low > own.hull.High || own.hull.Low > other.hull.High) ||
					own.constants != all && own.constants|other.constants == all {
					continue
				}
				if sp.solver.Work--; !list[i].meaning.Box().Meets(list[j].meaning.Box()) {
					continue
				}
				if sp.solver.Work -= 8; len(earlier) == maxNeighbours {
					sp.cutShort = true
					break
				}
				earlier = append(earlier, list[j])
			}
			if !yield(list[i], earlier) {
				return
			}
		}
	}
}

// looksDeeper reports whether u needs an operand to come from some instruction where v takes any value. Then
// u is of no help in taking all that v does.
func (sp *space) looksDeeper(u, v *candidate) bool {
	if v.calls {
		return false
	}
	own := sp.meaningOf(v).Box()
	return slices.ContainsFunc(sp.meaningOf(u).Box(), func(b solver.Bound) bool {
		_, asked := own.Of(b.Var)
		return b.Var.Role == opcodeRole && !asked
	})
}
