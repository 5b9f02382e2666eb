package selector

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/typed"
)

// shapeOf returns what is settled about a shuffle, from its result and an input.
func shapeOf(result, input *value) typed.Shape {
	lanes := func(v *value) int {
		if t := v.width.root().typ; t.IsVector() {
			return t.Lanes()
		}
		return 0
	}
	s := typed.Shape{Lanes: lanes(result), Bits: result.width.known(), InputLanes: lanes(input), InputBits: input.width.known()}
	if s.InputLanes == 0 && s.Bits != 0 {
		s.InputLanes = s.Lanes * s.InputBits / s.Bits
	}
	return s
}

// shapeAround returns the shape of the shuffle that has a mask as its operand.
func (e *elaborator) shapeAround(mask *value) typed.Shape {
	for _, v := range e.values {
		if v.node != nil && v.node == mask.user && v.width != nil {
			return shapeOf(v, v.node.operands[0])
		}
	}
	return typed.Shape{}
}

func (e *elaborator) shapes() typed.Shapes {
	return func(ref table.Ref) typed.Shape {
		for _, v := range e.values {
			if v.kind == mir.KindMask && v.imm == ref {
				return e.shapeAround(v)
			}
		}
		return typed.Shape{}
	}
}

// checkMaskUse checks the lists in a rule's own condition. A fragment's may be meant for rules of other types.
func (e *elaborator) checkMaskUse(c condition, bound *typed.Expr) {
	if c.src == nil || c.of != "" {
		return
	}
	if why := e.shapes().Misuse(bound); why != "" {
		refuseMask(c.src.Pos(), why)
	}
}

// checkDescribedMasks checks the masks in the does of an instruction, given the values of its let.
func (e *elaborator) checkDescribedMasks(lets map[string]*typed.Expr) {
	for _, v := range e.values {
		if x := lets[v.name]; x != nil && v.kind == mir.KindMask {
			refuseMask(v.pos, e.shapes().Misfit(x, e.shapeAround(v), true))
		}
	}
}

func refuseMask(at diag.Pos, why string) {
	if why != "" {
		diag.Fail(at, "%s", why)
	}
}
