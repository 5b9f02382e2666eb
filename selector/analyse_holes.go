package selector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// findHoles reports each opcode that is selected at some type, but not always. Where all the rules for a type are inherited, and
// none for the opcode is left out, a hole is the concern of the other target.
func (c *compiler) findHoles(families []kin) {
	type verdict struct {
		hole           *model.Rule
		needed, filled bool
	}
	verdicts := make([][]verdict, len(families))
	thinned, seen := map[mir.Opcode]bool{}, map[string]bool{}
	for _, p := range c.t.Thinned {
		c.noteRoots(p, thinned, seen)
	}
	eachKin(families, func(n int, k kin) {
		all := thinned[k.members[0].family]
		if k.root.sig.Props&mir.IsGeneric == 0 || !all && !slices.ContainsFunc(k.members, (*candidate).isOwn) && !k.hasOwnHole() {
			return
		}
		s := k.newHoleSearch()
		var declared []*solver.Formula
		for _, d := range s.declared() {
			if declared = append(declared, d.formula.Not()); !slices.ContainsFunc(verdicts[n], func(v verdict) bool { return v.needed && v.hole.Pos == d.hole.Pos }) {
				v := verdict{hole: d.hole, needed: s.any(d.formula, true) != solver.No}
				v.filled = !v.needed && s.any(d.formula, false) == solver.Yes
				verdicts[n] = append(verdicts[n], v)
			}
		}
		s.types = slices.DeleteFunc(s.types, func(t typeSet) bool { return !t.own && !all })
		s.report(append(declared, s.scalarsOnly()...))
	})
	c.gather(families)
	filled, needed := map[diag.Pos]*model.Rule{}, map[diag.Pos]bool{}
	for _, v := range slices.Concat(verdicts...) {
		if needed[v.hole.Pos] = needed[v.hole.Pos] || v.needed; v.filled {
			filled[v.hole.Pos] = v.hole
		}
	}
	for at, hole := range filled {
		if !needed[at] && !hole.Inherited {
			c.warn(unused, hole.Record, "this is no hole: at the types that have rules, they take all of it")
		}
	}
}

// noteRoots notes the families of the instructions that a pattern can match, and the fragments that it has looked into.
func (c *compiler) noteRoots(p *model.Pattern, families map[mir.Opcode]bool, seen map[string]bool) {
	switch f := c.fragments[p.Word]; {
	case seen[p.Word]:
	case f != nil && !p.Bare:
		seen[p.Word] = true
		for _, alt := range f.alternatives {
			if alt.Match != nil {
				c.noteRoots(alt.Match, families, seen)
			}
		}
	case p.Word == "splat" || slices.Contains(vectorConstraints, p.Word):
		families[mir.GBuildVector] = true
	case p.Kind == model.Operation:
		_ = diag.Catch(func() { families[family(c.opcodes(p)[0])] = true }) // what is left out may have a fault
	default: // a name or a number, which stands for a constant or an address
		for _, op := range makers {
			families[op] = true
		}
	}
}

func (v *candidate) isOwn() bool { return !v.rule.Inherited }

func (k kin) hasOwnHole() bool {
	return slices.ContainsFunc(k.holes, func(v *candidate) bool { return v.isOwn() && v.family == k.members[0].family }) ||
		slices.ContainsFunc(k.t.Holes, func(hole *model.Rule) bool { return !hole.Inherited && hole.Match == nil })
}

// holeSearch is the search among the rules of one family of opcodes.
type holeSearch struct {
	*space
	rules   []*candidate
	options solver.Options
	types   []typeSet
}

func (k kin) newHoleSearch() *holeSearch {
	s := &holeSearch{space: k.space, rules: k.members, options: solver.Options{Usual: true, Grant: bankRole | flagsRole, Real: k.real}}
	s.collectTypes()
	return s
}

// declaration is one way in which a hole applies.
type declaration struct {
	hole    *model.Rule
	formula *solver.Formula
}

