package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/reuse"
)

// maxChanges is how often a value may change before it is sent to bottom. A copy changes each time that what it
// copies turns out to be a value of its own, which can happen once for each loop around it.
const maxChanges = 32

const impure = mir.MayLoad | mir.MayStore | mir.HasEffects | mir.Terminator

// value is what is known of a register. The zero value is top.
type value struct {
	lo, hi   uint64
	copyOf   mir.Reg // a register that is bottom: for such a register, itself
	constant bool
	float    bool // the constant is better written as a G_FCONSTANT

	// These belong to the register, and do not flow.
	changes uint8
	source  mir.Reg // for a phi, its input on the first feasible edge
}

func (v value) isTop() bool { return !v.constant && v.copyOf == 0 }

func (v value) equals(w value) bool {
	return v.constant == w.constant && v.copyOf == w.copyOf && v.lo == w.lo && v.hi == w.hi
}

func (v value) number() arith.Value { return arith.Value{Lo: v.lo, Hi: v.hi} }

func (p *Pass) isBottom(r mir.Reg) bool { return p.values[r].copyOf == r }

func (p *Pass) constant(o mir.Operand) (value, bool) {
	v := p.values[o.Reg()]
	return v, v.constant && o.Flags&mir.Undef == 0
}

// set lowers r to v, or to bottom if v is top, and reports whether that changed it.
func (p *Pass) set(r mir.Reg, v value) bool {
	old := &p.values[r]
	if p.isBottom(r) || !v.isTop() && old.equals(v) {
		return false
	}
	// Only top becomes a constant, whatever the Folder says, or a branch could give up an edge.
	if v.isTop() || v.constant && !old.isTop() || old.changes == maxChanges {
		v = value{copyOf: r}
	}
	v.changes, v.source = old.changes+1, old.source
	*old = v
	p.notify(r)
	return true
}

// whole reports whether each register among ops is virtual, and stands for all of a defined value.
func whole(ops []mir.Operand) bool {
	return !slices.ContainsFunc(ops, func(o mir.Operand) bool {
		return o.Kind == mir.KindPhys || o.Flags&(mir.Undef|mir.Implicit) != 0 || o.Kind == mir.KindReg && o.Sub != 0 ||
			o.Kind != mir.KindReg && o.Flags&mir.Def != 0
	})
}

// evaluate updates the results of an instruction that is no phi.
func (p *Pass) evaluate(id mir.InstrID) {
	f := p.f
	op, defs, ops := f.Instrs[id].Op, int(f.Instrs[id].NumDefs), f.Ops(id)
	var v value
	switch {
	case defs == 1 && ops[0].Kind == mir.KindReg && p.isBottom(ops[0].Reg()):
	case defs == 0 || op != mir.Copy && p.props.Of(op)&(impure|mir.IsGeneric) != mir.IsGeneric || !whole(ops):
	case op == mir.GConstant && ops[1].Kind == mir.KindConst && f.Regs[ops[0].Index].Type.Shape() <= 64:
		v = wrap(ops[1].Imm, f.Regs[ops[0].Index].Type.Bits())
	case op == mir.Copy:
		if t := f.Regs[ops[0].Index].Type; t != 0 && t == f.Regs[ops[1].Reg()].Type {
			v = p.values[ops[1].Reg()]
		}
	case op == mir.GSelect && p.values[ops[1].Index].constant:
		v = p.values[ops[3-p.values[ops[1].Index].lo&1].Index]
	case op == mir.GSelect && p.values[ops[2].Index].equals(p.values[ops[3].Index]):
		v = p.values[ops[2].Index]
	case p.gather(ops[defs:]):
		if p.out = reuse.Zeroed(p.out, defs); arith.Fold(f, id, p.in, p.out) {
			for i, n := range p.out {
				p.set(ops[i].Reg(), value{lo: n.Lo, hi: n.Hi, constant: true, float: op == mir.GFconstant || arith.GivesFloat(op)})
			}
			return
		}
	case defs == 1 && p.fold != nil:
		v = p.simplify(id)
	}
	for _, o := range f.Ops(id) {
		if o.Kind == mir.KindReg && o.Flags&mir.Def != 0 {
			p.set(o.Reg(), v)
		}
	}
}

// gather puts the values of ops in p.in, if all the registers among them are constants.
func (p *Pass) gather(ops []mir.Operand) bool {
	p.in = p.in[:0]
	for _, o := range ops {
		v := p.values[o.Reg()]
		if o.Kind == mir.KindReg && !v.constant {
			return false
		}
		p.in = append(p.in, v.number())
	}
	return true
}
