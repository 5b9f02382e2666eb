// Package tomlin reads the TOML of targets and mappings, and expands its templates.
//
// Every value keeps its position, down to the column inside a string. Faults end the work with diag.Fail.
package tomlin

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/tblgen/tblgen/internal/diag"
)

// MaxFileSize limits the bytes of one file.
const MaxFileSize = 8 << 20

// maxNesting limits how deep arrays and inline tables go, and how many parts a dotted key has.
const maxNesting = 16

// maxItems limits the keys and values of one file, since the library's time and memory go by those.
const maxItems = 250_000

// Parse returns the contents of a file. The TOML library decides what is valid and what each scalar
// is. It knows no positions and no limits, so a scanner goes over the text before and after it.
func Parse(file *diag.File) *Value {
	s := tomlScanner{file: file, text: file.Text}
	s.checkLimits()
	var decoded map[string]any
	if _, err := toml.Decode(file.Text, &decoded); err != nil {
		if e, ok := errors.AsType[toml.ParseError](err); ok {
			advice := ""
			if strings.Contains(e.Message, "out of range") {
				advice = "; put an integer from 2^63 on in quotes"
			}
			diag.Fail(file.At(e.Position.Start), "%s%s", e.Message, advice)
		}
		diag.Fail(file.At(0), "%v", err)
	}
	s.at = 0
	root := s.document()
	fill(root, decoded)
	return root
}

type tomlScanner struct {
	file *diag.File
	text string
	at   int
}

func (s *tomlScanner) checkLimits() {
	depth, dots, items := 0, 0, 0
	for s.at < len(s.text) {
		switch s.text[s.at] {
		case '"', '\'':
			s.quoted()
			continue
		case '#':
			s.skip(true)
			dots = 0
			continue
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		case '.':
			dots++
		case '=', ',', '\n':
			dots = 0
		}
		if strings.IndexByte("=,[.", s.text[s.at]) >= 0 {
			if items++; items > maxItems {
				diag.Fail(s.file.At(s.at), "a file can have at most %d keys and values; split it and use include", maxItems)
			}
		}
		if depth > maxNesting || dots >= maxNesting {
			diag.Fail(s.file.At(s.at), "tables, arrays and dotted keys can be nested at most %d deep", maxNesting)
		}
		s.at++
	}
}

// skip passes blanks and comments, and line ends if asked to. It returns the next byte, or 0.
func (s *tomlScanner) skip(lines bool) byte {
	for ; s.at < len(s.text); s.at++ {
		switch c := s.text[s.at]; {
		case c == '#':
			for s.at+1 < len(s.text) && s.text[s.at+1] != '\n' {
				s.at++
			}
		case c != ' ' && c != '\t' && c != '\r' && (c != '\n' || !lines):
			return c
		}
	}
	return 0
}

// quoted passes a string, and returns its contents as they are written.
func (s *tomlScanner) quoted() diag.Text {
	quote := s.text[s.at : s.at+1]
	if triple := quote + quote + quote; strings.HasPrefix(s.text[s.at:], triple) {
		quote = triple
	}
	s.at += len(quote)
	if len(quote) == 3 && strings.HasPrefix(s.text[s.at:], "\n") {
		s.at++
	}
	start := s.at
	for s.at < len(s.text) && !strings.HasPrefix(s.text[s.at:], quote) && (len(quote) == 3 || s.text[s.at] != '\n') {
		if s.text[s.at] == '\\' && quote[0] == '"' {
			s.at++
		}
		s.at++
	}
	s.at = min(s.at, len(s.text))
	for extra := 0; len(quote) == 3 && extra < 2 && strings.HasPrefix(s.text[s.at:], quote+quote[:1]); extra++ {
		s.at++
	}
	raw := diag.Text{Value: s.text[start:s.at], Pos: s.file.At(start)}
	s.at = min(s.at+len(quote), len(s.text))
	return raw
}

func (s *tomlScanner) key() []diag.Text {
	var parts []diag.Text
	for {
		c := s.skip(false)
		start := s.at
		if c == '"' || c == '\'' {
			part := s.quoted()
			var decoded map[string]string
			if _, err := toml.Decode("k="+s.text[start:s.at], &decoded); err == nil {
				part.Value = decoded["k"]
			}
			parts = append(parts, part)
		} else {
			for s.at < len(s.text) && !strings.ContainsRune(" \t.=]\n", rune(s.text[s.at])) {
				s.at++
			}
			parts = append(parts, diag.Text{Value: s.text[start:s.at], Pos: s.file.At(start)})
		}
		if s.skip(false) != '.' {
			return parts
		}
		s.at++
	}
}

