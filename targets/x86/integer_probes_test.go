package x86_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var widths = []int{8, 16, 32, 64}

// each visits a map in the order of its keys.
func each(m map[string]string, visit func(key, value string)) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		visit(key, m[key])
	}
}

// sources are the forms of a second operand, each with the C that sets y to it.
var sources = []struct {
	name, c string
	build   func(p *probe, w int) val
}{
	{"register", "", func(p *probe, w int) val { return p.arg("b", w) }},
	{"constant", "y = -3;", func(p *probe, w int) val { return p.constant(w, -3) }},
	{"memory", "y = *m;", func(p *probe, w int) val { return p.load(s(w), pointer) }},
}

var alu = map[string]string{"add": "x + y", "sub": "x - y", "and": "x & y", "or": "x | y", "xor": "x ^ y"}

func (su *suite) arithmetic(w int) {
	t := s(w)
	each(alu, func(op, c string) {
		for _, src := range sources {
			su.add(op+"-"+src.name, w, src.c+"r = (U)("+c+")", func(p *probe) { p.ret(p.op(op, t, p.arg("a", w), src.build(p, w))) })
			su.add(op+"-update-"+src.name, w, src.c+"x = *m; *m = "+c, func(p *probe) { p.store(p.op(op, t, p.load(t, pointer), src.build(p, w)), pointer) })
		}
		su.add(op+"-bit", w, "r = ("+c+") & 1", func(p *probe) { p.ret(p.op("zext", t, p.op(op, "s1", p.arg("a", 1), p.arg("b", 1)))) })
	})
	for _, src := range sources {
		su.add("mul-"+src.name, w, src.c+"r = (U)((u64)x * y)", func(p *probe) { p.ret(p.op("mul", t, p.arg("a", w), src.build(p, w))) })
		su.add("store-"+src.name, w, src.c+"m[1] = y", func(p *probe) { p.store(src.build(p, w), p.at(int64(w/8))) })
	}
	for _, n := range []int64{0, 1, 5, 16, -1, -128, 0xff, 0x7fffffff, 0x80000000, 0x80000001, 0xffffffff, 0xffffffffff, -1 << 63} {
		if w < 64 && n != n<<(64-w)>>(64-w) {
			continue
		}
		each(map[string]string{"mul": "(u64)x * y", "and": "x & y", "xor": "x ^ y", "add": "x + y"}, func(op, c string) {
			su.add(fmt.Sprint(op, n), w, fmt.Sprintf("y = %#xull; r = (U)(%s)", uint64(n), c), func(p *probe) { p.ret(p.op(op, t, p.constant(w, n), p.arg("a", w))) })
		})
		su.add(fmt.Sprint("constant", n), w, fmt.Sprintf("r = (U)%#xull", uint64(n)), func(p *probe) { p.ret(p.constant(w, n)) })
	}
	su.add("neg", w, "r = (U)-x", func(p *probe) { p.ret(p.op("sub", t, p.constant(w, 0), p.arg("a", w))) })
	su.add("neg-memory", w, "*m = -*m", func(p *probe) { p.store(p.op("sub", t, p.constant(w, 0), p.load(t, pointer)), pointer) })
	su.add("not-memory", w, "*m = ~*m", func(p *probe) { p.store(p.op("xor", t, p.load(t, pointer), p.constant(w, -1)), pointer) })
	each(map[string]string{"umulh": "(u128)x * y >> W", "smulh": "(s128)(S)x * (S)y >> W"}, func(op, c string) {
		su.add(op, w, "r = (U)("+c+")", func(p *probe) { p.ret(p.op(op, t, p.arg("a", w), p.arg("b", w))) })
	})
	each(map[string]string{"u": "U", "s": "S"}, func(sign, ct string) {
		defined := fmt.Sprintf("(u%d)b != 0 && (s%[1]d)b != -1", w)
		each(map[string]string{"div": "/", "rem": "%"}, func(op, c string) {
			su.add(sign+op, w, fmt.Sprintf("r = (U)((%s)x %s (%[1]s)y)", ct, c), func(p *probe) { p.ret(p.op(sign+op, t, p.arg("a", w), p.arg("b", w))) }).assume = defined
		})
		if w > 8 {
			su.add(sign+"divrem", w, fmt.Sprintf("r = (U)((%s)x / (%[1]s)y); *m = (%[1]s)x %% (%[1]s)y", ct), func(p *probe) {
				r := p.multi(sign+"divrem", []string{t, t}, p.arg("a", w), p.arg("b", w))
				p.store(r[1], pointer)
				p.ret(r[0])
			}).assume = defined
		}
		su.overflow(w, sign, ct)
	})
	each(map[string]string{"smin": "(S)x < (S)y", "smax": "(S)x > (S)y", "umin": "x < y", "umax": "x > y"}, func(op, c string) {
		su.add(op, w, "r = "+c+" ? x : y", func(p *probe) { p.ret(p.op(op, t, p.arg("a", w), p.arg("b", w))) })
	})
	if w > 8 {
		su.add("abs", w, "r = (U)((S)x < 0 ? -x : x)", func(p *probe) { p.ret(p.op("abs", t, p.arg("a", w))) })
		su.add("bswap", w, "r = __builtin_bswap64(x) >> (64 - W)", func(p *probe) { p.ret(p.op("bswap", t, p.arg("a", w))) })
	}
}

