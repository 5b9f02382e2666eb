package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/scanner"
)

const (
	maxSource = 256 << 10
	maxDepth  = 200
)

var keywords = []string{"func", "var", "if", "else", "while", "return"}

type token struct {
	kind rune // as package scanner has it
	text string
	at   scanner.Position
}

func (t token) String() string {
	if t.kind == scanner.EOF {
		return "the end of the file"
	}
	return strconv.Quote(t.text)
}

// tokens reads one token ahead. After an error there is only the end of the file, so every loop of the parser ends,
// and none has to look for errors.
type tokens struct {
	scanner scanner.Scanner
	next    token
	depth   int
	err     error
}

func (t *tokens) open(name string, source io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(source, maxSource+1))
	if err != nil {
		return err
	} else if len(text) > maxSource {
		return fmt.Errorf("%s: a program can have at most %d bytes", name, maxSource)
	}
	s := t.scanner.Init(bytes.NewReader(text))
	s.Filename, s.Mode = name, scanner.ScanIdents|scanner.ScanInts|scanner.ScanComments|scanner.SkipComments
	s.Error = func(s *scanner.Scanner, message string) { t.failf(token{at: s.Pos()}, "%s", message) }
	t.take()
	return nil
}

func (t *tokens) failf(at token, format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf("%s:%d:%d: %s", t.scanner.Filename, max(1, at.at.Line), max(1, at.at.Column), fmt.Sprintf(format, args...))
	}
	t.next = token{kind: scanner.EOF}
}

func (t *tokens) take() token {
	taken, s := t.next, &t.scanner
	kind := s.Scan()
	t.next = token{kind, s.TokenText(), s.Position}
	if pair := t.next.text + string(s.Peek()); operators[pair].precedence != 0 {
		t.next.text = pair
		s.Next()
	}
	if t.err != nil {
		t.next = token{kind: scanner.EOF}
	}
	return taken
}

func (t *tokens) atEnd() bool { return t.next.kind == scanner.EOF }

func (t *tokens) accept(text string) bool {
	found := t.next.text == text
	if found {
		t.take()
	}
	return found
}

func (t *tokens) expect(text string) {
	if !t.accept(text) {
		t.failf(t.next, "expected %q, found %s", text, t.next)
	}
}

// name takes a name; what says what was expected if there is none.
func (t *tokens) name(what string) token {
	if t.next.kind != scanner.Ident || slices.Contains(keywords, t.next.text) {
		t.failf(t.next, "expected %s, found %s", what, t.next)
	}
	return t.take()
}

// list reads items in parentheses, with commas between them.
func (t *tokens) list(item func()) {
	if t.expect("("); t.accept(")") {
		return
	}
	for item(); t.accept(","); {
		item()
	}
	t.expect(")")
}

// enter and leave bound the parser's recursion.
func (t *tokens) enter() {
	if t.depth++; t.depth > maxDepth {
		t.failf(t.next, "this is nested more than %d deep", maxDepth)
	}
}

func (t *tokens) leave() { t.depth-- }
