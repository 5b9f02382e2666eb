package instance

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/semantics"
	"github.com/tblgen/tblgen/internal/symbolic"
	"github.com/tblgen/tblgen/internal/term"
)

// mask returns the placeholder for the mask v of a shuffle, and gives that its entries.
func (in *Instance) mask(n *node, v *value, name string) mir.Operand {
	types := n.types()
	var entries []*term.Term
	for i := range types[0].Lanes() {
		e := in.Var(fmt.Sprintf("%s[%d]", name, i), semantics.MaskBits)
		in.Assume(in.And(in.Sle(in.Like(e, mir.UndefinedLane), e), in.Slt(e, in.Like(e, int64(2*types[1].Lanes())))))
		entries = append(entries, e)
	}
	in.operands[v] = semantics.Operand{Mask: entries}
	return in.Func.NewMask(make([]int32, len(entries))...)
}

// maskAt returns a matched mask as conditions see it.
func (in *Instance) maskAt(uint8, table.Ref) *symbolic.Mask {
	semantics.Refuse("it has a condition on a mask")
	return nil
}
