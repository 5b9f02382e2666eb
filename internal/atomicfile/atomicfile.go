// Package atomicfile writes a file so that it holds either its old content or all of the new.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const tempPrefix, tempLetters = ".tblgen-", 12

// Write gives write a temporary file beside path, and renames it to path if all went well. It keeps
// the permissions of an existing file and follows a symbolic link. A device, a pipe or a descriptor such as
// /dev/stdout, which cannot be replaced, is written in place.
func Write(path string, write func(io.Writer) error) error {
	d, err := prepare(path, write)
	if err == nil {
		err = d.commit()
	}
	if d.existed {
		return d.explain(err, "; it is left as it was")
	}
	return d.explain(err, "")
}

// File is the path and the whole text of a file.
type File struct{ Path, Text string }

// WriteAll writes every file in full before it renames any, so that a full disk leaves them all as they were. The first is renamed last.
func WriteAll(files []File) error {
	var drafts []draft
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	for _, f := range files {
		d, err := prepare(f.Path, func(w io.Writer) error {
			_, err := io.WriteString(w, f.Text)
			return err
		})
		if err != nil {
			return d.explain(err, "; every file is left as it was")
		}
		drafts = append(drafts, d)
	}
	for i, d := range slices.Backward(drafts) {
		drafts = drafts[:i]
		if err := d.commit(); err != nil {
			return d.explain(err, "")
		}
	}
	return nil
}

// draft is the new content of a file, written and closed but not yet in its place.
type draft struct {
	path    string
	temp    string // or "" if path was written in place
	existed bool
}

// prepare leaves no temporary file if it fails.
func prepare(path string, write func(io.Writer) error) (draft, error) {
	switch fd := descriptor(path); {
	case fd == "1":
		return draft{path: os.Stdout.Name()}, write(os.Stdout)
	case fd == "2":
		return draft{path: os.Stderr.Name()}, write(os.Stderr)
	case fd != "":
		return draft{path: path}, writeInPlace(path, os.O_APPEND, write)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	d := draft{path: path, existed: err == nil}
	if d.existed && !old.Mode().IsRegular() {
		return d, writeInPlace(path, 0, write)
	}
	d.temp = filepath.Join(filepath.Dir(path), tempPrefix+rand.Text()[:tempLetters])
	f := &lateFile{name: d.temp}
	if err = write(f); err == nil {
		_, err = f.Write(nil)
	}
	if f.made == nil {
		return d, err
	}
	if err == nil && d.existed {
		err = f.made.Chmod(old.Mode().Perm())
	}
	if closeErr := f.made.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		d.discard()
	}
	return d, err
}

// descriptor returns the number of the open file that a path names, or "". Linux shows one as a link to the file that the shell
// opened, which may hold more than this process writes.
func descriptor(path string) string {
	switch dir, name := filepath.Split(filepath.Clean(path)); dir {
	case "/dev/fd/", "/proc/self/fd/":
		return name
	case "/dev/":
		return map[string]string{"stdout": "1", "stderr": "2"}[name]
	}
	return ""
}

func writeInPlace(path string, flags int, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

// lateFile is made by the first write, so that a process which is stopped while it works out what to write leaves nothing behind.
type lateFile struct {
	name string
	made *os.File
}

func (f *lateFile) Write(p []byte) (n int, err error) {
	if f.made == nil {
		if f.made, err = os.OpenFile(f.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return 0, err
		}
	}
	return f.made.Write(p)
}

func (d draft) commit() error {
	if d.temp == "" {
		return nil
	}
	err := os.Rename(d.temp, d.path)
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		d.discard()
		return &fs.PathError{Op: e.Op, Path: d.temp, Err: e.Err}
	}
	return err
}

func (d draft) discard() {
	if d.temp != "" {
		_ = os.Remove(d.temp) // the error that led here is the one to report
	}
}

// explain makes an error about the temporary file speak of the file that the user named, and of what became of it.
func (d draft) explain(err error, outcome string) error {
	switch e, ok := errors.AsType[*fs.PathError](err); {
	case ok && e.Path == d.temp:
		return fmt.Errorf("cannot write %s: %w%s", d.path, e.Err, outcome)
	case ok && e.Path == d.path: // it was written in place
		return fmt.Errorf("cannot write %s: %w", d.path, e.Err)
	}
	return err
}

// IsTemporary reports whether a file's name is that of one that Write leaves behind if its process is killed.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && len(name) == len(tempPrefix)+tempLetters
}
