package table

import "github.com/tblgen/tblgen/internal/shuffle"

// The methods here are the functions of conditions that factor a mask into steps, which docs/masks.md describes.

// packed returns one number for some widths and a small count, under which a derived mask is remembered.
func packed(part, window, n int64) int64 {
	return int64(small(part))<<40 | int64(small(window))<<16 | min(max(n, -1), shuffle.MaxLanes) + 1
}

// Layers is layers.
func (m *Match) Layers(mask, part, window int64) int64 {
	return m.lane(m.mask(mask).Layers(small(part), small(window)))
}

// Gather is gather.
func (m *Match) Gather(mask, part, window, layer int64) int64 {
	return m.derive(gathering, mask, packed(part, window, layer), func(k *shuffle.Mask) bool { return k.Gather(small(part), small(window), int(layer)) })
}

// Scatter is scatter.
func (m *Match) Scatter(mask, part, window int64) int64 {
	return m.derive(scattering, mask, packed(part, window, 0), func(k *shuffle.Mask) bool { return k.Scatter(small(part), small(window)) })
}

// Stage is stage.
func (m *Match) Stage(mask, stage int64) int64 {
	return m.derive(staging, mask, stage, func(k *shuffle.Mask) bool { return k.Stage(int(stage)) })
}

// LowestSource is lowestSource.
func (m *Match) LowestSource(mask, window int64) int64 {
	return m.lane(m.mask(mask).LowestSource(small(window)))
}

// step returns a list as a shuffle of vectors as wide as those of a mask, on its lanes. It has no entries if it is none.
func (m *Match) step(like *shuffle.Mask, list int64) shuffle.Mask {
	l := m.list(list)
	if l.Len == 0 || like.Len%l.Len != 0 || m.Selects(list, int64(l.Len)) == 0 {
		return shuffle.Mask{}
	}
	step := shuffle.Mask{Len: l.Len, Inputs: l.Len, Bits: like.Len / l.Len * like.Bits}
	for i := range l.Len {
		step.At[i] = int8(l.Get(i))
	}
	if !step.Scale(like.Bits) {
		return shuffle.Mask{}
	}
	return step
}

// made returns a new mask, or faults unless ok.
func (m *Match) made(k *shuffle.Mask, ok bool) int64 {
	if !ok {
		return m.partial(0, false)
	}
	v := m.vectors()
	v.masks = append(v.masks, *k)
	return int64(len(v.masks) - 1)
}

// After is after.
func (m *Match) After(mask, list, part, window int64) int64 {
	k := *m.mask(mask)
	first := m.step(&k, list)
	return m.made(&k, k.After(small(part), small(window), &first))
}

// AfterBoth is afterBoth.
func (m *Match) AfterBoth(mask, list, other, window int64) int64 {
	k := *m.mask(mask)
	first, second := m.step(&k, list), m.step(&k, other)
	return m.made(&k, k.After(k.Bits, small(window), &first, &second))
}

// Before is before.
func (m *Match) Before(mask, list, input int64) int64 {
	k := *m.mask(mask)
	last := m.step(&k, list)
	return m.made(&k, input>>1 == 0 && k.Before(&last, int(input)))
}
