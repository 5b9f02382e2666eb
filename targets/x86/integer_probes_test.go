package x86_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

var widths = []int{8, 16, 32, 64}

// sources are the forms of a second operand, each with the C that sets y to it.
var sources = []struct {
	name, c string
	build   func(p *probe, w int) string
}{
	{"register", "", func(p *probe, w int) string { return p.Arg("b", w) }},
	{"constant", "y = -3;", func(p *probe, w int) string { return p.Constant(w, -3) }},
	{"memory", "y = *m;", func(p *probe, w int) string { return p.Load(s(w), pointer) }},
}

var alu = map[string]string{"add": "x + y", "sub": "x - y", "and": "x & y", "or": "x | y", "xor": "x ^ y"}

func (su *suite) arithmetic(w int) {
	t := s(w)
	each(alu, func(op, c string) {
		for _, src := range sources {
			su.Add(op+"-"+src.name, w, src.c+"r = (U)("+c+")", func(p *probe) { p.Ret(p.Op(op, t, p.Arg("a", w), src.build(p, w))) })
			su.Add(op+"-update-"+src.name, w, src.c+"x = *m; *m = "+c, func(p *probe) { p.Store(p.Op(op, t, p.Load(t, pointer), src.build(p, w)), pointer) })
		}
		su.Add(op+"-bit", w, "r = ("+c+") & 1", func(p *probe) { p.Ret(p.Op("zext", t, p.Op(op, "s1", p.Arg("a", 1), p.Arg("b", 1)))) })
	})
	for _, src := range sources {
		su.Add("mul-"+src.name, w, src.c+"r = (U)((u64)x * y)", func(p *probe) { p.Ret(p.Op("mul", t, p.Arg("a", w), src.build(p, w))) })
		su.Add("store-"+src.name, w, src.c+"m[1] = y", func(p *probe) { p.Store(src.build(p, w), p.At(int64(w/8))) })
	}
	for _, n := range []int64{0, 1, 5, 16, -1, -128, 0xff, 0x7fffffff, 0x80000000, 0x80000001, 0xffffffff, 0xffffffffff, -1 << 63} {
		if w < 64 && n != n<<(64-w)>>(64-w) {
			continue
		}
		each(map[string]string{"mul": "(u64)x * y", "and": "x & y", "xor": "x ^ y", "add": "x + y"}, func(op, c string) {
			su.Add(fmt.Sprint(op, n), w, fmt.Sprintf("y = %#xull; r = (U)(%s)", uint64(n), c), func(p *probe) { p.Ret(p.Op(op, t, p.Constant(w, n), p.Arg("a", w))) })
		})
		su.Add(fmt.Sprint("constant", n), w, fmt.Sprintf("r = (U)%#xull", uint64(n)), func(p *probe) { p.Ret(p.Constant(w, n)) })
	}
	su.Add("neg", w, "r = (U)-x", func(p *probe) { p.Ret(p.Op("sub", t, p.Constant(w, 0), p.Arg("a", w))) })
	su.Add("neg-memory", w, "*m = -*m", func(p *probe) { p.Store(p.Op("sub", t, p.Constant(w, 0), p.Load(t, pointer)), pointer) })
	su.Add("not-memory", w, "*m = ~*m", func(p *probe) { p.Store(p.Op("xor", t, p.Load(t, pointer), p.Constant(w, -1)), pointer) })
	each(map[string]string{"umulh": "(u128)x * y >> W", "smulh": "(s128)(S)x * (S)y >> W"}, func(op, c string) {
		su.Add(op, w, "r = (U)("+c+")", func(p *probe) { p.Ret(p.Op(op, t, p.Arg("a", w), p.Arg("b", w))) })
	})
	each(map[string]string{"u": "U", "s": "S"}, func(sign, ct string) {
		defined := fmt.Sprintf("(u%d)b != 0 && (s%[1]d)b != -1", w)
		each(map[string]string{"div": "/", "rem": "%"}, func(op, c string) {
			su.Add(sign+op, w, fmt.Sprintf("r = (U)((%s)x %s (%[1]s)y)", ct, c), func(p *probe) { p.Ret(p.Op(sign+op, t, p.Arg("a", w), p.Arg("b", w))) }).Assume = defined
		})
		if w > 8 {
			su.Add(sign+"divrem", w, fmt.Sprintf("r = (U)((%s)x / (%[1]s)y); *m = (%[1]s)x %% (%[1]s)y", ct), func(p *probe) {
				r := p.Multi(sign+"divrem", []string{t, t}, p.Arg("a", w), p.Arg("b", w))
				p.Store(r[1], pointer)
				p.Ret(r[0])
			}).Assume = defined
		}
		su.overflow(w, sign, ct)
	})
	each(map[string]string{"smin": "(S)x < (S)y", "smax": "(S)x > (S)y", "umin": "x < y", "umax": "x > y"}, func(op, c string) {
		su.Add(op, w, "r = "+c+" ? x : y", func(p *probe) { p.Ret(p.Op(op, t, p.Arg("a", w), p.Arg("b", w))) })
	})
	if w > 8 {
		su.Add("abs", w, "r = (U)((S)x < 0 ? -x : x)", func(p *probe) { p.Ret(p.Op("abs", t, p.Arg("a", w))) })
		su.Add("bswap", w, "r = __builtin_bswap64(x) >> (64 - W)", func(p *probe) { p.Ret(p.Op("bswap", t, p.Arg("a", w))) })
	}
}

