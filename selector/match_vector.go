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
	"github.com/tblgen/tblgen/internal/typed"
)

// vectorConstraints are the constraints that match a constant vector.
var vectorConstraints = []string{"splat", "zeros", "ones", "vimm"}

// isVector reports whether what has been matched so far makes a value a vector.
func (e *elaborator) isVector(v *value) bool {
	return v.width != nil && !v.literal && (e.lanewise || v.width.root().vector || v.width.root().typ.IsVector())
}

// matchVector applies one of vectorConstraints.
func (e *elaborator) matchVector(word string, v *value, at diag.Pos) {
	if v == e.top && v.result != 0 && e.root == nil {
		e.matchOperation(&model.Pattern{Pos: at, Word: "build_vector", Bare: true, Repeat: true, Args: []*model.Pattern{{Pos: at, Kind: model.Named, Name: "_"}}}, v, &scope{rule: e.rule})
	}
	if e.needRegister(v, at); v.rest {
		diag.Fail(at, `%s matches one vector, so "..." cannot follow it`, word)
	}
	kinds := typed.Check{Fact: table.FactVector, Ref: v.reg, Domain: 1<<(table.SplatConstant+1) - 1, Set: 1 << table.SplatConstant}
	if v.unpacked = true; v.vector == predicates.NoVector {
		e.cover++
	}
	switch v.vector, e.vectors = predicates.Splat, true; word {
	case "vimm":
		v.vector, kinds.Set = predicates.Lanes, kinds.Set|1<<table.SomeConstant
	case "zeros":
		e.checks = append(e.checks, equals(table.FactSplat, v.reg, 0))
	case "ones":
		e.checks = append(e.checks, equals(table.FactSplat, v.reg, -1))
	}
	e.checks = append(e.checks, kinds)
}

// settleSplat adds the check for an integer that stands for a splat.
func (e *elaborator) settleSplat(l literal) {
	n := l.p.Int
	if bits, ok := e.knownLaneBits(l.v.reg); ok {
		if n = mir.SignExtend(n, int(bits)); n != l.p.Int && (l.p.Int < 0 || l.p.Int>>bits != 0) {
			diag.Fail(l.p.Pos, "%d does not fit the %d bits of its place", l.p.Int, bits)
		}
	}
	e.checks = append(e.checks, equals(table.FactSplat, l.v.reg, n))
}

func (e *elaborator) knownLaneBits(ref table.Ref) (int64, bool) {
	for _, v := range e.values {
		if v.width == nil || v.reg != ref || v.width.root().typ.IsPointer() {
			continue
		}
		if w := v.width.root(); e.lanewise && w.bits != 0 {
			return int64(w.bits), true
		} else if w.typ != 0 {
			return int64(w.typ.Elem().Bits()), true
		}
	}
	return 0, false
}

// matchSplat matches (splat $x).
func (e *elaborator) matchSplat(p *model.Pattern, v *value, sc *scope) {
	if len(p.Args) != 1 || p.Repeat {
		diag.Fail(p.Pos, "write (splat $x)")
	}
	e.checkLanewise(p, mir.GBuildVector)
	root := v == e.top && v.result != 0 && e.root == nil
	if root {
		e.root = e.descend(v, p.Pos, mir.GBuildVector)
		e.root.operands = []*value{v}
	}
	e.needRegister(v, p.Pos)
	for _, r := range results(p, 1) {
		e.match(r, v, sc)
	}
	slot := e.reserve(1, p.Pos)
	v.unpacked = true
	e.structure = append(e.structure, &step{op: bytecode.Splat, a: uint8(slot), ref: v.reg})
	lane := e.newValue("the operand of splat", p.Args[0].Pos, bytecode.At(slot, 0))
	lane.user, lane.spread, lane.width.scalar, e.vectors = v.user, true, true, true
	if w := v.width.root(); w.typ.IsVector() {
		lane.width.bits = w.typ.Elem().Bits()
	}
	if v.width.root().vector = !v.width.root().scalar || v.width.root().vector; root {
		lane.user, e.root.operands = e.root, append(e.root.operands, lane)
	} else {
		e.cover++
	}
	e.match(p.Args[0], lane, sc)
}

// placeSplat lets the operand of a splat at the root, which is in a slot of its own, stand for the root's in bank mappings.
func (e *elaborator) placeSplat() {
	if n := e.root; n != nil && len(n.operands) == 2 && n.operands[1].reg>>8 != 0 && n.sig == e.m.Signature(mir.GBuildVector) {
		n.operands[1] = new(*n.operands[1])
		n.operands[1].reg = bytecode.At(0, 1)
	}
}

