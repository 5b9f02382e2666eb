package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

func (p *Pass) at(id mir.InstrID)                     { p.c = cursor.Before(p.f, id) }
func (p *Pass) typeOf(r mir.Reg) mir.Type             { return p.f.Regs[r].Type }
func (p *Pass) typeAt(id mir.InstrID, i int) mir.Type { return p.typeOf(p.f.Ops(id)[i].Reg()) }
func (p *Pass) imm(id mir.InstrID, i int) int         { return int(p.f.Ops(id)[i].Imm) }
func (p *Pass) undefined(t mir.Type) mir.Reg          { return p.c.Value(mir.GImplicitDef, t) }

// reg returns the i'th operand of an instruction, seen through copies.
func (p *Pass) reg(id mir.InstrID, i int) mir.Reg { return p.resolve(p.f.Ops(id)[i].Reg()) }

// inputs returns the operands after the results, which must be registers.
func (p *Pass) inputs(id mir.InstrID) (list []mir.Reg) {
	for _, o := range p.f.Ops(id)[p.f.Instrs[id].NumDefs:] {
		list = append(list, p.resolve(o.Reg()))
	}
	return list
}

// def returns the instruction that defines r, and its opcode.
func (p *Pass) def(r mir.Reg) (mir.InstrID, mir.Opcode) {
	id := p.f.Regs[r].Def
	return id, p.f.Instrs[id].Op
}

func (p *Pass) isUndefined(r mir.Reg) bool {
	_, op := p.def(r)
	return op == mir.GImplicitDef
}

// isConstant reports whether a scalar is a number or undefined.
func (p *Pass) isConstant(r mir.Reg) bool {
	_, op := p.def(r)
	return op == mir.GConstant || op == mir.GFconstant || op == mir.GImplicitDef
}

func (p *Pass) constant(r mir.Reg) (int64, bool) { return cursor.ConstantOf(p.f, r) }

// copied returns the operand of a copy that can stand wherever its result does, and otherwise 0.
func (p *Pass) copied(id mir.InstrID) mir.Reg {
	f := p.f
	if f.Instrs[id].Op != mir.Copy {
		return 0
	}
	ops := f.Ops(id)
	to, from := ops[0].Reg(), ops[1].Reg()
	if to == from || ops[1].Sub != 0 || p.typeOf(to) != p.typeOf(from) || f.Pinned(to) || f.Pinned(from) {
		return 0
	}
	return from
}

// resolve returns the register that r is a copy of, or r.
func (p *Pass) resolve(r mir.Reg) mir.Reg {
	for range len(p.f.Regs) { // in unreachable code, copies can form a cycle
		from := p.copied(p.f.Regs[r].Def)
		if from == 0 {
			break
		}
		r = from
	}
	return r
}

// forward makes an instruction read the originals of copies.
func (p *Pass) forward(id mir.InstrID) {
	ops := p.f.Ops(id)
	for i := int(p.f.Instrs[id].NumDefs); i < len(ops); i++ {
		if r := p.resolve(ops[i].Reg()); r != ops[i].Reg() && ops[i].Flags&mir.Def == 0 {
			p.f.SetReg(id, i, r)
		}
	}
}

func (p *Pass) remove(id mir.InstrID) { p.orphans, p.changed = p.f.Remove(id, p.orphans[:0]), id }

// replace makes the results of an instruction copies of some values, and removes it. A value is 0 if it has no use.
func (p *Pass) replace(id mir.InstrID, values ...mir.Reg) {
	for i, v := range values {
		if v != 0 {
			p.c.Instr(mir.Copy, 1, p.f.Ops(id)[i].Reg().Def(), v.Use())
		}
	}
	p.remove(id)
}

// after returns the first place at which r can be used.
func (p *Pass) after(r mir.Reg) cursor.Cursor {
	id, op := p.def(r)
	if op == mir.GPhi {
		return cursor.AfterPhis(p.f, p.f.Instrs[id].Block)
	}
	return cursor.After(p.f, id)
}

