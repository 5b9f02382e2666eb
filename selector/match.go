package selector

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

// match adds the checks that a value fits a pattern.
func (e *elaborator) match(p *model.Pattern, v *value, sc *scope) {
	if e.spend(p.Pos); e.seen != nil {
		e.seen[v] = append(e.seen[v], sighting{p, sc.rule == e.rule})
	}
	switch p.Kind {
	case model.Operation:
		e.matchOperation(p, v, sc)
	case model.Integer:
		e.matchKind(v, mir.KindConst, p.Pos)
		v.wide = false
		e.literals = append(e.literals, literal{v, p})
	case model.Word:
		e.matchWord(p, v)
	default:
		fresh := e.bind(p, v, sc)
		for _, typ := range p.Results {
			if e.parseType(typ.Word) == 0 {
				diag.Fail(typ.Pos, "of two constraints, the first is a type, as in v4s32:%s:$%s", p.Word, p.Name)
			}
			e.constrain(typ, v, sc)
		}
		if fresh && p.Word != "" {
			e.constrain(p, v, sc)
		}
	}
}

// literal is an integer in match. It is compared at the width of its value, once that is known.
type literal struct {
	v *value
	p *model.Pattern
}

// bind gives a value its name, and reports whether the name's constraint is yet to be applied.
func (e *elaborator) bind(p *model.Pattern, v *value, sc *scope) bool {
	if p.Name == "" || p.Name == "_" {
		return true
	}
	if v.name = "$" + p.Name; v.width != nil && !strings.HasPrefix(v.width.root().name, "$") {
		v.width.root().name = v.name
	}
	if bits, ok := e.declared[p.Name]; e.declared != nil && sc.rule == e.rule {
		if !ok {
			diag.Fail(p.Pos, "%s has no operand or flag named $%s%s", e.rule.Name, p.Name, diag.Suggest(p.Name, maps.Keys(e.declared)))
		}
		if bits != 0 && v.width != nil && p.Word != "splat" && (!e.isImmediate(p.Name) || !e.isVector(v)) {
			v.width.pin(bits, p.Pos, "this place", "$"+p.Name+" has")
		}
		return false
	}
	first := sc.vars.get(p.Name)
	if first == nil || first == v {
		sc.vars.set(p.Name, v)
		v.constraint = p.Word
		return true
	}
	if (first.width == nil) != (v.width == nil) { // an operand that can be anything is then a register too
		for _, open := range []*value{first, v} {
			if open.width == nil && open.kind == mir.KindNone && open.node == nil {
				e.needRegister(open, p.Pos)
			}
		}
	}
	if (first.width == nil) != (v.width == nil) || first.width == nil && first.kind != v.kind {
		diag.Fail(p.Pos, "$%s is %s in one place and %s in another", p.Name, first.what(), v.what())
	}
	if v.same = first; v.vector == predicates.Commuted || first.vector == predicates.Commuted {
		diag.Throw(errNever) // the masks are compared as they are written
	}
	s := &step{op: bytecode.Same, ref: max(v.ref(), first.ref()), arg: uint32(min(v.ref(), first.ref()))}
	if v.rest {
		s.op = bytecode.Each
	}
	if e.others = append(e.others, s); v.width != nil {
		join(first.width, v.width, p.Pos, "$"+p.Name, "this place")
	}
	return p.Word != first.constraint
}

func (v *value) ref() table.Ref {
	if v.width == nil {
		return v.imm
	}
	return v.reg
}

func (v *value) what() string {
	if v.width != nil && !v.literal {
		return "a value in a register"
	}
	return v.kind.String()
}

// kinds gives each constraint on the kind of an operand, and the opcode that makes a value of it.
var kinds = map[string]mir.Kind{
	"imm": mir.KindConst, "fimm": mir.KindFloat, "mask": mir.KindMask, "block": mir.KindBlock,
	"global": mir.KindGlobal, "frame": mir.KindFrame, "pool": mir.KindPool,
}

var makers = map[mir.Kind]mir.Opcode{
	mir.KindConst: mir.GConstant, mir.KindFloat: mir.GFconstant, mir.KindGlobal: mir.GGlobalValue,
	mir.KindFrame: mir.GFrameIndex, mir.KindPool: mir.GConstantPool,
}

