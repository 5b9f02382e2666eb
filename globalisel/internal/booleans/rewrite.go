package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/pow2"
)

// rewrite puts instructions before one that stand for it, or changes its operands.
func (p *Pass) rewrite(t task) {
	in, ops := p.f.Instrs[t.id], p.f.Ops(t.id) // what is added leaves these operands as they are
	if t.role == guards && p.maskedAccess(&in, ops) {
		p.done = append(p.done, t.id)
		return
	}
	switch {
	case t.role == reads && in.Op == mir.GZext && p.values[ops[1].Index].is == 0,
		t.role == reads && in.Op == mir.GIcmp && p.values[ops[2].Index].is == 0: // the bitcast before it has stayed
		return
	case t.role == passes:
		p.call(t.id)
		return
	case t.role == guards || t.role == opaque || t.role == foreign || p.hasRule(t, &in, ops):
		p.keep(t.id, t.role == guards || t.role == opaque)
		return
	}
	r := ops[0].Reg()
	switch v := &p.values[r]; {
	case t.role == makes && v.constant:
	case t.role == logic:
		v.home = p.logic(in.Op, ops, v.width)
	case t.role == moves:
		p.move(&in, ops)
	case t.role == makes:
		v.home = p.make(&in, ops, v.width)
	case t.role == tests:
		v.home = p.test(&in, ops, v.width)
	case t.role == widens:
		p.replace(r, p.widen(&in, ops))
	default:
		p.read(&in, ops)
	}
	p.done = append(p.done, t.id)
}

// hasRule reports whether an instruction that crosses between masks and other values can stay as it is.
func (p *Pass) hasRule(t task, in *mir.Instr, ops []mir.Operand) bool {
	if t.role < makes || len(ops) != 2 {
		return false
	}
	x, y := p.typeOf(ops[0].Reg()), p.typeOf(ops[1].Reg())
	for r := range p.variables(ops) {
		switch {
		case p.values[r].width != 1 || !p.inMasks(r):
		case in.Op == mir.GLoad || in.Op == mir.GStore:
			return p.selects(in.Op, x, 0) && int(p.f.Mems[in.Mem].Bits) == x.Bits()
		case t.role == widens || t.role == tests:
			return p.selectsHalved(in.Op, x, y)
		case in.Op == mir.GBitcast:
			return x.Bits() >= 8 && p.selects(in.Op, x, y)
		}
	}
	return false
}

// keep leaves an instruction with one-bit lanes. If it will be done lane by lane, each lane is handed to it by itself.
func (p *Pass) keep(id mir.InstrID, byLane bool) {
	for i, o := range p.f.Ops(id) {
		switch r := o.Reg(); {
		case !p.isBooleans(r):
		case o.Flags&mir.Def != 0:
			p.values[r].home = r
		case p.values[r].home == r && (!byLane || p.values[r].byLane) || p.f.Pinned(r):
		case p.f.Machine.Props().Of(p.f.Instrs[id].Op)&mir.IsPhi != 0:
			if len(p.phis) == 0 || p.phis[len(p.phis)-1].id != id {
				p.phis = append(p.phis, phi{id, 1})
			}
		case byLane && p.values[r].constant:
			p.f.SetReg(id, i, p.numbers(p.constantLanes(r), 1))
		case byLane:
			p.f.SetReg(id, i, p.build(p.eachLane(r), 1))
		default:
			p.f.SetReg(id, i, p.at(r, 1))
		}
	}
}

func (p *Pass) eachLane(r mir.Reg) []mir.Reg {
	if v := &p.values[r]; v.byLane && v.home != 0 {
		return p.split(v.home, 1)
	}
	lanes := make([]mir.Reg, p.lanesIn(r))
	for i := range lanes {
		lanes[i] = p.bit(r, i)
	}
	return lanes
}

// call gives the booleans of a call, a return or the arguments the type in which they travel. A result that is only
// passed on needs no instruction, so a tail call stays one.
func (p *Pass) call(id mir.InstrID) {
	f, before, after := p.f, p.c, cursor.After(p.f, id)
	for i, o := range slices.Backward(f.Ops(id)) {
		r := o.Reg()
		if !p.isBooleans(r) {
			continue
		}
		t := p.passedType(p.lanesIn(r))
		if o.Flags&mir.Def != 0 {
			p.c = after
			f.SetReg(id, i, p.remember(r, asPassed, f.NewReg(t, 0, 0)))
			p.values[r].home = p.lowBits(p.find(r, asPassed))
		} else if p.c = before; p.find(r, asPassed) != 0 {
			f.SetReg(id, i, p.find(r, asPassed))
		} else {
			f.SetReg(id, i, p.at(r, t.Elem().Bits()))
		}
	}
}

// test returns the result of a compare or a truncation.
func (p *Pass) test(in *mir.Instr, ops []mir.Operand, width int) mir.Reg {
	if in.Op == mir.GTrunc {
		return p.convert(p.lowBits(ops[1].Reg()), width)
	}
	t := integers(p.typeOf(ops[2].Reg()))
	r := p.c.Value(in.Op, vector(t.Lanes(), width), ops[1], p.cast(t, ops[2].Reg()).Use(), p.cast(t, ops[3].Reg()).Use())
	p.f.Instrs[p.f.Regs[r].Def].Flags = in.Flags
	return r
}

// ones gives the bits of 1.0, by width.
var ones = map[int]int64{32: 0x7f << 23, 64: 0x3ff << 52}

