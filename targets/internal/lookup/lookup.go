// Package lookup finds by name the instructions and registers of a machine that its back end cannot do without.
package lookup

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Names looks names up, and keeps the first that is missing as an error.
type Names struct {
	Machine *mir.Machine
	Err     error
}

// Op returns an instruction.
func (n *Names) Op(name string) mir.Opcode {
	op := n.Machine.Opcode(name)
	if op == 0 {
		n.Lack("instruction " + name)
	}
	return op
}

// Reg returns a register.
func (n *Names) Reg(name string) mir.PhysReg {
	r, ok := n.Machine.Register(name)
	if !ok {
		n.Lack("register " + name)
	}
	return r
}

// Lack notes something that is missing.
func (n *Names) Lack(what string) {
	if n.Err == nil {
		n.Err = fmt.Errorf("the back end %s needs the %s, which target %s lacks", n.Machine.Backend, what, n.Machine.Name)
	}
}