// matchKind makes sure that a value is an operand of some kind, or a register that holds one.
func (e *elaborator) matchKind(v *value, kind mir.Kind, at diag.Pos) {
	op, made := makers[kind]
	switch {
	case v.kind == kind || v.kind == mir.KindImm && kind == mir.KindConst:
	case v.kind == mir.KindNone && v.width == nil:
		if kind == mir.KindConst {
			kind = mir.KindImm
		}
		e.structure = append(e.structure, factStep(equals(table.FactKind, v.imm, int64(kind))))
		v.kind = kind
	case v.kind == mir.KindNone && kind == mir.KindConst && e.isVector(v) && !v.rest:
		e.matchVector("splat", v, at)
	case v.kind == mir.KindNone && made && e.lanewise:
		diag.Throw(errNever)
	case v.kind != mir.KindNone || !made:
		diag.Fail(at, "this operand is %s, not %s", v.what(), kind)
	case v.rest:
		e.others = append(e.others, &step{op: bytecode.Each, a: 1, ref: v.reg, arg: uint32(op)})
	default:
		n := e.descend(v, at, op)
		n.constant, v.kind, v.imm = true, kind, bytecode.At(n.slot, 1)
		if v.width.root().scalar = true; n == e.root {
			n.operands = []*value{v}
		}
	}
}

// descend matches the instruction that defines a value.
func (e *elaborator) descend(v *value, at diag.Pos, ops ...mir.Opcode) *node {
	n := &node{pos: at, sig: e.m.Signature(ops[0]), parent: v.user, step: &step{op: bytecode.Dispatch, keys: e.slabs.words.take(len(ops))}}
	for i, op := range ops {
		n.step.keys[i] = uint32(op)
	}
	if v == e.top && v.result != 0 && e.root == nil {
		e.root = n
	} else {
		e.needRegister(v, at)
		if v.rest {
			diag.Fail(at, `only a name, with or without a constraint, can stand before "..."`)
		}
		n.slot = e.reserve(1, at)
		n.step.op, n.step.a, n.step.ref = bytecode.Def, uint8(n.slot), v.reg
	}
	e.nodes, e.structure, e.cover, v.node = append(e.nodes, n), append(e.structure, n.step), e.cover+1, n
	if v.spread {
		e.structure = append(e.structure, &step{op: bytecode.Spread, a: uint8(n.slot), ref: v.reg})
	}
	return n
}

// needRegister makes sure that a value is held in a register.
func (e *elaborator) needRegister(v *value, at diag.Pos) {
	if v.width == nil && v.kind == mir.KindNone && v.node == nil {
		e.structure = append(e.structure, factStep(equals(table.FactKind, v.imm, int64(mir.KindReg))))
		v.reg, v.width = v.imm, &width{matched: true, name: v.name}
	}
	if v.width == nil || v.literal {
		diag.Fail(at, "this is %s, not a value in a register", strings.Replace(v.what(), "anything", "an instruction without a result", 1))
	}
}

func (e *elaborator) matchWord(p *model.Pattern, v *value) {
	if (p.Word == "zeros" || p.Word == "ones") && v.width != nil {
		e.matchVector(p.Word, v, p.Pos)
		return
	}
	switch v.kind {
	case mir.KindIntrinsic:
		s := &step{op: bytecode.Name, ref: v.imm, source: p.Word}
		e.structure = append(e.structure, s)
		e.inTurn(func(c *compiler) { s.arg = c.names.add(p.Word, p.Word) })
	case mir.KindIntPred, mir.KindFloatPred:
		e.checks = append(e.checks, predicateCheck(v, 1<<predicateNamed(p, v.kind)))
	default:
		diag.Fail(p.Pos, "this operand is %s, not a word; a name is written $%s, and a constraint %[2]s:$x", v.what(), p.Word)
	}
}

// predicateNamed returns the compare's predicate of a kind that a word names, or fails.
func predicateNamed(p *model.Pattern, kind mir.Kind) mir.Predicate {
	first, names := spelling.Predicates(kind)
	i := slices.Index(names, p.Word)
	if i < 0 {
		diag.Fail(p.Pos, "%q is not %s%s", p.Word, kind, diag.Suggest(p.Word, slices.Values(names)))
	}
	return first + mir.Predicate(i)
}

func predicateCheck(v *value, set uint32) typed.Check {
	first, names := spelling.Predicates(v.kind)
	return typed.Check{Fact: table.FactImm, Ref: v.imm, Domain: (1<<len(names) - 1) << first, Set: set}
}
