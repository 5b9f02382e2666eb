package x86_test

import (
	"fmt"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

var floatOps = map[string]string{"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}

func long(p *probe, i int64) string { return p.Load("s80", p.At(64+16*i)) }

func (su *suite) floats(w int, avx512 bool) {
	t, other := s(w), 96-w
	setup := fmt.Sprintf("__auto_type f = F%d(a); __auto_type g = F%[1]d(b);", w)
	add := func(name, c string, build func(p *probe) string) *probe {
		p := su.Add(name, w, fmt.Sprintf("%s r = B%d(%s)", setup, w, c), func(p *probe) { p.Ret(build(p)) })
		p.Canon = fmt.Sprint("nan", w)
		return p
	}
	each(floatOps, func(op, c string) {
		add(op, "f "+c+" g", func(p *probe) string { return p.Op(op, t, p.Arg("a", w), p.Arg("b", w)) })
		add(op+"-memory", "f "+c+" g", func(p *probe) string { return p.Op(op, t, p.Arg("a", w), p.Load(t, pointer)) })
	})
	each(map[string]string{"fneg": "-f", "fabs": "fabs(f)", "fsqrt": "sqrt(f)"}, func(op, c string) {
		add(op, c, func(p *probe) string { return p.Op(op, t, p.Arg("a", w)) })
	})
	add("flip-sign", "-f", func(p *probe) string {
		return p.InBank("vecr", p.Op("xor", t, p.InBank("vecr", p.Arg("a", w)), p.Constant(w, -1<<(w-1))))
	})
	add("clear-sign", "fabs(f)", func(p *probe) string {
		return p.InBank("vecr", p.Op("and", t, p.InBank("vecr", p.Arg("a", w)), p.Constant(w, 1<<(w-1)-1)))
	})
	add("select", "c & 1 ? f : g", func(p *probe) string {
		return p.InBank("vecr", p.Op("select", t, p.Arg("c", 1), p.InBank("vecr", p.Arg("a", w)), p.InBank("vecr", p.Arg("b", w))))
	})
	for _, n := range []string{"0.0", "-0.0", "1.5"} {
		add("constant"+n, n, func(p *probe) string { return p.Op("fconstant", t, map[int]string{32: "float ", 64: "double "}[w]+n) })
	}
	add("convert", fmt.Sprintf("F%d(a)", other), func(p *probe) string {
		return p.Op(map[int]string{32: "fptrunc", 64: "fpext"}[w], t, p.Arg("a", other))
	})
	add("from-long", "LONG(0)", func(p *probe) string { return p.Op("fptrunc", t, long(p, 0)) })
	add("bitcast", "f", func(p *probe) string {
		return p.Op("bitcast", t, p.Op("bitcast", fmt.Sprintf("<2 x s%d>", w/2), p.Arg("a", w)))
	})
	su.Add("move", w, "m[1] = *m", func(p *probe) { p.Store(p.InBank("vecr", p.InBank("vecr", p.Load(t, pointer))), p.At(int64(w/8))) })
	notNaN := fmt.Sprintf("!isnan(F%d(a)) && !isnan(F%[1]d(b))", w)
	su.Add("to-long", w, setup+"LONG(0) = f; LONG(1) = g", func(p *probe) {
		p.Store(p.Op("fpext", "s80", p.Arg("a", w)), p.At(64))
		p.Store(p.Op("fpext", "s80", p.Load(t, pointer)), p.At(80))
	}).Assume = notNaN
	su.Add("store-from-long", w, fmt.Sprintf("*m = B%d(LONG(0))", w), func(p *probe) { p.Store(p.Op("fptrunc", t, long(p, 0)), pointer) })
	for _, n := range []int{32, 64} {
		each(map[string]string{"s": "fabs(F%d(a)) < 2e9", "u": "F%d(a) >= 0 && F%[1]d(a) < 4e9"}, func(sign, defined string) {
			if sign == "u" && !avx512 {
				return
			}
			add(fmt.Sprint(sign, "itofp", n), fmt.Sprint("(", sign, n, ")a"), func(p *probe) string { return p.Op(sign+"itofp", t, p.Arg("a", n)) })
			su.Add(fmt.Sprint("fpto", sign, n), n, fmt.Sprint(setup, "r = (U)(", sign, n, ")f"), func(p *probe) {
				p.Ret(p.Op("fpto"+sign+"i", s(n), p.Arg("a", w)))
			}).Assume = fmt.Sprintf(defined, w)
		})
	}
}

func (su *suite) floatComparisons() {
	n := 0
	for _, format := range []struct {
		name, f, g string
		build      func(p *probe) (string, string)
	}{
		{"half", "F16(a)", "F16(b)", func(p *probe) (string, string) { return p.Arg("a", 16), p.Arg("b", 16) }},
		{"float", "F32(a)", "F32(b)", func(p *probe) (string, string) { return p.Arg("a", 32), p.Arg("b", 32) }},
		{"double", "F64(a)", "F64(b)", func(p *probe) (string, string) { return p.Arg("a", 64), p.Arg("b", 64) }},
		{"float-memory", "F32(a)", "F32(b)", func(p *probe) (string, string) { return p.Arg("a", 32), p.Load("s32", pointer) }},
		{"double-memory", "F64(a)", "F64(b)", func(p *probe) (string, string) { return p.Arg("a", 64), p.Load("s64", pointer) }},
		{"long", "LONG(0)", "LONG(1)", func(p *probe) (string, string) { return long(p, 0), long(p, 1) }},
		{"quad", "QUAD(0)", "QUAD(1)", func(p *probe) (string, string) { return p.Load("s128", p.At(128)), p.Load("s128", p.At(144)) }},
	} {
		each(targettest.FloatPredicates, func(pred, c string) {
			n++
			for i, use := range uses {
				if everyUse := pred == "oeq" || pred == "une"; !everyUse && i != n%len(uses) && (i > 1 || len(c) > 1) {
					continue
				}
				su.Add(fmt.Sprint("fcmp-", format.name, "-", pred, i), 64, fmt.Sprintf("__auto_type f = %s; __auto_type g = %s; r = %s", format.f, format.g, c), func(p *probe) {
					x, y := format.build(p)
					use(p, func(typ string) string { return p.Op("fcmp", typ, "floatpred("+pred+")", x, y) })
				})
			}
		})
	}
}

func (su *suite) longDoubles() {
	add := func(name, c string, build func(p *probe) string) *probe {
		return su.Add("long-"+name, 64, "LONG(2) = "+c, func(p *probe) { p.Store(build(p), p.At(96)) })
	}
	each(floatOps, func(op, c string) {
		add(op, "LONG(0) "+c+" LONG(1)", func(p *probe) string { return p.Op(op, "s80", long(p, 0), long(p, 1)) })
	})
	each(map[string]string{"fneg": "-", "fabs": "fabsl", "fsqrt": "sqrtl"}, func(op, c string) {
		add(op, c+"(LONG(0))", func(p *probe) string { return p.Op(op, "s80", long(p, 0)) }).Assume = map[bool]string{true: "F64(a) >= 0", false: "1"}[op == "fsqrt"]
	})
	each(map[string]string{"0": "00000000000000000000", "-0.0": "80000000000000000000", "1": "3FFF8000000000000000", "0x1.0000000000000002p0L": "3FFF8000000000000001"}, func(c, bits string) {
		add("constant"+c, c, func(p *probe) string { return p.Op("fconstant", "s80", "x86_fp80 0xK"+bits) })
	})
	add("select", "c & 1 ? LONG(0) : LONG(1)", func(p *probe) string { return p.Op("select", "s80", p.Arg("c", 1), long(p, 0), long(p, 1)) })
	add("undefined", "LONG(0)", func(p *probe) string {
		p.Store(p.Op("implicit_def", "s80"), p.At(96))
		return long(p, 0)
	})
	add("through-128", "LONG(0)", func(p *probe) string { return p.Op("trunc", "s80", p.Op("anyext", "s128", long(p, 0))) })
	for _, w := range widths[1:] {
		t, c := s(w), fmt.Sprintf("(s%d)b", w)
		add("sitofp"+t, c, func(p *probe) string { return p.Op("sitofp", "s80", p.Arg("b", w)) })
		add("sitofp-memory"+t, c, func(p *probe) string { return p.Op("sitofp", "s80", p.Load(t, pointer)) })
		add("fild"+t, c, func(p *probe) string { return p.Op("fild", "s80", pointer, ":: (load ("+t+"))") })
		su.Add("long-fptosi", w, "r = (U)(S)LONG(0); m[0] = m[1] = r", func(p *probe) {
			p.Multi("fist", nil, long(p, 0), pointer, ":: (store ("+t+"))")
			p.Store(p.Op("fptosi", t, long(p, 0)), p.At(int64(w/8)))
			p.Ret(p.Op("fptosi", t, long(p, 0)))
		}).Assume = "fabs(F64(a)) < 30000"
	}
	su.Add("control-words", 32, "m[0] = m[0] & ~0xffff | 0x37f; r = 0x1f80 >> 6; m[1] = 0", func(p *probe) {
		p.Multi("fnstcw16", nil, pointer, ":: (store (s16))")
		p.Multi("fldcw16", nil, pointer, ":: (load (s16))")
		p.Multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.x86.sse.stmxcsr)", p.At(4), ":: (store (s32))")
		p.Multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.x86.sse.ldmxcsr)", p.At(4), ":: (load (s32))")
		control := p.Op("lshr", "s32", p.Load("s32", p.At(4)), p.Constant(8, 6))
		p.Store(p.Constant(32, 0), p.At(4))
		p.Ret(control)
	})
}

