package selector

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// replacement infers the widths in the emit of a combine, and makes its actions.
type replacement struct {
	*elaborator
	given []relation // what match says of its widths
	made  []*value   // every value of emit, each of which needs a width in the end

	held   map[*value]int // the temporary of each value that emit has built
	types  []typeWords
	guards []guard

	masks        []madeMask
	lists        []madeList
	floats       []*value // those that are made from their bits
	matchedFloat bool     // the last immediate was a float of match
}

// checkCombine makes sure that a combine's emit has the widths of its match, at every width.
func (e *elaborator) checkCombine(sc *scope) {
	e.checkMatch()
	e.scalarsOnly()
	e.compareWidths(sc)
	r := replacement{elaborator: e, given: slices.Clone(e.relations), held: map[*value]int{}}
	for i, p := range e.rule.Emit {
		v := r.operand(p, sc)
		if top := e.top; i == len(e.rule.Emit)-1 && top.result != 0 && !top.defined {
			if v == nil {
				diag.Fail(p.Pos, "match has a result, but this has none")
			}
			e.equate(top.width, v.width, p.Pos, "the result of match", v.name)
			top.defined = true
			e.act("", bytecode.Replace, 0, 0)
		} else if p.Kind != model.Operation {
			diag.Fail(p.Pos, "this value goes nowhere: only the last of emit gives the result of match, if that has one")
		}
	}
	r.settleShuffles()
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
	r.complete()
}

// scalarsOnly keeps a combine from matching a vector, unless it names a vector type or an opcode that makes one.
func (e *elaborator) scalarsOnly() {
	makeVectors := []string{"G_BUILD_VECTOR", "G_BUILD_VECTOR_TRUNC", "G_CONCAT_VECTORS", "G_SPLAT_VECTOR", "G_SHUFFLE_VECTOR", "G_INSERT_VECTOR_ELT"}
	vectors := e.vectors || e.lanewise
	for _, v := range e.values {
		if v.width != nil && (v.width.root().typ.IsVector() || v.node != nil && slices.Contains(makeVectors, v.node.sig.Name)) {
			vectors, v.width.root().scalar = true, false
		}
	}
	if vectors {
		return
	}
	seen := map[*width]bool{}
	for _, v := range e.values {
		if v.width != nil && v.width.root().typ == 0 && !seen[v.width.root()] {
			seen[v.width.root()], e.checks = true, append(e.checks, equals(table.FactLanes, v.reg, 1))
		}
	}
}

// checkMatch refuses what would let a combine draw a wrong conclusion, or never match.
func (e *elaborator) checkMatch() {
	for _, n := range e.nodes {
		if n.sig.Props&(mir.Terminator|mir.IsPhi) != 0 {
			diag.Fail(n.pos, "a combine cannot match a branch or a phi; match the values that it uses instead")
		}
	}
	underAccess := func(v *value) bool {
		for n := v.user; n != nil && n != e.root; n = n.parent {
			if n.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) != 0 {
				return true
			}
		}
		return false
	}
	for _, v := range e.values {
		if v.same != nil && (underAccess(v) || underAccess(v.same)) {
			diag.Fail(v.pos, "a combine cannot compare the address of an access inside its match, since memory may have changed after that access")
		}
	}
	for _, l := range e.literals {
		if n := l.v.user; n != nil {
			refuseInteger(l.p, n.sig)
		}
	}
}

func refuseInteger(p *model.Pattern, s *mir.Signature) {
	if isFloat(s) && s.Name != "G_FPOWI" && s.Name != "G_FLDEXP" {
		diag.Fail(p.Pos, "this is an integer, where a float is wanted; match fimm:$c with a condition such as c == 2, and emit (fconstant:s64 bits)")
	}
}

var widthComparison = regexp.MustCompile(`^bits\((\w+)\) (==|<|>) (?:bits\((\w+)\)|([1-9]\d{0,3}))$`)

