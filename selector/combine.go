package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td"
)

// replacement infers the widths in the emit of a combine.
type replacement struct {
	*elaborator
	given []relation // what match says of its widths
	made  []*value   // every value of emit, each of which needs a width in the end
}

// checkCombine makes sure that a combine's emit has the widths of its match, at every width.
func (e *elaborator) checkCombine(sc *scope) {
	r := replacement{elaborator: e, given: slices.Clone(e.relations)}
	for i, p := range e.rule.Emit {
		v := r.operand(p, sc)
		if top := e.top; i == len(e.rule.Emit)-1 && top.result != 0 && !top.defined {
			if v == nil {
				diag.Fail(p.Pos, "match has a result, but this has none")
			}
			e.equate(top.width, v.width, p.Pos, "the result of match", v.name)
			top.defined = true
		} else if p.Kind != td.Operation {
			diag.Fail(p.Pos, "this value goes nowhere: only the last of emit gives the result of match, if that has one")
		}
	}
	e.solve()
	for _, v := range r.made {
		if w := v.width.root(); !w.matched && w.bits == 0 {
			diag.Fail(v.pos, "the width of %s does not follow from match; give it a type", v.name)
		}
	}
	for _, need := range e.relations[len(r.given):] {
		if wide, narrow, ok := need.sides(); ok && !r.wider(wide, narrow, len(r.given)) {
			diag.Fail(need.at, "%s needs %s to be wider than %s, which does not follow from match", need.op, wide.name, narrow.name)
		}
	}
	for _, v := range e.values {
		if v.result != 0 && !v.defined && !e.isUnused(v) {
			diag.Fail(e.rule.Pos, "emit does not define %s; define it, or add hasNoUse to the conditions", v.name)
		}
	}
}

// sides returns the wider and the narrower width of a relation, if it has such.
func (r relation) sides() (wide, narrow *width, ok bool) {
	if r.props&mir.Narrows != 0 || r.unmerge {
		return r.from.root(), r.result.root(), true
	}
	return r.result.root(), r.from.root(), r.props&(mir.Widens|mir.Pieces) != 0
}

// wider reports whether a chain of at most depth relations of match makes one width greater than another.
func (r *replacement) wider(a, b *width, depth int) bool {
	r.spend(r.rule.Pos)
	atLeast := func(x, y *width) bool { return x == y || y.bits != 0 && x.bits >= y.bits }
	return a.bits > b.bits && b.bits != 0 || depth > 0 && slices.ContainsFunc(r.given, func(g relation) bool {
		wide, narrow, ok := g.sides()
		return ok && atLeast(a, wide) && (atLeast(narrow, b) || r.wider(narrow, b, depth-1))
	})
}

func (r *replacement) fresh(name string, at diag.Pos) *value {
	v := &value{name: name, pos: at, width: &width{name: name}}
	r.made = append(r.made, v)
	return v
}

// operand returns the value of a pattern, or nil if it is not held in a register.
func (r *replacement) operand(p *td.Pattern, sc *scope) *value {
	r.spend(p.Pos)
	v := sc.vars[p.Name]
	switch {
	case p.Kind == td.Operation:
		return r.operation(p, sc)
	case p.Kind == td.Word:
		diag.Fail(p.Pos, "a word cannot stand here; a name is written $%s", p.Word)
	case p.Kind == td.Integer || sc.rule.Lets[p.Name] != nil || v != nil && v.kind == mir.KindImm:
		v = r.fresh(p.String(), p.Pos)
		v.kind = mir.KindConst
	case v == nil:
		r.unbound(p, sc)
	case v.thunk != nil:
		return r.operand(v.thunk.p, v.thunk.scope)
	case v.width == nil:
		return nil
	case v.result != 0 && !v.defined:
		diag.Fail(p.Pos, "$%s is a result of match, and emit has not defined it yet", p.Name)
	}
	if t := r.parseType(p.Word); t != 0 {
		r.require(v.width, t.Bits(), p.Pos, v.name, p.Word+" has")
	}
	return v
}

func (r *replacement) operation(p *td.Pattern, sc *scope) *value {
	if r.fragments[p.Word] != nil {
		f := r.fragment(p.Word, p.Pos)
		if len(f.alternatives) > 1 || f.hasEmit() || len(p.Args) != len(f.params) {
			diag.Fail(p.Pos, "a combine can emit %s only if it has one alternative and no emit, and is given its %d operands", f.name, len(f.params))
		}
		inner := &scope{rule: f.alternatives[0], vars: map[string]*value{}}
		for i, name := range f.params {
			inner.vars[name] = &value{thunk: &thunk{p: p.Args[i], scope: sc}}
		}
		v := r.operand(relocate(inner.rule.Match, p.Pos), inner)
		if named := results(p, 1); len(named) > 0 && v != nil {
			r.result(named[0], v, sc)
		}
		return v
	}
	s := r.m.Signature(r.opcodes(p)[0])
	checkArity(p, s)
	var widths [mir.PointerVar + 1]*value
	typed := func(v *value, param mir.Param) {
		if first := widths[param.Var]; first != nil {
			r.equate(first.width, v.width, v.pos, first.name, v.name)
		} else {
			widths[param.Var] = v
		}
	}
	for i, arg := range p.Args {
		switch param, _ := s.Param(i); {
		case param.Kind == mir.KindReg:
			v := r.operand(arg, sc)
			if v == nil {
				diag.Fail(arg.Pos, "%s takes a value in a register here", p.Word)
			}
			typed(&value{name: v.name, pos: arg.Pos, width: v.width}, param)
			if s.Props&mir.Shift != 0 && param.Var == 1 && slices.Contains(r.made, v) && v.kind == mir.KindConst && i == len(p.Args)-1 {
				if w := v.width.root(); !w.matched && w.bits == 0 {
					join(widths[0].width, w, arg.Pos, widths[0].name, v.name)
				}
			}
		case arg.Kind == td.Word:
			(&elaborator{compiler: r.compiler}).matchWord(arg, &value{kind: param.Kind}) // only for its errors
		case arg.Kind == td.Named && sc.vars[arg.Name] == nil && sc.rule.Lets[arg.Name] == nil:
			r.unbound(arg, sc)
		}
	}
	defs := len(s.Results)
	if s.MoreResults {
		defs = max(1, len(p.Results))
	}
	named := results(p, defs)
	var first *value
	for i := range defs {
		v := r.fresh("the result of "+p.Word, p.Pos)
		if typed(v, s.Result(i)); i < len(named) {
			r.result(named[i], v, sc)
		}
		if i == 0 {
			first = v
		}
	}
	if widths[0] != nil && widths[1] != nil {
		r.relate(p, s, widths[0].width, widths[1].width, defs)
	}
	return first
}

// result applies the type and the name that emit gives a result.
func (r *replacement) result(p *td.Pattern, v *value, sc *scope) {
	if t := r.parseType(p.Word); t != 0 {
		r.require(v.width, t.Bits(), p.Pos, v.name, p.Word+" has")
	} else if p.Word != "" {
		diag.Fail(p.Pos, "%q is not a type", p.Word)
	}
	switch old := sc.vars[p.Name]; {
	case p.Name == "" || p.Name == "_":
	case old == nil:
		sc.vars[p.Name] = v
	case old.result != 0 && !old.defined:
		r.equate(old.width, v.width, p.Pos, old.name, v.name)
		old.defined = true
	default:
		diag.Fail(p.Pos, "$%s is already defined", p.Name)
	}
}
