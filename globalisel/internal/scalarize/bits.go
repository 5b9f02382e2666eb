package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// wordBits is the widest integer that is shifted. Wider ones are taken apart and merged.
const wordBits = 64

func mask(bits int) uint64 { return 1<<min(bits, 64) - 1 }

// regroup defines some results as the bits of some operands, laid end to end.
func (p *Pass) regroup(results, operands []mir.Operand) bool {
	if slices.ContainsFunc(slices.Concat(results, operands), func(o mir.Operand) bool { return p.f.Regs[o.Reg()].Type == 0 }) {
		return false
	}
	t := p.f.Regs[results[0].Index].Type
	lanes := p.cast(p.allLanes(operands), t.Elem(), t.Lanes()*len(results))
	for i, o := range results {
		if !p.define(o.Reg(), lanes[i*t.Lanes():][:t.Lanes()]) {
			return false
		}
	}
	return true
}

// Cast returns the bits of some scalars, laid end to end, as n scalars of type t.
func Cast(c cursor.Cursor, from []mir.Reg, t mir.Type, n int) []mir.Reg {
	return (&Pass{f: c.F, c: c}).cast(from, t, n)
}

// cast returns the bits of some scalars as n of type t.
func (p *Pass) cast(from []mir.Reg, t mir.Type, n int) []mir.Reg {
	if len(from) == n && !slices.ContainsFunc(from, func(r mir.Reg) bool { return p.f.Regs[r].Type != t }) {
		return from
	}
	s, lanes := p.newStream(from), make([]mir.Reg, n)
	for i := range lanes {
		if lanes[i] = s.read(t.Bits()); t.IsPointer() {
			lanes[i] = p.c.Unary(mir.GInttoptr, t, lanes[i])
		}
	}
	return lanes
}

// stream reads the bits of some integers, from the lowest of the first on. After the last come zeros.
type stream struct {
	*Pass
	rest  []mir.Reg
	taken int // of rest[0]
}

func (p *Pass) newStream(from []mir.Reg) *stream {
	s, f := &stream{Pass: p}, p.f
	for _, r := range from {
		t := f.Regs[r].Type
		if t.IsPointer() {
			r = p.c.Unary(mir.GPtrtoint, mir.Scalar(t.Bits()), r)
		}
		if t.Bits() <= wordBits {
			s.rest = append(s.rest, r)
			continue
		}
		if f.Instrs[f.Regs[r].Def].Op == mir.GImplicitDef {
			for left := t.Bits(); left > 0; left -= wordBits {
				s.rest = append(s.rest, p.c.Value(mir.GImplicitDef, mir.Scalar(min(left, wordBits))))
			}
			continue
		}
		n := (t.Bits() + wordBits - 1) / wordBits
		r = p.c.Resize(mir.GAnyext, mir.Scalar(n*wordBits), r)
		first := len(f.Operands)
		for range n {
			word := f.NewReg(mir.Scalar(wordBits), 0, 0)
			s.rest, f.Operands = append(s.rest, word), append(f.Operands, word.Def())
		}
		f.Operands = append(f.Operands, r.Use())
		p.c.Close(mir.GUnmergeValues, n, first)
		last := &s.rest[len(s.rest)-1]
		*last = p.c.Resize(mir.GAnyext, mir.Scalar(t.Bits()-(n-1)*wordBits), *last)
	}
	return s
}

// read returns the next bits as an integer.
func (s *stream) read(bits int) mir.Reg {
	if bits <= wordBits {
		return s.readWord(bits)
	}
	var words []mir.Operand
	for left := bits; left > 0; left -= wordBits {
		words = append(words, s.c.Resize(mir.GAnyext, mir.Scalar(wordBits), s.readWord(min(left, wordBits))).Use())
	}
	return s.c.Resize(mir.GAnyext, mir.Scalar(bits), s.c.Value(mir.GMergeValues, mir.Scalar(len(words)*wordBits), words...))
}

func (s *stream) readWord(bits int) mir.Reg {
	c, t := &s.c, mir.Scalar(bits)
	var known uint64
	var r mir.Reg
	for at := 0; at < bits && len(s.rest) > 0; {
		x, skip := s.rest[0], s.taken
		from := s.f.Regs[x].Type
		n := min(bits-at, from.Bits()-skip)
		if s.taken += n; s.taken == from.Bits() {
			s.rest, s.taken = s.rest[1:], 0
		}
		if v, ok := s.constant(x); ok {
			known |= v >> skip & mask(n) << at
		} else {
			if skip > 0 {
				x = c.Binary(mir.GLshr, x, c.Constant(from, int64(skip)))
			}
			if x = c.Resize(mir.GZext, t, x); at > 0 {
				x = c.Binary(mir.GShl, x, c.Constant(t, int64(at)))
			}
			r = s.or(r, x)
		}
		at += n
	}
	if r == 0 || known != 0 {
		r = s.or(r, c.Constant(t, int64(known)))
	}
	return r
}

func (s *stream) or(x, y mir.Reg) mir.Reg {
	if x == 0 {
		return y
	}
	return s.c.Binary(mir.GOr, x, y)
}

// constant returns the bits of a constant of at most a word. An undefined lane counts as 0, so that it cannot spoil
// the lanes beside it.
func (p *Pass) constant(r mir.Reg) (uint64, bool) {
	switch def := p.f.Regs[r].Def; p.f.Instrs[def].Op {
	case mir.GImplicitDef:
		return 0, true
	case mir.GConstant, mir.GFconstant:
		o := p.f.Ops(def)[1]
		return uint64(o.Imm), o.Kind != mir.KindWideConst
	}
	return 0, false
}
