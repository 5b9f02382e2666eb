package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// shuffling is a shuffle, seen as making parts of its result from pieces of its inputs, all of one width.
type shuffling struct {
	inputs [2]mir.Reg
	lanes  int // of an input
	mask   []int32
	width  int
}

// piece is the lanes of an input from at on.
type piece struct{ input, at int }

// plan returns the pieces that the part of the result from at on needs, and its mask for those laid end to end.
func (s *shuffling) plan(at int) (pieces []piece, mask []int32) {
	mask = maskOf(s.width, 0, nil)
	for i, entry := range s.mask[at:min(at+s.width, len(s.mask))] {
		if entry == mir.UndefinedLane {
			continue
		}
		lane := int(entry) % s.lanes
		from := piece{int(entry) / s.lanes, lane - lane%s.width}
		if !slices.Contains(pieces, from) {
			pieces = append(pieces, from)
		}
		mask[i] = int32(slices.Index(pieces, from)*s.width + lane%s.width)
	}
	return pieces, mask
}

// everyPart reports whether something is so of the plan for each part.
func (s *shuffling) everyPart(is func(pieces []piece, mask []int32) bool) bool {
	for at := 0; at < len(s.mask); at += s.width {
		if !is(s.plan(at)) {
			return false
		}
	}
	return true
}

func isIdentity(_ []piece, mask []int32) bool {
	for i, entry := range mask {
		if entry != mir.UndefinedLane && int(entry) != i {
			return false
		}
	}
	return true
}

// shuffle solves one that is not legal, with parts as wide as will do.
func (p *Pass) shuffle(id mir.InstrID) bool {
	t := p.typeAt(id, 1)
	s := shuffling{inputs: [2]mir.Reg{p.reg(id, 1), p.reg(id, 2)}, lanes: t.Lanes(), mask: slices.Clone(p.f.Mask(p.f.Ops(id)[3]))}
	for i, entry := range s.mask {
		if entry != mir.UndefinedLane && p.isUndefined(s.inputs[int(entry)/s.lanes]) {
			s.mask[i] = mir.UndefinedLane
		} else if entry != mir.UndefinedLane && s.inputs[0] == s.inputs[1] {
			s.mask[i] %= int32(s.lanes)
		}
	}
	span, result := p.spanOf(t), pow2.Ceil(len(s.mask))
	if result > mir.MaxLanes {
		return false
	}
	build := func(id mir.InstrID) mir.Reg { return p.shuffleInParts(id, s) }
	if s.width = min(result, pow2.Ceil(s.lanes), span.most); s.everyPart(isIdentity) {
		return p.try(id, build)
	}
	s.width = min(max(result, span.least), span.most)
	for s.width < min(s.lanes, span.most) && !s.everyPart(func(pieces []piece, _ []int32) bool { return len(pieces) <= 2 }) {
		s.width *= 2
	}
	for ; s.width >= span.least; s.width /= 2 {
		if (s.width != s.lanes || s.width != len(s.mask)) && p.try(id, build) {
			return true
		} else if t.IsBooleans() {
			break
		}
	}
	return false
}

func (p *Pass) shuffleInParts(id mir.InstrID, s shuffling) mir.Reg {
	t := p.typeOf(s.inputs[0])
	usesSecond := slices.ContainsFunc(s.mask, func(entry int32) bool { return int(entry) >= s.lanes })
	if usesSecond && s.width >= 2*s.lanes && s.lanes >= p.spanOf(t).least && pow2.Is(s.lanes) { // both fit one register
		s.inputs[0], s.lanes = join(&p.c, s.inputs[:]...), 2*s.lanes
	}
	var parts []mir.Reg
	var lastPieces []piece
	var lastMask []int32
	for at := 0; at < len(s.mask); at += s.width {
		pieces, mask := s.plan(at)
		if at > 0 && slices.Equal(pieces, lastPieces) && slices.Equal(mask, lastMask) { // as in a splat
			parts = append(parts, parts[len(parts)-1])
			continue
		}
		var from []mir.Reg
		for _, k := range pieces {
			from = append(from, p.part(s.inputs[k.input], k.at, s.width))
		}
		parts, lastPieces, lastMask = append(parts, p.gather(withLanes(t, s.width), from, mask)), pieces, mask
		if !isIdentity(pieces, mask) {
			p.notePart(id, parts[len(parts)-1], at)
		}
	}
	return p.part(join(&p.c, parts...), 0, len(s.mask))
}

// gather returns the lanes that a mask picks from any number of vectors of type t, taking two at a time.
func (p *Pass) gather(t mir.Type, from []mir.Reg, mask []int32) mir.Reg {
	n := t.Lanes()
	switch {
	case len(from) == 0:
		return p.undefined(t)
	case isIdentity(nil, mask):
		return from[0]
	case len(from) == 1:
		return p.shuffled(from[0], 0, mask)
	case len(from) == 2:
		return p.shuffled(from[0], from[1], mask)
	}
	middle := (len(from) + 1) / 2
	low, high, blend := maskOf(n, 0, nil), maskOf(n, 0, nil), maskOf(n, 0, nil)
	for i, entry := range mask {
		switch {
		case entry == mir.UndefinedLane:
		case int(entry) < middle*n:
			low[i], blend[i] = entry, int32(i)
		case len(from) == middle+1:
			blend[i] = entry - int32(middle*n-n)
		default:
			high[i], blend[i] = entry-int32(middle*n), int32(n+i)
		}
	}
	other := from[middle]
	if len(from) > middle+1 {
		other = p.gather(t, from[middle:], high)
	}
	return p.shuffled(p.gather(t, from[:middle], low), other, blend)
}
