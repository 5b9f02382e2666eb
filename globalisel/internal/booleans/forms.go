package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// form is a register that holds a value away from its home, and can be used wherever its block dominates.
type form struct {
	reg   mir.Reg
	width int // of its lanes, or one of the constants below
	block mir.BlockID
	next  int32
}

const (
	asBits   = 0
	asPassed = -1 // as it came from a call
)

// searched bounds how many of a value's forms are looked at, so that time stays linear.
const searched = 16

func (p *Pass) find(r mir.Reg, width int) mir.Reg {
	for i, n := p.values[r].forms, 0; i != 0 && n < searched; i, n = p.forms[i-1].next, n+1 {
		if form := &p.forms[i-1]; form.width == width && p.dominance.Dominates(form.block, p.c.Block) {
			return form.reg
		}
	}
	return 0
}

func (p *Pass) remember(r mir.Reg, width int, reg mir.Reg) mir.Reg {
	p.forms = append(p.forms, form{reg, width, p.c.Block, p.values[r].forms})
	p.values[r].forms = int32(len(p.forms))
	return reg
}

// home returns a value in the form in which it was made.
func (p *Pass) home(r mir.Reg) mir.Reg {
	if home := p.values[r].home; home != 0 {
		return home
	}
	return p.at(r, p.passedType(p.lanesIn(r)).Elem().Bits())
}

// at returns a value with lanes of some width, which for 1 is a mask.
func (p *Pass) at(r mir.Reg, width int) mir.Reg {
	v, n := &p.values[r], p.lanesIn(r)
	switch known := p.find(r, width); {
	case known != 0:
		return known
	case v.constant:
		return p.remember(r, width, p.constant(p.constantLanes(r), width))
	case v.home == 0: // only code that cannot be reached uses a value before it is defined
		return p.constant(make([]int64, n), width)
	case v.byLane && width != 1:
		return p.remember(r, width, p.build(p.split(v.home, 1), width))
	}
	return p.remember(r, width, p.convert(v.home, width))
}

// convert changes the width of the lanes of booleans.
func (p *Pass) convert(x mir.Reg, to int) mir.Reg {
	n, from := p.lanesIn(x), p.typeOf(x).Elem().Bits()
	t := vector(n, to)
	switch {
	case from == to:
		return x
	case from != 1 && to != 1:
		return p.resize(x, to)
	case to == 1 && p.converts(n, from):
		return p.c.Value(mir.GIcmp, t, mir.IntSLT.Operand(), x.Use(), p.splat(n, from, 0).Use())
	case from == 1 && p.selectsHalved(mir.GSext, t, p.typeOf(x)):
		return p.c.Unary(mir.GSext, t, x)
	case from == 1 && p.bridge(n) != 0 && p.selectsByMask(t):
		return p.c.Select(x, p.splat(n, to, -1), p.splat(n, to, 0))
	case p.bridge(n) != 0:
		return p.convert(p.convert(x, p.bridge(n)), to)
	case to == 1:
		return p.c.Unary(mir.GTrunc, t, x)
	}
	return p.c.Unary(mir.GSext, t, x)
}

// resize changes the width of lanes that are all ones or all zeros. Saturation keeps those, and is often the cheaper way.
func (p *Pass) resize(x mir.Reg, to int) mir.Reg {
	n := p.lanesIn(x)
	for from := p.typeOf(x).Elem().Bits(); from > to && from/2 >= to && pow2.Is(from); from /= 2 {
		op, full := mir.GTrunc, max(pow2.Ceil(n), p.narrowest/from)
		if p.selectsHalved(mir.GTruncSsatS, vector(full, from/2), vector(full, from)) {
			op = mir.GTruncSsatS
		}
		x = p.c.Unary(op, vector(n, from/2), x)
	}
	return p.c.Resize(mir.GSext, vector(n, to), x)
}

// constant returns booleans whose lanes are given as -1 or 0.
func (p *Pass) constant(lanes []int64, width int) mir.Reg {
	n := len(lanes)
	switch {
	case width != 1 || p.bridge(n) == 0 || !slices.Contains(lanes, ^lanes[0]):
		return p.numbers(lanes, width)
	case n > 64:
		return p.concat([]mir.Reg{p.constant(lanes[:n/2], 1), p.constant(lanes[n/2:], 1)})
	}
	var bits int64
	for i, v := range lanes {
		bits |= v & 1 << i
	}
	return p.maskOf(p.c.Constant(mir.Scalar(max(n, p.castLanes(n))), bits), n)
}

