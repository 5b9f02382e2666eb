package main

import (
	"strconv"
	"text/scanner"

	"github.com/tblgen/tblgen/globalisel/mir"
)

var operators = map[string]struct {
	precedence int
	op         mir.Opcode
	predicate  mir.Predicate
}{
	"||": {precedence: 1},
	"&&": {precedence: 2},
	"==": {3, mir.GIcmp, mir.IntEQ}, "!=": {3, mir.GIcmp, mir.IntNE},
	"<": {3, mir.GIcmp, mir.IntSLT}, "<=": {3, mir.GIcmp, mir.IntSLE},
	">": {3, mir.GIcmp, mir.IntSGT}, ">=": {3, mir.GIcmp, mir.IntSGE},
	"+": {4, mir.GAdd, 0}, "-": {4, mir.GSub, 0},
	"*": {5, mir.GMul, 0}, "/": {5, mir.GSdiv, 0}, "%": {5, mir.GSrem, 0},
}

func (p *parser) expression() mir.Reg { return p.binary(0) }

// binary reads operands for as long as the operators between them bind tighter than a precedence.
func (p *parser) binary(above int) mir.Reg {
	x := p.operand()
	for operators[p.next.text].precedence > above {
		text := p.take().text
		switch o := operators[text]; o.op {
		case 0:
			x = p.shortCircuit(x, text == "&&", o.precedence)
		case mir.GIcmp:
			x = p.widen(p.b.Compare(o.predicate, x, p.binary(o.precedence)))
		default: // the JIT guards each division
			x = p.b.Binary(o.op, x, p.binary(o.precedence))
		}
	}
	return x
}

func (p *parser) shortCircuit(x mir.Reg, and bool, precedence int) mir.Reg {
	left, rest, done := mir.Edge{Value: p.isTrue(x), From: p.b.Block()}, p.b.NewBlock(), p.b.NewBlock()
	if and {
		p.b.Branch(left.Value, rest, done)
	} else {
		p.b.Branch(left.Value, done, rest)
	}
	p.b.SetBlock(rest)
	y := p.isTrue(p.binary(precedence))
	right := mir.Edge{Value: y, From: p.b.Block()} // which need no longer be rest
	p.b.Jump(done)
	p.b.SetBlock(done)
	return p.widen(p.b.Phi(left, right))
}

func (p *parser) operand() mir.Reg {
	p.enter()
	defer p.leave()
	switch {
	case p.accept("-"):
		return p.b.Binary(mir.GSub, p.number(0), p.operand())
	case p.accept("!"):
		return p.widen(p.b.Compare(mir.IntEQ, p.operand(), p.number(0)))
	case p.accept("("):
		x := p.expression()
		p.expect(")")
		return x
	case p.next.kind == scanner.Int:
		literal := p.take()
		n, err := strconv.ParseInt(literal.text, 0, 64)
		if err != nil {
			p.failf(literal, "this number does not fit in 64 bits")
		}
		return p.number(n)
	}
	name := p.name("an expression")
	if p.next.text == "(" {
		return p.call(name)
	}
	return p.b.Get(p.variable(name))
}

func (p *parser) call(callee token) mir.Reg {
	var arguments []mir.Reg
	p.list(func() { arguments = append(arguments, p.expression()) })
	p.calls = append(p.calls, call{callee, len(arguments)})
	return p.b.Call(callee.text, prototype(len(arguments)), arguments...)[0]
}

func (p *parser) number(n int64) mir.Reg    { return p.b.Constant(mir.S64, n) }
func (p *parser) isTrue(x mir.Reg) mir.Reg  { return p.b.Compare(mir.IntNE, x, p.number(0)) }
func (p *parser) widen(bit mir.Reg) mir.Reg { return p.b.Value(mir.GZext, mir.S64, bit.Use()) }
