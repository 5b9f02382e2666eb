package sccp

import (
	"fmt"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/arith"
)

// fact is a constant if reg is 0, and otherwise a copy of reg.
type fact struct {
	reg    mir.Reg
	number arith.Value
}

func number(n uint64) fact { return fact{number: arith.Value{Lo: n}} }

// identity holds the few rules with which both the pass and the reference fold.
func identity(op mir.Opcode, x, y fact) (fact, bool) {
	switch zero := number(0); {
	case x == y && (op == mir.GSub || op == mir.GXor):
		return zero, true
	case x == y && (op == mir.GAnd || op == mir.GOr):
		return x, true
	case (x == zero || y == zero) && (op == mir.GMul || op == mir.GAnd):
		return zero, true
	case y == zero && (op == mir.GAdd || op == mir.GSub || op == mir.GOr || op == mir.GXor), y == number(1) && op == mir.GMul:
		return x, true
	case x == zero && (op == mir.GAdd || op == mir.GOr || op == mir.GXor):
		return y, true
	}
	return fact{}, false
}

func binary(f *mir.Function, id mir.InstrID) bool {
	ops := f.Ops(id)
	return len(ops) == 3 && f.Instrs[id].NumDefs == 1 && ops[1].Kind == mir.KindReg && ops[2].Kind == mir.KindReg &&
		!f.Regs[ops[0].Index].Type.IsVector() && f.Regs[ops[0].Index].Type.Bits() <= 128
}

// identities is identity as a Folder.
func identities(f *mir.Function, id mir.InstrID) (mir.Operand, bool) {
	if !binary(f, id) {
		return mir.Operand{}, false
	}
	ops := f.Ops(id)
	var facts [2]fact
	for i := range facts {
		facts[i].reg = ops[1+i].Reg()
		def, in, out := f.Regs[facts[i].reg].Def, [1]arith.Value{}, [1]arith.Value{}
		if op := f.Instrs[def].Op; (op == mir.GConstant || op == mir.GFconstant) && arith.Fold(f, def, in[:], out[:]) {
			facts[i] = fact{number: out[0]}
		}
	}
	v, ok := identity(f.Instrs[id].Op, facts[0], facts[1])
	if v.reg != 0 {
		return v.reg.Use(), ok
	}
	return mir.Imm(int64(v.number.Lo)), ok
}

// reference is the naive solver. Each round starts from nothing and walks the function depth first, giving every
// phi the value by which the walk arrives, unless an earlier round has seen two of its inputs differ.
type reference struct {
	f       *mir.Function
	varies  map[mir.Reg]bool
	facts   map[mir.Reg]fact
	reached map[mir.BlockID]bool
	edges   map[[2]mir.BlockID]bool
}

func solveNaively(f *mir.Function) *reference {
	r := &reference{f: f, varies: map[mir.Reg]bool{}}
	for known := -1; known != len(r.varies); {
		known = len(r.varies)
		r.facts, r.reached, r.edges = map[mir.Reg]fact{}, map[mir.BlockID]bool{}, map[[2]mir.BlockID]bool{}
		r.walk(0, f.Entry)
		for e := range r.edges {
			for id := f.Blocks[e[1]].First; f.Instrs[id].Op == mir.GPhi; id = f.Instrs[id].Next {
				if phi := f.Ops(id)[0].Reg(); r.facts[phi] != r.input(id, e[0]) {
					r.varies[phi] = true
				}
			}
		}
	}
	return r
}

func (r *reference) input(phi mir.InstrID, from mir.BlockID) fact {
	ops := r.f.Ops(phi)
	for i := 1; i < len(ops); i += 2 {
		if ops[i+1] == from.Operand() {
			return r.facts[ops[i].Reg()]
		}
	}
	return fact{reg: ops[0].Reg()}
}

