package cxx

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

type exprKind uint8

const (
	exprLiteral exprKind = iota
	exprName             // word, with its qualifiers, and with templates
	exprUnary            // word args[0]
	exprBinary           // args[0] word args[1]
	exprChoice           // args[0] ? args[1] : args[2]
	exprCast             // (word) args[0]
	exprMember           // args[0].word
	exprCall             // args[0](args[1:])
	exprIndex            // args[0][args[1]]
)

// expr is a C++ expression.
type expr struct {
	kind      exprKind
	word      string
	args      []*expr
	templates []*expr
	source    diag.Text
}

type parser struct {
	source diag.Text
	tokens []token
	next   int
	depth  int
}

func newParser(source diag.Text, features bool) *parser {
	return &parser{source: source, tokens: lex(source, features)}
}

func (p *parser) ahead(n int) token { return p.tokens[min(p.next+n, len(p.tokens)-1)] }

func (p *parser) eat(text string) bool {
	if p.ahead(0).text != text {
		return false
	}
	p.next++
	return true
}

func (p *parser) expect(text string) {
	if !p.eat(text) {
		p.expected(`"` + text + `"`)
	}
}

func (p *parser) expected(what string) {
	t := p.ahead(0)
	if t.kind == tokenEnd {
		diag.Fail(p.source.At(t.at), "expected %s, but the text ends", what)
	}
	diag.Fail(p.source.At(t.at), "expected %s, not %q", what, t.text)
}

func (p *parser) name() string {
	if p.ahead(0).kind != tokenName {
		p.expected("a name")
	}
	p.next++
	return p.ahead(-1).text
}

// nest counts one more level, and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		diag.Fail(p.source.At(p.ahead(0).at), "it is nested more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

// made returns an expression that runs from the token at start to the last one read.
func (p *parser) made(start int, kind exprKind, word string, args ...*expr) *expr {
	last := p.ahead(-1)
	return &expr{kind: kind, word: word, args: args, source: p.source.Slice(p.tokens[start].at, last.at+len(last.text))}
}

// whole parses a text that is one expression.
func (p *parser) whole() *expr {
	e := p.expression()
	if p.ahead(0).kind != tokenEnd {
		p.expected("an operator")
	}
	return e
}

func (p *parser) expression() *expr {
	defer p.nest()()
	start := p.next
	e := p.binary(1)
	if !p.eat("?") {
		return e
	}
	then := p.expression()
	p.expect(":")
	otherwise := p.expression()
	return p.made(start, exprChoice, "", e, then, otherwise)
}

const additive = 9

var precedences = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, "<=": 7, ">": 7, ">=": 7, "<<": 8, ">>": 8,
	"+": additive, "-": additive, "*": 10, "/": 10, "%": 10,
}

func (p *parser) binary(least int) *expr {
	start := p.next
	e := p.unary()
	for op := p.ahead(0).text; precedences[op] >= least; op = p.ahead(0).text {
		p.next++
		right := p.binary(precedences[op] + 1)
		e = p.made(start, exprBinary, op, e, right)
	}
	return e
}

func (p *parser) unary() *expr {
	defer p.nest()()
	start := p.next
	if t := p.ahead(0); t.kind == tokenSymbol && len(t.text) == 1 && strings.Contains("!~-+*&", t.text) {
		p.next++
		operand := p.unary()
		return p.made(start, exprUnary, t.text, operand)
	}
	if p.eat("(") {
		if typ := p.builtinType(); typ != "" && p.eat(")") {
			operand := p.unary()
			return p.made(start, exprCast, typ, operand)
		}
		p.next = start
	}
	e := p.primary()
	for {
		switch {
		case p.eat("("):
			args := p.arguments(e)
			e = p.made(start, exprCall, "", args...)
		case p.eat("["):
			index := p.expression()
			p.expect("]")
			e = p.made(start, exprIndex, "", e, index)
		case p.eat(".") || p.eat("->"):
			name, templates := p.name(), p.templates()
			e = p.made(start, exprMember, name, e)
			e.templates = templates
		default:
			return e
		}
	}
}

// arguments adds to a list the expressions up to a ")".
func (p *parser) arguments(list ...*expr) []*expr {
	for more := p.ahead(0).text != ")"; more; more = p.eat(",") {
		list = append(list, p.expression())
	}
	p.expect(")")
	return list
}

func (p *parser) primary() *expr {
	start := p.next
	switch t := p.ahead(0); {
	case t.kind == tokenNumber || t.kind == tokenQuoted:
		p.next++
		return p.made(start, exprLiteral, t.text)
	case p.eat("("):
		e := p.expression()
		p.expect(")")
		return e
	case t.kind != tokenName && t.text != "::":
		p.expected("a value")
	}
	if typ := p.builtinType(); typ != "" {
		return p.made(start, exprName, typ)
	}
	p.eat("::")
	var parts []string
	var templates []*expr
	for more := true; more; more = p.eat("::") {
		if name := p.name(); name != "llvm" && name != "std" {
			parts = append(parts, name)
		}
		templates = append(templates, p.templates()...)
	}
	e := p.made(start, exprName, strings.Join(parts, "::"))
	e.templates = templates
	return e
}

// templates parses "<…>" if a "(" or "::" follows it and nothing in it belongs to a condition. A comparison that is taken for one
// is refused later, since a variable is no template.
func (p *parser) templates() (list []*expr) {
	const longest = 32
	n := 1
	for ; n < longest && (p.ahead(n).kind != tokenSymbol || slices.Contains([]string{"::", ",", "+", "-", "*"}, p.ahead(n).text)); n++ {
	}
	if p.ahead(0).text != "<" || p.ahead(n).text != ">" || p.ahead(n+1).text != "(" && p.ahead(n+1).text != "::" {
		return nil
	}
	p.next++
	for more := true; more; more = p.eat(",") {
		p.eat("const")
		if p.ahead(1).text == "*" && p.ahead(2).text == ">" {
			start := p.next
			p.next += 2
			list = append(list, p.made(start, exprName, p.tokens[start].text+"*"))
		} else {
			list = append(list, p.binary(additive))
		}
	}
	p.expect(">")
	return list
}

// builtinType reads the words of an arithmetic type, or void, and returns them in a fixed order.
func (p *parser) builtinType() string {
	var words []string
	start := p.next
	for {
		switch word := p.ahead(0).text; {
		case word == "const":
		case word == "std" && p.ahead(1).text == "::":
			p.next++
		case integerTypes[word].bits != 0 || slices.Contains([]string{"bool", "void", "float", "double", "long"}, word):
			words = append(words, word)
		default:
			if len(words) == 0 {
				p.next = start
			}
			if slices.Sort(words); len(words) > 1 {
				words = slices.DeleteFunc(words, func(w string) bool { return w == "int" })
			}
			return strings.Join(words, " ")
		}
		p.next++
	}
}
