package tablegen

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tblgen/tblgen/internal/diag"
)

// lexer turns a file, and those that it includes, into one stream of tokens. It fails through diag.Throw
// as soon as it reads a bad token, which is one token ahead of the parser, as in llvm-tblgen.
type lexer struct {
	tok   token
	pos   pos    // where tok starts
	sym   sym    // of tokID and tokVarName
	text  string // of tokID, tokString and tokCode; of tokVarName and tokBang without the $ or !
	num   int64  // of tokInt and tokBinary
	width int    // the digits of tokBinary

	src  *sources
	syms *symbols

	in       input
	outer    []input // the files that include it, outermost first
	naming   bool    // the next token is the file name of an include
	includes includer
	macros   map[string]bool
	notes    io.Writer
	refused  error // a fault in what the caller gave, which the first call of next throws
}

// input is a file that is being read.
type input struct {
	*source
	next       int // the offset of the first byte not yet read
	conditions []condition
}

// newLexer returns a lexer that stands before the first token of a text.
func newLexer(name, text string, o Options) *lexer {
	l := &lexer{src: &sources{}, syms: newSymbols(), macros: map[string]bool{}, notes: o.Notes}
	l.includes = includer{dirs: o.IncludeDirs, found: map[string]*source{}}
	l.in.source = l.src.add(name, text)
	if l.refused = o.Validate(); len(text) > maxFileSize {
		l.refused = tooLarge(name)
	}
	for _, macro := range o.Defines {
		l.macros[macro] = true
	}
	return l
}

func tooLarge(name string) error {
	return diag.Errorf(diag.Whole(name), "%v", errTooLarge)
}

// openLexer is newLexer for a file.
func openLexer(path string, o Options) (*lexer, error) {
	text, err := readFile(path)
	if errors.Is(err, errTooLarge) {
		return nil, tooLarge(path)
	} else if err != nil {
		return nil, err
	}
	return newLexer(path, text, o), nil
}

