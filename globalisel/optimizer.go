package globalisel

import (
	"errors"
	"iter"
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/sccp"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// Optimizer rewrites generic MIR by the combines of some targets, one function at a time. It reuses its arrays,
// and belongs to one goroutine.
type Optimizer struct {
	// FoldConstants has Combine replace each instruction whose operands are all constants by its value, and fold chains of shuffles.
	FoldConstants bool
	// Quick gives up the last few rewrites for speed, as package compile does, and is for running Propagate just after Combine.
	// Combine may then end while a combine still matches, and Propagate relies on what Combine has done.
	Quick bool

	target      *Selector                   // or nil
	homes       map[mir.Opcode][]table.Home // of the target, as far as they have been asked for
	sets        []*ruleSet
	transitions [][]transition // by opcode
	f           *mir.Function
	props       mir.PropTable

	combiner
	rewriter
	sccp sccp.Pass

	legalized bool // only shuffles are folded, and only into what is legal
	tracer    *shuffle.Tracer
	prices    *pricer
}

// ruleSet is the combines of one table, with the state of its automaton.
type ruleSet struct {
	*Selector
	classes  []uint16 // by register
	combined []int
}

// NewOptimizer returns an optimizer that tries the combines of each of rules in turn. Those that bring in an
// opcode that not every target has fire only if target, which may be nil, selects it.
func NewOptimizer(target *Target, rules ...*Target) *Optimizer {
	o := new(Optimizer)
	if target != nil {
		o.target, o.homes = NewSelector(target), map[mir.Opcode][]table.Home{}
	}
	for _, t := range rules {
		if len(t.table.Transitions) > 0 {
			set := &ruleSet{Selector: newMatcher(t), combined: make([]int, len(t.table.Combines))}
			o.sets = append(o.sets, set)
			o.addTransitions(set)
		}
	}
	return o
}

// Fired yields the name of each combine that has fired in Combine, and how often.
func (o *Optimizer) Fired() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, set := range o.sets {
			for i, n := range set.combined {
				if n > 0 && !yield(set.table.Combines[i].Name, n) {
					return
				}
			}
		}
	}
}

func (o *Optimizer) begin(f *mir.Function) (err error) {
	if f.Mapped || f.Selected {
		return errors.New("function " + f.Name + " already has banks, and only generic MIR without them can be optimized")
	}
	o.f, o.props = f, f.Machine.Props()
	if o.target != nil {
		err = o.target.begin(f)
	}
	for _, set := range o.sets {
		if len(set.mach.Generic)+len(set.mach.Features) == 0 && checkVersion(set.table) == nil { // its rules mean the same on any machine
			set.f, set.match.Func, set.met = f, f, append(set.met[:0], true)
		} else if err == nil {
			err = set.begin(f)
		}
	}
	return err
}

// allowed runs the last checks of a combine. It returns the address of its first action, or 0 if it is passed over.
func (o *Optimizer) allowed(set *ruleSet, pc uint32) uint32 {
	for set.match.Frame = 0; ; {
		switch w := set.code[pc]; bytecode.Op(w) {
		case bytecode.Allows:
			if need := mir.Flags(set.code[pc+1]); o.f.Instrs[set.match.Slots[uint8(w>>8)].Instr].Flags&need != need {
				return 0
			}
			pc += 2
		case bytecode.Selects:
			if o.target == nil || !o.selects(mir.Opcode(w>>16), set.typeAt(pc+1)) {
				return 0
			}
			pc += 3
		default:
			return pc
		}
	}
}

// selects reports whether the target has a rule for an opcode with a value of some type.
func (o *Optimizer) selects(op mir.Opcode, t mir.Type) bool {
	homes, known := o.homes[op]
	if !known {
		for _, h := range o.target.table.Homes {
			if h.Op == op {
				homes = append(homes, h)
			}
		}
		o.homes[op] = homes
	}
	return slices.ContainsFunc(homes, func(h table.Home) bool {
		return h.Bits == t.Bits() && h.Vector == t.IsVector() && o.target.met[h.Requires]
	})
}

// typeAt returns the type that the code has at an address.
func (s *Selector) typeAt(pc uint32) mir.Type {
	switch like := s.code[pc+1]; {
	case s.code[pc] != 0:
		return mir.Type(wide(s.code, pc))
	case like&bytecode.LanesOfRoot != 0:
		return mir.Vector(s.f.Regs[s.match.Operand(0).Index].Type.Lanes(), mir.Scalar(int(like&^bytecode.LanesOfRoot)))
	default:
		return s.f.Regs[s.match.Operand(table.Ref(like)).Index].Type
	}
}

// pushed returns what a PushOperand, PushImm, PushValue or PushMask pushes, and the address that follows it.
func (set *ruleSet) pushed(pc uint32) (mir.Operand, uint32) {
	switch w := set.code[pc]; bytecode.Op(w) {
	case bytecode.PushImm:
		return mir.Imm(wide(set.code, pc+1)), pc + 3
	case bytecode.PushValue:
		return mir.Imm(set.table.Values[set.code[pc+1]](&set.match)), pc + 2
	case bytecode.PushMask:
		return set.maskAt(pc + 1), pc + 2
	default:
		o := *set.match.Operand(table.Ref(w >> 16))
		o.Flags = 0
		return o, pc + 1
	}
}
