package llvmir

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/frontend/llvmir/internal/switches"
	"github.com/tblgen/tblgen/globalisel/mir"
)

// blockInfo is about a block of MIR. All but its owner is about the block of the IR that starts with it.
type blockInfo struct {
	owner    mir.BlockID // the block of the IR that it is a part of
	preds    uint32      // the head of a list in body.edges
	firstPhi uint32      // in body.phis
	label    mir.GlobalID
	labelled bool        // Function.Labels has its label
	tailCall mir.InstrID // its last call that is marked as one
	mark     uint32      // an epoch
	entry    uint32      // in body.incoming, that of the phi at hand
}

type edge struct {
	from mir.BlockID
	next uint32
}

// pendingSwitch waits for the end of the function, when it is known whether its default is unreachable.
type pendingSwitch struct {
	block, otherwise mir.BlockID
	x                mir.Reg
	pos              uint32
	first, end       int // in body.cases
}

// newBlock adds a block that is not yet in the function's order.
func (b *body) newBlock() mir.BlockID {
	b.f.Blocks = append(b.f.Blocks, mir.Block{})
	b.blocks = append(b.blocks, blockInfo{})
	return mir.BlockID(len(b.blocks) - 1)
}

// continueIn makes a block the next, and a part of the present block of the IR.
func (b *body) continueIn(id mir.BlockID) {
	b.f.Blocks[b.out.Block].Next, b.out.Block, b.blocks[id].owner = id, id, b.block
}

// blockName reads "name:", if that follows, and returns the block's local.
func (b *body) blockName() uint32 {
	if end := b.span(b.at, nameChar); b.ch != '"' && (end == b.at || b.byteAt(end) != ':') {
		return b.unnamedLocal()
	}
	slot := b.declareLocal(b.at)
	b.expect(':')
	return slot
}

func (b *body) startBlock() {
	at := b.at
	slot := b.usualLabel()
	if slot == 0 {
		slot = b.blockName()
	}
	if b.block = mir.BlockID(b.locals[slot].r); b.block == 0 {
		b.block = b.newBlock()
	}
	b.define(slot, operand{b.label, mir.Reg(b.block)}, at)
	b.continueIn(b.block)
}

// blockRef reads "%name".
func (b *body) blockRef() mir.BlockID {
	if b.ch != '%' {
		b.expected("the name of a block")
	}
	return b.blockOf(b.mention(b.label))
}

func (b *body) blockOf(slot uint32) mir.BlockID {
	l := &b.locals[slot]
	if l.r == 0 {
		l.r = mir.Reg(b.newBlock())
	}
	return mir.BlockID(l.r)
}

// successor reads "label %name".
func (b *body) successor() mir.BlockID {
	b.expectWord("label")
	at := b.at
	to := b.blockRef()
	if to == b.f.Entry {
		b.failf(at, "nothing can branch to the entry block")
	}
	b.addEdge(b.block, to)
	return to
}

func (b *body) addEdge(from, to mir.BlockID) {
	if preds := &b.blocks[to].preds; b.edges[*preds].from != from {
		b.edges = append(b.edges, edge{from, *preds})
		*preds = uint32(len(b.edges) - 1)
	}
}

func (b *body) jump(to mir.BlockID) {
	b.out.Jump(to)
	b.f.SetSuccessors(b.out.Block, to)
}

func (b *body) jumpIf(cond mir.Reg, then, otherwise mir.BlockID) {
	b.out.JumpIf(cond, then)
	b.out.Jump(otherwise)
	b.f.SetSuccessors(b.out.Block, then, otherwise)
}

// leaveIfEqual branches if two values are equal, and otherwise goes on in a new block.
func (b *body) leaveIfEqual(x, y mir.Reg, to mir.BlockID) {
	next := b.newBlock()
	b.jumpIf(b.out.Compare(mir.IntEQ, x, y), to, next)
	b.continueIn(next)
}

func (b *body) branch() {
	if b.ch == 'l' {
		b.jump(b.successor())
		return
	}
	cond := b.typed(b.ints[1])
	b.expect(',')
	then := b.successor()
	b.expect(',')
	otherwise := b.successor()
	if then == otherwise {
		b.jump(then)
		return
	}
	b.jumpIf(cond, then, otherwise)
	if node := b.attachments(); node >= 0 {
		if i, lopsided := b.file.likely[node]; lopsided {
			b.f.Blocks[b.out.Block].Likely = b.f.Successors(b.out.Block)[i]
		}
	}
}

