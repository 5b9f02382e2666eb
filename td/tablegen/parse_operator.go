package tablegen

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
)

// call is a !operator that is being read.
type call struct {
	op     opcode
	at     pos
	record *Record // the one that it is in, if any
	want   typeID
}

// operand is a value, and where it is written.
type operand struct {
	v   val
	typ typeID
	at  pos
}

func (p *parser) operation(r *Record, want typeID) val {
	op, ok := operatorNamed[p.lex.text]
	if !ok {
		p.failHere("unknown operator !%s%s", p.lex.text, suggestOperator(p.lex.text))
	}
	c := call{op, p.lex.pos, r, want}
	p.lex.next()
	switch op {
	case opCast, opGetDagOp, opGetDagOpName, opRepr, opToLower, opToUpper, opNot, opLogTwo, opInitialized,
		opSize, opEmpty, opHead, opTail, opListFlatten:
		return p.unary(c)
	case opIsA, opExists, opInstances:
		return p.query(c)
	case opIf, opSubst, opMakeDag, opSetDagArg, opSetDagName:
		return p.ternary(c)
	case opSubstr, opFind:
		return p.search(c)
	case opRange:
		return p.rangeCall(c)
	case opCond:
		return p.cond(c)
	case opForeach, opFilter:
		return p.mapping(c)
	case opFoldl:
		return p.foldl(c)
	}
	return p.binary(c)
}

func suggestOperator(name string) string {
	switch name {
	case "getop", "setop":
		return "; it is now !" + name[:3] + "dagop"
	}
	return diag.Suggest(name, slices.Values(operatorNames[opAdd:]))
}

// punctuation takes a mark that must come next in a call.
func (p *parser) punctuation(c call, t token) {
	if !p.accept(t) {
		p.expected(t.String() + " in " + c.op.String())
	}
}

func (p *parser) operand(c call, want typeID) operand {
	at := p.lex.pos
	v := p.value(c.record, want)
	return operand{v, p.typeOf(v), at}
}

// require fails at some place unless an operand is as it must be.
func (p *parser) require(ok bool, c call, at pos, what string, x operand) {
	if !ok {
		p.failAt(at, "%v needs %s, not %s", c.op, what, p.describe(x.v))
	}
}

// gives fails at some place unless the result of a call is of a type that is wanted.
func (p *parser) gives(c call, at pos, typ typeID) {
	if c.want != noType && !p.convertible(typ, c.want) {
		p.failAt(at, "expected a value of type %s, but %v gives %s", p.typeName(c.want), c.op, p.typeName(typ))
	}
}

func (p *parser) result(c call, typ typeID, operands ...val) val {
	return p.apply(site{record: c.record}, c.op, typ, operands...)
}

// typeOperand reads the <type> after an operator.
func (p *parser) typeOperand(c call) typeID {
	if !p.accept(tokLess) {
		p.expected("'<' and a type after " + c.op.String())
	}
	if p.lex.tok == tokCodeType {
		p.failHere("an operator cannot have the type code; use string")
	}
	typ := p.takeType()
	p.punctuation(c, tokGreater)
	return typ
}

func (p *parser) unary(c call) val {
	typ := intType
	switch c.op {
	case opCast:
		typ = p.typeOperand(c)
	case opGetDagOp:
		if typ = anyRecord; p.lex.tok == tokLess {
			if typ = p.typeOperand(c); p.kind(typ) != kindRecord {
				p.failHere("the type of a !getdagop must be a class, not %s", p.typeName(typ))
			}
		}
	case opRepr, opToLower, opToUpper, opGetDagOpName:
		typ = stringType
	}
	p.punctuation(c, tokLParen)
	x := p.operand(c, noType)
	switch c.op {
	case opSize, opEmpty:
		p.require(x.typ == stringType || x.typ == dagType || p.kind(x.typ) == kindList, c, p.lex.pos, "a string, list or dag", x)
	case opHead, opTail, opListFlatten:
		p.require(p.kind(x.typ) == kindList, c, p.lex.pos, "a list", x)
		if typ = p.element(x.typ); p.is(x.v, opList) {
			elements := p.operands(x.v)
			p.require(len(elements) > 0 && elements[0] != unset, c, p.lex.pos, "a list with a first element", x)
			typ = p.typeOf(elements[0])
		}
		if c.op == opTail || c.op == opListFlatten && p.kind(typ) != kindList {
			typ = p.listType(typ)
		}
	}
	p.punctuation(c, tokRParen)
	return p.result(c, typ, x.v)
}

