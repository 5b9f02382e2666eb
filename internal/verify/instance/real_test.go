package instance

import (
	"flag"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

var stride = flag.Int("stride", 47, "check the instances of every so many'th built-in rule")

// With numbers that meet its conditions, an instance is well formed, and the runtime's own checks take it.
func TestInstancesAreReal(t *testing.T) {
	for _, name := range []string{"x86", "riscv64", "combines"} {
		o := optionsFor(t, load(t, "../../../targets/"+name))
		p, checked := o.Program, 0
		only := newSieve(p)
		for i, rule := range slices.Concat(p.Rules, p.Combines, p.Legalizations) {
			if i%*stride != 0 {
				continue
			}
			seen := 0
			each(t, o, rule, func(in *Instance) bool {
				if seen++; seen%5 == 1 && in.makeConcrete() {
					checked++
					if fault := only.refuses(in); fault != "" {
						t.Errorf("%s, %s: %s: %s", name, rule.Name, in, fault)
						return false
					}
				}
				return seen < 40
			})
		}
		if checked < 25 {
			t.Errorf("only %d instances of %s were checked", checked, name)
		}
	}
}

// makeConcrete puts numbers that meet the conditions into the function. It reports false if there are none, or if they would need
// more than that: definitions for the inputs, or a mask.
func (in *Instance) makeConcrete() bool {
	if in.shape.known || slices.ContainsFunc(in.shape.nodes, func(n *node) bool { return n.op == mir.GShuffleVector }) {
		return false
	}
	given, f := in.Given, in.Func
	for _, list := range in.vectors {
		given = in.And(given, in.Not(in.Any(list.Undefined...)))
	}
	for of, fact := range in.facts {
		if fact != nil && of.fact == table.FactDef {
			given = in.And(given, in.Eq(fact, in.Int(64, int64(mir.Copy))))
		} else if fact != nil && of.fact == table.FactLocal {
			given = in.And(given, in.Bit(fact, 0))
		}
	}
	model, _, _ := in.options.Prover.Satisfy(in.ctx, given)
	if model == nil {
		return false
	}
	for index, v := range in.at {
		in.fill(&f.Operands[index], v, model)
	}
	for r, list := range in.vectors {
		for i, lane := range f.Ops(f.Regs[r].Def)[1:] {
			f.Ops(f.Regs[lane.Reg()].Def)[1].Imm, _ = model.Eval(list.At[i]).Int64()
		}
	}
	for of, fact := range in.facts {
		if of.fact == table.FactFeature && model.Eval(fact).Bit(0) {
			f.Features[of.feature/64] |= 1 << (of.feature % 64)
		}
	}
	in.Match.Begin(in.Match.Slots[0].Instr)
	return true
}

func (in *Instance) fill(o *mir.Operand, v *value, model smt.Model) {
	number := func(t *term.Term) int64 { return int64(model.Eval(in.SExt(t, 64)).Uint64()) }
	if t := in.numbers[subject{fact: table.FactUses, of: v}]; t != nil {
		in.Func.Regs[o.Reg()].Uses = uint32(number(t))
	}
	switch v.kind {
	case mir.KindImm, mir.KindConst:
		o.Imm = number(in.operands[v].Lanes[0].Bits)
	case mir.KindFloat:
		bits := in.ZExt(in.operands[v].Lanes[0].Bits, 128)
		o.Imm, o.Sub = number(bits), uint16(number(in.Extract(bits, 64, 16)))
	case mir.KindGlobal:
		o.Imm = number(in.numbers[subject{fact: table.FactOffset, of: v}])
		if t := in.numbers[subject{fact: table.FactSymbol, of: v}]; t != nil {
			in.Func.Symbols[o.Index].Flags = mir.SymbolFlags(number(t))
		}
	}
}

// sieve is a table in which the Accept of each rule has become a check that fails.
type sieve struct {
	table.Table
	whole  []uint32
	target *globalisel.Target
}

func newSieve(p *compiled.Program) *sieve {
	s := &sieve{Table: *p.Table, whole: p.Table.Code}
	s.Code = slices.Clone(s.whole)
	for _, rule := range p.Rules {
		for _, c := range rule.Candidates {
			s.shut(c)
		}
	}
	s.target = globalisel.NewTarget(&s.Table)
	return s
}

func (s *sieve) shut(c *compiled.Candidate) {
	for _, at := range c.Accepts {
		s.Code[at], s.Code[at+2] = bytecode.Word(bytecode.Set, uint8(table.FactResults), 0), 0
	}
}

// refuses returns why an instance is not one of its candidate, or "".
func (s *sieve) refuses(in *Instance) string {
	if err := new(mir.Verifier).Verify(in.Func); err != nil && !in.shape.root.is(mir.GPhi) {
		return err.Error()
	}
	for _, c := range in.shape.checks {
		m, fact := in.Match, table.Fact(c.A)
		if m.Frame = c.frame; c.Op != bytecode.Cond && !(checks{c.Step}).pass(fact, m.Fact(fact, c.Ref)) {
			return "it fails a check of " + fact.String()
		} else if c.Op == bytecode.Cond && !m.Holds(func(m *table.Match) bool { return c.Expr.Closure()(m) != 0 }) {
			return "it fails " + c.Expr.Go()
		}
	}
	if in.rule.Kind != compiled.Selection || len(in.Candidate.Accepts) == 0 || in.shape.root.is(mir.GPhi) {
		return ""
	}
	selector := globalisel.NewSelector(s.target)
	if found, _ := trace.Find(selector, in.Func); len(found) > 0 {
		return "the sieve lets another rule through"
	}
	defer s.shut(in.Candidate)
	for _, at := range in.Candidate.Accepts {
		copy(s.Code[at:at+3], s.whole[at:])
	}
	if found, err := trace.Find(selector, in.Func); err != nil {
		return err.Error()
	} else if !slices.Contains(found, in.Match.Slots[0].Instr) {
		return "the table does not match it"
	}
	return ""
}
