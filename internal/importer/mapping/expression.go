package mapping

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// Expression is a transform or a condition, which may have placeholders for the type of its node.
type Expression struct {
	text      diag.Text
	condition bool
}

// Filled is an Expression without placeholders.
type Filled struct {
	diag.Text
	Condition bool // or else it is a transform
}

type filling struct {
	*Expression
	root Type
}

// Fill returns an expression for a node of some type. It is "" if it is at fault, which is noted in Faults.
func (m *Mapping) Fill(e *Expression, root Type) string {
	if !strings.Contains(e.text.Value, "{") {
		return e.text.Value
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	text, known := m.filled[filling{e, root}]
	if !known {
		s := tomlin.Scope{}.With("root", root.value(e.text.Pos))
		m.try(s.Describe(), func() {
			filled := expression(m.expander.FillText(e.text, s, 0))
			m.texts, text = append(m.texts, Filled{filled, e.condition}), filled.Value
		})
		m.filled[filling{e, root}] = text
	}
	return text
}

// Expressions returns the transforms and conditions that have been made so far, in the order of the file.
func (m *Mapping) Expressions() []Filled {
	return slices.SortedFunc(slices.Values(m.texts), func(a, b Filled) int {
		return cmp.Or(a.Pos.Offset-b.Pos.Offset, strings.Compare(a.Value, b.Value))
	})
}

// word matches what holds letters in an expression: a string, a number, or a name with the "(" of a call.
var word = regexp.MustCompile(`"[^"]*"|'[^']*'|\d\w*|[A-Za-z_]\w*(?:\s*\()?`)

// Rename returns an expression with each name that is not called replaced. The words of the language, such as "true" and
// "in", are offered too, so rename must give back a name that it does not know.
func Rename(expr string, rename func(name string) string) string {
	return word.ReplaceAllStringFunc(expr, func(w string) string {
		if w[0] <= '9' || strings.HasSuffix(w, "(") {
			return w
		}
		return rename(w)
	})
}
