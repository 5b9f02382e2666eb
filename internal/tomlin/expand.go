package tomlin

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/predicates"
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
	for _, e := range with.Sorted() {
		if s.Vars[e.Key.Value] != nil {
			diag.Fail(e.Key.Pos, "%q is already a variable here", e.Key.Value)
		}
		s = s.With(Identifier(e.Key, ""), e.Value)
		s.fixed = append(slices.Clip(s.fixed), e.Key.Value)
	}
	return s
}

// Describe says which expansion a scope stands for.
func (s Scope) Describe() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		switch text, ok := s.Vars[name].Scalar(); {
		case slices.Contains(s.fixed, name):
		case ok && !strings.Contains(text, "{"):
			pairs = append(pairs, name+" = "+cmp.Or(text, `""`))
		case s.Vars[name].Kind == Table:
			pairs = append(pairs, name+" from line "+strconv.Itoa(s.Vars[name].Pos.Line()))
		default:
			pairs = append(pairs, name+" = "+cmp.Or(text, "a list"))
		}
	}
	text := ""
	if len(s.Templates) > 0 {
		text = "in template " + strings.Join(s.Templates, ", in ") + " "
	}
	if len(pairs) > 0 {
		text += "with " + strings.Join(pairs, ", ")
	}
	return strings.TrimSpace(text)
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
		var next []Scope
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
	vars := map[string]*Value{}
	maps.Copy(vars, s.Vars)
	vars[name] = v
	s.Vars = vars
	return s
}

// Holds evaluates the "if" of a record.
func (x *Expander) Holds(text diag.Text) bool {
	if verdict, known := x.verdicts[text.Value]; known {
		return verdict
	}
	source, err := predicates.Parse(text)
	if err != nil {
		diag.Throw(err)
	}
	e, err := new(predicates.Env).Condition(source)
	if err != nil {
		diag.Throw(err)
	}
	v, ok := e.Constant()
	if !ok {
		diag.Fail(text.Pos, "this condition is undefined")
	}
	x.verdicts[text.Value] = v != 0
	return v != 0
}
