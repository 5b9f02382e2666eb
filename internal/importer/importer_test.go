package importer

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
	"github.com/tblgen/tblgen/td/tablegen"
)

const includes = "/usr/include/llvm-22"

// toy reads the example target, and some more statements.
func toy(t *testing.T, more string) *tablegen.Records {
	t.Helper()
	llvmtest.NeedFile(t, includes+"/llvm/Target/Target.td")
	records, err := tablegen.Parse("Toy.td", llvmtest.Read(t, "../../examples/tablegen/Toy.td")+more, tablegen.Options{IncludeDirs: []string{includes}})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// mustImport also demands that the folder passes the checker, and that its report lists what is left out.
func mustImport(t *testing.T, records *tablegen.Records, o Options) *Result {
	t.Helper()
	if o.Builtin == nil {
		o.Builtin = fstest.MapFS{}
	}
	result, err := Import(records, o)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := td.Load(o.Dir)
	if program, faults := selector.Check(target); program == nil {
		t.Fatal(faults)
	}
	patterns, _, _ := strings.Cut(llvmtest.Read(t, filepath.Join(o.Dir, ReportFile)), "== Left out of the machine")
	if listed := len(regexp.MustCompile(`(?m)^\S+\.td:\d+:\d+: `).FindAllString(patterns, -1)); listed+result.Imported != result.Patterns {
		t.Errorf("of %d patterns, %d are imported and %d listed", result.Patterns, result.Imported, listed)
	}
	return result
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name] = llvmtest.Read(t, filepath.Join(dir, name))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// lacking has a pattern for each kind of lack, and some with two.
const lacking = `
def Odd : ImmLeaf<i32, [{ return isOdd(Imm); }]>;
def Twist : SDNodeXForm<imm, [{ return twist(N); }]>;
def Calm : Predicate<"Subtarget->isCalm()">;
def Wild : Predicate<"[&] { return true; }()">;
def : Pat<(or GPR:$x, Odd:$c), (ADDri GPR:$x, imm:$c)>;
def : Pat<(sub GPR:$x, imm:$c), (ADDri GPR:$x, (Twist imm:$c))>;
def : Pat<(srl GPR:$x, Odd:$c), (ADDri GPR:$x, (Twist imm:$c))>;
def : Pat<(sra GPR:$x, GPR:$y), (ADDrr GPR:$x, GPR:$y)>, Requires<[Calm]>;
def : Pat<(sdiv GPR:$x, GPR:$y), (ADDrr GPR:$x, GPR:$y)>, Requires<[Wild]>;
def : Pat<(ToyAndNot GPR:$x, (load Addr:$p)), (ANDN GPR:$x, (LW Addr:$p))>;
`

// TestFollowingTheReport completes the stub of the report's first line, again and again. Each must gain just what that line says.
func TestFollowingTheReport(t *testing.T) {
	fillers := map[string][]string{
		"Addr": {"gpr:$p", "$p", "0"}, "ToyAndNot": {"umin"}, "Odd": {"value % 2 == 1"}, "Twist": {"1 + value"}, "isCalm": {"!mul"}, "Wild": {"true"},
	}
	records, o := toy(t, lacking), Options{Dir: t.TempDir()}
	result := mustImport(t, records, o)
	for len(fillers) > 0 {
		promise := regexp.MustCompile(`^Mapping .* (\w+) would gain the most: (\d+) `).FindStringSubmatch(result.Headline)
		if promise == nil || fillers[promise[1]] == nil {
			t.Fatalf("with %v to go: %s", slices.Sorted(maps.Keys(fillers)), result.Headline)
		}
		_, stub, _ := strings.Cut(llvmtest.Read(t, filepath.Join(o.Dir, ReportFile)), "Complete this in mapping.toml:\n\n")
		stub, _, _ = strings.Cut(stub, "\n\n")
		for _, text := range fillers[promise[1]] {
			stub = strings.Replace(stub, blank, text, 1)
		}
		delete(fillers, promise[1])
		path := filepath.Join(o.Dir, MappingFile)
		if err := os.WriteFile(path, []byte(llvmtest.Read(t, path)+stub+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		before := result.Imported
		if result = mustImport(t, records, o); strconv.Itoa(result.Imported-before) != promise[2] || result.Warnings.Len() > 0 {
			t.Fatalf("%s gains %d, not %s\n%s", stub, result.Imported-before, promise[2], &result.Warnings)
		}
	}
	if result.Imported != result.Patterns {
		t.Errorf("only %d of %d patterns are imported", result.Imported, result.Patterns)
	}
}

// TestShippedMapping has one that was written for another version of its target.
func TestShippedMapping(t *testing.T) {
	const text = "format = 1\ntarget = 'Toy'\noptional = true\npredicates = { Gone = 'gone' }\n[[complex]]\nname = 'Addr'\nfragment = 'address'\n"
	const gone = "[[rule]]\nname = 'gone'\nmatch = '(or $a, $b)'\nemit = '(GONE $a, $b)'\n\n"
	own := gone + strings.ReplaceAll(gone, "gone", "lost") + "[[fragment]]\nname = 'address'\nmatch = 'gpr:$p'\nemit = ['$p', 0]\n"
	o := Options{Dir: t.TempDir(), Builtin: fstest.MapFS{
		"another/llvm/mapping.toml": {Data: []byte("format = 1\ntarget = 'Another'")},
		"toy/llvm/mapping.toml":     {Data: []byte(text)},
		"toy/llvm/own.toml":         {Data: []byte(own)},
	}}
	records := toy(t, "")
	result := mustImport(t, records, o)
	files := contents(t, o.Dir)
	if result.Imported != 14 || files[MappingFile] != text || strings.Count(files["own.toml"], "# ") != 8 ||
		!strings.HasSuffix(files["own.toml"], "\nemit = ['$p', 0]\n") {
		t.Errorf("%d patterns are imported, with\n%s%s", result.Imported, files[MappingFile], files["own.toml"])
	}
	if result.Warnings.Len() != 2 || !strings.Contains(result.Warnings.Error(), `own.toml:9:10: warning: this record does not fit`) {
		t.Errorf("the warnings are\n%s", &result.Warnings)
	}

	files[MappingFile] += "[transforms]\nlog3 = 'value'\n"
	if err := os.WriteFile(filepath.Join(o.Dir, MappingFile), []byte(files[MappingFile]), 0o600); err != nil {
		t.Fatal(err)
	}
	if result = mustImport(t, records, o); result.Warnings.Len() != 1 || !strings.Contains(result.Warnings.Error(), `did you mean "log2"?`) {
		t.Errorf("what the author adds gives\n%s", &result.Warnings)
	}
	if !maps.Equal(contents(t, o.Dir), files) {
		t.Error("importing again has changed a file")
	}
}

func TestTextStaysText(t *testing.T) {
	o := Options{Dir: filepath.Join(t.TempDir(), "a [b] {c}*")}
	mustImport(t, toy(t, `
def : SubtargetFeature<"odd", "Odd", "true", "\"{w}\"\n[[rule]]\t\\">;
def "we\"ird {x}\n" : SDNode<"ToyISD::WEIRD", SDTIntBinOp>;
def : Pat<(!cast<SDNode>("we\"ird {x}\n") GPR:$x, GPR:$y), (ADDrr GPR:$x, GPR:$y)>;`), o)
	_, stub, _ := strings.Cut(llvmtest.Read(t, filepath.Join(o.Dir, ReportFile)), "    # As in (we")
	stub, _, _ = strings.Cut(stub, "\n\n")
	m, err := mapping.Parse(&diag.File{Text: "format = 1\n#" + strings.Replace(stub, blank, "add", 1)})
	if err != nil || !m.HasNode("we\"ird {x}\n") {
		t.Errorf("the stub is\n%s\n%v", stub, err)
	}
}

// TestAFailedWriteChangesNothing has a file that cannot be made, after one that can.
func TestAFailedWriteChangesNothing(t *testing.T) {
	f, err := openFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f.put(importedTop, stamp("old")+"old")
	if err := f.write(new(diag.List)); err != nil {
		t.Fatal(err)
	}
	before := contents(t, f.dir)
	if f, err = openFolder(f.dir); err != nil {
		t.Fatal(err)
	}
	f.put(importedDir+"/a.toml", "new")
	f.put(importedDir+"/absent/b.toml", "new")
	if err := f.write(new(diag.List)); err == nil || !maps.Equal(contents(t, f.dir), before) {
		t.Errorf("%v leaves %q", err, contents(t, f.dir))
	}
}

func TestOriginOf(t *testing.T) {
	const text = "\nname = 'x'\n"
	for file, want := range map[string]origin{
		"": authored, text: authored, stamp(text) + text: generated, text + stamp(text): generated,
		"\ufeff" + strings.ReplaceAll(stamp(text)+text, "\n", "\r\n"): generated,
		stamp(text) + text + "# mine\n":                               edited, "mine" + text + stamp(text): edited,
	} {
		if got := originOf(file); got != want {
			t.Errorf("%q is of origin %d, not %d", file, got, want)
		}
	}
}

func TestFileNames(t *testing.T) {
	l := layout{map[string]*file{}, map[string]*file{}, map[string]bool{"target": true}}
	for _, group := range []string{"classes", "./Classes.td", "./llvm/Target.td", "./a b*.td", "./big.td", "./big.td", "./other/big.td"} {
		l.add(group, piece{text: strings.Repeat("x", fileBytes/2)})
	}
	got := strings.ReplaceAll(fmt.Sprint(slices.Sorted(maps.Keys(l.files))), importedDir+"/", "")
	if want := "[Classes-2.toml Target-2.toml a_b_.toml big-2.toml big-3.toml big.toml classes.toml]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
