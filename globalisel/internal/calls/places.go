package calls

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// value is an argument or a result.
type value struct {
	mir.Arg
	reg         mir.Reg
	t           mir.Type
	unnamed     bool // it comes after a "..."
	byReference bool // its one part is a pointer to a copy
	inFloats    bool // it is passed as a float, not as an integer of its width
	first, end  int  // its parts, from the lowest
}

// part is where a value, or one word of it, travels.
type part struct {
	phys    mir.PhysReg
	boxed   bool
	offset  int     // on the stack, if phys is 0
	carrier mir.Reg // what is copied to or from phys; 0 if nothing wants it
}

// list is the arguments or the results of a call, and how much they take up.
type list struct {
	values    []value
	parts     []part
	areResult bool

	integers     int   // registers
	floats       []int // registers, by bank
	stack, align int   // in bytes
}

func (s *list) prepend(v value) { s.values = slices.Insert(s.values, 0, v) }

// placeResults gives each result its parts, and reports whether the registers are enough.
func (l *Lowerer) placeResults(s *list) bool {
	l.place(s, true)
	return s.stack == 0 && (l.convention.MostResults == 0 || len(s.parts) <= l.convention.MostResults)
}

func (l *Lowerer) placeArguments(s *list) { l.place(s, false) }

func (l *Lowerer) place(s *list, areResult bool) {
	banks := len(l.f.Machine.Banks)
	s.parts, s.floats = s.parts[:0], slices.Grow(s.floats[:0], banks)[:banks]
	s.areResult, s.integers, s.stack, s.align = areResult, 0, 0, l.wordBytes()
	clear(s.floats)
	for i := range s.values {
		v := &s.values[i]
		v.first = len(s.parts)
		switch {
		case v.Flags&mir.ByValue != 0 && !l.convention.LargeByReference:
			l.onStack(s, max(1, int(v.Size)), int(v.Align))
		case v.Flags&mir.FloatArg != 0 && l.placeFloat(s, v):
			v.inFloats = true
		default:
			l.placeInteger(s, v)
		}
		v.end = len(s.parts)
	}
}

// floatRegisters returns where a float travels, or nil if it is passed as an integer.
func (l *Lowerer) floatRegisters(v *value) *mir.FloatRegisters {
	if v.unnamed && l.convention.UnnamedFloatsAsIntegers {
		return nil
	}
	for i := range l.convention.Floats {
		if floats := &l.convention.Floats[i]; slices.Contains(floats.Sizes, v.t.Bits()) && floats.Requires.MetBy(&l.f.Features) {
			return floats
		}
	}
	return nil
}

// hasNoPlace reports whether the function lacks the registers for a float, in a convention that has no other way to
// pass one. Whatever we did instead, the other side of the call would not expect it.
func (l *Lowerer) hasNoPlace(t mir.Type) bool {
	if l.convention.SpareFloatsAsIntegers {
		return false
	}
	lacking := false
	for i := range l.convention.Floats {
		if floats := &l.convention.Floats[i]; slices.Contains(floats.Sizes, t.Bits()) {
			if floats.Requires.MetBy(&l.f.Features) {
				return false
			}
			lacking = true
		}
	}
	return lacking
}

// placeFloat places a float, unless it is passed as an integer.
func (l *Lowerer) placeFloat(s *list, v *value) bool {
	floats := l.floatRegisters(v)
	if floats == nil {
		return false
	}
	registers, used := floats.Arguments, &s.floats[floats.Bank]
	if s.areResult {
		registers = floats.Results
	} else if first := l.convention.Floats[0].Arguments; v.unnamed && len(first) > 0 && v.t.Bits() > l.f.Machine.Registers[first[0]].Bits {
		registers = nil // va_start saves no register that is so wide
	}
	switch {
	case *used < len(registers):
		s.parts = append(s.parts, part{phys: registers[*used], boxed: floats.Boxed})
		*used++
	case l.convention.SpareFloatsAsIntegers:
		return false
	default:
		l.onStack(s, bytesOf(v.t), bytesOf(v.t))
	}
	return true
}

