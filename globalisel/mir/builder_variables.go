package mir

import (
	"cmp"
	"slices"
)

// Var is a value that can be set more than once. Finish replaces it with registers and phis.
type Var uint32

// An access stands in the function as a COPY, for a Set, or as a G_IMPLICIT_DEF, for a Get. So the Verifier checks
// its place like that of any instruction, before it is taken out.
type access struct {
	instr    InstrID
	variable Var
}

// NewVariable returns a variable that has no value yet.
func (b *Builder) NewVariable(t Type) Var {
	b.variables = append(b.variables, t)
	return Var(len(b.variables))
}

// Set gives a variable a value, from this point in the current block on.
func (b *Builder) Set(v Var, value Reg) {
	t := b.variableType(v)
	if b.typeOf(value) != t {
		b.failf("variable %d is %s, and cannot be set to %s", v, t, b.typeOf(value))
	}
	b.accesses = append(b.accesses, access{b.Instr(Copy, b.NewReg(t).Def(), value.Use()), v})
}

// Get returns the value that a variable has at this point. It must be set on every path that leads here, but the blocks
// can be built in any order. The register is good only until Finish.
func (b *Builder) Get(v Var) Reg {
	r := b.NewReg(b.variableType(v))
	b.accesses = append(b.accesses, access{b.Instr(GImplicitDef, r.Def()), v})
	return r
}

func (b *Builder) variableType(v Var) Type {
	if v == 0 || int(v) > len(b.variables) {
		b.failf("variable %d does not exist", v)
		return 0
	}
	return b.variables[v-1]
}

// promotion is the construction of SSA form by Cytron and others. A value is a register, 0 if there is none, or
// firstMerge plus an index in merges: only the merges that turn out to be read become phis.
type promotion struct {
	*Builder
	dom        *Dominance
	merges     []merge
	mergesAt   [][]int // by BlockID
	firstMerge Reg
	read       []Reg // by the register that a Get returned, the value that it stands for
}

type merge struct {
	variable Var
	block    BlockID
	edges    []Edge
	phi      Reg
}

func (b *Builder) resolveVariables(dom *Dominance, preds [][]BlockID) {
	f := b.f
	p := promotion{Builder: b, dom: dom, mergesAt: make([][]int, len(f.Blocks)), firstMerge: Reg(len(f.Regs)), read: make([]Reg, len(f.Regs))}
	p.placeMerges()
	p.followValues()
	phis := p.chooseMerges()
	if b.err != nil {
		return
	}
	for id := range f.Instrs {
		for i, o := range f.Ops(InstrID(id)) {
			if value := p.read[o.Reg()]; value != 0 && o.Flags&Def == 0 {
				f.SetReg(InstrID(id), i, p.register(value))
			}
		}
	}
	for _, m := range phis {
		p.insertPhi(m, preds[m.block])
	}
	var orphans []InstrID
	for _, a := range b.accesses {
		// A Get that nothing reaches stays, as the undefined value that it is.
		if in := &f.Instrs[a.instr]; in.Op == Copy || dom.number[in.Block] != 0 {
			orphans = f.Remove(a.instr, orphans[:0])
		}
	}
}

// placeMerges puts a merge at the iterated dominance frontier of the blocks that set each variable.
func (p *promotion) placeMerges() {
	frontiers, nodes := p.dom.frontiers(), p.dom.nodes
	slices.SortFunc(p.accesses, func(a, b access) int { return cmp.Compare(a.variable, b.variable) })
	visited, merged := make([]Var, len(nodes)), make([]Var, len(nodes))
	var work []uint32
	for _, a := range p.accesses {
		if in := &p.f.Instrs[a.instr]; in.Op == Copy {
			work = append(work, p.dom.number[in.Block])
		}
		for len(work) > 0 {
			n := work[len(work)-1]
			if work = work[:len(work)-1]; visited[n] == a.variable {
				continue
			}
			visited[n] = a.variable
			for _, to := range frontiers[n] {
				if block := nodes[to].block; merged[to] != a.variable {
					merged[to], work = a.variable, append(work, to)
					p.mergesAt[block] = append(p.mergesAt[block], len(p.merges))
					p.merges = append(p.merges, merge{variable: a.variable, block: block})
				}
			}
		}
	}
}

