package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

// pieces returns v in pieces of so many bits, the lowest first. The bits beyond v are undefined.
func (p *Pass) pieces(v mir.Reg, bits int) []mir.Reg {
	all := make([]mir.Reg, (p.bits(v)+bits-1)/bits)
	for i := range all {
		all[i] = p.field(v, i*bits, bits)
	}
	return all
}

// field returns the bits of v from at on, as a scalar. The bits beyond v are undefined. It looks through artifacts,
// so that what they joined is never taken apart again.
func (p *Pass) field(v mir.Reg, at, bits int) mir.Reg {
	v = p.integer(p.resolve(v))
	w, t := p.bits(v), mir.Scalar(bits)
	id, op := p.def(v)
	switch {
	case at == 0 && bits == w:
		return v
	case op == mir.GTrunc:
		return p.field(p.reg(id, 1), at, bits)
	case op == mir.GImplicitDef:
		return p.c.Value(op, t)
	case op == mir.GMergeValues && at%p.width(id, 1)+min(bits, w-at) <= p.width(id, 1):
		return p.field(p.reg(id, 1+at/p.width(id, 1)), at%p.width(id, 1), bits)
	case bits > p.word:
		words := make([]mir.Reg, (min(bits, w-at)+p.word-1)/p.word)
		for i := range words {
			words[i] = p.field(v, at+i*p.word, p.word)
		}
		return p.c.Resize(mir.GAnyext, t, p.merge(words))
	case op == mir.GMergeValues:
		return p.assemble(p.f.Ops(id)[1:], at, bits)
	case op == mir.GConstant:
		if c, ok := p.constantField(id, at); ok {
			return p.c.Constant(t, c)
		}
	case (op == mir.GAnyext || op == mir.GSext || op == mir.GZext) && (w > p.word || at > 0):
		return p.extensionField(op, p.source(id, 1), at, bits)
	case p.divisible(v):
		saved := p.c
		p.at(id)
		p.narrow(id, 0, p.word)
		p.c = saved
		return p.field(v, at, bits)
	}
	switch {
	case w > p.word:
		return p.assemble(p.unmerged(v), at, bits)
	case at > 0:
		v = p.shift(mir.GLshr, p.resize(mir.GAnyext, v, p.room(w)), at)
	}
	return p.resize(mir.GAnyext, v, t)
}

// assemble returns a field of at most a word from what some registers of one type make up.
func (p *Pass) assemble(parts []mir.Operand, at, bits int) mir.Reg {
	n, t := p.bits(parts[0].Reg()), p.room(bits)
	want := min(bits, n*len(parts)-at)
	if at%n+want <= n {
		return p.field(parts[at/n].Reg(), at%n, bits)
	}
	var sum mir.Reg
	for have := 0; have < want; {
		from := (at + have) % n
		part := p.field(parts[(at+have)/n].Reg(), from, t.Bits())
		if have+n-from < want {
			part = p.inRegister(mir.GZext, part, n-from, true)
		}
		if part = p.shift(mir.GShl, part, have); have > 0 {
			part = p.binary(mir.GOr, sum, part)
		}
		sum, have = part, have+n-from
	}
	return p.resize(mir.GAnyext, sum, mir.Scalar(bits))
}

// extensionField returns a field of at most a word from an extension of v.
func (p *Pass) extensionField(kind mir.Opcode, v mir.Reg, at, bits int) mir.Reg {
	n, t, room := p.bits(v), mir.Scalar(bits), p.room(bits)
	switch {
	case at+bits <= n || at < n && kind == mir.GAnyext:
		return p.field(v, at, bits)
	case at == 0:
		return p.resize(kind, v, t)
	case at < n:
		return p.resize(kind, p.inRegister(kind, p.field(v, at, room.Bits()), n-at, true), t)
	case kind == mir.GSext:
		return p.resize(kind, p.sign(p.extensionField(kind, v, (n-1)/p.word*p.word, p.word)), t)
	}
	return p.c.Constant(t, 0)
}

