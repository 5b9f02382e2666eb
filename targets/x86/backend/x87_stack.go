package backend

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// x87Stack adds instructions, and follows what they do to the stack. That has room for the seven registers and one
// temporary, so it cannot overflow.
type x87Stack struct {
	cursor.Cursor
	names  *x87Names
	slots  []int  // the register that each holds, the top last
	keep   x87Set // the registers whose present values outlive the instruction at hand
	atHome x87Set // those whose home slots hold their values

	homes   [x87Count]mir.Operand
	control mir.Operand // two control words: the program's, and one that rounds towards zero
}

const x87Temporary = x87Count

type x87Address [5]mir.Operand

func x87At(slot mir.Operand, offset int64) x87Address {
	none := mir.PhysReg(0).Operand(0)
	return x87Address{slot, mir.Imm(1), none, mir.Imm(offset), none}
}

func (s *x87Stack) home(r int) x87Address {
	if s.homes[r].Kind == mir.KindNone {
		s.homes[r] = s.F.NewStackObject(16, 16)
	}
	return x87At(s.homes[r], 0)
}

// depth returns how far below the top a register lies, or -1.
func (s *x87Stack) depth(r int) int {
	if i := slices.Index(s.slots, r); i >= 0 {
		return len(s.slots) - 1 - i
	}
	return -1
}

func (s *x87Stack) slot(depth int) *int { return &s.slots[len(s.slots)-1-depth] }

func (s *x87Stack) st(depth int) mir.Operand { return s.names.st[depth].Operand(0) }

func (s *x87Stack) pop() { s.slots = s.slots[:len(s.slots)-1] }

// define notes that a slot holds a new value of a register.
func (s *x87Stack) define(depth, r int) { *s.slot(depth), s.atHome = r, s.atHome&^(1<<r) }

func (s *x87Stack) push(r int) {
	s.slots = append(s.slots, r)
	s.define(0, r)
}

func (s *x87Stack) store(op mir.Opcode, to x87Address) {
	s.Instr(op, 0, to[:]...)
	s.pop()
}

// fetch sees to it that a register is on the stack.
func (s *x87Stack) fetch(r int) {
	if s.depth(r) < 0 {
		from := s.home(r)
		s.Instr(s.names.load, 0, from[:]...)
		s.slots = append(s.slots, r)
	}
}

func (s *x87Stack) exchange(depth int) {
	if depth > 0 {
		s.Instr(s.names.exchange, 0, s.st(depth))
		*s.slot(0), *s.slot(depth) = *s.slot(depth), *s.slot(0)
	}
}

// raise puts a temporary with a register's value on top. The register leaves the stack unless it is still needed.
func (s *x87Stack) raise(r int, needed bool) {
	switch depth := s.depth(r); {
	case depth < 0:
		s.fetch(r)
	case needed || s.keep.has(r):
		s.Instr(s.names.duplicate, 0, s.st(depth))
		s.slots = append(s.slots, r)
	default:
		s.exchange(depth)
	}
	*s.slot(0) = x87Temporary
}

// pair raises a, and returns where b then is.
func (s *x87Stack) pair(a, b int) mir.Operand {
	s.fetch(b)
	s.raise(a, a == b)
	return s.st(s.depth(b))
}

func (s *x87Stack) copy(to, from int) {
	if depth := s.depth(from); depth >= 0 && !s.keep.has(from) {
		s.define(depth, to)
		return
	}
	s.raise(from, false)
	s.define(0, to)
}

func (s *x87Stack) binary(form x87Form, result, a, b int) {
	if second := s.pair(a, b); s.keep.has(b) {
		s.Instr(form.op, 0, second)
		s.define(0, result)
	} else {
		s.Instr(form.other, 0, second)
		s.pop()
		s.define(s.depth(b), result)
	}
}

// truncate pops the top as an integer.
func (s *x87Stack) truncate(form x87Form, to x87Address) {
	const towardsZero = 0xC00
	n := s.names
	if n.sse3 >= 0 && s.F.Features.Has(uint16(n.sse3)) {
		s.store(form.other, to)
		return
	}
	if s.control.Kind == mir.KindNone {
		s.control = s.F.NewStackObject(4, 2)
	}
	old, changed := x87At(s.control, 0), x87At(s.control, 2)
	s.Instr(n.saveControl, 0, old[:]...)
	s.Instr(n.saveControl, 0, changed[:]...)
	s.Instr(n.or, 0, append(changed[:], mir.Imm(towardsZero))...)
	s.Instr(n.loadControl, 0, changed[:]...)
	s.store(form.op, to)
	s.Instr(n.loadControl, 0, old[:]...)
}

// drop takes a slot out of the stack, by moving the top there.
func (s *x87Stack) drop(depth int) {
	s.Instr(s.names.overwrite, 0, s.st(depth))
	*s.slot(depth) = *s.slot(0)
	s.pop()
}

func (s *x87Stack) dropAllBut(live x87Set) {
	for depth := 0; depth < len(s.slots); {
		if live.has(*s.slot(depth)) {
			depth++
		} else {
			s.drop(depth)
		}
	}
}

// empty sends every value to its home.
func (s *x87Stack) empty() {
	for len(s.slots) > 0 {
		if r := *s.slot(0); s.atHome.has(r) {
			s.drop(0)
		} else {
			s.store(s.names.store, s.home(r))
			s.atHome |= 1 << r
		}
	}
}

// takeResults notes that a call has left the first n registers on the stack, fp0 on top.
func (s *x87Stack) takeResults(n int) {
	for r := n - 1; r >= 0; r-- {
		s.push(r)
	}
}

// giveResults leaves the first n registers on the stack, fp0 on top, for the caller to take.
func (s *x87Stack) giveResults(n int) {
	s.dropAllBut(1<<n - 1)
	for r := n - 1; r >= 0; r-- {
		s.fetch(r)
	}
	for r := n - 1; r > 0; r-- {
		if s.depth(r) != r {
			s.exchange(s.depth(r))
			s.exchange(r)
		}
	}
	s.slots = s.slots[:0]
}
