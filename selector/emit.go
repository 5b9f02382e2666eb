package selector

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// emitState is what elaborating an emit builds up.
type emitState struct {
	actions  []action
	yields   []item
	cost     int
	temps    int
	clobbers []mir.PhysReg
	frame    mir.FrameFlags
	writes   map[mir.PhysReg]int // how often each register has been written so far
	macros   []*fragment
	lowered  bool // emit is a constant, which another rule selects
}

// want is what the place of a pattern asks for.
type want struct {
	*position        // or nil
	root      *value // the result of the root that the pattern's value becomes, or nil
	home      home   // the type that a generic instruction needs there, if any
}

// thunk is an argument of a fragment that is used in emit.
type thunk struct {
	p     *model.Pattern
	scope *scope
	uses  int
}

func (e *elaborator) act(note string, op bytecode.Op, a int, b uint16, more ...uint32) {
	words := e.slabs.words.take(1 + len(more))
	words[0] = bytecode.Word(op, uint8(a), b)
	copy(words[1:], more)
	e.actions = append(slices.Grow(e.actions, max(0, 4-len(e.actions))), action{words, note})
}

// actOnPool adds an action whose second word is the index that add gives, in a pool.
func (e *elaborator) actOnPool(note string, op bytecode.Op, b uint16, add func(*compiler) uint32) {
	e.act(note, op, 0, b, 0)
	index := &e.actions[len(e.actions)-1].words[1]
	e.inTurn(func(c *compiler) { *index = add(c) })
}

// actOnValue adds an action that computes an expression.
func (e *elaborator) actOnValue(note string, op bytecode.Op, x *typed.Expr) {
	source := e.goSource(x)
	e.actOnPool(note, op, 0, func(c *compiler) uint32 { return c.values.add(source, x) })
}

// emitRule elaborates the emit of a selection rule.
func (e *elaborator) emitRule(sc *scope) {
	list := e.rule.Emit
	for i, p := range list {
		var w want
		if first := e.root.operands; i == len(list)-1 && len(first) > 0 && first[0].result == 1 && !first[0].defined {
			w.root = first[0]
		}
		if w.root == nil && p.Kind != model.Operation {
			diag.Fail(p.Pos, "this value goes nowhere: only the last of emit gives the result of match")
		}
		if w.root != nil && (p.Kind == model.Integer || p.Kind == model.Named && sc.rule.Lets[p.Name] != nil) {
			if e.isVector(w.root) {
				e.emitVectorConstant(p, sc, w.root)
				continue
			}
			e.emitConstant(p, sc, w.root)
			continue
		}
		switch items := e.statement(p, sc, w); {
		case len(items) == 1 && w.root != nil && !w.root.defined:
			e.copyToRoot(items[0], w.root)
		case len(items) > 0:
			diag.Fail(p.Pos, "this value goes nowhere; name it, as in (%s:$x …)", p.Word)
		}
	}
	e.checkDecomposition()
	e.checkComplete()
}

// statement elaborates a pattern that is no operand. An instruction's results go only where they are named.
func (e *elaborator) statement(p *model.Pattern, sc *scope, w want) []item {
	if e.instrs[p.Word] != nil && p.Kind == model.Operation {
		return e.emitInstr(p, sc, w, false)
	}
	return e.push(p, sc, w)
}

func (e *elaborator) emitConstant(p *model.Pattern, sc *scope, root *value) {
	if e.root.constant {
		diag.Fail(p.Pos, "a rule for a constant must emit an instruction, or selection would never end")
	}
	e.push(p, sc, want{})
	e.act("", bytecode.Constant, 0, 0)
	root.defined, root.width.root().scalar, e.lowered, e.cost = true, true, true, e.cost+1
}

// checkComplete makes sure that emit leaves out no result and no access.
func (e *elaborator) checkComplete() {
	at := e.rule.Pos
	if n := len(e.rule.Emit); n > 0 {
		at = e.rule.Emit[n-1].Pos
	}
	for _, v := range e.values {
		if v.result != 0 && !v.defined && !e.isUnused(v) {
			diag.Fail(at, "emit does not define %s; define it, or add hasNoUse to the rule's conditions", v.name)
		}
	}
	if n := e.root; n != nil && n.sig.Props&(mir.MayLoad|mir.MayStore) != 0 && n.attached == 0 {
		diag.Fail(at, "match accesses memory, but no instruction in emit does that access")
	}
	e.act("", bytecode.Done, 0, 0)
}

