package vectors

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// stackAlign is the most that a stack slot asks for, so that no frame has to be realigned for one.
const stackAlign = 16

// piecewise returns the access and the address for some bytes of what a load or a store accesses.
func (p *Pass) piecewise(id mir.InstrID, offset int, t mir.Type) (mir.Mem, mir.Reg) {
	m, pointer := p.f.Mems[p.f.Instrs[id].Mem], p.reg(id, 1)
	if m.Bits, m.Text, m.Place = uint32(t.Bits()), 0, 0; offset != 0 {
		m.Align = min(m.Align, uint32(offset&-offset))
		if def, op := p.def(pointer); op == mir.GPtrAdd { // one displacement folds into an address, and two may not
			if by, ok := p.constant(p.reg(def, 2)); ok && p.typeAt(def, 2).Bits() == p.typeOf(pointer).Bits() {
				return m, p.c.Offset(p.reg(def, 1), by+int64(offset))
			}
		}
	}
	return m, p.c.Offset(pointer, int64(offset))
}

// loadPiece loads a value of type t from some bytes into what a load reads.
func (p *Pass) loadPiece(id mir.InstrID, offset int, t mir.Type) mir.Reg {
	m, pointer := p.piecewise(id, offset, t)
	r := p.f.NewReg(t, 0, 0)
	p.c.Access(mir.GLoad, m, 1, r.Def(), pointer.Use())
	p.notePart(id, r, 8*offset/laneBits(p.typeAt(id, 0)))
	return r
}

func (p *Pass) storePiece(id mir.InstrID, offset int, x mir.Reg) {
	m, pointer := p.piecewise(id, offset, p.typeOf(x))
	p.c.Access(mir.GStore, m, 0, x.Use(), pointer.Use())
	p.notePart(id, 0, 8*offset/laneBits(p.typeAt(id, 0)))
}

// access solves a load or a store that is not legal. It touches the same bytes, each once.
func (p *Pass) access(id mir.InstrID) bool {
	in, t := p.f.Instrs[id], p.typeAt(id, 0)
	if in.NumMems != 1 || int(p.f.Mems[in.Mem].Bits) != t.Bits() || p.typeAt(id, 1).IsVector() {
		return false
	}
	n, half := t.Lanes(), pow2.Ceil(t.Lanes())/2
	asScalar := t.Bits() <= wordBits && (pow2.Is(n) || t.IsBooleans())
	if !asScalar && (t.IsBooleans() || pow2.Is(n) && n <= p.spanOf(t).least || 2*half > mir.MaxLanes) {
		return false
	}
	offset := half * laneBits(t) / 8
	return p.attempt(id, func() []mir.Reg {
		switch {
		case in.Op == mir.GLoad && asScalar:
			return only(p.cast(t, p.loadPiece(id, 0, mir.Scalar(t.Bits()))))
		case in.Op == mir.GLoad:
			low, high := p.loadPiece(id, 0, withLanes(t, half)), p.loadPiece(id, offset, withLanes(t, n-half))
			if n == half+1 && n <= p.spanOf(t).least {
				return only(p.part(p.insert(p.part(low, 0, 2*half), high, p.index(half)), 0, n))
			}
			return only(p.part(join(&p.c, low, p.padLate(high, half)), 0, n))
		case asScalar:
			p.storePiece(id, 0, p.cast(mir.Scalar(t.Bits()), p.frozen(p.reg(id, 0))))
		default:
			v := p.reg(id, 0)
			p.storePiece(id, 0, p.part(v, 0, half))
			if rest := n - half; pow2.Is(rest) {
				p.storePiece(id, offset, p.part(v, half, rest))
			} else {
				p.storePiece(id, offset, p.part(p.part(v, half, half), 0, rest))
			}
		}
		return []mir.Reg{}
	})
}

// padLate pads a value that has yet to be solved, and so does not show its parts.
func (p *Pass) padLate(r mir.Reg, n int) mir.Reg {
	if t := p.typeOf(r); t.IsVector() && t.Lanes() < n {
		padded := withLanes(t, n)
		return p.c.Value(mir.GInsertSubvector, padded, p.undefined(padded).Use(), r.Use(), mir.Imm(0))
	}
	return p.part(r, 0, n)
}

// slot is a new place on the stack.
type slot struct {
	*Pass
	address mir.Reg
	align   int
}

func (p *Pass) newSlot(t mir.Type) slot {
	size := pow2.Ceil(t.Bits() / 8)
	align := min(size, stackAlign)
	return slot{p, p.c.Value(mir.GFrameIndex, mir.Pointer(0, p.f.Machine.PointerBits), p.f.NewStackObject(size, align)), align}
}

func (s slot) store(offset int, x mir.Reg) {
	if !s.isUndefined(x) {
		s.c.Store(x, s.c.Offset(s.address, int64(offset)), pow2.AlignAt(s.align, offset))
	}
}

func (s slot) load(offset int, t mir.Type) mir.Reg {
	return s.c.Load(t, s.c.Offset(s.address, int64(offset)), pow2.AlignAt(s.align, offset))
}

// lane returns the address of a lane of a vector in the slot. An index that is out of range stays within the slot.
func (s slot) lane(t mir.Type, index mir.Reg) mir.Reg {
	word, bytes := mir.Scalar(s.f.Machine.PointerBits), int64(laneBits(t)/8)
	if i, ok := s.constant(index); ok && s.typeOf(index) == word {
		return s.c.Offset(s.address, i&int64(pow2.Ceil(t.Lanes())-1)*bytes)
	}
	offset := s.c.Binary(mir.GAnd, s.c.Resize(mir.GZext, word, index), s.c.Constant(word, int64(pow2.Ceil(t.Lanes())-1)))
	if bytes > 1 {
		offset = s.c.Binary(mir.GShl, offset, s.c.Constant(word, int64(log2(int(bytes)))))
	}
	return s.c.Binary(mir.GPtrAdd, s.address, offset)
}

// throughStack does an artifact by storing its operands and loading its results.
func (p *Pass) throughStack(id mir.InstrID) []mir.Reg {
	if !p.all(id, func(t mir.Type) bool { return p.suits(t) && !t.IsBooleans() }) {
		return nil
	}
	in, t := p.f.Instrs[id], p.typeAt(id, 0)
	whole, _ := p.widestType(id)
	s, bytes := p.newSlot(whole), laneBits(whole)/8
	switch in.Op {
	case mir.GExtractVectorElt:
		s.store(0, p.reg(id, 1))
		return only(p.c.Load(t, s.lane(whole, p.reg(id, 2)), uint32(bytes)))
	case mir.GInsertVectorElt:
		s.store(0, p.reg(id, 1))
		p.c.Store(p.reg(id, 2), s.lane(whole, p.reg(id, 3)), uint32(bytes))
	case mir.GExtractSubvector:
		s.store(0, p.reg(id, 1))
		return only(s.load(p.imm(id, 2)*bytes, t))
	case mir.GInsertSubvector:
		s.store(0, p.reg(id, 1))
		s.store(p.imm(id, 3)*bytes, p.reg(id, 2))
	default:
		for i, x := range p.inputs(id) {
			s.store(i*p.typeOf(x).Bits()/8, x)
		}
	}
	results := make([]mir.Reg, in.NumDefs)
	for i := range results {
		results[i] = s.load(i*t.Bits()/8, t)
	}
	return results
}
