package td

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// source is where the files of one target are.
type source struct {
	fsys    fs.FS
	glob    func(pattern string) ([]string, error)
	level   int
	builtin bool
}

func sourceOf(fsys fs.FS) *source {
	return &source{fsys: fsys, glob: func(pattern string) ([]string, error) { return doublestar.Glob(fsys, pattern) }}
}

// rootOf returns the file with which the target of a folder or file starts.
func (s *source) rootOf(name string) string {
	if info, err := fs.Stat(s.fsys, name); err == nil && info.IsDir() {
		return path.Join(name, RootFile)
	}
	return name
}

// idOf returns what tells a file from all others.
func (s *source) idOf(name string) string {
	if s.builtin {
		return "built-in " + path.Clean(name)
	}
	return path.Clean(name)
}

// hostFS opens files by the paths that a user types, which os.DirFS would refuse.
type hostFS struct{}

func (hostFS) Open(name string) (fs.File, error)     { return os.Open(name) }
func (hostFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// tryFile is try for work whose fault could lose any name.
func (l *loader) tryFile(work func()) {
	if !l.try("", work) {
		l.faults.Lose("*")
	}
}

func (l *loader) include(s *source, name string, from diag.Pos) {
	id := s.idOf(name)
	if !s.builtin {
		l.target.Sought = append(l.target.Sought, name)
	}
	if i := slices.Index(l.open, id); i >= 0 {
		diag.Fail(from, "this include is cyclic: %s", strings.Join(append(slices.Clone(l.open[i:]), id), " includes "))
	}
	if l.loaded[id] {
		return
	}
	if l.loaded[id] = true; len(l.loaded) > maxFiles || len(l.open) > maxIncludeDepth {
		diag.Fail(from, "a target can have at most %d files, included at most %d deep", maxFiles, maxIncludeDepth)
	}
	root := l.parse(s, name, from)
	tomlin.CheckFormat(root, Format)
	l.files = append(l.files, file{root, s.level})
	l.open = append(l.open, id)
	if base := root.Get("extends"); base != nil {
		l.tryFile(func() { l.extend(s, path.Dir(name), base.AsText()) })
	}
	var plain []string
	for _, item := range root.Get("include").List() {
		if dir, file := locate(name, item.Text.Value); !strings.ContainsAny(file, special) {
			plain = append(plain, path.Join(dir, file))
		}
	}
	l.parseAhead(s, plain)
	for _, item := range root.Get("include").List() {
		l.tryFile(func() { l.includePattern(s, name, item.AsText()) })
	}
	l.open = l.open[:len(l.open)-1]
}

// builtinTargets returns where each built-in target is.
func (l *loader) builtinTargets() map[string]fs.FS {
	all := map[string]fs.FS{}
	for _, fsys := range slices.Backward(l.builtin) {
		roots, _ := fs.Glob(fsys, "*/"+RootFile) // it fails only on a bad pattern
		for _, root := range roots {
			all[path.Dir(root)] = fsys
		}
	}
	return all
}

// extend loads the target that a file adds to. As on the command line, a built-in name hides a folder.
func (l *loader) extend(s *source, dir string, name diag.Text) {
	builtin := l.builtinTargets()
	base, root := new(*s), strings.ReplaceAll(name.Value, `\`, "/")
	if fsys := builtin[name.Value]; fsys != nil {
		base = sourceOf(fsys)
		base.builtin = true
	} else if !path.IsAbs(root) {
		root = path.Join(dir, root)
	}
	if !base.builtin {
		l.target.Sought = append(l.target.Sought, path.Join(root, RootFile))
	}
	if _, err := fs.Stat(base.fsys, root); err != nil && !strings.ContainsAny(name.Value, `./\`) {
		tomlin.Choose(name, "target", sortedKeys(builtin))
	}
	base.level = s.level + 1
	l.include(base, base.rootOf(root), name.Pos)
}

// special holds the characters that make an include a glob.
const special = `*?[{`

// locate returns what a file includes, with the folder that it is relative to.
func locate(from, include string) (dir, name string) {
	if name = strings.ReplaceAll(include, `\`, "/"); path.IsAbs(name) {
		return "", name
	}
	return path.Dir(from), name
}

func (l *loader) includePattern(s *source, from string, pattern diag.Text) {
	dir, name := locate(from, pattern.Value)
	if _, err := fs.Stat(s.fsys, s.rootOf(path.Join(dir, name))); err != nil && l.builtinTargets()[name] != nil {
		diag.Fail(pattern.Pos, "include takes files; to add to a built-in target, write extends = %q", name)
	}
	if !strings.ContainsAny(name, special) {
		l.include(s, path.Join(dir, name), pattern.Pos)
		return
	}
	if l.globs++; l.globs > maxGlobs || strings.Count(name, "**") > maxGlobTrees || strings.Count(name, "{")+strings.Count(name, ",") > maxGlobChoices {
		diag.Fail(pattern.Pos, "a target can have at most %d globs, each with %d of ** and %d alternatives in braces", maxGlobs, maxGlobTrees, maxGlobChoices)
	}
	for _, c := range special + "]}" {
		dir = strings.ReplaceAll(dir, string(c), `\`+string(c))
	}
	if !s.builtin {
		l.target.Globs = append(l.target.Globs, path.Join(dir, name))
	}
	matches, err := s.glob(path.Join(dir, name))
	if err != nil {
		diag.Fail(pattern.Pos, "%v", err)
	} else if len(matches) == 0 {
		diag.Fail(pattern.Pos, "no file matches %q", pattern.Value)
	}
	slices.Sort(matches)
	var names []string
	for _, match := range matches {
		// "*.toml" also matches the file that says it, and the hidden files that editors leave.
		if match = filepath.ToSlash(match); match != path.Clean(from) && path.Base(match)[0] != '.' {
			names = append(names, match)
		}
	}
	l.parseAhead(s, names)
	for _, name := range names {
		l.tryFile(func() { l.include(s, name, pattern.Pos) })
	}
}

func (l *loader) read(s *source, name string, from diag.Pos) *diag.File {
	var text []byte
	info, err := fs.Stat(s.fsys, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > tomlin.MaxFileSize:
		diag.Fail(diag.Whole(name), "the file is larger than %d MiB; split it and use include", tomlin.MaxFileSize>>20)
	default:
		text, err = fs.ReadFile(s.fsys, name)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		diag.Fail(from, "cannot read %s: %v", name, err)
	}
	file, fault := diag.Decode(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
	if l.target.Files = append(l.target.Files, model.File{File: file, Builtin: s.builtin}); fault != nil {
		diag.Throw(fault)
	}
	file.Base = name
	if base, err := filepath.Rel(l.dir, name); err == nil && !s.builtin {
		file.Base = filepath.ToSlash(base)
	}
	return file
}
