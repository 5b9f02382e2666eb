package model

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// The limits of the text of one pattern.
const (
	maxPatternDepth  = 32
	maxPatternLength = 8192
)

// ParsePattern parses one pattern or leaf.
func ParsePattern(text diag.Text) (pattern *Pattern, err *diag.Error) {
	err = diag.Catch(func() { pattern = MustParsePattern(text) })
	return pattern, err
}

// MustParsePattern is ParsePattern that throws its fault, for diag.Catch.
func MustParsePattern(text diag.Text) *Pattern {
	p := newPatternParser(text)
	pattern := p.operand(0)
	if p.peek() != 0 {
		p.expected("the end of the pattern")
	}
	return pattern
}

// ParseOperandList parses the outs or ins of an instruction.
func ParseOperandList(text diag.Text) []*Pattern {
	p := newPatternParser(text)
	list := slices.Grow([]*Pattern(nil), strings.Count(text.Value, "$"))
	for more := p.peek() != 0; more; more = p.eat(",") {
		o := p.operand(0)
		if o.Kind != Named || o.Word == "" || o.Results != nil {
			diag.Fail(o.Pos, "an operand is a class, register, immediate or fragment and then a name, as in gr32:$a")
		}
		list = append(list, o)
	}
	if p.peek() != 0 {
		p.expected(`","`)
	}
	return list
}

// ParseWordList parses an entry of [operands].
func ParseWordList(text diag.Text) (list []*Pattern) {
	p := newPatternParser(text)
	for more := true; more; more = p.eat(",") {
		p.peek()
		at := text.At(p.at)
		list = append(list, &Pattern{Pos: at, Kind: Word, Word: p.word("a class or an immediate")})
	}
	if p.peek() != 0 {
		p.expected(`","`)
	}
	return list
}

type patternParser struct {
	text diag.Text
	at   int
}

func newPatternParser(text diag.Text) *patternParser {
	if len(text.Value) > maxPatternLength {
		diag.Fail(text.Pos, "a pattern can have at most %d bytes", maxPatternLength)
	}
	return &patternParser{text: text}
}

func (p *patternParser) peek() byte {
	for ; p.at < len(p.text.Value); p.at++ {
		if c := p.text.Value[p.at]; c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			return max(1, c)
		}
	}
	return 0
}

func (p *patternParser) eat(s string) bool {
	if p.peek(); !strings.HasPrefix(p.text.Value[p.at:], s) {
		return false
	}
	p.at += len(s)
	return true
}

func (p *patternParser) expected(what string) {
	if p.peek() == 0 {
		diag.Fail(p.text.At(p.at), "expected %s, but the pattern ends", what)
	}
	diag.Fail(p.text.At(p.at), "expected %s, not %q", what, diag.Char(p.text.Value, p.at))
}

// word reads letters, digits and underscores, and single dots between them.
func (p *patternParser) word(what string) string {
	s, start := p.text.Value, p.at
	for p.at < len(s) && (tomlin.IsWordByte(s[p.at]) || s[p.at] == '.' && p.at > start && p.at+1 < len(s) && tomlin.IsWordByte(s[p.at+1])) {
		p.at++
	}
	if p.at == start {
		p.expected(what)
	}
	return s[start:p.at]
}

func (p *patternParser) operand(depth int) *Pattern {
	c := p.peek()
	start := p.at
	o := &Pattern{Pos: p.text.At(start), Kind: Named}
	switch {
	case p.eat("("):
		p.operation(o, depth)
	case p.eat("$"):
		o.Name = p.word("a name")
	case c == '-' || c >= '0' && c <= '9':
		p.eat("-")
		p.word("a number")
		text := p.text.Value[start:p.at]
		v, err := tomlin.ParseInt(text)
		if err != nil {
			diag.Fail(o.Pos, "%q is not an integer that 64 bits can hold", text)
		}
		o.Kind, o.Int = Integer, v
	default:
		if o.Word = p.word("an operand"); !p.eat(":") {
			o.Kind = Word
		} else {
			p.constrained(o)
		}
	}
	return o
}

// constrained reads what follows the first constraint of a name. If there is a second, the first is a type.
func (p *patternParser) constrained(o *Pattern) {
	if second := *p; tomlin.IsWordByte(second.peek()) {
		if word := second.word(""); second.eat(":") {
			o.Results, o.Word, *p = []*Pattern{{Pos: o.Pos, Kind: Named, Word: o.Word}}, word, second
		}
	}
	if !p.eat("$") {
		p.expected(`"$" and a name`)
	}
	o.Name = p.word("a name")
}

func (p *patternParser) operation(o *Pattern, depth int) {
	if depth == maxPatternDepth {
		diag.Fail(o.Pos, "a pattern can be nested at most %d deep", maxPatternDepth)
	}
	p.peek()
	o.Pos = p.text.At(p.at)
	o.Kind, o.Word = Operation, p.word("an opcode, fragment or instruction")
	for p.eat(":") {
		r := &Pattern{Pos: p.text.At(p.at), Kind: Named}
		if n := len(o.Results); !p.eat("$") {
			r.Word = p.word(`a type, or "$" and a name`)
		} else if r.Name = p.word("a name"); n > 0 && o.Results[n-1].Name == "" {
			o.Results[n-1].Name = r.Name
			continue
		}
		o.Results = append(o.Results, r)
	}
	args := make([]*Pattern, 0, 16) // on the stack, and copied once their number is known
	for more := p.peek() != ')' && p.peek() != 0; more; more = p.eat(",") {
		args = append(args, p.operand(depth+1))
		if o.Repeat = p.eat("..."); o.Repeat {
			break
		}
	}
	if o.Args = append(o.Args, args...); !p.eat(")") {
		if o.Repeat || len(o.Args) == 0 {
			p.expected(`")"`)
		}
		p.expected(`"," or ")"`)
	}
}
