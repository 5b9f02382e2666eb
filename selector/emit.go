package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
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
