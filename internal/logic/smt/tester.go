package smt

import (
	"context"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

const (
	quickTries = 48
	manyTries  = 4000
	// All values are tried if there are no more than the tries or, given manyTries, if that computes at most so many terms. That
	// takes in two operands of 8 bits, with what else a rule usually has.
	exhaustiveWork = 1 << 25
)

// tester evaluates terms on values that meet a condition. It is seeded, so it tries the same ones each time.
type tester struct {
	program   *term.Program
	given     *term.Term
	rare      []*term.Term
	values    []bv.Bits // of program.Vars
	constants []bv.Bits
	random    *rand.Rand
	met       int  // how many of the tries met the condition
	exhausted bool // all values were tried
}

func newTester(given *term.Term, rare []*term.Term, watched *term.Term) *tester {
	t := &tester{program: term.Compile(given, watched), given: given, rare: rare, random: rand.New(rand.NewPCG(1, 2))}
	for _, v := range t.program.Vars {
		t.values = append(t.values, bv.Int(v.Width, 0))
	}
	for _, c := range term.Walk(given, watched) {
		if c.Op == term.Const && c.Width > 1 {
			t.constants = append(t.constants, c.Value)
		}
	}
	t.load(pinned(given))
	return t
}

func (t *tester) load(m Model) {
	for i, v := range t.program.Vars {
		if value, ok := m[v]; ok {
			t.values[i] = value
		}
	}
}

func (t *tester) model() Model {
	m := Model{}
	for i, v := range t.program.Vars {
		m[v] = t.values[i]
	}
	return m
}

// run reports whether the values meet the condition.
func (t *tester) run() bool {
	for i, v := range t.program.Vars {
		t.program.Set(v, t.values[i])
	}
	t.program.Run()
	return t.program.Value(t.given).Bit(0)
}

// search tries values until found holds of some that meet the condition. Once ctx is done, it makes only quickTries.
func (t *tester) search(ctx context.Context, tries int, found func() bool) bool {
	bits := 0
	for _, v := range t.program.Vars {
		bits += v.Width
	}
	all := bits < 32 && (1<<bits <= tries || tries == manyTries && t.program.Len()<<bits <= exhaustiveWork && ctx.Err() == nil)
	if all {
		tries = 1 << bits
	}
	var good []bv.Bits
	for n := range tries {
		if n > quickTries && n%64 == 0 && ctx.Err() != nil {
			return false
		} else if all {
			t.count(n)
		} else if n > 0 {
			t.vary(good)
		}
		if !t.run() {
			continue
		}
		if t.met++; found() {
			return true
		}
		good = append(good[:0], t.values...)
	}
	t.exhausted = all
	return false
}

func (t *tester) count(n int) {
	for i, v := range t.program.Vars {
		t.values[i], n = bv.Int(v.Width, int64(n)), n>>v.Width
	}
}

// vary draws all values anew, or only some of the last that met the condition, which may be hard to meet by chance.
func (t *tester) vary(good []bv.Bits) {
	one := 1
	if good != nil && t.random.IntN(4) > 0 {
		copy(t.values, good)
		one = 2 + t.random.IntN(len(good))
	}
	for i, v := range t.program.Vars {
		if t.random.IntN(one) != 0 {
			continue
		}
		if t.values[i] = t.draw(v.Width); slices.Contains(t.rare, v) && t.random.IntN(8*len(t.rare)) != 0 {
			t.values[i] = bv.Int(v.Width, 0)
		}
	}
}

func (t *tester) draw(width int) bv.Bits {
	r := t.random
	near := func(v bv.Bits) bv.Bits {
		n := v.Signed()
		if r.IntN(4) == 0 {
			n.Not(n)
		}
		return bv.Big(width, n.Add(n, big.NewInt([...]int64{0, 0, 1, -1}[r.IntN(4)])))
	}
	switch kind := r.IntN(6); {
	case kind == 0 && len(t.constants) > 0:
		return near(t.constants[r.IntN(len(t.constants))])
	case kind == 1:
		return near(t.values[r.IntN(len(t.values))])
	}
	return Draw(r, width)
}

// Draw returns a random value, which is more often than not an edge of the integers, or of the floats of that width.
func Draw(r *rand.Rand, width int) bv.Bits {
	noise := func(bits int) *big.Int {
		n := new(big.Int)
		for range (bits + 63) / 64 {
			n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(r.Uint64()))
		}
		return n.Rsh(n, uint(-bits&63))
	}
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	var n *big.Int
	switch f, isFloat := bv.FormatOf(width); r.IntN(8) {
	case 0:
		return bv.Int(width, r.Int64N(5)-2)
	case 1:
		return bv.Int(width, r.Int64N(int64(width)+2))
	case 2:
		n = power(max(0, width-1-r.IntN(2)*r.IntN(width)))
		n.Add(n, big.NewInt(r.Int64N(3)-1))
	case 3:
		n = power(r.IntN(width + 1))
		n.Sub(n, power(r.IntN(2)*r.IntN(width)))
	case 4:
		n = noise(1 + r.IntN(width))
	case 5, 6:
		if isFloat {
			return drawFloat(r, f, noise(f.Precision-1))
		}
		fallthrough
	default:
		n = noise(width)
	}
	if r.IntN(4) == 0 {
		n.Neg(n)
	}
	return bv.Big(width, n)
}

func drawFloat(r *rand.Rand, f bv.Format, fraction *big.Int) bv.Bits {
	top := 1<<f.Exponent - 1
	exponent := [...]int{0, 1, top - 1, top, top/2 + r.IntN(4) - 1, top/2 + r.IntN(66), top/2 + 8<<r.IntN(4) - r.IntN(2), top/2 + f.Precision - r.IntN(3)}[r.IntN(8)]
	switch drop := uint(r.IntN(f.Precision)); r.IntN(4) {
	case 0:
		fraction.SetInt64(0)
	case 1:
		fraction.Lsh(fraction.Rsh(fraction, drop), drop)
	case 2:
		fraction = bv.Int(f.Precision-1, r.Int64N(2)*2-1).Unsigned()
	}
	if exponent = min(exponent, top); f.Stored() == f.Precision && exponent != 0 {
		fraction.SetBit(fraction, f.Precision-1, 1)
	}
	upper := big.NewInt(int64(exponent | r.IntN(2)<<f.Exponent))
	return bv.Big(f.Width, fraction.Or(fraction, upper.Lsh(upper, uint(f.Stored()))))
}

// shrink makes each value simpler for as long as the condition and keep hold.
func (t *tester) shrink(keep func() bool) {
	try := func(i int, v bv.Bits) bool {
		old := t.values[i]
		if t.values[i] = v; t.run() && keep() {
			return true
		}
		t.values[i] = old
		return false
	}
	for range 2 { // one value can free another
		for i, v := range t.program.Vars {
			if slices.ContainsFunc([]int64{0, 1, 2, 3, -1}, func(n int64) bool { return try(i, bv.Int(v.Width, n)) }) {
				continue
			}
			for bit := min(v.Width, 128) - 1; bit >= 0; bit-- {
				if n := t.values[i].Unsigned(); n.Bit(bit) != 0 {
					try(i, bv.Big(v.Width, n.SetBit(n, bit, 0)))
				}
			}
		}
	}
}
