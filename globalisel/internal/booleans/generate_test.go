package booleans_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// generator writes a loop of random operations on booleans. Results that are none go to globals of their own.
type generator struct {
	*rand.Rand
	text   strings.Builder
	sizes  []int
	widths []int
	known  map[int][]string // booleans, by their lanes
	count  int
}

var pointer = mir.Pointer(0, 64)

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func booleans(n int) mir.Type { return mir.Vector(n, mir.S1) }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.text, "    "+format+"\n", args...)
}

func (g *generator) def(t mir.Type, format string, args ...any) string {
	g.count++
	g.line("%%v%d:_(%s) = %s", g.count, t, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.count)
}

func (g *generator) constant(t mir.Type, v int) string {
	return g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(int64(v), t.Bits()))
}

func (g *generator) output() string { return g.def(pointer, "G_GLOBAL_VALUE @out%d", g.count) }
func (g *generator) input() string  { return g.def(pointer, "G_GLOBAL_VALUE @in%d", g.IntN(30)) }

func (g *generator) show(t mir.Type, format string, args ...any) {
	g.line("G_STORE %s, %s :: (store (%s), align 1)", g.def(t, format, args...), g.output(), t)
}

func (g *generator) load(t mir.Type) string {
	return g.def(t, "G_LOAD %s :: (load (%s), align 1)", g.input(), t)
}

// numbers returns a type of so many lanes that fits a global.
func (g *generator) numbers(n int) mir.Type {
	if width := pick(g, g.widths...); width == 64 && n <= 32 && g.IntN(4) == 0 {
		return mir.Vector(n, pointer)
	} else if n*width <= 2048 {
		return mir.Vector(n, mir.Scalar(width))
	}
	return mir.Vector(n, mir.S8)
}

func (g *generator) integers(n int) mir.Type {
	return mir.Vector(n, mir.Scalar(g.numbers(n).Elem().Bits()))
}

func (g *generator) list(n int, item func(i int) string) string {
	var list []string
	for i := range n {
		list = append(list, item(i))
	}
	return strings.Join(list, ", ")
}

func (g *generator) value(n int) string {
	if known := g.known[n]; len(known) > 0 && g.IntN(4) > 0 {
		return pick(g, known...)
	}
	v := g.source(n)
	g.known[n] = append(g.known[n], v)
	return v
}

var predicates = strings.Fields("eq ne ugt uge ult ule sgt sge slt sle")

func (g *generator) source(n int) string {
	t, wide := booleans(n), g.integers(n)
	switch g.IntN(14) {
	case 0:
		return g.load(t)
	case 1:
		return g.def(t, "G_BITCAST %s", g.load(mir.Scalar(n)))
	case 2:
		return g.def(t, "G_TRUNC %s", g.load(wide))
	case 3:
		return g.def(t, "G_BUILD_VECTOR %s", g.list(n, func(int) string { return g.constant(mir.S1, g.IntN(2)) }))
	case 4, 5:
		all := pick(g, g.constant(mir.S1, 0), g.constant(mir.S1, 1), g.load(mir.S1))
		return g.def(t, "G_BUILD_VECTOR %s", g.list(n, func(int) string { return all }))
	case 6:
		lanes := []string{g.load(mir.S1), g.load(mir.S1), g.load(mir.S1), g.constant(mir.S1, 1)}
		return g.def(t, "G_BUILD_VECTOR %s", g.list(n, func(int) string { return pick(g, lanes...) }))
	case 7:
		zero := g.constant(wide.Elem(), 0)
		return g.def(t, "G_ICMP intpred(slt), %s, %s", g.load(wide), g.def(wide, "G_BUILD_VECTOR %s", g.list(n, func(int) string { return zero })))
	case 8:
		if width := wide.Elem().Bits(); width == 32 || width == 64 {
			return g.def(t, "G_FCMP floatpred(%s), %s, %s", pick(g, "olt", "uge"), g.load(wide), g.load(wide))
		}
	case 9:
		if g.IntN(3) == 0 {
			g.count++
			name := fmt.Sprintf("%%carry%d", g.count)
			g.line("%ssum:_(%s), %[1]s:_(%[3]s) = G_UADDO %s, %s", name, wide, t, g.load(wide), g.load(wide))
			return name
		}
	}
	wide = g.numbers(n)
	return g.def(t, "G_ICMP intpred(%s), %s, %s", pick(g, predicates...), g.load(wide), g.load(wide))
}

