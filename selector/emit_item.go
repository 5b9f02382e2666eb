package selector

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// itemKind is a set of the kinds of operand that emit can make.
type itemKind uint16

const (
	regItem itemKind = 1 << iota
	physItem
	flagsItem
	immItem
	enumItem
	blockItem
	globalItem
	frameItem
	poolItem
	floatItem
	otherItem
)

var itemKinds = map[mir.Kind]itemKind{
	mir.KindImm: immItem, mir.KindConst: immItem, mir.KindBlock: blockItem, mir.KindGlobal: globalItem,
	mir.KindFrame: frameItem, mir.KindPool: poolItem, mir.KindFloat: floatItem, mir.KindMask: otherItem,
}

func (k itemKind) String() string {
	var words []string
	for i, name := range []string{
		"a value in a register", "a physical register", "flags", "an immediate", "a value of an enum", "a block", "a global",
		"a stack object", "a constant-pool entry", "a floating-point constant", "an operand that no instruction takes",
	} {
		if k>>i&1 != 0 {
			words = append(words, name)
		}
	}
	return strings.Join(words, " or ")
}

// item is an operand that the actions have pushed.
type item struct {
	kind    itemKind
	pos     diag.Pos
	name    string
	v       *value   // the matched value that it is
	sources []*value // the matched values that it was made from
	own     bool     // it names memory that the rule itself brought in
	linked  bool     // it is a relocation of a global: a number that the linker fills in
	trusted bool     // it comes from a called fragment, whose alternatives were checked

	class mir.ClassID // of a register
	home  home        // of the result of a generic instruction

	expr *typed.Expr // of a computed immediate
	imm  *model.Immediate

	enum  *model.Enum
	reads []string // the flags that its possible values test

	flags  mir.PhysReg
	stated []string
	writes int // emitState.writes[flags] when they were made
}
