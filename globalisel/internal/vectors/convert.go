package vectors

import "github.com/tblgen/tblgen/globalisel/mir"

// convert solves a lane-wise instruction whose vectors differ in width, and that no record lowers.
func (p *Pass) convert(id mir.InstrID, halve func() bool) bool {
	op, to := p.f.Instrs[id].Op, p.typeAt(id, 0)
	from := p.typeAt(id, int(p.f.Instrs[id].NumDefs))
	if to.IsBooleans() || from.IsBooleans() {
		return halve()
	}
	switch op {
	case mir.GTrunc:
		// Each step halves the number of registers, so that the next works on full ones.
		tooWide := from.Lanes() > p.spanOf(from).most
		return tooWide && p.try(id, p.inSteps) || tooWide && laneBits(from) == wordBits && p.try(id, p.truncateByShuffle) ||
			halve() || p.try(id, p.inSteps) || p.try(id, p.truncateByShuffle)
	case mir.GZext, mir.GSext, mir.GAnyext:
		return halve() || p.try(id, p.inSteps) || p.try(id, p.extendByShuffle)
	case mir.GFpext:
		return halve() || p.try(id, p.inSteps)
	case mir.GSitofp, mir.GUitofp, mir.GFptosi, mir.GFptoui:
		for lane := 2 * narrowestLane; lane <= wordBits; lane *= 2 {
			if lane <= max(laneBits(to), laneBits(from)) && p.try(id, func(id mir.InstrID) mir.Reg { return p.throughLanes(id, lane) }) {
				return true
			}
		}
	}
	return halve()
}

// inSteps goes by way of lanes that are half as wide as the wider ones.
func (p *Pass) inSteps(id mir.InstrID) mir.Reg {
	op, to, x := p.f.Instrs[id].Op, p.typeAt(id, 0), p.reg(id, 1)
	a, b := laneBits(to), laneBits(p.typeOf(x))
	if max(a, b) <= 2*min(a, b) {
		return 0
	}
	return p.c.Unary(op, to, p.c.Unary(op, withLaneBits(to, max(a, b)/2), x))
}

// throughLanes converts between integers and floats, with the narrower side made wider, which loses nothing.
func (p *Pass) throughLanes(id mir.InstrID, lane int) mir.Reg {
	op, to, x := p.f.Instrs[id].Op, p.typeAt(id, 0), p.reg(id, 1)
	between, widens := withLaneBits(to, lane), laneBits(to) > laneBits(p.typeOf(x))
	switch {
	case lane <= min(laneBits(to), laneBits(p.typeOf(x))):
	case op == mir.GSitofp && widens:
		return p.c.Unary(mir.GSitofp, to, p.c.Unary(mir.GSext, between, x))
	case op == mir.GUitofp && widens:
		return p.c.Unary(mir.GSitofp, to, p.c.Unary(mir.GZext, between, x))
	case op == mir.GSitofp || op == mir.GUitofp: // rounding twice would be wrong
	case widens:
		return p.c.Unary(op, to, p.c.Unary(mir.GFpext, between, x))
	default:
		return p.c.Unary(mir.GTrunc, to, p.c.Unary(mir.GFptosi, between, x))
	}
	return 0
}

func (p *Pass) truncateByShuffle(id mir.InstrID) mir.Reg {
	to, x := p.typeAt(id, 0), p.reg(id, 1)
	n, ratio := to.Lanes(), p.typeOf(x).Bits()/to.Bits()
	if n*ratio > mir.MaxLanes {
		return 0
	}
	return p.shuffled(p.cast(withLanes(to, n*ratio), x), 0, maskOf(n, n, func(i int) int { return i * ratio }))
}

// extendByShuffle interleaves the lanes with zeros. To extend by the sign, it puts them on top and shifts them down.
func (p *Pass) extendByShuffle(id mir.InstrID) mir.Reg {
	op, to, x := p.f.Instrs[id].Op, p.typeAt(id, 0), p.reg(id, 1)
	from := p.typeOf(x)
	n, ratio := to.Lanes(), to.Bits()/from.Bits()
	if n*ratio > mir.MaxLanes {
		return 0
	}
	if op == mir.GSext {
		spread := p.shuffled(x, 0, maskOf(n*ratio, n*ratio, func(i int) int { return i / ratio }))
		return p.with(mir.GAshr, p.cast(to, spread), int64(laneBits(to)-laneBits(from)))
	}
	return p.cast(to, p.shuffled(x, p.splat(from, 0), maskOf(n*ratio, n*ratio, func(i int) int { return i/ratio + n*min(1, i%ratio) })))
}
