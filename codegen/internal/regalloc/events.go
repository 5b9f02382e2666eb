package regalloc

import (
	"math"
	"sort"

	"github.com/tblgen/tblgen/internal/reuse"
)

// history is what happens to the webs.
type history struct {
	events []event // in the order of their positions, from block.events on; element 0 is never reached
}

// event is a use or a definition.
type event struct {
	value  valueID
	visit  int32   // twice its position, plus 1 for a definition
	weight float32 // what is saved there if the value has a register
	next   int32   // of the same web, or 0
}

const (
	remakeCost = 0.6           // of making a value again, where a load costs 1
	never      = math.MaxInt32 // later than any visit
	nearby     = 64            // how many events a search may pass, which keeps the work linear
)

// listEvents goes backwards, so that each event can lead to the next. It also sums up the weights of the webs.
func (a *Allocator) listEvents() {
	n := int32(1 + len(a.refs) + 2*len(a.args))
	a.events = reuse.Sized(a.events, int(n))
	a.events[0] = event{visit: never}
	for i := len(a.blocks) - 1; i >= 0; i-- {
		b := &a.blocks[i]
		if b.gives {
			n = a.listCopies(b, n)
		}
		n = a.listOperands(b, n)
		b.events = n
	}
}

// listOperands puts the events of a block's instructions before the given one, and returns the first.
func (a *Allocator) listOperands(b *block, n int32) int32 {
	refs, values, webs := a.refs[a.steps[b.from].refs:a.steps[b.to].refs], a.values, a.webs
	for i := len(refs) - 1; i >= 0; i-- {
		r := &refs[i]
		v, weight := &values[r.value], b.cost
		w := &webs[v.web]
		if v.remade {
			weight *= a.shareOfRemade(v, r)
		}
		if w.weight += weight; w.brief {
			continue
		}
		if both := w.allowed & a.classes[r.class].members; both != 0 {
			w.allowed = both
		}
		n--
		a.events[n], w.event = event{r.value, r.visit, weight, w.event}, n
	}
	return n
}

// listCopies is like listOperands, for the phis that need a move on an edge from the block.
func (a *Allocator) listCopies(b *block, n int32) int32 {
	add := func(id valueID, visit int32, weight float32) {
		w := &a.webs[a.values[id].web]
		n--
		a.events[n], w.event, w.weight = event{id, visit, weight, w.event}, n, w.weight+weight
	}
	for j := b.out.from; j < b.out.to; j++ {
		e := &a.edges[j]
		for k, arg := range a.argsOf(e) {
			phi := a.blocks[e.to].phis.from + int32(k)
			if v := &a.values[arg]; arg != undefined && v.web != a.values[phi].web {
				if add(phi, 2*b.to-1, e.cost); !v.remade {
					add(arg, 2*(b.to-1), e.cost)
				}
			}
		}
	}
	return n
}

// shareOfRemade returns what a register saves at an operand whose value is made again, where a load costs 1.
func (a *Allocator) shareOfRemade(v *value, r *ref) float32 {
	switch {
	case r.tied || v.source != 0 || a.steps[r.visit>>1].kind == toPhysical: // as cheap as the copy that it saves
		return 0
	case r.def:
		return -remakeCost
	}
	return remakeCost
}

// nextVisit returns the first visit to a web at or after a position that the scan has not passed.
func (a *Allocator) nextVisit(w *web, at int32) int32 {
	if w.brief {
		return 2 * a.ranges[w.ranges.to-1].to
	}
	events := a.events
	for events[w.event].visit < 2*a.at {
		w.event = events[w.event].next
	}
	e := &events[w.event]
	for n := 0; e.visit < 2*at; n++ {
		if e = &events[e.next]; n == nearby {
			return a.farVisit(w, at)
		}
	}
	if events[e.next].visit == e.visit&^1 { // an instruction lists its results before what it reads
		return e.visit &^ 1
	}
	return e.visit
}

// farVisit is nextVisit for a position that lies many of the web's events ahead. It looks only at what is near that.
func (a *Allocator) farVisit(w *web, at int32) int32 {
	events := a.events[a.blocks[0].events:]
	events = events[sort.Search(len(events), func(i int) bool { return events[i].visit >= 2*at }):]
	visit := int32(never)
	for _, e := range events[:min(len(events), nearby)] {
		if &a.webs[a.values[e.value].web] == w {
			visit = min(visit, e.visit)
		}
	}
	return visit
}
