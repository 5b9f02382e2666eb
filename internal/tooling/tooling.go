// Package tooling is what the command line, the prover, the importer and the site ask of package selector beyond
// its public API. Package selector sets the variables here as it is initialized, so import that too.
package tooling

import (
	"errors"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/tooling/reference"
	"github.com/tblgen/tblgen/td"
)

var (
	// Of returns the whole of a program.
	Of func(Public) Program

	// CheckOwn is selector.Check without the search for inherited rules that contradict themselves, which in an imported
	// target is most of the analysis. The list has the errors and the warnings, and the program is nil if there is an error.
	CheckOwn func(*td.Target) (Public, *diag.List)

	// Validate returns the errors that selector.Compile would, sooner. It builds no table, so it cannot tell if that
	// would have more than 65,535 bank mappings or sets of features.
	Validate func(*td.Target) error

	// Query compiles one pattern, with the fragments of t and an optional condition, into a target with which
	// trace.Find finds it. A load inside the pattern matches wherever it is, unless foldable is set; then
	// it matches only where selection could fold it.
	Query func(t *td.Target, pattern, where string, foldable bool) (*globalisel.Target, error)
)

// Prelude returns a target that has only the prelude's fragments.
func Prelude() (*td.Target, error) {
	return td.LoadFS(fstest.MapFS{td.RootFile: {Data: []byte("format = 1\nname = \"generic\"")}}, ".")
}

// Public is a *selector.Program, which this package cannot name.
type Public interface {
	PackageName() string
	Go(pkg string) ([]byte, error)
	WritePackage(dir, pkg string) error
}

// Program is the rest of a compiled target.
type Program interface {
	// Summary counts what the target has, on one line.
	Summary() string
	// Records returns the target's records, with templates expanded.
	Records() []byte
	// Listing returns the table with a line for each operation.
	Listing() []byte
	// Found returns the warnings so far. Only an analysis finds them all.
	Found() *diag.List
	// Dropped returns the warnings about rules that are not in the table, or that make it too large. It needs no analysis.
	Dropped() *diag.List
	// NeedTarget returns the names of the combines that fire only for a target that selects what they bring in.
	NeedTarget() []string
	// Compiled returns the rules as the table has them.
	Compiled() *compiled.Program
	// Meanings returns each does and sets as a tree.
	Meanings() *compiled.Meanings
	// Reference analyses the rules, and returns all that the site shows.
	Reference() *reference.Target
	// NewCoverage returns a coverage in which nothing has fired.
	NewCoverage() Coverage
	// NewExplainer returns an explainer that maps banks in the given mode.
	NewExplainer(globalisel.Mode) Explainer
}

// Findings returns, from the results of selector.Check, its errors and warnings one by one.
func Findings(p Public, err error) *diag.List {
	if list, ok := errors.AsType[*diag.List](err); ok {
		return list
	}
	return Of(p).Found()
}

// Coverage counts how often each rule, and each alternative of a fragment, fires in some selectors. Those
// must all be used from one goroutine.
type Coverage interface {
	// NewSelector returns a selector whose work is counted.
	NewSelector() *globalisel.Selector
	// Rules returns the count of each rule, in the order of the source.
	Rules() []Count
	// Alternatives returns the count of each alternative of the fragments that have several.
	Alternatives() []Count
}

// Count is how often a rule or an alternative fired.
type Count struct {
	Name      string `json:"name"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Instance  string `json:"instance,omitempty"`
	Inherited bool   `json:"inherited,omitempty"` // from a target that this one extends
	Fired     int    `json:"fired"`
}

// Explainer selects functions, and says why each instruction became what it did. It belongs to one goroutine.
type Explainer interface {
	// ShowAll says whether to list every better rule and alternative on a line of its own, even those for other types.
	ShowAll(bool)
	// Select maps banks and selects. If no rule selects an instruction, the error has the nearest.
	Select(*mirtext.File, *mir.Function) error
	// Explain is Select that also returns the explanation. It has that even if there is an error.
	Explain(*mirtext.File, *mir.Function) (string, error)
}
