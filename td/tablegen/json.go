package tablegen

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	instancesKey = "!instanceof"
	versionKey   = "!tablegen_json_version"
)

// WriteJSON writes the defs exactly as llvm-tblgen --dump-json does: one line, with the keys of each object sorted.
func (rs *Records) WriteJSON(w io.Writer) error {
	j := &jsonWriter{store: rs.store, w: w, forms: map[*shape]*jsonForm{}}
	j.raw("{")
	for i, m := range rs.jsonMembers() {
		j.comma(i)
		j.quoted(m.key)
		j.raw(":")
		switch {
		case m.def != nil:
			j.def(m.def)
		case m.key == instancesKey:
			j.instances(rs)
		default:
			j.raw("1")
		}
		if j.err != nil {
			return j.err
		}
	}
	j.raw("}\n")
	j.flush()
	return j.err
}

// jsonMember is a member of the outer object: a def, or one of the two that have fixed keys.
type jsonMember struct {
	key string
	def *Record
}

// jsonMembers returns the members in order. A def can be named like a fixed key, or like another def once bad
// UTF-8 is mended; the one that llvm-tblgen stores last then stays.
func (rs *Records) jsonMembers() []jsonMember {
	members := append(make([]jsonMember, 0, len(rs.defs)+2), jsonMember{key: versionKey})
	for _, r := range rs.defs {
		members = append(members, jsonMember{mendUTF8(r.Name()), r})
	}
	members = append(members, jsonMember{key: instancesKey})
	slices.SortStableFunc(members, func(a, b jsonMember) int { return strings.Compare(a.key, b.key) })
	kept := members[:0]
	for i, m := range members {
		if i+1 == len(members) || members[i+1].key != m.key {
			kept = append(kept, m)
		}
	}
	return kept
}

type jsonWriter struct {
	*store
	w       io.Writer
	err     error
	out     []byte
	flushes int
	printed []byte // a value in TableGen's syntax
	forms   map[*shape]*jsonForm
}

// jsonForm is what the defs of one shape have in common.
type jsonForm struct {
	keywordFields []string
	members       []formLine // by name
}

func (j *jsonWriter) flush() {
	if j.err == nil {
		_, j.err = j.w.Write(j.out)
	}
	j.out = j.out[:0]
	j.flushes++
}

func (j *jsonWriter) raw(text string) { j.out = append(j.out, text...) }

// comma comes before the i'th item of anything.
func (j *jsonWriter) comma(i int) {
	if len(j.out) >= printBuffer {
		j.flush()
	}
	if i > 0 {
		j.out = append(j.out, ',')
	}
}

func (j *jsonWriter) quoted(text string) {
	j.out = append(appendEscaped(append(j.out, '"'), text), '"')
}

func (j *jsonWriter) instances(rs *Records) {
	derived := make(map[*Record][]*Record, len(rs.classes))
	for _, r := range rs.defs {
		for _, c := range r.lineage.ancestors {
			derived[c] = append(derived[c], r)
		}
	}
	j.raw("{")
	for i, c := range rs.classes {
		j.comma(i)
		j.quoted(c.Name())
		j.raw(":")
		j.names(derived[c])
	}
	j.raw("}")
}

func (j *jsonWriter) names(records []*Record) {
	j.raw("[")
	for i, r := range records {
		j.comma(i)
		j.quoted(r.Name())
	}
	j.raw("]")
}

func (j *jsonWriter) form(s *shape) *jsonForm {
	form := j.forms[s]
	if form == nil {
		form = &jsonForm{members: make([]formLine, len(s.fields))}
		for i, f := range s.fields {
			if form.members[i].index = int32(i); f.keyword {
				form.keywordFields = append(form.keywordFields, j.text(f.name))
			}
		}
		slices.SortFunc(form.members, func(a, b formLine) int {
			return strings.Compare(j.text(s.fields[a.index].name), j.text(s.fields[b.index].name))
		})
		j.forms[s] = form
	}
	return form
}

