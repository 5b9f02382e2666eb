package tomlin

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/tblgen/tblgen/internal/diag"
)

var valid = []string{
	"", "# only a comment", "a = 1", "a=-0\nb=+12_3\nc=0xdead_BEEF\nd=0o17\ne=0b1_0\nf=-9223372036854775808",
	"t = true # so\r\nf = false\r\n", "x = [1.5, -0e+1_0, inf, -nan, 6E2]",
	"d = [1979-05-27, 1979-05-27T07:32:00Z, 1979-05-27 07:32:00.5-07:00, 07:32, 2024-02-29t00:00]",
	`s = "a\tb\"c\\\e\x41\u00e9\U0001F600é"`, `s = 'c:\dir "x"'`, `s = ""`, "s = ''",
	"s = \"\"\"\none \\\n   \n  two\"\"\"\"\"", "s = '''\n'a''\nb\\'''''", "s = \"\"\"a\r\nb\"\"\"", `s = """"""`,
	`"a.b" = 1` + "\n'c d'.e . \"\\u0066\" = 2\n\"\" = 3\n1-2_3 = 4",
	"a = [\n  1, # one\n  [2, 'b'],\n  { c = {} },\n]", "a = {\n b = 1, # so\n c.d = 2,\n}",
	"[a.b.c]\nx = 1\n[a]\ny = 2\n[ a . d ]", "a.b = 1\na.c.d = 2\n[a.e]\nf = 3",
	"[[r]]\nn = 1\n[r.t]\nk = 1\n[[r.s]]\n[[r]]\nn = 2\n[r.t]\n[[r.s]]\n[[r.s]]",
}

// refusals holds each message. A "^" marks where it points.
var refusals = [][2]string{
	{"a = 'x^\xff'", "the byte 0xff is not UTF-8; save the file as UTF-8 text"},
	{"a = [^\n\n", "expected a value, but the file ends"},
	{"a = ^\nb = 1", "expected a value, but the line ends"},
	{"a = [1 ^2]", `expected "," or "]", not "2"`},
	{"a = { b = 1 ^c = 2 }", `expected "," or "}", not "c"`},
	{"a = [^,]", `expected a value, not ","`},
	{"a = 1 ^b = 2", `expected the end of the line, not "b"`},
	{"a = 1^\rb = 2", `expected the end of the line, not "\r"`},
	{"a ^b = 2", `expected "=" after the key, not "b"`},
	{"a. ^= 2", `expected a key, not "="`},
	{"[[a^]\n", `expected "]]", not "]"`},
	{"# a^\x00", `a comment cannot hold the control character '\x00'`},
	{"a = 'b^\x7f'", `a string cannot hold the control character '\x7f'; in double quotes, write \u007f`},
	{"a = ^'b\nc = 'd'", "this string has no closing quote"},
	{"a = ^'''b''", "this string has no closing quote"},
	{`a = "b^\d"`, `this is no escape; write \\ for a backslash, or put the string in single quotes`},
	{`a = "^\u12"`, `\u takes 4 hexadecimal digits, the number of a Unicode character`},
	{`a = "^\ud800"`, `\u takes 4 hexadecimal digits, the number of a Unicode character`},
	{"a = ^gr32", "expected a value, not gr32; put text in quotes"},
	{"a = ^0..7", "0..7 is not a number or a date as TOML writes them; if it is text, put it in quotes"},
	{"a = ^007", "007 is not a number or a date as TOML writes them; if it is text, put it in quotes"},
	{"a = ^2023-02-29", "2023-02-29 is not a number or a date as TOML writes them; if it is text, put it in quotes"},
	{"a = ^0x8000000000000000", "0x8000000000000000 is out of range for int64; put an integer from 2^63 on in quotes"},
	{"a = 1\n^a = 2", `the key "a" is already defined, at line 1`},
	{"[a]\n[^a]", `the key "a" is already defined, at line 1`},
	{"a.b = 1\n[^a]", `the key "a" is already defined, at line 1`},
	{"a = []\n[[^a]]", `the key "a" is already defined, at line 1`},
	{"[[a]]\n[^a]", `the key "a" is already defined, at line 1`},
	{"a = [{}]\n[^a.b]", `the key "a" already has a value that is no table`},
	{"a = {}\n^a.b = 1", `"a" is written out in braces at line 1, so nothing can add to it`},
	{"[a.b]\n[a]\n^b.c = 1", `"b" has its own header at line 1; put this key under that`},
	{strings.Repeat("a.", 15) + "a^.a = 1", "tables, arrays and dotted keys can be nested at most 16 deep"},
	{"a = " + strings.Repeat("{b=", 16) + "^{", "tables, arrays and dotted keys can be nested at most 16 deep"},
}

