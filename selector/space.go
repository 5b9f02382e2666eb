package selector

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// space is all the MIR that the rules for one opcode, or the alternatives of one fragment, can meet. It has
// a variable for each thing that a check can ask, named by the path from the root, so that the checks of
// different rules can be compared.
type space struct {
	*compiler
	root     *site
	top      *operand // what a fragment is called on
	same     []sameness
	tests    map[string]*solver.Formula
	operands map[*solver.Var]*operand // by the variable for what defines them

	solver   solver.Solver
	vars     int
	features []*solver.Var
	flags    map[mir.PhysReg]*solver.Var
	scratch  *table.Match
	findings
}

// site is an instruction: the root, or the definition of an operand if that has a certain signature.
type site struct {
	space    *space
	sig      *mir.Signature
	parent   *operand
	results  int
	opcode   *solver.Var
	operands map[int]*operand
	types    [mir.PointerVar + 1]*typeVars
	facts    map[table.Fact]*solver.Var
	folds    *solver.Var
	inputs   []*operand // those that foldable has returned
}

// operand is an operand or a result.
type operand struct {
	of     *site
	index  int
	typ    *typeVars
	opcode *solver.Var // of its definition
	defs   map[*mir.Signature]*site
	vars   map[aspect]*solver.Var
	calls  map[*fragment]*solver.Formula
}

// aspect names a variable of an operand: a fact, or one of the constants below.
type aspect int

const (
	bankAspect aspect = -1 - iota
	nameAspect
	floatAspect
	splatAspect
	eachAspect // and below, one for each check of all remaining operands
)

// typeVars is a type, which the operands that must have the same one share.
type typeVars struct{ shape, pointer, lanes *solver.Var }

type sameness struct {
	a, b *operand
	v    *solver.Var
}

// The roles of variables.
const (
	bankRole = 1 << iota
	flagsRole
	opcodeRole // it says what defines an operand
	typeRole   // it tells the kinds of instruction apart of which holes speak
)

const symbolValues = 2 * int64(mir.Far)

// vectorBits are those of a shape that are no part of its width.
const vectorBits = int64(mir.BooleansShape)

var (
	truths     = solver.Between(0, 1)
	scalars    = solver.Between(1, mir.MaxBits)
	alignments = powersOfTwo(1)
	wholeBytes = powersOfTwo(8)
	anyShape   = shapesOf(scalars)
)

// shapesOf returns the shapes of the scalars and vectors that have some widths.
func shapesOf(widths solver.Set) solver.Set {
	widths = widths.Intersect(scalars)
	return widths.Union(shapesLike(mir.VectorShape, widths)).Union(shapesLike(mir.BooleansShape, widths))
}

// shapesLike returns the shapes of one kind of vector that have some widths.
func shapesLike(kind int64, widths solver.Set) (shapes solver.Set) {
	for _, r := range widths {
		shapes = append(shapes, solver.Range{Low: r.Low | kind, High: r.High | kind})
	}
	return shapes
}

func (sp *space) newVar(domain solver.Set, prefer ...int64) *solver.Var {
	sp.vars++
	return &solver.Var{ID: sp.vars - 1, Domain: domain, Prefer: prefer}
}

// spaceOf returns the space of a rule's candidate, or of an alternative of f.
func (c *compiler) spaceOf(v *candidate, f *fragment) *space {
	fresh := func() *space {
		return &space{compiler: c, tests: map[string]*solver.Formula{}, operands: map[*solver.Var]*operand{}, findings: findings{decisive: map[diag.Pos]bool{}}}
	}
	if f != nil {
		if f.space == nil {
			f.space = fresh()
			f.space.root = f.space.newSite(&mir.Signature{}, nil, nil)
			f.space.top = f.space.root.operand(0)
		}
		return f.space
	}
	op := v.family
	if c.spaces[op] == nil {
		if c.spaces == nil {
			c.spaces = map[mir.Opcode]*space{}
		}
		sp := fresh()
		opcode := sp.newVar(solver.Of(op))
		if opcode.Role = typeRole; op == mir.GLoad {
			opcode.Domain, opcode.Prefer = solver.Of(op, mir.GSextload, mir.GZextload), []int64{int64(op)}
		}
		sp.root, c.spaces[op] = sp.newSite(c.m.Signature(op), nil, opcode), sp
		opcode.Axiom = func(usual bool) *solver.Formula {
			return solver.Given(opcode, func(op int64) *solver.Formula { return sp.root.axiom(mir.Opcode(op), usual) })
		}
	}
	return c.spaces[op]
}

func (sp *space) newSite(sig *mir.Signature, parent *operand, opcode *solver.Var) *site {
	return &site{
		space: sp, sig: sig, parent: parent, results: len(sig.Results), opcode: opcode,
		operands: map[int]*operand{}, facts: map[table.Fact]*solver.Var{},
	}
}

// param returns what the signature says of an operand. Where results repeat, it cannot tell which is which.
func (s *site) param(i int) mir.Param {
	if s.sig.MoreResults {
		return mir.Param{}
	} else if i < s.results {
		return s.sig.Results[i]
	}
	p, _ := s.sig.Param(i - s.results)
	return p
}

