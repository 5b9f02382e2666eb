package tomlin

import (
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/predicates"
)

// Few expansions of an "if" are the same, but they are made of the same few comparisons. So each of those is parsed once.

// Holds evaluates the "if" of a record.
func (x *Expander) Holds(text diag.Text) (verdict bool) {
	if diag.Catch(func() { verdict = x.holdsByParts(text.Value) }) != nil {
		return evaluate(text) // which has the position of the fault, or does not need that part
	}
	return verdict
}

// holdsByParts evaluates every part, so that no fault is hidden by an earlier one's verdict.
func (x *Expander) holdsByParts(text string) bool {
	verdict, known := x.verdicts[text]
	if known {
		return verdict
	}
	switch at := lastJunction(text); {
	case at < 0:
		verdict = evaluate(diag.Text{Value: text, Pos: (&diag.File{Text: text}).At(0)})
	case text[at] == '&':
		left, right := x.holdsByParts(text[:at]), x.holdsByParts(text[at+2:])
		verdict = left && right
	default:
		left, right := x.holdsByParts(text[:at]), x.holdsByParts(text[at+2:])
		verdict = left || right
	}
	x.verdicts[text] = verdict
	return verdict
}

// lastJunction returns where the && or || is that joins all of a short text, or -1 if that is not plain to see.
func lastJunction(text string) int {
	const longest = 500
	if len(text) > longest || strings.ContainsAny(text, "?'`\\/;") {
		return -1
	}
	and, or, depth, quoted := -1, -1, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], "or"): // it binds less tightly than &&
			return -1
		case depth == 0 && strings.HasPrefix(text[i:], "&&"):
			and = i
		case depth == 0 && strings.HasPrefix(text[i:], "||"):
			or = i
		}
	}
	if or >= 0 {
		return or
	}
	return and
}

func evaluate(text diag.Text) bool {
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
	return v != 0
}
