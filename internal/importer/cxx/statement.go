package cxx

import (
	"slices"
	"strings"
)

type stmtKind uint8

const (
	stmtBlock   stmtKind = iota // body, in a scope of its own
	stmtGroup                   // body, in the scope around it
	stmtDeclare                 // typ name = value
	stmtAssign                  // name = value
	stmtDiscard                 // value
	stmtReturn                  // value
	stmtIf                      // value, and one or two of body
	stmtWhile                   // value, and body
	stmtSwitch                  // value, and body, which has the labels
	stmtLabel                   // value, or nil for "default"
	stmtBreak                   // only among the labels of a switch
)

// stmt is a C++ statement. A "for" is a block around a while, and "a += b" is "a = a + b".
type stmt struct {
	kind      stmtKind
	typ, name string // typ is "" unless it is arithmetic or the name of a class
	reference bool
	value     *expr
	body      []*stmt
}

// function parses the body of a function.
func (p *parser) function() *stmt {
	s := &stmt{kind: stmtBlock}
	for p.ahead(0).kind != tokenEnd {
		s.body = append(s.body, p.statement())
	}
	return s
}

func (p *parser) statement() *stmt {
	defer p.nest()()
	switch {
	case p.eat("{"):
		s := &stmt{kind: stmtBlock}
		for !p.eat("}") {
			s.body = append(s.body, p.statement())
		}
		return s
	case p.eat("if"):
		p.expect("(")
		s := &stmt{kind: stmtIf, value: p.expression()}
		p.expect(")")
		if s.body = []*stmt{p.scoped()}; p.eat("else") {
			s.body = append(s.body, p.scoped())
		}
		return s
	case p.eat("for"):
		p.expect("(")
		start := p.simple()
		p.expect(";")
		loop := &stmt{kind: stmtWhile, value: p.expression()}
		p.expect(";")
		step := p.simple()
		p.expect(")")
		loop.body = []*stmt{p.scoped(), step}
		return &stmt{kind: stmtBlock, body: []*stmt{start, loop}}
	case p.eat("switch"):
		return p.cases()
	case slices.Contains(strings.Fields("while do goto break continue case default static using"), p.ahead(0).text):
		p.expected("a declaration, an assignment, if, switch, for or return")
	}
	var s *stmt
	if p.eat("return") {
		s = &stmt{kind: stmtReturn, value: p.expression()}
	} else {
		s = p.simple()
	}
	p.expect(";")
	return s
}

func (p *parser) cases() *stmt {
	p.expect("(")
	s := &stmt{kind: stmtSwitch, value: p.expression()}
	p.expect(")")
	for p.expect("{"); !p.eat("}"); {
		switch {
		case p.eat("case"):
			s.body = append(s.body, &stmt{kind: stmtLabel, value: p.expression()})
			p.expect(":")
		case p.eat("default"):
			s.body = append(s.body, &stmt{kind: stmtLabel})
			p.expect(":")
		case p.eat("break"):
			s.body = append(s.body, &stmt{kind: stmtBreak})
			p.expect(";")
		default:
			s.body = append(s.body, p.statement())
		}
	}
	return s
}

func (p *parser) scoped() *stmt { return &stmt{kind: stmtBlock, body: []*stmt{p.statement()}} }

// simple parses what can stand in the head of a "for".
func (p *parser) simple() *stmt {
	start := p.next
	first, second := p.ahead(0), p.ahead(1)
	stepped := func(name token, op string, by *expr) *stmt {
		variable := &expr{kind: exprName, word: name.text, source: p.source.Slice(name.at, name.at+len(name.text))}
		return &stmt{kind: stmtAssign, name: name.text, value: p.made(start, exprBinary, op, variable, by)}
	}
	one := &expr{kind: exprLiteral, word: "1"}
	switch op, assigns := strings.CutSuffix(second.text, "="); {
	case first.text == ";":
		return &stmt{kind: stmtGroup}
	case (first.text == "++" || first.text == "--") && second.kind == tokenName:
		p.next += 2
		return stepped(second, first.text[:1], one)
	case first.kind != tokenName:
	case second.text == "++" || second.text == "--":
		p.next += 2
		return stepped(first, second.text[:1], one)
	case second.text == "=":
		p.next += 2
		return &stmt{kind: stmtAssign, name: first.text, value: p.expression()}
	case assigns && precedences[op] != 0 && precedences[second.text] == 0:
		p.next += 2
		return stepped(first, op, p.expression())
	default:
		if s := p.declaration(); s != nil {
			return s
		}
		p.next = start
	}
	return &stmt{kind: stmtDiscard, value: p.expression()}
}

// declaration returns nil if what follows is none.
func (p *parser) declaration() *stmt {
	p.eat("constexpr")
	typ := p.builtinType()
	if typ == "" {
		p.eat("const")
		for more := true; more && p.ahead(0).kind == tokenName; more = p.eat("::") {
			typ = p.name()
		}
	}
	group := &stmt{kind: stmtGroup}
	for more := true; more; more = p.eat(",") {
		s := &stmt{kind: stmtDeclare, typ: typ}
		if p.eat("*") {
			s.typ += "*"
		}
		s.reference = p.eat("&")
		if p.ahead(0).kind != tokenName && len(group.body) == 0 {
			return nil
		}
		start := p.next
		if s.name = p.name(); p.eat("=") {
			s.value = p.expression()
		} else if p.eat("(") {
			args := p.arguments(p.made(start, exprName, typ))
			s.value = p.made(start, exprCall, "", args...)
		}
		group.body = append(group.body, s)
	}
	return group
}
