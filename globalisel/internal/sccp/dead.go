package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// removeDead removes every instruction that nothing with an effect depends on, and so also cycles of phis. It reports whether
// there was one.
func (p *Pass) removeDead() bool {
	f := p.f
	p.wanted, p.passed = reuse.Zeroed(p.wanted, len(f.Regs)), p.passed[:0]
	// Going backwards meets most instructions after their users, and leaves only the rest to a worklist.
	instrs, operands, wanted := f.Instrs, f.Operands, p.wanted
	for _, b := range slices.Backward(p.order.Blocks) {
		for id := f.Blocks[b].Last; id != 0; id = instrs[id].Prev {
			in := &instrs[id]
			ops := operands[in.First:][:in.NumOps]
			if in.NumDefs != 0 && !wanted[ops[0].Reg()] && !p.isWanted(id) && p.removable(id) {
				p.passed = append(p.passed, id)
			} else if p.props.Of(in.Op)&mir.IsDebug == 0 {
				for i := range ops {
					wanted[used(&ops[i])] = true
				}
			}
		}
	}
	if p.reconsider(); len(p.passed) == 0 {
		return false
	}
	p.wantOutside()
	p.reconsider()
	for _, id := range p.passed {
		p.remove(id)
	}
	return len(p.passed) > 0
}

// used returns the register of an operand that counts as a use, or 0.
func used(o *mir.Operand) mir.Reg {
	r := o.Reg()
	if o.Flags&(mir.Def|mir.Debug) != 0 {
		r = 0
	}
	return r
}

func (p *Pass) isWanted(id mir.InstrID) bool {
	return slices.ContainsFunc(p.f.Ops(id), func(o mir.Operand) bool { return o.Kind == mir.KindReg && o.Flags&mir.Def != 0 && p.wanted[o.Index] })
}

// reconsider takes off p.passed those that have come to be wanted, and all that they depend on.
func (p *Pass) reconsider() {
	p.stack = p.stack[:0]
	for _, id := range p.passed {
		if p.isWanted(id) {
			p.stack = append(p.stack, id)
		}
	}
	for len(p.stack) > 0 {
		ops := p.f.Ops(p.stack[len(p.stack)-1])
		p.stack = p.stack[:len(p.stack)-1]
		for i := range ops {
			if r := used(&ops[i]); r != 0 && !p.wanted[r] {
				if def := p.f.Regs[r].Def; !p.isWanted(def) {
					p.stack = append(p.stack, def)
				}
				p.wanted[r] = true
			}
		}
	}
	p.passed = slices.DeleteFunc(p.passed, p.isWanted)
}

// wantOutside marks the registers that the text names outside the body.
func (p *Pass) wantOutside() {
	f := p.f
	p.counts = reuse.Zeroed(p.counts, len(f.Regs))
	for _, id := range p.passed {
		for i, ops := 0, f.Ops(id); i < len(ops); i++ {
			p.counts[used(&ops[i])]++
		}
	}
	for _, id := range p.passed {
		for _, o := range f.Ops(id) {
			if r := o.Reg(); r != 0 && o.Flags&mir.Def != 0 && f.Regs[r].Uses > p.counts[r] {
				p.wanted[r] = true
			}
		}
	}
}

// removable reports whether an instruction does nothing but define virtual registers. A target's own is never
// taken to.
func (p *Pass) removable(id mir.InstrID) bool {
	f := p.f
	in := &f.Instrs[id]
	props := p.props.Of(in.Op)
	return in.NumDefs > 0 && props&mir.IsDebug == 0 && props&(mir.MayStore|mir.HasEffects|mir.Terminator) == 0 &&
		(in.Op < mir.FirstTarget || props&mir.IsGeneric != 0) &&
		!slices.ContainsFunc(f.Mems[in.Mem:][:in.NumMems], func(m mir.Mem) bool { return !m.IsSimple() }) &&
		!slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return o.Flags&mir.Def != 0 && o.Kind != mir.KindReg })
}
