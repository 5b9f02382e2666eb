package selector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// offer is a bank mapping that one rule makes possible.
type offer struct {
	rule     *candidate
	op       uint32
	widths   []*step
	guards   []*step
	features uint16
	banks    []mir.BankID
	plain    bool // the rule asks nothing of the instructions around the root, other than constants
}

// offerKey is an opcode and a first width.
type offerKey struct {
	op, shape uint32
	ref       table.Ref
}

// mappings derives, from the selection rules, the candidates that offer bank mappings. Only a plain rule
// is sure to fire once its banks are given, so the others count only where there is no plain one.
func (c *compiler) mappings(rules []*candidate) []*candidate {
	var offers []*offer
	plain := map[uint32][]*offer{}
	for _, v := range rules {
		for _, o := range c.offersOf(v) {
			if offers = append(offers, o); o.plain {
				plain[o.op] = append(plain[o.op], o)
			}
		}
	}
	groups := map[offerKey][]*offer{}
	for _, o := range offers {
		if o.plain || !slices.ContainsFunc(plain[o.op], func(p *offer) bool { return !c.disjoint(p.widths, o.widths, 1) }) {
			key := offerKey{op: o.op}
			if len(o.widths) > 0 {
				key.ref, key.shape = o.widths[0].ref, o.widths[0].keys[0]
			}
			groups[key] = append(groups[key], o)
		}
	}
	c.table.Leanings = slices.Repeat([]table.Leaning{table.OnlyFirst}, int(mir.FirstTarget)+len(c.m.Generic))
	c.leanNested(rules, plain)
	var list []*candidate
	var mappings pool[*table.Mapping]
	for _, group := range slices.SortedFunc(maps.Values(groups), func(a, b []*offer) int {
		if x, y := a[0], b[0]; x.op == y.op {
			return compareSteps(x.widths[:min(1, len(x.widths))], y.widths[:min(1, len(y.widths))])
		}
		return cmp.Compare(a[0].op, b[0].op)
	}) {
		kept := c.simplify(group)
		c.lean(kept)
		for _, o := range kept {
			m := &table.Mapping{Banks: o.banks, Cost: o.rule.cost}
			steps := slices.Concat([]*step{{op: bytecode.Dispatch, keys: []uint32{o.op}}}, o.steps())
			list = append(list, &candidate{rule: o.rule.rule, offer: true, steps: steps, index: mappings.add(fmt.Sprint(*m), m)})
		}
	}
	for _, m := range mappings.items {
		c.table.Mappings = append(c.table.Mappings, *m)
	}
	slices.SortFunc(c.table.Homes, func(a, b table.Home) int {
		return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Bank, b.Bank), cmp.Compare(a.Bits, b.Bits), cmp.Compare(a.Requires, b.Requires), cmp.Compare(table.Int(a.Vector), table.Int(b.Vector)))
	})
	c.table.Homes = slices.Compact(c.table.Homes)
	return list
}

// leanNested keeps an opcode that is selected only inside other patterns out of the first bank, if one of those wants it elsewhere.
func (c *compiler) leanNested(rules []*candidate, plain map[uint32][]*offer) {
	for _, v := range rules {
		e := v.from
		for _, n := range e.nodes {
			if n == e.root || n.step == nil || plain[n.step.keys[0]] != nil {
				continue
			}
			if slices.ContainsFunc(n.operands, func(o *value) bool { return o.width != nil && o.bank > 1 }) {
				c.table.Leanings[n.step.keys[0]] = table.Elsewhere
			}
		}
	}
}

// lean lowers an opcode's leaning by its offers for one first width.
func (c *compiler) lean(offers []*offer) {
	inFirst := func(o *offer) bool { return slices.Max(o.banks) <= 1 }
	extraordinary := func(s *step) bool {
		t := mir.Type(s.keys[0])
		return t.IsVector() || t.Bits() > 64 || c.m.DefaultClass(1, t.Bits(), nil) == 0
	}
	for i, o := range offers {
		leaning := &c.table.Leanings[o.op]
		switch {
		case inFirst(o) || slices.ContainsFunc(o.widths, extraordinary):
		case slices.ContainsFunc(offers[:i], func(k *offer) bool { return inFirst(k) && k.implied(o) }):
			*leaning = min(*leaning, table.PrefersFirst)
		default:
			*leaning = table.Elsewhere
		}
	}
}

