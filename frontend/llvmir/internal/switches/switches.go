// Package switches turns a switch into generic branches: a search by halves over single values, ranges, tests of a
// bit in a mask, and jump tables.
package switches

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Case is one arm of a switch.
type Case struct {
	Value int64 // extended by its sign
	To    mir.BlockID
}

// Lowerer lowers switches. The zero Lowerer is ready to use, and reuses its arrays.
type Lowerer struct {
	c         cursor.Cursor
	x         mir.Reg
	otherwise mir.BlockID
	last      mir.BlockID // the latest block to be added

	ranges   []span
	clusters []cluster
	blocks   []mir.BlockID
	entries  []mir.BlockID
	pads     map[mir.BlockID]mir.BlockID
}

// span is a run of values that go to one block.
type span struct {
	low, high int64
	to        mir.BlockID
}

// cluster is some neighbouring spans that are told apart in one step.
type cluster struct {
	spans []span
	table bool
}

func (c cluster) low() int64  { return c.spans[0].low }
func (c cluster) high() int64 { return c.spans[len(c.spans)-1].high }

const (
	leastTable  = 4  // spans
	sparseness  = 10 // the entries that a table may have for each span
	lookAhead   = 64 // spans, in search of one that makes a table dense again
	mostInOrder = 3  // clusters that are tried one after another
)

// Lower ends c.Block with a switch on x, which has up to 64 bits. No two cases have one value. otherwise is 0 if it
// cannot be reached. New blocks come after c.Block, and all successors are set. It returns the blocks that may now branch
// to the cases, in their order and starting with c.Block; the slice holds until the next call.
func (l *Lowerer) Lower(c *cursor.Cursor, x mir.Reg, cases []Case, otherwise mir.BlockID) []mir.BlockID {
	l.c, l.x, l.otherwise, l.last = *c, x, otherwise, c.Block
	l.blocks = append(l.blocks[:0], c.Block)
	l.findSpans(cases)
	l.findClusters()
	top := int64(1)<<(c.F.Regs[x].Type.Bits()-1) - 1
	switch {
	case len(l.clusters) > 0:
		l.search(l.clusters, -top-1, top)
	case otherwise != 0:
		l.jump(otherwise)
	default:
		c.F.SetSuccessors(c.Block)
	}
	return l.blocks
}

