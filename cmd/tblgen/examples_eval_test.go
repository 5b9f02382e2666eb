package main

import (
	"regexp"
	"testing"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

var printComment = regexp.MustCompile(`(?m)^fmt\.Print.* // (.*\n)`)

// runCommented runs examples of package eval, in which a comment after each print says what it prints.
func runCommented(t *testing.T, examples []example) {
	for _, e := range examples {
		want := ""
		for _, comment := range printComment.FindAllStringSubmatch(e.text, -1) {
			want += comment[1]
		}
		program := "package main\nimport (\"fmt\"; \"" + module + "/eval\")\nfunc main() {\n" + e.text + "}\n"
		if got := goTool(t, "../..", "run", llvmtest.Write(t, "main.go", program)); got != want || want == "" {
			t.Errorf("%s prints\n%s", e, got)
		}
	}
}
