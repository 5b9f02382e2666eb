package tomlin

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// The limits of expansion.
const (
	MaxRecords       = 100_000
	MaxDepth         = 16
	maxExpandedBytes = 64 << 20
)

// Expander expands the "for", "with" and "if" of records, and fills their placeholders, within the limits of one description.
type Expander struct {
	list         func(name diag.Text) *Value
	budget       int                 // of records
	bytes        int                 // of text that placeholders may still make
	placeholders map[string][]string // the groups of each that has been read
	verdicts     map[string]bool     // of each "if" that has been evaluated
}

// NewExpander returns an Expander that finds a named list with list, which fails if there is none.
func NewExpander(list func(name diag.Text) *Value) *Expander {
	return &Expander{list, MaxRecords, maxExpandedBytes, map[string][]string{}, map[string]bool{}}
}

// Absorb counts what another Expander has made as made by x, and reports whether that is within the limits.
func (x *Expander) Absorb(other *Expander) bool {
	x.budget -= MaxRecords - other.budget
	x.bytes -= maxExpandedBytes - other.bytes
	return x.budget >= 0 && x.bytes >= 0
}

// Count counts one more record.
func (x *Expander) Count(at diag.Pos) {
	if x.budget--; x.budget < 0 {
		diag.Fail(at, "the target has more than %d records when its templates are expanded", MaxRecords)
	}
}

// Scope holds the variables that placeholders can name.
type Scope struct {
	Vars      map[string]*Value
	Templates []string          // the ones being expanded
	Callers   map[string]*Value // the variables of the uses around it, which only values can name
	fixed     []string          // the variables from "with", which do not tell expansions apart
}

// Fix returns the scope with the variables of a "with".
func (s Scope) Fix(with *Value) Scope {
	for i, e := range with.Sorted() {
		if s.Vars[e.Key.Value] != nil {
			diag.Fail(e.Key.Pos, "%q is already a variable here", e.Key.Value)
		}
		if name := Identifier(e.Key, ""); i == 0 { // from here on, the scope shares nothing
			s = s.With(name, e.Value)
			s.fixed = slices.Grow(slices.Clip(s.fixed), len(with.Entries))
		}
		s.Vars[e.Key.Value], s.fixed = e.Value, append(s.fixed, e.Key.Value)
	}
	return s
}

// Describe says which expansion a scope stands for.
func (s Scope) Describe() string {
	if len(s.Vars)+len(s.Templates) == 0 {
		return ""
	}
	names := make([]string, 0, 16)
	for name := range s.Vars {
		if !slices.Contains(s.fixed, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	text := make([]byte, 0, 256)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(text, part...)
		}
	}
	before := "in template "
	for _, name := range s.Templates {
		add(before, name)
		before = ", in "
	}
	before = " with "
	for _, name := range names {
		add(before, name)
		before = ", "
		switch scalar, ok := s.Vars[name].Scalar(); {
		case ok && !strings.Contains(scalar, "{"):
			add(" = ", cmp.Or(scalar, `""`))
		case s.Vars[name].Kind == Table:
			add(" from line ", strconv.Itoa(s.Vars[name].Pos.Line()))
		default:
			add(" = ", cmp.Or(scalar, "a list"))
		}
	}
	return string(bytes.TrimSpace(text))
}

// Product returns a scope for each combination of the values that "for" lists.
func (x *Expander) Product(loop *Value, s Scope) []Scope {
	scopes := []Scope{s}
	for _, e := range loop.Sorted() {
		e = NameColumns(e)
		items := e.Value
		if whole := x.wholePlaceholder(items, s, 0); whole != nil {
			items = whole
		}
		if items.Kind == String && !strings.Contains(items.Text.Value, "..") {
			items = x.list(x.FillText(items.Text, s, 0))
		}
		values := items.Rows()
		if len(values)*len(scopes) > x.budget {
			x.budget = 0
			diag.Fail(loop.Pos, "the target has more than %d records when its templates are expanded", MaxRecords)
		}
		next := make([]Scope, 0, len(values)*len(scopes))
		for _, outer := range scopes {
			for _, v := range values {
				next = append(next, outer.With(Identifier(e.Key, ""), v))
			}
		}
		scopes = next
	}
	return scopes
}

// With returns the scope with one more variable.
func (s Scope) With(name string, v *Value) Scope {
	if s.Vars = maps.Clone(s.Vars); s.Vars == nil {
		s.Vars = map[string]*Value{}
	}
	s.Vars[name] = v
	return s
}

