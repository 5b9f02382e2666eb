package vector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// resizing is a change of some lanes between two widths.
type resizing struct{ lanes, narrow, wide int }

func (r resizing) vector(bits int) string { return fmt.Sprintf("<%d x i%d>", r.lanes, bits) }

func (r resizing) extension(op string) vectortest.Case {
	from, to := r.vector(r.narrow), r.vector(r.wide)
	return vectortest.Case{Inputs: []string{from}, Result: to, Body: fmt.Sprintf("%%r = %s %s %%a to %s", op, from, to)}
}

// truncation first applies some intrinsics or operations with a constant, each given as a name and that number.
func (r resizing) truncation(steps ...any) vectortest.Case {
	from, to, x := r.vector(r.wide), r.vector(r.narrow), "%a"
	c := vectortest.Case{Inputs: []string{from}, Result: to}
	for i := 0; i < len(steps); i += 2 {
		step := fmt.Sprintf("%s %s %s, splat (i%d %d)", steps[i], from, x, r.wide, steps[i+1])
		if name := fmt.Sprintf("@llvm.%s.v%di%d", steps[i], r.lanes, r.wide); strings.Contains(name, "min") || strings.Contains(name, "max") {
			step = fmt.Sprintf("call %s %s(%[1]s %[3]s, %[1]s splat (i%[4]d %d))", from, name, x, r.wide, steps[i+1])
			c.Declares += fmt.Sprintf("declare %s %s(%[1]s, %[1]s)\n", from, name)
		}
		x = fmt.Sprintf("%%x%d", i)
		c.Body += x + " = " + step + "\n  "
	}
	c.Body += fmt.Sprintf("%%r = trunc %s %s to %s", from, x, to)
	return c
}

// inRegister keeps a case's last operation from being folded into the store of its result.
func inRegister(c vectortest.Case) vectortest.Case {
	c.Body = strings.Replace(c.Body, "%r =", "%last =", 1) + "\n  %r = freeze " + c.Result + " %last"
	return c
}

// twice does a case on two inputs, and joins the results.
func (r resizing) twice(c vectortest.Case) vectortest.Case {
	var mask []string
	for i := range 2 * r.lanes {
		mask = append(mask, fmt.Sprint("i32 ", i))
	}
	c.Body = fmt.Sprintf("%s\n  %s\n  %%r = shufflevector %s %%low, %[3]s %%high, <%d x i32> <%s>", strings.Replace(c.Body, "%r", "%low", 1),
		strings.NewReplacer("%a", "%b", "%x", "%y", "%r", "%high").Replace(c.Body), c.Result, len(mask), strings.Join(mask, ", "))
	c.Inputs, c.Result = []string{c.Inputs[0], c.Inputs[0]}, resizing{lanes: len(mask)}.vector(r.narrow)
	return inRegister(c)
}

func (r resizing) truncations() []vectortest.Case {
	most := 1<<(r.narrow-1) - 1
	return []vectortest.Case{
		r.truncation(), r.truncation("smin", most, "smax", -most-1), r.truncation("smax", 0, "umin", 2*most+1), r.truncation("umin", 2*most+1),
	}
}

// resizings returns those whose wider side has some bits.
func resizings(bits int) (list []resizing) {
	for wide := 16; wide <= 64; wide *= 2 {
		for narrow := 8; narrow < wide && bits >= 2*wide; narrow *= 2 {
			list = append(list, resizing{bits / wide, narrow, wide})
		}
	}
	return list
}

// resizeWidths has, for each level, the widths at which it has rules of its own, or its legalizer has work.
var resizeWidths = map[string][]int{
	"x86-64": {64, 128, 256, 512}, "ssse3": {128}, "sse4.1": {128, 256}, "sandybridge": {256}, "x86-64-v3": {128, 256}, "avx512f": {512}, "x86-64-v4": {128, 256, 512},
}

