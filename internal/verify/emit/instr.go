package emit

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/compiled"
	"github.com/tblgen/tblgen/internal/semantics"
	"github.com/tblgen/tblgen/internal/symbolic"
	"github.com/tblgen/tblgen/internal/verify/instance"
)

// Target is what the actions of all of a program's rules share. It is safe for concurrent use.
type Target struct{ program *compiled.Program }

// NewTarget returns the Target of a program.
func NewTarget(p *compiled.Program) *Target { return &Target{p} }

// Options returns how the instances that Refine takes must be made, but for the prover.
func (t *Target) Options() instance.Options { return instance.Options{Program: t.program} }

// Abstract reports whether each alternative of a fragment is proved by itself, and not in each rule that calls it.
func (t *Target) Abstract(*compiled.Fragment) bool { return false }

type flags struct{}

func (m *machine) emit(op mir.Opcode, _ uint32, _ []uint32, _ int) {
	semantics.Refuse("the meaning of %s is not known", m.Machine.OpName(op))
}

func (m *machine) expand(frame uint8, temps int) {
	m.run(m.in.Called(frame).Candidate.Actions, frame, temps)
}

func (m *machine) physical(r mir.PhysReg) semantics.Value {
	return m.Scalar(m.Choose(m.Machine.Registers[r].Bits))
}

func (m *machine) yielded(f *compiled.Fragment, _ []operand) semantics.Value {
	semantics.Refuse("the meaning of %s is not known", f.Name)
	return semantics.Value{}
}

func (m *machine) evaluator() *symbolic.Evaluator {
	return any(m.in).(interface {
		Evaluator(uint8) *symbolic.Evaluator
	}).Evaluator(m.frame)
}
