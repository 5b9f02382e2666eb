package llvmir

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/textform"
)

// finish does what had to wait until the whole body was read.
func (b *body) finish() {
	b.checkDefined()
	for i := range b.phis {
		b.resolvePhi(&b.phis[i])
	}
	b.lowerSwitches()
	b.markTailCalls()
	b.dominance.Compute(b.f)
	b.checkDominance()
	b.pruneBlocks()
	b.placeLabels()
	b.makePhis()
	b.dropUnusedConstants()
}

func (b *body) checkDefined() {
	for _, l := range b.locals[1:] {
		if l.block == 0 {
			b.failf(int(l.at), "%s is never defined", shorten(b.spelling(int(l.at))))
		}
	}
}

func (b *body) checkDominance() {
	for _, u := range b.uses {
		home := b.locals[u.local].block
		if !b.dominance.Dominates(home, u.block) || u.early && home == u.block && b.dominance.Reachable(home) {
			b.failf(int(u.at), "%s is not defined on every path to this use", shorten(b.spelling(int(u.at))))
		}
	}
}

// pruneBlocks removes those that the entry cannot reach, and numbers the others.
func (b *body) pruneBlocks() {
	f := b.f
	textform.Of(f).NextBlock = 0
	for id, last := f.Entry, f.Entry; id != 0; {
		block := &f.Blocks[id]
		next := block.Next
		if b.dominance.Reachable(id) {
			block.Number, last = uint32(textform.Of(f).NextBlock), id
			textform.Of(f).NextBlock++
		} else {
			b.empty(id)
			f.Blocks[last].Next, *block = next, mir.Block{}
		}
		id = next
	}
}

func (b *body) empty(block mir.BlockID) {
	f := b.f
	for id := f.Blocks[block].First; id != 0; id = f.Instrs[id].Next {
		if f.Instrs[id].Op == mir.GBrjt {
			f.JumpTable(f.Ops(id)[1]).Blocks = nil
		}
		b.orphans = f.Remove(id, b.orphans[:0])
	}
}

// placeLabels finds a place for those to which no indirect branch leads. They need an address all the same.
func (b *body) placeLabels() {
	f := b.f
	if len(b.fn.labels) == 0 || b.fn.compares {
		return
	}
	for id, info := range b.blocks {
		if info.label != 0 && !info.labelled {
			f.Labels = append(f.Labels, mir.BlockLabel{Block: mir.BlockID(id), Label: info.label})
		}
	}
	for i, l := range f.Labels {
		if !b.dominance.Reachable(l.Block) {
			f.Labels[i].Block = f.Entry
		}
	}
}

// nameOf returns that of a block, for a message.
func (b *body) nameOf(block mir.BlockID) string {
	slot := uint32(slices.IndexFunc(b.locals, func(l local) bool { return l.t == b.label && l.block == block }))
	for name, i := range b.names.words {
		if i == slot {
			return "%" + shorten(name)
		}
	}
	return "%" + strconv.Itoa(slices.Index(b.names.numbers, slot))
}
