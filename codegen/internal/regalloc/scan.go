package regalloc

import (
	"github.com/tblgen/tblgen/internal/reuse"
)

// scanning is the state of the walk over the instructions.
type scanning struct {
	current int32 // the block
	at      int32 // the position
	holders [maxUnits]valueID
	busy    mask
	dirty   mask    // the registers whose value is nowhere else
	locked  mask    // those that the present instruction reads
	taken   mask    // those that its virtual results have
	named   mask    // those that it writes or destroys, or that are pinned around it
	cost    float32 // of an instruction in the block
	states  []valueID
	stamp   int32 // for value.mark
}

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

func (a *Allocator) freeAll(set mask) {
	a.busy, a.dirty = a.busy&^set, a.dirty&^set
	for ; set != 0; set &= set - 1 {
		a.values[a.holders[set.first()&63]].reg = none
	}
}

func (a *Allocator) scan() {
	a.busy, a.dirty, a.stamp, a.states = 0, 0, 0, reuse.Emptied(a.states, 24*len(a.blocks)+maxUnits)
	a.stores, a.accesses = a.stores[:0], a.accesses[:0]
	a.planFunction()
	for i := range a.blocks {
		b := &a.blocks[i]
		a.current, a.cost, a.at, a.inBlock = int32(i), b.cost, b.from, b.id
		a.enter(b)
		for a.at++; a.at < b.to && a.err == nil; a.at++ {
			around := (*[3]step)(a.steps[a.at-1:])
			s := &around[1]
			if s.kind == terminators && s.refs == around[2].refs && s.writes|mask(s.call) == 0 {
				continue
			}
			a.before, a.locked, a.taken, a.named = s.id, 0, 0, s.writes|s.pinned|around[0].pinned
			switch s.kind {
			case toPhysical:
				a.copyTo(s, &a.refs[s.refs])
			case fromPhysical:
				a.copyFrom(s, &a.refs[s.refs])
			default:
				a.instruction(s, a.refs[s.refs:around[2].refs])
			}
		}
		if a.err != nil {
			return
		}
		a.snapshot(&b.exit)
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