func (s *holeSearch) declared() (list []declaration) {
	for _, v := range s.holes {
		if v.family == s.rules[0].family {
			list = append(list, declaration{v.rule, s.meaningOf(v)})
		}
	}
	for _, hole := range s.t.Holes {
		if hole.Match == nil {
			list = append(list, declaration{hole, s.met(hole.Requires)})
		}
	}
	return list
}

// typeSet is some types at which an opcode is selected.
type typeSet struct {
	formula *solver.Formula
	own     bool              // some rule for them is not inherited
	general *candidate        // the last rule for them
	none    []*solver.Formula // that no rule takes the instruction
}

// collectTypes finds the types that the rules name. Where one leaves a type open, as of a constant, it stands
// for those that the others name there, or else for those of the classes.
func (s *holeSearch) collectTypes() {
	var box solver.Box
	var boxes []solver.Box // the distinct ones
	boxOf, index, named := make([]int, len(s.rules)), map[string]int{}, map[*solver.Var]solver.Set{}
	visited := map[*solver.Formula]bool{}
	for i, v := range s.rules {
		box = slices.DeleteFunc(append(box[:0], s.meaningOf(v).Box()...), func(b solver.Bound) bool { return b.Var.Role != typeRole })
		key := box.Key()
		if _, seen := index[key]; !seen {
			index[key], boxes = len(boxes), append(boxes, slices.Clone(box))
		}
		boxOf[i] = index[key]
		s.meaningOf(v).Mentions(visited, func(b solver.Bound) {
			if b.Var.Role == typeRole && len(b.Set) > 0 && b.Set[len(b.Set)-1].High&^vectorBits < mir.MaxBits && !b.Set.Within(named[b.Var]) {
				named[b.Var] = named[b.Var].Union(b.Set)
			}
		})
	}
	var shapes []*solver.Var
	for i := 0; i < max(len(s.root.sig.Results)+len(s.root.sig.Params), len(s.root.operands)); i++ {
		if o := s.root.operand(i); s.root.param(i).Kind == mir.KindReg || o.typ != nil {
			if shape := o.typeOf().shape; !slices.Contains(shapes, shape) {
				shapes = append(shapes, shape)
			}
		}
	}
	seen, held, meeting := make([]bool, len(boxes)), [2]map[*solver.Var]*solver.Formula{{}, {}}, solver.NewIndex(boxes)
	for i, n := range slices.Backward(boxOf) {
		if box := boxes[n]; !seen[n] && s.solver.Work > 0 {
			seen[n] = true
			parts := []*solver.Formula{box.Formula()}
			for _, shape := range shapes {
				set, bounded := box.Of(shape)
				if !bounded && named[shape] != nil {
					parts = append(parts, solver.In(shape, named[shape]))
				}
				_, exact := set.Only()
				known := held[table.Int(exact)]
				if known[shape] == nil {
					known[shape] = s.held(shape, exact)
				}
				parts = append(parts, known[shape])
			}
			if t := s.root.types[mir.PointerVar]; t != nil && named[t.pointer] != nil {
				if _, bounded := box.Of(t.pointer); !bounded {
					parts = append(parts, solver.In(t.pointer, named[t.pointer]))
				}
			}
			t := typeSet{formula: solver.All(parts...), general: s.rules[i]}
			apart := meeting.Apart(n, &s.solver.Work)
			for j, v := range s.rules {
				if s.solver.Work--; !apart.Has(boxOf[j]) {
					t.none, t.own = append(t.none, s.meaningOf(v).Not()), t.own || v.isOwn()
				}
			}
			s.types = append(s.types, t)
		}
	}
}

