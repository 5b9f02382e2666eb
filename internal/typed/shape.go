package typed

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// Shape is what a pattern settles about a shuffle: the lanes and the width of its result, and of each input.
// What it leaves open is 0.
type Shape struct{ Lanes, Bits, InputLanes, InputBits int }

// withLanes returns the shape of the same shuffle with a result of n lanes.
func (s Shape) withLanes(n int) Shape {
	if s.Lanes, s.InputLanes = n, 0; s.Bits != 0 {
		s.InputLanes = n * s.InputBits / s.Bits
	}
	return s
}

// Shapes gives the shape of the shuffle whose mask is matched at a place. Its methods find the mistakes that show
// before any match, and that would otherwise leave a rule that never fires. Each returns a message, or "".
type Shapes func(table.Ref) Shape

// outline is what is certain of a list or a mask. Lanes is its length.
type outline struct {
	Shape
	entries []*Expr // nil if they are not spelt out
}

// reshuffles are the functions whose result has the length and the inputs of their first argument.
var reshuffles = []*Operator{OpIndices, OpCommute, OpTwice, OpZeroing, OpKeep, OpOnly}

func (shapes Shapes) outline(e *Expr) outline {
	switch {
	case e.isFact && e.Type == TypeMask:
		return outline{Shape: shapes(e.Ref)}
	case e.Op == OpList:
		return outline{Shape{Lanes: len(e.Args)}, e.Args}
	case e.Op == OpSpan:
		return span(e.Args[0], e.Args[1])
	case e.Op == OpMap:
		return shapes.outline(e.Args[0]).mapped(e.Args[2], table.Ref(e.Args[1].Value))
	case slices.Contains(reshuffles, e.Op):
		return outline{Shape: shapes.outline(e.Args[0]).Shape}
	case e.Op == OpWithEntries:
		list := shapes.outline(e.Args[1])
		return outline{Shape{Lanes: list.Lanes, InputLanes: shapes.outline(e.Args[0]).InputLanes}, list.entries}
	case e.Op == OpHalf:
		s := shapes.outline(e.Args[0]).Shape
		s.Lanes, s.Bits = s.Lanes/2, s.Bits/2
		return outline{Shape: s}
	case e.Op == OpScale || e.Op == OpRepeated:
		s := shapes.outline(e.Args[0]).Shape
		switch bits, ok := e.Args[1].Constant(); {
		case !ok || bits <= 0 || bits > int64(s.Bits):
		case e.Op == OpScale:
			return outline{Shape: s.withLanes(s.Bits / int(bits))}
		default:
			return outline{Shape: Shape{Bits: int(bits), InputBits: int(bits)}.withLanes(s.Lanes * int(bits) / s.Bits)}
		}
	}
	return outline{}
}

func span(from, to *Expr) (o outline) {
	low, lowKnown := from.Constant()
	high, highKnown := to.Constant()
	if lowKnown && highKnown && uint64(high-low) < shuffle.MaxLanes {
		for i := range high - low + 1 {
			o.entries = append(o.entries, Int(low+i))
		}
	}
	o.Lanes = len(o.entries)
	return o
}

// mapped returns the outline of map(o, body), for the loop at a depth.
func (o outline) mapped(body *Expr, depth table.Ref) outline {
	result := outline{Shape: Shape{Lanes: o.Lanes}}
	for i, entry := range o.entries {
		if v, ok := entry.Constant(); ok && v != shuffle.Undefined {
			entry = body.Bind(func(f table.Fact, ref table.Ref) (int64, bool) {
				if f == table.FactIndex {
					return int64(i), ref == depth
				}
				return v, f == table.FactElement && ref == depth
			})
		}
		result.entries = append(result.entries, entry)
	}
	return result
}

// stray finds an entry that names no lane of two inputs. Those from lowest to -1 have a meaning of their own.
func (o outline) stray(inputLanes int, lowest int64) string {
	for i, entry := range o.entries {
		switch v, ok := entry.Constant(); {
		case ok && v == shuffle.Zero && v < lowest:
			return fmt.Sprintf("entry %d of the mask is zero, which no shuffle_vector has; name a lane of a vector of zeros", i)
		case ok && v < lowest:
			return fmt.Sprintf("entry %d of the mask is %d, which is no lane", i, v)
		case ok && inputLanes != 0 && v >= int64(2*inputLanes):
			return fmt.Sprintf("entry %d of the mask is %d, but the two inputs have the lanes 0 to %d", i, v, 2*inputLanes-1)
		}
	}
	return ""
}

// Misfit finds why a list or a mask cannot be that of a shuffle. With zeros, it may have the entry zero.
func (shapes Shapes) Misfit(e *Expr, to Shape, zeros bool) string {
	return shapes.outline(e).misfit(to, zeros)
}

func (o outline) misfit(to Shape, zeros bool) string {
	switch {
	case o.Lanes == 0:
	case to.Lanes != 0 && o.Lanes != to.Lanes:
		return fmt.Sprintf("the mask has %d entries, but the shuffle has %d lanes", o.Lanes, to.Lanes)
	case to.Bits%o.Lanes != 0:
		return fmt.Sprintf("the mask has %d entries, but %d bits do not divide into as many lanes", o.Lanes, to.Bits)
	case to.InputLanes == 0:
		to = to.withLanes(o.Lanes)
	}
	if zeros {
		return o.stray(to.InputLanes, shuffle.Zero)
	}
	return o.stray(to.InputLanes, shuffle.Undefined)
}

// Misuse finds a call in e that gives a mask entries that it cannot have, or that reads past the end of a list.
func (shapes Shapes) Misuse(e *Expr) string {
	if e.Op == OpDefined {
		return "" // it is there to ask
	}
	for _, a := range e.Args {
		if why := shapes.Misuse(a); why != "" {
			return why
		} else if (e.Op == OpAnd || e.Op == OpOr || e.Op == OpCond) && e.Args[0].measures() {
			return "" // the rest may be meant for masks of another length
		}
	}
	switch e.Op {
	case OpMatches:
		return shapes.Misfit(e.Args[1], shapes.outline(e.Args[0]).Shape, true)
	case OpWithEntries:
		return shapes.outline(e.Args[1]).stray(shapes.outline(e.Args[0]).InputLanes, shuffle.Zero)
	case OpEntry:
		i, ok := e.Args[1].Constant()
		if n := shapes.outline(e.Args[0]).Lanes; ok && n != 0 && (i < 0 || i >= int64(n)) {
			return fmt.Sprintf("there is no entry %d; this has the entries 0 to %d", i, n-1)
		}
	}
	return ""
}

// measures reports whether e asks how many lanes something has, or how wide they are.
func (e *Expr) measures() bool {
	return e.Op == OpLen || e.Op == OpLaneBits || e.isFact && e.fact == table.FactLanes || slices.ContainsFunc(e.Args, (*Expr).measures)
}
