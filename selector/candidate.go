package selector

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bankfit"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// candidate puts the checks in the order that lets rules share the most: the root's opcode and first
// type, the instructions under it, other types, facts, free conditions and, last, addressing modes.
func (e *elaborator) candidate() *candidate {
	free := e.settleFacts()
	first, shapes := e.shapeSteps()
	e.placeSplat()
	v := &candidate{
		rule: e.rule, index: bytecode.NoRule, actions: e.actions, cover: e.cover, cost: e.cost, from: e,
		slots: e.slots, temps: e.temps, clobbers: e.clobbers, frame: e.frame,
	}
	if e.rule.Cost >= 0 {
		v.cost = e.rule.Cost
	}
	structure, steps := e.structure, make([]*step, 0, 64) // on the stack, and copied once their number is known
	if e.root != nil {
		steps, structure, v.family = append(steps, structure[0]), structure[1:], family(mir.Opcode(e.root.step.keys[0]))
	}
	if e.root != nil && e.root.sig.MoreResults { // count the results before asking for the first
		shapes, first = append(first, shapes...), nil
	}
	steps = append(append(append(steps, first...), structure...), shapes...)
	for _, c := range e.checks {
		steps = append(steps, factStep(c))
	}
	if s := e.featuresStep(); s != nil {
		steps, v.strict = append(steps, s), len(s.needs.All)+len(s.needs.None)-1
	}
	slices.SortFunc(e.others, func(a, b *step) int { return cmp.Compare(a.String(), b.String()) })
	steps = append(append(steps, e.others...), free...)
	for _, call := range e.calls {
		steps = append(steps, &step{op: bytecode.Call, a: uint8(call.frame), ref: call.on.reg, callee: call.callee})
	}
	v.steps = slices.Concat(steps, e.exports)
	for _, s := range v.steps {
		v.breadth, v.calls = v.breadth+s.breadth(), v.calls || s.op == bytecode.Call
		v.opaque = v.opaque || s.op == bytecode.Cond && !s.assumed && s.expr.Opaque()
	}
	v.commuted = slices.ContainsFunc(e.values, func(o *value) bool { return o.vector == predicates.Commuted })
	v.strict += len(v.steps)
	e.checks, e.others = nil, nil
	return v
}

// featuresStep returns the check of the features that a variant requires, or nil.
func (e *elaborator) featuresStep() *step {
	if len(e.requires.All)+len(e.requires.None) == 0 {
		return nil
	}
	e.requires = mir.Requirement{All: union(e.requires.All, nil), None: union(e.requires.None, nil)}
	for _, f := range e.requires.None {
		if slices.ContainsFunc(e.requires.All, func(g uint16) bool { return g == f || slices.Contains(e.m.Features[g].Implies, f) }) {
			e.clash = e.m.Features[f].Name
			diag.Throw(errNever)
		}
	}
	s := &step{op: bytecode.Features, needs: new(e.requires)}
	e.inTurn(func(c *compiler) { s.ref = c.requirement(*s.needs) })
	return s
}

func (e *elaborator) impliedFeatures() []uint16 { return e.implied(e.requires.All) }

// knownFact returns a fact that the rule's other checks settle.
func (e *elaborator) knownFact(fact table.Fact, ref table.Ref) (int64, bool) {
	switch fact {
	case table.FactLaneBits:
		return e.knownLaneBits(ref)
	case table.FactBits:
		for _, v := range e.values {
			if v.width != nil && !e.lanewise && v.reg == ref && v.width.known() != 0 && !v.width.root().typ.IsPointer() {
				return int64(v.width.known()), true
			}
		}
	case table.FactIndexed:
		for _, n := range e.nodes {
			if bytecode.At(n.slot, 0) == ref && n.step != nil {
				return table.Int(n.sig.Props&mir.Indexed != 0), true
			}
		}
	}
	return 0, false
}

// settleFacts turns conditions into checks, one for each fact, and returns the steps of the rest.
func (e *elaborator) settleFacts() []*step {
	var free []*step
	for _, cond := range e.conds {
		bound := cond.Bind(e.knownFact)
		e.checkMaskUse(cond, bound)
		checks, possible := bound.Checks()
		if !possible {
			diag.Throw(errNever)
		}
		for _, c := range checks {
			if c.Free == nil {
				e.checks = append(e.checks, c)
			} else if s := (&step{op: bytecode.Cond, expr: c.Free, source: e.goSource(c.Free), assumed: e.assumes(cond)}); !slices.ContainsFunc(free, s.shares) {
				free = append(free, s)
			}
		}
	}
	for _, l := range e.literals {
		if l.v.vector == predicates.Splat {
			e.settleSplat(l)
			continue
		}
		n := l.p.Int
		if l.v.width != nil && l.v.width.known() != 0 {
			bits := l.v.width.known()
			if n = mir.SignExtend(n, bits); n != l.p.Int && (l.p.Int < 0 || l.p.Int>>bits != 0) {
				diag.Fail(l.p.Pos, "%d does not fit the %d bits of its place", l.p.Int, bits)
			}
		}
		e.checks = append(e.checks, equals(table.FactImm, l.v.imm, n))
	}
	for _, v := range e.values {
		if v.kind == mir.KindConst && !v.wide && v.width != nil && (v.width.known() == 0 || v.width.known() > 64) {
			e.checks = append(e.checks, equals(table.FactKind, v.imm, int64(mir.KindConst)))
		}
	}
	e.mergeChecks()
	for _, n := range e.nodes {
		if n.sig.Props&(mir.MayLoad|mir.MayStore) != 0 {
			e.settleAccess(n)
		}
	}
	e.mergeChecks()
	return free
}

