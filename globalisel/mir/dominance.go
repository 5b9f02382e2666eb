package mir

// Dominance answers whether one block lies on every path to another. The zero Dominance is ready to use, and
// reuses its arrays.
type Dominance struct{ d dominators }

// Compute works it out from the successors of f's blocks.
func (d *Dominance) Compute(f *Function) { d.d.compute(f) }

// Dominates reports whether every path from the entry to b passes a, which is so if there is none.
func (d *Dominance) Dominates(a, b BlockID) bool { return d.d.dominates(a, b) }

// Reachable reports whether there is a path from the entry to b.
func (d *Dominance) Reachable(b BlockID) bool { return d.d.number[b] != 0 }
