package diag

import (
	"strings"
	"unicode/utf8"
)

// Text is a string that knows where each of its bytes came from, through escapes and template
// placeholders, so that an error inside a pattern or a condition can point at its column.
type Text struct {
	Value   string
	Pos     Pos     // of the first byte
	Offsets []int32 // the file offset of each byte and of the end; nil if they run on from Pos
}

// NewText returns a text that is a file of its own, such as a command-line argument.
func NewText(name, value string) Text {
	return Text{Value: value, Pos: Pos{File: &File{Name: name, Text: value}}}
}

// At returns the position of the i'th byte.
func (t Text) At(i int) Pos {
	switch {
	case t.Pos.File == nil:
		return Pos{}
	case t.Offsets == nil:
		return t.Pos.File.At(t.Pos.Offset + i)
	}
	return t.Pos.File.At(int(t.Offsets[max(0, min(i, len(t.Offsets)-1))]))
}

// Slice returns the bytes from i up to j.
func (t Text) Slice(i, j int) Text {
	s := Text{Value: t.Value[i:j], Pos: t.At(i)}
	if t.Offsets != nil {
		s.Offsets = t.Offsets[i : j+1]
	}
	return s
}

// Decode returns an input file without its byte order mark. It refuses UTF-16, naming the cause.
func Decode(name, text string) (*File, *Error) {
	f := &File{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
	head := text[:min(len(text), 2)]
	if head == "\xff\xfe" || head == "\xfe\xff" || len(head) == 2 && (head[0] == 0) != (head[1] == 0) {
		f.Text = ""
		return f, Errorf(f.At(0), "the file is UTF-16 or binary; save it as UTF-8 text")
	}
	if !strings.Contains(f.Text, "\n") && strings.Contains(f.Text, "\r") {
		return f, Errorf(f.At(strings.IndexByte(f.Text, '\r')), "lines end in a lone CR; save the file with LF or CRLF line ends")
	}
	return f, nil
}

// Char returns the character of s at offset i, for messages.
func Char(s string, i int) string {
	_, n := utf8.DecodeRuneInString(s[i:])
	return s[i : i+n]
}
