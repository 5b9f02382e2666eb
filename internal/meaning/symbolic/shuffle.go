package symbolic

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/origin"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// Shuffle is a G_SHUFFLE_VECTOR with any mask, of which anything can be known that is true: that its inputs are one value, that
// some of their lanes are zero, or that some are equal.
type Shuffle struct {
	// Mask is as the runtime reads it. An entry that names an undefined lane is then undefined, and if the inputs are one value,
	// all name the first. Neither changes the result.
	Mask    *Mask
	Entries []*term.Term
	Result  semantics.Value
	// Table has the bytes of both inputs. The result and the contracts read them through its function.
	Table *origin.Table
}

// world is what a matched mask shares with all that are made from it.
type world struct {
	*semantics.World
	choose func(n int) int
	table  *origin.Table
	size   int          // of a lane of the inputs, in bytes
	poison bool         // some such lane can be poison
	wanted []*term.Term // by byte of the result: the read that gives it
	reads  []*term.Term
}

// CanBeAny reports whether a shuffle of inputs of some type into so many lanes can have a mask of terms.
func CanBeAny(input mir.Type, lanes int) bool {
	return input.Elem().Bits()%8 == 0 && bits.OnesCount(uint(input.Elem().Bits())) == 1 && max(lanes, input.Lanes()) <= shuffle.MaxLanes && 2*input.Bits() <= 8<<origin.AddressBits
}

// AnyShuffle returns a shuffle of two values. Its contracts are added to what the world assumes, and where one has cases of different
// shapes, choose gives one of so many.
func AnyShuffle(w *semantics.World, a, b semantics.Value, result mir.Type, choose func(n int) int) *Shuffle {
	t := &origin.Table{Name: fmt.Sprint("byte of shuffle ", w.Len()), Related: map[*term.Term][]*term.Term{}}
	size := a.Type.Elem().Bits() / 8
	shared := &world{World: w, choose: choose, table: t, size: size}
	var nans []*term.Term
	for _, l := range slices.Concat(a.Lanes, b.Lanes) {
		for i := range size {
			t.Bytes, t.Flags = append(t.Bytes, w.Extract(l.Bits, 8*i, 8)), append(t.Flags, l.Poison)
		}
		nans, shared.poison = append(nans, l.AnyNaN), shared.poison || !l.Poison.Is(0)
	}
	m := &Mask{world: shared, inputs: len(a.Lanes), bits: 8 * size, twins: w.Var("the inputs are one", 1), views: []view{{from: [2]int{0, len(t.Bytes) / 2}}}}
	m = m.with(m.anyEntries(result.Lanes(), 2*m.inputs, false))
	w.Assume(w.Implies(m.twins, m.isUnary()))
	s := &Shuffle{Mask: m, Entries: m.at, Result: semantics.Value{Type: result}, Table: t}
	for _, e := range m.at {
		l := semantics.Lane{AnyNaN: m.lookUp(nans, e)}
		for i := range size {
			b, poison := m.read(m.address(m.views[0], e, i))
			shared.wanted, l.Poison = append(shared.wanted, b), w.Or(m.undefined(e), poison)
		}
		l.Bits = w.Join(shared.wanted[len(shared.wanted)-size:]...)
		s.Result.Lanes = append(s.Result.Lanes, l)
	}
	return s
}

// Spell adds to a substitution what each use of the table's function stands for, so that a solver needs no table.
func (s *Shuffle) Spell(with map[*term.Term]*term.Term) {
	w, cells := s.Mask.world, map[int][]*term.Term{}
	for _, t := range slices.Concat(s.Table.Bytes, s.Table.Flags) {
		cells[t.Width] = append(cells[t.Width], w.Substitute(t, with))
	}
	for _, r := range w.reads {
		if with[r] == nil {
			with[r] = w.lookUp(cells[r.Width], r.Args[0])
		}
	}
}

// read returns the byte at an address, and whether it is poison.
func (w *world) read(address *term.Term) (b, poison *term.Term) {
	b, poison = w.Apply(w.table.Name, 8, address), w.Bool(false)
	if w.reads = append(w.reads, b); w.poison {
		low := bits.TrailingZeros(uint(w.size))
		start := w.Binary(bv.Shl, w.Binary(bv.LShr, address, w.Like(address, int64(low))), w.Like(address, int64(low)))
		poison = w.Apply(w.table.Name, 1, start)
		w.reads = append(w.reads, poison)
	}
	return b, poison
}

// address returns that of a byte of the lane that an entry names.
func (m *Mask) address(v view, e *term.Term, at int) *term.Term {
	n := func(v int) *term.Term { return m.Int(origin.AddressBits, int64(v)) }
	lane := m.Binary(bv.Shl, m.Extract(m.lane(e), 0, origin.AddressBits), n(bits.TrailingZeros(uint(m.bits/8))))
	return m.Add(lane, m.Ite(m.second(e), n(v.from[1]+at), n(v.from[0]+at)))
}

