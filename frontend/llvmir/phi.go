package llvmir

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// phi waits for the end of the function, when its values and the predecessors of its block in MIR are known.
type phi struct {
	result     operand
	block      mir.BlockID
	pos        uint32
	flags      mir.Flags
	first, end uint32 // in body.incoming
}

// incoming is one entry of a phi.
type incoming struct {
	from    mir.BlockID
	local   uint32  // or 0 for a constant, which is read when the end of its block is there to compute it in
	r       mir.Reg // as for an operand
	at, end uint32  // of the value's text
}

func (b *body) phi() operand {
	flags, first := b.flags(), len(b.incoming)
	t := b.valueType()
	for more := b.ch == '['; more; more = b.more() {
		b.expect('[')
		in := incoming{at: uint32(b.at)}
		if b.ch == '%' {
			in.local = b.mention(t)
		} else {
			b.skipOperand()
		}
		in.end = uint32(b.at)
		b.expect(',')
		in.from = b.blockRef()
		b.expect(']')
		b.incoming = append(b.incoming, in)
	}
	return b.addPhi(t, flags, first)
}

// addPhi notes a phi whose entries are those from first on.
func (b *body) addPhi(t *typ, flags mir.Flags, first int) operand {
	b.phis = append(b.phis, phi{})
	p := &b.phis[len(b.phis)-1]
	p.result, p.block, p.pos, p.flags, p.first, p.end = b.fresh(t), b.block, b.out.Pos, flags, uint32(first), uint32(len(b.incoming))
	return p.result
}

// resolvePhi checks a phi against the predecessors of its block in the IR, and finds its values.
func (b *body) resolvePhi(p *phi) {
	b.epoch += 2
	wanted, found := b.epoch-1, b.epoch
	for e := b.blocks[p.block].preds; e != 0; e = b.edges[e].next {
		b.blocks[b.edges[e].from].mark = wanted
	}
	for i := p.first; i < p.end; i++ {
		in := &b.incoming[i]
		switch from := &b.blocks[in.from]; from.mark {
		case wanted:
			from.mark, from.entry = found, i
			b.resolveIncoming(p, in)
		case found:
			first := &b.incoming[from.entry]
			if in.r = first.r; in.local != first.local || in.local == 0 && b.textOf(in) != b.textOf(first) {
				b.failf(int(in.at), "this phi has two values for %s", b.nameOf(in.from))
			}
		default:
			b.failf(int(in.at), "%s is no predecessor of this phi's block", b.nameOf(in.from))
		}
	}
	for e := b.blocks[p.block].preds; e != 0; e = b.edges[e].next {
		if from := b.edges[e].from; b.blocks[from].mark != found {
			b.failf(int(p.pos), "this phi has no value for %s, which is a predecessor of its block", b.nameOf(from))
		}
	}
	if p.block == b.f.Entry {
		b.failf(int(p.pos), "the entry block cannot have a phi")
	}
}

func (b *body) textOf(in *incoming) string { return strings.TrimSpace(b.text[in.at:in.end]) }

func (b *body) resolveIncoming(p *phi, in *incoming) {
	if in.local != 0 {
		l := &b.locals[in.local]
		if in.r = l.r; l.block != in.from && l.block != b.f.Entry {
			b.uses = append(b.uses, use{local: in.local, at: in.at, block: in.from})
		}
		return
	}
	if t := p.result.t; t.low != 0 && t.bits() <= 64 && b.text[in.at] != '@' {
		b.out.Pos = p.pos
		if r, rest := b.usualConstant(t, b.text[in.at:]); b.offsetOf(rest) == int(in.end) {
			in.r = r
			return
		}
	}
	b.out = cursor.BeforeTerminators(b.f, in.from)
	b.out.Pos = p.pos
	b.moveTo(int(in.at))
	if in.r = b.constant(p.result.t).r; b.at != int(in.end) {
		b.expected(`","`)
	}
}

// makePhis adds the G_PHIs, with an entry for each predecessor in MIR.
func (b *body) makePhis() {
	f := b.f
	if len(b.phis) == 0 {
		return
	}
	for i := range b.blocks {
		b.blocks[i].preds = 0
	}
	b.edges = b.edges[:1]
	for from := f.Entry; from != 0; from = f.Blocks[from].Next {
		for _, to := range f.Successors(from) {
			b.addEdge(from, to)
		}
	}
	b.out.Block = 0
	for i := range b.phis {
		p := &b.phis[i]
		if !b.dominance.Reachable(p.block) {
			continue
		}
		if b.out.Pos = p.pos; p.block != b.out.Block {
			b.out.Block, b.out.Before = p.block, f.Blocks[p.block].First
		}
		for j := p.first; j < p.end; j++ {
			b.blocks[b.incoming[j].from].entry = j
		}
		for part := range p.result.t.leaves {
			b.makePhi(p, part)
		}
	}
}

func (b *body) makePhi(p *phi, part int) {
	f, first := b.f, len(b.f.Operands)
	b.out.AddReg(b.part(p.result, part), mir.Def)
	for e := b.blocks[p.block].preds; e != 0; e = b.edges[e].next {
		from := b.edges[e].from
		in := &b.incoming[b.blocks[b.blocks[from].owner].entry]
		b.out.AddReg(b.part(operand{p.result.t, in.r}, part), 0)
		b.out.AddBlock(from)
	}
	f.Instrs[b.out.Close(mir.GPhi, 1, first)].Flags = p.flags
}
