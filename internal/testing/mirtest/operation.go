package mirtest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

func (g *generator) line(text string) { g.at.body.WriteString("    " + text + "\n") }

func (g *generator) word(words string) string { return choose(g, strings.Fields(words)...) }

func (g *generator) width() int {
	return choose(g, 32, 32, 32, 32, 32, 32, 64, 64, 64, 64, 8, 8, 8, 16, 1, choose(g, 3, 24, 33, 65, 128))
}

func (g *generator) fresh(width int) *value {
	g.next++
	return &value{name: "%" + strconv.Itoa(g.next-1), width: width}
}

// define appends an instruction whose text ends with its registers.
func (g *generator) define(results []*value, text string, operands ...*value) {
	var defs, uses []string
	risky := false
	for _, v := range operands {
		uses, risky, v.used = append(uses, v.name), risky || v.risky, true
	}
	for _, v := range results {
		defs, v.risky = append(defs, fmt.Sprintf("%s:_(s%d)", v.name, v.width)), risky
	}
	g.line(strings.TrimSpace(strings.Join(defs, ", ") + " = " + text + " " + strings.Join(uses, ", ")))
	g.at.values = append(g.at.values, results...)
}

func (g *generator) add(width int, text string, operands ...*value) *value {
	v := g.fresh(width)
	g.define([]*value{v}, text, operands...)
	return v
}

// flagged is add, now and then with some of the flags.
func (g *generator) flagged(width int, flags, text string, operands ...*value) *value {
	if flags == "" || !g.oneIn(5) {
		return g.add(width, text, operands...)
	}
	v := g.add(width, strings.Join(slices.Compact([]string{g.word(flags), g.word(flags), text}), " "), operands...)
	v.risky = true
	return v
}

func (g *generator) pointer(text string) string {
	name := g.fresh(64).name
	g.line(name + ":_(p0) = " + text)
	return name
}

// hide keeps the value that was made last from being used again.
func (g *generator) hide(v *value) *value {
	g.at.values = g.at.values[:len(g.at.values)-1]
	return v
}

func (g *generator) constant(width int, n uint64) *value {
	return g.hide(g.add(width, fmt.Sprintf("G_CONSTANT i%d %d", width, mir.SignExtend(int64(n), width))))
}

// find returns a value that is at hand and fits, most likely a recent one, or nil.
func (g *generator) find(fits func(*value) bool) *value {
	var found *value
	for b := g.at; ; b = g.blocks[b.dominator] {
		for _, v := range slices.Backward(b.values) {
			if fits(v) {
				if found = v; g.oneIn(3) {
					return v
				}
			}
		}
		if b.dominator < 0 {
			return found
		}
	}
}

// safe returns an integer that is not poison.
func (g *generator) safe(width int) *value {
	if g.oneIn(6) {
		return g.constant(width, edge(g.Rand, width))
	}
	other := g.oneIn(6)
	v := g.find(func(v *value) bool { return !v.float && !v.risky && (other || v.width == width) })
	if v == nil {
		v = g.find(func(v *value) bool { return !v.float && !v.risky })
	}
	switch {
	case v.width > width:
		return g.add(width, "G_TRUNC", v)
	case v.width < width:
		return g.add(width, g.word("G_ZEXT G_SEXT"), v)
	}
	v.used = true
	return v
}

// integer returns one that may be.
func (g *generator) integer(width int) *value {
	if v := g.find(func(v *value) bool { return !v.float && v.width == width }); v != nil && g.oneIn(2) {
		return v
	}
	return g.safe(width)
}

// pair returns two operands: often a value and a constant, and sometimes one value twice.
func (g *generator) pair(width int, draw func(int) *value) (x, y *value) {
	switch x = draw(width); g.IntN(8) {
	case 0:
		return x, x
	case 1, 2, 3:
		return x, g.constant(width, edge(g.Rand, width))
	}
	return x, draw(width)
}

func (g *generator) condition(draw func(int) *value) *value {
	if g.oneIn(4) {
		return draw(1)
	}
	x, y := g.pair(g.width(), draw)
	return g.add(1, g.comparison(), x, y)
}

func (g *generator) comparison() string {
	return "G_ICMP intpred(" + g.word("eq ne eq ne ugt uge ult ule sgt sge slt sle") + "),"
}

