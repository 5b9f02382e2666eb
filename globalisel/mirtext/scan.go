package mirtext

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// Classes of characters.
const (
	isDigit = 1 << iota
	isWord  // in keywords and opcodes
	isName  // in the names of values
	isBlank
)

var charClass = func() (class [256]uint8) {
	for c := range class {
		switch {
		case c >= '0' && c <= '9':
			class[c] = isDigit | isWord | isName
		case c|0x20 >= 'a' && c|0x20 <= 'z', c == '_', c == '-':
			class[c] = isWord | isName
		case c == '.', c == '$':
			class[c] = isName
		case c == ' ', c == '\t':
			class[c] = isBlank
		}
	}
	return class
}()

// span returns the end of the run of characters of a class that starts at i.
func span(s string, i int, class uint8) int {
	for i < len(s) && charClass[s[i]]&class != 0 {
		i++
	}
	return i
}

// scanner reads one line. Offsets are those of the whole file, and text ends where the line does.
type scanner struct {
	src  *diag.File
	text string
	at   int
}

func (s *scanner) failf(at int, format string, args ...any) { diag.Fail(s.src.At(at), format, args...) }

// peek skips blanks and returns the next character, or 0 at the end of the line or at a comment.
func (s *scanner) peek() byte {
	s.at = span(s.text, s.at, isBlank)
	if s.at < len(s.text) && s.text[s.at] != ';' {
		return max(1, s.text[s.at])
	}
	return 0
}

func (s *scanner) eat(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) eatText(prefix string) bool {
	if s.peek() != prefix[0] || !strings.HasPrefix(s.text[s.at:], prefix) {
		return false
	}
	s.at += len(prefix)
	return true
}

func (s *scanner) expect(c byte) {
	if !s.eat(c) {
		s.expected(strconv.Quote(string(c)))
	}
}

func (s *scanner) expected(what string) {
	if s.peek() == 0 {
		s.failf(s.at, "expected %s, but the line ends", what)
	}
	s.failf(s.at, "expected %s, not %q", what, diag.Char(s.text, s.at))
}

// run reads the characters of a class, after any blanks.
func (s *scanner) run(class uint8) string {
	start := span(s.text, s.at, isBlank)
	s.at = span(s.text, start, class)
	return s.text[start:s.at]
}

// number reads a decimal number of at most limit.
func (s *scanner) number(limit int) int {
	if charClass[s.peek()]&isDigit == 0 {
		s.expected("a number")
	}
	start, n := s.at, int64(0)
	for ; s.at < len(s.text) && s.text[s.at]-'0' <= 9; s.at++ {
		if n = n*10 + int64(s.text[s.at]-'0'); n > int64(limit) {
			s.failf(start, "this number is too large; the limit is %d", limit)
		}
	}
	return int(n)
}

// quoted skips text between two of the quote character that comes next.
func (s *scanner) quoted() {
	n := strings.IndexByte(s.text[s.at+1:], s.text[s.at])
	if n < 0 {
		s.failf(s.at, "this quote is never closed")
	}
	s.at += n + 2
}

// name skips a name, which may be in quotes.
func (s *scanner) name() {
	if s.at = span(s.text, s.at, isName); s.at < len(s.text) && s.text[s.at] == '"' {
		s.quoted()
	}
}

// raw reads up to the next comma or closing bracket that is outside all brackets and quotes, or to "::".
func (s *scanner) raw() string {
	s.peek()
	start, end, depth := s.at, s.at, 0
	for {
		switch c := s.peek(); c {
		case 0:
			if depth > 0 {
				s.expected("a closing bracket")
			}
			return s.text[start:end]
		case '"', '`':
			s.quoted()
			end = s.at
			continue
		case '(', '<', '[', '{':
			depth++
		case ')', '>', ']', '}', ',', ':':
			if depth == 0 && (c != ':' || strings.HasPrefix(s.text[s.at:], "::")) {
				return s.text[start:end]
			}
			if c != ',' && c != ':' {
				depth--
			}
		case '/':
			if strings.HasPrefix(s.text[s.at:], "/*") {
				n := strings.Index(s.text[s.at:], "*/")
				if n < 0 {
					s.failf(s.at, "this comment is never closed")
				}
				s.at += n + 1
			}
		}
		s.at = span(s.text, s.at+1, isName)
		end = s.at
	}
}

// numbering maps the numbers that text gives to registers or blocks to their indices. Numbers that are
// large for the size of the text go into a map, so that they cannot exhaust memory.
type numbering struct {
	dense  []uint32
	limit  int
	sparse map[int]uint32
}

func (n *numbering) reset(limit int) {
	n.dense, n.limit = n.dense[:0], limit
	clear(n.sparse)
}

func (n *numbering) get(number int) uint32 {
	if number < len(n.dense) {
		return n.dense[number]
	}
	if number < n.limit {
		return 0
	}
	return n.sparse[number]
}

func (n *numbering) set(number int, index uint32) {
	if number >= n.limit {
		if n.sparse == nil {
			n.sparse = map[int]uint32{}
		}
		n.sparse[number] = index
		return
	}
	if number >= len(n.dense) {
		n.dense = append(n.dense, make([]uint32, number+1-len(n.dense))...)
	}
	n.dense[number] = index
}
