package layout

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

const (
	jumpWorth = 1.25 // falling through in the place of a jump saves an instruction, and not only a taken branch
	backWorth = 0.25 // a conditional branch is the best way to close a loop
	rarely    = 200  // a block that runs this many times less than the entry or its loop's header goes to the end
	loopAlign = 4
)

// survey lists the blocks that stay, with how often they run. One that is newer than the graph follows the first that
// leads to it.
func (p *Pass) survey() {
	f, g := p.f, p.g
	p.order = p.order[:0]
	for _, b := range g.Order {
		if p.resolve(b) != b && b != f.Entry {
			continue
		}
		p.blocks[b].like, p.blocks[b].freq, p.blocks[b].rare, p.order = b, g.Freq[b], p.isRare(b, g.Freq[b], b), append(p.order, b)
		for i, to := range f.Successors(b) {
			if int(to) < len(g.Freq) {
				continue
			}
			middle, target := &p.blocks[to], f.Successors(to)[0]
			if middle.like == 0 {
				if middle.like, p.order = b, append(p.order, to); !g.Inside(target, g.Loop[b]) {
					middle.like = target
				}
			}
			middle.freq += float32(g.Freq[b] * p.oddsOf(b)[i])
			middle.rare = p.isRare(target, middle.freq, middle.like)
		}
	}
}

// isRare reports whether a block leads only to a cold one, and runs seldom for the loop of a third.
func (p *Pass) isRare(to mir.BlockID, freq float32, beside mir.BlockID) bool {
	return p.g.Cold(to) && freq*rarely < p.g.Freq[p.g.Loop[beside]]+1
}

// chain joins blocks end to start, along the busiest edges first.
func (p *Pass) chain() {
	f, g := p.f, p.g
	p.edges = p.edges[:0]
	p.ranks.Reset()
	for _, b := range p.order {
		from := &p.blocks[b]
		if from.far = b; from.exit == 0 {
			continue
		}
		odds := p.oddsOf(b)
		for i, to := range f.Successors(b) {
			worth := float32(from.freq * odds[i])
			switch {
			case to == b || to == f.Entry || p.blocks[to].rare != from.rare:
				continue
			case len(odds) == 1:
				worth *= jumpWorth
			case int(to) < len(g.Freq) && g.Place(to) < g.Place(b):
				worth *= backWorth
			}
			p.ranks.Add(int32(len(p.edges)), worth) // ties go by the order of the source
			p.edges = append(p.edges, edge{b, to})
		}
	}
	for _, ranked := range p.ranks.Sorted() {
		e := p.edges[ranked.Index]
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
	heads := slices.DeleteFunc(p.order, func(b mir.BlockID) bool { return p.blocks[b].prev != 0 })
	var last mir.BlockID
	for _, rare := range [...]bool{false, true} {
		for _, b := range heads {
			if (p.blocks[b].rare && b != f.Entry) != rare {
				continue
			}
			for ; b != 0; last, b = b, p.blocks[b].next {
				f.Blocks[last].Next, f.Blocks[b].Next = b, 0
				header := g.Loop[p.blocks[b].like]
				if header != 0 && !g.Inside(p.blocks[last].like, header) && p.isTight(header) && 2*p.blocks[b].freq > g.Freq[header] {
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
