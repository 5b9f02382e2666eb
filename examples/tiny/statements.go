package main

import (
	"io"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// parser builds MIR as it reads, with no tree in between.
type parser struct {
	tokens
	arities map[string]int
	calls   []call // checked at the end, since a function can be called before it is defined
	b       *mir.Builder
	scopes  []map[string]mir.Var
}

type call struct {
	callee    token
	arguments int
}

// translate returns the functions of a program, or its first error.
func translate(m *mir.Machine, name string, source io.Reader) ([]*mir.Function, error) {
	p := parser{arities: map[string]int{"print": 1}}
	if err := p.open(name, source); err != nil {
		return nil, err
	}
	var functions []*mir.Function
	for !p.atEnd() {
		functions = append(functions, p.function(m))
	}
	for _, c := range p.calls {
		if want, ok := p.arities[c.callee.text]; !ok {
			p.failf(c.callee, "there is no function %s", c.callee)
		} else if want != c.arguments {
			p.failf(c.callee, "the number of arguments is %d, but %s takes %d", c.arguments, c.callee, want)
		}
	}
	if _, ok := p.arities["main"]; !ok {
		p.failf(p.next, `there is no function "main"`)
	}
	return functions, p.err
}

func prototype(arguments int) mir.Prototype {
	word := []mir.Passed{{Type: mir.S64}}
	return mir.Prototype{Arguments: slices.Repeat(word, arguments), Results: word}
}

func (p *parser) function(m *mir.Machine) *mir.Function {
	p.expect("func")
	name := p.name("a name")
	var parameters []token
	p.list(func() { parameters = append(parameters, p.name("a parameter")) })
	if _, ok := p.arities[name.text]; ok {
		p.failf(name, "there is already a function %s", name)
	} else if name.text == "main" && len(parameters) > 0 {
		p.failf(parameters[0], "main takes no arguments")
	}
	p.arities[name.text] = len(parameters)
	p.b, p.scopes = mir.NewBuilder(m, name.text), []map[string]mir.Var{{}}
	for i, argument := range p.b.Arguments(prototype(len(parameters))) {
		p.declare(parameters[i], argument)
	}
	p.block()
	p.b.Return(p.number(0))
	f, err := p.b.Finish()
	if err != nil {
		p.failf(name, "%v", err)
	}
	return f
}

func (p *parser) declare(name token, value mir.Reg) {
	scope := p.scopes[len(p.scopes)-1]
	if scope[name.text] != 0 {
		p.failf(name, "there is already a variable %s", name)
	}
	scope[name.text] = p.b.NewVariable(mir.S64)
	p.b.Set(scope[name.text], value)
}

func (p *parser) variable(name token) mir.Var {
	for _, scope := range slices.Backward(p.scopes) {
		if v := scope[name.text]; v != 0 {
			return v
		}
	}
	p.failf(name, "there is no variable %s", name)
	return 0
}

func (p *parser) block() {
	p.enter()
	defer p.leave()
	p.scopes = append(p.scopes, map[string]mir.Var{})
	for p.expect("{"); !p.atEnd() && p.next.text != "}"; {
		p.statement()
	}
	p.expect("}")
	p.scopes = p.scopes[:len(p.scopes)-1]
}

func (p *parser) statement() {
	switch {
	case p.accept("if"):
		p.conditional()
		return
	case p.accept("while"):
		p.loop()
		return
	case p.accept("return"):
		p.b.Return(p.expression())
		p.b.SetBlock(p.b.NewBlock()) // for what follows, which nothing reaches
	case p.accept("var"):
		name := p.name("a name")
		p.expect("=")
		p.declare(name, p.expression())
	default:
		if name := p.name("a statement"); p.next.text == "(" {
			p.call(name)
		} else {
			p.expect("=")
			p.b.Set(p.variable(name), p.expression())
		}
	}
	p.expect(";")
}

func (p *parser) conditional() {
	done := p.b.NewBlock()
	for {
		then, otherwise := p.b.NewBlock(), p.b.NewBlock()
		p.b.Branch(p.isTrue(p.expression()), then, otherwise)
		p.b.SetBlock(then)
		p.block()
		p.b.Jump(done)
		if p.b.SetBlock(otherwise); !p.accept("else") {
			break
		} else if !p.accept("if") {
			p.block()
			break
		}
	}
	p.b.Jump(done)
	p.b.SetBlock(done)
}

func (p *parser) loop() {
	test, body, done := p.b.NewBlock(), p.b.NewBlock(), p.b.NewBlock()
	p.b.Jump(test)
	p.b.SetBlock(test)
	p.b.Branch(p.isTrue(p.expression()), body, done)
	p.b.SetBlock(body)
	p.block()
	p.b.Jump(test)
	p.b.SetBlock(done)
}