// mergeChecks sorts the checks of facts, and intersects those of the same fact.
func (e *elaborator) mergeChecks() {
	slices.SortStableFunc(e.checks, func(a, b typed.Check) int {
		return cmp.Or(cmp.Compare(a.Ref>>8, b.Ref>>8), cmp.Compare(a.Fact, b.Fact), cmp.Compare(a.Ref, b.Ref))
	})
	merged := e.checks[:0]
	for _, c := range e.checks {
		n := len(merged) - 1
		if n < 0 || merged[n].Fact != c.Fact || merged[n].Ref != c.Ref || merged[n].Domain != c.Domain {
			merged = append(merged, c)
			continue
		}
		m := &merged[n]
		m.Low, m.High, m.Set = max(m.Low, c.Low), min(m.High, c.High), m.Set&c.Set
		if m.Low > m.High || m.Domain != 0 && m.Set == 0 {
			diag.Throw(errNever)
		}
	}
	e.checks = merged
}

func (e *elaborator) check(fact table.Fact, ref table.Ref) *typed.Check {
	for i := range e.checks {
		if c := &e.checks[i]; c.Fact == fact && c.Ref == ref {
			return c
		}
	}
	return nil
}

// memNeed is the width that an emitted instruction accesses.
type memNeed struct {
	bits  int
	instr string
	at    diag.Pos
}

// extensionsOf gives the values of FactExtension that each opcode of "ld" can have.
var extensionsOf = map[mir.Opcode]uint32{
	mir.GLoad: 1<<table.NonExt | 1<<table.AnyExt, mir.GSextload: 1 << table.SignExt, mir.GZextload: 1 << table.ZeroExt,
}

// settleAccess drops the opcodes that an access's conditions rule out and the checks that others imply,
// and makes sure that what is emitted accesses the same width.
func (e *elaborator) settleAccess(n *node) {
	ref := bytecode.At(n.slot, 0)
	ext := e.check(table.FactExtension, ref)
	full := ext != nil && ext.Set == 1<<table.NonExt
	if ext != nil && n.step != nil && extensionsOf[mir.Opcode(n.step.keys[0])] != 0 {
		var possible uint32
		n.step.keys = slices.DeleteFunc(n.step.keys, func(op uint32) bool { return extensionsOf[mir.Opcode(op)]&ext.Set == 0 })
		for _, op := range n.step.keys {
			possible |= extensionsOf[mir.Opcode(op)]
		}
		if possible == 0 {
			diag.Throw(errNever)
		} else if possible&^ext.Set == 0 {
			e.drop(table.FactExtension, ref)
		}
	}
	if c := e.check(table.FactMemBits, ref); c != nil && c.Low == c.High {
		n.known = int(c.Low)
	} else if len(n.operands) > 0 && n.operands[0].width != nil && (full || n.sig.Props&(mir.MayLoad|mir.MayStore) == mir.MayLoad|mir.MayStore) {
		if n.known = n.operands[0].width.known(); !full && n.known != 0 && len(n.memBits) > 0 { // a widened update keeps its access
			e.checks = append(e.checks, equals(table.FactMemBits, ref, int64(n.known)))
		}
	}
	for _, need := range n.memBits {
		if n.known == 0 && !n.optional {
			e.checks = append(e.checks, equals(table.FactMemBits, ref, int64(need.bits)))
		} else if (n.known+7)&^7 != need.bits {
			diag.Fail(need.at, "width mismatch: %s accesses %d bits of memory, but match accesses %d", need.instr, need.bits, n.known)
		}
	}
	if c := e.check(table.FactOrdering, ref); c != nil && n.carries && n != e.root && e.mode == selecting && e.callee == nil {
		if c.Set&(1<<mir.NotAtomic) == 0 {
			diag.Fail(n.pos, "an atomic load is never folded into its user, so it can only be the root of a pattern")
		}
		e.drop(table.FactOrdering, ref) // folding checks it
	}
}

func (e *elaborator) drop(fact table.Fact, ref table.Ref) {
	e.checks = slices.DeleteFunc(e.checks, func(c typed.Check) bool { return c.Fact == fact && c.Ref == ref })
}