// query reads an operator that asks about a type.
func (p *parser) query(c call) val {
	about := p.typeOperand(c)
	p.punctuation(c, tokLParen)
	var x operand
	if c.op == opInstances && p.lex.tok == tokRParen {
		x.v = p.stringValue(".*")
	} else {
		x = p.operand(c, noType)
		p.require(c.op == opIsA || x.typ == stringType, c, x.at, "a string", x)
	}
	p.punctuation(c, tokRParen)
	if c.op == opInstances {
		return p.result(c, p.listType(about), p.typeValue(about), x.v)
	}
	return p.result(c, intType, p.typeValue(about), x.v)
}

// signature holds the types of an operator of two or more operands. noType stands for one that depends on
// the operands.
type signature struct {
	result, first, rest typeID
	chains              bool // it takes any number of operands, and groups them from the right
}

var signatures = [...]signature{
	opAdd: {intType, intType, intType, true}, opMul: {intType, intType, intType, true},
	opAnd: {intType, intType, intType, true}, opOr: {intType, intType, intType, true},
	opXor: {intType, intType, intType, true}, opSub: {intType, intType, intType, false},
	opDiv: {intType, intType, intType, false}, opShl: {intType, intType, intType, false},
	opSra: {intType, intType, intType, false}, opSrl: {intType, intType, intType, false},

	opEq: {result: bitType}, opNe: {result: bitType}, opLt: {result: bitType},
	opLe: {result: bitType}, opGt: {result: bitType}, opGe: {result: bitType},

	opStrConcat:  {stringType, stringType, stringType, true},
	opMatch:      {bitType, stringType, stringType, false},
	opInterleave: {result: stringType},

	opListConcat: {chains: true}, opListRemove: {}, opListSplat: {},

	opCon:          {dagType, dagType, dagType, true},
	opGetDagArg:    {first: dagType},
	opGetDagName:   {stringType, dagType, intType, false},
	opSetDagOp:     {dagType, dagType, anyRecord, false},
	opSetDagOpName: {dagType, dagType, stringType, false},
}

func (p *parser) binary(c call) val {
	s := signatures[c.op]
	ofLists := c.op == opListConcat || c.op == opListRemove
	alike := ofLists || s.result == bitType // each operand must suit those before it
	if c.op == opGetDagArg {
		s.result = p.typeOperand(c)
	}
	if s.result != noType {
		p.gives(c, c.at, s.result)
	}
	p.punctuation(c, tokLParen)
	want, height := s.first, len(p.stack)
	if ofLists {
		want = c.want
	}
	for more := true; more; more = p.accept(tokComma) {
		x := p.operand(c, want)
		p.require(x.v != unset, c, c.at, "a value that has a type", x)
		typ := x.typ
		if want == noType {
			p.checkFreeOperand(c, len(p.stack)-height, x)
		} else if typ = p.join(want, typ); typ == noType {
			p.require(false, c, x.at, "a value of type "+p.typeName(want), x)
		}
		if want = s.rest; alike {
			want = typ
		}
		p.push(x.v)
	}
	p.punctuation(c, tokRParen)
	operands := p.stack[height:]
	if len(operands) < 2 || len(operands) > 2 && !s.chains {
		p.failAt(c.at, "%v needs two operands, not %d", c.op, len(operands))
	}
	if ofLists {
		s.result = want
	} else if c.op == opListSplat {
		s.result = p.listType(p.typeOf(operands[0]))
	}
	v := operands[len(operands)-1]
	for _, left := range slices.Backward(operands[:len(operands)-1]) {
		v = p.result(c, s.result, left, v)
	}
	p.stack = p.stack[:height]
	return v
}

