// Package instance goes through the instances of a candidate: every shape of MIR that passes its checks. In an instance the
// opcodes, types, predicates and orderings are fixed, and the inputs and constants are variables.
//
// Whatever passes the checks must be some instance with some values of its variables, or differ from one only where a comment here
// says why that cannot matter, or have a type that types.go leaves out. Where that cannot be had, Coverage says so.
package instance

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// Options are what all the instances of a program share. They belong to one goroutine, as the Prover does.
type Options struct {
	Program *compiled.Program
	Prover  *smt.Prover
	// Other is that of the source.
	Other func(s *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool)
	// Abstract, if it is set, reports whether a fragment with an emit is proved apart. A call of it then takes any value.
	Abstract func(*compiled.Fragment) bool
	// Truth, if it is set, reports whether such a fragment is proved to match only scalars that are 0 or 1.
	Truth func(*compiled.Fragment) bool
	// Signature, if it is set, reports whether an intrinsic exists with some types of results and of the operands after its name.
	// An immediate has no type.
	Signature func(name string, results, operands []mir.Type) bool
}

// Coverage says how far the instances that were visited stand for all that a rule matches.
type Coverage struct {
	Instances int
	// Incomplete, if it is not empty, is why some were left out. The rule is then at best tested.
	Incomplete string
	// Refused, if it is not empty, is why some have no meaning, or what visit refused. The rule is then not checked.
	Refused string
	// Unsatisfiable says that the conditions cannot be met at any type that is tried, and not because those are too few.
	Unsatisfiable bool
}

// Instance is one shape of MIR that a candidate matches, once the source has run. It is valid until visit returns.
type Instance struct {
	*semantics.World
	Candidate *compiled.Candidate
	// Func holds the matched instructions. Its constants, offsets and masks are only placeholders for the terms here.
	// A result of the root has no uses only if the checks say so.
	Func *mir.Function
	// Match has its slots as the checks leave them, with Frame 0. The root is in slot 0, unless the rule is a fragment's alternative.
	Match  *table.Match
	Source *semantics.Side
	// Results are those of the root, or the one value that a fragment is called on.
	Results []semantics.Value
	// Inputs are the values that the source reads and does not compute, for a counterexample.
	Inputs []Input

	*search
	shape    *shape
	wheels   *odometer
	block    mir.BlockID
	visiting bool // the source has run
	poison   bool // inputs can be poison

	regs         map[*value]mir.Reg
	ids          map[*node]mir.InstrID
	order        []*node           // the instructions that are to run, each after those that it reads
	at           map[uint32]*value // by index in Func.Operands
	registers    map[mir.Reg]semantics.Value
	operands     map[*value]semantics.Operand // those that are no registers
	placeholders map[*value]mir.Operand       // and what Func has for them
	numbers      map[subject]*term.Term       // the facts that meet their checks by the way in which they were made
	facts        map[subject]*term.Term       // the other facts that are variables
	vectors      map[mir.Reg]*symbolic.List
	masks        map[*value]matchedMask
	fixed        map[*term.Term]int64
	later        []func() // what can be assumed only once the source has run
	names        map[string]bool
}

// Input is a register that nothing in the pattern defines, a constant or an immediate.
type Input struct {
	Name string
	semantics.Value
}

// Call is a fragment that has matched.
type Call struct {
	Fragment  *compiled.Fragment
	Candidate *compiled.Candidate // nil if the fragment is abstract; the value that it was called on is operand 0 of its slot
	// Truth is that value as one bit, if it can only be 0 or 1.
	Truth *term.Term
}

// Choose returns a number below n. There is an instance for each.
func (in *Instance) Choose(n int) int { return in.wheels.choose(n) }

// Index returns where a matched operand is in Func.Operands, for the rule or fragment whose slots start at frame.
func (in *Instance) Index(frame uint8, r table.Ref) uint32 {
	return in.Match.Slots[frame+uint8(r>>8)].Base + uint32(uint8(r))
}

// Operand returns the value of a matched operand, for the rule or fragment whose slots start at frame. An immediate has 64 bits,
// the operand of a constant has its width, and a global has its offset added.
func (in *Instance) Operand(frame uint8, r table.Ref) semantics.Operand {
	return in.OperandAt(in.Index(frame, r))
}

// OperandAt is Operand for an index in Func.Operands.
func (in *Instance) OperandAt(index uint32) semantics.Operand {
	if r := in.Func.Operands[index].Reg(); r != 0 {
		return semantics.Operand{Value: in.Register(r)}
	}
	return in.operands[in.at[index]]
}

// Register returns the value of a register of Func.
func (in *Instance) Register(r mir.Reg) semantics.Value {
	for v, of := range in.regs {
		if in.visiting && of == r {
			v.class.read = true
		}
	}
	return in.registers[r]
}

// Called returns the fragment whose slots start at a slot, which counts from the rule's first.
func (in *Instance) Called(slot uint8) Call {
	call := in.shape.calls[slot]
	if call.Candidate == nil && in.shape.yieldsTruth(call.Fragment) {
		call.Truth = in.Bit(in.registers[in.regs[in.shape.value(slot, 0)]].Lanes[0].Bits, 0)
	}
	return call
}

// String describes the shape, as a pattern with all its types.
func (in *Instance) String() string {
	if in.shape.root.op == 0 {
		return in.describe(in.shape.root.operand(0))
	}
	return in.describeNode(in.shape.root)
}

func (in *Instance) describe(v *value) string {
	switch {
	case v.kind == mir.KindReg && v.def != nil && in.vectors[in.regs[v]] == nil && !v.def.is(mir.GConstant, mir.GFconstant):
		return in.describeNode(v.def.find())
	case v.kind == mir.KindReg:
		return typeName(v.typ()) + ":" + v.label()
	case v.kind == mir.KindIntPred || v.kind == mir.KindFloatPred:
		return in.operands[v].Pred.String()
	case v.kind == mir.KindMask && !in.HasAnyMask():
		return fmt.Sprint(v.label(), " = ", in.drawn[v].Entries)
	case v.kind == mir.KindIntrinsic:
		return v.intrinsic
	}
	return v.label()
}

func (in *Instance) describeNode(n *node) string {
	text := "(" + strings.ToLower(strings.TrimPrefix(n.sig.Name, "G_"))
	var parts []string
	for i := range n.operands {
		if i < n.defs {
			text += ":" + typeName(n.operand(i).typ())
		} else {
			parts = append(parts, " "+in.describe(n.operand(i)))
		}
	}
	if text += strings.Join(parts, ","); n.open {
		text += " ..."
	}
	instr := &in.Func.Instrs[in.ids[n]]
	notes := instr.Flags.Names()
	if m := &in.Func.Mems[instr.Mem]; instr.NumMems > 0 {
		if notes = append(notes, fmt.Sprint(m.Bits, " bits")); m.Ordering != mir.NotAtomic {
			notes = append(notes, m.Ordering.String())
		}
		if m.Flags&mir.MemVolatile != 0 {
			notes = append(notes, "volatile")
		}
	}
	if len(notes) > 0 {
		text += " [" + strings.Join(notes, ", ") + "]"
	}
	return text + ")"
}

// typeName returns a type as patterns write it.
func typeName(t mir.Type) string {
	if t.IsVector() {
		return fmt.Sprintf("v%d%s", t.Lanes(), t.Elem())
	}
	return t.String()
}
