package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tblgen/tblgen/internal/testing/llvmtest"
)

// TestSchema has an independent validator accept every target in the tree, and refuse common mistakes.
func TestSchema(t *testing.T) {
	_, text, _ := tblgen("", "schema")
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	validate := func(text string) error {
		var decoded map[string]any
		if _, err := toml.Decode(text, &decoded); err != nil {
			t.Fatal(err)
		}
		encoded, _ := json.Marshal(decoded)
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		return schema.Validate(value)
	}
	files, _ := doublestar.FilepathGlob("../../{targets,examples,internal}/**/*.toml")
	for _, path := range files {
		if filepath.Base(path) == "mapping.toml" || strings.Contains(filepath.ToSlash(path), "/importer/") {
			continue // mappings, and pieces that are targets only once an import has completed them
		}
		if err := validate(llvmtest.Read(t, path)); err != nil || len(files) < 30 {
			t.Errorf("%s, of %d files: %v", path, len(files), err)
		}
	}
	for _, wrong := range []string{
		"title = 'x'", "endian = 'middle'", "[rule]", "[[rule]]\nname = 'r'", "[[rule]]\nname = 'r'\nmatch = 'm'\nemit = 'e'\ncost = 'low'",
		"[[instruction]]\nname = 'I'\nproperties = ['laod']", "[classes.c]\nsize = 8", "[[hole]]\nmatch = 'm'", "[[templates.t.rule]]\nmtach = 'm'",
	} {
		if validate(wrong) == nil {
			t.Errorf("the schema takes\n%s", wrong)
		}
	}
	var manual string
	for _, page := range []string{"target-format", "legalizing", "conventions"} {
		text, _ := os.ReadFile("../../docs/" + page + ".md")
		manual += string(text)
	}
	var walk func(node any)
	walk = func(node any) {
		switch n := node.(type) {
		case []any:
			for _, item := range n {
				walk(item)
			}
		case map[string]any:
			if keys, _ := n["properties"].(map[string]any); n["type"] == "object" {
				for key, value := range keys {
					if value.(map[string]any)["description"] == nil || !strings.Contains(manual, key) {
						t.Errorf("the key %q has no description, or is not in the manual", key)
					}
				}
			}
			for _, inner := range n {
				walk(inner)
			}
		}
	}
	walk(document)
}
