package selector

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tblgen/tblgen/internal/atomicfile"
)

// WritePackage writes the Go package into a folder, as selector_gen.go. It replaces only a file that it
// wrote before.
func (p *Program) WritePackage(dir, pkg string) error {
	src, err := p.Go(pkg)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "selector_gen.go")
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !bytes.HasPrefix(old, []byte(generatedHeader)) {
		return fmt.Errorf("%s was not written by tblgen, so it is left as it is; move it, or give another folder", path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(src)
		return err
	})
}