// descend returns the table at a path, making it if need be.
func descend(table *Value, path []diag.Text) *Value {
	for _, key := range path {
		next := table.Get(key.Value)
		if next == nil {
			next = &Value{Kind: Table, Pos: key.Pos}
			table.Put(key, next)
		}
		if next.Kind == Array && len(next.Items) > 0 {
			next = next.Items[len(next.Items)-1]
		}
		if next.Kind != Table {
			diag.Fail(key.Pos, "the key %q already has a value that is no table", key.Value)
		}
		table = next
	}
	return table
}

func (s *tomlScanner) document() *Value {
	root := &Value{Kind: Table, Pos: s.file.At(0)}
	table := root
	for c := s.skip(true); c != 0; c = s.skip(true) {
		if c != '[' {
			s.pair(table)
			continue
		}
		start := s.at
		if !strings.HasPrefix(s.text[s.at:], "[[") {
			s.at++
			table = descend(root, s.key())
			s.at++
			continue
		}
		s.at += 2
		path := s.key()
		s.at += 2
		parent, last := descend(root, path[:len(path)-1]), path[len(path)-1]
		if parent.Get(last.Value) == nil {
			parent.Put(last, &Value{Kind: Array, Pos: last.Pos})
		}
		array := parent.Get(last.Value)
		table = &Value{Kind: Table, Pos: s.file.At(start)}
		array.Items = append(array.Items, table)
	}
	return root
}

func (s *tomlScanner) pair(table *Value) {
	path := s.key()
	s.at++
	parent, last := descend(table, path[:len(path)-1]), path[len(path)-1]
	if old := parent.Get(last.Value); old != nil {
		diag.Fail(last.Pos, "the key %q is already defined, at line %d", last.Value, old.Pos.Line())
	}
	parent.Put(last, s.value())
}

func (s *tomlScanner) value() *Value {
	c := s.skip(true)
	v := &Value{Pos: s.file.At(s.at)}
	switch c {
	case '"', '\'':
		v.Text = s.quoted()
	case '[', '{':
		v.Kind = map[byte]Kind{'[': Array, '{': Table}[c]
		s.at++
		for next := s.skip(true); next != c+2 && next != 0; next = s.skip(true) { // "]" and "}" are two after their openers
			switch {
			case next == ',':
				s.at++
			case c == '[':
				v.Items = append(v.Items, s.value())
			default:
				s.pair(v)
			}
		}
		s.at++
	default:
		for s.at++; s.at < len(s.text) && !strings.ContainsRune(",]}#\n", rune(s.text[s.at])); {
			s.at++
		}
	}
	return v
}

// fill gives the scalars in v the values that the library decoded.
func fill(v *Value, decoded any) {
	switch d := decoded.(type) {
	case map[string]any:
		for _, e := range v.Entries {
			fill(e.Value, d[e.Key.Value])
		}
	case []map[string]any:
		for i := range min(len(d), len(v.Items)) {
			fill(v.Items[i], d[i])
		}
	case []any:
		for i := range min(len(d), len(v.Items)) {
			fill(v.Items[i], d[i])
		}
	case string:
		v.Kind, v.Text = String, align(v.Text, d)
	case int64:
		v.Kind, v.Number = Integer, d
	case bool:
		if v.Kind = Boolean; d {
			v.Number = 1
		}
	}
}

// align returns a decoded string, with the place in its raw form of each byte.
func align(raw diag.Text, decoded string) diag.Text {
	if raw.Value == decoded {
		return raw
	}
	t := diag.Text{Value: decoded, Pos: raw.Pos}
	for at := 0; at < len(raw.Value) && len(t.Offsets) < len(decoded); {
		width, produced := 1, 1
		if rest := raw.Value[at+1:]; raw.Value[at] == '\\' && rest != "" {
			if blanks := len(rest) - len(strings.TrimLeft(rest, " \t\r\n")); blanks > 0 {
				width, produced = 1+blanks, 0
			} else {
				width = 2 + map[byte]int{'x': 2, 'u': 4, 'U': 8}[rest[0]]
				_, produced = utf8.DecodeRuneInString(decoded[len(t.Offsets):])
			}
		}
		for range produced {
			t.Offsets = append(t.Offsets, int32(raw.Pos.Offset+at))
		}
		at += width
	}
	for len(t.Offsets) <= len(decoded) {
		t.Offsets = append(t.Offsets, int32(raw.Pos.Offset+len(raw.Value)))
	}
	return t
}
