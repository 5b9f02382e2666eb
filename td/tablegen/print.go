package tablegen

import (
	"io"
	"strconv"
)

// WriteText writes the classes and defs exactly as llvm-tblgen prints them.
func (rs *Records) WriteText(w io.Writer) error {
	var err error
	flush := func(text []byte) []byte {
		if err == nil {
			_, err = w.Write(text)
		}
		return text[:0]
	}
	p := newPrinter(rs.store, flush)
	for _, part := range []struct {
		heading, keyword string
		records          []*Record
	}{{"Classes", "class ", rs.classes}, {"Defs", "def ", rs.defs}} {
		p.text = append(p.text, "------------- "+part.heading+" -----------------\n"...)
		for _, r := range part.records {
			p.text = append(p.text, part.keyword...)
			if p.record(r); err != nil {
				return err
			}
		}
	}
	flush(p.text)
	return err
}

const (
	printBuffer = 128 << 10
	longestKept = 512 // bytes of a line that a form remembers
)

// printer writes records.
type printer struct {
	*store
	text  []byte
	full  func([]byte) []byte // takes the text when there is much of it, and returns what is left
	forms map[*shape][]formLine
}

// formLine is a field of a shape, and its line in the last record of that shape. The next such record mostly
// has the same value.
type formLine struct {
	index int32
	value val
	text  []byte
}

func newPrinter(s *store, full func([]byte) []byte) *printer {
	return &printer{store: s, full: full, forms: map[*shape][]formLine{}}
}

// form returns the lines of a shape: first the fields that were declared with the keyword.
func (p *printer) form(s *shape) []formLine {
	lines, ok := p.forms[s]
	if !ok {
		lines = make([]formLine, 0, len(s.fields))
		for _, keyword := range [...]bool{true, false} {
			for i, f := range s.fields {
				if f.keyword == keyword {
					lines = append(lines, formLine{index: int32(i)})
				}
			}
		}
		p.forms[s] = lines
	}
	return lines
}

func (p *printer) spill() {
	if len(p.text) >= printBuffer {
		p.text = p.full(p.text)
	}
}

func (p *printer) record(r *Record) {
	p.heading(r)
	lines := p.form(r.shape)
	for i := range lines {
		line := &lines[i]
		v := r.values[line.index]
		if v == line.value {
			p.text = append(p.text, line.text...)
			continue
		}
		f, start := r.shape.fields[line.index], len(p.text)
		p.text = append(p.text, "  "...)
		if f.keyword {
			p.text = append(p.text, "field "...)
		}
		p.declaration(f.typ, f.name, v)
		p.text = append(p.text, ";\n"...)
		if len(p.text)-start <= longestKept {
			line.value, line.text = v, append(line.text[:0], p.text[start:]...)
		}
		p.spill()
	}
	p.text = append(p.text, "}\n"...)
	p.spill()
}

func (p *printer) heading(r *Record) {
	p.text = append(p.text, r.Name()...)
	if r.template != nil && len(r.template.parameters) > 0 {
		separator := "<"
		for _, parameter := range r.template.parameters {
			p.text, separator = append(p.text, separator...), ", "
			p.declaration(parameter.typ, parameter.name, parameter.fallback)
			p.spill()
		}
		p.text = append(p.text, '>')
	}
	p.text = append(p.text, " {"...)
	if len(r.lineage.ancestors) > 0 {
		p.text = append(p.text, "\t//"...)
		for _, c := range r.lineage.ancestors {
			p.text = append(append(p.text, ' '), c.template.name...)
			p.spill()
		}
	}
	p.text = append(p.text, '\n')
}

func (p *printer) declaration(typ typeID, name, v val) {
	if p.is(v, opCode) {
		p.text = append(p.text, "code"...)
	} else {
		p.text = p.appendType(p.text, typ)
	}
	p.text = append(append(append(p.text, ' '), p.store.text(name)...), " = "...)
	p.text = p.appendValue(p.text, v)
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

func (s *store) appendValue(out []byte, v val) []byte {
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

func (s *store) appendValues(out []byte, values []val) []byte {
	for i, v := range values {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = s.appendValue(out, v)
	}
	return out
}

func (s *store) appendPairs(out []byte, values []val) []byte {
	for i := 0; i < len(values); i += 2 {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = s.appendValue(append(s.appendValue(out, values[i]), ": "...), values[i+1])
	}
	return out
}

func (s *store) appendBits(out []byte, bits []val) []byte {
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

func (s *store) appendDag(out []byte, d dagParts) []byte {
	out = s.appendNamed(append(out, '('), d.operator, d.name)
	for i, arg := range d.args {
		if i > 0 {
			out = append(out, ',')
		}
		out = s.appendNamed(append(out, ' '), arg, d.names[i])
	}
	return append(out, ')')
}

func (s *store) appendNamed(out []byte, v, name val) []byte {
	if out = s.appendValue(out, v); name != none {
		out = append(append(out, ":$"...), s.text(name)...)
	}
	return out
}

func (s *store) appendOperator(out []byte, n *node, x []val) []byte {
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
