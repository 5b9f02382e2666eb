package tomlin

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tblgen/tblgen/internal/diag"
)

func isControl(c byte) bool { return c < ' ' && c != '\t' || c == 0x7f }

// quoted reads a string. That of a key cannot be in triple quotes.
func (p *parser) quoted(mayBeLong bool) diag.Text {
	quote, open := p.text[p.at], p.at
	long := mayBeLong && p.run(quote) >= 3
	if p.at++; long {
		p.at += 2
		p.at += p.newline()
	}
	s := stringReader{parser: p, start: p.at, copied: p.at}
	for {
		text, at := p.text, p.at
		for at < len(text) && text[at] != quote && text[at] != '\\' && !isControl(text[at]) {
			at++
		}
		switch p.at = at; {
		case at == len(text) || !long && p.newline() > 0:
			p.at = open
			p.fail("this string has no closing quote")
		case text[at] == quote && !long:
			p.at++
			return s.upTo(at)
		case text[at] == quote:
			n := min(p.run(quote), 5) // up to two belong to the string
			if p.at += n; n >= 3 {
				return s.upTo(p.at - 3)
			}
		case text[at] == '\\' && quote == '"':
			s.escape(long)
		case text[at] == '\\':
			p.at++
		case p.newline() > 0:
			p.at += p.newline()
		default:
			p.fail(`a string cannot hold the control character %q; in double quotes, write \u%04[1]x`, text[at])
		}
	}
}

// run returns how many times a byte comes next.
func (p *parser) run(c byte) (n int) {
	for p.at+n < len(p.text) && p.text[p.at+n] == c {
		n++
	}
	return n
}

// stringReader holds a string that is being read. Until there is an escape, that is a part of the file's text.
type stringReader struct {
	*parser
	start, copied int
	decoded       []byte
	offsets       []int32
}

func (s *stringReader) copyUpTo(end int) {
	for s.decoded = append(s.decoded, s.text[s.copied:end]...); s.copied < end; s.copied++ {
		s.offsets = append(s.offsets, int32(s.copied))
	}
}

func (s *stringReader) upTo(end int) diag.Text {
	pos := diag.Pos{File: s.file, Offset: s.start}
	if s.copied == s.start {
		return diag.Text{Value: s.text[s.start:end], Pos: pos}
	}
	s.copyUpTo(end)
	return diag.Text{Value: string(s.decoded), Pos: pos, Offsets: append(s.offsets, int32(end))}
}

func (s *stringReader) escape(long bool) {
	const letters, meanings = `btnfre"\`, "\b\t\n\f\r\x1b\"\\"
	at := s.at
	s.copyUpTo(at)
	s.at++
	switch c := s.peek(); {
	case strings.IndexByte(letters, c) >= 0:
		s.decoded = append(s.decoded, meanings[strings.IndexByte(letters, c)])
		s.at++
	case c == 'x' || c == 'u' || c == 'U':
		n := 2 << strings.IndexByte("xuU", c)
		digits := s.text[s.at+1 : min(s.at+1+n, len(s.text))]
		code, err := strconv.ParseUint(digits, 16, 32)
		if err != nil || len(digits) < n || !utf8.ValidRune(rune(code)) {
			diag.Fail(s.file.At(at), `\%c takes %d hexadecimal digits, the number of a Unicode character`, c, n)
		}
		s.decoded = utf8.AppendRune(s.decoded, rune(code))
		s.at += 1 + n
	default:
		if s.skipBlanks(); !long || s.newline() == 0 {
			diag.Fail(s.file.At(at), `this is no escape; write \\ for a backslash, or put the string in single quotes`)
		}
		for ; s.newline() > 0; s.skipBlanks() {
			s.at += s.newline()
		}
	}
	for s.copied = s.at; len(s.offsets) < len(s.decoded); {
		s.offsets = append(s.offsets, int32(at))
	}
}

const (
	digitsForm = `\d(_?\d)*`
	wholeForm  = `[-+]?(0|[1-9](_?\d)*)`
	clockForm  = `([01]\d|2[0-3]):[0-5]\d`
	timeForm   = clockForm + `(:[0-5]\d(\.\d+)?)?`
)

var (
	integerPattern = regexp.MustCompile(`^(` + wholeForm + `|0x[[:xdigit:]](_?[[:xdigit:]])*|0o[0-7](_?[0-7])*|0b[01](_?[01])*)$`)
	floatPattern   = regexp.MustCompile(`^(` + wholeForm + `(\.` + digitsForm + `)?([eE][-+]?` + digitsForm + `)?|[-+]?(inf|nan))$`)
	datePattern    = regexp.MustCompile(`^((\d{4}-\d\d-\d\d)([Tt ]` + timeForm + `([Zz]|[-+]` + clockForm + `)?)?|` + timeForm + `)$`)
)

// word passes the characters of a value that is not in quotes.
func (p *parser) word() {
	for c := p.peek(); IsWordByte(c) || c == '-' || c == '+' || c == '.' || c == ':'; c = p.peek() {
		p.at++
	}
}

// scalar reads a boolean, a number or a date.
func (p *parser) scalar(v *Value) {
	start := p.at
	if p.word(); p.at == start {
		p.expected("a value")
	}
	if rest := p.text[p.at:]; p.at-start == len(time.DateOnly) && p.text[start+4] == '-' && len(rest) > 3 && rest[0] == ' ' && rest[3] == ':' {
		p.at++ // a blank can stand between a date and its time
		p.word()
	}
	text := p.text[start:p.at]
	switch {
	case text == "true":
		v.Kind, v.Number = Boolean, 1
	case text == "false":
		v.Kind = Boolean
	case isPlainInteger(text) || integerPattern.MatchString(text):
		var err error
		v.Kind = Integer
		if v.Number, err = strconv.ParseInt(text, 0, 64); err != nil {
			diag.Fail(v.Pos, "%s is out of range for int64; put an integer from 2^63 on in quotes", text)
		}
	case floatPattern.MatchString(text) || isDate(text):
	case text[0] <= '9':
		diag.Fail(v.Pos, "%s is not a number or a date as TOML writes them; if it is text, put it in quotes", text)
	default:
		diag.Fail(v.Pos, "expected a value, not %s; put text in quotes", text)
	}
}

// isPlainInteger recognises the usual integer, at far less cost than integerPattern.
func isPlainInteger(text string) bool {
	return (text[0] != '0' || len(text) == 1) && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func isDate(text string) bool {
	m := datePattern.FindStringSubmatch(text)
	if m == nil || m[2] == "" {
		return m != nil
	}
	_, err := time.Parse(time.DateOnly, m[2])
	return err == nil
}
