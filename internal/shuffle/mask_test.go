package shuffle

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The oracle gives each byte of the inputs a value, and runs masks on those: 0 is zero, and -1 undefined.

// sample is a mask with inputs that fit what it knows of them.
type sample struct {
	Mask
	inputs []int // the bytes of both
}

func run(entries []int, inputs []int, size int) (bytes []int) {
	for _, e := range entries {
		for b := range size {
			switch e {
			case Undefined:
				bytes = append(bytes, -1)
			case Zero:
				bytes = append(bytes, 0)
			default:
				bytes = append(bytes, inputs[e*size+b])
			}
		}
	}
	return bytes
}

func entriesOf(m *Mask) []int { return table(m.Len, func(i int) int { return int(m.At[i]) }) }

func table(n int, entry func(i int) int) []int {
	entries := make([]int, n)
	for i := range entries {
		entries[i] = entry(i)
	}
	return entries
}

// isMadeBy reports whether some bytes can stand for the result of the sample.
func (s *sample) isMadeBy(bytes []int) bool {
	return slices.EqualFunc(run(entriesOf(&s.Mask), s.inputs, s.Bits/8), bytes, func(want, got int) bool { return want == -1 || want == got })
}

func (s *sample) is(entry func(i int) int) bool {
	return s.isMadeBy(run(table(s.Len, entry), s.inputs, s.Bits/8))
}

// shapes returns the entries of masks of n lanes that have names, so that a random one is often near such a one.
func shapes(r *rand.Rand, n int) []func(i int) int {
	k, set, group := r.IntN(n), r.Uint64(), min(n, 1<<r.IntN(4))
	pattern := table(n, func(int) int { return r.IntN(2 * n) })
	return []func(int) int{
		func(i int) int { return i },
		func(i int) int { return n - 1 - i },
		func(int) int { return k },
		func(i int) int { return i + int(set>>i&1)*n },
		func(i int) int { return i + (i+k)%2*n },
		func(i int) int { return k%2*n/2 + i/2 + i%2*n },
		func(i int) int { return i + k },
		func(i int) int { return (i + k) % n },
		func(i int) int { return pattern[i/group]/group*group + i%group },
		func(i int) int { return i/group*group + pattern[i%group]%group + pattern[i%group]/n*n },
		func(i int) int { return pattern[i] },
	}
}

func randomSample(r *rand.Rand) *sample {
	n := 2 << r.IntN(6)
	s := &sample{Mask: Mask{Len: n, Inputs: n, Bits: 8 << r.IntN(4), twins: r.IntN(8) == 0, alike: r.IntN(4) == 0}}
	size, all := s.Bits/8, shapes(r, n)
	for input := range 2 {
		s.zeros[input] = []uint64{0, 0, 0, r.Uint64(), 1<<64 - 1}[r.IntN(5)] & ones(n)
		period := min(n, 1<<r.IntN(7))
		for lane := range n {
			like := lane
			if s.alike && s.zeros[input] == 0 {
				like %= period
			}
			s.like[input][lane] = int8(like)
			for b := range size {
				s.inputs = append(s.inputs, (1+(input*n+like)*size+b)*int(^s.zeros[input]>>lane&1))
			}
		}
	}
	if s.twins {
		s.zeros[1], s.like[1] = s.zeros[0], s.like[0]
		copy(s.inputs[n*size:], s.inputs)
	}
	shape, holes := all[r.IntN(len(all))], []int{1, 3, 1000}[r.IntN(3)]
	for i := range n {
		if s.At[i] = int8(shape(i)); r.IntN(holes+1) == 0 {
			s.At[i] = Undefined
		}
	}
	if r.IntN(3) == 0 {
		s.At[r.IntN(n)] = int8(r.IntN(2 * n))
	}
	for i := 0; s.twins && i < n; i++ {
		s.At[i] %= int8(n)
	}
	if r.IntN(5) == 0 {
		s.Zeroing()
	}
	return s
}

// forSamples runs a test, and demands that each claim that it makes is sometimes true and sometimes false.
func forSamples(t *testing.T, test func(s *sample, claim func(name string, got, want bool))) {
	t.Helper()
	r, seen := rand.New(rand.NewPCG(1, 2)), map[string][2]bool{}
	for range 1500 {
		s := randomSample(r)
		test(s, func(name string, got, want bool) {
			if got != want {
				t.Fatalf("%s is %v of %v, on lanes of %d bits with the bytes %v", name, got, s.Entries(), s.Bits, s.inputs)
			}
			both := seen[name]
			both[0], both[1] = both[0] || got, both[1] || !got
			seen[name] = both
		})
	}
	for name, both := range seen {
		if !both[0] || !both[1] {
			t.Errorf("%s is always %v", name, both[0])
		}
	}
}

func exists(low, high int, holds func(int) bool) bool {
	return slices.ContainsFunc(table(high-low, func(i int) int { return low + i }), holds)
}

