package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling"
)

// TestReferences checks the parts of the manual that are generated. Each runs from a line to the end of its page.
func TestReferences(t *testing.T) {
	for _, part := range []struct{ page, after, text string }{
		{"cli.md", "## Commands\n", commandReference()},
		{"opcodes.md", "## Generic opcodes\n", opcodeReference(t)},
		{"match-table.md", "in the last 16.\n", operationReference()},
	} {
		path := "../../docs/" + part.page
		old, err := os.ReadFile(path)
		before, _, found := strings.Cut(string(old), part.after)
		if err != nil || !found {
			t.Fatalf("%s has no %q: %v", part.page, part.after, err)
		}
		if text := before + part.after + part.text; *update {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		} else if text != string(old) {
			t.Errorf("docs/%s is stale; run go test ./cmd/tblgen -run References -update", part.page)
		}
	}
}

func tableHead(columns ...string) string {
	return "\n" + tableRow(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

func tableRow(cells ...string) (row string) {
	for _, cell := range cells {
		row += "| " + strings.ReplaceAll(strings.TrimSpace(cell), "|", `\|`) + " "
	}
	return row + "|\n"
}

func inlineCode(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "`" + text + "`"
}

func flagReference(flags *pflag.FlagSet) (text string) {
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := "--" + f.Name + " " + strings.ToUpper(value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += "; by default, " + strings.Trim(f.DefValue, "[]")
		}
		if !f.Hidden {
			text += tableRow(inlineCode(name), usage)
		}
	})
	if text == "" {
		return ""
	}
	return tableHead("Flag", "Meaning") + text
}

func commandReference() string {
	root := rootCommand(io.Discard)
	text := "\nEvery command takes `--help`, and this:\n" + flagReference(root.PersistentFlags())
	for _, c := range root.Commands() {
		if c.Name() == "help" {
			continue
		}
		about, use := c.Long, c.Use
		if c.HasSubCommands() {
			var names []string
			for _, sub := range c.Commands() {
				names = append(names, sub.Name())
			}
			about, use = "", use+" "+strings.Join(names, "|")
		}
		if about == "" {
			about = c.Short + "."
		}
		text += fmt.Sprintf("\n### tblgen %s\n\n`tblgen %s`\n\n%s\n%s", c.Name(), use, strings.ReplaceAll(about, "[[combine]]", "`[[combine]]`"), flagReference(c.LocalNonPersistentFlags()))
	}
	return text
}

func opcodeReference(t *testing.T) string {
	lines, err := os.ReadFile("../../globalisel/mir/opcodes.txt")
	if err != nil {
		t.Fatal(err)
	}
	text := tableHead("Opcode", "Signature", "Properties")
	for line := range strings.Lines(string(lines)) {
		if fields := strings.Split(line, "|"); len(fields) == 3 && line[0] != '#' {
			text += tableRow(inlineCode(fields[0]), inlineCode(fields[1]), strings.Join(strings.Fields(fields[2]), ", "))
		}
	}
	prelude, err := tooling.Prelude()
	if err != nil {
		t.Fatal(err)
	}
	text += "\n## Fragments\n\nThese have TableGen's names. A target's own fragment of the same name takes the place of one.\n" +
		tableHead("Fragment", "Matches", "Where")
	for _, name := range slices.Sorted(maps.Keys(model.Of(prelude).Fragments)) {
		for _, f := range model.Of(prelude).Fragments[name] {
			var conditions []string
			for _, where := range f.Where {
				conditions = append(conditions, where.Text().Value)
			}
			text += tableRow(inlineCode(name), inlineCode(f.Match.String()), inlineCode(strings.Join(conditions, " && ")))
		}
	}
	return text
}

func operationReference() string {
	text := tableHead("Operation", "Further words", "Meaning")
	for _, op := range bytecode.Ops {
		if op.Name != "" {
			text += tableRow(inlineCode(op.Name), op.Words, op.Doc)
		}
	}
	return text
}
