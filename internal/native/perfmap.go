package native

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// PerfMap holds lines for the file in which perf looks up the names of code that has no file.
type PerfMap []byte

// Add names a stretch of code.
func (m *PerfMap) Add(address uintptr, size int, name string) {
	oneLine := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
	*m = fmt.Appendf(*m, "%x %x %s\n", address, size, oneLine)
}

// Write appends the lines to this process's file, in one write, so that those of several goroutines do not mix.
func (m PerfMap) Write() error {
	f, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_APPEND|noFollow, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(m)
	return errors.Join(err, f.Close())
}
