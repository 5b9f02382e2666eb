// Package calls lowers arguments, calls, returns and variable arguments as a machine's calling conventions say.
//
// Each list of values is first given its places, and then moved there or from there. Physical registers are live
// only in an unbroken run of COPYs next to the call, the return or the start of the function: all that converts,
// loads or stores, and so might be legalized into another call, stays outside that run.
package calls

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Lowerer lowers the calls of one function after another. The zero Lowerer is ready to use.
type Lowerer struct {
	c             cursor.Cursor
	f             *mir.Function
	convention    *mir.Convention // of the instruction that is being lowered
	word, pointer mir.Type

	arguments, results list
	returning          list // of the return after a call that may become a jump
	own                ownArguments
	outgoing           mir.Operand // the one stack object of all the function's calls
	orphans            []mir.InstrID
}

// Lower replaces a G_ARGUMENTS, G_CALL, G_RETURN, G_VASTART or G_VAARG with COPYs, the target's call or return, and
// generic instructions that may not be legal yet. A function's G_ARGUMENTS must be lowered first.
//
// Two things happen elsewhere than at id: a call that becomes a jump takes the G_RETURN after it along, and
// G_ARGUMENTS gives each G_RETURN the pointer to the result, if that needs it.
func (l *Lowerer) Lower(f *mir.Function, id mir.InstrID) error {
	m := f.Machine
	if len(m.Conventions) == 0 {
		return f.Errorf(id, "the target %s declares no calling convention", m.Name)
	}
	l.c, l.f, l.convention = cursor.Before(f, id), f, &m.Conventions[f.Convention]
	l.word, l.pointer = mir.Scalar(m.PointerBits), mir.Pointer(0, m.PointerBits)
	var err error
	switch op := f.Instrs[id].Op; op {
	case mir.GArguments:
		err = l.lowerArguments(id)
	case mir.GCall:
		err = l.lowerCall(id)
	case mir.GReturn:
		err = l.lowerReturn(id)
	case mir.GVastart:
		err = l.lowerVaStart(id)
	case mir.GVaarg:
		err = l.lowerVaArg(id)
	default:
		err = f.Errorf(id, "%s has nothing to do with a calling convention", f.OpName(op))
	}
	if err == nil {
		l.remove(id)
	}
	return err
}

func (l *Lowerer) remove(id mir.InstrID) { l.orphans = l.f.Remove(id, l.orphans[:0]) }

// describe returns the Call that the i'th operand of an instruction names, once it is sure that n Args are there.
func (l *Lowerer) describe(id mir.InstrID, i, n int) (mir.Call, error) {
	f := l.f
	if ops := f.Ops(id); i < len(ops) && n >= 0 && ops[i].Kind == mir.KindImm && uint64(ops[i].Imm) < uint64(len(f.Calls)) {
		if call := f.Calls[ops[i].Imm]; int(call.First)+n <= len(f.Args) {
			return call, nil
		}
	}
	return mir.Call{}, f.Errorf(id, "nothing says how the values of this %s are passed", f.OpName(f.Instrs[id].Op))
}

// choose makes the convention that serves a name of LLVM IR the present one, and returns its index.
func (l *Lowerer) choose(id mir.InstrID, name string) (int, error) {
	m := l.f.Machine
	for i := range m.Conventions {
		if name == "" || slices.Contains(m.Conventions[i].Serves, name) {
			l.convention = &m.Conventions[i]
			return i, nil
		}
	}
	return 0, l.f.Errorf(id, "the calling convention %s is not supported on %s", name, m.Name)
}

// collect makes a list of the values among an instruction's operands, of which f.Args speaks from first on.
func (l *Lowerer) collect(id mir.InstrID, to *list, operands []mir.Operand, first uint32) error {
	f := l.f
	to.values = to.values[:0]
	for i := range operands {
		r, arg := operands[i].Reg(), &f.Args[int(first)+i]
		t := f.Regs[r].Type
		if t == 0 || t.IsVector() && arg.Flags&mir.FloatArg == 0 || arg.Flags&(mir.ByValue|mir.StructReturn) != 0 && !t.IsPointer() {
			return f.Errorf(id, "a value of type %s cannot be passed in this way", t)
		}
		if arg.Flags&mir.FloatArg != 0 && l.hasNoPlace(t) {
			return f.Errorf(id, "a float or vector of %d bits cannot be passed: this function's CPU features exclude the registers for it", t.Bits())
		}
		to.values = append(to.values, value{})
		v := &to.values[len(to.values)-1]
		v.Arg, v.reg, v.t = *arg, r, t
	}
	return nil
}

// implicitly appends the registers of a list to the operands of the instruction that is being made.
func (l *Lowerer) implicitly(values *list, flags mir.OperandFlags) {
	for i := range values.parts {
		switch p := &values.parts[i]; {
		case p.phys == 0:
		case p.carrier == 0:
			l.c.AddPhys(p.phys, flags|mir.Implicit|mir.Dead)
		default:
			l.c.AddPhys(p.phys, flags|mir.Implicit)
		}
	}
}

// finish adds a target instruction whose other operands have been appended from first on.
func (l *Lowerer) finish(op mir.Opcode, first int) {
	f := l.f
	d := f.Machine.Desc(op)
	for _, r := range d.Uses {
		l.c.AddPhys(r, mir.Implicit)
	}
	for _, r := range d.Defs {
		l.c.AddPhys(r, mir.Implicit|mir.Def|mir.Dead)
	}
	f.Instrs[l.c.Close(op, 0, first)].Flags = d.Flags
	f.Frame |= d.Frame
}

func (l *Lowerer) address(object mir.Operand) mir.Reg {
	return l.c.Value(mir.GFrameIndex, l.pointer, object)
}

func (l *Lowerer) wordBytes() int { return l.word.Bits() / 8 }
