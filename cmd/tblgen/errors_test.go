package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// expectFault runs a command on text in which "@" marks where the error must point.
func expectFault(t *testing.T, marked, message string, command func(text string) (int, string, string)) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "@")
	line, column := 1+strings.Count(before, "\n"), len([]rune(before[strings.LastIndex(before, "\n")+1:]))+1
	status, _, errs := command(before + after)
	first, _, _ := strings.Cut(errs, "\n")
	if want := ":" + strconv.Itoa(line) + ":" + strconv.Itoa(column) + ": "; status != 1 || !strings.Contains(first, want) || !strings.Contains(first, message) {
		t.Errorf("%s\ngives status %d and\n%swant %s…%s", marked, status, errs, want, message)
	}
}

// TestCaretInsideEscapes checks that a column counts the text as it is written, not as TOML decodes it.
func TestCaretInsideEscapes(t *testing.T) {
	for _, emit := range []string{`"(ADD32rr\t\u0024a, @$c)"`, "\"\"\"\n  (ADD32rr \\\n   $a,\n @$c)\"\"\"", `'(ADD{w}rr $a, @$c)'`} {
		text := "extends = 'x86'\n[[rule]]\nwith = { w = 32 }\nname = 'r'\nmatch = '(add $a, $b)'\nemit = " + emit
		expectFault(t, text, "$c is not bound", func(text string) (int, string, string) {
			return tblgen("", "check", llvmtest.Write(t, "extra.toml", text))
		})
	}
}

func TestMIRErrors(t *testing.T) {
	const head = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $edi\n    "
	for body, message := range map[string]string{
		"%1:_(s32) = @G_AD %0, %0":                         `did you mean "G_ADD"`,
		"@%1:_(s32) = G_ADD %0":                            "takes 2 operands",
		"@%1:_(s64) = G_ADD %0, %0":                        "must be s64",
		"@%1:_(s32) = G_ADD %0, %7":                        "%7 is never defined",
		"@%1:_(s32) = G_ADD %0, %1":                        "used before",
		"@%1:_(s16) = G_ZEXT %0":                           "must widen",
		"%1:@gr33 = COPY %0":                               "no register class",
		"$@eaz = COPY %0":                                  "no register",
		"%1:_(s32@":                                        `expected ")"`,
		"G_BR %bb.@9":                                      "bb.9 is never defined",
		"%1:_(s8) = G_CONSTANT i8 @256":                    "8 bits",
		"%1:_(p0) = COPY $rsi\n    @%2:_(s32) = G_LOAD %1": "memory operand",
		"%@99999999999:_(s32) = COPY %0":                   "too large",
		"@%1:_(s32) = G_FREM %0, %0\n    $eax = COPY %1":   "in function f: no rule selects G_FREM",
		"G_BRCOND %0, %bb.2\n  bb.1:\n    %1:_(s32) = COPY %0\n  bb.2:\n    @$eax = COPY %1": "every path",
	} {
		expectFault(t, head+body+"\n    RET 0\n...\n", message, func(text string) (int, string, string) { return tblgen(text, "select", "--target", "x86", "-") })
	}
}

// TestSavedOtherwise checks that a byte order mark and CRLF change nothing.
func TestSavedOtherwise(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../targets/x86")); err != nil {
		t.Fatal(err)
	}
	top, _ := filepath.Glob(dir + "/*.toml")
	nested, _ := filepath.Glob(dir + "/*/*.toml")
	for _, path := range append(top, nested...) {
		if err := os.WriteFile(path, []byte(windows(llvmtest.Read(t, path))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, got, errs := tblgen("", "gen", dir); got != llvmtest.Read(t, "../../targets/x86/selector_gen.go") {
		t.Errorf("the package differs\n%s", errs)
	}
	mir := llvmtest.Read(t, "../../examples/sum.mir")
	_, want, _ := tblgen(mir, "select", "--target", "x86", "-")
	if _, got, errs := tblgen(windows(mir), "select", "--target", "x86", "-"); got != want || want == "" {
		t.Errorf("the selected MIR differs\n%s", errs)
	}
}

var (
	word    = regexp.MustCompile(`[\w$%]+|\S`)
	located = regexp.MustCompile(`^\S+:\d+:\d+: `)
)

// damage cuts text short, or replaces a few of its words by others from it.
func damage(r *rand.Rand, text string) string {
	if r.IntN(10) == 0 {
		return text[:r.IntN(len(text))]
	}
	for range 1 + r.IntN(2) {
		words := word.FindAllStringIndex(text, -1)
		to, from := words[r.IntN(len(words))], words[r.IntN(len(words))]
		for tries := 0; tries < 20 && (text[from[0]] == '%' || text[from[0]] == '$') != (text[to[0]] == '%' || text[to[0]] == '$'); tries++ {
			from = words[r.IntN(len(words))]
		}
		text = text[:to[0]] + text[from[0]:from[1]][:(from[1]-from[0])*min(1, r.IntN(6))] + text[to[1]:]
	}
	return text
}

// TestDamagedInput checks that damaged files are taken, or refused with a position, and never panic.
func TestDamagedInput(t *testing.T) {
	r := rand.New(rand.NewPCG(1, *seed))
	sum, wide := llvmtest.Read(t, "../../examples/sum.mir"), llvmtest.Read(t, "../../examples/toy32/wide.mir")
	target := llvmtest.Read(t, "../../examples/toy32/target.toml")
	path := llvmtest.Write(t, "target.toml", "")
	try := func(description, stdin string, args ...string) {
		if err := os.WriteFile(path, []byte(description), 0o600); err != nil {
			t.Fatal(err)
		}
		if status, _, errs := tblgen(stdin, args...); status != 0 && (status != 1 || !located.MatchString(errs)) {
			t.Fatalf("status %d: %s\non\n%s\n%s", status, errs, description, stdin)
		}
	}
	for range *rounds {
		try("", damage(r, sum), "select", "--target", "x86", "-")
		try(target, damage(r, wide), "select", "--target", path, "-")
		try(damage(r, target), wide, "select", "--target", path, "-")
		try(damage(r, target), "", "check", path)
		try(target, damage(r, wide), "explain", "--all", "--target", path, "-")
	}
}