// step returns booleans that are made of others.
func (g *generator) step(n int) string {
	t := booleans(n)
	switch g.IntN(9) {
	case 0:
		return g.def(t, "G_ICMP intpred(%s), %s, %s", pick(g, predicates...), g.value(n), g.value(n))
	case 1:
		return g.def(t, "G_SELECT %s, %s, %s", pick(g, g.value(n), g.value(n), g.load(mir.S1)), g.value(n), g.value(n))
	case 2:
		return g.def(t, "%s %s", pick(g, "G_FREEZE", "COPY"), g.value(n))
	case 3:
		return g.def(t, "G_INSERT_VECTOR_ELT %s, %s, %s", g.value(n), g.load(mir.S1), g.index(n))
	case 4, 5:
		from, inOrder := pick(g, g.sizes...), g.IntN(2) == 0
		start := pick(g, 0, 0, n)
		return g.def(t, "G_SHUFFLE_VECTOR %s, %s, shufflemask(%s)", g.value(from), g.value(from), g.list(n, func(i int) string {
			if inOrder {
				return fmt.Sprint((start + i) % (2 * from))
			}
			return fmt.Sprint(g.IntN(2 * from))
		}))
	case 6:
		if n <= 32 {
			return g.def(t, "G_EXTRACT_SUBVECTOR %s, %d", g.def(booleans(2*n), "G_CONCAT_VECTORS %s, %s", g.value(n), g.value(n)), pick(g, 0, n))
		}
	}
	return g.def(t, "G_%s %s, %s", pick(g, "AND", "OR", "XOR", "AND", "OR", "XOR", "ADD", "SUB", "MUL", "UMIN", "UMAX", "SMIN", "SMAX"), g.value(n), g.value(n))
}

func (g *generator) index(n int) string {
	if g.IntN(2) == 0 {
		return g.constant(mir.S64, g.IntN(n))
	}
	return g.def(mir.S64, "G_UREM %s, %s", g.load(mir.S64), g.constant(mir.S64, n))
}

func (g *generator) use(n int, v string) {
	wide, bits := g.numbers(n), mir.Scalar(n)
	switch g.IntN(11) {
	case 0:
		g.show(wide, "G_SELECT %s, %s, %s", v, g.load(wide), g.load(wide))
	case 1:
		g.show(g.integers(n), "G_%s %s", pick(g, "SEXT", "ZEXT"), v)
	case 2:
		if n <= 32 {
			g.show(mir.Vector(n, pick(g, mir.S32, mir.S64)), "G_%s %s", pick(g, "SITOFP", "UITOFP"), v)
		}
	case 3:
		g.show(mir.S1, "G_VECREDUCE_%s %s", pick(g, "AND", "OR", "XOR", "ADD", "MUL", "UMIN", "UMAX", "SMIN", "SMAX"), v)
	case 4:
		g.show(mir.S1, "G_ICMP intpred(%s), %s, %s", pick(g, "eq", "ne", "ugt"), g.def(bits, "G_BITCAST %s", v), g.constant(bits, pick(g, 0, -1, 1)))
	case 5:
		if g.show(bits, "G_BITCAST %s", v); n < 64 {
			g.show(mir.S64, "G_ZEXT %s", g.def(bits, "G_BITCAST %s", v))
		}
	case 6:
		g.show(mir.S1, "G_EXTRACT_VECTOR_ELT %s, %s", v, g.index(n))
	case 7, 8:
		// The vector ends where its global does, so a lane beyond it must be off.
		at := g.def(pointer, "G_PTR_ADD %s, %s", g.output(), g.constant(mir.S64, 256-wide.Bits()/8))
		if g.IntN(2) == 0 {
			g.line("G_MASKED_STORE %s, %s, %s :: (store (%s), align 1)", g.load(wide), at, v, wide)
		} else {
			g.show(wide, "G_MASKED_LOAD %s, %s, %s :: (load (%s), align 1)", at, v, pick(g, g.load(wide), g.def(wide, "G_IMPLICIT_DEF")), wide)
		}
	default:
		g.line("G_STORE %s, %s :: (store (%s), align 1)", v, g.output(), booleans(n))
	}
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), known: map[int][]string{}}
	n := pick(g, 2, 2, 3, 4, 4, 4, 7, 8, 8, 8, 16, 16, 16, 24, 32, 32, 64, 100, 128)
	g.sizes, g.widths = []int{n, n, pick(g, n, min(128, 2*n), max(2, n/2), 5)}, pick(g, []int{32}, []int{32, 64}, []int{8, 16, 32, 64}, []int{8, 24, 32, 128})
	first, yes, no := g.value(n), g.constant(mir.S1, 1), g.constant(mir.S1, 0)
	fmt.Fprintf(&g.text, "  bb.1:\n    %%x:_(%s) = G_PHI %s, %%bb.0, %%next, %%bb.1\n", booleans(n), first)
	g.line("%%again:_(s1) = G_PHI %s, %%bb.0, %s, %%bb.1", yes, no)
	g.known[n] = append(g.known[n], "%x")
	for range 4 {
		size := pick(g, g.sizes...)
		v := g.step(size)
		g.known[size] = append(g.known[size], v)
		g.use(size, v)
	}
	g.line("%%next:_(%s) = G_XOR %%x, %s", booleans(n), g.value(n))
	g.line("G_BRCOND %%again, %%bb.1")
	g.text.WriteString("  bb.2:\n")
	g.use(n, "%next")
	g.use(n, g.value(n))
	return "---\nname: f\nbody: |\n  bb.0:\n" + g.text.String() + "    RET 0\n...\n"
}
