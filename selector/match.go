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

// constrain applies the constraint of a name or a result.
func (e *elaborator) constrain(p *model.Pattern, v *value, sc *scope) {
	word := p.Word
	if kind, ok := kinds[word]; ok {
		e.matchKind(v, kind, p.Pos)
		v.wide = false
		return
	}
	if imm := e.t.Immediates[word]; imm != nil {
		if e.matchKind(v, mir.KindConst, p.Pos); v.width != nil && v.vector != predicates.Splat {
			v.width.pin(imm.Bits, p.Pos, v.name, word+" has")
		}
		v.wide = false
		e.restrict(imm, v.variable())
		return
	}
	if e.fragments[word] != nil {
		e.matchFragment(&model.Pattern{Pos: p.Pos, Kind: model.Operation, Word: word}, v, sc, false)
		return
	}
	if slices.Contains(vectorConstraints, word) {
		e.matchVector(word, v, p.Pos)
		return
	}
	t, class, bank := e.parseType(word), e.m.Class(word), e.m.Bank(word)
	if t == 0 && class == 0 && bank == 0 {
		diag.Throw(e.unknownConstraint(p))
	}
	if !v.literal {
		e.needRegister(v, p.Pos)
	}
	switch w := v.width.root(); {
	case t != 0:
		join(w, &width{bits: t.Bits(), typ: t, matched: true}, p.Pos, v.name, word)
	case class != 0:
		e.place(v, class, p.Pos)
		v.class = class
	default:
		v.bank = bank
	}
}

// place puts a matched value into a class, which settles its bank and, unless that is known, its width.
func (e *elaborator) place(v *value, class mir.ClassID, at diag.Pos) {
	c := &e.m.Classes[class]
	low, high := e.bitRange(v)
	for low < high && c.Holds(low) {
		low++
	}
	if !c.Holds(low) && v.width.known() == 0 && high != mir.MaxBits {
		diag.Fail(at, "width mismatch: the conditions let %s have %d bits, which class %s does not hold", v.name, low, c.Name)
	} else if !c.Holds(low) {
		e.require(v.width, c.Bits, at, v.name, "class "+c.Name+" has")
	}
	if v.bank == 0 {
		v.bank = c.Bank
	}
	w := v.width.root()
	w.scalar = w.scalar || !c.Vectors && !c.Masks
	e.need(c.Requires)
}

func (c *compiler) unknownConstraint(p *model.Pattern) *diag.Error {
	return diag.Unknown(p.Pos, "type, class, bank or fragment", p.Word, slices.Values(c.constraintNames()))
}

func (c *compiler) constraintNames() []string {
	names := slices.Concat(vectorConstraints, slices.Collect(maps.Keys(kinds)), slices.Collect(maps.Keys(c.fragments)), slices.Collect(maps.Keys(c.t.Immediates)))
	for i := range c.m.Classes {
		names = append(names, c.m.Classes[i].Name, c.m.Banks[c.m.Classes[i].Bank].Name)
	}
	return append(names, "s1", "s8", "s16", "s32", "s64", "p0")
}

// opcodes returns the generic opcodes that a word in a pattern stands for.
func (c *compiler) opcodes(p *model.Pattern) []mir.Opcode {
	switch p.Word {
	case "ld":
		return []mir.Opcode{mir.GLoad, mir.GSextload, mir.GZextload}
	case "st":
		return []mir.Opcode{mir.GStore}
	case "copy":
		return []mir.Opcode{mir.Copy}
	}
	if ops := c.generic[p.Word]; ops != nil {
		return ops
	}
	if c.instrs[p.Word] != nil {
		diag.Fail(p.Pos, "%s is an instruction; only generic opcodes and fragments can stand here", p.Word)
	}
	names := append(slices.Collect(maps.Keys(c.fragments)), "ld", "st", "copy")
	names = slices.AppendSeq(names, maps.Keys(c.generic))
	if plain := strings.TrimPrefix(strings.ToLower(p.Word), "g_"); slices.Contains(names, plain) {
		diag.Fail(p.Pos, "unknown opcode or fragment %q; opcodes are written in lower case without G_, as %s", p.Word, plain)
	}
	diag.Throw(diag.Unknown(p.Pos, "opcode or fragment", p.Word, slices.Values(names)))
	return nil
}

