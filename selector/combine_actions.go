package selector

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// rare lists the opcodes that not every target has. A combine brings one in only for a target that selects it.
var rare = []mir.Opcode{
	mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr, mir.GAbs, mir.GSbfx, mir.GUbfx, mir.GBitreverse,
	mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef, mir.GCtpop, mir.GScmp, mir.GUcmp, mir.GFma,
	mir.GUaddsat, mir.GSaddsat, mir.GUsubsat, mir.GSsubsat, mir.GUshlsat, mir.GSshlsat,
	mir.GAbds, mir.GAbdu, mir.GUavgfloor, mir.GUavgceil, mir.GSavgfloor, mir.GSavgceil,
}

// typeWords is a place in an action for the type of a value, which is known only once all of emit has been seen.
type typeWords struct {
	action, word int
	of           *value
}

// guard is something that emit needs of a value: that the target selects an opcode at its type, or else that it is
// no pointer.
type guard struct {
	op mir.Opcode
	v  *value
}

// typeOf adds the type of a value to the last action.
func (r *replacement) typeOf(v *value) {
	last := &r.actions[len(r.actions)-1]
	r.types = append(r.types, typeWords{len(r.actions) - 1, len(last.words), v})
	last.words = append(last.words, 0, 0)
}

func (r *replacement) pushRegister(v *value) {
	if n, built := r.held[v]; built {
		r.act("", bytecode.PushTemp, n, 0)
	} else if v.literal && v.reg == 0 { // the root's own constant
		r.act(v.name, bytecode.PushOperand, 0, v.imm)
		r.act("", bytecode.Literal, 0, 0)
		r.typeOf(v)
	} else {
		r.act(v.name, bytecode.PushOperand, 0, v.reg)
	}
}

// immediate pushes an operand that is not a register. Build gives a number the kind of its place.
func (r *replacement) immediate(p *model.Pattern, kind mir.Kind, sc *scope) {
	numeric := func(k mir.Kind) bool { return k == mir.KindImm || k == mir.KindConst }
	v, let := sc.vars.get(p.Name), sc.rule.Lets[p.Name]
	r.matchedFloat = v != nil && v.kind == mir.KindFloat
	switch takesNumber := numeric(kind) || kind == mir.KindFloat; {
	case p.Kind == model.Word && (kind == mir.KindIntPred || kind == mir.KindFloatPred):
		r.pushInteger(typed.Int(int64(predicateNamed(p, kind))), p.Pos, p.Word)
	case p.Kind == model.Integer && takesNumber:
		r.pushInteger(typed.Int(p.Int), p.Pos, p.String())
	case let != nil && takesNumber:
		r.pushInteger(must(r.env(sc).Integer(let)).Bind(r.knownFact), p.Pos, p.String())
	case p.Kind == model.Named && v == nil && let == nil:
		r.unbound(p, sc)
	case v != nil && v.vector == predicates.Splat && takesNumber:
		r.pushInteger(v.variable().Expr().Bind(r.knownFact), p.Pos, p.String())
	case v != nil && v.thunk != nil:
		r.immediate(v.thunk.p, kind, v.thunk.scope)
	case v != nil && !slices.Contains(r.made, v) && (v.kind == kind || numeric(v.kind) && takesNumber):
		v.wide = false
		r.act(v.name, bytecode.PushOperand, 0, v.imm)
	default:
		diag.Fail(p.Pos, "this must be %s", kind)
	}
}

// isFloat reports whether an opcode is floating-point arithmetic, and so can have fast-math flags.
func isFloat(s *mir.Signature) bool {
	others := []string{"G_FCONSTANT", "G_FREEZE", "G_FENCE", "G_FRAME_INDEX", "G_FSHL", "G_FSHR", "G_FPTOSI", "G_FPTOUI", "G_FPTOSI_SAT", "G_FPTOUI_SAT"}
	return strings.HasPrefix(s.Name, "G_F") && !slices.Contains(others, s.Name)
}

