// Package sink moves the constants and addresses that the entry block of a selected function makes to where they are
// used, so that they take a register only there. One that a busy loop uses is made once before the loop.
// Where one is only copied, it is left to the allocator, which makes it again in the place of the copy.
package sink

import (
	"slices"

	"github.com/tblgen/tblgen/codegen/internal/flow"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/reuse"
)

const (
	maxSize    = 6 // the instructions that may be repeated to make one value
	maxHoisted = 6 // the values of one bank that are made before one loop
)

// Pass sinks constants. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	f     *mir.Function
	g     *flow.Graph
	props mir.PropTable

	numbers   []int32    // by register, of those that there were at the start, its index in constants
	constants []constant // element 0 stands for all other values
	loops     []loop     // by header
	stretch   uint32     // rises at each block and call
	orphans   []mir.InstrID
}

type constant struct {
	id       mir.InstrID
	size     uint8 // the instructions that make it, or 0 if it is no constant
	single   bool  // all but the first of them only give it another name
	clobbers bool  // one of them writes flags
	stretch  uint32
	near     mir.Reg // its copy in that stretch
	header   mir.BlockID
	hoisted  mir.Reg // its copy before that loop
}

type loop struct {
	calls   bool
	hoisted [4]uint8 // by bank
}

// Run sinks the constants of f. The stack pointer is the one reserved register that may change.
func (p *Pass) Run(f *mir.Function, g *flow.Graph, sp mir.PhysReg) {
	p.f, p.g, p.props = f, g, f.Machine.Props()
	p.numbers, p.constants = reuse.Zeroed(p.numbers, len(f.Regs)), append(p.constants[:0], constant{})
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		p.classify(id, sp)
	}
	if len(p.constants) == 1 {
		return
	}
	p.findCalls()
	for _, b := range g.Order {
		p.block(b)
	}
	for _, c := range slices.Backward(p.constants[1:]) {
		if f.Regs[f.Ops(c.id)[0].Index].Uses == 0 {
			p.orphans = f.Remove(c.id, p.orphans[:0])
		}
	}
}

func (p *Pass) constant(r mir.Reg) *constant { return &p.constants[p.numbers[r]] }

func (p *Pass) classify(id mir.InstrID, sp mir.PhysReg) {
	f, in := p.f, &p.f.Instrs[id]
	props, ops := p.props.Of(in.Op), f.Ops(id)
	if in.NumDefs != 1 || ops[0].Kind != mir.KindReg || props&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0 ||
		props&mir.MayLoad != 0 && (in.NumMems != 1 || f.Mems[in.Mem].Flags&mir.MemInvariant == 0) {
		return
	}
	v := constant{id: id, size: 1, single: true}
	for _, o := range ops[1:] {
		switch r, part := mir.PhysReg(o.Index), p.constant(o.Reg()); {
		case o.Kind == mir.KindReg && part.size == 0:
			return
		case o.Kind == mir.KindReg:
			v.size, v.clobbers = v.size+part.size, v.clobbers || part.clobbers
			v.single = part.single && in.Op == mir.SubregToReg
		case o.Kind != mir.KindPhys || r == 0:
		case o.Flags&(mir.Def|mir.Dead) == mir.Def|mir.Dead && f.Machine.BankOf(r) == 0:
			v.clobbers = true
		case o.Flags&mir.Def != 0 || r == sp || !f.Machine.Registers[r].Reserved:
			return
		}
		if v.size > maxSize {
			return
		}
	}
	p.numbers[ops[0].Index], p.constants = int32(len(p.constants)), append(p.constants, v)
}

// findCalls marks the loops in which a call often runs, since that would destroy what was made before them.
func (p *Pass) findCalls() {
	f, g := p.f, p.g
	p.loops = append(p.loops[:0], make([]loop, len(f.Blocks))...)
	for _, b := range g.Order {
		header := g.Loop[b]
		if header == 0 || p.loops[header].calls || 8*g.Freq[b] < g.Freq[header] {
			continue
		}
		for id := f.Blocks[b].First; id != 0 && !p.loops[header].calls; id = f.Instrs[id].Next {
			p.loops[header].calls = p.isCall(id)
		}
	}
}

func (p *Pass) isCall(id mir.InstrID) bool {
	return p.props.Of(p.f.Instrs[id].Op)&mir.HasEffects != 0 && flow.Calls(p.f, id)
}

func (p *Pass) block(b mir.BlockID) {
	f := p.f
	p.stretch++
	for id := p.next(f.Blocks[b].First); id != 0; id = p.next(f.Instrs[id].Next) {
		if b != f.Entry || f.Instrs[id].NumDefs != 1 || !p.isConstant(&f.Ops(id)[0]) {
			p.serve(id)
		}
		if p.isCall(id) {
			p.stretch++
		}
	}
}

// next returns the first instruction that names a constant, from the given one on, and counts the calls before it. It
// calls nothing, which keeps the loop in registers.
func (p *Pass) next(id mir.InstrID) mir.InstrID {
	instrs, operands, numbers := p.f.Instrs, p.f.Operands, p.numbers
	for id != 0 {
		in := &instrs[id]
		for i, end := in.First, in.First+in.NumOps; i < end; i++ {
			if o := &operands[i]; o.Kind == mir.KindReg {
				if int(o.Index) < len(numbers) && numbers[o.Index] != 0 {
					return id
				}
			} else if o.Kind == mir.KindClobbers { // only implicit operands follow
				p.stretch++
				break
			}
		}
		id = in.Next
	}
	return 0
}

