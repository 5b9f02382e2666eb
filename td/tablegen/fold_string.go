package tablegen

import (
	"strconv"
	"strings"
)

// foldString evaluates the operators whose first operand is a string.
func (e *evaluator) foldString(at site, op opcode, x []val) val {
	if !x[0].concrete() || !e.isString(x[0]) {
		return none
	}
	text, code := e.text(x[0]), e.is(x[0], opCode)
	switch {
	case op == opStrConcat && e.isString(x[1]):
		joined := append(append(e.bytes[:0], text...), e.text(x[1])...)
		return e.codeIf(code || e.is(x[1], opCode), e.builtString(joined))
	case op == opToLower:
		return e.shiftLetters(text, 'A', 'a')
	case op == opToUpper:
		return e.shiftLetters(text, 'a', 'A')
	case op == opMatch && e.isString(x[1]):
		return bitValue(e.matches(at, x[0], x[1]))
	case op == opSubstr && e.is(x[1], opInt) && e.is(x[2], opInt):
		text = text[e.start(at, op, text, x[1]):]
		length := e.integer(x[2])
		if length < 0 {
			e.failIn(at.record, "the length of a !substr cannot be %d", length)
		}
		return e.codeIf(code, e.stringValue(text[:min(length, int64(len(text)))]))
	case op == opFind && e.isString(x[1]) && e.is(x[2], opInt):
		start := e.start(at, op, text, x[2])
		e.work(len(text) >> 4)
		if i := strings.Index(text[start:], e.text(x[1])); i >= 0 {
			return e.intValue(start + int64(i))
		}
		return e.intValue(-1)
	}
	return none
}

func (e *evaluator) start(at site, op opcode, text string, position val) int64 {
	i := e.integer(position)
	if i < 0 || i > int64(len(text)) {
		e.failIn(at.record, "%v cannot start at %d in a string of %d bytes", op, i, len(text))
	}
	return i
}

// shiftLetters changes the case of ASCII letters only.
func (e *evaluator) shiftLetters(text string, from, to byte) val {
	e.work(len(text) >> 2)
	shifted := append(e.bytes[:0], text...)
	for i, c := range shifted {
		if c-from < 26 {
			shifted[i] = c - from + to
		}
	}
	return e.builtString(shifted)
}

func (e *evaluator) foldInterleave(list, separator val) val {
	if !e.is(list, opList) || !e.isString(separator) {
		return none
	}
	ofStrings := e.element(e.typeOf(list)) == stringType
	text, code := e.bytes[:0], false
	e.work(len(e.operands(list)))
	for i, element := range e.operands(list) {
		if i > 0 {
			text = append(text, e.text(separator)...)
			code = code || e.is(element, opCode) // llvm-tblgen ignores the first
		}
		if number, ok := e.number(element); ok && !ofStrings {
			text = strconv.AppendInt(text, number, 10)
		} else if ofStrings && e.isString(element) {
			text = append(text, e.text(element)...)
		} else {
			e.work(len(text) >> 4)
			return none
		}
		e.roomForText(int64(len(text)))
	}
	return e.codeIf(code, e.builtString(text))
}

func (e *evaluator) foldSubst(at site, typ typeID, old, replacement, subject val) val {
	all := func(op opcode) bool { return e.is(old, op) && e.is(replacement, op) && e.is(subject, op) }
	switch {
	case all(opDef):
		if subject == old {
			return replacement
		}
		return subject
	case all(opVar):
		name := e.node(subject).arg[0]
		if name == e.node(old).arg[0] {
			name = e.node(replacement).arg[0]
		}
		return e.variable(fieldVariable, name, typ)
	case e.isString(old) && e.isString(replacement) && e.isString(subject):
		from, to, rest := e.text(old), e.text(replacement), e.text(subject)
		if from == "" {
			e.failIn(at.record, "!subst cannot replace the empty string")
		}
		e.work(len(rest) >> 2)
		text := e.bytes[:0]
		for {
			before, after, found := strings.Cut(rest, from)
			if text = append(text, before...); !found {
				return e.builtString(text)
			}
			text, rest = append(text, to...), after
			e.roomForText(int64(len(text)))
		}
	}
	return none
}
