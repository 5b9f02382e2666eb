package guard

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// instruction notes the checks that one instruction needs.
func (p *Pass) instruction(id mir.InstrID) {
	f := p.f
	in, c := f.Instrs[id], cursor.Before(f, id)
	operand := func(i int) mir.Reg { return f.Ops(id)[int(in.NumDefs)+i].Reg() }
	switch in.Op {
	case mir.GSdiv, mir.GSrem, mir.GSdivrem:
		p.division(&c, operand(0), operand(1), true)
	case mir.GUdiv, mir.GUrem, mir.GUdivrem, mir.GSdivfix, mir.GUdivfix, mir.GSdivfixsat, mir.GUdivfixsat:
		p.division(&c, operand(0), operand(1), false)
	case mir.GTrap, mir.GDebugtrap, mir.GUbsantrap:
		p.failIf(&c, Trap, c.Constant(mir.S1, 1))
	case mir.GDynStackalloc:
		// The slack below the limit covers neither a large alignment nor a wrapped sum.
		size, align := c.Resize(mir.GZext, mir.S64, operand(0)), c.Constant(mir.S64, f.Ops(id)[2].Imm)
		room := c.Binary(mir.GSmax, c.Binary(mir.GSub, p.room(&c), align), c.Constant(mir.S64, 0))
		p.failIf(&c, StackOverflow, c.Compare(mir.IntUGE, size, room))
	case mir.GCall:
		if callee := operand(1); callee != 0 {
			p.address(&c, callee, 0)
		}
		call := f.Calls[f.Ops(id)[in.NumDefs].Imm]
		for i := range int(in.NumOps) - int(in.NumDefs) - 2 {
			if f.Args[int(call.First)+int(in.NumDefs)+i].Flags&mir.ByValue != 0 {
				p.address(&c, operand(i+2), 0)
			}
		}
	case mir.GBrindirect, mir.GVastart, mir.GVaarg:
		p.address(&c, operand(0), 0)
	case mir.GBrjt: // a switch whose default is unreachable makes no test of its own
		entries := len(f.JumpTable(f.Ops(id)[1]).Blocks)
		p.failIf(&c, Unreachable, compare(&c, mir.IntUGE, operand(2), int64(entries)))
	case mir.GPrefetch: // it never faults
	case mir.GStore:
		p.address(&c, operand(1), 0)
	case mir.GMaskedLoad:
		p.address(&c, operand(0), operand(1))
	case mir.GMaskedStore:
		p.address(&c, operand(1), operand(2))
	case mir.GMemcpy, mir.GMemmove, mir.GMemcpyInline:
		p.address(&c, operand(0), operand(2))
		p.address(&c, operand(1), operand(2))
	case mir.GMemset:
		p.address(&c, operand(0), operand(2))
	case mir.GBzero:
		p.address(&c, operand(0), operand(1))
	default:
		if props := f.Machine.Props().Of(in.Op); props&mir.IsGeneric != 0 && props&mir.MayLoad != 0 && in.NumOps > uint32(in.NumDefs) {
			p.address(&c, operand(0), 0)
		}
	}
}

func (p *Pass) failIf(c *cursor.Cursor, r Reason, fails mir.Reg) {
	if c.Block != p.preheader {
		p.preheader = 0
	}
	p.checks = append(p.checks, check{before: c.Before, reason: r, fails: fails})
}

func (p *Pass) division(c *cursor.Cursor, x, y mir.Reg, signed bool) {
	divisor, known := cursor.ConstantOf(p.f, y)
	if !known || divisor == 0 {
		p.failIf(c, DivisionByZero, anyLane(c, compare(c, mir.IntEQ, y, 0)))
	}
	if signed && (!known || divisor == -1) {
		t := p.f.Regs[x].Type
		least := c.Binary(mir.GShl, splat(c, t, 1), splat(c, t, int64(t.Elem().Bits()-1)))
		// This is zero only for the least number over -1.
		differs := c.Binary(mir.GOr, c.Binary(mir.GXor, x, least), c.Binary(mir.GAdd, y, splat(c, t, 1)))
		p.failIf(c, DivisionOverflow, anyLane(c, compare(c, mir.IntEQ, differs, 0)))
	}
}

// address notes the check of a pointer that is followed. If amount is set, it is a length or a mask, and the pointer is followed
// only where that is not zero.
func (p *Pass) address(c *cursor.Cursor, r, amount mir.Reg) {
	f, base := p.f, r
	if t := f.Regs[r].Type; !t.IsPointer() || t.IsVector() || t.AddrSpace() != 0 {
		return
	}
	// A field or an element of nil can lie at any address, so the test is of where the sum starts.
	for range maxSum {
		def := f.Regs[base].Def
		if f.Instrs[def].Op != mir.GPtrAdd {
			break
		}
		base = f.Ops(def)[1].Reg()
	}
	switch def := f.Regs[base].Def; f.Instrs[def].Op {
	case mir.GFrameIndex, mir.GDynStackalloc, mir.GConstantPool, mir.GBlockAddr:
		return
	case mir.GGlobalValue:
		if f.Symbols[f.Ops(def)[1].Index].Flags&mir.DSOLocal != 0 {
			return
		}
	}
	if b := p.tested[base]; b != 0 && p.dominance.Dominates(b, c.Block) {
		return
	}
	if p.preheader != 0 && amount == 0 && p.graph.Loop[f.Instrs[f.Regs[base].Def].Block] != c.Block {
		c = new(cursor.BeforeTerminators(f, p.preheader))
	}
	fails := compare(c, mir.IntULT, c.Unary(mir.GPtrtoint, mir.S64, base), NilPage)
	if amount != 0 {
		fails = c.Binary(mir.GAnd, fails, anyLane(c, compare(c, mir.IntNE, amount, 0)))
	} else {
		p.tested[base] = c.Block
	}
	p.failIf(c, NilPointer, fails)
}

// maxSum keeps the search for the start of a sum from taking quadratic time.
const maxSum = 16

func splat(c *cursor.Cursor, t mir.Type, v int64) mir.Reg {
	lane := c.Constant(t.Elem(), v)
	if !t.IsVector() {
		return lane
	}
	lanes := make([]mir.Operand, t.Lanes())
	for i := range lanes {
		lanes[i] = lane.Use()
	}
	return c.Value(mir.GBuildVector, t, lanes...)
}

// compare compares a number, or each lane of a vector, with a constant.
func compare(c *cursor.Cursor, p mir.Predicate, x mir.Reg, v int64) mir.Reg {
	t, result := c.F.Regs[x].Type, mir.S1
	if t.IsVector() {
		result = mir.Vector(t.Lanes(), mir.S1)
	}
	return c.Value(mir.GIcmp, result, p.Operand(), x.Use(), splat(c, t, v).Use())
}

func anyLane(c *cursor.Cursor, holds mir.Reg) mir.Reg {
	if !c.F.Regs[holds].Type.IsVector() {
		return holds
	}
	return c.Unary(mir.GVecreduceOr, mir.S1, holds)
}
