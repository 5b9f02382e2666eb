package globalisel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// maxDecompositions is how many rules in a row can each emit the generic instruction that the next selects.
const maxDecompositions = 12

// origin is the rule that emitted a generic instruction, in the place of parent.
type origin struct {
	rule   *table.Rule
	parent mir.InstrID
	depth  int
}

// actOnVectors takes a step that makes a vector or a generic instruction.
func (s *Selector) actOnVectors(st *step, cells []mir.Operand) {
	switch st.op {
	case bytecode.PushMask:
		cells[0] = s.maskAt(st.pc)
	case bytecode.PoolList:
		cells[0] = s.poolList(shuffle.ListAt(&s.match, cells[0].Imm), int(st.b))
	case bytecode.Hold:
		whole := s.typeAt(st.pc)
		build := func(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
			bank := mir.BankID(st.b)
			if !t.IsVector() && whole.IsVector() {
				bank = 1
			}
			r := s.f.NewReg(t, bank, 0)
			s.insertGeneric(op, 1, append([]mir.Operand{r.Def()}, operands...))
			return r
		}
		if st.a == 1 {
			cells[0] = constantVector(whole, shuffle.ListAt(&s.match, cells[0].Imm), build).Use()
		} else {
			cells[0] = splat(whole, cells[0], build).Use()
		}
	case bytecode.Cast:
		s.retype(&cells[0], s.typeAt(st.pc), mir.BankID(st.b))
	case bytecode.Generic:
		s.emitGeneric(mir.Opcode(st.b), int(st.a), st.pc, cells)
	default:
		panic("globalisel: the table has a check among its actions")
	}
}

// retype makes o a register of a type and a bank, by a copy if need be. Bank 0 is the one that it has.
func (s *Selector) retype(o *mir.Operand, t mir.Type, bank mir.BankID) {
	reg := s.f.Regs[o.Reg()]
	if bank == 0 {
		bank = reg.Bank
	}
	if reg.Type != t || reg.Bank != bank {
		r := s.f.NewReg(t, bank, 0)
		s.insert(s.root, s.root, mir.Copy, r.Def(), *o)
		*o = r.Use()
	}
}

// emitGeneric runs a Generic whose words start at pc. Its first cells get its results, and the others hold its operands.
func (s *Selector) emitGeneric(op mir.Opcode, results int, pc uint32, cells []mir.Operand) {
	f, operands := s.f, cells[results:]
	t := s.typeAt(pc + 2)
	if op == mir.GShuffleVector {
		if lanes := int(operands[2].Imm); lanes != t.Lanes() {
			t = mir.Vector(lanes, mir.Scalar(t.Bits()/lanes))
		}
	}
	if op == mir.GIcmp || op == mir.GFcmp {
		operands[0] = mir.Predicate(operands[0].Imm).Operand()
	}
	if bytecode.TakesParts(op) {
		s.cutLike(t.Elem(), operands)
	}
	for i := range uint32(results) {
		dest := s.code[pc+1+3*i]
		bank := mir.BankID(dest >> 16)
		var r mir.Reg
		if bytecode.Dest(dest) == bytecode.ToRoot {
			r = f.Ops(s.root)[uint8(dest>>8)].Reg()
		}
		if i > 0 {
			t = s.typeAt(pc + 2 + 3*i)
		}
		if f.Regs[r].Type != t || f.Regs[r].Bank != bank {
			near := f.NewReg(t, bank, 0)
			if r != 0 {
				s.results = append(s.results, result{r, near.Use()})
			}
			r = near
		}
		cells[i] = r.Def()
	}
	s.insertGeneric(op, results, cells)
	for i := range results {
		cells[i].Flags = 0
	}
	s.copyResults(s.root)
}

// cutLike gives each register among some operands lanes of a type.
func (s *Selector) cutLike(lane mir.Type, operands []mir.Operand) {
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindReg {
			reg := &s.f.Regs[o.Index]
			bits := cmp.Or(reg.Type.Bits(), s.mach.Classes[reg.Class].Bits)
			if bits == lane.Bits() {
				s.retype(o, lane, 0)
			} else {
				s.retype(o, mir.Vector(bits/lane.Bits(), lane), 0)
			}
		}
	}
}

// insertGeneric adds a generic instruction before the root, for the walk to come back to.
func (s *Selector) insertGeneric(op mir.Opcode, results int, operands []mir.Operand) {
	f := s.f
	id := s.insertAt(s.root, f.Instrs[s.root].Block, s.root, op, results, operands...)
	if s.origins == nil {
		s.origins = map[mir.InstrID]origin{}
	}
	s.generic, s.origins[id] = id, origin{&s.table.Rules[s.rule], s.root, s.origins[s.root].depth + 1}
	s.inheritEpoch(id)
}

// tooDeep names the rules that led to an instruction.
func (s *Selector) tooDeep(id mir.InstrID) error {
	var places []string
	for o, ok := s.origins[id]; ok; o, ok = s.origins[o.parent] {
		places = append(places, fmt.Sprintf("%s (%s)", o.rule.Name, o.rule.Source))
	}
	slices.Sort(places)
	err := s.f.Errorf(id, "%s is still not selected after %d rules in a row, by %s", s.f.OpName(s.f.Instrs[id].Op), maxDecompositions, diag.And(slices.Compact(places), "and"))
	err.Notes = []string{"a rule that emits generic instructions needs a condition that fails for those, or a cheaper rule that takes them"}
	return err
}
