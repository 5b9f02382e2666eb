package globalisel_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/targets/x86"
)

var chains = flag.Int("chains", 400, "how many random chains of shuffles to fold")

// chainWriter writes a block that loads vectors, moves their bytes about, and stores some results.
type chainWriter struct {
	*rand.Rand
	lines []string
	types []mir.Type // by register
	live  []int      // the vectors
}

func (w *chainWriter) def(t mir.Type, format string, args ...any) int {
	w.lines = append(w.lines, fmt.Sprintf("%%%d:_(%s) = ", len(w.types), t)+fmt.Sprintf(format, args...))
	w.types = append(w.types, t)
	return len(w.types) - 1
}

func (w *chainWriter) load(t mir.Type) int {
	p := w.def(mir.Pointer(0, 64), "G_GLOBAL_VALUE @in%d", w.IntN(4))
	return w.def(t, "G_LOAD %%%d :: (load (%s))", p, t)
}

func (w *chainWriter) number(t mir.Type, v int64) int {
	return w.def(t, "G_CONSTANT i%d %d", t.Bits(), mir.SignExtend(v, t.Bits()))
}

func joined(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

func (w *chainWriter) constant(t mir.Type, lane func(i int) int64) int {
	return w.def(t, "G_BUILD_VECTOR %s", joined(t.Lanes(), func(i int) string { return fmt.Sprint("%", w.number(t.Elem(), lane(i))) }))
}

// vector returns a register of a type, most often made of a recent one.
func (w *chainWriter) vector(t mir.Type) int {
	for _, r := range slices.Backward(w.live) {
		if w.types[r] == t && w.IntN(3) > 0 {
			return r
		} else if w.types[r] != t && w.types[r].Bits() == t.Bits() && w.IntN(3) > 0 {
			return w.def(t, "G_BITCAST %%%d", r)
		}
	}
	switch w.IntN(8) {
	case 0:
		return w.constant(t, func(int) int64 { return 0 })
	case 1:
		return w.constant(t, func(int) int64 { return w.Int64() })
	}
	w.live = append(w.live, w.load(t))
	return w.live[len(w.live)-1]
}

func (w *chainWriter) step(bits int) int {
	elem := mir.Scalar(8 << w.IntN(4))
	n := bits / elem.Bits()
	t, half := mir.Vector(n, elem), mir.Vector(n/2, elem)
	index := func() int { return w.number(mir.S64, w.Int64N(int64(n))) }
	lanes := func(set uint64) int {
		return w.def(t, "G_AND %%%d, %%%d", w.vector(t), w.constant(t, func(i int) int64 { return -int64(set >> i & 1) }))
	}
	switch kind := w.IntN(14); {
	case kind == 0:
		return lanes(w.Uint64())
	case kind == 1:
		set := w.Uint64()
		return w.def(t, "G_OR %%%d, %%%d", lanes(set), lanes(^set|w.Uint64N(2)))
	case kind == 2:
		by := w.Int64N(int64(elem.Bits()/4)) * 4
		return w.def(t, "%s %%%d, %%%d", []string{"G_SHL", "G_LSHR"}[w.IntN(2)], w.vector(t), w.constant(t, func(int) int64 { return by }))
	case kind == 3:
		return w.def(t, "G_INSERT_VECTOR_ELT %%%d, %%%d, %%%d", w.vector(t), w.def(elem, "G_EXTRACT_VECTOR_ELT %%%d, %%%d", w.vector(t), index()), index())
	case kind == 4 && elem != mir.S8:
		return w.def(t, "G_ZEXT %%%d", w.vector(mir.Vector(n, mir.Scalar(elem.Bits()/2))))
	case kind == 5 && n > 2:
		return w.def(t, "G_CONCAT_VECTORS %%%d, %%%d", w.vector(half), w.vector(half))
	case kind == 6 && n > 2:
		return w.def(half, "G_EXTRACT_SUBVECTOR %%%d, %d", w.vector(t), w.IntN(2)*n/2)
	case kind == 7 && n > 2:
		return w.def(t, "G_INSERT_SUBVECTOR %%%d, %%%d, %d", w.vector(t), w.vector(half), w.IntN(2)*n/2)
	case kind == 9:
		return w.def(t, "G_ZEXT %%%d", w.def(mir.Vector(n, mir.S1), "G_ICMP intpred(ult), %%%d, %%%d", w.vector(t), w.vector(t)))
	case kind == 8:
		r := w.def(t, "G_IMPLICIT_DEF")
		for range 1 + w.IntN(4) {
			r = w.def(t, "G_INSERT_VECTOR_ELT %%%d, %%%d, %%%d", r, w.load(elem), index())
		}
		return r
	}
	reach, splat := n<<w.IntN(2), w.IntN(6) == 0
	return w.def(t, "G_SHUFFLE_VECTOR %%%d, %%%d, shufflemask(%s)", w.vector(t), w.vector(t), joined(n, func(int) string {
		if w.IntN(24) == 0 {
			return "undef"
		} else if splat {
			return "0"
		}
		return fmt.Sprint(w.IntN(reach))
	}))
}

func randomChain(seed uint64) (body string, sizes []int) {
	w := &chainWriter{Rand: rand.New(rand.NewPCG(seed, 7))}
	bits := 128 << w.IntN(2)
	for i := w.IntN(6); i >= 0; i-- {
		r := w.step(bits)
		if w.live = append(w.live, r); i == 0 || w.IntN(5) == 0 {
			p := w.def(mir.Pointer(0, 64), "G_GLOBAL_VALUE @out%d", len(sizes))
			w.lines, sizes = append(w.lines, fmt.Sprintf("G_STORE %%%d, %%%d :: (store (%s))", r, p, w.types[r])), append(sizes, w.types[r].Bits()/8)
		}
	}
	return strings.Join(w.lines, "\n"), sizes
}

func loadBlock(t *testing.T, body, cpu string) (*interp.Program, *mir.Function) {
	t.Helper()
	m := x86.Target.Machine()
	p, err := interp.Load("---\nname: f\nbody: |\n  bb.0:\n    "+strings.ReplaceAll(body, "\n", "\n    ")+"\n    RET 0\n...\n", m)
	if err != nil {
		t.Fatal(err, "\n", body)
	}
	p.Globals = map[string]interp.Global{}
	for i := range 8 {
		in := make([]byte, 32)
		for j := range in {
			in[j] = byte(1 + 32*i + j)
		}
		p.Globals[fmt.Sprint("in", i)], p.Globals[fmt.Sprint("out", i)] = interp.Global{Bytes: in}, interp.Global{Bytes: make([]byte, 32)}
	}
	f := p.Functions["f"].Function
	f.Features, _ = m.CPU(cpu)
	return p, f
}

// stored runs a block, and returns the bytes that it stores, with -1 for poison.
func stored(t *testing.T, p *interp.Program, sizes []int) (bytes []int) {
	t.Helper()
	result, err := p.Run("f", nil)
	for i := 0; err == nil && i < len(sizes); i++ {
		values, _ := result.Memory.Read(result.Memory.Address(fmt.Sprint("out", i)), sizes[i])
		for _, v := range values {
			if bytes = append(bytes, int(v.Lo)); v.Poison {
				bytes[len(bytes)-1] = -1
			}
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return bytes
}

func opcodesOf(f *mir.Function) (names []string) {
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		if op := f.Instrs[id].Op; op != mir.GBitcast && op != mir.GConstant && op != mir.GImplicitDef && op != mir.GGlobalValue && op != mir.GLoad && op != mir.GStore && op < mir.FirstTarget {
			names = append(names, strings.ToLower(strings.TrimPrefix(f.OpName(op), "G_")))
		}
	}
	return names
}

func shuffleOptimizer(target *globalisel.Target) *globalisel.Optimizer {
	o := globalisel.NewOptimizer(target)
	o.FoldConstants = true
	return o
}

func TestFoldedChainsComputeTheSame(t *testing.T) {
	alone, priced := shuffleOptimizer(nil), shuffleOptimizer(x86.Target)
	legalizer, selector := globalisel.NewLegalizer(x86.Target), globalisel.NewSelector(x86.Target)
	var changed [3]int
	for seed := range *chains {
		body, sizes := randomChain(uint64(seed))
		way := seed % len(changed)
		p, f := loadBlock(t, body, []string{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"}[seed%4])
		want, fold := stored(t, p, sizes), []func(*mir.Function) error{alone.Combine, priced.Combine, priced.Combine}[way]
		if way == 2 {
			if err := legalizer.Legalize(f); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			want = stored(t, p, sizes)
		}
		size := len(f.Instrs)
		if err := errors.Join(fold(f), new(mir.Verifier).Verify(f)); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, body)
		}
		if got := stored(t, p, sizes); !slices.EqualFunc(want, got, func(w, g int) bool { return w < 0 || w == g }) {
			t.Fatalf("seed %d: it stored\n%v, not\n%v\n%s", seed, got, want, body)
		}
		if len(f.Instrs) > size {
			changed[way]++
		}
		if way == 2 {
			if err := selector.Select(f); err != nil {
				t.Fatalf("seed %d is no longer legal: %v", seed, err)
			}
		}
	}
	if t.Log(changed); slices.Min(changed[:]) < *chains/30 {
		t.Errorf("of %d chains, only %v changed", *chains, changed)
	}
}

func TestWhatChainsBecome(t *testing.T) {
	const inputs = `%p:_(p0) = G_GLOBAL_VALUE @in0
%a:V = G_LOAD %p :: (load (<4 x s32>))
%b:V = G_LOAD %p :: (volatile load (<4 x s32>))
%x:_(s32) = G_LOAD %p :: (load (s32))
%u:V = G_IMPLICIT_DEF
%0:_(s32) = G_CONSTANT i32 0
%1:_(s32) = G_CONSTANT i32 1
%8:_(s32) = G_CONSTANT i32 8
%on:_(s32) = G_CONSTANT i32 -1
`
	const swap = "%s:V = G_SHUFFLE_VECTOR %a, %u, shufflemask(1, 0, 3, 2)\n"
	for _, c := range []struct{ name, cpu, body, want string }{
		{"a copy", "", swap + "%r:V = G_SHUFFLE_VECTOR %s, %b, shufflemask(1, 0, undef, 2)", ""},
		{"undefined", "", swap + "%r:V = G_SHUFFLE_VECTOR %s, %u, shufflemask(4, 5, undef, 6)", ""},
		{"a constant", "", "%c:V = G_BUILD_VECTOR %0, %1, %8, %on\n%r:V = G_SHUFFLE_VECTOR %a, %c, shufflemask(7, 6, 5, 4)", "build_vector"},
		{"across casts", "", swap + "%t:_(<2 x s64>) = G_BITCAST %s\n%v:_(<2 x s64>) = G_SHUFFLE_VECTOR %t, %t, shufflemask(1, 2)\n%r:V = G_BITCAST %v", "shuffle_vector"},
		{"halves", "", "%w:_(<8 x s32>) = G_CONCAT_VECTORS %a, %b\n%r:V = G_EXTRACT_SUBVECTOR %w, 4", ""},
		{"or of ands", "", "%m:V = G_BUILD_VECTOR %0, %on, %0, %on\n%n:V = G_BUILD_VECTOR %on, %0, %on, %0\n" + swap +
			"%c:V = G_AND %s, %m\n%d:V = G_AND %b, %n\n%r:V = G_OR %c, %d", "shuffle_vector"},
		{"a shift", "", swap + "%n:V = G_BUILD_VECTOR %8, %8, %8, %8\n%r:V = G_LSHR %s, %n", "build_vector shuffle_vector"},
		{"insert of extract", "", "%e:_(s32) = G_EXTRACT_VECTOR_ELT %b, %0\n%r:V = G_INSERT_VECTOR_ELT %a, %e, %1", "shuffle_vector"},
		{"a splat", "", "%i:V = G_INSERT_VECTOR_ELT %u, %x, %0\n%r:V = G_SHUFFLE_VECTOR %i, %u, shufflemask(0, 0, 0, 0)", "build_vector"},
		{"inserts", "", "%i:V = G_INSERT_VECTOR_ELT %u, %x, %0\n%r:V = G_INSERT_VECTOR_ELT %i, %8, %1", "build_vector"},
		{"cheaper", "x86-64", swap + "%r:V = G_SHUFFLE_VECTOR %s, %u, shufflemask(2, 2, 0, 1)", "shuffle_vector"},
		{"dearer", "x86-64", swap + "%n:V = G_BUILD_VECTOR %8, %8, %8, %8\n%r:V = G_LSHR %s, %n", "shuffle_vector build_vector lshr"},
	} {
		_, f := loadBlock(t, strings.ReplaceAll(inputs+c.body, ":V ", ":_(<4 x s32>) ")+"\nG_STORE %r, %p :: (store (<4 x s32>))", c.cpu)
		o := shuffleOptimizer(nil)
		if c.cpu != "" {
			o = shuffleOptimizer(x86.Target)
		}
		if err := o.Combine(f); err != nil {
			t.Fatal(c.name, err)
		}
		if got := strings.Join(opcodesOf(f), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
