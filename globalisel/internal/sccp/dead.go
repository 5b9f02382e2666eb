package sccp

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/reuse"
)

// removeDead removes every instruction that nothing with an effect depends on, and so also cycles of phis.
func (p *Pass) removeDead() {
	f := p.f
	p.states, p.counts, p.stack = reuse.Zeroed(p.states, len(f.Instrs)), reuse.Zeroed(p.counts, len(f.Regs)), p.stack[:0]
	// Going backwards meets most instructions after their users, and leaves only the rest to a worklist.
	doubtful := 0
	for _, b := range slices.Backward(p.order.Blocks) {
		for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
			ops := f.Ops(id)
			for i := range ops {
				if o := &ops[i]; o.Flags&(mir.Def|mir.Debug) == 0 {
					p.counts[o.Reg()]++
				}
			}
			if p.states[id] == wanted || !p.removable(id) {
				p.keepOperands(id)
			} else {
				p.states[id] = passed
				doubtful++
			}
		}
	}
	for r := 1; r < len(f.Regs) && doubtful > 0; r++ {
		if f.Regs[r].Uses > p.counts[r] { // the text names it outside the body
			p.keep(f.Regs[r].Def)
		}
	}
	for ; len(p.stack) > 0; doubtful-- {
		id := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		p.keepOperands(id)
	}
	for id := 0; doubtful > 0; id++ {
		if p.states[id] == passed {
			p.remove(mir.InstrID(id))
			doubtful--
		}
	}
}

// state is what the search for dead instructions knows of one.
type state uint8

const (
	passed state = iota + 1 // nothing wanted it when it was met
	wanted
)

func (p *Pass) keep(id mir.InstrID) {
	if p.states[id] == passed {
		p.stack = append(p.stack, id)
	}
	p.states[id] = wanted
}

func (p *Pass) keepOperands(id mir.InstrID) {
	ops := p.f.Ops(id)
	if p.states[id] = wanted; p.props.Of(p.f.Instrs[id].Op)&mir.IsDebug != 0 {
		return
	}
	for i := range ops {
		if o := &ops[i]; o.Flags&(mir.Def|mir.Debug) == 0 {
			p.keep(p.f.Regs[o.Reg()].Def)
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
