// Package tomlin reads the TOML of targets and mappings, and expands its templates.
//
// Every value keeps its position, down to the column inside a string. Faults end the work with diag.Fail.
//
// The parser is our own, for TOML 1.1, because an imported target is megabytes of TOML and no library gives positions.
// The tests hold it to github.com/BurntSushi/toml.
package tomlin

import (
	"strings"
	"unicode/utf8"

	"github.com/tblgen/tblgen/internal/diag"
)

// MaxFileSize limits the bytes of one file.
const MaxFileSize = 8 << 20

// maxNesting limits how deep arrays and inline tables go, and how many parts a dotted key has.
const maxNesting = 16

// maxItems limits the keys and values of one file, since memory goes by those.
const maxItems = 250_000

// origin says how a table or an array came to be, and so what may still add to it.
type origin uint8

const (
	written origin = iota // out in full, as a value
	implied               // by the header of a table inside it
	headed                // by its own header
	dotted                // by a dotted key
)

// Parse returns the contents of a file.
func Parse(file *diag.File) *Value {
	p := parser{file: file, text: file.Text}
	if !utf8.ValidString(p.text) {
		for p.at = range p.text {
			if r, n := utf8.DecodeRuneInString(p.text[p.at:]); r == utf8.RuneError && n == 1 {
				p.fail("the byte %#02x is not UTF-8; save the file as UTF-8 text", p.text[p.at])
			}
		}
	}
	root := p.newValue(Table, headed, 0)
	for table := root; p.skipLines(); p.endLine() {
		if p.text[p.at] == '[' {
			table = p.header(root)
		} else {
			p.pair(table, 0)
		}
	}
	return root
}

type parser struct {
	file   *diag.File
	text   string
	at     int
	items  int
	path   []diag.Text // the parts of the last key
	values []Value     // not yet used
}

func (p *parser) fail(format string, args ...any) { diag.Fail(p.file.At(p.at), format, args...) }

// expected fails at the next character.
func (p *parser) expected(what string) {
	switch rest := p.text[p.at:]; {
	case rest == "":
		p.at = len(strings.TrimRight(p.text, " \t\r\n"))
		p.fail("expected %s, but the file ends", what)
	case p.newline() > 0:
		p.fail("expected %s, but the line ends", what)
	}
	p.fail("expected %s, not %q", what, diag.Char(p.text, p.at))
}

