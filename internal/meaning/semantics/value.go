// Package semantics says what generic instructions mean, as terms, and when one sequence of them may stand for another. On
// constants it computes constants, so it is also an interpreter.
//
// It follows LLVM's rules for poison and undefined behaviour. An undefined value counts as poison. What else an instruction
// leaves open, such as the upper bits of a G_ANYEXT, is a choice: the source may make it as suits, and the target may not rely on it.
package semantics

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Lane is a scalar, or one lane of a vector.
type Lane arith.Lane[*term.Term]

// Value is what a register holds.
type Value struct {
	Type  mir.Type
	Lanes []Lane
}

// Unsupported is why something has no meaning here. It is thrown as a panic, for Catch.
type Unsupported struct{ Reason string }

func (u *Unsupported) Error() string { return u.Reason }

// Refuse throws an Unsupported.
func Refuse(format string, args ...any) { panic(&Unsupported{fmt.Sprintf(format, args...)}) }

// Catch runs a function, and returns what it refused, or nil.
func Catch(run func()) (refused *Unsupported) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if refused, ok = r.(*Unsupported); !ok {
				panic(r)
			}
		}
	}()
	run()
	return nil
}

// Lane returns bits that are not poison.
func (w *World) Lane(bits *term.Term) Lane { return Lane{bits, w.no, w.no} }

// Of returns a value that has some bits, with lane 0 lowest, and no poison.
func (w *World) Of(t mir.Type, bits *term.Term) Value {
	return w.Cast(Value{mir.Scalar(bits.Width), []Lane{w.Lane(bits)}}, t)
}

// Scalar returns bits as a scalar.
func (w *World) Scalar(bits *term.Term) Value { return w.Of(mir.Scalar(bits.Width), bits) }

// Bits returns all the bits of a value, with lane 0 lowest, whether or not they are poison.
func (w *World) Bits(v Value) *term.Term { return w.Slice(v, 0, v.Type.Bits()).Bits }

// Slice returns so many bits of a value, from bit low on. They are poison if any lane is that they touch.
func (w *World) Slice(v Value, low, width int) Lane {
	size := v.Type.Elem().Bits()
	if low < 0 || low+width > v.Type.Bits() {
		Refuse("%s has no %d bits from bit %d on", v.Type, width, low)
	} else if width == size && low%size == 0 {
		return v.Lanes[low/size]
	}
	var parts []*term.Term
	poison := w.no
	for at := low; at < low+width; {
		lane, n := v.Lanes[at/size], min(size-at%size, low+width-at)
		parts, poison, at = append(parts, w.Extract(lane.Bits, at%size, n)), w.Or(poison, lane.Poison), at+n
	}
	return Lane{w.Join(parts...), poison, w.no}
}

// Part returns the bits of a value from bit low on, as a value of another type.
func (w *World) Part(v Value, low int, t mir.Type) Value {
	size := t.Elem().Bits()
	return build(t, func(i int) Lane { return w.Slice(v, low+i*size, size) })
}

// Cast returns a value as one of another type of the same width, with lane 0 of each lowest.
func (w *World) Cast(v Value, t mir.Type) Value {
	if t.Bits() != v.Type.Bits() {
		Refuse("%s cannot be read as %s", v.Type, t)
	}
	return w.Part(v, 0, t)
}

func build(t mir.Type, lane func(i int) Lane) Value {
	v := Value{t, make([]Lane, t.Lanes())}
	for i := range v.Lanes {
		v.Lanes[i] = lane(i)
	}
	return v
}

// Pick returns x where a truth holds, and otherwise y.
func (w *World) Pick(c *term.Term, x, y Lane) Lane {
	return Lane{w.Ite(c, x.Bits, y.Bits), w.Ite(c, x.Poison, y.Poison), w.Ite(c, x.AnyNaN, y.AnyNaN)}
}

func (w *World) poisonIf(l Lane, c *term.Term) Lane {
	l.Poison = w.Or(l.Poison, c)
	return l
}

// PoisonLane returns poison of a width.
func (w *World) PoisonLane(width int) Lane { return Lane{w.Int(width, 0), w.Bool(true), w.no} }

// Poison returns a value of which every lane is poison.
func (w *World) Poison(t mir.Type) Value {
	return build(t, func(int) Lane { return w.PoisonLane(t.Elem().Bits()) })
}
