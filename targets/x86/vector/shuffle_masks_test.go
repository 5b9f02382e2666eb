package vector_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// Entries of a shuffleMask that name no lane.
const (
	anyLane  = -1
	zeroLane = -2 // only in a mask that does not use its second input
)

// shuffleMask is a shuffle of two vectors of its own type.
type shuffleMask struct {
	bits    int // of a lane
	entries []int
}

func newShuffle(bits, n int, entry func(i int) int) shuffleMask {
	m := shuffleMask{bits, make([]int, n)}
	for i := range m.entries {
		m.entries[i] = entry(i)
	}
	return m
}

func (m shuffleMask) vectorType() string { return fmt.Sprintf("<%d x i%d>", len(m.entries), m.bits) }

// instruction returns the IR that defines %r from %a and %b.
func (m shuffleMask) instruction() string {
	n, second := len(m.entries), "%b"
	entries := make([]string, n)
	for i, e := range m.entries {
		switch e {
		case anyLane:
			entries[i] = "i32 poison"
		case zeroLane:
			entries[i], second = fmt.Sprint("i32 ", n), "zeroinitializer"
		default:
			entries[i] = fmt.Sprint("i32 ", e)
		}
	}
	return fmt.Sprintf("%%r = shufflevector %s %%a, %[1]s %s, <%d x i32> <%s>", m.vectorType(), second, n, strings.Join(entries, ", "))
}

func (m shuffleMask) testCase() vectortest.Case {
	c := vectortest.Case{Inputs: []string{m.vectorType(), m.vectorType()}, Body: m.instruction(), Result: m.vectorType()}
	for i, e := range m.entries {
		if e == anyLane {
			c.Undefined = append(c.Undefined, i)
		}
	}
	return c
}

// shuffleTypes calls f with the lanes of each type of 128 bits up to a width.
func shuffleTypes(widest int, f func(bits, n int)) {
	for width := 128; width <= widest; width *= 2 {
		for bits := 8; bits <= 64; bits *= 2 {
			f(bits, width/bits)
		}
	}
}

// everyShuffle returns all masks of n lanes.
func everyShuffle(bits, n int) []shuffleMask {
	count := 1
	for range n {
		count *= 2*n + 1
	}
	masks := make([]shuffleMask, count)
	for k := range masks {
		digits := k
		masks[k] = newShuffle(bits, n, func(int) int {
			e := digits%(2*n+1) - 1
			digits /= 2*n + 1
			return e
		})
	}
	return masks
}

// shuffleKinds are the ways in which masks are drawn. Each gives the entry for a lane, with inputs of n lanes in rows of some.
var shuffleKinds = []struct {
	name  string
	entry func(r *rand.Rand, i, n, row int) int
}{
	{"uniform", func(r *rand.Rand, _, n, _ int) int { return r.IntN(2 * n) }},
	{"one input", func(r *rand.Rand, _, n, _ int) int { return r.IntN(n) }},
	{"few moved", func(r *rand.Rand, i, n, _ int) int { return sometimes(r, 2, n+2, r.IntN(2*n), i) }},
	{"in rows", func(r *rand.Rand, i, n, row int) int { return r.IntN(2)*n + i/row*row + r.IntN(row) }},
	{"one input in rows", func(r *rand.Rand, i, _, row int) int { return i/row*row + r.IntN(row) }},
	{"select", func(r *rand.Rand, i, n, _ int) int { return r.IntN(2)*n + i }},
	{"undefined lanes", func(r *rand.Rand, _, n, _ int) int { return sometimes(r, 1, 2, anyLane, r.IntN(2*n)) }},
	{"few defined", func(r *rand.Rand, _, n, _ int) int { return sometimes(r, 3, n+2, r.IntN(2*n), anyLane) }},
	{"low half", func(r *rand.Rand, i, n, _ int) int { return sometimes(r, 2*i/n, 1, anyLane, r.IntN(2*n)) }},
	{"zero lanes", func(r *rand.Rand, _, n, _ int) int { return sometimes(r, 1, 3, zeroLane, r.IntN(n)) }},
}

// sometimes returns a in so many cases of a number, and otherwise b.
func sometimes(r *rand.Rand, cases, of, a, b int) int {
	if r.IntN(of) < cases {
		return a
	}
	return b
}

