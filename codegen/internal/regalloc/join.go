package regalloc

// joining decides which values are in which registers where blocks start.
type joining struct {
	ballots []ballot
}

// ballot sums up where the edges into a block have a value. Each edge counts by its cost.
type ballot struct {
	value   valueID
	edges   int32   // how many have it in a register
	present float32 // those
	atHome  float32
	lead    float32 // of reg over the other registers
	stored  float32 // for a phi, the edges that have the value in its slot already
	cheap   float32 // for a phi, those on which it costs the same to have in any register
	reg     unit
	split   bool // they name different registers
	dirty   bool
	keep    bool
}

func (t *ballot) count(r, home unit, cost float32) {
	t.split = t.split || t.edges > 0 && r != t.reg
	t.edges++
	if t.present += cost; r == home {
		t.atHome += cost
	}
	switch {
	case r == t.reg:
		t.lead += cost
	case cost > t.lead:
		t.reg, t.lead = r, cost-t.lead
	default:
		t.lead -= cost
	}
}

// enter sets the registers as they are at the start of a block.
func (a *Allocator) enter(b *block) {
	a.leaveLoops()
	if b.in.to-b.in.from == 1 && a.current > 0 {
		from := a.edges[a.into[b.in.from]].from
		if from == a.current-1 {
			a.freeAll(a.busy &^ a.liveInto(&a.holders, a.busy, a.current))
			return
		}
		exit := &a.blocks[from].exit
		holders := a.holdersOf(exit)
		a.freeAll(a.busy)
		a.holdAll(holders, a.liveInto(holders, exit.busy, a.current), exit.dirty)
		return
	}
	if a.freeAll(a.busy); b.loop == a.current && a.current > 0 && a.planLoop(b) {
		a.enterLoop(b)
	} else {
		a.enterJoin(b)
	}
	a.written |= a.busy
	a.snapshot(&b.entry)
	for id := b.phis.from; id < b.phis.to; id++ {
		v := &a.values[id]
		if v.first, b.phiRegs = v.reg, b.phiRegs|only(v.reg); v.reg != none && v.to == b.from { // only dead copies read it
			a.free(v.reg)
		}
	}
}

// enterLoop puts each value at home, and what has no home in memory.
func (a *Allocator) enterLoop(b *block) {
	for _, id := range a.entering {
		if r := a.home(&a.webs[a.values[id].web]); r != none {
			a.hold(id, r, false)
		}
	}
	for _, in := range a.edgesInto(b) {
		if from := a.edges[in].from; from < a.current {
			exit := &a.blocks[from].exit
			for holders, set := a.holdersOf(exit), exit.dirty; set != 0; set &= set - 1 {
				a.dirty |= only(a.values[holders[set.first()&63]].reg)
			}
		}
	}
	for id := b.phis.from; id < b.phis.to; id++ {
		if r := a.home(&a.webs[a.values[id].web]); r != none {
			a.hold(id, r, true)
		}
	}
}

// keepAgreed keeps the live values that all the edges which the scan has passed have at home. That is most. It returns
// the registers about which there is no more to decide.
func (a *Allocator) keepAgreed(b *block) mask {
	into := a.edgesInto(b)
	if a.current == 0 {
		return 0
	}
	first := &a.blocks[a.edges[into[0]].from].exit
	holders, agreed, dirty := a.holdersOf(first), first.busy, first.dirty
	for _, in := range into[1:] {
		from := a.edges[in].from
		if from >= a.current {
			break
		}
		exit := &a.blocks[from].exit
		agreed, dirty = agree(holders, a.holdersOf(exit), agreed&exit.busy), dirty|exit.dirty
	}
	live, away := a.liveInto(holders, agreed, a.current), mask(0)
	for set := live; set != 0; set &= set - 1 {
		away |= set & -set &^ only(a.home(&a.webs[a.values[holders[set.first()&63]].web]))
	}
	a.holdAll(holders, live&^away, dirty)
	return agreed &^ away
}