// vectors moves whole vectors of every width. One that is wider than the CPU's registers goes in parts.
func (su *suite) vectors(widest int) {
	su.Add("bitcast-in-gpr", 64, "r = a", func(p *probe) { p.Ret(p.Op("bitcast", "s64", p.Op("bitcast", "s64", p.Arg("a", 64)))) })
	for _, w := range []int{32, 64, 128, 256, 512} {
		t := fmt.Sprintf("<%d x s16>", w/16)
		for _, align := range []int{1, w / 8} {
			su.Add(fmt.Sprint("vector", w, "-align", align), 8, fmt.Sprintf("memcpy(m + 192 - %d, m + %[1]d, %d)", align%2, w/8), func(p *probe) {
				v := p.Op("load", t, p.At(int64(align%2)), fmt.Sprintf(":: (load (%s), align %d)", t, align))
				if v = p.Op("freeze", t, v); w <= widest {
					v = p.Op("bitcast", t, p.Op("bitcast", fmt.Sprintf("<%d x s8>", w/8), v))
				}
				p.Multi("store", nil, v, p.At(int64(192-align%2)), fmt.Sprintf(":: (store (%s), align %d)", t, align))
			})
		}
	}
	t := "<4 x s32>"
	each(map[string]string{"and": "&=", "or": "|=", "xor": "^="}, func(op, c string) {
		su.Add("vector-"+op, 64, "m[0] "+c+" m[16], m[1] "+c+" m[17]", func(p *probe) { p.Store(p.Op(op, t, p.Load(t, pointer), p.Load(t, p.At(128))), pointer) })
	})
	su.Add("vector-select", 64, "if (c & 1) m[0] = m[16], m[1] = m[17]", func(p *probe) {
		p.Store(p.Op("bitcast", "<2 x s64>", p.Op("select", t, p.Arg("c", 1), p.Load(t, p.At(128)), p.Load(t, pointer))), pointer)
	})
	for w := 256; w <= widest; w *= 2 {
		t := fmt.Sprintf("<%d x s32>", w/32)
		su.Add(fmt.Sprint("vector-select", w), 64, fmt.Sprintf("if (c & 1) memcpy(m, m + 16, %d)", w/8), func(p *probe) {
			access := func(kind string) string { return fmt.Sprintf(":: (%s (%s), align 1)", kind, t) }
			chosen := p.Op("select", t, p.Arg("c", 1), p.Op("load", t, p.At(128), access("load")), p.Op("load", t, pointer, access("load")))
			p.Multi("store", nil, chosen, pointer, access("store"))
		})
	}
	for _, w := range widths[1:] {
		su.Add("scalar-in-vector", w, "r = x", func(p *probe) { p.Ret(p.Op("trunc", s(w), p.Op("anyext", "s128", p.InBank("vecr", p.Arg("a", w))))) })
	}
	su.Add("pool-entries-with-equal-bits", 64, "m[0] = m[1] = 1ull << 63, m[2] = a ^ m[0], m[3] = B64(2.5)", func(p *probe) {
		p.Store(p.Op("fconstant", "s64", "double 2.5"), p.At(24)) // selection goes backwards, so this entry is the last
		p.Store(p.Op("fconstant", "s64", "double -0.0"), pointer)
		p.Store(p.Op("fconstant", "s64", "double 0x8000000000000000"), p.At(8))
		p.Store(p.Op("fneg", "s64", p.Arg("a", 64)), p.At(16))
	})
	su.Add("half-constant", 64, "r = 0x3e00", func(p *probe) { p.Ret(p.Op("fconstant", "s16", "half 0xH3E00")) })
	su.Add("quad-constant", 64, "QUAD(0) = 1.5", func(p *probe) {
		p.Store(p.Op("fconstant", "s128", "fp128 0xL00000000000000003FFF800000000000"), p.At(128))
	})
	su.Add("phis", 64, "r = c & 1 ? B64(F64(a) + 1) : b", func(p *probe) {
		p.Line("G_BRCOND ", p.Arg("c", 1), ", %bb.1\n    G_BR %bb.2\n  bb.1:")
		sum := p.Op("fadd", "s64", p.Arg("a", 64), p.Op("fconstant", "s64", "double 1.0"))
		p.Line("bb.2:")
		p.Ret(p.Op("phi", "s64", sum, "%bb.1", p.Arg("b", 64), "%bb.0"))
	})
}