func (l *Lowerer) findSpans(cases []Case) {
	l.ranges = l.ranges[:0]
	for _, k := range cases {
		if k.To != l.otherwise {
			l.ranges = append(l.ranges, span{k.Value, k.Value, k.To})
		}
	}
	slices.SortFunc(l.ranges, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	n := 0
	for _, s := range l.ranges {
		if n > 0 && l.ranges[n-1].to == s.to && (l.ranges[n-1].high+1 == s.low || l.otherwise == 0) {
			l.ranges[n-1].high = s.high
		} else {
			l.ranges[n] = s
			n++
		}
	}
	l.ranges = l.ranges[:n]
}

// findClusters takes, from the low end, as many spans as make a dense table or a few masks.
func (l *Lowerer) findClusters() {
	l.clusters = l.clusters[:0]
	for rest := l.ranges; len(rest) > 0; {
		dense := 1
		for i := 1; i < len(rest) && i < dense+lookAhead; i++ {
			if uint64(rest[i].high-rest[0].low) < uint64(sparseness*(i+1)) {
				dense = i + 1
			}
		}
		next := cluster{spans: rest[:maskable(rest, l.c.F.Machine.PointerBits)]}
		if dense >= leastTable && dense > len(next.spans) {
			next = cluster{rest[:dense], true}
		}
		l.clusters, rest = append(l.clusters, next), rest[len(next.spans):]
	}
}

// maskable returns how many spans are better told apart by a mask for each of their blocks than by comparing, or 1.
func maskable(spans []span, bits int) int {
	worth := [...]int{0, 3, 5, 6} // the comparisons that so many masks must replace
	var blocks [len(worth)]mir.BlockID
	best, masks, compares := 1, 0, 0
	for i, s := range spans {
		if !slices.Contains(blocks[:masks], s.to) {
			blocks[masks] = s.to
			masks++
		}
		if masks == len(worth) || uint64(s.high-spans[0].low) >= uint64(bits) {
			break
		}
		if compares++; s.low != s.high {
			compares++
		}
		if compares >= worth[masks] {
			best = i + 1
		}
	}
	return best
}

func (l *Lowerer) newBlock() mir.BlockID {
	l.last = l.c.F.NewBlock(l.last)
	l.blocks = append(l.blocks, l.last)
	return l.last
}

func (l *Lowerer) jump(to mir.BlockID) {
	l.c.Instr(mir.GBr, 0, to.Operand())
	l.c.F.SetSuccessors(l.c.Block, to)
}

// branch ends the block, and goes on in whichever of the two is 0, which it makes.
func (l *Lowerer) branch(cond mir.Reg, then, otherwise mir.BlockID) {
	next := l.c.Block
	if then == 0 || otherwise == 0 {
		next = l.newBlock()
	}
	then, otherwise = cmp.Or(then, next), cmp.Or(otherwise, next)
	l.c.Instr(mir.GBrcond, 0, cond.Use(), then.Operand())
	l.c.Instr(mir.GBr, 0, otherwise.Operand())
	l.c.F.SetSuccessors(l.c.Block, then, otherwise)
	l.c.Block = next
}

func (l *Lowerer) compare(p mir.Predicate, x mir.Reg, v int64) mir.Reg {
	return l.c.Compare(p, x, l.c.Constant(l.c.F.Regs[x].Type, v))
}

// from returns how far x lies above a value.
func (l *Lowerer) from(low int64) mir.Reg {
	if low == 0 {
		return l.x
	}
	return l.c.Binary(mir.GAdd, l.x, l.c.Constant(l.c.F.Regs[l.x].Type, -low))
}

// search finds the cluster of a value that is known to lie from low to high.
func (l *Lowerer) search(clusters []cluster, low, high int64) {
	if half := len(clusters) / 2; len(clusters) > mostInOrder {
		pivot, upper := clusters[half].low(), l.newBlock()
		l.branch(l.compare(mir.IntSGE, l.x, pivot), upper, 0)
		l.search(clusters[:half], low, pivot-1)
		l.c.Block = upper
		l.search(clusters[half:], pivot, high)
		return
	}
	for i, c := range clusters {
		var miss mir.BlockID
		sure := false
		if i == len(clusters)-1 {
			miss, sure = l.otherwise, l.otherwise == 0 || c.low() == low && c.high() == high
		}
		if len(c.spans) == 1 {
			l.single(c.spans[0], low, high, miss, sure)
		} else {
			l.several(c, miss, sure, i == len(clusters)-1)
		}
		if c.low() == low {
			low = c.high() + 1
		}
	}
}

func (l *Lowerer) single(s span, low, high int64, miss mir.BlockID, sure bool) {
	switch {
	case sure:
		l.jump(s.to)
	case s.low == s.high:
		l.branch(l.compare(mir.IntEQ, l.x, s.low), s.to, miss)
	case s.low == low:
		l.branch(l.compare(mir.IntSLE, l.x, s.high), s.to, miss)
	case s.high == high:
		l.branch(l.compare(mir.IntSGE, l.x, s.low), s.to, miss)
	default:
		l.branch(l.compare(mir.IntULE, l.from(s.low), s.high-s.low), s.to, miss)
	}
}

func (l *Lowerer) several(c cluster, miss mir.BlockID, sure, last bool) {
	base, bits := c.low(), l.c.F.Machine.PointerBits
	if last && base > 0 && (c.table && base <= 2 || !c.table && c.high() < int64(bits)) { // not worth a subtraction
		base = 0
	}
	index := l.from(base)
	if !sure {
		if miss == 0 {
			miss = l.newBlock()
		}
		l.branch(l.compare(mir.IntULE, index, c.high()-base), 0, miss)
	}
	if index = l.c.Resize(mir.GZext, mir.Scalar(bits), index); c.table {
		l.table(c, base, index)
	} else {
		l.masks(c, base, index)
	}
	l.c.Block = miss
}

func (l *Lowerer) masks(c cluster, base int64, index mir.Reg) {
	type mask struct {
		bits uint64
		to   mir.BlockID
	}
	masks := make([]mask, 0, 3)
	for _, s := range c.spans {
		i := slices.IndexFunc(masks, func(m mask) bool { return m.to == s.to })
		if i < 0 {
			i, masks = len(masks), append(masks, mask{to: s.to})
		}
		masks[i].bits |= (2<<(s.high-s.low) - 1) << (s.low - base)
	}
	t := l.c.F.Regs[index].Type
	for i, m := range masks {
		var miss mir.BlockID
		if i == len(masks)-1 {
			if miss = l.otherwise; miss == 0 {
				l.jump(m.to)
				return
			}
		}
		bit := l.c.Binary(mir.GAnd, l.c.Binary(mir.GLshr, l.c.Constant(t, int64(m.bits)), index), l.c.Constant(t, 1))
		l.branch(l.compare(mir.IntNE, bit, 0), m.to, miss)
	}
}

// table jumps through blocks of its own, so that no edge of it ever needs splitting.
func (l *Lowerer) table(c cluster, base int64, index mir.Reg) {
	f, from, first := l.c.F, l.c.Block, len(l.blocks)
	if clear(l.pads); l.pads == nil {
		l.pads = map[mir.BlockID]mir.BlockID{}
	}
	l.entries = l.entries[:0]
	fill := func(count int64, to mir.BlockID) {
		for int64(len(l.entries)) < count {
			if l.pads[to] == 0 {
				l.c.Block = l.newBlock()
				l.pads[to] = l.c.Block
				l.jump(to)
			}
			l.entries = append(l.entries, l.pads[to])
		}
	}
	for _, s := range c.spans {
		fill(s.low-base, cmp.Or(l.otherwise, s.to))
		fill(s.high-base+1, s.to)
	}
	table := f.NewJumpTable(l.entries...)
	l.c.Block = from
	l.c.Instr(mir.GBrjt, 0, l.c.Value(mir.GJumpTable, mir.Pointer(0, f.Machine.PointerBits), table).Use(), table, index.Use())
	f.SetSuccessors(from, l.blocks[first:]...)
}
