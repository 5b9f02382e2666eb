package tablegen

import (
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/tblgen/tblgen/internal/diag"
)

// Record is a def or a class. The methods of a nil *Record return zero values.
type Record struct {
	s        *store
	shape    *shape
	values   []val // in the order of shape.fields
	lineage  *lineage
	checks   []check
	template *template // nil for a def
	label    string    // the name, once it is final
	name     val
	self     val // the value that refers to it, once one is needed
	id       int32
	at       pos
	via      uint32 // the last defm that led to it, in store.trail

	anonymous bool
}

// trailStep is a defm that led to a record, and the one before it.
type trailStep struct {
	at       pos
	previous uint32
}

// Name returns the record's name, which for an anonymous one is like "anonymous_12".
func (r *Record) Name() string {
	if r == nil {
		return ""
	}
	if r.label != "" {
		return r.label
	}
	return r.s.unquoted(r.name)
}

// String returns the record's name.
func (r *Record) String() string { return r.Name() }

// Anonymous reports whether the record was given no name.
func (r *Record) Anonymous() bool { return r != nil && r.anonymous }

// ID returns a number that is greater for a record that was created later. The numbers have gaps.
func (r *Record) ID() int {
	if r == nil {
		return 0
	}
	return int(r.id)
}

// IsA reports whether the record derives from a class, directly or not.
func (r *Record) IsA(class string) bool {
	return r != nil && slices.ContainsFunc(r.lineage.ancestors, func(c *Record) bool { return c.template.name == class })
}

// Superclasses returns the classes from which the record derives, each after its own superclasses. A class
// that is reached in two ways is listed twice.
func (r *Record) Superclasses() []*Record {
	if r == nil {
		return nil
	}
	return slices.Clone(r.lineage.ancestors)
}

// DirectSuperclasses returns the classes that the record's definition names.
func (r *Record) DirectSuperclasses() []*Record {
	if r == nil {
		return nil
	}
	return slices.Clone(r.lineage.direct)
}

// Field returns the value of a field, or a Value of kind None if the record has no such field.
func (r *Record) Field(name string) Value {
	if r == nil {
		return Value{}
	}
	i := r.shape.find(r.s.findString(name))
	if i < 0 {
		return Value{}
	}
	return Value{r.s, r.values[i]}
}

// Fields yields the name and value of each field, in the order in which they were declared.
func (r *Record) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if r == nil {
			return
		}
		for i, f := range r.shape.fields {
			if !yield(r.s.text(f.name), Value{r.s, r.values[i]}) {
				return
			}
		}
	}
}

// Field is a field of a record, with what its declaration says.
type Field struct {
	Name    string
	Type    string // as TableGen writes it: "bits<8>", "list<Register>"
	Keyword bool   // it was declared with the word field, so its value may stay unresolved
	Value   Value
}

// Declarations is Fields with the type of each.
func (r *Record) Declarations() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		if r == nil {
			return
		}
		for i, f := range r.shape.fields {
			if !yield(Field{r.s.text(f.name), r.s.typeName(f.typ), f.keyword, Value{r.s, r.values[i]}}) {
				return
			}
		}
	}
}

// Position is a place in a file. Lines and columns count from 1, and columns count characters.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column".
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Positions returns where the record is defined, and then where each defm that led to it is, from the
// innermost out. As in llvm-tblgen, a defm is left out if it unrolled a foreach or if around the def.
func (r *Record) Positions() []Position {
	if r == nil {
		return nil
	}
	var all []Position
	for _, at := range r.places() {
		p := r.s.src.at(at)
		start := p.Offset
		for start > 0 && p.File.Text[start-1] != '\n' {
			start--
		}
		all = append(all, Position{p.File.Name, p.Line(), utf8.RuneCountInString(p.File.Text[start:p.Offset]) + 1})
	}
	return all
}

func init() { diag.OfRecord = func(r diag.Record) diag.Pos { return r.(*Record).first() } }

// first returns the first of Positions in the form that tblgen's own diagnostics take.
func (r *Record) first() diag.Pos {
	if r == nil {
		return diag.Pos{}
	}
	return r.s.src.at(r.at)
}

// places is Positions in the compact form.
func (r *Record) places() []pos {
	all := make([]pos, 0, 8)
	for i := r.via; i != 0; i = r.s.trail[i].previous {
		all = append(all, r.s.trail[i].at)
	}
	all = append(all, r.at)
	slices.Reverse(all)
	return all
}
