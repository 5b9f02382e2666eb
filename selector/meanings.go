package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// checkMeanings checks what a target says only for the sake of proofs.
func (c *compiler) checkMeanings() {
	for _, name := range slices.Sorted(maps.Keys(c.t.Yields)) {
		y := c.t.Yields[name]
		c.try(y.Record, func() {
			if f := c.fragment(name, y.Pos); !f.hasEmit() || f.alternatives[0].Match == nil {
				diag.Fail(y.Pos, "only a fragment with a match and an emit yields operands that stand for a value")
			} else if len(f.yields) != len(y.Operands) {
				diag.Fail(y.Pos, "%s yields %s, but this names %d", name, diag.Count(len(f.yields), "operand"), len(y.Operands))
			}
			_, widths := c.yieldPlaces(y)
			c.describePure(y.Record, y.Does, widths, 0)
		})
	}
	for _, i := range slices.Sorted(maps.Keys(c.t.RelocMeanings)) {
		m := c.t.RelocMeanings[i]
		r := model.Record{Name: m.Name.Value, Pos: m.Name.Pos}
		c.try(r, func() { c.describePure(r, m.Is, c.relocWidths(), c.m.PointerBits) })
	}
	for _, in := range c.t.Instrs {
		if in.Ordering != (model.Ordering{}) && c.errs.Err() == nil {
			c.try(in.Record, func() { c.checkOrdering(c.instrs[in.Name]) })
		}
	}
}

// describePure checks a meaning that only computes a value.
func (c *compiler) describePure(r model.Record, p *model.Pattern, widths map[string]int, bits int) {
	e := c.own.describe(&model.Rule{Record: r, Match: p}, widths, bits)
	for _, n := range e.nodes {
		if n.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects|mir.Terminator) != 0 {
			diag.Fail(n.pos, "this can only compute a value, without an access or another effect")
		}
	}
}

// yieldPlaces returns the operands of an entry of [yields], and their widths by name.
func (c *compiler) yieldPlaces(y *model.Yield) (places []compiled.Place, widths map[string]int) {
	widths = map[string]int{}
	for i, o := range y.Operands {
		list := c.positions(o)
		if len(list) != 1 || list[0].yielded || !slices.Contains([]itemKind{regItem, immItem, enumItem, flagsItem}, list[0].kinds) ||
			list[0].fixed != 0 && list[0].kinds != flagsItem {
			diag.Fail(o.Pos, "the type of a yielded operand is a class, an immediate, an enum or a register of flags")
		} else if _, taken := widths[o.Name]; taken {
			diag.Fail(o.Pos, "$%s is already an operand of %s", o.Name, y.Name)
		}
		place := c.operandPlace(o.Name, list[0])
		place.First, widths[o.Name] = i, place.Bits
		places = append(places, place)
	}
	return places, widths
}

// relocWidths returns the names that the meaning of a relocation can use: the global, and the reserved registers.
func (c *compiler) relocWidths() map[string]int {
	widths := map[string]int{}
	for _, r := range c.reserved {
		widths[c.m.Registers[r].Name] = c.m.Registers[r].Bits
	}
	widths["g"] = c.m.PointerBits
	return widths
}

func (c *compiler) flagWidths() map[string]int {
	flags := map[string]int{}
	for _, names := range c.t.Flags {
		for _, name := range names {
			flags[name] = 1
		}
	}
	return flags
}

