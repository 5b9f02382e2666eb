package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// removeDead removes every instruction that nothing with an effect depends on, and so also cycles of phis. It reports whether
// there was one. Each is unused, or a phi, or used only by such as itself, so only those are looked at.
func (p *Pass) removeDead() bool {
	f := p.f
	p.isDoubted, p.counts, p.doubted = reuse.Zeroed(p.isDoubted, len(f.Instrs)), reuse.Zeroed(p.counts, len(f.Regs)), p.doubted[:0]
	for r, regs := 1, f.Regs; r < len(regs); r++ {
		if regs[r].Uses == 0 && regs[r].Def != 0 && !p.hasSureUse(regs[r].Def) {
			p.doubt(regs[r].Def)
		}
	}
	for _, b := range p.order.Blocks {
		for id := f.Blocks[b].First; p.isPhi(id); id = f.Instrs[id].Next {
			p.doubt(id)
		}
	}
	for n := 0; n < len(p.doubted); n++ {
		for i, ops := 0, f.Ops(p.doubted[n]); i < len(ops); i++ {
			if o := &ops[i]; isUse(o) {
				if p.counts[o.Index]++; p.counts[o.Index] == f.Regs[o.Index].Uses && !p.hasSureUse(f.Regs[o.Index].Def) {
					p.doubt(f.Regs[o.Index].Def)
				}
			}
		}
	}
	for _, id := range p.doubted {
		if p.isDoubted[id] && p.hasSureUse(id) {
			p.keep(id)
		}
	}
	removed := false
	for _, id := range p.doubted {
		if p.isDoubted[id] {
			p.remove(id)
			removed = true
		}
	}
	return removed
}

func isUse(o *mir.Operand) bool { return o.Kind == mir.KindReg && o.Flags&(mir.Def|mir.Debug) == 0 }

func (p *Pass) doubt(id mir.InstrID) {
	if !p.isDoubted[id] && p.removable(id) {
		p.isDoubted[id], p.doubted = true, append(p.doubted, id)
	}
}

// hasSureUse reports whether a result has a use that was never doubted, which may be in the text outside the body.
func (p *Pass) hasSureUse(id mir.InstrID) bool {
	for i, results := 0, p.f.Ops(id)[:p.f.Instrs[id].NumDefs]; i < len(results); i++ {
		if r := results[i].Reg(); r == 0 || p.f.Regs[r].Uses > p.counts[r] {
			return true
		}
	}
	return false
}

// keep ends the doubt about an instruction, and about all that it depends on.
func (p *Pass) keep(id mir.InstrID) {
	p.isDoubted[id], p.stack = false, append(p.stack[:0], id)
	for len(p.stack) > 0 {
		ops := p.f.Ops(p.stack[len(p.stack)-1])
		p.stack = p.stack[:len(p.stack)-1]
		for i := range ops {
			if def := p.f.Regs[ops[i].Reg()].Def; isUse(&ops[i]) && p.isDoubted[def] {
				p.isDoubted[def], p.stack = false, append(p.stack, def)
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
		(props&mir.IsPhi != 0 || !slices.ContainsFunc(f.Ops(id)[in.NumDefs:], func(o mir.Operand) bool { return o.Flags&mir.Def != 0 }))
}
