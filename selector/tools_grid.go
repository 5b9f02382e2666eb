package selector

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling/reference"
	"github.com/tblgen/tblgen/selector/internal/solver"
)

// grid says of each opcode, at each type, whether it is selected. It asks the questions that the search for
// holes does, one type at a time.
func (c *compiler) grid() []reference.Row {
	families := c.families()
	found := make([][]reference.Row, len(families))
	eachKin(families, func(n int, k kin) {
		if k.root.sig.Props&mir.IsGeneric == 0 {
			return
		}
		k.solver.Work = maxAnalysisWork
		s := k.newHoleSearch()
		axis := s.axis()
		for _, op := range []mir.Opcode{k.members[0].family, mir.GSextload, mir.GZextload} {
			row := reference.Row{Opcode: c.patternName(op)}
			for _, t := range s.columns(axis) {
				if cell, ok := s.cell(solver.All(solver.Is(s.root.opcode, int64(op)), typeIs(axis, t)), t); ok {
					row.Cells = append(row.Cells, cell)
				}
			}
			if len(row.Cells) > 0 {
				found[n] = append(found[n], row)
			}
			if k.members[0].family != mir.GLoad {
				break
			}
		}
	})
	rows := slices.Concat(found...)
	slices.SortFunc(rows, func(a, b reference.Row) int { return cmp.Compare(a.Opcode, b.Opcode) })
	return rows
}

// axis returns the type by which an opcode is listed, or nil. That of a compare or a test is its operands'.
func (s *holeSearch) axis() *typeVars {
	first := 0
	if op := s.rules[0].family; op == mir.GIcmp || op == mir.GFcmp {
		first = 2
	} else if op == mir.GIsFpclass {
		first = 1
	}
	if s.root.sig.MoreResults && s.root.sig.Props&mir.Pieces == 0 {
		return nil
	}
	for i := first; i < len(s.root.sig.Results)+len(s.root.sig.Params); i++ {
		if s.root.param(i).Kind == mir.KindReg || s.root.sig.MoreResults {
			return s.root.operand(i).typeOf()
		}
	}
	return nil
}

// columns returns the types that a grid has.
func (s *holeSearch) columns(axis *typeVars) []mir.Type {
	if axis == nil {
		return []mir.Type{0}
	}
	list := []mir.Type{mir.S1, mir.Pointer(0, s.m.PointerBits)}
	for _, class := range s.m.Classes[1:] {
		if class.Masks {
			if class.Bits > 1 {
				list = append(list, mir.Vector(class.Bits, mir.S1))
			}
			continue
		}
		for _, bits := range append([]int{class.Bits}, class.Narrow...) {
			if bits == class.Bits || wholeBytes.Has(int64(bits)) {
				list = append(list, mir.Scalar(bits))
			}
		}
		if class.Vectors {
			list = append(list, mir.Vector(1, mir.Scalar(class.Bits)))
		}
	}
	for _, v := range s.rules {
		for _, o := range v.from.values {
			if o.width == nil || o.reg>>8 != 0 || o.width.root().typ.IsVector() {
				continue
			}
			if w := o.width.root(); w.bits != 0 {
				list = append(list, cmp.Or(w.typ, mir.Scalar(w.bits)))
			}
		}
	}
	return union(list, nil)
}

func typeIs(axis *typeVars, t mir.Type) *solver.Formula {
	if axis == nil {
		return solver.All()
	}
	space := int64(-1)
	if t.IsPointer() {
		space = int64(t.AddrSpace())
	}
	return solver.All(solver.Is(axis.shape, int64(t.Shape())), solver.Is(axis.pointer, space))
}

// holderNeeds returns the features that every class that holds a type needs.
func (s *holeSearch) holderNeeds(t mir.Type) (needs []uint16) {
	first := true
	for _, class := range s.m.Classes[1:] {
		if t != 0 && class.Holds(t.Bits()) && class.Suits(t) {
			own := s.implied(class.Requires.All)
			if !first {
				own = common(needs, own)
			}
			needs, first = own, false
		}
	}
	return needs
}

// implied returns some features with all that they imply.
func (c *compiler) implied(features []uint16) []uint16 {
	all := slices.Clone(features)
	for _, f := range features {
		all = append(all, c.m.Features[f].Implies...)
	}
	return union(all, nil)
}

// lanesOf returns the type of a given shape that a rule names, or "".
func lanesOf(v *candidate, t mir.Type) string {
	for _, o := range v.from.values {
		if o.width != nil && o.reg>>8 == 0 && t.IsVector() && o.width.root().typ.Shape() == t.Shape() {
			return o.width.root().typ.String()
		}
	}
	return ""
}

