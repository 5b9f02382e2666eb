package selector

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// The axioms say what valid MIR is like. The plain ones hold of all that the verifier accepts, so what
// follows from them is proved. The usual ones also rule out what LLVM never makes, so that examples are real.

// axiom returns what follows from an instruction having an opcode.
func (s *site) axiom(op mir.Opcode, usual bool) *solver.Formula {
	sig := s.sig
	if sig.MoreResults {
		return solver.All()
	}
	var parts []*solver.Formula
	var has [mir.PointerVar + 1]bool
	for _, p := range slices.Concat(sig.Results, sig.Params) {
		has[p.Var] = has[p.Var] || p.Kind == mir.KindReg
	}
	if has[mir.PointerVar] {
		parts = append(parts, solver.Is(s.typeOf(mir.PointerVar).pointer, -1).Not())
		if usual {
			parts = append(parts, solver.In(s.typeOf(mir.PointerVar).shape, scalars))
		}
	}
	for v := range uint8(mir.PointerVar) {
		if usual && has[v] && !takesPointers(op, sig) {
			parts = append(parts, solver.Is(s.typeOf(v).pointer, -1))
		}
	}
	if sig.Props&(mir.Widens|mir.Narrows|mir.SameSize) != 0 {
		parts = append(parts, byWidth(s.typeOf(0), func(bits int64) *solver.Formula {
			widths := solver.Of(bits)
			if sig.Props&mir.Widens != 0 {
				widths = solver.Between(1, bits-1)
			} else if sig.Props&mir.Narrows != 0 {
				widths = solver.Between(bits+1, mir.MaxBits)
			}
			return solver.In(s.typeOf(1).shape, shapesOf(widths))
		}))
	}
	if sig.Props&(mir.MayLoad|mir.MayStore) != 0 && has[0] && op < mir.FirstTarget {
		parts = append(parts, s.accessAxiom(op, usual))
	}
	if usual {
		parts = append(parts, s.operandAxiom(op))
	}
	return solver.All(parts...)
}

// operandAxiom says what the operands of an instruction usually are.
func (s *site) operandAxiom(op mir.Opcode) *solver.Formula {
	switch op {
	case mir.GFence:
		return solver.In(s.fact(table.FactOrdering), solver.Between(int64(mir.Acquire), int64(mir.SeqCst)))
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		return byWidth(s.typeOf(0), func(bits int64) *solver.Formula {
			return solver.In(s.operand(2).aspect(aspect(table.FactImm)), solver.Between(1, bits-1))
		})
	}
	var variable []*solver.Formula
	for _, o := range s.foldable() {
		variable = append(variable, solver.Is(o.definedBy(), int64(mir.GConstant)).Not())
	}
	if len(variable) == 0 {
		return solver.All()
	}
	return solver.Any(variable...)
}

// foldable returns the operands of an operation that would have been folded if they were all constants.
func (s *site) foldable() []*operand {
	if s.inputs == nil {
		for i, p := range s.sig.Params {
			if p.Kind == mir.KindReg {
				s.inputs = append(s.inputs, s.operand(s.results+i))
			}
		}
	}
	list := s.inputs
	if len(list) < 2 || len(list) > 7 || s.sig.Repeat != 0 || s.sig.MoreResults || s.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects|mir.Terminator) != 0 {
		return nil
	}
	return list
}

// takesPointers reports whether an opcode's other types than ptr can be pointers too.
func takesPointers(op mir.Opcode, sig *mir.Signature) bool {
	return sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects|mir.Transparent|mir.Pieces) != 0 || op >= mir.FirstTarget ||
		slices.Contains([]mir.Opcode{mir.GConstant, mir.GImplicitDef, mir.GSelect, mir.GIcmp, mir.GAddrspaceCast, mir.GExtractVectorElt}, op)
}

func byWidth(t *typeVars, formula func(bits int64) *solver.Formula) *solver.Formula {
	return solver.Given(t.shape, func(shape int64) *solver.Formula { return formula(shape &^ vectorBits) })
}

func (s *site) accessAxiom(op mir.Opcode, usual bool) *solver.Formula {
	extension, memory := s.fact(table.FactExtension), s.fact(table.FactMemBits)
	extends := map[mir.Opcode]int64{
		mir.GSextload: table.SignExt, mir.GIndexedSextload: table.SignExt, mir.GZextload: table.ZeroExt, mir.GIndexedZextload: table.ZeroExt,
	}[op]
	parts := []*solver.Formula{byWidth(s.typeOf(0), func(bits int64) *solver.Formula {
		full, narrower := solver.Between(bits, math.MaxUint32), solver.Between(0, bits-1)
		if usual {
			full, narrower = solver.Of(bits), narrower.Intersect(wholeBytes)
		}
		if extends != table.NonExt {
			return solver.All(solver.Is(extension, extends), solver.In(memory, narrower))
		}
		part := solver.All(solver.Is(extension, table.AnyExt), solver.In(memory, narrower))
		if usual {
			part = solver.All(part, solver.In(s.typeOf(0).shape, scalars), solver.Is(s.typeOf(0).pointer, -1))
		}
		return solver.Any(solver.All(solver.Is(extension, table.NonExt), solver.In(memory, full)), part)
	})}
	if usual {
		orderings := map[mir.Props]solver.Set{
			mir.MayLoad:                solver.Of(mir.Release, mir.AcqRel).Complement(),
			mir.MayStore:               solver.Of(mir.Acquire, mir.AcqRel).Complement(),
			mir.MayLoad | mir.MayStore: solver.Between(int64(mir.Monotonic), int64(mir.SeqCst)),
		}[s.sig.Props&(mir.MayLoad|mir.MayStore)]
		parts = append(parts, solver.In(s.fact(table.FactOrdering), orderings))
	}
	return solver.All(parts...)
}

