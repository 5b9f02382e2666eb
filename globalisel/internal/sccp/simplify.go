package sccp

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/textform"
)

// maxFolded is the most operands that an instruction shown to the Folder has. A longer one could be shown once
// for each of them.
const maxFolded = 8

// simplify returns what the Folder makes of an instruction with one result, or top if nothing.
func (p *Pass) simplify(id mir.InstrID) value {
	f := p.f
	if f.Instrs[id].NumOps > maxFolded || p.Settled && p.standsForItself(f.Ops(id)[1:]) {
		return value{}
	}
	instrs, operands, regs, strings := len(f.Instrs), len(f.Operands), len(f.Regs), len(f.Strings)
	var shown [maxFolded]mir.Operand
	var values [maxFolded]value
	n, t, root := copy(shown[:], f.Ops(id)), f.Regs[f.Ops(id)[0].Index].Type, id
	for i := 1; i < n; i++ {
		if r := shown[i].Reg(); r != 0 {
			if values[i] = p.values[r]; !p.isFinal(r) {
				shown[i], root = p.represent(f.Regs[r].Type, values[i]).Use(), 0
			}
		}
	}
	in := &f.Instrs[id]
	if root == 0 {
		root = f.Regs[p.scratch(in.Op, t, shown[1:n]...)].Def
		f.Instrs[root].Flags, f.Instrs[root].Pos = in.Flags, in.Pos
	}

	var v value
	switch o, ok := p.fold(f, root); {
	case ok && o.Kind == mir.KindImm && !t.IsVector() && t.Bits() <= 128:
		v = wrap(o.Imm, t.Bits())
		v.float = arith.GivesFloat(in.Op)
	case ok && o.Kind == mir.KindReg:
		for i := 1; i < n; i++ {
			if shown[i].Reg() == o.Reg() && f.Regs[o.Index].Type == t {
				v = values[i]
			}
		}
	}
	f.Instrs, f.Operands, f.Regs, f.Strings = f.Instrs[:instrs], f.Operands[:operands], f.Regs[:regs], f.Strings[:strings]
	return v
}

// isFinal reports whether a register is its own best representative, now and later.
func (p *Pass) isFinal(r mir.Reg) bool {
	return p.isBottom(r) || p.f.Instrs[p.f.Regs[r].Def].Op == mir.GConstant
}

func (p *Pass) standsForItself(ops []mir.Operand) bool {
	for i := range ops {
		if r := ops[i].Reg(); r != 0 && !p.isFinal(r) {
			return false
		}
	}
	return true
}

// represent returns a register that holds v.
func (p *Pass) represent(t mir.Type, v value) mir.Reg {
	if !v.constant {
		return v.copyOf
	}
	op, o := arith.Constant(p.f, t, v.number(), v.float)
	return p.scratch(op, t, o)
}

// scratch adds an instruction that is in no block, and whose operands count as no uses. It returns the result.
func (p *Pass) scratch(op mir.Opcode, t mir.Type, ops ...mir.Operand) mir.Reg {
	f := p.f
	r := mir.Reg(len(f.Regs))
	f.Regs = append(f.Regs, mir.VReg{Type: t, Def: mir.InstrID(len(f.Instrs)), Uses: 1, Number: int32(textform.Of(f).NextReg + len(f.Regs))})
	f.Instrs = append(f.Instrs, mir.Instr{Op: op, NumDefs: 1, First: uint32(len(f.Operands)), NumOps: uint32(1 + len(ops))})
	f.Operands = append(append(f.Operands, r.Def()), ops...)
	return r
}

// wrap returns the constant n, cut or sign-extended to a width of at most 128.
func wrap(n int64, width int) value {
	v := value{lo: uint64(n), constant: true}
	if width > 64 {
		v.hi = uint64(n>>63) >> (128 - width)
	} else {
		v.lo &= ^uint64(0) >> (64 - width)
	}
	return v
}
