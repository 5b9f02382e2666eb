package predicates

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of functions in the manual")

func TestManualListsTheFunctions(t *testing.T) {
	const path, heading = "../docs/predicates.md", "## Functions\n\n"
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text, _, _ := strings.Cut(string(old), heading)
	text += heading + "| Function | Meaning |\n|---|---|\n"
	for _, f := range functions {
		text += fmt.Sprintf("| `%s` | %s |\n", f.signature, f.doc)
	}
	if *update {
		err = os.WriteFile(path, []byte(text), 0o600)
	} else if text != string(old) {
		t.Error("docs/predicates.md is stale; run go test ./predicates -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
