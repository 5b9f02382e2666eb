package vector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// maskShape is a type of vector, and the mask for it.
type maskShape struct {
	lanes, bits int
	float       bool
}

func (s maskShape) lane() string {
	if s.float {
		return map[int]string{32: "float", 64: "double"}[s.bits]
	}
	return fmt.Sprint("i", s.bits)
}

// fill writes out T, the vector; S, its name in an intrinsic; K, the mask; N, the mask as an integer; and Z, its zeros.
func (s maskShape) fill(text string) string {
	kind := map[bool]string{false: "i", true: "f"}[s.float]
	return strings.NewReplacer("T", fmt.Sprintf("<%d x %s>", s.lanes, s.lane()), "S", fmt.Sprintf("v%d%s%d", s.lanes, kind, s.bits),
		"K", fmt.Sprintf("<%d x i1>", s.lanes), "N", fmt.Sprint("i", s.lanes), "Z", "zeroinitializer", "L", s.lane(), "; ", "\n  ").Replace(text)
}

// native reports whether a level keeps this shape's masks in k registers.
func (s maskShape) native(l vectortest.Level) bool {
	return (s.lanes*s.bits == 512 || l.Has("avx512vl")) && (s.bits >= 32 || l.Has("avx512bw"))
}

func maskShapes(float bool, lanes ...int) (list []maskShape) {
	for _, bits := range lanes {
		for _, width := range []int{128, 256, 512} {
			list = append(list, maskShape{width / bits, bits, float})
		}
	}
	return list
}

// gated makes a case of three vectors and of %k, a mask whose register has random bits above it. The body defines the vector %r, or the mask %m.
func (s maskShape) gated(l vectortest.Level, body string) vectortest.Case {
	c := vectortest.Case{Inputs: []string{s.fill("T"), s.fill("T"), s.fill("T"), "i64"}, Result: s.fill("T"), Direct: s.native(l)}
	if strings.Contains(body, "%m = ") {
		body, c.Result = body+"; "+maskResult(s.lanes), "i64"
	}
	c.Body = s.fill(maskOf("k", "d", s.lanes) + "; " + body)
	return c
}

func maskOf(name, input string, lanes int) string {
	if lanes == 64 {
		return fmt.Sprintf("%%%s = bitcast i64 %%%s to <64 x i1>", name, input)
	}
	return fmt.Sprintf("%%%s.bits = trunc i64 %%%s to i%d; %%%[1]s = bitcast i%[3]d %%%[1]s.bits to <%[3]d x i1>", name, input, lanes)
}

func maskResult(lanes int) string {
	if lanes == 64 {
		return "%r = bitcast <64 x i1> %m to i64"
	}
	return fmt.Sprintf("%%r.bits = bitcast <%d x i1> %%m to i%[1]d; %%r = zext i%[1]d %%r.bits to i64", lanes)
}

// TestMaskRegisters runs every case at x86-64-v4. A level with less of AVX-512 runs those whose rules differ there, and a sample of the rest.
func TestMaskRegisters(t *testing.T) {
	files := strings.Fields("arithmetic compare logic neutral registers select")
	for i, name := range files {
		files[i] = "vector/mask/" + name + ".toml"
	}
	vectortest.Suite{Files: files, Cases: func(l vectortest.Level) []vectortest.Case {
		if !l.Has("avx512f") {
			return nil
		}
		cases := slices.Concat(maskCompareCases(l), maskedArithmeticCases(l), maskNeutralCases(l), maskValueCases(l), maskPartCases(l))
		if random := rand.New(rand.NewPCG(7, uint64(len(l.Name)+int(l.Name[6])))); !l.Has("avx512dq") {
			cases = slices.DeleteFunc(cases, func(vectortest.Case) bool { return random.IntN(12) > 0 })
		}
		return slices.Concat(cases, maskMoveCases(l))
	}}.Run(t)
}

