// Package flow finds the loops of a function, and estimates how often each block runs.
package flow

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// Graph describes the control flow of one function. The zero Graph is ready to use, and reuses its arrays.
type Graph struct {
	Order []mir.BlockID // the reachable blocks, each after its dominator, with each loop contiguous

	// By block.
	Freq  []float32     // how often it runs for each call; above 0 if it is reachable
	Loop  []mir.BlockID // the header of the innermost loop that it is in, or 0; a header is in its own loop
	Outer []mir.BlockID // for a header, that of the loop around it
	Depth []uint8       // how many loops it is in, up to 255

	nodes []node
	preds []mir.BlockID
	odds  []float32 // as Function.Succs

	preorder, postorder, work []mir.BlockID
	loops                     bool // there are any
}

type node struct {
	firstPred, numPreds uint32
	enter, leave        int32 // in the depth-first walk, its number and the last of its descendants; 0 if it is not reached
	visited             uint32
	place, end          int32       // in Order, its index and, for a header, that of the first block after its loop
	set                 mir.BlockID // leads to the outermost header found so far
	child, sibling      mir.BlockID // the members of a loop
	height              uint8       // of a header, the levels of loops inside
	cold                bool
	header              bool // an edge leads back to it
	entered             bool // of a header: its loop has another way in
	trips               float32
}

// Compute describes f.
func (g *Graph) Compute(f *mir.Function) {
	n := len(f.Blocks)
	g.nodes, g.Freq, g.Loop, g.Outer, g.Depth = reuse.Zeroed(g.nodes, n), reuse.Zeroed(g.Freq, n), reuse.Zeroed(g.Loop, n), reuse.Zeroed(g.Outer, n), reuse.Zeroed(g.Depth, n)
	g.walk(f)
	if g.listPreds(f); g.loops {
		g.findLoops()
		g.arrange()
	} else {
		g.Order = append(g.Order[:0], g.postorder...)
		slices.Reverse(g.Order)
		for i, b := range g.Order {
			g.nodes[b].place = int32(i)
		}
	}
	g.estimate(f)
}

// Preds returns the reachable blocks that pass control to b.
func (g *Graph) Preds(b mir.BlockID) []mir.BlockID {
	return g.preds[g.nodes[b].firstPred:][:g.nodes[b].numPreds]
}

// Inside reports whether a block is in the loop of a header. Every block is in loop 0.
func (g *Graph) Inside(b, header mir.BlockID) bool {
	h, at := &g.nodes[header], g.nodes[b].place
	return header == 0 || h.place <= at && at < h.end
}

// Blocks returns the blocks of the loop of a header.
func (g *Graph) Blocks(header mir.BlockID) []mir.BlockID {
	return g.Order[g.nodes[header].place:g.nodes[header].end]
}

// Reducible reports whether a header is known to be the only way into its loop.
func (g *Graph) Reducible(header mir.BlockID) bool { return !g.nodes[header].entered }

// Place returns the index of a reachable block in Order.
func (g *Graph) Place(b mir.BlockID) int { return int(g.nodes[b].place) }

// walk goes depth first. It takes a block's last successor first, so that the first comes first in reverse postorder.
func (g *Graph) walk(f *mir.Function) {
	g.preorder, g.postorder, g.work = append(g.preorder[:0], f.Entry), g.postorder[:0], append(g.work[:0], f.Entry)
	g.nodes[f.Entry].enter, g.loops = 1, false
	for len(g.work) > 0 {
		b := g.work[len(g.work)-1]
		n, succs := &g.nodes[b], f.Successors(b)
		if int(n.visited) == len(succs) {
			n.leave, g.postorder, g.work = int32(len(g.preorder)), append(g.postorder, b), g.work[:len(g.work)-1]
			continue
		}
		n.visited++
		to := succs[len(succs)-int(n.visited)]
		next := &g.nodes[to]
		if next.numPreds++; next.enter == 0 {
			g.preorder, g.work = append(g.preorder, to), append(g.work, to)
			next.enter = int32(len(g.preorder))
		} else if next.leave == 0 {
			next.header, g.loops = true, true
		}
	}
}

func (g *Graph) listPreds(f *mir.Function) {
	total := uint32(0)
	for _, b := range g.preorder {
		n := &g.nodes[b]
		n.firstPred, total, n.numPreds = total, total+n.numPreds, 0
	}
	g.preds = slices.Grow(g.preds[:0], int(total))[:total]
	for _, b := range slices.Backward(g.postorder) {
		for _, to := range f.Successors(b) {
			n := &g.nodes[to]
			g.preds[n.firstPred+n.numPreds] = b
			n.numPreds++
		}
	}
}

func (g *Graph) find(b mir.BlockID) mir.BlockID {
	for g.nodes[b].set != 0 {
		if far := g.nodes[g.nodes[b].set].set; far != 0 {
			g.nodes[b].set = far
		}
		b = g.nodes[b].set
	}
	return b
}

// findLoops takes for a loop a header and those of its descendants that lead back to it. Another way in, as an
// irreducible loop has, is not counted.
func (g *Graph) findLoops() {
	for _, header := range slices.Backward(g.preorder) {
		h := &g.nodes[header]
		if !h.header {
			continue
		}
		for g.work = append(g.work[:0], header); len(g.work) > 0; {
			b := g.work[len(g.work)-1]
			g.work = g.work[:len(g.work)-1]
			for _, from := range g.Preds(b) {
				if at := g.nodes[from].enter; at < h.enter || at > h.leave {
					h.entered = h.entered || b != header
					continue
				}
				g.Loop[header] = header
				if from = g.find(from); from == header {
					continue
				}
				if g.nodes[from].set, g.work = header, append(g.work, from); g.Loop[from] == from {
					g.Outer[from], h.height = header, max(h.height, min(g.nodes[from].height, 254)+1)
					h.entered = h.entered || g.nodes[from].entered
				} else {
					g.Loop[from] = header
				}
			}
		}
	}
}

// around returns the header of the innermost loop that b is in and is not the header of.
func (g *Graph) around(b mir.BlockID) mir.BlockID {
	if g.Loop[b] == b {
		return g.Outer[b]
	}
	return g.Loop[b]
}

// arrange lists the members of each loop in reverse postorder, with an inner loop in the place of its header.
func (g *Graph) arrange() {
	for _, b := range g.postorder {
		h := &g.nodes[g.around(b)]
		g.nodes[b].sibling, h.child = h.child, b
	}
	g.Order = g.Order[:0]
	for b := g.nodes[0].child; b != 0; {
		n := &g.nodes[b]
		n.place, g.Order, g.Depth[b] = int32(len(g.Order)), append(g.Order, b), g.Depth[g.around(b)]
		if g.Loop[b] == b && g.Depth[b] < 255 {
			g.Depth[b]++
		}
		next := n.child
		for ; next == 0 && b != 0; b = g.around(b) {
			g.nodes[b].end, next = int32(len(g.Order)), g.nodes[b].sibling
		}
		b = next
	}
}
