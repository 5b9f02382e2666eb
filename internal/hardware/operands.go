package hardware

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// The operands with which an instruction is tried.

// choicesFor returns what an operand can be, each time as the parts that it has. A part of no kind gets a register later.
func (c *checker) choicesFor(s *subject, i int) (choices [][]mir.Operand) {
	place := &s.instr.Operands[i]
	switch yield := c.meanings.Yields[place.Fragment]; {
	case place.Number:
		for _, v := range c.numbersFor(place, s.random) {
			choices = append(choices, []mir.Operand{mir.Imm(v)})
		}
	case s.instr.Ins[i].Word == "block":
		choices = [][]mir.Operand{{{Kind: mir.KindBlock}}}
	case place.Count == 1 && (s.desc.Ins[place.First].Class != 0 || place.Fixed != 0):
		choices = [][]mir.Operand{{{}}}
	case yield != nil:
		choices = c.addressesFor(s, place, yield)
	case place.Count > 1:
		semantics.Refuse("nothing says what the operands that %s yields stand for", place.Fragment)
	default:
		semantics.Refuse("$%s is a symbol, which only a linker can fill in", place.Name)
	}
	if len(choices) == 0 {
		semantics.Refuse("no value was found for $%s", place.Name)
	}
	return choices
}

// addressesFor takes the rig's forms for the machine's own address, and for any other fragment goes by the types of its operands.
func (c *checker) addressesFor(s *subject, place *compiled.Place, yield *compiled.Yield) (choices [][]mir.Operand) {
	r := s.random
	for _, form := range c.rig.Addresses {
		if !slices.EqualFunc(form, yield.Operands, func(a rig.Part, b compiled.Place) bool { return a.Number == b.Number }) {
			continue
		}
		parts := make([]mir.Operand, len(form))
		for i, part := range form {
			if part.Number {
				parts[i] = mir.Imm(part.Least + r.Int64N(part.Most-part.Least+1))
			} else if !part.Register {
				parts[i] = mir.PhysReg(0).Operand(0)
			}
			if part.Number && !fits(&yield.Operands[i], parts[i].Imm) {
				parts[i] = mir.Imm(c.someNumber(&yield.Operands[i], r))
			}
		}
		choices = append(choices, parts)
	}
	for len(choices) < 2 && len(yield.Operands) == place.Count {
		parts := make([]mir.Operand, place.Count)
		for i := range parts {
			if yield.Operands[i].Number {
				parts[i] = mir.Imm(c.someNumber(&yield.Operands[i], r))
			}
		}
		choices = append(choices, parts)
	}
	// The address of an access is worked out as any other is, and shows in every trial, so a few forms for each will do.
	if few := max(2, c.Trials/64); yield.Accessed && len(choices) > few {
		r.Shuffle(len(choices), func(a, b int) { choices[a], choices[b] = choices[b], choices[a] })
		choices = choices[:few]
	}
	return choices
}

func (c *checker) someNumber(place *compiled.Place, r *rand.Rand) int64 {
	list := c.numbersFor(place, r)
	if len(list) == 0 {
		semantics.Refuse("no value was found for $%s", place.Name)
	}
	return list[r.IntN(len(list))]
}

func fits(place *compiled.Place, v int64) bool {
	if place.Fits == nil {
		return true
	}
	b := new(term.Builder)
	e := symbolic.Evaluator{Builder: b, Fact: func(typed.Leaf) *term.Term { return b.Int(64, v) }}
	e.Fix = func(t *term.Term) int64 { n, _ := t.Int64(); return n }
	return e.Holds(place.Fits).Is(1)
}

// numbersFor returns the values of an enum, or some of an immediate: the ends of its range, and then others.
func (c *checker) numbersFor(place *compiled.Place, r *rand.Rand) (list []int64) {
	if place.Enum != nil {
		for _, v := range place.Enum.Values {
			list = append(list, v.Value)
		}
		return list
	}
	all := c.immediatesOf(place)
	if len(all) <= c.Immediates {
		return all
	}
	list = []int64{all[0], all[len(all)-1]}
	// Small numbers are counts and indices, and so more often matter.
	zero, _ := slices.BinarySearch(all, 0)
	small := all[min(zero, len(all)-1):min(zero+c.Immediates, len(all))]
	for len(list) < c.Immediates {
		from := all
		if r.IntN(3) == 0 {
			from = small
		}
		if v := from[r.IntN(len(from))]; !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

// immediatesOf returns, in order, the values of a byte and the wider edge and random ones that an immediate's type allows.
func (c *checker) immediatesOf(place *compiled.Place) []int64 {
	if list, ok := c.immediates.Load(place.Immediate); ok {
		return list.([]int64) //nolint:forcetypeassert // nothing else is stored
	}
	var list []int64
	for v := range int64(384) {
		list = append(list, v-128)
	}
	for width := 8; width < 64; width++ {
		list = append(list, 1<<width-1, 1<<width, -1<<width, -1<<width-1)
	}
	for _, width := range []int{12, 16, 20, 32, 64} {
		for _, bits := range valuesOf(width)[:128] {
			v, _ := bits.Int64()
			list = append(list, v, int64(bits.Uint64()))
		}
	}
	for i := range list {
		if place.Bits != 0 {
			list[i] = mir.SignExtend(list[i], place.Bits)
		}
	}
	slices.Sort(list)
	list = slices.DeleteFunc(slices.Compact(list), func(v int64) bool { return !fits(place, v) })
	c.immediates.Store(place.Immediate, list)
	return list
}

// showNumber returns the name of an enum's value, or else the number, that the i'th of the instruction's operands has.
func (s *subject) showNumber(i int, v int64) string {
	for _, place := range s.instr.Operands {
		if place.First == i && place.Enum != nil {
			for _, value := range place.Enum.Values {
				if value.Value == v {
					return value.Name
				}
			}
		}
	}
	return strconv.FormatInt(v, 10)
}
