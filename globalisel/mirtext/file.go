// Package mirtext reads and writes MIR in LLVM 22's .mir format.
//
// A File only finds where each function's document starts. An Editor then reads one function at a time
// and writes it back, so functions can be worked on in parallel and memory stays near the file's size.
// Whatever this package has no use for (the embedded IR, most YAML fields, the operands of unknown
// instructions) is written back as it was read.
package mirtext

import (
	"errors"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

// MaxSize is the size in bytes of the largest file that Parse takes.
const MaxSize = 1 << 30

// File is a .mir file, cut into documents. It is safe for concurrent use.
type File struct {
	src    *diag.File
	starts []int // of each function's document, and then the end of the text
	module module
}

// Parse finds the functions in the text of a .mir file, and reads its embedded IR. The name is for
// error messages.
func Parse(name, text string) (*File, error) {
	if len(text) > MaxSize {
		return nil, diag.Errorf(diag.Whole(name), "the file is larger than %d MiB", MaxSize>>20)
	}
	src, err := diag.Decode(name, text)
	if err != nil {
		return nil, err
	}
	src.Text = strings.ReplaceAll(src.Text, "\r\n", "\n")
	f := &File{src: src}
	if err := diag.Catch(f.split); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) split() {
	text := f.src.Text
	at := 0
	for line := range strings.Lines(text) {
		if s := strings.TrimSpace(line); s != "" && s[0] != '#' && !strings.HasPrefix(s, "%YAML") {
			break
		}
		at += len(line)
	}
	first, _, _ := strings.Cut(text[at:], "\n")
	if key, _, ok := strings.Cut(first, ":"); !strings.HasPrefix(first, "---") && (!ok || span(key, 0, isWord) != len(key)) {
		diag.Fail(f.src.At(at), `this is not MIR, which starts with "---"; llc -global-isel -stop-after=legalizer makes MIR from LLVM IR`)
	}
	next := func(from int) int {
		if n := strings.Index(text[from:], "\n---"); n >= 0 {
			return from + n + 1
		}
		return len(text)
	}
	if strings.HasPrefix(first, "---") && strings.HasPrefix(strings.TrimSpace(first[3:]), "|") {
		end := next(at)
		if end == len(text) && !strings.Contains(text[at:], "\n...") {
			diag.Fail(f.src.At(end-1), "the file ends inside the embedded IR; is it cut short?")
		}
		f.module.read(text[at:end])
		at = end
	}
	for ; at < len(text); at = next(at) {
		f.starts = append(f.starts, at)
	}
	f.starts = append(f.starts, len(text))
}

// Len returns the number of functions.
func (f *File) Len() int { return len(f.starts) - 1 }

// Head returns all that comes before the first function, such as the embedded IR.
func (f *File) Head() string { return f.src.Text[:f.starts[0]] }

// Text returns the document of the i'th function, as it was read.
func (f *File) Text(i int) string { return f.src.Text[f.starts[i]:f.starts[i+1]] }

// Line returns the number and the text of the line at a byte offset, such as mir.Instr.Pos.
func (f *File) Line(offset int) (int, string) {
	pos := f.src.At(offset)
	text, _, _ := strings.Cut(f.src.Text[pos.Offset:], "\n")
	return pos.Line(), strings.TrimSpace(text)
}

// Locate gives a *mir.Error about a function of f its file, line, column and source line. It returns
// any other error as it is.
func (f *File) Locate(err error) error {
	if e, ok := errors.AsType[*mir.Error](err); ok {
		d := diag.Errorf(f.src.At(e.Pos), "in function %s: %s", e.Function, e.Message)
		d.Notes = e.Notes
		return d
	}
	return err
}
