package selector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// The types in an intrinsic's meaning go up from operands to results, in infer, and then down to what is still open, such as a
// number, in settle.

// variables has the type of each letter of a signature.
type variables [mir.PointerVar + 1]mir.Type

// callee returns the intrinsic that a step calls, or nil.
func (in *intrinsic) callee(s *compiled.IntrinsicStep) *intrinsic {
	if len(s.Operands) == 0 || s.Operands[0] < len(in.Params) || in.stepOf(s.Operands[0]).Callee == "" {
		return nil
	}
	return in.all[in.stepOf(s.Operands[0]).Callee]
}

func (in *intrinsic) givesNothing(value int) bool {
	s := in.stepOf(value)
	if callee := in.callee(s); callee != nil {
		return callee.Result == 0
	}
	return s.Op != 0 && len(in.m.Signature(s.Op).Results) == 0
}

// known returns the types that a step's result and operands give to the letters of its signature.
func (in *intrinsic) known(p *model.Pattern, s *compiled.IntrinsicStep) (vars variables) {
	sig := in.m.Signature(s.Op)
	if len(sig.Results) > 0 {
		vars[sig.Results[0].Var] = s.Type
	} else if s.Type != 0 {
		diag.Fail(p.Pos, "%s has no result", p.Word)
	}
	for i, o := range s.Operands {
		if param, _ := sig.Param(i); param.Kind == mir.KindReg {
			t, v := in.typeOf(o), &vars[param.Var]
			if *v = cmp.Or(*v, t); t != 0 && t != *v {
				diag.Fail(p.Args[i].Pos, "this is %s, but %s needs %s here", t, p.Word, *v)
			}
		}
	}
	return vars
}

func withLanes(like, elem mir.Type) mir.Type {
	if like.IsVector() {
		return mir.Vector(like.Lanes(), elem)
	}
	return elem
}

func isReduction(sig *mir.Signature) bool { return strings.HasPrefix(sig.Name, "G_VECREDUCE") }

func (in *intrinsic) infer(p *model.Pattern, s *compiled.IntrinsicStep) {
	if callee := in.callee(s); callee != nil {
		s.Type = cmp.Or(s.Type, callee.Result)
		return
	}
	sig, vars := in.m.Signature(s.Op), in.known(p, s)
	if len(sig.Results) == 0 {
		return
	}
	y := vars[1]
	if s.Type = vars[sig.Results[0].Var]; s.Type != 0 || y == 0 {
		return
	}
	switch {
	case s.Op == mir.GIcmp, s.Op == mir.GFcmp:
		s.Type = withLanes(y, mir.S1)
	case s.Op == mir.GExtractVectorElt, isReduction(sig):
		s.Type = y.Elem()
	case s.Op == mir.GCtpop, s.Op == mir.GCtlz, s.Op == mir.GCttz, s.Op == mir.Copy:
		s.Type = y
	case (s.Op == mir.GBuildVector || s.Op == mir.GConcatVectors) && len(s.Operands)*y.Bits() <= mir.MaxBits:
		s.Type = mir.Vector(len(s.Operands)*y.Lanes(), y.Elem())
	}
}

// settle gives a value the type that its place wants, unless it has one, and then does the same for its operands.
func (in *intrinsic) settle(p *model.Pattern, value int, want mir.Type) {
	if value < len(in.Params) {
		return
	}
	s := in.stepOf(value)
	if !in.givesNothing(value) {
		if s.Type = cmp.Or(s.Type, want); s.Type == 0 {
			diag.Fail(p.Pos, "nothing settles the type of this; give one, as in (zext:s32 $x), (constant:s32 1) or s32:$i")
		}
	}
	if s.Op == 0 {
		bits := s.Type.Elem().Bits()
		if i := slices.IndexFunc(s.Numbers, func(n int64) bool { return bits < 64 && n>>bits != 0 && n>>(bits-1) != -1 }); i >= 0 {
			diag.Fail(p.Pos, "%d does not fit the %d bits of its place", s.Numbers[i], bits)
		}
	} else if callee := in.callee(s); p.Kind == model.Operation && callee != nil {
		in.settleCall(p, s, callee)
	} else if p.Kind == model.Operation {
		in.settleOperands(p, s)
	}
}