func parse(text string) (v *Value, err *diag.Error) {
	err = diag.Catch(func() { v = Parse(&diag.File{Name: "f", Text: text}) })
	return v, err
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		before, after, _ := strings.Cut(c[0], "^")
		if _, err := parse(before + after); err == nil || err.Message != c[1] || err.Pos.Offset != len(before) {
			t.Errorf("%q gives %v", c[0], err)
		}
	}
}

func TestPositionsInStrings(t *testing.T) {
	const text = "a = \"\"\"\nx\\u00e9\\\n  y\\tz\"\"\""
	v, _ := parse(text)
	s := v.Get("a").Text
	var got []string
	for i := range len(s.Value) + 1 {
		got = append(got, text[s.At(i).Offset:][:2])
	}
	if want := `[x\ \u \u y\ \t z" ""]`; s.Value != "xéy\tz" || fmt.Sprint(got) != want {
		t.Errorf("%q is at %v", s.Value, got)
	}
}

// same reports whether a value is what the library decoded.
func same(v *Value, decoded any) bool {
	var items []any
	switch d := decoded.(type) {
	case map[string]any:
		for _, e := range v.Entries {
			if !same(e.Value, d[e.Key.Value]) {
				return false
			}
		}
		return v.Kind == Table && len(v.Entries) == len(d)
	case []map[string]any:
		for _, item := range d {
			items = append(items, item)
		}
	case []any:
		items = d
	case string:
		return v.Kind == String && v.Text.Value == d && (v.Text.Offsets == nil || len(v.Text.Offsets) == len(d)+1)
	case int64:
		return v.Kind == Integer && v.Number == d
	case bool:
		return v.Kind == Boolean && v.Number != 0 == d
	default:
		return v.Kind == Other && d != nil
	}
	for i := range min(len(items), len(v.Items)) {
		if !same(v.Items[i], items[i]) {
			return false
		}
	}
	return v.Kind == Array && len(v.Items) == len(items)
}

var (
	// The library lets some keys be defined twice, and has no limits.
	stricter = regexp.MustCompile(`already|in braces|own header|at most`)
	// It also computes floats, which no target has.
	laxer = regexp.MustCompile(`out of range for float64`)
	// And it can lose the neighbours of a table whose key is empty.
	emptyKey = regexp.MustCompile(`(""|'')\s*(\.|=\s*[{[])`)
)

// agree holds the parser to the library, and reports whether it takes the text.
func agree(t *testing.T, text string) bool {
	t.Helper()
	v, ours := parse(text)
	if ours != nil && stricter.MatchString(ours.Message) {
		return false
	}
	var decoded map[string]any
	_, theirs := toml.Decode(text, &decoded)
	if (ours == nil) != (theirs == nil) && !laxer.MatchString(fmt.Sprint(theirs)) {
		t.Errorf("%q gives %v, and in the library %v", text, ours, theirs)
	} else if ours == nil && theirs == nil && !same(v, decoded) && !emptyKey.MatchString(text) {
		t.Errorf("%q is not read as %v", text, decoded)
	}
	return ours == nil
}

func TestAgainstTheLibrary(t *testing.T) {
	texts := valid
	root := os.DirFS("../../targets")
	paths, _ := fs.Glob(root, "*/*/*.toml")
	for _, path := range paths {
		text, _ := fs.ReadFile(root, path)
		texts = append(texts[:len(texts):len(texts)], string(text))
	}
	for _, text := range texts {
		if !agree(t, text) {
			t.Errorf("%q is refused", text)
		}
	}
	r, taken := rand.New(rand.NewPCG(1, 2)), 0
	for n := 0; n < 20_000 && !t.Failed(); n++ {
		a, b := valid[r.IntN(len(valid))], valid[r.IntN(len(valid))]
		i, j := r.IntN(len(a)+1), r.IntN(len(b)+1)
		if agree(t, a[:i]+b[j:min(len(b), j+r.IntN(4))]+a[min(len(a), i+r.IntN(3)):]) {
			taken++
		}
	}
	if len(paths) < 10 || taken < 2000 {
		t.Errorf("only %d files and %d changed texts were compared", len(paths), taken)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range valid {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A file loses its byte order mark, or is refused as UTF-16, before it is parsed.
		if file, err := diag.Decode("f", text); err == nil && file.Text == text {
			agree(t, text)
		}
	})
}
