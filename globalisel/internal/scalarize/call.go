package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// partBits is the width of the widest part of a vector that can be passed.
const partBits = 128

// partsFor says how a vector is passed: as n scalars of one type, whose bits are those of its lanes. They are floats if
// the machine has registers for vectors, and otherwise integer words.
func (p *Pass) partsFor(vector mir.Type) (t mir.Type, n int, flags mir.ArgFlags) {
	width := p.f.Machine.PointerBits
	if p.widestRegister() >= partBits {
		if width, flags = partBits, mir.FloatArg; vector.Bits() <= wordBits {
			width = wordBits
		}
	}
	return mir.Scalar(width), (vector.Bits() + width - 1) / width, flags
}

// widestRegister returns the width of the function's widest registers for vectors, or 0.
func (p *Pass) widestRegister() (bits int) {
	for i := range p.f.Machine.Classes {
		if c := &p.f.Machine.Classes[i]; c.Vectors && c.Requires.MetBy(&p.f.Features) {
			bits = max(bits, c.Bits)
		}
	}
	return bits
}

func (p *Pass) splitResults() {
	var list []mir.Result
	for _, r := range p.f.Results {
		n := 1
		if r.Type.IsVector() {
			r.Type, n, r.Flags = p.partsFor(r.Type)
		}
		list = append(list, slices.Repeat([]mir.Result{r}, n)...)
	}
	p.f.Results = list
}

// call makes a G_ARGUMENTS, G_CALL or G_RETURN anew, with the parts of each vector in its place.
func (p *Pass) call(id mir.InstrID) error {
	f, in, old := p.f, p.f.Instrs[id], p.f.Ops(id)
	results, firstArgument := int(in.NumDefs), int(in.NumDefs)+1
	if in.Op == mir.GCall {
		firstArgument++
	}
	call := f.Calls[old[results].Imm]
	next, named := call.First, call.Named
	var ops []mir.Operand
	var args []mir.Arg
	defs, number := 0, 0
	for i, o := range old {
		if i == results {
			defs = len(ops)
		}
		if i >= results && i < firstArgument {
			if ops = append(ops, o); f.Regs[o.Reg()].Type.IsVector() {
				return f.Errorf(id, "a vector cannot be called")
			}
			continue
		}
		arg, before := f.Args[next], len(ops)
		next++
		switch t := f.Regs[o.Reg()].Type; {
		case !t.IsVector():
			ops, args = append(ops, o), append(args, arg)
		case t.Bits() > partBits && p.widestRegister() > partBits && call.Convention != "fastcc": // which no other compiler's code meets
			return f.Errorf(id, "passing %s is not supported: on this CPU it travels in a register of more than %d bits", t, partBits)
		default:
			parts, flags := p.parts(o.Reg(), i < results)
			for _, r := range parts {
				o.Index = uint32(r)
				ops, args = append(ops, o), append(args, mir.Arg{Flags: flags})
			}
		}
		if i >= firstArgument || in.Op == mir.GArguments {
			if number++; number <= int(named) {
				call.Named += uint32(len(ops) - before - 1)
			}
		}
	}
	if defs >= 1<<16 {
		return f.Errorf(id, "these vectors have too many parts to be passed")
	}
	ops[defs] = f.NewCall(call, args...)
	made := p.c.Instr(in.Op, defs, ops...)
	f.Instrs[made].Flags = in.Flags
	if in.Op == mir.GCall && f.Instrs[in.Next].Op == mir.GReturn {
		return nil // only the parts are wanted, and nothing may come between a tail call and the return
	}
	for _, o := range old[:results] {
		if t, s := f.Regs[o.Index].Type, p.values[o.Index].parts; t.IsVector() {
			p.define(o.Reg(), p.cast(p.lanes[s.start:s.end], t.Elem(), t.Lanes()))
		}
	}
	return nil
}

// parts returns the registers in which a vector arrives, or else leaves.
func (p *Pass) parts(r mir.Reg, arrives bool) ([]mir.Reg, mir.ArgFlags) {
	t, n, flags := p.partsFor(p.f.Regs[r].Type)
	if arrives {
		parts := make([]mir.Reg, n)
		for i := range parts {
			parts[i] = p.f.NewReg(t, 0, 0)
		}
		p.values[r].parts = p.keep(parts)
	}
	if s := p.values[r].parts; s.end != 0 {
		return p.lanes[s.start:s.end], flags
	}
	return p.cast(p.lanesOf(r), t, n), flags
}