// cell describes the instructions of a type of which a formula holds, and reports whether a rule takes any.
func (s *holeSearch) cell(these *solver.Formula, t mir.Type) (cell reference.Cell, ok bool) {
	var all, each []uint16 // the features that some rule, and that each rule, needs
	var ways []mir.Requirement
	seen := map[string]bool{}
	for _, v := range s.rules {
		if !these.Box().Meets(s.meaningOf(v).Box()) {
			continue
		}
		key := fmt.Sprint(v.features(), lanesOf(v, t))
		if seen[key] || s.solver.Solve(s.options, these, s.meaningOf(v)) != solver.Yes {
			continue
		}
		if seen[key] = true; !ok {
			cell.First, each = v.rule, v.from.impliedFeatures()
		}
		ok, all, each = true, union(all, v.from.requires.All), common(each, v.from.impliedFeatures())
		ways, cell.Only = append(ways, *s.requirements.items[v.features()]), union(cell.Only, []string{lanesOf(v, t)})
	}
	if cell.Type = t; slices.Contains(cell.Only, "") {
		cell.Only = nil
	}
	held := s.holderNeeds(t)
	all, each = union(all, held), union(each, held)
	if !ok {
		return cell, false
	}
	uncovered := func(features []uint16) bool {
		return s.any(solver.All(these, s.met(mir.Requirement{All: features})), true) == solver.Yes
	}
	needs := each
	if uncovered(all) {
		s.describeHole(&cell, solver.All(these, s.met(mir.Requirement{All: all})))
	} else {
		// The strongest features go first, so that what is left is the least that will do.
		needs = slices.SortedStableFunc(slices.Values(all), func(a, b uint16) int { return len(s.m.Features[b].Implies) - len(s.m.Features[a].Implies) })
		for _, f := range slices.Clone(needs) {
			if fewer := slices.DeleteFunc(slices.Clone(needs), func(g uint16) bool { return g == f }); !slices.Contains(each, f) && !uncovered(union(fewer, each)) {
				needs = fewer
			}
		}
		needs = union(needs, each)
	}
	implied := func(f uint16) bool {
		return slices.ContainsFunc(needs, func(g uint16) bool { return slices.Contains(s.m.Features[g].Implies, f) })
	}
	for _, f := range union(all, needs) {
		if name := s.m.Features[f].Name; slices.Contains(needs, f) && !implied(f) {
			cell.Needs = append(cell.Needs, name)
		} else if !implied(f) {
			cell.Optional = append(cell.Optional, name)
		}
	}
	s.otherWays(&cell, these, ways, union(needs, nil), held)
	return cell, true
}

// otherWays adds to a cell the least requirements of rules that do without what it needs, or that rule a feature out.
func (s *holeSearch) otherWays(cell *reference.Cell, these *solver.Formula, ways []mir.Requirement, needs, held []uint16) {
	within := func(a, b []uint16) bool { return len(common(a, union(s.implied(b), held))) == len(a) }
	for _, r := range ways {
		if within(needs, r.All) && (len(r.None) == 0 || len(r.All) > 0 || cell.Example == nil) ||
			slices.ContainsFunc(ways, func(q mir.Requirement) bool {
				return (len(q.All) > 0 || len(q.None) == 0) && within(q.All, r.All) && !within(r.All, q.All)
			}) {
			continue
		}
		if len(r.All) > 0 { // a rule for a newer feature takes over there
			r.None = nil
		}
		var words []string
		for i, f := range slices.Concat(r.All, r.None) {
			if i >= len(r.All) {
				words = append(words, "no "+s.m.Features[f].Name)
			} else if !slices.ContainsFunc(r.All, func(g uint16) bool { return slices.Contains(s.m.Features[g].Implies, f) }) {
				words = append(words, s.m.Features[f].Name)
			}
		}
		list := &cell.Partly
		if s.any(solver.All(these, s.met(r)), true) != solver.Yes {
			list = &cell.Instead
		}
		*list = union(*list, []string{strings.Join(words, " and ")})
	}
}

// describeHole adds to a cell an instruction that no rule takes, and the holes that declare such.
func (s *holeSearch) describeHole(cell *reference.Cell, these *solver.Formula) {
	left := func(holes []declaration) bool {
		parts := []*solver.Formula{these}
		for _, d := range holes {
			parts = append(parts, d.formula.Not())
		}
		return s.any(solver.All(parts...), true) == solver.Yes
	}
	holes := slices.DeleteFunc(s.declared(), func(d declaration) bool { return s.any(solver.All(these, d.formula), true) != solver.Yes })
	for i := len(holes) - 1; i >= 0; i-- { // a hole that the others cover is not the reason
		if fewer := slices.Delete(slices.Clone(holes), i, i+1); !left(fewer) {
			holes = fewer
		}
	}
	for _, d := range holes {
		if !slices.Contains(cell.Holes, d.hole) {
			cell.Holes = append(cell.Holes, d.hole)
		}
	}
	if cell.Declared = !left(holes); !cell.Declared || left(nil) {
		notes := new(diag.Error)
		s.example(notes, "no rule takes this")
		cell.Example = notes.Notes
	}
}
