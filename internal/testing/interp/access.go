package interp

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/spelling"
)

func (fr *frame) record(what string, values ...Data) {
	e := Event{What: what}
	for _, d := range values {
		e.Values = append(e.Values, Data{d.Type, slices.Clone(d.Lanes)})
	}
	fr.Trace = append(fr.Trace, e)
}

// access runs loads, stores and atomic updates.
func (fr *frame) access(op mir.Opcode) error {
	props := fr.f.Machine.Props().Of(op)
	if props&mir.Indexed != 0 {
		return ErrUnsupported
	}
	m := &fr.f.Mems[fr.f.Instrs[fr.id].Mem]
	value, address := fr.in[0], fr.in[len(fr.in)-1].Lanes[0]
	if op != mir.GStore {
		value, address = fr.out[0], fr.in[0].Lanes[0]
	}
	width := min(int(m.Bits), value.Type.Bits())
	if width != value.Type.Bits() && (value.Type.IsVector() || len(fr.in) > 1 && op != mir.GStore) {
		return ErrUnsupported
	}
	o, at, err := fr.Memory.find(address, uint64(m.Bits+7)/8, props&mir.MayStore != 0)
	if err != nil {
		return err
	}
	if align := uint64(min(m.Align, page)); align != 0 && address.Lo%align != 0 {
		return fmt.Errorf("%w: %s+%d is not aligned to %d bytes", ErrUndefined, o.name, at, align)
	}
	held := value // as much of it as memory holds
	if width != value.Type.Bits() {
		held = Data{mir.Scalar(width), []arith.Value{value.Lanes[0]}}
	}
	seen := []Data{held}
	if op == mir.GStore {
		o.put(8*at+width, -width&7, arith.Value{})
		o.write(8*at, held)
	}
	if op != mir.GStore || width != value.Type.Bits() {
		o.read(8*at, held)
	}
	switch op {
	case mir.GStore:
	case mir.GLoad, mir.GZextload, mir.GSextload:
		if width != value.Type.Bits() {
			err = fr.apply(map[mir.Opcode]mir.Opcode{mir.GLoad: mir.GAnyext, mir.GZextload: mir.GZext, mir.GSextload: mir.GSext}[op], value, held)
		}
	default:
		var next Data
		if next, err = fr.update(op, held); err == nil {
			o.write(8*at, next)
			seen = append(seen, next)
		}
	}
	if !m.IsSimple() || len(seen) > 1 {
		what := fmt.Sprintf("%s of %d bits at %s+%d", fr.f.OpName(op), m.Bits, o.name, at)
		if op == mir.GZextload || op == mir.GSextload { // memory cannot tell how a value is extended
			what = "G_LOAD" + what[len("G_ZEXTLOAD"):]
		}
		if m.Ordering != mir.NotAtomic {
			what = m.Ordering.String() + " " + what
		}
		if m.Flags&mir.MemVolatile != 0 {
			what = "volatile " + what
		}
		fr.record(what, seen...)
	}
	return err
}

// update returns what an atomic instruction leaves in memory that held old.
func (fr *frame) update(op mir.Opcode, old Data) (Data, error) {
	v, next := fr.in[1], Data{old.Type, make([]arith.Value, len(old.Lanes))}
	step, hasStep := arith.Step(op)
	switch {
	case hasStep:
		return next, fr.apply(step, next, old, v)
	case op == mir.GAtomicrmwXchg:
		return v, nil
	case old.Type.IsVector():
		return next, ErrUnsupported
	case op == mir.GAtomicCmpxchg, op == mir.GAtomicCmpxchgWithSuccess:
		same := Int(1, 0)
		if err := fr.byLane(mir.GIcmp, 0, []Data{same}, []Data{{}, old, v}, []mir.Operand{mir.IntEQ.Operand()}); err != nil {
			return next, err
		}
		if op == mir.GAtomicCmpxchgWithSuccess {
			copy(fr.out[1].Lanes, same.Lanes)
		}
		return next, fr.apply(mir.GSelect, next, same, fr.in[2], old)
	}
	var ok bool
	if next.Lanes[0], ok = arith.Update(op, old.Type.Bits(), old.Lanes[0], v.Lanes[0]); !ok {
		return next, ErrUnsupported
	}
	return next, nil
}

// effect runs the other generic instructions that do more than give results.
func (fr *frame) effect(op mir.Opcode) error {
	switch op {
	case mir.GMemcpy, mir.GMemcpyInline, mir.GMemmove, mir.GMemset:
		return fr.fill(op, fr.in[1].Lanes[0], fr.in[2].Lanes[0])
	case mir.GBzero:
		return fr.fill(mir.GMemset, arith.Value{}, fr.in[1].Lanes[0])
	case mir.GFence:
		fr.record("fence " + spelling.Orderings[fr.args[0].Imm])
	case mir.GPrefetch:
	case mir.GDynStackalloc:
		size := fr.in[0].Lanes[0]
		if size.Poison {
			return fmt.Errorf("%w: the size is poison", ErrUndefined)
		}
		o, err := fr.Memory.allocate("a dynamic stack object", int(min(size.Lo, maxMemory+1)))
		if err != nil {
			return err
		}
		fr.out[0].Lanes[0] = arith.Value{Lo: o.address}
	case mir.GStacksave:
		fr.out[0].Lanes[0] = arith.Value{Lo: fr.Memory.end}
	case mir.GStackrestore:
		mark := fr.in[0].Lanes[0]
		if mark.Poison || mark.Lo < fr.base {
			return fmt.Errorf("%w: this call did not save that stack pointer", ErrUndefined)
		}
		fr.Memory.release(mark.Lo)
	default:
		return ErrUnsupported
	}
	return nil
}

// fill sets a range of memory to a byte, or copies it from an address.
func (fr *frame) fill(op mir.Opcode, source, size arith.Value) error {
	if size.Poison {
		return fmt.Errorf("%w: the size is poison", ErrUndefined)
	}
	if size.Lo == 0 {
		return nil
	}
	to, at, err := fr.Memory.find(fr.in[0].Lanes[0], size.Lo, true)
	if err != nil {
		return err
	}
	n := int(size.Lo)
	fr.fuel -= n / 16
	if op == mir.GMemset {
		for i := range n {
			to.put(8*(at+i), 8, source)
		}
	} else {
		from, start, err := fr.Memory.find(source, size.Lo, false)
		if err != nil {
			return err
		}
		if op != mir.GMemmove && from == to && at != start && max(at, start)-min(at, start) < n {
			return fmt.Errorf("%w: the ranges overlap", ErrUndefined)
		}
		copy(to.bytes[at:], from.bytes[start:][:n])
		copy(to.poison[at:], from.poison[start:][:n])
	}
	in := &fr.f.Instrs[fr.id]
	if slices.ContainsFunc(fr.f.Mems[in.Mem:][:in.NumMems], func(m mir.Mem) bool { return !m.IsSimple() }) {
		fr.record(fmt.Sprintf("volatile %s of %d bytes at %s+%d", fr.f.OpName(op), n, to.name, at), fr.in[1])
	}
	return nil
}
