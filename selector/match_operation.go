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
)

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
