package x86_test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/testing/targettest"
)

// tree builds an expression such as "(add (shl a 2) -5)" at a width, which an operation changes for itself and its
// operands by a suffix: "(zext:64 (add:32 a b))". a, b and c are the arguments, and m is what p points to. A compare is
// named by its predicate, and MIR flags follow a "!".
func tree(p *probe, w int, text string) string {
	words := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text))
	next := func() (word string) {
		word, words = words[0], words[1:]
		return word
	}
	var build func(w int) string
	build = func(w int) string {
		word := next()
		if n, err := strconv.ParseInt(word, 0, 64); err == nil {
			return p.Constant(w, n)
		}
		op, flag := word, ""
		if word == "(" {
			op, flag, _ = strings.Cut(next(), "!")
		}
		op, bits, resized := strings.Cut(op, ":")
		if resized {
			w, _ = strconv.Atoi(bits)
		}
		if word != "(" && op == "m" {
			return p.Load(s(w), pointer)
		} else if word != "(" {
			return p.Arg(op, w)
		}
		var operands []string
		for words[0] != ")" {
			operands = append(operands, build(w))
		}
		if next(); targettest.IntPredicates[op] != "" {
			return p.Op("icmp", "s1", append([]string{"intpred(" + op + ")"}, operands...)...)
		}
		return p.Flagged(flag, op, s(w), operands...)
	}
	return build(w)
}

// shortForms covers the rules that only make code shorter or faster, and what lies just beside each.
func (su *suite) shortForms(w int) {
	add := func(text, c string) *probe {
		return su.Add(text, w, "r = (U)("+c+")", func(p *probe) { p.Ret(tree(p, w, text)) })
	}
	for _, step := range []string{"1", "-1"} {
		add("(add a "+step+")", "x + "+step)
		su.Add("step"+step, w, "*m += "+step, func(p *probe) { p.Store(tree(p, w, "(add m "+step+")"), pointer) })
	}
	add("(shl a 1)", "x << 1")
	add("(xor:1 (ult:"+strconv.Itoa(w)+" a b) c)", "(x < y ^ c) & 1")
	each(map[string]string{"sgt a -1": "(S)x > -1", "slt a 1": "(S)x < 1", "sge a -1": "(S)x >= -1", "ult a 1": "x < 1"}, func(compare, c string) {
		add("(zext ("+compare+"))", c)
	})
	if w < 32 {
		return
	}
	add("(sext (ult a b))", "-(U)(x < y)")
	su.sums(w, add)
	for _, n := range []int{7, 8, 16, 32}[:2+w/32] {
		add(fmt.Sprintf("(and a %d)", 1<<n-1), fmt.Sprintf("x & %d", 1<<n-1))
		signed := fmt.Sprintf("(S)(x << %d) >> %[1]d", w-n)
		add(fmt.Sprintf("(ashr (shl a %d) %[1]d)", w-n), signed)
		add(fmt.Sprintf("(ashr (shl a %d) %d)", w-n, w-n-1), fmt.Sprintf("(S)(x << %d) >> %d", w-n, w-n-1))
		su.Add(fmt.Sprint("sext-inreg", n), w, "r = (U)("+signed+")", func(p *probe) { p.Ret(p.Op("sext_inreg", s(w), p.Arg("a", w), fmt.Sprint(n))) })
	}
	for _, mask := range []int64{0x80, 0xff, 0x100, 0x7fffffff, 0x80000000, 0xffffffff, 1 << 32, 3 << 32, -1 << 63}[:4+5*(w/64)] {
		each(map[string]string{"eq": "==", "ne": "!=", "slt": "<"}, func(pred, c string) {
			add(fmt.Sprintf("(%s (and a %d) 0)", pred, mask), fmt.Sprintf("(S)(x & %#xull) %s 0", uint64(mask), c))
		})
	}
	counts := []string{"b", "(zext b:8)", fmt.Sprintf("(and b %d)", w-1), fmt.Sprintf("(zext (and:16 b %d))", w-1), "(and b 15)"}
	for i, n := range counts {
		c, defined := []string{"b", "b", "b % W", "b % W", "b % 16"}[i], []string{fmt.Sprint("b < ", w), "1"}[min(1, i/2)]
		add("(lshr a "+n+")", "x >> "+c).Assume = defined
		add("(eq (and a (shl 1 "+n+")) 0)", "!(x >> "+c+" & 1)").Assume = defined
		add("(ne (and (lshr a "+n+") 1) 0)", "x >> "+c+" & 1").Assume = defined
	}
	if w == 64 {
		each(map[string]string{"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}, func(op, c string) {
			add("(zext ("+op+":32 a b))", "(u32)(a "+c+" b)")
			add("(zext ("+op+":32 a -1))", "(u32)(a "+c+" -1)")
		})
		each(map[string]string{"shl": "(u32)a <<", "lshr": "(u32)a >>", "ashr": "(s32)a >>"}, func(op, c string) {
			add("(zext ("+op+":32 a (and b 31)))", "(u32)("+c+" b % 32)")
			add("(zext ("+op+":32 a 0))", "(u32)a")
		})
	}
}

