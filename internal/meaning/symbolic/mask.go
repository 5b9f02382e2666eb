package symbolic

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
)

// Mask is a real mask, or one whose entries are terms.
type Mask struct {
	match  *table.Match // that holds a real one, or nil
	handle int64

	*world
	at           []*term.Term // of semantics.MaskBits, each from shuffle.Zero to the last lane of the second input
	inputs, bits int          // the lanes of each input, and their width
	twins        *term.Term   // the inputs are one value
	views        []view       // none if nothing is known of the inputs

	// What has been asked of it, since a function gives the same each time.
	calls  map[string]value
	zeros  []*term.Term
	stages *[3]value
}

// view is one pair of inputs that a mask applies to. What repeated gives has one for each part.
type view struct {
	from [2]int // the address of the first byte of each input
	to   int    // where lane 0 lies in the result of the matched shuffle, in bytes
}

// RealMask returns the mask that a match has under a handle, as FactMask gives it.
func RealMask(m *table.Match, handle int64) *Mask { return &Mask{match: m, handle: handle} }

func (v *Evaluator) ofMask(o typed.Operation, m *Mask, args []value) value {
	if m.match != nil {
		return v.ofRealMask(o, m, args)
	}
	var key strings.Builder
	key.WriteString(o.Name)
	for _, a := range args {
		if a.list == nil {
			fmt.Fprint(&key, " ", a.number.ID)
		}
		for i := 0; a.list != nil && i < len(a.list.At); i++ {
			fmt.Fprint(&key, ",", a.list.Get(v.Builder, i).ID)
		}
		key.WriteByte(';')
	}
	x, ok := m.calls[key.String()]
	if f := maskFunctions[o.Name]; f == nil {
		semantics.Refuse("the function %s has no meaning as a term", o.Name)
	} else if !ok {
		x = f(m, arguments{v, args})
		m.calls[key.String()] = x
	}
	return x
}

func (v *Evaluator) ofRealMask(o typed.Operation, m *Mask, args []value) value {
	match, numbers := m.match, [4]int64{m.handle}
	for i, a := range args {
		if a.list == nil {
			numbers[1+i] = v.fix(a.number)
			continue
		}
		entries := make([]int64, len(a.list.At))
		for j := range entries {
			entries[j] = v.fix(a.list.Get(v.Builder, j))
		}
		numbers[1+i] = match.List(entries...)
	}
	match.Fault = false
	n := o.Call(match, numbers)
	x := value{faults: v.Bool(match.Fault)}
	switch match.Fault = false; {
	case o.Mask:
		x.mask = RealMask(match, n)
	case o.List:
		x.list = &List{}
		for l, i := shuffle.ListAt(match, n), 0; i < l.Len; i++ {
			x.list.add(v.int(l.Get(i)), v.Bool(l.Undefined>>i&1 != 0))
		}
	case o.Bool:
		x.number = v.Bool(n != 0)
	default:
		x.number = v.int(n)
	}
	return x
}

// arguments are those of a function after its mask.
type arguments struct {
	v    *Evaluator
	list []value
}

func (a arguments) width(i int) int  { return a.v.small(a.list[i]) }
func (a arguments) number(i int) int { return int(a.v.fix(a.list[i].number)) }

// maskFunctions has the methods of table.Match that take a mask.
var maskFunctions = map[string]func(*Mask, arguments) value{
	"LaneBits":       func(m *Mask, _ arguments) value { return value{number: m.Int(64, int64(m.bits))} },
	"Indices":        func(m *Mask, _ arguments) value { return value{list: m.list()} },
	"IsUndefined":    func(m *Mask, _ arguments) value { return value{number: m.All(m.each(m.undefined)...)} },
	"IsUnary":        func(m *Mask, _ arguments) value { return value{number: m.isUnary()} },
	"UndefinedLanes": func(m *Mask, _ arguments) value { return m.set(m.each(m.undefined)) },
	"ZeroLanes":      func(m *Mask, _ arguments) value { return m.set(m.knownZeros()) },
	"LanesFrom":      func(m *Mask, a arguments) value { return m.set(m.lanesFrom(a.number(0))) },
	"Fields":         func(m *Mask, a arguments) value { return value{number: a.v.fields(m.namedList(), a.width(0))} },
	"CrossesLanes":   func(m *Mask, a arguments) value { return value{number: m.crossesLanes(a.width(0))} },
	"TakesFrom":      func(m *Mask, a arguments) value { return value{number: m.takesFrom(a.list[0].list)} },

	"IsIdentity":    func(m *Mask, _ arguments) value { return m.is(func(i int) int { return i }) },
	"IsReverse":     func(m *Mask, _ arguments) value { return m.is(func(i int) int { return len(m.at) - 1 - i }) },
	"IsAlternating": func(m *Mask, a arguments) value { return m.isAlternating(a.number(0)) },
	"IsInterleave":  func(m *Mask, a arguments) value { return m.isInterleave(a.number(0)) },
	"Matches":       func(m *Mask, a arguments) value { return value{number: m.matches(a.list[0].list)} },
	"SplatLane":     func(m *Mask, _ arguments) value { return m.splatLane() },
	"BlendBits":     func(m *Mask, _ arguments) value { return m.blendBits() },
	"InsertedLane":  func(m *Mask, _ arguments) value { return m.insertedLane() },
	"Rotation":      func(m *Mask, _ arguments) value { return m.rotation() },
	"Shift":         func(m *Mask, _ arguments) value { return m.shift() },

	"Commute":     func(m *Mask, _ arguments) value { return value{mask: m.commute(m.twins)} },
	"Twice":       func(m *Mask, _ arguments) value { return m.twice() },
	"Zeroing":     func(m *Mask, _ arguments) value { return value{mask: m.replace(m.knownZeros(), shuffle.Zero)} },
	"Keep":        func(m *Mask, a arguments) value { return value{mask: m.keep(a.list[0].number)} },
	"Only":        func(m *Mask, a arguments) value { return m.only(a.number(0)) },
	"BlendOf":     func(m *Mask, _ arguments) value { return value{mask: m.blend()} },
	"Half":        func(m *Mask, a arguments) value { return m.half(a.number(0)) },
	"WithEntries": func(m *Mask, a arguments) value { return m.withEntries(a.list[0].list) },
	"Scale":       func(m *Mask, a arguments) value { return m.scale(a.width(0)) },
	"Widest":      func(m *Mask, _ arguments) value { return value{mask: m.widest()} },
	"Repeated":    func(m *Mask, a arguments) value { return m.repeated(a.width(0)) },

	"Layers":       func(m *Mask, a arguments) value { return m.someNumber(a.width(0), a.width(1)) },
	"LowestSource": func(m *Mask, a arguments) value { return m.someNumber(m.bits, a.width(0)) },
	"Gather":       func(m *Mask, a arguments) value { return m.gather(a.width(0), a.width(1)) },
	"Scatter":      func(m *Mask, a arguments) value { return m.someMask(a.width(0), a.width(1)) },
	"After":        func(m *Mask, a arguments) value { return m.after(a.width(1), a.width(2), a.list[:1]) },
	"AfterBoth":    func(m *Mask, a arguments) value { return m.after(m.bits, a.width(2), a.list[:2]) },
	"Before":       func(m *Mask, a arguments) value { return m.before(a.list[0].list, a.number(1)) },
	"Stage":        func(m *Mask, a arguments) value { return m.stage(a.number(0)) },
}