func (p *Pass) isConstant(o *mir.Operand) bool {
	return o.Kind == mir.KindReg && int(o.Index) < len(p.numbers) && p.numbers[o.Index] != 0
}

// serve gives an instruction the constants that it reads.
func (p *Pass) serve(id mir.InstrID) {
	f, in := p.f, p.f.Instrs[id]
	for i := int(in.NumDefs); i < int(in.NumOps); i++ {
		o := &f.Operands[int(in.First)+i]
		if !p.isConstant(o) {
			continue
		}
		r := o.Reg()
		switch v := p.constant(r); {
		case in.Op == mir.Phi && v.single:
		case in.Op == mir.Phi:
			r = p.make(r, cursor.BeforeTerminators(f, mir.BlockID(f.Ops(id)[i+1].Index)))
		case in.Op == mir.Copy && v.single: // making it again costs no more than the copy
			if f.Operands[in.First].Kind != mir.KindPhys || v.clobbers && p.flagsLive(id) {
				r = p.make(r, cursor.Before(f, id))
			}
		case p.hoist(r, in.Block):
			r = v.hoisted
		case v.stretch != p.stretch:
			v.stretch, v.near = p.stretch, p.make(r, cursor.Before(f, id))
			fallthrough
		default:
			r = v.near
		}
		f.SetReg(id, i, r)
	}
}

// hoist makes a constant before the loop of a block, if that is worth a register.
func (p *Pass) hoist(r mir.Reg, b mir.BlockID) bool {
	g, v := p.g, p.constant(r)
	header := g.Loop[b]
	if header == 0 || p.loops[header].calls || 4*g.Freq[b] < g.Freq[header] || p.f.Instrs[p.f.Regs[r].Def].Op == mir.ImplicitDef {
		return false
	} else if v.header == header {
		return true
	}
	var before mir.BlockID
	for _, from := range g.Preds(header) {
		if !g.Inside(from, header) && before != 0 {
			return false
		} else if !g.Inside(from, header) {
			before = from
		}
	}
	count := &p.loops[header].hoisted[min(3, p.f.Regs[r].Bank)]
	if before == 0 || *count == maxHoisted || !g.Reducible(header) || g.Freq[b] < 2*g.Freq[before] {
		return false
	}
	*count++
	v.header, v.hoisted = header, p.make(r, cursor.BeforeTerminators(p.f, before))
	return true
}

// make repeats the instructions of a constant at a place, or before that if it is a branch's or flags are live there.
func (p *Pass) make(r mir.Reg, c cursor.Cursor) mir.Reg {
	if p.props.Of(p.f.Instrs[c.Before].Op)&mir.Terminator != 0 {
		c = cursor.BeforeTerminators(p.f, c.Block)
	}
	for p.constant(r).clobbers && p.flagsLive(c.Before) {
		for c.Before = p.f.Instrs[c.Before].Prev; p.flags(c.Before)&writes == 0; {
			c.Before = p.f.Instrs[c.Before].Prev
		}
	}
	return p.repeat(r, &c)
}

func (p *Pass) repeat(r mir.Reg, c *cursor.Cursor) mir.Reg {
	f := p.f
	in := f.Instrs[f.Regs[r].Def]
	var parts [maxSize]mir.Reg
	n := 0
	for i := uint32(1); i < in.NumOps; i++ {
		if part := f.Operands[in.First+i].Reg(); part != 0 {
			parts[n] = p.repeat(part, c)
			n++
		}
	}
	first := len(f.Operands)
	f.Operands = append(f.Operands, f.Operands[in.First:][:in.NumOps]...)
	made := f.NewReg(f.Regs[r].Type, f.Regs[r].Bank, f.Regs[r].Class)
	for i := len(f.Operands) - 1; n > 0; i-- {
		if f.Operands[i].Kind == mir.KindReg {
			n--
			f.Operands[i].Index = uint32(parts[n])
		}
	}
	f.Operands[first].Index, in.First = uint32(made), uint32(first)
	f.Insert(&in, c.Block, c.Before)
	return made
}

const (
	reads = 1 << iota
	writes
)

// flags tells what an instruction does with the registers that are in no bank and have no fixed job.
func (p *Pass) flags(id mir.InstrID) (does int) {
	m, ops := p.f.Machine, p.f.Ops(id)
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindPhys && o.Flags&mir.Implicit != 0 && m.BankOf(mir.PhysReg(o.Index)) == 0 && !m.Registers[o.Index].Reserved {
			if o.Flags&mir.Def != 0 {
				does |= writes
			} else {
				does |= reads
			}
		}
	}
	return does
}

// flagsLive reports whether flags are wanted before an instruction. One rule makes and reads them, so the reader is among
// the few instructions that a rule can emit.
func (p *Pass) flagsLive(id mir.InstrID) bool {
	for n := 0; id != 0 && n < 4*bytecode.MaxTemps; id, n = p.f.Instrs[id].Next, n+1 {
		if does := p.flags(id); does != 0 || p.isCall(id) {
			return does&reads != 0
		}
	}
	return false
}
