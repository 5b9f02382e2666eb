package mirtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/textform"
)

// Header is what a function's document says of it before its body is read.
type Header struct {
	Name     string
	Failed   bool   // LLVM gave up on it (failedISel)
	Selected bool   // it has no generic instructions
	CPU      string // its target-cpu attribute
	Features string // its target-features attribute
}

// Editor reads one function of a File and writes it back after it has been changed. The zero Editor is
// ready to use. It reuses its arrays, and belongs to one goroutine.
type Editor struct {
	scanner
	file       *File
	start, end int // of the document
	fields     []field
	closed     bool // the document ends in "..."
	header     Header

	f         *mir.Function
	regs      numbering
	blocks    numbering
	named     map[string]mir.Reg
	preferred map[mir.Reg]string
	unknown   map[string]mir.Opcode
	blockRefs []int           // by BlockID, where it was first named, or -1 once it is defined
	tables    []mir.JumpTable // as they were read
	verifier  mir.Verifier
}

// field is a top-level key of a document, with the lines that belong to it.
type field struct {
	key               string
	start, value, end int
}

// Open starts on the i'th function of a file.
func (e *Editor) Open(file *File, i int) (Header, error) {
	e.file, e.src, e.start, e.end = file, file.src, file.starts[i], file.starts[i+1]
	if err := diag.Catch(e.readFields); err != nil {
		return Header{}, err
	}
	return e.header, nil
}

func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

func (e *Editor) readFields() {
	text := e.src.Text[:e.end]
	e.fields, e.closed = e.fields[:0], false
	for at := e.start; at < len(text); {
		end := lineEnd(text, at)
		line, next := text[at:end], min(end+1, len(text))
		first := span(line, 0, isBlank)
		switch {
		case first == len(line) || line[first] == '#' || at == e.start && strings.HasPrefix(line, "---"):
		case strings.HasPrefix(line, "..."):
			e.closed = true
		case e.closed:
			e.failf(at, `expected "---" to start the next function`)
		case (first > 0 || line[0] == '-' || line[0] == ']') && len(e.fields) > 0:
			e.fields[len(e.fields)-1].end = next
		default:
			n := span(line, 0, isWord)
			colon := span(line, n, isBlank)
			if n == 0 || colon == len(line) || line[colon] != ':' {
				e.failf(at+first, `expected a key such as "name:" at the start of the line`)
			}
			const mostKeys = 256
			if e.field(line[:n]) != nil || len(e.fields) == mostKeys {
				e.failf(at, "the key %q stands twice, or the function has over %d keys", line[:n], mostKeys)
			}
			e.fields = append(e.fields, field{line[:n], at, at + colon + 1, next})
		}
		at = next
	}
	// llc closes every document.
	if !e.closed && e.end == len(e.src.Text) && (e.inFull() || e.field("body") == nil) {
		e.failf(e.end-1, `the file ends before the "..." that closes this function; is it cut short?`)
	}
	if e.field("name") == nil {
		e.failf(e.start, `this function has no "name:"`)
	}
	name, m := e.scalar("name"), &e.file.module
	e.header = Header{name, e.flag("failedISel"), e.flag("selected"), m.attribute(name, `"target-cpu"=`), m.attribute(name, `"target-features"=`)}
}

// inFull reports whether llc wrote the document, and left nothing out. Only it writes both of these keys.
func (e *Editor) inFull() bool {
	return e.field("exposesReturnsTwice") != nil && e.field("isSSA") != nil
}

func (e *Editor) field(key string) *field {
	if i := slices.IndexFunc(e.fields, func(f field) bool { return f.key == key }); i >= 0 {
		return &e.fields[i]
	}
	return nil
}

func (e *Editor) scalar(key string) string {
	f := e.field(key)
	if f == nil {
		return ""
	}
	text := strings.TrimSpace(e.src.Text[f.value:f.end])
	if text != "" && (text[0] == '\'' || text[0] == '"') {
		return unquote(text[:strings.LastIndexByte(text, text[0])+1])
	}
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}

func unquote(text string) string {
	if len(text) < 2 || text[0] != '\'' && text[0] != '"' {
		return text
	}
	if text[0] == '\'' {
		return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	}
	if s, err := strconv.Unquote(text); err == nil {
		return s
	}
	return text[1 : len(text)-1]
}

