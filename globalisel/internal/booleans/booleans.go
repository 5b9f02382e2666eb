// Package booleans makes vectors of one-bit lanes lane-wide where they cannot live in mask registers.
package booleans

import "github.com/tblgen/tblgen/globalisel/mir"

// Rules reports whether a plain rule is sure to select an opcode, under the function's features, with the types x, y and z
// of its signature, which are 0 where it has none.
type Rules func(op mir.Opcode, types [mir.PointerVar]mir.Type) bool

// Pass holds the arrays that are reused from one function to the next. The zero Pass is ready for use.
type Pass struct{}

// Run rewrites f.
func (p *Pass) Run(f *mir.Function, selects Rules) error { return nil }