func (su *suite) overflow(w int, sign, ct string) {
	for _, bit := range []int{1, 8} {
		each(map[string]string{"addo": "+ (T)y", "subo": "- (T)y", "mulo": "* (T)y", "adde": "+ (T)y + (s8)(c & 1)", "sube": "- (T)y - (s8)(c & 1)"}, func(op, c string) {
			oracle := fmt.Sprintf("typedef %s T; %s128 exact = (%[2]s128)(T)x %s; *m = exact; r = exact != (T)exact", ct, sign, c)
			su.add(fmt.Sprint(sign, op, bit), w, oracle, func(p *probe) {
				operands := []any{p.arg("a", w), p.arg("b", w)}
				if op[3] == 'e' {
					operands = append(operands, p.arg("c", bit))
				}
				r := p.multi(sign+op, []string{s(w), s(bit)}, operands...)
				p.store(r[0], pointer)
				p.ret(r[1])
			})
		})
	}
}

func (su *suite) shifts(w int) {
	t := s(w)
	each(map[string]string{
		"shl": "(u64)x << n", "lshr": "x >> n", "ashr": "(S)x >> n", "rotl": "((u128)x << W | x) << n >> W", "rotr": "((u128)x << W | x) >> n",
		"fshl": "((u128)x << W | (U)c) << n >> W", "fshr": "((u128)x << W | (U)c) >> n",
	}, func(op, c string) {
		shift := func(p *probe, n val) {
			if op[0] == 'f' {
				p.ret(p.op(op, t, p.arg("a", w), p.arg("c", w), n))
			} else {
				p.ret(p.op(op, t, p.arg("a", w), n))
			}
		}
		for _, n := range widths {
			counted := su.add(fmt.Sprint(op, "-by", n), w, "int n = b % W; r = (U)("+c+")", func(p *probe) { shift(p, p.arg("b", n)) })
			if op[0] != 'r' && op[0] != 'f' {
				counted.assume = fmt.Sprint("b < ", w)
			}
			su.add(fmt.Sprint(op, "-masked", n), w, "int n = b % W; r = (U)("+c+")", func(p *probe) { shift(p, p.op("and", s(n), p.arg("b", n), p.constant(n, int64(w-1)))) })
		}
		su.add(op+"-constant", w, "int n = 5; r = (U)("+c+")", func(p *probe) { shift(p, p.constant(8, 5)) })
	})
	su.add("sext-inreg", w, "r = (U)((s64)(a << 59) >> 59)", func(p *probe) { p.ret(p.op("sext_inreg", t, p.arg("a", w), 5)) })
}

