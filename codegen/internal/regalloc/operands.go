package regalloc

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (a *Allocator) instruction(s *step, refs []ref) {
	defs := 0
	for defs < len(refs) && refs[defs].def {
		defs++
	}
	if len(refs) == 1 && defs == 1 && a.skips(s, &a.values[refs[0].value]) {
		a.unlink(s.id)
		return
	}
	destroyed := s.writes
	if s.call != 0 {
		destroyed |= a.usable &^ a.survivors[s.call-1]
		a.named |= destroyed
	}
	if s.kind != plain || s.early || !a.readInPlace(s, refs[defs:]) {
		a.readWithMoves(s, refs, defs)
	}
	for set := destroyed & a.busy &^ a.taken; set != 0; set &= set - 1 {
		a.vacate(set.first())
	}
	if defs > 0 {
		a.placeResults(s, refs[:defs])
	}
	if s.kind == frozen || len(refs) == 0 {
		a.dropIfIdle(s, refs)
	}
}

// readInPlace is readWithMoves for the usual instruction, whose operands are all in registers that suit it and are not
// tied. Of any other it reports false, and changes nothing that matters.
func (a *Allocator) readInPlace(s *step, uses []ref) bool {
	var locked, dying mask
	for i := range uses {
		u := &uses[i]
		v, c, o := &a.values[u.value], &a.classes[u.class], &a.f.Operands[u.operand]
		r := v.reg
		bit := mask(1) << (r & 63)
		if r == none || bit&c.members == 0 || u.tied || o.Sub != 0 {
			return false
		}
		flags := o.Flags &^ (mir.Killed | mir.Dead)
		if !a.lives(v, a.at) {
			if dying |= bit; bit&s.pinned == 0 {
				flags |= mir.Killed
			}
		}
		locked |= bit
		o.Kind, o.Flags, o.Index, o.Imm = mir.KindPhys, flags, uint32(c.names[r&63]), 0
	}
	a.locked = locked
	a.freeAll(dying)
	return true
}

// readWithMoves gives registers to the operands that an instruction reads and to the results that are tied to them, and
// frees those of the values that die.
func (a *Allocator) readWithMoves(s *step, refs []ref, defs int) {
	if defs > 0 && refs[0].tied {
		a.commute(s, refs)
	}
	a.placeUses(s, refs[defs:])
	for i := range defs {
		if d := &refs[i]; d.tied {
			a.placeTied(s, refs, d)
		}
	}
	for i := defs; i < len(refs); i++ {
		u := &refs[i]
		v, flags := &a.values[u.value], mir.OperandFlags(0)
		if v.reg != none && !a.lives(v, a.at) {
			a.free(v.reg)
		}
		if u.reg == none || u.value == undefined {
			a.rewriteOdd(s, u)
			continue
		}
		if v.reg == none && only(u.reg)&s.pinned == 0 && s.kind != terminators {
			flags = mir.Killed
		}
		a.rewrite(u, a.classes[u.class].names[u.reg&63], flags)
	}
}

func (a *Allocator) placeResults(s *step, defs []ref) {
	var dead mask
	for i := range defs {
		d, flags := &defs[i], mir.OperandFlags(0)
		c := &a.classes[d.class]
		if !d.tied {
			allowed := c.members & a.usable &^ (s.writes | s.pinned | a.taken)
			if s.early {
				allowed &^= a.locked | a.named
			}
			a.made(d, a.take(d.value, allowed))
		}
		if a.values[d.value].to == a.at {
			flags, dead = mir.Dead, dead|only(d.reg)
		}
		a.rewrite(d, c.names[d.reg&63], flags)
	}
	a.freeAll(dead)
}

// skips reports whether a value is not made where it is defined: nothing uses it, or it is made where it is used.
func (a *Allocator) skips(s *step, v *value) bool {
	return v.remade && (v.to == a.at || a.home(&a.webs[v.web]) == none) || s.kind == frozen && v.to == a.at
}

func (a *Allocator) made(d *ref, r unit) {
	v := &a.values[d.value]
	a.hold(d.value, r, !v.remade)
	d.reg, v.first, a.webs[v.web].last = r, r, r
	a.taken |= only(r)
	a.written |= only(r)
}

// commute ties the first result to whichever operand needs no copy.
func (a *Allocator) commute(s *step, refs []ref) {
	d := &refs[0]
	other := a.swappable(s, refs, d)
	if other == nil {
		return
	}
	web := a.values[d.value].web
	cost := func(r *ref) int {
		switch v := &a.values[r.value]; {
		case v.reg == none:
			return 2
		case a.lives(v, a.at):
			return 3
		case v.web == web || v.reg == a.home(&a.webs[web]):
			return 0
		}
		return 1
	}
	if tied := &refs[d.partner]; cost(other) < cost(tied) {
		tied.value, other.value = other.value, tied.value
	}
}

