package mir

import (
	"math/rand/v2"
	"testing"
)

// TestDominators compares with the definition: a dominates b if b cannot be reached without it.
func TestDominators(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n := 1 + r.IntN(12)
		f := &Function{Entry: 1, Blocks: make([]Block, n+1)}
		for b := 1; b <= n; b++ {
			f.Blocks[b] = Block{Succ: uint32(len(f.Succs)), NumSuccs: r.Uint32N(4)}
			for range f.Blocks[b].NumSuccs {
				f.Succs = append(f.Succs, BlockID(1+r.IntN(n)))
			}
		}
		var d Dominance
		d.Compute(f)
		for a := BlockID(1); int(a) <= n; a++ {
			reached := map[BlockID]bool{}
			for todo := []BlockID{1}; len(todo) > 0; todo = todo[1:] {
				if b := todo[0]; b != a && !reached[b] {
					reached[b], todo = true, append(todo, f.Successors(b)...)
				}
			}
			for b := BlockID(1); int(b) <= n; b++ {
				if d.Dominates(a, b) == reached[b] {
					t.Fatalf("wrong about whether %d dominates %d in %v %v", a, b, f.Blocks, f.Succs)
				}
			}
		}
	}
}