func (su *suite) bits(w int, popcnt bool) {
	t := s(w)
	counts := map[string]string{"ctlz": "x ? __builtin_clzll(x) - (64 - W) : W", "cttz": "x ? __builtin_ctzll(x) : W"}
	each(counts, func(op, c string) {
		su.add(op, w, "r = "+c, func(p *probe) { p.ret(p.op(op, t, p.arg("a", w))) })
		su.add(op+"-nonzero", w, "r = "+c, func(p *probe) { p.ret(p.op(op+"_zero_undef", t, p.arg("a", w))) }).assume = fmt.Sprintf("(u%d)a", w)
	})
	if popcnt {
		su.add("ctpop", w, "r = __builtin_popcountll(x)", func(p *probe) { p.ret(p.op("ctpop", t, p.arg("a", w))) })
	}
	if w < 32 {
		return
	}
	each(map[string]string{"and": "x & (x - 1)", "xor": "x ^ (x - 1)"}, func(op, c string) {
		su.add("lowest-bit-"+op, w, "r = (U)("+c+")", func(p *probe) { x := p.arg("a", w); p.ret(p.op(op, t, p.op("add", t, x, p.constant(w, -1)), x)) })
	})
	su.add("isolate-bit", w, "r = (U)(x & -x)", func(p *probe) { x := p.arg("a", w); p.ret(p.op("and", t, x, p.op("sub", t, p.constant(w, 0), x))) })
	su.add("and-not", w, "r = (U)(x & ~y)", func(p *probe) { p.ret(p.op("and", t, p.arg("a", w), p.op("xor", t, p.arg("b", w), p.constant(w, -1)))) })
	for _, field := range [][2]int{{0, 1}, {4, 12}, {8, 8}, {w - 5, 5}, {w - 5, 6}, {1, w - 1}, {0, w}, {3, w - 9}, {w - 1, w - 1}} {
		mask := int64(1)<<field[1] - 1
		su.add(fmt.Sprint("field", field), w, fmt.Sprintf("r = x >> %d & %#xull", field[0], uint64(mask)), func(p *probe) {
			p.ret(p.op("and", t, p.op("lshr", t, p.arg("a", w), p.constant(8, int64(field[0]))), p.constant(w, mask)))
		})
	}
	each(map[string]string{"add": "1", "xor": "-1"}, func(op, shifted string) {
		su.add("low-bits-"+op, w, "r = x & (((U)1 << b) - 1)", func(p *probe) {
			one := p.op("constant", t, fmt.Sprintf("i%d %s", w, shifted))
			p.ret(p.op("and", t, p.arg("a", w), p.op(op, t, p.op("shl", t, one, p.arg("b", 8)), p.constant(w, -1))))
		}).assume = fmt.Sprint("b < ", w)
	})
}

// uses are the ways in which a comparison's result can be used, each giving 1 or 0.
var uses = []func(p *probe, compare func(typ string) val){
	func(p *probe, compare func(string) val) { p.ret(compare("s8")) },
	func(p *probe, compare func(string) val) { p.ret(compare("s1")) },
	func(p *probe, compare func(string) val) { p.branch(p.op("trunc", "s1", compare("s8")), true) },
	func(p *probe, compare func(string) val) { p.branch(compare("s1"), false) },
	func(p *probe, compare func(string) val) {
		p.ret(p.op("zext", "s32", p.op("trunc", "s1", compare("s8"))))
	},
	func(p *probe, compare func(string) val) {
		p.ret(p.op("and", "s32", p.op("anyext", "s32", compare("s8")), p.constant(32, 1)))
	},
	func(p *probe, compare func(string) val) {
		cond := p.op("and", "s32", p.op("anyext", "s32", compare("s8")), p.constant(32, 1))
		p.ret(p.op("select", "s32", cond, p.constant(32, 1), p.constant(32, 0)))
	},
}