func resizeCases(l vectortest.Level) (cases []vectortest.Case) {
	for _, bits := range resizeWidths[l.Name] {
		for _, r := range resizings(bits) {
			cases = append(cases, r.extension("sext"), r.extension("zext"))
			for i, c := range r.truncations() {
				if (r.wide == 64 || bits == 512 && r.narrow > 8) && i > 0 && !l.Has("avx512f") {
					break
				}
				if cases = append(cases, c); l.Has("avx512bw") {
					cases = append(cases, inRegister(c))
				} else if l.Name == "x86-64-v3" && i < 3 || bits == 128 && i == 0 {
					cases = append(cases, r.twice(c))
				}
			}
			if most := 1<<(r.narrow-1) - 1; bits == 128 && !l.Has("ssse3") { // the other orders, and clamps that are no saturation
				cases = append(cases, r.truncation("lshr", r.narrow), r.truncation("ashr", r.narrow), r.truncation("smax", -most-1, "smin", most),
					r.truncation("smax", 0, "smin", 2*most+1), r.truncation("smin", 2*most+1, "smax", 0),
					r.truncation("umin", 2*most+1, "smax", 0), r.truncation("smax", -most, "smin", most), r.truncation("umin", most))
			}
		}
		cases = append(cases, packIntrinsics(l, bits)...)
		if l.Has("avx512vl") {
			cases = append(cases, narrowingIntrinsics(bits)...)
		}
	}
	return cases
}

func resizeCall(name, result string, inputs []string, operands, types string) vectortest.Case {
	return vectortest.Case{
		Inputs: inputs, Result: result, Direct: true, Body: fmt.Sprintf("%%r = call %s @llvm.x86.%s(%s)", result, name, operands),
		Declares: fmt.Sprintf("declare %s @llvm.x86.%s(%s) memory(none)", result, name, types),
	}
}

func packIntrinsics(l vectortest.Level, bits int) (cases []vectortest.Case) {
	for _, pack := range []string{"packsswb", "packuswb", "packssdw", "packusdw"} {
		name, feature := "sse2."+pack+".128", "sse2"
		switch {
		case bits == 512:
			name, feature = "avx512."+pack+".512", "avx512bw"
		case bits == 256:
			name, feature = "avx2."+pack, "avx2"
		case pack == "packusdw":
			name, feature = "sse41."+pack, "sse4.1"
		}
		if wide := map[string]int{"wb": 16, "dw": 32}[pack[6:]]; bits >= 128 && l.Has(feature) {
			from, to := resizing{lanes: bits / wide}.vector(wide), resizing{lanes: 2 * bits / wide}.vector(wide/2)
			cases = append(cases, resizeCall(name, to, []string{from, from}, from+" %a, "+from+" %b", from+", "+from))
		}
	}
	return cases
}

func narrowingIntrinsics(bits int) (cases []vectortest.Case) {
	letters := map[int]string{8: "b", 16: "w", 32: "d", 64: "q"}
	for _, r := range resizings(bits) {
		for _, kind := range []string{"", "s", "us"} {
			if kind == "" && r.wide == 2*r.narrow && r.wide != 32 && bits > 128 { // these are a trunc in IR
				continue
			}
			from, to, mask := r.vector(r.wide), resizing{lanes: max(r.lanes, 128/r.narrow)}.vector(r.narrow), max(8, r.lanes)
			name := fmt.Sprintf("avx512.mask.pmov%s.%s%s.%d", kind, letters[r.wide], letters[r.narrow], bits)
			cases = append(cases, resizeCall(name, to, []string{from}, fmt.Sprintf("%s %%a, %s poison, i%d -1", from, to, mask), fmt.Sprintf("%s, %s, i%d", from, to, mask)))
		}
	}
	return cases
}

func TestResizing(t *testing.T) {
	vectortest.Suite{Files: []string{"vector/resize/*"}, Cases: resizeCases}.Run(t)
}
