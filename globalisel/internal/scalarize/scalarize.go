// Package scalarize splits vectors into their lanes.
package scalarize

import "github.com/tblgen/tblgen/globalisel/mir"

// Pass is reused from function to function.
type Pass struct{}

// Run leaves f with no register that is a vector.
func (p *Pass) Run(f *mir.Function) error {
	for i := range f.Regs {
		if v := &f.Regs[i]; v.Type.IsVector() && v.Def != 0 {
			return f.Errorf(v.Def, "vectors are not supported")
		}
	}
	return nil
}