func (su *suite) comparisons(w int) {
	t, n := s(w), 0
	operands := map[string]func(p *probe) (val, val){
		"":                func(p *probe) (val, val) { return p.arg("a", w), p.arg("b", w) },
		"y = -2;":         func(p *probe) (val, val) { return p.arg("a", w), p.constant(w, -2) },
		"x = -2;":         func(p *probe) (val, val) { return p.constant(w, -2), p.arg("b", w) },
		"y = 0;":          func(p *probe) (val, val) { return p.arg("a", w), p.constant(w, 0) },
		"y = *m;":         func(p *probe) (val, val) { return p.arg("a", w), p.load(t, pointer) },
		"y = x; x = *m;":  func(p *probe) (val, val) { return p.load(t, pointer), p.arg("a", w) },
		"x = *m; y = 7;":  func(p *probe) (val, val) { return p.load(t, pointer), p.constant(w, 7) },
		"x &= y; y = 0;":  func(p *probe) (val, val) { return p.op("and", t, p.arg("a", w), p.arg("b", w)), p.constant(w, 0) },
		"x &= -3; y = 0;": func(p *probe) (val, val) { return p.op("and", t, p.arg("a", w), p.constant(w, -3)), p.constant(w, 0) },
		"x = *m & 2; y = 0;": func(p *probe) (val, val) {
			return p.op("and", t, p.load(t, pointer), p.constant(w, 2)), p.constant(w, 0)
		},
	}
	for _, setup := range slices.Sorted(maps.Keys(operands)) {
		each(map[string]string{"eq": "==", "ne": "!=", "ugt": ">", "uge": ">=", "ult": "<", "ule": "<=", "sgt": ">", "sge": ">=", "slt": "<", "sle": "<="}, func(pred, c string) {
			n++
			su.add("icmp-"+pred+" "+setup, w, fmt.Sprintf("%s r = (%s)x %s (%[2]s)y", setup, map[bool]string{true: "S", false: "U"}[pred[0] == 's'], c), func(p *probe) {
				x, y := operands[setup](p)
				uses[n%len(uses)](p, func(typ string) val { return p.op("icmp", typ, "intpred("+pred+")", x, y) })
			})
		})
	}
	for _, v := range []int{1, w} {
		su.add(fmt.Sprint("select", v), w, fmt.Sprintf("r = (c & 1 ? x : y) & (u64)(((u128)1 << %d) - 1)", v), func(p *probe) {
			p.ret(p.op("select", s(v), p.arg("c", 1), p.arg("a", v), p.arg("b", v)))
		})
	}
	su.add("select-by-wide", w, "r = c ? a : b", func(p *probe) { p.ret(p.op("select", "s64", p.arg("c", w), p.arg("a", 64), p.arg("b", 64))) }).assume = "c < 2"
}

func (su *suite) conversions() {
	all := []int{1, 5, 8, 12, 16, 24, 32, 40, 64}
	low := func(x string, n int) string { return fmt.Sprintf("(u64)(%s) << %d >> %[2]d", x, 64-n) }
	for i, n := range all {
		signed := fmt.Sprintf("(s64)(a << %d) >> %[1]d", 64-n)
		for _, w := range all[i+1:] {
			su.add(fmt.Sprint("zext", n, "to", w), 64, "r = "+low("a", n), func(p *probe) { p.ret(p.op("zext", s(w), p.arg("a", n))) })
			su.add(fmt.Sprint("sext", n, "to", w), 64, "r = "+low(signed, w), func(p *probe) { p.ret(p.op("sext", s(w), p.arg("a", n))) })
			su.add(fmt.Sprint("anyext", n, "to", w), 64, "r = "+low("a", n), func(p *probe) { p.ret(p.op("trunc", s(n), p.op("anyext", s(w), p.arg("a", n)))) })
			if slices.Contains(widths, w) && slices.Contains(widths, n) {
				su.memoryConversions(n, w)
			}
		}
		su.add(fmt.Sprint("ptrtoint", n), 64, "r = "+low("a", n), func(p *probe) { p.ret(p.op("ptrtoint", s(n), p.op("inttoptr", "p0", p.arg("a", 64)))) })
		su.add(fmt.Sprint("freeze", n), 64, "r = "+low("a", n), func(p *probe) { p.ret(p.op("freeze", s(n), p.op("constant_fold_barrier", s(n), p.arg("a", n)))) })
	}
	for _, w := range []int{1, 8, 16, 32, 64} {
		su.add(fmt.Sprint("bit-in-memory", w), 8, "r = *m = a & 1", func(p *probe) {
			p.store(p.arg("a", 1), pointer)
			if w == 1 {
				p.ret(p.load("s1", pointer))
			} else {
				p.ret(p.op("zextload", s(w), pointer, ":: (load (s1))"))
			}
		})
	}
	for _, shape := range [][2]int{{8, 2}, {16, 2}, {32, 2}, {64, 2}, {8, 4}, {16, 4}, {32, 4}, {8, 8}} {
		n, count := shape[0], shape[1]
		su.add(fmt.Sprint("reverse-pieces", count), n, fmt.Sprintf("for (int i = 0, j = %d; i < j; i++, j--) x = m[i], m[i] = m[j], m[j] = x", count-1), func(p *probe) {
			var pieces []any
			for _, piece := range slices.Backward(p.multi("unmerge_values", slices.Repeat([]string{s(n)}, count), p.load(s(n*count), pointer))) {
				pieces = append(pieces, piece)
			}
			p.store(p.op("merge_values", s(n*count), pieces...), pointer)
		})
	}
	su.add("true", 64, "r = 1", func(p *probe) { p.ret(p.op("constant", "s1", "i1 true")) })
	su.add("frozen-undefined", 64, "", func(p *probe) {
		x := p.op("freeze", "s32", p.op("implicit_def", "s32"))
		p.ret(p.op("sub", "s32", x, x))
	})
	su.add("undefined", 64, "r = a", func(p *probe) {
		p.ret(p.op("select", "s64", p.op("constant", "s1", "i1 true"), p.arg("a", 64), p.op("implicit_def", "s64")))
	})
	for _, op := range []string{"assert_zext", "assert_sext", "assert_align"} {
		su.add(op, 64, "r = a", func(p *probe) { p.ret(p.op(op, "s64", p.arg("a", 64), 8)) }).assume = "a == 0"
	}
	su.add("wide-logic", 64, "m[0] ^= ~0ull, m[1] ^= 5; m[2] = a, m[3] = 0", func(p *probe) {
		p.store(p.op("xor", "s128", p.load("s128", pointer), p.op("constant", "s128", "i128 110680464442257309695")), pointer)
		p.store(p.op("zext", "s128", p.arg("a", 64)), p.at(16))
	})
}

