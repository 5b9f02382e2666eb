package td

import (
	_ "embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// The limits of a description.
const (
	maxFileSize     = 8 << 20
	maxFiles        = 1000
	maxIncludeDepth = 32
	maxRecords      = 100_000
)

// RootFile is the file with which a target's folder starts.
const RootFile = "target.toml"

//go:embed prelude.toml
var prelude string

// Load loads the target in a folder, or the TOML file of the given name. Its error lists every fault that
// was found, each with its position.
func Load(name string) (*Target, error) {
	name = filepath.ToSlash(name)
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = path.Join(name, RootFile)
	}
	return load(hostFS{}, name, func(pattern string) ([]string, error) {
		return doublestar.FilepathGlob(pattern, doublestar.WithNoFollow())
	})
}

// LoadFS loads the target in a folder of fsys.
func LoadFS(fsys fs.FS, dir string) (*Target, error) {
	return load(fsys, path.Join(dir, RootFile), func(pattern string) ([]string, error) { return doublestar.Glob(fsys, pattern) })
}

// Prelude returns a target that has only the prelude's fragments.
func Prelude() (*Target, error) { return load(nil, "", nil) }

// hostFS opens files by the paths that a user types, which os.DirFS would refuse.
type hostFS struct{}

func (hostFS) Open(name string) (fs.File, error)     { return os.Open(name) }
func (hostFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

type loader struct {
	fsys   fs.FS
	glob   func(pattern string) ([]string, error)
	dir    string
	folder bool // it is a whole target, not a lone file
	errs   diag.List
	open   []string // the chain of includes
	loaded map[string]bool
	files  []*value

	tables  map[string]*value   // the named tables of all files, merged
	records map[string][]record // by kind, with templates expanded
	budget  int                 // of template expansions
	bytes   int                 // of text that templates may still make
	target  *Target

	registers map[string]mir.PhysReg
	features  []string
}

var (
	settings    = []string{"format", "name", "pointer_size", "endian", "default_cpu"}
	namedTables = []string{
		"features", "cpus", "subregs", "classes", "banks", "relocations", "opcodes", "immediates", "enums", "maps",
		"conditions", "lists", "bases", "templates",
	}
	recordKinds = []string{"register", "instruction", "fragment", "rule", "combine", "use"}
)

func load(fsys fs.FS, root string, glob func(string) ([]string, error)) (*Target, error) {
	l := &loader{
		fsys: fsys, glob: glob, dir: path.Dir(root), loaded: map[string]bool{},
		tables: map[string]*value{}, records: map[string][]record{}, budget: maxRecords, bytes: maxExpandedBytes,
	}
	l.files = append(l.files, parseTOML(&diag.File{Name: "<prelude>", Text: prelude}))
	if fsys != nil {
		l.try("", func() { l.include(root, diag.Pos{}) })
	}
	// Each stage needs the one before it whole, or it would report what only follows from a fault.
	for _, stage := range []func(){l.collect, l.expandAll, l.machine, l.definitions} {
		if l.errs.Err() == nil {
			l.try("", stage)
		}
	}
	if err := l.errs.Err(); err != nil {
		return nil, err
	}
	return l.target, nil
}

// try runs work, and records the fault at which it stops.
func (l *loader) try(note string, work func()) {
	if err := diag.Catch(work); err != nil {
		l.errs.Add(err.Note(note))
	}
}

func (l *loader) include(name string, from diag.Pos) {
	if i := slices.Index(l.open, name); i >= 0 {
		diag.Fail(from, "this include is cyclic: %s", strings.Join(append(l.open[i:], name), " includes "))
	}
	if l.loaded[name] {
		return
	}
	if l.loaded[name] = true; len(l.loaded) > maxFiles || len(l.open) > maxIncludeDepth {
		diag.Fail(from, "a target can have at most %d files, included at most %d deep", maxFiles, maxIncludeDepth)
	}
	root := parseTOML(l.read(name, from))
	l.files = append(l.files, root)
	if format := root.get("format"); format != nil && format.int(0, 1<<30, 0) != Format {
		diag.Fail(format.pos, "this tblgen reads format %d, not %d", Format, format.int(0, 1<<30, 0))
	}
	l.folder = l.folder || len(l.open) == 0 && path.Base(name) == RootFile
	l.open = append(l.open, name)
	for _, item := range root.get("include").list() {
		l.try("", func() { l.includePattern(path.Dir(name), item.string()) })
	}
	l.open = l.open[:len(l.open)-1]
}

func (l *loader) includePattern(dir string, pattern diag.Text) {
	const special = `*?[{`
	name := strings.ReplaceAll(pattern.Value, `\`, "/")
	if path.IsAbs(name) {
		dir = ""
	}
	if !strings.ContainsAny(name, special) {
		l.include(path.Join(dir, name), pattern.Pos)
		return
	}
	for _, c := range special + "]}" {
		dir = strings.ReplaceAll(dir, string(c), `\`+string(c))
	}
	matches, err := l.glob(path.Join(dir, name))
	if err != nil {
		diag.Fail(pattern.Pos, "%v", err)
	} else if len(matches) == 0 {
		diag.Fail(pattern.Pos, "no file matches %q", pattern.Value)
	}
	slices.Sort(matches)
	for _, match := range matches {
		// "*.toml" also matches the file that says it, and the hidden files that editors leave.
		if match = filepath.ToSlash(match); match != l.open[len(l.open)-1] && path.Base(match)[0] != '.' {
			l.try("", func() { l.include(match, pattern.Pos) })
		}
	}
}

func (l *loader) read(name string, from diag.Pos) *diag.File {
	var text []byte
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		diag.Fail((&diag.File{Name: name}).At(0), "the file is larger than %d MiB; split it and use include", maxFileSize>>20)
	default:
		text, err = fs.ReadFile(l.fsys, name)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		diag.Fail(from, "cannot read %s: %v", name, err)
	}
	file, fault := diag.Decode(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
	if fault != nil {
		diag.Throw(fault)
	}
	file.Base = name
	if base, err := filepath.Rel(l.dir, name); err == nil {
		file.Base = filepath.ToSlash(base)
	}
	return file
}

// collect merges the settings and named tables of all files.
func (l *loader) collect() {
	for _, name := range append(slices.Clone(namedTables), "") {
		l.tables[name] = &value{kind: kindTable}
	}
	add := func(table string, e entry) {
		if old := l.tables[table].get(e.key.Value); old != nil {
			l.errs.Errorf(e.key.Pos, "%q is already defined at %s", e.key.Value, old.pos)
		} else {
			l.tables[table].put(e.key, e.value)
		}
	}
	format := false
	for _, file := range l.files {
		for _, e := range file.entries {
			switch key := e.key.Value; {
			case key == "format":
				format = true
			case key == "include" || slices.Contains(recordKinds, key):
			case slices.Contains(settings, key):
				add("", e)
			case slices.Contains(namedTables, key):
				l.try("", func() {
					for _, item := range e.value.sorted() {
						add(key, item)
					}
				})
			default:
				l.errs.Add(unknownKey(e.key, "a target file", slices.Concat(settings, []string{"include"}, recordKinds, namedTables)))
			}
		}
	}
	if l.folder && l.errs.Err() == nil && (!format || l.tables[""].get("name") == nil) {
		diag.Fail(l.files[1].pos, `a target starts with format = %d and name = "…"`, Format)
	}
}

// each visits the entries of a named table by key, going on after a fault.
func (l *loader) each(table string, visit func(key diag.Text, v *value)) {
	for _, e := range l.tables[table].sorted() {
		l.try("", func() { visit(e.key, e.value) })
	}
}

// lookup returns an entry of a named table.
func (l *loader) lookup(table, what string, name diag.Text) *value {
	v := l.tables[table].get(name.Value)
	if v == nil {
		choose(name, what, l.keys(table))
	}
	return v
}

func (l *loader) keys(table string) []string {
	var names []string
	for _, e := range l.tables[table].sorted() {
		names = append(names, e.key.Value)
	}
	return names
}

func sortedKeys[V comparable](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
