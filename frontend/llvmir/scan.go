package llvmir

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/pow2"
)

// The classes of characters.
const (
	blank = 1 << iota // or the start of a comment
	digit
	letter
	nameChar
	delimiter // what skipping must look at
	opening   // how most lines of a body start, and nothing that could go on from the line before
)

var classes = func() (table [256]uint8) {
	for chars, class := range map[string]uint8{
		" \t\r\n;": blank, "0123456789": digit | nameChar, "_.$-": nameChar, "()[]{}<>,\";": delimiter,
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ": letter | nameChar, "%#bcrstu": opening,
	} {
		for i := range len(chars) {
			table[chars[i]] |= class
		}
	}
	return table
}()

// scanner stands at the start of a token. Its methods fail through diag.Fail.
type scanner struct {
	src   *diag.File
	text  string
	at    int
	ch    byte // the one there, or 0 at the end
	depth int
}

// moveTo goes to the first token from i on. Most follow at once, or after one space.
func (s *scanner) moveTo(i int) {
	if text := s.text; uint(i+1) < uint(len(text)) {
		c := text[i]
		if c == ' ' {
			i++
			c = text[i]
		}
		if classes[c]&blank == 0 {
			s.at, s.ch = i, c
			return
		}
	}
	s.skipBlanks(i)
}

func (s *scanner) skipBlanks(i int) {
	text := s.text
	const indent, gap = "\n  ", "        " // before an instruction, and before the comment on a label
	if strings.HasPrefix(text[i:], indent) {
		i += len(indent)
	} else {
		for strings.HasPrefix(text[i:], gap) {
			i += len(gap)
		}
	}
	for uint(i) < uint(len(text)) {
		c := text[i]
		if classes[c]&blank == 0 {
			s.at, s.ch = i, c
			return
		}
		if i++; c == ';' {
			i = s.lineEnd(i)
		}
	}
	s.at, s.ch = len(text), 0
}

func (s *scanner) lineEnd(i int) int {
	if n := strings.IndexByte(s.text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s.text)
}

// span returns the end of the run of characters of a class that starts at i.
func (s *scanner) span(i int, class uint8) int {
	text := s.text
	for uint(i) < uint(len(text)) && classes[text[i]]&class != 0 {
		i++
	}
	return i
}

func (s *scanner) byteAt(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) is(class uint8) bool { return classes[s.ch]&class != 0 }

func (s *scanner) failf(at int, format string, args ...any) { diag.Fail(s.src.At(at), format, args...) }

func (s *scanner) unsupported(at int, what string) { s.failf(at, "%s is not supported", what) }

func (s *scanner) expected(what string) {
	if s.at == len(s.text) {
		s.failf(len(strings.TrimRight(s.text, " \t\r\n")), "expected %s, but the file ends", what)
	}
	end := s.span(s.at+len(diag.Char(s.text, s.at)), nameChar)
	s.failf(s.at, "expected %s, not %q", what, shorten(s.text[s.at:end]))
}

func shorten(text string) string { return diag.Shorten(text, 80) }

// enter and leave bound the depth of recursion.
func (s *scanner) enter() {
	if s.depth++; s.depth > maxDepth {
		s.failf(s.at, "types and constants can be nested at most %d deep", maxDepth)
	}
}

func (s *scanner) leave() { s.depth-- }

func (s *scanner) eat(c byte) bool {
	if s.ch != c {
		return false
	}
	s.moveTo(s.at + 1)
	return true
}

func (s *scanner) expect(c byte) {
	if s.ch != c {
		s.expected(strconv.Quote(string(c)))
	}
	s.moveTo(s.at + 1)
}

func (s *scanner) peekWord() string { return s.text[s.at:s.span(s.at, nameChar)] }

// pass goes past the word that peekWord gave.
func (s *scanner) pass(word string) { s.moveTo(s.at + len(word)) }

func (s *scanner) word() string {
	w := s.peekWord()
	s.pass(w)
	return w
}