func (su *suite) memoryConversions(n, w int) {
	each(map[string]string{"zext": "u", "sext": "s"}, func(op, sign string) {
		oracle := fmt.Sprintf("r = (U)*(%s%d *)p", sign, n)
		su.add(fmt.Sprint(op, "-of-load", n), w, oracle, func(p *probe) { p.ret(p.op(op, s(w), p.load(s(n), pointer))) })
		su.add(fmt.Sprint(op, "load", n), w, oracle, func(p *probe) { p.ret(p.op(op+"load", s(w), pointer, ":: (load ("+s(n)+"))")) })
	})
	su.add(fmt.Sprint("extload", w), n, "r = *m", func(p *probe) { p.ret(p.op("trunc", s(n), p.op("load", s(w), pointer, ":: (load ("+s(n)+"))"))) })
	for _, ordering := range []string{"", "release ", "seq_cst "} {
		su.add(fmt.Sprint("truncstore", w, ordering), n, "*m = a", func(p *probe) { p.multi("store", nil, p.arg("a", w), pointer, ":: (store "+ordering+"("+s(n)+"))") })
	}
}

func (su *suite) addresses() {
	add := func(p *probe, x, y val) val { return p.op("ptr_add", x.typ, x, y) }
	three := func(p *probe) val { return p.op("and", "s64", p.arg("a", 64), p.constant(64, 3)) }
	for _, mode := range []struct {
		c     string
		build func(p *probe, base val) val
	}{
		{"0", func(_ *probe, base val) val { return base }},
		{"(a & 3)", func(p *probe, base val) val { return add(p, base, three(p)) }},
		{"(a & 3) * 4 + 5", func(p *probe, base val) val {
			return add(p, add(p, base, p.op("shl", "s64", three(p), p.constant(8, 2))), p.constant(64, 5))
		}},
		{"(a & 3) * 8 + 2", func(p *probe, base val) val {
			return add(p, add(p, base, p.constant(64, 2)), p.op("mul", "s64", three(p), p.constant(64, 8)))
		}},
		{"3", func(p *probe, base val) val { return add(p, add(p, base, p.constant(64, 9)), p.constant(64, -6)) }},
		{"4", func(p *probe, base val) val { return add(p, add(p, base, p.constant(64, 9)), p.constant(32, -5)) }},
	} {
		su.add("address "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.ret(p.load("s8", mode.build(p, pointer))) })
		su.add("pointer "+mode.c, 8, "r = (u64)p + "+mode.c, func(p *probe) { p.ret(mode.build(p, pointer)) })
		// Nothing sets the base of gs, so it is 0; that of fs is the thread pointer.
		su.add("gs "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.ret(p.load("s8", mode.build(p, p.op("addrspace_cast", "p256", pointer)))) })
		su.add("fs "+mode.c, 8, "r = ((u8 *)__builtin_thread_pointer())["+mode.c+"]", func(p *probe) {
			p.ret(p.load("s8", mode.build(p, p.op("inttoptr", "p257", p.constant(64, 0)))))
		})
	}
	su.add("scaled-sum", 64, "r = a + b * 4", func(p *probe) {
		p.ret(p.op("add", "s64", p.op("shl", "s64", p.arg("b", 64), p.constant(8, 2)), p.arg("a", 64)))
	})
	su.add("ptrmask", 64, "r = (u64)p & a", func(p *probe) { p.ret(p.op("ptrmask", "p0", pointer, p.arg("a", 64))) })
	each(map[string]string{"near": "near", "far": "&far", "mine": "&mine", "theirs": "&theirs"}, func(name, c string) {
		su.add("address-of-"+name, 64, "r = (u64)"+c, func(p *probe) { p.ret(p.op("global_value", "p0", "@"+name)) })
		su.add("value-of-"+name, 64, "r = *"+c, func(p *probe) { p.ret(p.load("s64", p.op("global_value", "p0", "@"+name))) })
	})
	su.add("thread-local-address", 64, "r = mine", func(p *probe) {
		p.ret(p.load("s64", p.op("intrinsic", "p0", "intrinsic(@llvm.threadlocal.address)", p.op("global_value", "p0", "@mine"))))
	})
	su.add("division-beside-a-high-byte", 8, "r = (u8)(a >> 8); *m = y", func(p *probe) {
		p.line("$ax = COPY %s", p.arg("a", 16))
		p.store(p.op("udiv", "s8", p.arg("b", 8), p.constant(8, 1)), pointer)
		p.line("%%y:gr8_abcd_l = COPY $ah\n    %%r:_(s8) = COPY %%y")
		p.ret(val{"%r", "s8"})
	})
	su.add("global-offset", 64, "r = near[2]", func(p *probe) { p.ret(p.load("s64", add(p, p.op("global_value", "p0", "@near"), p.constant(64, 16)))) })
	su.add("va-copy", 64, "memcpy(m + 4, m + 1, 24)", func(p *probe) {
		p.multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.va_copy)", p.at(32), p.at(8))
	})
	su.add("return-address-is-in-the-frame", 64, "r = 1", func(p *probe) {
		frame := p.op("intrinsic", "p0", "intrinsic(@llvm.frameaddress)", 0)
		p.ret(p.op("icmp", "s1", "intpred(eq)", p.load("p0", add(p, frame, p.constant(64, 8))), p.op("intrinsic", "p0", "intrinsic(@llvm.returnaddress)", 0)))
	})
	su.add("division-beside-a-waiting-result", 64, "r = a", func(p *probe) {
		p.line("$rax = COPY %%a(s64)")
		p.store(p.op("udiv", "s64", p.load("s64", pointer), p.constant(64, 1)), pointer)
		p.line("RET 0, implicit $rax")
	})
	su.add("zero-between-flags-and-their-use", 32, "r = x < y; *m = 0", func(p *probe) {
		p.line("%%x:gr32 = COPY %s", p.arg("a", 32))
		p.line("%%y:gr32 = COPY %s", p.arg("b", 32))
		p.line("CMP32rr %%x, %%y, implicit-def $eflags")
		p.store(p.op("freeze", "s32", p.constant(32, 0)), pointer)
		p.line("%%below:gr8 = SETCCr 2, implicit $eflags")
		p.line("%%r:_(s8) = COPY %%below")
		p.ret(val{"%r", "s8"})
	})
}

