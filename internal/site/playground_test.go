package site

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/site/playground"
)

func TestPlaygroundExamples(t *testing.T) {
	var examples []example
	_, text, _ := bytes.Cut(build(t, toy(t, ""))["assets/examples.js"], []byte(" = "))
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&examples); err != nil || examples[len(examples)-1].Name != "Your target, toy32" {
		t.Fatal(err, string(text))
	}
	for _, e := range examples {
		if got := playground.Run(e.Request); got.Failed || got.Messages != "" || (got.Selected == "" || got.Explanation == "") != (e.MIR == "") {
			t.Errorf("%s: %+v", e.Name, got)
		}
	}
}

func TestPlaygroundReadsNoFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "secret", "target.toml")
	put(t, dir, "secret/target.toml", "password = 1")
	t.Chdir(filepath.Dir(file))
	if _, err := os.Stat("../secret/target.toml"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{file, filepath.Dir(file), "../secret/target.toml", "../secret", "../*/*.toml", "x86/../../secret"} {
		for _, form := range []string{"name = 't'\ninclude = [%q]", "extends = %q"} {
			rules := fmt.Sprintf(form, name)
			if got := playground.Run(playground.Request{Rules: rules}); !got.Failed || strings.Contains(got.Messages, "password") || !strings.Contains(got.Messages, "target.toml:") {
				t.Errorf("%s: %+v", rules, got)
			}
		}
	}
}
