package cxx

import (
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenName
	tokenNumber
	tokenQuoted
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string
	at   int
}

// symbols has those of more than one character, longest first.
var symbols = strings.Fields("<<= >>= -> :: && || == != <= >= << >> ++ -- += -= *= /= %= &= |= ^=")

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
}

// lex splits a text into tokens. The names of features can start with a digit and hold "-" and ".".
func lex(source diag.Text, features bool) []token {
	text := source.Value
	if len(text) > maxSource {
		diag.Fail(source.Pos, "it is longer than %d bytes", maxSource)
	}
	var tokens []token
	for at := 0; at < len(text); {
		rest, kind, n := text[at:], tokenSymbol, 1
		span := func(extra string) {
			for n < len(rest) && (isNameByte(rest[n]) || strings.IndexByte(extra, rest[n]) >= 0) {
				n++
			}
		}
		switch c := rest[0]; {
		case strings.IndexByte(" \t\r\n", c) >= 0:
			kind = tokenEnd
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			if strings.HasSuffix(strings.TrimSpace(line), `\`) {
				diag.Fail(source.At(at), "a comment goes on to the next line")
			}
			kind, n = tokenEnd, len(line)
		case strings.HasPrefix(rest, "/*"):
			if kind, n = tokenEnd, strings.Index(rest[2:], "*/")+4; n < 4 {
				diag.Fail(source.At(at), "a comment does not end")
			}
		case features && isNameByte(c):
			kind = tokenName
			span("-.")
		case c >= '0' && c <= '9':
			kind = tokenNumber
			span(".'")
		case isNameByte(c):
			kind = tokenName
			span("")
		case c == '"' || c == '\'':
			for kind = tokenQuoted; n < len(rest) && rest[n] != c; n++ {
				if rest[n] == '\\' {
					n++
				}
			}
			if n++; n > len(rest) {
				diag.Fail(source.At(at), "a quote does not end")
			}
		default:
			n = len(diag.Char(rest, 0))
			for _, s := range symbols {
				if strings.HasPrefix(rest, s) {
					n = len(s)
					break
				}
			}
		}
		if kind != tokenEnd {
			tokens = append(tokens, token{kind, rest[:n], at})
		}
		at += n
	}
	return append(tokens, token{tokenEnd, "", len(text)})
}