// content returns a byte of what an entry gives, and whether it is poison. It bears on lane i of the result.
func (m *Mask) content(v view, i int, e *term.Term, at int) (b, poison *term.Term) {
	if e.Is(shuffle.Zero) {
		return m.Int(8, 0), m.Bool(false)
	}
	b, poison = m.read(m.address(v, e, at))
	if to := v.to + i*m.bits/8 + at; to < len(m.wanted) {
		for _, r := range []*term.Term{b, poison} {
			if related := m.table.Related[m.wanted[to]]; r.Op == term.Apply && !slices.Contains(related, r) {
				m.table.Related[m.wanted[to]] = append(related, r)
			}
		}
	}
	return m.Ite(m.zero(e), m.Int(8, 0), b), m.And(m.Not(m.zero(e)), poison)
}

// same returns whether two entries that are not undefined give the same in lane i of the result.
func (m *Mask) same(i int, x, y *term.Term) *term.Term {
	if len(m.views) == 0 {
		return m.Eq(x, y)
	}
	all := m.Bool(true)
	for _, v := range m.views {
		for at := range m.bits / 8 {
			p, pIsPoison := m.content(v, i, x, at)
			q, qIsPoison := m.content(v, i, y, at)
			all = m.And(all, m.Ite(pIsPoison, qIsPoison, m.And(m.Not(qIsPoison), m.Eq(p, q))))
		}
	}
	return all
}

// holds returns what follows from shuffle.Mask.Holds: lane i of the result is undefined, or is what an entry gives.
func (m *Mask) holds(i int, e *term.Term) *term.Term {
	valid := m.Or(m.zero(e), m.Ult(e, m.entry(2*m.inputs)))
	return m.Or(m.undefined(m.at[i]), m.And(valid, m.same(i, m.at[i], e)))
}

func (w *world) entry(n int) *term.Term { return w.Int(semantics.MaskBits, int64(n)) }

func (w *world) named(e *term.Term) *term.Term     { return w.Not(w.Sign(e)) }
func (w *world) undefined(e *term.Term) *term.Term { return w.And(w.Sign(e), w.Bit(e, 0)) }
func (w *world) zero(e *term.Term) *term.Term      { return w.And(w.Sign(e), w.Not(w.Bit(e, 0))) }

// divide returns the quotient and the remainder of an entry that names a lane.
func (w *world) divide(e *term.Term, by int) (quotient, rest *term.Term) {
	e = w.ZExt(w.Extract(e, 0, 7), semantics.MaskBits)
	if by&(by-1) == 0 {
		return w.Binary(bv.LShr, e, w.entry(bits.TrailingZeros(uint(by)))), w.And(e, w.entry(by-1))
	}
	return w.Binary(bv.UDiv, e, w.entry(by)), w.Binary(bv.URem, e, w.entry(by))
}

// second returns whether an entry that names a lane names the second input.
func (m *Mask) second(e *term.Term) *term.Term {
	input, _ := m.divide(e, m.inputs)
	return m.Bit(input, 0)
}

// lane returns the lane in its input that an entry names.
func (m *Mask) lane(e *term.Term) *term.Term {
	_, lane := m.divide(e, m.inputs)
	return lane
}

// from returns the entry for a lane of the second input where a truth holds, and otherwise of the first.
func (m *Mask) from(second, lane *term.Term) *term.Term {
	return m.Add(lane, m.Ite(second, m.entry(m.inputs), m.entry(0)))
}

// anyBelow returns a new entry that can be any from 0 to n-1.
func (w *world) anyBelow(n int) *term.Term {
	if n <= 1 {
		return w.entry(0)
	}
	e := w.ZExt(w.Var("entry", bits.Len(uint(n-1))), semantics.MaskBits)
	w.Assume(w.Ult(e, w.entry(n)))
	return e
}

// anyEntries returns so many new entries, which can be undefined or below a limit, and if that is asked for, zero.
func (w *world) anyEntries(count, limit int, zeros bool) []*term.Term {
	entries := make([]*term.Term, count)
	for i := range entries {
		nameless := w.entry(shuffle.Undefined)
		if zeros {
			nameless = w.Ite(w.Var("zero", 1), w.entry(shuffle.Zero), nameless)
		}
		entries[i] = w.Ite(w.Var("nameless", 1), nameless, w.anyBelow(limit))
	}
	return entries
}

// sometimes returns a new truth, which holds only where another does.
func (w *world) sometimes(only *term.Term) *term.Term {
	if only.Is(0) {
		return only
	}
	t := w.Var("answer", 1)
	w.Assume(w.Implies(t, only))
	return t
}

// with returns a mask that has the inputs of m, and other entries.
func (m *Mask) with(entries []*term.Term) *Mask {
	return &Mask{world: m.world, at: entries, inputs: m.inputs, bits: m.bits, twins: m.twins, views: m.views, calls: map[string]value{}}
}

// apart returns a mask that has some entries, and inputs as long as its result, of which nothing is known.
func (m *Mask) apart(entries []*term.Term) *Mask {
	k := m.with(entries)
	k.inputs, k.twins, k.views = len(entries), m.Bool(false), nil
	return k
}

// each returns what a function makes of each entry.
func (m *Mask) each(f func(e *term.Term) *term.Term) []*term.Term {
	return m.byLane(func(i int) *term.Term { return f(m.at[i]) })
}

func (m *Mask) byLane(f func(i int) *term.Term) []*term.Term {
	all := make([]*term.Term, len(m.at))
	for i := range all {
		all[i] = f(i)
	}
	return all
}

// none is the value of a function that has none.
func (m *Mask) none() value { return value{mask: m, faults: m.Bool(true)} }
