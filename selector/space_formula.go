package selector

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// slots says, for each slot of a match, in which instruction of a space its operands are, and from where on.
type slots map[int]slotAt

type slotAt struct {
	*site
	first int
}

// translator turns the checks of one candidate into a formula.
type translator struct {
	*space
	left int // how many more times it may enter or leave an alternative
}

// maxWrittenOut bounds the work of writing out alternatives for one candidate.
const maxWrittenOut = 10_000

// meaningOf returns the formula that holds where a candidate matches.
func (sp *space) meaningOf(v *candidate) *solver.Formula {
	if v.meaning == nil {
		t := &translator{sp, maxWrittenOut}
		parts := []*solver.Formula{t.steps(v.steps, slots{0: {sp.root, 0}}, nil)}
		for _, r := range v.clobbers {
			if sp.top == nil && sp.m.BankOf(r) == 0 {
				parts = append(parts, sp.free(r))
			}
		}
		v.meaning = solver.All(parts...)
	}
	return v.meaning
}

// steps translates checks. If then is set, it gives the formula for what follows them.
func (t *translator) steps(steps []*step, at slots, then func(slots) *solver.Formula) *solver.Formula {
	parts := make([]*solver.Formula, 0, len(steps)+1)
	for i, s := range steps {
		switch {
		case s.op == bytecode.Alias:
			at[int(s.a)] = slotAt{at[int(s.ref>>8)].site, at[int(s.ref>>8)].first + int(s.ref&0xff)}
		case s.backtracks():
			return solver.All(append(parts, t.alternatives(s, steps[i+1:], at, then))...)
		default:
			parts = append(parts, t.step(s, at))
		}
	}
	if then != nil {
		parts = append(parts, then(at))
	}
	return solver.All(parts...)
}

// alternatives translates a call whose caller goes on with the operands that each alternative leaves.
func (t *translator) alternatives(call *step, rest []*step, at slots, then func(slots) *solver.Formula) *solver.Formula {
	var ways []*solver.Formula
	on := at.operand(call.ref)
	for _, v := range call.callee.variants {
		if t.left--; t.left < 0 {
			t.missed = true
			return t.opaque()
		}
		ways = append(ways, t.steps(v.steps, slots{0: {on.of, on.index}}, func(inner slots) *solver.Formula {
			if t.left--; t.left < 0 { // each way through nested alternatives comes back through all their callers
				t.missed = true
				return t.opaque()
			}
			outer := maps.Clone(at)
			for n, slot := range inner {
				outer[int(call.a)+n] = slot
			}
			return t.steps(rest, outer, then)
		}))
	}
	return solver.Any(ways...)
}

// opaque returns a formula of which the solver can find out nothing.
func (t *translator) opaque() *solver.Formula {
	return solver.Passes(&solver.Test{Vars: []*solver.Var{t.newVar(solver.Everything)}})
}

func (at slots) operand(r table.Ref) *operand {
	slot := at[int(r>>8)]
	return slot.operand(slot.first + int(r&0xff))
}

func (t *translator) step(s *step, at slots) *solver.Formula {
	switch s.op {
	case bytecode.Dispatch:
		return solver.Among(t.root.opcode, s.keys)
	case bytecode.Features:
		return t.met(*s.needs)
	case bytecode.Spread:
		return solver.All()
	case bytecode.Fold:
		return solver.Is(at[int(s.a)].folded(), 1)
	case bytecode.Cond:
		if s.assumed {
			return solver.All()
		} else if s.expr.Opaque() {
			return t.opaque()
		}
		return t.condition(s.expr, at)
	case bytecode.Switch:
		values := make([]int64, 0, 8)
		for _, key := range s.keys {
			values = append(values, int64(int32(key)))
		}
		return t.factIn(table.Fact(s.a), s.ref, solver.Of(values...), at)
	case bytecode.Range:
		return t.factIn(table.Fact(s.a), s.ref, solver.Between(s.low, s.high), at)
	case bytecode.Set:
		return t.factIn(table.Fact(s.a), s.ref, setOf(s.arg), at)
	}
	switch o := at.operand(s.ref); s.op {
	case bytecode.Def:
		at[int(s.a)] = slotAt{o.def(mir.Opcode(s.keys[0])), 0}
		return solver.Among(o.definedBy(), s.keys)
	case bytecode.Shape, bytecode.Width:
		shapes := make([]uint32, 0, 8)
		for _, key := range s.keys {
			shapes = append(shapes, key&(1<<bytecode.BankShift-1))
		}
		shape := solver.Among(o.typeOf().shape, shapes)
		if s.op == bytecode.Width {
			return shape
		}
		return solver.All(shape, solver.Is(o.aspect(bankAspect), int64(s.keys[0]>>bytecode.BankShift)))
	case bytecode.Splat:
		at[int(s.a)] = slotAt{o.def(mir.GBuildVector), 1}
		return solver.All(solver.Is(o.definedBy(), int64(mir.GBuildVector)), solver.Is(o.aspect(splatAspect), 1))
	case bytecode.Same:
		return t.sameValue(o, at.operand(table.Ref(s.arg)))
	case bytecode.Name:
		return solver.Is(o.aspect(nameAspect), int64(s.arg))
	case bytecode.Each:
		return solver.Is(o.aspect(eachAspect-aspect(s.arg)<<1-aspect(s.a)), 1)
	case bytecode.Call:
		return t.call(s.callee, o)
	}
	return t.opaque()
}

func setOf(bits uint32) (set solver.Set) {
	for v := range 32 {
		if bits>>v&1 != 0 {
			set = append(set, solver.Of(v)...)
		}
	}
	return set.Union(nil)
}

