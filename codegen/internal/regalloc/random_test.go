package regalloc_test

import (
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/x86"
)

// target names what random functions need of a machine. Their other instructions are drawn from all that it has.
type target struct {
	name                             string
	m                                *mir.Machine
	jump, branch, compare, call, ret string
	common                           []string // drawn more often
	general                          string   // the class of addresses
	arguments, results, zero, few    []string
}

var (
	onX86 = &target{
		name: "x86", m: x86.Target.Machine(), jump: "JMP_1", branch: "JCC_1", compare: "CMP64rr", call: "CALL64r", ret: "RET64", general: "gr64",
		common:    []string{"ADD64rr", "ADD32rr", "SUB64rr", "MOV32r0", "MOV32ri", "MOV64ri", "CMOV32rr", "DIV64r", "SHL64rCL", "ADDSDrr", "ADDSSrr", "MOV64mr"},
		arguments: []string{"rdi", "rsi", "xmm0"}, results: []string{"rax", "xmm0"},
		few: []string{"rax", "rcx", "rdx", "rbx", "rsi", "rdi", "xmm0", "xmm1", "xmm2", "xmm3", "fp0", "fp1", "fp2"},
	}
	onRISCV = &target{
		name: "riscv64", m: riscv64.Target.Machine(), jump: "PseudoBR", branch: "BEQ", call: "PseudoCALLIndirect", ret: "PseudoRET", general: "gpr",
		common:    []string{"ADD", "LUI", "SD", "FADD_D", "FADD_S"},
		arguments: []string{"x10", "x11", "f10_d"}, results: []string{"x10", "f10_d"}, zero: []string{"x0"},
		few: []string{"x10", "x11", "x12", "x13", "x14", "x9", "x18", "f10_d", "f11_d", "f8_d"},
	}
)

func (t *target) reg(name string) mir.PhysReg {
	r, ok := t.m.Register(name)
	if !ok {
		panic("no register " + name)
	}
	return r
}

func (t *target) op(name string) mir.Opcode {
	if t.m.Opcode(name) == 0 {
		panic("no instruction " + name)
	}
	return t.m.Opcode(name)
}

// allBut returns the whole registers that are in a class, but for some.
func (t *target) allBut(names []string) (list []mir.PhysReg) {
	for r := range mir.PhysReg(len(t.m.Registers)) {
		part := slices.ContainsFunc(t.m.Registers, func(outer mir.Register) bool {
			return slices.ContainsFunc(outer.Subs, func(s mir.SubRegister) bool { return s.Reg == r })
		})
		if !part && t.m.BankOf(r) != 0 && !slices.ContainsFunc(names, func(name string) bool { return t.m.Covers(r, t.reg(name)) }) {
			list = append(list, r)
		}
	}
	return list
}

// maker makes a function that means nothing, but is well formed.
type maker struct {
	*target
	*rand.Rand
	f     *mir.Function
	block mir.BlockID
	known []mir.Reg // what is defined on every way here
}

func (t *target) start(seed uint64) *maker {
	g := &maker{target: t, Rand: rand.New(rand.NewPCG(seed, 1)), f: new(mir.Function)}
	g.f.Reset(t.m, "f")
	g.block, g.f.Selected = g.f.NewBlock(0), true
	return g
}

func (g *maker) add(op mir.Opcode, operands ...mir.Operand) {
	in := mir.Instr{Op: op, First: uint32(len(g.f.Operands))}
	for int(in.NumDefs) < len(operands) && operands[in.NumDefs].Flags&(mir.Def|mir.Implicit) == mir.Def {
		in.NumDefs++
	}
	g.f.Operands = append(g.f.Operands, operands...)
	g.f.Insert(&in, g.block, 0)
}

func (g *maker) fresh(c mir.ClassID) mir.Reg { return g.f.NewReg(0, g.m.Classes[c].Bank, c) }

