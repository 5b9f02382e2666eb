package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// wrapFlags are the promises that do not hold of bits that are left open.
var wrapFlags = mir.FlagNamed("nsw") | mir.FlagNamed("nuw") | mir.FlagNamed("disjoint") | mir.FlagNamed("samesign") | nonNegative

// extensionFor returns how to extend the integers of type v of an opcode so that the same opcode gives the same
// results in its low bits, or 0 if that takes more.
func extensionFor(op mir.Opcode, v uint8) mir.Opcode {
	if v != 0 {
		switch op {
		case mir.GSitofp, mir.GScmp, mir.GFpowi, mir.GFldexp, mir.GStrictFldexp:
			return mir.GSext
		case mir.GShl, mir.GLshr, mir.GAshr, mir.GRotl, mir.GRotr, mir.GFshl, mir.GFshr, mir.GUshlsat, mir.GSshlsat,
			mir.GSbfx, mir.GUbfx, mir.GSelect, mir.GUitofp, mir.GUcmp, mir.GMemcpy, mir.GMemmove, mir.GMemcpyInline,
			mir.GMemset, mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube,
			mir.GUmulo, mir.GSmulo, mir.GAtomicCmpxchgWithSuccess, mir.GFfrexp:
			return mir.GZext
		}
		return 0
	}
	switch op {
	case mir.GSdiv, mir.GSrem, mir.GSdivrem, mir.GAshr, mir.GSmin, mir.GSmax, mir.GAbs, mir.GAbds, mir.GSavgfloor,
		mir.GSavgceil, mir.GSmulfix, mir.GSdivfix, mir.GPtrAdd, mir.GAtomicrmwMax, mir.GAtomicrmwMin:
		return mir.GSext
	case mir.GUdiv, mir.GUrem, mir.GUdivrem, mir.GLshr, mir.GAbdu, mir.GUavgfloor, mir.GUavgceil, mir.GUmulfix,
		mir.GUdivfix, mir.GInttoptr, mir.GBrcond, mir.GBrjt, mir.GDynStackalloc, mir.GBzero, mir.GSetRounding:
		return mir.GZext
	case mir.GAdd, mir.GSub, mir.GMul, mir.GAnd, mir.GOr, mir.GXor, mir.GShl, mir.GSelect, mir.GFreeze,
		mir.GConstantFoldBarrier, mir.GImplicitDef, mir.GSextInreg, mir.GSbfx, mir.GUbfx, mir.GPtrtoint, mir.GIcmp, mir.GFcmp,
		mir.GScmp, mir.GUcmp, mir.GIsFpclass, mir.GCtlz, mir.GCtlzZeroUndef, mir.GCttz, mir.GCttzZeroUndef, mir.GCtpop,
		mir.GFptosi, mir.GFptoui, mir.GLround, mir.GLlround, mir.GIntrinsicLrint, mir.GIntrinsicLlrint, mir.GGetRounding,
		mir.GMemset, mir.GAtomicCmpxchg, mir.GAtomicCmpxchgWithSuccess:
		return mir.GAnyext
	}
	if op >= mir.GAtomicrmwXchg && op <= mir.GAtomicrmwUmin || op >= mir.GAtomicrmwUincWrap && op <= mir.GAtomicrmwUsubSat {
		return mir.GAnyext // the access keeps its size
	}
	return 0
}

