package mir

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// MaxFeatures is how many features a target can have.
const MaxFeatures = 512

// Feature is something that only some of a target's CPUs have.
type Feature struct {
	Name    string
	Implies []uint16 // all of them, at every depth
}

// CPU is a named set of features.
type CPU struct {
	Name     string
	Features []uint16 // with all that they imply
}

// FeatureSet is a set of indices into Machine.Features.
type FeatureSet [MaxFeatures / 64]uint64

// Has reports whether s holds a feature.
func (s *FeatureSet) Has(feature uint16) bool { return s[feature/64]>>(feature%64)&1 != 0 }

func (s *FeatureSet) add(features ...uint16) {
	for _, f := range features {
		s[f/64] |= 1 << (f % 64)
	}
}

// Requirement is a condition on features.
type Requirement struct{ All, None []uint16 }

// MetBy reports whether s has all of r.All and none of r.None.
func (r *Requirement) MetBy(s *FeatureSet) bool {
	for _, f := range r.All {
		if !s.Has(f) {
			return false
		}
	}
	return !slices.ContainsFunc(r.None, s.Has)
}

// Describe returns r as a list such as "+bmi,-avx".
func (m *Machine) Describe(r Requirement) string {
	var words []string
	for _, f := range r.All {
		words = append(words, "+"+m.Features[f].Name)
	}
	for _, f := range r.None {
		words = append(words, "-"+m.Features[f].Name)
	}
	return strings.Join(words, ",")
}

// CPU returns the features of a CPU.
func (m *Machine) CPU(name string) (FeatureSet, error) {
	var s FeatureSet
	var names []string
	for _, c := range m.CPUs {
		if c.Name == name {
			s.add(c.Features...)
			return s, nil
		}
		names = append(names, c.Name)
	}
	return s, fmt.Errorf("%s has no CPU %q%s", m.Name, name, diag.Suggest(name, slices.Values(names)))
}

// Apply changes s by a list such as "+bmi,-avx", from left to right. Adding a feature adds those that it
// implies, and removing one removes those that imply it. Entries that the machine does not know are
// passed over, and the first of them is returned as an error.
func (m *Machine) Apply(s *FeatureSet, list string) error {
	var first error
	known := m.index().features
	for word := range strings.SplitSeq(list, ",") {
		if word = strings.TrimSpace(word); word == "" {
			continue
		}
		name := strings.TrimLeft(word, "+-")
		switch i, ok := known[name]; {
		case !ok && first == nil:
			first = fmt.Errorf("%s has no feature %q%s", m.Name, name, diag.Suggest(name, maps.Keys(known)))
		case !ok:
		case word[0] == '-':
			for j, f := range m.Features {
				if j == i || slices.Contains(f.Implies, uint16(i)) {
					s[j/64] &^= 1 << (j % 64)
				}
			}
		default:
			s.add(uint16(i))
			s.add(m.Features[i].Implies...)
		}
	}
	return first
}