func (g *maker) value(op mir.Opcode, c mir.ClassID, operands ...mir.Operand) mir.Reg {
	r := g.fresh(c)
	g.add(op, append([]mir.Operand{r.Def()}, operands...)...)
	g.known = append(g.known, r)
	return r
}

// part returns the index by which one class is the low part of another, or 0.
func (g *maker) part(outer, inner *mir.Class) uint16 {
	for _, s := range g.m.Registers[outer.Registers[0]].Subs {
		if g.m.SubRegs[s.Index].Offset == 0 && slices.Contains(inner.Registers, s.Reg) {
			return s.Index
		}
	}
	return 0
}

// pick returns a known value of the bank of a class, converted to the class.
func (g *maker) pick(c mir.ClassID) mir.Reg {
	want := &g.m.Classes[c]
	for try := 0; try < 20 && len(g.known) > 0; try++ {
		r := g.known[len(g.known)-1-g.IntN(min(len(g.known), 4<<g.IntN(6)))]
		have, def := &g.m.Classes[g.f.Regs[r].Class], g.f.Instrs[g.f.Regs[r].Def].Op
		switch down, up := g.part(have, want), g.part(want, have); {
		case have == want:
			return r
		case have.Bank != want.Bank:
		case down != 0:
			return g.value(mir.Copy, c, mir.Operand{Kind: mir.KindReg, Index: uint32(r), Sub: down})
		case up != 0 && def >= mir.FirstTarget && have.Bits == 32:
			return g.value(mir.SubregToReg, c, mir.Imm(0), r.Use(), mir.Operand{Kind: mir.KindSubReg, Sub: up})
		case up != 0:
			rest := g.fresh(c)
			g.add(mir.ImplicitDef, rest.Def())
			return g.value(mir.InsertSubreg, c, rest.Use(), r.Use(), mir.Operand{Kind: mir.KindSubReg, Sub: up})
		default:
			return g.value(mir.Copy, c, r.Use())
		}
	}
	if len(g.zero) > 0 && want.Bank == g.m.BankOf(g.reg(g.zero[0])) {
		return g.value(mir.Copy, c, g.reg(g.zero[0]).Operand(0))
	}
	return g.value(mir.ImplicitDef, c)
}

// usable reports whether random operands suit an instruction, even with few registers.
func (g *maker) usable(d *mir.InstrDesc) bool {
	among := func(r mir.PhysReg) bool {
		return g.m.Registers[r].Name != "ah" && slices.ContainsFunc(g.few, func(name string) bool { return g.m.Covers(g.reg(name), r) })
	}
	return d.Props&mir.Terminator == 0 && d.Preserves == "" && !slices.ContainsFunc(slices.Concat(d.Outs, d.Ins), func(o mir.OperandDesc) bool {
		if o.Fixed != 0 {
			return g.m.BankOf(o.Fixed) != 0 && !among(o.Fixed)
		}
		return o.Class != 0 && !slices.ContainsFunc(g.m.Classes[o.Class].Registers, among)
	})
}

// instruction adds one with random operands. Those that have no class are the given one.
func (g *maker) instruction(op mir.Opcode, other mir.Operand, more ...mir.Operand) {
	d := g.m.Desc(op)
	var defs, uses, implicit []mir.Operand
	var copies [][2]mir.Operand
	for _, o := range d.Ins {
		switch {
		case o.Fixed != 0 && g.m.BankOf(o.Fixed) != 0:
			copies = append(copies, [2]mir.Operand{o.Fixed.Operand(mir.Def), g.pick(g.m.ClassOf(o.Fixed)).Use()})
		case o.Fixed != 0:
		case o.Class != 0:
			uses = append(uses, g.pick(o.Class).Use())
		default:
			uses = append(uses, other)
		}
	}
	for _, o := range d.Ins {
		if o.Fixed == 0 {
			continue
		}
		if implicit = append(implicit, o.Fixed.Operand(mir.Implicit)); g.m.BankOf(o.Fixed) == 0 && g.compare != "" {
			g.instruction(g.op(g.compare), other)
		}
	}
	for _, c := range copies {
		g.add(mir.Copy, c[0], c[1])
	}
	for _, o := range d.Outs {
		if o.Fixed != 0 {
			implicit = append(implicit, o.Fixed.Operand(mir.Implicit|mir.Def))
			continue
		}
		def := g.fresh(o.Class).Def()
		if g.known = append(g.known, def.Reg()); d.Props&mir.WritesEarly != 0 {
			def.Flags |= mir.EarlyClobber
		}
		defs = append(defs, def)
	}
	for _, r := range d.Defs {
		implicit = append(implicit, r.Operand(mir.Implicit|mir.Def))
	}
	g.add(op, slices.Concat(defs, uses, more, implicit)...)
	for _, o := range d.Outs {
		if o.Fixed != 0 && g.m.BankOf(o.Fixed) != 0 {
			g.value(mir.Copy, g.m.ClassOf(o.Fixed), o.Fixed.Operand(0))
		}
	}
}

