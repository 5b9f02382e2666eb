package tblgen

import (
	"flag"
	"fmt"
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

var update = flag.Bool("update", false, "rewrite "+listing)

const (
	module  = "github.com/tblgen/tblgen"
	listing = "testdata/api.txt"
)

// TestAPI compares all that other modules can import with a listing, so that no change to it goes unseen.
// Constants are listed with their values, since generated packages hold those as numbers; so are those of the byte code.
func TestAPI(t *testing.T) {
	files, dirs := token.NewFileSet(), publicFolders(t)
	from := &sourceImporter{files, foreignImporter(t, files, dirs), map[string]*types.Package{}}
	var got []string
	for _, dir := range dirs {
		p, err := from.Import(path.Join(module, dir))
		if err != nil {
			t.Fatal(err)
		}
		if p.Name() != "main" {
			for _, line := range exports(p) {
				got = append(got, dir+": "+line+"\n")
			}
		}
	}
	code, err := from.Import(module + "/internal/bytecode")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range exports(code) {
		if strings.HasPrefix(line, "const ") {
			got = append(got, "internal/bytecode: "+line+"\n")
		}
	}
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(got, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Collect(strings.Lines(strings.ReplaceAll(string(text), "\r", "")))
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("gone, which breaks those who use it: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("new; if it is to be kept for ever, run go test . -update: %s", line)
		}
	}
}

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
		if trees[i], err = parser.ParseFile(s.files, filepath.Join(found.Dir, file), nil, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	return (&types.Config{Importer: s, IgnoreFuncBodies: true}).Check(name, s.files, trees, nil)
}

// exports returns a line for each exported name, field and method of a package.
func exports(p *types.Package) (lines []string) {
	qualify := func(q *types.Package) string {
		if q == p {
			return ""
		} else if _, inner, ok := strings.Cut(q.Path(), "/internal/"); ok {
			return "internal/" + inner
		}
		return q.Name()
	}
	for _, name := range p.Scope().Names() {
		o := p.Scope().Lookup(name)
		if !o.Exported() {
			continue
		}
		line := types.ObjectString(o, qualify)
		if c, ok := o.(*types.Const); ok {
			line += " = " + c.Val().ExactString()
		}
		named, ok := o.Type().(*types.Named)
		if !ok || named.Obj() != o {
			lines = append(lines, line)
			continue
		}
		if s, ok := named.Underlying().(*types.Struct); ok {
			line, _, _ = strings.Cut(line, "{")
			lines = append(append(lines, line), fields(name, s, qualify)...)
		} else {
			lines = append(lines, line)
		}
		for m := range types.NewMethodSet(types.NewPointer(named)).Methods() {
			if m.Obj().Exported() {
				lines = append(lines, "method "+name+"."+m.Obj().Name()+strings.TrimPrefix(types.TypeString(m.Type(), qualify), "func"))
			}
		}
	}
	return lines
}

// fields lists the exported fields of a struct, with those that an unexported one promotes.
func fields(owner string, s *types.Struct, qualify types.Qualifier) (lines []string) {
	for f := range s.Fields() {
		inner := f.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if f.Exported() {
			lines = append(lines, fmt.Sprintf("field %s.%s %s", owner, f.Name(), types.TypeString(f.Type(), qualify)))
		} else if inner, ok := inner.(*types.Struct); ok && f.Embedded() {
			lines = append(lines, fields(owner, inner, qualify)...)
		}
	}
	return lines
}
