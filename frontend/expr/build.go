package expr

import "github.com/tblgen/tblgen/globalisel/mir"

// Build appends a tree to the current block of b, given a register for each Param.
func Build(b *mir.Builder, tree *Node, params []mir.Reg, o Options) ([]mir.Reg, error) {
	return nil, &Error{noPos, "Build is not written yet"}
}
