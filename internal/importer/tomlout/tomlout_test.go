package tomlout_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/BurntSushi/toml"

	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

var awkward = []string{
	"plain", `"quoted"`, `it's "both"`, `back\slash`, "two\nlines\r\n", "\x00\x1b\x7f\t", "é\u2028\U000E0001", "{w}", "{{", "}", "'''", `"""`, "# no comment", "a.b",
}

func TestTextReadsBack(t *testing.T) {
	for _, text := range awkward {
		var w tomlout.Writer
		w.Comment(text)
		w.Table("outer", text)
		w.Text(text, text)
		w.Table("rest")
		w.List("list", slices.Repeat([]string{text}, 40))
		w.Pairs("pairs", [][2]string{{text, text}, {"other", "x"}})
		var got struct {
			Outer map[string]map[string]string
			Rest  struct {
				List  []string
				Pairs map[string]string
			}
		}
		written := w.Take()
		if _, err := toml.Decode(written, &got); err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		if got.Outer[text][text] != text || !slices.Equal(got.Rest.List, slices.Repeat([]string{text}, 40)) || got.Rest.Pairs[text] != text {
			t.Errorf("%q came back as %q from\n%s", text, got, written)
		}
	}
}

func TestRecordsAreNoTemplates(t *testing.T) {
	for _, text := range awkward {
		var w tomlout.Writer
		w.Int("format", 1)
		w.Text("name", "toy")
		w.Record("instruction")
		w.Text("name", "NOP")
		w.Text("doc", text)
		w.Texts("properties", []string{"effects"})
		target, err := td.LoadFS(fstest.MapFS{"target.toml": {Data: []byte(w.Take())}}, ".")
		if err != nil {
			t.Fatal(err)
		}
		if got := model.Of(target).Instrs[0].Doc; got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
}

func TestLayout(t *testing.T) {
	var w tomlout.Writer
	w.Record("rule")
	w.Text("absent", "")
	w.Int("absent", 0)
	w.Flag("absent", false)
	w.Texts("absent", nil)
	w.Texts("one", []string{"a"})
	w.List("none", nil)
	w.Inline("table", func() {
		w.Number("n", 0)
		w.Inline("empty", func() {})
		w.Texts("two", []string{"a", "b"})
	})
	long := "(" + strings.Repeat("x ", 40) + ")"
	w.Texts("emit", []string{long, long})
	want := `[[rule]]
one = "a"
none = []
table = { n = 0, empty = {}, two = ["a", "b"] }
emit = [
  "` + long + `",
  "` + long + `",
]
`
	if got := w.Take(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRanges(t *testing.T) {
	for names, want := range map[string]string{
		"r8d r9d r10d r11w":        "r8..10d r11w",
		"a1 a2 b3 b4 b5 b7":        "a1 a2 b3..5 b7",
		"x3 x2 x1":                 "x3 x2 x1",
		"v01 v02 v03":              "v01 v02 v03",
		"d0_d1 d1_d1 d2_d1":        "d0_d1 d1_d1 d2_d1",
		"r9998 r9999 r10000 1 2 3": "r9998 r9999 r10000 1..3",
	} {
		if got := strings.Join(tomlout.Ranges(strings.Fields(names)), " "); got != want {
			t.Errorf("%s gave %s, not %s", names, got, want)
		}
	}
}
