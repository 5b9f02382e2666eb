package x86_test

import "fmt"

var floatOps = map[string]string{"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}

var floatPredicates = map[string]string{
	"false": "0", "oeq": "f == g", "ogt": "f > g", "oge": "f >= g", "olt": "f < g", "ole": "f <= g", "one": "f < g || f > g", "ord": "f == f && g == g",
	"uno": "f != f || g != g", "ueq": "!(f < g || f > g)", "ugt": "!(f <= g)", "uge": "!(f < g)", "ult": "!(f >= g)", "ule": "!(f > g)", "une": "f != g", "true": "1",
}

func (p *probe) long(i int64) val { return p.load("s80", p.at(64+16*i)) }

// inVector gives a float that is in the vector bank, and has the bits that it had.
func (p *probe) inVector(v val) val {
	r := p.reg(v.typ)
	p.line("%s:vecr(%s) = COPY %s", r.name, r.typ, v)
	return r
}

func (su *suite) floats(w int, avx512 bool) {
	t, other := s(w), 96-w
	setup := fmt.Sprintf("__auto_type f = F%d(a); __auto_type g = F%[1]d(b);", w)
	add := func(name, c string, build func(p *probe) val) *probe {
		p := su.add(name, w, fmt.Sprintf("%s r = B%d(%s)", setup, w, c), func(p *probe) { p.ret(build(p)) })
		p.canon = fmt.Sprint("nan", w)
		return p
	}
	each(floatOps, func(op, c string) {
		add(op, "f "+c+" g", func(p *probe) val { return p.op(op, t, p.arg("a", w), p.arg("b", w)) })
		add(op+"-memory", "f "+c+" g", func(p *probe) val { return p.op(op, t, p.arg("a", w), p.load(t, pointer)) })
	})
	each(map[string]string{"fneg": "-f", "fabs": "fabs(f)", "fsqrt": "sqrt(f)"}, func(op, c string) {
		add(op, c, func(p *probe) val { return p.op(op, t, p.arg("a", w)) })
	})
	add("flip-sign", "-f", func(p *probe) val {
		return p.inVector(p.op("xor", t, p.inVector(p.arg("a", w)), p.constant(w, -1<<(w-1))))
	})
	add("clear-sign", "fabs(f)", func(p *probe) val {
		return p.inVector(p.op("and", t, p.inVector(p.arg("a", w)), p.constant(w, 1<<(w-1)-1)))
	})
	add("select", "c & 1 ? f : g", func(p *probe) val {
		return p.inVector(p.op("select", t, p.arg("c", 1), p.inVector(p.arg("a", w)), p.inVector(p.arg("b", w))))
	})
	for _, n := range []string{"0.0", "-0.0", "1.5"} {
		add("constant"+n, n, func(p *probe) val { return p.op("fconstant", t, map[int]string{32: "float ", 64: "double "}[w]+n) })
	}
	add("convert", fmt.Sprintf("F%d(a)", other), func(p *probe) val { return p.op(map[int]string{32: "fptrunc", 64: "fpext"}[w], t, p.arg("a", other)) })
	add("from-long", "LONG(0)", func(p *probe) val { return p.op("fptrunc", t, p.long(0)) })
	add("bitcast", "f", func(p *probe) val {
		return p.op("bitcast", t, p.op("bitcast", fmt.Sprintf("<2 x s%d>", w/2), p.arg("a", w)))
	})
	su.add("move", w, "m[1] = *m", func(p *probe) { p.store(p.inVector(p.inVector(p.load(t, pointer))), p.at(int64(w/8))) })
	notNaN := fmt.Sprintf("!isnan(F%d(a)) && !isnan(F%[1]d(b))", w)
	su.add("to-long", w, setup+"LONG(0) = f; LONG(1) = g", func(p *probe) {
		p.store(p.op("fpext", "s80", p.arg("a", w)), p.at(64))
		p.store(p.op("fpext", "s80", p.load(t, pointer)), p.at(80))
	}).assume = notNaN
	su.add("store-from-long", w, fmt.Sprintf("*m = B%d(LONG(0))", w), func(p *probe) { p.store(p.op("fptrunc", t, p.long(0)), pointer) })
	for _, n := range []int{32, 64} {
		each(map[string]string{"s": "fabs(F%d(a)) < 2e9", "u": "F%d(a) >= 0 && F%[1]d(a) < 4e9"}, func(sign, defined string) {
			if sign == "u" && !avx512 {
				return
			}
			add(fmt.Sprint(sign, "itofp", n), fmt.Sprint("(", sign, n, ")a"), func(p *probe) val { return p.op(sign+"itofp", t, p.arg("a", n)) })
			su.add(fmt.Sprint("fpto", sign, n), n, fmt.Sprint(setup, "r = (U)(", sign, n, ")f"), func(p *probe) {
				p.ret(p.op("fpto"+sign+"i", s(n), p.arg("a", w)))
			}).assume = fmt.Sprintf(defined, w)
		})
	}
}

func (su *suite) floatComparisons() {
	n := 0
	for _, format := range []struct {
		name, f, g string
		build      func(p *probe) (val, val)
	}{
		{"half", "F16(a)", "F16(b)", func(p *probe) (val, val) { return p.arg("a", 16), p.arg("b", 16) }},
		{"float", "F32(a)", "F32(b)", func(p *probe) (val, val) { return p.arg("a", 32), p.arg("b", 32) }},
		{"double", "F64(a)", "F64(b)", func(p *probe) (val, val) { return p.arg("a", 64), p.arg("b", 64) }},
		{"float-memory", "F32(a)", "F32(b)", func(p *probe) (val, val) { return p.arg("a", 32), p.load("s32", pointer) }},
		{"double-memory", "F64(a)", "F64(b)", func(p *probe) (val, val) { return p.arg("a", 64), p.load("s64", pointer) }},
		{"long", "LONG(0)", "LONG(1)", func(p *probe) (val, val) { return p.long(0), p.long(1) }},
		{"quad", "QUAD(0)", "QUAD(1)", func(p *probe) (val, val) { return p.load("s128", p.at(128)), p.load("s128", p.at(144)) }},
	} {
		each(floatPredicates, func(pred, c string) {
			n++
			for i, use := range uses {
				if everyUse := pred == "oeq" || pred == "une"; !everyUse && i != n%len(uses) && (i > 1 || len(c) > 1) {
					continue
				}
				su.add(fmt.Sprint("fcmp-", format.name, "-", pred, i), 64, fmt.Sprintf("__auto_type f = %s; __auto_type g = %s; r = %s", format.f, format.g, c), func(p *probe) {
					x, y := format.build(p)
					use(p, func(typ string) val { return p.op("fcmp", typ, "floatpred("+pred+")", x, y) })
				})
			}
		})
	}
}

func (su *suite) longDoubles() {
	add := func(name, c string, build func(p *probe) val) *probe {
		return su.add("long-"+name, 64, "LONG(2) = "+c, func(p *probe) { p.store(build(p), p.at(96)) })
	}
	each(floatOps, func(op, c string) {
		add(op, "LONG(0) "+c+" LONG(1)", func(p *probe) val { return p.op(op, "s80", p.long(0), p.long(1)) })
	})
	each(map[string]string{"fneg": "-", "fabs": "fabsl", "fsqrt": "sqrtl"}, func(op, c string) {
		add(op, c+"(LONG(0))", func(p *probe) val { return p.op(op, "s80", p.long(0)) }).assume = map[bool]string{true: "F64(a) >= 0", false: "1"}[op == "fsqrt"]
	})
	each(map[string]string{"0": "00000000000000000000", "-0.0": "80000000000000000000", "1": "3FFF8000000000000000", "0x1.0000000000000002p0L": "3FFF8000000000000001"}, func(c, bits string) {
		add("constant"+c, c, func(p *probe) val { return p.op("fconstant", "s80", "x86_fp80 0xK"+bits) })
	})
	add("select", "c & 1 ? LONG(0) : LONG(1)", func(p *probe) val { return p.op("select", "s80", p.arg("c", 1), p.long(0), p.long(1)) })
	add("undefined", "LONG(0)", func(p *probe) val {
		p.store(p.op("implicit_def", "s80"), p.at(96))
		return p.long(0)
	})
	add("through-128", "LONG(0)", func(p *probe) val { return p.op("trunc", "s80", p.op("anyext", "s128", p.long(0))) })
	for _, w := range widths[1:] {
		t, c := s(w), fmt.Sprintf("(s%d)b", w)
		add("sitofp"+t, c, func(p *probe) val { return p.op("sitofp", "s80", p.arg("b", w)) })
		add("sitofp-memory"+t, c, func(p *probe) val { return p.op("sitofp", "s80", p.load(t, pointer)) })
		add("fild"+t, c, func(p *probe) val { return p.op("fild", "s80", pointer, ":: (load ("+t+"))") })
		su.add("long-fptosi", w, "r = (U)(S)LONG(0); m[0] = m[1] = r", func(p *probe) {
			p.multi("fist", nil, p.long(0), pointer, ":: (store ("+t+"))")
			p.store(p.op("fptosi", t, p.long(0)), p.at(int64(w/8)))
			p.ret(p.op("fptosi", t, p.long(0)))
		}).assume = "fabs(F64(a)) < 30000"
	}
	su.add("control-words", 32, "m[0] = m[0] & ~0xffff | 0x37f; r = 0x1f80 >> 6; m[1] = 0", func(p *probe) {
		p.multi("fnstcw16", nil, pointer, ":: (store (s16))")
		p.multi("fldcw16", nil, pointer, ":: (load (s16))")
		p.multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.x86.sse.stmxcsr)", p.at(4), ":: (store (s32))")
		p.multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.x86.sse.ldmxcsr)", p.at(4), ":: (load (s32))")
		control := p.op("lshr", "s32", p.load("s32", p.at(4)), p.constant(8, 6))
		p.store(p.constant(32, 0), p.at(4))
		p.ret(control)
	})
}