// implied reports whether o applies whenever other does.
func (o *offer) implied(other *offer) bool {
	missing := func(s *step) bool {
		return !slices.ContainsFunc(other.widths, s.equals) && !slices.ContainsFunc(other.guards, s.equals)
	}
	return (o.features == 0 || o.features == other.features) && !slices.ContainsFunc(o.widths, missing) && !slices.ContainsFunc(o.guards, missing)
}

// size returns how many steps an offer has.
func (o *offer) size() int { return len(o.widths) + len(o.guards) + min(1, int(o.features)) }

// steps returns an offer's checks after the opcode. Operands are counted before their widths are asked.
func (o *offer) steps() []*step {
	counts := func(s *step) bool {
		return (s.op == bytecode.Switch || s.op == bytecode.Range) && (s.a == uint8(table.FactOperands) || s.a == uint8(table.FactResults) || s.a == uint8(table.FactKind)) && s.ref>>8 == 0
	}
	var early, late []*step
	for _, s := range o.guards {
		if counts(s) {
			early = append(early, s)
		} else {
			late = append(late, s)
		}
	}
	if o.features != 0 {
		late = append(late, &step{op: bytecode.Features, ref: o.features})
	}
	return slices.Concat(early, o.widths, late)
}

func (c *compiler) offersOf(v *candidate) []*offer {
	e := v.from
	root := e.root
	if root.sig.Props&mir.IsGeneric == 0 || e.lowered {
		return nil
	}
	base := offer{rule: v, features: v.features(), plain: true}
	for _, n := range e.nodes {
		base.plain = base.plain && (n == root || n.constant && n.parent == root)
	}
	for _, s := range v.steps[1:] {
		switch {
		case s.op == bytecode.Call:
			base.plain = base.plain && s.callee.total && s.callee.hasEmit()
		case s.op != bytecode.Shape && s.op != bytecode.Width && s.op != bytecode.Features:
			base.guards = append(base.guards, s)
		}
	}
	if !base.plain {
		base.guards = slices.DeleteFunc(base.guards, func(s *step) bool { return s.op != bytecode.Switch || s.ref>>8 != 0 || s.a < uint8(table.FactKind) })
	}
	base.guards = append(base.guards, e.ranged...)
	var open *value // the first operand whose width the rule leaves open
	seen := map[*width]bool{}
	for _, o := range root.operands {
		base.banks = append(base.banks, o.demand())
		if o.width == nil || o.literal || seen[o.width.root()] {
			continue
		}
		if seen[o.width.root()] = true; o.width.known() != 0 {
			base.widths = append(base.widths, e.shapeStep(&value{reg: o.reg}, o.width.root(), e.homeOf(o)))
		} else if open == nil && o.kind == mir.KindNone && !o.unpacked && o.yield == nil && o.node == nil && o.same == nil || o.result != 0 && open == nil {
			open = o
		}
	}
	for len(base.banks) > 1 && root.operands[len(base.banks)-1].width == nil { // so that a phi's last bank is that of its values
		base.banks = base.banks[:len(base.banks)-1]
	}
	if len(base.banks) == 0 {
		base.banks = []mir.BankID{0}
	}
	var list []*offer
	for _, op := range root.step.keys {
		base.op = op
		for _, o := range c.spread(base, open) {
			list = append(list, splitFirstWidth(o)...)
		}
	}
	return list
}

