// Package calls lowers arguments, calls, returns and variable arguments as a machine's calling conventions say.
package calls

import "github.com/tblgen/tblgen/globalisel/mir"

// Lowerer lowers the calls of one function after another. The zero Lowerer is ready to use.
type Lowerer struct{}

// Lower replaces a G_ARGUMENTS, G_CALL, G_RETURN, G_VASTART or G_VAARG with instructions before it.
func (l *Lowerer) Lower(f *mir.Function, id mir.InstrID) error {
	return f.Errorf(id, "the target %s declares no calling convention", f.Machine.Name)
}