func (su *suite) sums(w int, add func(text, c string) *probe) {
	for n := 1; n <= 4; n++ {
		add(fmt.Sprintf("(add a (shl b %d))", n), fmt.Sprintf("x + (y << %d)", n))
		add(fmt.Sprintf("(or!disjoint (and a 1) (shl b %d))", n), fmt.Sprintf("x & 1 | y << %d", n))
		add(fmt.Sprintf("(or a (shl b %d))", n), fmt.Sprintf("x | y << %d", n))
		add(fmt.Sprintf("(or!disjoint (shl b %d) 1)", n), fmt.Sprintf("1 | y << %d", n))
	}
	for _, d := range []string{"-7", "2147483647", "-2147483648", "2147483648"}[:3+w/64] {
		add("(add (shl b 2) "+d+")", "y * 4 + "+d)
		add("(add (add a b) "+d+")", "x + y + "+d)
		add("(add (add a (shl b 3)) "+d+")", "x + y * 8 + "+d)
	}
	for _, n := range []string{"3", "9", "6", "7", "24", "40", "72", "56", "-24", "0x60000000"} {
		add("(mul a "+n+")", "x * "+n)
	}
}

func (su *suite) pointerUpdates() {
	each(map[string]string{"a": "a", "-16": "-16", "0x80000000": "0x80000000"}, func(offset, c string) {
		su.Add("advance-"+offset, 64, "*m += "+c, func(p *probe) {
			p.Store(p.Op("ptr_add", "p0", p.Load("p0", pointer), tree(p, 64, offset)), pointer)
		})
	})
	su.Add("clear", 64, "m[0] = m[1] = 0", func(p *probe) { p.Store(p.Op("merge_values", "s128", p.Constant(64, 0), p.Constant(64, 0)), pointer) })
	su.Add("loaded-base", 64, "r = *m + a", func(p *probe) { p.Ret(p.Op("ptr_add", "p0", p.Load("p0", pointer), p.Arg("a", 64))) })
	each(map[string]string{"m": "*m", "(sub 0 a)": "-a"}, func(offset, c string) {
		su.Add("offset-"+offset, 64, "r = (u64)p + "+c, func(p *probe) { p.Ret(p.Op("ptr_add", "p0", pointer, tree(p, 64, offset))) })
	})
}

func (su *suite) jumpTable() {
	su.Add("jump-table", 64, "r = a & 1 ? b : c", func(p *probe) {
		p.Fields = "jumpTable:\n  kind: label-difference32\n  entries:\n    - id: 0\n      blocks: [ '%bb.1', '%bb.2' ]\n"
		p.Line("G_BR %bb.3\n  bb.3:\n    successors: %bb.1, %bb.2")
		table := p.Op("jump_table", "p0", "%jump-table.0")
		entry := p.Op("sext", "s64", p.Load("s32", p.Op("ptr_add", "p0", table, tree(p, 64, "(shl (and a 1) 2)"))))
		p.Multi("brindirect", nil, p.Op("ptr_add", "p0", table, entry))
		p.Line("bb.1:")
		p.Ret("%c(s64)")
		p.Line("bb.2:")
		p.Ret("%b(s64)")
	})
}

func (su *suite) floatIdioms(w int, rounds bool) {
	t := s(w)
	add := func(name, c string, build func(p *probe, f, g string) string) *probe {
		return su.Add(name, w, fmt.Sprintf("__auto_type f = F%d(a); __auto_type g = F%[1]d(b); r = B%[1]d(%s)", w, c), func(p *probe) {
			p.Ret(p.InBank("vecr", build(p, p.InBank("vecr", p.Arg("a", w)), p.InBank("vecr", p.Arg("b", w)))))
		})
	}
	for _, pred := range []string{"olt", "ogt", "ole", "ult"} {
		compare := func(p *probe, f, g string) string { return p.Op("fcmp", "s1", "floatpred("+pred+")", f, g) }
		add("first-if-"+pred, targettest.FloatPredicates[pred]+" ? f : g", func(p *probe, f, g string) string { return p.Op("select", t, compare(p, f, g), f, g) })
		add("second-if-"+pred, targettest.FloatPredicates[pred]+" ? g : f", func(p *probe, f, g string) string { return p.Op("select", t, compare(p, f, g), g, f) })
	}
	if rounds {
		each(map[string]string{
			"frint": "rint", "fnearbyint": "nearbyint", "intrinsic_roundeven": "rint", "ffloor": "floor", "fceil": "ceil", "intrinsic_trunc": "trunc",
		}, func(op, c string) {
			add(op, "__builtin_"+c+"(f)", func(p *probe, f, _ string) string { return p.Op(op, t, f) }).Canon = fmt.Sprint("nan", w)
		})
	}
}
