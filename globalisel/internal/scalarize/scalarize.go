// Package scalarize splits vectors into their lanes.
//
// Each vector stands for a list of scalar registers, so an instruction that only moves lanes about becomes nothing.
// This file chooses what to split and in which order; the others say how one instruction is split.
package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// maxLanes bounds the lanes of all the vectors of a function, since a short line can name very many.
const maxLanes = 1 << 21

// Pass splits vectors. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	f     *mir.Function
	c     cursor.Cursor // before the instruction that is being split
	order mir.Order

	values  []value // by register, for those that the function came with
	lanes   []mir.Reg
	done    []mir.InstrID // they stay until the end, to mark their places
	phis    []phi
	orphans []mir.InstrID

	outside func(vector mir.Reg) []mir.Reg // set while Split runs: it finds the lanes of a vector
}

type value struct {
	lanes span    // of a vector
	parts span    // of a vector that arrived as the convention passes it
	is    mir.Reg // of a scalar that has turned out to be another
}

// span is a range of Pass.lanes.
type span struct{ start, end uint32 }

// phi is the phi of a vector, and the first of the consecutive phis of its lanes.
type phi struct{ whole, first mir.InstrID }

// Run leaves f with no register that is a vector.
func (p *Pass) Run(f *mir.Function) error {
	if err := CheckSize(f); err != nil {
		return err
	}
	p.f, p.outside = f, nil
	SplitResults(f, func(t mir.Type) (mir.Type, int, mir.ArgFlags) { return PassedAs(f, t) })
	p.values = append(p.values[:0], make([]value, len(f.Regs))...)
	p.lanes, p.done, p.phis = p.lanes[:0], p.done[:0], p.phis[:0]
	p.order.Compute(f)
	for _, b := range p.order.Blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if lanesIn(f, id) == 0 {
				continue
			} else if f.Machine.BigEndian {
				return f.Errorf(id, "vectors cannot be split for a big-endian machine")
			}
			p.c, p.done = cursor.Before(f, id), append(p.done, id)
			if err := p.split(id); err != nil {
				return err
			}
		}
	}
	p.finish()
	return nil
}

// Split splits one instruction, which is no phi and passes no values, while the vectors around it stay. It puts before
// id what defines the same results, and the caller must remove id. lanesOf gives the lanes of an operand.
func (p *Pass) Split(f *mir.Function, id mir.InstrID, lanesOf func(vector mir.Reg) []mir.Reg) error {
	found := map[mir.Reg][]mir.Reg{}
	p.f, p.c, p.values = f, cursor.Before(f, id), p.values[:0]
	p.outside = func(r mir.Reg) []mir.Reg {
		if found[r] == nil {
			found[r] = lanesOf(r)
		}
		return found[r]
	}
	return p.split(id)
}

// CheckSize returns an error if a function has too many lanes to be split.
func CheckSize(f *mir.Function) error {
	budget := maxLanes
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if budget -= lanesIn(f, id); budget < 0 {
				return f.Errorf(id, "the operations on vectors in a function can have at most %d lanes in all", maxLanes)
			}
		}
	}
	return nil
}

// lanesIn returns how many lanes the vectors of an instruction have. It is split unless that is 0.
func lanesIn(f *mir.Function, id mir.InstrID) (n int) {
	for _, o := range f.Ops(id) {
		if t := f.Regs[o.Reg()].Type; t.IsVector() {
			n += max(t.Lanes(), t.Bits()/64)
		}
	}
	return n
}

func (p *Pass) finish() {
	f := p.f
	for _, phi := range p.phis {
		p.fillPhi(phi)
	}
	for _, id := range p.done {
		p.orphans = f.Remove(id, p.orphans[:0])
	}
	f.Rename(p.order.Blocks, p.resolve)
	for i := range p.values {
		if f.Regs[i].Type.IsVector() {
			f.Regs[i].Type = 0
		}
	}
}

// resolve returns the register that a scalar has turned out to be.
func (p *Pass) resolve(r mir.Reg) mir.Reg {
	for int(r) < len(p.values) && p.values[r].is != 0 {
		r = p.values[r].is
	}
	return r
}

func (p *Pass) keep(list []mir.Reg) span {
	p.lanes = append(p.lanes, list...)
	return span{uint32(len(p.lanes) - len(list)), uint32(len(p.lanes))}
}

// lanesOf returns the lanes of a vector, or a scalar as one lane. The caller must not change them.
func (p *Pass) lanesOf(r mir.Reg) []mir.Reg {
	t := p.f.Regs[r].Type
	if !t.IsVector() {
		return []mir.Reg{p.resolve(r)}
	} else if p.outside != nil {
		return p.outside(r)
	}
	if s := p.values[r].lanes; s.end != 0 {
		return p.lanes[s.start:s.end:s.end]
	}
	return p.undefined(t) // only code that cannot be reached uses a value before it is defined
}

func (p *Pass) undefined(t mir.Type) []mir.Reg {
	return slices.Repeat([]mir.Reg{p.c.Value(mir.GImplicitDef, t.Elem())}, t.Lanes())
}

// define makes a result stand for some lanes, and reports whether they fit its type.
func (p *Pass) define(r mir.Reg, lanes []mir.Reg) bool {
	f, t := p.f, p.f.Regs[r].Type
	switch {
	case len(lanes) != t.Lanes() || slices.ContainsFunc(lanes, func(lane mir.Reg) bool { return f.Regs[lane].Type != t.Elem() }):
		return false
	case t.IsVector() && p.outside != nil:
		first := len(f.Operands)
		f.Operands = append(f.Operands, r.Def())
		for _, lane := range lanes {
			f.Operands = append(f.Operands, lane.Use())
		}
		p.c.Close(mir.GBuildVector, 1, first)
	case t.IsVector():
		p.values[r].lanes = p.keep(lanes)
	case p.outside != nil || f.Pinned(r) || p.resolve(lanes[0]) == r:
		p.c.Instr(mir.Copy, 1, r.Def(), lanes[0].Use())
	default:
		p.values[r].is = lanes[0]
	}
	return true
}
