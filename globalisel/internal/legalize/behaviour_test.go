package legalize

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

var rounds = flag.Int("rounds", 1, "how many times the usual number of random cases to try")

func TestRandomFunctions(t *testing.T) {
	var p Pass
	for k, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			n, compared := 25**rounds, 0
			for seed := range n {
				compared += check(t, &p, m, mirtest.Generate(uint64(seed*len(machines)+k), 30))
			}
			if compared < n*mirtest.Runs/2 {
				t.Errorf("only %d runs were compared", compared)
			}
		})
	}
}

// forms are instructions on %x, %y and %z of W bits, %n, which is less than W, and the bit %k. Each gives %r, and
// perhaps the bit %o. V is another width, N a number from 1 to W, and B a smaller width than W.
func forms() (all []string) {
	for shape, names := range map[string]string{
		"%r:_(sW) = G_OP %x, %y": "ADD SUB MUL AND OR XOR SDIV UDIV SREM UREM UMULH SMULH SMIN SMAX UMIN UMAX ABDS ABDU UAVGFLOOR " +
			"UAVGCEIL SAVGFLOOR SAVGCEIL UADDSAT SADDSAT USUBSAT SSUBSAT ROTL ROTR",
		"%r:_(sW) = G_OP %x, %n":                                    "SHL LSHR ASHR USHLSAT SSHLSAT",
		"%v:_(sV) = G_CONSTANT iV N\n%r:_(sW) = G_OP %x, %v":        "SHL LSHR ASHR ROTL ROTR",
		"%v:_(sW) = G_CONSTANT iW N\n%r:_(sW) = G_OP %x, %y, %v":    "FSHL FSHR",
		"%r:_(sW) = G_OP %x, %y, %z":                                "FSHL FSHR",
		"%r:_(sW) = G_OP %x":                                        "ABS BITREVERSE BSWAP FREEZE CTLZ CTTZ CTPOP CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF",
		"%q:_(sV) = G_OP %x\n%r:_(sW) = RESIZE %q":                  "CTLZ CTTZ CTPOP",
		"%q:_(sV) = G_OP %x, %y\n%r:_(sW) = RESIZE %q":              "SCMP UCMP",
		"%r:_(sW) = G_OP %x, N":                                     "SEXT_INREG",
		"%r:_(sW) = G_OP %x, %y, B":                                 "SMULFIXSAT UMULFIXSAT SDIVFIXSAT UDIVFIXSAT",
		"%r:_(sW) = G_OP %k, %x, %y":                                "SELECT",
		"%r:_(sW), %o:_(s1) = G_OP %x, %y":                          "UADDO SADDO USUBO SSUBO UMULO SMULO",
		"%r:_(sW), %o:_(s1) = G_OP %x, %y, %k":                      "UADDE SADDE USUBE SSUBE",
		"%p:_(sW), %q:_(sW) = G_OP %x, %y\n%r:_(sW) = G_XOR %p, %q": "SDIVREM UDIVREM",
		"%o:_(s1) = G_ICMP intpred(OP), %x, %y\n%r:_(sW) = COPY %x": "eq ne ult ule ugt uge slt sle sgt sge",
		"%p:_(sB) = G_TRUNC %x\n%r:_(sW) = G_OP %p":                 "SEXT ZEXT",
		"%p:_(sB) = G_TRUNC %x\n%q:_(sB) = G_TRUNC %y\n%s:_(sW) = G_OP %p\n%t:_(sW) = G_OP %q\n%r:_(sW) = G_MUL %s, %t": "SEXT ZEXT",
		"%r:_(sW) = G_OP %out :: (load (sB), align 1)":                                                                  "SEXTLOAD ZEXTLOAD",
		"%r:_(sW) = G_OP %out :: (load (sW), align 1)":                                                                  "LOAD",
		"G_OP %x, %out :: (store (sB), align 1)\n%r:_(sW) = COPY %y":                                                    "STORE",
		"%p:_(p0) = G_OP %x\n%r:_(sW) = G_PTRTOINT %p":                                                                  "INTTOPTR",
		"%p:_(p0) = G_OP %out, %x\n%r:_(sW) = G_PTRTOINT %p":                                                            "PTR_ADD",
		"%p:_(s64) = G_OP %x\n%r:_(sW) = RESIZE %p":                                                                     "SITOFP UITOFP",
		"%p:_(s64) = G_SITOFP %a\n%r:_(sW) = G_OP %p":                                                                   "FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT",
		"%p:_(s128) = G_MERGE_VALUES %a, %c\n%q:_(s128) = G_OP %p, %p\n%r:_(sW) = RESIZE %q":                            "UADDSAT",
	} {
		for name := range strings.FieldsSeq(names) {
			all = append(all, strings.NewReplacer("G_OP", "G_"+name, "(OP)", "("+name+")").Replace(shape))
		}
	}
	return all
}

