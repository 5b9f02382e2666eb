package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// function has block i+1 lead to edges[i]. A block without edges returns.
func function(edges [][]mir.BlockID) *mir.Function {
	f := new(mir.Function)
	f.Reset(&mir.Machine{}, "f")
	for i := range edges {
		b := f.NewBlock(mir.BlockID(i))
		if f.SetSuccessors(b, edges[i]...); len(edges[i]) == 0 {
			(&cursor.Cursor{F: f, Block: b}).Instr(mir.GReturn, 0, mir.Imm(0))
		}
	}
	return f
}

// reaches lists the blocks that can be reached from one without passing another.
func reaches(f *mir.Function, from, without mir.BlockID) (seen []mir.BlockID) {
	for work := []mir.BlockID{from}; len(work) > 0; work = work[1:] {
		if b := work[0]; b != without && !slices.Contains(seen, b) {
			seen, work = append(seen, b), append(work, f.Successors(b)...)
		}
	}
	return seen
}

func TestRandomGraphs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var g Graph
	for range 5000 {
		edges := make([][]mir.BlockID, 2+r.IntN(12))
		for i := range edges {
			for range r.IntN(4) {
				if to := mir.BlockID(2 + r.IntN(len(edges)-1)); !slices.Contains(edges[i], to) {
					edges[i] = append(edges[i], to)
				}
			}
		}
		f := function(edges)
		g.Compute(f)
		all := reaches(f, f.Entry, 0)
		if !slices.Equal(slices.Sorted(slices.Values(g.Order)), slices.Sorted(slices.Values(all))) {
			t.Fatalf("%v is ordered as %v", edges, g.Order)
		}
		for _, a := range all {
			free := reaches(f, f.Entry, a)
			for _, b := range all {
				dominates, inside := !slices.Contains(free, b), false
				for h := g.Loop[b]; h != 0; h = g.Outer[h] {
					inside = inside || h == a
				}
				switch {
				case dominates && g.Place(a) > g.Place(b):
					t.Fatalf("%v: %d comes after %d, which it dominates", edges, a, b)
				case g.Loop[a] == a && inside != g.Inside(b, a):
					t.Fatalf("%v: the loop of %d is not contiguous in %v", edges, a, g.Order)
				case inside && !slices.Contains(reaches(f, b, 0), a), inside && g.Reducible(a) && !dominates:
					t.Fatalf("%v: %d is wrongly in the loop of %d", edges, b, a)
				case dominates && slices.Contains(edges[b-1], a) && !inside:
					t.Fatalf("%v: %d closes a loop at %d, but is not in it", edges, b, a)
				case slices.Contains(edges[a-1], b) != slices.Contains(g.Preds(b), a) || !(g.Freq[b] > 0):
					t.Fatalf("%v: %d has the predecessors %v and the frequency %v", edges, b, g.Preds(b), g.Freq[b])
				}
			}
		}
	}
}

func TestWhatEntersALoopLeavesIt(t *testing.T) {
	var g Graph
	g.Compute(function([][]mir.BlockID{{2}, {3, 7}, {4}, {4, 5}, {6, 7}, {2}, {}}))
	if math.Abs(float64(g.Freq[7]-1)) > 1e-3 || g.Freq[2] < 8 || g.Freq[4] < 8*g.Freq[2] || g.Depth[4] != 2 {
		t.Errorf("the frequencies are %v, and the depths %v", g.Freq, g.Depth)
	}
}
