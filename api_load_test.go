package tblgen

import (
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tblgen/tblgen"

// publicFolders returns the folders of the packages that are neither internal, commands nor examples.
func publicFolders(t *testing.T) (dirs []string) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name()[0] == '.' || slices.Contains([]string{"internal", "testdata", "cmd", "examples"}, d.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			dirs = append(dirs, path.Dir(name))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// foreignImporter imports what the packages in some folders need from outside this module.
func foreignImporter(t *testing.T, files *token.FileSet, dirs []string) types.Importer {
	list := func(args ...string) []string {
		out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	args := []string{"-deps", "-f", "{{if not (and .Module .Module.Main)}}{{.ImportPath}}{{end}}"}
	for _, dir := range dirs {
		args = append(args, "./"+dir)
	}
	compiled := map[string]string{}
	for _, line := range list(append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, list(args...)...)...) {
		pkg, file, _ := strings.Cut(line, " ")
		compiled[pkg] = file
	}
	return importer.ForCompiler(files, "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(compiled[pkg]) })
}

// sourceImporter reads this module's packages from source, so that a cached result of the test lapses when they change.
type sourceImporter struct {
	files  *token.FileSet
	others types.Importer
	done   map[string]*types.Package
	trees  map[string][]*ast.File
}

func (s *sourceImporter) Import(name string) (*types.Package, error) {
	if p := s.done[name]; p != nil {
		return p, nil
	}
	p, err := s.check(name)
	s.done[name] = p
	return p, err
}

func (s *sourceImporter) check(name string) (*types.Package, error) {
	dir, ours := strings.CutPrefix(name, module)
	if !ours {
		return s.others.Import(name)
	}
	found, err := build.ImportDir(filepath.Join(".", dir), 0)
	if err != nil {
		return nil, err
	}
	trees := make([]*ast.File, len(found.GoFiles))
	for i, file := range found.GoFiles {
		if trees[i], err = parser.ParseFile(s.files, filepath.Join(found.Dir, file), nil, parser.SkipObjectResolution|parser.ParseComments); err != nil {
			return nil, err
		}
	}
	s.trees[name] = trees
	return (&types.Config{Importer: s, IgnoreFuncBodies: true}).Check(name, s.files, trees, nil)
}
