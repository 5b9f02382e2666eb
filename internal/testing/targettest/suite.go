package targettest

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// Suite is a list of probes.
type Suite struct {
	Convention
	Probes []*Probe
}

// Add adds a probe, whose MIR returns 0 unless build ends it. In the oracle, U and S are the unsigned and
// signed C types of W bits, x and y are a and b as U, and m is p as a pointer to U.
func (su *Suite) Add(name string, w int, oracle string, build func(p *Probe)) *Probe {
	p := &Probe{
		Name: fmt.Sprintf("%s/%d", name, w), Assume: "1", convention: su.Convention,
		oracle: fmt.Sprintf("enum { W = %d }; typedef u%[1]d U; typedef s%[1]d S; U x = a, y = b, *m = p; %s", w, oracle),
	}
	build(p)
	if !strings.HasPrefix(p.lines[len(p.lines)-1], su.Return) {
		p.Ret(p.Constant(64, 0))
	}
	su.Probes = append(su.Probes, p)
	return p
}

// The driver defines these.
const globals = `  @near = external dso_local global [4 x i64]
  @far = external global i64
  declare dso_local i32 @main()
  @mine = external dso_local thread_local global i64
  @theirs = external thread_local global i64
`

// MIR returns the probes as a .mir file. Their functions are f0, f1 and so on.
func (su *Suite) MIR(features string) string {
	var ir, docs strings.Builder
	for i, p := range su.Probes {
		fmt.Fprintf(&ir, "  define i64 @f%d(i64, i64, i64, ptr) #0 { unreachable }\n", i)
		fmt.Fprintf(&docs, `---
name: f%d
legalized: true
tracksRegLiveness: true
%[7]sbody: |
  bb.0:
    liveins: %[2]s, %s, %s, %s
    %%a:_(s64) = COPY %[2]s
    %%b:_(s64) = COPY %s
    %%c:_(s64) = COPY %s
    %%p:_(p0) = COPY %s
    %s
...
`, i, su.Arguments[0], su.Arguments[1], su.Arguments[2], su.Arguments[3], strings.Join(p.lines, "\n    "), p.Fields)
	}
	return fmt.Sprintf("--- |\n%s%s  attributes #0 = { \"target-features\"=%q }\n...\n%s", globals, &ir, features, &docs)
}

// oracles returns the C that the driver includes.
func (su *Suite) oracles() string {
	var functions, table strings.Builder
	for i, p := range su.Probes {
		fmt.Fprintf(&functions, "probe f%d; static int o%[1]d(u64 a, u64 b, u64 c, void *p, u64 *out) { u64 r = 0; if (!(%s)) return 0; %s; *out = r; return 1; }\n", i, p.Assume, p.oracle)
		fmt.Fprintf(&table, "{%q, f%d, o%[2]d, %s},\n", p.Name, i, cmp.Or(p.Canon, "same"))
	}
	return fmt.Sprintf("%s\nstatic const struct entry entries[] = {\n%s{0}};\n", &functions, &table)
}

//go:embed testdata/driver.c
var driver string

// RunSuite runs the object that was made of a suite's MIR beside gcc's build of its oracles.
func (x Target) RunSuite(t *testing.T, su *Suite, object string) {
	t.Helper()
	program := x.Link(t, "-fwrapv", "-I", filepath.Dir(llvmtest.Write(t, "oracles.h", su.oracles())), llvmtest.Write(t, "driver.c", driver), object)
	if _, err := x.Try(t, 5*time.Minute, program); err != nil {
		t.Fatal(err)
	}
}

// Each visits a map in the order of its keys.
func Each(m map[string]string, visit func(key, value string)) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		visit(key, m[key])
	}
}

// IntPredicates has the C for each predicate of icmp, on x and y.
var IntPredicates = map[string]string{
	"eq": "x == y", "ne": "x != y", "ugt": "x > y", "uge": "x >= y", "ult": "x < y", "ule": "x <= y",
	"sgt": "(S)x > (S)y", "sge": "(S)x >= (S)y", "slt": "(S)x < (S)y", "sle": "(S)x <= (S)y",
}

// FloatPredicates has the C for each predicate of fcmp, on f and g.
var FloatPredicates = map[string]string{
	"false": "0", "oeq": "f == g", "ogt": "f > g", "oge": "f >= g", "olt": "f < g", "ole": "f <= g", "one": "f < g || f > g", "ord": "f == f && g == g",
	"uno": "f != f || g != g", "ueq": "!(f < g || f > g)", "ugt": "!(f <= g)", "uge": "!(f < g)", "ult": "!(f >= g)", "ule": "!(f > g)", "une": "f != g", "true": "1",
}

// Updates has the C for what each integer atomicrmw makes of *m and x.
var Updates = map[string]string{
	"add": "*m + x", "sub": "*m - x", "xchg": "x", "and": "*m & x", "or": "*m | x", "xor": "*m ^ x", "nand": "~(*m & x)",
	"min": "(S)*m < (S)x ? *m : x", "max": "(S)*m > (S)x ? *m : x", "umin": "*m < x ? *m : x", "umax": "*m > x ? *m : x",
}