func TestKindsMatchTheirDefinitions(t *testing.T) {
	forSamples(t, func(s *sample, claim func(string, bool, bool)) {
		n, size := s.Len, s.Bits/8
		own := run(entriesOf(&s.Mask), s.inputs, size)
		holds := func(i, e int) bool { return own[i*size] == -1 || own[i*size] == s.inputs[e*size] }
		claim("identity", s.IsIdentity(), s.is(func(i int) int { return i }))
		claim("reverse", s.IsReverse(), s.is(func(i int) int { return n - 1 - i }))
		for p := range 2 {
			claim("alternating", s.IsAlternating(p), s.is(func(i int) int { return i + (i+p)%2*n }))
			claim("interleave", s.IsInterleave(p), s.is(func(i int) int { return p*n/2 + i/2 + i%2*n }))
		}
		// found checks a function that gives a number for which the mask has a shape, if there is one in a range.
		found := func(name string, k int, ok bool, low, high int, entry func(k, i int) int) {
			fits := func(k int) bool { return s.is(func(i int) int { return entry(k, i) }) }
			claim(name, ok, exists(low, high, fits))
			claim(name, ok && k >= low && k < high && fits(k), ok)
		}
		k, ok := s.SplatLane()
		found("splat", k, ok, 0, n, func(k, _ int) int { return k })
		k, ok = s.Rotation()
		found("rotation", k, ok, 1, n, func(k, i int) int { return i + k })
		k, ok = s.Shift()
		found("shift", k, ok, 1-n, n, func(k, i int) int {
			if k == 0 {
				return Undefined
			} else if i < k || i-k >= n {
				return Zero
			}
			return i - k
		})
		set, ok := s.BlendBits()
		claim("select", ok, !exists(0, n, func(i int) bool { return !holds(i, i) && !holds(i, n+i) }))
		claim("select", ok && s.is(func(i int) int { return i + int(set>>i&1)*n }), ok)
		moved := slices.DeleteFunc(table(n, func(i int) int { return i }), func(i int) bool { return holds(i, i) })
		k, ok = s.InsertedLane()
		claim("insert", ok, len(moved) == 1 && s.At[moved[0]] != Zero)
		claim("insert", ok && k == moved[0], ok)
		claim("crosses", s.CrossesLanes(128), exists(0, n, func(i int) bool { return s.At[i] >= 0 && int(s.At[i])%n*size/16 != i*size/16 }))
		claim("unary", s.IsUnary(), !exists(0, n, func(i int) bool { return int(s.At[i]) >= n }))
		want := List{Len: n}
		for i := range n {
			want.At[i] = int64(i ^ 1)
		}
		claim("matches", s.Matches(&want), s.is(func(i int) int { return i ^ 1 }))
		claim("zeros", s.ZeroLanes()&1 != 0, own[0] == 0)
	})
}

// knowsTruly reports whether all that a mask takes to be equal is.
func knowsTruly(m Mask, inputs []int) bool {
	size := m.Bits / 8
	for a := Zero; a < 2*m.Inputs; a += 1 + max(0, a/8) {
		for b := Zero; b < 2*m.Inputs && a != Undefined; b += 1 + max(0, b/8) {
			if m.At[0] = int8(a); m.Holds(0, b) && !slices.Equal(run([]int{a}, inputs, size), run([]int{b}, inputs, size)) {
				return false
			}
		}
	}
	return true
}

func TestDerivedMasksGiveTheSame(t *testing.T) {
	forSamples(t, func(s *sample, claim func(string, bool, bool)) {
		n, size, plain := s.Len, s.Bits/8, !s.twins && !s.alike && s.zeros == [2]uint64{}
		first, second := s.inputs[:n*size], s.inputs[n*size:]
		same := func(m *Mask, inputs ...[]int) bool {
			return s.isMadeBy(run(entriesOf(m), slices.Concat(inputs...), m.Bits/8)) && knowsTruly(*m, slices.Concat(inputs...))
		}
		for bits := 8; bits <= 128; bits *= 2 {
			m := s.Mask
			ok := m.Scale(bits)
			claim("scale", ok && m.Bits == bits && same(&m, s.inputs), ok)
			if by := bits / s.Bits; by == 0 {
				claim("scale", ok, n*s.Bits/bits <= MaxLanes)
			} else if plain {
				claim("scale", ok, by <= n && !exists(0, n/by, func(w int) bool {
					return !exists(0, 2*n/by, func(from int) bool {
						return !exists(0, by, func(i int) bool { e := int(s.At[w*by+i]); return e != Undefined && e != from*by+i })
					})
				}))
			}
		}
		commuted, widest, twice, a, b, blend, part := s.Mask, s.Mask, s.Mask, s.Mask, s.Mask, s.Mask, s.Mask
		commuted.Commute()
		widest.Widest(64)
		a.Only(0)
		b.Only(1)
		blend.Blend()
		if !same(&commuted, second, first) || !same(&widest, s.inputs) || twice.Twice() && !same(&twice, first, first) ||
			!s.isMadeBy(run(entriesOf(&blend), slices.Concat(run(entriesOf(&a), first, size), run(entriesOf(&b), second, size)), size)) {
			t.Fatalf("something made of %v gives other bytes", s.Entries())
		}
		per := 128 / s.Bits
		ok := part.Repeated(128)
		spread := func(e, i int) int {
			if e < 0 {
				return e
			}
			return i/per*per + e%per + e/per*n
		}
		claim("repeated", ok && s.is(func(i int) int { return spread(int(part.At[i%per]), i) }), ok)
		if plain {
			claim("repeated", ok, per <= n && !exists(0, per, func(j int) bool {
				return !exists(0, 2*per, func(e int) bool {
					return !exists(0, n/per, func(p int) bool { own := int(s.At[p*per+j]); return own != Undefined && own != spread(e, p*per+j) })
				})
			}))
		}
	})
}

func TestFields(t *testing.T) {
	m := Mask{Len: 4, Inputs: 4, Bits: 32, At: [MaxLanes]int8{7, Undefined, 0, 6}}
	if got := m.Fields(2); got != 0b10_00_01_11 {
		t.Errorf("the fields are %#b", got)
	}
}
