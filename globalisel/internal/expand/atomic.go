package expand

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// cell is what an atomic instruction accesses.
type cell struct {
	p   mir.Reg
	t   mir.Type
	mem mir.Mem
}

// field is a cell that is too narrow for the machine's atomics, as a part of the aligned one around it.
type field struct {
	cell
	narrow       mir.Type
	count, other mir.Reg // how many bits up it lies, and a mask of all the others
}

func (e *expansion) atomic() bool {
	in := &e.F.Instrs[e.id]
	if in.NumMems != 1 {
		return false
	}
	first := int(in.NumDefs)
	c := cell{e.reg(first), e.typeOf(e.reg(0)), e.F.Mems[in.Mem]}
	c.mem.Text = 0
	width := int(c.mem.Bits)
	if width < 8 || !pow2.Is(width) || width > c.t.Bits() {
		return false
	} else if width < c.t.Bits() {
		c.t = mir.Scalar(width)
	}
	around := e.around(&c)
	if e.op == mir.GAtomicCmpxchg && around == 0 {
		return false
	}
	x := e.Resize(mir.GAnyext, c.t, e.reg(first+1))
	switch exchanges := e.op == mir.GAtomicCmpxchg || e.op == mir.GAtomicCmpxchgWithSuccess; {
	case exchanges:
		var old mir.Reg
		if next := e.Resize(mir.GAnyext, c.t, e.reg(first+2)); around != 0 {
			old = e.exchangeField(e.fieldOf(&c, around), x, next)
		} else {
			old = e.access(mir.GAtomicCmpxchg, &c, x, next)
		}
		if first == 2 {
			e.define(1, e.Compare(mir.IntEQ, old, x))
		}
		e.define(0, old)
	case around != 0:
		e.define(0, e.updateField(e.fieldOf(&c, around), x))
	default:
		l := e.enter(e.guess(&c), 0)
		e.define(0, e.retry(l, &c, e.updated(l.value, x)))
	}
	return true
}

// around returns the type of the cell through which a narrower one must be reached, or 0.
func (e *expansion) around(c *cell) mir.Type {
	if c.t.IsPointer() || e.legal(mir.GAtomicCmpxchg, c.t) || int(c.mem.Align) < c.t.Bits()/8 {
		return 0
	}
	for bits := 2 * c.t.Bits(); bits <= e.word.Bits(); bits *= 2 {
		if e.legal(mir.GAtomicCmpxchg, mir.Scalar(bits)) {
			return mir.Scalar(bits)
		}
	}
	return 0
}

// access adds an atomic instruction with one operand or two, and returns what the cell held.
func (e *expansion) access(op mir.Opcode, c *cell, x, y mir.Reg) mir.Reg {
	old := e.F.NewReg(c.t, 0, 0)
	if y == 0 {
		e.Access(op, c.mem, 1, old.Def(), c.p.Use(), x.Use())
	} else {
		e.Access(op, c.mem, 1, old.Def(), c.p.Use(), x.Use(), y.Use())
	}
	return old
}

// guess loads a cell for the first round of a loop. That need not be atomic, since the exchange checks it.
func (e *expansion) guess(c *cell) mir.Reg { return e.Load(c.t, c.p, c.mem.Align) }

// retry ends a loop that carries what a cell is thought to hold, once it has replaced that by next. It returns what the
// cell held then.
func (e *expansion) retry(l loop, c *cell, next mir.Reg) mir.Reg {
	f := e.F
	var seen, done mir.Reg
	if c.mem.Failure = mir.Monotonic; e.legal(mir.GAtomicCmpxchgWithSuccess, c.t) {
		seen, done = f.NewReg(c.t, 0, 0), f.NewReg(mir.S1, 0, 0)
		e.Access(mir.GAtomicCmpxchgWithSuccess, c.mem, 2, seen.Def(), done.Def(), c.p.Use(), l.value.Use(), next.Use())
	} else {
		seen = e.access(mir.GAtomicCmpxchg, c, l.value, next)
		done = e.Compare(mir.IntEQ, seen, l.value)
	}
	e.leave(l, seen, done)
	return seen
}

