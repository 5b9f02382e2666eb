package dag_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

var (
	llvmDir = flag.String("llvm", "", "LLVM's llvm `folder`, each of whose targets is then compared")
	oracle  = flag.String("tblgen", "llvm-tblgen-22", "an llvm-tblgen `program` that can read those targets")
)

func TestAgainstLLVM(t *testing.T) {
	const include = "/usr/include/llvm-22"
	llvmtest.Need(t, "llvm-tblgen-22")
	llvmtest.NeedFile(t, include+"/llvm/Target/Target.td")
	text := "include \"llvm/Target/Target.td\"\n" + llvmtest.Read(t, "testdata/Toy.td") + "defm : RemapAllTargetPseudoPointerOperands<GPR>;\n"
	compare(t, "llvm-tblgen-22", llvmtest.Write(t, "Toy.td", text), include)
}

func TestLLVMTargets(t *testing.T) {
	for _, target := range llvmtest.Targets(*llvmDir) {
		t.Run(target.Name, func(t *testing.T) { compare(t, *oracle, target.Path, target.Includes...) })
	}
}

func BenchmarkRead(b *testing.B) {
	for _, target := range llvmtest.Targets(*llvmDir) {
		b.Run(target.Name, func(b *testing.B) {
			records := load(b, target.Path, target.Includes)
			target := machineIn(b, records, "")
			b.ReportAllocs()
			for b.Loop() {
				if _, err := dag.Read(records, target); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func load(tb testing.TB, path string, includes []string) *tablegen.Records {
	tb.Helper()
	records, err := tablegen.Load(path, tablegen.Options{IncludeDirs: includes})
	if err != nil {
		tb.Fatal(err)
	}
	return records
}

// compare checks that our patterns, in all hardware modes together, are those that LLVM puts in its matcher's comments.
// LLVM has more: the variants in which operands are commuted or regrouped.
func compare(t *testing.T, program, path string, includes ...string) {
	generate := func(backend string) string {
		args := []string{backend}
		for _, dir := range includes {
			args = append(args, "-I", dir)
		}
		return llvmtest.Run(t, program, append(args, path)...)
	}
	records := load(t, path, includes)
	theirs, count := parseMatcher(generate("-gen-dag-isel"))
	ours, families := map[string]*dag.Pattern{}, map[string]bool{}
	for _, mode := range records.DerivedFrom("HwMode") {
		set := readIn(t, records, mode.Name())
		var faults [4]int
		for _, p := range set.Patterns {
			if p.Fault == nil {
				line := fmt.Sprintf("%s - Complexity = %d => %s", spell(p.Source, nil), p.Complexity, spell(p.Result, p))
				ours[line], families[family(line)] = p, true
			} else if faults[p.Fault.Kind]++; faults[p.Fault.Kind] <= 2 {
				t.Logf("%s:%d: %s: %s", filepath.Base(p.Position.File), p.Position.Line, p.Name, p.Fault)
			}
		}
		t.Logf("%s: %d patterns, of which malformed, contradictory, ambiguous and unmatchable: %v", mode.Name(), len(set.Patterns), faults)
	}
	var extra, missing []string
	for line, p := range ours {
		if !theirs[line] && !hasTwin(theirs, line) {
			extra = append(extra, fmt.Sprintf("%s (%s:%d)", line, filepath.Base(p.Position.File), p.Position.Line))
		}
	}
	for line := range theirs {
		if !families[family(line)] {
			missing = append(missing, line)
		}
	}
	t.Logf("LLVM has %d patterns, %d of them distinct; we have %d distinct ones", count, len(theirs), len(ours))
	report(t, "patterns that LLVM does not have", extra)
	report(t, "patterns of LLVM that we do not have", missing)
	compareEffects(t, records, generate("-gen-instr-info"))
}

func report(t *testing.T, what string, lines []string) {
	t.Helper()
	if slices.Sort(lines); len(lines) > 0 {
		t.Errorf("%d %s:\n%s", len(lines), what, strings.Join(lines[:min(len(lines), 5)], "\n"))
	}
}

// noise is what LLVM prints and trees do not hold. Each entry has a text that a line must contain for it to apply.
var noise = []struct {
	sign    string
	pattern *regexp.Regexp
	with    string
}{
	{"$pred:", regexp.MustCompile(`:\$pred:\d+:\w+|(<<P:)\d+:`), "$1"},
	// LLVM leaves open the type of a transform that a fragment implies. We give it that of its operand.
	{" (imm:", regexp.MustCompile(`(\(\w+:)\w+(?: \w+)+( \(imm:(\w+))`), "$1$3$2"},
	{"<<X:", regexp.MustCompile(`<<X:\w+>>`), ""},
	{"(intrinsic_", regexp.MustCompile(`\(intrinsic_\w+((?::\w+)*) \d+:\w+,?`), "(intrinsic$1"},
}

var (
	spelling   = strings.NewReplacer("{ *:[", "", "] }", "", "Predicate_", "", "?", "node")
	conditions = regexp.MustCompile(`<<P:[\d:]*\w+>>`)
	variables  = regexp.MustCompile(`\w+(:\w+):\$\w+|:\$\w+`)
)

func tidy(line string) string {
	line = spelling.Replace(line)
	for _, n := range noise {
		if strings.Contains(line, n.sign) {
			line = n.pattern.ReplaceAllString(line, n.with)
		}
	}
	// An operation without operands loses its parentheses.
	var text []byte
	open := -1
	for _, c := range []byte(line) {
		if c == ')' && open >= 0 {
			text, open = slices.Delete(text, open, open+1), -1
			continue
		} else if c == '(' {
			open = len(text)
		} else if c == ' ' {
			open = -1
		}
		text = append(text, c)
	}
	return string(text)
}

func parseMatcher(text string) (patterns map[string]bool, count int) {
	patterns = map[string]bool{}
	source := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if rest, ok := strings.CutPrefix(line, "// Src: "); ok {
			source = tidy(rest)
		} else if rest, ok := strings.CutPrefix(line, "// Dst: "); ok {
			patterns[source+" => "+conditions.ReplaceAllString(tidy(rest), "")] = true
			count++
		}
	}
	return patterns, count
}

// hasTwin reports whether a set has a pattern that differs only in its variables. LLVM prints one of two such.
func hasTwin(patterns map[string]bool, line string) bool {
	source, result, _ := strings.Cut(line, " => ")
	root, instruction := source[:strings.IndexAny(source, " :")], " => "+result[:strings.IndexAny(result+" ", " :")]
	for other := range patterns {
		if strings.HasPrefix(other, root) && strings.Contains(other, instruction) &&
			variables.ReplaceAllString(other, "$1") == variables.ReplaceAllString(line, "$1") {
			return true
		}
	}
	return false
}

// family is the same for a pattern and its variants: it has the words of the source in order of the alphabet.
func family(line string) string {
	source, rest, _ := strings.Cut(line, " - Complexity")
	words := strings.FieldsFunc(source, func(c rune) bool { return strings.ContainsRune("(), ", c) })
	slices.Sort(words)
	return strings.Join(words, " ") + rest
}

// spell writes a source as LLVM does, or the result of a pattern, without its conditions.
func spell(n *dag.Node, resultOf *dag.Pattern) string {
	kids := n.Kids
	// LLVM gives an instruction the whole of a named operation, where we give only its name.
	if resultOf != nil && n.Name != "" && resultOf.Record.IsA("Instruction") {
		for origin := range resultOf.Source.All() {
			if origin.Name == n.Name {
				kids = origin.Kids
			}
		}
	}
	text := "node"
	switch {
	case n.Kind == dag.Int:
		text = strconv.FormatInt(n.Int, 10)
	case n.Kind == dag.Intrinsic:
		text = "intrinsic"
	case n.Def != nil:
		text = n.Def.Name()
	}
	for _, t := range n.Types {
		text += ":" + t.Record.Field("LLVMName").Text()
	}
	if len(kids) > 0 {
		var operands []string
		for _, kid := range kids {
			operands = append(operands, " "+spell(kid, resultOf))
		}
		text = "(" + text + strings.Join(operands, ",") + ")"
	}
	for _, use := range slices.Backward(n.Uses) {
		if resultOf == nil && use.Fragment.Predicated {
			text += "<<P:" + use.Fragment.Record.Name() + ">>"
		}
	}
	if n.Name != "" {
		text += ":$" + n.Name
	}
	return text
}

func compareEffects(t *testing.T, records *tablegen.Records, table string) {
	set := readIn(t, records, "")
	var wrong []string
	rows := 0
	for row := range strings.Lines(table) {
		if !strings.Contains(row, "ULL },") || !strings.Contains(row, "//") {
			continue
		}
		rows++
		name := strings.TrimSpace(row[strings.LastIndexByte(row, ' '):])
		has := func(flag string) bool { return strings.Contains(row, "MCID::"+flag+")") }
		want := dag.Effects{MayLoad: has("MayLoad"), MayStore: has("MayStore"), HasSideEffects: has("UnmodeledSideEffects")}
		if got := set.Effects(records.Def(name)); got != want {
			wrong = append(wrong, fmt.Sprintf("%s: %+v, want %+v", name, got, want))
		}
	}
	if rows == 0 {
		t.Error("LLVM describes no instruction")
	}
	report(t, "instructions with other effects than LLVM's", wrong)
}
