package tablegen

import (
	"fmt"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// condition is an #ifdef or #ifndef whose #endif is still to come.
type condition struct {
	offset  int  // of its latest directive
	outside bool // whether the text around it is read
	holds   bool // whether the branch at hand is the chosen one
	hasElse bool
}

// reading reports whether the text at hand is in the chosen branch of every condition.
func (in *input) reading() bool {
	n := len(in.conditions)
	return n == 0 || in.conditions[n-1].outside && in.conditions[n-1].holds
}

// Validate reports a fault in the options themselves. Load and Parse do so too.
func (o Options) Validate() error {
	for _, macro := range o.Defines {
		if macroEnd(macro, 0) < len(macro) {
			return fmt.Errorf("cannot define %q: a macro is a name of letters, digits and _, and has no value", macro)
		}
	}
	return nil
}

func macroEnd(s string, i int) int {
	if !startsName(byteAt(s, i)) {
		return i
	}
	return skip(s, i, inName)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isSpace(c byte) bool { return isBlank(c) || c == '\n' || c == '\r' }

// directiveAt returns the directive that starts at a '#', or "" if that is a paste.
func directiveAt(s string, i int) string {
	end := skip(s, i+1, isLetter)
	switch word, rest := s[i:end], s[end:]; word {
	case "#ifdef", "#ifndef", "#else", "#endif", "#define":
		if rest == "" || isSpace(rest[0]) || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
			return word
		}
	}
	return ""
}

// preprocess obeys the directive at i, passes any text that it turns off, and returns where reading goes on.
func (l *lexer) preprocess(i int) int {
	s := l.in.Text
	for i = l.directive(i); !l.in.reading(); {
		n := strings.IndexByte(s[i:], '\n')
		if n < 0 {
			l.unclosedCondition()
		}
		// Text that is turned off need not be TableGen: only a comment that opens a line can hide a directive.
		for i = skip(s, i+n, isSpace); strings.HasPrefix(s[i:], "/*"); {
			i = skip(s, l.skipComment(i), isSpace)
		}
		if byteAt(s, i) == '#' {
			if word := directiveAt(s, i); word != "" && word != "#define" {
				i = l.directive(i)
			}
		}
	}
	return i
}

func (l *lexer) unclosedCondition() {
	open := l.in.At(l.in.conditions[len(l.in.conditions)-1].offset)
	diag.Throw(diag.Errorf(l.in.At(len(l.in.Text)), "the file ends without #endif").Note("the condition is open since " + open.String()))
}

// directive obeys one directive, and returns the end of its line.
func (l *lexer) directive(start int) int {
	in := &l.in
	word := directiveAt(in.Text, start)
	i := start + len(word)
	if word == "#else" || word == "#endif" {
		if i == len(in.Text) {
			l.fail(start, "%s needs a line break after it, even at the end of the file", word)
		}
		l.closeBranch(word, start)
		return l.directiveEnd(word, i)
	}
	i = skip(in.Text, i, isBlank)
	macro := in.Text[i:macroEnd(in.Text, i)]
	switch {
	case macro == "":
		l.fail(i, "expected the name of a macro after %s", word)
	case word != "#define":
		in.conditions = append(in.conditions, condition{offset: start, outside: in.reading(), holds: l.macros[macro] == (word == "#ifdef")})
	case l.macros[macro]:
		warn(l.notes, diag.Warningf("macro", in.At(i), "the macro %s is already defined", macro))
	default:
		l.macros[macro] = true
	}
	return l.directiveEnd(word+" "+macro, i+len(macro))
}

// closeBranch obeys #else or #endif.
func (l *lexer) closeBranch(word string, start int) {
	last := len(l.in.conditions) - 1
	if last < 0 {
		l.fail(start, "%s without #ifdef or #ifndef in this file", word)
	}
	switch c := &l.in.conditions[last]; {
	case word == "#endif":
		l.in.conditions = l.in.conditions[:last]
	case c.hasElse:
		diag.Throw(diag.Errorf(l.in.At(start), "a second #else").Note("the first is at " + l.in.At(c.offset).String()))
	default:
		c.offset, c.holds, c.hasElse = start, !c.holds, true
	}
}

func (l *lexer) directiveEnd(directive string, i int) int {
	for s := l.in.Text; ; {
		if i = skip(s, i, isBlank); i == len(s) || isSpace(s[i]) {
			return i
		}
		start := i
		if s[i] == '/' {
			i = l.skipComment(i)
		}
		if i == start {
			l.fail(i, "only a comment may follow %s on its line", directive)
		}
	}
}