func (b *body) switchOn() {
	x := b.value(b.scalarInteger())
	b.expect(',')
	otherwise := b.successor()
	b.expect('[')
	if x.t.bits() > 64 {
		b.wideSwitch(x, otherwise)
		return
	}
	first := len(b.cases)
	for !b.eat(']') {
		b.expectType(x.t)
		value := int64(b.caseValue(x.t)[0])
		b.expect(',')
		b.cases = append(b.cases, switches.Case{Value: value, To: b.successor()})
	}
	cases := b.cases[first:]
	slices.SortFunc(cases, func(a, b switches.Case) int { return cmp.Compare(a.Value, b.Value) })
	for i := 1; i < len(cases); i++ {
		if cases[i].Value == cases[i-1].Value {
			b.failf(b.pos(), "this switch has two cases for %d", cases[i].Value)
		}
	}
	b.switches = append(b.switches, pendingSwitch{b.block, otherwise, x.r, b.out.Pos, first, len(b.cases)})
}

func (b *body) caseValue(t *typ) []uint64 {
	words := b.literal(t)
	if words == nil {
		b.expected("an integer")
	}
	return words
}

func (b *body) wideSwitch(x operand, otherwise mir.BlockID) {
	seen := map[string]bool{}
	for !b.eat(']') {
		b.expectType(x.t)
		at := b.at
		value := b.scalar(x.t, b.caseValue(x.t)...)
		text := b.spelling(at)
		if seen[text] {
			b.failf(b.pos(), "this switch has two cases for %s", shorten(text))
		}
		seen[text] = true
		b.expect(',')
		b.leaveIfEqual(x.r, value, b.successor())
	}
	b.jump(otherwise)
}

func (b *body) lowerSwitches() {
	f := b.f
	for i := range b.switches {
		b.blocks[b.switches[i].block].mark = busy
	}
	for _, s := range b.switches {
		if f.Blocks[s.otherwise].First == 0 && b.blocks[s.otherwise].mark != busy {
			s.otherwise = 0
		}
		b.out.Block, b.out.Before, b.out.Pos = s.block, 0, s.pos
		b.lowerer.Lower(&b.out, s.x, b.cases[s.first:s.end], s.otherwise)
		for len(b.blocks) < len(f.Blocks) {
			b.blocks = append(b.blocks, blockInfo{owner: s.block})
		}
	}
}

// busy marks a block that may be empty only because its switch is not yet lowered. No epoch reaches it.
const busy = 1<<32 - 1

// markLabels notes which blocks have their address taken.
func (b *body) markLabels() {
	at := b.at
	for _, l := range b.fn.labels {
		b.moveTo(l.at)
		block := b.blockRef()
		if b.blocks[block].label = l.id; block == b.f.Entry {
			b.failf(l.at, "the entry block has no address")
		}
	}
	b.moveTo(at)
}

// indirectBranch jumps through a block of its own for each destination, which bears the label.
func (b *body) indirectBranch() {
	f, address := b.f, b.typed(b.ptr)
	b.expect(',')
	b.expect('[')
	b.succs = b.succs[:0]
	for more := b.ch != ']'; more; more = b.eat(',') {
		before := len(b.edges)
		if to := b.successor(); len(b.edges) > before {
			b.succs = append(b.succs, to)
		}
	}
	b.expect(']')
	if b.fn.compares {
		for _, to := range b.succs {
			if id := b.blocks[to].label; id != 0 {
				b.leaveIfEqual(address, b.labelAddress(id), to)
			}
		}
		b.out.Instr(mir.GTrap, 0)
		return
	}
	if len(b.succs) > 0 {
		b.out.Instr(mir.GBrindirect, 0, address.Use())
	}
	for i, to := range b.succs {
		b.succs[i] = b.newBlock()
		b.continueIn(b.succs[i])
		b.jump(to)
		if info := &b.blocks[to]; info.label != 0 {
			f.Labels, info.labelled = append(f.Labels, mir.BlockLabel{Block: b.succs[i], Label: info.label}), true
		}
	}
	f.SetSuccessors(b.block, b.succs...)
}
