package compiled

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Intrinsics has the intrinsics that a target declares, by name.
type Intrinsics map[string]*Intrinsic

// Takes reports whether a call can have some types, in which that of an immediate is 0. Any can, unless the intrinsic is declared.
func (all Intrinsics) Takes(name string, results, operands []mir.Type) bool {
	in := all[name]
	if in == nil {
		return true
	}
	alike := func(t, u mir.Type) bool { return t.Bits() == u.Bits() && t.Lanes() == u.Lanes() } // an integer stands for a pointer
	return (len(results) == 0 && in.Result == 0 || len(results) == 1 && alike(results[0], in.Result)) &&
		slices.EqualFunc(operands, in.Params, func(t mir.Type, p IntrinsicParam) bool {
			return p.Immediate && t == 0 || !p.Immediate && alike(t, p.Type)
		})
}

// Intrinsic is the meaning of an intrinsic, as generic instructions in a row. Its values are numbered: first the operands, and
// then the result of each step.
type Intrinsic struct {
	Name    string
	Effects bool
	Result  mir.Type // or 0
	Params  []IntrinsicParam
	Steps   []IntrinsicStep // none if it is known only by its name
	Gives   int             // the value that is its result
	ByLane  bool            // that value is one lane of it

	// Ordering, if it is not 0, is a value: the number of the ordering of its atomic update. Its loads then only name what that reads.
	Ordering int
}

// IntrinsicParam is an operand of an intrinsic. An immediate has 64 bits.
type IntrinsicParam struct {
	Type      mir.Type
	Immediate bool
	Only      *int64 // the one value for which the meaning holds, or nil
}

// IntrinsicStep is a generic instruction, or where Op is 0, a number or a word.
type IntrinsicStep struct {
	Op       mir.Opcode
	Type     mir.Type // or 0
	Operands []int
	Varies   bool // it is done anew for each lane of the intrinsic's result

	Numbers []int64 // one, or if it varies, one for each lane. At a vector type it is a splat.
	Pred    mir.Predicate
	Callee  string
}
