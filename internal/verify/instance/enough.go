package instance

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// role is why a class need not have each of its types. Each holds only while nothing has asked for the width,
// so that the conditions and the target's instructions are the same at all.
type role uint8

const (
	plain role = iota
	// counting is that of a G_ZEXT or a constant that is not negative, which only counts or indexes. It is the same number
	// at any width that holds it, and emit does not read its register.
	counting
	// deciding is that of a compare, or a truncation of one, that is only tested or converted, and that emit does not read. It is 0
	// or 1 at any width, and the widest leaves a G_ANYEXT the least freedom.
	deciding
	// giving is that of the root's result, where a narrower one is the low bits of a wider one that is made of the same registers.
	// So the widest in each register class is the hardest.
	giving
)

// assignRoles also puts the classes that have one last, so that each is seen with all other types fixed, and their best types first.
func (sh *shape) assignRoles() {
	kind := sh.candidate.Rule.Kind
	generic := kind == compiled.Combine || kind == compiled.Legalization || sh.generic
	for _, c := range slices.Backward(sh.classes) { // users first
		if len(c.values) == 0 {
			continue
		}
		switch v := c.values[0]; {
		case len(c.values) == 1 && !v.called && (v.def.is(mir.GConstant) || v.def == nil && v.isSplat()) && v.def != sh.root && sh.onlyUses(c, counts):
			if low, high := v.bounds(); low >= 0 && (!generic || low == high) {
				c.role = counting
			}
		case generic: // what it emits can depend on any width but that of a literal count
		case len(c.values) == 1 && !v.called && v.def.is(mir.GZext) && v.def != sh.root && sh.onlyUses(c, counts):
			c.role = counting
		case len(c.values) == 1 && v.isTruth() && v.def != sh.root && sh.onlyUses(c, sh.decides):
			c.role = deciding
		case sh.root.defs == 1 && sh.root.operand(0).class == c && sh.onlyUses(c, keepsLowBits) && !slices.ContainsFunc(c.values, (*value).needsWidth):
			c.role = giving
		}
	}
	slices.SortStableFunc(sh.classes, func(a, b *class) int { return cmp.Compare(a.role, b.role) })
}

// bounds returns those of a constant or a splat.
func (v *value) bounds() (low, high int64) {
	if v.def == nil {
		return v.checks.bounds(table.FactSplat)
	}
	return v.def.operand(1).checks.bounds(table.FactImm)
}

// onlyUses reports whether every operand that reads a class is in a place of some kind.
func (sh *shape) onlyUses(c *class, place func(n *node, i int) bool) bool {
	for _, n := range sh.nodes {
		for i := n.defs; i < len(n.operands); i++ {
			if n.operand(i).class == c && !place(n, i) {
				return false
			}
		}
	}
	return true
}

func counts(n *node, i int) bool {
	p := n.param(i)
	return n.sig != nil && n.sig.Props&mir.Shift != 0 && p.Var == 1 || n.is(mir.GExtractVectorElt, mir.GInsertVectorElt) && p.Var == 2
}

// decides allows an extension only if its own type is chosen first, since a wide operand leaves it few.
func (sh *shape) decides(n *node, i int) bool {
	if n.sig == nil {
		return sh.yieldsTruth(sh.candidate.Rule.Fragment)
	}
	return n.is(mir.GBrcond, mir.GSelect, mir.GTrunc) && i == n.defs || n.is(mir.GZext, mir.GAnyext) && n.operand(0).class.role == plain
}

func (v *value) isTruth() bool {
	return v.truth || !v.called && v.def.is(mir.GIcmp, mir.GFcmp) || !v.called && v.def.is(mir.GTrunc) && v.def.operand(1).isTruth()
}

var lowBitsOpcodes = []mir.Opcode{mir.GAdd, mir.GSub, mir.GMul, mir.GAnd, mir.GOr, mir.GXor, mir.GSelect}

func keepsLowBits(n *node, i int) bool { return n.is(lowBitsOpcodes...) && n.param(i).Var == 0 }

// needsWidth reports false of a value whose low bits do not depend on how many it has.
func (v *value) needsWidth() bool {
	if v.def == nil {
		return v.isConstantVector() || v.called
	}
	return !v.def.is(lowBitsOpcodes...) && !v.def.is(mir.GZext, mir.GSext, mir.GAnyext, mir.GTrunc, mir.GPtrtoint, mir.GIcmp, mir.GFcmp, mir.GImplicitDef)
}

// sortTypes puts first the types that can stand for others.
func (c *class) sortTypes() {
	rank := func(t mir.Type) int {
		if (c.role == counting || c.role == deciding) && t.Elem().Bits() <= 64 {
			return -t.Elem().Bits()
		} else if c.role == giving {
			return -t.Bits()
		}
		return 0
	}
	slices.SortStableFunc(c.types, func(a, b mir.Type) int { return cmp.Compare(rank(a), rank(b)) })
}

// covers reports whether the instances in which a class had one type stand for those in which it has another.
func (sh *shape) covers(c *class, done, t mir.Type) bool {
	if c.asked || c.role == plain || c.role != giving && c.read {
		return false
	}
	scalars := !done.IsVector() && !t.IsVector()
	switch c.role {
	case counting:
		high := int64(0)
		if v := c.values[0]; !v.def.is(mir.GZext) {
			_, high = v.bounds()
		}
		return done.Lanes() == t.Lanes() && (done.Elem().Bits() >= 64 || high < 1<<(done.Elem().Bits()-1))
	case deciding:
		return scalars && (t.Bits() < done.Bits() || sh.onlyUses(c, func(n *node, _ int) bool { return n.sig == nil || n.is(mir.GBrcond, mir.GSelect) }))
	}
	return (scalars || done.IsBooleans() && t.IsBooleans()) && t.Bits() < done.Bits() &&
		!slices.ContainsFunc(sh.m.Classes[1:], func(k mir.Class) bool {
			return k.Suits(t) && k.Holds(t.Bits()) && !k.Holds(done.Bits()) && len(k.Narrow) > 0
		}) &&
		slices.ContainsFunc(sh.m.Classes[1:], func(k mir.Class) bool {
			return k.Suits(t) && slices.Contains(k.Narrow, t.Bits()) && k.Holds(done.Bits())
		})
}
