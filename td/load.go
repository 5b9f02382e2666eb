package td

import (
	_ "embed"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// The limits of a description.
const (
	maxFiles        = 1000
	maxIncludeDepth = 32
	maxGlobs        = 1000
	maxGlobChoices  = 16 // alternatives in braces, which multiply
	maxGlobTrees    = 2  // each ** walks a tree for every folder that the one before finds
	maxCPUs         = 1000
	maxItems        = 1000 // under where, let, emit or beats, which are compared in pairs
)

// RootFile is the file with which a target's folder starts.
const RootFile = "target.toml"

//go:embed prelude.toml
var prelude string

// Load loads the target in a folder, or the TOML file of the given name. A name under "extends" is looked
// up among the folders of builtin, which is usually targets.Sources.
//
// The error lists every fault that was found, each with its position. The target then holds what could be
// read, so that package selector can report the faults in that too.
func Load(name string, builtin ...fs.FS) (*Target, error) {
	from := &source{fsys: hostFS{}, glob: func(pattern string) ([]string, error) {
		return doublestar.FilepathGlob(pattern, doublestar.WithNoFollow())
	}}
	return load(from, from.rootOf(filepath.ToSlash(name)), builtin)
}

// LoadFS is Load for a folder or file of fsys, which it reads from several goroutines.
func LoadFS(fsys fs.FS, name string, builtin ...fs.FS) (*Target, error) {
	if info, err := fs.Stat(fsys, name); err != nil || info.IsDir() {
		name = path.Join(name, RootFile)
	}
	return load(sourceOf(fsys), name, append(slices.Clip(builtin), fsys))
}

type loader struct {
	builtin []fs.FS
	dir     string
	folder  bool     // it is a whole target, not a lone file
	open    []string // the chain of includes
	loaded  map[string]bool
	ahead   map[string]parsed
	files   []file
	globs   int

	tables   map[string]*value   // the named tables of all files, merged
	levels   map[*value]int      // the level of each of their entries
	records  map[string][]record // by kind, with templates expanded
	expander *tomlin.Expander
	sources  *predicates.Cache
	target   *model.Target
	faults   *model.Faults

	registers map[string]mir.PhysReg
	features  []string
}

// file is a parsed file. Its level is 0 in the target itself, and one more in each target that is extended.
type file struct {
	*value
	level int
}

const preludeLevel = maxIncludeDepth + 2

func load(from *source, root string, builtin []fs.FS) (*Target, error) {
	t := new(Target)
	l := &loader{
		builtin: builtin, dir: path.Dir(root), folder: path.Base(root) == RootFile, loaded: map[string]bool{}, ahead: map[string]parsed{}, target: model.Of(&t.sealed),
		tables: map[string]*value{}, levels: map[*value]int{}, records: map[string][]record{},
	}
	l.faults, l.target.LeftOut = &l.target.Faults, map[string]diag.Pos{}
	l.expander, l.sources = l.newExpander(), new(predicates.Cache)
	l.target.Files = []model.File{{File: &diag.File{Name: "<prelude>", Text: prelude}, Builtin: true}}
	l.files = append(l.files, file{tomlin.Parse(l.target.Files[0].File), preludeLevel})
	l.tryFile(func() { l.include(from, root, diag.Pos{}) })
	l.try("", l.collect, l.expandAll, l.leaveOut, l.machine, l.definitions, l.readConventions, l.refuseHiding)
	return t, l.faults.List.Err()
}

// collect merges the settings and named tables of all files.
func (l *loader) collect() {
	for _, name := range append(slices.Clone(namedTables), "") {
		l.tables[name] = &value{Kind: tomlin.Table}
	}
	whole := l.faults.List.Len() == 0
	root := l.files[min(1, len(l.files)-1)]
	slices.SortStableFunc(l.files, func(a, b file) int { return b.level - a.level }) // what is inherited comes first
	for _, f := range l.files {
		for _, e := range f.Entries {
			switch key := e.Key.Value; {
			case key == "format":
				if l.tables[""].Get(key) == nil {
					l.tables[""].Put(e.Key, e.Value)
				}
			case slices.Contains(settings, key):
				if old := l.tables[""].Get(key); old != nil && l.levels[old] > f.level {
					*old, l.levels[old] = *e.Value, f.level
				} else {
					l.add("", e, f.level)
				}
			case slices.Contains(namedTables, key):
				l.tryFile(func() {
					for _, item := range e.Value.Sorted() {
						l.try("", func() { l.add(key, item, f.level) })
					}
				})
			case !slices.Contains(fileForm.names(), key):
				l.faults.List.Add(tomlin.UnknownKey(e.Key, fileForm.what, fileForm.names()))
				l.loseUnder(e)
				whole = false
			}
		}
	}
	if top := l.tables[""]; l.folder && whole && (top.Get("format") == nil || top.Get("name") == nil) {
		diag.Fail(root.Pos, `a target starts with format = %d and name = "…"`, Format)
	}
}

// loseUnder notes the names under a misspelt top-level key.
func (l *loader) loseUnder(e entry) {
	for _, item := range e.Value.Items {
		l.loseAll(item)
	}
	for _, inner := range e.Value.Entries {
		name, _, _ := strings.Cut(inner.Key.Value, "(")
		l.faults.Lose(name)
	}
	if diag.Suggest(e.Key.Value, slices.Values([]string{"include", "extends", "banks"})) != "" {
		l.faults.Lose("*")
	}
}

func (l *loader) add(table string, e entry, level int) {
	if table == "lists" {
		name, _, _ := strings.Cut(e.Key.Value, "(")
		l.faults.Guard(name, func() { e = tomlin.NameColumns(e) })
	}
	if old := l.tables[table].Get(e.Key.Value); old != nil {
		l.faults.List.Errorf(e.Key.Pos, "%q is already defined at %s", e.Key.Value, old.Pos)
	} else {
		l.tables[table].Put(e.Key, e.Value)
		l.levels[e.Value] = level
	}
}

// each visits the entries of a named table by key. An entry whose visit fails is lost.
func (l *loader) each(table string, visit func(key diag.Text, v *value)) {
	for _, e := range l.tables[table].Sorted() {
		name, _, _ := strings.Cut(e.Key.Value, "(")
		l.try("", func() { l.faults.Guard(name, func() { visit(e.Key, e.Value) }) })
	}
}

// entryRecord returns what every entry of a named table has.
func (l *loader) entryRecord(name diag.Text, v *value) model.Record {
	r := model.Record{Name: name.Value, Pos: name.Pos, Inherited: l.levels[v] > 0}
	l.try("", func() { r.Doc = v.Get("doc").AsText().Value }, func() { r.Unused = v.Get("unused").Reason() })
	return r
}

// lookup returns an entry of a named table.
func (l *loader) lookup(table, what string, name diag.Text) *value {
	v := l.tables[table].Get(name.Value)
	if v == nil {
		tomlin.Choose(name, what, l.keys(table))
	}
	return v
}

func (l *loader) keys(table string) []string {
	var names []string
	for _, e := range l.tables[table].Sorted() {
		names = append(names, e.Key.Value)
	}
	return names
}

func sortedKeys[V comparable](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
