package mir

import (
	"errors"
	"sync"
)

var errFinished = errors.New("the builder has already finished its function")

var verifiers = sync.Pool{New: func() any { return new(Verifier) }}

// Finish verifies the function and returns it. The builder is then of no further use.
func (b *Builder) Finish() (*Function, error) {
	f := b.f
	if b.err == nil {
		b.linkBlocks()
	}
	v := verifiers.Get().(*Verifier)
	defer verifiers.Put(v)
	if b.err == nil {
		b.err = v.Verify(f)
	}
	if b.err == nil {
		preds := predecessors(f)
		if b.checkPhis(preds); b.err == nil && len(b.accesses) > 0 {
			b.resolveVariables(&v.dom, preds)
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	// Whatever is built from now on must not reach the function that the caller has.
	*b = Builder{f: new(Function), err: errFinished}
	b.f.Reset(f.Machine, f.Name)
	b.block = b.f.NewBlock(0)
	return f, nil
}

// admits reports whether an instruction can be appended. It checks what the Verifier takes on trust.
func (b *Builder) admits(op Opcode, operands []Operand) bool {
	if b.err != nil {
		return false
	}
	f := b.f
	if f.Machine.OpName(op) == "" {
		b.failf("opcode %d does not exist", op)
	}
	for i := range operands {
		if o := &operands[i]; b.err == nil && o.Kind == KindReg && (o.Index == 0 || int(o.Index) >= len(f.Regs)) {
			b.failf("operand %d of %s is no register of this function", i, f.OpName(op))
		} else if b.err == nil && !f.has(o) {
			b.failf("operand %d of %s is %s that does not exist", i, f.OpName(op), o.Kind)
		}
	}
	props, last := f.Machine.Props(), f.Instrs[f.Blocks[b.block].Last].Op
	if before := props.Of(last); b.err == nil && before&Terminator != 0 {
		// Only a conditional branch can be followed, and only by another branch.
		if open := last == GBrcond || before&(IsGeneric|Returns) == 0; !open || props.Of(op)&Terminator == 0 {
			b.failf("%s follows the end of block %d", f.OpName(op), b.block)
		}
	}
	return b.err == nil
}

// has reports whether what an operand names exists. A block can still be added, so it is checked later.
func (f *Function) has(o *Operand) bool {
	switch i := int(o.Index); o.Kind {
	case KindReg, KindSubReg:
		return o.Sub == 0 || int(o.Sub) < len(f.Machine.SubRegs)
	case KindPhys:
		return i < max(1, len(f.Machine.Registers))
	case KindGlobal:
		return i < len(f.Symbols)
	case KindWideConst, KindFloat, KindFrame, KindPool, KindIntrinsic, KindText:
		return i < len(f.Strings)
	case KindIntPred:
		return o.Imm >= int64(IntEQ) && o.Imm <= int64(IntSLE)
	case KindFloatPred:
		return o.Imm >= 0 && o.Imm <= int64(FloatTrue)
	case KindMask:
		return o.Imm >= 0 && o.Imm <= int64(len(f.Masks)-i)
	case KindClobbers:
		return i < len(f.Machine.Conventions)
	}
	return o.Kind <= KindClobbers
}

func (b *Builder) linkBlocks() {
	f := b.f
	for _, o := range f.Operands {
		if o.Kind == KindBlock && !b.exists(BlockID(o.Index)) {
			return
		}
	}
	f.LiveIns, f.Succs = b.liveIns, make([]BlockID, 0, 2*len(f.Blocks))
	f.Blocks[f.Entry].NumLiveIns = uint32(len(b.liveIns))
	for id := f.Entry; id != 0; id = f.Blocks[id].Next {
		switch last := f.Instrs[f.Blocks[id].Last].Op; {
		case last == GTrap:
		case f.Machine.Props().Of(last)&Terminator == 0, last == GBrcond && id == b.last:
			b.failf("block %d has no terminator", id)
		default:
			f.InferSuccessors(id)
		}
		for _, to := range f.Successors(id) {
			if to == f.Entry {
				b.failf("block %d branches to the entry block", id)
			}
		}
	}
}

// predecessors lists those of each block, once each, by BlockID.
func predecessors(f *Function) [][]BlockID {
	counts, room := make([]int32, len(f.Blocks)), make([]BlockID, len(f.Succs))
	for _, to := range f.Succs {
		counts[to]++
	}
	preds := make([][]BlockID, len(f.Blocks))
	for id, n := range counts {
		preds[id], room = room[:0:n], room[n:]
	}
	for from := f.Entry; from != 0; from = f.Blocks[from].Next {
		for _, to := range f.Successors(from) {
			if n := len(preds[to]); n == 0 || preds[to][n-1] != from {
				preds[to] = append(preds[to], from)
			}
		}
	}
	return preds
}

func (b *Builder) checkPhis(preds [][]BlockID) {
	f := b.f
	namedBy := make([]InstrID, len(f.Blocks))
	for block := f.Entry; block != 0; block = f.Blocks[block].Next {
		for id := f.Blocks[block].First; f.Instrs[id].Op == GPhi; id = f.Instrs[id].Next {
			ops := f.Ops(id)
			for i := 2; i < len(ops); i += 2 {
				namedBy[ops[i].Index] = id
			}
			for _, from := range preds[block] {
				if namedBy[from] != id {
					b.failf("a phi in block %d has no value for its predecessor, block %d", block, from)
					return
				}
			}
			if len(ops)/2 != len(preds[block]) {
				b.failf("a phi in block %d has %d values, and needs one for each of %d predecessors", block, len(ops)/2, len(preds[block]))
			}
		}
	}
}
