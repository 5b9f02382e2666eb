package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/targets/x86"
)

func output(t *testing.T, source string, timeout time.Duration) (string, error) {
	t.Helper()
	var out strings.Builder
	err := run("t", strings.NewReader(source), &out, timeout)
	if errors.Is(err, jit.ErrUnsupported) {
		t.Skip(err)
	}
	return strings.Join(strings.Fields(out.String()), " "), err
}

func samples(t *testing.T) (sources []string) {
	names, _ := filepath.Glob("programs/*.tiny")
	if len(names) == 0 {
		t.Fatal("no programs")
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(text))
	}
	return sources
}

func TestSamplesPrintWhatTheirCommentsSay(t *testing.T) {
	for _, source := range samples(t) {
		var want []string
		for _, match := range regexp.MustCompile(`print\(.*// (\d+)`).FindAllStringSubmatch(source, -1) {
			want = append(want, match[1])
		}
		if got, err := output(t, source, time.Minute); err != nil || got == "" || got != strings.Join(want, " ") {
			t.Errorf("got %q, %v, not %q, from\n%s", got, err, want, source)
		}
	}
}

func TestLanguage(t *testing.T) {
	const library = `
		func sign(x) { if x < 0 { return -1; } else if x == 0 { return 0; } else { return 1; } print(99); }
		func nothing() {}
		func even(n) { return n == 0 || odd(n - 1); }
		func odd(n) { return n != 0 && even(n - 1); }
		func digits(a, b, c, d, e, f, g, h) { return ((((((a*10 + b)*10 + c)*10 + d)*10 + e)*10 + f)*10 + g)*10 + h; }`
	for body, want := range map[string]string{
		"print(1 + 2*3 - 4 - -1); print(-7/2); print(-7%2);":                   "4 -3 -1",
		"print(0x7fffffffffffffff + 1);":                                       "-9223372036854775808",
		"print(-1 < 0); print(2 <= 1); print(2 >= 2); print(!5); print(!0);":   "1 0 1 0 1",
		"print(print(0) && print(5)); print(print(2) || print(5));":            "0 0 2 1",
		"print(1 || 1/0); print(0 || 3 && (0 || 4)); print(1 || 0 && 0);":      "1 1 1",
		"var x = 1; if x { var x = x + 1; x = x*5; print(x); } print(x);":      "10 1",
		"print(sign(-5)); print(sign(0)); print(sign(9)); print(nothing());":   "-1 0 1 0",
		"print(even(1001)); print(digits(1, 2, 3, 4, 5, 6, 7, 8));":            "0 12345678",
		"var i = 0; while 1 { if print(i) == 2 { return 0; i = 7; } i=i+1; } ": "0 1 2",
	} {
		if got, err := output(t, "func main() {"+body+"}"+library, time.Minute); err != nil || got != want {
			t.Errorf("%s: got %q, %v, not %q", body, got, err, want)
		}
	}
}

func TestFaultsAreErrors(t *testing.T) {
	for body, want := range map[string]error{
		"return 1 / x;":            jit.ErrDivisionByZero,
		"var unused = 1 % 0;":      jit.ErrDivisionByZero,
		"return f(x + 1) + f(x);":  jit.ErrStackOverflow,
		"while 1 {}":               context.DeadlineExceeded,
		"while !x { x = x * 3; } ": context.DeadlineExceeded,
	} {
		timeout := time.Minute
		if errors.Is(want, context.DeadlineExceeded) {
			timeout = 50 * time.Millisecond
		}
		if _, err := output(t, "func main() { f(0); } func f(x) {"+body+"}", timeout); !errors.Is(err, want) {
			t.Errorf("%s: got %v, not %v", body, err, want)
		}
	}
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       `t:1:1: there is no function "main"`,
		"func main() {\n  x = 1;\n}":             `t:2:3: there is no variable "x"`,
		"func main() { if 1 { var x=1; } x=2; }": `t:1:33: there is no variable "x"`,
		"func main() { f(); }":                   `t:1:15: there is no function "f"`,
		"func main() { print(1, 2); }":           `t:1:15: the number of arguments is 2, but "print" takes 1`,
		"func main() { print(1) }":               `t:1:24: expected ";", found "}"`,
		"func main() { return 1 +; }":            `t:1:25: expected an expression, found ";"`,
		"func main() { var if = 1; }":            `t:1:19: expected a name, found "if"`,
		"func main() {":                          `t:1:14: expected "}", found the end of the file`,
		"func main(x) {}":                        `t:1:11: main takes no arguments`,
		"func f(x, x) {}":                        `t:1:11: there is already a variable "x"`,
		"func print() {}":                        `t:1:6: there is already a function "print"`,
		"func f() { f(9223372036854775808); }":   `t:1:14: this number does not fit in 64 bits`,
		"/* func":                                `t:1:8: comment not terminated`,

		"func f() { return " + strings.Repeat("(", 1e5): `t:1:218: this is nested more than 200 deep`,
		strings.Repeat(" ", maxSource+1):                `t: a program can have at most 262144 bytes`,
	} {
		if _, err := translate(x86.Target.Machine(), "t", strings.NewReader(source)); err == nil || err.Error() != want {
			t.Errorf("%.50s: got %v, not %s", source, err, want)
		}
	}
}

// No source may get as far as a mistake in the MIR, which the builder would report as being "in function" something.
func TestDamagedSamples(t *testing.T) {
	r, accepted := rand.New(rand.NewPCG(1, 1)), 0
	for _, source := range samples(t) {
		words := regexp.MustCompile(`\w+|\W`).FindAllString(source, -1)
		for range 1000 {
			damaged := slices.Clone(words)
			damaged[r.IntN(len(words))] = words[r.IntN(len(words))]
			_, err := translate(x86.Target.Machine(), "t", strings.NewReader(strings.Join(damaged, "")))
			if err == nil {
				accepted++
			} else if strings.Contains(err.Error(), "in function") {
				t.Fatalf("%v, from\n%s", err, strings.Join(damaged, ""))
			}
		}
	}
	if accepted == 0 {
		t.Error("every damaged program was refused")
	}
}
