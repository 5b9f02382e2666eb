package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// resize returns v as a t, by truncation or by the given kind of extension.
func (p *Pass) resize(kind mir.Opcode, v mir.Reg, t mir.Type) mir.Reg {
	switch v = p.resolve(v); {
	case p.bits(v) == t.Bits():
		return v
	case p.bits(v) > t.Bits():
		if r := p.truncated(v, t); r != 0 {
			return r
		}
		return p.c.Unary(mir.GTrunc, t, v)
	case kind == mir.GFpext:
	case t.Bits() < p.word && !p.native(t.Bits()):
		return p.c.Unary(mir.GTrunc, t, p.resize(kind, v, p.room(t.Bits())))
	default:
		if r := p.extended(kind, v, t, false); r != 0 {
			return r
		}
	}
	return p.c.Unary(kind, t, v)
}

// truncated returns v as the narrower t if there is a better way to that than a G_TRUNC of v, and otherwise 0.
func (p *Pass) truncated(v mir.Reg, t mir.Type) mir.Reg {
	wide := p.bits(v) > p.word
	switch id, op := p.def(v); op {
	case mir.GTrunc:
		return p.resize(mir.GAnyext, p.reg(id, 1), t)
	case mir.GAnyext, mir.GSext, mir.GZext:
		if wide || p.width(id, 1) >= t.Bits() {
			return p.resize(op, p.reg(id, 1), t)
		}
	case mir.GConstant, mir.GImplicitDef:
		if p.native(t.Bits()) || wide && t.Bits() <= p.word { // one of another width may be widened again
			return p.field(v, 0, t.Bits())
		}
	default:
		if t.Bits() <= p.word && (op == mir.GMergeValues || p.divisible(v)) {
			return p.field(v, 0, t.Bits())
		}
	}
	return 0
}

// extended is likewise for an extension to a native or wide type. If here is set, what it costs is paid at the
// cursor, and otherwise once for all uses.
func (p *Pass) extended(kind mir.Opcode, v mir.Reg, t mir.Type, here bool) mir.Reg {
	if t.Bits() > p.word {
		return 0
	}
	n := p.bits(v)
	if c, ok := p.constant(v); ok {
		return p.extendedConstant(kind, v, c, n, t)
	}
	w := p.carrier(kind, v, t)
	switch {
	case w == 0:
		return 0
	case kind == mir.GAnyext:
		return p.resize(kind, w, t)
	case p.isExtended(kind, w, n) || p.isOpen(w, n):
		if p.native(n) && (p.bits(w) < t.Bits() || !p.isCheap(kind, w, n, 0)) {
			return 0
		}
	case p.native(n):
		return 0
	default:
		w = p.resize(mir.GAnyext, w, t)
	}
	// Clearing the upper half is dear, but can often be part of the instruction that needs it.
	return p.resize(kind, p.inRegister(kind, w, n, here || kind == mir.GZext && n == p.half), t)
}

// carrier returns a native register whose low bits are v, or 0. To make one, of type t, it widens what only moves
// values about. The rules cannot ask for that, as they do not know whether those are floats.
func (p *Pass) carrier(kind mir.Opcode, v mir.Reg, t mir.Type) mir.Reg {
	f := p.f
	id, op := p.def(v)
	switch op {
	case mir.GTrunc:
		w := p.source(id, 1)
		if p.bits(w) > p.word {
			return 0
		} else if !p.native(p.bits(w)) {
			return p.resize(mir.GAnyext, w, p.room(p.bits(w)))
		}
		return w
	case mir.GImplicitDef:
		if kind == mir.GAnyext {
			return p.c.Value(op, t)
		}
		return p.c.Constant(t, 0)
	case mir.GLoad, mir.GSextload, mir.GZextload:
		// Selection extends a native load by itself, if it sees both and nothing else needs the load.
		alone := kind == mir.GAnyext || f.Regs[v].Uses == 1 && f.Instrs[id].Block == p.c.Block
		if alone && p.native(p.bits(v)) || p.info(v).pinned || f.Mems[f.Instrs[id].Mem].Ordering != mir.NotAtomic {
			return 0
		}
	case mir.GPhi, mir.GSelect, mir.GFreeze:
		if p.native(p.bits(v)) {
			return 0
		}
	default:
		return 0
	}
	saved := p.c
	p.at(id)
	p.widen(id, 0, t.Bits())
	p.c = saved
	return p.carrier(kind, p.resolve(v), t)
}

