package tablegen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tblgen/tblgen/internal/diag"
)

const (
	maxIncludeDepth = 1000
	// These two stop files that include each other many times over without going deep.
	maxIncludes     = 1_000_000
	maxIncludedSize = 1 << 30
)

// includer finds included files, and reads each once.
type includer struct {
	dirs        []string
	found       map[string]*source // by the name in the include
	count, size int
}

// Included returns the paths of the files that were included, sorted.
func (r *Records) Included() []string {
	var paths []string
	for _, f := range r.src.files[1:] {
		paths = append(paths, f.Name)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// include reads the name after the keyword, and goes into that file.
func (l *lexer) include() {
	l.naming = true
	l.next()
	l.naming = false
	at := l.src.at(l.pos)
	if l.tok != tokString {
		diag.Fail(at, "expected a file name in quotes after 'include', found %s", l.tok)
	}
	inc := &l.includes
	file := inc.found[l.text]
	if file == nil {
		file = l.src.add(inc.read(l.text, at))
		inc.found[l.text] = file
	}
	inc.count++
	inc.size += len(file.Text)
	switch {
	case len(l.outer) >= maxIncludeDepth:
		e := diag.Errorf(at, "includes are nested more than %d deep", maxIncludeDepth)
		if slices.ContainsFunc(l.outer, func(in input) bool { return in.source == file }) {
			e.Note(file.Name + " includes itself; guard it with #ifndef and #define")
		}
		diag.Throw(e)
	case inc.count > maxIncludes:
		diag.Fail(at, "there are more than %d includes", maxIncludes)
	case inc.size > maxIncludedSize:
		diag.Fail(at, "the included files come to more than %d MiB", maxIncludedSize>>20)
	}
	l.outer, l.in = append(l.outer, l.in), input{source: file}
}

// leave ends a file, and reports whether there is an outer one to go on with.
func (l *lexer) leave() bool {
	if len(l.in.conditions) > 0 {
		l.unclosedCondition()
	}
	last := len(l.outer) - 1
	if last >= 0 {
		l.in, l.outer = l.outer[last], l.outer[:last]
	}
	return last >= 0
}

// read looks for a file in the working folder and then in the include folders, as llvm-tblgen does.
func (inc *includer) read(name string, at diag.Pos) (path, text string) {
	e := diag.Errorf(at, "cannot find the included file %q", name)
	for _, dir := range slices.Concat([]string{""}, inc.dirs) {
		path = joinPath(dir, name)
		text, err := readFile(path)
		switch {
		case err == nil:
			return path, text
		case errors.Is(err, errTooLarge):
			diag.Fail(at, "%v", err)
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
			e.Note(err.Error())
		}
	}
	beside := filepath.Dir(at.File.Name)
	if info, err := os.Stat(filepath.Join(beside, name)); err == nil && !info.IsDir() && len(e.Notes) == 0 {
		e.Note(fmt.Sprintf("the folder of the including file is not searched unless it is named: add -I %s", beside))
	} else {
		others := slices.DeleteFunc(slices.Clone(inc.dirs), func(dir string) bool { return dir == "." })
		e.Note("looked in " + strings.Join(slices.Concat([]string{"the working folder"}, others), ", ") + "; name another folder with -I")
	}
	diag.Throw(e)
	return "", ""
}

// joinPath does not clean the path: that would change what .. means after a link, and what -d writes.
func joinPath(dir, name string) string {
	switch {
	case dir == "":
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + strings.TrimLeft(name, "/")
	case strings.HasPrefix(name, "/"):
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}
