package globalisel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bankfit"
	"github.com/tblgen/tblgen/internal/diag"
)

// noRule explains an instruction that no rule selects.
func (s *Selector) noRule(id mir.InstrID) error {
	f := s.f
	in := &f.Instrs[id]
	var operands []string
	for _, o := range f.Ops(id) {
		if o.Kind == mir.KindIntrinsic {
			operands = append(operands, f.Strings[o.Index])
		}
		if o.Kind != mir.KindReg {
			continue
		}
		r := &f.Regs[o.Index]
		text := r.Type.String()
		if r.Bank != 0 {
			text += " in " + s.mach.Banks[r.Bank].Name
		}
		if !slices.Contains(operands, text) {
			operands = append(operands, text)
		}
	}
	name := f.OpName(in.Op)
	err := f.Errorf(id, "no rule selects %s", name)
	if len(operands) > 0 {
		err.Message += " on " + strings.Join(operands, " and ")
	}
	if o, ok := s.origins[id]; ok {
		err.Notes = append(err.Notes, fmt.Sprintf("rule %s (%s) emitted it", o.rule.Name, o.rule.Source))
	}
	if live := s.live; len(live) > 0 {
		s.live = nil
		defer func() { s.live = live }()
		if accept := s.start(id, s.table.Select); accept != 0 {
			rule := &s.table.Rules[s.code[accept+2]]
			i := slices.IndexFunc(live, func(r mir.PhysReg) bool { return s.banksOf[r] == 0 && s.clobbers(rule, r) })
			err.Notes = append(err.Notes, fmt.Sprintf("rule %s (%s) matches, but would destroy $%s, which a later instruction reads",
				rule.Name, rule.Source, s.mach.Registers[live[i]].Name))
			return err
		}
	}
	err.Notes = append(err.Notes, s.homesOf(id))
	return err
}

// homesOf says at which widths, and with which features, the target selects the opcode of an instruction: on vectors, if that has any.
func (s *Selector) homesOf(id mir.InstrID) string {
	op, vector := s.f.Instrs[id].Op, onVectors(s.f, id)
	name := s.f.OpName(op)
	homes := slices.DeleteFunc(slices.Clone(s.table.Homes), func(h table.Home) bool { return h.Op != op || h.Vector != vector })
	slices.SortStableFunc(homes, func(a, b table.Home) int { // for each width, only the shortest list of features is given
		return len(s.table.Requirements[a.Requires].All) - len(s.table.Requirements[b.Requires].All)
	})
	var now, later []string
	for bank := mir.BankID(1); int(bank) < len(s.mach.Banks); bank++ {
		widths := map[string][]int{} // by the features that they lack
		for _, h := range homes {
			if h.Bank == bank && s.met[h.Requires] {
				widths[""] = append(widths[""], h.Bits)
			}
		}
		given := slices.Clone(widths[""])
		for _, h := range homes {
			if needs := s.mach.Describe(s.table.Requirements[h.Requires]); h.Bank == bank && !slices.Contains(given, h.Bits) {
				widths[needs], given = append(widths[needs], h.Bits), append(given, h.Bits)
			}
		}
		for _, needs := range slices.Sorted(maps.Keys(widths)) {
			if text := diag.Runs(slices.Compact(slices.Sorted(slices.Values(widths[needs])))) + " bits in " + s.mach.Banks[bank].Name; needs == "" {
				now = append(now, text)
			} else {
				later = append(later, text+" with "+needs)
			}
		}
	}
	if len(now)+len(later) == 0 {
		return fmt.Sprintf("%s has no rule that takes a plain %s like this one", s.mach.Name, name)
	}
	return fmt.Sprintf("%s has rules for %s, some under conditions, at %s", s.mach.Name, name, strings.Join(append(now, later...), "; "))
}

// noClass explains a register that no class holds.
func (s *Selector) noClass(id mir.InstrID, r mir.Reg) error {
	f := s.f
	reg := &f.Regs[r]
	if reg.Bank == 0 {
		return f.Errorf(id, "%s is %s, which no bank of %s holds", f.RegName(r), reg.Type, s.mach.Name)
	}
	return f.Errorf(id, "%s is %d bits wide, but bank %s, of %d bits, has no class for it%s", f.RegName(r), reg.Type.Bits(),
		s.mach.Banks[reg.Bank].Name, bankfit.Bits(s.mach, reg.Bank, &f.Features), s.lacking(reg.Bank, reg.Type.Bits()))
}

// lacking names the features with which a bank would hold a width.
func (s *Selector) lacking(bank mir.BankID, bits int) string {
	if class := s.mach.DefaultClass(bank, bits, nil); class != 0 && !s.mach.Classes[class].Requires.MetBy(&s.f.Features) {
		return " without " + s.mach.Describe(s.mach.Classes[class].Requires)
	}
	return ""
}
