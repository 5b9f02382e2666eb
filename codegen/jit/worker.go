package jit

import (
	"sync"
	"sync/atomic"

	"github.com/tblgen/tblgen/codegen/internal/guard"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/lower"
)

// worker has what one goroutine needs to compile. A new one costs as much as ten small functions.
type worker struct {
	*lower.Pipeline
	guard    guard.Pass
	verifier mir.Verifier
	room     arrays
}

// arrays are those of a function that lowering makes several times as long.
type arrays struct {
	instrs   []mir.Instr
	operands []mir.Operand
	regs     []mir.VReg
}

// lend moves a function into arrays that have already grown, and returns its own.
func (w *worker) lend(f *mir.Function) arrays {
	own := arrays{f.Instrs, f.Operands, f.Regs}
	f.Instrs, f.Operands, f.Regs = append(w.room.instrs[:0], f.Instrs...), append(w.room.operands[:0], f.Operands...), append(w.room.regs[:0], f.Regs...)
	return own
}

// reclaim takes the arrays back, which leaves the function without a body.
func (w *worker) reclaim(f *mir.Function, own arrays) {
	w.room = arrays{f.Instrs, f.Operands, f.Regs}
	f.Instrs, f.Operands, f.Regs, f.Entry = own.instrs, own.operands, own.regs, 0
}

// workers keeps one worker where the collector does not drop it, for a program that compiles only now and then.
type workers struct {
	resident atomic.Pointer[worker]
	others   sync.Pool
}

// maxResident is the most instructions for which the resident worker has room, so that one large function holds no memory for ever.
const maxResident = 8 << 10

func (p *workers) get() *worker {
	if w := p.resident.Swap(nil); w != nil {
		return w
	}
	return p.others.Get().(*worker)
}

func (p *workers) put(w *worker) {
	if cap(w.room.instrs) > maxResident || !p.resident.CompareAndSwap(nil, w) {
		p.others.Put(w)
	}
}