// constantAxiom says that the operand of a constant fits its type.
func (o *operand) constantAxiom() *solver.Formula {
	return byWidth(o.of.typeOf(0), func(bits int64) *solver.Formula {
		kind := o.aspect(aspect(table.FactKind))
		if bits > 64 {
			return solver.In(kind, solver.Of(mir.KindConst, mir.KindWideConst))
		}
		return solver.All(solver.Is(kind, int64(mir.KindConst)), solver.In(o.aspect(aspect(table.FactImm)), solver.Between(-1<<(bits-1), 1<<(bits-1)-1)))
	})
}

// symbolAxiom says that only a thread-local can be local-exec.
func symbolAxiom(v *solver.Var, usual bool) *solver.Formula {
	var valid []mir.SymbolFlags
	for flags := range mir.SymbolFlags(symbolValues) {
		if !usual || flags&mir.LocalExec == 0 || flags&mir.ThreadLocal != 0 {
			valid = append(valid, flags)
		}
	}
	return solver.In(v, solver.Of(valid...))
}

// axiom says that two operands that are one value are equal constants, or else two uses of one register.
func (s sameness) axiom(usual bool) *solver.Formula {
	a, b := s.a, s.b
	for _, o := range []*operand{a, b} {
		if o.index < o.of.results || o.of.param(o.index).Kind != mir.KindReg {
			return solver.All()
		}
	}
	shared := func(o *operand) *solver.Formula { return solver.Is(o.aspect(aspect(table.FactUses)), 1).Not() }
	constant := func(o *operand) *solver.Formula { return solver.Is(o.definedBy(), int64(mir.GConstant)) }
	equal := solver.All()
	if usual {
		x, y := a.def(mir.GConstant).operand(1).aspect(aspect(table.FactImm)), b.def(mir.GConstant).operand(1).aspect(aspect(table.FactImm))
		equal = solver.Passes(&solver.Test{Vars: []*solver.Var{x, y}, Holds: func(value func(*solver.Var) int64) bool { return value(x) == value(y) }})
	}
	return solver.Any(solver.Is(s.v, 0), solver.All(constant(a).Not(), constant(b).Not(), shared(a), shared(b)), solver.All(constant(a), constant(b), equal))
}

// real refuses a solution in which one value has two definitions, or is defined in terms of itself.
func (sp *space) real() bool {
	s := &sp.solver
	if !slices.ContainsFunc(sp.same, func(pair sameness) bool { return s.Value(pair.v) == 1 }) {
		return true
	}
	first := sp.merged()
	for _, pair := range sp.same {
		if (s.Value(pair.v) == 1) != (first(pair.a) == first(pair.b)) && s.Touched(pair.v) || first(pair.a) == first(pair.b) && !sp.alike(pair.a, pair.b) {
			return false
		}
	}
	state := map[*operand]state{}
	var acyclic func(o *operand) bool
	acyclic = func(o *operand) bool {
		if o = first(o); state[o] != unvisited {
			return state[o] == good
		}
		state[o] = visiting
		members := []*operand{o}
		for _, pair := range sp.same {
			if first(pair.a) == o && first(pair.b) == o {
				members = append(members, pair.a, pair.b)
			}
		}
		for _, member := range members {
			if def := member.chosen(); def != nil {
				for i, inner := range def.operands {
					if i >= def.results && !acyclic(inner) {
						return false
					}
				}
			}
		}
		state[o] = good
		return true
	}
	return !slices.ContainsFunc(sp.same, func(pair sameness) bool { return s.Value(pair.v) == 1 && !acyclic(pair.a) })
}

// merged returns a function that gives one operand for all that the solution makes the same value.
func (sp *space) merged() func(*operand) *operand {
	parents := map[*operand]*operand{}
	first := func(o *operand) *operand {
		for parents[o] != nil {
			o = parents[o]
		}
		return o
	}
	for _, pair := range sp.same {
		if a, b := first(pair.a), first(pair.b); a != b && sp.solver.Value(pair.v) == 1 {
			if a.chosen() == nil {
				a, b = b, a
			}
			parents[b] = a
		}
	}
	return first
}

// alike reports whether the solution lets two operands have one definition.
func (sp *space) alike(a, b *operand) bool {
	s := &sp.solver
	if a.opcode != nil && b.opcode != nil && !s.Domain(a.opcode).Meets(s.Domain(b.opcode)) {
		return false
	}
	for which, v := range a.vars {
		if w := b.vars[which]; w != nil && !s.Domain(v).Meets(s.Domain(w)) {
			return false
		}
	}
	// The axiom makes constants equal. Nothing does so for the operands of two other definitions.
	x, y := a.chosen(), b.chosen()
	return x == nil || y == nil || s.Value(x.opcode) == int64(mir.GConstant)
}

// chosen returns the definition that the solution gives an operand, or nil if any will do.
func (o *operand) chosen() *site {
	sp := o.of.space
	if o.opcode == nil || sp.solver.Value(o.opcode) == int64(mir.Copy) {
		return nil
	}
	return o.defs[sp.m.Signature(family(mir.Opcode(sp.solver.Value(o.opcode))))]
}
