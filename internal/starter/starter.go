// Package starter writes the target with which tblgen init starts an author off.
package starter

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tblgen/tblgen/internal/atomicfile"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

var (
	//go:embed files/target.toml
	target string
	//go:embed files/tests/basic.mir
	test string
	//go:embed files/generate.go.txt
	generate string
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Write writes a target into a folder, and returns the paths of its files. If one of them is there
// already, it writes none.
func Write(dir string) ([]string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	name := strings.Trim(notInName.ReplaceAllString(filepath.Base(absolute), "-"), "-")
	if name == "" {
		name = "tiny"
	}
	schema, err := td.Schema()
	if err != nil {
		return nil, err
	}
	files := []struct{ name, text string }{
		{td.RootFile, strings.Replace(target, `name = "tiny"`, `name = "`+name+`"`, 1)},
		{"tests/basic.mir", test},
		{"generate.go", strings.Replace(generate, "tiny", model.PackageName(name), 1)},
		{"tblgen.schema.json", string(schema)},
	}
	var paths []string
	var all []atomicfile.File
	var taken []error
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if _, err := os.Lstat(path); err == nil {
			taken = append(taken, diag.Errorf(diag.Whole(path), "this file is already there, so nothing was written; give another folder"))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		paths, all = append(paths, path), append(all, atomicfile.File{Path: path, Text: f.text})
	}
	if len(taken) > 0 {
		return nil, errors.Join(taken...)
	}
	if err := os.MkdirAll(filepath.Join(dir, "tests"), 0o777); err != nil {
		return nil, err
	}
	// Half a target would be in the way of the next try.
	if err := atomicfile.WriteAll(all); err != nil {
		return nil, err
	}
	return paths, nil
}

// Example returns the target and the MIR of its test, without what only makes sense in a folder.
func Example() (rules, mir string) {
	_, rules, _ = strings.Cut(target, "\n\n")
	_, mir, _ = strings.Cut(test, "\n")
	mir, _, _ = strings.Cut(mir, "\n# expect")
	return rules, mir
}
