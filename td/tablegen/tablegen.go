// Package tablegen evaluates files in the TableGen language of LLVM 22, and gives their records to Go
// programs: it is what a TableGen back end is written against.
//
// It accepts what llvm-tblgen accepts and makes the same records, down to the numbers of anonymous ones.
// Those numbers depend on the moment at which each expression becomes known, so evaluation keeps
// llvm-tblgen's order: a class or multiclass is simplified as far as it can be when it is read, and again
// at each use.
//
// Once loaded, records never change, and any number of goroutines may read them.
package tablegen

import (
	"io"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Options says how to read a file. The zero Options is ready to use.
type Options struct {
	// IncludeDirs are searched, in order, for an included file that the working directory lacks.
	IncludeDirs []string
	// Defines are the macros that #ifdef finds defined.
	Defines []string
	// Notes gets warnings and the output of dump statements. They are dropped if it is nil.
	Notes io.Writer
	// NoWarnOnUnusedTemplateArgs turns off the warning for a template argument that nothing uses.
	NoWarnOnUnusedTemplateArgs bool
}

// Records holds the classes and defs of a file and of those that it includes.
type Records struct {
	*store
	defs, classes []*Record // by name
}

// Load evaluates a file. It stops at the first fault, and the error says where that is.
func Load(path string, o Options) (*Records, error) {
	l, err := openLexer(path, o)
	if err != nil {
		return nil, err
	}
	return evaluate(l, o)
}

// Parse is Load for a text. The name stands for it in errors and positions.
func Parse(name, text string, o Options) (*Records, error) {
	return evaluate(newLexer(name, text, o), o)
}

func evaluate(l *lexer, o Options) (*Records, error) {
	p := newParser(l, o)
	if err := diag.Catch(p.file); err != nil {
		return nil, err
	}
	return &Records{store: p.store, defs: byName(p.defs), classes: byName(p.classList)}, nil
}

func byName(records []*Record) []*Record {
	type named struct {
		name   string
		record *Record
	}
	keys := make([]named, len(records))
	for i, r := range records {
		keys[i] = named{r.Name(), r}
	}
	slices.SortFunc(keys, func(a, b named) int { return strings.Compare(a.name, b.name) })
	for i, k := range keys {
		records[i] = k.record
	}
	return records
}

// Def returns the def of a name, or nil.
func (rs *Records) Def(name string) *Record {
	if v := rs.findString(name); v != none {
		return rs.spelling(v).def
	}
	return nil
}

// Class returns the class of a name, or nil.
func (rs *Records) Class(name string) *Record { return rs.classNamed[rs.findString(name)] }

// Defs returns every def, in the bytewise order of their names.
func (rs *Records) Defs() []*Record { return slices.Clone(rs.defs) }

// Classes returns every class, in the bytewise order of their names.
func (rs *Records) Classes() []*Record { return slices.Clone(rs.classes) }

// DerivedFrom returns the defs that derive from all of some classes, in the order of Defs. Nothing derives
// from a class that does not exist.
func (rs *Records) DerivedFrom(classes ...string) []*Record {
	wanted := make([]*Record, len(classes))
	for i, name := range classes {
		if wanted[i] = rs.Class(name); wanted[i] == nil {
			return nil
		}
	}
	var found []*Record
	for _, r := range rs.defs {
		if !slices.ContainsFunc(wanted, func(c *Record) bool { return !slices.Contains(r.lineage.ancestors, c) }) {
			found = append(found, r)
		}
	}
	return found
}