// pass copies values to some registers, and returns the operands that read those.
func (g *maker) pass(names []string) (uses []mir.Operand) {
	var values []mir.Reg
	for _, name := range names {
		values = append(values, g.pick(g.m.ClassOf(g.reg(name))))
	}
	for i, name := range names {
		g.add(mir.Copy, g.reg(name).Operand(mir.Def), values[i].Use())
		uses = append(uses, g.reg(name).Operand(mir.Implicit))
	}
	return uses
}

func (g *maker) receive(names []string) {
	for _, name := range names {
		g.value(mir.Copy, g.m.ClassOf(g.reg(name)), g.reg(name).Operand(0))
	}
}

func (g *maker) addCall() {
	callee := g.pick(g.m.Desc(g.op(g.call)).Ins[0].Class)
	operands := append([]mir.Operand{callee.Use(), {Kind: mir.KindClobbers}}, g.pass(g.arguments[:g.IntN(len(g.arguments)+1)])...)
	results := g.results[:g.IntN(len(g.results)+1)]
	for _, name := range results {
		operands = append(operands, g.reg(name).Operand(mir.Implicit|mir.Def))
	}
	g.add(g.op(g.call), operands...)
	g.receive(results)
}

func (g *maker) body(size, calls int) {
	for range size {
		op := g.op(g.common[g.IntN(len(g.common))])
		if drawn := mir.FirstTarget + mir.Opcode(len(g.m.Generic)+g.IntN(len(g.m.Instrs))); g.IntN(2) == 0 && g.usable(g.m.Desc(drawn)) {
			op = drawn
		}
		if g.IntN(100) < calls {
			g.addCall()
		} else {
			g.instruction(op, mir.Imm(g.Int64N(3)))
		}
	}
}

// random returns a function whose blocks branch anywhere, so that some of its loops have several ways in.
func (t *target) random(seed uint64) *mir.Function {
	g := t.start(seed)
	f, n, calls := g.f, 1+g.IntN(14), g.IntN(3)*g.IntN(12)
	for b := 1; b < n; b++ {
		f.NewBlock(mir.BlockID(b))
	}
	preds := make([][]mir.BlockID, n+1)
	for b := 1; b < n; b++ {
		succs := []mir.BlockID{mir.BlockID(b + 1)}
		for range g.IntN(4) * g.IntN(4) / 3 {
			if to := mir.BlockID(2 + g.IntN(n-1)); !slices.Contains(succs, to) {
				succs = append(succs, to)
			}
		}
		g.Shuffle(len(succs), func(i, j int) { succs[i], succs[j] = succs[j], succs[i] })
		f.SetSuccessors(mir.BlockID(b), succs...)
		for _, to := range succs {
			preds[to] = append(preds[to], mir.BlockID(b))
		}
		f.Blocks[b].Cold = b > 1 && g.IntN(8) == 0
	}
	exits, dominator := make([][]mir.Reg, n+1), dominators(preds)
	var phis []mir.InstrID
	for b := mir.BlockID(1); int(b) <= n; b++ {
		g.block, g.known = b, slices.Clone(exits[dominator[b]])
		if b == 1 {
			g.receive(g.arguments)
		}
		for range min(len(preds[b]), 3) * g.IntN(4) {
			var args []mir.Operand
			for _, from := range preds[b] {
				args = append(args, g.known[0].Use(), from.Operand())
			}
			g.value(mir.Phi, f.Regs[g.known[g.IntN(len(g.known))]].Class, args...)
			phis = append(phis, f.Blocks[b].Last)
		}
		g.body(g.IntN(12), calls)
		g.end()
		exits[b] = g.known
	}
	for _, id := range phis {
		for i := 1; i < len(f.Ops(id)); i += 2 {
			class := f.Regs[f.Ops(id)[0].Index].Class
			fit := slices.DeleteFunc(slices.Clone(exits[f.Ops(id)[i+1].Index]), func(r mir.Reg) bool { return f.Regs[r].Class != class })
			f.SetReg(id, i, fit[len(fit)-1-g.IntN(min(len(fit), 2<<g.IntN(4)))])
		}
	}
	return f
}