// compareWidths lets emit rely on conditions such as "bits(root) > bits(x)". They are still checked.
func (e *elaborator) compareWidths(sc *scope) {
	named := map[string]*value{"root": sc.top}
	for _, b := range sc.vars {
		named[b.name] = b.value
	}
	for _, cond := range e.conds {
		m := widthComparison.FindStringSubmatch(cond.String())
		if m != nil && m[4] != "" {
			bits, _ := strconv.Atoi(m[4])
			named[""] = &value{width: &width{bits: bits, name: m[4]}}
		}
		if m == nil || cond.of != "" || cond.let || named[m[1]] == nil || named[m[3]] == nil || named[m[1]].width == nil || named[m[3]].width == nil {
			continue
		}
		a, b := named[m[1]].width.root(), named[m[3]].width.root()
		if m[2] == "<" {
			a, b = b, a
		}
		switch {
		case a == b || a.bits != 0 && b.bits != 0:
		case m[2] != "==":
			e.relations = append(e.relations, relation{at: e.rule.Pos, op: "its condition", props: mir.Widens, result: a, from: b})
		case a.bits+b.bits == 0 && (e.mustBePointer(a) || e.mustBePointer(b)): // their types may differ
		case a.bits+b.bits == 0: // emit takes them for one type, which an integer and a pointer are not
			for _, v := range []*value{named[m[1]], named[m[3]]} {
				if e.mayBePointer(v.width.root()) {
					e.checks = append(e.checks, equals(table.FactPointer, v.reg, -1))
				}
			}
			join(a, b, e.rule.Pos, a.name, b.name)
		default: // they stay apart, so that each is checked
			a.bits, b.bits = a.bits+b.bits, a.bits+b.bits
		}
	}
}

