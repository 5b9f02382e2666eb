package tablegen

import (
	"math"
	"strconv"
)

// speller prints values. As their parts are shared, a small value can be huge in print: AMDGPU has one of
// 72 MB. So whenever the text reaches the limit, full takes it and returns what is left, and if there is no
// full, the rest of the value is passed over.
type speller struct {
	*store
	limit int
	full  func([]byte) []byte
}

// appendValue appends the whole of a value.
func (s *store) appendValue(out []byte, v val) []byte {
	return (&speller{store: s, limit: math.MaxInt}).appendValue(out, v)
}

// unquoted returns the text of a string, and any other value as it is printed.
func (s *store) unquoted(v val) string {
	if s.isString(v) {
		return s.text(v)
	}
	return string(s.appendValue(nil, v))
}

func enclose(out []byte, before, text, after string) []byte {
	return append(append(append(out, before...), text...), after...)
}

func (s *speller) appendValue(out []byte, v val) []byte {
	if len(out) >= s.limit {
		if s.full == nil {
			return out
		}
		out = s.full(out)
	}
	n := s.node(v)
	x := s.operandsOf(n)
	switch n.op {
	case opUnset:
		return append(out, '?')
	case opBit:
		return append(out, '0'+byte(n.arg[0]))
	case opInt:
		return strconv.AppendInt(out, s.integer(v), 10)
	case opString:
		return enclose(out, `"`, s.text(v), `"`)
	case opCode:
		return enclose(out, "[{", s.text(v), "}]")
	case opDef:
		return append(out, s.record(v).Name()...)
	case opVar:
		return append(out, s.text(n.arg[0])...)
	case opAnonymous:
		return strconv.AppendUint(append(out, "anonymous_"...), uint64(n.arg[0]), 10)
	case opBits:
		return s.appendBits(out, x)
	case opList:
		return append(s.appendValues(append(out, '['), x), ']')
	case opDag:
		return s.appendDag(out, s.dag(v))
	case opBitOf:
		return append(s.appendValue(append(s.appendValue(out, x[0]), '{'), x[1]), '}')
	case opField:
		return append(append(s.appendValue(out, x[0]), '.'), s.text(x[1])...)
	case opElement, opSlice:
		return append(s.appendValue(append(s.appendValue(out, x[0]), '['), x[1]), ']')
	case opInterval:
		return s.appendValue(append(s.appendValue(out, x[0]), "..."...), x[1])
	case opInstance:
		return append(s.appendPairs(append(s.appendType(out, n.typ), '<'), x[1:]), '>')
	}
	return s.appendOperator(out, n, x)
}

func (s *speller) appendValues(out []byte, values []val) []byte {
	for i, v := range values {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = s.appendValue(out, v)
	}
	return out
}

func (s *speller) appendPairs(out []byte, values []val) []byte {
	for i := 0; i < len(values); i += 2 {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = s.appendValue(append(s.appendValue(out, values[i]), ": "...), values[i+1])
	}
	return out
}

func (s *speller) appendBits(out []byte, bits []val) []byte {
	out = append(out, "{ "...)
	for i := len(bits) - 1; i >= 0; i-- {
		switch bits[i] {
		case bit0:
			out = append(out, '0')
		case bit1:
			out = append(out, '1')
		default:
			out = s.appendValue(out, bits[i])
		}
		if i > 0 {
			out = append(out, ", "...)
		}
	}
	return append(out, " }"...)
}

func (s *speller) appendDag(out []byte, d dagParts) []byte {
	out = s.appendNamed(append(out, '('), d.operator, d.name)
	for i, arg := range d.args {
		if i > 0 {
			out = append(out, ',')
		}
		out = s.appendNamed(append(out, ' '), arg, d.names[i])
	}
	return append(out, ')')
}

func (s *speller) appendNamed(out []byte, v, name val) []byte {
	if out = s.appendValue(out, v); name != none {
		out = append(append(out, ":$"...), s.text(name)...)
	}
	return out
}

func (s *speller) appendOperator(out []byte, n *node, x []val) []byte {
	out = append(append(out, '!'), operatorNames[n.op]...)
	switch n.op {
	case opCast, opGetDagArg:
		out = append(s.appendType(append(out, '<'), n.typ), '>')
	case opIsA, opExists, opInstances:
		out, x = append(s.appendType(append(out, '<'), s.typeOf(x[0])), '>'), x[1:]
	}
	out = append(out, '(')
	switch n.op {
	case opCond:
		return append(s.appendPairs(out, x), ')')
	case opForeach, opFilter:
		out, x = enclose(out, "", s.text(x[0]), ", "), x[1:]
	case opFoldl:
		out = enclose(s.appendValues(out, x[:2]), ", ", s.text(x[2]), ", ")
		out, x = enclose(out, "", s.text(x[3]), ", "), x[4:]
	}
	return append(s.appendValues(out, x), ')')
}
