package tablegen_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

// TestPrograms compares what each file of testdata/programs gives with the .txt and .json beside it, which
// llvm-tblgen wrote under -update.
func TestPrograms(t *testing.T) {
	for _, path := range tdFiles(t, "testdata/programs") {
		c := trial{path: path}
		records, err := c.load()
		if err != nil {
			t.Error(err)
			continue
		}
		for _, form := range []struct {
			extension, backEnd string
			write              func(io.Writer) error
		}{{".txt", "-print-records", records.WriteText}, {".json", "-dump-json", records.WriteJSON}} {
			expected := strings.TrimSuffix(path, ".td") + form.extension
			if *update {
				out, _, err := c.llvm(t, form.backEnd)
				if err == nil {
					err = os.WriteFile(expected, out, 0o600)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			if d := difference(form.write, []byte(llvmtest.Read(t, expected))); d != "" {
				t.Errorf("%s: %s", expected, d)
			}
		}
	}
}

// FuzzParse demands that any text gives valid output or an error with a position.
func FuzzParse(f *testing.F) {
	for _, path := range tdFiles(f, "testdata/programs") {
		f.Add(llvmtest.Read(f, path))
	}
	for _, c := range lexCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			t.Skip("it could read any file")
		}
		records, err := tablegen.Parse("fuzz.td", text, tablegen.Options{Notes: io.Discard})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "fuzz.td:") {
				t.Fatalf("no position in %v", err)
			}
			return
		}
		var out bytes.Buffer
		if err := errors.Join(records.WriteText(io.Discard), records.WriteJSON(&out)); err != nil || !json.Valid(out.Bytes()) {
			t.Fatalf("%v\n%s", err, &out)
		}
	})
}
