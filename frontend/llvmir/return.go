package llvmir

import "github.com/tblgen/tblgen/globalisel/mir"

// pendingReturn is a ret, which may yet make a tail call of a call before it.
type pendingReturn struct {
	id    mir.InstrID
	value operand
}

func (b *body) ret() {
	x := operand{t: b.fn.result}
	if b.expectType(x.t); x.t != b.void {
		x = b.value(x.t)
	}
	b.returns = append(b.returns, pendingReturn{b.makeReturn(x), x})
}

func (b *body) makeReturn(x operand) mir.InstrID {
	f, first := b.f, len(b.f.Operands)
	f.Operands = append(f.Operands, b.addCall(mir.Call{Convention: b.fn.convention, First: uint32(len(f.Args))}))
	for i, result := range f.Results {
		f.Operands, f.Args = append(f.Operands, b.part(x, i).Use()), append(f.Args, mir.Arg{Flags: result.Flags})
	}
	return b.out.Close(mir.GReturn, 0, first)
}

func tailFlags(marker string) mir.CallFlags {
	switch marker {
	case "tail":
		return mir.Tail
	case "musttail":
		return mir.Tail | mir.MustTail
	}
	return 0
}

// markTailCalls finds the calls after which there is only a return of their results.
func (b *body) markTailCalls() {
	f := b.f
	for _, r := range b.returns {
		if block := f.Instrs[r.id].Block; f.Instrs[r.id].Prev != 0 {
			b.markTailCall(block, r.value)
		} else if phi := b.phiOf(block, r.value); phi != nil {
			for _, in := range b.incoming[phi.first:phi.end] {
				b.returnEarly(in.from, block, operand{r.value.t, in.r})
			}
		} else {
			for e := b.blocks[block].preds; e != 0; e = b.edges[e].next {
				b.returnEarly(b.edges[e].from, block, r.value)
			}
		}
	}
	for _, id := range b.mustTail {
		if b.callOf(id).Flags&mir.Tail == 0 {
			b.failf(int(f.Instrs[id].Pos), "only a ret of its result can follow a musttail call")
		}
	}
}

func (b *body) callOf(id mir.InstrID) *mir.Call {
	return &b.f.Calls[b.f.Ops(id)[b.f.Instrs[id].NumDefs].Imm]
}

// phiOf returns the phi of a block that gives x, or nil.
func (b *body) phiOf(block mir.BlockID, x operand) *phi {
	for i := int(b.blocks[block].firstPhi); i < len(b.phis) && b.phis[i].block == block; i++ {
		if b.phis[i].result == x {
			return &b.phis[i]
		}
	}
	return nil
}

// markTailCall marks the call just before a block's terminator, if the function's result is to be x, and it gives x.
func (b *body) markTailCall(block mir.BlockID, x operand) bool {
	f, id := b.f, b.blocks[block].tailCall
	if id == 0 || f.Instrs[id].Next != f.Blocks[block].Last {
		return false
	}
	call := b.callOf(id)
	if call.Flags&mir.MustTail == 0 && (b.fn.noTailCall || f.Traits&mir.CallsReturnsTwice != 0) {
		return false
	}
	for i := range x.t.leaves {
		if f.Ops(id)[i].Reg() != b.part(x, i) {
			return false
		}
	}
	call.Flags |= mir.Tail
	return true
}

// returnEarly turns a jump to a block that only returns x into that return, if it makes a tail call.
func (b *body) returnEarly(block, to mir.BlockID, x operand) {
	f, jump := b.f, b.f.Blocks[block].Last
	if f.Instrs[jump].Op != mir.GBr || f.Ops(jump)[0] != to.Operand() || !b.markTailCall(block, x) {
		return
	}
	b.out.Block, b.out.Before, b.out.Pos = block, 0, f.Instrs[jump].Pos
	f.Remove(jump, nil)
	f.SetSuccessors(block)
	b.makeReturn(x)
}