func (s *site) operand(i int) *operand {
	if i == 0 && s.parent != nil && s.results == 1 && !s.sig.MoreResults {
		return s.parent
	}
	if s.operands[i] == nil {
		s.operands[i] = &operand{of: s, index: i, vars: map[aspect]*solver.Var{}}
	}
	return s.operands[i]
}

func (s *site) typeOf(variable uint8) *typeVars {
	t := &s.types[variable]
	switch {
	case *t != nil:
	case s.parent != nil && s.param(0) == mir.Param{Kind: mir.KindReg, Var: variable} && s.results > 0:
		*t = s.parent.typeOf()
	default:
		*t = s.newType()
	}
	return *t
}

func (o *operand) typeOf() *typeVars {
	if p := o.of.param(o.index); o.typ == nil && p.Kind == mir.KindReg {
		o.typ = o.of.typeOf(p.Var)
	} else if o.typ == nil {
		o.typ = o.of.newType()
	}
	return o.typ
}

func (s *site) newType() *typeVars {
	sp := s.space
	t := &typeVars{sp.newVar(anyShape, sp.widths...), sp.newVar(solver.Between(-1, mir.MaxAddrSpace), -1), sp.newVar(solver.Between(1, mir.MaxLanes), 1, 4, 2)}
	if s == sp.root {
		t.shape.Role, t.pointer.Role, t.lanes.Role = typeRole, typeRole, typeRole
	}
	t.pointer.Axiom = func(bool) *solver.Formula {
		return solver.Any(solver.Is(t.pointer, -1), solver.In(t.shape, solver.Of(sp.m.PointerBits).Union(scalars.Complement())))
	}
	t.lanes.Axiom = func(usual bool) *solver.Formula {
		vector := solver.All(solver.In(t.shape, scalars.Complement()), solver.In(t.lanes, solver.Between(1+table.Int(usual), mir.MaxLanes)))
		return solver.Any(solver.All(solver.Is(t.lanes, 1), solver.In(t.shape, scalars)), vector)
	}
	return t
}

// usualWidths returns the widths that make the best examples: those of the classes, and then of booleans.
func usualWidths(m *mir.Machine) (widths []int64) {
	for _, bits := range []int{32, 64, 8, 16} {
		if slices.ContainsFunc(m.Classes, func(class mir.Class) bool { return class.Bank == 1 && class.Bits == bits }) {
			widths = append(widths, int64(bits))
		}
	}
	for _, class := range m.Classes[1:] {
		if !slices.Contains(widths, int64(class.Bits)) {
			widths = append(widths, int64(class.Bits))
		}
	}
	return append(widths, 1)
}

// definedBy returns the variable for the opcode of an operand's definition.
func (o *operand) definedBy() *solver.Var {
	if o.opcode == nil {
		m := o.of.space.m
		o.opcode = o.of.space.newVar(solver.Between(1, math.MaxUint16), int64(mir.Copy))
		o.opcode.Role, o.of.space.operands[o.opcode] = opcodeRole, o
		o.opcode.Axiom = func(usual bool) *solver.Formula {
			return solver.Given(o.opcode, func(op int64) *solver.Formula {
				if s := m.Signature(mir.Opcode(op)); s == nil || s.Props&mir.IsGeneric == 0 {
					return solver.All()
				}
				return o.def(mir.Opcode(op)).axiom(mir.Opcode(op), usual)
			})
		}
	}
	return o.opcode
}

func (o *operand) def(op mir.Opcode) *site {
	sig := o.of.space.m.Signature(family(op))
	if o.defs == nil {
		o.defs = map[*mir.Signature]*site{}
	}
	if o.defs[sig] == nil {
		o.defs[sig] = o.of.space.newSite(sig, o, o.definedBy())
	}
	return o.defs[sig]
}

// aspect returns a variable of an operand.
func (o *operand) aspect(a aspect) *solver.Var {
	if o.vars[a] != nil {
		return o.vars[a]
	}
	s := o.of
	v := s.space.newVar(solver.Everything)
	o.vars[a] = v
	switch kind := s.param(o.index).Kind; {
	case a == bankAspect:
		v.Domain, v.Role = solver.Between(1, int64(len(s.space.m.Banks)-1)), bankRole
	case a == nameAspect && s == s.space.root || a == aspect(table.FactKind) && s == s.space.root && kind == mir.KindNone:
		v.Role = typeRole
	case a == floatAspect:
		for _, f := range []float64{1, 2, 0.5, -1, 0, math.Copysign(0, -1), math.Inf(1), math.NaN()} {
			v.Prefer = append(v.Prefer, int64(math.Float64bits(f)))
		}
	case a <= splatAspect:
		v.Domain = truths
	case a == aspect(table.FactUses):
		// An instruction without effects whose results have no use is removed, not selected.
		unused := s == s.space.root && o.index < s.results && (s.results > 1 || s.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) != 0)
		v.Domain, v.Prefer = solver.Between(1-table.Int(unused || s.sig.MoreResults || o.index > 0 && o.index < s.results), math.MaxUint32), []int64{1}
	case a == aspect(table.FactSymbol):
		v.Domain, v.Prefer = solver.Between(0, symbolValues-1), []int64{int64(mir.DSOLocal)}
		v.Axiom = func(usual bool) *solver.Formula { return symbolAxiom(v, usual) }
	case a == aspect(table.FactImm) && (kind == mir.KindIntPred || kind == mir.KindFloatPred):
		first, names := spelling.Predicates(kind)
		v.Domain = solver.Between(int64(first), int64(first)+int64(len(names))-1)
	case kind == mir.KindConst && (a == aspect(table.FactImm) || a == aspect(table.FactKind)):
		v.Axiom = func(bool) *solver.Formula { return o.constantAxiom() }
	}
	return v
}