// widen does an instruction with its type v made so many bits wide.
func (p *Pass) widen(id mir.InstrID, v uint8, bits int) string {
	f := p.f
	op, was, t := f.Instrs[id].Op, p.varType(id, v), mir.Scalar(bits)
	if was == 0 || was.IsVector() || was.IsPointer() || bits <= was.Bits() || bits > mir.MaxBits {
		return "it has no type that " + t.String() + " would widen"
	}
	if isFloat(op, v) {
		return p.widenFloat(id, v, t)
	}
	kind := extensionFor(op, v)
	switch op {
	case mir.GConstant:
		if bits > p.word {
			return p.narrow(id, v, p.word)
		}
		c, _ := p.constant(p.reg(id, 0))
		if was == mir.S1 {
			c &= 1
		}
		return p.replace(id, p.c.Constant(t, c))
	case mir.GPhi:
		return p.widenPhi(id, t)
	case mir.GLoad, mir.GSextload, mir.GZextload, mir.GStore:
		if kind = mir.GAnyext; !isWhole(&f.Mems[f.Instrs[id].Mem], was.Bits()) {
			return p.access(id, p.word)
		}
	case mir.GIcmp:
		if v == 1 && mir.Predicate(f.Ops(id)[1].Imm) >= mir.IntSGT {
			kind = mir.GSext
		} else if v == 1 {
			kind = p.cheaperExtension(p.reg(id, 2), p.reg(id, 3), t)
		}
	case mir.GUmin, mir.GUmax:
		kind = p.cheaperExtension(p.reg(id, 1), p.reg(id, 2), t)
	case mir.GUitofp, mir.GFptoui: // with a bit to spare, the signed conversion does as well, and more targets have it
		if bits <= p.word && !p.rules.Legal(op, mir.Scalar(p.word)) {
			if f.Instrs[id].Op = mir.GSitofp; op == mir.GFptoui {
				f.Instrs[id].Op = mir.GFptosi
			}
		}
	}
	if kind == 0 {
		return p.widenByParts(id, v, t)
	}
	made := p.retype(id, v, t, kind, mir.GTrunc)
	if v == 0 && f.Instrs[made].NumDefs > 0 && p.typeOf(p.reg(made, 0)) == t && op != mir.GImplicitDef {
		p.leaveOpen(p.reg(made, 0), was.Bits())
	}
	return ""
}

// leaveOpen notes that only the low n bits of a new register matter.
func (p *Pass) leaveOpen(r mir.Reg, n int) {
	if p.native(p.bits(r)) {
		p.info(r).open = uint8(n)
	}
}

// retype replaces an instruction by one whose type v is t, and returns that. Operands are truncated or are extended
// by kind, and results are converted back by the opcode back.
func (p *Pass) retype(id mir.InstrID, v uint8, t mir.Type, kind, back mir.Opcode) mir.InstrID {
	f := p.f
	old, s := f.Instrs[id], f.Machine.Signature(f.Instrs[id].Op)
	var room [6]mir.Operand
	ops := append(room[:0], f.Ops(id)...)
	for i := range ops {
		switch have, ok := varOf(s, &old, i); {
		case !ok || have != v:
		case i < int(old.NumDefs):
			ops[i] = f.NewReg(t, 0, 0).Def()
		default:
			ops[i] = p.resize(kind, ops[i].Reg(), t).Use()
		}
	}
	made := p.c.Instr(old.Op, int(old.NumDefs), ops...)
	in := &f.Instrs[made]
	in.Flags, in.Mem, in.NumMems = old.Flags&^wrapFlags, old.Mem, old.NumMems
	for i := range int(old.NumDefs) {
		if r := p.reg(id, i); r != ops[i].Reg() {
			p.c.Instr(back, 1, r.Def(), ops[i].Reg().Use())
		}
	}
	p.remove(id)
	return made
}

func (p *Pass) widenPhi(id mir.InstrID, t mir.Type) string {
	f := p.f
	n, wide := p.width(id, 0), f.NewReg(t, 0, 0)
	made := p.c.Instr(mir.GPhi, 1, f.Ops(id)...)
	f.SetReg(made, 0, wide)
	for i := 1; i < len(f.Ops(id)); i += 2 {
		// This looks back only one step, as it may be called for the sake of one of these very inputs.
		v := p.source(id, i)
		from, op := p.def(v)
		if c, ok := p.constant(v); ok && p.native(t.Bits()) {
			v = p.extendedConstant(mir.GAnyext, v, c, n, t)
		} else if op == mir.GTrunc && p.typeOf(p.reg(from, 1)) == t {
			v = p.reg(from, 1)
		} else {
			p.onEdge(id, i)
			v = p.c.Unary(mir.GAnyext, t, v)
		}
		f.SetReg(made, i, v)
	}
	p.leaveOpen(wide, n)
	p.c = p.after(id)
	return p.replace(id, wide)
}

// onEdge moves the cursor to the end of the block that the i'th operand of a phi comes from.
func (p *Pass) onEdge(phi mir.InstrID, i int) {
	p.c = cursor.BeforeTerminators(p.f, mir.BlockID(p.f.Ops(phi)[i+1].Index))
	p.c.Pos = p.f.Instrs[phi].Pos
}
