package calls

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// prepare chooses what the registers of a list are copied into, and narrows each as far as it can. A value that
// nothing uses is left where it is.
func (l *Lowerer) prepare(s *list) {
	f := l.f
	for i := range s.values {
		v := &s.values[i]
		if f.Regs[v.reg].Uses == 0 {
			continue
		}
		for j := v.first; j < v.end; j++ {
			p := &s.parts[j]
			switch t := l.arrival(v, p); {
			case p.phys == 0:
			case t == v.t:
				p.carrier = v.reg
			default:
				p.carrier = f.NewReg(t, 0, 0)
			}
		}
	}
}

// arrival returns the type with which a part is read.
func (l *Lowerer) arrival(v *value, p *part) mir.Type {
	width := 8 * bytesOf(v.t)
	switch {
	case v.byReference && v.Flags&mir.ByValue == 0:
		return l.pointer
	case v.inFloats && v.t.IsVector():
		return v.t
	case v.inFloats:
		return mir.Scalar(l.floatWidth(v, p))
	case v.end-v.first > 1:
		return l.word
	case v.t.Bits() == l.word.Bits():
		return v.t
	case p.phys != 0:
		if l.promise(v) != 0 {
			width = max(width, l.convention.AssumeExtended)
		}
		p.phys, width = l.narrowest(p.phys, width)
	}
	return mir.Scalar(width)
}

func (l *Lowerer) copyIn(s *list) {
	for i := range s.parts {
		if p := &s.parts[i]; p.carrier != 0 {
			l.c.CopyIn(p.carrier, p.phys)
		}
	}
}

// take defines the values of a list, after copyIn.
func (l *Lowerer) take(s *list) {
	f := l.f
	for i := range s.values {
		v := &s.values[i]
		parts := s.parts[v.first:v.end]
		switch {
		case f.Regs[v.reg].Uses == 0 || parts[0].carrier == v.reg:
			continue
		case v.Flags&mir.ByValue != 0 && !v.byReference:
			l.c.Instr(mir.GFrameIndex, 1, v.reg.Def(), l.incoming(parts[0].offset, int(v.Size), int(v.Align)))
			continue
		}
		for j := range parts {
			if p := &parts[j]; p.phys == 0 {
				t := l.arrival(v, p)
				align := pow2.AlignAt(s.align, p.offset)
				if p.carrier = v.reg; t != v.t {
					p.carrier = f.NewReg(t, 0, 0)
				}
				l.load(p.carrier, l.address(l.incoming(p.offset, bytesOf(t), int(align))), align)
			}
		}
		if parts[0].carrier != v.reg {
			l.assemble(v, parts)
		}
	}
}

// assemble defines a value from what its parts carry.
func (l *Lowerer) assemble(v *value, parts []part) {
	f, x := l.f, parts[0].carrier
	switch t := f.Regs[x].Type; {
	case v.byReference:
		l.load(v.reg, x, uint32(l.wordBytes()))
		return
	case len(parts) > 1:
		if x, t = v.reg, mir.Scalar(len(parts)*l.word.Bits()); t != v.t {
			x = f.NewReg(t, 0, 0)
		}
		first := len(f.Operands)
		f.Operands = append(f.Operands, x.Def())
		for _, p := range parts {
			f.Operands = append(f.Operands, p.carrier.Use())
		}
		l.c.Close(mir.GMergeValues, 1, first)
	case parts[0].phys != 0 && t.Bits() <= l.convention.AssumeExtended && l.promise(v) != 0:
		x = l.c.Value(l.promise(v), t, x.Use(), mir.Imm(int64(v.t.Bits())))
	}
	switch {
	case x == v.reg:
	case v.t.IsPointer():
		l.c.Instr(mir.GInttoptr, 1, v.reg.Def(), l.c.Resize(mir.GAnyext, mir.Scalar(v.t.Bits()), x).Use())
	default:
		l.c.Instr(mir.GTrunc, 1, v.reg.Def(), x.Use())
	}
}

func (l *Lowerer) load(to, from mir.Reg, align uint32) {
	l.c.Access(mir.GLoad, mir.Mem{Flags: mir.MemLoad, Bits: uint32(l.f.Regs[to].Type.Bits()), Align: align}, 1, to.Def(), from.Use())
}

func (l *Lowerer) incoming(offset, size, align int) mir.Operand {
	return l.f.AddStackObject(mir.StackObject{Kind: mir.Incoming, Offset: offset, Size: size, Align: max(align, l.wordBytes())})
}
