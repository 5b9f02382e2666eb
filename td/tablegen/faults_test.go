package tablegen_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

const faultsFile = "testdata/faults.txt"

func isProgram(line string) bool {
	return line != "" && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "\t")
}

func TestFaults(t *testing.T) {
	want := llvmtest.Read(t, faultsFile)
	var got strings.Builder
	for line := range strings.Lines(want) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		got.WriteString(line)
		if line = strings.TrimSuffix(line, "\n"); !isProgram(line) {
			continue
		}
		_, err := tablegen.Parse("t", line, tablegen.Options{})
		if err == nil {
			t.Fatalf("accepted: %s", line)
		}
		fault := diag.Flatten(err)[0]
		fmt.Fprintf(&got, "\t%s: %s\n", fault.Pos, fault.Message)
		for _, note := range fault.Notes {
			fmt.Fprintf(&got, "\t%s\n", note)
		}
	}
	if *update {
		if err := os.WriteFile(faultsFile, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for i, line := range strings.Split(got.String(), "\n") {
		if !strings.HasPrefix(want, line) {
			t.Fatalf("%s:%d: now it is\n%s", faultsFile, i+1, line)
		}
		_, want, _ = strings.Cut(want, "\n")
	}
}

// TestFaultLines puts each token on a line of its own, so that agreeing on the line is agreeing on the token.
func TestFaultLines(t *testing.T) {
	llvmtest.Need(t, *oracle)
	for line := range strings.SplitSeq(llvmtest.Read(t, faultsFile), "\n") {
		// llvm-tblgen does not end, or goes out of bounds, on these.
		if !isProgram(line) || strings.Contains(line, "class A : B") || strings.Contains(line, "!head ( l )") || strings.Contains(line, "x { 2 }") {
			continue
		}
		if m, _ := (trial{text: strings.NewReplacer(" # ", " #\n", " ", "\n").Replace(line)}).compare(t); m.kind != "" {
			t.Errorf("%s\n%s: %s", line, m.kind, m.detail)
		}
	}
}

func TestRegularExpressions(t *testing.T) {
	var program strings.Builder
	for _, c := range []struct {
		pattern, text string
		matches       bool
	}{
		{`b+`, "abbc", true},
		{`^b`, `a\nb`, false},
		{`a$`, `a\n`, false},
		{`a.b`, `a\nb`, true},
		{`a[^x]b`, `a\nb`, true},
		{`\\d`, "1", false},
		{`\\d`, "d", true},
		{`a\\.`, "ab", false},
		{`[\\w]`, `\\`, true},
		{`[]a]`, "]", true},
		{`^[a-]$`, "-", true},
		{`^[[:digit:]x-z]{2,3}$`, "1y2", true},
		{`^(ab|c){2}$`, "abcc", false},
		{`a{,`, "a{,", true},
		{`a()b`, "ab", true},
		{`^.$`, "é", false},
		{`^é$`, "é", true},
	} {
		fmt.Fprintf(&program, "assert !eq(!match(\"%s\", \"%s\"), %v), \"wrong\";\n", c.text, c.pattern, c.matches)
	}
	c := trial{text: program.String()}
	if _, err := c.load(); err != nil {
		t.Error(err)
	}
	t.Run("oracle", func(t *testing.T) {
		llvmtest.Need(t, *oracle)
		_ = c.check(t)
	})
}
