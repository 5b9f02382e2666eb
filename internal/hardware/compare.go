package hardware

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// expectation is what a record should be after its trial, up to the end of its output.
type expectation struct {
	bytes, care []byte
	nans        []span // lanes that must hold some NaN
}

type span struct{ at, width int }

// expect reads the expectation from the last run of the probe's program.
func (t *trial) expect(machine *rig.Rig) expectation {
	end := rig.Flags + t.outputSize
	e := expectation{bytes: slices.Clone(t.record[:end]), care: make([]byte, end)}
	window := int(t.word(rig.WindowSize))
	fill(e.care, 8*rig.Window, 8*window, true)
	for _, a := range t.probe.memory.accesses {
		if a.Written.Lanes != nil && t.program.Value(a.When).Bit(0) {
			at := 8 * (rig.Window + t.shift + a.offset)
			fill(e.bytes, at, int(a.Bits), false)
			e.add(t.program, at, a.Written)
		}
	}
	for _, bit := range machine.FlagBits {
		fill(e.care, 8*rig.Flags+bit, 1, t.keepsFlags)
	}
	for _, c := range t.claims {
		e.add(t.program, c.at, c.value)
	}
	return e
}

func (e *expectation) add(p *term.Program, at int, v semantics.Value) {
	for _, l := range v.Lanes {
		put(e.bytes, at, p.Value(l.Bits))
		poison := !l.Poison.Is(0) && p.Value(l.Poison).Bit(0)
		nan := !poison && !l.AnyNaN.Is(0) && p.Value(l.AnyNaN).Bit(0)
		if fill(e.care, at, l.Bits.Width, !poison && !nan); nan {
			e.nans = append(e.nans, span{at, l.Bits.Width})
		}
		at += l.Bits.Width
	}
}

func isNaN(b []byte, s span) bool {
	f, _ := bv.FormatOf(s.width)
	leads := f.Stored() < f.Precision || word(b, s.at+f.Precision-1, 1) == 1
	return leads && word(b, s.at+f.Stored(), f.Exponent) == 1<<f.Exponent-1 && get(b, s.at, f.Precision-1).Unsigned().Sign() != 0
}

// firstFault returns a bit of an outcome that is not as expected, or -1.
func (e *expectation) firstFault(got []byte) int {
	for _, s := range e.nans {
		if !isNaN(got, s) {
			return s.at
		}
	}
	// Results come last in a record, and say more than the flags that follow from them.
	for i, care := range slices.Backward(e.care) {
		for bit, wrong := 0, (got[i]^e.bytes[i])&care; wrong != 0; bit++ {
			if wrong>>bit&1 != 0 {
				return 8*i + bit
			}
		}
	}
	return -1
}

// loosen stops caring for the bits that depend on what the instruction leaves open.
func (t *trial) loosen(machine *rig.Rig, r *rand.Rand, round int) {
	t.set(machine, t.program)
	for _, v := range t.open {
		noise := make([]byte, (v.Width+7)/8)
		if scramble(r, noise); round == 0 {
			fill(noise, 0, v.Width, true)
		}
		t.program.Set(v, get(noise, 0, v.Width))
	}
	t.program.Run()
	other := t.expect(machine)
	for i := range t.want.care {
		t.want.care[i] &= other.care[i] &^ (other.bytes[i] ^ t.want.bytes[i])
	}
	t.want.nans = slices.DeleteFunc(t.want.nans, func(s span) bool { return !slices.Contains(other.nans, s) })
}

// judge compares what the driver wrote for a trial with what the description says.
func (c *checker) judge(t *trial, output []byte, r *rand.Rand) *diag.Error {
	const rounds = 12
	got := append(make([]byte, rig.Flags, rig.Flags+len(output)), output...)
	putWord(got, 8*rig.Taken, 64, min(1, word(got, 8*rig.Taken, 64)))
	fault := t.want.firstFault(got)
	for round := 0; fault >= 0 && len(t.open) > 0 && round < rounds; round++ {
		t.loosen(c.rig, r, round)
		fault = t.want.firstFault(got)
	}
	if fault < 0 {
		return nil
	}
	about := c.claimAt(t, fault)
	e := diag.Errorf(about.pos, "%s is not what %s gives on %s", about.what, t.name, c.hostName)
	c.noteOperands(e, t)
	want := show(t.want.bytes, t.want.care, about.at, about.value.Type)
	if slices.ContainsFunc(t.want.nans, func(s span) bool { return about.covers(s.at) }) {
		want += ", with a NaN for a lane of ?"
	}
	return e.Note("described: " + want).Note("   actual: " + show(got, nil, about.at, about.value.Type))
}

func (c *claim) covers(bit int) bool { return bit >= c.at && bit < c.at+c.value.Type.Bits() }

// claimAt returns what the description says of a bit of a record. Its value may have only a type.
func (c *checker) claimAt(t *trial, bit int) claim {
	for _, about := range t.claims {
		if about.covers(bit) {
			return about
		}
	}
	for name, at := range c.rig.FlagBits {
		if bit == 8*rig.Flags+at {
			return claim{"an unchanged " + name, t.pos, bit, semantics.Value{Type: mir.S1}}
		}
	}
	what := fmt.Sprintf("this memory (the bytes from offset %d of the address on)", -t.shift)
	return claim{what, t.doesPos, 8 * rig.Window, semantics.Value{Type: mir.Vector(int(t.word(rig.WindowSize)), mir.S8)}}
}

func (c *checker) noteOperands(e *diag.Error, t *trial) {
	var parts []string
	for i, o := range t.ins {
		switch {
		case o.whole != 0:
			parts = append(parts, show(t.record, nil, 8*o.at, o.value.Type))
		case o.Kind == mir.KindImm:
			parts = append(parts, t.showNumber(i, o.Imm))
		case o.Kind == mir.KindPhys && o.Index == 0:
			parts = append(parts, "noreg")
		}
		if name := t.desc.Ins[i].Name; len(parts) > 0 && (i+1 == len(t.ins) || t.desc.Ins[i+1].Name != name) {
			e.Note("$" + name + " = " + strings.Join(parts, ", "))
			parts = nil
		}
	}
	for _, f := range t.flagsIn {
		parts = append(parts, f.name+" = "+show(t.record, nil, 8*rig.Flags+c.rig.FlagBits[f.name], mir.S1))
	}
	e.Note(strings.Join(parts, ", "))
	if loads := slices.DeleteFunc(slices.Clone(t.probe.memory.accesses), func(a access) bool { return a.Read.Lanes == nil }); len(loads) > 0 {
		of := loads[0].Read.Type
		if of.Bits() != 8*len(t.memory) {
			if of = of.Elem(); 8*len(t.memory)%of.Bits() != 0 {
				of = mir.S8
			}
			of = mir.Vector(8*len(t.memory)/of.Bits(), of)
		}
		e.Note("memory = " + show(t.memory, nil, 0, of))
	}
}
