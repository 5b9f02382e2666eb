// Package diag reports faults in input files.
//
// Every diagnostic names a file, a line and a column, and shows the source line with a caret under
// the fault. Positions are byte offsets; lines and columns are worked out only when asked for.
package diag

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// File is the text of one input.
type File struct {
	Name string // as the user would type it
	Base string // relative to the target's folder, so the same wherever that folder is
	Text string

	once  sync.Once
	lines []int // the offset of each line

	// Diagnostics are shown in order, so a column is counted on from the last. Otherwise many on one long line would take its square.
	counted struct {
		sync.Mutex
		offset, characters int
	}
}

// Pos is a place in a file. The zero Pos is nowhere.
type Pos struct {
	File   *File
	Offset int
}

// Whole returns the position of a fault in a file as a whole, whose text is not at hand.
func Whole(name string) Pos { return Pos{File: &File{Name: name}} }

// At returns the position of a byte offset in f.
func (f *File) At(offset int) Pos { return Pos{f, max(0, min(offset, len(f.Text)))} }

func (f *File) index() {
	f.lines = make([]int, 1, strings.Count(f.Text, "\n")+1)
	for at := 0; ; {
		n := strings.IndexByte(f.Text[at:], '\n')
		if n < 0 {
			return
		}
		at += n + 1
		f.lines = append(f.lines, at)
	}
}

// Line returns the line of p, from 1.
func (p Pos) Line() int {
	f := p.File
	if f == nil {
		return 0
	}
	f.once.Do(f.index)
	line, _ := slices.BinarySearch(f.lines, p.Offset+1)
	return line
}

// split returns p's line, as the text before p and the text from p on.
func (p Pos) split() (before, after string) {
	f, line := p.File, p.Line()
	end := len(f.Text)
	if line < len(f.lines) {
		end = f.lines[line] - 1
	}
	return f.Text[f.lines[line-1]:p.Offset], strings.TrimSuffix(f.Text[p.Offset:end], "\r")
}

// String returns "file:line:column". Columns count characters from 1.
func (p Pos) String() string {
	if p.File == nil {
		return "<nowhere>"
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line(), p.column())
}

func (p Pos) column() int {
	f := p.File
	before, _ := p.split()
	start := p.Offset - len(before)
	f.counted.Lock()
	defer f.counted.Unlock()
	last := &f.counted
	if last.offset <= start || last.offset > p.Offset || last.offset < len(f.Text) && !utf8.RuneStart(f.Text[last.offset]) {
		last.offset, last.characters = start, 0
	}
	last.offset, last.characters = p.Offset, last.characters+utf8.RuneCountInString(f.Text[last.offset:p.Offset])
	return last.characters + 1
}

// FileLine returns "file:line".
func (p Pos) FileLine() string { return fmt.Sprintf("%s:%d", p.File.Name, p.Line()) }

// Short returns "file:line", with the file named relative to its target.
func (p Pos) Short() string {
	if p.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", cmp.Or(p.File.Base, p.File.Name), p.Line())
}

// Error is one diagnostic.
type Error struct {
	Pos      Pos
	Message  string
	Notes    []string
	Instance string // the expansion of a template in which it arose
	Warning  string // the kind of warning that it is, or "" for an error
	Missing  string // the name that was not found, if that is the fault
	Subject  string // what tells it from others of its kind at its place

	others map[string]bool // the other instances with a fault at the same place
}

// Errorf returns a diagnostic at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning of some kind at pos.
func Warningf(kind string, pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...), Warning: kind}
}

// Unknown returns the error for a name that is none of the candidates.
func Unknown(pos Pos, what, name string, candidates iter.Seq[string]) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf("unknown %s %q%s", what, name, Suggest(name, candidates)), Missing: name}
}

// Note adds a line of context. An empty one is ignored.
func (e *Error) Note(text string) *Error {
	if text != "" {
		e.Notes = append(e.Notes, text)
	}
	return e
}

// In says in which expansion of a template e arose, unless that is known.
func (e *Error) In(instance string) *Error {
	e.Instance = cmp.Or(e.Instance, instance)
	return e
}

func (e *Error) Error() string { return e.render(plain) }

// List collects diagnostics. It keeps the first of each kind at each position, because a fault in a
// template or a fragment is met once for every use.
type List struct {
	items []*Error
	seen  map[place]*Error
}

type place struct {
	Pos
	warning string
}

// Add records e.
func (l *List) Add(e *Error) {
	at := place{e.Pos, e.Warning + e.Subject}
	if e.Pos.File == nil || e.Warning == "" && e.Missing == "" && strings.HasPrefix(e.Pos.File.Text[e.Pos.Offset:], "[[") {
		at.warning += e.Message // a record can lack several keys
	}
	if first := l.seen[at]; first != nil {
		if e.Instance != first.Instance {
			if first.others == nil {
				first.others = map[string]bool{}
			}
			first.others[e.Instance] = true
		}
		return
	}
	if l.seen == nil {
		l.seen = map[place]*Error{}
	}
	l.seen[at], l.items = e, append(l.items, e)
}

// Errorf records a diagnostic at pos.
func (l *List) Errorf(pos Pos, format string, args ...any) { l.Add(Errorf(pos, format, args...)) }

// Len returns how many diagnostics l holds.
func (l *List) Len() int { return len(l.items) }

// Err returns l if it holds more than warnings, and otherwise nil.
func (l *List) Err() error {
	if slices.ContainsFunc(l.items, func(e *Error) bool { return e.Warning == "" }) {
		return l
	}
	return nil
}

// Sorted returns the diagnostics in the order of the source.
func (l *List) Sorted() []*Error {
	name := func(e *Error) string {
		if e.Pos.File == nil {
			return ""
		}
		return e.Pos.File.Name
	}
	return slices.SortedStableFunc(slices.Values(l.items), func(a, b *Error) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
}

func (l *List) Error() string { return render(l.Sorted(), plain) }

// Reported abandons work that needs something whose own fault has been reported.
var Reported = &Error{}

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
