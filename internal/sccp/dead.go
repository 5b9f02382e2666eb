package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// removeDead removes every instruction that nothing with an effect depends on, and so also cycles of phis.
func (p *Pass) removeDead() {
	f := p.f
	p.live, p.stack = zeroed(p.live, len(f.Instrs)), p.stack[:0]
	keep := func(id mir.InstrID) {
		if id != 0 && !p.live[id] {
			p.live[id], p.stack = true, append(p.stack, id)
		}
	}
	eachUse := func(id mir.InstrID, visit func(mir.Reg)) {
		for _, o := range f.Ops(id) {
			if o.Kind == mir.KindReg && o.Flags&(mir.Def|mir.Debug) == 0 {
				visit(o.Reg())
			}
		}
	}
	p.counts = zeroed(p.counts, len(f.Regs))
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			eachUse(id, func(r mir.Reg) { p.counts[r]++ })
			if p.props.Of(f.Instrs[id].Op)&mir.IsDebug != 0 {
				p.live[id] = true
			} else if !p.removable(id) {
				keep(id)
			}
		}
	}
	for r := 1; r < len(f.Regs); r++ {
		if f.Regs[r].Uses > p.counts[r] { // the text names it outside the body
			keep(f.Regs[r].Def)
		}
	}
	for len(p.stack) > 0 {
		id := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		eachUse(id, func(r mir.Reg) { keep(f.Regs[r].Def) })
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if !p.live[id] {
				p.remove(id)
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
	return in.NumDefs > 0 && props&(mir.MayStore|mir.HasEffects|mir.Terminator) == 0 &&
		(in.Op < mir.FirstTarget || props&mir.IsGeneric != 0) &&
		!slices.ContainsFunc(f.Mems[in.Mem:][:in.NumMems], func(m mir.Mem) bool { return !m.IsSimple() }) &&
		!slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return o.Flags&mir.Def != 0 && o.Kind != mir.KindReg })
}
