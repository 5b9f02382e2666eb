package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// The code for a product grows as the square of its pieces.
const (
	maxPieces, maxFactorPieces = 1024, 64

	tooManyPieces = "a value can be split into at most 1024 pieces, and a factor into 64"
	cannotNarrow  = "there is no way to narrow it"
)

// narrow does an instruction on pieces of its type v that have so many bits.
func (p *Pass) narrow(id mir.InstrID, v uint8, bits int) string {
	op, was := p.f.Instrs[id].Op, p.varType(id, v)
	w := was.Bits()
	switch {
	case was == 0 || was.IsVector() || isFloat(op, v) || bits < 8 || !pow2.Is(bits):
		return cannotNarrow
	case op == mir.GLoad || op == mir.GSextload || op == mir.GZextload || op == mir.GStore:
		return p.access(id, bits)
	case was.IsPointer() || bits >= w:
		return "it has no type that " + mir.Scalar(bits).String() + " would narrow"
	case p.narrowWhole(id, v, bits):
		return ""
	case w > maxPieces*bits || bits < 16 && w >= 1<<bits: // a piece must be able to count the bits
		return tooManyPieces
	}
	switch op {
	case mir.GConstant, mir.GImplicitDef:
		if !p.isApart(p.reg(id, 0)) {
			return "a constant of more than 128 bits must be merged from pieces"
		}
		return p.replace(id, p.merge(p.pieces(p.reg(id, 0), bits)))
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		return p.funnel(id)
	case mir.GUdiv, mir.GSdiv, mir.GUrem, mir.GSrem, mir.GUdivrem, mir.GSdivrem:
		return p.divide(id)
	}
	if w%bits != 0 {
		return p.widen(id, v, w+bits-w%bits)
	}
	switch op {
	case mir.GPhi:
		return p.narrowPhi(id, bits)
	case mir.GIcmp:
		return p.replace(id, p.compare(mir.Predicate(p.f.Ops(id)[1].Imm), p.pieces(p.reg(id, 2), bits), p.pieces(p.reg(id, 3), bits)))
	case mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef, mir.GCtpop:
		return p.replace(id, p.count(op, p.pieces(p.reg(id, 1), bits)))
	case mir.GAdd, mir.GSub, mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube:
		if v == 0 {
			return p.narrowSum(id, bits)
		}
	case mir.GMul, mir.GUmulh, mir.GSmulh, mir.GUmulo, mir.GSmulo:
		if v == 0 {
			return p.narrowProduct(id, bits)
		}
	default:
		if pieces := p.piecewise(id, bits); pieces != nil {
			return p.replace(id, p.merge(pieces))
		}
	}
	return cannotNarrow
}

// narrowWhole narrows a type whose upper bits never matter, such as that of a count or an offset.
func (p *Pass) narrowWhole(id mir.InstrID, v uint8, bits int) bool {
	op, t, back := p.f.Instrs[id].Op, mir.Scalar(bits), mir.GZext
	holds := func(n int) bool { return bits > 32 || n < 1<<bits }
	var fits bool
	switch op {
	case mir.GShl, mir.GLshr, mir.GAshr, mir.GUshlsat, mir.GSshlsat, mir.GSbfx, mir.GUbfx:
		fits = v == 1 && holds(p.width(id, 0))
	case mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr:
		fits = v == 1 && holds(p.width(id, 0)-1) && pow2.Is(p.width(id, 0))
	case mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef, mir.GCtpop:
		fits = v == 0 && holds(p.width(id, 1))
	case mir.GIcmp, mir.GFcmp, mir.GIsFpclass, mir.GBrcond, mir.GBrjt:
		fits = v == 0
	case mir.GScmp, mir.GUcmp:
		fits, back = v == 0, mir.GSext
	case mir.GSelect, mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube, mir.GUmulo, mir.GSmulo:
		fits = v == 1
	case mir.GFfrexp:
		fits, back = bits >= 16, mir.GSext
	case mir.GFldexp, mir.GStrictFldexp:
		if fits = bits >= 32; fits {
			p.f.SetReg(id, 2, p.clamp(p.reg(id, 2), bits))
		}
	case mir.GPtrAdd, mir.GPtrmask, mir.GInttoptr, mir.GPtrtoint, mir.GDynStackalloc, mir.GMemcpy, mir.GMemmove, mir.GMemcpyInline, mir.GMemset, mir.GBzero:
		fits = bits >= p.f.Machine.PointerBits || op == mir.GMemset && v == 0
	}
	if fits {
		p.retype(id, v, t, mir.GAnyext, back)
	}
	return fits
}