// results returns the types and names that follow an operation's word, for at most limit results.
func results(p *model.Pattern, limit int) []*model.Pattern {
	list := p.Results
	if n := len(list); n == limit+1 && n > 1 && list[n-1].Name == "" && list[n-2].Word == "" { // (load:$x:s32 …)
		list = append(slices.Clone(list[:n-2]), &model.Pattern{Pos: list[n-1].Pos, Kind: model.Named, Word: list[n-1].Word, Name: list[n-2].Name})
	}
	if len(list) > limit {
		diag.Fail(list[limit].Pos, "%s has only %s", p.Word, diag.Count(limit, "result"))
	}
	return list
}

// checkArity fails unless an operation has the operands of its signature.
func checkArity(p *model.Pattern, s *mir.Signature) {
	least, n := len(s.Params), len(p.Args)
	switch {
	case p.Repeat && s.Repeat == 0:
		diag.Fail(p.Pos, `%s takes a fixed number of operands, so "..." cannot follow them`, p.Word)
	case s.Repeat > 0 && (p.Repeat || s.Params[least-1].Kind == mir.KindNone):
		least = 1
	}
	if n < least || n > least && s.Repeat == 0 || n > maxOperands/2 || len(p.Results) > maxOperands/2 {
		diag.Fail(p.Pos, "%s takes %s, not %d", p.Word, diag.Count(least, "operand"), n)
	}
}

func (e *elaborator) matchOperation(p *model.Pattern, v *value, sc *scope) {
	if e.fragments[p.Word] != nil && !p.Bare {
		e.matchFragment(p, v, sc, true)
		return
	}
	if p.Word == "splat" {
		e.matchSplat(p, v, sc)
		return
	}
	ops := e.opcodes(p)
	e.checkLanewise(p, ops[0])
	n := e.descend(v, p.Pos, ops...)
	s := n.sig
	checkArity(p, s)
	e.checkNested(n, p)
	var widths [mir.PointerVar + 1]*width
	typed := func(o *value, param mir.Param, at diag.Pos) {
		if w := &widths[param.Var]; param.Kind == mir.KindReg && *w != nil {
			join(*w, o.width, at, (*w).root().name, o.name)
		} else if param.Kind == mir.KindReg {
			*w = o.width
		}
		o.width.root().scalar = o.width.root().scalar || !ignoresLanes(ops[0], s, param)
	}
	n.operands = make([]*value, 0, max(len(s.Results), len(p.Results))+len(p.Args))
	defs, base := e.matchResults(p, n, v, sc, typed)

	args := p.Args
	swapped := (s.Props&mir.Commutative != 0 || ops[0] == mir.GShuffleVector && (e.callee == nil || e.callee.hasEmit())) && e.mode != describing && e.choices.choose(2) == 1
	if swapped {
		args = slices.Clone(args)
		args[0], args[1] = args[1], args[0]
	}
	if s.Repeat > 0 && base == bytecode.At(n.slot, defs) {
		count := equals(table.FactOperands, bytecode.At(n.slot, 0), int64(defs+len(args)))
		if p.Repeat {
			count.High = 1 << 32
		}
		e.structure = append(e.structure, factStep(count))
	} else if s.Repeat > 0 && len(args) > 1 && (e.mode != describing || s.Props&mir.HasEffects == 0) {
		diag.Fail(p.Pos, "name the results of %s, as in (%[1]s:$r …), so that its operands can be counted", p.Word)
	}
	for i, arg := range args {
		param, _ := s.Param(i)
		o := e.newValue("an operand of "+p.Word, arg.Pos, base+table.Ref(i))
		o.user, o.rest, n.operands = n, p.Repeat && i == len(args)-1, append(n.operands, o)
		switch param.Kind {
		case mir.KindReg:
			if typed(o, param, arg.Pos); param.Var == mir.PointerVar && n.address == nil {
				n.address = o
			}
		case mir.KindConst, mir.KindFloat:
			o.kind, o.imm, o.reg, o.width, o.literal, o.wide = param.Kind, o.reg, bytecode.At(n.slot, 0), v.width, true, true
			n.constant = true
		default:
			if o.kind, o.imm, o.width = param.Kind, o.reg, nil; swapped && param.Kind == mir.KindMask {
				o.vector = predicates.Commuted
			}
		}
		if ops[0] == mir.Copy {
			e.structure = append(e.structure, factStep(equals(table.FactKind, o.reg, int64(mir.KindReg))))
			join(v.width, o.width, arg.Pos, v.name, o.name)
		}
	}
	e.relate(p, s, widths[0], widths[1], defs)
	e.inferVectors(ops[0], s, widths[0], widths[1])
	for i, arg := range args {
		e.match(arg, n.operands[len(n.operands)-len(args)+i], sc)
	}
	e.limitCounts(n, widths[0])
}

