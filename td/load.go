package td

import (
	_ "embed"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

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
