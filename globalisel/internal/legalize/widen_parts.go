package legalize

import "github.com/tblgen/tblgen/globalisel/mir"

// signedness returns the extension that keeps the operands of an opcode the same numbers.
func signedness(op mir.Opcode) mir.Opcode {
	switch op {
	case mir.GSaddo, mir.GSsubo, mir.GSadde, mir.GSsube, mir.GSmulo, mir.GSmulh, mir.GSaddsat, mir.GSsubsat, mir.GSshlsat,
		mir.GSmulfixsat, mir.GSdivfixsat, mir.GFptosiSat:
		return mir.GSext
	}
	return mir.GZext
}

func shiftRight(kind mir.Opcode) mir.Opcode {
	if kind == mir.GSext {
		return mir.GAshr
	}
	return mir.GLshr
}

func subtracts(op mir.Opcode) bool {
	switch op {
	case mir.GSub, mir.GUsubo, mir.GSsubo, mir.GUsube, mir.GSsube, mir.GUsubsat, mir.GSsubsat:
		return true
	}
	return false
}

func addOrSub(op mir.Opcode) mir.Opcode {
	if subtracts(op) {
		return mir.GSub
	}
	return mir.GAdd
}

// widenByParts widens the opcodes whose result depends on their width.
func (p *Pass) widenByParts(id mir.InstrID, v uint8, t mir.Type) string {
	op, n := p.f.Instrs[id].Op, p.varType(id, v).Bits()
	kind, spare := signedness(op), t.Bits()-n
	exact := func(i int) mir.Reg { return p.resize(kind, p.reg(id, i), t) }
	loose := func(i int) mir.Reg { return p.resize(mir.GAnyext, p.reg(id, i), t) }
	atTop := func(i int) mir.Reg { return p.shift(mir.GShl, loose(i), spare) }
	var r mir.Reg
	switch op {
	case mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube:
		r = p.c.Binary(addOrSub(op), exact(2), exact(3))
		if p.f.Instrs[id].NumOps > 4 {
			r = p.c.Binary(addOrSub(op), r, p.resize(mir.GZext, p.resize(mir.GZext, p.reg(id, 4), mir.S1), t))
		}
		wrapped := p.inRegister(kind, r, n, true)
		return p.replace(id, wrapped, p.c.Compare(mir.IntNE, r, wrapped))
	case mir.GUmulo, mir.GSmulo:
		if spare < n {
			r, overflow := p.pair(op, atTop(2), exact(3))
			return p.replace(id, p.shift(shiftRight(kind), r, spare), overflow)
		}
		r = p.c.Binary(mir.GMul, exact(2), exact(3))
		wrapped := p.inRegister(kind, r, n, true)
		return p.replace(id, wrapped, p.c.Compare(mir.IntNE, r, wrapped))
	case mir.GUmulh, mir.GSmulh:
		if spare < n {
			r = p.c.Binary(op, atTop(1), exact(2))
		} else {
			r = p.shift(shiftRight(kind), p.c.Binary(mir.GMul, exact(1), exact(2)), n)
		}
	case mir.GUaddsat:
		r = p.c.Binary(mir.GUmin, p.c.Binary(mir.GAdd, exact(1), exact(2)), p.ones(t, n))
	case mir.GUsubsat:
		r = p.c.Binary(mir.GSmax, p.c.Binary(mir.GSub, exact(1), exact(2)), p.c.Constant(t, 0))
	case mir.GSaddsat, mir.GSsubsat:
		r = p.clamp(p.c.Binary(addOrSub(op), exact(1), exact(2)), n)
	case mir.GFptosiSat:
		r = p.clamp(p.c.Unary(op, t, p.reg(id, 1)), n)
	case mir.GFptouiSat:
		r = p.c.Binary(mir.GUmin, p.c.Unary(op, t, p.reg(id, 1)), p.ones(t, n))
	case mir.GUshlsat, mir.GSshlsat:
		r = p.shift(shiftRight(kind), p.c.Binary(op, atTop(1), p.reg(id, 2)), spare)
	case mir.GUmulfixsat, mir.GSmulfixsat, mir.GUdivfixsat, mir.GSdivfixsat:
		r = p.shift(shiftRight(kind), p.c.Value(op, t, atTop(1).Use(), exact(2).Use(), p.f.Ops(id)[3]), spare)
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		return p.funnel(id)
	case mir.GBswap, mir.GBitreverse:
		if op == mir.GBswap && spare%8 != 0 {
			return "bytes cannot be swapped in " + t.String()
		}
		r = p.shift(mir.GLshr, p.c.Unary(op, t, loose(1)), spare)
	case mir.GCtlz:
		r = p.c.Binary(mir.GSub, p.c.Unary(op, t, exact(1)), p.c.Constant(t, int64(spare)))
	case mir.GCtlzZeroUndef:
		r = p.c.Unary(op, t, atTop(1))
	case mir.GCttz:
		r = p.c.Unary(mir.GCttzZeroUndef, t, p.c.Binary(mir.GOr, loose(1), p.shift(mir.GShl, p.c.Constant(t, 1), n)))
	case mir.GCttzZeroUndef:
		r = p.c.Unary(op, t, loose(1))
	case mir.GCtpop:
		r = p.c.Unary(op, t, exact(1))
	default:
		return "there is no way to widen it"
	}
	return p.replace(id, r)
}

// clamp returns the signed number of n bits that is nearest to v.
func (p *Pass) clamp(v mir.Reg, n int) mir.Reg {
	most := p.ones(p.typeOf(v), n-1)
	return p.c.Binary(mir.GSmax, p.c.Binary(mir.GSmin, v, most), p.binary(mir.GXor, most, p.like(v, -1)))
}
