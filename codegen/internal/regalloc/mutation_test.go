package regalloc_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/codegen/internal/regalloc"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// sample returns allocated code in which every instruction matters: a loop swaps two values and keeps more of them
// across a call than registers are preserved, one with zeros above it.
func sample(t *testing.T, b *bench) *mir.Function {
	t.Helper()
	g := onX86.start(0)
	f, wide, flags := g.f, g.m.Class("gr64"), g.reg("eflags")
	loop := f.NewBlock(g.block)
	exit := f.NewBlock(loop)
	f.SetSuccessors(g.block, loop)
	f.SetSuccessors(loop, loop, exit)
	values := g.several(2, g.argument("rdi"))
	x, y := values[0], values[1]
	zero := g.value(g.op("MOV32r0"), g.m.Class("gr32"), flags.Operand(mir.Implicit|mir.Def))
	low := g.value(g.op("MOV32rr"), g.m.Class("gr32"), mir.Operand{Kind: mir.KindReg, Index: uint32(x), Sub: g.m.SubReg("sub_32bit")})
	extended := g.value(mir.SubregToReg, wide, mir.Imm(0), low.Use(), mir.Operand{Kind: mir.KindSubReg, Sub: g.m.SubReg("sub_32bit")})
	g.block = loop
	p, q := g.fresh(wide), g.fresh(wide)
	g.add(mir.Phi, p.Def(), x.Use(), f.Entry.Operand(), q.Use(), loop.Operand())
	g.add(mir.Phi, q.Def(), y.Use(), f.Entry.Operand(), p.Use(), loop.Operand())
	g.add(mir.Copy, g.reg("edi").Operand(mir.Def), zero.Use())
	g.add(g.op("CALL64r"), extended.Use(), mir.Operand{Kind: mir.KindClobbers}, g.reg("edi").Operand(mir.Implicit))
	difference := g.binary("SUB64rr", p, extended)
	g.add(g.op("CMP64rr"), difference.Use(), q.Use(), flags.Operand(mir.Implicit|mir.Def))
	g.add(g.op("JCC_1"), loop.Operand(), mir.Imm(4), flags.Operand(mir.Implicit))
	g.add(g.op("JMP_1"), exit.Operand())
	g.block = exit
	g.finish(p)
	if err := b.allocate(onX86, f, regalloc.Options{Reserved: onX86.allBut(onX86.few)}); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestCheckerCatchesEachChange(t *testing.T) {
	var b bench
	m := onX86.m
	narrow := func(o *mir.Operand) bool {
		part := m.Sub(mir.PhysReg(o.Index), m.SubReg("sub_32bit"))
		o.Index = uint32(part)
		return part != 0
	}
	// Each reports whether it applies to an instruction.
	changes := map[string]func(f *mir.Function, id mir.InstrID) bool{
		"remove it": func(f *mir.Function, id mir.InstrID) bool {
			f.Remove(id, nil)
			return f.Instrs[id].Op != onX86.op("JMP_1")
		},
		"write another register": func(f *mir.Function, id mir.InstrID) bool {
			o := &f.Ops(id)[0]
			other := onX86.reg("r11")
			if f.Instrs[id].NumDefs == 0 {
				return false
			} else if m.Registers[o.Index].Bits == 32 {
				other = onX86.reg("r11d")
			}
			b.checker.Reserved, o.Index = nil, uint32(other)
			return true
		},
		"read another register": func(f *mir.Function, id mir.InstrID) bool {
			o := &f.Ops(id)[len(f.Ops(id))-1]
			applies := o.Kind == mir.KindPhys && m.Registers[o.Index].Bits == 64
			b.checker.Reserved, o.Index = nil, uint32(onX86.reg("r11"))
			return applies
		},
		"store half": func(f *mir.Function, id mir.InstrID) bool {
			return f.Instrs[id].Op == mir.Spill && narrow(&f.Ops(id)[1])
		},
		"load half": func(f *mir.Function, id mir.InstrID) bool {
			return f.Instrs[id].Op == mir.Reload && narrow(&f.Ops(id)[0])
		},
		"shrink its slot": func(f *mir.Function, id mir.InstrID) bool {
			if f.Instrs[id].Op == mir.Spill {
				f.Stack[f.Ops(id)[0].Imm-1].Size = 4
			}
			return f.Instrs[id].Op == mir.Spill
		},
		"destroy flags before it": func(f *mir.Function, id mir.InstrID) bool {
			in := mir.Instr{Op: onX86.op("MOV32r0"), NumDefs: 1, First: uint32(len(f.Operands))}
			f.Operands = append(f.Operands, onX86.reg("r11d").Operand(mir.Def), onX86.reg("eflags").Operand(mir.Implicit|mir.Def))
			f.Insert(&in, f.Instrs[id].Block, id)
			b.checker.Reserved = nil
			return m.Props().Of(f.Instrs[id].Op)&mir.Terminator != 0 && f.Instrs[f.Instrs[id].Prev].Prev != 0 && f.Instrs[id].Op == onX86.op("JCC_1")
		},
		"branch past the moves": func(f *mir.Function, id mir.InstrID) bool {
			o := &f.Ops(id)[0]
			if o.Kind != mir.KindBlock || o.Index <= 3 {
				return false
			}
			succs := f.Successors(f.Instrs[id].Block)
			to := f.Successors(mir.BlockID(o.Index))[0]
			succs[slices.Index(succs, mir.BlockID(o.Index))], *o = to, to.Operand()
			return true
		},
	}
	for name, change := range changes {
		applied := 0
		for _, id := range instrs(sample(t, &b)) {
			if f := sample(t, &b); change(f, id) {
				if applied++; b.checker.After(f) == nil {
					t.Errorf("the checker lets one %s, at %s:\n%s", name, f.OpName(f.Instrs[id].Op), text(sample(t, &b)))
				}
			}
		}
		if applied == 0 {
			t.Errorf("nowhere to %s:\n%s", name, text(sample(t, &b)))
		}
	}
}

// A load just before an instruction is nearly always for that one, so its loss must show.
func TestCheckerMissesFewLostMoves(t *testing.T) {
	var b bench
	r := rand.New(rand.NewPCG(1, 2))
	for _, target := range []*target{onX86, onRISCV} {
		tried, caught := 0, 0
		for seed := range uint64(200) {
			f := target.random(seed)
			if err := b.allocate(target, f, regalloc.Options{Reserved: target.allBut(target.few)}); err != nil {
				t.Fatal(err)
			}
			loads := slices.DeleteFunc(instrs(f), func(id mir.InstrID) bool {
				next := f.Instrs[id].Next
				return f.Instrs[id].Op != mir.Reload || f.Instrs[next].Op < mir.FirstTarget || f.Instrs[next].NumDefs == 0 || len(f.Ops(next)) < 3
			})
			if len(loads) == 0 {
				continue
			}
			f.Remove(loads[r.IntN(len(loads))], nil)
			if tried++; b.checker.After(f) != nil {
				caught++
			}
		}
		// The rest load what the register happens to hold still, or what is undefined.
		if tried < 100 || caught < tried*9/10 {
			t.Errorf("%s: the checker misses %d of %d lost loads", target.name, tried-caught, tried)
		}
	}
}