func (e *Editor) flag(key string) bool {
	switch e.scalar(key) {
	case "true", "True", "TRUE":
		return true
	case "", "false", "False", "FALSE":
		return false
	}
	e.failf(span(e.src.Text, e.field(key).value, isBlank), "%s must be true or false", key)
	return false
}

// entry is one mapping in a YAML list, reduced to the keys that matter here.
type entry struct {
	id                     int
	class, preferred, vreg string
	at                     int
}

// plainRegister is how llc ends the entry of a register about which there is nothing to say.
const plainRegister = ", class: _, preferred-register: '', flags: [  ] }\n"

// entries visits the mappings in the list under a key, in flow or block style.
func (e *Editor) entries(key string, visit func(entry)) {
	f := e.field(key)
	if f == nil {
		return
	}
	e.text, e.at = e.src.Text[:f.end], f.value
	cur := entry{at: -1}
	flush := func() {
		if cur.at >= 0 {
			visit(cur)
		}
		cur = entry{at: -1}
	}
	for e.at < f.end {
		c := e.text[e.at]
		switch {
		case c == '-' || c == '{':
			flush()
			const opening = "- { id: "
			if rest := e.text[e.at:]; strings.HasPrefix(rest, opening) {
				if n := span(rest, len(opening), isDigit); n < len(opening)+9 && strings.HasPrefix(rest[n:], plainRegister) {
					e.at += n + len(plainRegister) - 1
				}
			}
			e.at++
		case c == '#':
			e.at = lineEnd(e.text, e.at)
		case c == '\'' || c == '"':
			e.quoted()
		case charClass[c]&isWord == 0:
			e.at++
		default:
			at := e.at
			if key := e.run(isWord); e.eat(':') {
				e.entryValue(key, at, &cur)
			}
		}
	}
	flush()
}

const maxNumber = 1 << 30

func (e *Editor) entryValue(key string, at int, cur *entry) {
	if cur.at < 0 {
		cur.at = at
	}
	if key == "id" {
		cur.id = e.number(maxNumber)
		return
	}
	c, start := e.peek(), e.at
	if c == '\'' || c == '"' {
		e.quoted()
	} else if n := strings.IndexAny(e.text[e.at:], ",}\n#"); n >= 0 {
		e.at += n
	} else {
		e.at = len(e.text)
	}
	switch value := unquote(strings.TrimSpace(e.text[start:e.at])); key {
	case "class":
		cur.class, cur.at = value, start
	case "preferred-register":
		cur.preferred = value
	case "virtual-reg":
		cur.vreg = value
	}
}

// Read reads the open function into f, for the given machine, and verifies it. The features of f are
// those of its attributes; a CPU or feature that the machine does not know has no effect.
func (e *Editor) Read(m *mir.Machine, f *mir.Function) error {
	f.Reset(m, e.header.Name)
	e.f = f
	if e.header.CPU != "" {
		if features, err := m.CPU(e.header.CPU); err == nil {
			f.Features = features
		}
	}
	_ = m.Apply(&f.Features, e.header.Features) // LLVM has many features that no rule asks about
	if err := diag.Catch(e.readFunction); err != nil {
		return err
	}
	return e.file.Locate(e.verifier.Verify(f))
}

func (e *Editor) readFunction() {
	f := e.f
	limit := (e.end-e.start)/4 + 1024
	e.regs.reset(limit)
	e.blocks.reset(limit)
	clear(e.named)
	clear(e.preferred)
	clear(e.unknown)
	e.blockRefs = append(e.blockRefs[:0], -1)
	f.Mapped = e.flag("regBankSelected")
	e.entries("stack", func(en entry) { textform.Of(f).NextStack = max(textform.Of(f).NextStack, en.id+1) })
	e.entries("constants", func(en entry) { textform.Of(f).NextPool = max(textform.Of(f).NextPool, en.id+1) })
	e.entries("registers", func(en entry) {
		r := e.numbered(en.id)
		e.place(r, en.class, en.at)
		if strings.HasPrefix(en.preferred, "$") {
			if e.preferred == nil {
				e.preferred = map[mir.Reg]string{}
			}
			e.preferred[r] = en.preferred
		}
	})
	e.tables = e.tables[:0]
	if body := e.field("body"); body != nil {
		e.readBody(body)
	}
	e.entries("liveins", func(en entry) {
		if n, err := strconv.Atoi(strings.TrimPrefix(en.vreg, "%")); err == nil && n >= 0 && e.regs.get(n) != 0 {
			f.Regs[e.regs.get(n)].Uses++ // the field is written back, so the register must stay
		}
	})
}
