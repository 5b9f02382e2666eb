package instance

import (
	"context"
	"slices"
	"time"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// splitFactors makes an instance for each value of a constant that multiplies or divides, if its conditions leave it few.
// A solver is slow on the product of two variables, and quick once one is a number.
func (in *Instance) splitFactors() {
	for _, n := range in.shape.nodes {
		if !n.is(mir.GMul, mir.GUmulh, mir.GSmulh, mir.GUdiv, mir.GSdiv, mir.GUrem, mir.GSrem) {
			continue
		}
		for i := n.defs; i < len(n.operands); i++ {
			if def := n.operand(i).def; def.is(mir.GConstant) {
				in.split(def.operand(1))
			}
		}
	}
}

func (in *Instance) split(v *value) {
	of := subject{fact: table.FactImm, of: v}
	t := in.numbers[of]
	if t == nil || t.Op == term.Const || !slices.Contains(term.Vars(in.Given), term.Vars(t)[0]) {
		return
	}
	w := in.wheels.turn(func() wheel {
		if in.LeftOut() != "" { // it can end only as tested
			return wheel{size: 1}
		}
		ctx, cancel := context.WithTimeout(in.ctx, max(in.options.Prover.Patience/8, time.Second/4)) // the proof can do without
		defer cancel()
		if values, complete := in.valuesOf(ctx, t); complete {
			return wheel{size: len(values), values: values}
		}
		return wheel{size: 1}
	})
	if w.values != nil {
		in.numbers[of] = in.Int(64, w.values[w.at])
		in.operands[v] = semantics.Operand{Value: in.Scalar(in.SExt(in.numbers[of], in.operands[v].Type.Bits()))}
		in.Assume(in.Eq(t, in.numbers[of]))
	}
}

// splitSign makes an instance for each sign of a float that is compared, if that is too wide for a machine to do at once. The solver
// does not find those cases by itself.
func (in *Instance) splitSign(v *value) {
	const wide = 128
	compares := func(n *node) bool { return n.op == mir.GFcmp && n.operand(2).class == v.class }
	if v.typ() == mir.Scalar(wide) && in.rule.Kind != compiled.Combine && slices.ContainsFunc(in.shape.nodes, compares) {
		l := &in.registers[in.regs[v]].Lanes[0]
		l.Bits = in.WithSign(l.Bits, in.Bool(in.Choose(2) == 1))
	}
}

// valuesOf returns those that a term can have, and whether they are all.
func (in *Instance) valuesOf(ctx context.Context, t *term.Term) (numbers []int64, complete bool) {
	values, complete, err := in.options.Prover.Values(ctx, in.Builder, in.Given, t, mostValues)
	in.fail(err)
	for _, v := range values {
		n, _ := v.Int64()
		numbers = append(numbers, n)
	}
	return numbers, complete
}
