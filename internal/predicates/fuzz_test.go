package predicates_test

import (
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

// FuzzParse wants a condition refused with a position, or else its table checks to agree with its closure.
func FuzzParse(f *testing.F) {
	f.Add("isPow2(a) && !(b == 8 || c % 3 > 1) && a in -3..127", int64(4))
	f.Add("(a < 0 ? log2(-b) : bitshl(c, 2) + 0x10) not in [1, 2] and isUInt(b, 7)", int64(-1))
	f.Add("0 <= a < bits(b) / 2.5 || isInt(max(c, 9223372036854775807), 12)", int64(0))
	f.Add("all(map(0..3, # * a), # != b) && len([a, b]) == 2", int64(3))
	env := predicates.Env{Vars: map[string]predicates.Var{}}
	for i, name := range []string{"a", "b", "c"} {
		env.Vars[name] = predicates.Var{InReg: true, Reg: bytecode.At(0, 2*i), Kind: mir.KindConst, Imm: bytecode.At(0, 2*i+1)}
	}
	f.Fuzz(func(t *testing.T, text string, value int64) {
		src, err := predicates.Parse(diag.NewText("where", text))
		if err == nil {
			e, fault := env.Condition(src)
			m := match([3]int64{int64(int8(value)), int64(int32(value)), value})
			if err = fault; err == nil && holds(e, m) != checksHold(e, m) {
				t.Fatalf("the closure gives %t, and the checks do not", holds(e, m))
			}
		}
		if err != nil && err.Pos.File == nil {
			t.Fatalf("this has no position: %v", err)
		}
	})
}
