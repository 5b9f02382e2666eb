package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// partBits is the width of the widest scalar in which a part of a vector can be passed.
const partBits = 128

// PassedAs says how a vector that has been split is passed: as n scalars of one type, whose bits are those of its lanes.
// They are floats if the machine has registers for vectors, and otherwise integer words.
func PassedAs(f *mir.Function, vector mir.Type) (t mir.Type, n int, flags mir.ArgFlags) {
	width := f.Machine.PointerBits
	if widestRegister(f) >= partBits {
		if width, flags = partBits, mir.FloatArg; vector.Bits() <= wordBits {
			width = wordBits
		}
	}
	return mir.Scalar(width), (vector.Bits() + width - 1) / width, flags
}

// widestRegister returns the width of the function's widest registers for vectors, or 0.
func widestRegister(f *mir.Function) (bits int) {
	for i := range f.Machine.Classes {
		if c := &f.Machine.Classes[i]; c.Vectors && c.Requires.MetBy(&f.Features) {
			bits = max(bits, c.Bits)
		}
	}
	return bits
}

// SplitResults puts its parts in the place of each vector among the results of f. Even if the function never returns,
// they decide where its arguments are.
func SplitResults(f *mir.Function, passedAs func(vector mir.Type) (mir.Type, int, mir.ArgFlags)) {
	var list []mir.Passed
	for _, r := range f.Results {
		n := 1
		if r.Type.IsVector() {
			r.Type, n, r.Flags = passedAs(r.Type)
		}
		list = append(list, slices.Repeat([]mir.Passed{r}, n)...)
	}
	f.Results = list
}

// Repass makes a G_ARGUMENTS, G_CALL or G_RETURN anew at c. In the place of each vector go the registers in which it
// arrives, or else leaves.
func Repass(c cursor.Cursor, id mir.InstrID, parts func(vector mir.Reg, arrives bool) ([]mir.Reg, mir.ArgFlags)) error {
	f := c.F
	in, old := f.Instrs[id], f.Ops(id)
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
		if f.Regs[o.Reg()].Type.IsVector() {
			list, flags := parts(o.Reg(), i < results)
			for _, r := range list {
				o.Index = uint32(r)
				ops, args = append(ops, o), append(args, mir.Arg{Flags: flags})
			}
		} else {
			ops, args = append(ops, o), append(args, arg)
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
	made := c.Instr(in.Op, defs, ops...)
	f.Instrs[made].Flags = in.Flags
	return nil
}

func (p *Pass) call(id mir.InstrID) error {
	f, in, old := p.f, p.f.Instrs[id], p.f.Ops(id)
	if widestRegister(f) > partBits {
		for _, o := range old {
			t := f.Regs[o.Reg()].Type
			if t.IsVector() && t.Bits() > partBits && f.Calls[old[in.NumDefs].Imm].Convention != "fastcc" { // which no other compiler's code meets
				return f.Errorf(id, "passing %s is not supported: on this CPU it travels in a register of more than %d bits", t, partBits)
			}
		}
	}
	if err := Repass(p.c, id, p.parts); err != nil {
		return err
	}
	if in.Op == mir.GCall && f.Instrs[in.Next].Op == mir.GReturn {
		return nil // only the parts are wanted, and nothing may come between a tail call and the return
	}
	for _, o := range old[:in.NumDefs] {
		if t, s := f.Regs[o.Index].Type, p.values[o.Index].parts; t.IsVector() {
			p.define(o.Reg(), p.cast(p.lanes[s.start:s.end], t.Elem(), t.Lanes()))
		}
	}
	return nil
}

// parts returns the registers in which a vector arrives, or else leaves.
func (p *Pass) parts(r mir.Reg, arrives bool) ([]mir.Reg, mir.ArgFlags) {
	t, n, flags := PassedAs(p.f, p.f.Regs[r].Type)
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
