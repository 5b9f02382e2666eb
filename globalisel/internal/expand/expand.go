// Package expand replaces generic instructions with simpler ones, where that takes more than a pattern can say: a
// number of accesses that depends on a size, a loop, or a table of cases. What it makes need not be legal yet.
package expand

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Expand puts instructions that define the results of id before it, perhaps in new blocks, and removes it. If it has no
// expansion for id, it changes nothing and returns false. legal reports whether the target can select an opcode whose
// first type is t.
func Expand(f *mir.Function, id mir.InstrID, legal func(op mir.Opcode, t mir.Type) bool) bool {
	e := expansion{Cursor: cursor.Before(f, id), id: id, op: f.Instrs[id].Op, legal: legal, word: mir.Scalar(f.Machine.PointerBits)}
	e.fresh = mir.Reg(len(f.Regs))
	for i := range f.Ops(id) {
		if e.typeOf(e.reg(i)).IsVector() {
			return false
		}
	}
	var done bool
	switch e.op {
	case mir.GMemcpy, mir.GMemcpyInline, mir.GMemmove, mir.GMemset:
		done = e.memory()
	case mir.GBrjt:
		done = e.jumpTable()
	case mir.GIsFpclass:
		done = e.floatClass()
	case mir.GUdiv, mir.GSdiv, mir.GUrem, mir.GSrem:
		done = e.division()
	default:
		done = e.op >= mir.GAtomicCmpxchg && e.op <= mir.GAtomicrmwUsubSat && e.atomic()
	}
	if done {
		var orphans [4]mir.InstrID
		f.Remove(id, orphans[:0])
	}
	return done
}

type expansion struct {
	cursor.Cursor
	id    mir.InstrID
	op    mir.Opcode
	legal func(mir.Opcode, mir.Type) bool
	word  mir.Type
	fresh mir.Reg // the first register that it added
}

// reg returns the register of the instruction's i'th operand, or 0.
func (e *expansion) reg(i int) mir.Reg { return e.F.Ops(e.id)[i].Reg() }

func (e *expansion) typeOf(r mir.Reg) mir.Type { return e.F.Regs[r].Type }

// with adds an operation on x and a constant.
func (e *expansion) with(op mir.Opcode, x mir.Reg, v int64) mir.Reg {
	return e.Binary(op, x, e.Constant(e.typeOf(x), v))
}

func (e *expansion) shift(op mir.Opcode, x mir.Reg, count int) mir.Reg {
	if count == 0 {
		return x
	}
	return e.with(op, x, int64(count))
}

func (e *expansion) test(p mir.Predicate, x mir.Reg, v int64) mir.Reg {
	return e.Compare(p, x, e.Constant(e.typeOf(x), v))
}

// define makes x, extended with zeros or truncated, the instruction's i'th result. Nothing may use x after that.
func (e *expansion) define(i int, x mir.Reg) {
	f, result := e.F, e.reg(i)
	x = e.Resize(mir.GZext, e.typeOf(result), x)
	if def := f.Regs[x].Def; x >= e.fresh && f.Regs[x].Uses == 0 && f.Ops(def)[0].Reg() == x {
		f.SetReg(def, 0, result)
	} else {
		e.Instr(mir.Copy, 1, result.Def(), x.Use())
	}
}

// loop is a block that carries one value from round to round.
type loop struct {
	body, exit mir.BlockID
	phi        mir.InstrID
	value      mir.Reg
}

// enter starts a loop between the instruction and what stands before it. It is passed over if skip is not 0 and holds.
func (e *expansion) enter(start, skip mir.Reg) loop {
	f, head := e.F, e.Block
	cursor.Shorten(f, e.id)
	l := loop{body: f.NewBlock(head)}
	l.exit = f.NewBlock(l.body)
	f.MoveTail(head, e.id, l.exit)
	old := &f.Blocks[head]
	f.Blocks[l.exit].Likely, old.Likely = old.Likely, 0
	f.Blocks[l.body].Cold, f.Blocks[l.exit].Cold = old.Cold, old.Cold
	e.Before = 0
	if e.F.SetSuccessors(head, l.body); skip != 0 {
		e.Instr(mir.GBrcond, 0, skip.Use(), l.exit.Operand())
		e.F.SetSuccessors(head, l.exit, l.body)
	}
	e.Instr(mir.GBr, 0, l.body.Operand())
	e.Block = l.body
	l.value = e.Value(mir.GPhi, e.typeOf(start), start.Use(), head.Operand(), start.Use(), l.body.Operand())
	l.phi = e.F.Regs[l.value].Def
	return l
}

// leave ends a loop once done holds. Until then it goes round with next.
func (e *expansion) leave(l loop, next, done mir.Reg) {
	e.F.SetReg(l.phi, 3, next)
	e.Instr(mir.GBrcond, 0, done.Use(), l.exit.Operand())
	e.Instr(mir.GBr, 0, l.body.Operand())
	e.F.SetSuccessors(l.body, l.exit, l.body)
	e.Block, e.Before = l.exit, e.id
}

// jumpTable expands a G_BRJT whose table holds 32-bit offsets from its own start.
func (e *expansion) jumpTable() bool {
	table, index := e.reg(0), e.Resize(mir.GZext, e.word, e.reg(2))
	entry, offset := e.Binary(mir.GPtrAdd, table, e.shift(mir.GShl, index, 2)), e.F.NewReg(e.word, 0, 0)
	load := mir.GSextload
	if e.word == mir.S32 {
		load = mir.GLoad
	}
	e.Access(load, mir.Mem{Flags: mir.MemLoad | mir.MemInvariant, Bits: 32, Align: 4}, 1, offset.Def(), entry.Use())
	e.Instr(mir.GBrindirect, 0, e.Binary(mir.GPtrAdd, table, offset).Use())
	return true
}
