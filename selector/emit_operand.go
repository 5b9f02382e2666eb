package selector

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// An operand in emit becomes the actions that push it, and the items that say what they push.

// pushAll elaborates the emit of a fragment, in a scope of its own, and returns what it yields.
func (e *elaborator) pushAll(sc *scope, wants func(int) want) []item {
	inner := &scope{rule: sc.rule, vars: slices.Clip(sc.vars), top: sc.top, inner: sc.inner}
	var items []item
	for i, p := range sc.rule.Emit {
		if slices.ContainsFunc(p.Results, func(r *model.Pattern) bool { return r.Name != "" }) {
			e.statement(p, inner, want{})
		} else if in := e.instrs[p.Word]; in != nil && p.Kind == model.Operation && len(e.instr(p.Word, p.Pos).Outs) == 0 && i < len(sc.rule.Emit)-1 && in.desc.Props != 0 {
			e.statement(p, inner, want{})
		} else {
			items = append(items, e.push(p, inner, wants(len(items)))...)
		}
	}
	return items
}

// push elaborates a pattern as operands, and returns them. A value that went to w.root is not among them.
func (e *elaborator) push(p *model.Pattern, sc *scope, w want) []item {
	e.spend(p.Pos)
	switch p.Kind {
	case model.Integer:
		return []item{e.pushInteger(typed.Int(p.Int), p.Pos, p.String())}
	case model.Word:
		return []item{e.pushWord(p, w)}
	case model.Named:
		return e.pushName(p, sc, w)
	}
	if p.Repeat && p.Word != "PHI" {
		diag.Fail(p.Pos, `in emit, only PHI takes "..."`)
	}
	if emit := builtins[p.Word]; emit != nil {
		return emit(e, p, sc, w)
	}
	if e.instrs[p.Word] != nil {
		return e.emitInstr(p, sc, w, true)
	}
	if m := e.t.Maps[p.Word]; m != nil {
		return []item{e.pushMapped(m, p, sc)}
	}
	if e.fragments[p.Word] != nil && e.fragments[p.Word].hasEmit() {
		return e.expandMacro(e.fragment(p.Word, p.Pos), p, sc, w)
	}
	if op := e.genericOpcode(p.Word); op != 0 {
		return e.emitGeneric(op, p, sc, w)
	}
	diag.Throw(e.unknownInstr(p))
	return nil
}

func (c *compiler) unknownInstr(p *model.Pattern) *diag.Error {
	var names []string
	if c.lookUps < maxLookUps {
		names = slices.Concat(slices.Collect(maps.Keys(c.instrs)), slices.Collect(maps.Keys(builtins)), slices.Collect(maps.Keys(c.t.Maps)), slices.Collect(maps.Keys(c.fragments)))
	}
	return diag.Unknown(p.Pos, "instruction", p.Word, slices.Values(names))
}

// pushOne is push for a place that takes one operand of some kinds.
func (e *elaborator) pushOne(p *model.Pattern, sc *scope, at position) item {
	items := e.push(p, sc, want{position: &at})
	if len(items) != 1 || items[0].kind&at.kinds == 0 {
		diag.Fail(p.Pos, "this must be %s", at.kinds)
	}
	return items[0]
}

func (e *elaborator) pushInteger(x *typed.Expr, at diag.Pos, name string) item {
	if n, ok := x.Constant(); ok {
		e.act(strconv.FormatInt(n, 10), bytecode.PushImm, 0, 0, uint32(n), uint32(n>>32))
	} else {
		e.actOnValue(name, bytecode.PushValue, x)
	}
	return item{kind: immItem, pos: at, name: name, expr: x}
}

func (e *elaborator) unbound(p *model.Pattern, sc *scope) {
	names := slices.AppendSeq(sc.vars.names(), maps.Keys(sc.rule.Lets))
	diag.Throw(notBound(p, names))
}

func notBound(p *model.Pattern, names []string) *diag.Error {
	return diag.Errorf(p.Pos, "$%s is not bound by match or let%s", p.Name, diag.Suggest(p.Name, slices.Values(names)))
}

