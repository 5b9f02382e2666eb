package selector

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
)

// home is the type of a generic value in a rule's emit, and the class that holds it.
type home struct {
	typ   mir.Type // as the code has it: it may be that of a matched operand
	bits  int
	class mir.ClassID
}

func (h home) words() []uint32 { return []uint32{uint32(h.typ), uint32(h.typ >> 32)} }

// known returns the type, or 0 if only the match will tell.
func (h home) known() mir.Type {
	if uint32(h.typ) == 0 {
		return 0
	}
	return h.typ
}

func (h home) exists() bool { return h.bits != 0 }

func (c *compiler) genericOpcode(word string) mir.Opcode {
	if ops := c.generic[word]; ops != nil {
		return ops[0]
	}
	return 0
}

// resolve follows the operands of fragments to the pattern that was given for them.
func resolve(p *model.Pattern, sc *scope) (*model.Pattern, *scope) {
	for p.Kind == model.Named && sc.vars.get(p.Name) != nil && sc.vars.get(p.Name).thunk != nil {
		t := sc.vars.get(p.Name).thunk
		p, sc = t.p, t.scope
	}
	return p, sc
}

// computed returns the value of a number, a let, or the name of a mask. It is nil for any other pattern.
func (e *elaborator) computed(p *model.Pattern, sc *scope) *typed.Expr {
	switch p, sc = resolve(p, sc); {
	case p.Kind == model.Integer:
		return typed.Int(p.Int)
	case p.Kind != model.Named:
	case sc.vars.get(p.Name) == nil && sc.rule.Lets[p.Name] != nil:
		return must(e.env(sc).Value(sc.rule.Lets[p.Name])).Bind(e.knownFact)
	case sc.vars.get(p.Name) != nil && sc.vars.get(p.Name).kind == mir.KindMask:
		return sc.vars.get(p.Name).variable().Expr()
	}
	return nil
}

// listOf is computed for a list or a mask only.
func (e *elaborator) listOf(p *model.Pattern, sc *scope) *typed.Expr {
	if x := e.computed(p, sc); x != nil && !x.IsNumber() {
		return x
	}
	return nil
}

// pushMask pushes the mask of a shuffle, and returns it.
func (e *elaborator) pushMask(p *model.Pattern, sc *scope) *typed.Expr {
	x := e.listOf(p, sc)
	if x == nil {
		diag.Fail(p.Pos, "this must be a mask: one from match, or a list or a mask from let")
	}
	e.actOnValue(p.String(), bytecode.PushMask, x.List())
	return x
}

// pushFilled pushes a number, a list or a mask as a list of some length, which the rule then needs it to fill.
func (e *elaborator) pushFilled(x, lanes *typed.Expr, p *model.Pattern) {
	full := x.Fill(lanes)
	e.pushInteger(full, p.Pos, p.String())
	if !x.IsNumber() {
		e.conds = append(e.conds, condition{Expr: full.Defined(), need: "the length of " + p.String() + " to divide the lanes"})
	}
}

// poolVector elaborates a POOL if it is of a vector, and reports whether it is.
func (e *elaborator) poolVector(p *model.Pattern, sc *scope) bool {
	var t mir.Type
	if len(p.Results) > 0 {
		t = e.parseType(p.Results[0].Word)
	}
	arg, inner := resolve(p.Args[0], sc)
	x, v := e.computed(arg, inner), inner.vars.get(arg.Name)
	if v != nil && v.width != nil && v.vector != predicates.NoVector {
		if x = v.variable().Expr(); t == 0 {
			e.pushInteger(predicates.Var{Reg: v.reg, Vector: predicates.Lanes}.Expr(), arg.Pos, arg.String())
			e.act("", bytecode.PoolList, 0, 0)
			return true
		}
	}
	switch {
	case x == nil || x.IsNumber() && !t.IsVector():
		return false
	case !t.IsVector() || t.Lanes() > shuffle.MaxLanes || t.Elem().Bits() > 64:
		diag.Fail(p.Pos, "give the constant a vector type of at most %d lanes of at most 64 bits, as in (POOL:v4s32 $c)", shuffle.MaxLanes)
	}
	e.pushFilled(x, typed.Int(int64(t.Lanes())), arg)
	e.act("", bytecode.PoolList, 0, uint16(t.Elem().Bits()))
	return true
}

