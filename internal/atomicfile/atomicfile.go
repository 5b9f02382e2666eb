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
	"strings"
)

const tempPrefix, tempLetters = ".tblgen-", 12

// Write gives write a temporary file beside path, and renames it to path if all went well. It keeps
// the permissions of an existing file and follows a symbolic link. A device or a pipe, which cannot be
// replaced, is written in place.
func Write(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	temp := filepath.Join(filepath.Dir(path), tempPrefix+rand.Text()[:tempLetters])
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return rename(err, temp, path)
	}
	err = write(f)
	if err == nil && exists {
		err = f.Chmod(old.Mode().Perm())
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the first error is the one to report
	}
	return rename(err, temp, path)
}

// rename makes an error about the temporary file speak of the file that the user named.
func rename(err error, temp, path string) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == temp {
		return fmt.Errorf("cannot write %s: %w", path, e.Err)
	}
	return err
}

// File is the path and the whole text of a file.
type File struct{ Path, Text string }

// WriteAll writes every file in full before it renames any, so that a full disk leaves them all as they were. The first is renamed last.
func WriteAll(files []File) error {
	if len(files) == 0 {
		return nil
	}
	return Write(files[0].Path, func(w io.Writer) error {
		if _, err := io.WriteString(w, files[0].Text); err != nil {
			return err
		}
		return WriteAll(files[1:])
	})
}

// IsTemporary reports whether a file's name is that of one that Write leaves behind if its process is killed.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && len(name) == len(tempPrefix)+tempLetters
}
