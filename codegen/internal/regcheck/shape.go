package regcheck

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (c *Checker) errorf(id mir.InstrID, format string, args ...any) error {
	in := &c.f.Instrs[id]
	return c.f.Errorf(id, "wrong register allocation at %s in bb.%d: %s", c.f.OpName(in.Op), c.f.Blocks[in.Block].Number, fmt.Sprintf(format, args...))
}

func (c *Checker) nameOf(o mir.Operand) string {
	if o.Kind == mir.KindReg {
		return c.f.RegName(o.Reg())
	}
	return "what was put in $" + c.m.Registers[o.Index].Name
}

func (c *Checker) isNew(b mir.BlockID) bool { return int(b) >= len(c.blocks) }

// through returns the original block that control comes to from the start of a block.
func (c *Checker) through(b mir.BlockID) mir.BlockID {
	if c.isNew(b) && len(c.f.Successors(b)) == 1 {
		return c.f.Successors(b)[0]
	}
	return b
}

func (c *Checker) isSlot(o mir.Operand) bool {
	return o.Kind == mir.KindFrame && int(o.Imm) > c.objects && int(o.Imm) <= len(c.f.Stack) && c.f.Stack[o.Imm-1].Kind == mir.SpillSlot
}

// isFree reports whether an operand is a register that an allocator may use.
func (c *Checker) isFree(o mir.Operand) bool {
	r := mir.PhysReg(o.Index)
	return o.Kind == mir.KindPhys && c.m.BankOf(r) != 0 && !c.reserved(r) && !c.upper[r]
}

func (c *Checker) isMove(id mir.InstrID) bool {
	ops := c.f.Ops(id)
	if len(ops) != 2 {
		return false
	}
	to, from := mir.PhysReg(ops[0].Index), mir.PhysReg(ops[1].Index)
	switch c.f.Instrs[id].Op {
	case mir.Spill:
		return c.isSlot(ops[0]) && c.isFree(ops[1])
	case mir.Reload:
		return c.isFree(ops[0]) && c.isSlot(ops[1])
	case mir.Copy:
		return c.isFree(ops[0]) && ops[1].Kind == mir.KindPhys && !c.upper[from] && c.whole[to] != c.whole[from] &&
			c.m.BankOf(to) == c.m.BankOf(from) && c.m.Registers[to].Bits == c.m.Registers[from].Bits
	}
	return false
}

// checkShape checks all that needs no dataflow.
func (c *Checker) checkShape() error {
	f := c.f
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		was := &original{}
		if !c.isNew(b) {
			if was = &c.blocks[b]; !was.reached {
				continue
			}
		}
		if err := c.checkInstrs(b, was.instrs); err != nil {
			return err
		}
		if !c.leadsAsBefore(b, was) {
			return f.Errorf(f.Blocks[b].Last, "wrong register allocation: bb.%d does not lead where it did", f.Blocks[b].Number)
		}
	}
	return nil
}

func (c *Checker) isTerminator(id mir.InstrID) bool {
	return id != 0 && c.m.Props().Of(c.f.Instrs[id].Op)&mir.Terminator != 0
}

// isJump reports whether an instruction only passes control to a block.
func (c *Checker) isJump(id mir.InstrID) bool {
	ops := c.f.Ops(id)
	return c.isTerminator(id) && len(ops) == 1 && ops[0].Kind == mir.KindBlock
}

func (c *Checker) leadsAsBefore(b mir.BlockID, was *original) bool {
	f := c.f
	succs, last := f.Successors(b), f.Blocks[b].Last
	for id := last; c.isTerminator(id); id = f.Instrs[id].Prev {
		if slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool {
			return o.Kind == mir.KindBlock && !slices.Contains(succs, mir.BlockID(o.Index))
		}) {
			return false
		}
	}
	if c.isNew(b) {
		return len(succs) == 1 && !c.isNew(succs[0]) && c.isJump(last)
	}
	if !slices.EqualFunc(succs, was.succs, func(now, old mir.BlockID) bool { return c.through(now) == old }) {
		return false
	}
	next := f.Blocks[b].Next
	if c.isJump(last) && c.instrs[last] == nil {
		next = mir.BlockID(f.Ops(last)[0].Index)
	} else if len(succs) == 0 || c.isJump(last) || c.isTerminator(last) && !slices.ContainsFunc(f.Ops(last), isBlock) {
		return true
	}
	return c.through(next) == was.next && slices.Contains(succs, next)
}

func isBlock(o mir.Operand) bool { return o.Kind == mir.KindBlock }