func (p *parser) newValue(kind Kind, from origin, at int) *Value {
	if len(p.values) == 0 {
		p.values = make([]Value, min(128, 4+(len(p.text)-p.at)/16))
	}
	v := &p.values[0]
	p.values = p.values[1:]
	v.Kind, v.origin, v.Pos = kind, from, diag.Pos{File: p.file, Offset: at}
	return v
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

// eat passes a mark that starts a key or a value, if it is next.
func (p *parser) eat(mark byte) bool {
	if p.peek() != mark {
		return false
	}
	if p.items++; p.items > maxItems {
		p.fail("a file can have at most %d keys and values; split it and use include", maxItems)
	}
	p.at++
	return true
}

// newline returns the length of the line end that is next, or 0.
func (p *parser) newline() int {
	if p.peek() == '\n' {
		return 1
	} else if strings.HasPrefix(p.text[p.at:], "\r\n") {
		return 2
	}
	return 0
}

func (p *parser) skipBlanks() {
	for c := p.peek(); c == ' ' || c == '\t'; c = p.peek() {
		p.at++
	}
}

// skipComment passes blanks, and a comment up to its line end.
func (p *parser) skipComment() {
	if p.skipBlanks(); p.peek() != '#' {
		return
	}
	for ; p.at < len(p.text); p.at++ {
		if !isControl(p.text[p.at]) {
			continue
		} else if p.newline() == 0 {
			p.fail("a comment cannot hold the control character %q", p.text[p.at])
		}
		return
	}
}

// skipLines passes blanks, comments and line ends, and reports whether anything follows.
func (p *parser) skipLines() bool {
	for p.skipComment(); p.newline() > 0; p.skipComment() {
		p.at += p.newline()
	}
	return p.at < len(p.text)
}

func (p *parser) endLine() {
	if p.skipComment(); p.at < len(p.text) && p.newline() == 0 {
		p.expected("the end of the line")
	}
}

func (p *parser) checkDepth(depth int) {
	if depth >= maxNesting {
		p.fail("tables, arrays and dotted keys can be nested at most %d deep", maxNesting)
	}
}

// key reads a key. It returns the parts before the last, which hold until the next call, and the last.
func (p *parser) key() (path []diag.Text, last diag.Text) {
	for p.path = p.path[:0]; ; p.path = append(p.path, last) {
		p.skipBlanks()
		start := p.at
		if c := p.peek(); c == '"' || c == '\'' {
			last = p.quoted(false)
		} else {
			for ; IsWordByte(c) || c == '-'; c = p.peek() {
				p.at++
			}
			if p.at == start {
				p.expected("a key")
			}
			last = diag.Text{Value: p.text[start:p.at], Pos: diag.Pos{File: p.file, Offset: start}}
		}
		if p.skipBlanks(); p.peek() != '.' {
			return p.path, last
		}
		p.checkDepth(len(p.path) + 1)
		p.eat('.')
	}
}

func redefined(key diag.Text, old *Value) {
	diag.Fail(key.Pos, "the key %q is already defined, at line %d", key.Value, old.Pos.Line())
}

// descend returns the table at a path, making it if need be. The path is that of a header, or of a dotted key.
func (p *parser) descend(table *Value, path []diag.Text, by origin) *Value {
	for _, key := range path {
		next := table.Get(key.Value)
		switch {
		case next == nil:
			next = p.newValue(Table, by, key.Pos.Offset)
			table.Put(key, next)
		case next.Kind == Array && next.origin == headed && by == implied:
			next = next.Items[len(next.Items)-1]
		case next.Kind != Table:
			diag.Fail(key.Pos, "the key %q already has a value that is no table", key.Value)
		case next.origin == written:
			diag.Fail(key.Pos, "%q is written out in braces at line %d, so nothing can add to it", key.Value, next.Pos.Line())
		case by == dotted && next.origin == headed:
			diag.Fail(key.Pos, "%q has its own header at line %d; put this key under that", key.Value, next.Pos.Line())
		case by == dotted:
			next.origin = dotted
		}
		table = next
	}
	return table
}

// header reads [name] or [[name]], and returns the table that it starts.
func (p *parser) header(root *Value) *Value {
	start := p.at
	p.eat('[')
	closer := "]"
	if p.eat('[') {
		closer = "]]"
	}
	path, last := p.key()
	if !strings.HasPrefix(p.text[p.at:], closer) {
		p.expected(`"` + closer + `"`)
	}
	p.at += len(closer)
	parent := p.descend(root, path, implied)
	old := parent.Get(last.Value)
	if closer == "]" {
		if old != nil && old.origin != implied {
			redefined(last, old)
		}
		table := p.descend(parent, []diag.Text{last}, implied)
		table.origin = headed
		return table
	}
	if old == nil {
		old = p.newValue(Array, headed, last.Pos.Offset)
		parent.Put(last, old)
	} else if old.Kind != Array || old.origin != headed {
		redefined(last, old)
	}
	table := p.newValue(Table, headed, start)
	if n := len(old.Items); n > 0 { // records of one kind have about as many keys
		table.Entries = make([]Entry, 0, min(16, len(old.Items[n-1].Entries)+1))
	}
	old.Items = append(old.Items, table)
	return table
}

func (p *parser) pair(table *Value, depth int) {
	path, last := p.key()
	if !p.eat('=') {
		p.expected(`"=" after the key`)
	}
	parent := p.descend(table, path, dotted)
	if old := parent.Get(last.Value); old != nil {
		redefined(last, old)
	}
	p.skipBlanks()
	parent.Put(last, p.value(depth))
}

func (p *parser) value(depth int) *Value {
	v := p.newValue(Other, written, p.at)
	switch p.peek() {
	case '"', '\'':
		v.Kind, v.Text = String, p.quoted(true)
	case '[':
		p.checkDepth(depth)
		p.eat('[')
		for v.Kind = Array; p.more(']', len(v.Items) > 0); {
			v.Items = append(v.Items, p.value(depth+1))
		}
	case '{':
		p.checkDepth(depth)
		p.at++
		for v.Kind = Table; p.more('}', len(v.Entries) > 0); {
			p.pair(v, depth+1)
		}
	default:
		p.scalar(v)
	}
	return v
}

// more passes to the next item of an array or an inline table and reports true, or passes its end.
func (p *parser) more(closer byte, afterItem bool) bool {
	if p.skipLines(); afterItem && p.peek() != closer {
		if !p.eat(',') {
			p.expected(`"," or "` + string(closer) + `"`)
		}
		p.skipLines()
	}
	if p.peek() != closer {
		return true
	}
	p.at++
	return false
}
