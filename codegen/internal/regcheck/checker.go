// Package regcheck checks the work of a register allocator, and shares no code with any.
//
// Before allocation it notes which symbol each operand reads: a symbol is what one instruction or phi makes, however
// it is copied. Afterwards it finds by dataflow which symbols each register and spill slot is sure to hold, and how
// many of their bits. Every instruction must still be there, in order, with its symbols in its operands.
package regcheck

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Checker checks one function at a time. The zero Checker is ready to use.
type Checker struct {
	// Reserved lists the whole registers that must not be allocated, beyond those that the machine reserves.
	Reserved []mir.PhysReg

	m     *mir.Machine
	whole []mir.PhysReg // by register
	upper []bool

	f         *mir.Function
	regs      []mir.VReg
	objects   int // how many stack objects there were
	order     mir.Order
	blocks    []original // by BlockID
	instrs    map[mir.InstrID]*instr
	names     []reading // by mir.Reg
	constants map[string]symbol
	changing  map[mir.PhysReg]bool // the whole registers that some instruction writes
	symbols   symbol
}

// symbol stands for a value. Below the number of physical registers it is what that one holds on entry.
type symbol int32

// anything is the symbol of an undefined value.
const anything symbol = 0

// reading is a symbol, and how many of its low bits matter.
type reading struct {
	symbol symbol
	bits   int
}

const allBits = 1 << 16

// original is a block as it was.
type original struct {
	reached bool
	next    mir.BlockID
	preds   []mir.BlockID
	succs   []mir.BlockID
	phis    []phi
	instrs  []*instr // those that must stay
}

type phi struct {
	id     mir.InstrID
	symbol symbol
	args   map[mir.BlockID]reading
}

// instr is an instruction as it was.
type instr struct {
	id       mir.InstrID
	op       mir.Opcode
	operands []mir.Operand
	readings []reading // for each operand that is a register
}

// Before notes what a selected function does.
func (c *Checker) Before(f *mir.Function) {
	if c.m != f.Machine {
		c.describe(f.Machine)
	}
	c.f, c.regs, c.objects = f, slices.Clone(f.Regs), len(f.Stack)
	c.blocks, c.names = make([]original, len(f.Blocks)), make([]reading, len(f.Regs))
	c.instrs, c.constants, c.changing = map[mir.InstrID]*instr{}, map[string]symbol{}, map[mir.PhysReg]bool{}
	c.symbols = symbol(len(c.whole))
	c.order.Compute(f)
	reached := c.order.Blocks[:c.order.Reachable]
	for _, b := range reached {
		for _, to := range f.Successors(b) {
			if preds := &c.blocks[to].preds; len(*preds) == 0 || (*preds)[len(*preds)-1] != b {
				*preds = append(*preds, b)
			}
		}
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			for _, o := range f.Ops(id) {
				if o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 {
					c.changing[c.whole[o.Index]] = true
				}
			}
		}
	}
	for _, b := range reached {
		c.noteBlock(b)
	}
	for _, b := range reached {
		for _, p := range c.blocks[b].phis {
			for ops := f.Ops(p.id)[1:]; len(ops) > 1; ops = ops[2:] {
				arg := c.read(ops[0], nil)
				arg.bits = min(arg.bits, c.bitsOf(f.Ops(p.id)[0]))
				p.args[mir.BlockID(ops[1].Index)] = arg
			}
		}
	}
}

func (c *Checker) describe(m *mir.Machine) {
	c.m, c.whole, c.upper = m, make([]mir.PhysReg, len(m.Registers)), make([]bool, len(m.Registers))
	for r := range m.Registers {
		c.whole[r] = mir.PhysReg(r)
		for outer := range m.Registers {
			if m.Covers(mir.PhysReg(outer), c.whole[r]) {
				c.whole[r] = mir.PhysReg(outer)
			}
		}
		for _, s := range m.Registers[r].Subs {
			c.upper[s.Reg] = c.upper[s.Reg] || m.SubRegs[s.Index].Offset != 0
		}
	}
}

func (c *Checker) reserved(r mir.PhysReg) bool {
	return c.m.Registers[c.whole[r]].Reserved || slices.Contains(c.Reserved, c.whole[r])
}

// steady reports whether a register holds one value throughout the function.
func (c *Checker) steady(r mir.PhysReg) bool {
	return c.reserved(r) && !c.changing[c.whole[r]] && c.m.BankOf(r) != 0
}

func (c *Checker) fresh() symbol {
	c.symbols++
	return c.symbols
}

func (c *Checker) classOf(o mir.Operand) *mir.Class {
	v := &c.regs[o.Index]
	if v.Class != 0 {
		return &c.m.Classes[v.Class]
	}
	return &c.m.Classes[c.m.DefaultClass(v.Bank, v.Type.Bits(), &c.f.Features)]
}

func (c *Checker) bitsOf(o mir.Operand) int {
	switch {
	case o.Kind == mir.KindPhys:
		return c.m.Registers[o.Index].Bits
	case o.Sub != 0:
		return c.m.SubRegs[o.Sub].Bits
	}
	return c.classOf(o).Bits
}

func (c *Checker) bankOf(o mir.Operand) mir.BankID {
	if o.Kind == mir.KindPhys {
		return c.m.BankOf(mir.PhysReg(o.Index))
	}
	return c.classOf(o).Bank
}

