package mir

// signBits checks a G_SIGN_BITS from type y to type x.
func (v *Verifier) signBits(id InstrID, x, y Type) *Error {
	switch {
	case !y.IsVector():
		return v.f.Errorf(id, "G_SIGN_BITS takes a vector, not %s", y)
	case x.IsVector() || x.IsPointer() || x.Bits() < y.Lanes():
		return v.f.Errorf(id, "the signs of %s need an integer of at least %d bits, not %s", y, y.Lanes(), x)
	}
	return nil
}

// masked checks a G_MASKED_LOAD or G_MASKED_STORE of type x, with a mask of type y.
func (v *Verifier) masked(id InstrID, x, y Type) *Error {
	f := v.f
	in := &f.Instrs[id]
	name, m := f.OpName(in.Op), &f.Mems[in.Mem]
	narrow, wide := Vector(x.Lanes(), S1), Vector(x.Lanes(), Scalar(x.Elem().Bits()))
	switch {
	case !x.IsVector() || x.Elem().Bits()%8 != 0:
		return f.Errorf(id, "%s is for vectors whose lanes are whole bytes, not %s", name, x)
	case y != narrow && y != wide:
		return f.Errorf(id, "the mask for %s is %s or %s, not %s", x, narrow, wide, y)
	case in.NumMems == 1 && (int(m.Bits) != x.Bits() || !m.IsSimple()):
		return f.Errorf(id, "the memory operand of %s must be all of %s, and neither volatile nor atomic", name, x)
	}
	return nil
}
