package shuffle

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// drawnMask returns a mask of bytes whose entries come from so few lanes that it often factors.
func drawnMask(r *rand.Rand, n, inputs int) Mask {
	m := Mask{Len: n, Inputs: n, Bits: 8}
	pool := r.Perm(inputs * n)[:1+r.IntN(n)]
	for i := range n {
		if m.At[i] = int8(pool[r.IntN(len(pool))]); r.IntN(3) == 0 {
			m.At[i] = Undefined
		}
	}
	return m
}

// composed returns the entries of the shuffle by last of the results of two others.
func composed(last *Mask, first, second []int8) []int8 {
	both, entries := slices.Concat(first, second), slices.Clone(last.Entries())
	for i, e := range entries {
		if e >= 0 {
			entries[i] = both[e]
		}
	}
	return entries
}

func mustGive(t *testing.T, m *Mask, got []int8) {
	t.Helper()
	if !slices.EqualFunc(m.Entries(), got, func(want, e int8) bool { return want == Undefined || want == e }) {
		t.Fatalf("the steps of %v give %v", m.Entries(), got)
	}
}

func movesParts(m Mask, bits int) bool { return m.Scale(bits) }

func TestStepsHaveTheirFormAndGiveTheMask(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var gathered, scattered, split int
	for range 20000 {
		n := 4 << r.IntN(5)
		m, part := drawnMask(r, n, 2), 8<<r.IntN(3)
		window := min(part<<r.IntN(3), 8*n)
		if layers, _ := m.Layers(part, window); layers == 1 || layers == 2 {
			first, second, last := m, m, m
			if !first.Gather(part, window, 0) || !second.Gather(part, window, layers-1) || !last.After(8, window, &first, &second) ||
				!movesParts(first, part) || !movesParts(second, part) || last.CrossesLanes(window) {
				t.Fatalf("%v is not gathered by %d into %d", m.Entries(), part, window)
			}
			mustGive(t, &m, composed(&last, first.Entries(), second.Entries()))
			gathered++
		}
		if first, last := m, m; first.Scatter(part, window) {
			if first.CrossesLanes(window) || !last.After(part, 8*n, &first) || !movesParts(last, part) {
				t.Fatalf("%v is not scattered by %d from %d", m.Entries(), part, window)
			}
			mustGive(t, &m, composed(&last, first.Entries(), nil))
			scattered++
		}
		if first, second, last := m, m, drawnMask(r, n, 2); first.Before(&last, 0) && second.Before(&last, 1) {
			mustGive(t, &m, composed(&last, first.Entries(), second.Entries()))
			split++
		}
	}
	if min(gathered, scattered, split) < 200 {
		t.Errorf("only %d, %d and %d masks were factored", gathered, scattered, split)
	}
}

func TestStagesFailOnlyForThreeAndOne(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		m := drawnMask(r, stagedLanes, 1)
		even := true
		for half := range slices.Chunk(m.Entries(), 4) {
			lanes := slices.Compact(slices.Sorted(slices.Values(half)))
			low, _ := slices.BinarySearch(lanes, 4)
			even = even && (len(lanes) < 4 || lanes[0] == Undefined || low%2 == 0)
		}
		first, second, third := m, m, m
		if ok := first.Stage(0) && second.Stage(1) && third.Stage(2); ok != even {
			t.Fatalf("%v has stages: %v", m.Entries(), ok)
		} else if !ok {
			continue
		}
		if first.CrossesLanes(32) || !movesParts(second, 16) || third.CrossesLanes(32) {
			t.Fatalf("%v has the stages %v, %v and %v", m.Entries(), first.Entries(), second.Entries(), third.Entries())
		}
		mustGive(t, &m, composed(&third, composed(&second, first.Entries(), nil), nil))
	}
}

func TestFactoringRefusesWidthsThatDoNotFit(t *testing.T) {
	for _, widths := range [][2]int{{0, 0}, {-8, 32}, {4, 32}, {12, 24}, {32, 16}, {8, 24}, {8, 1 << 40}} {
		m := Mask{Len: 4, Inputs: 4, Bits: 8}
		if m.Gather(widths[0], widths[1], 0) || m.Scatter(widths[0], widths[1]) || m.After(widths[0], widths[1], &m) {
			t.Errorf("parts of %d bits and windows of %d are taken", widths[0], widths[1])
		}
	}
}
