// Package bankfit says how wide a bank is, and how a value that is wider can be split to live there.
package bankfit

import "github.com/tblgen/tblgen/globalisel/mir"

// Bits returns the width of a bank's widest class, with features as for Machine.DefaultClass.
func Bits(m *mir.Machine, bank mir.BankID, features *mir.FeatureSet) int {
	bits := 0
	for _, id := range m.Banks[bank].Classes {
		if c := &m.Classes[id]; features == nil || c.Requires.MetBy(features) {
			bits = max(bits, c.Bits)
		}
	}
	return bits
}

// MaxParts is how many parts a value can be split into.
const MaxParts = 64

// Splits reports whether a value that is too wide for a bank can live there as n equal parts, with features
// as for Machine.DefaultClass. None can in a bank of masks.
func Splits(m *mir.Machine, bank mir.BankID, bits, n int, features *mir.FeatureSet) bool {
	if bits%(8*n) != 0 || Bits(m, bank, features) >= bits {
		return false
	}
	class := m.DefaultClass(bank, bits/n, features)
	return class != 0 && !m.Classes[class].Masks
}
