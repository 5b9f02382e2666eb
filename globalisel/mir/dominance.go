package mir

// Dominance answers whether one block lies on every path to another. The zero Dominance is ready to use, and
// reuses its arrays.
type Dominance struct {
	// Blocks are numbered from 1 in depth-first preorder.
	number []uint32 // by BlockID; 0 if unreachable
	nodes  []domNode
	edges  []domEdge
	stack  []domEdge
	path   []uint32
}

type domNode struct {
	block                       BlockID
	preds                       uint32 // the head of a list in Dominance.edges
	ancestor, semi, label, idom uint32
	enter, size, used           uint32 // its subtree is the interval [enter, enter+size)
}

type domEdge struct{ from, next uint32 }

// Compute works it out from the successors of f's blocks, by the semi-NCA algorithm.
func (d *Dominance) Compute(f *Function) {
	d.number = append(d.number[:0], make([]uint32, len(f.Blocks))...)
	d.nodes, d.edges = append(d.nodes[:0], domNode{}), append(d.edges[:0], domEdge{})
	d.stack = append(d.stack[:0], domEdge{0, uint32(f.Entry)})
	for len(d.stack) > 0 {
		from, b := d.stack[len(d.stack)-1].from, BlockID(d.stack[len(d.stack)-1].next)
		d.stack = d.stack[:len(d.stack)-1]
		if d.number[b] == 0 {
			n := uint32(len(d.nodes))
			d.number[b] = n
			d.nodes = append(d.nodes, domNode{block: b, ancestor: from, idom: from, semi: n, label: n, size: 1})
			for _, s := range f.Successors(b) {
				d.stack = append(d.stack, domEdge{n, uint32(s)})
			}
		}
		to := &d.nodes[d.number[b]]
		d.edges = append(d.edges, domEdge{from, to.preds})
		to.preds = uint32(len(d.edges) - 1)
	}
	nodes := d.nodes
	for n := uint32(len(nodes) - 1); n > 1; n-- {
		for e := nodes[n].preds; e != 0; e = d.edges[e].next {
			nodes[n].semi = min(nodes[n].semi, nodes[d.eval(d.edges[e].from, n)].semi)
		}
	}
	for n := 2; n < len(nodes); n++ {
		for nodes[n].idom > nodes[n].semi {
			nodes[n].idom = nodes[nodes[n].idom].idom
		}
	}
	for n := len(nodes) - 1; n > 1; n-- {
		nodes[nodes[n].idom].size += nodes[n].size
	}
	for n := 2; n < len(nodes); n++ {
		parent := &nodes[nodes[n].idom]
		nodes[n].enter = parent.enter + 1 + parent.used
		parent.used += nodes[n].size
	}
}

// eval returns the node of least semidominator on the path to v through the nodes above limit.
func (d *Dominance) eval(v, limit uint32) uint32 {
	nodes := d.nodes
	if v <= limit {
		return v
	}
	d.path = d.path[:0]
	for n := v; nodes[n].ancestor > limit; n = nodes[n].ancestor {
		d.path = append(d.path, n)
	}
	for i := len(d.path) - 1; i >= 0; i-- {
		n := &nodes[d.path[i]]
		up := &nodes[n.ancestor]
		if nodes[up.label].semi < nodes[n.label].semi {
			n.label = up.label
		}
		n.ancestor = up.ancestor
	}
	return nodes[v].label
}

// Dominates reports whether every path from the entry to b passes a, which is so if there is none.
func (d *Dominance) Dominates(a, b BlockID) bool {
	x, y := &d.nodes[d.number[a]], &d.nodes[d.number[b]]
	return d.number[b] == 0 || d.number[a] != 0 && y.enter-x.enter < x.size
}

// Reachable reports whether there is a path from the entry to b.
func (d *Dominance) Reachable(b BlockID) bool { return d.number[b] != 0 }

// frontiers returns the dominance frontier of each node.
func (d *Dominance) frontiers() [][]uint32 {
	all := make([][]uint32, len(d.nodes))
	for n := uint32(2); int(n) < len(d.nodes); n++ {
		for e := d.nodes[n].preds; e != 0; e = d.edges[e].next {
			// Where the walk from another predecessor has been, so has it been at all that lies above.
			for at := d.edges[e].from; at != d.nodes[n].idom && (len(all[at]) == 0 || all[at][len(all[at])-1] != n); at = d.nodes[at].idom {
				all[at] = append(all[at], n)
			}
		}
	}
	return all
}
