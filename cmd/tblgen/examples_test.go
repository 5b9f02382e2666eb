package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// An example is a fenced block of a page.
type example struct {
	page     string // the file's name, without its folder
	line     int
	language string
	text     string
	file     string // where the sentence before it says to save or add it
}

func (e example) String() string { return fmt.Sprintf("%s:%d", e.page, e.line) }

// runners run the examples that are no part of a session, all of a page's in one language at a time.
// A key is a page and a language, or a language on any other page.
var runners = map[string]func(*testing.T, []example){
	"toml":                  checkInScaffolds,
	"sh":                    runRecipes,
	"README.md toml":        findInToy32,
	"from-tablegen.md toml": testAsOneTarget,
	"importing.md toml":     checkMappings,
	"go-api.md go":          runGo,
	"expressions.md go":     runCommented,
	"records.md go":         runBackEnd,
	"banks.md ":             runExcerpts,
}

// notRun has the examples that no test runs, under keys like those of runners, and why.
var notRun = map[string]string{
	"":                          "a block with no language is a grammar or a piece of output",
	"from-tablegen.md tablegen": "it is LLVM's input, and needs LLVM's development files",
	"performance.md sh":         "it is a long benchmark on a file of the reader's",
}

// TestExamples runs the fenced blocks of the manual, and fails on one that it has no way to run.
func TestExamples(t *testing.T) {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	for _, path := range append(paths, "../../README.md") {
		page := filepath.Base(path)
		examples, err := examplesOf(page, llvmtest.Read(t, path))
		if err != nil {
			t.Fatal(err)
		}
		groups, err := groupExamples(examples)
		if err != nil {
			t.Error(err)
		}
		for key, group := range groups {
			used[key] = true
			if _, exempt := notRun[key]; exempt {
				continue
			}
			run, language := runners[key], group[0].language
			if key == "console" {
				run, language = runSession, key
			}
			t.Run(page+"/"+language, func(t *testing.T) {
				t.Parallel()
				run(t, group)
			})
		}
	}
	for key := range runners {
		if !used[key] {
			t.Errorf("no example is left for the runner %q", key)
		}
	}
	for key := range notRun {
		if !used[key] {
			t.Errorf("no example is left for the exemption %q", key)
		}
	}
}

// groupExamples sorts a page's examples by their key in runners or notRun. Console blocks, and the files that
// they work on, go under "console".
func groupExamples(examples []example) (groups map[string][]example, err error) {
	known := func(key string) bool { return runners[key] != nil || notRun[key] != "" }
	groups = map[string][]example{}
	for i, e := range examples {
		key := e.page + " " + e.language
		switch {
		case e.language == "console", e.file != "" && slices.ContainsFunc(examples[i:], func(e example) bool { return e.language == "console" }):
			key = "console"
		case known(key):
		case known(e.language):
			key = e.language
		default:
			err = errors.Join(err, fmt.Errorf("%s: nothing runs this %s block; add to runners or notRun", e, e.language))
			continue
		}
		groups[key] = append(groups[key], e)
	}
	return groups, err
}

var (
	openingFence = regexp.MustCompile("^([ \t>]*)(```+|~~~+)\\s*([^`]*)$")
	namedFile    = regexp.MustCompile("(?:Save|Add) [^`]*`([^`]+)`:\\s*$")
)

func examplesOf(page, text string) (examples []example, err error) {
	lines, prose := strings.Split(text, "\n"), ""
	for i := 0; i < len(lines); i++ {
		open := openingFence.FindStringSubmatch(lines[i])
		if open == nil {
			prose += lines[i] + "\n"
			continue
		}
		e := example{page: page, line: i + 1, language: strings.TrimSpace(open[3])}
		if named := namedFile.FindStringSubmatch(prose); named != nil {
			e.file = named[1]
		}
		for i++; i < len(lines) && strings.Trim(lines[i], " \t>") != open[2]; i++ {
			e.text += strings.TrimPrefix(lines[i], open[1]) + "\n"
		}
		if i == len(lines) {
			return nil, fmt.Errorf("%s: this block is never closed", e)
		}
		examples, prose = append(examples, e), ""
	}
	return examples, nil
}

func TestNoExampleGoesUnrun(t *testing.T) {
	for _, page := range []string{
		"```python\npass\n```\n",
		"- A list\n\n  ```python\n  pass\n  ```\n",
		"> ~~~ python\n> pass\n> ~~~",
		"```go\n// Only go-api.md has a runner for this.\n```\n",
		"Save it as `nothing-reads.mir`:\n\n```yaml\n---\n```\n",
		"```console\n$ tblgen version\n",
	} {
		examples, err := examplesOf("new.md", page)
		if err == nil {
			_, err = groupExamples(examples)
		}
		if err == nil || !strings.HasPrefix(err.Error(), "new.md:") {
			t.Errorf("got %v for\n%s", err, page)
		}
	}
}

// runIn runs a program in a folder, and returns its standard error and then its output. TestMain puts tblgen on PATH.
func runIn(t *testing.T, dir string, words ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &out, &errs, time.Second
	err := cmd.Run()
	if ctx.Err() != nil {
		t.Fatalf("%s does not end", cmd)
	}
	return filepath.ToSlash(errs.String() + out.String()), err
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	old, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(old, text...), 0o600); err != nil {
		t.Fatal(err)
	}
}

