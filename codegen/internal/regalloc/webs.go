package regalloc

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// coalescing holds the webs.
type coalescing struct {
	webs []web // by the first of their values
}

// web is a set of values of which no two are live together. They share a home and a slot.
type web struct {
	allowed  mask // what all its operands can take
	ranges   span
	event    int32 // its first that the scan may not have passed, or 0
	plan     int32 // the plan that home, weight and crossing belong to
	weight   float32
	crossing float32 // what it costs to save it around calls
	hintCost float32
	toll     float32 // in that plan, what an instruction costs at each call that it is live across
	length   int32   // likewise, how many positions it is live at
	slot     int32   // one more than its index in spilling.slots, or -1 if it needs one
	width    width
	home     unit
	before   unit // its home around the loop that is being planned
	hint     unit // the physical register that it is most often copied to or from
	brief    bool // it lives for a few steps outside any loop, so the scan finds it a register as well as a plan would
	last     unit // where the scan last had it
}

const maxBrief = 16 // positions

func (a *Allocator) find(id valueID) valueID {
	for a.values[id].web != id {
		v := &a.values[id]
		v.web = a.values[v.web].web
		id = v.web
	}
	return id
}

func (a *Allocator) coalesce() {
	a.webs = reuse.Zeroed(a.webs, len(a.values))
	values, ranges, tolls := a.values[:len(a.webs)], a.ranges, a.toll
	for id := range a.webs {
		v, w := &values[id], &a.webs[id]
		toll, length := tolls[v.to]-tolls[v.from], max(v.to-v.from, 1)
		for i := v.rest; i < v.ranges.to; i++ {
			r := ranges[i]
			toll, length = toll+(tolls[r.to]-tolls[r.from]), length+r.to-r.from
		}
		w.allowed, w.ranges, w.width, w.home, w.hint, w.last = a.classes[v.class].file&a.usable, v.ranges, v.width, none, none, none
		w.toll, w.length, w.brief = float32(toll), length, v.rank == 0 && toll == 0 && v.def != 0 && length <= maxBrief && a.blocks[v.block].loop < 0
	}
	for _, c := range a.copies {
		a.webs[c.value].suggest(c.reg, a.steps[c.at].cost)
	}
	// After a second return from a call, a value may be wanted that seemed dead.
	if a.f.Traits&mir.CallsReturnsTwice == 0 {
		a.steam = 1<<16 + 16*len(a.steps)
		a.joinPhis()
		a.joinTies()
		for id := undefined + 1; int(id) < len(a.values); id++ {
			a.values[id].web = a.values[a.values[id].web].web // an earlier value, which is done
		}
	}
}

func (w *web) suggest(r unit, cost float32) {
	if w.hint == r {
		w.hintCost += cost
	} else if cost > w.hintCost {
		w.hint, w.hintCost = r, cost
	}
}

// tollOf returns what an instruction costs at each call that a web is live across, within some positions, and how
// many of those it is live at.
func (a *Allocator) tollOf(w *web, within span) (_ float32, length int32) {
	toll := 0.0
	for _, r := range a.rangesAfter(w.ranges, within.from) {
		if r.from >= within.to {
			break
		}
		from, to := max(r.from, within.from), min(r.to, within.to)
		toll, length = toll+(a.toll[to]-a.toll[from]), length+to-from
	}
	return float32(toll), length
}

// spoils reports whether uniting two webs would drag one into a preserved register, from the one that it is copied to
// or from, and so add more moves than the given cost.
func (a *Allocator) spoils(x, y valueID, cost float32) bool {
	p, q := &a.webs[a.find(x)], &a.webs[a.find(y)]
	if p.toll > 0 {
		p, q = q, p
	}
	return q.toll > 0 && p.toll == 0 && p.hintCost > cost
}

func (a *Allocator) joinPhis() {
	for _, ranked := range a.giving.Sorted() {
		e := &a.edges[ranked.Index]
		for k, arg := range a.argsOf(e) {
			if phi := a.blocks[e.to].phis.from + int32(k); !a.spoils(phi, arg, e.cost) {
				a.unite(phi, arg)
			}
		}
	}
}

func (a *Allocator) joinTies() {
	for _, at := range a.tied {
		refs := a.refsAt(at)
		for i := 0; i < len(refs) && refs[i].def; i++ {
			d := &refs[i]
			if !d.tied {
				continue
			}
			other := a.swappable(&a.steps[at], refs, d)
			if other != nil && a.find(other.value) == a.find(d.value) {
				continue
			}
			if !a.unite(d.value, refs[d.partner].value) && other != nil {
				a.unite(d.value, other.value)
			}
		}
	}
}

// swappable returns the operand that can change places with the one that a result is tied to, or nil.
func (a *Allocator) swappable(s *step, refs []ref, d *ref) *ref {
	in := &a.f.Instrs[s.id]
	n := int(in.NumDefs)
	if !a.opcodes[in.Op].commutative || n+1 >= len(refs) || refs[n+1].operand != in.First+uint32(n)+1 {
		return nil
	}
	x, y := &refs[n], &refs[n+1]
	if x.tied == y.tied || a.classes[x.class].file != a.classes[y.class].file || a.f.Operands[x.operand].Sub|a.f.Operands[y.operand].Sub != 0 {
		return nil
	}
	switch int(d.partner) {
	case n:
		return y
	case n + 1:
		return x
	}
	return nil
}

// unite puts two values into one web, if it can.
func (a *Allocator) unite(x, y valueID) bool {
	if y == undefined || a.values[y].remade {
		return false
	}
	if x, y = a.find(x), a.find(y); x == y {
		return true
	}
	x, y = min(x, y), max(x, y)
	to, from := &a.webs[x], &a.webs[y]
	p, q := a.ranges[to.ranges.from:to.ranges.to], a.ranges[from.ranges.from:from.ranges.to]
	if n := len(p) + len(q); n > 16 {
		if a.steam -= n; a.steam < 0 {
			return false
		}
	}
	start := len(a.ranges)
	a.ranges = slices.Grow(a.ranges, len(p)+len(q))
	n := merge(a.ranges[start:start+len(p)+len(q)], p, q)
	if n == 0 {
		return false
	}
	a.ranges, to.toll, to.length, to.brief = a.ranges[:start+n], to.toll+from.toll, to.length+from.length, to.brief && from.brief
	to.suggest(from.hint, from.hintCost)
	to.ranges, to.width, a.values[y].web = span{int32(start), int32(len(a.ranges))}, max(to.width, from.width), x
	return true
}

// merge fills a list with two lists of ranges, and returns its length, or 0 if they overlap. Mostly one is short.
func merge(all, p, q []span) (n int) {
	if len(p) < len(q) {
		p, q = q, p
	}
	i := 0
	for _, r := range q {
		for ; i < len(p) && p[i].to <= r.from; i, n = i+1, n+1 {
			all[n] = p[i]
		}
		if n > 0 && all[n-1].to >= r.from {
			if n--; all[n].to > r.from {
				return 0
			}
			r.from = all[n].from
		}
		if i < len(p) && p[i].from <= r.to {
			if p[i].from < r.to {
				return 0
			}
			r.to, i = p[i].to, i+1
		}
		all[n], n = r, n+1
	}
	return n + copy(all[n:], p[i:])
}
