// Package expand replaces generic instructions with simpler ones, where that takes more than a pattern can say.
package expand

import "github.com/tblgen/tblgen/globalisel/mir"

// Expand puts instructions that define the results of id before it, and removes it. If it has no expansion for id, it
// changes nothing and returns false. legal reports whether the target can select an opcode whose first type is t.
func Expand(f *mir.Function, id mir.InstrID, legal func(op mir.Opcode, t mir.Type) bool) bool {
	return false
}
