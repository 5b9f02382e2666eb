package regalloc

// scanning is the state of the walk over the instructions.
type scanning struct {
	current int32 // the block
	at      int32 // the position
	holders [maxUnits]valueID
	busy    mask
	dirty   mask // the registers whose value is nowhere else
	locked  mask // those that the present instruction reads
	taken   mask // those that its virtual results have
	named   mask // those that it writes or destroys, or that are pinned around it
	states  []held
	stamp   int32 // for value.mark
}

// held is a value in a register, at the start or the end of a block.
type held struct {
	value valueID
	reg   unit
	dirty bool
}

func (a *Allocator) statesOf(s span) []held { return a.states[s.from:s.to] }

func (a *Allocator) hold(id valueID, r unit, dirty bool) {
	a.holders[r&63], a.values[id].reg = id, r
	if a.busy |= only(r); dirty {
		a.dirty |= only(r)
	}
}

func (a *Allocator) free(r unit) {
	a.values[a.holders[r&63]].reg = none
	a.busy &^= only(r)
	a.dirty &^= only(r)
}

func (a *Allocator) freeAll() {
	for set := a.busy; set != 0; set &= set - 1 {
		a.values[a.holders[set.first()&63]].reg = none
	}
	a.busy, a.dirty = 0, 0
}

func (a *Allocator) restore(s span) {
	for _, h := range a.statesOf(s) {
		a.hold(h.value, h.reg, h.dirty)
	}
}

func (a *Allocator) snapshot() span {
	from := int32(len(a.states))
	for set := a.busy; set != 0; set &= set - 1 {
		r := set.first()
		a.states = append(a.states, held{a.holders[r&63], r, a.dirty&only(r) != 0})
	}
	return span{from, int32(len(a.states))}
}

func (a *Allocator) scan() {
	a.busy, a.dirty, a.stamp, a.states = 0, 0, 0, a.states[:0]
	a.stores, a.accesses = a.stores[:0], a.accesses[:0]
	a.planFunction()
	for i := range a.blocks {
		b := &a.blocks[i]
		a.current, a.at, a.inBlock = int32(i), b.from, b.id
		a.enter(b)
		for a.at++; a.at < b.to && a.err == nil; a.at++ {
			s := &a.steps[a.at]
			a.before, a.locked, a.taken, a.named = s.id, 0, 0, s.writes|s.pinned|a.steps[a.at-1].pinned
			switch refs := a.refsAt(a.at); s.kind {
			case toPhysical:
				a.copyTo(s, &refs[0])
			case fromPhysical:
				a.copyFrom(s, &refs[0])
			default:
				a.instruction(s, refs)
			}
		}
		if a.err != nil {
			return
		}
		b.exit = a.snapshot()
	}
}

func (a *Allocator) copyTo(s *step, use *ref) {
	r, v := s.writes.first(), &a.values[use.value]
	if v.reg != r {
		if a.locked = only(v.reg); a.busy&s.writes != 0 {
			a.vacate(r)
		}
		if use.value != undefined {
			a.bring(use.value, v.reg, r, min(v.width, widthOf(a.m.Registers[a.f.Operands[use.operand-1].Index].Bits)))
		}
	}
	if v.reg != none && !a.lives(v, a.at) {
		a.free(v.reg)
	}
	a.unlink(s.id)
}

func (a *Allocator) copyFrom(s *step, def *ref) {
	if v := &a.values[def.value]; v.to > a.at {
		from := a.physicals[a.f.Operands[def.operand+1].Index].bit.first()
		r := from
		if a.busy&only(from) != 0 || only(a.home(&a.webs[v.web]))&^a.named != 0 {
			r = a.take(def.value, a.classes[v.class].file&a.usable&^a.named)
			a.move(r, from, v.width)
		}
		a.hold(def.value, r, true)
		v.first, v.def, a.webs[v.web].last = r, a.f.Instrs[s.id].Prev, r
	}
	a.unlink(s.id)
}
