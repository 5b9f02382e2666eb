package tblgen

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// listed is a package, as "go list" gives it for one platform.
type listed struct {
	ImportPath, Dir                          string
	GoFiles, IgnoredGoFiles, SFiles, Imports []string
	ImportMap                                map[string]string
}

// TestEveryPlatform type-checks the module as each platform sees it. Building it for them would take minutes.
func TestEveryPlatform(t *testing.T) {
	c := platformChecker{files: token.NewFileSet(), trees: map[string]*ast.File{}}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			t.Run(system+"-"+processor, func(t *testing.T) {
				c.check(t, listPackages(t, system, processor), types.SizesFor("gc", processor))
			})
		}
	}
}

// listPackages returns the module's packages and all that they need, each after those that it imports.
func listPackages(t *testing.T, system, processor string) (all []listed) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,IgnoredGoFiles,SFiles,Imports,ImportMap", "./...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0"), t.Output()
	out, err := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		all = append(all, listed{})
		err = decoder.Decode(&all[len(all)-1])
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

type platformChecker struct {
	files *token.FileSet
	trees map[string]*ast.File // by path, for all platforms
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// check reads the bodies of functions only in those packages of ours that can differ between platforms: they have files for some
// platforms alone, or import one of ours that does, or call the system.
func (c platformChecker) check(t *testing.T, all []listed, sizes types.Sizes) {
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	differs := map[string]bool{"syscall": true, "golang.org/x/sys/unix": true, "golang.org/x/sys/windows": true}
	for _, p := range all {
		if p.ImportPath == "unsafe" {
			continue
		}
		ours := strings.HasPrefix(p.ImportPath, module)
		if ours && slices.ContainsFunc(p.IgnoredGoFiles, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
			differs[p.ImportPath] = true
		}
		whole := ours && (differs[p.ImportPath] || slices.ContainsFunc(p.Imports, func(path string) bool { return differs[path] }))
		config := types.Config{Sizes: sizes, IgnoreFuncBodies: !whole, Error: func(err error) { t.Error(err) }}
		config.Importer = importerFunc(func(path string) (*types.Package, error) { return checked[cmp.Or(p.ImportMap[path], path)], nil })
		var trees []*ast.File
		for _, name := range p.GoFiles {
			trees = append(trees, c.parse(t, filepath.Join(p.Dir, name)))
			for _, d := range trees[len(trees)-1].Decls {
				if f, ok := d.(*ast.FuncDecl); ok && ours && f.Body == nil && len(p.SFiles) == 0 {
					t.Errorf("%s: %s has neither a body nor assembly", c.files.Position(f.Pos()), f.Name)
				}
			}
		}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, c.files, trees, nil) // Error has had each fault
	}
}

func (c platformChecker) parse(t *testing.T, path string) *ast.File {
	t.Helper()
	if c.trees[path] == nil {
		tree, err := parser.ParseFile(c.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		c.trees[path] = tree
	}
	return c.trees[path]
}
