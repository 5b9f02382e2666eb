package selector

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// possible is variants, with a warning if there are none.
func (c *compiler) possible(rule *model.Rule, m mode, f *fragment) []*candidate {
	list := c.own.variants(rule, m, f)
	if len(list) == 0 {
		c.dropped.Add(c.contradicts(rule, m, f))
	}
	return list
}

// contradicts reports a rule that matches nothing, with the fewest of its conditions that show it.
func (c *compiler) contradicts(rule *model.Rule, m mode, f *fragment) *diag.Error {
	var all []condition
	var omitted []string
	c.own.omit = func(cond condition) bool {
		if !slices.ContainsFunc(all, func(old condition) bool { return old.String() == cond.String() }) {
			all = append(all, cond)
		}
		return slices.Contains(omitted, cond.String())
	}
	defer func() { c.own.omit = nil }()
	matches := func() (may bool) {
		c.own.clash = ""
		err := diag.Catch(func() {
			may = slices.ContainsFunc(c.own.variants(rule, m, f), func(v *candidate) (escapes bool) {
				sp := c.spaceOf(v, f)
				sp.borrow(func() { escapes = sp.escapes(v, nil) })
				return escapes
			})
		})
		return may || err != nil
	}
	matches()
	var core []string
	at, signed := rule.Pos, ""
	for _, cond := range slices.Backward(all) {
		if omitted = append(omitted, cond.String()); matches() {
			omitted, core = omitted[:len(omitted)-1], slices.Insert(core, 0, cond.String())
			for _, n := range cond.Constants() {
				for _, bits := range []int{8, 16, 32} {
					if n>>(bits-1) == 1 && slices.ContainsFunc(cond.Leaves(), func(l typed.Leaf) bool { return l.Fact == table.FactImm }) {
						signed = fmt.Sprintf("an imm reads as signed: at %d bits, %#x is %d", bits, n, mir.SignExtend(n, bits))
					}
				}
			}
			if cond.of == "" && cond.src != nil && at == rule.Pos {
				at = cond.src.Pos()
			}
		}
	}
	why, note := "no instruction can match its pattern", ""
	switch matches(); {
	case len(core) > 1:
		why = diag.And(core, "and") + " contradict each other"
	case len(core) == 1:
		why, note = core[0]+" never holds of what the rest takes", signed
	case c.oddPointer(rule, m, f) != 0:
		why = fmt.Sprintf("it takes a pointer of %d bits, but pointer_size is %d", c.oddPointer(rule, m, f), c.m.PointerBits)
	case c.own.clash != "":
		why = "it needs the feature " + c.own.clash + ", and also rules it out"
	}
	record, verb := rule.Record, "fire"
	if record.Pos = at; m == declaring {
		verb = "apply"
	}
	return c.warn(contradiction, record, "%s can never %s: %s", title(rule, f), verb, why).Note(note)
}

// oddPointer returns the width of an address that a rule takes, if no pointer has that width.
func (c *compiler) oddPointer(rule *model.Rule, m mode, f *fragment) int {
	for _, v := range c.own.variants(rule, m, f) {
		for _, n := range v.from.nodes {
			if n.address == nil {
				continue
			}
			widths := []int{n.address.width.known()}
			if y := n.address.yield; y != nil && y.callee != nil {
				widths = append(widths, y.callee.variants[len(y.callee.variants)-1].from.top.width.known())
			}
			if i := slices.IndexFunc(widths, func(bits int) bool { return bits != 0 && bits != c.m.PointerBits }); i >= 0 {
				return widths[i]
			}
		}
	}
	return 0
}