// count returns a shift count, which is seldom too large.
func (g *generator) count(width int) *value {
	w := choose(g, width, width, 8, 64)
	switch k := g.IntN(16); {
	case k == 0:
		v := g.hide(g.add(w, "COPY", g.integer(w)))
		v.risky = true
		return v
	case k < 5 && width&(width-1) == 0:
		return g.add(w, "G_AND", g.integer(w), g.constant(w, uint64(width-1)))
	}
	return g.constant(w, uint64(choose(g, g.IntN(width), g.IntN(width), g.IntN(min(width, 4)), width-1)))
}

var flagsOf = map[string]string{
	"G_ADD": "nsw nuw", "G_SUB": "nsw nuw", "G_MUL": "nsw nuw", "G_SHL": "nsw nuw", "G_OR": "disjoint",
	"G_LSHR": "exact", "G_ASHR": "exact", "G_UDIV": "exact", "G_SDIV": "exact",
}

func (g *generator) operation() {
	w := g.width()
	switch k := g.IntN(40); {
	case k < 13:
		op := g.word("G_ADD G_ADD G_SUB G_SUB G_MUL G_AND G_AND G_OR G_OR G_XOR G_XOR")
		x, y := g.pair(w, g.integer)
		g.flagged(w, flagsOf[op], op, x, y)
	case k < 15:
		x, y := g.pair(w, g.integer)
		g.add(w, g.word("G_SMIN G_SMAX G_UMIN G_UMAX G_UMULH G_SMULH G_UADDSAT G_SADDSAT G_USUBSAT G_SSUBSAT G_ABDS G_ABDU"), x, y)
	case k < 19:
		op := g.word("G_SHL G_LSHR G_ASHR")
		g.flagged(w, flagsOf[op], op, g.integer(w), g.count(w))
	case k < 21:
		g.division(max(w, 8))
	case k < 23:
		x, y := g.pair(w, g.integer)
		g.flagged(1, "samesign", g.comparison(), x, y)
	case k < 26:
		x, y := g.pair(w, g.integer)
		g.add(w, "G_SELECT", g.condition(g.integer), x, y)
	case k < 29:
		g.conversion(w)
	case k < 33:
		g.rare(w)
	case k < 36:
		g.floating(choose(g, 32, 64))
	default:
		g.access(choose(g, 8, 16, 32, 64))
	}
}

func (g *generator) division(w int) {
	op := g.word("G_UDIV G_SDIV G_UREM G_SREM")
	var y *value
	if n := edge(g.Rand, w); g.oneIn(3) { // it has bit 1 and lacks bit 0, so it is neither 0 nor -1
		y = g.add(w, "G_OR", g.add(w, "G_AND", g.safe(w), g.constant(w, ^uint64(1))), g.constant(w, 2))
	} else if v := mir.SignExtend(int64(n), w); v != 0 && (v != -1 || op[2] == 'U') {
		y = g.constant(w, n)
	} else {
		y = g.constant(w, 1<<g.IntN(7))
	}
	g.flagged(w, flagsOf[op], op, g.integer(w), y)
}

func (g *generator) conversion(w int) {
	x := g.integer(g.width())
	switch {
	case x.width > w:
		g.flagged(w, "nsw nuw", "G_TRUNC", x)
	case x.width == w:
		if w > 1 {
			x.used = true
			g.add(w, fmt.Sprintf("G_SEXT_INREG %s, %d", x.name, 1+g.IntN(w-1))).risky = x.risky
		}
	case g.oneIn(4): // the bits that it adds must not be seen
		if wide := g.hide(g.add(w, "G_ANYEXT", x)); g.oneIn(2) || x.width > 63 {
			g.add(x.width, "G_TRUNC", wide)
		} else {
			g.add(w, "G_AND", wide, g.constant(w, 1<<x.width-1))
		}
	case g.oneIn(2):
		g.flagged(w, "nneg", "G_ZEXT", x)
	default:
		g.add(w, "G_SEXT", x)
	}
}

