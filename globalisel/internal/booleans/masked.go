package booleans

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// maskedAccess makes a masked load or store into some that the rules select, and reports whether there are such.
func (p *Pass) maskedAccess(in *mir.Instr, ops []mir.Operand) bool {
	c, whole, pointer, guard := &p.c, p.typeOf(ops[0].Reg()), ops[1].Reg(), ops[2].Reg()
	t, value := integers(whole), ops[0].Reg()
	n, width := t.Lanes(), t.Elem().Bits()
	if in.Op == mir.GMaskedLoad {
		value = ops[3].Reg()
	}
	size, maskWidth := p.accessLanes(in.Op, t, p.inMasks(guard))
	if size == 0 {
		return false
	}
	masks, parts := p.guards(guard, size, maskWidth), p.alike(p.cast(t, value), size)
	for i, part := range parts {
		m, offset := p.f.Mems[in.Mem], uint32(i*size*width/8)
		if m.Bits, m.Text = uint32(size*width), 0; offset != 0 {
			m.Align, m.Place = min(m.Align, offset&-offset), 0
		}
		if at := c.Offset(pointer, int64(offset)); in.Op == mir.GMaskedStore {
			c.Access(in.Op, m, 0, part.Use(), at.Use(), masks[i].Use())
		} else {
			parts[i] = p.f.NewReg(vector(size, width), 0, 0)
			c.Access(in.Op, m, 1, parts[i].Def(), at.Use(), masks[i].Use(), part.Use())
		}
	}
	if in.Op == mir.GMaskedLoad {
		p.replace(ops[0].Reg(), p.cast(whole, p.relength(p.concat(parts), n)))
	}
	return true
}

// accessLanes returns how many lanes to access at a time, or 0, and the width of the lanes of the mask for that.
func (p *Pass) accessLanes(op mir.Opcode, t mir.Type, inMasks bool) (size, maskWidth int) {
	width := t.Elem().Bits()
	choices := []int{width, 1}
	if inMasks {
		slices.Reverse(choices)
	}
	for _, choice := range choices {
		lanes := fit(t.Lanes(), func(n int) bool { return p.selects(op, vector(n, width), vector(n, choice)) })
		if size == 0 || size > t.Lanes() && lanes >= t.Lanes() && lanes < size {
			size, maskWidth = lanes, choice
		}
	}
	return size, maskWidth
}

// alike is pieces, but keeps an undefined vector in sight of the rules.
func (p *Pass) alike(x mir.Reg, size int) []mir.Reg {
	if op, _ := p.definition(x); op == mir.GImplicitDef {
		return slices.Repeat([]mir.Reg{p.c.Value(op, mir.Vector(size, p.typeOf(x).Elem()))}, (p.lanesIn(x)+size-1)/size)
	}
	return p.pieces(x, size)
}

// guards splits a value into masks of so many lanes. Those that fill up the last are off.
func (p *Pass) guards(r mir.Reg, size, width int) []mir.Reg {
	c, n := &p.c, p.lanesIn(r)
	if width == 1 && (n%size != 0 || p.bridge(n) == 0) {
		var masks []mir.Reg
		for at, x := 0, p.bits(r); at < n; at += size {
			part := x
			if at > 0 {
				part = c.Binary(mir.GLshr, x, c.Constant(p.typeOf(x), int64(at)))
			}
			masks = append(masks, p.maskOf(c.Resize(mir.GZext, word(size), part), size))
		}
		return masks
	}
	masks := p.pieces(p.at(r, width), size)
	if used := n % size; used != 0 {
		entries := make([]int32, size)
		for i := range entries {
			if entries[i] = int32(i); i >= used {
				entries[i] += int32(size)
			}
		}
		last := &masks[len(masks)-1]
		*last = c.Value(mir.GShuffleVector, p.typeOf(*last), last.Use(), p.splat(size, width, 0).Use(), p.f.NewMask(entries...))
	}
	return masks
}