func slotOf(kind mir.Opcode) int {
	if kind == mir.GZext {
		return 0
	}
	return 1
}

// inUse reports whether a register that was made for one use can serve another.
func (p *Pass) inUse(r mir.Reg) bool { return r != 0 && p.f.Regs[r].Uses != 0 }

// extendedConstant returns the low n bits of c as a t. It stands beside v, whose value is c, and so as far from loops.
func (p *Pass) extendedConstant(kind mir.Opcode, v mir.Reg, c int64, n int, t mir.Type) mir.Reg {
	if kind == mir.GAnyext && n == 1 {
		kind = mir.GZext // as a comparison gives it
	}
	if c = mir.SignExtend(c, n); kind == mir.GZext {
		c = zeroExtend(c, n)
	}
	slot := slotOf(kind)
	if c >= 0 {
		slot = 0
	}
	if r := p.info(v).extended[slot]; p.inUse(r) && p.typeOf(r) == t && p.is(r, c) {
		return r
	}
	place := p.after(p.f.Regs[v].Def)
	r := place.Constant(t, c)
	p.info(v).extended[slot] = r
	return r
}

// inRegister returns w with its low n bits extended by zeros or by the sign.
func (p *Pass) inRegister(kind mir.Opcode, w mir.Reg, n int, here bool) mir.Reg {
	w = p.resolve(w)
	t := p.typeOf(w)
	id, op := p.def(w)
	switch c, constant := p.constant(w); {
	case n >= t.Bits():
		return w
	case t.Bits() > 64:
		return p.extendInto(kind, p.f.NewReg(t, 0, 0), w, n)
	case p.isExtended(kind, w, n) || p.isOpen(w, n) && p.fill(kind, w, n):
		return w
	case constant:
		return p.extendedConstant(kind, w, c, n, t)
	case op == mir.GImplicitDef:
		place := p.after(id)
		return place.Constant(t, 0)
	}
	slot := slotOf(kind)
	if known := p.info(w); int(known.from[slot]) == n && p.inUse(known.extended[slot]) {
		return known.extended[slot]
	}
	r := p.f.NewReg(t, 0, 0)
	if here {
		return p.extendInto(kind, r, w, n)
	}
	saved := p.c
	p.c = p.after(id)
	p.extendInto(kind, r, w, n)
	p.c = saved
	known := p.info(w)
	known.extended[slot], known.from[slot] = r, uint8(n)
	return r
}

func (p *Pass) extendInto(kind mir.Opcode, to, w mir.Reg, n int) mir.Reg {
	if kind == mir.GSext {
		p.c.Instr(mir.GSextInreg, 1, to.Def(), w.Use(), mir.Imm(int64(n)))
	} else {
		p.c.Instr(mir.GAnd, 1, to.Def(), w.Use(), p.ones(p.typeOf(w), n).Use())
	}
	return to
}

// cheaperExtension returns the kind of extension to t that costs less for two values. Either keeps their equality,
// and their order as unsigned numbers.
func (p *Pass) cheaperExtension(a, b mir.Reg, t mir.Type) mir.Opcode {
	n, usual, other := p.bits(a), mir.GZext, mir.GSext
	if !p.native(t.Bits()) {
		return usual
	}
	if n == p.half {
		usual, other = other, usual
	}
	lead := 0
	for _, v := range [...]mir.Reg{a, b} {
		w := p.resize(mir.GAnyext, v, t)
		if p.isCheap(usual, w, n, 0) {
			lead++
		}
		if p.isCheap(other, w, n, 0) {
			lead--
		}
	}
	if lead < 0 {
		return other
	}
	return usual
}