// call returns the formula for some alternative of a fragment matching an operand. Rules share it, so the
// solver sees at once that a call implies itself.
func (t *translator) call(f *fragment, o *operand) *solver.Formula {
	if o.calls[f] == nil {
		var ways []*solver.Formula
		for _, v := range slices.Backward(f.variants) { // the simplest first, since it makes the best example
			if t.left--; t.left < 0 {
				t.missed = true
				return t.opaque()
			}
			ways = append(ways, t.steps(v.steps, slots{0: {o.of, o.index}}, nil))
		}
		if o.calls == nil {
			o.calls = map[*fragment]*solver.Formula{}
		}
		o.calls[f] = solver.Any(ways...)
	}
	return o.calls[f]
}

// variable returns the variable that holds a fact. That of FactBits is a shape.
func (t *translator) variable(l typed.Leaf, at slots) *solver.Var {
	switch {
	case l.Fact == table.FactFeature:
		return t.feature(l.Ref)
	case l.Fact == table.FactAddrSpace:
		s := at[int(l.Ref>>8)].site
		return s.typeOf(mir.PointerVar).pointer
	case l.Fact == table.FactDef:
		return at.operand(l.Ref).maker()
	case l.Fact >= table.FactKnownZeros && l.Fact <= table.FactSignBits:
		return t.known(at.operand(l.Ref), l.Fact)
	case l.Fact >= table.FactLocal && l.Fact <= table.FactSplat:
		return t.vectorFact(at.operand(l.Ref), l.Fact)
	case l.Fact >= table.FactOperands:
		return at[int(l.Ref>>8)].fact(l.Fact)
	}
	switch o := at.operand(l.Ref); {
	case l.Float:
		return o.aspect(floatAspect)
	case l.Fact == table.FactBits:
		return o.typeOf().shape
	case l.Fact == table.FactLanes:
		return o.typeOf().lanes
	case l.Fact == table.FactPointer:
		return o.typeOf().pointer
	default:
		return o.aspect(aspect(l.Fact))
	}
}

// maker returns the variable for the opcode that defines an operand or a result.
func (o *operand) maker() *solver.Var {
	if o.index < o.of.results && o.of.opcode != nil {
		return o.of.opcode
	}
	return o.definedBy()
}

// known returns the variable for a fact about known bits. The solver cannot work those out from definitions. So in
// a proof they can be anything, and an example is real only if it knows nothing of a value that comes from outside.
func (t *translator) known(o *operand, fact table.Fact) *solver.Var {
	v, nothing := o.aspect(aspect(fact)), table.Int(fact == table.FactSignBits)
	if v.Axiom == nil {
		v.Prefer = []int64{nothing}
		outside := solver.Any(solver.All(solver.Is(v, nothing), solver.Is(o.maker(), int64(mir.Copy))), t.opaque())
		v.Axiom = func(usual bool) *solver.Formula {
			if usual {
				return outside
			}
			return solver.All()
		}
	}
	return v
}

func (t *translator) factIn(fact table.Fact, ref table.Ref, set solver.Set, at slots) *solver.Formula {
	if fact == table.FactBits {
		set = shapesOf(set)
	}
	return solver.In(t.variable(typed.Leaf{Fact: fact, Ref: ref}, at), set)
}

// condition takes a condition apart as far as it can, and leaves the rest to be evaluated.
func (t *translator) condition(e *typed.Expr, at slots) *solver.Formula {
	checks, possible := e.Checks()
	if !possible {
		return solver.Any()
	}
	var parts []*solver.Formula
	for _, c := range checks {
		switch {
		case c.Free == nil:
			parts = append(parts, t.step(factStep(c), at))
		case c.Free.Either() != nil:
			parts = append(parts, solver.Any(t.condition(c.Free.Either()[0], at), t.condition(c.Free.Either()[1], at)))
		case c.Free.Negated() != nil:
			parts = append(parts, t.condition(c.Free.Negated(), at).Not())
		default:
			parts = append(parts, t.test(c.Free, at))
		}
	}
	return solver.All(parts...)
}

// test returns one formula for all conditions that are the same of the same variables.
func (t *translator) test(e *typed.Expr, at slots) *solver.Formula {
	test := &solver.Test{Hints: e.Constants()}
	ids := ""
	e = e.Rename(func(l typed.Leaf) table.Ref {
		v := t.variable(l, at)
		if !slices.Contains(test.Vars, v) {
			test.Vars, ids = append(test.Vars, v), ids+fmt.Sprint(" ", v.ID)
		}
		return table.Ref(slices.Index(test.Vars, v))
	})
	key := e.Go() + ids
	if t.tests[key] != nil {
		return t.tests[key]
	}
	if l, ok := e.Sparse(); ok && l.Fact == table.FactImm {
		test.Sparse = test.Vars[l.Ref]
	}
	if slices.ContainsFunc(e.Leaves(), func(l typed.Leaf) bool { return l.Float }) {
		for _, n := range test.Hints {
			test.Hints = append(test.Hints, int64(math.Float64bits(float64(n))))
		}
	}
	if t.scratch == nil {
		t.scratch = new(table.Match)
	}
	m := t.scratch
	test.Holds = func(value func(*solver.Var) int64) bool {
		m.Fault = false
		return e.Eval(m, func(l typed.Leaf) int64 {
			if l.Fact == table.FactBits {
				return value(test.Vars[l.Ref]) &^ vectorBits
			}
			return value(test.Vars[l.Ref])
		}) != 0 && !m.Fault
	}
	t.tests[key] = solver.Passes(test)
	return t.tests[key]
}
