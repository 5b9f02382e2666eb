package calls

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

func (l *Lowerer) hasVaStart() bool {
	for i := range l.f.Instrs {
		if in := &l.f.Instrs[i]; in.Op == mir.GVastart && in.Block != 0 {
			return true
		}
	}
	return false
}

// hasOffsets reports whether a va_list walks over the saved registers apart from the stack.
func (l *Lowerer) hasOffsets() bool { return len(l.convention.VaList) > 1 }

// savedArea returns where the float registers start among the saved ones, the size of each, and where they end.
func (l *Lowerer) savedArea() (start, each, end int) {
	floats := l.convention.Floats[0].Arguments
	each = bytesOf(mir.Scalar(l.f.Machine.Registers[floats[0]].Bits))
	start = roundUp(len(l.convention.Arguments)*l.wordBytes(), each)
	return start, each, start + each*len(floats)
}

// addUnnamed adds a part for each register that may hold an unnamed argument, with the offset at which it is saved.
func (l *Lowerer) addUnnamed(s *list) {
	f, c := l.f, l.convention
	for i := s.integers; i < len(c.Arguments); i++ {
		s.parts = append(s.parts, part{phys: c.Arguments[i], offset: i * l.wordBytes(), carrier: f.NewReg(l.word, 0, 0)})
	}
	if !l.hasOffsets() {
		return
	}
	// Saving them all takes less code than testing FloatCount first, and hardly more time.
	floats := &c.Floats[0]
	start, each, _ := l.savedArea()
	l.own.floats = s.floats[floats.Bank]
	for i := l.own.floats; i < len(floats.Arguments) && floats.Requires.MetBy(&f.Features); i++ {
		r := floats.Arguments[i]
		s.parts = append(s.parts, part{phys: r, offset: start + i*each, carrier: f.NewReg(mir.Scalar(f.Machine.Registers[r].Bits), 0, 0)})
	}
}

func (l *Lowerer) saveUnnamed(parts []part) {
	own, word := &l.own, l.wordBytes()
	shift, align := 0, 2*word
	if l.hasOffsets() {
		_, each, end := l.savedArea()
		align = max(each, word)
		own.saved, own.next = l.f.NewStackObject(end, align), l.incoming(own.stack, 0, word)
	} else if len(parts) == 0 {
		own.next = l.incoming(own.stack, 0, word)
	} else {
		size := roundUp(len(parts)*word, align) // so that the frame below stays aligned
		shift = size - len(l.convention.Arguments)*word
		own.saved, own.next = l.incoming(-size, size, align), l.incoming(-len(parts)*word, len(parts)*word, word)
	}
	if len(parts) > 0 {
		base := l.address(own.saved)
		for _, p := range parts {
			l.c.Store(p.carrier, l.c.Offset(base, int64(p.offset+shift)), pow2.AlignAt(align, p.offset+shift))
		}
	}
}

// member returns the address and the type of a member of a va_list.
func (l *Lowerer) member(vaList mir.Reg, wanted mir.VaField) (mir.Reg, mir.Type) {
	offset, t := 0, l.pointer
	for _, field := range l.convention.VaList {
		if t = l.pointer; field >= mir.VaIntegerOffset {
			t = mir.S32
		}
		if offset = roundUp(offset, bytesOf(t)); field == wanted {
			break
		}
		offset += bytesOf(t)
	}
	return l.c.Offset(vaList, int64(offset)), t
}

func (l *Lowerer) getMember(vaList mir.Reg, field mir.VaField) mir.Reg {
	p, t := l.member(vaList, field)
	return l.c.Load(t, p, uint32(bytesOf(t)))
}

func (l *Lowerer) setMember(vaList mir.Reg, field mir.VaField, x mir.Reg) {
	p, t := l.member(vaList, field)
	l.c.Store(x, p, uint32(bytesOf(t)))
}

func (l *Lowerer) lacksVaList(id mir.InstrID) error {
	return l.f.Errorf(id, "the calling convention %s declares no va_list", l.convention.Name)
}

func (l *Lowerer) lowerVaStart(id mir.InstrID) error {
	own, vaList := &l.own, l.f.Ops(id)[0].Reg()
	if l.convention.VaList == nil {
		return l.lacksVaList(id)
	} else if own.next.Kind != mir.KindFrame {
		return l.f.Errorf(id, `va_start needs a function whose parameters end in "..."`)
	}
	l.setMember(vaList, mir.VaNext, l.address(own.next))
	if l.hasOffsets() {
		start, each, _ := l.savedArea()
		l.setMember(vaList, mir.VaSaved, l.address(own.saved))
		l.setMember(vaList, mir.VaIntegerOffset, l.c.Constant(mir.S32, int64(own.integers*l.wordBytes())))
		l.setMember(vaList, mir.VaFloatOffset, l.c.Constant(mir.S32, int64(start+own.floats*each)))
	}
	return nil
}

// lowerVaArg lowers a G_VAARG, whose immediate names a Call with one Arg, since a type does not tell a float.
func (l *Lowerer) lowerVaArg(id mir.InstrID) error {
	f, c, s := l.f, &l.c, &l.arguments
	call, err := l.describe(id, 2, 1)
	if err != nil {
		return err
	}
	if err := l.collect(id, s, f.Ops(id)[:1], call.First); err != nil {
		return err
	}
	v, vaList, word := &s.values[0], f.Ops(id)[1].Reg(), l.wordBytes()
	v.unnamed = true
	l.placeArguments(s)
	size, inRegister := l.wordsOf(v.t)*word, s.parts[0].phys != 0
	switch {
	case l.convention.VaList == nil:
		return l.lacksVaList(id)
	case v.byReference:
		size = word
	case size > 2*word:
		return f.Errorf(id, "va_arg of a value of %d bits is not supported", v.t.Bits())
	}

	next := l.getMember(vaList, mir.VaNext)
	p := l.alignUnnamed(next, size)
	after := c.Offset(p, int64(size))
	if l.hasOffsets() && inRegister {
		field, end := mir.VaIntegerOffset, len(l.convention.Arguments)*word
		if v.inFloats {
			field = mir.VaFloatOffset
			_, size, end = l.savedArea()
		}
		offset := l.getMember(vaList, field)
		saved := c.Compare(mir.IntSLE, offset, c.Constant(mir.S32, int64(end-size)))
		p = c.Select(saved, c.Binary(mir.GPtrAdd, l.getMember(vaList, mir.VaSaved), c.Resize(mir.GZext, l.word, offset)), p)
		after = c.Select(saved, next, after)
		l.setMember(vaList, field, c.Select(saved, c.Binary(mir.GAdd, offset, c.Constant(mir.S32, int64(size))), offset))
	}
	l.setMember(vaList, mir.VaNext, after)
	if v.byReference {
		p = c.Load(l.pointer, p, uint32(word))
	}
	l.load(v.reg, p, uint32(min(word, bytesOf(v.t))))
	return nil
}

// alignUnnamed returns where an unnamed argument of one word or two lies, if next is the first free place.
func (l *Lowerer) alignUnnamed(next mir.Reg, size int) mir.Reg {
	if size == l.wordBytes() {
		return next
	}
	c := &l.c
	padding := c.Binary(mir.GAnd, c.Unary(mir.GPtrtoint, l.word, next), c.Constant(l.word, int64(l.wordBytes())))
	return c.Binary(mir.GPtrAdd, next, padding)
}