// homeFor finds a class for a type, in the root's bank if that suits it.
func (e *elaborator) homeFor(t mir.Type, bits int, vector bool, at diag.Pos) home {
	first, booleans := e.top.bank, uint32(t) != 0 && t.IsVector() && t.Elem() == mir.S1
	if !vector && e.top.width != nil && (e.isVector(e.top) || !e.top.width.root().scalar && e.top.width.root().typ == 0) {
		first = 0
	}
	for i := range e.m.Banks {
		if class := e.m.DefaultClass(cmp.Or(mir.BankID(i), first), bits, nil); class != 0 && (!vector || e.m.Classes[class].Vectors || booleans) && booleans == e.m.Classes[class].Masks {
			return home{t, bits, class}
		}
	}
	if vector && !booleans {
		diag.Fail(at, "no class with vectors = true holds this value of %d bits", bits)
	}
	diag.Fail(at, "no class holds this value of %d bits", bits)
	return home{}
}

func (e *elaborator) homeOfType(t mir.Type, at diag.Pos) home {
	return e.homeFor(t, t.Bits(), t.IsVector(), at)
}

// homeOfValue returns the home of a matched value.
func (e *elaborator) homeOfValue(v *value, at diag.Pos) home {
	if v.width == nil || v.width.known() == 0 {
		diag.Fail(at, "nothing says how wide %s is; give it a type or a class in match", v.name)
	}
	w := v.width.root()
	if class := e.m.DefaultClass(v.bank, w.bits, nil); class != 0 {
		return home{cmp.Or(w.typ, bytecode.LikeOperand(v.reg)), w.bits, class}
	}
	return e.homeFor(cmp.Or(w.typ, bytecode.LikeOperand(v.reg)), w.bits, e.isVector(v), at)
}

// written returns the home that a type or a class names, if there is a word.
func (e *elaborator) written(p *model.Pattern) home {
	if t := e.parseType(p.Word); t != 0 {
		return e.homeOfType(t, p.Pos)
	} else if class := e.m.Class(p.Word); class != 0 {
		return home{mir.Scalar(e.m.Classes[class].Bits), e.m.Classes[class].Bits, class}
	} else if p.Word != "" {
		diag.Fail(p.Pos, "%q is not a type", p.Word)
	}
	return home{}
}

func (e *elaborator) bankOf(h home) uint16 { return uint16(e.m.Classes[h.class].Bank) }

// hold pushes a register with a number in each lane, or with a list.
func (e *elaborator) hold(x *typed.Expr, h home, p *model.Pattern) {
	if x.IsNumber() {
		e.pushInteger(x, p.Pos, p.String())
	} else if h.known() != 0 {
		e.pushFilled(x, typed.Int(int64(h.typ.Lanes())), p)
	} else {
		e.pushFilled(x, typed.LanesAt(table.Ref(h.typ>>32)), p)
	}
	e.act("", bytecode.Hold, int(table.Int(!x.IsNumber())), e.bankOf(h), h.words()...)
}

// emitVectorConstant elaborates an emit that is a lone number or list, at a vector type.
func (e *elaborator) emitVectorConstant(p *model.Pattern, sc *scope, root *value) {
	h := e.homeOfValue(root, p.Pos)
	e.hold(e.computed(p, sc), h, p)
	e.cost++
	e.copyToRoot(item{kind: regItem, pos: p.Pos, name: p.String(), class: h.class}, root)
}

