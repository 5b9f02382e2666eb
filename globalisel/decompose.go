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

// vectorAction runs an action that makes a vector or a generic instruction, and returns the address that follows.
func (s *Selector) vectorAction(pc uint32, temps uint8) uint32 {
	w, top := s.code[pc], len(s.stack)-1
	a, b := uint8(w>>8), uint16(w>>16)
	switch bytecode.Op(w) {
	case bytecode.PushMask:
		s.stack = append(s.stack, s.maskAt(pc+1))
		return pc + 2
	case bytecode.PoolList:
		s.stack[top] = s.poolList(shuffle.ListAt(&s.match, s.stack[top].Imm), int(b))
		return pc + 1
	case bytecode.Hold:
		build := func(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
			bank := mir.BankID(b)
			if !t.IsVector() && s.typeAt(pc+1).IsVector() {
				bank = 1
			}
			r := s.f.NewReg(t, bank, 0)
			s.insertGeneric(op, 1, append([]mir.Operand{r.Def()}, operands...))
			return r
		}
		if t := s.typeAt(pc + 1); a == 1 {
			s.stack[top] = constantVector(t, shuffle.ListAt(&s.match, s.stack[top].Imm), build).Use()
		} else {
			s.stack[top] = splat(t, s.stack[top], build).Use()
		}
		return pc + 3
	case bytecode.Cast:
		s.retype(&s.stack[top], s.typeAt(pc+1), mir.BankID(b))
		return pc + 3
	case bytecode.Generic:
		return s.emitGeneric(mir.Opcode(b), int(a), pc+1, temps)
	}
	panic("globalisel: the table has a check among its actions")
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

// emitGeneric runs a Generic whose words start at pc, and returns the address that follows.
func (s *Selector) emitGeneric(op mir.Opcode, results int, pc uint32, temps uint8) uint32 {
	f, base := s.f, len(s.stack)-int(s.code[pc])
	t := s.typeAt(pc + 2)
	if op == mir.GShuffleVector {
		if lanes := int(s.stack[base+2].Imm); lanes != t.Lanes() {
			t = mir.Vector(lanes, mir.Scalar(t.Bits()/lanes))
		}
	}
	if op == mir.GIcmp || op == mir.GFcmp {
		s.stack[base] = mir.Predicate(s.stack[base].Imm).Operand()
	}
	if bytecode.TakesParts(op) {
		s.cutLike(t.Elem(), s.stack[base:])
	}
	end := len(s.stack)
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
		s.stack = slices.Insert(s.stack, base+int(i), r.Def())
	}
	id := s.insertGeneric(op, results, s.stack[base:end+results])
	s.stack = s.stack[:base]
	for i := range uint32(results) {
		s.deliver(s.code[pc+1+3*i], temps, mir.KindReg, f.Ops(id)[i].Index, 0)
	}
	for _, r := range s.results {
		s.insert(s.root, s.root, mir.Copy, r.to.Def(), r.from)
	}
	s.results = s.results[:0]
	return pc + 1 + 3*uint32(results)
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
func (s *Selector) insertGeneric(op mir.Opcode, results int, operands []mir.Operand) mir.InstrID {
	f := s.f
	id := s.insertAt(s.root, f.Instrs[s.root].Block, s.root, op, results, operands...)
	if s.origins == nil {
		s.origins = map[mir.InstrID]origin{}
	}
	s.generic, s.origins[id] = id, origin{s.rule, s.root, s.origins[s.root].depth + 1}
	// It can fold the loads that the root could, unless what stands for the root may write memory.
	if s.epochs = append(s.epochs, make([]uint32, max(0, len(f.Instrs)-len(s.epochs)))...); !s.hasEffects(&f.Instrs[s.root]) {
		s.epochs[id] = s.epochs[s.root]
	}
	return id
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