// inferVectors notes the types x and y of an operation that must be vectors, and need no type of their own to be safe.
func (e *elaborator) inferVectors(op mir.Opcode, s *mir.Signature, x, y *width) {
	switch {
	case op == mir.GShuffleVector && e.mode != querying:
		x.root().vector, y.root().vector = true, true
	case x != nil && y != nil && x.root().typ.IsVector() && (s.Props&(mir.Shift|mir.Widens|mir.Narrows) != 0 || op == mir.GIcmp || op == mir.GFcmp):
		y.root().vector = true
	}
}

// limitCounts makes a selection rule take the constant counts of a vector shift only in lanes as wide as those that they shift,
// unless it gives them a type. A count is unsigned, but a rule reads a lane as signed, and so would take a narrow one for less.
func (e *elaborator) limitCounts(n *node, shifted *width) {
	if e.mode != selecting || n.sig.Props&mir.Shift == 0 || !shifted.root().typ.IsVector() {
		return
	}
	if counts := n.operands[len(n.operands)-1]; counts.vector != predicates.NoVector && counts.width.root().typ == 0 {
		e.checks = append(e.checks, equals(table.FactLaneBits, counts.reg, int64(shifted.root().typ.Elem().Bits())))
	}
}

// checkLanewise refuses, in a lanewise rule, an opcode that does not treat each lane as it would a scalar.
func (e *elaborator) checkLanewise(p *model.Pattern, op mir.Opcode) {
	s := e.m.Signature(op)
	if e.rule.Lanewise && (s.Props&(mir.Pieces|mir.MayLoad|mir.MayStore|mir.HasEffects) != 0 || s.MoreResults || strings.Contains(s.Name, "VEC") ||
		op == mir.GBitcast || op == mir.GExtract || op == mir.GInsert || op == mir.GSignBits) {
		diag.Fail(p.Pos, "%s does not work lane by lane, so a lanewise pattern cannot hold it", p.Word)
	}
}

// laneSteps is shapeSteps for a lanewise variant. Each type must be a vector, since a select can have one condition for all lanes.
func (e *elaborator) laneSteps(values []*value) (steps []*step) {
	done := map[*width]bool{}
	for _, v := range values {
		w := v.width.root()
		if done[w] {
			continue
		} else if w.typ.IsVector() || v.bank != 0 {
			diag.Fail(v.pos, "a lanewise pattern gives the types of lanes, so it can name no vector type, class or bank")
		}
		done[w] = true
		steps = append(steps, factStep(typed.Check{Fact: table.FactLanes, Ref: v.reg, Low: 2, High: mir.MaxLanes}))
		if w.bits != 0 {
			steps = append(steps, factStep(equals(table.FactLaneBits, v.reg, int64(w.bits))))
		}
		if w.typ != 0 {
			steps = append(steps, factStep(equals(table.FactPointer, v.reg, table.PointerFact(w.typ))))
		}
	}
	return steps
}

// assumes reports whether a condition only guards a list or a mask against mistakes in the rule, so that what is legal,
// and what check reports, can go as if it always held.
func (e *elaborator) assumes(c condition) bool {
	laneBits := 0
	if e.top.width != nil {
		laneBits = e.top.width.root().typ.Elem().Bits()
	}
	return (c.let || c.src == nil) && c.Opaque() && !c.Partial(laneBits)
}

// isImmediate reports whether an instruction that is being described has an immediate of some name.
func (e *elaborator) isImmediate(name string) bool {
	in := e.instrs[e.rule.Name]
	return in != nil && slices.ContainsFunc(in.ins, func(p position) bool { return p.name == "$"+name && p.kinds == immItem })
}

// checkMasks checks the let of an instruction, adds its names to those that does can use, and returns its values.
func (c *compiler) checkMasks(in *instr, widths map[string]int) map[string]*typed.Expr {
	if len(in.Lets) == 0 {
		return nil
	}
	masks := map[string]*typed.Expr{}
	env := predicates.Env{Vars: map[string]predicates.Var{}, Lets: in.Lets, Conditions: c.t.Conditions, Features: c.m.Features}
	for i, o := range in.Ins {
		env.Vars[o.Name] = predicates.Var{InReg: true, Reg: table.Ref(i), Vector: predicates.Lanes}
		if o.Word == "imm" || c.t.Immediates[o.Word] != nil || c.t.Enums[o.Word] != nil {
			env.Vars[o.Name] = predicates.Var{Kind: mir.KindImm, Imm: table.Ref(i)}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Lets)) {
		if _, taken := widths[name]; taken {
			diag.Fail(in.Lets[name].Pos(), "$%s is already an operand of this instruction; give this value another name", name)
		}
		masks["$"+name], widths[name] = must(env.Value(in.Lets[name])), 0
	}
	return masks
}