// shapeSteps returns the checks of widths, banks and types: those of the first operand, and the others.
// Values whose widths are equal need one check between them, or one for each bank.
func (e *elaborator) shapeSteps() (first, others []*step) {
	values := slices.DeleteFunc(append(make([]*value, 0, 32), e.values...), func(v *value) bool { return v.width == nil || v.literal })
	if e.lanewise {
		return nil, e.laneSteps(values)
	}
	slices.SortStableFunc(values, func(a, b *value) int { return cmp.Compare(a.reg, b.reg) })
	type shape struct {
		w    *width
		bank mir.BankID
	}
	done := make([]shape, 0, 32)
	isNew := func(s shape) bool {
		if slices.Contains(done, s) {
			return false
		}
		done = append(done, s)
		return true
	}
	for _, v := range values {
		w, list := v.width.root(), &others
		banked := slices.ContainsFunc(values, func(o *value) bool { return o.bank != 0 && o.width.root() == w })
		if v.reg == 0 {
			list = &first
		}
		if (v.bank != 0 || !banked || v.reg == 0 && e.callee == nil) && isNew(shape{w, v.bank}) {
			if s := e.shapeStep(v, w, e.homeOf(v)); s != nil {
				*list = append(*list, s)
			}
		}
		if t := w.typ; t != 0 && isNew(shape{w, 255}) {
			if t.IsVector() {
				*list = append(*list, factStep(equals(table.FactLanes, v.reg, int64(t.Lanes()))))
			}
			if t.IsPointer() { // this stands for the check of its width too
				*list = append(*list, factStep(equals(table.FactPointer, v.reg, int64(t.AddrSpace()))))
			} else if t.Elem().Bits() == e.m.PointerBits && e.mayBePointer(w) || e.mode == querying {
				*list = append(*list, factStep(equals(table.FactPointer, v.reg, -1)))
			}
		}
	}
	return first, others
}

// mayBePointer reports false for a width that integer arithmetic touches.
func (e *elaborator) mayBePointer(w *width) bool {
	for _, n := range e.nodes {
		if n.sig.Props&(mir.Commutative|mir.Shift|mir.Widens|mir.Narrows) != 0 &&
			slices.ContainsFunc(n.operands, func(v *value) bool { return v.width != nil && v.width.root() == w }) {
			return false
		}
	}
	return true
}

// homeOf returns the bank that a rule demands of a value, or else of another that has its type, or 0.
func (e *elaborator) homeOf(v *value) mir.BankID {
	home := v.demand()
	for _, other := range e.values {
		if home == 0 && other.width != nil && other.width.root() == v.width.root() {
			home = other.demand()
		}
	}
	return home
}

// holdsMasks reports whether a bank is for vectors of booleans.
func (c *compiler) holdsMasks(bank mir.BankID) bool {
	return slices.ContainsFunc(c.m.Banks[bank].Classes, func(id mir.ClassID) bool { return c.m.Classes[id].Masks })
}

// shapesFor returns the shapes that a value can have at some bits. Without a type it is a vector of booleans if its home is
// a bank of masks, and never in any other.
func (e *elaborator) shapesFor(w *width, bits int, home mir.BankID) []uint32 {
	scalar := mir.Scalar(bits).Shape()
	switch {
	case w.typ != 0:
		return []uint32{w.typ.Shape()}
	case e.holdsMasks(home):
		return []uint32{scalar | mir.BooleansShape}
	case w.vector:
		return []uint32{scalar | mir.VectorShape}
	case w.scalar && e.mode != querying:
		return []uint32{scalar}
	case home == 0 && slices.ContainsFunc(e.m.Classes, func(c mir.Class) bool { return c.Masks && c.Holds(bits) }):
		return []uint32{scalar, scalar | mir.VectorShape, scalar | mir.BooleansShape}
	}
	return []uint32{scalar, scalar | mir.VectorShape}
}

func (e *elaborator) shapeStep(v *value, w *width, home mir.BankID) *step {
	s := &step{op: bytecode.Width, ref: v.reg}
	widths := []int{w.bits}
	switch {
	case v.bank != 0 && w.bits == 0:
		low, high := e.bitRange(v)
		if widths = slices.DeleteFunc(slices.Clone(e.bankWidths[v.bank]), func(bits int) bool { return bits < low || bits > high }); len(widths) == 0 {
			diag.Throw(errNever)
		}
		e.drop(table.FactBits, v.reg)
		if v.reg>>8 == 0 {
			e.ranged = append(e.ranged, factStep(typed.Check{Fact: table.FactBits, Ref: v.reg, Low: int64(low), High: int64(high)}))
		}
	case v.bank != 0 && e.m.DefaultClass(v.bank, w.bits, nil) == 0:
		diag.Fail(v.pos, "bank %s is too small for %s, or has no class of its width: the value has %d bits, and the bank holds %d",
			e.m.Banks[v.bank].Name, v.name, w.bits, bankfit.Bits(e.m, v.bank, nil))
	case v.bank == 0 && (w.bits == 0 || w.typ.IsPointer() && !w.typ.IsVector() && v.width != nil):
		return nil
	}
	if v.bank != 0 {
		s.op = bytecode.Shape
	}
	for _, bits := range widths {
		for _, shape := range e.shapesFor(w, bits, home) {
			s.keys = append(s.keys, shape|uint32(v.bank)<<bytecode.BankShift)
		}
	}
	slices.Sort(s.keys)
	return s
}
