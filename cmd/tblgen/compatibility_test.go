package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// It is not -update, which is run without a thought: once a version is released, its files stay as they are.
var freeze = flag.Bool("freeze", false, "write the frozen package of the current table version, and what it selects")

func frozenFolder(version int) string { return fmt.Sprint("testdata/compatibility/", version) }

// outsideModule makes a module that requires this checkout, and so cannot reach its internal packages.
func outsideModule(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	files["go.mod"] = fmt.Sprintf("module example.com/outside\n\ngo 1.26\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, filepath.ToSlash(root))
	for name, text := range files {
		putFile(t, filepath.Join(dir, name), text)
	}
	return dir
}

func putFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// incidental is what depends on whether the MIR was printed between passes: the numbers of new registers, and the place of one key.
var incidental = regexp.MustCompile(`(%|id: )\d+|legalized: +true\n`)

func essence(mir string) string { return incidental.ReplaceAllString(mir, "$1") }

// TestCompatibility holds this tree to the files of each table version that it reads: a target, a mapping, and a program
// with the package that was then generated.
func TestCompatibility(t *testing.T) {
	for version := table.OldestVersion; version <= table.Version; version++ {
		dir := frozenFolder(version)
		read := func(name string) string { return llvmtest.Read(t, filepath.Join(dir, name)) }
		must := func(stdin string, args ...string) string {
			status, out, errs := tblgen(stdin, args...)
			if status != 0 {
				t.Fatalf("%s gives status %d and\n%s", args, status, errs)
			}
			return out
		}
		must("", "check", dir+"/target")
		combined := must("", "opt", "--passes", "combine", "--rules", llvmtest.Write(t, "none.toml", ""), "--target", dir+"/target", dir+"/input.mir")
		selected := must(combined, "select", "--target", dir+"/target", "-")
		if *freeze && version == table.Version {
			must("", "gen", dir+"/target", "-o", dir+"/frozen")
			putFile(t, dir+"/selected.mir", selected)
		}
		want := essence(read("selected.mir"))
		if essence(selected) != want {
			t.Errorf("%s/target now selects\n%s", dir, selected)
		}
		if _, err := mapping.Parse(&diag.File{Name: dir + "/mapping.toml", Text: read("mapping.toml")}); err != nil {
			t.Error(err)
		}
		outside := outsideModule(t, map[string]string{
			"main.go": read("main.go"), "input.mir": read("input.mir"), "frozen/selector_gen.go": read("frozen/selector_gen.go"),
		})
		if got := goTool(t, outside, "run", "."); essence(got) != want {
			t.Errorf("%s/frozen now selects\n%s", dir, got)
		}
	}
}

// TestPackageOfAnotherVersion wants the reason first, before the errors that a change of format would bring.
func TestPackageOfAnotherVersion(t *testing.T) {
	_, source, _ := tblgen("", "gen", "../../examples/toy32")
	for version, want := range map[int]string{table.Version + 1: "upgrade tblgen in go.mod", table.OldestVersion - 1: "run tblgen gen again"} {
		other := strings.NewReplacer(
			fmt.Sprintf("- %d) * len(", table.Version), fmt.Sprintf("- %d) * len(", version),
			fmt.Sprintf("(%d - table.", table.Version), fmt.Sprintf("(%d - table.", version),
			"Packed:", "Unheard: 1, Packed:",
		).Replace(source)
		build := exec.CommandContext(t.Context(), "go", "build", ".")
		build.Dir, build.Env = outsideModule(t, map[string]string{"selector_gen.go": other}), append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
		out, _ := build.CombinedOutput()
		if before, _, found := strings.Cut(string(out), want); !found || strings.Contains(before, "Unheard") {
			t.Errorf("a package of version %d gives\n%s", version, out)
		}
	}
}