// pushTyped pushes a register for a generic instruction, and returns its home. Where its place needs no certain one,
// need does not exist, and a constant takes usual.
func (e *elaborator) pushTyped(p *model.Pattern, sc *scope, need, usual home, parts bool) home {
	var own home
	if p.Kind == model.Named {
		own, p = e.written(p), &model.Pattern{Pos: p.Pos, Kind: model.Named, Name: p.Name}
	}
	if x := e.computed(p, sc); x != nil {
		own = cmp.Or(own, need, usual)
		e.hold(x, own, p)
	} else {
		if op, _ := resolve(p, sc); op.Kind == model.Operation && len(op.Results) > 0 {
			own = cmp.Or(own, e.written(op.Results[0]))
		}
		at := cmp.Or(own, need, usual)
		items := e.push(p, sc, want{position: &position{kinds: regItem, class: at.class}, home: cmp.Or(own, need)})
		if len(items) != 1 || items[0].kind != regItem {
			diag.Fail(p.Pos, "this must be %s", regItem)
		}
		own = e.settleHome(items[0], cmp.Or(own, need), usual, parts)
	}
	to := cmp.Or(need, own)
	if own.bits != to.bits {
		diag.Fail(p.Pos, "width mismatch: this has %d bits, but its place takes %d", own.bits, to.bits)
	}
	e.act("", bytecode.Cast, 0, e.bankOf(to), to.words()...)
	return to
}

// settleHome returns the home of an item, which must be as wide as the one that is asked for, if any is.
func (e *elaborator) settleHome(it item, asked, usual home, parts bool) home {
	own := it.home
	switch {
	case it.v != nil:
		if it.v.width.known() == 0 && (asked.exists() || parts) {
			it.v.width.pin(cmp.Or(asked, usual).bits, it.pos, it.name, "its place takes")
		}
		if own = e.homeOfValue(it.v, it.pos); it.v.bank == 0 {
			if asked.exists() {
				own.class = asked.class
			}
			it.v.bank = e.m.Classes[own.class].Bank
		}
	case own.exists():
	case asked.exists() && e.m.Classes[it.class].Holds(asked.bits):
		own = asked
	case asked.exists() || parts:
		bits := e.m.Classes[it.class].Bits
		own = home{mir.Scalar(bits), bits, it.class}
	default:
		diag.Fail(it.pos, "nothing says which type %s has here; write one, as in v4s32:$x or (NAME:v4s32 …)", it.name)
	}
	if asked.exists() && own.bits != asked.bits {
		diag.Fail(it.pos, "width mismatch: %s has %d bits, but its place takes %d", it.name, own.bits, asked.bits)
	}
	return cmp.Or(asked, own)
}

// resultHomes returns the home of each result of a generic instruction.
func (e *elaborator) resultHomes(p *model.Pattern, named []*model.Pattern, defs int, w want) []home {
	homes := make([]home, defs)
	for i := range homes {
		if i < len(named) {
			homes[i] = e.written(named[i])
		}
		if homes[i] = cmp.Or(homes[i], homes[0], w.home); !homes[i].exists() {
			homes[i] = e.homeOfValue(e.top, p.Pos)
		}
	}
	return homes
}

// emitGeneric elaborates a generic instruction in the emit of a rule.
func (e *elaborator) emitGeneric(op mir.Opcode, p *model.Pattern, sc *scope, w want) []item {
	s := e.m.Signature(op)
	if checkArity(p, s); s.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects|mir.Terminator|mir.IsPhi) != 0 || s.MoreResults && s.Props&mir.Pieces == 0 || op == mir.GFconstant || len(s.Results) == 0 {
		diag.Fail(p.Pos, "a rule can emit %s only as an instruction of the target: a generic one must compute a value from registers and integers", p.Word)
	}
	if e.callee != nil {
		diag.Fail(p.Pos, "a fragment with a match cannot emit a generic instruction; emit it in the rule")
	}
	defs := len(s.Results)
	if s.MoreResults {
		defs = max(2, len(p.Results))
	}
	named := results(p, defs)
	homes := e.resultHomes(p, named, defs, w)
	if op == mir.GConstant {
		x := e.computed(p.Args[0], sc)
		if x == nil {
			diag.Fail(p.Args[0].Pos, "this must be a number or a let")
		}
		e.hold(x, homes[0], p.Args[0])
	} else {
		e.pushOperands(op, p, sc, homes)
	}
	for r := range e.writes { // the rule that selects it may write any flags
		e.writes[r]++
	}
	if op == mir.GConstant {
		it := item{kind: regItem, pos: p.Pos, name: "the constant", class: homes[0].class, home: homes[0]}
		if len(named) == 0 || named[0].Name == "" {
			return []item{it}
		}
		e.setTemp(named[0], sc, it)
		return nil
	}
	words, pushed := []uint32{uint32(len(p.Args))}, []item(nil)
	for i, h := range homes {
		it := item{kind: regItem, pos: p.Pos, name: "the result of " + p.Word, class: h.class, home: h}
		name := &model.Pattern{}
		if i < len(named) {
			name = named[i]
		}
		dest, index, root := bytecode.ToNowhere, 0, sc.vars.get(name.Name)
		if i == 0 && name.Name == "" {
			root = w.root
		}
		switch {
		case root != nil && root.result != 0 && !root.defined:
			if bits := root.width.known(); bits != 0 && bits != h.bits {
				diag.Fail(p.Pos, "width mismatch: match gives %d bits, but emit gives %d", bits, h.bits)
			}
			root.width.pin(h.bits, p.Pos, root.name, "emit gives")
			dest, index = bytecode.ToRoot, e.define(root, it)
		case i == 0 && name.Name == "":
			dest, pushed = bytecode.ToStack, append(pushed, it)
		case name.Name != "" && name.Name != "_":
			dest, index = bytecode.ToTemp, e.declare(name, sc, it)
		}
		words = append(append(words, bytecode.Word(dest, uint8(index), e.bankOf(h))), h.words()...)
	}
	e.act(s.Name, bytecode.Generic, defs, uint16(op), words...)
	return pushed
}

