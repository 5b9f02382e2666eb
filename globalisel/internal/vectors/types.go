package vectors

import (
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// The widths of the lanes that can stay in vectors, other than booleans.
const narrowestLane, wordBits = 8, 64

// types is what the rules say of types, under some features.
type types struct {
	machine  *mir.Machine
	features mir.FeatureSet
	full     int                // the least width at which they compute on vectors, or 0. Anything less is short.
	spans    [wordBits + 1]span // by the width of a lane
}

// span is the least and the greatest number of lanes of a vector that is held and not short, or zeros.
type span struct{ least, most int }

func (p *Pass) surveyTypes() {
	f := p.f
	if p.machine == f.Machine && p.features == f.Features {
		return
	}
	p.types = types{machine: f.Machine, features: f.Features}
	widest := 0
	for i := range f.Machine.Classes {
		if c := &f.Machine.Classes[i]; c.Vectors {
			widest = max(widest, c.Bits)
		}
	}
	for width := 2 * narrowestLane; width <= widest; width *= 2 {
		for lane := narrowestLane; lane <= min(wordBits, width/2); lane *= 2 {
			t := mir.Vector(width/lane, mir.Scalar(lane))
			if p.full == 0 && (p.selects(mir.GAdd, t) || p.selects(mir.GFadd, t) || p.selects(mir.GAnd, t)) {
				p.full = width
			}
		}
	}
	for lane := 1; lane <= wordBits && p.full != 0; lane = max(2*lane, narrowestLane) {
		s, n, last := &p.spans[lane], p.full/lane, widest/lane
		if lane == 1 {
			n, last = 2, wordBits
		}
		for ; n >= 2 && n <= last; n *= 2 {
			if held := p.moves(mir.Vector(n, mir.Scalar(lane))); held && s.least == 0 {
				*s = span{n, n}
			} else if held {
				s.most = n
			} else if lane > 1 || s.least != 0 {
				break
			}
		}
	}
}

func (p *Pass) selects(op mir.Opcode, t mir.Type) bool {
	return p.rules.Selects(op, [...]mir.Type{t, t, t})
}

// moves reports whether the rules can do with a type what everything else can be made of.
func (p *Pass) moves(t mir.Type) bool {
	if t.IsBooleans() {
		return p.selects(mir.GAnd, t) && p.selects(mir.GPhi, t) && p.selects(mir.GImplicitDef, t)
	}
	return p.selects(mir.GLoad, t) && p.selects(mir.GStore, t) && p.selects(mir.GPhi, t) && p.selects(mir.GImplicitDef, t)
}

// spanOf returns the span for the lanes of a vector, or for a scalar as a lane.
func (p *Pass) spanOf(t mir.Type) span {
	if lane := t.Elem().Bits(); lane <= wordBits {
		return p.spans[lane]
	}
	return span{}
}

// suits reports whether some vector that is held has lanes like those of t.
func (p *Pass) suits(t mir.Type) bool { return p.spanOf(t).least != 0 }

// holds reports whether a value of a type can stay in one register. Scalars are left to a later pass.
func (p *Pass) holds(t mir.Type) bool {
	s, n := p.spanOf(t), t.Lanes()
	return !t.IsVector() || pow2.Is(n) && n <= s.most && (n >= s.least || p.moves(t))
}

// all reports whether something is so of each vector that an instruction has.
func (p *Pass) all(id mir.InstrID, is func(mir.Type) bool) bool {
	for _, o := range p.f.Ops(id) {
		if t := p.typeOf(o.Reg()); t.IsVector() && !is(t) {
			return false
		}
	}
	return true
}

// legal reports whether an instruction can stay as it is.
func (p *Pass) legal(id mir.InstrID) bool { return p.all(id, p.holds) && p.rules.Takes(id) }

// withLanes returns the type with n lanes like those of t, which for one is a scalar.
func withLanes(t mir.Type, n int) mir.Type {
	if n == 1 {
		return t.Elem()
	}
	return mir.Vector(n, t.Elem())
}

// withLaneBits returns the type with as many lanes as t, of another width.
func withLaneBits(t mir.Type, lane int) mir.Type { return withLanes(mir.Scalar(lane), t.Lanes()) }

func laneBits(t mir.Type) int { return t.Elem().Bits() }

// dropPointers turns the vectors of pointers into vectors of integers.
func (p *Pass) dropPointers() {
	f := p.f
	var found []mir.InstrID
	for i := range f.Instrs {
		if id := mir.InstrID(i); f.Instrs[id].Block != 0 && !p.all(id, func(t mir.Type) bool { return !t.IsPointer() }) {
			found = append(found, id)
		}
	}
	for i := range f.Regs {
		if r := &f.Regs[i]; r.Type.IsVector() && r.Type.IsPointer() {
			r.Type = withLaneBits(r.Type, laneBits(r.Type))
		}
	}
	for _, id := range found {
		p.at(id)
		switch t := p.typeAt(id, 0); f.Instrs[id].Op {
		case mir.GPtrAdd:
			p.replace(id, p.c.Binary(mir.GAdd, p.reg(id, 1), p.c.Resize(mir.GSext, t, p.reg(id, 2))))
		case mir.GPtrmask:
			p.replace(id, p.c.Binary(mir.GAnd, p.reg(id, 1), p.c.Resize(mir.GZext, t, p.reg(id, 2))))
		case mir.GInttoptr, mir.GPtrtoint, mir.GAddrspaceCast:
			p.replace(id, p.c.Resize(mir.GZext, t, p.reg(id, 1)))
		case mir.GBuildVector, mir.GSplatVector, mir.GInsertVectorElt, mir.GExtractVectorElt, mir.GUnmergeValues:
			p.convertLanes(id)
		}
	}
}

// convertLanes makes an instruction take and give integers for the pointers that are lanes.
func (p *Pass) convertLanes(id mir.InstrID) {
	f, integers := p.f, map[mir.Reg]mir.Reg{}
	for i := range int(f.Instrs[id].NumOps) {
		r := f.Ops(id)[i].Reg()
		t := mir.Scalar(p.typeOf(r).Bits())
		switch {
		case !p.typeOf(r).IsPointer():
		case i < int(f.Instrs[id].NumDefs):
			f.SetReg(id, i, f.NewReg(t, 0, 0))
			c := p.after(p.reg(id, i))
			c.Instr(mir.GInttoptr, 1, r.Def(), p.reg(id, i).Use())
		default:
			if n, known := p.constant(r); known && integers[r] == 0 {
				integers[r] = p.c.Constant(t, n)
			} else if integers[r] == 0 {
				integers[r] = p.c.Unary(mir.GPtrtoint, t, r)
			}
			f.SetReg(id, i, integers[r])
		}
	}
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }
