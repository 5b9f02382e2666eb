package emit

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify/instance"
)

// Claims is what must hold of one instance.
type Claims struct {
	*semantics.Refinement
	// Inputs are those of the instance, and then what else the two sides find: what they load, and the bits above a narrow input.
	Inputs []instance.Input
}

// Refine runs the actions of an instance. What has no meaning, it throws with semantics.Refuse.
func (t *Target) Refine(in *instance.Instance) Claims {
	m := &machine{
		Side: in.NewSide(), target: t, in: in, faults: in.Bool(false), vectors: map[uint8]*register{}, equals: map[*term.Term]*term.Term{},
		temps: map[int]operand{}, matched: map[mir.Reg]*register{}, results: map[int]*register{}, flags: map[mir.PhysReg]semantics.Value{},
	}
	m.Other = in.Source.Other
	code, rule := in.Candidate.Actions, in.Candidate.Rule
	if loops(code) {
		m.loop = &loop{start: m.Symbol("again")}
	}
	m.run(code, 0, 0)
	if rule.Kind == compiled.Alternative {
		m.results[0] = &register{value: m.yielded(rule.Fragment, m.stack)}
	}
	results := m.finalResults()
	repeats := m.Bool(false)
	if m.loop != nil {
		repeats = m.repeats()
	}
	r := semantics.NewRefinement(in.Source, m.Side)
	r.Claim(m.Not(m.faults), semantics.Subject{What: "a value that emit computes is undefined, and yet the conditions hold"})
	for i, got := range results {
		m.claimResult(r, i, got)
	}
	if m.loop != nil {
		m.claimLoop(r, repeats)
	}
	for i := 0; len(m.equals) > 0 && i < len(r.Claims); i++ { // so that their products can cancel
		r.Claims[i] = m.Substitute(r.Claims[i], m.equals)
	}
	return Claims{r, m.inputs()}
}

// finalResults returns what stands for each result of the root, which is empty if nothing does.
func (m *machine) finalResults() []semantics.Value {
	results := make([]semantics.Value, len(m.in.Results))
	for i := range results {
		if r := m.results[i]; r != nil {
			results[i] = r.value
		}
	}
	return results
}

func (m *machine) claimResult(r *semantics.Refinement, i int, got semantics.Value) {
	what, want, rule := "the result", m.in.Results[i], m.in.Candidate.Rule
	if len(m.in.Results) > 1 {
		what = fmt.Sprint("result ", i+1)
		if n := slices.IndexFunc(m.in.Candidate.Names, func(n compiled.Name) bool { return n.Ref == bytecode.At(0, i) }); n >= 0 {
			what = "the result " + m.in.Candidate.Names[n].Name
		}
	}
	switch {
	case rule.Kind == compiled.Alternative && m.target.yieldsTruth(rule.Fragment):
		if want.Type.IsVector() {
			semantics.Refuse("it matches a vector, and yields one truth")
		} else if want.Type != mir.S1 {
			got = m.Op(mir.GZext, mir.Scalar(want.Type.Bits()), got)
		}
		r.Result("what it yields", want, got)
	case rule.Kind == compiled.Alternative:
		r.Result("what it yields", m.target.does.Wanted(m.in.Source, rule.Fragment.Name, want), got)
	case got.Lanes == nil:
		uses := m.in.Fact(0, table.FactUses, bytecode.At(0, i))
		r.Claim(m.Eq(uses, m.Like(uses, 0)), semantics.Subject{What: "emit does not define " + what + ", which can have a use"})
	case rule.Kind != compiled.Selection && got.Type.Bits() > want.Type.Bits():
		r.Claim(m.Bool(false), semantics.Subject{What: fmt.Sprintf("%s is %s in match, and %s in emit", what, want.Type, got.Type)})
	default:
		r.Result(what, want, got)
	}
}

func (m *machine) inputs() []instance.Input {
	inputs := slices.Clone(m.in.Inputs)
	for _, in := range m.in.Inputs {
		var widest semantics.Value
		for _, r := range m.matched {
			if slices.Equal(r.value.Lanes, in.Lanes) && r.real.Type.Bits() > max(in.Type.Bits(), widest.Type.Bits()) {
				widest = r.real
			}
		}
		if widest.Lanes != nil {
			inputs = append(inputs, instance.Input{Name: "the register of " + in.Name, Value: m.Scalar(m.Bits(widest))})
		}
	}
	for _, a := range m.in.Source.Accesses {
		if a.Read.Lanes != nil && a.When.Is(1) {
			inputs = append(inputs, instance.Input{Name: "what is in memory", Value: a.Read})
		}
	}
	return inputs
}
