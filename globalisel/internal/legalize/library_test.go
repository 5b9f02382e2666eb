package legalize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// prototypes shows the calls in f as "s32 name(float s64, 5)", with constants by their values.
func prototypes(p *Pass) string {
	var all []string
	f := p.f
	each(f, func(id mir.InstrID) {
		if f.Instrs[id].Op != mir.GCall {
			return
		}
		ops, results := f.Ops(id), int(f.Instrs[id].NumDefs)
		var values []string
		for _, o := range ops {
			if o.Kind != mir.KindReg {
				continue
			}
			flags := f.Args[int(f.Calls[ops[results].Imm].First)+len(values)].Flags
			text := map[mir.ArgFlags]string{mir.FloatArg: "float ", mir.SignExtended: "signed ", mir.ZeroExtended: "unsigned "}[flags] + p.typeOf(o.Reg()).String()
			if c, ok := p.constant(o.Reg()); ok {
				text = fmt.Sprint(c)
			} else if _, op := p.def(o.Reg()); op == mir.GFrameIndex {
				text = "slot"
			}
			values = append(values, text)
		}
		name := f.Symbols[ops[results+1].Index].Name[1:]
		all = append(all, strings.Join(append(values[:results:results], name), " ")+"("+strings.Join(values[results:], ", ")+")")
	})
	return strings.Join(all, "; ")
}

// The calls that the built-in targets make are also run, by package compile.
func TestLibraryPrototypes(t *testing.T) {
	const operands = "%byte:_(s8) = G_TRUNC %a\n%wide:_(s128) = G_MERGE_VALUES %a, %b\n"
	for _, c := range [][3]string{
		{"fmod", "%r:_(s64) = G_FREM %a, %b", "float s64 fmod(float s64, float s64)"},
		{"__floatsidf", "%r:_(s64) = G_SITOFP %byte", "float s64 __floatsidf(signed s8)"},
		{"__floatunsidf", "%r:_(s64) = G_UITOFP %byte", "float s64 __floatunsidf(unsigned s8)"},
		{"__ashlti3", "%r:_(s128) = G_SHL %wide, %wide", "s128 __ashlti3(s128, s32)"},
		{"__popcountti2", "%r:_(s128) = G_CTPOP %wide", "s32 __popcountti2(s128)"},
		{"__udivmodti4", "%r:_(s128), %s:_(s128) = G_UDIVREM %wide, %wide", "s128 __udivmodti4(s128, s128, slot)"},
		{"__muloti4", "%r:_(s128), %s:_(s1) = G_SMULO %wide, %wide", "s128 __muloti4(s128, s128, slot)"},
		{"ldexp", "%r:_(s64) = G_FLDEXP %a, %b", "float s64 ldexp(float s64, s32)"},
		{"frexp", "%r:_(s64), %s:_(s64) = G_FFREXP %a", "float s64 frexp(float s64, slot)"},
		{"sincos", "%r:_(s64), %s:_(s64) = G_FSINCOS %a", "sincos(float s64, slot, slot)"},
		{"lround", "%r:_(s32) = G_LROUND %a", "s64 lround(float s64)"},
		{"memset", "G_MEMSET %out, %byte, %byte, 0 :: (store (s8))", "memset(p0, s32, s64)"},
		{"__lttf2", "%r:_(s1) = G_FCMP floatpred(ugt), %wide, %wide", "s32 __letf2(float s128, float s128)"},
		{"__ltdf2", "%r:_(s1) = G_FCMP floatpred(one), %a, %b", "s32 __unorddf2(float s64, float s64); s32 __nedf2(float s64, float s64)"},
		{"__ltdf2", "%r:_(s1) = G_FCMP floatpred(true), %a, %b", ""},
		{"__atomic_load_16", "%r:_(s128) = G_LOAD %out :: (load acquire (s128))", "s128 __atomic_load_16(p0, 2)"},
		{"__atomic_load", "%r:_(s128) = G_LOAD %out :: (load monotonic (s128))", "__atomic_load(16, p0, slot, 0)"},
		{"__atomic_store", "G_STORE %a, %out :: (store release (s64))", "__atomic_store(8, p0, slot, 3)"},
		{"__atomic_exchange", "%r:_(s64) = G_ATOMICRMW_XCHG %out, %a :: (load store seq_cst (s64))", "__atomic_exchange(8, p0, slot, slot, 5)"},
		{"__atomic_fetch_or_1", "%r:_(s64) = G_ATOMICRMW_OR %out, %a :: (load store acq_rel (s8))", "s8 __atomic_fetch_or_1(p0, unsigned s8, 4)"},
		{"__atomic_compare_exchange_8", "%r:_(s64) = G_ATOMIC_CMPXCHG %out, %a, %b :: (load store release acquire (s64))", "s8 __atomic_compare_exchange_8(p0, slot, s64, 4, 2)"},
		{"__atomic_compare_exchange", "%r:_(s64) = G_ATOMIC_CMPXCHG %out, %a, %b :: (load store seq_cst monotonic (s64))", "s8 __atomic_compare_exchange(8, p0, slot, slot, 5, 0)"},
	} {
		var p Pass
		f := parse(t, operands+c[1])
		id := f.Instrs[f.Blocks[f.Entry].Last].Prev
		p.reset(f, bytewise)
		if reason := p.act(id, &Action{Kind: Library, Name: c[0]}); reason != "" {
			t.Errorf("%s: %s", c[1], reason)
		} else if err := new(mir.Verifier).Verify(f); err != nil {
			t.Errorf("%s: %v", c[1], err)
		} else if got := prototypes(&p); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[1], got, c[2])
		}
	}
}
