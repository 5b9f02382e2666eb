package expand

import (
	"github.com/tblgen/tblgen/globalisel/internal/divide"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// division expands a division or a remainder by a constant. It works in whole words, so that a value of half a word
// needs only a plain multiplication.
func (e *expansion) division() bool {
	width := e.typeOf(e.reg(0)).Bits()
	divisor, known := cursor.ConstantOf(e.F, e.reg(2))
	if !known || divisor == 0 || width > e.word.Bits() || e.word.Bits() > 64 || !e.multiplies() {
		return false
	}
	extend := mir.GZext
	if e.op == mir.GSdiv || e.op == mir.GSrem {
		extend = mir.GSext
	}
	exact := e.F.Instrs[e.id].Flags&mir.FlagNamed("exact") != 0
	d := divide.Division{Op: e.op, Exact: exact, X: e.Resize(extend, e.word, e.reg(1)), Width: width, Divisor: divisor}
	e.define(0, d.Emit(&e.Cursor, e.Constant))
	return true
}

func (e *expansion) multiplies() bool {
	return e.legal(mir.GMul, e.word) && e.legal(mir.GUmulh, e.word) && e.legal(mir.GSmulh, e.word)
}
