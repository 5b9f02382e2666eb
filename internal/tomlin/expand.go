package tomlin

import (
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
