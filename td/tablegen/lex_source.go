package tablegen

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"sort"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

const maxFileSize = 256 << 20

var errTooLarge = fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)

// pos is an offset into all the sources laid end to end. The zero pos is nowhere.
type pos uint32

// source is a file and the pos of its first byte.
type source struct {
	diag.File
	base pos
}

// sources holds the files that were read, the main one first.
type sources struct{ files []*source }

func (s *sources) add(name, text string) *source {
	f := &source{File: diag.File{Name: name, Text: text}, base: 1}
	if n := len(s.files); n > 0 {
		last := s.files[n-1]
		f.base = last.base + pos(len(last.Text)) + 1 // the end of a file is a place too
	}
	s.files = append(s.files, f)
	return f
}

// at returns p as a place in its file.
func (s *sources) at(p pos) diag.Pos {
	if p == 0 {
		return diag.Pos{}
	}
	f := s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].base > p })-1]
	return f.At(int(p - f.base))
}

// readFile returns the bytes of a file, which may be a pipe or have no end.
func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // it was only read
	tooLarge := &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		if info.Size() > maxFileSize {
			return "", tooLarge
		}
		text.Grow(int(info.Size()))
	}
	if _, err := io.Copy(&text, io.LimitReader(f, maxFileSize+1)); err != nil {
		return "", err
	}
	if text.Len() > maxFileSize {
		return "", tooLarge
	}
	return text.String(), nil
}

// warn writes a warning to the notes, if anyone wants them.
func warn(notes io.Writer, e *diag.Error) {
	if notes != nil {
		_, _ = fmt.Fprintln(notes, e)
	}
}
