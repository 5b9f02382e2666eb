package symbolic

import "github.com/tblgen/tblgen/internal/semantics"

// Mask is a shuffle's mask.
type Mask struct{}

func (v *Evaluator) ofMask(name string, _ *Mask, _ []value) value {
	semantics.Refuse("the function %s has no meaning as a term", name)
	return value{}
}
