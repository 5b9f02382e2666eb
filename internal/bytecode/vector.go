package bytecode

import "github.com/tblgen/tblgen/globalisel/mir"

// TakesParts reports whether the registers that an opcode reads have the lanes of its result, in any number. Generic
// casts them so.
func TakesParts(op mir.Opcode) bool {
	return op == mir.GShuffleVector || op == mir.GConcatVectors || op == mir.GUnmergeValues || op == mir.GExtractSubvector || op == mir.GInsertSubvector
}