// held says that some class of the CPU holds a shape. A legalizer leaves no other. An odd width counts
// only if it is exactly what a rule names.
func (s *holeSearch) held(shape *solver.Var, exact bool) *solver.Formula {
	var always solver.Set
	var ways []*solver.Formula
	for _, class := range s.m.Classes[1:] {
		set := solver.Of(class.Narrow...)
		if !exact {
			set = set.Intersect(wholeBytes)
		}
		if set = set.Union(solver.Of(class.Bits)); class.Vectors {
			set = set.Union(shapesLike(mir.VectorShape, set))
		} else if class.Masks {
			set = shapesLike(mir.BooleansShape, set.Intersect(solver.Between(2, mir.MaxLanes)))
		}
		if len(class.Requires.All)+len(class.Requires.None) == 0 {
			always = always.Union(set)
		} else {
			ways = append(ways, solver.All(solver.In(shape, set), s.met(class.Requires)))
		}
	}
	return solver.Any(append([]*solver.Formula{solver.In(shape, always.Union(solver.Of(1)))}, ways...)...)
}

// any reports whether f holds of some instruction at the rules' types, which, if asked, no rule takes.
func (s *holeSearch) any(f *solver.Formula, unselected bool) solver.Answer {
	answer := solver.No
	for _, t := range s.types {
		if !f.Box().Meets(t.formula.Box()) {
			continue
		}
		query := []*solver.Formula{t.formula, f}
		if unselected {
			query = append(query, t.none...)
		}
		if a := s.solver.Solve(s.options, query...); a == solver.Yes {
			return a
		} else if a == solver.Unknown {
			answer = a
		}
	}
	return answer
}

// report warns once for each opcode, with the types that have holes and an example of the first.
func (s *holeSearch) report(declared []*solver.Formula) {
	const mostTypes = 6
	type finding struct {
		*diag.Error
		types []string
	}
	found := map[mir.Opcode]*finding{}
	for _, t := range s.types {
		for s.solver.Solve(s.options, slices.Concat([]*solver.Formula{t.formula}, t.none, declared)...) == solver.Yes {
			op := mir.Opcode(s.solver.Value(s.root.opcode))
			if found[op] == nil {
				w := diag.Warningf(hole, t.general.rule.Pos, "")
				pattern := s.example(w, "no rule takes this")
				w.Note(fmt.Sprintf("add a rule, or declare a [[hole]] with a reason and a match such as %q", pattern))
				found[op], w.Subject = &finding{Error: w}, s.m.OpName(op)
			}
			f := found[op]
			text, exactly := s.rootType()
			if len(f.types) == mostTypes {
				text, exactly = "more", solver.Is(s.root.opcode, int64(op))
			}
			if !slices.Contains(f.types, text) {
				f.types = append(f.types, text)
			}
			declared = append(declared, exactly.Not())
		}
	}
	for _, op := range []mir.Opcode{s.rules[0].family, mir.GSextload, mir.GZextload} {
		if f := found[op]; f != nil {
			f.Message = strings.TrimSuffix(f.Subject+" on "+diag.And(f.types, "and"), " on ") + " is selected only under some conditions or features"
			s.warnings = append(s.warnings, f.Error)
		}
	}
}

// rootType returns the types of the root in the solution, as text and as a formula.
func (s *holeSearch) rootType() (string, *solver.Formula) {
	parts := []*solver.Formula{solver.Is(s.root.opcode, s.solver.Value(s.root.opcode))}
	var words []string
	var seen []*typeVars
	for i := range s.operandCount(s.root) {
		o := s.root.operand(i)
		if v := o.vars[nameAspect]; v != nil && s.solver.Touched(v) {
			words, parts = append(words, s.intrinsic(v)), append(parts, solver.Is(v, s.solver.Value(v)))
		} else if s.kindOf(o) == mir.KindReg && !slices.Contains(seen, o.typeOf()) {
			t := o.typeOf()
			seen, parts = append(seen, t), append(parts, solver.Is(t.shape, s.solver.Value(t.shape)))
			if text := s.typeIn(t).String(); text != "p0" || s.root.param(i).Var != mir.PointerVar || len(words) == 0 {
				words = append(words, text)
			}
		}
	}
	if len(words) > 1 {
		return "(" + strings.Join(words, ", ") + ")", solver.All(parts...)
	}
	return cmp.Or(append(words, "")...), solver.All(parts...)
}