// placeUses finds a register for each operand, but for those that are tied and in none.
func (a *Allocator) placeUses(s *step, uses []ref) {
	allowed, missing := a.usable, false
	if s.early || s.kind == terminators {
		if allowed &^= s.writes; a.props.Of(a.f.Instrs[s.id].Op)&mir.Returns != 0 {
			allowed &^= a.preserved // they are the caller's again by then
		}
	}
	for i := range uses {
		u := &uses[i]
		if u.reg = a.values[u.value].reg; u.tied || only(u.reg)&allowed&a.classes[u.class].members != 0 {
			a.locked |= only(u.reg)
		} else {
			u.reg, missing = none, true
		}
	}
	folded := false
	for i := 0; missing && i < len(uses); i++ {
		u := &uses[i]
		if u.reg != none || u.tied {
			continue
		}
		v, fits := &a.values[u.value], allowed&a.classes[u.class].members
		switch {
		case u.value == undefined && fits != 0:
			u.reg = fits.first()
			continue
		case only(v.reg)&fits != 0:
			u.reg = v.reg
		case v.source != 0 && v.remade && slices.Contains(a.m.Classes[u.class].Registers, v.source):
			continue
		case !folded && a.folds(s, uses, u):
			folded = true
			continue
		default:
			u.reg = a.take(u.value, fits&^(a.locked|a.steps[a.at-1].pinned))
			if a.bring(u.value, v.reg, u.reg, v.width); v.reg == none {
				a.hold(u.value, u.reg, false)
				a.webs[v.web].last = u.reg
			}
		}
		a.locked |= only(u.reg)
	}
}

// folds reports whether an operand is best read from its slot.
func (a *Allocator) folds(s *step, uses []ref, u *ref) bool {
	v := &a.values[u.value]
	w := &a.webs[v.web]
	if a.o.Folds == nil || v.reg != none || v.remade || u.value == undefined || s.kind != plain || w.width < a.classes[u.class].width {
		return false
	}
	for i := range uses {
		if uses[i].value == u.value && &uses[i] != u {
			return false
		}
	}
	if a.lives(v, a.at) && a.wanted(w, a.current, a.at+1, a.home(w)) > 0.6 {
		return false
	}
	return a.o.Folds(a.f, s.id, int(u.operand-a.f.Instrs[s.id].First))
}

// placeTied gives a result the register of its operand, or else a copy of that.
func (a *Allocator) placeTied(s *step, refs []ref, d *ref) {
	u := &refs[d.partner]
	v := &a.values[u.value]
	if u.reg == none {
		u.reg = v.reg
	}
	allowed := a.classes[d.class].members & a.classes[u.class].members & a.usable &^ (s.writes | s.pinned | a.taken)
	others := allowed &^ (a.locked | a.named)
	stays := only(u.reg)&allowed != 0
	for i := 0; s.early && i < len(refs); i++ {
		stays = stays && (refs[i].def || &refs[i] == u || refs[i].reg != u.reg) && only(u.reg)&a.named == 0
	}
	if home := only(a.home(&a.webs[a.values[d.value].web])); stays && a.lives(v, a.at) {
		stays = others == 0 || home == only(u.reg) || others&^a.busy == 0 && a.victim(others|only(u.reg)) == u.reg
	} else if stays {
		stays = home&others&^a.busy == 0 || a.room(u.reg, u.reg) >= min(a.values[d.value].to-a.at, 65)
	}
	if !stays {
		r := a.take(d.value, others)
		if u.value != undefined {
			a.bring(u.value, u.reg, r, v.width)
		}
		u.reg = r
	} else if a.busy&only(u.reg) != 0 && a.lives(v, a.at) {
		a.vacate(u.reg)
	} else if a.busy&only(u.reg) != 0 {
		a.free(u.reg)
	}
	a.locked |= only(u.reg)
	a.made(d, u.reg)
}

// rewrite puts the register that was chosen into an operand.
func (a *Allocator) rewrite(r *ref, name mir.PhysReg, flags mir.OperandFlags) {
	o := &a.f.Operands[r.operand]
	if o.Sub != 0 {
		name = a.m.Sub(name, o.Sub)
	}
	o.Kind, o.Flags, o.Sub, o.Index, o.Imm = mir.KindPhys, o.Flags&^(mir.Killed|mir.Dead)|flags, 0, uint32(name), 0
}

// rewriteOdd is rewrite for an operand that is undefined, or is read from a reserved register or a slot.
func (a *Allocator) rewriteOdd(s *step, u *ref) {
	switch v := &a.values[u.value]; {
	case u.reg != none:
		a.seen |= only(u.reg)
		a.rewrite(u, a.classes[u.class].names[u.reg&63], mir.Undef)
	case v.remade:
		a.rewrite(u, v.source, 0)
	default:
		if !slices.ContainsFunc(a.f.Ops(s.id), func(o mir.Operand) bool { return o.Kind == mir.KindFrame }) {
			a.framed = append(a.framed, s.id)
		}
		a.f.Operands[u.operand] = a.slotOf(v.web, u.operand)
	}
}

// dropIfIdle removes an instruction that only gives a value a register, or copies a register to itself.
func (a *Allocator) dropIfIdle(s *step, refs []ref) {
	f := a.f
	in := &f.Instrs[s.id]
	if len(refs) > 0 {
		a.values[refs[0].value].def = in.Prev
	}
	if s.kind == frozen || in.Op == mir.Copy && f.Operands[in.First].Index == f.Operands[in.First+1].Index {
		a.unlink(s.id)
	}
}
