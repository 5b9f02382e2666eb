package mir

// UndefinedLane is the entry of a shuffle mask for a lane that may hold anything.
const UndefinedLane = -1

// NewMask adds a shuffle mask and returns the operand that names it. An entry numbers the lanes of the first input and then
// those of the second, or is UndefinedLane.
func (f *Function) NewMask(entries ...int32) Operand {
	f.Masks = append(f.Masks, entries...)
	return Operand{Kind: KindMask, Index: uint32(len(f.Masks) - len(entries)), Imm: int64(len(entries))}
}

// Mask returns the entries of a KindMask operand. Other operands may share them, so they must not be changed.
func (f *Function) Mask(o Operand) []int32 { return f.Masks[o.Index:][:o.Imm:o.Imm] }

// shuffle checks the mask of a G_SHUFFLE_VECTOR from type y to type x.
func (v *Verifier) shuffle(id InstrID, x, y Type) *Error {
	mask := v.f.Mask(v.f.Ops(id)[3])
	if x.Elem() != y.Elem() {
		return v.f.Errorf(id, "a shuffle keeps the type of its lanes, but this turns %s into %s", y, x)
	} else if len(mask) != x.Lanes() {
		return v.f.Errorf(id, "the mask has %d entries, but %s needs %d", len(mask), x, x.Lanes())
	}
	for i, n := range mask {
		if n < UndefinedLane || int(n) >= 2*y.Lanes() {
			return v.f.Errorf(id, "entry %d of the mask is %d, but two of %s have the lanes 0 to %d", i, n, y, 2*y.Lanes()-1)
		}
	}
	return nil
}
