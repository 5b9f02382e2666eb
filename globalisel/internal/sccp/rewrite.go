package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// replaceValues makes uses name what they are copies of, and defines constants as such. What defined a copy is
// left unused.
func (p *Pass) replaceValues() {
	f := p.f
	if !p.foundAny() {
		return
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		body := p.afterPhis(b)
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			switch {
			case !p.becomesConstant(id):
				p.replaceCopies(id)
			case p.isPhi(id):
				p.defineConstants(id, body)
			default:
				p.defineConstants(id, id)
			}
		}
	}
}

func (p *Pass) foundAny() bool {
	for r := range p.values {
		if v := &p.values[r]; v.copyOf != 0 && v.copyOf != mir.Reg(r) {
			return true
		} else if op := p.f.Instrs[p.f.Regs[r].Def].Op; v.constant && op != mir.GConstant && op != mir.GFconstant {
			return true
		}
	}
	return false
}

// afterPhis returns the first instruction of b before which another can go, or 0 for the end. The unwinder
// enters a landing pad at its label, so nothing may go before that.
func (p *Pass) afterPhis(b mir.BlockID) mir.InstrID {
	f := p.f
	id := f.Blocks[b].First
	for p.isPhi(id) {
		id = f.Instrs[id].Next
	}
	label := id
	for p.props.Of(f.Instrs[label].Op)&mir.IsDebug != 0 {
		label = f.Instrs[label].Next
	}
	if op := f.Instrs[label].Op; op >= mir.FirstTarget && f.OpName(op) == "EH_LABEL" {
		return f.Instrs[label].Next
	}
	return id
}

func (p *Pass) becomesConstant(id mir.InstrID) bool {
	in := &p.f.Instrs[id]
	return in.NumDefs > 0 && in.Op != mir.GConstant && in.Op != mir.GFconstant &&
		!slices.ContainsFunc(p.f.Ops(id)[:in.NumDefs], func(o mir.Operand) bool { return !p.values[o.Reg()].constant || p.f.Pinned(o.Reg()) })
}

// defineConstants replaces an instruction by a constant for each result, which go before another.
func (p *Pass) defineConstants(id, before mir.InstrID) {
	f := p.f
	for i := range f.Instrs[id].NumDefs {
		r := f.Ops(id)[i].Reg()
		op, o := arith.Constant(f, f.Regs[r].Type, p.values[r].number(), p.values[r].float)
		p.insert(id, before, op, r.Def(), o)
	}
	p.remove(id)
}

func (p *Pass) replaceCopies(id mir.InstrID) {
	f := p.f
	ops := f.Ops(id)
	for i := range ops {
		o := &ops[i]
		if o.Kind != mir.KindReg || o.Flags&mir.Def != 0 {
			continue
		}
		o.Flags &^= mir.Killed // it may have later uses now
		if to := p.values[o.Index].copyOf; to != 0 && to != o.Reg() && !f.Pinned(o.Reg()) {
			f.SetReg(id, i, to)
		}
	}
}

// insert adds an instruction that stands for old, to its block.
func (p *Pass) insert(old, before mir.InstrID, op mir.Opcode, ops ...mir.Operand) {
	f := p.f
	in := mir.Instr{Op: op, First: uint32(len(f.Operands)), Pos: f.Instrs[old].Pos, Trailer: f.Instrs[old].Trailer}
	if ops[0].Flags&mir.Def != 0 {
		in.NumDefs = 1
	}
	f.Operands = append(f.Operands, ops...)
	f.Insert(&in, f.Instrs[old].Block, before)
}

func (p *Pass) remove(id mir.InstrID) { p.stack = p.f.Remove(id, p.stack[:0]) }
