package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/typed"
)

// sure returns the checks of those candidates that ask nothing of the instructions around their root, without what
// they ask of banks. Bank mapping will comply with one of them, so whatever passes is selected.
func (c *compiler) sure(list []*candidate, fragments map[*fragment]*fragment) []*candidate {
	var plain []*candidate
	for _, v := range slices.Backward(list) { // the most general come last
		if steps, ok := c.sureSteps(v, fragments); ok {
			plain = append(plain, &candidate{rule: v.rule, steps: steps, index: bytecode.NoRule})
		}
	}
	slices.SortStableFunc(plain, func(a, b *candidate) int { return len(a.steps) - len(b.steps) })
	var kept []*candidate
	byHead := map[string][]*candidate{}
	for _, v := range plain {
		head := ""
		if len(v.steps) > 0 && v.steps[0].op == bytecode.Dispatch {
			head = v.steps[0].String()
		}
		if !slices.ContainsFunc(byHead[head], func(k *candidate) bool { return k.absorb(v) }) {
			kept, byHead[head] = append(kept, v), append(byHead[head], v)
		}
	}
	return kept
}

// absorb makes a candidate take all that another does, if it does already or they differ only in the cases of one
// switch, and reports whether it has.
func (v *candidate) absorb(other *candidate) bool {
	differs := -1
	for i, s := range v.steps {
		if !slices.ContainsFunc(other.steps, s.equals) {
			if differs >= 0 {
				return false
			}
			differs = i
		}
	}
	if differs < 0 {
		return true
	}
	s := v.steps[differs]
	if len(v.steps) != len(other.steps) || !s.isSwitch() || !s.shares(other.steps[differs]) {
		return false
	}
	v.steps[differs] = &step{op: s.op, a: s.a, ref: s.ref, keys: union(s.keys, other.steps[differs].keys)}
	return true
}

func (c *compiler) sureSteps(v *candidate, fragments map[*fragment]*fragment) (steps []*step, ok bool) {
	for _, s := range v.steps {
		switch s.op {
		case bytecode.Def, bytecode.Fold, bytecode.Same, bytecode.Each:
			return nil, false
		case bytecode.Cond:
			if s.assumed {
				continue
			} else if s.expr.ReadsMask() { // what is known of its inputs can change as they are legalized
				return nil, false
			}
		case bytecode.Shape:
			width := &step{op: bytecode.Width, ref: s.ref}
			for _, key := range s.keys {
				width.keys = append(width.keys, key&(1<<bytecode.BankShift-1))
			}
			s = width
		case bytecode.Call:
			if !s.callee.hasEmit() {
				return nil, false
			}
			if fragments[s.callee] == nil {
				fragments[s.callee] = &fragment{name: s.callee.name + ", for legality", alternatives: s.callee.alternatives, variants: c.sure(s.callee.variants, fragments)}
			}
			if len(fragments[s.callee].variants) == 0 {
				return nil, false
			}
			s = &step{op: s.op, a: s.a, ref: s.ref, callee: fragments[s.callee]}
		}
		if !slices.ContainsFunc(steps, s.equals) {
			steps = append(steps, s)
		}
	}
	return steps, true
}

// byTypes reports whether a candidate asks only what bytecode.ByTypes allows.
func (c *compiler) byTypes(v *candidate) bool {
	op := mir.Opcode(v.steps[0].keys[0])
	sig := c.m.Signature(op)
	params := slices.Concat(sig.Results, sig.Params)
	key := params[:min(len(params), bytecode.KeyOperands)]
	inKey := func(p mir.Param) bool { return p.Kind != mir.KindReg || slices.Contains(key, p) }
	if sig.MoreResults || op == mir.GFence || slices.ContainsFunc(params, func(p mir.Param) bool { return p.Kind == mir.KindNone || !inKey(p) }) {
		return false
	}
	return onlyTypes(v.steps[1:], key)
}

func onlyTypes(steps []*step, key []mir.Param) bool {
	other := func(l typed.Leaf) bool {
		switch l.Fact {
		case table.FactBits, table.FactLanes, table.FactLaneBits, table.FactPointer, table.FactExtension, table.FactMemBits, table.FactOrdering, table.FactIndexed, table.FactFeature:
			return false
		}
		return l.Fact != table.FactImm || int(l.Ref) >= len(key) || key[l.Ref].Kind != mir.KindIntPred && key[l.Ref].Kind != mir.KindFloatPred
	}
	return !slices.ContainsFunc(steps, func(s *step) bool {
		switch s.op {
		case bytecode.Width, bytecode.Features:
			return false
		case bytecode.Switch, bytecode.Range, bytecode.Set:
			return other(typed.Leaf{Fact: table.Fact(s.a), Ref: s.ref})
		case bytecode.Cond:
			return slices.ContainsFunc(s.expr.Leaves(), other)
		case bytecode.Call:
			return slices.ContainsFunc(s.callee.variants, func(v *candidate) bool { return !onlyTypes(v.steps, nil) })
		}
		return true
	})
}