var shellWord = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

func folderWithExamples(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// runSession does in a new folder what a page says. In the output that the page shows, "…" stands for any text.
func runSession(t *testing.T, examples []example) {
	dir := folderWithExamples(t)
	for _, e := range examples {
		if e.language != "console" {
			appendTo(t, filepath.Join(dir, e.file), e.text)
			continue
		}
		if !strings.HasPrefix(e.text, "$ ") {
			t.Fatalf("%s: a console block must start with a command", e)
		}
		for _, step := range strings.Split("\n"+e.text, "\n$ ")[1:] {
			line, want, _ := strings.Cut(strings.TrimSuffix(step, "\n")+"\n", "\n")
			var words []string
			for _, m := range shellWord.FindAllStringSubmatch(line, -1) {
				words = append(words, m[1]+m[2]+m[3])
			}
			if _, err := exec.LookPath(words[0]); err != nil {
				llvmtest.Need(t, words[0])
			}
			if slices.Contains(words, llvmIncludes) {
				llvmtest.NeedFile(t, llvmTarget)
			}
			got, err := runIn(t, dir, words...)
			if err != nil && (want == "" || strings.HasPrefix(want, "…\n")) {
				t.Fatalf("%s: %s fails, and the page does not show it: %v\n%s", e, line, err, got)
			}
			pattern := strings.NewReplacer("\n…\n", "\n(?s:.*)", "…", ".*").Replace("\n" + regexp.QuoteMeta(want))
			if !regexp.MustCompile("^" + pattern + "$").MatchString("\n" + got) {
				t.Fatalf("%s: %s gives\n%swant\n%s", e, line, got, want)
			}
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "tiny", "selector_gen.go")); err != nil && examples[0].page == "tutorial.md" {
		t.Errorf("the tutorial ends with no package: %v", err)
	}
}

// runExcerpts takes blocks of one command, for the top of the checkout, and some lines of its output.
func runExcerpts(t *testing.T, examples []example) {
	for _, e := range examples {
		line, want, _ := strings.Cut(strings.TrimPrefix(e.text, "$ "), "\n")
		if got, err := runIn(t, "../..", strings.Fields(line)...); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: %v\n%swant in it\n%s", e, err, got, want)
		}
	}
}

// recipeEdits keeps recipes from building this command again, running these tests again or serving for ever.
var recipeEdits = strings.NewReplacer(
	"go run ./cmd/tblgen", "tblgen",
	"go install ./cmd/tblgen", ":",
	"go test ", ": ",
	"tblgen docs --serve", ":",
)

var outsideTool = regexp.MustCompile(`\b(\w+-22|[\w-]*gcc|qemu-\w+)\b`)

// runRecipes runs shell scripts in a folder that has examples/ and x.c. One that names x.c must build the program x.
func runRecipes(t *testing.T, examples []example) {
	for _, e := range examples {
		llvmtest.Need(t, append(outsideTool.FindAllString(e.text, -1), "bash")...)
		dir := folderWithExamples(t)
		appendTo(t, filepath.Join(dir, "x.c"), llvmtest.Read(t, "testdata/examples/x.c"))
		script, compiles := recipeEdits.Replace(e.text), strings.Contains(e.text, " x.c")
		if compiles && !strings.Contains(script, " ./x") {
			script += "./x\n"
		}
		out, err := runIn(t, dir, "bash", "-euo", "pipefail", "-c", script)
		if err != nil {
			t.Fatalf("%s: %v\n%s", e, err, out)
		}
		if !compiles {
			continue
		}
		if strings.Contains(script, "tblgen compile") {
			if !strings.HasSuffix(out, "111 steps\n") {
				t.Errorf("%s prints\n%s", e, out)
			}
			continue
		}
		// The last llc would also compile a function that tblgen had passed over.
		selected := llvmtest.Read(t, filepath.Join(dir, "x.sel.mir"))
		if !strings.HasSuffix(out, "111 steps\n") || regexp.MustCompile(`failedISel: +true| G_[A-Z]`).MatchString(selected) {
			t.Errorf("%s prints\n%sfrom\n%s", e, out, selected)
		}
	}
}

// exampleImports has the packages that a Go example can name.
var exampleImports = []string{
	"os", "MODULE/compile", "MODULE/globalisel", "MODULE/globalisel/mir", "MODULE/globalisel/mirtext", "MODULE/targets/x86", "MODULE/targets/x86/backend",
}

// runGo runs examples that each add a loaded value, and print the MIR or the assembly of that.
func runGo(t *testing.T, examples []example) {
	for _, e := range examples {
		program := "package main\n"
		for _, imported := range exampleImports {
			if strings.Contains(e.text, path.Base(imported)+".") {
				program += fmt.Sprintf("import %q\n", strings.Replace(imported, "MODULE", module, 1))
			}
		}
		out := goTool(t, "../..", "run", llvmtest.Write(t, "main.go", program+"func main() {\n"+e.text+"}\n"))
		if !strings.Contains(out, " = ADD32rm ") && !strings.Contains(out, "\taddl (%rdi") {
			t.Errorf("%s prints\n%s", e, out)
		}
	}
}
