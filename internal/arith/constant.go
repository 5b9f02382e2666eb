package arith

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (e *instr) constant() Status {
	switch o := &e.args[0]; {
	case o.Kind == mir.KindConst, o.Kind == mir.KindFloat && isFloat(e.w):
		return e.give(number(o.Imm), false)
	case o.Kind == mir.KindWideConst:
		text := e.f.Strings[o.Index]
		if n, ok := new(big.Int).SetString(text[strings.LastIndexAny(text, " \t")+1:], 10); ok {
			low := new(big.Int).SetUint64(math.MaxUint64)
			lo := new(big.Int).And(n, low).Uint64()
			return e.give(word{lo, n.And(n.Rsh(n, 64), low).Uint64()}, false)
		}
	}
	return Unsupported
}

// Constant returns the opcode and the operand that make v, which is not poison, in a register of type t: a
// G_FCONSTANT if float is set and t is s32 or s64, and otherwise a G_CONSTANT.
func Constant(f *mir.Function, t mir.Type, v Value, float bool) (mir.Opcode, mir.Operand) {
	w := min(t.Bits(), maxBits)
	x := word{v.Lo, v.Hi}.trunc(w)
	if float && (t == mir.S32 || t == mir.S64) {
		name, raw := "double", x.lo
		if t == mir.S32 { // LLVM writes a float as the double of the same value
			name, raw = "float", math.Float64bits(toFloat(x.lo, w))
			if isNaN(x.lo, w) { // the conversion may have changed it
				raw = x.lo>>31<<63 | 0x7ff<<52 | x.lo&(1<<23-1)<<29
			}
		}
		return mir.GFconstant, mir.Operand{Kind: mir.KindFloat, Index: f.AddString(fmt.Sprintf("%s 0x%016X", name, raw)), Imm: int64(x.lo)}
	}
	if x = x.sext(w); x == x.sext(64) {
		return mir.GConstant, mir.Const(t.Bits(), int64(x.lo))
	}
	n := big.NewInt(int64(x.hi))
	n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(x.lo))
	return mir.GConstant, mir.Operand{Kind: mir.KindWideConst, Index: f.AddString(fmt.Sprintf("i%d %s", t.Bits(), n))}
}
