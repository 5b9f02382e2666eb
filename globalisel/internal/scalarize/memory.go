package scalarize

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// access is a load or a store of a whole vector.
type access struct {
	mir.Mem
	value, pointer mir.Reg
	t              mir.Type
}

func (p *Pass) accessOf(id mir.InstrID) (a access, ok bool) {
	f, in, ops := p.f, &p.f.Instrs[id], p.f.Ops(id)
	a = access{f.Mems[in.Mem], ops[0].Reg(), p.resolve(ops[1].Reg()), f.Regs[ops[0].Index].Type}
	a.Text, a.Place = 0, 0
	return a, in.NumMems == 1 && int(a.Bits) == a.t.Bits() && !f.Regs[a.pointer].Type.IsVector()
}

// byLanes reports whether each lane can have an access of its own. Lanes that are not whole bytes are packed.
func (a *access) byLanes() bool { return a.IsSimple() && a.t.Elem().Bits()%8 == 0 }

// words returns the types of the fewest accesses that make up a.
func (a *access) words() (list []mir.Type) {
	if a.Ordering != mir.NotAtomic {
		return []mir.Type{mir.Scalar(a.t.Bits())}
	}
	for left := a.t.Bits(); left > 0; left -= wordBits {
		list = append(list, mir.Scalar(min(left, wordBits)))
	}
	return list
}

// transfer loads or stores some registers, one after another in memory.
func (p *Pass) transfer(c cursor.Cursor, op mir.Opcode, a *access, regs []mir.Reg) {
	offset := uint32(0)
	for _, r := range regs {
		m, pointer := a.Mem, c.Offset(a.pointer, int64(offset))
		if m.Bits = uint32(p.f.Regs[r].Type.Bits()); offset != 0 {
			m.Align = min(m.Align, offset&-offset)
		}
		if op == mir.GLoad {
			c.Access(op, m, 1, r.Def(), pointer.Use())
		} else {
			c.Access(op, m, 0, r.Use(), pointer.Use())
		}
		offset += m.Bits / 8
	}
}

func (p *Pass) loadAs(c cursor.Cursor, a *access, types []mir.Type) []mir.Reg {
	regs := make([]mir.Reg, len(types))
	for i, t := range types {
		regs[i] = p.f.NewReg(t, 0, 0)
	}
	p.transfer(c, mir.GLoad, a, regs)
	return regs
}

func (p *Pass) load(id mir.InstrID) bool {
	a, ok := p.accessOf(id)
	switch {
	case !ok:
		return false
	case a.byLanes():
		return p.define(a.value, p.loadAs(p.c, &a, slices.Repeat([]mir.Type{a.t.Elem()}, a.t.Lanes())))
	}
	return p.define(a.value, p.cast(p.loadAs(p.c, &a, a.words()), a.t.Elem(), a.t.Lanes()))
}

func (p *Pass) store(id mir.InstrID) bool {
	a, ok := p.accessOf(id)
	if !ok {
		return false
	}
	regs := p.lanesOf(a.value)
	narrow := a.t.Elem().Bits() < wordBits && a.t.Bits()%wordBits == 0
	variable := func(r mir.Reg) bool { _, known := p.constant(r); return !known }
	// A copy and a constant go a word at a time. The loads of the lanes are then dead, unless something else uses them.
	if def := p.f.Regs[a.value].Def; narrow && a.IsSimple() && p.f.Instrs[def].Op == mir.GLoad {
		if source, _ := p.accessOf(def); source.byLanes() {
			regs = p.loadAs(cursor.Before(p.f, def), &source, a.words())
			p.transfer(p.c, mir.GStore, &a, regs)
			return true
		}
	}
	if !a.byLanes() || narrow && !slices.ContainsFunc(regs, variable) {
		s := p.newStream(regs)
		regs = nil
		for _, t := range a.words() {
			regs = append(regs, s.read(t.Bits()))
		}
	}
	p.transfer(p.c, mir.GStore, &a, regs)
	return true
}
