package cxx

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/mapping"
)

// brief returns an expression for a message.
func brief(e *expr) string {
	const longest = 60
	text := []rune(strings.Join(strings.Fields(e.source.Value), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

func (r *runner) evaluate(e *expr) value {
	r.step()
	if v := r.mapped(e); v != nil {
		return v
	}
	var v value
	switch e.kind {
	case exprLiteral:
		v = literal(e.word)
	case exprName:
		v = r.name(e)
	case exprUnary:
		v = r.unary(e.word, r.evaluate(e.args[0]))
	case exprBinary:
		v = r.binary(e)
	case exprChoice:
		v = r.choice(e)
	case exprCast:
		v = r.convert(e.word, r.evaluate(e.args[0]))
	case exprMember:
		v = r.member(e, nil)
	case exprCall:
		v = r.call(e)
	case exprIndex:
	}
	if v == nil {
		refuse("%s is not understood", brief(e))
	}
	return v
}

// mapped returns what the author or a default says of an expression, by its text or by the name of what it calls.
func (r *runner) mapped(e *expr) value {
	if e.kind == exprLiteral || e.kind == exprName && r.lookup(e.word) != nil {
		return nil
	}
	text := mapping.AccessorKey(e.source.Value)
	if v := r.target.accessors[text]; v != nil {
		return v
	}
	if e.kind == exprBinary && e.word == "!=" {
		if v, ok := r.target.accessors[strings.Replace(text, "!=", "==", 1)].(boolean); ok && strings.Count(text, "!=") == 1 {
			return boolean{not(v.term)}
		}
	}
	if e.kind == exprCall {
		e = e.args[0]
	}
	if e.kind == exprName || e.kind == exprMember {
		return r.target.accessors[e.word]
	}
	return nil
}

func (r *runner) name(e *expr) value {
	if v := r.lookup(e.word); v != nil && e.templates == nil {
		if v.value == nil {
			refuse("%s may be read before it is assigned", e.word)
		}
		return v.value
	}
	if limit, ok := limitMacros[e.word]; ok {
		return limit
	}
	if name, ok := strings.CutPrefix(e.word, "MVT::"); ok {
		if t, ok := typeNamed(name); ok {
			return t
		}
	}
	switch e.word {
	case "true", "false":
		return boolean{truth(e.word == "true")}
	case string(theDAG), string(theFunction):
		return object(e.word)
	case "Subtarget", "HST", "STI":
		return theSubtarget
	}
	if strings.Contains(e.word, "::") {
		return enumerator(e.word)
	}
	return unknown{e.word}
}

func (r *runner) unary(op string, v value) value {
	switch v := v.(type) {
	case unknown:
		if op != "!" {
			return v
		}
	case floatConstant:
		return map[string]value{"-": -v, "+": v}[op]
	case node, object:
		return map[string]value{"*": v}[op]
	case apInt:
		if x, ok := r.unary(op, integer{v.term, typeInt64}).(integer); ok {
			return apInt{signExtend(x.term, v.bits), v.bits}
		}
		return nil
	}
	if op == "!" {
		return boolean{not(r.condition(v))}
	}
	x, ok := asInteger(v)
	switch t := x.promoted(); {
	case !ok:
	case op == "-":
		return t.of(subtract(number(0), x.term))
	case op == "~":
		return t.of(bitNot(x.term))
	case op == "+":
		return t.of(x.term)
	}
	return nil
}

func (r *runner) choice(e *expr) value {
	c := r.condition(r.evaluate(e.args[0]))
	return r.either(c, r.evaluate(e.args[1]), r.evaluate(e.args[2])) // the type depends on both, even if c is constant
}

func (r *runner) binary(e *expr) value {
	op, x := e.word, r.evaluate(e.args[0])
	if op == "&&" || op == "||" {
		left := r.condition(x)
		if left == truth(op == "||") {
			return boolean{left}
		}
		return boolean{map[string]func(x, y *term) *term{"&&": and, "||": or}[op](left, r.condition(r.evaluate(e.args[1])))}
	}
	y := r.evaluate(e.args[1])
	if v := r.operate(op, x, y); v != nil {
		return v
	}
	if op == "==" || op == "!=" {
		c := r.same(x, y)
		if c == nil {
			c = r.same(y, x)
		}
		if c != nil && op == "!=" {
			c = not(c)
		}
		if c != nil {
			return boolean{c}
		}
	}
	u, hidden := x.(unknown)
	_, leveled := x.(*level)
	if _, named := y.(enumerator); (named && hidden || leveled) && isComparison(op) && !r.changeable(e) {
		// An enum's numbers are not known, so it is the whole test that can be mapped.
		whole := unknown{strings.Join(strings.Fields(e.source.Value), " ")}
		if op == "!=" && strings.Count(whole.key, op) == 1 {
			return boolean{not(unknown{strings.Replace(whole.key, op, "==", 1)}.condition())}
		}
		return whole
	} else if hidden {
		return u
	}
	for _, v := range []value{y, x} {
		switch v := v.(type) {
		case unknown:
			return v
		case enumerator:
			return unknown{string(v)}
		}
	}
	return nil
}

// operate applies an operator to numbers, or returns nil.
func (r *runner) operate(op string, x, y value) value {
	a, left := asInteger(x)
	b, right := asInteger(y)
	if left && right {
		return arithmetic(op, a, b)
	}
	switch x := x.(type) {
	case *level:
		return x.compare(op, y)
	case floatValue:
		if f, ok := y.(floatConstant); ok && isComparison(op) {
			return boolean{comparison("%s %s %s", r.Name, op, f.text())}
		}
	case apInt:
		if other, ok := y.(apInt); ok && other.bits == x.bits {
			b, right = integer{other.term, typeInt64}, true
		}
		if right && (op == "+" || op == "-" || op == "&" || op == "|" || op == "^") {
			return apInt{signExtend(wrapping[op](x.term, b.term), x.bits), x.bits}
		}
	}
	return nil
}

// same is "==" between what are not both numbers, or nil.
func (r *runner) same(x, y value) *term {
	switch x := x.(type) {
	case apInt:
		if other, ok := y.(apInt); ok && other.bits == x.bits {
			return equal(x.term, other.term)
		} else if n, ok := asInteger(y); ok {
			return equal(x.unsigned(), n.term)
		}
	case valueType:
		if other, ok := y.(valueType); ok {
			return x.equals(other)
		}
	case object:
		if name, ok := y.(enumerator); ok {
			return r.accessIs(x, string(name))
		}
	}
	return nil
}

func (r *runner) call(e *expr) value {
	callee := e.args[0]
	if callee.kind == exprMember {
		return r.member(callee, e)
	} else if callee.kind != exprName || r.lookup(callee.word) != nil {
		return nil
	}
	args, u := r.arguments(e)
	if v := r.library(callee, args); v != nil {
		return v
	} else if r.isLibrary(callee.word) {
		return u
	}
	return r.unknownCall(callee.word, e)
}

// arguments also returns the first that is unknown, or nil.
func (r *runner) arguments(call *expr) (args []value, first value) {
	if call == nil {
		return nil, nil
	}
	for _, a := range call.args[1:] {
		v := r.evaluate(a)
		if args = append(args, v); first == nil {
			switch v := v.(type) {
			case unknown:
				first = v
			case enumerator:
				first = unknown{string(v)}
			}
		}
	}
	return args, first
}

// member evaluates a field, or the call of a method.
func (r *runner) member(m, call *expr) value {
	receiver := r.evaluate(m.args[0])
	args, u := r.arguments(call)
	if v := r.method(receiver, m.word, args); v != nil {
		return v
	}
	if receiver == theDAG && u != nil && strings.HasSuffix(m.word, "Constant") {
		return u
	}
	if hidden, ok := receiver.(unknown); ok && r.startsAtVariable(m) {
		return hidden
	}
	if call == nil {
		return unknown{m.word}
	}
	return r.unknownCall(m.word, call)
}

// startsAtVariable tells a chain such as N->getOperand(0).hasOneUse(), where the first call that is not known says most, from one
// such as MF->getFunction().hasMinSize(), where the last does.
func (r *runner) startsAtVariable(e *expr) bool {
	if e.kind == exprCall && e.args[0].kind == exprName && len(e.args) > 1 {
		return r.startsAtVariable(e.args[1])
	} else if e.kind == exprCall || e.kind == exprMember {
		return r.startsAtVariable(e.args[0])
	}
	return e.kind == exprName && r.lookup(e.word) != nil
}

// unknownCall refuses a call that could change a variable through a reference.
func (r *runner) unknownCall(name string, call *expr) value {
	if slices.ContainsFunc(call.args, r.changeable) {
		refuse("nothing is known of %s", name)
	}
	return unknown{name}
}