func (g *generator) rare(w int) {
	x, y := g.pair(w, g.integer)
	switch g.IntN(10) {
	case 0, 1:
		g.add(w, g.word("G_ABS G_CTLZ G_CTTZ G_CTPOP G_BITREVERSE COPY"), x)
	case 2:
		if w%16 == 0 {
			g.add(w, "G_BSWAP", x)
		}
	case 3:
		g.add(w, g.word("G_ROTL G_ROTR"), x, y)
	case 4:
		g.add(w, g.word("G_FSHL G_FSHR"), x, y, g.integer(w))
	case 5:
		g.define([]*value{g.fresh(w), g.fresh(1)}, g.word("G_UADDO G_SADDO G_USUBO G_SSUBO G_UMULO G_SMULO"), x, y)
	case 6:
		g.define([]*value{g.fresh(w), g.fresh(1)}, g.word("G_UADDE G_USUBE G_SADDE G_SSUBE"), x, y, g.integer(1))
	case 7:
		if w%16 == 0 {
			g.define([]*value{g.fresh(w / 2), g.fresh(w / 2)}, "G_UNMERGE_VALUES", x)
		}
	case 8:
		if w%8 == 0 && w <= 64 {
			g.add(2*w, "G_MERGE_VALUES", x, y)
		}
	default:
		if !x.risky || g.oneIn(3) { // a run that freezes poison cannot be compared
			g.add(w, "G_FREEZE", x).risky = false
		}
	}
}

func (g *generator) float(w int) *value {
	v := g.find(func(v *value) bool { return v.float && v.width == w })
	switch k := g.IntN(8); {
	case k < 2:
		n, name := choose(g, edgeFloats...), "double"
		if w == 32 {
			n, name = float64(float32(n)), "float"
		}
		return g.hide(g.add(w, fmt.Sprintf("G_FCONSTANT %s 0x%016X", name, math.Float64bits(n))))
	case v != nil && k < 7:
		return v
	case g.oneIn(3):
		return g.integer(w)
	}
	v = g.add(w, g.word("G_SITOFP G_UITOFP"), g.integer(choose(g, 8, 32, 64)))
	v.float = true
	return v
}

func (g *generator) floating(w int) {
	x := g.float(w)
	switch g.IntN(10) {
	case 0, 1, 2, 3:
		g.flagged(w, "nnan ninf", g.word("G_FADD G_FSUB G_FMUL G_FDIV"), x, choose(g, x, g.float(w), g.float(w))).float = true
	case 4, 5:
		g.add(w, g.word("G_FNEG G_FNEG G_FABS G_FABS G_FSQRT G_FFLOOR G_FCEIL G_INTRINSIC_TRUNC"), x).float = true
	case 6:
		g.add(96-w, map[int]string{32: "G_FPEXT", 64: "G_FPTRUNC"}[w], x).float = true
	case 7:
		g.add(choose(g, 32, 64), g.word("G_FPTOSI G_FPTOUI"), x).risky = true
	default:
		_, names := spelling.Predicates(mir.KindFloatPred)
		g.add(1, "G_FCMP floatpred("+choose(g, names...)+"),", x, g.float(w))
	}
}

// access reads or writes the stack object or @data, neither of which ever holds poison.
func (g *generator) access(w int) {
	places := uint64(objectSize - w/8) // as a mask, it keeps an offset aligned and inside the object
	offset := g.constant(64, g.Uint64()&places)
	if g.oneIn(3) {
		offset = g.add(64, "G_AND", g.safe(64), g.constant(64, places))
		offset.used = true
	}
	p := g.pointer("G_PTR_ADD " + choose(g, g.bases...) + ", " + offset.name)
	volatile := choose(g, "", "", "volatile ")
	switch k := g.IntN(8); {
	case k < 3:
		g.line(fmt.Sprintf("G_STORE %s, %s :: (%sstore (s%d))", g.safe(w).name, p, volatile, w))
	case k == 3:
		g.add(w, fmt.Sprintf("G_ATOMICRMW_%s %s, %s :: (load store seq_cst (s%d))", g.word("ADD SUB XCHG AND NAND XOR MAX UMIN"), p, g.safe(w).name, w))
	case k == 4 && w < 64:
		g.add(64, fmt.Sprintf("%s %s :: (%sload (s%d))", g.word("G_ZEXTLOAD G_SEXTLOAD"), p, volatile, w))
	default:
		g.add(w, fmt.Sprintf("G_LOAD %s :: (%sload (s%d))", p, volatile, w))
	}
}