// pushOperands pushes those of a generic instruction, at the types that its results give them.
func (e *elaborator) pushOperands(op mir.Opcode, p *model.Pattern, sc *scope, results []home) {
	s, x := e.m.Signature(op), results[0]
	var types [mir.PointerVar + 1]home
	for i, h := range results {
		types[s.Result(i).Var] = h
	}
	switch op {
	case mir.GBuildVector, mir.GInsertVectorElt:
		if x.known() != 0 {
			types[1] = e.homeOfType(x.typ.Elem(), p.Pos)
		}
	case mir.GBitcast:
		types[1] = x
	}
	for i, arg := range p.Args {
		switch param, _ := s.Param(i); param.Kind {
		case mir.KindReg:
			usual := x
			if param.Var == 2 && (op == mir.GInsertVectorElt || op == mir.GExtractVectorElt) {
				usual = e.homeOfType(mir.Scalar(e.m.PointerBits), arg.Pos)
			}
			types[param.Var] = e.pushTyped(arg, sc, types[param.Var], usual, bytecode.TakesParts(op))
		case mir.KindMask:
			mask := e.pushMask(arg, sc)
			refuseMask(arg.Pos, e.shapes().Misfit(mask, typed.Shape{Bits: x.bits, InputBits: types[1].bits}, false))
			fits := mask.ShufflesBits(x.bits, types[1].bits)
			e.conds = append(e.conds, condition{Expr: fits, need: "each entry of " + arg.String() + " to name a lane of an input"})
		case mir.KindIntPred, mir.KindFloatPred:
			if arg.Kind == model.Word {
				e.pushInteger(typed.Int(int64(predicateNamed(arg, param.Kind))), arg.Pos, arg.Word)
			} else if v := sc.vars.get(arg.Name); v != nil && v.kind == param.Kind {
				e.act(v.name, bytecode.PushOperand, 0, v.imm)
			} else {
				diag.Fail(arg.Pos, "this must be %s", param.Kind)
			}
		default:
			e.pushOne(arg, sc, position{kinds: immItem})
		}
	}
}

// checkDecomposition makes sure that a rule that emits generic instructions can be ranked, and has them selected.
func (e *elaborator) checkDecomposition() {
	has := func(op bytecode.Op) bool {
		return slices.ContainsFunc(e.actions, func(a action) bool { return bytecode.Op(a.words[0]) == op })
	}
	switch {
	case !has(bytecode.Generic):
	case e.rule.Cost < 0:
		diag.Fail(e.rule.Pos, "%s emits generic instructions, whose cost depends on the rules that select them; give it a cost", e.rule.Name)
	case has(bytecode.PushAgain):
		diag.Fail(e.rule.Pos, "%s makes a loop, so it cannot emit generic instructions", e.rule.Name)
	}
}
