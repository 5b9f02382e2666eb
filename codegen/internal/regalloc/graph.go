package regalloc

import (
	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// graph is the control flow, with the blocks numbered in the order of the scan.
type graph struct {
	blocks []block
	edges  []edge
	into   []int32 // indexes of edges, by the block that they lead to
	places []int32 // by BlockID, one more than its index in blocks
}

// span is a half-open range of positions, or of the indexes of some array.
type span struct{ from, to int32 }

type block struct {
	id        mir.BlockID
	span            // its positions; the first stands for its label
	out, in   span  // in graph.edges and graph.into
	phis      span  // in code.values
	events    int32 // its first in history.events
	loop      int32 // the header of its innermost loop, or -1
	outer     int32 // of a header, that of the loop around it, or -1
	after     int32 // of a header, the first block after its loop
	firstCall int32 // a position, or its end
	cost      float32
	bulk      float32 // the part of that which is for size
	entryCost float32 // of a header, that of an instruction on each edge into the loop
	natural   bool    // it is a header, and the only way into its loop
	hoisted   bool    // it has the moves of one of its edges before its branch

	gives bool // it has an edge into phis

	mark, until int32 // scratch

	entry, exit state
	phiRegs     mask // the registers of entry that hold its phis
}

type edge struct {
	from, to int32
	args     int32 // in code.args, the value that it gives to the first phi
	odds     float32
	cost     float32
	moves    span // in resolving.moves
}

// sizeCost is what an instruction costs by its bytes, where running it once for each call costs 1. It grows in loops,
// since estimates fade with each branch, and a loop behind many branches is still likelier to matter than its
// surroundings.
const sizeCost = 1.0 / 16

func bulk(g *flow.Graph, b mir.BlockID) float32 {
	if g.Cold(b) {
		return sizeCost / 2
	}
	return sizeCost * float32(int(1)<<min(g.Depth[b], 6))
}

func (a *Allocator) buildGraph(g *flow.Graph) {
	f := a.f
	a.blocks, a.places = reuse.Zeroed(a.blocks, len(g.Order)), reuse.Zeroed(a.places, len(f.Blocks))
	blocks, places := a.blocks, a.places
	for i, id := range g.Order {
		b := &blocks[i]
		places[id], b.id, b.bulk = int32(i)+1, id, bulk(g, id)
		b.cost, b.loop = g.Freq[id]+b.bulk, places[g.Loop[id]]-1
		if b.loop == int32(i) {
			b.outer, b.after, b.natural = places[g.Outer[id]]-1, int32(i+len(g.Blocks(id))), g.Reducible(id)
		}
	}
	edges, n := reuse.Sized(a.edges, len(f.Succs)), int32(0)
	for i := range int32(len(blocks)) {
		b := &blocks[i]
		odds, freq := g.Odds(f, b.id), g.Freq[b.id]
		b.out.from = n
		for j, succ := range f.Successors(b.id) {
			to := places[succ] - 1
			if next := &blocks[to]; next.mark != i+1 {
				next.mark = i + 1
				next.in.to++
				edges[n], n = edge{from: i, to: to, odds: odds[j], cost: float32(freq*odds[j]) + min(b.bulk, next.bulk)}, n+1
			}
		}
		b.out.to = n
	}
	a.edges = edges[:n]
	total := int32(0)
	for i := range a.blocks {
		b := &a.blocks[i]
		b.in, total = span{total, total}, total+b.in.to
	}
	a.into = reuse.Sized(a.into, len(a.edges))
	for i := range a.edges {
		e := &a.edges[i]
		b := &a.blocks[e.to]
		a.into[b.in.to] = int32(i)
		if b.in.to++; e.from < e.to {
			b.entryCost += e.cost
		}
	}
	for id := f.Entry; id != 0; id = f.Blocks[id].Next {
		if b := &f.Blocks[id]; a.places[id] == 0 {
			b.First, b.Last, b.NumSuccs = 0, 0, 0
		}
	}
}

// edgesInto lists the edges into a block, those from earlier blocks first.
func (a *Allocator) edgesInto(b *block) []int32 { return a.into[b.in.from:b.in.to] }

func (a *Allocator) edgesFrom(b *block) []edge { return a.edges[b.out.from:b.out.to] }

// argsOf returns the values that an edge gives to the phis.
func (a *Allocator) argsOf(e *edge) []valueID {
	phis := a.blocks[e.to].phis
	return a.args[e.args:][:phis.to-phis.from]
}
