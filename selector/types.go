package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/spelling"
)

// checkTypes checks the immediates, enums and maps, whether or not anything uses them.
func (c *compiler) checkTypes() {
	for _, imm := range c.t.Immediates {
		c.try(imm.Record, func() { (&elaborator{drafter: c.own}).restrict(imm, predicates.Var{Kind: mir.KindImm}) })
	}
	flags := c.flagWidths()
	for _, enum := range c.t.Enums {
		for _, v := range enum.Values {
			if v.Does != nil && !c.t.Faults.Machine {
				c.try(enum.Record, func() { c.own.describe(&model.Rule{Record: enum.Record, Match: v.Does}, flags, 1) })
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.t.Conditions)) {
		named := c.t.Conditions[name]
		(&names{compiler: c, bound: named.Params}).conditions(nil, named.Body)
	}
	_, ints := spelling.Predicates(mir.KindIntPred)
	_, floats := spelling.Predicates(mir.KindFloatPred)
	all := slices.Concat(ints, floats)
	for _, m := range c.t.Maps {
		for _, entry := range m.Entries {
			c.try(m.Record, func() {
				if !slices.Contains(all, entry.From.Value) {
					diag.Fail(entry.From.Pos, "%q is not a compare's predicate%s", entry.From.Value, diag.Suggest(entry.From.Value, slices.Values(all)))
				}
				if !c.t.Faults.Lost(entry.To.Value) {
					c.enumValue(entry.To.Value, entry.To.Pos, nil)
				}
			})
		}
	}
}