func (su *suite) overflow(w int, sign, ct string) {
	for _, bit := range []int{1, 8} {
		each(map[string]string{"addo": "+ (T)y", "subo": "- (T)y", "mulo": "* (T)y", "adde": "+ (T)y + (s8)(c & 1)", "sube": "- (T)y - (s8)(c & 1)"}, func(op, c string) {
			oracle := fmt.Sprintf("typedef %s T; %s128 exact = (%[2]s128)(T)x %s; *m = exact; r = exact != (T)exact", ct, sign, c)
			su.Add(fmt.Sprint(sign, op, bit), w, oracle, func(p *probe) {
				operands := []string{p.Arg("a", w), p.Arg("b", w)}
				if op[3] == 'e' {
					operands = append(operands, p.Arg("c", bit))
				}
				r := p.Multi(sign+op, []string{s(w), s(bit)}, operands...)
				p.Store(r[0], pointer)
				p.Ret(r[1])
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
		shift := func(p *probe, n string) {
			if op[0] == 'f' {
				p.Ret(p.Op(op, t, p.Arg("a", w), p.Arg("c", w), n))
			} else {
				p.Ret(p.Op(op, t, p.Arg("a", w), n))
			}
		}
		for _, n := range widths {
			counted := su.Add(fmt.Sprint(op, "-by", n), w, "int n = b % W; r = (U)("+c+")", func(p *probe) { shift(p, p.Arg("b", n)) })
			if op[0] != 'r' && op[0] != 'f' {
				counted.Assume = fmt.Sprint("b < ", w)
			}
			su.Add(fmt.Sprint(op, "-masked", n), w, "int n = b % W; r = (U)("+c+")", func(p *probe) { shift(p, p.Op("and", s(n), p.Arg("b", n), p.Constant(n, int64(w-1)))) })
		}
		su.Add(op+"-constant", w, "int n = 5; r = (U)("+c+")", func(p *probe) { shift(p, p.Constant(8, 5)) })
	})
	su.Add("sext-inreg", w, "r = (U)((s64)(a << 59) >> 59)", func(p *probe) { p.Ret(p.Op("sext_inreg", t, p.Arg("a", w), "5")) })
}

func (su *suite) bits(w int, popcnt bool) {
	t := s(w)
	counts := map[string]string{"ctlz": "x ? __builtin_clzll(x) - (64 - W) : W", "cttz": "x ? __builtin_ctzll(x) : W"}
	each(counts, func(op, c string) {
		su.Add(op, w, "r = "+c, func(p *probe) { p.Ret(p.Op(op, t, p.Arg("a", w))) })
		su.Add(op+"-nonzero", w, "r = "+c, func(p *probe) { p.Ret(p.Op(op+"_zero_undef", t, p.Arg("a", w))) }).Assume = fmt.Sprintf("(u%d)a", w)
	})
	if popcnt {
		su.Add("ctpop", w, "r = __builtin_popcountll(x)", func(p *probe) { p.Ret(p.Op("ctpop", t, p.Arg("a", w))) })
	}
	if w < 32 {
		return
	}
	each(map[string]string{"and": "x & (x - 1)", "xor": "x ^ (x - 1)"}, func(op, c string) {
		su.Add("lowest-bit-"+op, w, "r = (U)("+c+")", func(p *probe) { x := p.Arg("a", w); p.Ret(p.Op(op, t, p.Op("add", t, x, p.Constant(w, -1)), x)) })
	})
	su.Add("isolate-bit", w, "r = (U)(x & -x)", func(p *probe) { x := p.Arg("a", w); p.Ret(p.Op("and", t, x, p.Op("sub", t, p.Constant(w, 0), x))) })
	su.Add("and-not", w, "r = (U)(x & ~y)", func(p *probe) { p.Ret(p.Op("and", t, p.Arg("a", w), p.Op("xor", t, p.Arg("b", w), p.Constant(w, -1)))) })
	for _, field := range [][2]int{{0, 1}, {4, 12}, {8, 8}, {w - 5, 5}, {w - 5, 6}, {1, w - 1}, {0, w}, {3, w - 9}, {w - 1, w - 1}} {
		mask := int64(1)<<field[1] - 1
		su.Add(fmt.Sprint("field", field), w, fmt.Sprintf("r = x >> %d & %#xull", field[0], uint64(mask)), func(p *probe) {
			p.Ret(p.Op("and", t, p.Op("lshr", t, p.Arg("a", w), p.Constant(8, int64(field[0]))), p.Constant(w, mask)))
		})
	}
	each(map[string]string{"add": "1", "xor": "-1"}, func(op, shifted string) {
		su.Add("low-bits-"+op, w, "r = x & (((U)1 << b) - 1)", func(p *probe) {
			one := p.Op("constant", t, fmt.Sprintf("i%d %s", w, shifted))
			p.Ret(p.Op("and", t, p.Arg("a", w), p.Op(op, t, p.Op("shl", t, one, p.Arg("b", 8)), p.Constant(w, -1))))
		}).Assume = fmt.Sprint("b < ", w)
	})
}

// uses are the ways in which a comparison's result can be used, each giving 1 or 0.
var uses = []func(p *probe, compare func(typ string) string){
	func(p *probe, compare func(string) string) { p.Ret(compare("s8")) },
	func(p *probe, compare func(string) string) { p.Ret(compare("s1")) },
	func(p *probe, compare func(string) string) { p.Branch(p.Op("trunc", "s1", compare("s8")), true) },
	func(p *probe, compare func(string) string) { p.Branch(compare("s1"), false) },
	func(p *probe, compare func(string) string) {
		p.Ret(p.Op("zext", "s32", p.Op("trunc", "s1", compare("s8"))))
	},
	func(p *probe, compare func(string) string) {
		p.Ret(p.Op("and", "s32", p.Op("anyext", "s32", compare("s8")), p.Constant(32, 1)))
	},
	func(p *probe, compare func(string) string) {
		cond := p.Op("and", "s32", p.Op("anyext", "s32", compare("s8")), p.Constant(32, 1))
		p.Ret(p.Op("select", "s32", cond, p.Constant(32, 1), p.Constant(32, 0)))
	},
}

func (su *suite) comparisons(w int) {
	t, n := s(w), 0
	operands := map[string]func(p *probe) (string, string){
		"":               func(p *probe) (string, string) { return p.Arg("a", w), p.Arg("b", w) },
		"y = -2;":        func(p *probe) (string, string) { return p.Arg("a", w), p.Constant(w, -2) },
		"x = -2;":        func(p *probe) (string, string) { return p.Constant(w, -2), p.Arg("b", w) },
		"y = 0;":         func(p *probe) (string, string) { return p.Arg("a", w), p.Constant(w, 0) },
		"y = *m;":        func(p *probe) (string, string) { return p.Arg("a", w), p.Load(t, pointer) },
		"y = x; x = *m;": func(p *probe) (string, string) { return p.Load(t, pointer), p.Arg("a", w) },
		"x = *m; y = 7;": func(p *probe) (string, string) { return p.Load(t, pointer), p.Constant(w, 7) },
		"x &= y; y = 0;": func(p *probe) (string, string) { return p.Op("and", t, p.Arg("a", w), p.Arg("b", w)), p.Constant(w, 0) },
		"x &= -3; y = 0;": func(p *probe) (string, string) {
			return p.Op("and", t, p.Arg("a", w), p.Constant(w, -3)), p.Constant(w, 0)
		},
		"x = *m & 2; y = 0;": func(p *probe) (string, string) {
			return p.Op("and", t, p.Load(t, pointer), p.Constant(w, 2)), p.Constant(w, 0)
		},
	}
	for _, setup := range slices.Sorted(maps.Keys(operands)) {
		each(targettest.IntPredicates, func(pred, c string) {
			n++
			su.Add("icmp-"+pred+" "+setup, w, setup+" r = "+c, func(p *probe) {
				x, y := operands[setup](p)
				uses[n%len(uses)](p, func(typ string) string { return p.Op("icmp", typ, "intpred("+pred+")", x, y) })
			})
		})
	}
	for _, v := range []int{1, w} {
		su.Add(fmt.Sprint("select", v), w, fmt.Sprintf("r = (c & 1 ? x : y) & (u64)(((u128)1 << %d) - 1)", v), func(p *probe) {
			p.Ret(p.Op("select", s(v), p.Arg("c", 1), p.Arg("a", v), p.Arg("b", v)))
		})
	}
	su.Add("select-by-wide", w, "r = c ? a : b", func(p *probe) { p.Ret(p.Op("select", "s64", p.Arg("c", w), p.Arg("a", 64), p.Arg("b", 64))) }).Assume = "c < 2"
}

func (su *suite) conversions() {
	all := []int{1, 5, 8, 12, 16, 24, 32, 40, 64}
	low := func(x string, n int) string { return fmt.Sprintf("(u64)(%s) << %d >> %[2]d", x, 64-n) }
	for i, n := range all {
		signed := fmt.Sprintf("(s64)(a << %d) >> %[1]d", 64-n)
		for _, w := range all[i+1:] {
			su.Add(fmt.Sprint("zext", n, "to", w), 64, "r = "+low("a", n), func(p *probe) { p.Ret(p.Op("zext", s(w), p.Arg("a", n))) })
			su.Add(fmt.Sprint("sext", n, "to", w), 64, "r = "+low(signed, w), func(p *probe) { p.Ret(p.Op("sext", s(w), p.Arg("a", n))) })
			su.Add(fmt.Sprint("anyext", n, "to", w), 64, "r = "+low("a", n), func(p *probe) { p.Ret(p.Op("trunc", s(n), p.Op("anyext", s(w), p.Arg("a", n)))) })
			if slices.Contains(widths, w) && slices.Contains(widths, n) {
				su.memoryConversions(n, w)
			}
		}
		su.Add(fmt.Sprint("ptrtoint", n), 64, "r = "+low("a", n), func(p *probe) { p.Ret(p.Op("ptrtoint", s(n), p.Op("inttoptr", "p0", p.Arg("a", 64)))) })
		su.Add(fmt.Sprint("freeze", n), 64, "r = "+low("a", n), func(p *probe) { p.Ret(p.Op("freeze", s(n), p.Op("constant_fold_barrier", s(n), p.Arg("a", n)))) })
	}
	for _, w := range []int{1, 8, 16, 32, 64} {
		su.Add(fmt.Sprint("bit-in-memory", w), 8, "r = *m = a & 1", func(p *probe) {
			p.Store(p.Arg("a", 1), pointer)
			if w == 1 {
				p.Ret(p.Load("s1", pointer))
			} else {
				p.Ret(p.Op("zextload", s(w), pointer, ":: (load (s1))"))
			}
		})
	}
	for _, shape := range [][2]int{{8, 2}, {16, 2}, {32, 2}, {64, 2}, {8, 4}, {16, 4}, {32, 4}, {8, 8}} {
		n, count := shape[0], shape[1]
		su.Add(fmt.Sprint("reverse-pieces", count), n, fmt.Sprintf("for (int i = 0, j = %d; i < j; i++, j--) x = m[i], m[i] = m[j], m[j] = x", count-1), func(p *probe) {
			var pieces []string
			for _, piece := range slices.Backward(p.Multi("unmerge_values", slices.Repeat([]string{s(n)}, count), p.Load(s(n*count), pointer))) {
				pieces = append(pieces, piece)
			}
			p.Store(p.Op("merge_values", s(n*count), pieces...), pointer)
		})
	}
	su.Add("true", 64, "r = 1", func(p *probe) { p.Ret(p.Op("constant", "s1", "i1 true")) })
	su.Add("frozen-undefined", 64, "", func(p *probe) {
		x := p.Op("freeze", "s32", p.Op("implicit_def", "s32"))
		p.Ret(p.Op("sub", "s32", x, x))
	})
	su.Add("undefined", 64, "r = a", func(p *probe) {
		p.Ret(p.Op("select", "s64", p.Op("constant", "s1", "i1 true"), p.Arg("a", 64), p.Op("implicit_def", "s64")))
	})
	for _, op := range []string{"assert_zext", "assert_sext", "assert_align"} {
		su.Add(op, 64, "r = a", func(p *probe) { p.Ret(p.Op(op, "s64", p.Arg("a", 64), "8")) }).Assume = "a == 0"
	}
	su.Add("wide-logic", 64, "m[0] ^= ~0ull, m[1] ^= 5; m[2] = a, m[3] = 0", func(p *probe) {
		p.Store(p.Op("xor", "s128", p.Load("s128", pointer), p.Op("constant", "s128", "i128 110680464442257309695")), pointer)
		p.Store(p.Op("zext", "s128", p.Arg("a", 64)), p.At(16))
	})
}

func (su *suite) memoryConversions(n, w int) {
	each(map[string]string{"zext": "u", "sext": "s"}, func(op, sign string) {
		oracle := fmt.Sprintf("r = (U)*(%s%d *)p", sign, n)
		su.Add(fmt.Sprint(op, "-of-load", n), w, oracle, func(p *probe) { p.Ret(p.Op(op, s(w), p.Load(s(n), pointer))) })
		su.Add(fmt.Sprint(op, "load", n), w, oracle, func(p *probe) { p.Ret(p.Op(op+"load", s(w), pointer, ":: (load ("+s(n)+"))")) })
	})
	su.Add(fmt.Sprint("extload", w), n, "r = *m", func(p *probe) { p.Ret(p.Op("trunc", s(n), p.Op("load", s(w), pointer, ":: (load ("+s(n)+"))"))) })
	for _, ordering := range []string{"", "release ", "seq_cst "} {
		su.Add(fmt.Sprint("truncstore", w, ordering), n, "*m = a", func(p *probe) { p.Multi("store", nil, p.Arg("a", w), pointer, ":: (store "+ordering+"("+s(n)+"))") })
	}
}

func (su *suite) addresses() {
	add := func(p *probe, x, y string) string { return p.Op("ptr_add", targettest.TypeOf(x), x, y) }
	three := func(p *probe) string { return p.Op("and", "s64", p.Arg("a", 64), p.Constant(64, 3)) }
	hidden := func(p *probe, address string) string { return p.Op("freeze", targettest.TypeOf(address), address) } // from the access
	onStack := func(p *probe) string {
		p.Fields = "stack: [{ id: 0, size: 32, alignment: 8 }]\n"
		slot := p.Op("frame_index", "p0", "%stack.0")
		for at := int64(0); at < 32; at += 8 {
			p.Store(p.Load("s64", p.At(at)), add(p, slot, p.Constant(64, at)))
		}
		return slot
	}
	for _, mode := range []struct {
		c     string
		build func(p *probe, base string) string
	}{
		{"0", func(_ *probe, base string) string { return base }},
		{"7", func(p *probe, base string) string { return add(p, base, p.Constant(64, 7)) }},
		{"(a & 3)", func(p *probe, base string) string { return add(p, base, three(p)) }},
		{"(a & 3) * 4 + 5", func(p *probe, base string) string {
			return add(p, add(p, base, p.Op("shl", "s64", three(p), p.Constant(8, 2))), p.Constant(64, 5))
		}},
		{"(a & 3) * 8 + 2", func(p *probe, base string) string {
			return add(p, add(p, base, p.Constant(64, 2)), p.Op("mul", "s64", three(p), p.Constant(64, 8)))
		}},
		{"3", func(p *probe, base string) string { return add(p, add(p, base, p.Constant(64, 9)), p.Constant(64, -6)) }},
		{"4", func(p *probe, base string) string { return add(p, add(p, base, p.Constant(64, 9)), p.Constant(32, -5)) }},
	} {
		su.Add("address "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.Ret(p.Load("s8", mode.build(p, pointer))) })
		su.Add("pointer "+mode.c, 8, "r = (u64)p + "+mode.c, func(p *probe) { p.Ret(mode.build(p, pointer)) })
		su.Add("stack "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.Ret(p.Load("s8", mode.build(p, onStack(p)))) })
		su.Add("pointer into the stack "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.Ret(p.Load("s8", hidden(p, mode.build(p, onStack(p))))) })
		// Nothing sets the base of gs, so it is 0; that of fs is the thread pointer.
		su.Add("gs "+mode.c, 8, "r = m["+mode.c+"]", func(p *probe) { p.Ret(p.Load("s8", mode.build(p, p.Op("addrspace_cast", "p256", pointer)))) })
		su.Add("fs "+mode.c, 8, "r = ((u8 *)__builtin_thread_pointer())["+mode.c+"]", func(p *probe) {
			p.Ret(p.Load("s8", mode.build(p, hidden(p, p.Op("inttoptr", "p257", p.Constant(64, 0))))))
		})
	}
	su.Add("scaled-sum", 64, "r = a + b * 4", func(p *probe) {
		p.Ret(p.Op("add", "s64", p.Op("shl", "s64", p.Arg("b", 64), p.Constant(8, 2)), p.Arg("a", 64)))
	})
	su.Add("ptrmask", 64, "r = (u64)p & a", func(p *probe) { p.Ret(p.Op("ptrmask", "p0", pointer, p.Arg("a", 64))) })
	each(map[string]string{"near": "near", "far": "&far", "mine": "&mine", "theirs": "&theirs"}, func(name, c string) {
		su.Add("address-of-"+name, 64, "r = (u64)"+c, func(p *probe) { p.Ret(p.Op("global_value", "p0", "@"+name)) })
		su.Add("value-of-"+name, 64, "r = *"+c, func(p *probe) { p.Ret(p.Load("s64", p.Op("global_value", "p0", "@"+name))) })
	})
	su.Add("thread-local-address", 64, "r = mine", func(p *probe) {
		p.Ret(p.Load("s64", p.Op("intrinsic", "p0", "intrinsic(@llvm.threadlocal.address)", p.Op("global_value", "p0", "@mine"))))
	})
	su.Add("division-beside-a-high-byte", 8, "r = (u8)(a >> 8); *m = y", func(p *probe) {
		p.Line("$ax = COPY ", p.Arg("a", 16))
		p.Store(p.Op("udiv", "s8", p.Arg("b", 8), p.Constant(8, 1)), pointer)
		p.Line("%y:gr8_abcd_l = COPY $ah\n    %r:_(s8) = COPY %y")
		p.Ret("%r(s8)")
	})
	su.Add("global-offset", 64, "r = near[2]", func(p *probe) { p.Ret(p.Load("s64", add(p, p.Op("global_value", "p0", "@near"), p.Constant(64, 16)))) })
	su.Add("pointer-into-a-global", 64, "r = (u64)&near[2]", func(p *probe) { p.Ret(add(p, p.Op("global_value", "p0", "@near"), p.Constant(64, 16))) })
	for i, form := range []func(*probe, string) string{func(_ *probe, address string) string { return address }, hidden} {
		su.Add(fmt.Sprint("pool-entry-", i), 64, "r = 77", func(p *probe) {
			p.Fields = "constants: [{ id: 0, value: 'i64 77', alignment: 8 }]\n"
			p.Ret(p.Load("s64", form(p, p.Op("constant_pool", "p0", "%const.0"))))
		})
	}
	for space, words := range []string{`extern void *mmap(void *, u64, int, int, int, long); static u64 *w; if (!w) w = mmap((void *)0x10000000, 4096, 3, 0x32, -1, 0); w[0] = a; w[1] = b`, "u64 *w = __builtin_thread_pointer()"} {
		typ, at := fmt.Sprint("p", 256+space), int64(0x10000000*(1-space))
		su.Add("constant-address-"+typ, 64, words+"; r = w[0] - w[1]", func(p *probe) {
			p.Ret(p.Op("sub", "s64", p.Load("s64", p.Op("constant", typ, fmt.Sprint("i64 ", at))), p.Load("s64", p.Op("inttoptr", typ, p.Constant(64, at+8)))))
		})
	}
	su.Add("select-on-an-extended-bit", 64, "r = x < y ? c : a", func(p *probe) {
		less := p.Op("zext", "s32", p.Op("trunc", "s1", p.Op("icmp", "s8", "intpred(ult)", p.Arg("a", 64), p.Arg("b", 64))))
		p.Ret(p.Op("select", "s64", less, p.Arg("c", 64), p.Arg("a", 64)))
	})
	su.Add("va-copy", 64, "memcpy(m + 4, m + 1, 24)", func(p *probe) {
		p.Multi("intrinsic_w_side_effects", nil, "intrinsic(@llvm.va_copy)", p.At(32), p.At(8))
	})
	su.Add("return-address-is-in-the-frame", 64, "r = 1", func(p *probe) {
		frame := p.Op("intrinsic", "p0", "intrinsic(@llvm.frameaddress)", "0")
		p.Ret(p.Op("icmp", "s1", "intpred(eq)", p.Load("p0", add(p, frame, p.Constant(64, 8))), p.Op("intrinsic", "p0", "intrinsic(@llvm.returnaddress)", "0")))
	})
	su.Add("division-beside-a-waiting-result", 64, "r = a", func(p *probe) {
		p.Line("$rax = COPY %a(s64)")
		p.Store(p.Op("udiv", "s64", p.Load("s64", pointer), p.Constant(64, 1)), pointer)
		p.Line("RET 0, implicit $rax")
	})
	su.Add("zero-between-flags-and-their-use", 32, "r = x < y; *m = 0", func(p *probe) {
		p.Line("%x:gr32 = COPY ", p.Arg("a", 32))
		p.Line("%y:gr32 = COPY ", p.Arg("b", 32))
		p.Line("CMP32rr %x, %y, implicit-def $eflags")
		p.Store(p.Op("freeze", "s32", p.Constant(32, 0)), pointer)
		p.Line("%below:gr8 = SETCCr 2, implicit $eflags")
		p.Line("%r:_(s8) = COPY %below")
		p.Ret("%r(s8)")
	})
}