// followValues walks the dominator tree, and finds the value of each Get and of each edge into a merge.
func (p *promotion) followValues() {
	f, nodes := p.f, p.dom.nodes[1:]
	variableOf := make([]Var, len(f.Instrs))
	for _, a := range p.accesses {
		variableOf[a.instr] = a.variable
	}
	preorder := make([]*domNode, len(nodes))
	for i := range nodes {
		preorder[nodes[i].enter] = &nodes[i]
	}
	type change struct {
		variable Var
		old      Reg
		until    uint32 // where in the preorder the subtree ends that it holds in
	}
	changes := make([]change, 0, 16)
	current := make([]Reg, len(p.variables)+1)
	for _, n := range preorder {
		for last := len(changes) - 1; last >= 0 && changes[last].until <= n.enter; last-- {
			current[changes[last].variable], changes = changes[last].old, changes[:last]
		}
		set := func(v Var, value Reg) {
			current[v], changes = value, append(changes, change{v, current[v], n.enter + n.size})
		}
		for _, i := range p.mergesAt[n.block] {
			set(p.merges[i].variable, p.firstMerge+Reg(i))
		}
		for id := f.Blocks[n.block].First; id != 0; id = f.Instrs[id].Next {
			if v, ops := variableOf[id], f.Ops(id); v != 0 && f.Instrs[id].Op == Copy {
				set(v, cmp.Or(p.read[ops[1].Index], ops[1].Reg()))
			} else if v != 0 {
				p.read[ops[0].Index] = current[v]
			}
		}
		for _, to := range f.Successors(n.block) {
			for _, i := range p.mergesAt[to] {
				if m := &p.merges[i]; len(m.edges) == 0 || m.edges[len(m.edges)-1].From != n.block {
					m.edges = append(m.edges, Edge{current[m.variable], n.block})
				}
			}
		}
	}
}

// chooseMerges gives a register to each merge that a Get depends on, and returns those.
func (p *promotion) chooseMerges() (chosen []*merge) {
	need := func(v Var, value Reg) {
		if value == 0 {
			p.failf("variable %d is not set on every path to where it is read", v)
		} else if value >= p.firstMerge && p.register(value) == 0 {
			m := &p.merges[value-p.firstMerge]
			m.phi, chosen = p.NewReg(p.variables[m.variable-1]), append(chosen, m)
		}
	}
	for _, a := range p.accesses {
		if in := &p.f.Instrs[a.instr]; in.Op != Copy && p.dom.number[in.Block] != 0 {
			need(a.variable, p.read[p.f.Operands[in.First].Index])
		}
	}
	for i := 0; i < len(chosen); i++ {
		for _, e := range chosen[i].edges {
			need(chosen[i].variable, e.Value)
		}
	}
	return chosen
}

func (p *promotion) register(value Reg) Reg {
	if value >= p.firstMerge {
		return p.merges[value-p.firstMerge].phi
	}
	return value
}

func (p *promotion) insertPhi(m *merge, preds []BlockID) {
	f := p.f
	in := Instr{Op: GPhi, NumDefs: 1, First: uint32(len(f.Operands))}
	f.Operands = append(f.Operands, m.phi.Def())
	for _, e := range m.edges {
		f.Operands = append(f.Operands, p.register(e.Value).Use(), e.From.Operand())
	}
	for _, from := range preds {
		if p.dom.number[from] == 0 { // nothing reaches it, so any value will do
			f.Operands = append(f.Operands, p.register(m.edges[0].Value).Use(), from.Operand())
		}
	}
	f.Insert(&in, m.block, f.Blocks[m.block].First)
}