func (s *scanner) eatWord(w string) bool { return s.ch == w[0] && s.eatRest(w) }

func (s *scanner) eatRest(w string) bool {
	if !strings.HasPrefix(s.text[s.at:], w) || classes[s.byteAt(s.at+len(w))]&nameChar != 0 {
		return false
	}
	s.pass(w)
	return true
}

func (s *scanner) expectWord(w string) {
	if !s.eatWord(w) {
		s.expected(strconv.Quote(w))
	}
}

// maxDigits is how many decimal digits always fit an int64.
const maxDigits = 18

// digits returns the value and the end of the digits from i on. The value is wrong beyond maxDigits.
func (s *scanner) digits(i int) (n int64, end int) {
	text := s.text
	for ; uint(i) < uint(len(text)) && text[i]-'0' < 10; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return n, i
}

// number reads a count.
func (s *scanner) number(limit int64, what string) int64 {
	n, end := s.digits(s.at)
	if end == s.at || classes[s.byteAt(end)]&nameChar != 0 {
		s.expected("a number")
	}
	if end-s.at > maxDigits {
		n, _ = strconv.ParseInt(s.text[s.at:end], 10, 64) // which saturates
	}
	if n > limit {
		s.failf(s.at, "%s can be at most %d", what, limit)
	}
	s.moveTo(end)
	return n
}

func (s *scanner) alignment() uint32 {
	at := s.at
	n := s.number(maxAlign, "an alignment")
	if !pow2.Is(n) {
		s.failf(at, "an alignment must be a power of two")
	}
	return uint32(n)
}

// stringEnd returns the offset after the string that opens at i.
func (s *scanner) stringEnd(i int) int {
	n := strings.IndexByte(s.text[i+1:], '"')
	if n < 0 {
		s.failf(i, "this string has no end")
	}
	return i + n + 2
}

// quoted reads a string, and returns its bytes.
func (s *scanner) quoted() string {
	if s.ch != '"' {
		s.expected("a string")
	}
	end := s.stringEnd(s.at)
	raw := s.text[s.at+1 : end-1]
	s.moveTo(end)
	if strings.IndexByte(raw, '\\') < 0 {
		return raw
	}
	var b strings.Builder
	b.Grow(len(raw))
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		switch {
		case c != '\\':
		case i+1 < len(raw) && raw[i+1] == '\\':
			i++
		case i+2 < len(raw) && hexDigit(raw[i+1])|hexDigit(raw[i+2]) < 16:
			c, i = hexDigit(raw[i+1])<<4|hexDigit(raw[i+2]), i+2
		}
		b.WriteByte(c)
	}
	return b.String()
}

// hexDigit returns the value of c, or 16.
func hexDigit(c byte) byte {
	switch {
	case c-'0' < 10:
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}

// numbered starts the name of what has only a number, which tells @1 from @"1". No other name has this byte.
const numbered = "\x00"

// name reads the name that starts at i, after any sigil.
func (s *scanner) name(i int) string {
	if s.byteAt(i) == '"' {
		s.moveTo(i)
		return s.linkerName()
	}
	end := s.span(i, nameChar)
	if end == i {
		s.failf(i, "expected a name")
	}
	s.moveTo(end)
	if s.span(i, digit) == end {
		return numbered + s.text[i:end]
	}
	return s.text[i:end]
}

// linkerName reads a string that an object file can hold.
func (s *scanner) linkerName() string {
	at := s.at
	name := s.quoted()
	if name == "" || strings.Contains(name, numbered) {
		s.failf(at, "a name cannot be empty or hold a zero byte")
	}
	return name
}

// spelling returns the name at an offset as it is written, with its sigil.
func (s *scanner) spelling(at int) string {
	i := at
	if c := s.byteAt(i); c == '%' || c == '@' || c == '$' {
		i++
	}
	if s.byteAt(i) == '"' {
		return s.text[at:s.stringEnd(i)]
	}
	return s.text[at:s.span(i, nameChar)]
}