// build adds the action that makes an instruction of the operands on the stack, and returns its results.
func (r *replacement) build(p *model.Pattern, op mir.Opcode, defs int) (made []*value) {
	var flags mir.Flags
	if isFloat(r.m.Signature(op)) { // nnan and ninf are promises about other values, and the rest permissions
		flags = r.rule.Inexact &^ (mir.FlagNamed("nnan") | mir.FlagNamed("ninf"))
	}
	r.act(r.m.OpName(op), bytecode.Build, defs, uint16(op), uint32(len(p.Args)), uint32(flags))
	r.cost++
	for i, first := 0, r.newTemps(defs, p.Pos); i < defs; i++ {
		v := r.fresh("the result of "+p.Word, p.Pos)
		made, r.held[v] = append(made, v), first+i
		r.typeOf(v)
	}
	if op == mir.GFconstant && !r.matchedFloat {
		r.floats = append(r.floats, made[0])
	}
	if r.mode == combining && slices.Contains(rare, op) && !slices.ContainsFunc(r.nodes, func(n *node) bool { return n.step != nil && slices.Contains(n.step.keys, uint32(op)) }) {
		r.guards = append(r.guards, guard{op, made[0]})
	}
	return made
}

// matchedLike returns a value of match that has the type of another, or nil.
func (r *replacement) matchedLike(v *value) *value {
	for _, m := range r.values {
		if m.width != nil && m.width.root() == v.width.root() {
			return m
		}
	}
	return nil
}

func (r *replacement) typeInCode(v *value) []uint32 {
	w := v.width.root()
	t := w.typ
	if m := r.matchedLike(v); m != nil {
		t = bytecode.LikeOperand(m.reg)
	} else if r.lanewise {
		t = mir.Type(bytecode.LanesOfRoot|w.bits) << 32
	} else if t == 0 {
		t = mir.Scalar(w.bits)
	}
	return []uint32{uint32(t), uint32(t >> 32)}
}

// complete fills in the types, and adds the checks that emit needs.
func (r *replacement) complete() {
	for _, v := range r.floats {
		if w := v.width.root(); w.bits != 32 && w.bits != 64 || w.typ.IsVector() {
			diag.Fail(v.pos, "a float is made from its bits only as s32 or s64; give it one of those types, in match too")
		}
	}
	r.checkLengths()
	for _, t := range r.types {
		copy(r.actions[t.action].words[t.word:], r.typeInCode(t.of))
	}
	actions := r.actions
	r.actions = nil
	for _, n := range r.nodes {
		if r.rule.Inexact != 0 && isFloat(n.sig) {
			r.act(n.sig.Name, bytecode.Allows, n.slot, 0, uint32(r.rule.Inexact))
		}
	}
	if r.rule.Inexact != 0 && len(r.actions) == 0 {
		diag.Fail(r.rule.Pos, "%s is marked inexact, but its match has no floating-point arithmetic whose flags could allow it", r.rule.Name)
	}
	for _, g := range r.guards {
		if m := r.matchedLike(g.v); g.op != 0 {
			r.act(r.m.OpName(g.op), bytecode.Selects, 0, uint16(g.op), r.typeInCode(g.v)...)
		} else if m != nil && m.width.root().typ == 0 && r.mayBePointer(m.width.root()) {
			r.checks = append(r.checks, equals(table.FactPointer, m.reg, -1))
		}
	}
	r.actions = append(r.actions, actions...)
	r.act("", bytecode.Done, 0, 0)
}

// folds reports whether a combine only says that an instruction, by its own operands, is one of those or a number.
func (v *candidate) folds() bool {
	e := v.from
	return !v.calls && !e.vectors && !e.lanewise && !v.opaque && e.temps == 0 && len(e.root.sig.Results) == 1 && len(v.rule.Emit) == 1 && e.root.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) == 0 &&
		!slices.ContainsFunc(e.nodes, func(n *node) bool { return n != e.root && !n.constant })
}

// NeedTarget returns the names of the combines that fire only for a target that selects what they bring in.
func (p tools) NeedTarget() (names []string) {
	for _, v := range p.compiler.combines {
		if slices.ContainsFunc(v.actions, func(a action) bool { return bytecode.Op(a.words[0]) == bytecode.Selects }) {
			names = append(names, v.rule.Name)
		}
	}
	return union(names, nil)
}