// early returns the first place in the current block at which r can be used.
func (p *Pass) early(r mir.Reg) cursor.Cursor {
	c := p.after(r)
	if c.Block != p.c.Block {
		c = cursor.AfterPhis(p.f, p.c.Block)
	}
	c.Pos = p.c.Pos
	return c
}

func uses(list []mir.Reg) []mir.Operand {
	ops := make([]mir.Operand, len(list))
	for i, r := range list {
		ops[i] = r.Use()
	}
	return ops
}

// join lays scalars, or vectors of one type, end to end.
func join(c *cursor.Cursor, pieces ...mir.Reg) mir.Reg {
	t, op := c.F.Regs[pieces[0]].Type, mir.GBuildVector
	if len(pieces) == 1 {
		return pieces[0]
	} else if t.IsVector() {
		op = mir.GConcatVectors
	}
	return c.Value(op, withLanes(t, len(pieces)*t.Lanes()), uses(pieces)...)
}

// unmerge takes a value apart into pieces of type t.
func unmerge(c *cursor.Cursor, r mir.Reg, t mir.Type) []mir.Reg {
	f := c.F
	pieces, first := make([]mir.Reg, f.Regs[r].Type.Bits()/t.Bits()), len(f.Operands)
	for i := range pieces {
		pieces[i] = f.NewReg(t, 0, 0)
		f.Operands = append(f.Operands, pieces[i].Def())
	}
	f.Operands = append(f.Operands, r.Use())
	c.Close(mir.GUnmergeValues, len(pieces), first)
	return pieces
}

// splat returns a vector with one number in every lane.
func (p *Pass) splat(t mir.Type, v int64) mir.Reg {
	return join(&p.c, slices.Repeat([]mir.Reg{p.c.Constant(t.Elem(), v)}, t.Lanes())...)
}

// with adds an operation on x and a number.
func (p *Pass) with(op mir.Opcode, x mir.Reg, v int64) mir.Reg {
	return p.c.Binary(op, x, p.splat(p.typeOf(x), v))
}

func (p *Pass) cast(t mir.Type, x mir.Reg) mir.Reg {
	if p.typeOf(x) == t {
		return x
	}
	return p.c.Unary(mir.GBitcast, t, x)
}

func (p *Pass) index(lane int) mir.Reg {
	return p.c.Constant(mir.Scalar(p.f.Machine.PointerBits), int64(lane))
}

func (p *Pass) insert(v, x, index mir.Reg) mir.Reg {
	return p.c.Value(mir.GInsertVectorElt, p.typeOf(v), v.Use(), x.Use(), index.Use())
}

func (p *Pass) extract(v, index mir.Reg) mir.Reg {
	return p.c.Value(mir.GExtractVectorElt, p.typeOf(v).Elem(), v.Use(), index.Use())
}

// shuffled returns the lanes of a and b that a mask picks. b is 0 if it is undefined.
func (p *Pass) shuffled(a, b mir.Reg, mask []int32) mir.Reg {
	if b == 0 {
		b = p.undefined(p.typeOf(a))
	}
	return p.c.Value(mir.GShuffleVector, withLanes(p.typeOf(a), len(mask)), a.Use(), b.Use(), p.f.NewMask(mask...))
}

// maskOf returns a mask of n entries, of which only the first few are defined.
func maskOf(n, defined int, entry func(i int) int) []int32 {
	mask := slices.Repeat([]int32{mir.UndefinedLane}, n)
	for i := range defined {
		mask[i] = int32(entry(i))
	}
	return mask
}

// like adds an instruction with the opcode and flags of another, and results of the given types.
func (p *Pass) like(id mir.InstrID, results []mir.Type, operands []mir.Operand) []mir.Reg {
	f := p.f
	regs, first := make([]mir.Reg, len(results)), len(f.Operands)
	for i, t := range results {
		regs[i] = f.NewReg(t, 0, 0)
		f.Operands = append(f.Operands, regs[i].Def())
	}
	f.Operands = append(f.Operands, operands...)
	made := p.c.Close(f.Instrs[id].Op, len(results), first)
	f.Instrs[made].Flags = f.Instrs[id].Flags
	return regs
}
