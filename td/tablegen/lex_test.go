package tablegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

// lexCases has texts with a piece of their records, or with the start of their error.
var lexCases = []struct{ text, want string }{
	{"", "Defs"},
	{"def a;\r\n#ifdef X\r\nno\r\n#else\r\ndef b { code c = [{1\r\n2}]; }\r\n#endif\r\n", "[{1\r\n2}]"},
	{"// c\rdef a;\rdef b;", "def b"},
	{"// \x00\xff\ndef a { string s = \"\x00\x01\x7f\xff\"; }", "\"\x00\x01\x7f\xff\""},
	{"def a { list<string> s = [\"\xe2\x82\", \"\xe2\x82x\xf0\x9f\x98\", \"\xed\xa0\x80\xc0\xaf\", \"\xf4\x90\x80\x80\xe0\x80\", \"\ufffd\u2028\"]; }", "def a"},
	{"def \"\xff\"; def \"\U0001F600\"; def \"\xfe1\"; def \"\xfd\";", "def \xff"},
	{`def "!instanceof"; def "!tablegen_json_version";`, "def !instanceof"},
	{"def 0x; def 1b2; def 8i; def 1_;", "def 8i"},
	{"def a { list<int> l = [18446744073709551615, -9223372036854775808, +5, 0xFf, 010]; }", "[-1, -9223372036854775808, 5, 255, 10]"},
	{"def a { bits<66> b = 0b" + strings.Repeat("0", 65) + "1; }", "0, 1 }"},
	{`def a { string s = "\\\'\"\t\n"; }`, "\"\\'\"\t\n\""},
	{"def [{a}]; def b { string s = !cast<string>(a); }", `string s = "a"`},
	{"def a { code c = [{ {}}}]; }", "[{ {}}}]"},
	{"#ifndef X\ndef a;\n#endif ", "def a"},

	{"\ufeffdef a;", "1:1: TableGen does not allow a byte order mark"},
	{"\xff\xfed\x00", "1:1: the file is UTF-16"},
	{"d\x00e\x00f\x00", "1:1: the file is UTF-16"},
	{"def a;\n\x00", "2:1: unexpected NUL"},
	{"\n/*\n\x00*/", "2:1: there is a NUL byte"},
	{"def a {\ncode c = [{\n\x00}]; }", "2:10: there is a NUL byte"},
	{"def caf\xe9;", "1:8: unexpected byte 0xe9"},
	{"def a;\u00a0", `1:7: unexpected character '\u00a0'`},
	{"\f", `1:1: unexpected character '\f'`},
	{"def a; /", "1:8: unexpected character '/'"},
	{"/* /* */\n", "1:1: this comment has no closing"},
	{"/*/", "1:1: this comment has no closing"},
	{"defvar a = \"x\ny\";", "1:13: this string has no closing quote"},
	{`defvar a = "x`, "1:13: this string has no closing quote"},
	{`defvar a = "\r";`, "1:14: unknown escape"},
	{`defvar a = "\`, "1:14: unknown escape"},
	{"defvar a = [{ {}}];\n", "1:12: this code block has no closing"},
	{"defvar a = 18446744073709551616;", "1:12: this number does not fit"},
	{"defvar a = -9223372036854775809;", "1:12: this number does not fit"},
	{"defvar a = 0x10000000000000000;", "1:12: this number does not fit"},
	{"defvar a = [1][0..1];", "1:17: a range is written with three dots"},
	{"def a { dag d = (a $1); }", "1:20: expected a name after '$'"},
	{"defvar a = ! add(1, 2);", "1:12: expected the name of an operator"},
	{"include\nfoo", "2:1: expected a file name in quotes"},
	{"include include", "1:9: expected a file name in quotes"},
	{"\ninclude \"no such file\"", `2:9: cannot find the included file "no such file"`},
	{`include "."`, `1:9: cannot find the included file "."`},
	{"#ifdef\n", "1:7: expected the name of a macro after #ifdef"},
	{"#define 1\n", "1:9: expected the name of a macro after #define"},
	{"#define X 1\n", "1:11: only a comment may follow #define X"},
	{"#ifdef X /*\n*/ def a;\n#endif\n", "2:4: only a comment may follow #ifdef X"},
	{"#else\n", "1:1: #else without #ifdef"},
	{"\n#endif\n", "2:1: #endif without #ifdef"},
	{"#ifdef X\n#else\n#else\n#endif\n", "3:1: a second #else"},
	{"#ifdef X\ndef a;\n", "3:1: the file ends without #endif"},
	{"#ifndef X\ndef a;\n", "3:1: the file ends without #endif"},
	{"#ifdef X\ndef a;", "2:7: the file ends without #endif"},
	{"#ifndef X\n#endif", "2:1: #endif needs a line break"},
}

func TestLexing(t *testing.T) {
	for _, c := range lexCases {
		var out strings.Builder
		records, err := tablegen.Parse("in.td", c.text, tablegen.Options{})
		if err == nil {
			err = records.WriteText(&out)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "in.td:"+c.want) || err == nil && !strings.Contains(out.String(), c.want) {
			t.Errorf("%q gives %v%s, want %q", c.text, err, &out, c.want)
		}
	}
}

func TestLexingAsLLVM(t *testing.T) {
	llvmtest.Need(t, *oracle)
	for _, c := range lexCases {
		if m, _ := (trial{text: c.text}).compare(t); m.kind != "" {
			t.Errorf("%q: %s\n%s", c.text, m.kind, m.detail)
		}
	}
}

// inFolder moves the test into a new folder that holds some files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestIncludeOrder(t *testing.T) {
	inFolder(t, map[string]string{
		"main.td": "#ifndef MAIN\n#define MAIN\ninclude \"here.td\"\ninclude \"both.td\"\ninclude \"main.td\"\ndef last { int v = include \"value.td\"; }\n#endif\n",
		"here.td": "def here;", "a/here.td": "def hidden;",
		"a/both.td": "def first;", "b/both.td": "def second;",
		"a/value.td/a folder": "", "b/value.td": "7",
	})
	records, err := tablegen.Load("main.td", tablegen.Options{IncludeDirs: []string{"missing", "main.td", "a", "./b/"}})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, def := range records.Defs() {
		names = append(names, def.Name())
	}
	if !slices.Equal(names, []string{"first", "here", "last"}) || records.Def("last").Field("v").Int() != 7 {
		t.Errorf("the defs are %v", names)
	}
	if got := records.Included(); !slices.Equal(got, []string{"./b/value.td", filepath.Join("a", "both.td"), "here.td", "main.td"}) {
		t.Errorf("the included files are %v", got)
	}
}

func TestBadIncludes(t *testing.T) {
	files := map[string]string{
		"self.td":       `include "self.td"`,
		"sub/beside.td": `include "other.td"`, "sub/other.td": "",
		"opens.td": "include \"open.td\"\n#endif\n", "open.td": "#ifndef X\n",
		"closes.td": "#ifndef X\ninclude \"close.td\"\n", "close.td": "#endif\n",
		"bom.td": `include "marked.td"`, "marked.td": "\ufeff",
		"wide30.td": "",
		"long.td":   strings.Repeat("include \"off.td\"\n", 1100), "off.td": "#ifdef X\n." + strings.Repeat(" ", 1<<20) + "\n#endif\n",
		"big.td": `include "huge.td"`, "huge.td": "",
	}
	for i := range 30 {
		files[fmt.Sprintf("wide%d.td", i)] = strings.Repeat(fmt.Sprintf("include \"wide%d.td\"\n", i+1), 2)
	}
	inFolder(t, files)
	if err := os.Truncate("huge.td", 256<<20+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		"self.td":       {"self.td:1:9: includes are nested more than 1000 deep", "self.td includes itself"},
		"sub/beside.td": {"sub/beside.td:1:9: cannot find", "add -I sub"},
		"opens.td":      {"open.td:2:1: the file ends without #endif", "open.td:1:1"},
		"closes.td":     {"close.td:1:1: #endif without"},
		"bom.td":        {"marked.td:1:1: TableGen does not allow a byte order mark"},
		"wide0.td":      {"there are more than 1000000 includes"},
		"long.td":       {"long.td:1024:9: the included files come to more than 1024 MiB"},
		"big.td":        {"big.td:1:9: ", "larger than 256 MiB"},
		"huge.td":       {"huge.td:1:1: the file is larger than 256 MiB"},
	} {
		_, err := tablegen.Load(path, tablegen.Options{})
		for _, piece := range want {
			if err == nil || !strings.Contains(err.Error(), piece) {
				t.Errorf("%s gives %v, want %q", path, err, piece)
			}
		}
	}
}

func TestAMissingIncludeSaysWhatToDo(t *testing.T) {
	_, err := tablegen.Parse("in.td", `include "llvm/Lost.td"`, tablegen.Options{IncludeDirs: []string{"lib", "."}})
	if want := "looked in the working folder, lib; name another folder with -I"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestMacros(t *testing.T) {
	var notes strings.Builder
	records, err := tablegen.Parse("in.td", "#ifdef X\ndef a;\n#define X\n#endif\n", tablegen.Options{Defines: []string{"X"}, Notes: &notes})
	if err != nil || records.Def("a") == nil || !strings.HasPrefix(notes.String(), "in.td:3:9: warning: the macro X is already defined") {
		t.Errorf("got %v, and the notes %q", err, &notes)
	}
	if _, err := tablegen.Parse("in.td", "", tablegen.Options{Defines: []string{"X=1"}}); err == nil || !strings.HasPrefix(err.Error(), `cannot define "X=1"`) {
		t.Errorf("got %v", err)
	}
}