// instance makes a function of a form. Its operands come in all the ways that folding treats differently.
func instance(r *rand.Rand, form string, w int) string {
	widths := map[string]int{}
	var body strings.Builder
	resize := func(to string, w int, from string, n int) {
		op := "COPY"
		if w < n {
			op = "G_TRUNC"
		} else if w > n {
			op = []string{"G_ZEXT", "G_SEXT"}[r.IntN(2)]
		}
		fmt.Fprintf(&body, "%s:_(s%d) = %s %s\n", to, w, op, from)
	}
	for i, name := range []string{"%x", "%y", "%z"} {
		low, high := []string{"%a", "%b", "%c"}[i], []string{"%c", "%d", "%a"}[i]
		switch r.IntN(8) {
		case 0:
			fmt.Fprintf(&body, "%s:_(s%d) = G_CONSTANT i%[2]d %d\n", name, w, []int64{0, -1, int64(r.Uint64()) >> max(0, 64-w)}[r.IntN(3)])
		case 1:
			resize(name, w, low, 64)
		case 2:
			fmt.Fprintf(&body, "%s:_(s%d) = G_LOAD %%out :: (load (s%[2]d), align 1)\n", name, w)
		default:
			fmt.Fprintf(&body, "%s0:_(s128) = G_MERGE_VALUES %s, %s\n", name, low, high)
			resize(name, w, name+"0", 128)
		}
	}
	body.WriteString("%k:_(s1) = G_TRUNC %d\n%byte:_(s8) = G_TRUNC %b\n")
	fmt.Fprintf(&body, "%%w:_(s8) = G_CONSTANT i8 %d\n%%less:_(s8) = G_UREM %%byte, %%w\n", int8(w))
	resize("%n", w, "%less", 8)
	v := []int{9, 32, 64, 100}[r.IntN(4)]
	text := strings.NewReplacer("(sW)", fmt.Sprintf("(s%d)", w), "iW N", fmt.Sprintf("i%d %d", w, r.IntN(w)), "(sV)", fmt.Sprintf("(s%d)", v),
		"iV N", fmt.Sprintf("i%d %d", v, r.IntN(w)), ", N", fmt.Sprint(", ", 1+r.IntN(w)), ", B", fmt.Sprint(", ", r.IntN(w)),
		"(sB)", fmt.Sprintf("(s%d)", min(max(1, w-1), []int{1 + r.IntN(w), 8 << r.IntN(4)}[r.IntN(2)]))).Replace(form)
	for line := range strings.Lines(text + "\n") {
		var name string
		var n int
		if _, from, ok := strings.Cut(line, "RESIZE "); ok {
			resize("%r", w, strings.TrimSpace(from), widths[strings.TrimSpace(from)])
			continue
		}
		if _, err := fmt.Sscanf(line, "%2s:_(s%d)", &name, &n); err == nil {
			widths[name] = n
		}
		body.WriteString(line)
	}
	// Each extension sees whether the upper bits are what the pass believes.
	stored := []string{"%r", "%signed", "%unsigned"}
	for i, op := range []string{"G_SEXT", "G_ZEXT"} {
		if w >= 64 {
			op = "COPY"
		}
		fmt.Fprintf(&body, "%s:_(s%d) = %s %%r\n", stored[1+i], max(w, 64), op)
	}
	sizes := []int{w, max(w, 64), max(w, 64), 1}
	if strings.Contains(form, "%o:") {
		stored = append(stored, "%o")
	}
	for i, name := range stored {
		fmt.Fprintf(&body, "%%at%d:_(s64) = G_CONSTANT i64 %d\n%%to%[1]d:_(p0) = G_PTR_ADD %%out, %%at%[1]d\n", i, 32*(i+1))
		fmt.Fprintf(&body, "G_STORE %s, %%to%d :: (store (s%d), align 1)\n", name, i, sizes[i])
	}
	return function(body.String())
}

func TestEveryOpcode(t *testing.T) {
	var p Pass
	all := forms()
	slices.Sort(all)
	for k, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(k), 0))
			compared := 0
			for i := range len(all) * *rounds {
				form := all[i%len(all)]
				w := []int{1 + r.IntN(63), []int{1, 8, 32, 128}[r.IntN(4)], 128, 65 + r.IntN(64)}[(i+i/len(all)+k)%4]
				if strings.Contains(form, "BSWAP") {
					w = (w + 15) &^ 15
				} else if strings.Contains(form, "(sB)") {
					w = max(w, 2)
				}
				compared += check(t, &p, m, instance(r, form, w))
			}
			if compared < len(all)**rounds*mirtest.Runs*3/4 {
				t.Errorf("only %d runs were compared", compared)
			}
		})
	}
}
