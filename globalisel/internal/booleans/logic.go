package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// arithmetic gives the logic that each operation comes to on one bit.
var arithmetic = map[mir.Opcode]mir.Opcode{
	mir.GAnd: mir.GAnd, mir.GMul: mir.GAnd, mir.GUmin: mir.GAnd, mir.GSmax: mir.GAnd,
	mir.GOr: mir.GOr, mir.GUmax: mir.GOr, mir.GSmin: mir.GOr,
	mir.GXor: mir.GXor, mir.GAdd: mir.GXor, mir.GSub: mir.GXor,
}

// logic returns the result of an operation from booleans to booleans.
func (p *Pass) logic(op mir.Opcode, ops []mir.Operand, width int) mir.Reg {
	c, r := &p.c, ops[0].Reg()
	t := vector(p.lanesIn(r), width)
	switch op {
	case mir.GPhi:
		x := c.Value(mir.GPhi, t, ops[1:]...)
		p.phis = append(p.phis, phi{p.f.Regs[x].Def, width})
		return x
	case mir.Copy:
		return p.at(ops[1].Reg(), width)
	case mir.GFreeze:
		x := c.Unary(mir.GFreeze, t, p.at(ops[1].Reg(), width))
		if width != 1 && p.webOf(r).loose {
			return c.Value(mir.GIcmp, t, mir.IntSLT.Operand(), x.Use(), p.splat(t.Lanes(), width, 0).Use())
		}
		return x
	case mir.GSelect:
		return p.choose(ops[1].Reg(), ops[2].Reg(), ops[3].Reg(), width)
	case mir.GIcmp:
		return p.compare(mir.Predicate(ops[1].Imm), p.at(ops[2].Reg(), width), p.at(ops[3].Reg(), width))
	}
	return c.Binary(arithmetic[op], p.at(ops[1].Reg(), width), p.at(ops[2].Reg(), width))
}

func (p *Pass) not(x mir.Reg) mir.Reg {
	return p.c.Binary(mir.GXor, x, p.splat(p.lanesIn(x), p.typeOf(x).Elem().Bits(), -1))
}

func (p *Pass) compare(predicate mir.Predicate, x, y mir.Reg) mir.Reg {
	c := &p.c
	switch predicate {
	case mir.IntEQ:
		return p.not(c.Binary(mir.GXor, x, y))
	case mir.IntNE:
		return c.Binary(mir.GXor, x, y)
	case mir.IntUGT, mir.IntSLT:
		return c.Binary(mir.GAnd, x, p.not(y))
	case mir.IntULT, mir.IntSGT:
		return c.Binary(mir.GAnd, y, p.not(x))
	case mir.IntUGE, mir.IntSLE:
		return c.Binary(mir.GOr, x, p.not(y))
	}
	return c.Binary(mir.GOr, y, p.not(x))
}

// choose returns a select of booleans. With a constant side it is how LLVM writes && and ||, which spare the other side's
// poison; from here on that is only some bits.
func (p *Pass) choose(cond, then, otherwise mir.Reg, width int) mir.Reg {
	c, x, y := &p.c, p.at(then, width), p.at(otherwise, width)
	switch n := p.lanesIn(then); {
	case p.isBooleans(cond):
		cond = p.at(cond, width)
	case width != 1:
		return c.Select(cond, x, y)
	default:
		cond = p.maskOf(c.Unary(mir.GSext, word(n), cond), n)
	}
	switch {
	case p.isAll(otherwise, 0):
		return c.Binary(mir.GAnd, cond, x)
	case p.isAll(then, -1):
		return c.Binary(mir.GOr, cond, y)
	case p.isAll(then, 0):
		return c.Binary(mir.GAnd, y, p.not(cond))
	case p.isAll(otherwise, -1):
		return c.Binary(mir.GOr, x, p.not(cond))
	case width != 1:
		return c.Select(cond, x, y)
	}
	return c.Binary(mir.GOr, c.Binary(mir.GAnd, cond, x), c.Binary(mir.GAnd, y, p.not(cond)))
}

// move repeats on wide lanes an instruction that moves lanes about.
func (p *Pass) move(in *mir.Instr, ops []mir.Operand) {
	if p.regroupMasks(in.Op, ops) {
		return
	}
	width, made := p.values[ops[0].Reg()].width, slices.Clone(ops)
	if in.Op == mir.GShuffleVector && slices.Max(p.f.Mask(ops[3])) < int32(p.lanesIn(ops[1].Reg())) {
		made[2] = made[1]
	}
	for i, o := range made {
		switch r := o.Reg(); {
		case i < int(in.NumDefs):
			p.values[r].home = p.f.NewReg(vector(p.lanesIn(r), width), 0, 0)
			made[i] = p.values[r].home.Def()
		case p.isBooleans(r):
			made[i] = p.at(r, width).Use()
		case in.Op == mir.GInsertVectorElt && i == 2:
			made[i] = p.widenLane(r, width).Use()
		}
	}
	p.c.Instr(in.Op, int(in.NumDefs), made...)
}

// regroupMasks does a shuffle as masks, if it takes one aligned part of a mask or joins two, and reports whether it did.
func (p *Pass) regroupMasks(op mir.Opcode, ops []mir.Operand) bool {
	r, x, y := ops[0].Reg(), ops[1].Reg(), ops[min(2, len(ops)-1)].Reg()
	if op != mir.GShuffleVector || !p.inMasks(r) || p.bridge(p.lanesIn(x)) == 0 {
		return false
	}
	entries, n := p.f.Mask(ops[3]), p.lanesIn(x)
	start := int(entries[0])
	for i, entry := range entries {
		if start < 0 || int(entry) != start+i {
			return false
		}
	}
	switch size := len(entries); {
	case size == 2*n:
		p.values[r].home = p.concat([]mir.Reg{p.at(x, 1), p.at(y, 1)})
	case size <= n && start == 0:
		p.values[r].home = p.relength(p.at(x, 1), size)
	case 2*size == n && start == size:
		p.values[r].home = p.split(p.at(x, 1), size)[1]
	default:
		return false
	}
	return true
}
