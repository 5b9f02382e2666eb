// Package vectortest runs small functions of LLVM IR on x86's vector rules, beside llc's build of them, at each level of
// features. It loads the description from its folder, so that a new rule can be tried with no generated package.
package vectortest

import (
	_ "embed"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/pipeline"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

// Case is some IR that defines %r from the inputs %a to %d. Those lie at %pa to %pd, and %r is then stored at %out.
type Case struct {
	Inputs    []string // their types
	Body      string
	Result    string // the type of %r
	Declares  string // lines that the body needs at the top level
	Undefined []int  // the lanes of %r that may hold anything
	Direct    bool   // it also goes through select, with no legalizer, and through llc's verifier
}

// Suite is the cases that fire the rules of some files of targets/x86.
type Suite struct {
	Files []string // as patterns
	Cases func(Level) []Case
}

var program = sync.OnceValues(func() (*selector.Program, error) {
	t, err := td.LoadFS(targets.Sources, "x86")
	if err != nil {
		return nil, err
	}
	return selector.Compile(t)
})

// Target returns x86 as its folder describes it.
func Target(tb testing.TB) compiletest.Target {
	tb.Helper()
	x := compiletest.X86
	x.Need(tb)
	p, err := program()
	if err != nil {
		tb.Fatal(err)
	}
	x.Package = p.Target()
	return x
}

// Run runs the cases of each level. If no level is left out, each rule of the files must fire.
func (s Suite) Run(t *testing.T) {
	for _, pattern := range s.Files {
		if names, _ := fs.Glob(targets.Sources, "x86/"+pattern); names == nil {
			t.Fatalf("x86 has no file %s", pattern)
		}
	}
	x := Target(t)
	var mutex sync.Mutex
	fired, levels := map[string]int{}, 0
	t.Cleanup(func() {
		if levels == len(Levels) && !t.Failed() {
			s.checkFired(t, fired)
		}
	})
	for _, l := range Levels {
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			counts := map[string]int{}
			if cases := s.Cases(l); len(cases) > 0 {
				run(t, x, l, cases, counts)
			}
			mutex.Lock()
			defer mutex.Unlock()
			for name, n := range counts {
				fired[name] += n
			}
			levels++
		})
	}
}

// rules returns those of the suite's files.
func (s Suite) rules() []tooling.Count {
	p, _ := program()
	return slices.DeleteFunc(tooling.Of(p).NewCoverage().Rules(), func(c tooling.Count) bool {
		return !slices.ContainsFunc(s.Files, func(pattern string) bool {
			ok, _ := path.Match("x86/"+pattern, c.File)
			return ok
		})
	})
}

func (s Suite) checkFired(t *testing.T, fired map[string]int) {
	var idle []string
	for _, c := range s.rules() {
		if fired[c.Name] == 0 {
			idle = append(idle, fmt.Sprintf("%s (%s:%d)", c.Name, c.File, c.Line))
		}
	}
	if len(idle) > 0 {
		t.Errorf("no case fires these %d rules: %.6000s", len(idle), strings.Join(idle, ", "))
	}
}

// variant is a way to load a case's inputs. They are in the order that the driver expects.
type variant struct{ name, volatile, align string }

var (
	reference = variant{"llc", "", "1"}
	variants  = []variant{reference, {"volatile", "volatile ", "64"}, {"aligned", "", "64"}, {"misaligned", "", "1"}, {"selected", "", "64"}}
)

// module returns the IR of the cases in some variants.
func module(l Level, cases []Case, keep func(Case) bool, variants ...variant) string {
	var ir strings.Builder
	for n, c := range cases {
		if keep != nil && !keep(c) {
			continue
		}
		for _, v := range variants {
			attributes := "#0"
			if v == reference && l.Has("avx512f") && !strings.Contains(c.Body, "llvm.x86.avx512") { // so that no fault of the emulator is shared
				attributes = Named("x86-64-v3").Attributes()
			}
			fmt.Fprintf(&ir, "define void @%s%d(ptr %%out, ptr %%pa, ptr %%pb, ptr %%pc, ptr %%pd) %s {\n", v.name, n, attributes)
			for i, t := range c.Inputs {
				fmt.Fprintf(&ir, "  %%%c = load %s%s, ptr %%p%[1]c, align %[4]s\n", 'a'+i, v.volatile, t, v.align)
			}
			fmt.Fprintf(&ir, "  %s\n  store %s%s %%r, ptr %%out, align %s\n  ret void\n}\n", c.Body, v.volatile, c.Result, v.align)
		}
	}
	return ir.String() + declarations(l, cases)
}

func byValue(l Level, cases []Case) string {
	var ir strings.Builder
	for n, c := range cases {
		var parameters []string
		for i, t := range c.Inputs {
			parameters = append(parameters, fmt.Sprintf("%s %%%c", t, 'a'+i))
		}
		fmt.Fprintf(&ir, "define %s @value%d(%s) #0 {\n  %s\n  ret %[1]s %%r\n}\n", c.Result, n, strings.Join(parameters, ", "), c.Body)
	}
	return ir.String() + declarations(l, cases)
}

