package selector_test

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling/trace"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

func vectorMachine(t *testing.T, more string) *selector.Program {
	t.Helper()
	target, _ := td.LoadFS(fstest.MapFS{"target.toml": {Data: []byte(llvmtest.Read(t, "testdata/vectors.toml") + more)}}, ".")
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// runVectors runs selected code on the bytes 1 to 16 in $v0 and 17 to 32 in $v1, and returns what it leaves in $v0.
func runVectors(t *testing.T, f *mir.Function) (result [16]byte) {
	t.Helper()
	regs := map[mir.Reg][16]byte{}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		ops := f.Ops(id)
		a, b := regs[ops[min(1, len(ops)-1)].Reg()], regs[ops[len(ops)-1].Reg()]
		for i := range result {
			switch name := f.OpName(f.Instrs[id].Op); name {
			case "COPY":
				if result[i] = a[i]; ops[1].Kind == mir.KindPhys {
					result[i] = byte(1+i) + 16*(f.Machine.Registers[ops[1].Index].Name[1]-'0')
				}
			case "IMPLICIT_DEF":
				result[i] = 0xee
			case "ZERO":
				result[i] = 0
			case "LOAD":
				n, _ := new(big.Int).SetString(strings.TrimPrefix(f.Pool[ops[1].Imm-1].Value, "i128 "), 10)
				result[i] = n.FillBytes(make([]byte, 16))[15-i]
			case "AND":
				result[i] = a[i] & b[i]
			case "OR":
				result[i] = a[i] | b[i]
			case "PERMUTE":
				result[i] = a[int(ops[2].Imm>>(i/4*2)&3)*4+i%4]
			case "LOW":
				result[i] = [][16]byte{a, b}[i/4%2][i/8*4+i%4]
			case "BYTES":
				result[i] = a[b[i]&15] * (1 - b[i]>>7)
			default:
				t.Fatalf("cannot run %s", name)
			}
		}
		regs[ops[0].Reg()] = result
	}
	return result
}

// randomShuffle returns a block, and the bytes that it should give, with -1 for any.
func randomShuffle(r *rand.Rand) (body string, want []int) {
	size := 1 << r.IntN(4)
	n, group := 16/size, 1<<r.IntN(2)
	typ := mir.Vector(n, mir.Scalar(8*size))
	body = fmt.Sprintf("%%0:_(%s) = COPY $v0\n%%1:_(%[1]s) = COPY $v1\n%%2:_(%[1]s) = G_IMPLICIT_DEF\n%%z:_(s32) = G_CONSTANT i32 0\n", typ) +
		"%zs:_(<4 x s32>) = G_BUILD_VECTOR %z, %z, %z, %z\n" + fmt.Sprintf("%%3:_(%s) = COPY %%zs\n", typ)
	inputs := []int{r.IntN(2), r.IntN(3 + min(1, size/4%2))}
	if size != 4 {
		body = body[:strings.Index(body, "%z:")]
	}
	r.Shuffle(2, func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
	var entries []string
	for i, e := 0, 0; i < n; i, e = i+1, e+1 {
		if i%group == 0 {
			e = r.IntN(2*n) / group * group
		}
		input := inputs[e/n]
		if entries = append(entries, fmt.Sprint(e)); r.IntN(5) == 0 {
			entries[i], input = "undef", 2
		}
		for b := range size {
			want = append(want, []int{1 + e%n*size + b, 17 + e%n*size + b, -1, 0}[input])
		}
	}
	return body + fmt.Sprintf("%%r:_(%s) = G_SHUFFLE_VECTOR %%%d, %%%d, shufflemask(%s)\n$v0 = COPY %%r", typ, inputs[0], inputs[1], strings.Join(entries, ", ")), want
}

func TestRulesOnMasksMoveTheRightBytes(t *testing.T) {
	target := vectorMachine(t, "").Target()
	s, r := globalisel.NewSelector(target), rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		body, want := randomShuffle(r)
		f := readBody(t, target.Machine(), body)
		if err := s.Select(f); err != nil {
			t.Fatal(err, "\n", body)
		}
		if got := runVectors(t, f); !slices.EqualFunc(want, got[:], func(w int, g byte) bool { return w < 0 || w == int(g) }) {
			t.Fatalf("got %v, not %v, from\n%s", got, want, body)
		}
	}
	fired := maps.Collect(s.Fired())
	for _, rule := range []string{"identity", "permute", "low", "bytes", "blend", "apart", "constant"} {
		if fired[rule] == 0 {
			t.Errorf("%s never fired", rule)
		}
	}
}

const reversal = "%a:_(<4 x s32>) = COPY $v0\n%b:_(<4 x s32>) = COPY $v1\n%r:_(<4 x s32>) = G_SHUFFLE_VECTOR %a, %b, shufflemask(7, 6, 1, 0)\n$v0 = COPY %r"

func TestMatchingMasksAllocatesNothing(t *testing.T) {
	target := vectorMachine(t, "").Target()
	s, f := globalisel.NewSelector(target), readBody(t, target.Machine(), reversal)
	if err := s.MapBanks(f); err != nil {
		t.Fatal(err)
	}
	var found []mir.InstrID
	if n := testing.AllocsPerRun(10, func() { found, _ = trace.Find(s, f) }); n > 1 || len(found) != 1 { // the one is what it returns
		t.Errorf("finding %d instructions allocates %v times", len(found), n)
	}
}

func TestEndlessDecompositionNamesItsRules(t *testing.T) {
	target := vectorMachine(t, `[[rule]]
name = "again"
match = "(shuffle_vector:vr $a, $b, mask:$m)"
emit = "(shuffle_vector $a, $b, $m)"
cost = 20
`).Target()
	err := globalisel.NewSelector(target).Select(readBody(t, target.Machine(), reversal))
	if err == nil || !strings.Contains(err.Error(), "still not selected after 12 rules in a row, by again (target.toml:") {
		t.Errorf("the error is %v", err)
	}
}

func TestGeneratedMasksSelectTheSame(t *testing.T) {
	bodies, r := make([]string, 200), rand.New(rand.NewPCG(5, 6))
	for i := range bodies {
		bodies[i], _ = randomShuffle(r)
	}
	compareGenerated(t, vectorMachine(t, ""), bodies)
}

// compareGenerated wants the same for some blocks from a loaded target and from the Go that is generated for it, and returns that.
func compareGenerated(t *testing.T, p *selector.Program, bodies []string) string {
	t.Helper()
	var text, want []byte
	for i, body := range bodies {
		text = fmt.Appendf(text, "---\nname: f%d\nbody: |\n  bb.0:\n    %s\n...\n", i, strings.ReplaceAll(body, "\n", "\n    "))
		f := readBody(t, p.Target().Machine(), body)
		if err := globalisel.NewSelector(p.Target()).Select(f); err != nil {
			t.Fatal(err)
		}
		for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
			want = mirtext.AppendInstr(want, f, id)
		}
		want = fmt.Appendln(want, f.Pool)
	}
	src, err := p.Go("main")
	if err != nil {
		t.Fatal(err)
	}
	table := llvmtest.Write(t, "table.go", string(src))
	driver := filepath.Join(filepath.Dir(table), "main.go")
	if err := os.WriteFile(driver, []byte(llvmtest.Read(t, "testdata/select.go.txt")), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", table, driver)
	cmd.Stdin = strings.NewReader(string(text))
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != string(want) {
		t.Errorf("the generated package gives %v and\n%.2000s", err, got)
	}
	return string(want)
}
