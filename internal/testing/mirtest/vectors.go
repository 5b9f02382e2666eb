package mirtest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// vectorGenerator writes a loop of random operations on vectors, each of whose results goes to a global of its own.
type vectorGenerator struct {
	*rand.Rand
	text     strings.Builder
	values   map[mir.Type][]string
	count    int
	everyday bool
}

func pick[T any](g *vectorGenerator, from ...T) T { return from[g.IntN(len(from))] }

func (g *vectorGenerator) def(t mir.Type, format string, args ...any) string {
	g.count++
	fmt.Fprintf(&g.text, "    %%v%d:_(%s) = %s\n", g.count, t, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.count)
}

var address = mir.Pointer(0, 64)

func (g *vectorGenerator) show(t mir.Type, v string) {
	g.values[t] = append(g.values[t], v)
	fmt.Fprintf(&g.text, "    G_STORE %s, %s :: (store (%s), align 1)\n", v, g.def(address, "G_GLOBAL_VALUE @out%d", g.count), t)
}

func (g *vectorGenerator) value(t mir.Type) string {
	switch known := g.values[t]; {
	case len(known) > 0 && g.IntN(3) > 0:
		return pick(g, known...)
	case !t.IsVector() && !t.IsPointer() && g.IntN(3) == 0:
		return g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(g.Int64(), t.Bits()))
	}
	return g.def(t, "G_LOAD %s :: (load (%s), align 1)", g.def(address, "G_GLOBAL_VALUE @in%d", g.IntN(9)), t)
}

func (g *vectorGenerator) list(t mir.Type, n int) string {
	var list []string
	for range n {
		list = append(list, g.value(t))
	}
	return strings.Join(list, ", ")
}

func (g *vectorGenerator) shape() mir.Type {
	if g.everyday && g.IntN(8) > 0 {
		return mir.Vector(pick(g, 2, 2, 3, 4, 4, 6, 7, 8, 8, 12, 16, 32), mir.Scalar(pick(g, 8, 16, 32, 64)))
	}
	return mir.Vector(pick(g, 2, 2, 3, 4, 4, 8, 9, 16), mir.Scalar(pick(g, 1, 1, 3, 8, 8, 16, 24, 32, 32, 64, 65, 128)))
}

// alike returns a type of the same width.
func (g *vectorGenerator) alike(t mir.Type) mir.Type {
	for {
		switch n := 1 + g.IntN(t.Bits()); {
		case t.Bits()%n != 0 || t.Bits()/n > 128 || n > 200:
		case n == 1:
			return mir.Scalar(t.Bits())
		case t.Bits()/n == 64 && g.IntN(2) == 0:
			return mir.Vector(n, address)
		default:
			return mir.Vector(n, mir.Scalar(t.Bits()/n))
		}
	}
}

func (g *vectorGenerator) index(lanes int) string {
	t := pick(g, mir.S1, mir.Scalar(3), mir.S32, mir.S64)
	if g.IntN(2) == 0 {
		return g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(g.Int64N(int64(lanes)+1), t.Bits()))
	}
	return g.def(t, "G_AND %s, %s", g.value(t), g.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(int64(pick(g, lanes-1, 31)), t.Bits())))
}

func (g *vectorGenerator) operation() {
	t := g.shape()
	n, lane, flags := t.Lanes(), t.Elem(), mir.Vector(t.Lanes(), mir.S1)
	give := func(t mir.Type, format string, args ...any) { g.show(t, g.def(t, format, args...)) }
	// Nothing computes with poison: the interpreter would have one such lane spoil all that are packed beside it.
	last := func(t mir.Type, format string, args ...any) {
		give(t, format, args...)
		g.values[t] = g.values[t][:len(g.values[t])-1]
	}
	switch g.IntN(21) {
	case 0:
		give(t, "G_%s %s", pick(g, "ADD", "SUB", "MUL", "XOR", "UMIN", "SADDSAT"), g.list(t, 2))
	case 1:
		give(flags, "G_ICMP intpred(%s), %s", pick(g, "slt", "ugt"), g.list(t, 2))
	case 2:
		give(t, "G_SELECT %s, %s", g.value(pick(g, flags, mir.S1)), g.list(t, 2))
	case 3, 4, 5:
		to := g.alike(t)
		give(to, "G_BITCAST %s", g.value(t))
		give(t, "G_BITCAST %s", g.value(to))
	case 6:
		give(t, "G_BUILD_VECTOR %s", g.list(lane, n))
		give(t, "G_SUB %s, %s", g.def(t, "G_SPLAT_VECTOR %s", g.value(lane)), g.def(t, "G_SPLAT_VECTOR %s", g.value(lane)))
	case 7:
		last(lane, "G_EXTRACT_VECTOR_ELT %s, %s", g.value(t), g.index(n))
	case 8:
		last(t, "G_INSERT_VECTOR_ELT %s, %s, %s", g.value(t), g.value(lane), g.index(n))
	case 9:
		var mask []string
		for range pick(g, 2+g.IntN(6), n, n, min(2*n, 16)) {
			if mask = append(mask, fmt.Sprint(g.IntN(2*n))); g.IntN(8) == 0 {
				mask[len(mask)-1] = "undef"
			}
		}
		last(mir.Vector(len(mask), lane), "G_SHUFFLE_VECTOR %s, shufflemask(%s)", g.list(t, 2), strings.Join(mask, ", "))
	case 10:
		give(lane, "G_VECREDUCE_%s %s", pick(g, "ADD", "MUL", "AND", "OR", "XOR", "SMAX", "SMIN", "UMAX", "UMIN"), g.value(t))
	case 11:
		give(mir.Vector(min(n, 8), mir.Scalar(128)), "G_%s %s", pick(g, "SEXT", "ZEXT"), g.value(mir.Vector(min(n, 8), mir.Scalar(min(65, lane.Bits())))))
	case 12:
		t = mir.Vector(n, mir.S32)
		give(mir.S32, "G_VECREDUCE_SEQ_%s %s, %s", pick(g, "FADD", "FMUL"), g.value(mir.S32), g.def(t, "G_SITOFP %s", g.value(t)))
		give(mir.Vector(n, address), "G_PTR_ADD %s, %s", g.value(mir.Vector(n, address)), g.value(mir.Vector(n, mir.S64)))
	case 13:
		t = mir.Vector(2, lane)
		whole := g.def(mir.Vector(6, lane), "G_CONCAT_VECTORS %s", g.list(t, 3))
		give(t, "G_EXTRACT_SUBVECTOR %s, %d", whole, 2*g.IntN(3))
		give(mir.Vector(6, lane), "G_INSERT_SUBVECTOR %s, %s, %d", whole, g.value(t), 2*g.IntN(3))
	case 14: // a copy, with a store to its source in the middle
		from := g.def(address, "G_GLOBAL_VALUE @in%d", g.IntN(9))
		v := g.def(t, "G_LOAD %s :: (load (%s), align 1)", from, t)
		fmt.Fprintf(&g.text, "    G_STORE %s, %s :: (store (s8))\n", g.value(mir.S8), from)
		g.show(t, v)
	default:
		g.laneOperation(t)
	}
}

