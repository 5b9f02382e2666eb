package selector_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/td"
)

var binaryOpcodes = strings.Fields("add sub mul and or xor sdiv udiv srem urem smin smax umin umax usubsat ssubsat")

// shrinkingRules returns combines that each make an expression smaller, so that they end.
func shrinkingRules(tb testing.TB, r *rand.Rand, n int, opcodes []string, where string) *selector.Program {
	tb.Helper()
	var text strings.Builder
	text.WriteString("[[fragment]]\nfor = { op = ['add', 'sub'] }\nname = 'either'\nmatch = '({op} $a, $b)'\n")
	for i := range n {
		names := 0
		var pattern func(depth int) string
		operand := func(depth int) string {
			if depth > 0 && r.IntN(3) == 0 {
				return pattern(depth - 1)
			}
			names++
			return fmt.Sprintf("%s$v%d", []string{"", "", "", "imm:"}[r.IntN(4)], names)
		}
		pattern = func(depth int) string {
			op := opcodes[r.IntN(len(opcodes))]
			if where == "true" && r.IntN(12) == 0 {
				op = "either"
			}
			if depth == 2 {
				return fmt.Sprintf("(%s %s, %s)", op, pattern(1), operand(1))
			}
			return fmt.Sprintf("(%s %s, %s)", op, operand(depth), operand(depth))
		}
		match := pattern(2)
		emit := []string{"$v1", fmt.Sprintf("(%s $v%d, $v1)", opcodes[r.IntN(len(opcodes))], names), "(add $v2, 1)", "7"}[r.IntN(4)]
		fmt.Fprintf(&text, "[[combine]]\nname = 'r%d'\nmatch = '%s'\nwhere = '%s'\nemit = '%s'\n", i, match, where, emit)
	}
	p, err := compileCombines(strings.ReplaceAll(text.String(), "(either ", "(either:s32 "))
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func randomBlock(r *rand.Rand, n int, opcodes []string) string {
	var b strings.Builder
	b.WriteString("%0:_(s32) = COPY $edi\n")
	for i := 1; i < n; i++ {
		if r.IntN(5) == 0 {
			fmt.Fprintf(&b, "%%%d:_(s32) = G_CONSTANT i32 %d\n", i, r.IntN(9))
		} else {
			fmt.Fprintf(&b, "%%%d:_(s32) = G_%s %%%d, %%%d\n", i, strings.ToUpper(opcodes[r.IntN(len(opcodes))]), max(0, i-1-r.IntN(4)), max(0, i-1-r.IntN(9)))
		}
		if r.IntN(4) == 0 {
			fmt.Fprintf(&b, "$eax = COPY %%%d\n", i)
		}
	}
	return b.String()
}

// What the automaton leaves must be a fixed point of trying every rule, however it was updated on the way.
func TestTheAutomatonHidesNoRule(t *testing.T) {
	rewrites := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		opcodes, rules := binaryOpcodes[:2+r.IntN(5)], 1+r.IntN(25)
		if seed == 0 {
			opcodes, rules = binaryOpcodes, 1500
		}
		p := shrinkingRules(t, r, rules, opcodes, "true")
		if large := tooling.Of(p).Dropped().Len() > 0; seed == 0 && !large {
			t.Error("the automaton that looks less deep goes untested")
		}
		f := readBody(t, x86.Target.Machine(), randomBlock(r, 300, opcodes))
		filtered, plain := globalisel.NewOptimizer(nil, p.Target()), globalisel.NewOptimizer(nil, p.WithoutAutomaton())
		for _, step := range []func(*mir.Function) error{filtered.Combine, new(mir.Verifier).Verify, plain.Combine} {
			if err := step(f); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if hidden := maps.Collect(plain.Fired()); len(hidden) > 0 {
			t.Errorf("seed %d: the automaton hid %v", seed, hidden)
		}
		for _, n := range filtered.Fired() {
			rewrites += n
		}
	}
	if rewrites < 3000 {
		t.Errorf("there were only %d rewrites", rewrites)
	}
}

// BenchmarkAutomaton measures matching alone: each rule fails at its last check.
func BenchmarkAutomaton(b *testing.B) {
	for _, n := range []int{30, 300, 3000} {
		r := rand.New(rand.NewPCG(1, 1))
		f := readBody(b, x86.Target.Machine(), randomBlock(r, 20000, binaryOpcodes))
		p := shrinkingRules(b, r, n, binaryOpcodes, "hasNoUse(v1)")
		b.Run(fmt.Sprint(n, "-rules"), func(b *testing.B) {
			var spent [2]time.Duration
			optimizers := [2]*globalisel.Optimizer{globalisel.NewOptimizer(nil, p.Target()), globalisel.NewOptimizer(nil, p.WithoutAutomaton())}
			for b.Loop() {
				for i, o := range optimizers {
					start := time.Now()
					if err := o.Combine(f); err != nil {
						b.Fatal(err)
					}
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[0])/float64(b.N*len(f.Instrs)), "ns/instr")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "times-as-fast-as-in-turn")
		})
	}
}