// mustBePointer reports whether a signature in match makes a width that of a pointer.
func (e *elaborator) mustBePointer(w *width) bool {
	for _, n := range e.nodes {
		for i, p := range slices.Concat(n.sig.Results, n.sig.Params) {
			if p.Var == mir.PointerVar && i < len(n.operands) && n.operands[i].width != nil && n.operands[i].width.root() == w {
				return true
			}
		}
	}
	return false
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

// operand pushes the value of a pattern and returns it, or nil if it is not held in a register.
func (r *replacement) operand(p *model.Pattern, sc *scope) *value {
	r.spend(p.Pos)
	v := sc.vars.get(p.Name)
	switch {
	case p.Kind == model.Operation:
		return r.operation(p, sc)
	case p.Kind == model.Word:
		diag.Fail(p.Pos, "a word cannot stand here; a name is written $%s", p.Word)
	case v == nil && r.listOf(p, sc) != nil:
		v = r.constantList(p, sc)
	case p.Kind == model.Integer || sc.rule.Lets[p.Name] != nil || v != nil && v.kind == mir.KindImm:
		r.immediate(p, mir.KindImm, sc)
		v = r.fresh(p.String(), p.Pos)
		v.kind = mir.KindConst
		r.act("", bytecode.Literal, 0, 0)
		r.typeOf(v)
	case v == nil:
		r.unbound(p, sc)
	case v.thunk != nil:
		return r.operand(v.thunk.p, v.thunk.scope)
	case v.width == nil:
		return nil
	case v.result != 0 && !v.defined:
		diag.Fail(p.Pos, "$%s is a result of match, and emit has not defined it yet", p.Name)
	default:
		r.pushRegister(v)
	}
	if t := r.parseType(p.Word); t != 0 {
		r.give(v, t, p)
	}
	return v
}

func (r *replacement) operation(p *model.Pattern, sc *scope) *value {
	if r.fragments[p.Word] != nil {
		f := r.fragment(p.Word, p.Pos)
		if len(f.alternatives) > 1 || f.hasEmit() || len(p.Args) != len(f.params) {
			diag.Fail(p.Pos, "a combine can emit %s only if it has one alternative and no emit, and is given its %d operands", f.name, len(f.params))
		}
		inner := &scope{rule: f.alternatives[0]}
		for i, name := range f.params {
			inner.vars.set(name, &value{thunk: &thunk{p: p.Args[i], scope: sc}})
		}
		v := r.operand(relocate(inner.rule.Match, p.Pos), inner)
		if named := results(p, 1); len(named) > 0 && v != nil && inner.rule.Match.Kind == model.Operation {
			r.result(named[0], v, sc)
		}
		return v
	}
	op := r.opcodes(p)[0]
	s := r.m.Signature(op)
	r.checkLanewise(p, op)
	if checkArity(p, s); p.Repeat || s.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects|mir.Terminator|mir.IsPhi) != 0 || s.MoreResults && s.Props&mir.Pieces == 0 {
		diag.Fail(p.Pos, `a combine emits only opcodes that compute a value from their operands: no access, branch, phi, intrinsic or "..."`)
	}
	var widths [mir.PointerVar + 1]*value
	var mask *typed.Expr
	typed := func(v *value, param mir.Param) {
		if param.Var != mir.PointerVar && s.Props&mir.Transparent == 0 && op != mir.GSelect && op != mir.GIcmp && op != mir.GImplicitDef && op != mir.GConstant {
			r.guards = append(r.guards, guard{v: v})
		}
		if first := widths[param.Var]; first != nil {
			r.equate(first.width, v.width, v.pos, first.name, v.name)
		} else {
			widths[param.Var] = v
		}
	}
	for i, arg := range p.Args {
		switch param, _ := s.Param(i); param.Kind {
		case mir.KindReg:
			v := r.operand(arg, sc)
			if v == nil {
				diag.Fail(arg.Pos, "%s takes a value in a register here", p.Word)
			}
			if v.kind == mir.KindConst && slices.Contains(r.made, v) {
				refuseInteger(arg, s)
			}
			typed(&value{name: v.name, pos: arg.Pos, width: v.width}, param)
			if s.Props&mir.Shift != 0 && param.Var == 1 && slices.Contains(r.made, v) && v.kind == mir.KindConst && i == len(p.Args)-1 {
				if w := v.width.root(); !w.matched && w.bits == 0 {
					join(widths[0].width, w, arg.Pos, widths[0].name, v.name)
				}
			}
		case mir.KindMask:
			mask = r.pushMask(arg, sc)
		default:
			r.immediate(arg, param.Kind, sc)
		}
	}
	defs := len(s.Results)
	if s.MoreResults {
		defs = max(1, len(p.Results))
	}
	named := results(p, defs)
	made := r.build(p, op, defs)
	for i, v := range made {
		if typed(v, s.Result(i)); i < len(named) {
			r.result(named[i], v, sc)
		}
	}
	if op == mir.GShuffleVector {
		r.masks = append(r.masks, madeMask{mask, made[0], widths[1], p})
	}
	if widths[0] != nil && widths[1] != nil {
		r.relate(p, s, widths[0].width, widths[1].width, defs)
	}
	r.pushRegister(made[0])
	return made[0]
}

// give gives a value of emit the type that a pattern names.
func (r *replacement) give(v *value, t mir.Type, p *model.Pattern) {
	if r.require(v.width, t.Bits(), p.Pos, v.name, p.Word+" has"); !v.width.root().matched {
		v.width.root().typ = t
	}
}

// result applies the type and the name that emit gives a result.
func (r *replacement) result(p *model.Pattern, v *value, sc *scope) {
	if t := r.parseType(p.Word); t != 0 {
		r.give(v, t, p)
	} else if p.Word != "" {
		diag.Fail(p.Pos, "%q is not a type", p.Word)
	}
	switch old := sc.vars.get(p.Name); {
	case p.Name == "" || p.Name == "_":
	case old == nil:
		sc.vars.set(p.Name, v)
	case old.result != 0 && !old.defined:
		r.equate(old.width, v.width, p.Pos, old.name, v.name)
		r.pushRegister(v)
		r.act("", bytecode.Replace, old.result-1, 0)
		old.defined, r.held[old] = true, r.held[v]
	default:
		diag.Fail(p.Pos, "$%s is already defined", p.Name)
	}
}