func (j *jsonWriter) def(r *Record) {
	form := j.form(r.shape)
	j.raw(`{"!anonymous":`)
	j.raw(strconv.FormatBool(r.anonymous))
	j.raw(`,"!fields":[`)
	for i, name := range form.keywordFields {
		j.comma(i)
		j.quoted(name)
	}
	j.raw(`],"!locs":[`)
	for i, at := range r.places() {
		j.comma(i)
		p := j.src.at(at)
		j.out = appendEscaped(append(j.out, '"'), filepath.Base(p.File.Name))
		j.out = append(strconv.AppendInt(append(j.out, ':'), int64(p.Line()), 10), '"')
	}
	j.raw(`],"!name":`)
	j.quoted(r.Name())
	j.raw(`,"!superclasses":`)
	j.names(r.lineage.ancestors)
	for i := range form.members {
		j.comma(1)
		j.field(r, &form.members[i])
	}
	j.raw("}")
}

func (j *jsonWriter) field(r *Record, member *formLine) {
	v := r.values[member.index]
	if v == member.value {
		j.out = append(j.out, member.text...)
		return
	}
	start, flushes := len(j.out), j.flushes
	j.quoted(j.text(r.shape.fields[member.index].name))
	j.raw(":")
	j.value(v)
	if j.flushes == flushes && len(j.out)-start <= longestKept {
		member.value, member.text = v, append(member.text[:0], j.out[start:]...)
	}
}

func (j *jsonWriter) value(v val) {
	if j.err != nil {
		return
	}
	switch j.node(v).op {
	case opUnset:
		j.raw("null")
	case opBit, opInt:
		j.out = j.appendValue(j.out, v)
	case opString, opCode:
		j.quoted(j.text(v))
	case opBits, opList:
		j.raw("[")
		for i, element := range j.operands(v) {
			j.comma(i)
			j.value(element)
		}
		j.raw("]")
	case opDef:
		j.raw(`{"def":`)
		j.quoted(j.record(v).Name())
		j.raw(`,"kind":"def"`)
		j.printable(v)
		j.raw("}")
	case opDag:
		j.dagObject(v)
	default:
		j.unresolved(v)
	}
}

func (j *jsonWriter) printable(v val) {
	if j.err != nil {
		return
	}
	j.printed = j.appendValue(j.printed[:0], v)
	j.raw(`,"printable":`)
	j.quoted(string(j.printed))
}

func (j *jsonWriter) dagObject(v val) {
	d := j.dag(v)
	j.raw(`{"args":[`)
	for i, arg := range d.args {
		j.comma(i)
		j.raw("[")
		j.value(arg)
		if j.comma(1); d.names[i] == none {
			j.raw("null")
		} else {
			j.quoted(j.text(d.names[i]))
		}
		j.raw("]")
	}
	j.raw(`],"kind":"dag"`)
	if d.name != none {
		j.raw(`,"name":`)
		j.quoted(j.text(d.name))
	}
	j.raw(`,"operator":`)
	j.value(d.operator)
	j.printable(v)
	j.raw("}")
}

func (j *jsonWriter) unresolved(v val) {
	name, bit, isVariable := Value{j.store, v}.Variable()
	switch {
	case !isVariable:
		j.raw(`{"kind":"complex"`)
	case bit < 0:
		j.raw(`{"kind":"var"`)
	default:
		j.raw(`{"index":` + strconv.Itoa(bit) + `,"kind":"varbit"`)
	}
	if j.printable(v); isVariable {
		j.raw(`,"var":`)
		j.quoted(name)
	}
	j.raw("}")
}

// appendEscaped appends the inside of a JSON string. encoding/json would escape more, and mend UTF-8 otherwise.
func appendEscaped(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	text = mendUTF8(text)
	from := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, from = append(out, text[from:i]...), i+1
		if k := strings.IndexByte("\"\\\t\n\r", c); k >= 0 {
			out = append(out, '\\', `"\tnr`[k])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(out, text[from:]...)
}

// mendUTF8 puts one U+FFFD for each bad byte, and one for all of a character that is cut short, as Unicode advises.
func mendUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var mended []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			for size < len(text) && !utf8.FullRuneInString(text[:size+1]) {
				size++
			}
		}
		mended, text = utf8.AppendRune(mended, r), text[size:]
	}
	return string(mended)
}
