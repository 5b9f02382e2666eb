package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/llvmtest"
)

var (
	fence     = regexp.MustCompile("(?s)(.*?)\n```(\\w+)\n(.*?)```\n")
	namedFile = regexp.MustCompile("(?s)(Save|Add) [^`]*`([^`]+)`:\n$")
)

// TestTutorial does what docs/tutorial.md says. In the output that it shows, "…" stands for any text.
func TestTutorial(t *testing.T) {
	page := llvmtest.Read(t, "../../docs/tutorial.md")
	t.Chdir(t.TempDir())
	commands := 0
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		if block[2] != "console" {
			step := namedFile.FindStringSubmatch(block[1])
			if step == nil {
				t.Fatalf("nothing says where this goes:\n%s", block[3])
			}
			old, _ := os.ReadFile(step[2])
			if err := os.WriteFile(step[2], append(old, block[3]...), 0o600); err != nil {
				t.Fatal(err)
			}
			continue
		}
		for _, session := range strings.Split("\n"+block[3], "\n$ ")[1:] {
			line, want, _ := strings.Cut(strings.TrimSuffix(session, "\n")+"\n", "\n")
			got := runLine(t, strings.Fields(line))
			pattern := strings.NewReplacer("…\n", "(?s:.*)", "…", ".*").Replace(regexp.QuoteMeta(want))
			if commands++; !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
				t.Fatalf("%s gives\n%swant\n%s", line, got, want)
			}
		}
	}
	if _, err := os.Stat("tiny/selector_gen.go"); err != nil || commands < 10 {
		t.Errorf("after %d commands: %v", commands, err)
	}
}

func runLine(t *testing.T, words []string) string {
	t.Helper()
	if words[0] == "tblgen" {
		_, out, errs := tblgen("", words[1:]...)
		return filepath.ToSlash(errs + out)
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skipf("the tutorial needs %s", words[0])
	}
	out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, out)
	}
	return string(out)
}
