package predicates

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/tblgen/tblgen/internal/diag"
)

// The limits of one expression: the length of its text, and its size with named conditions and let
// values written out.
const (
	maxLength = 4096
	maxNodes  = 2000
)

// Source is a parsed expression.
type Source struct {
	text diag.Text
	tree ast.Node
}

// Text returns what was parsed.
func (s *Source) Text() diag.Text { return s.text }

// foreign lists what other languages write and expr does not have, longest first, with advice. Those
// without advice are expr's own, and hide the shorter ones inside them.
var foreign = []struct{ symbol, advice string }{
	{"&&", ""}, {"||", ""}, {"==", ""}, {"!=", ""}, {"<=", ""}, {">=", ""},
	{"<<", "write bitshl(a, n)"}, {">>", "write bitshr(a, n)"}, {"**", "write bitshl(1, n) for a power of two"},
	{"&", "write bitand(a, b), or && between conditions"}, {"|", "write bitor(a, b), or || between conditions"},
	{"^", "write bitxor(a, b)"}, {"~", "write bitnot(a)"}, {"=", "write == to compare"},
	{"$", "write the name without its $"},
}

// expr keeps the word "matches" for an operator on strings, so a call goes through it under another name of that length.
const matchesAlias = "m_tches"

var matchesCall = regexp.MustCompile(`\bmatches(\s*\()`)

// Parse parses an expression.
func Parse(text diag.Text) (*Source, *diag.Error) {
	if len(text.Value) > maxLength {
		return nil, diag.Errorf(text.Pos, "an expression can have at most %d bytes; name its parts under [conditions]", maxLength)
	}
	if err := refuseForeign(text, "conditions"); err != nil {
		return nil, err
	}
	if !strings.Contains(text.Value, "tches") {
		return parse(text, text.Value, nil)
	}
	s, err := parse(text, matchesCall.ReplaceAllString(text.Value, matchesAlias+"$1"), nil)
	if err != nil {
		return nil, err
	}
	s.walk(func(n ast.Node) {
		if id, ok := n.(*ast.IdentifierNode); ok && id.Value == matchesAlias {
			id.Value = "matches"
		}
	})
	return s, nil
}

// Cache parses each distinct text once. Its zero value is ready for use, by one goroutine.
type Cache struct{ trees map[string]ast.Node }

// Parse is the function Parse.
func (c *Cache) Parse(text diag.Text) (*Source, *diag.Error) {
	if tree := c.trees[text.Value]; tree != nil {
		return &Source{text, tree}, nil
	}
	s, err := Parse(text)
	if err != nil {
		return nil, err
	} else if c.trees == nil {
		c.trees = map[string]ast.Node{}
	}
	c.trees[text.Value] = s.tree
	return s, nil
}

// parse parses input, which stands for text character by character.
func parse(text diag.Text, input string, config *conf.Config) (*Source, *diag.Error) {
	s := &Source{text: text}
	tree, err := parser.ParseWithConfig(input, config)
	if e, ok := errors.AsType[*file.Error](err); ok {
		if strings.Contains(e.Message, "out of range") {
			_, number, _ := strings.Cut(e.Message, `"`) // expr points past it
			number, _, _ = strings.Cut(number, `"`)
			return nil, diag.Errorf(text.At(max(0, strings.Index(text.Value, number))), "this number does not fit 64 signed bits; write it as a negative number, such as -1 for all ones")
		}
		return nil, diag.Errorf(s.at(e.From), "%s", strings.Replace(e.Message, "token EOF", "end of the expression", 1))
	} else if err != nil {
		return nil, diag.Errorf(text.Pos, "%v", err)
	}
	s.tree = tree.Node

	// A chain of comparisons shares its middle operands, so that nested chains take exponential time to walk.
	budget := maxNodes * 10
	return s, diag.Catch(func() {
		s.walk(func(ast.Node) {
			if budget--; budget < 0 {
				diag.Fail(text.Pos, "the expression has more than %d parts when written out", maxNodes)
			}
		})
	})
}

// refuseForeign returns an error for the first foreign symbol, other than those that are allowed.
func refuseForeign(text diag.Text, subject string, allowed ...string) *diag.Error {
	s := text.Value
scan:
	for i := 0; i < len(s); i++ {
		if s[i] == '"' || s[i] == '\'' {
			i += strings.IndexByte(s[i+1:], s[i]) + 1
			continue
		}
		for _, f := range foreign {
			if s[i] != f.symbol[0] || !strings.HasPrefix(s[i:], f.symbol) {
				continue
			}
			if f.advice != "" && !slices.Contains(allowed, f.symbol) {
				return diag.Errorf(text.At(i), "%s have no %q; %s", subject, f.symbol, f.advice)
			}
			i += len(f.symbol) - 1
			continue scan
		}
	}
	return nil
}

// at returns the position of a location, which expr counts in characters.
func (s *Source) at(runes int) diag.Pos {
	offset := 0
	for ; runes > 0 && offset < len(s.text.Value); runes-- {
		_, n := utf8.DecodeRuneInString(s.text.Value[offset:])
		offset += n
	}
	return s.text.At(offset)
}