func (l *Lowerer) placeInteger(s *list, v *value) {
	c, word, words := l.convention, l.wordBytes(), l.wordsOf(v.t)
	registers, align := c.Arguments, word
	switch {
	case s.areResult:
		registers = c.Results
	case c.LargeByReference && (words > 2 || v.Flags&mir.ByValue != 0):
		v.byReference, words = true, 1
	case words == 2:
		if v.unnamed && c.UnnamedPairsEven {
			s.integers = min(roundUp(s.integers, 2), len(registers))
		}
		if left := len(registers) - s.integers; left == 0 || left == 1 && !c.SplitPairs {
			registers, align = nil, 2*word
		}
	}
	for range words {
		if s.integers < len(registers) {
			s.parts = append(s.parts, part{phys: registers[s.integers]})
			s.integers++
		} else {
			l.onStack(s, word, align)
			align = word
		}
	}
}

func (l *Lowerer) onStack(s *list, size, align int) {
	offset := roundUp(s.stack, max(1, align))
	s.parts = append(s.parts, part{offset: offset})
	s.stack, s.align = offset+roundUp(size, l.wordBytes()), max(s.align, align)
}

// narrowest returns the smallest part of a register, from its lowest bit, that has at least the given width.
func (l *Lowerer) narrowest(r mir.PhysReg, width int) (mir.PhysReg, int) {
	m := l.f.Machine
	best, size := r, m.Registers[r].Bits
	for _, sub := range m.Registers[r].Subs {
		if at := &m.SubRegs[sub.Index]; at.Offset == 0 && at.Bits >= width && at.Bits < size {
			best, size = sub.Reg, at.Bits
		}
	}
	return best, size
}

// extension returns how whoever gives an integer fills the bits above it.
func (l *Lowerer) extension(v *value) mir.Opcode {
	switch {
	case v.Flags&mir.FloatArg != 0 || v.t.IsPointer():
		return mir.GAnyext
	case v.Flags&mir.SignExtended != 0 || v.t.Bits() == l.convention.AlwaysSigned:
		return mir.GSext
	case v.Flags&mir.ZeroExtended != 0 || v.t == mir.S1: // old versions of clang do not mark a _Bool on the stack
		return mir.GZext
	}
	return mir.GAnyext
}

// promise returns the assertion that whoever takes an integer can make of the bits above it, or 0. Only a mark in
// the IR shows that other compilers have extended it too.
func (l *Lowerer) promise(v *value) mir.Opcode {
	switch extension := l.extension(v); {
	case v.t.Bits() >= l.convention.AssumeExtended:
	case extension == mir.GSext && v.Flags&mir.SignExtended != 0:
		return mir.GAssertSext
	case extension == mir.GZext && v.Flags&mir.ZeroExtended != 0:
		return mir.GAssertZext
	}
	return 0
}

func (l *Lowerer) wordsOf(t mir.Type) int { return (t.Bits() + l.word.Bits() - 1) / l.word.Bits() }

// bytesOf returns the smallest power of two of bytes that holds a type.
func bytesOf(t mir.Type) int { return pow2.Ceil((t.Bits() + 7) / 8) }

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// inMemory returns where a member of a result lies, from the given offset on, as in a structure.
func (l *Lowerer) inMemory(t mir.Type, from int) (offset, end int, align uint32) {
	natural := min(bytesOf(t), 2*l.wordBytes())
	if t.IsVector() && bytesOf(t) > natural { // it lies where it is aligned, but nothing is assumed of the pointer
		offset = roundUp(from, bytesOf(t))
		return offset, offset + bytesOf(t), uint32(natural)
	}
	offset = roundUp(from, natural)
	return offset, offset + roundUp((t.Bits()+7)/8, natural), uint32(natural)
}