// atomics checks what each atomic rule computes. TestAtomicsWithThreads checks that it is atomic.
func (su *suite) atomics(w int) {
	t := s(w)
	access := func(kind, ordering string) string { return fmt.Sprintf(":: (%s %s (%s))", kind, ordering, t) }
	each(alu, func(op, c string) {
		for _, src := range sources[:2] {
			su.add("atomic-"+op+"-"+src.name, w, src.c+"x = *m; *m = "+c, func(p *probe) { p.op("atomicrmw_"+op, t, pointer, src.build(p, w), access("load store", "seq_cst")) })
		}
	})
	each(map[string]string{
		"add": "*m + x", "sub": "*m - x", "xchg": "x", "and": "*m & x", "or": "*m | x", "xor": "*m ^ x", "nand": "~(*m & x)",
		"min": "(S)*m < (S)x ? *m : x", "max": "(S)*m > (S)x ? *m : x", "umin": "*m < x ? *m : x", "umax": "*m > x ? *m : x",
	}, func(op, c string) {
		su.add("atomic-fetch-"+op, w, "r = *m; *m = "+c, func(p *probe) {
			p.ret(p.op("atomicrmw_"+op, t, pointer, p.arg("a", w), access("load store", "monotonic")))
		})
	})
	su.add("retry-loops-in-a-loop", w, "for (int i = 0; i < 3; i++) *m ^= x, *m = ~(*m & y); r = a; m[1] = c", func(p *probe) {
		x, y, zero := p.arg("a", w), p.arg("b", w), p.constant(64, 0)
		p.line("bb.1:\n    successors: %%bb.1, %%bb.2")
		i := p.op("phi", "s64", zero, "%bb.0", "%next(s64)", "%bb.1")
		p.store(p.op("atomicrmw_xor", t, pointer, x, access("load store", "seq_cst")), p.at(int64(w/8)))
		p.op("atomicrmw_nand", t, pointer, y, access("load store", "seq_cst"))
		p.line("%%next:_(s64) = G_ADD %s, %s", i, p.constant(64, 1))
		p.line("G_BRCOND %s, %%bb.1\n  bb.2:", p.op("icmp", "s1", "intpred(ult)", "%next(s64)", p.constant(64, 3)))
		p.line("$rax = COPY %%a(s64)\n    $r8 = COPY %%b(s64)")
		p.store(p.constant(w, 0), p.at(int64(w/8)))
		p.op("atomicrmw_umax", t, p.at(int64(w/8)), p.arg("c", w), access("load store", "seq_cst"))
		p.line("RET 0, implicit $rax, implicit $r8")
	})
	for _, ordering := range []string{"", "release", "seq_cst"} {
		if w > 8 { // no rule stores these from the vector bank, so they need a repair
			su.add("store-from-vector-"+ordering, w, "*m = a", func(p *probe) { p.multi("store", nil, p.inVector(p.arg("a", w)), pointer, access("store", ordering)) })
			su.add("load-to-vector-"+ordering, w, "r = *m", func(p *probe) {
				p.ret(p.inVector(p.op("load", t, pointer, access("load", strings.Replace(ordering, "release", "acquire", 1)))))
			})
		}
	}
	su.add("cmpxchg", w, "r = *m; if (*m == x) *m = c", func(p *probe) {
		p.ret(p.op("atomic_cmpxchg", t, pointer, p.arg("a", w), p.arg("c", w), access("load store", "seq_cst seq_cst")))
	})
	for _, bit := range []string{"s1", "s8"} {
		su.add("cmpxchg-"+bit, w, "m[1] = *m; if ((r = *m == x)) *m = c", func(p *probe) {
			r := p.multi("atomic_cmpxchg_with_success", []string{t, bit}, pointer, p.arg("a", w), p.arg("c", w), access("load store", "acq_rel acquire"))
			p.store(r[0], p.at(int64(w/8)))
			p.ret(r[1])
		})
	}
	for i, ordering := range []string{"unordered", "seq_cst"} {
		su.add("atomic-swap-by-hand-"+ordering, w, "r = *m; *m = a", func(p *probe) {
			old := p.op("load", t, pointer, access("load", ordering))
			p.multi("fence", nil, 6+i, 1)
			p.multi("store", nil, p.arg("a", w), pointer, access("store", ordering))
			p.ret(old)
		})
	}
}
