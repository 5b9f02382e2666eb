package arith

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

func (e *instr) constant() Status {
	switch o := &e.args[0]; {
	case o.Kind == mir.KindConst, o.Kind == mir.KindFloat && bv.IsHostFloat(e.w):
		e.out[0] = valueOf(bv.FromWords(e.w, uint64(o.Imm), uint64(o.Imm>>63)))
		return OK
	case o.Kind == mir.KindWideConst:
		text := e.f.Strings[o.Index]
		if n, ok := new(big.Int).SetString(text[strings.LastIndexAny(text, " \t")+1:], 10); ok {
			e.out[0] = valueOf(bv.Big(e.w, n))
			return OK
		}
	}
	return Unsupported
}

// Constant returns the opcode and the operand that make v, which is not poison, in a register of type t: a
// G_FCONSTANT if float is set and t is s32 or s64, and otherwise a G_CONSTANT.
func Constant(f *mir.Function, t mir.Type, v Value, float bool) (mir.Opcode, mir.Operand) {
	x := v.Bits(min(t.Bits(), maxBits))
	if float && (t == mir.S32 || t == mir.S64) {
		bits := x.Uint64()
		name, raw := "double", bits
		if t == mir.S32 { // LLVM writes a float as the double of the same value
			name, raw = "float", math.Float64bits(x.Float())
			if v.IsNaN(32) { // the conversion may have changed it
				raw = bits>>31<<63 | 0x7ff<<52 | bits&(1<<23-1)<<29
			}
		}
		return mir.GFconstant, mir.Operand{Kind: mir.KindFloat, Index: f.AddString(fmt.Sprintf("%s 0x%016X", name, raw)), Imm: int64(bits)}
	}
	if n, ok := x.Int64(); ok {
		return mir.GConstant, mir.Const(t.Bits(), n)
	}
	return mir.GConstant, mir.Operand{Kind: mir.KindWideConst, Index: f.AddString(fmt.Sprintf("i%d %s", t.Bits(), x.Signed()))}
}