// poll fills a ballot for each phi, and then for each other live value that some edge has in a register. It returns the
// number and the cost of the edges that the scan has passed.
func (a *Allocator) poll(b *block, decided mask) (edges int32, total float32) {
	a.ballots = a.ballots[:0]
	for id := b.phis.from; id < b.phis.to; id++ {
		a.ballots = append(a.ballots, ballot{value: id, reg: none})
	}
	base, phis := a.stamp+1, len(a.ballots)
	for _, in := range a.edgesInto(b) {
		e := &a.edges[in]
		if e.from >= a.current {
			for k := range phis {
				a.ballots[k].dirty = true
			}
			break
		}
		edges, total = edges+1, total+e.cost
		exit := &a.blocks[e.from].exit
		holders := a.holdersOf(exit)
		for set := a.liveInto(holders, exit.busy&^decided, a.current); set != 0; set &= set - 1 {
			r := set.first()
			v := &a.values[holders[r&63]]
			if v.mark < base {
				v.mark, a.ballots = base+int32(len(a.ballots)), append(a.ballots, ballot{value: holders[r&63], reg: none})
			}
			t := &a.ballots[v.mark-base]
			t.count(r, a.home(&a.webs[v.web]), e.cost)
			t.dirty = t.dirty || exit.dirty&only(r) != 0
		}
		for k, arg := range a.args[e.args:][:phis] {
			t, v := &a.ballots[k], &a.values[arg]
			r := a.placeIn(exit, arg)
			if r != none {
				t.count(r, none, e.cost)
			} else if v.remade || arg == undefined {
				t.cheap += e.cost
			}
			if v.web == a.values[t.value].web && only(r)&exit.dirty == 0 {
				t.stored += e.cost
			} else {
				t.dirty = true
			}
		}
	}
	a.stamp += int32(len(a.ballots))
	return edges, total
}

// enterJoin keeps a value in a register if loading it on the edges that lack it is cheaper than loading it later. So
// a cold path that calls restores what the hot path has.
func (a *Allocator) enterJoin(b *block) {
	edges, total := a.poll(b, a.keepAgreed(b))
	for i := range a.ballots {
		t := &a.ballots[i]
		w := &a.webs[a.values[t.value].web]
		home, phi := a.home(w), int32(i) < b.phis.to-b.phis.from
		if home != none && (phi || 3*t.atHome >= t.present) {
			t.reg = home
		}
		switch missing := total - t.present; {
		case t.edges == edges && (!t.split || t.dirty), phi && only(home)&a.preserved != 0:
			t.keep = true
		case phi:
			chance := a.wanted(w, a.current, b.from, t.reg)
			inRegister, inMemory := missing-t.cheap, total-t.stored+float32(chance*b.cost)
			if t.dirty && home == none {
				inRegister += float32((1 - chance) * b.cost)
			}
			t.keep = inRegister <= inMemory
		default:
			if t.split {
				missing += (t.present - t.lead) / 4
			}
			gain := float32(0)
			if t.dirty {
				gain = min(t.present, a.blocks[a.values[t.value].block].cost) / 4
			}
			t.keep = missing < gain || missing < gain+b.cost && missing < gain+float32(a.wanted(w, a.current, b.from, t.reg)*b.cost)
		}
		if t.keep && t.reg == home && home != none {
			a.hold(t.value, home, t.dirty)
		}
	}
	for i := range a.ballots {
		if t := &a.ballots[i]; t.keep && a.values[t.value].reg == none && only(t.reg)&^a.busy != 0 {
			a.hold(t.value, t.reg, t.dirty)
		}
	}
	for i := range a.ballots {
		t := &a.ballots[i]
		v := &a.values[t.value]
		if free := a.classes[v.class].file & a.spare() &^ a.busy; t.keep && v.reg == none && free != 0 {
			r := a.home(&a.webs[v.web])
			if only(r)&free == 0 {
				r, _ = a.roomiest(v, free)
			}
			a.hold(t.value, r, t.dirty)
		}
	}
}
