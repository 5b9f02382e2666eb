package mapping

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// Expression is a transform or a condition, which may have placeholders for the type of its node.
type Expression struct {
	text   diag.Text
	filled map[Type]diag.Text // nil if it has no placeholders
}

// Fill returns an expression for a node of some type. It is "" if it is at fault, which is noted in Faults.
func (m *Mapping) Fill(e *Expression, root Type) string {
	if e.filled == nil {
		return e.text.Value
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	text, known := e.filled[root]
	if !known {
		s := tomlin.Scope{}.With("root", root.value(e.text.Pos))
		m.try(s.Describe(), func() { text = expression(m.expander.FillText(e.text, s, 0)) })
		e.filled[root] = text
	}
	return text.Value
}

// forms returns a form for each text of e, in which root is a load and value an immediate.
func (e *Expression) forms(isCondition bool) (forms []*Form) {
	texts := []diag.Text{e.text}
	if e.filled != nil {
		texts = slices.SortedFunc(maps.Values(e.filled), func(a, b diag.Text) int { return strings.Compare(a.Value, b.Value) })
	}
	for _, text := range slices.DeleteFunc(texts, func(t diag.Text) bool { return t.Value == "" }) {
		form := &Form{Pos: text.Pos, Match: pattern(diag.Text{Value: "(ld (inttoptr imm:$value))", Pos: text.Pos})}
		if isCondition {
			form.Where = []diag.Text{text}
		} else {
			form.Lets = []Let{{diag.Text{Value: "result", Pos: text.Pos}, text}}
		}
		forms = append(forms, form)
	}
	return forms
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
