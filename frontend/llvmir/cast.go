package llvmir

import "github.com/tblgen/tblgen/globalisel/mir"

func castOpcode(w string) mir.Opcode {
	switch w {
	case "zext":
		return mir.GZext
	case "sext":
		return mir.GSext
	case "trunc":
		return mir.GTrunc
	case "ptrtoint", "ptrtoaddr":
		return mir.GPtrtoint
	case "inttoptr":
		return mir.GInttoptr
	case "bitcast":
		return mir.GBitcast
	case "fpext":
		return mir.GFpext
	case "fptrunc":
		return mir.GFptrunc
	case "sitofp":
		return mir.GSitofp
	case "uitofp":
		return mir.GUitofp
	case "fptosi":
		return mir.GFptosi
	case "fptoui":
		return mir.GFptoui
	case "addrspacecast":
		return mir.GAddrspaceCast
	}
	return 0
}

func (p *parser) checkCast(op mir.Opcode, from, to *typ, at int) {
	turns := func(a, b kind) bool { return from.lane.kind == a && to.lane.kind == b && from.count == to.count }
	ok := false
	switch op {
	case mir.GZext, mir.GSext:
		ok = turns(intKind, intKind) && from.bits() < to.bits()
	case mir.GTrunc:
		ok = turns(intKind, intKind) && from.bits() > to.bits()
	case mir.GFpext:
		ok = turns(floatKind, floatKind) && from.bits() < to.bits()
	case mir.GFptrunc:
		ok = turns(floatKind, floatKind) && from.bits() > to.bits()
	case mir.GSitofp, mir.GUitofp:
		ok = turns(intKind, floatKind)
	case mir.GFptosi, mir.GFptoui:
		ok = turns(floatKind, intKind)
	case mir.GPtrtoint:
		ok = turns(pointerKind, intKind)
	case mir.GInttoptr:
		ok = turns(intKind, pointerKind)
	case mir.GBitcast:
		ok = from.low != 0 && from.bits() == to.bits() && from.low.IsPointer() == to.low.IsPointer()
	}
	if !ok {
		p.failf(at, "%s cannot turn %s into %s", p.spelling(at), from, to)
	}
}

// cast reads what follows the opcode, which stands at an offset.
func (b *body) cast(op mir.Opcode, at int, isConstant bool) operand {
	flags := b.flags()
	b.open(isConstant)
	x := b.operand()
	b.expectWord("to")
	t := b.valueType()
	b.checkCast(op, x.t, t, at)
	switch {
	case op == mir.GPtrtoint:
		return operand{t, b.out.Resize(mir.GZext, t.low, b.out.Unary(op, b.shaped(t, b.address()).low, x.r))}
	case op == mir.GInttoptr:
		x.r = b.out.Resize(mir.GZext, b.shaped(t, b.address()).low, x.r)
	case op == mir.GBitcast && t.low == x.t.low:
		return operand{t, x.r}
	}
	return operand{t, b.flagged(b.out.Unary(op, t.low, x.r), flags)}
}