// checkFreeOperand checks an operand for which no one type is wanted.
func (p *parser) checkFreeOperand(c call, index int, x operand) {
	ordered := x.typ == stringType || p.convertible(x.typ, intType)
	switch {
	case c.op == opListConcat || c.op == opListRemove:
		p.require(p.kind(x.typ) == kindList, c, x.at, "a list", x)
	case c.op == opEq || c.op == opNe:
		p.require(ordered || p.kind(x.typ) == kindRecord, c, x.at, "a number, string or record", x)
	case c.op != opListSplat && c.op != opInterleave:
		p.require(ordered, c, x.at, "a number or string", x)
	case c.op == opListSplat && index == 0:
		p.gives(c, c.at, p.listType(x.typ))
	case c.op == opListSplat && index == 1:
		p.require(x.typ == intType, c, x.at, "an int for its count", x)
	case index == 0:
		element := p.element(x.typ)
		p.require(element == stringType || p.convertible(element, intType), c, x.at, "a list of strings or numbers", x)
	case index == 1:
		p.require(x.typ == stringType, c, x.at, "a string for its separator", x)
	}
}

func (p *parser) ternary(c call) val {
	want := noType
	if c.op == opIf || c.op == opSubst {
		want = c.want
	}
	p.punctuation(c, tokLParen)
	x := p.operand(c, noType)
	p.punctuation(c, tokComma)
	y := p.operand(c, want)
	p.punctuation(c, tokComma)
	z := p.operand(c, want)
	p.punctuation(c, tokRParen)
	typ := dagType
	switch c.op {
	case opIf:
		typ = p.commonType([]val{y.v, z.v}, "the branches of this !if")
		p.require(typ != noType, c, p.lex.pos, "a branch that has a type", z)
	case opSubst:
		typ = z.typ
		p.require(typ != noType, c, p.lex.pos, "a value that has a type", z)
	case opMakeDag:
		p.require(y.v == unset || p.kind(y.typ) == kindList, c, y.at, "a list of arguments", y)
		p.require(z.v == unset || p.element(z.typ) == stringType, c, z.at, "a list<string> of names", z)
		p.require(y.v != unset || z.v != unset, c, y.at, "arguments or names", y)
	default:
		p.require(y.typ == intType || y.typ == stringType, c, y.at, "an index or a name", y)
		p.require(c.op == opSetDagArg || z.v == unset || z.typ == stringType, c, z.at, "a string or ? for the name", z)
	}
	return p.result(c, typ, x.v, y.v, z.v)
}

// search reads !substr or !find, whose third operand is optional.
func (p *parser) search(c call) val {
	typ, second, third := intType, stringType, int0
	if c.op == opSubstr {
		typ, second, third = stringType, intType, p.intValue(math.MaxInt64)
	}
	p.punctuation(c, tokLParen)
	x := p.operand(c, noType)
	p.punctuation(c, tokComma)
	y := p.operand(c, noType)
	z := operand{third, intType, p.lex.pos}
	if p.accept(tokComma) {
		z = p.operand(c, noType)
	}
	p.punctuation(c, tokRParen)
	p.gives(c, z.at, typ)
	p.require(x.v == unset || x.typ == stringType, c, p.lex.pos, "a string first", x)
	p.require(y.v == unset || y.typ == second, c, y.at, "a second operand of type "+simpleTypeNames[second], y)
	p.require(z.v == unset || z.typ == intType, c, p.lex.pos, "an int last", z)
	return p.result(c, typ, x.v, y.v, z.v)
}

func (p *parser) rangeCall(c call) val {
	p.punctuation(c, tokLParen)
	bounds, count, ofList := [3]val{2: intOfBool(true)}, 0, false
	for more := true; more; more = p.accept(tokComma) {
		if count == len(bounds) {
			p.failHere("!range has at most three operands")
		}
		x := p.operand(c, noType)
		p.require(x.v != unset, c, c.at, "a value that has a type", x)
		p.require(!ofList, c, x.at, "nothing after a list", x)
		ofList = count == 0 && p.kind(x.typ) == kindList
		p.require(ofList || x.typ == intType, c, x.at, "one list, or ints", x)
		bounds[count] = x.v
		count++
	}
	p.punctuation(c, tokRParen)
	if ofList {
		bounds[0] = p.apply(site{}, opSize, intType, bounds[0])
	}
	if count == 1 {
		bounds[0], bounds[1] = int0, bounds[0]
	}
	return p.result(c, p.listType(intType), bounds[:]...)
}

