package tablegen

import (
	"io"
	"math"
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
	longestKept = 4096 // the weight of a line that a form remembers
)

// printer writes records.
type printer struct {
	speller
	text  []byte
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
	return &printer{speller: speller{s, printBuffer, full}, forms: map[*shape][]formLine{}}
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
		if f := r.shape.fields[line.index]; p.node(v).weight+p.node(f.name).weight > longestKept {
			p.text = p.appendField(p.text, f, v)
		} else {
			whole := speller{store: p.store, limit: math.MaxInt}
			line.value, line.text = v, whole.appendField(line.text[:0], f, v)
			p.text = append(p.text, line.text...)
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
			p.text = p.appendDeclaration(p.text, parameter.typ, parameter.name, parameter.fallback)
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

func (s *speller) appendField(out []byte, f field, v val) []byte {
	if out = append(out, "  "...); f.keyword {
		out = append(out, "field "...)
	}
	return append(s.appendDeclaration(out, f.typ, f.name, v), ";\n"...)
}

func (s *speller) appendDeclaration(out []byte, typ typeID, name, v val) []byte {
	if s.is(v, opCode) {
		out = append(out, "code"...)
	} else {
		out = s.appendType(out, typ)
	}
	if v == lost {
		return enclose(out, " ", s.text(name), "")
	}
	return s.appendValue(enclose(out, " ", s.text(name), " = "), v)
}