// plain gives, from G_ATOMICRMW_XCHG on, the operation that an update does, where one does it alone.
var plain = [...]mir.Opcode{
	mir.GAtomicrmwAdd - mir.GAtomicrmwXchg:      mir.GAdd,
	mir.GAtomicrmwSub - mir.GAtomicrmwXchg:      mir.GSub,
	mir.GAtomicrmwAnd - mir.GAtomicrmwXchg:      mir.GAnd,
	mir.GAtomicrmwOr - mir.GAtomicrmwXchg:       mir.GOr,
	mir.GAtomicrmwXor - mir.GAtomicrmwXchg:      mir.GXor,
	mir.GAtomicrmwMax - mir.GAtomicrmwXchg:      mir.GSmax,
	mir.GAtomicrmwMin - mir.GAtomicrmwXchg:      mir.GSmin,
	mir.GAtomicrmwUmax - mir.GAtomicrmwXchg:     mir.GUmax,
	mir.GAtomicrmwUmin - mir.GAtomicrmwXchg:     mir.GUmin,
	mir.GAtomicrmwFadd - mir.GAtomicrmwXchg:     mir.GFadd,
	mir.GAtomicrmwFsub - mir.GAtomicrmwXchg:     mir.GFsub,
	mir.GAtomicrmwFmax - mir.GAtomicrmwXchg:     mir.GFmaxnum,
	mir.GAtomicrmwFmin - mir.GAtomicrmwXchg:     mir.GFminnum,
	mir.GAtomicrmwFmaximum - mir.GAtomicrmwXchg: mir.GFmaximum,
	mir.GAtomicrmwFminimum - mir.GAtomicrmwXchg: mir.GFminimum,
	mir.GAtomicrmwUsubSat - mir.GAtomicrmwXchg:  mir.GUsubsat,
}

// updated returns what the instruction, with the operand x, leaves in a cell that held old.
func (e *expansion) updated(old, x mir.Reg) mir.Reg {
	switch e.op {
	case mir.GAtomicrmwXchg:
		return x
	case mir.GAtomicrmwNand:
		return e.with(mir.GXor, e.Binary(mir.GAnd, old, x), -1)
	case mir.GAtomicrmwUincWrap:
		return e.Select(e.Compare(mir.IntULT, old, x), e.with(mir.GAdd, old, 1), e.Constant(e.typeOf(x), 0))
	case mir.GAtomicrmwUdecWrap: // 0 wraps to what is above every x
		return e.Binary(mir.GUmin, e.with(mir.GAdd, old, -1), x)
	case mir.GAtomicrmwUsubCond:
		return e.Select(e.Compare(mir.IntULT, old, x), old, e.Binary(mir.GSub, old, x))
	}
	return e.Binary(plain[e.op-mir.GAtomicrmwXchg], old, x)
}

func (e *expansion) fieldOf(c *cell, around mir.Type) *field {
	bytes, address := int64(around.Bits()/8), mir.Scalar(e.typeOf(c.p).Bits())
	d := &field{cell: cell{t: around, mem: c.mem}, narrow: c.t}
	d.mem.Bits, d.mem.Align, d.mem.Place = uint32(around.Bits()), uint32(bytes), 0
	offset := e.with(mir.GAnd, e.Unary(mir.GPtrtoint, address, c.p), bytes-1)
	d.p = e.Binary(mir.GPtrAdd, c.p, e.Binary(mir.GSub, e.Constant(address, 0), offset))
	if e.F.Machine.BigEndian {
		offset = e.with(mir.GXor, offset, bytes-int64(c.t.Bits()/8))
	}
	d.count = e.Resize(mir.GZext, around, e.shift(mir.GShl, offset, 3))
	d.other = e.with(mir.GXor, e.Binary(mir.GShl, e.Constant(around, 1<<c.t.Bits()-1), d.count), -1)
	return d
}

func (e *expansion) deposit(d *field, x mir.Reg) mir.Reg {
	return e.Binary(mir.GShl, e.Unary(mir.GZext, d.t, x), d.count)
}

func (e *expansion) extract(d *field, whole mir.Reg) mir.Reg {
	return e.Unary(mir.GTrunc, d.narrow, e.Binary(mir.GLshr, whole, d.count))
}

func (e *expansion) updateField(d *field, x mir.Reg) mir.Reg {
	if (e.op == mir.GAtomicrmwAnd || e.op == mir.GAtomicrmwOr || e.op == mir.GAtomicrmwXor) && e.legal(e.op, d.t) {
		if x = e.deposit(d, x); e.op == mir.GAtomicrmwAnd {
			x = e.Binary(mir.GOr, x, d.other)
		}
		return e.extract(d, e.access(e.op, &d.cell, x, 0))
	}
	l := e.enter(e.guess(&d.cell), 0)
	old := e.extract(d, l.value)
	e.retry(l, &d.cell, e.Binary(mir.GOr, e.Binary(mir.GAnd, l.value, d.other), e.deposit(d, e.updated(old, x))))
	return old
}

// exchangeField tries again for as long as it finds the neighbours changed, since only the field itself may make a
// compare-and-exchange fail.
func (e *expansion) exchangeField(d *field, expected, next mir.Reg) mir.Reg {
	expected, next = e.deposit(d, expected), e.deposit(d, next)
	l := e.enter(e.Binary(mir.GAnd, e.guess(&d.cell), d.other), 0)
	seen := e.access(mir.GAtomicCmpxchg, &d.cell, e.Binary(mir.GOr, l.value, expected), e.Binary(mir.GOr, l.value, next))
	neighbours := e.Binary(mir.GAnd, seen, d.other)
	e.leave(l, neighbours, e.Compare(mir.IntEQ, neighbours, l.value))
	return e.extract(d, seen)
}
