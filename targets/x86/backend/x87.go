package backend

import (
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// x87Pass turns instructions over the registers fp0..6 into code for the x87 stack.
//
// The stack holds only values that are still needed, and is empty between blocks and at calls. A value that outlives
// those waits in its register's home slot. Only the conversion to an integer changes the flags.
type x87Pass struct {
	names *x87Names
	stack x87Stack

	flows []x87Flow // by block
	edges []x87Edge
	work  []mir.BlockID
	after []x87Set // for the instructions of a block, last first, what is live after each
}

// x87Set is a set of the registers fp0..6.
type x87Set uint8

func (s x87Set) has(r int) bool { return s>>r&1 != 0 }

type x87Flow struct {
	in, out, defined x87Set
	edge             int32 // the first that leads here
}

type x87Edge struct {
	from mir.BlockID
	next int32
}

func (p *x87Pass) run(f *mir.Function) error {
	p.findLive(f)
	p.stack = x87Stack{names: p.names, slots: p.stack.slots[:0]}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if err := p.block(f, b); err != nil {
			return err
		}
	}
	return nil
}

// touched returns the registers that an instruction reads and writes.
func (p *x87Pass) touched(f *mir.Function, id mir.InstrID) (uses, defs x87Set) {
	for _, o := range f.Ops(id) {
		if r, ok := p.names.register(o); ok && o.Flags&mir.Def != 0 {
			defs |= 1 << r
		} else if ok {
			uses |= 1 << r
		}
	}
	return uses, defs
}

func (p *x87Pass) findLive(f *mir.Function) {
	p.flows, p.edges, p.work = append(p.flows[:0], make([]x87Flow, len(f.Blocks))...), append(p.edges[:0], x87Edge{}), p.work[:0]
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		flow := &p.flows[b]
		for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
			uses, defs := p.touched(f, id)
			flow.in, flow.defined = flow.in&^defs|uses, flow.defined|defs
		}
		for _, to := range f.Successors(b) {
			p.edges = append(p.edges, x87Edge{b, p.flows[to].edge})
			p.flows[to].edge = int32(len(p.edges) - 1)
		}
		p.work = append(p.work, b)
	}
	for len(p.work) > 0 {
		to := &p.flows[p.work[len(p.work)-1]]
		p.work = p.work[:len(p.work)-1]
		for e := to.edge; e != 0; e = p.edges[e].next {
			from := &p.flows[p.edges[e].from]
			if from.out |= to.in; from.out&^from.defined&^from.in != 0 {
				from.in, p.work = from.in|from.out&^from.defined, append(p.work, p.edges[e].from)
			}
		}
	}
}

func (p *x87Pass) block(f *mir.Function, b mir.BlockID) error {
	live, s, props := p.flows[b].out, &p.stack, f.Machine.Props()
	p.after = p.after[:0]
	for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
		uses, defs := p.touched(f, id)
		p.after, live = append(p.after, live), live&^defs|uses
	}
	s.slots, s.atHome = s.slots[:0], live
	id := f.Blocks[b].First
	for _, live := range slices.Backward(p.after) {
		next := f.Instrs[id].Next
		uses, defs := p.touched(f, id)
		s.Cursor, s.keep = cursor.Before(f, id), live&^defs
		switch kind := props.Of(f.Instrs[id].Op); {
		case kind&mir.Returns != 0:
			s.giveResults(bits.Len8(uint8(uses)))
			p.hideRegisters(f, id)
		case kind&mir.Terminator != 0 && uses|defs == 0:
			s.empty()
		case uses == 0 && slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return o.Kind == mir.KindClobbers }):
			s.empty()
			s.Cursor = cursor.After(f, id)
			s.takeResults(bits.Len8(uint8(defs)))
			p.hideRegisters(f, id)
		case uses|defs != 0:
			if !p.translate(f, id) {
				return f.Errorf(id, "this %s has no form for the x87 stack", f.OpName(f.Instrs[id].Op))
			}
			f.Remove(id, nil)
			s.Before = next
		}
		s.dropAllBut(live)
		id = next
	}
	s.Before = 0
	s.empty()
	return nil
}

// hideRegisters makes a call or a return name the places on the stack where its values are.
func (p *x87Pass) hideRegisters(f *mir.Function, id mir.InstrID) {
	for i, o := range f.Ops(id) {
		if r, ok := p.names.register(o); ok {
			f.Ops(id)[i].Index = uint32(p.names.st[r])
		}
	}
}

// translate puts the stack code for an instruction before it, and reports whether there is any.
func (p *x87Pass) translate(f *mir.Function, id mir.InstrID) bool {
	s, op, ops := &p.stack, f.Instrs[id].Op, f.Ops(id)
	var r []int // its fp registers, the result first
	var address x87Address
	for i, o := range ops {
		if n, ok := p.names.register(o); ok && o.Flags&mir.Implicit == 0 {
			r = append(r, n)
		} else if !ok && address[0].Kind == mir.KindNone {
			if copy(address[:], ops[i:]); op == mir.Spill || op == mir.Reload {
				address = x87At(o, 0)
			}
		}
	}
	form := p.names.forms[op]
	if len(r) != x87Registers[form.shape] || len(r) == 0 {
		return false
	}
	switch form.shape {
	case x87Copy:
		s.copy(r[0], r[1])
	case x87Constant:
		s.Instr(form.op, 0)
		s.push(r[0])
	case x87Load:
		s.Instr(form.op, 0, address[:]...)
		s.push(r[0])
	case x87Store:
		s.raise(r[0], false)
		s.store(form.op, address)
	case x87Truncate:
		s.raise(r[0], false)
		s.truncate(form, address)
	case x87Unary:
		s.raise(r[1], false)
		s.Instr(form.op, 0)
		s.define(0, r[0])
	case x87Binary:
		s.binary(form, r[0], r[1], r[2])
	case x87Compare:
		s.Instr(form.op, 0, s.pair(r[0], r[1]))
		s.pop()
	}
	return true
}
