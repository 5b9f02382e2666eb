package layout

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

const (
	jumpWorth = 1.25 // falling through in the place of a jump saves an instruction, and not only a taken branch
	backWorth = 0.25 // a conditional branch is the best way to close a loop
	rarely    = 200  // a block that runs this many times less than the entry or its loop's header goes to the end
	loopAlign = 4
)

func (p *Pass) isRare(b mir.BlockID) bool {
	g := p.g
	return g.Cold(b) && g.Freq[b]*rarely < g.Freq[g.Loop[b]]+1
}

// chain joins blocks end to start, along the busiest edges first.
func (p *Pass) chain() {
	f, g := p.f, p.g
	p.edges, p.keys = p.edges[:0], p.keys[:0]
	for _, b := range g.Order {
		if p.blocks[b].far = b; p.blocks[b].exit == 0 {
			continue
		}
		odds := g.Odds(f, b)
		for i, to := range f.Successors(b) {
			worth := float32(g.Freq[b] * odds[i])
			switch {
			case to == b || to == f.Entry || p.isRare(to) != p.isRare(b):
				continue
			case len(odds) == 1:
				worth *= jumpWorth
			case g.Place(to) < g.Place(b):
				worth *= backWorth
			}
			// The low bits of the worth are noise from rounding; without them, ties go by the order of the source.
			p.keys = append(p.keys, uint64(^(math.Float32bits(worth)+1<<7)>>8)<<32|uint64(len(p.edges)))
			p.edges = append(p.edges, edge{b, to})
		}
	}
	slices.Sort(p.keys)
	for _, key := range p.keys {
		e := p.edges[uint32(key)]
		from, to := &p.blocks[e.from], &p.blocks[e.to]
		if from.next == 0 && to.prev == 0 && from.far != e.to {
			head, tail := from.far, to.far
			from.next, to.prev, p.blocks[head].far, p.blocks[tail].far = e.to, e.from, tail, head
		}
	}
}

// link puts the chains in the order in which control first reaches them, and the rare ones last.
func (p *Pass) link() {
	f, g := p.f, p.g
	p.placeLabels()
	p.heads = p.heads[:0]
	for _, b := range g.Order {
		if p.blocks[b].prev == 0 {
			p.heads = append(p.heads, b)
		}
	}
	var last mir.BlockID
	for _, rare := range [...]bool{false, true} {
		for _, b := range p.heads {
			if (p.isRare(b) && b != f.Entry) != rare {
				continue
			}
			for ; b != 0; last, b = b, p.blocks[b].next {
				f.Blocks[last].Next, f.Blocks[b].Next = b, 0
				if header := g.Loop[b]; header != 0 && !g.Inside(last, header) && p.isTight(header) && 2*g.Freq[b] > g.Freq[header] {
					f.Blocks[b].Align = loopAlign
				}
			}
		}
	}
	f.Blocks[0].Next = 0
}

// isTight reports whether a loop is so short and busy that where it starts can matter.
func (p *Pass) isTight(header mir.BlockID) bool {
	return len(p.g.Blocks(header)) <= 4 && p.g.Freq[header] >= 4
}