func (g *vectorGenerator) splat(t mir.Type, v int64) string {
	lane := g.def(t.Elem(), "G_CONSTANT i%d %d", t.Elem().Bits(), mir.SignExtend(v, t.Elem().Bits()))
	return g.def(t, "G_BUILD_VECTOR %s", strings.Repeat(", "+lane, t.Lanes())[2:])
}

// laneOperation adds one whose lanes change their width, or can be harmed by lanes that are not there.
func (g *vectorGenerator) laneOperation(t mir.Type) {
	give := func(t mir.Type, format string, args ...any) { g.show(t, g.def(t, format, args...)) }
	n, bits := t.Lanes(), t.Elem().Bits()
	other, float := mir.Vector(n, mir.Scalar(pick(g, 8, 16, 32, 64))), mir.Vector(n, pick(g, mir.S32, mir.S64))
	switch kind := g.IntN(8); {
	case bits < 8 || bits > 64:
	case kind < 2 && other.Bits() != t.Bits():
		give(other, "G_%s %s", map[bool]string{true: "TRUNC", false: pick(g, "SEXT", "ZEXT")}[other.Bits() < t.Bits()], g.value(t))
	case kind == 2:
		give(t, "G_%s %s, %s", pick(g, "UDIV", "UREM"), g.value(t), g.def(t, "G_OR %s, %s", g.value(t), g.splat(t, 1)))
	case kind == 3:
		by := pick(g, 1, 2, 3, 7, 10, 64, -2, -3, -7, -128, g.Int64()&^2|1)
		give(t, "G_%s %s, %s", pick(g, "UDIV", "UREM", "SDIV", "SREM"), g.value(t), g.splat(t, by))
	case kind == 4:
		wide := g.def(t, "G_ICMP intpred(sgt), %s", g.list(t, 2))
		give(t, "G_SELECT %s, %s", wide, g.list(t, 2))
		give(mir.S32, "G_SIGN_BITS %s", wide)
	case kind == 5:
		sign, small := pick(g, "S", "U"), mir.Vector(n, mir.Scalar(min(bits, 16)))
		give(float, "G_%sITOFP %s", sign, g.value(t))
		give(t, "G_FPTO%sI %s", sign, g.def(float, "G_%sITOFP %s", sign, g.value(small)))
	default: // nothing lies after it
		end := g.def(address, "G_PTR_ADD %s, %s", g.def(address, "G_GLOBAL_VALUE @in%d", g.IntN(9)), g.def(mir.S64, "G_CONSTANT i64 %d", globalSize-t.Bits()/8))
		give(t, "G_LOAD %s :: (load (%s), align 1)", end, t)
	}
}

// GenerateVectors returns a function that loops over random operations on vectors of all shapes, or mostly of those that
// real machines have.
func GenerateVectors(seed uint64, everyday bool) string {
	g := &vectorGenerator{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[mir.Type][]string{}, everyday: everyday}
	t := g.shape()
	a, b, yes, no := g.value(t), g.value(t), g.def(mir.S1, "G_CONSTANT i1 true"), g.def(mir.S1, "G_CONSTANT i1 false")
	// The loop comes first in the text, so that the order of blocks is not that of dominance.
	fmt.Fprintf(&g.text, `    G_BR %%bb.2
  bb.1:
    %%next:_(%s) = G_SUB %%x, %%y
    G_BRCOND %%again, %%bb.2
    G_BR %%bb.3
  bb.2:
    %%x:_(%[1]s) = G_PHI %s, %%bb.0, %%y, %%bb.1
    %%y:_(%[1]s) = G_PHI %[3]s, %%bb.0, %%next, %%bb.1
    %%again:_(s1) = G_PHI %s, %%bb.0, %s, %%bb.1
`, t, a, b, yes, no)
	g.show(t, "%x")
	g.show(t, "%y")
	for range 6 {
		g.operation()
	}
	return "---\nname: f\nbody: |\n  bb.0:\n" + g.text.String() + "    G_BR %bb.1\n  bb.3:\n    RET 0\n...\n"
}
