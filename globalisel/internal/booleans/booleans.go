// Package booleans decides how each vector of one-bit lanes is held, and rewrites its instructions to suit.
//
// Such a value has up to three forms. As a mask it keeps its type, in a class for masks. Lane-wide, it is a vector of
// integers that are each all ones or all zeros. As bits it is an integer, with lane 0 lowest. Every value is made in one
// form, its home, and converted where a user needs another. What is left with one-bit lanes is either selected as masks,
// perhaps after halving, or is an operation that can only be done lane by lane.
package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Rules reports whether a plain rule is sure to select an opcode, under the function's features, with the types x, y and z
// of its signature, which are 0 where it has none.
type Rules func(op mir.Opcode, types [mir.PointerVar]mir.Type) bool

const (
	maxLanes = 1 << 10 // a longer vector is left as it is
	maxTotal = 1 << 21 // lanes in one function, since a short line can name very many
)

// Pass holds the arrays that are reused from one function to the next. The zero Pass is ready to use.
type Pass struct {
	target
	f         *mir.Function
	c         cursor.Cursor
	order     mir.Order
	dominance mir.Dominance

	values  []value // by register, for those that the function came with
	work    []task  // in reverse postorder
	forms   []form
	phis    []phi
	done    []mir.InstrID // they stay until the end, to be looked at
	orphans []mir.InstrID
}

// value is what is known of a register.
type value struct {
	web         mir.Reg // towards the register that stands for its web, or 0 in that one
	wide, loose bool    // of a web: it cannot be masks; some of its lanes may be neither all ones nor all zeros
	constant    bool
	free        bool // it can be made at any width
	followed    bool // some user takes it at whatever width that has itself
	byLane      bool // it is made one lane at a time

	width int // of its lanes at home; 1 for a mask
	wants [len(widths)]int32
	home  mir.Reg
	forms int32   // one more than the index of its latest in Pass.forms
	is    mir.Reg // of a result that is no boolean vector, what replaces it
}

// task is an instruction to rewrite.
type task struct {
	id   mir.InstrID
	role role
}

// phi is one whose operands are filled in when all blocks have been rewritten.
type phi struct {
	id    mir.InstrID
	width int
}

func isBooleans(t mir.Type) bool { return t.IsBooleans() && t.Lanes() <= maxLanes }

// Run rewrites f, unless it has no vector of booleans or its target has no rules for vectors.
func (p *Pass) Run(f *mir.Function, selects Rules) error {
	var all mir.Type
	for i := range f.Regs {
		all |= f.Regs[i].Type
	}
	has := all.IsVector() && slices.ContainsFunc(f.Regs, func(r mir.VReg) bool { return isBooleans(r.Type) })
	if !has && !slices.ContainsFunc(f.Results, func(r mir.Passed) bool { return isBooleans(r.Type) }) {
		return nil
	}
	if p.f, p.target = f, newTarget(selects); p.widest == 0 || f.Machine.BigEndian {
		return nil
	}
	for i, r := range f.Results {
		if isBooleans(r.Type) {
			f.Results[i].Type = p.passedType(r.Type.Lanes())
		}
	}
	if err := p.collect(); err != nil {
		return err
	}
	p.findWebs()
	p.chooseWidths()
	p.dominance.Compute(f)
	p.forms, p.phis, p.done = p.forms[:0], p.phis[:0], p.done[:0]
	made := mir.InstrID(len(f.Instrs))
	for _, t := range p.work {
		p.c = cursor.Before(f, t.id)
		p.rewrite(t)
	}
	p.fillPhis()
	p.finish(made)
	return nil
}

func (p *Pass) collect() error {
	f, budget := p.f, maxTotal
	p.values, p.work = append(p.values[:0], make([]value, len(f.Regs))...), p.work[:0]
	p.order.Compute(f)
	for _, b := range p.order.Blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			role := p.roleOf(id)
			if role == unrelated {
				continue
			}
			p.work = append(p.work, task{id, role})
			for _, o := range f.Ops(id) {
				budget -= p.lanesIn(o.Reg())
			}
			if budget < 0 {
				return f.Errorf(id, "the operations on vectors in a function can have at most %d lanes in all", maxTotal)
			}
		}
	}
	return nil
}

func (p *Pass) typeOf(r mir.Reg) mir.Type { return p.f.Regs[r].Type }
func (p *Pass) lanesIn(r mir.Reg) int     { return p.typeOf(r).Lanes() }
func (p *Pass) isBooleans(r mir.Reg) bool { return isBooleans(p.typeOf(r)) }

// definition returns the opcode and the operands of what defines a register.
func (p *Pass) definition(r mir.Reg) (mir.Opcode, []mir.Operand) {
	id := p.f.Regs[r].Def
	return p.f.Instrs[id].Op, p.f.Ops(id)
}

// replace makes the users of a result that is no boolean vector read another register.
func (p *Pass) replace(r, with mir.Reg) {
	if p.f.Pinned(r) || p.resolve(with) == r {
		p.c.Instr(mir.Copy, 1, r.Def(), with.Use())
	} else {
		p.values[r].is = with
	}
}

func (p *Pass) resolve(r mir.Reg) mir.Reg {
	for int(r) < len(p.values) && p.values[r].is != 0 {
		r = p.values[r].is
	}
	return r
}

func (p *Pass) fillPhis() {
	for _, phi := range p.phis {
		ops := p.f.Ops(phi.id)
		for i := 1; i < len(ops); i += 2 {
			p.c = cursor.BeforeTerminators(p.f, mir.BlockID(ops[i+1].Index))
			p.f.SetReg(phi.id, i, p.at(ops[i].Reg(), phi.width))
		}
	}
}

// finish removes what was rewritten, and those of the instructions from made on that nothing needed.
func (p *Pass) finish(made mir.InstrID) {
	f, props := p.f, p.f.Machine.Props()
	for _, id := range p.done {
		p.orphans = f.Remove(id, p.orphans[:0])
	}
	f.Rename(p.order.Blocks, p.resolve)
	for id := mir.InstrID(len(f.Instrs) - 1); id >= made; id-- {
		in := &f.Instrs[id]
		used := slices.ContainsFunc(f.Ops(id)[:in.NumDefs], func(o mir.Operand) bool { return f.Regs[o.Index].Uses > 0 })
		if !used && props.Of(in.Op)&mir.MayStore == 0 && f.Mems[in.Mem].IsSimple() {
			p.orphans = f.Remove(id, p.orphans[:0])
		}
	}
	f.DropDebugUses()
	for i := range f.Regs {
		if r := &f.Regs[i]; r.Def == 0 && r.Uses == 0 && r.Type.IsVector() {
			r.Type = 0
		}
	}
}