// piecewise returns the pieces of the one result of an instruction, or nil if it knows no way.
func (p *Pass) piecewise(id mir.InstrID, bits int) []mir.Reg {
	op, t := p.f.Instrs[id].Op, mir.Scalar(bits)
	operand := func(i int) []mir.Reg { return p.pieces(p.reg(id, i), bits) }
	var a []mir.Reg
	switch op {
	case mir.GAnd, mir.GOr, mir.GXor:
		a = operand(1)
		for i, b := range operand(2) {
			a[i] = p.binary(op, a[i], b)
		}
	case mir.GFreeze, mir.GConstantFoldBarrier:
		a = operand(1)
		for i := range a {
			a[i] = p.c.Unary(op, t, a[i])
		}
	case mir.GBswap, mir.GBitreverse:
		from := operand(1)
		for i := range from {
			if a = append(a, from[len(from)-1-i]); op == mir.GBitreverse || bits > 8 {
				a[i] = p.c.Unary(op, t, a[i])
			}
		}
	case mir.GSelect:
		return p.choose(p.reg(id, 1), operand(2), operand(3))
	case mir.GSmin, mir.GSmax, mir.GUmin, mir.GUmax:
		a, b, less := operand(1), operand(2), mir.IntULT
		if op == mir.GSmin || op == mir.GSmax {
			less = mir.IntSLT
		}
		cond := p.compare(less, a, b)
		if op == mir.GSmax || op == mir.GUmax {
			a, b = b, a
		}
		return p.choose(cond, a, b)
	case mir.GAbs:
		a = operand(1)
		sign, signs := p.sign(a[len(a)-1]), make([]mir.Reg, len(a))
		for i := range a {
			a[i], signs[i] = p.binary(mir.GXor, a[i], sign), sign
		}
		a, _ = p.sum(mir.GSub, a, signs, 0)
	case mir.GSextInreg:
		a = operand(1)
		n := int(p.f.Ops(id)[2].Imm)
		top := (n - 1) / bits
		a[top] = p.inRegister(mir.GSext, a[top], n-top*bits, true)
		for i, sign := top+1, p.sign(a[top]); i < len(a); i++ {
			a[i] = sign
		}
	case mir.GShl, mir.GLshr, mir.GAshr:
		return p.shiftPieces(op, operand(1), p.resize(mir.GZext, p.reg(id, 2), t))
	}
	return a
}

// choose returns the pieces of a select.
func (p *Pass) choose(cond mir.Reg, then, otherwise []mir.Reg) []mir.Reg {
	chosen := make([]mir.Reg, len(then))
	for i := range chosen {
		if chosen[i] = then[i]; then[i] != otherwise[i] {
			chosen[i] = p.c.Select(cond, then[i], otherwise[i])
		}
	}
	return chosen
}

func (p *Pass) narrowPhi(id mir.InstrID, bits int) string {
	f := p.f
	// The unmerges are folded later, as this may be called for the sake of one of these very inputs.
	inputs := make([]mir.InstrID, len(f.Ops(id))/2)
	for k := range inputs {
		p.onEdge(id, 1+2*k)
		inputs[k] = p.split(p.reg(id, 1+2*k), bits)
	}
	p.at(id)
	pieces := make([]mir.Reg, p.width(id, 0)/bits)
	for i := range pieces {
		pieces[i] = f.NewReg(mir.Scalar(bits), 0, 0)
		first := len(f.Operands)
		f.Operands = append(f.Operands, pieces[i].Def())
		for k, input := range inputs {
			f.Operands = append(f.Operands, p.reg(input, i).Use(), f.Ops(id)[2+2*k])
		}
		p.c.Close(mir.GPhi, 1, first)
	}
	p.c = p.after(id)
	return p.replace(id, p.merge(pieces))
}

// count counts the bits of some pieces.
func (p *Pass) count(op mir.Opcode, pieces []mir.Reg) mir.Reg {
	t, last := p.typeOf(pieces[0]), len(pieces)-1
	if op == mir.GCtpop {
		total := p.c.Constant(t, 0)
		for _, piece := range pieces {
			total = p.binary(mir.GAdd, total, p.c.Unary(op, t, piece))
		}
		return total
	}
	var total mir.Reg
	for passed := last; passed >= 0; passed-- { // the piece that counts only if all others are zeros comes first
		piece, unlessZero := pieces[passed], mir.GCttzZeroUndef
		if op == mir.GCtlz || op == mir.GCtlzZeroUndef {
			piece, unlessZero = pieces[last-passed], mir.GCtlzZeroUndef
		}
		before := p.c.Constant(t, int64(passed*t.Bits()))
		if passed == last {
			total = p.binary(mir.GAdd, p.c.Unary(op, t, piece), before)
		} else {
			n := p.binary(mir.GAdd, p.c.Unary(unlessZero, t, piece), before)
			total = p.c.Select(p.c.Compare(mir.IntNE, piece, p.c.Constant(t, 0)), n, total)
		}
	}
	return total
}