func (c *Checker) checkInstrs(b mir.BlockID, want []*instr) error {
	f := c.f
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		switch in := &f.Instrs[id]; {
		case c.isTerminator(in.Prev) && !c.isTerminator(id):
			return c.errorf(id, "it follows a terminator")
		case len(want) > 0 && want[0].id == id:
			if err := c.checkOperands(want[0]); err != nil {
				return err
			}
			want = want[1:]
		case c.instrs[id] != nil:
			return c.errorf(id, "it is out of its place, or one before it is missing")
		case c.isMove(id), c.isJump(id) && in.Next == 0:
		case c.constant(id, false) == anything || !c.isFree(f.Ops(id)[0]):
			return c.errorf(id, "it is no move, and makes no constant of the function")
		default:
			d := c.m.Desc(in.Op)
			if r := mir.PhysReg(f.Ops(id)[0].Index); d != nil && d.Outs[0].Class != 0 && !slices.Contains(c.m.Classes[d.Outs[0].Class].Registers, r) {
				return c.errorf(id, "its result cannot be $%s", c.m.Registers[r].Name)
			}
		}
	}
	if len(want) > 0 {
		return c.errorf(want[0].id, "it is missing")
	}
	return nil
}

func (c *Checker) checkOperands(in *instr) error {
	ops := c.f.Ops(in.id)
	if c.f.Instrs[in.id].Op != in.op || len(ops) != len(in.operands) {
		return c.errorf(in.id, "it has become another instruction")
	}
	slots := 0
	for i, was := range in.operands {
		o := ops[i]
		switch {
		case was.Kind == mir.KindBlock && o.Kind == mir.KindBlock:
			o.Index = uint32(c.through(mir.BlockID(o.Index)))
		case was.Kind == mir.KindReg && was.Flags&mir.Def == 0 && c.isSlot(o) && slots == 0:
			slots++
			continue
		case was.Kind == mir.KindReg:
			if problem := c.misfit(in, i); problem != "" {
				return c.errorf(in.id, "operand %d %s", i, problem)
			}
			continue
		}
		if o != was {
			return c.errorf(in.id, "operand %d has changed", i)
		}
	}
	return c.checkTies(in)
}

// misfit says why the register that has taken the place of a virtual one cannot, or returns "".
func (c *Checker) misfit(in *instr, i int) string {
	ops, was := c.f.Ops(in.id), in.operands[i]
	o, props := ops[i], c.m.Props().Of(in.op)
	r, writes := mir.PhysReg(o.Index), was.Flags&mir.Def != 0
	switch {
	case o.Kind != mir.KindPhys || o.Flags&mir.Def != was.Flags&mir.Def:
		return "is no physical register"
	case !slices.ContainsFunc(c.classOf(was).Registers, func(member mir.PhysReg) bool {
		return was.Sub == 0 && member == r || was.Sub != 0 && c.m.Sub(member, was.Sub) == r
	}):
		return "is not of its class"
	case c.upper[r] || c.reserved(r) && (writes || !c.steady(r)):
		return "cannot be allocated"
	case props&mir.Returns != 0 && slices.Contains(c.m.Conventions[c.f.Convention].Preserved, c.whole[r]):
		return "is restored for the caller before it is read"
	}
	for j, other := range ops {
		if j == i || other.Kind != mir.KindPhys || c.whole[other.Index] != c.whole[r] {
			continue
		}
		def, use := i, j
		if !writes {
			def, use = j, i
		}
		switch {
		case writes && other.Flags&mir.Def != 0:
			return "is written twice"
		case !writes && other.Flags&mir.Def == 0 || in.readings[use].symbol == anything || c.tiedTo(in, def) == use:
		case props&mir.WritesEarly != 0 || in.operands[def].Flags&mir.EarlyClobber != 0:
			return "is written while it is still needed"
		}
	}
	return ""
}

// tiedTo returns the index of the operand that a result overwrites, or -1.
func (c *Checker) tiedTo(in *instr, result int) int {
	d := c.m.Desc(in.op)
	if d == nil {
		return -1
	}
	var named []*mir.OperandDesc
	for _, list := range [][]mir.OperandDesc{d.Outs, d.Ins} {
		for i := range list {
			if list[i].Fixed == 0 {
				named = append(named, &list[i])
			}
		}
	}
	if result >= len(named) || named[result].Tied == 0 {
		return -1
	}
	return slices.Index(named, &d.Ins[named[result].Tied-1])
}

func (c *Checker) checkTies(in *instr) error {
	ops := c.f.Ops(in.id)
	for i := range int(c.f.Instrs[in.id].NumDefs) {
		if j := c.tiedTo(in, i); j >= 0 && (ops[j].Kind != mir.KindPhys || c.whole[ops[j].Index] != c.whole[ops[i].Index]) {
			return c.errorf(in.id, "operand %d is not the result that it is tied to", j)
		}
	}
	return nil
}