// fact returns the variable for a fact about an instruction.
func (s *site) fact(fact table.Fact) *solver.Var {
	if fact == table.FactOrdering && s.sig.Name == "G_FENCE" {
		return s.operand(0).aspect(aspect(table.FactImm))
	}
	if s.facts[fact] != nil {
		return s.facts[fact]
	}
	v := s.space.newVar(solver.Between(0, math.MaxUint32))
	switch fact {
	case table.FactOperands, table.FactResults:
		if s == s.space.root {
			v.Role = typeRole
		}
		if fact == table.FactOperands && s.sig != nil && s.sig.Props&mir.Pieces != 0 { // a whole, and at least one piece
			v.Domain = solver.Between(2, math.MaxUint32)
		}
	case table.FactExtension:
		v.Domain = solver.Between(table.NonExt, table.ZeroExt)
	case table.FactMemBits:
		v.Prefer = []int64{8, 16, 32, 64}
	case table.FactAlign:
		v.Domain = alignments
	case table.FactOrdering:
		v.Domain = solver.Between(0, int64(mir.SeqCst)).Intersect(solver.Of(3).Complement())
		v.Prefer = []int64{int64(mir.NotAtomic), int64(mir.SeqCst)}
	}
	if fact == table.FactVolatile || fact == table.FactNonTemporal || fact == table.FactIndexed || fact >= table.FactFlag {
		v.Domain = truths
	}
	s.facts[fact] = v
	return v
}

func powersOfTwo(from int64) (set solver.Set) {
	for n := from; n <= 1<<31; n *= 2 {
		set = set.Union(solver.Of(n))
	}
	return set
}

// folded returns the variable for whether a load can move to the root.
func (s *site) folded() *solver.Var {
	if s.folds == nil {
		s.folds = s.space.newVar(truths, 1)
		s.folds.Axiom = func(bool) *solver.Formula {
			needs := []*solver.Formula{solver.Is(s.fact(table.FactVolatile), 0), solver.Is(s.fact(table.FactOrdering), 0)}
			for o := s.parent; o != nil; o = o.of.parent {
				needs = append(needs, solver.Is(o.aspect(aspect(table.FactUses)), 1))
			}
			return solver.Any(solver.Is(s.folds, 0), solver.All(needs...))
		}
	}
	return s.folds
}

// sameValue returns the formula for two operands being one value.
func (sp *space) sameValue(a, b *operand) *solver.Formula {
	if a == b {
		return solver.All()
	}
	i := slices.IndexFunc(sp.same, func(s sameness) bool { return s.a == a && s.b == b || s.a == b && s.b == a })
	if i < 0 {
		i, sp.same = len(sp.same), append(sp.same, sameness{a, b, sp.newVar(truths)})
		sp.same[i].v.Axiom = sp.same[i].axiom
	}
	return solver.Is(sp.same[i].v, 1)
}

// feature returns the variable for whether the CPU has a feature.
func (sp *space) feature(f uint16) *solver.Var {
	if sp.features == nil {
		sp.features = make([]*solver.Var, len(sp.m.Features))
	}
	if sp.features[f] == nil {
		v := sp.newVar(truths)
		v.Axiom = func(bool) *solver.Formula {
			return solver.Any(solver.Is(v, 0), sp.met(mir.Requirement{All: sp.m.Features[f].Implies}))
		}
		sp.features[f] = v
	}
	return sp.features[f]
}

func (sp *space) met(r mir.Requirement) *solver.Formula {
	var parts []*solver.Formula
	for i, f := range slices.Concat(r.All, r.None) {
		parts = append(parts, solver.Is(sp.feature(f), table.Int(i < len(r.All))))
	}
	return solver.All(parts...)
}

// free returns the formula for no later instruction reading a flags register.
func (sp *space) free(r mir.PhysReg) *solver.Formula {
	if sp.flags == nil {
		sp.flags = map[mir.PhysReg]*solver.Var{}
	}
	if sp.flags[r] == nil {
		sp.flags[r] = sp.newVar(truths)
		sp.flags[r].Role = flagsRole
	}
	return solver.Is(sp.flags[r], 0)
}
