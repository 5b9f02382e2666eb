package calls

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// give stores the values that travel on the stack into an object, and readies the others for copyOut.
func (l *Lowerer) give(s *list, stack mir.Operand) {
	var base mir.Reg
	if s.stack > 0 {
		base = l.address(stack)
	}
	for i := range s.values {
		v := &s.values[i]
		parts := s.parts[v.first:v.end]
		switch {
		case v.byReference:
			parts[0].carrier = l.copyOf(v)
		case v.Flags&mir.ByValue != 0:
			l.copyBytes(l.c.Offset(base, int64(parts[0].offset)), pow2.AlignAt(s.align, parts[0].offset), v)
			continue
		case v.inFloats:
			parts[0].carrier = l.box(v, &parts[0])
		case len(parts) == 1:
			parts[0].carrier = l.fill(s, v, &parts[0])
		default:
			l.split(v, parts)
		}
		for j := range parts {
			if p := &parts[j]; p.phys == 0 {
				l.c.Store(p.carrier, l.c.Offset(base, int64(p.offset)), pow2.AlignAt(s.align, p.offset))
			}
		}
	}
}

func (l *Lowerer) copyOut(s *list) {
	for i := range s.parts {
		if p := &s.parts[i]; p.phys != 0 {
			l.c.CopyOut(p.phys, p.carrier)
		}
	}
}

// fill returns an integer of at most a word, as wide as its place, which it narrows as far as it can.
func (l *Lowerer) fill(s *list, v *value, p *part) mir.Reg {
	if v.t.Bits() == l.word.Bits() {
		return v.reg
	}
	width, extension := 8*bytesOf(v.t), l.extension(v)
	if extension != mir.GAnyext && s.areResult {
		width = max(width, l.convention.ExtendResults)
	} else if extension != mir.GAnyext {
		width = max(width, l.convention.ExtendArguments)
	}
	if p.phys != 0 {
		p.phys, width = l.narrowest(p.phys, width)
	}
	return l.c.Resize(extension, mir.Scalar(width), l.integer(v))
}

func (l *Lowerer) integer(v *value) mir.Reg {
	if v.t.IsPointer() {
		return l.c.Unary(mir.GPtrtoint, mir.Scalar(v.t.Bits()), v.reg)
	}
	return v.reg
}

// split gives each part its word of a wide integer.
func (l *Lowerer) split(v *value, parts []part) {
	f := l.f
	whole := l.c.Resize(l.extension(v), mir.Scalar(len(parts)*l.word.Bits()), l.integer(v))
	first := len(f.Operands)
	for i := range parts {
		parts[i].carrier = f.NewReg(l.word, 0, 0)
		f.Operands = append(f.Operands, parts[i].carrier.Def())
	}
	f.Operands = append(f.Operands, whole.Use())
	l.c.Close(mir.GUnmergeValues, len(parts), first)
}

// floatWidth returns the width of what is copied to or from the register of a float.
func (l *Lowerer) floatWidth(v *value, p *part) int {
	if p.boxed {
		return l.f.Machine.Registers[p.phys].Bits
	}
	return v.t.Bits()
}

func (l *Lowerer) box(v *value, p *part) mir.Reg {
	t := mir.Scalar(l.floatWidth(v, p))
	if t.Bits() == v.t.Bits() {
		return v.reg
	}
	return l.c.Binary(mir.GOr, l.c.Unary(mir.GAnyext, t, v.reg), l.c.Constant(t, -1<<v.t.Bits()))
}

// copyOf copies a value into the frame, and returns a pointer to it.
func (l *Lowerer) copyOf(v *value) mir.Reg {
	if v.Flags&mir.ByValue != 0 {
		align := max(int(v.Align), l.wordBytes())
		p := l.address(l.f.NewStackObject(max(1, int(v.Size)), align))
		l.copyBytes(p, uint32(align), v)
		return p
	}
	size, align := l.wordsOf(v.t)*l.wordBytes(), 2*l.wordBytes()
	p := l.address(l.f.NewStackObject(size, align))
	l.c.Store(l.c.Resize(l.extension(v), mir.Scalar(8*size), l.integer(v)), p, uint32(align))
	return p
}

// copyBytes copies what a ByValue pointer points to.
func (l *Lowerer) copyBytes(to mir.Reg, align uint32, v *value) {
	f, size := l.f, l.c.Constant(l.word, int64(v.Size))
	id := l.c.Access(mir.GMemcpy, mir.Mem{Flags: mir.MemStore, Align: align}, 0, to.Use(), v.reg.Use(), size.Use(), mir.Imm(0))
	f.AddMem(mir.Mem{Flags: mir.MemLoad, Align: max(1, v.Align)})
	f.Instrs[id].NumMems = 2
}