func (r *reference) walk(from, b mir.BlockID) {
	f := r.f
	if r.edges[[2]mir.BlockID{from, b}] = true; r.reached[b] {
		return
	}
	r.reached[b] = true
	next := f.Successors(b)
	for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
		ops := f.Ops(id)
		for _, o := range ops {
			if o.Kind == mir.KindReg && o.Flags&mir.Def != 0 {
				r.facts[o.Reg()] = fact{reg: o.Reg()}
			}
		}
		switch op := f.Instrs[id].Op; {
		case op == mir.GPhi && !r.varies[ops[0].Reg()]:
			r.facts[ops[0].Reg()] = r.input(id, from)
		case op == mir.GBrcond && r.facts[ops[0].Reg()].reg == 0:
			to := f.Blocks[b].Next
			if r.facts[ops[0].Reg()].number.Lo&1 != 0 {
				to = mir.BlockID(ops[1].Index)
			} else if br := f.Instrs[id].Next; br != 0 {
				to = mir.BlockID(f.Ops(br)[0].Index)
			}
			next = []mir.BlockID{to}
		case op == mir.GBrjt && r.facts[ops[2].Reg()].reg == 0:
			if table, i := f.JumpTable(ops[1]).Blocks, r.facts[ops[2].Reg()].number.Lo; i < uint64(len(table)) {
				next = table[i : i+1]
			}
		case op != mir.GPhi && f.Instrs[id].NumDefs > 0 && ops[0].Kind == mir.KindReg:
			r.compute(id)
		}
	}
	for _, to := range next {
		r.walk(b, to)
	}
}

func (r *reference) compute(id mir.InstrID) {
	f := r.f
	op, ops, defs := f.Instrs[id].Op, f.Ops(id), f.Instrs[id].NumDefs
	var args []fact
	var in []arith.Value
	constant, result := true, ops[0].Reg()
	for _, o := range ops[defs:] {
		v := r.facts[o.Reg()]
		args, in, constant = append(args, v), append(in, v.number), constant && v.reg == 0
	}
	switch out := make([]arith.Value, defs); {
	case op == mir.Copy:
		if t := f.Regs[result].Type; t != 0 && t == f.Regs[ops[1].Reg()].Type {
			r.facts[result] = args[0]
		}
	case op == mir.GSelect && (args[1] == args[2] || args[0].reg == 0 && args[0].number.Lo&1 != 0):
		r.facts[result] = args[1]
	case op == mir.GSelect && args[0].reg == 0:
		r.facts[result] = args[2]
	case constant:
		if arith.Fold(f, id, in, out) {
			for i := range out {
				r.facts[ops[i].Reg()] = fact{number: out[i]}
			}
		}
	case binary(f, id):
		if v, ok := identity(op, args[0], args[1]); ok {
			r.facts[result] = v
		}
	}
}

// findings counts what the reference found, so that a test can tell that it compared something.
type findings struct{ constants, copies, deadBlocks int }

// add counts what r found that is not yet explicit in its function.
func (n *findings) add(r *reference) {
	f := r.f
	for reg, v := range r.facts {
		switch op := f.Instrs[f.Regs[reg].Def].Op; {
		case f.Pinned(reg) || op == mir.GConstant || op == mir.GFconstant:
		case v.reg == 0:
			n.constants++
		case v.reg != reg:
			n.copies++
		}
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if !r.reached[b] {
			n.deadBlocks++
		}
	}
}

func (n *findings) require(t *testing.T) {
	t.Helper()
	if t.Logf("%+v", *n); n.constants == 0 || n.copies == 0 || n.deadBlocks == 0 {
		t.Error("the inputs give too little to find")
	}
}

// compare runs the pass, which must find just what the reference does, and leave none of it in the function.
func (n *findings) compare(p *Pass, f *mir.Function) error {
	r, before := solveNaively(f), mirtext.Append(nil, f)
	n.add(r)
	p.values = nil
	if p.Run(f, identities); p.values == nil {
		return fmt.Errorf("the pass refuses\n%s", before)
	}
	for reg, want := range r.facts {
		if got := (fact{p.values[reg].copyOf, p.values[reg].number()}); got != want || p.values[reg].isTop() {
			return fmt.Errorf("%s is %+v, not %+v, in\n%s", f.RegName(reg), got, want, before)
		}
	}
	for b := range f.Blocks {
		if p.blocks[b].reached != r.reached[mir.BlockID(b)] {
			return fmt.Errorf("only one solver reaches bb.%d in\n%s", f.Blocks[b].Number, before)
		}
	}
	if err := new(mir.Verifier).Verify(f); err != nil {
		return fmt.Errorf("%w, after\n%s", err, before)
	}
	var left findings
	if left.add(solveNaively(f)); left != (findings{}) {
		return fmt.Errorf("%+v are left in\n%s", left, mirtext.Append(nil, f))
	}
	return nil
}