func declarations(l Level, cases []Case) string {
	var lines []string
	for _, c := range cases {
		lines = append(lines, strings.Split(c.Declares, "\n")...)
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n") + "\nattributes #0 = { " + l.Attributes() + " }\n"
}

var typeText = regexp.MustCompile(`^(?:<(\d+) x )?(i\d+|half|float|double|ptr)>?$`)

// describe returns a type as the driver has it.
func describe(tb testing.TB, t string) string {
	m := typeText.FindStringSubmatch(t)
	if m == nil {
		tb.Fatalf("the driver has no data of type %q", t)
	}
	lanes, _ := strconv.Atoi(m[1])
	lane, named := map[string]string{"half": "1, 16", "float": "1, 32", "double": "1, 64", "ptr": "0, 64"}[m[2]]
	if !named {
		lane = "0, " + m[2][1:]
	}
	return fmt.Sprintf("{%s, %d}", lane, max(lanes, 1))
}

func rows(tb testing.TB, cases []Case) string {
	var names, table strings.Builder
	for n, c := range cases {
		table.WriteString("{{")
		for i, v := range variants {
			if c.Direct || i < len(variants)-1 {
				fmt.Fprintf(&names, "function %s%d;\n", v.name, n)
				fmt.Fprintf(&table, "%s%d, ", v.name, n)
			}
		}
		table.WriteString("}, " + describe(tb, c.Result) + ", {")
		for _, t := range c.Inputs {
			table.WriteString(describe(tb, t) + ", ")
		}
		var undefined uint64
		for _, lane := range c.Undefined {
			undefined |= 1 << lane
		}
		fmt.Fprintf(&table, "}, %#xu},\n", undefined)
	}
	return names.String() + "static const row rows[] = {\n" + table.String() + "};\n"
}

//go:embed driver.txt
var driver string

func run(t *testing.T, x compiletest.Target, l Level, cases []Case, fired map[string]int) {
	ir := module(l, cases, nil, variants[1:4]...)
	object, err := x.Text(ir, compile.Options{Fired: fired, Jobs: 1})
	if err != nil {
		t.Fatalf("%.6000s", err)
	}
	text, err := x.Text(module(l, cases, nil, variants[1:3]...), compile.Options{Form: compile.Assembly, Jobs: 1})
	if err != nil {
		t.Fatalf("%.6000s", err)
	}
	l.Assemble(t, text)
	theirs, header, rounds := llvmtest.Write(t, "llc.ll", module(l, cases, nil, reference)), llvmtest.Write(t, "rows.h", rows(t, cases)), "-DROUNDS=200"
	x.PlainLlc(t, "-O0", "-filetype=obj", theirs, "-o", theirs+".o")
	if l.Emulated() {
		rounds = "-DROUNDS=16"
	}
	args := []string{"-O1", rounds, "-I" + filepath.Dir(header), llvmtest.Write(t, "driver.c", driver), llvmtest.Write(t, "ours.o", object), theirs + ".o"}
	if isDirect := func(c Case) bool { return c.Direct }; slices.ContainsFunc(cases, isDirect) {
		args = append(args, selectOnly(t, x, module(l, cases, isDirect, variants[4]), fired))
	}
	out := l.Output(t, args...)
	for line := range strings.Lines(strings.TrimSuffix(out, "done\n")) {
		var n, v int
		if _, err := fmt.Sscanf(line, "%d %d", &n, &v); err != nil {
			t.Fatalf("the driver prints\n%s", out)
		}
		t.Errorf("%s%d is wrong:\n%s%s", variants[v].name, n, cases[n].Body, strings.ReplaceAll(line[strings.IndexByte(line, '|'):], "|", "\n  "))
	}
	if !strings.HasSuffix(out, "done\n") {
		t.Error("the driver did not finish")
	}
}

// selectOnly has LLVM translate some IR and finish it, with only bank mapping and selection between.
func selectOnly(t *testing.T, x compiletest.Target, ir string, fired map[string]int) string {
	generic := x.Llc(t, "-global-isel-abort=1", "-stop-after=irtranslator", llvmtest.Write(t, "direct.ll", ir), "-o", "-")
	file, err := mirtext.Parse("direct.mir", regexp.MustCompile(`(?m)^legalized: +false`).ReplaceAllString(generic, "legalized: true"))
	if err != nil {
		t.Fatal(err)
	}
	var stats pipeline.Stats
	pieces, err := pipeline.Run(x.Package, file, pipeline.Options{}, &stats)
	if err != nil || stats.Skipped > 0 {
		t.Fatalf("%d functions were skipped; %.6000v", stats.Skipped, err)
	}
	for name, n := range stats.Rules {
		fired[name] += n
	}
	return x.Finish(t, strings.Join(pieces, ""))
}

var (
	functionLabel = regexp.MustCompile(`^value(\d+):`)
	noWork        = regexp.MustCompile(`^\s+([.#]|ret|vzeroupper|$)`)
)

// Count returns how many instructions we and llc -O2 make of each case, beside the return, as a function that takes its inputs
// and gives its result in registers.
func Count(tb testing.TB, l Level, cases []Case) (ours, llc []int) {
	tb.Helper()
	x, ir := Target(tb), byValue(l, cases)
	text, err := x.Text(ir, compile.Options{Form: compile.Assembly})
	if err != nil {
		tb.Fatalf("%.6000s", err)
	}
	count := func(text string) []int {
		counts, n := make([]int, len(cases)), 0
		for line := range strings.SplitSeq(text, "\n") {
			if m := functionLabel.FindStringSubmatch(line); m != nil {
				n, _ = strconv.Atoi(m[1])
			} else if strings.HasPrefix(line, "\t") && !noWork.MatchString(line) {
				counts[n]++
			}
		}
		return counts
	}
	return count(text), count(x.PlainLlc(tb, llvmtest.Write(tb, "llc.ll", ir), "-o", "-"))
}
