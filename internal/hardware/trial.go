package hardware

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// attempts is how often operands are drawn for one trial, until the instruction is defined on them.
const attempts = 40

// trial is one run of a probe.
type trial struct {
	*probe
	record []byte
	memory []byte // as it is before, though some of it may lie outside the window
	shift  int    // where that starts, from the start of the window
	want   expectation
}

// drawer makes the trials of one program.
type drawer struct {
	*checker
	random         *rand.Rand
	arena, landing uint64
	lanes          []bv.Bits // those drawn for the trial at hand
}

// draw returns a trial, or false if it finds no operands on which the instruction is defined.
func (d *drawer) draw(p *probe) (*trial, bool) {
	t := &trial{probe: p, record: make([]byte, p.size), memory: make([]byte, len(p.memory.bytes))}
	for range attempts {
		if d.drawOperands(t); !d.aim(t) {
			continue
		}
		t.set(d.rig, p.program)
		if p.program.Run(); p.program.Value(p.defined).Bit(0) {
			t.setWord(rig.Probe, p.entry)
			t.setWord(rig.Size, uint64(p.size))
			t.setWord(rig.OutputSize, uint64(p.outputSize))
			t.want = t.expect(d.rig)
			return t, true
		}
	}
	return nil, false
}

func (t *trial) setWord(at int, v uint64) { binary.LittleEndian.PutUint64(t.record[at:], v) }

func (t *trial) word(at int) uint64 { return binary.LittleEndian.Uint64(t.record[at:]) }

func (d *drawer) drawOperands(t *trial) {
	scramble(d.random, t.record[rig.Window:])
	scramble(d.random, t.memory)
	t.setWord(rig.Flags, d.random.Uint64()&d.flagMask)
	d.lanes = d.lanes[:0]
	alike := d.random.IntN(3) == 0
	for _, o := range t.ins {
		if o.value.Lanes != nil && o.whole != 0 {
			d.drawValue(t, t.record, 8*o.at, o.value.Type, alike)
		}
	}
	for _, a := range t.probe.memory.accesses {
		if a.Read.Lanes != nil {
			d.drawValue(t, t.memory, 8*a.offset, a.Read.Type, alike)
		}
	}
}

// drawValue now and then draws lanes of another width than the type's, since an instruction can read its bits as it likes.
// If alike is set, it tends to repeat the lanes of the last value, or the instruction's constants, which chance seldom would.
func (d *drawer) drawValue(t *trial, b []byte, at int, of mir.Type, alike bool) {
	r, width := d.random, of.Elem().Bits()
	if other := 8 << r.IntN(4); of.Bits()%other == 0 && (width > 80 || r.IntN(5) == 0) {
		width = other
	}
	values, count := valuesOf(width), of.Bits()/width
	for i := range count {
		v := values[r.IntN(len(values))]
		switch last := len(d.lanes) - count; {
		case !alike || r.IntN(4) == 0:
		case last >= 0 && d.lanes[last].Width() == width && r.IntN(4) > 0:
			v = d.lanes[last]
		case len(t.constants) > 0 && width <= 64:
			v = bv.Int(width, t.constants[r.IntN(len(t.constants))])
		}
		if alike && width <= 64 && r.IntN(6) == 0 {
			v = bv.Int(width, int64(v.Uint64())+r.Int64N(2)*2-1)
		}
		put(b, at+i*width, v)
		d.lanes = append(d.lanes, v)
	}
}

// set gives a program the trial's operands, and 0 for whatever the instruction leaves open.
func (t *trial) set(machine *rig.Rig, p *term.Program) {
	for _, o := range t.ins {
		for i, l := range o.value.Lanes {
			if o.whole != 0 {
				p.Set(l.Bits, get(t.record, 8*o.at+i*l.Bits.Width, l.Bits.Width))
			}
		}
	}
	for _, f := range t.flagsIn {
		p.Set(f.bit, get(t.record, 8*rig.Flags+machine.FlagBits[f.name], 1))
	}
	for i, v := range t.probe.memory.bytes {
		p.Set(v, bv.Int(8, int64(t.memory[i])))
	}
	for _, v := range t.open {
		p.Set(v, bv.Int(v.Width, 0))
	}
}

// aim has the accesses go to the arena, and an indirect branch to the landing.
func (d *drawer) aim(t *trial) bool {
	if t.locator == nil {
		return true
	}
	t.set(d.rig, t.locator)
	t.locator.Run()
	if t.destination != nil && !d.solve(t, t.destination, d.landing) {
		return false
	}
	m := &t.probe.memory
	if m.start == nil {
		return true
	}
	start := m.place(d.random, func(when *term.Term) bool { return t.locator.Value(when).Bit(0) })
	low := min(max(start-margin, 0), pageSize)
	high := max(min(start+len(m.bytes)+margin, pageSize), low)
	t.shift = start - low
	t.setWord(rig.Place, d.arena+uint64(low))
	t.setWord(rig.WindowSize, uint64(high-low))
	for i, b := range t.memory {
		if at := t.shift + i; at >= 0 && at < high-low {
			t.record[rig.Window+at] = b
		}
	}
	return d.solve(t, m.start, d.arena+uint64(start))
}

// solve changes one register so that an address, as the description has it, is a given one.
func (d *drawer) solve(t *trial, address *term.Term, want uint64) bool {
	for _, o := range t.ins {
		if o.whole == 0 || len(o.value.Lanes) != 1 || o.value.Type.Bits() != address.Width || !slices.Contains(t.locator.Vars, o.value.Lanes[0].Bits) {
			continue
		}
		old := t.word(o.at)
		for _, v := range []uint64{old + want - t.locator.Value(address).Uint64(), old} {
			t.setWord(o.at, v)
			t.locator.Set(o.value.Lanes[0].Bits, bv.Int(address.Width, int64(v)))
			if t.locator.Run(); t.locator.Value(address).Uint64() == want {
				return true
			}
		}
	}
	return false
}
