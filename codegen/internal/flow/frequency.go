package flow

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// The weights of edges, beside 1 for one of which nothing is known.
const (
	coldWeight = 1.0 / 2000
	exitWeight = 1.0 / 24
)

const (
	maxTrips  = 256
	maxHeight = 16 // a loop with more levels inside is taken to run once, which keeps the work linear
	least     = 1e-12
	most      = 1e12
)

// Odds returns for each successor of a reachable block the chance that it is taken. It holds until successors change.
func (g *Graph) Odds(f *mir.Function, b mir.BlockID) []float32 {
	blk := &f.Blocks[b]
	return g.odds[blk.Succ : blk.Succ+blk.NumSuccs]
}

// Cold reports whether a block is known to run hardly ever, or leads only to such blocks.
func (g *Graph) Cold(b mir.BlockID) bool { return g.nodes[b].cold }

// estimate finds how often each loop goes round, the inner ones first, and then how often each block runs.
func (g *Graph) estimate(f *mir.Function) {
	g.odds = slices.Grow(g.odds[:0], len(f.Succs))[:len(f.Succs)]
	props := f.Machine.Props()
	for _, b := range slices.Backward(g.Order) {
		blk, n := &f.Blocks[b], &g.nodes[b]
		if n.cold = blk.NumSuccs > 0; !n.cold {
			last := f.Instrs[blk.Last].Op
			n.cold = props.Of(last)&mir.Returns == 0 && last != mir.GReturn
		}
		for _, to := range f.Successors(b) {
			n.cold = n.cold && g.nodes[to].cold
		}
		n.cold, n.trips = n.cold || blk.Cold, 1
		g.weigh(f, b)
		if g.Loop[b] == b && n.height <= maxHeight {
			n.trips = 1 / max(1-g.spread(f, g.Blocks(b)), 1.0/maxTrips)
		}
	}
	g.spread(f, g.Order)
}

func (g *Graph) weigh(f *mir.Function, b mir.BlockID) {
	blk, odds, sum := &f.Blocks[b], g.Odds(f, b), float32(0)
	if len(odds) == 1 {
		odds[0] = 1
		return
	}
	for i, to := range f.Successors(b) {
		w := float32(1)
		if g.nodes[to].cold {
			w = coldWeight
		} else if !g.Inside(to, g.Loop[b]) {
			w = exitWeight
		}
		if to == blk.Likely && blk.Guessed {
			w *= 5.0 / 3
		} else if to == blk.Likely {
			w = float32(len(odds)) / coldWeight
		}
		odds[i], sum = w, sum+w
	}
	for i := range odds {
		odds[i] /= sum
	}
}

// spread lets control enter the first of some blocks once, and returns how much of it comes back there.
func (g *Graph) spread(f *mir.Function, blocks []mir.BlockID) (back float32) {
	freqs, nodes, succs, odds, first := g.Freq, g.nodes[:len(g.Freq)], f.Succs, g.odds[:len(f.Succs)], blocks[0]
	for _, b := range blocks {
		freqs[b] = 0
	}
	freqs[first] = 1
	end := nodes[first].place + int32(len(blocks))
	for _, b := range blocks {
		n, blk := &nodes[b], &f.Blocks[b]
		freq := freqs[b] * n.trips
		if freq < least || freq > most {
			freq = min(max(freq, least), most)
		}
		freqs[b] = freq
		for i := blk.Succ; i < blk.Succ+blk.NumSuccs; i++ {
			to, share := succs[i], float32(freq*odds[i]) // the conversion rules out a fused multiply-add, which would differ by host
			if at := nodes[to].place; to == first {
				back += share
			} else if n.place < at && at < end {
				freqs[to] += share
			}
		}
	}
	return back
}