// constantField returns 64 bits of a G_CONSTANT.
func (p *Pass) constantField(id mir.InstrID, at int) (int64, bool) {
	if o := p.f.Ops(id)[1]; o.Kind == mir.KindConst {
		return o.Imm >> at, true
	}
	var v [1]arith.Value
	if arith.Eval(p.f, id, 0, nil, v[:]) != arith.OK {
		return 0, false
	}
	if at >= 64 {
		return int64(v[0].Hi >> (at - 64)), true
	}
	return int64(v[0].Lo>>at | v[0].Hi<<(64-at)), true
}

// unmerged returns the words of a wide register whose definition does not show them, or not yet.
func (p *Pass) unmerged(v mir.Reg) []mir.Operand {
	f := p.f
	if in := &f.Instrs[p.unmerge]; in.Block == p.c.Block && p.unmerge != 0 && p.precedesCursor(p.unmerge) {
		whole := p.reg(p.unmerge, int(in.NumDefs))
		if id, op := p.def(whole); whole == v || op == mir.GAnyext && p.reg(id, 1) == v {
			return f.Ops(p.unmerge)[:in.NumDefs]
		}
	}
	n := (p.bits(v) + p.word - 1) / p.word
	p.unmerge = p.split(p.c.Resize(mir.GAnyext, mir.Scalar(n*p.word), v), p.word)
	return f.Ops(p.unmerge)[:n]
}

// precedesCursor reports whether an instruction lies a little before the cursor.
func (p *Pass) precedesCursor(id mir.InstrID) bool {
	const near = 16
	for range near {
		if id = p.f.Instrs[id].Next; id == p.c.Before {
			return true
		} else if id == 0 {
			break
		}
	}
	return false
}

// split adds a G_UNMERGE_VALUES.
func (p *Pass) split(v mir.Reg, bits int) mir.InstrID {
	f := p.f
	n, first := p.bits(v)/bits, len(f.Operands)
	for range n {
		f.Operands = append(f.Operands, f.NewReg(mir.Scalar(bits), 0, 0).Def())
	}
	f.Operands = append(f.Operands, v.Use())
	return p.c.Close(mir.GUnmergeValues, n, first)
}

// divisible reports whether v is wide and its definition can as well be done a word at a time. A target may have
// that for the sake of vectors and floats, but an integer that is wanted in words is better made in words.
func (p *Pass) divisible(v mir.Reg) bool {
	if w := p.bits(v); w <= p.word || w > maxPieces*p.word || p.typeOf(v).IsPointer() {
		return false
	}
	switch id, op := p.def(v); op {
	case mir.GLoad, mir.GSextload, mir.GZextload:
		return p.f.Mems[p.f.Instrs[id].Mem].IsSimple() && !p.info(v).pinned
	case mir.GPhi, mir.GSelect, mir.GFreeze, mir.GAnd, mir.GOr, mir.GXor:
		return true
	}
	return false
}

// origin returns what a wide v is extended or truncated from, as far back as that is wide.
func (p *Pass) origin(v mir.Reg) mir.Reg {
	for v = p.resolve(v); p.bits(v) > p.word; {
		id, op := p.def(v)
		if op != mir.GTrunc && op != mir.GAnyext && op != mir.GSext && op != mir.GZext {
			break
		}
		v = p.source(id, 1)
	}
	return v
}

// isApart reports whether the parts of v are at hand.
func (p *Pass) isApart(v mir.Reg) bool {
	from := p.origin(v)
	id, op := p.def(from)
	if op == mir.GConstant {
		_, readable := p.constantField(id, 0)
		return readable
	}
	return op == mir.GMergeValues || op == mir.GImplicitDef || p.bits(v) > p.word && p.bits(from) <= p.word
}

// comesApart reports whether field can do better than to unmerge v itself.
func (p *Pass) comesApart(v mir.Reg) bool {
	from := p.origin(v)
	return p.isApart(v) || p.divisible(from) || from != p.resolve(v) && p.bits(from)%p.word == 0
}
