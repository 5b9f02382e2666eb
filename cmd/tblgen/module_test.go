package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

const module = "github.com/tblgen/tblgen"

func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

const outsideProgram = `package main

import (
	"os"

	"example.com/outside/toy"
	"MODULE/globalisel"
	"MODULE/globalisel/mir"
	"MODULE/globalisel/mirtext"
)

func main() {
	b := mir.NewBuilder(toy.Target.Machine(), "times8")
	b.Target("RET", b.Result(b.Binary(mir.GMul, b.Constant(mir.S32, 8), b.Argument(mir.S32, "r1")), "r0"))
	f, err := b.Finish()
	if err == nil {
		err = globalisel.NewSelector(toy.Target).Select(f)
	}
	if err != nil {
		panic(err)
	}
	os.Stdout.Write(mirtext.Append(nil, f))
}
`

func TestGeneratedPackageOutsideTheCheckout(t *testing.T) {
	dir := outsideModule(t, map[string]string{"main.go": strings.ReplaceAll(outsideProgram, "MODULE", module)})
	if status, _, errs := tblgen("", "gen", "../../examples/toy32", "-o", filepath.Join(dir, "toy"), "--package", "toy"); status != 0 {
		t.Fatal(errs)
	}
	if out := goTool(t, dir, "run", "."); !strings.Contains(out, "= LI 3\n") || !strings.Contains(out, "= SLL %1, ") {
		t.Errorf("it selected\n%s", out)
	}
	if deps := goTool(t, dir, "list", "-deps", "."); strings.Contains(deps, "toml") || strings.Contains(deps, "expr-lang") {
		t.Errorf("it links toml or expr:\n%s", deps)
	}
}

// TestImportRules keeps data moving one way through the tree.
func TestImportRules(t *testing.T) {
	allowed := map[string][]string{
		"globalisel": nil, "predicates": {"globalisel"}, "td": {"globalisel", "predicates"},
		"selector": {"globalisel", "predicates", "td"}, "targets": {"globalisel", "codegen"},
		"frontend": {"globalisel", "predicates"}, "codegen": {"globalisel"},
	}
	folder := func(path string) string { return strings.Split(strings.TrimPrefix(path, module+"/"), "/")[0] }
	for line := range strings.Lines(goTool(t, "../..", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		paths := strings.Fields(line)
		from := folder(paths[0])
		for _, path := range paths[1:] {
			rule, ruled := allowed[from]
			if to := folder(path); ruled && strings.HasPrefix(path, module) && to != from && to != "internal" && !slices.Contains(rule, to) {
				t.Errorf("%s must not depend on %s", paths[0], path)
			}
		}
	}
}

// The exported packages have the manual, but the internal ones only that page.
func TestArchitectureNamesEveryPackage(t *testing.T) {
	page := llvmtest.Read(t, "../../docs/architecture.md")
	for line := range strings.Lines(goTool(t, "../..", "list", "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", "./...")) {
		dir, ok := strings.CutPrefix(strings.TrimSpace(line), module+"/")
		if ok && strings.Contains(dir, "internal/") && !strings.Contains(page, "`"+dir+"`") && !strings.Contains(page, "`"+filepath.Base(dir)+"`") {
			t.Errorf("docs/architecture.md does not name %s", dir)
		}
	}
}
