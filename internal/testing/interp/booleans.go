package interp

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// wideCompare runs a compare of vectors whose true is all ones in a lane of several bits.
func (fr *frame) wideCompare(op mir.Opcode) error {
	out := fr.out[0]
	truths := Data{mir.Vector(len(out.Lanes), mir.S1), make([]arith.Value, len(out.Lanes))}
	if err := fr.byLane(op, fr.f.Instrs[fr.id].Flags, []Data{truths}, fr.in, fr.args); err != nil {
		return err
	}
	return fr.apply(mir.GSext, out, truths)
}

// truths returns booleans as lanes of one bit. A wider lane is poison unless it is all ones or all zeros.
func (fr *frame) truths(d Data) (Data, error) {
	if d.Type.Elem() == mir.S1 {
		return d, nil
	}
	narrow, again := Data{mir.Vector(len(d.Lanes), mir.S1), slices.Clone(d.Lanes)}, Data{d.Type, slices.Clone(d.Lanes)}
	err := fr.apply(mir.GTrunc, narrow, d)
	if err == nil {
		err = fr.apply(mir.GSext, again, narrow)
	}
	for i, v := range d.Lanes {
		if v != again.Lanes[i] {
			narrow.Lanes[i] = poison
		}
	}
	return narrow, err
}

// signBits runs G_SIGN_BITS. A poison lane spoils only its own bit, which gets a value that is hard to rely on.
func (fr *frame) signBits() error {
	out, in := fr.out[0], fr.in[0]
	if out.Type.IsVector() || out.Type.Bits() < len(in.Lanes) {
		return ErrUnsupported
	}
	width := in.Type.Elem().Bits()
	bits := junk(out.Type.Bits())
	bits.put(len(in.Lanes), out.Type.Bits()-len(in.Lanes), arith.Value{})
	for i, v := range in.Lanes {
		if !v.Poison {
			bits.put(i, 1, arith.Value{Lo: [...]uint64{v.Lo, v.Hi}[(width-1)/64] >> ((width - 1) % 64)})
		}
	}
	bits.read(0, out)
	return nil
}

// maskedAccess runs G_MASKED_LOAD and G_MASKED_STORE. A lane that is off need not lie in any object.
func (fr *frame) maskedAccess(op mir.Opcode) error {
	value, address, mask := fr.in[0], fr.in[1].Lanes[0], fr.in[len(fr.in)-1]
	if op == mir.GMaskedLoad {
		value, address, mask = fr.out[0], fr.in[0].Lanes[0], fr.in[1]
		copy(value.Lanes, fr.in[2].Lanes)
	}
	m, size := &fr.f.Mems[fr.f.Instrs[fr.id].Mem], uint64(value.Type.Elem().Bits()/8)
	on, err := fr.truths(mask)
	if err != nil || !m.IsSimple() {
		return ErrUnsupported
	}
	for i, v := range on.Lanes {
		if v.Poison {
			return fmt.Errorf("%w: lane %d of the mask is poison", ErrUndefined, i)
		} else if v.Lo == 0 {
			continue
		}
		o, at, err := fr.Memory.find(arith.Value{Lo: address.Lo + uint64(i)*size, Poison: address.Poison}, size, op == mir.GMaskedStore)
		if err != nil {
			return err
		}
		if align := uint64(min(m.Align, page)); align != 0 && address.Lo%align != 0 {
			return fmt.Errorf("%w: the vector around %s+%d is not aligned to %d bytes", ErrUndefined, o.name, at, align)
		}
		if lane := (Data{value.Type.Elem(), value.Lanes[i : i+1]}); op == mir.GMaskedLoad {
			o.read(8*at, lane)
		} else {
			o.write(8*at, lane)
		}
	}
	return nil
}
