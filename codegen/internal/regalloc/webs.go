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
	visits []int32 // by web and in order, twice the position of each event, plus 1 for a definition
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
	slot     int32 // one more than its index in spilling.slots, or -1 if it needs one
	width    width
	home     unit
	before   unit // its home around the loop that is being planned
	hint     unit // the physical register that it is most often copied to or from
	crosses  bool // it is live across a call
	last     unit // where the scan last had it
}

// event is a use or a definition.
type event struct {
	value  valueID
	visit  int32   // as in coalescing.visits
	weight float32 // what is saved there if the value has a register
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
		for _, r := range a.ranges[v.ranges.from:v.ranges.to] {
			w.crosses = w.crosses || a.toll[r.to] > a.toll[r.from]
		}
	}
	a.values[undefined].web = undefined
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
func (a *Allocator) tollOf(w *web, within span) (toll float64, length int32) {
	for _, r := range a.rangesAfter(w.ranges, within.from) {
		if r.from >= within.to {
			break
		}
		from, to := max(r.from, within.from), min(r.to, within.to)
		toll, length = toll+(a.toll[to]-a.toll[from]), length+to-from
	}
	return toll, length
}

// spoils reports whether uniting two webs would drag one into a preserved register, from the one that it is copied to
// or from, and so add more moves than the given cost.
func (a *Allocator) spoils(x, y valueID, cost float32) bool {
	p, q := &a.webs[a.find(x)], &a.webs[a.find(y)]
	if p.crosses {
		p, q = q, p
	}
	return q.crosses && !p.crosses && p.hintCost > cost
}

func (a *Allocator) joinPhis() {
	a.keys = a.keys[:0]
	for i := range a.edges {
		if e := &a.edges[i]; len(a.argsOf(e)) > 0 {
			a.keys = append(a.keys, descending(e.cost, int32(i)))
		}
	}
	slices.Sort(a.keys)
	for _, key := range a.keys {
		e := &a.edges[uint32(key)]
		for k, arg := range a.argsOf(e) {
			if phi := a.blocks[e.to].phis.from + int32(k); !a.spoils(phi, arg, e.cost) {
				a.unite(phi, arg)
			}
		}
	}
}

func (a *Allocator) joinTies() {
	for at := range int32(len(a.steps) - 1) {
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
	if a.props[in.Op]&mir.Commutative == 0 || n+1 >= len(refs) || refs[n+1].operand != in.First+uint32(n)+1 {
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
	a.ranges, to.crosses = append(all, open), to.crosses || from.crosses
	to.suggest(from.hint, from.hintCost)
	to.ranges, to.width, a.values[y].web = span{int32(start), int32(len(a.ranges))}, max(to.width, from.width), x
	return true
}

// remakeCost is what it costs to make a value again, where a load costs 1.
const remakeCost = 0.6

func (a *Allocator) listEvents() {
	a.events = a.events[:0]
	for i := range a.blocks {
		b := &a.blocks[i]
		for at := b.from + 1; at < b.to; at++ {
			refs := a.refsAt(at)
			for j := len(refs) - 1; j >= 0; j-- { // the uses first
				r := &refs[j]
				if r.value == undefined {
					continue
				}
				v, visit, weight := &a.values[r.value], 2*at, b.cost
				if r.def {
					visit++
				}
				if w := &a.webs[v.web]; w.allowed&a.classes[r.class].members != 0 {
					w.allowed &= a.classes[r.class].members
				}
				switch {
				case !v.remade:
				case r.tied || a.steps[at].kind == toPhysical || v.source != 0: // as cheap as the copy that it saves
					weight = 0
				case r.def:
					weight *= -remakeCost
				default:
					weight *= remakeCost
				}
				a.addEvent(r.value, visit, weight)
			}
		}
		for j := b.out.from; j < b.out.to; j++ {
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
	a.visits = slices.Grow(a.visits[:0], len(a.events))[:len(a.events)]
	for _, e := range a.events {
		w := &a.webs[a.values[e.value].web]
		a.visits[w.visits.to] = e.visit
		w.visits.to++
	}
}

func (a *Allocator) addEvent(id valueID, visit int32, weight float32) {
	a.events = append(a.events, event{id, visit, weight})
	a.webs[a.values[id].web].visits.to++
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
	return a.visits[from]
}
