// Package sample draws real shuffles whose masks meet a condition. Their inputs have all that the runtime can know of inputs:
// undefined lanes, zeros, lanes that are equal, and one value for both.
package sample

import (
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// MaskAt is where the Match of a Shuffle has its mask.
var MaskAt = bytecode.At(0, 3)

// Form is what is settled about a shuffle.
type Form struct {
	Machine       *mir.Machine
	Result, Input mir.Type
	Free          [2]bool // nothing is settled about that input, so anything can be known of it
	Twins         bool    // the inputs are one value
}

// Shuffle is the one instruction of a function.
type Shuffle struct {
	Form
	Match   *table.Match
	Entries []int32 // the function's own

	id    mir.InstrID
	lanes [2][]int // of each input: shuffle.Undefined, shuffle.Zero, or the first lane that holds the same
}

// Draw returns a shuffle with random inputs and a random mask.
func (form Form) Draw(r *rand.Rand) *Shuffle {
	f := new(mir.Function)
	f.Reset(form.Machine, "sample")
	s, block := &Shuffle{Form: form, Match: &table.Match{Func: f}}, f.NewBlock(0)
	s.Twins = s.Twins || s.Free[0] && s.Free[1] && r.IntN(6) == 0
	define := func(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Operand {
		result, first := f.NewReg(t, 0, 0), uint32(len(f.Operands))
		f.Operands = append(append(f.Operands, result.Def()), operands...)
		s.id = f.Insert(&mir.Instr{Op: op, NumDefs: 1, First: first}, block, 0)
		return result.Use()
	}
	var inputs [2]mir.Operand
	elem := s.Input.Elem()
	for input := range inputs {
		s.lanes[input] = drawLanes(r, s.Input.Lanes(), s.Free[input])
		var lanes []mir.Operand
		for i, holds := range s.lanes[input] {
			switch holds {
			case shuffle.Undefined:
				lanes = append(lanes, define(mir.GImplicitDef, elem))
			case shuffle.Zero:
				lanes = append(lanes, define(mir.GConstant, elem, mir.Const(elem.Bits(), 0)))
			case i:
				lanes = append(lanes, define(mir.GFreeze, elem, define(mir.GImplicitDef, elem)))
			default:
				lanes = append(lanes, lanes[holds])
			}
		}
		inputs[input] = define(mir.GBuildVector, s.Input, lanes...)
	}
	if s.Twins {
		inputs[1] = inputs[0]
	}
	mask := f.NewMask(make([]int32, s.Result.Lanes())...)
	define(mir.GShuffleVector, s.Result, inputs[0], inputs[1], mask)
	s.Entries = f.Mask(mask)
	s.Redraw(r)
	return s
}

// drawLanes knows nothing of an input half of the time. Otherwise it knows the same of runs of lanes, as a bitcast would have it.
func drawLanes(r *rand.Rand, n int, free bool) []int {
	lanes, kind, run := make([]int, n), r.IntN(8), 1<<r.IntN(3)
	for at := 0; at < n; at += run {
		first := at
		switch {
		case !free || kind < 4:
		case kind == 4, kind != 5 && r.IntN(3) == 0:
			first = shuffle.Zero
		case kind == 7 && r.IntN(3) == 0:
			first = shuffle.Undefined
		case r.IntN(2) == 0:
			first = r.IntN(at/run+1) * run
		}
		for i := at; i < min(at+run, n); i++ {
			if lanes[i] = first; first >= 0 {
				lanes[i] = first + i - at
				lanes[i] = lanes[lanes[i]]
			}
		}
	}
	return lanes
}

// Redraw gives a shuffle another mask: on lanes of some width, a few entries that are random, and the rest of one kind.
func (s *Shuffle) Redraw(r *rand.Rand) {
	run := 1
	for r.IntN(2) == 0 && len(s.Entries)%(2*run) == 0 && s.Input.Lanes()%(2*run) == 0 {
		run *= 2
	}
	n, count := s.Input.Lanes()/run, len(s.Entries)/run
	kind, inputs, odd, window := r.IntN(8), 1+r.IntN(2), r.IntN(4), 1<<r.IntN(5)
	for i := range count {
		e := shuffle.Undefined
		switch {
		case kind == 0 || r.IntN(count) < odd:
			e = r.IntN(inputs * n)
		case kind == 1:
			e = i%n + r.IntN(inputs)*n
		case kind == 2:
			e = (i-i%window+r.IntN(window))%n + r.IntN(inputs)*n
		}
		for j := range run {
			s.Entries[i*run+j] = int32(max(e*run+j, shuffle.Undefined))
		}
	}
	s.Match.Begin(s.id)
}

// Few returns how many masks there are, or 0 if they are too many to try each.
func Few(result, input mir.Type) int {
	const most = 9 * 9 * 9 * 9
	count := 1
	for range result.Lanes() {
		if count *= 2*input.Lanes() + 1; count > most {
			return 0
		}
	}
	return count
}

// Become gives a shuffle the mask that has some place among all, and reports whether a condition holds of that.
func (s *Shuffle) Become(place int, condition func(*table.Match) bool) bool {
	base := 2*s.Input.Lanes() + 1
	for i := range s.Entries {
		s.Entries[i], place = int32(place%base-1), place/base
	}
	s.Match.Begin(s.id)
	return s.Match.Holds(condition)
}

// Meet looks for a mask for which a condition holds, and then defines more of its entries for as long as it still does. That is how it
// comes to masks that chance would never give.
func (s *Shuffle) Meet(r *rand.Rand, condition func(*table.Match) bool) bool {
	const tries = 150
	holds := func() bool {
		s.Match.Begin(s.id)
		return s.Match.Holds(condition)
	}
	for try := 0; !holds(); try++ {
		if s.Redraw(r); try == tries {
			return false
		}
	}
	holes := r.IntN(3) // in eight
	for _, i := range r.Perm(len(s.Entries)) {
		if s.Entries[i] >= 0 || r.IntN(8) < holes {
			continue
		}
		if !slices.ContainsFunc(r.Perm(2*s.Input.Lanes()), func(e int) bool { s.Entries[i] = int32(e); return holds() }) {
			s.Entries[i] = mir.UndefinedLane
		}
	}
	return holds()
}

// Mask returns the handle of the mask in Match.
func (s *Shuffle) Mask() int64 { return s.Match.Fact(table.FactMask, MaskAt) }

// Impose changes the lanes of the free inputs, so that what is known of them is true.
func (s *Shuffle) Impose(w *semantics.World, inputs [2][]semantics.Lane) {
	for input, lanes := range inputs {
		for i := 0; i < len(lanes) && s.Free[input]; i++ {
			switch holds := s.lanes[input][i]; {
			case input == 1 && s.Twins:
				lanes[i] = inputs[0][i]
			case holds == shuffle.Undefined:
				lanes[i] = w.PoisonLane(s.Input.Elem().Bits())
			case holds == shuffle.Zero:
				lanes[i] = w.Lane(w.Int(s.Input.Elem().Bits(), 0))
			default:
				lanes[i] = lanes[holds]
			}
		}
	}
}
