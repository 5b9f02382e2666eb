package instance

import (
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// What generic instructions ask of their types and immediates. It is LLVM's, and so more than mir.Verifier checks: an instruction
// that breaks it has no meaning.

var (
	notFloat = []mir.Opcode{mir.GFreeze, mir.GFence, mir.GFrameIndex, mir.GFshl, mir.GFshr}
	// These take a float, and give something else.
	fromFloat = []mir.Opcode{
		mir.GFcmp, mir.GFptosi, mir.GFptoui, mir.GFptosiSat, mir.GFptouiSat, mir.GIsFpclass, mir.GLround, mir.GLlround, mir.GIntrinsicLrint, mir.GIntrinsicLlrint,
	}
	betweenFloats = []mir.Opcode{mir.GFpext, mir.GFptrunc, mir.GFcopysign, mir.GIntrinsicFptruncRound}
	toFloat       = []mir.Opcode{mir.GSitofp, mir.GUitofp, mir.GIntrinsicTrunc, mir.GIntrinsicRound, mir.GIntrinsicRoundeven}
)

// isFloat reports whether a type of an instruction's signature is that of floats.
func isFloat(n *node, typeVar uint8) bool {
	name := n.sig.Name
	switch {
	case n.is(notFloat...) || typeVar == mir.PointerVar:
		return false
	case n.is(fromFloat...):
		return typeVar == 1
	case n.is(betweenFloats...) || strings.HasPrefix(name, "G_VECREDUCE_F") || strings.HasPrefix(name, "G_VECREDUCE_SEQ_F"):
		return true
	}
	return typeVar == 0 && (n.is(toFloat...) || strings.HasPrefix(name, "G_F") || strings.HasPrefix(name, "G_STRICT_F") || strings.HasPrefix(name, "G_ATOMICRMW_F"))
}

// types returns the types of an instruction by mir.Param.Var.
func (n *node) types() (types [mir.PointerVar + 1]mir.Type) {
	for i := range n.operands {
		if p := n.param(i); p.Kind == mir.KindReg {
			types[p.Var] = n.operand(i).typ()
		}
	}
	return types
}

// count returns how many operands an instruction has at the types in hand, with its results.
func (n *node) count() int {
	if t := n.types(); n.open && n.op == mir.GBuildVectorTrunc {
		return 1 + t[0].Lanes()
	} else if n.open && n.sig.Props&mir.Pieces != 0 {
		return 1 + t[0].Bits()/t[1].Bits()
	}
	return len(n.operands)
}

// wellFormed reports whether the instructions that now have all their types can have those.
func (sh *shape) wellFormed(c *class) bool {
	return !slices.ContainsFunc(c.last, func(n *node) bool { return !sh.fits(n) })
}

func (sh *shape) fits(n *node) bool {
	types := n.types()
	x, y, z, ptr := types[0], types[1], types[2], types[mir.PointerVar]
	pieces, props := n.count()-1, n.sig.Props
	vectors := x.IsVector() && y.IsVector() && x.Elem().Bits() == y.Elem().Bits()
	lane := func(t, of mir.Type) bool { return of.IsVector() && !t.IsVector() && t.Bits() == of.Elem().Bits() }
	switch {
	case n.op >= mir.FirstTarget:
		return !ptr.IsVector() || props&(mir.MayLoad|mir.MayStore) == 0
	case n.count() > len(n.operands) && n.holes && x.Lanes() < 2, n.count() < len(n.operands):
		return false
	case props&mir.Pieces != 0 && n.sig.MoreResults:
		return pieces*x.Bits() == y.Bits() && (!x.IsVector() || vectors)
	case props&mir.Pieces != 0 && pieces*y.Bits() != x.Bits():
		return false
	case len(n.sig.Params) > 0 && n.sig.Params[0].Kind == mir.KindIntrinsic:
		return sh.hasSignature(n)
	case strings.HasPrefix(n.sig.Name, "G_VECREDUCE_SEQ"):
		return lane(x, z) && x == y
	case strings.HasPrefix(n.sig.Name, "G_VECREDUCE"):
		return lane(x, y)
	}
	switch n.op {
	case mir.Copy, mir.GBitcast:
		return x.Bits() == y.Bits()
	case mir.GMergeValues:
		return !x.IsVector() && !y.IsVector() && pieces > 1
	case mir.GBuildVector, mir.GSplatVector:
		return lane(y, x)
	case mir.GBuildVectorTrunc:
		return x.IsVector() && !y.IsVector() && y.Bits() > x.Elem().Bits() && pieces == x.Lanes()
	case mir.GConcatVectors:
		return vectors && pieces > 1
	case mir.GExtract:
		return x.Bits() < y.Bits()
	case mir.GInsert:
		return y.Bits() < x.Bits()
	case mir.GExtractSubvector:
		return vectors && x.Bits() <= y.Bits()
	case mir.GInsertSubvector:
		return vectors && y.Bits() <= x.Bits()
	case mir.GExtractVectorElt:
		return lane(x, y) && !z.IsVector()
	case mir.GInsertVectorElt:
		return lane(y, x) && !z.IsVector()
	case mir.GShuffleVector:
		return vectors
	case mir.GSignBits:
		return y.IsVector() && !x.IsVector() && x.Bits() >= y.Lanes()
	case mir.GMaskedLoad, mir.GMaskedStore:
		return !ptr.IsVector() && x.IsVector() && x.Elem().Bits()%8 == 0 && x.Lanes() == y.Lanes() && (y.IsBooleans() || vectors)
	case mir.GLoad, mir.GSextload, mir.GZextload, mir.GStore:
		return !ptr.IsVector()
	case mir.GImplicitDef, mir.GPhi, mir.GFreeze:
		return true
	case mir.GSelect:
		return !y.IsVector() || x.IsVector() && x.Lanes() == y.Lanes()
	case mir.GFpowi:
		return !y.IsVector()
	}
	return n.fitsByLane(types[:])
}

func (n *node) fitsByLane(types []mir.Type) bool {
	x, y, props := types[0].Elem().Bits(), types[1].Elem().Bits(), n.sig.Props
	if props&mir.Widens != 0 && x <= y || props&mir.Narrows != 0 && x >= y || n.op == mir.GBswap && x%16 != 0 || n.is(mir.GScmp, mir.GUcmp) && x < 2 {
		return false
	}
	types = slices.DeleteFunc(types, func(t mir.Type) bool { return t == 0 })
	scalar := props&(mir.MayLoad|mir.MayStore|mir.Terminator) != 0 || props&mir.HasEffects != 0 && !isFloat(n, 0) ||
		n.is(mir.GConstant, mir.GFconstant, mir.GFrameIndex, mir.GGlobalValue, mir.GConstantPool, mir.GBlockAddr, mir.GJumpTable)
	return !slices.ContainsFunc(types, func(t mir.Type) bool {
		return t.IsVector() && scalar || t.IsVector() != types[0].IsVector() || t.Lanes() != types[0].Lanes()
	})
}

func (sh *shape) hasSignature(n *node) bool {
	if sh.Signature == nil {
		return true
	}
	types := make([]mir.Type, len(n.operands))
	for i := range types {
		if v := n.operand(i); v.class != nil {
			types[i] = v.typ()
		}
	}
	return sh.Signature(n.operand(n.defs).intrinsic, types[:n.defs], types[n.defs+1:])
}

// immediates returns the least and the greatest that an immediate of an instruction can be, and what it is a multiple of.
func (n *node) immediates(i int) (low, high, step int64) {
	types := n.types()
	x, y := types[0], types[1]
	switch n.op {
	case mir.GSextInreg, mir.GAssertSext, mir.GAssertZext:
		return 1, int64(x.Elem().Bits()), 1
	case mir.GSmulfix, mir.GUmulfix, mir.GSmulfixsat, mir.GUmulfixsat, mir.GSdivfix, mir.GUdivfix, mir.GSdivfixsat, mir.GUdivfixsat:
		return 0, int64(x.Elem().Bits()), 1
	case mir.GExtract:
		return 0, int64(y.Bits() - x.Bits()), 1
	case mir.GInsert:
		return 0, int64(x.Bits() - y.Bits()), 1
	case mir.GExtractSubvector:
		return 0, int64(y.Lanes() - x.Lanes()), int64(x.Lanes())
	case mir.GInsertSubvector:
		return 0, int64(x.Lanes() - y.Lanes()), int64(y.Lanes())
	case mir.GIsFpclass:
		return 0, 1<<10 - 1, 1
	case mir.GUbsantrap:
		return 0, math.MaxUint8, 1
	case mir.GFence:
		if i == 0 {
			return int64(mir.Acquire), int64(mir.SeqCst), 1
		}
		return 0, 2, 1 // the scope is this thread, the system, or some other
	}
	return math.MinInt64, math.MaxInt64, 1
}