func maskCompareCases(l vectortest.Level) (cases []vectortest.Case) {
	add := func(s maskShape, compare string) {
		cases = append(cases, s.gated(l, strings.Replace(compare, "%x =", "%m =", 1)), s.gated(l, compare+"; %m = and K %x, %k"))
	}
	// The maps are the same for all shapes, so the predicates take turns.
	turn := 0
	compare := func(s maskShape, op, predicates string) {
		list := strings.Fields(predicates)
		p := list[turn%len(list)]
		add(s, "%x = "+op+" "+p+" T %a, %b")
		add(s, "%v = select K %k, T %b, T %c; %x = "+op+" "+p+" T %a, %v")
	}
	for _, s := range maskShapes(false, 8, 16, 32, 64) {
		compare(s, "icmp", "eq ne slt sle sgt sge")
		compare(s, "icmp", "ult ule ugt uge")
		for _, p := range []string{"eq", "ne"} {
			add(s, "%x = icmp "+p+" T %a, Z")
			add(s, "%y = and T %a, %b; %x = icmp "+p+" T %y, Z")
		}
		cases = append(cases, s.gated(l, "%m = icmp slt T %a, Z"), s.gated(l, "%m = trunc T %a to K"))
		turn++
	}
	for _, s := range maskShapes(true, 32, 64) {
		for range 3 {
			compare(s, "fcmp", "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true false")
			turn++
		}
		name := fmt.Sprintf("@llvm.x86.avx512.mask.cmp.p%c.%d", "sd"[s.bits/64], s.bits*s.lanes)
		modes, last := []string{""}, ""
		if s.bits*s.lanes == 512 {
			modes, last = []string{", i32 4", ", i32 8"}, ", i32 immarg"
		}
		for _, mode := range modes {
			for _, gate := range []string{"%k", "splat (i1 true)"} {
				if c := s.gated(l, fmt.Sprintf("%%m = call K %s(T %%a, T %%b, i32 %d, K %s%s)", name, turn*7%32, gate, mode)); c.Direct {
					c.Declares = s.fill("declare K " + name + "(T, T, i32 immarg, K" + last + ") memory(none)")
					cases = append(cases, c)
				}
				turn++
			}
		}
	}
	return cases
}

func maskMoveCases(l vectortest.Level) (cases []vectortest.Case) {
	for _, s := range maskShapes(false, 8, 16, 32, 64) {
		for _, body := range []string{
			"%r = select K %k, T %a, T %b", "%r = select K %k, T %a, T Z", "%r = sext K %k to T", "%r = zext K %k to T",
			"%r = select K %k, T splat (L -1), T Z",
		} {
			cases = append(cases, s.gated(l, body))
		}
		const load = "%v = call T @llvm.masked.load.S.p0(ptr align 1 %pa, K %k, T "
		for _, body := range []string{
			load + "%b); %r = freeze T %v", load + "Z); %r = freeze T %v", load + "poison); %u = freeze T %v; %r = select K %k, T %u, T %b",
			"store volatile T %b, ptr %out, align 1; call void @llvm.masked.store.S.p0(T %a, ptr align 1 %out, K %k); %r = load volatile T, ptr %out, align 1",
		} {
			c := s.gated(l, body)
			c.Direct, c.Declares = false, s.fill("declare T @llvm.masked.load.S.p0(ptr, K, T)\ndeclare void @llvm.masked.store.S.p0(T, ptr, K)")
			cases = append(cases, c)
		}
	}
	for _, lanes := range []int{8, 16, 32, 64} {
		mask := fmt.Sprintf("<%d x i1>", lanes)
		cases = append(cases, vectortest.Case{Inputs: []string{mask, mask}, Body: "%r = xor " + mask + " %a, %b", Result: mask, Direct: lanes <= 16 || l.Has("avx512bw")})
	}
	return append(cases, maskPressureCase(maskShape{16, 32, false}), maskPressureCase(maskShape{64, 8, false}))
}

// maskPressureCase keeps more masks alive than there are registers, round a loop that swaps two of them.
func maskPressureCase(s maskShape) vectortest.Case {
	var made, used string
	for i := range 12 {
		made += fmt.Sprintf("%%s%d = add T %%a, splat (L %d); store volatile T %%s%[1]d, ptr %%out, align 1; %%v%[1]d = load volatile T, ptr %%out, align 1; "+
			"%%k%[1]d = icmp ult T %%v%[1]d, %%b; ", i, i*19)
		used += fmt.Sprintf("%%y%d = add T %%x%[1]d, %%b; %%x%d = select K %%k%[1]d, T %%y%[1]d, T %%x%[1]d; ", i, i+1)
	}
	body := "br label %entry; entry:; " + made + "br label %loop; loop:; %i = phi i32 [0, %entry], [%next, %loop]; %x0 = phi T [%a, %entry], [%r, %loop]; " +
		"%p = phi K [%k0, %entry], [%q, %loop]; %q = phi K [%k1, %entry], [%p, %loop]; " + used +
		"%r = select K %p, T %x12, T %b; %next = add i32 %i, 1; %more = icmp ult i32 %next, 4; br i1 %more, label %loop, label %done; done:"
	return vectortest.Case{Inputs: []string{s.fill("T"), s.fill("T")}, Body: s.fill(body), Result: s.fill("T")}
}