// vectors moves whole vectors of every width. One that is wider than the CPU's registers goes in parts.
func (su *suite) vectors(widest int) {
	su.add("bitcast-in-gpr", 64, "r = a", func(p *probe) { p.ret(p.op("bitcast", "s64", p.op("bitcast", "s64", p.arg("a", 64)))) })
	for _, w := range []int{32, 64, 128, 256, 512} {
		t := fmt.Sprintf("<%d x s16>", w/16)
		for _, align := range []int{1, w / 8} {
			su.add(fmt.Sprint("vector", w, "-align", align), 8, fmt.Sprintf("memcpy(m + 192 - %d, m + %[1]d, %d)", align%2, w/8), func(p *probe) {
				v := p.op("load", t, p.at(int64(align%2)), fmt.Sprintf(":: (load (%s), align %d)", t, align))
				if v = p.op("freeze", t, v); w <= widest {
					v = p.op("bitcast", t, p.op("bitcast", fmt.Sprintf("<%d x s8>", w/8), v))
				}
				p.multi("store", nil, v, p.at(int64(192-align%2)), fmt.Sprintf(":: (store (%s), align %d)", t, align))
			})
		}
	}
	t := "<4 x s32>"
	each(map[string]string{"and": "&=", "or": "|=", "xor": "^="}, func(op, c string) {
		su.add("vector-"+op, 64, "m[0] "+c+" m[16], m[1] "+c+" m[17]", func(p *probe) { p.store(p.op(op, t, p.load(t, pointer), p.load(t, p.at(128))), pointer) })
	})
	su.add("vector-select", 64, "if (c & 1) m[0] = m[16], m[1] = m[17]", func(p *probe) {
		p.store(p.op("bitcast", "<2 x s64>", p.op("select", t, p.arg("c", 1), p.load(t, p.at(128)), p.load(t, pointer))), pointer)
	})
	for _, w := range widths[1:] {
		su.add("scalar-in-vector", w, "r = x", func(p *probe) { p.ret(p.op("trunc", s(w), p.op("anyext", "s128", p.inVector(p.arg("a", w))))) })
	}
	su.add("pool-entries-with-equal-bits", 64, "m[0] = m[1] = 1ull << 63, m[2] = a ^ m[0], m[3] = B64(2.5)", func(p *probe) {
		p.store(p.op("fconstant", "s64", "double 2.5"), p.at(24)) // selection goes backwards, so this entry is the last
		p.store(p.op("fconstant", "s64", "double -0.0"), pointer)
		p.store(p.op("fconstant", "s64", "double 0x8000000000000000"), p.at(8))
		p.store(p.op("fneg", "s64", p.arg("a", 64)), p.at(16))
	})
	su.add("half-constant", 64, "r = 0x3e00", func(p *probe) { p.ret(p.op("fconstant", "s16", "half 0xH3E00")) })
	su.add("quad-constant", 64, "QUAD(0) = 1.5", func(p *probe) {
		p.store(p.op("fconstant", "s128", "fp128 0xL00000000000000003FFF800000000000"), p.at(128))
	})
	su.add("phis", 64, "r = c & 1 ? B64(F64(a) + 1) : b", func(p *probe) {
		p.line("G_BRCOND %s, %%bb.1\n    G_BR %%bb.2\n  bb.1:", p.arg("c", 1))
		sum := p.op("fadd", "s64", p.arg("a", 64), p.op("fconstant", "s64", "double 1.0"))
		p.line("bb.2:")
		p.ret(p.op("phi", "s64", sum, "%bb.1", p.arg("b", 64), "%bb.0"))
	})
}
