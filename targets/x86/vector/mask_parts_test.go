package vector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
)

// maskProbe is some MIR that makes the mask %r from the masks %a to %d, or from the bit %bit. No IR gives most of it.
type maskProbe struct {
	rule   string
	inputs []int // their lanes
	result int
	body   string
	want   func(x [4]uint64) uint64 // of inputs that have zeros above them
}

func lowBits(x uint64, n int) uint64 { return x << (64 - n) >> (64 - n) }

func maskProbes() (list []maskProbe) {
	for _, w := range maskSizes {
		whole := fmt.Sprintf("_(<%d x s1>)", w)
		list = append(list, maskProbe{fmt.Sprint("splat-mask", w), nil, w, "%r:" + whole + " = G_BUILD_VECTOR %bit" + strings.Repeat(", %bit", w-1),
			func(x [4]uint64) uint64 { return -(x[3] & 1) }})
		for _, n := range maskSizes[:slices.Index(maskSizes, w)] {
			part, sizes, at := fmt.Sprintf("_(<%d x s1>)", n), fmt.Sprintf("-mask%d-mask%d", n, w), w/2
			list = append(list,
				maskProbe{"low" + sizes, []int{w}, n, "%r:" + part + " = G_EXTRACT_SUBVECTOR %a, 0", func(x [4]uint64) uint64 { return x[0] }},
				maskProbe{"extract" + sizes, []int{w}, n, fmt.Sprintf("%%r:%s = G_EXTRACT_SUBVECTOR %%a, %d", part, at), func(x [4]uint64) uint64 { return x[0] >> at }},
				maskProbe{"insert" + sizes, []int{w, n}, w, fmt.Sprintf("%%r:%s = G_INSERT_SUBVECTOR %%a, %%b, %d", whole, at),
					func(x [4]uint64) uint64 { return x[0]&^((1<<n-1)<<at) | x[1]<<at }},
				maskProbe{"pad" + sizes, []int{w, n}, n, "%u:" + whole + " = G_IMPLICIT_DEF; %p:" + whole + " = G_INSERT_SUBVECTOR %u, %b, 0; %x:" + whole +
					" = G_XOR %p, %a; %r:" + part + " = G_EXTRACT_SUBVECTOR %x, 0", func(x [4]uint64) uint64 { return x[0] ^ x[1] }})
			count := w / n
			if count > 4 {
				continue
			}
			list = append(list, maskProbe{fmt.Sprintf("concat%d-mask%d", count, n), slices.Repeat([]int{n}, count), w,
				"%r:" + whole + " = G_CONCAT_VECTORS " + "%a, %b, %c, %d"[:4*count-2], func(x [4]uint64) uint64 { return x[0] | x[1]<<n | x[2]<<(2*n) | x[3]<<(3*n) }})
			for i := range count {
				results := []string{"%p:" + part, "%q:" + part, "%s:" + part, "%t:" + part}[:count]
				results[i] = "%r:" + part
				list = append(list, maskProbe{fmt.Sprintf("unmerge%d-mask%d", count, w), []int{w}, n, strings.Join(results, ", ") + " = G_UNMERGE_VALUES %a",
					func(x [4]uint64) uint64 { return x[0] >> (i * n) }})
			}
		}
	}
	return list
}

func (p maskProbe) function(name string) string {
	resize := func(op string, lanes int) string { return map[bool]string{true: "COPY", false: op}[lanes == 64] }
	body := "liveins: $rdi, $rsi, $rdx, $rcx; %last:_(s64) = COPY $rcx; %bit:_(s1) = G_TRUNC %last; "
	for i, n := range p.inputs {
		body += fmt.Sprintf("%%%c0:_(s64) = COPY $%s; %%%[1]c1:_(s%[3]d) = %s %%%[1]c0; %%%[1]c:_(<%[3]d x s1>) = G_BITCAST %%%[1]c1; ",
			'a'+i, []string{"rdi", "rsi", "rdx", "rcx"}[i], n, resize("G_TRUNC", n))
	}
	body += fmt.Sprintf("%s; %%r1:_(s%d) = G_BITCAST %%r; %%r2:_(s64) = %s %%r1; $rax = COPY %%r2; RET 0, implicit $rax", p.body, p.result, resize("G_ZEXT", p.result))
	return "---\nname: " + name + "\nlegalized: true\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    " + strings.ReplaceAll(body, "; ", "\n    ") + "\n...\n"
}

// TestPartsOfMasks selects the probes, has llc finish them, and runs them beside arithmetic on integers.
func TestPartsOfMasks(t *testing.T) {
	x, l, probes, random := vectortest.Target(t), vectortest.Named("x86-64-v4"), maskProbes(), rand.New(rand.NewPCG(5, 6))
	var ir, functions, calls strings.Builder
	for n, p := range probes {
		fmt.Fprintf(&ir, "  define void @probe%d() #0 { unreachable }\n", n)
		functions.WriteString(p.function(fmt.Sprint("probe", n)))
		for range 6 {
			raw := [4]uint64{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}
			inputs := raw
			for i, lanes := range p.inputs {
				inputs[i] = lowBits(raw[i], lanes)
			}
			fmt.Fprintf(&calls, "{ function probe%d; if (probe%[1]d(%#xul, %#xul, %#xul, %#xul) != %#xul) puts(%q); }\n",
				n, raw[0], raw[1], raw[2], raw[3], lowBits(p.want(inputs), p.result), p.rule)
		}
	}
	file, err := mirtext.Parse("probes.mir", "--- |\n  target triple = \"x86_64-linux-gnu\"\n"+ir.String()+"  attributes #0 = { "+l.Attributes()+" }\n...\n"+functions.String())
	if err != nil {
		t.Fatal(err)
	}
	var stats pipeline.Stats
	pieces, err := pipeline.Run(x.Package, file, pipeline.Options{}, &stats)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range probes {
		if stats.Rules[p.rule] == 0 {
			t.Errorf("%s does not fire", p.rule)
		}
	}
	main := "#include <stdio.h>\ntypedef unsigned long function(long, long, long, long);\nint main(void) {\n" + calls.String() + "puts(\"done\");\n}\n"
	if out := l.Output(t, llvmtest.Write(t, "main.c", main), x.Finish(t, strings.Join(pieces, ""))); out != "done\n" {
		t.Errorf("these rules give wrong lanes:\n%s", out)
	}
}
