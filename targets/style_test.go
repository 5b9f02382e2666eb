package targets_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tblgen/tblgen/targets"
)

// TestFilesAreEasyToRead holds the descriptions to their style, since authors of targets learn from them.
func TestFilesAreEasyToRead(t *testing.T) {
	const columns = 120
	err := fs.WalkDir(targets.Sources, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".toml" {
			return err
		}
		text, err := targets.Sources.ReadFile(name)
		if !strings.HasPrefix(string(text), "# ") {
			t.Errorf("%s:1: open with a comment that says what the file holds", name)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if utf8.RuneCountInString(line) > columns {
				t.Errorf("%s:%d: this line has over %d columns", name, i+1, columns)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
