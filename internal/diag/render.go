package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// style holds the escape sequence that starts each part of a diagnostic.
type style struct {
	bold, fault, warning, caret, note, reset string

	nowhere string // what starts one that has no position
}

var (
	plain    = style{}
	coloured = style{"\x1b[1m", "\x1b[1;31m", "\x1b[1;35m", "\x1b[1;32m", "\x1b[36m", "\x1b[0m", ""}
)

// Render returns the text of an error as a command shows it, with the command's name in the place of a missing position.
func Render(err error, command string, inColour bool) string {
	st := plain
	if inColour {
		st = coloured
	}
	st.nowhere = command + ": "
	return render(Flatten(err), st)
}

// Flatten returns the diagnostics in an error, and any other part of it as one without a position.
func Flatten(err error) (list []*Error) {
	switch e := err.(type) { //nolint:errorlint // a wrapper has text of its own, which must not be lost
	case *Error:
		return []*Error{e}
	case *List:
		return e.Sorted()
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			list = append(list, Flatten(inner)...)
		}
		return list
	}
	lines := strings.Split(err.Error(), "\n")
	e := &Error{Message: lines[0]}
	for _, line := range lines[1:] {
		e.Note(" " + line)
	}
	return []*Error{e}
}

func (e *Error) render(st style) string {
	s := st.fault + Printable(e.Message) + st.reset
	if e.Warning != "" {
		s = st.warning + "warning: " + st.reset + st.bold + Printable(e.Message) + st.reset
	}
	if e.Pos.File != nil {
		s = st.bold + Printable(e.Pos.String()) + ": " + st.reset + s + e.Pos.excerpt(st)
	} else {
		s = st.nowhere + s
	}
	instance := e.Instance
	if n := len(e.others); n > 0 && instance != "" {
		instance += fmt.Sprintf(", and in %d more", n)
	}
	for _, n := range append([]string{instance}, e.Notes...) {
		if strings.HasPrefix(n, " ") { // it goes on with the note before
			s += "\n      " + Printable(n)
		} else if n != "" {
			s += "\n  " + st.note + "note: " + st.reset + Printable(n)
		}
	}
	return s
}

// maxShown is how many diagnostics a List prints.
const maxShown = 100

func render(items []*Error, st style) string {
	var out []string
	for _, e := range items[:min(len(items), maxShown)] {
		out = append(out, e.render(st))
	}
	if len(items) > maxShown {
		out = append(out, fmt.Sprintf("and %d more, which check --json lists", len(items)-maxShown))
	}
	return strings.Join(out, "\n")
}

// excerptWidth is how many bytes of a long line are shown on each side of the caret.
const excerptWidth = 100

// around returns the part of p's line that is shown.
func (p Pos) around() (before, after string) {
	before, after = p.split()
	if len(before) > excerptWidth {
		before = "…" + strings.ToValidUTF8(before[len(before)-excerptWidth:], "")
	}
	if len(after) > excerptWidth {
		after = strings.ToValidUTF8(after[:excerptWidth], "") + "…"
	}
	return before, after
}

func (p Pos) excerpt(st style) string {
	if p.File.Text == "" {
		return ""
	}
	before, after := p.around()
	pad := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return "\n  " + Printable(before+after) + "\n  " + pad + st.caret + "^" + st.reset
}

// Printable keeps control characters in an input away from the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

// Report is a diagnostic in the form that JSON gives it.
type Report struct {
	Severity string   `json:"severity"`
	Kind     string   `json:"kind,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
	Message  string   `json:"message"`
	Source   string   `json:"source,omitempty"`
	Instance string   `json:"instance,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Report returns e for JSON.
func (e *Error) Report() Report {
	r := Report{Severity: "error", Kind: e.Warning, Message: e.Message, Instance: e.Instance, Notes: e.Notes}
	if e.Warning != "" {
		r.Severity = "warning"
	}
	if p := e.Pos; p.File != nil {
		before, after := p.around()
		r.File, r.Line, r.Column, r.Source = p.File.Name, p.Line(), p.column(), before+after
	}
	return r
}
