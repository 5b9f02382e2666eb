// Package trace is how the generator, which knows the rules, watches the runtime, which knows only their
// table. Explanations run the runtime's own checks, so they cannot differ from what it does.
package trace

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// Observe has a selector watched. It then goes on after an instruction that no rule selects, and returns the first such
// error at the end. Package globalisel sets this, and so keeps it out of its API.
var Observe func(Selector, Observer)

// Find returns, in their order in f, the instructions that some rule of a selector's target matches. It changes nothing.
// Package globalisel sets it.
var Find func(s Selector, f *mir.Function) ([]mir.InstrID, error)

// Selector is a *globalisel.Selector, which this package cannot name.
type Selector interface{ Select(*mir.Function) error }

// Observer is told of each decision before it is carried out.
type Observer interface {
	// Mapping gives the mappings that an instruction could take.
	Mapping(id mir.InstrID, choices []Choice)
	// Selecting gives the address of the Accept that an instruction reaches, or 0. The engine's match is as
	// that left it.
	Selecting(e Engine, id mir.InstrID, accept uint32)
}

// Choice is one mapping of an instruction.
type Choice struct {
	*table.Mapping
	Repairs int // the cost of the copies that it needs
	Saves   int // the cost of the copies that it spares the users of its results
	Taken   bool
}

// Engine is the runtime, in the middle of selecting one instruction.
type Engine interface {
	// Match returns the state of matching, which an observer may change.
	Match() *table.Match
	// Accepts runs code from address 1, with the slots from frame on, and reports whether it accepts.
	Accepts(code []uint32, frame uint8) bool
	// Ordered reports whether an instruction must stay in order with loads.
	Ordered(id mir.InstrID) bool
	// Destroys returns a live flags register that a rule would write, or 0.
	Destroys(rule uint32) mir.PhysReg
}
