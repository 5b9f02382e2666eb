package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// start runs the checks at entry with an instruction as the root.
func (s *Selector) start(id mir.InstrID, entry uint32) uint32 {
	s.match.Begin(id)
	return s.run(entry, 0)
}

// accept is start for selection. It takes the Go that a generated package has in the place of the code, if there is any.
func (s *Selector) accept(id mir.InstrID) uint32 {
	s.match.Begin(id)
	op := s.f.Instrs[id].Op
	if int(op) >= len(s.checks) || s.checks[op] == nil {
		return s.run(s.table.Select, 0)
	}
	accept := s.checks[op](&s.match)
	if len(s.live) > 0 {
		return s.run(accept, 0)
	}
	return accept
}

// executor is the table.Executor of a selector.
type executor struct{ s *Selector }

func (e executor) Run(at uint32, frame uint8) uint32 { return e.s.run(at, frame) }

func (e executor) CanFold(slot *table.Slot) bool { return e.s.canFold(slot) }

func (e executor) Passes(at uint32, frame uint8) bool {
	s := e.s
	s.unpack(at)
	s.match.Frame = frame
	return s.rare(at) != s.code[at+1]
}

// unpack makes sure that the code has the operation at an address.
func (s *Selector) unpack(at uint32) {
	if bytecode.Fetch(s.code, at) == 0 {
		s.origin.packed().Unpack(at)
	}
}

// run executes checks, with the slots from frame on, until one accepts. It returns the address of that
// Accept, or 0. This loop is where selection spends most of its time.
func (s *Selector) run(pc uint32, frame uint8) uint32 {
	code, m := s.code, &s.match
	instrs, operands, regs := s.f.Instrs, s.f.Operands, s.f.Regs
	for {
		w := bytecode.Fetch(code, pc)
		a, b := uint8(w>>8), table.Ref(w>>16)
		from := &m.Slots[frame+uint8(w>>24)]
		var key uint32
		switch bytecode.Op(w) {
		case bytecode.Reject:
			if pc == 0 {
				return 0
			}
			s.unpack(pc)
			continue
		case bytecode.Dispatch:
			if op := uint16(instrs[m.Slots[0].Instr].Op); op < b {
				pc = code[pc+2+uint32(op)]
			} else {
				pc = code[pc+1]
			}
			continue
		case bytecode.Def:
			r := &regs[operands[from.Base+uint32(uint8(b))].Index]
			in := &instrs[r.Def]
			to := &m.Slots[frame+a]
			to.Base, to.Instr, to.Shared = in.First, r.Def, from.Shared || r.Uses != 1
			key = uint32(in.Op)
		case bytecode.Shape:
			r := &regs[operands[from.Base+uint32(uint8(b))].Index]
			key = r.Type.Shape() | uint32(r.Bank)<<bytecode.BankShift
		case bytecode.Width:
			key = regs[operands[from.Base+uint32(uint8(b))].Index].Type.Shape()
		case bytecode.Switch:
			var v int64
			if table.Fact(a) == table.FactPointer {
				v = table.PointerFact(regs[operands[from.Base+uint32(uint8(b))].Index].Type)
			} else {
				m.Frame = frame
				v = m.Fact(table.Fact(a), b)
			}
			if key = uint32(v); int64(int32(v)) != v {
				pc = code[pc+1]
				continue
			}
		case bytecode.Range:
			var v int64
			if table.Fact(a) == table.FactImm {
				v = operands[from.Base+uint32(uint8(b))].Imm
			} else {
				m.Frame = frame
				v = m.Fact(table.Fact(a), b)
			}
			pc = next(code, pc, 6, v >= wide(code, pc+2) && v <= wide(code, pc+4))
			continue
		case bytecode.Set:
			m.Frame = frame
			pc = next(code, pc, 3, code[pc+2]>>uint64(m.Fact(table.Fact(a), b))&1 != 0)
			continue
		case bytecode.Features:
			pc = next(code, pc, 2, s.met[b])
			continue
		case bytecode.Call:
			callee := &m.Slots[frame+a]
			callee.Base, callee.Instr, callee.Shared = from.Base+uint32(uint8(b)), 0, from.Shared
			callee.Accept = s.run(code[pc+2], frame+a)
			pc = next(code, pc, 3, callee.Accept != 0)
			continue
		case bytecode.Offer:
			if s.offer(b) {
				return pc
			}
			pc = code[pc+1]
			continue
		case bytecode.Accept:
			if len(s.live) == 0 || !s.destroysFlags(code[pc+2]) {
				return pc
			}
			pc = code[pc+1]
			continue
		default:
			m.Frame = frame
			pc = s.rare(pc)
			continue
		}
		if key == code[pc+3] {
			pc = code[pc+4]
			continue
		}
		cases := code[pc+3:][2 : 2*code[pc+2]]
		pc = code[pc+1]
		for len(cases) > 16 {
			if half := len(cases) / 4 * 2; key < cases[half] {
				cases = cases[:half]
			} else {
				cases = cases[half:]
			}
		}
		for i := 1; i < len(cases); i += 2 {
			if cases[i-1] == key {
				pc = cases[i]
				break
			}
		}
	}
}