// widen returns the result of an extension, a conversion to floats or a select.
func (p *Pass) widen(in *mir.Instr, ops []mir.Operand) mir.Reg {
	c, r, result := &p.c, ops[1].Reg(), p.typeOf(ops[0].Reg())
	t := integers(result)
	n, width := t.Lanes(), t.Elem().Bits()
	byMask := p.inMasks(r) && p.selectsByMask(t) && (in.Op == mir.GSelect || p.values[r].width != width)
	only := func(v int64) mir.Reg {
		if byMask {
			return c.Select(p.at(r, 1), p.splat(n, width, v), p.splat(n, width, 0))
		}
		return c.Binary(mir.GAnd, p.at(r, width), p.splat(n, width, v))
	}
	switch op := in.Op; {
	case op == mir.GSelect:
		if byMask {
			width = 1
		}
		x := c.Select(p.at(r, width), p.cast(t, ops[2].Reg()), p.cast(t, ops[3].Reg()))
		p.f.Instrs[p.f.Regs[x].Def].Flags = in.Flags
		return p.cast(result, x)
	case op == mir.GSext || op == mir.GAnyext:
		return p.at(r, width)
	case op == mir.GZext:
		return only(1)
	case ones[width] == 0 && op == mir.GUitofp:
		return c.Unary(mir.GSitofp, t, c.Binary(mir.GAnd, p.at(r, 32), p.splat(n, 32, 1)))
	case ones[width] == 0:
		return c.Unary(mir.GSitofp, t, p.at(r, 32))
	case op == mir.GUitofp:
		return only(ones[width])
	}
	return only(ones[width] | 1<<(width-1))
}

// make returns booleans that come from memory, from other bits, or from scalars.
func (p *Pass) make(in *mir.Instr, ops []mir.Operand, width int) mir.Reg {
	c, r, x := &p.c, ops[0].Reg(), ops[1].Reg()
	n := p.lanesIn(r)
	switch {
	case in.Op == mir.GLoad:
		m := p.wholeBytes(in)
		x = p.f.NewReg(mir.Scalar(int(m.Bits)), 0, 0)
		c.Access(mir.GLoad, m, 1, x.Def(), ops[1])
	case in.Op == mir.GBitcast && p.isBooleans(x):
		return p.at(x, width)
	case in.Op == mir.GBitcast:
		x = p.cast(mir.Scalar(n), x)
	case width == 1 && !slices.ContainsFunc(ops[2:], func(o mir.Operand) bool { return o.Reg() != x }):
		return p.maskOf(c.Unary(mir.GSext, word(n), x), n)
	default:
		lanes := make([]mir.Reg, n)
		for i := range lanes {
			lanes[i] = ops[1+i%(len(ops)-1)].Reg()
		}
		if width == 1 {
			return p.convert(p.build(lanes, p.bridge(n)), 1)
		}
		return p.build(lanes, width)
	}
	p.remember(r, asBits, c.Resize(mir.GZext, word(n), c.Resize(mir.GZext, mir.Scalar(n), x)))
	return p.spread(x, n, width)
}

// wholeBytes returns the access of a load or a store, with the rest of its last byte.
func (p *Pass) wholeBytes(in *mir.Instr) mir.Mem {
	m := p.f.Mems[in.Mem]
	m.Bits, m.Text = (m.Bits+7)&^7, 0
	return m
}

// read rewrites what needs only the bits of booleans.
func (p *Pass) read(in *mir.Instr, ops []mir.Operand) {
	c, result, r := &p.c, ops[0].Reg(), ops[len(ops)-1].Reg()
	var x mir.Reg
	switch t := p.typeOf(result); in.Op {
	case mir.GStore:
		m := p.wholeBytes(in)
		c.Access(mir.GStore, m, 0, c.Resize(mir.GZext, mir.Scalar(int(m.Bits)), p.bits(result)).Use(), ops[1])
		return
	case mir.GUnmergeValues:
		for i, lane := range p.eachLane(r) {
			p.replace(ops[i].Reg(), lane)
		}
		return
	case mir.GBitcast:
		x = p.cast(t, c.Resize(mir.GZext, mir.Scalar(t.Bits()), p.bits(r)))
	case mir.GZext:
		x = c.Resize(mir.GZext, t, p.bits(p.castOperand(in.Op, ops)))
	case mir.GIcmp:
		with, _ := cursor.ConstantOf(p.f, r)
		x = p.compareAll(mir.Predicate(ops[1].Imm), p.castOperand(in.Op, ops), with)
	case mir.GExtractVectorElt:
		x = p.extract(ops[1].Reg(), r)
	default:
		x = p.reduce(reductions[in.Op], r)
	}
	p.replace(result, x)
}

func (p *Pass) extract(r, index mir.Reg) mir.Reg {
	if lane, ok := cursor.ConstantOf(p.f, index); ok && lane >= 0 && lane < int64(p.lanesIn(r)) {
		return p.bit(r, int(lane))
	}
	c, x := &p.c, p.bits(r)
	return c.Unary(mir.GTrunc, mir.S1, c.Binary(mir.GLshr, x, c.Resize(mir.GZext, p.typeOf(x), index)))
}

func (p *Pass) reduce(op mir.Opcode, r mir.Reg) mir.Reg {
	switch op {
	case mir.GAnd:
		return p.compareAll(mir.IntEQ, r, -1)
	case mir.GOr:
		return p.compareAll(mir.IntNE, r, 0)
	}
	c, x := &p.c, p.bits(r)
	t := p.typeOf(x)
	if p.selects(mir.GCtpop, mir.S32, mir.S32) {
		return c.Unary(mir.GTrunc, mir.S1, c.Unary(mir.GCtpop, t, x))
	}
	for half := pow2.Ceil(p.lanesIn(r)) / 2; half > 0; half /= 2 {
		x = c.Binary(mir.GXor, x, c.Binary(mir.GLshr, x, c.Constant(t, int64(half))))
	}
	return c.Unary(mir.GTrunc, mir.S1, x)
}
