package globalisel

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/specimen"
)

// survey finds out at which widths a target's rules select an opcode, by showing the table specimens. It remembers
// the answers while the features stay the same.
type survey struct {
	*Selector
	cpu      mir.FeatureSet
	widths   []int // 1, and the powers of two from 8 to the widest class
	selected map[shape]bool
	near     map[question][2]int
	specimen mir.Function
}

// shape is an opcode with the types x, y and z of its signature, which are 0 where it has none.
type shape struct {
	op    mir.Opcode
	types [mir.PointerVar]mir.Type
}

type question struct {
	shape
	typeVar uint8
}

func shapeOf(f *mir.Function, id mir.InstrID) shape {
	in := &f.Instrs[id]
	s, sig := shape{op: in.Op}, f.Machine.Signature(in.Op)
	for i, o := range f.Ops(id) {
		var p mir.Param
		if defs := int(in.NumDefs); i < defs {
			p = sig.Result(i)
		} else if p, _ = sig.Param(i - defs); i-defs >= len(sig.Params) {
			break
		}
		if p.Kind == mir.KindReg && p.Var != mir.PointerVar {
			s.types[p.Var] = f.Regs[o.Reg()].Type
		}
	}
	return s
}

// use sets the features, and reports whether they have changed.
func (v *survey) use(features mir.FeatureSet) bool {
	if v.selected != nil && v.cpu == features {
		return false
	}
	v.cpu, v.selected, v.near, v.widths = features, map[shape]bool{}, map[question][2]int{}, []int{1}
	for _, class := range v.mach.Classes[1:] {
		for bits := 8; bits <= class.Bits; bits *= 2 {
			v.widths = append(v.widths, bits)
		}
	}
	slices.Sort(v.widths)
	v.widths = slices.Compact(v.widths)
	return true
}

func (v *survey) selects(s shape) bool {
	answer, known := v.selected[s]
	if !known {
		id := specimen.Specimen{Op: s.op, Types: s.types}.Build(&v.specimen, v.mach, v.cpu)
		answer = id != 0 && v.begin(&v.specimen) == nil && v.acceptLegal(id) != 0
		v.selected[s] = answer
	}
	return answer
}

// selectsAt reports whether the rules select an opcode whose first type is t, with some choice of the others.
func (v *survey) selectsAt(op mir.Opcode, t mir.Type) bool {
	return v.selectsSome(shape{op: op, types: [3]mir.Type{t}})
}

// selectsSome is selects for a shape in which a type that the signature has can be 0, to stand for any.
func (v *survey) selectsSome(s shape) bool {
	if answer, known := v.selected[s]; known {
		return answer
	}
	sig := v.mach.Signature(s.op)
	for _, p := range slices.Concat(sig.Results, sig.Params) {
		if p.Kind == mir.KindReg && p.Var != mir.PointerVar && s.types[p.Var] == 0 {
			v.selected[s] = slices.ContainsFunc(v.widths, func(bits int) bool {
				one := s
				one.types[p.Var] = mir.Scalar(bits)
				return v.selectsSome(one)
			})
			return v.selected[s]
		}
	}
	return v.selects(s)
}

// widest returns the greatest width at which the rules add, or else that of a pointer.
func (v *survey) widest() int {
	_, bits := v.nearest(shape{op: mir.GAdd, types: [3]mir.Type{mir.MaxBits}}, 0)
	return cmp.Or(bits, v.mach.PointerBits)
}

// nearest returns the widths next above and below that of one type at which the rules select an instruction, or 0.
// Both are 0 if they select its own, since the trouble then lies elsewhere. Where no width would do with the other
// types as they are, those count as open; where the opcode has no rule at all, add stands in for it.
func (v *survey) nearest(s shape, typeVar uint8) (wider, narrower int) {
	q := question{s, typeVar}
	if near, known := v.near[q]; known {
		return near[0], near[1]
	}
	now := s.types[typeVar].Bits()
	for _, try := range []question{q, {shape{op: s.op}, typeVar}, {shape{op: mir.GAdd}, 0}} {
		for _, bits := range v.widths {
			if try.types[try.typeVar] = mir.Scalar(bits); !v.selectsSome(try.shape) {
				continue
			}
			if bits < now && bits > 1 {
				narrower = bits
			} else if bits >= now && wider == 0 {
				wider = bits
			}
		}
		if wider+narrower != 0 {
			break
		}
	}
	if wider == now {
		wider, narrower = 0, 0
	}
	v.near[q] = [2]int{wider, narrower}
	return wider, narrower
}