// fan returns a chain of blocks that each branch to the last, whose phis take some of three values.
func (t *target) fan(seed uint64) *mir.Function {
	const last mir.BlockID = 8
	g, class := t.start(seed), t.m.Class(t.general)
	g.receive(g.arguments[:2])
	g.instruction(g.op(g.common[0]), mir.Imm(0))
	values := slices.DeleteFunc(slices.Clone(g.known), func(r mir.Reg) bool { return g.f.Regs[r].Class != class })
	var args [2][]mir.Operand
	for ; g.block < last; g.block++ {
		if next := g.f.NewBlock(g.block); next < last {
			g.f.SetSuccessors(g.block, last, next)
		} else {
			g.f.SetSuccessors(g.block, last)
		}
		for i := range args {
			args[i] = append(args[i], values[g.IntN(len(values))].Use(), g.block.Operand())
		}
		g.known = slices.Clone(values)
		g.end()
	}
	g.known = nil
	g.value(mir.Phi, class, args[0]...)
	g.value(mir.Phi, class, args[1]...)
	g.add(g.op(g.ret), g.pass(g.arguments[:2])...)
	return g.f
}

// end adds the terminators of a block. The last successor is reached by a jump, or by falling through.
func (g *maker) end() {
	succs := g.f.Successors(g.block)
	if len(succs) == 0 {
		g.add(g.op(g.ret), g.pass(g.results)...)
		return
	}
	last := succs[len(succs)-1]
	x, y := g.pick(g.m.Class(g.general)).Use(), g.pick(g.m.Class(g.general)).Use()
	if g.compare != "" && len(succs) > 1 {
		g.add(g.op(g.compare), x, y, g.reg("eflags").Operand(mir.Implicit|mir.Def))
	}
	for _, to := range succs[:len(succs)-1] {
		if g.compare != "" {
			g.add(g.op(g.branch), to.Operand(), mir.Imm(4), g.reg("eflags").Operand(mir.Implicit))
		} else {
			g.add(g.op(g.branch), x, y, to.Operand())
		}
	}
	if last != g.block+1 || g.IntN(2) == 0 {
		g.add(g.op(g.jump), last.Operand())
	}
}

// dominators returns the nearest dominator of each block, where each block is a successor of the one before.
func dominators(preds [][]mir.BlockID) []mir.BlockID {
	up := make([]mir.BlockID, len(preds))
	for b := 1; b < len(up); b++ {
		up[b] = mir.BlockID(b - 1)
	}
	for changed := true; changed; {
		changed = false
		for b, list := range preds {
			for _, p := range list {
				for p != up[b] {
					if p > up[b] {
						p = up[p]
					} else {
						up[b], changed = up[up[b]], true
					}
				}
			}
		}
	}
	return up
}