// randomShuffles returns some masks of each kind in turn.
func randomShuffles(seed uint64, bits, n, each int) []shuffleMask {
	r := rand.New(rand.NewPCG(seed, uint64(bits<<8|n)))
	var masks []shuffleMask
	for _, kind := range shuffleKinds {
		for range each {
			masks = append(masks, newShuffle(bits, n, func(i int) int { return kind.entry(r, i, n, 128/bits) }))
		}
	}
	return masks
}

// regularShuffles returns the masks that programs have and chance does not give.
func regularShuffles(bits, n int) []shuffleMask {
	var masks []shuffleMask
	add := func(entry func(i int) int) { masks = append(masks, newShuffle(bits, n, entry)) }
	either := func(first bool, a, b int) int { return map[bool]int{true: a, false: b}[first] }
	for _, rest := range []int{anyLane, zeroLane} {
		add(func(int) int { return rest })
		add(func(i int) int { return either(i < n/2, i, rest) })
		add(func(i int) int { return either(i < n/2, i+n/2, rest) })
		add(func(i int) int { return either(i < n/2, i^1, rest) % n })
		for step := 2; step*bits <= 64; step *= 2 {
			add(func(i int) int { return either(i%step == 0, i/step, rest) })
		}
	}
	add(func(int) int { return 0 })
	add(func(i int) int { return i })
	add(func(i int) int { return either(i%2 == 0, zeroLane, i) })
	add(func(i int) int { return i%(n/2) + i/(n/2)*n })
	add(func(i int) int { return i % (n / 2) })
	add(func(i int) int { return (i+n/2)%n + i/(n/2)*n })
	add(func(i int) int { return either(i/max(n/4, 1) == 2, n+i%max(n/4, 1), i) })
	add(func(i int) int { return i&^1 + (i>>1^i>>2^i)&1 + i%2*n })
	add(func(i int) int { return i&^1 + (i>>1^i)&1 })
	add(func(int) int { return n - 1 })
	for part := 2; part <= n; part *= 2 {
		base := func(i int) int { return i / part * part }
		add(func(i int) int { return i ^ (part - 1) })
		add(func(i int) int { return either(i%part == 0, zeroLane, i-1) })
		add(func(i int) int { return either(i%part == part-1, zeroLane, i+1) })
		add(func(i int) int { return either(i%part == 0, i+n, i) })
		add(func(i int) int { return either(i%part < part/2, i^1, i) })
		add(func(i int) int { return either(i%part < part/2, i, i^1) })
		for _, second := range []int{0, n} {
			add(func(i int) int { return base(i) + (i+1)%part + either(i%part == part-1, second, 0) })
			for h := range 2 {
				add(func(i int) int { return i%2*second + base(i) + (i%part+h*part)/2 })
				add(func(i int) int { return i%part*2/part*second + base(i) + (2*i+h)%part })
			}
		}
	}
	return masks
}

// composedShuffles returns masks that are a random shuffle within rows before or after a regular one.
func composedShuffles(bits, n int) []shuffleMask {
	r, row := rand.New(rand.NewPCG(1, uint64(bits<<8|n))), 128/bits
	var masks []shuffleMask
	add := func(entry func(i int) int) { masks = append(masks, newShuffle(bits, n, entry)) }
	for part := 1; part < row; part *= 2 {
		for high := range 2 {
			add(func(i int) int { // an unpack of parts, whose second input was permuted
				if i/part%2 == 1 {
					return n + i/row*row + r.IntN(row)
				}
				return i/row*row + high*row/2 + i%row/(2*part)*part + i%part
			})
		}
	}
	add(func(i int) int { return r.IntN(2)*n + i/row*row + r.IntN(row/2) })
	add(func(i int) int {
		e := row - 1 - r.IntN(row)
		return i/row*row + e + sometimes(r, e/max(row/4, 1), 1, 0, n)
	})
	add(func(i int) int { return r.IntN(2)*n + (i/row+1)*row%n + r.IntN(row) })
	if bits == 32 {
		for _, each := range [][]int{{3, n + 3, 1, 0}, {1, 3, n, 0}, {1, n + 1, n + 3, 3}} {
			add(func(i int) int { return i/row*row + each[i%row] })
		}
	}
	if bits == 16 && n == row { // the hardest for SSE2 take four different words into each half
		for range 200 {
			low, high := r.Perm(n)[:4], r.Perm(n)[:4]
			masks = append(masks, shuffleMask{bits, append(low, high...)})
		}
	}
	return masks
}