// read returns what an operand reads, given what the physical registers hold.
func (c *Checker) read(o mir.Operand, held map[mir.PhysReg]reading) reading {
	var r reading
	switch {
	case o.Flags&mir.Undef != 0:
	case o.Kind == mir.KindReg:
		r = c.names[o.Index]
	case c.steady(mir.PhysReg(o.Index)):
		r = reading{symbol(c.whole[o.Index]), allBits}
	case !c.reserved(mir.PhysReg(o.Index)):
		r = held[c.whole[o.Index]]
	}
	r.bits = min(r.bits, c.bitsOf(o))
	return r
}

// renames reports whether a copy only gives a value another name.
func (c *Checker) renames(to, from mir.Operand) bool {
	fixed := func(o mir.Operand) bool {
		return o.Kind == mir.KindPhys && (c.upper[o.Index] || c.reserved(mir.PhysReg(o.Index)))
	}
	return c.bankOf(to) == c.bankOf(from) && c.bankOf(to) != 0 && !fixed(to) && (!fixed(from) || c.steady(mir.PhysReg(from.Index)))
}

func (c *Checker) noteBlock(b mir.BlockID) {
	f, block := c.f, &c.blocks[b]
	block.reached, block.next, block.succs = true, f.Blocks[b].Next, slices.Clone(f.Successors(b))
	held := map[mir.PhysReg]reading{}
	for r := 1; b == f.Entry && r < len(c.whole); r++ {
		held[c.whole[r]] = reading{symbol(c.whole[r]), allBits}
	}
	define := func(o mir.Operand, r reading) {
		if o.Kind == mir.KindReg {
			c.names[o.Index] = r
		} else {
			held[c.whole[o.Index]] = r
		}
	}
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		switch op, ops := f.Instrs[id].Op, f.Ops(id); {
		case op == mir.Phi && len(c.blocks[b].preds) == 1:
			i := slices.Index(ops, c.blocks[b].preds[0].Operand())
			define(ops[0], c.read(ops[max(i-1, 0)], held))
		case op == mir.Phi:
			block.phis = append(block.phis, phi{id, c.fresh(), map[mir.BlockID]reading{}})
			define(ops[0], reading{c.symbols, allBits})
		case op == mir.ImplicitDef:
			define(ops[0], reading{})
		case op == mir.Copy && c.renames(ops[0], ops[1]):
			r := c.read(ops[1], held)
			define(ops[0], reading{r.symbol, min(r.bits, c.bitsOf(ops[0]))})
		case op == mir.InsertSubreg && c.read(ops[1], held).symbol == anything:
			define(ops[0], c.read(ops[2], held))
		case op == mir.SubregToReg: // whatever made the part left zeros above it, which now matter
			define(ops[0], reading{c.read(ops[2], held).symbol, c.bitsOf(ops[0])})
		case c.m.Props().Of(op)&mir.IsDebug != 0:
		default:
			if s := c.constant(id, true); s != anything {
				define(ops[0], reading{s, allBits})
				for _, o := range ops[1:] {
					if o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 {
						define(o, reading{c.fresh(), allBits}) // which nothing holds, should it be read
					}
				}
				continue
			}
			in := &instr{id, op, slices.Clone(ops), make([]reading, len(ops))}
			c.instrs[id], block.instrs = in, append(block.instrs, in)
			for i, o := range ops {
				if isRegister(o) && o.Flags&mir.Def == 0 {
					in.readings[i] = c.read(o, held)
				}
			}
			first := c.symbols
			for i, o := range ops {
				if isRegister(o) && o.Flags&mir.Def != 0 {
					in.readings[i] = reading{c.fresh(), allBits}
					if o.Kind == mir.KindPhys && held[c.whole[o.Index]].symbol > first { // another part of one register
						in.readings[i] = held[c.whole[o.Index]]
					}
					define(o, in.readings[i])
				}
			}
		}
	}
}

func isRegister(o mir.Operand) bool {
	return o.Kind == mir.KindReg || o.Kind == mir.KindPhys && o.Index != 0
}

// constant returns the symbol of an instruction that makes one value wherever it stands, and anything for any other.
// Such an instruction can be dropped, moved or repeated.
func (c *Checker) constant(id mir.InstrID, add bool) symbol {
	f, in := c.f, &c.f.Instrs[id]
	props, ops := c.m.Props().Of(in.Op), f.Ops(id)
	if in.NumDefs != 1 || props&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0 || add && ops[0].Kind != mir.KindReg {
		return anything
	}
	if props&mir.MayLoad != 0 && (in.NumMems != 1 || f.Mems[in.Mem].Flags&mir.MemInvariant == 0) {
		return anything
	}
	for _, o := range ops[1:] {
		r := mir.PhysReg(o.Index)
		switch {
		case o.Kind == mir.KindReg || o.Kind == mir.KindClobbers:
			return anything
		case o.Kind != mir.KindPhys || r == 0:
		case o.Flags&mir.Def == 0 && !c.steady(r):
			return anything
		case o.Flags&mir.Def != 0 && (c.reserved(r) || c.m.BankOf(r) != 0 || add && c.isRead(id, r)):
			return anything
		}
	}
	key := fmt.Sprint(in.Op, ops[1:])
	if add && c.constants[key] == anything {
		c.constants[key] = c.fresh()
	}
	return c.constants[key]
}

// isRead reports whether what an instruction leaves in a register is read.
func (c *Checker) isRead(id mir.InstrID, r mir.PhysReg) bool {
	for id = c.f.Instrs[id].Next; id != 0; id = c.f.Instrs[id].Next {
		written := false
		for _, o := range c.f.Ops(id) {
			if o.Kind == mir.KindPhys && c.whole[o.Index] == c.whole[r] {
				if written = true; o.Flags&mir.Def == 0 {
					return true
				}
			}
		}
		if written {
			break
		}
	}
	return false
}