func (p *Pass) splat(lanes, width int, v int64) mir.Reg {
	return p.numbers(slices.Repeat([]int64{v}, lanes), width)
}

// numbers returns a constant vector.
func (p *Pass) numbers(lanes []int64, width int) mir.Reg {
	regs := make([]mir.Reg, len(lanes))
	for i, v := range lanes {
		if first := slices.Index(lanes[:min(i, 64)], v); first >= 0 {
			regs[i] = regs[first]
		} else {
			regs[i] = p.c.Constant(mir.Scalar(width), v)
		}
	}
	return p.gather(mir.GBuildVector, vector(len(lanes), width), regs)
}

// build returns the booleans whose lanes are in registers of one bit.
func (p *Pass) build(lanes []mir.Reg, width int) mir.Reg {
	regs := make([]mir.Reg, len(lanes))
	for i, r := range lanes {
		if i > 0 && r == lanes[i-1] {
			regs[i] = regs[i-1]
		} else {
			regs[i] = p.widenLane(r, width)
		}
	}
	return p.gather(mir.GBuildVector, vector(len(lanes), width), regs)
}

func (p *Pass) widenLane(r mir.Reg, width int) mir.Reg {
	switch op, ops := p.definition(r); op {
	case mir.GImplicitDef:
		return p.c.Constant(mir.Scalar(width), 0)
	case mir.GConstant:
		return p.c.Constant(mir.Scalar(width), -(ops[1].Imm & 1))
	}
	return p.c.Resize(mir.GSext, mir.Scalar(width), r)
}

func (p *Pass) gather(op mir.Opcode, t mir.Type, parts []mir.Reg) mir.Reg {
	ops := make([]mir.Operand, len(parts))
	for i, r := range parts {
		ops[i] = r.Use()
	}
	return p.c.Value(op, t, ops...)
}

func (p *Pass) concat(parts []mir.Reg) mir.Reg {
	if len(parts) == 1 {
		return parts[0]
	}
	t := p.typeOf(parts[0])
	return p.gather(mir.GConcatVectors, mir.Vector(t.Lanes()*len(parts), t.Elem()), parts)
}

// split returns the parts of a vector that have so many lanes each, or those of a scalar that have so many bits.
func (p *Pass) split(x mir.Reg, size int) []mir.Reg {
	whole, part := p.typeOf(x), mir.Scalar(size)
	if whole.IsVector() {
		if part = whole.Elem(); size > 1 {
			part = mir.Vector(size, part)
		}
	}
	if part == whole {
		return []mir.Reg{x}
	}
	var parts []mir.Reg
	var ops []mir.Operand
	for range whole.Bits() / part.Bits() {
		r := p.f.NewReg(part, 0, 0)
		parts, ops = append(parts, r), append(ops, r.Def())
	}
	p.c.Instr(mir.GUnmergeValues, len(parts), append(ops, x.Use())...)
	return parts
}

// relength drops the last lanes of a vector, or adds undefined ones.
func (p *Pass) relength(x mir.Reg, lanes int) mir.Reg {
	switch t := mir.Vector(lanes, p.typeOf(x).Elem()); {
	case lanes < p.lanesIn(x):
		return p.c.Value(mir.GExtractSubvector, t, x.Use(), mir.Imm(0))
	case lanes > p.lanesIn(x):
		return p.c.Value(mir.GInsertSubvector, t, p.c.Value(mir.GImplicitDef, t).Use(), x.Use(), mir.Imm(0))
	}
	return x
}

// pieces splits a vector into parts of so many lanes, of which the last is filled up with undefined ones.
func (p *Pass) pieces(x mir.Reg, size int) []mir.Reg {
	return p.split(p.relength(x, (p.lanesIn(x)+size-1)/size*size), size)
}

// cast returns the bits of x as another type.
func (p *Pass) cast(t mir.Type, x mir.Reg) mir.Reg {
	if p.typeOf(x) == t {
		return x
	}
	return p.c.Unary(mir.GBitcast, t, x)
}
