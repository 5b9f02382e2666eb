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
	var scalar, vector string
	for _, f := range functions {
		scalar += fmt.Sprintf("| `%s` | %s |\n", f.signature, f.doc)
	}
	for _, f := range vectorFunctions {
		mark := ""
		if f.op.Partial && !f.asks {
			mark = "*partial*: "
		}
		vector += fmt.Sprintf("| `%s` | %s%s |\n", f.signature, mark, f.doc)
	}
	checkManual(t, "../../docs/predicates.md", scalar)
	checkManual(t, "../../docs/masks.md", vector)
}

func checkManual(t *testing.T, path, rows string) {
	t.Helper()
	const heading = "## Functions\n\n"
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text, _, _ := strings.Cut(string(old), heading)
	text += heading + "| Function | Meaning |\n|---|---|\n" + rows
	if *update {
		err = os.WriteFile(path, []byte(text), 0o600)
	} else if text != string(old) {
		t.Errorf("%s is stale; run go test ./internal/predicates -update", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}