func (e *elaborator) pushName(p *model.Pattern, sc *scope, w want) []item {
	v := sc.vars.get(p.Name)
	if p.Word != "" {
		diag.Fail(p.Pos, "a constraint belongs in match; write only $%s here", p.Name)
	}
	if src := sc.rule.Lets[p.Name]; src != nil && v == nil {
		return []item{e.pushInteger(must(e.env(sc).Integer(src)).Bind(e.knownFact), p.Pos, "$"+p.Name)}
	}
	if v == nil {
		e.unbound(p, sc)
	}
	if v.vector == predicates.Splat && w.position != nil && w.kinds&(regItem|immItem) == immItem {
		it := e.pushInteger(v.variable().Expr().Bind(e.knownFact), p.Pos, "$"+p.Name)
		if w.imm != nil {
			e.conds = append(e.conds, condition{Expr: it.expr.Fits(w.imm.Bits), need: it.name + " to fit " + w.imm.Name})
		}
		return []item{it}
	} else if v.vector == predicates.Commuted {
		diag.Throw(errNever) // the operand itself is the mask for the other order
	}
	y := v.yield
	if v == sc.top && sc.rule != e.rule {
		y = sc.inner
	}
	switch {
	case v.thunk != nil:
		if v.thunk.uses++; v.thunk.uses > 1 && v.thunk.p.Kind == model.Operation {
			diag.Fail(v.thunk.p.Pos, "%s uses this twice; give it a name in an earlier pattern of emit, and pass that", sc.rule.Name)
		}
		return e.push(v.thunk.p, v.thunk.scope, w)
	case v.local != nil:
		e.act("$"+p.Name, bytecode.PushTemp, v.temp, 0)
		it := *v.local
		it.pos, it.name = p.Pos, "$"+p.Name
		return []item{it}
	case y != nil && !v.defined:
		return e.pushYield(y, v, p, w)
	}
	return []item{e.pushMatched(v, p, w)}
}

func (e *elaborator) pushMatched(v *value, p *model.Pattern, w want) item {
	it := item{kind: regItem, pos: p.Pos, name: "$" + p.Name, v: v, sources: []*value{v}, class: v.class, imm: e.t.Immediates[v.constraint]}
	inRegister := v.kind == mir.KindNone || v.class != 0 && v.result == 0 || w.root != nil
	if w.position != nil && v.kind != mir.KindNone {
		inRegister = w.kinds&itemKinds[v.kind] == 0 && w.kinds&regItem != 0
	}
	ref := v.reg
	switch {
	case !inRegister || v.width == nil || v.literal:
		if it.kind, it.class, ref, v.wide = itemKinds[v.kind], 0, v.imm, false; it.kind == 0 {
			it.kind = otherItem
		}
		it.own = it.kind == poolItem && v.width == nil
	case v.result != 0 && !v.defined:
		diag.Fail(p.Pos, "$%s is a result of match, and emit has not defined it yet", p.Name)
	case v.result == 0 && v.node != nil && v.node.carries:
		diag.Fail(p.Pos, "$%s comes from a load that this rule folds, so using it too would load twice", p.Name)
	}
	e.act(it.name, bytecode.PushOperand, 0, ref)
	return it
}

func (e *elaborator) pushYield(y *yield, v *value, p *model.Pattern, w want) []item {
	var items []item
	if y.uses++; y.uses > 1 && (y.callee != nil && y.callee.folds || v.node != nil && v.node.carries && v.result == 0) {
		diag.Fail(p.Pos, "$%s may fold a load, so emit can use it only once", p.Name)
	}
	if f := y.callee; f == nil {
		items = e.pushAll(y.scope, func(int) want { return want{} })
	} else {
		e.act("$"+p.Name+" as "+f.name, bytecode.Expand, y.frame, uint16(e.newTemps(f.temps, p.Pos)))
		e.cost, e.frame = e.cost+f.cost, e.frame|f.frame
		e.write(f.clobbers...)
		items = make([]item, 0, len(f.yields))
		for _, at := range f.yields {
			items = append(items, item{
				kind: at.kinds, pos: p.Pos, name: "$" + p.Name, trusted: true, class: at.class, imm: at.imm, enum: at.enum,
				flags: at.fixed, stated: at.stated, writes: e.writes[at.fixed],
			})
		}
	}
	only := []*value{v}
	for i := range items {
		if it := &items[i]; it.sources == nil {
			it.sources, it.own = only, false
		} else {
			it.sources, it.own = append(it.sources, v), false
		}
	}
	if w.root != nil && len(items) != 1 {
		diag.Fail(p.Pos, "$%s yields %d operands, so it is no result", p.Name, len(items))
	}
	return items
}