// checkOrdering checks the ordering that an instruction declares, against its expansion if it has one.
func (c *compiler) checkOrdering(in *instr) {
	declared, asked := in.Ordering, []mir.Ordering{in.Ordering.Is}
	if in.desc.Props&(mir.MayLoad|mir.MayStore) == 0 {
		diag.Fail(declared.Pos, "%s has no access to order; a fence gives its ordering in does, as in (fence 7, 1)", in.Name)
	}
	if declared.Operand != "" {
		if !slices.ContainsFunc(in.ins, func(p position) bool {
			return p.name == "$"+declared.Operand && (p.kinds == immItem || p.kinds == enumItem)
		}) {
			diag.Fail(declared.Pos, "%s has no immediate or enum named $%s", in.Name, declared.Operand)
		}
		asked = []mir.Ordering{mir.Monotonic, mir.Acquire, mir.Release, mir.AcqRel, mir.SeqCst}
	}
	if in.Expansion == nil {
		return
	}
	for _, want := range asked {
		var s sequence
		if c.expandOrderings(in, map[string]int64{declared.Operand: int64(want)}, &s); s.fenced {
			continue // what fences add depends on the paths through it
		}
		if got := s.gives(); (s.loads != nil || s.stores != nil) && got.Merge(want) != got {
			diag.Fail(declared.Pos, "%s is declared to give %s, but its expansion gives only %s", in.Name, want, got)
		}
	}
}

// sequence is the orderings of the accesses in an expansion.
type sequence struct {
	loads, stores []mir.Ordering
	fenced        bool
}

// gives returns the ordering of a sequence as one access. Its loads must acquire and its stores release. A pair of them
// is sequentially consistent if the load is.
func (s *sequence) gives() mir.Ordering {
	all := func(list []mir.Ordering, least mir.Ordering) bool {
		return list != nil && !slices.ContainsFunc(list, func(o mir.Ordering) bool { return o.Merge(least) != o })
	}
	acquires, releases := all(s.loads, mir.Acquire), all(s.stores, mir.Release)
	switch {
	case all(s.loads, mir.SeqCst) && (releases || s.stores == nil), s.loads == nil && all(s.stores, mir.SeqCst):
		return mir.SeqCst
	case acquires && releases:
		return mir.AcqRel
	case acquires:
		return mir.Acquire
	case releases:
		return mir.Release
	}
	return min(mir.Monotonic, slices.Min(slices.Concat(s.loads, s.stores, []mir.Ordering{mir.Monotonic})))
}

// expandOrderings adds the accesses of an instruction, of whose operands some are known numbers.
func (c *compiler) expandOrderings(in *instr, known map[string]int64, s *sequence) {
	if in.Expansion == nil {
		gives := in.Ordering.Is
		if n := known[in.Ordering.Operand]; in.Ordering.Operand != "" && n >= 0 && n <= int64(mir.SeqCst) {
			gives = mir.Ordering(n)
		}
		if in.desc.Props&mir.MayLoad != 0 {
			s.loads = append(s.loads, gives)
		}
		if in.desc.Props&mir.MayStore != 0 {
			s.stores = append(s.stores, gives)
		}
		s.fenced = s.fenced || slices.ContainsFunc(in.Does, func(m model.Meaning) bool { return m.Is.Word == "fence" })
		return
	}
	by, isKnown := known[in.Expansion.By.Value]
	for _, x := range in.Expansion.Cases {
		if n, ok := c.numberOf(x.Value, nil); isKnown && ok && n != by {
			continue
		}
		for _, step := range x.Steps {
			if step.Instr == nil || c.instrs[step.Instr.Word] == nil {
				continue
			}
			inner, passed := c.instrs[step.Instr.Word], map[string]int64{}
			for i, o := range slices.Concat(inner.Outs, inner.Ins) {
				if len(step.Instr.Args) != len(inner.Outs)+len(inner.Ins) {
					break
				} else if n, ok := c.numberOf(step.Instr.Args[i], known); ok {
					passed[o.Name] = n
				}
			}
			c.expandOrderings(inner, passed, s)
		}
	}
}

// numberOf returns the number that an operand in an expansion is, if that is known.
func (c *compiler) numberOf(p *model.Pattern, known map[string]int64) (n int64, ok bool) {
	switch {
	case p == nil:
	case p.Kind == model.Integer:
		return p.Int, true
	case p.Kind == model.Named:
		n, ok = known[p.Name]
	case p.Kind == model.Word:
		ok = diag.Catch(func() {
			_, v := c.enumValue(p.Word, p.Pos, nil)
			n = v.Value
		}) == nil
	}
	return n, ok
}