func (p *parser) cond(c call) val {
	p.punctuation(c, tokLParen)
	height := len(p.stack)
	var results []val
	for !p.accept(tokRParen) {
		p.push(p.value(c.record, noType))
		p.punctuation(c, tokColon)
		results = append(results, p.value(c.record, c.want))
		p.push(results[len(results)-1])
		if p.lex.tok != tokRParen {
			p.expect(tokComma, "or ')' in !cond")
		}
	}
	typ := p.commonType(results, "the values of this !cond")
	if typ == noType {
		p.failHere("!cond needs a condition with a value that has a type")
	}
	v := p.result(c, typ, p.stack[height:]...)
	p.stack = p.stack[:height]
	return v
}

// mustBeFree fails if an operator cannot bind a name.
func (p *parser) mustBeFree(c call, name val) {
	if c.record != nil && (c.record.shape.find(name) >= 0 || p.isBound(c.record, name)) {
		p.failHere("%v cannot name its variable %q, as a field or another operator's variable has that name", c.op, p.text(name))
	}
}

// body reads the operand in which an operator's variables are bound. That is always in some record.
func (p *parser) body(c call, want typeID, variables [2]val) operand {
	if c.record == nil {
		c.record = &Record{s: p.store, shape: p.noFields, lineage: p.noParents}
	}
	p.enter(scope{bound: variables, record: c.record, template: c.record.template})
	x := p.operand(c, want)
	p.leave()
	return x
}

// mapping reads !foreach or !filter.
func (p *parser) mapping(c call) val {
	p.punctuation(c, tokLParen)
	name := p.takeName("the name of a variable")
	p.mustBeFree(c, name)
	p.punctuation(c, tokComma)
	x := p.operand(c, noType)
	p.punctuation(c, tokComma)
	element, want := p.element(x.typ), noType
	switch {
	case x.typ == dagType && c.op == opForeach:
		element = dagType
		p.gives(c, c.at, dagType)
	case element == noType && c.op == opForeach:
		p.require(false, c, p.lex.pos, "a list or dag", x)
	case element == noType:
		p.require(false, c, p.lex.pos, "a list", x)
	case c.want != noType:
		if want = p.element(c.want); want == noType {
			p.failAt(c.at, "expected a value of type %s, but %v gives a list", p.typeName(c.want), c.op)
		}
		if c.op == opFilter {
			want = intType
		}
	}
	y := p.body(c, want, [2]val{p.variable(iteratorVariable, name, element)})
	p.punctuation(c, tokRParen)
	typ := x.typ
	if c.op == opForeach && typ != dagType {
		p.require(y.v != unset, c, p.lex.pos, "a value that has a type", y)
		typ = p.listType(y.typ)
	}
	return p.result(c, typ, name, x.v, y.v)
}

func (p *parser) foldl(c call) val {
	p.punctuation(c, tokLParen)
	start := p.operand(c, noType)
	p.require(start.v != unset, c, p.lex.pos, "a start that has a type", start)
	p.punctuation(c, tokComma)
	list := p.operand(c, noType)
	p.require(p.kind(list.typ) == kindList, c, p.lex.pos, "a list", list)
	p.punctuation(c, tokComma)
	var names, variables [2]val
	for i, typ := range [...]typeID{start.typ, p.element(list.typ)} {
		names[i] = p.peekName("the name of a variable")
		p.mustBeFree(c, names[i])
		variables[i] = p.variable(iteratorVariable, names[i], typ)
		p.lex.next()
		p.punctuation(c, tokComma)
	}
	step := p.body(c, noType, variables)
	if step.typ != start.typ {
		p.require(false, c, p.lex.pos, "a last operand of the start's type, "+p.typeName(start.typ), step)
	}
	p.punctuation(c, tokRParen)
	return p.result(c, start.typ, start.v, list.v, names[0], names[1], step.v)
}
