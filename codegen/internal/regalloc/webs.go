package regalloc

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// coalescing holds the webs, and what happens to them.
type coalescing struct {
	webs   []web // by the first of their values
	events []event
	visits []int32 // by web and in the order of the steps, twice the position of each event, plus 1 for a definition
	keys   []uint64
}

// web is a set of values of which no two are live together. They share a home and a slot.
type web struct {
	allowed  mask // what all its operands can take
	ranges   span
	visits   span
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

// event is a use or a definition.
type event struct {
	value, web valueID
	visit      int32   // as in coalescing.visits
	weight     float32 // what is saved there if the value has a register
}

func (a *Allocator) find(id valueID) valueID {
	for a.values[id].web != id {
		v := &a.values[id]
		v.web = a.values[v.web].web
		id = v.web
	}
	return id
}

// descending returns a key by which greater weights sort first.
func descending(weight float32, index int32) uint64 {
	return uint64(^math.Float32bits(weight))<<32 | uint64(index)
}

func (a *Allocator) coalesce() {
	a.webs = reuse.Zeroed(a.webs, len(a.values))
	for id := range a.webs {
		v, w := &a.values[id], &a.webs[id]
		w.allowed, w.ranges, w.width = a.classes[v.class].file&a.usable, v.ranges, v.width
		w.home, w.hint, w.last = none, none, none
		toll := 0.0
		for _, r := range a.ranges[v.ranges.from:v.ranges.to] {
			toll, w.length = toll+(a.toll[r.to]-a.toll[r.from]), w.length+r.to-r.from
		}
		w.toll, w.brief = float32(toll), v.rank == 0 && toll == 0 && v.def != 0 && w.length <= maxBrief && a.blocks[v.block].loop < 0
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
	a.listEvents()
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
	slices.Sort(a.giving)
	for _, key := range a.giving {
		e := &a.edges[uint32(key)]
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
	a.ranges = slices.Grow(a.ranges, len(p)+len(q))
	start, all, open := len(a.ranges), a.ranges, span{-1, -1}
	for len(p)+len(q) > 0 {
		if len(p) == 0 || len(q) > 0 && q[0].from < p[0].from {
			p, q = q, p
		}
		switch next := p[0]; {
		case next.from < open.to:
			return false
		case next.from == open.to:
			open.to = next.to
		case open.to < 0:
			open = next
		default:
			all, open = append(all, open), next
		}
		p = p[1:]
	}
	a.ranges, to.toll, to.length = append(all, open), to.toll+from.toll, to.length+from.length
	to.brief = to.brief && from.brief
	to.suggest(from.hint, from.hintCost)
	to.ranges, to.width, a.values[y].web = span{int32(start), int32(len(a.ranges))}, max(to.width, from.width), x
	return true
}

// remakeCost is what it costs to make a value again, where a load costs 1.
const remakeCost = 0.6

func (a *Allocator) listEvents() {
	a.events = slices.Grow(a.events[:0], len(a.refs)+2*len(a.args))
	for i := range a.blocks {
		b := &a.blocks[i]
		b.events = int32(len(a.events))
		refs := a.refs[a.steps[b.from].refs:a.steps[b.to].refs]
		for j := range refs {
			r := &refs[j]
			v, visit, weight := &a.values[r.value], 2*r.at, b.cost
			if r.def {
				visit++
			}
			if v.remade {
				weight *= a.shareOfRemade(v, r)
			}
			w := a.addEvent(r.value, visit, weight)
			if both := w.allowed & a.classes[r.class].members; both != 0 {
				w.allowed = both
			}
		}
		for j := b.out.from; b.gives && j < b.out.to; j++ {
			e := &a.edges[j]
			for k, arg := range a.argsOf(e) {
				phi := a.blocks[e.to].phis.from + int32(k)
				if v := &a.values[arg]; arg != undefined && v.web != a.values[phi].web {
					if !v.remade {
						a.addEvent(arg, 2*(b.to-1), e.cost)
					}
					a.addEvent(phi, 2*b.to-1, e.cost)
				}
			}
		}
	}
	total := int32(0)
	for id := range a.webs {
		w := &a.webs[id]
		w.visits, total = span{total, total}, total+w.visits.to
	}
	a.visits = reuse.Sized(a.visits, len(a.events))
	for i := range a.events {
		e := &a.events[i]
		w := &a.webs[e.web]
		a.visits[w.visits.to] = e.visit
		w.visits.to++
	}
}

// shareOfRemade returns what a register saves at an operand whose value is made again, where a load costs 1.
func (a *Allocator) shareOfRemade(v *value, r *ref) float32 {
	switch {
	case r.tied || v.source != 0 || a.steps[r.at].kind == toPhysical: // as cheap as the copy that it saves
		return 0
	case r.def:
		return -remakeCost
	}
	return remakeCost
}

func (a *Allocator) addEvent(id valueID, visit int32, weight float32) *web {
	e := event{id, a.values[id].web, visit, weight}
	w := &a.webs[e.web]
	a.events, w.weight, w.visits.to = append(a.events, e), w.weight+weight, w.visits.to+1
	return w
}

// never is later than any visit.
const never = math.MaxInt32

// nextVisit returns the first visit to a web at or after a position.
func (a *Allocator) nextVisit(w *web, at int32) int32 {
	from, to := w.visits.from, w.visits.to
	for from < to {
		if middle := (from + to) >> 1; a.visits[middle] < 2*at {
			from = middle + 1
		} else {
			to = middle
		}
	}
	if from == w.visits.to {
		return never
	}
	if visit := a.visits[from]; from+1 == w.visits.to || a.visits[from+1] != visit&^1 {
		return visit
	}
	return a.visits[from+1] // an instruction lists its results before what it reads
}
