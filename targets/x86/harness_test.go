package x86_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/targets/x86"
)

// selectText selects a whole .mir file.
func selectText(t *testing.T, text string, o pipeline.Options) (string, pipeline.Stats) {
	t.Helper()
	return selectWith(t, x86.Target, text, o)
}

func selectWith(t *testing.T, target *globalisel.Target, text string, o pipeline.Options) (string, pipeline.Stats) {
	t.Helper()
	var stats pipeline.Stats
	file, err := mirtext.Parse("in.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	pieces, err := pipeline.Run(target, file, o, &stats)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(pieces, ""), stats
}

// probe is a function of three integers and a pointer, written twice: in generic MIR, and in C as its
// oracle. testdata/driver.c calls both on edge values, and compares results and memory.
type probe struct {
	lines  []string
	regs   int
	oracle string // C statements that set r
	assume string // a C condition on the inputs for which the MIR is defined
	canon  string // a C function that both results pass through
}

// val is a virtual register.
type val struct {
	name, typ string
}

func (v val) String() string { return v.name + "(" + v.typ + ")" }

var pointer = val{"%p", "p0"}

func s(w int) string { return fmt.Sprint("s", w) }

func (p *probe) reg(typ string) val {
	p.regs++
	return val{fmt.Sprint("%", p.regs), typ}
}

func (p *probe) line(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// multi adds an instruction with results of the given types.
func (p *probe) multi(op string, types []string, operands ...any) []val {
	var results []val
	var defs, uses []string
	for _, typ := range types {
		r := p.reg(typ)
		results, defs = append(results, r), append(defs, r.name+":_("+typ+")")
	}
	for _, o := range operands {
		uses = append(uses, fmt.Sprint(o))
	}
	text := strings.ReplaceAll("G_"+strings.ToUpper(op)+" "+strings.Join(uses, ", "), ", ::", " ::")
	p.line("%s", strings.TrimPrefix(strings.Join(defs, ", ")+" = "+text, " = "))
	return results
}

func (p *probe) op(op, typ string, operands ...any) val {
	return p.multi(op, []string{typ}, operands...)[0]
}

func (p *probe) constant(w int, v int64) val {
	return p.op("constant", s(w), fmt.Sprintf("i%d %d", w, v))
}

// arg returns the low bits of a, b or c. The rest of its register holds other bits.
func (p *probe) arg(name string, w int) val {
	v := val{"%" + name, "s64"}
	if w < 64 {
		return p.op("trunc", s(w), v)
	}
	return v
}

func (p *probe) at(offset int64) val { return p.op("ptr_add", "p0", pointer, p.constant(64, offset)) }

func (p *probe) load(typ string, addr val) val {
	return p.op("load", typ, addr, ":: (load ("+typ+"), align 1)")
}

func (p *probe) store(v, addr val) { p.multi("store", nil, v, addr, ":: (store ("+v.typ+"), align 1)") }

// ret returns a value, extended by zeros.
func (p *probe) ret(v val) {
	if v.typ == "p0" {
		v = p.op("ptrtoint", "s64", v)
	} else if v.typ != "s64" {
		v = p.op("zext", "s64", v)
	}
	p.line("$rax = COPY %s", v)
	p.line("RET 0, implicit $rax")
}

// branch returns 1 or 0 by way of a branch, whose other side is a jump or a fall-through.
func (p *probe) branch(cond val, jump bool) {
	one, zero := p.constant(64, 1), p.constant(64, 0)
	p.line("G_BRCOND %s, %%bb.2", cond)
	if jump {
		p.line("G_BR %%bb.1")
	}
	p.line("bb.1:")
	p.ret(zero)
	p.line("bb.2:")
	p.ret(one)
}

// suite is a list of probes.
type suite struct {
	names  []string
	probes []*probe
}

// add adds a probe. In the oracle, U and S stand for the unsigned and signed C types of w bits.
func (su *suite) add(name string, w int, oracle string, build func(p *probe)) *probe {
	p := &probe{assume: "1", oracle: fmt.Sprintf("enum { W = %d }; typedef u%[1]d U; typedef s%[1]d S; U x = a, y = b, *m = p; %s", w, oracle)}
	build(p)
	if !strings.HasPrefix(p.lines[len(p.lines)-1], "RET") {
		p.ret(p.constant(64, 0))
	}
	su.names, su.probes = append(su.names, fmt.Sprintf("%s/%d", name, w)), append(su.probes, p)
	return p
}

const probeGlobals = `  @near = external dso_local global [4 x i64]
  @far = external global i64
  @mine = external dso_local thread_local global i64
  @theirs = external thread_local global i64
`

// sources returns the MIR of all probes, and the C that checks them.
func (su *suite) sources(features string) (mir, c string) {
	var ir, docs, oracles, table strings.Builder
	for i, p := range su.probes {
		fmt.Fprintf(&ir, "  define i64 @f%d(i64, i64, i64, ptr) #0 { unreachable }\n", i)
		fmt.Fprintf(&docs, `---
name: f%d
legalized: true
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $rdi, $rsi, $rdx, $rcx
    %%a:_(s64) = COPY $rdi
    %%b:_(s64) = COPY $rsi
    %%c:_(s64) = COPY $rdx
    %%p:_(p0) = COPY $rcx
    %s
...
`, i, strings.Join(p.lines, "\n    "))
		fmt.Fprintf(&oracles, "probe f%d; static int o%[1]d(u64 a, u64 b, u64 c, void *p, u64 *out) { u64 r = 0; if (!(%s)) return 0; %s; *out = r; return 1; }\n", i, p.assume, p.oracle)
		fmt.Fprintf(&table, "{%q, f%d, o%[2]d, %s},\n", su.names[i], i, cmp.Or(p.canon, "same"))
	}
	mir = fmt.Sprintf("--- |\n%s%s  attributes #0 = { \"target-features\"=%q }\n...\n%s", probeGlobals, &ir, features, &docs)
	return mir, fmt.Sprintf("%s\nstatic const struct entry entries[] = {\n%s{0}};\n", &oracles, &table)
}