// rare executes one of the less common checks, and returns the address that follows.
func (s *Selector) rare(pc uint32) uint32 {
	code, m, f := s.code, &s.match, s.f
	w, frame := code[pc], m.Frame
	a, b := uint8(w>>8), table.Ref(w>>16)
	from, to := &m.Slots[frame+uint8(b>>8)], &m.Slots[frame+a]
	switch bytecode.Op(w) {
	case bytecode.Fold:
		return next(code, pc, 2, s.canFold(to))
	case bytecode.Same:
		return next(code, pc, 3, sameValue(f, m.Operand(b), m.Operand(table.Ref(code[pc+2]))))
	case bytecode.Cond:
		return next(code, pc, 3, m.Holds(s.table.Conds[code[pc+2]]))
	case bytecode.Splat:
		r := m.Operand(b).Reg()
		id, operand := shuffle.SplatOperand(f, r)
		alone := id != 0 && f.Regs[r].Def == id && (id == m.Slots[0].Instr || f.Regs[r].Uses == 1) && onlyUser(f, id, f.Ops(id)[operand].Reg())
		*to = table.Slot{Base: f.Instrs[id].First + uint32(operand), Instr: id, Shared: from.Shared || !alone}
		return next(code, pc, 2, id != 0)
	case bytecode.Spread:
		to.Shared = from.Shared
		return pc + 2
	case bytecode.Name:
		return next(code, pc, 3, f.Strings[m.Operand(b).Index] == s.table.Names[code[pc+2]])
	case bytecode.Each:
		rest := s.rest(b)
		for i := range rest {
			if o := &rest[i]; o.Kind == mir.KindReg && (a == 0 && !sameValue(f, o, m.Operand(table.Ref(code[pc+2]))) ||
				a == 1 && f.Instrs[f.Regs[o.Index].Def].Op != mir.Opcode(code[pc+2])) {
				return code[pc+1]
			}
		}
		return pc + 3
	case bytecode.Retry:
		s.unpack(to.Accept) // generated Go reaches an Accept without reading it
		if to.Accept = s.run(code[to.Accept+1], frame+a); to.Accept != 0 {
			return code[pc+2]
		}
		return code[pc+1]
	case bytecode.Alias:
		*to = *from
		to.Base += uint32(uint8(b))
	case bytecode.Params:
		*to = *from
		to.Base += uint32(f.Instrs[to.Instr].NumDefs)
	default:
		panic("globalisel: the table has an action among its checks")
	}
	return pc + 1
}

// onlyUser reports whether no other instruction reads a register.
func onlyUser(f *mir.Function, id mir.InstrID, r mir.Reg) bool {
	uses := f.Regs[r].Uses
	for _, o := range f.Ops(id) {
		if o.Reg() == r {
			uses--
		}
	}
	return uses == 0
}

// next returns the address that follows a check of the given size.
func next(code []uint32, pc, size uint32, holds bool) uint32 {
	if holds {
		return pc + size
	}
	return code[pc+1]
}

func wide(code []uint32, at uint32) int64 { return int64(code[at]) | int64(code[at+1])<<32 }

// rest returns the operands of a matched instruction from r on.
func (s *Selector) rest(r table.Ref) []mir.Operand {
	slot := &s.match.Slots[s.match.Frame+uint8(r>>8)]
	in := &s.f.Instrs[slot.Instr]
	return s.f.Operands[slot.Base+uint32(uint8(r)) : in.First+in.NumOps]
}

// sameValue reports whether two operands are certain to be equal: one register, equal constants of one
// type, or equal operands of another kind.
func sameValue(f *mir.Function, x, y *mir.Operand) bool {
	if x.Kind != y.Kind {
		return false
	}
	switch x.Kind {
	case mir.KindReg:
		if x.Index == y.Index {
			return true
		}
		p, q := &f.Regs[x.Index], &f.Regs[y.Index]
		i, j := &f.Instrs[p.Def], &f.Instrs[q.Def]
		return i.Op == mir.GConstant && j.Op == mir.GConstant && p.Type == q.Type && sameValue(f, &f.Operands[i.First+1], &f.Operands[j.First+1])
	case mir.KindMask:
		return slices.Equal(f.Mask(*x), f.Mask(*y))
	case mir.KindGlobal:
		return f.Symbols[x.Index] == f.Symbols[y.Index] && x.Imm == y.Imm
	case mir.KindWideConst, mir.KindFloat, mir.KindFrame, mir.KindPool, mir.KindIntrinsic, mir.KindText:
		return f.Strings[x.Index] == f.Strings[y.Index]
	}
	return *x == *y
}