func (l *lexer) fail(offset int, format string, args ...any) {
	diag.Fail(l.in.At(offset), format, args...)
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isBinary(c byte) bool { return c-'0' < 2 }

func startsName(c byte) bool { return isLetter(c) || c == '_' }
func inName(c byte) bool     { return startsName(c) || isDigit(c) }

// byteAt returns s[i], or 0 past the end.
func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the offset of the first byte from i on that is not of a class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// marks holds the tokens that are one byte long whatever follows.
var marks = [256]token{
	']': tokRSquare, '{': tokLBrace, '}': tokRBrace, '(': tokLParen, ')': tokRParen, '<': tokLess,
	'>': tokGreater, ':': tokColon, ';': tokSemi, ',': tokComma, '=': tokEqual, '?': tokQuestion,
}

// next reads a token.
func (l *lexer) next() {
	if l.refused != nil {
		diag.Fail(diag.Pos{}, "%v", l.refused)
	}
	for {
		i := l.skipSpace()
		l.pos = l.in.base + pos(i)
		if i == len(l.in.Text) {
			if l.leave() {
				continue
			}
			l.tok = tokEOF
			return
		}
		if l.tok, l.in.next = l.scan(l.in.Text, i); l.tok != tokInclude || l.naming {
			return
		}
		l.include()
	}
}

// skipSpace passes white space, comments and the preprocessor's lines, and returns where they end.
func (l *lexer) skipSpace() int {
	s, i := l.in.Text, l.in.next
	if i == 0 && isUTF16(s) {
		l.fail(0, "the file is UTF-16 or binary; save it as UTF-8 text")
	}
	for lineStart := i == 0; i < len(s); {
		switch s[i] {
		case ' ', '\t':
			i++
		case '\n', '\r':
			i, lineStart = i+1, true
		case '/':
			end := l.skipComment(i)
			if end == i {
				return i
			}
			i = end
		case '#':
			if !lineStart || directiveAt(s, i) == "" {
				return i
			}
			i = l.preprocess(i)
		default:
			return i
		}
	}
	l.in.next = i
	return i
}

func isUTF16(s string) bool {
	return len(s) >= 2 && (s[:2] == "\xff\xfe" || s[:2] == "\xfe\xff" || s[0] == 0 || s[1] == 0)
}

// skipComment returns the end of the comment that starts at a slash, or the start if it is no comment.
func (l *lexer) skipComment(start int) int {
	s := l.in.Text
	switch byteAt(s, start+1) {
	case '/':
		return skip(s, start, func(c byte) bool { return c != '\n' && c != '\r' })
	case '*':
		for i, depth := start+2, 1; i+1 < len(s); i++ {
			switch s[i : i+2] {
			case "/*":
				depth, i = depth+1, i+1
			case "*/":
				if depth, i = depth-1, i+1; depth == 0 {
					l.refuseNUL(start, i)
					return i + 1
				}
			}
		}
		l.fail(start, "this comment has no closing */")
	}
	return start
}

// refuseNUL fails at the start of a block comment or code block that holds a NUL. Strings and line comments may.
func (l *lexer) refuseNUL(start, end int) {
	if strings.IndexByte(l.in.Text[start:end], 0) >= 0 {
		l.fail(start, "there is a NUL byte in this block")
	}
}

// scan returns the token that starts at i, and its end.
func (l *lexer) scan(s string, i int) (token, int) {
	c := s[i]
	switch {
	case marks[c] != tokEOF:
		return marks[c], i + 1
	case startsName(c):
		return l.word(s, i)
	case isDigit(c):
		return l.digits(s, i)
	}
	after := byteAt(s, i+1)
	switch c {
	case '"':
		return tokString, l.quoted(s, i)
	case '#':
		return tokPaste, i + 1
	case '[':
		if after == '{' {
			return tokCode, l.code(s, i)
		}
		return tokLSquare, i + 1
	case '$':
		if !startsName(after) {
			l.fail(i, "expected a name after '$'")
		}
		end := skip(s, i+1, inName)
		l.text = s[i+1 : end]
		l.sym = l.syms.intern(l.text)
		return tokVarName, end
	case '!':
		if !isLetter(after) {
			l.fail(i, "expected the name of an operator after '!'")
		}
		end := skip(s, i+1, isLetter)
		l.text = s[i+1 : end]
		return tokBang, end
	case '.':
		if after != '.' {
			return tokDot, i + 1
		}
		if byteAt(s, i+2) != '.' {
			l.fail(i, "a range is written with three dots, not two")
		}
		return tokEllipsis, i + 3
	case '-', '+':
		switch {
		case isDigit(after):
			return tokInt, l.number(s, i, i, skip(s, i+1, isDigit), 10)
		case c == '-':
			return tokMinus, i + 1
		}
		return tokPlus, i + 1
	}
	l.fail(i, "%s", strayCharacter(s, i))
	return tokEOF, i
}

// strayCharacter says what is wrong with a byte that starts no token.
func strayCharacter(s string, i int) string {
	r, size := utf8.DecodeRuneInString(s[i:])
	switch {
	case r == '\ufeff':
		return "TableGen does not allow a byte order mark; save the file as UTF-8 without one"
	case r == 0:
		return "unexpected NUL byte"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("unexpected byte 0x%02x, which is not UTF-8", s[i])
	}
	return fmt.Sprintf("unexpected character %q", r)
}

func (l *lexer) word(s string, i int) (token, int) {
	end := skip(s, i+1, inName)
	id := l.syms.intern(s[i:end])
	if id <= sym(keywordCount) {
		return firstKeyword + token(id-1), end
	}
	l.text, l.sym = s[i:end], id
	return tokID, end
}

// digits reads a token that starts with a digit. That may be a name, such as the 8i of foo#8i.
func (l *lexer) digits(s string, i int) (token, int) {
	end := skip(s, i, isDigit)
	letter, after := byteAt(s, end), byteAt(s, end+1)
	hex, binary := letter == 'x' && isHex(after), letter == 'b' && isBinary(after)
	switch {
	case hex && s[i:end] == "0":
		return tokInt, l.number(s, i, i+2, skip(s, i+2, isHex), 16)
	case binary && s[i:end] == "0":
		end = skip(s, i+2, isBinary)
		l.width = end - i - 2
		return tokBinary, l.number(s, i, i+2, end, 2)
	case startsName(letter) && !hex && !binary: // 4x4 is the number 4 and the name x4
		return l.word(s, i)
	}
	return tokInt, l.number(s, i, i, end, 10)
}

// number reads s[from:end], the digits of the token at start. Numbers from 2^63 on wrap.
func (l *lexer) number(s string, start, from, end, base int) int {
	var err error
	if s[from] == '-' {
		l.num, err = strconv.ParseInt(s[from:end], base, 64)
	} else {
		var n uint64
		n, err = strconv.ParseUint(strings.TrimPrefix(s[from:end], "+"), base, 64)
		l.num = int64(n)
	}
	if err != nil {
		l.fail(start, "this number does not fit in 64 bits")
	}
	return end
}

func (l *lexer) quoted(s string, start int) int {
	var unescaped []byte
	for from := start + 1; ; {
		i := skip(s, from, func(c byte) bool { return c != '"' && c != '\\' && c != '\n' && c != '\r' })
		switch byteAt(s, i) {
		case '"':
			if l.text = s[from:i]; unescaped != nil {
				l.text = string(unescaped) + l.text
			}
			return i + 1
		case '\\':
			const written, meant = `\'"tn`, "\\'\"\t\n"
			k := strings.IndexByte(written, byteAt(s, i+1))
			if k < 0 {
				l.fail(i+1, `unknown escape; a string may hold \\, \', \", \t and \n`)
			}
			unescaped, from = append(append(unescaped, s[from:i]...), meant[k]), i+2
		default:
			l.fail(start+1, "this string has no closing quote on its line")
		}
	}
}

// code reads [{ … }]. The byte after a brace is never looked at again, so }}] does not end the block.
func (l *lexer) code(s string, start int) int {
	for i := start + 2; i < len(s); i += 2 {
		n := strings.IndexByte(s[i:], '}')
		if n < 0 {
			break
		}
		if i += n; byteAt(s, i+1) == ']' {
			l.refuseNUL(start, i)
			l.text = s[start+2 : i]
			return i + 2
		}
	}
	e := diag.Errorf(l.in.At(start), "this code block has no closing }]")
	if strings.Contains(s[start:], "}}]") {
		e.Note("}}] does not close a block: put a space between the braces")
	}
	diag.Throw(e)
	return start
}
