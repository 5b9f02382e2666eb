// Package diag reports faults in input files.
//
// Every diagnostic names a file, a line and a column, and shows the source line with a caret under
// the fault. Positions are byte offsets; lines and columns are worked out only when asked for.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// File is the text of one input.
type File struct {
	Name string // as the user would type it
	Base string // relative to the target's folder, so the same wherever that folder is
	Text string

	once  sync.Once
	lines []int // the offset of each line
}

// Pos is a place in a file. The zero Pos is nowhere.
type Pos struct {
	File   *File
	Offset int
}

// At returns the position of a byte offset in f.
func (f *File) At(offset int) Pos { return Pos{f, max(0, min(offset, len(f.Text)))} }

// Line returns the line of p, from 1.
func (p Pos) Line() int {
	f := p.File
	if f == nil {
		return 0
	}
	f.once.Do(func() {
		f.lines = make([]int, 1, strings.Count(f.Text, "\n")+1)
		for at := 0; ; {
			n := strings.IndexByte(f.Text[at:], '\n')
			if n < 0 {
				return
			}
			at += n + 1
			f.lines = append(f.lines, at)
		}
	})
	line, _ := slices.BinarySearch(f.lines, p.Offset+1)
	return line
}

// split returns p's line, as the text before p and the text from p on.
func (p Pos) split() (before, after string) {
	text := p.File.Text
	before = text[strings.LastIndexByte(text[:p.Offset], '\n')+1 : p.Offset]
	after, _, _ = strings.Cut(text[p.Offset:], "\n")
	return before, strings.TrimSuffix(after, "\r")
}

// String returns "file:line:column". Columns count characters from 1.
func (p Pos) String() string {
	if p.File == nil {
		return "<nowhere>"
	}
	before, _ := p.split()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line(), utf8.RuneCountInString(before)+1)
}

// Short returns "file:line", with the file named relative to its target.
func (p Pos) Short() string {
	if p.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", cmp.Or(p.File.Base, p.File.Name), p.Line())
}

// excerptWidth is how many bytes of a long line are shown on each side of the caret.
const excerptWidth = 100

func (p Pos) excerpt() string {
	before, after := p.split()
	if len(before) > excerptWidth {
		before = "…" + strings.ToValidUTF8(before[len(before)-excerptWidth:], "")
	}
	if len(after) > excerptWidth {
		after = strings.ToValidUTF8(after[:excerptWidth], "") + "…"
	}
	pad := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return "\n  " + printable(before+after) + "\n  " + pad + "^"
}

// printable keeps control characters in an input away from the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

// Error is one diagnostic.
type Error struct {
	Pos     Pos
	Message string
	Notes   []string
	Warning bool
}

// Errorf returns a diagnostic at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Note adds a line of context. An empty one is ignored.
func (e *Error) Note(text string) *Error {
	if text != "" {
		e.Notes = append(e.Notes, text)
	}
	return e
}

func (e *Error) Error() string {
	s := printable(e.Message)
	if e.Warning {
		s = "warning: " + s
	}
	if e.Pos.File != nil {
		s = e.Pos.String() + ": " + s + e.Pos.excerpt()
	}
	for _, n := range e.Notes {
		s += "\n  note: " + printable(n)
	}
	return s
}

// maxShown is how many diagnostics a List prints.
const maxShown = 100

// List collects diagnostics. It keeps the first at each position, because a fault in a template or a
// fragment is met once for every use.
type List struct {
	items []*Error
	seen  map[Pos]bool
}

// Add records e.
func (l *List) Add(e *Error) {
	if l.seen[e.Pos] {
		return
	}
	if l.seen == nil {
		l.seen = map[Pos]bool{}
	}
	l.seen[e.Pos] = e.Pos.File != nil
	l.items = append(l.items, e)
}

// Errorf records a diagnostic at pos.
func (l *List) Errorf(pos Pos, format string, args ...any) { l.Add(Errorf(pos, format, args...)) }

// Err returns l if it holds more than warnings, and otherwise nil.
func (l *List) Err() error {
	if slices.ContainsFunc(l.items, func(e *Error) bool { return !e.Warning }) {
		return l
	}
	return nil
}

// Error returns the diagnostics in the order of the source.
func (l *List) Error() string {
	name := func(e *Error) string {
		if e.Pos.File == nil {
			return ""
		}
		return e.Pos.File.Name
	}
	items := slices.SortedStableFunc(slices.Values(l.items), func(a, b *Error) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	var out []string
	for _, e := range items[:min(len(items), maxShown)] {
		out = append(out, e.Error())
	}
	if len(items) > maxShown {
		out = append(out, fmt.Sprintf("and %d more", len(items)-maxShown))
	}
	return strings.Join(out, "\n")
}

// abort carries a diagnostic from Fail to Catch.
type abort struct{ err *Error }

// Fail abandons the work inside the nearest Catch. Recursive parsers and checkers use it to stop at
// their first fault.
func Fail(pos Pos, format string, args ...any) { Throw(Errorf(pos, format, args...)) }

// Throw is Fail for a diagnostic that is already made.
func Throw(e *Error) { panic(abort{e}) }

// Catch runs work and returns the diagnostic with which it failed, or nil.
func Catch(work func()) (err *Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.err
		default:
			panic(r)
		}
	}()
	work()
	return nil
}