var mirInput = flag.String("input", "", "the generic .mir file for BenchmarkLibrary; by default, stb_image")

// BenchmarkLibrary combines a real program by the built-in library, and by ten times as many rules: one for each
// pair of opcodes and each of some constants.
func BenchmarkLibrary(b *testing.B) {
	if *mirInput == "" {
		llvmtest.NeedFile(b, "/usr/include/stb/stb_image.h")
		*mirInput = filepath.Join(b.TempDir(), "stb.mir")
		defer func() { *mirInput = "" }()
		source := llvmtest.Write(b, "stb.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n")
		llvmtest.Llc(b, "-stop-after=irtranslator", llvmtest.Clang(b, source, "-O2"), "-o", *mirInput)
	}
	file, err := mirtext.Parse("in.mir", llvmtest.Read(b, *mirInput))
	if err != nil {
		b.Fatal(err)
	}
	var optimizers []*globalisel.Optimizer
	var machine *mir.Machine
	for _, more := range []string{"", fmt.Sprintf("[[combine]]\nfor = { a = ['%s'], b = ['%[1]s'], k = '101..125' }\nname = '{a}-{b}-{k}'\nmatch = '({a} ({b} $x, {k}), $y)'\nemit = '$y'",
		strings.Join(binaryOpcodes, "', '"))} {
		t, _ := td.LoadFS(fstest.MapFS{"target.toml": {Data: []byte("extends = 'combines'\n" + more)}}, ".", targets.Sources)
		p, err := selector.Compile(t)
		if err != nil {
			b.Fatal(err)
		}
		b.Log(tooling.Of(p).Summary())
		optimizers, machine = append(optimizers, globalisel.NewOptimizer(nil, p.Target()), globalisel.NewOptimizer(nil, p.WithoutAutomaton())), model.Of(t).Machine
	}
	var spent [4]float64
	var editor mirtext.Editor
	var f mir.Function
	instrs := 0
	for b.Loop() {
		for i, o := range optimizers {
			for n := range file.Len() {
				if skip, err := (pipeline.Options{}).Read(&editor, file, n, machine, &f); skip || err != nil {
					continue
				} else if o.FoldConstants = true; i == 0 {
					instrs += len(f.Instrs)
				}
				stop := pipeline.Time(&spent[i])
				if err := o.Combine(&f); err != nil {
					b.Fatal(err)
				}
				stop()
			}
		}
	}
	b.ReportMetric(spent[0]*1e9/float64(instrs), "ns/instr")
	b.ReportMetric(spent[1]/spent[0], "times-as-fast-as-in-turn")
	b.ReportMetric(spent[2]/spent[0], "cost-of-10x-rules")
	b.ReportMetric(spent[3]/spent[1], "cost-of-10x-rules-in-turn")
}
