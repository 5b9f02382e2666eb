// Package tomlout writes the TOML of a target for people to read.
//
// Any text that it is given reads back as that text: quotes, control characters and the braces that templates would
// take for placeholders are escaped, and no comment can end early.
package tomlout

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// width is where lists and comments go on to another line.
const width = 120

// Writer builds TOML a line at a time. Its zero value is ready for use. A key whose value is empty, zero or false is
// not written.
type Writer struct {
	text   []byte
	record bool // strings are templates here
	inline int  // one more than the keys so far of an open inline table, or 0
}

// Take returns what has been written, and empties w.
func (w *Writer) Take() string {
	text := string(w.text)
	*w = Writer{text: w.text[:0]}
	return text
}

// Blank writes an empty line.
func (w *Writer) Blank() { w.text = append(w.text, '\n') }

// Comment writes a comment, on as many lines as it needs.
func (w *Writer) Comment(text string) {
	start := len(w.text)
	w.text = append(w.text, '#')
	for word := range strings.FieldsSeq(strings.Map(visible, text)) {
		if used := len(w.text) - start; used > 1 && used+1+len(word) > width {
			start = len(w.text) + 1
			w.text = append(w.text, "\n#"...)
		}
		w.text = append(append(w.text, ' '), word...)
	}
	w.Blank()
}

func visible(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

// Record starts an entry of an array of tables, such as [[rule]].
func (w *Writer) Record(kind string) {
	w.text, w.record = append(append(append(w.text, "[["...), kind...), "]]\n"...), true
}

// Table starts a table, such as [classes.gr32].
func (w *Writer) Table(path ...string) {
	separator := byte('[')
	for _, key := range path {
		w.text, separator = appendKey(append(w.text, separator), key), '.'
	}
	w.text, w.record = append(w.text, "]\n"...), false
}

// Inline writes a table on one line, with the keys that fill writes.
func (w *Writer) Inline(key string, fill func()) {
	w.key(key)
	outer := w.inline
	w.text, w.inline = append(w.text, '{'), 1
	if fill(); w.inline > 1 {
		w.text = append(w.text, ' ')
	}
	w.text, w.inline = append(w.text, '}'), outer
	w.end()
}

// Pairs writes a table of strings on one line.
func (w *Writer) Pairs(key string, pairs [][2]string) {
	if len(pairs) > 0 {
		w.Inline(key, func() {
			for _, p := range pairs {
				w.Text(p[0], p[1])
			}
		})
	}
}

// Text writes a string.
func (w *Writer) Text(key, value string) {
	if w.record {
		value = strings.ReplaceAll(value, "{", "{{")
	}
	w.Template(key, value)
}

// Template writes a string whose placeholders are meant.
func (w *Writer) Template(key, value string) {
	if value != "" {
		w.key(key)
		w.text = appendString(w.text, value)
		w.end()
	}
}

// Texts writes a list of strings, of which one stands alone.
func (w *Writer) Texts(key string, values []string) {
	if len(values) == 1 {
		w.Text(key, values[0])
	} else if len(values) > 1 {
		w.List(key, values)
	}
}

// List writes an array of strings, even an empty one.
func (w *Writer) List(key string, values []string) {
	w.key(key)
	length := len(key) + 3
	for _, v := range values {
		length += len(v) + 4
	}
	broken := length > width && w.inline == 0
	w.text = append(w.text, '[')
	used := width
	for i, v := range values {
		if w.record {
			v = strings.ReplaceAll(v, "{", "{{")
		}
		if i > 0 {
			w.text = append(w.text, ',')
		}
		// Patterns and conditions, which have spaces, read best one to a line.
		if broken && (used+len(v)+4 > width || strings.Contains(v, " ")) {
			w.text, used = append(w.text, "\n  "...), 1
		} else if i > 0 {
			w.text = append(w.text, ' ')
		}
		w.text, used = appendString(w.text, v), used+len(v)+4
	}
	if broken {
		w.text = append(w.text, ",\n"...)
	}
	w.text = append(w.text, ']')
	w.end()
}

// Int writes an integer, unless it is 0.
func (w *Writer) Int(key string, value int) {
	if value != 0 {
		w.Number(key, value)
	}
}

// Number writes an integer, even 0.
func (w *Writer) Number(key string, value int) {
	w.key(key)
	w.text = strconv.AppendInt(w.text, int64(value), 10)
	w.end()
}

// Flag writes true, or nothing.
func (w *Writer) Flag(key string, value bool) {
	if value {
		w.Bool(key, true)
	}
}

// Bool writes true or false.
func (w *Writer) Bool(key string, value bool) {
	w.key(key)
	w.text = strconv.AppendBool(w.text, value)
	w.end()
}

func (w *Writer) key(key string) {
	if w.inline > 1 {
		w.text = append(w.text, ',')
	}
	if w.inline > 0 {
		w.text, w.inline = append(w.text, ' '), w.inline+1
	}
	w.text = append(appendKey(w.text, key), " = "...)
}

func (w *Writer) end() {
	if w.inline == 0 {
		w.Blank()
	}
}

func appendKey(text []byte, key string) []byte {
	if key == "" || strings.ContainsFunc(key, func(r rune) bool {
		return r >= utf8.RuneSelf || r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		return appendString(text, key)
	}
	return append(text, key...)
}

// appendString writes a byte that is not UTF-8, which TOML cannot hold, as U+FFFD.
func appendString(text []byte, s string) []byte {
	plain := !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if plain && !strings.ContainsAny(s, `"\`) {
		return append(append(append(text, '"'), s...), '"')
	} else if plain && !strings.Contains(s, "'") {
		return append(append(append(text, '\''), s...), '\'')
	}
	text = append(text, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			text = append(text, '\\', byte(r))
		case r == '\n':
			text = append(text, `\n`...)
		case unicode.IsPrint(r):
			text = utf8.AppendRune(text, r)
		case r <= 0xFFFF:
			text = fmt.Appendf(text, `\u%04X`, r)
		default:
			text = fmt.Appendf(text, `\U%08X`, r)
		}
	}
	return append(text, '"')
}
