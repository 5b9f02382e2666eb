package globalisel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bankfit"
)

// partialMapping puts a run of a value's bits into one register of a bank.
type partialMapping struct {
	start, maskSize int
	bank            mir.BankID
}

// valueMapping says where all of a value lives, from its lowest bit up. Its parts cover the value with no
// gap or overlap, and each fits its bank.
type valueMapping []partialMapping

// remarkOn says that an instruction handles one of the equal parts of a register, whose type is t.
func (s *Selector) remarkOn(id mir.InstrID, whole mir.Reg, t mir.Type, p partialMapping) {
	s.f.Remarks = append(s.f.Remarks, mir.Remark{Instr: id, Text: fmt.Sprintf("part %d of %s(%s): start %d, mask size %d, bank %s",
		p.start/p.maskSize, s.f.RegName(whole), t, p.start, p.maskSize, s.mach.Banks[p.bank].Name)})
}

// homeBanks returns the banks in which some rule selects an opcode, on vectors or on scalars, under the function's features. A copy
// is at home in all.
func (s *Selector) homeBanks(op mir.Opcode, vector bool) []mir.BankID {
	var banks []mir.BankID
	for bank := mir.BankID(1); int(bank) < s.banks; bank++ {
		home := op == mir.Copy
		for _, h := range s.table.Homes {
			home = home || h.Op == op && h.Vector == vector && h.Bank == bank && s.met[h.Requires]
		}
		if home {
			banks = append(banks, bank)
		}
	}
	return banks
}

// partsOf returns the mapping of a value over the fewest equal parts in one of the given banks that is
// too small for all of it, or nil.
func (s *Selector) partsOf(t mir.Type, banks []mir.BankID) valueMapping {
	features := &s.f.Features
	for n := 2; n <= bankfit.MaxParts; n++ {
		for _, bank := range banks {
			size := t.Bits() / n
			if !bankfit.Splits(s.mach, bank, t.Bits(), n, features) {
				continue
			}
			v := make(valueMapping, n)
			for i := range v {
				v[i] = partialMapping{i * size, size, bank}
			}
			return v
		}
	}
	return nil
}

// checkWidths reports an instruction without a mapping that has an operand too wide for its banks.
func (s *Selector) checkWidths() error {
	f := s.f
	var artifact error // a merge is at fault only if its user is not
	for i := len(s.unmapped) - 1; i >= 0; i-- {
		id := s.unmapped[i]
		op := f.Instrs[id].Op
		banks := s.homeBanks(op, onVectors(f, id))
		for n, o := range f.Ops(id) {
			if o.Kind != mir.KindReg {
				continue
			}
			t := f.Regs[o.Index].Type
			tooWide := len(banks) > 0 && !t.IsVector()
			if s.defaultBank(t) == 0 {
				banks, tooWide = s.orAllBanks(banks), true
			}
			var sizes []string
			for _, bank := range banks {
				size := bankfit.Bits(s.mach, bank, &f.Features)
				tooWide = tooWide && size < t.Bits()
				sizes = append(sizes, fmt.Sprintf("bank %s holds %d%s", s.mach.Banks[bank].Name, size, s.lacking(bank, t.Bits())))
			}
			if !tooWide {
				continue
			}
			what, pieces := f.OpName(op), s.props.Of(op)&mir.Pieces != 0
			if pieces && artifact != nil {
				break
			}
			if user := s.physicalUser(o.Reg()); pieces && user != 0 {
				id, n, what = user, 1, "a copy to a physical register"
			}
			err := f.Errorf(id, "operand %d, %s, is %d bits wide, but %s, and %s cannot be split",
				n, f.RegName(o.Reg()), t.Bits(), strings.Join(sizes, " and "), what)
			if !pieces {
				return err
			}
			artifact = err
			break
		}
	}
	return artifact
}

func (s *Selector) orAllBanks(banks []mir.BankID) []mir.BankID {
	if len(banks) == 0 {
		return s.homeBanks(mir.Copy, false)
	}
	return banks
}

// physicalUser returns a copy of r to a physical register, or 0.
func (s *Selector) physicalUser(r mir.Reg) mir.InstrID {
	for i := range s.f.Instrs {
		id := mir.InstrID(i)
		if in, ops := &s.f.Instrs[id], s.f.Ops(id); in.Op == mir.Copy && in.Block != 0 && ops[0].Kind == mir.KindPhys && ops[1] == r.Use() {
			return id
		}
	}
	return 0
}

// onVectors reports whether any operand of an instruction is a vector.
func onVectors(f *mir.Function, id mir.InstrID) bool {
	return slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool { return f.Regs[o.Reg()].Type.IsVector() })
}