func (in *intrinsic) settleCall(p *model.Pattern, s *compiled.IntrinsicStep, callee *intrinsic) {
	if s.Type != callee.Result || len(s.Operands) != len(callee.Params)+1 || p.Word != callee.source.Match.Word {
		diag.Fail(p.Pos, "this must be like %s", callee.source.Match)
	}
	for i, param := range callee.Params {
		arg, o := p.Args[i+1], s.Operands[i+1]
		if in.settle(arg, o, param.Type); in.typeOf(o) != param.Type {
			diag.Fail(arg.Pos, "this is %s, but %s needs %s here", in.typeOf(o), callee.Name, param.Type)
		}
	}
}

func (in *intrinsic) settleOperands(p *model.Pattern, s *compiled.IntrinsicStep) {
	sig, vars := in.m.Signature(s.Op), in.known(p, s)
	x, y := vars[0], &vars[1]
	switch {
	case sig.Props&mir.Shift != 0:
		*y = cmp.Or(*y, x)
	case s.Op == mir.GBuildVector, s.Op == mir.GSplatVector, s.Op == mir.GInsertVectorElt:
		*y = cmp.Or(*y, x.Elem())
	case s.Op == mir.GSelect:
		*y = cmp.Or(*y, mir.S1)
	}
	vars[2] = cmp.Or(vars[2], mir.S64) // an index
	for i, o := range s.Operands {
		switch param, _ := sig.Param(i); param.Kind {
		case mir.KindReg:
			in.settle(p.Args[i], o, vars[param.Var])
		case mir.KindConst, mir.KindFloat:
			in.settle(p.Args[i], o, x.Elem())
		case mir.KindImm, mir.KindNone:
			in.settle(p.Args[i], o, mir.S64)
		}
	}
	if z := in.known(p, s)[2]; isReduction(sig) && z != 0 && z.Elem() != x { // it has a first value, and then the vector
		y = &z
	}
	if x != 0 && *y != 0 && !shapesFit(s, sig, x, *y) {
		diag.Fail(p.Pos, "%s cannot take %s with %s", p.Word, *y, x)
	}
}

// shapesFit reports whether an opcode can have the types x and y of its signature.
func shapesFit(s *compiled.IntrinsicStep, sig *mir.Signature, x, y mir.Type) bool {
	switch op := s.Op; {
	case sig.Props&mir.SameSize != 0, op == mir.Copy:
		return x.Bits() == y.Bits()
	case sig.Props&mir.Pieces != 0:
		return x.Bits() == y.Bits()*len(s.Operands)
	case sig.Props&mir.Widens != 0: // a template may leave some of its widths as they are
		return x.Lanes() == y.Lanes() && x.Bits() >= y.Bits()
	case sig.Props&mir.Narrows != 0:
		return x.Lanes() == y.Lanes() && x.Bits() <= y.Bits()
	case op == mir.GExtractVectorElt, isReduction(sig):
		return x == y.Elem()
	case op == mir.GInsertVectorElt, op == mir.GSplatVector:
		return x.Elem() == y
	case op == mir.GExtractSubvector:
		return x.Elem() == y.Elem() && x.Bits() <= y.Bits()
	case op == mir.GInsertSubvector:
		return x.Elem() == y.Elem() && x.Bits() >= y.Bits()
	case op == mir.GExtract:
		return x.Bits() <= y.Bits()
	case op == mir.GInsert:
		return x.Bits() >= y.Bits()
	case op == mir.GSignBits:
		return x.Bits() >= y.Lanes()
	case op == mir.GSelect, sig.Props&mir.Shift != 0: // a scalar serves every lane
		return !y.IsVector() || x.Lanes() == y.Lanes()
	}
	return x.Lanes() == y.Lanes()
}
