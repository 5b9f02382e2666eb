package tblgen

import (
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

var update = flag.Bool("update", false, "rewrite the listings in testdata")

// TestAPI checks all that other modules can import, and compares it with a listing, so that no change to it goes unseen.
func TestAPI(t *testing.T) {
	files, dirs := token.NewFileSet(), publicFolders(t)
	from := &sourceImporter{files, foreignImporter(t, files, dirs), map[string]*types.Package{}, map[string][]*ast.File{}}
	load := func(dir string) *types.Package {
		p, err := from.Import(path.Join(module, dir))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	var api []string
	for _, dir := range dirs {
		p := load(dir)
		if p.Name() == "main" {
			continue
		}
		lines := exports(p)
		for _, line := range lines {
			if api = append(api, dir+": "+line); strings.Contains(line, "internal/") {
				t.Errorf("other modules cannot name the internal type in %s: %s", dir, line)
			}
		}
		for _, name := range undocumented(t, files, from.trees[p.Path()]) {
			t.Errorf("%s: %s has no doc comment", dir, name)
		}
		if len(lines) > 0 && dir != "globalisel/table" && !hasExample(t, dir) { // only generated code uses that one
			t.Errorf("%s has no example with output", dir)
		}
	}
	compare(t, "testdata/api.txt", api)

	// Generated packages hold the API's constants as numbers, and these others too.
	var numbers []string
	for _, line := range exports(load("internal/bytecode")) {
		if name, ok := strings.CutPrefix(line, "const "); ok {
			numbers = append(numbers, "byte code: "+name)
		}
	}
	for bit, name := range spelling.Flags {
		numbers = append(numbers, fmt.Sprintf("instruction flag: %s = %d", name, bit))
	}
	for _, typ := range []mir.Type{mir.Pointer(3, 64), mir.Vector(4, mir.S32), mir.Vector(8, mir.S1), mir.Vector(2, mir.Pointer(1, 32))} {
		numbers = append(numbers, fmt.Sprintf("type: %s = %#x, with the shape %#x", typ, uint64(typ), typ.Shape()))
	}
	compare(t, "testdata/numbers.txt", numbers)
}

func compare(t *testing.T, listing string, got []string) {
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(got, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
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

// undocumented returns what go doc would show without a comment. One on a group of constants serves them all.
func undocumented(t *testing.T, files *token.FileSet, trees []*ast.File) (names []string) {
	p, err := doc.NewFromFiles(files, trees, module)
	if err != nil {
		t.Fatal(err)
	}
	need := func(name, comment string) {
		if comment == "" {
			names = append(names, name)
		}
	}
	need("the package", p.Doc)
	values, funcs := slices.Concat(p.Consts, p.Vars), p.Funcs
	for _, typ := range p.Types {
		need(typ.Name, typ.Doc)
		values, funcs = slices.Concat(values, typ.Consts, typ.Vars), slices.Concat(funcs, typ.Funcs, typ.Methods)
	}
	for _, f := range funcs {
		need(strings.TrimSpace(f.Recv+" "+f.Name), f.Doc)
	}
	for _, group := range values {
		for _, spec := range group.Decl.Specs {
			v := spec.(*ast.ValueSpec)
			need(v.Names[0].Name, group.Doc+v.Doc.Text()+v.Comment.Text())
		}
	}
	return names
}

func hasExample(t *testing.T, dir string) bool {
	names, _ := filepath.Glob(filepath.Join(dir, "example*_test.go")) // it fails only on a bad pattern
	return slices.ContainsFunc(names, func(name string) bool {
		tree, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(doc.Examples(tree), func(e *doc.Example) bool { return e.Output != "" })
	})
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
