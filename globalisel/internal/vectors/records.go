package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// lower tries in turn the records that lower an instruction by a pattern. One that computes with booleans is tried
// with those as they are, and then lane-wide.
func (p *Pass) lower(id mir.InstrID, always bool) bool {
	for n := 0; ; n++ {
		found, hasBooleans := false, false
		build := func() []mir.Reg {
			first := mir.InstrID(len(p.f.Instrs))
			results := p.rules.Lower(id, always, n)
			if found = results != nil; hasBooleans {
				p.widenBooleans(first, results)
				p.at(id)
			}
			for made := first; int(made) < len(p.f.Instrs); made++ {
				hasBooleans = hasBooleans || p.f.Instrs[made].NumDefs > 0 && p.typeAt(made, 0).IsBooleans()
			}
			return p.fitted(id, results)
		}
		if p.attempt(id, build) || hasBooleans && p.attempt(id, build) {
			return true
		} else if !found {
			return false
		}
	}
}

// fitted casts some values to the types of an instruction's results. It returns nil if one has another width.
func (p *Pass) fitted(id mir.InstrID, values []mir.Reg) []mir.Reg {
	for i, r := range values {
		if t := p.typeAt(id, i); r != 0 && p.typeOf(r).Bits() != t.Bits() {
			return nil
		} else if r != 0 {
			values[i] = p.cast(t, r)
		}
	}
	return values
}

// widenBooleans makes lane-wide those compares from first on that only select, or are extended, at their own width.
func (p *Pass) widenBooleans(first mir.InstrID, results []mir.Reg) {
	f, end := p.f, mir.InstrID(len(p.f.Instrs))
	for id := first; id < end; id++ {
		if op := f.Instrs[id].Op; op != mir.GIcmp && op != mir.GFcmp || !p.typeAt(id, 0).IsBooleans() {
			continue
		}
		r, wide := f.Ops(id)[0].Reg(), p.typeAt(id, 2)
		var users []mir.InstrID
		for user := id + 1; user < end; user++ {
			op := f.Instrs[user].Op
			if (op == mir.GSelect || op == mir.GSext || op == mir.GZext) && f.Ops(user)[1].Reg() == r && p.typeAt(user, 0) == wide {
				users = append(users, user)
			}
		}
		if len(users) != int(f.Regs[r].Uses) || slices.Contains(results, r) {
			continue
		}
		f.Regs[r].Type = wide
		for _, user := range users {
			switch p.at(user); f.Instrs[user].Op {
			case mir.GSext:
				p.replace(user, r)
			case mir.GZext:
				p.replace(user, p.c.Binary(mir.GSub, p.splat(wide, 0), r))
			}
		}
	}
}