// relate records what an opcode says of its widths x and y.
func (e *elaborator) relate(p *model.Pattern, s *mir.Signature, x, y *width, defs int) {
	if s.Props&(mir.Widens|mir.Narrows|mir.SameSize|mir.Pieces) == 0 || x == nil || y == nil {
		return
	}
	r := relation{at: p.Pos, op: p.Word, props: s.Props, result: x, from: y, unmerge: s.MoreResults}
	if s.Props&mir.Pieces != 0 && s.MoreResults && defs > 1 {
		r.pieces = defs
	} else if s.Props&mir.Pieces != 0 && !s.MoreResults && !p.Repeat {
		r.pieces = len(p.Args)
	}
	e.relations = append(e.relations, r)
}

// matchResults binds an operation's results. It returns how many it names, and where its operands start.
func (e *elaborator) matchResults(p *model.Pattern, n *node, v *value, sc *scope, typed func(*value, mir.Param, diag.Pos)) (int, table.Ref) {
	s, nested := n.sig, n != e.root
	defs := len(s.Results)
	open := s.MoreResults && len(p.Results) <= 1 && (e.mode == querying || e.mode == describing && (s.Props&mir.Pieces != 0 || len(p.Results) == 0))
	if s.MoreResults {
		defs = len(p.Results)
		if nested || s.Props&mir.HasEffects == 0 {
			defs = max(defs, 1)
		}
		if s.Props&mir.Pieces != 0 && defs < 2 && !open {
			diag.Fail(p.Pos, "name each result of %s, as in (%[1]s:$low:$high $x)", p.Word)
		}
	}
	base := bytecode.At(n.slot, defs)
	if open {
		slot := e.reserve(1, p.Pos)
		e.structure, base = append(e.structure, &step{op: bytecode.Params, a: uint8(slot), ref: bytecode.At(n.slot, 0)}), bytecode.At(slot, 0)
		if s.Props&mir.Pieces == 0 && len(p.Results) == 0 && !nested {
			defs = 0
		}
	}
	if s.MoreResults && (!open || defs > 0) {
		count := equals(table.FactResults, bytecode.At(n.slot, 0), int64(defs))
		if open {
			count.High = 1 << 16
		}
		e.structure = append(e.structure, factStep(count))
	}
	if defs == 0 {
		if nested && v != e.top {
			diag.Fail(p.Pos, "%s has no result, so it cannot be an operand", p.Word)
		}
		v.width, v.result = nil, 0
	}
	if nested && (defs > 1 || open) { // an operation stands for its first result
		e.others = append(e.others, &step{op: bytecode.Same, ref: bytecode.At(n.slot, 0), arg: uint32(v.reg)})
	}
	named := results(p, max(defs, 1))
	for i := range defs {
		r := v
		if i > 0 {
			r = e.newValue("a result of "+p.Word, p.Pos, bytecode.At(n.slot, i))
			if r.node = n; !nested {
				r.result = i + 1
			}
		}
		typed(r, s.Result(i), p.Pos)
		n.operands = append(n.operands, r)
	}
	for i, r := range named {
		if defs == 0 {
			e.match(r, v, sc)
		} else {
			e.match(r, n.operands[i], sc)
		}
	}
	return defs, base
}

// checkNested makes sure that an instruction inside a pattern can be done at the root instead.
func (e *elaborator) checkNested(n *node, p *model.Pattern) {
	props := n.sig.Props & (mir.MayLoad | mir.MayStore | mir.HasEffects | mir.Terminator | mir.IsPhi)
	switch {
	case n == e.root || props == 0 || e.mode == describing:
	case props == mir.MayLoad && !e.mode.rewrites():
		e.others = append(e.others, &step{op: bytecode.Fold, a: uint8(n.slot)})
		n.carry()
	case e.mode == declaring || e.mode == selecting && (e.callee == nil || n.parent != nil):
		diag.Fail(p.Pos, "%s cannot move to where its user is, so it can only be the root of a pattern", p.Word)
	case e.mode == selecting:
		e.rootOnly = p
	}
}

func (n *node) carry() {
	for ; n != nil; n = n.parent {
		n.carries = true
	}
}