// spread gives an offer for each bank and width that a rule leaves open, and records where each is at home.
func (c *compiler) spread(base offer, open *value) []offer {
	e := base.rule.from
	operands := e.root.operands
	if open == nil && len(operands) > 0 && operands[0].result != 0 && base.banks[0] == 0 {
		open = operands[0]
	}
	list := []offer{base}
	if open != nil {
		list = nil
		low, high := e.bitRange(open)
		for bank := mir.BankID(1); int(bank) < len(c.m.Banks); bank++ {
			for _, bits := range c.bankWidths[bank] {
				if open.bank != 0 && open.bank != bank || bits < low || bits > high {
					continue
				}
				class := &c.m.Classes[c.m.DefaultClass(bank, bits, nil)]
				w := *open.width.root()
				if open.bank == 0 && (w.typ != 0 && w.typ.IsBooleans() != class.Masks || w.typ == 0 && w.scalar && class.Masks) {
					continue
				}
				w.bits, w.scalar = bits, w.scalar || !class.Vectors
				o := base
				o.widths = slices.DeleteFunc(slices.Clone(base.widths), func(s *step) bool { return s.ref == open.reg })
				o.widths = slices.Insert(o.widths, 0, e.shapeStep(&value{reg: open.reg}, &w, bank))
				o.features = c.requirement(mir.Requirement{All: slices.Concat(e.requires.All, class.Requires.All), None: slices.Concat(e.requires.None, class.Requires.None)})
				o.guards = slices.DeleteFunc(slices.Clone(base.guards), func(s *step) bool {
					return slices.Contains(e.ranged, s) && operands[s.ref].width.root() == open.width.root()
				})
				o.banks = slices.Clone(base.banks)
				for i := range o.banks {
					if v := operands[i]; o.banks[i] == 0 && v.width != nil && (v.kind == mir.KindNone || v == open) && (v.width.root() == open.width.root() || v.width.known() == bits && v.node == nil) {
						o.banks[i] = bank
					}
				}
				list = append(list, o)
			}
		}
	}
	for _, o := range list {
		for _, s := range o.widths {
			if bank := o.banks[min(int(s.ref), len(o.banks)-1)]; bank != 0 && o.plain && operands[s.ref] != e.root.address {
				for _, key := range s.keys {
					t := mir.Type(key)
					c.table.Homes = append(c.table.Homes, table.Home{Op: mir.Opcode(o.op), Bank: bank, Bits: t.Bits(), Vector: t.IsVector(), Requires: o.features})
				}
			}
		}
	}
	return list
}

// splitFirstWidth gives scalars and vectors an offer each, so that offers can be grouped by first width.
func splitFirstWidth(o offer) []*offer {
	if len(o.widths) == 0 {
		return []*offer{&o}
	}
	var list []*offer
	for _, key := range o.widths[0].keys {
		one := o
		one.widths = slices.Concat([]*step{{op: bytecode.Width, ref: o.widths[0].ref, keys: []uint32{key}}}, o.widths[1:])
		list = append(list, &one)
	}
	return list
}

// agree reports whether no operand has different banks in a and b.
func agree(a, b []mir.BankID) bool {
	for i := range max(len(a), len(b)) {
		if x, y := a[min(i, len(a)-1)], b[min(i, len(b)-1)]; x != y && x != 0 && y != 0 {
			return false
		}
	}
	return true
}

// simplify orders the offers for one opcode and first width, cheapest first, and drops those that add nothing.
func (c *compiler) simplify(group []*offer) []*offer {
	// The most general come first, and may stand for the others.
	slices.SortStableFunc(group, func(a, b *offer) int {
		return cmp.Or(cmp.Compare(a.size(), b.size()), cmp.Compare(a.rule.cost, b.rule.cost), -slices.Compare(a.banks, b.banks))
	})
	// Where all agree there is no choice to guard: what no rule takes is reported by selection.
	merged := slices.Clone(group[0].banks)
	unanimous := !c.m.Signature(mir.Opcode(group[0].op)).MoreResults
	for _, o := range group {
		unanimous = unanimous && len(o.banks) == len(merged) && agree(merged, o.banks)
		for i := range min(len(merged), len(o.banks)) {
			merged[i] = max(merged[i], o.banks[i])
		}
	}
	var kept []*offer
	for _, o := range group {
		if unanimous {
			o.guards, o.banks = nil, merged
		}
		if !slices.ContainsFunc(kept, func(k *offer) bool { return agree(k.banks, o.banks) && k.implied(o) }) {
			kept = append(kept, o)
		}
	}
	slices.SortStableFunc(kept, func(a, b *offer) int {
		return cmp.Or(cmp.Compare(a.rule.cost, b.rule.cost), slices.Compare(a.banks, b.banks))
	})
	return kept
}