func (e *elaborator) isUnused(v *value) bool {
	for _, cond := range e.conds {
		if checks, _ := cond.Checks(); slices.Contains(checks, equals(table.FactUses, v.reg, 0)) {
			return true
		}
	}
	return false
}

// emitYields elaborates the emit of a fragment's alternative.
func (e *elaborator) emitYields(sc *scope) {
	e.yields = e.pushAll(sc, func(int) want { return want{} })
	for i := range e.yields {
		it := &e.yields[i]
		if it.kind == flagsItem {
			e.checkFlags(*it, e.yields, nil, e.callee.name)
		}
		if it.v != nil && it.kind == regItem && it.class == 0 {
			if it.class = e.m.DefaultClass(it.v.bank, e.widest(it.v), nil); it.class == 0 {
				diag.Fail(it.pos, "a fragment must say in which class it yields %s, as in gr32:%[1]s", it.name)
			}
		}
	}
	e.checkComplete()
}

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

func (e *elaborator) newTemps(n int, at diag.Pos) int {
	if e.temps += n; e.temps >= bytecode.MaxTemps {
		diag.Fail(at, "an emit can name at most %d values", bytecode.MaxTemps-1)
	}
	return e.temps - n
}

func (e *elaborator) write(registers ...mir.PhysReg) {
	if len(registers) == 0 {
		return
	} else if e.writes == nil {
		e.writes = map[mir.PhysReg]int{}
	}
	for _, r := range registers {
		e.writes[r]++
	}
	e.clobbers = union(e.clobbers, registers)
}

// expandMacro elaborates the emit of a fragment, with its operands standing for the given patterns.
func (e *elaborator) expandMacro(f *fragment, p *model.Pattern, sc *scope, w want) []item {
	alt := f.alternatives[0]
	switch {
	case len(f.alternatives) > 1 || len(alt.Where)+len(alt.Lets) > 0:
		diag.Fail(p.Pos, "%s has alternatives, conditions or computed values, so only match can use it", f.name)
	case len(p.Args) != len(f.params):
		diag.Fail(p.Pos, "%s takes %s, not %d", f.name, diag.Count(len(f.params), "operand"), len(p.Args))
	case slices.Contains(e.macros, f) && len(e.macros) > maxNodes:
		diag.Fail(p.Pos, "%s is cyclic, or shorthands are over %d deep", f.name, maxNodes)
	}
	inner := &scope{rule: alt}
	for i, name := range f.params {
		inner.vars.set(name, &value{thunk: &thunk{p: p.Args[i], scope: sc}})
	}
	e.need(alt.Requires)
	named := results(p, 1)
	if len(named) > 0 && named[0].Name != "" {
		w = want{root: sc.vars.get(named[0].Name)}
		if w.root != nil && (w.root.result == 0 || w.root.defined) {
			diag.Fail(named[0].Pos, "$%s is already defined", named[0].Name)
		}
	}
	e.macros = append(e.macros, f)
	items := e.pushAll(inner, func(i int) want {
		if i == 0 {
			return w
		}
		return want{}
	})
	e.macros = e.macros[:len(e.macros)-1]
	if len(named) == 0 || named[0].Name == "" || len(items) == 0 {
		return items
	}
	if len(items) > 1 {
		diag.Fail(p.Pos, "%s yields %d operands, so one name cannot stand for it", f.name, len(items))
	} else if w.root != nil {
		e.copyToRoot(items[0], w.root)
	} else {
		e.setTemp(named[0], sc, items[0])
	}
	return nil
}

// setTemp pops an item into a new temporary of the given name.
func (e *elaborator) setTemp(name *model.Pattern, sc *scope, it item) {
	e.act("$"+name.Name, bytecode.SetTemp, e.declare(name, sc, it), 0)
}

func (e *elaborator) declare(name *model.Pattern, sc *scope, it item) int {
	if sc.vars.get(name.Name) != nil || sc.rule.Lets[name.Name] != nil {
		diag.Fail(name.Pos, "$%s is already defined", name.Name)
	}
	temp := e.newTemps(1, name.Pos)
	sc.vars.set(name.Name, &value{local: &it, temp: temp})
	return temp
}
