package llvm_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td"
)

// A node's placeholders are filled, and its patterns parsed, only at the types of a use.
func TestEveryNodeHasAForm(t *testing.T) {
	m, err := mapping.Parse(&diag.File{Name: importer.MappingFile, Text: llvmtest.Read(t, importer.MappingFile)})
	if err != nil {
		t.Fatal(err)
	}
	types := []mapping.Type{{Bits: 32}, {Bits: 80, Float: true}}
	for _, bits := range []int{128, 256, 512} {
		for lanes := bits / 64; lanes <= bits/8; lanes *= 2 {
			types = append(types, mapping.Type{Bits: bits, Lanes: lanes})
		}
	}
	for _, name := range m.NodeNames() {
		forms := 0
		for _, root := range types {
			for _, operand := range types {
				for n := 1; n <= 3; n++ {
					forms += len(m.Node(name.Value, root, slices.Repeat([]mapping.Type{operand}, n)))
				}
			}
		}
		if forms == 0 {
			t.Errorf("%s applies at no type", name.Value)
		}
	}
	if err := m.Faults().Err(); err != nil {
		t.Error(err)
	}
}

func TestOwnRulesLoad(t *testing.T) {
	files := fstest.MapFS{td.RootFile: {Data: []byte("format = 1\nname = \"x86\"\ninclude = \"own/*.toml\"\nfeatures = { avx = {}, avx512f = {}, x87 = {} }\n")}}
	names, _ := filepath.Glob("*.toml") // it fails only on a bad pattern
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == importer.MappingFile }) {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files["own/"+name] = &fstest.MapFile{Data: data}
	}
	target, err := td.LoadFS(files, ".")
	if err != nil {
		t.Fatal(err)
	}
	if len(model.Of(target).Rules) == 0 || model.Of(target).Fragments["addr"] == nil || model.Of(target).Fragments["lea"] == nil {
		t.Errorf("there are %d rules, and the mapping needs the fragments addr and lea", len(model.Of(target).Rules))
	}
}