// atomics checks what each atomic rule computes. TestAtomicsWithThreads checks that it is atomic.
func (su *suite) atomics(w int) {
	t := s(w)
	access := func(kind, ordering string) string { return fmt.Sprintf(":: (%s %s (%s))", kind, ordering, t) }
	each(alu, func(op, c string) {
		for _, src := range sources[:2] {
			su.Add("atomic-"+op+"-"+src.name, w, src.c+"x = *m; *m = "+c, func(p *probe) { p.Op("atomicrmw_"+op, t, pointer, src.build(p, w), access("load store", "seq_cst")) })
		}
	})
	each(targettest.Updates, func(op, c string) {
		su.Add("atomic-fetch-"+op, w, "r = *m; *m = "+c, func(p *probe) {
			p.Ret(p.Op("atomicrmw_"+op, t, pointer, p.Arg("a", w), access("load store", "monotonic")))
		})
	})
	su.Add("retry-loops-in-a-loop", w, "for (int i = 0; i < 3; i++) *m ^= x, *m = ~(*m & y); r = a; m[1] = c", func(p *probe) {
		x, y, zero := p.Arg("a", w), p.Arg("b", w), p.Constant(64, 0)
		p.Line("bb.1:\n    successors: %bb.1, %bb.2")
		i := p.Op("phi", "s64", zero, "%bb.0", "%next(s64)", "%bb.1")
		p.Store(p.Op("atomicrmw_xor", t, pointer, x, access("load store", "seq_cst")), p.At(int64(w/8)))
		p.Op("atomicrmw_nand", t, pointer, y, access("load store", "seq_cst"))
		p.Line("%next:_(s64) = G_ADD ", i, ", ", p.Constant(64, 1))
		p.Line("G_BRCOND ", p.Op("icmp", "s1", "intpred(ult)", "%next(s64)", p.Constant(64, 3)), ", %bb.1\n  bb.2:")
		p.Line("$rax = COPY %a(s64)\n    $r8 = COPY %b(s64)")
		p.Store(p.Constant(w, 0), p.At(int64(w/8)))
		p.Op("atomicrmw_umax", t, p.At(int64(w/8)), p.Arg("c", w), access("load store", "seq_cst"))
		p.Line("RET 0, implicit $rax, implicit $r8")
	})
	for _, ordering := range []string{"", "release", "seq_cst"} {
		if w > 8 { // no rule stores these from the vector bank, so they need a repair
			su.Add("store-from-vector-"+ordering, w, "*m = a", func(p *probe) {
				p.Multi("store", nil, p.InBank("vecr", p.Arg("a", w)), pointer, access("store", ordering))
			})
			su.Add("load-to-vector-"+ordering, w, "r = *m", func(p *probe) {
				p.Ret(p.InBank("vecr", p.Op("load", t, pointer, access("load", strings.Replace(ordering, "release", "acquire", 1)))))
			})
		}
	}
	su.Add("cmpxchg", w, "r = *m; if (*m == x) *m = c", func(p *probe) {
		p.Ret(p.Op("atomic_cmpxchg", t, pointer, p.Arg("a", w), p.Arg("c", w), access("load store", "seq_cst seq_cst")))
	})
	for _, bit := range []string{"s1", "s8"} {
		su.Add("cmpxchg-"+bit, w, "m[1] = *m; if ((r = *m == x)) *m = c", func(p *probe) {
			r := p.Multi("atomic_cmpxchg_with_success", []string{t, bit}, pointer, p.Arg("a", w), p.Arg("c", w), access("load store", "acq_rel acquire"))
			p.Store(r[0], p.At(int64(w/8)))
			p.Ret(r[1])
		})
	}
	for i, ordering := range []string{"unordered", "seq_cst"} {
		su.Add("atomic-swap-by-hand-"+ordering, w, "r = *m; *m = a", func(p *probe) {
			old := p.Op("load", t, pointer, access("load", ordering))
			p.Multi("fence", nil, fmt.Sprint(6+i), "1")
			p.Multi("store", nil, p.Arg("a", w), pointer, access("store", ordering))
			p.Ret(old)
		})
	}
}
