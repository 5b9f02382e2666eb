package main

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
)

const (
	llvmIncludes = "/usr/include/llvm-22"
	llvmTarget   = llvmIncludes + "/llvm/Target/Target.td"
)

// checkMappings reads each example as a mapping, and demands that each of its nodes applies to vectors of integers.
func checkMappings(t *testing.T, examples []example) {
	v4i32 := mapping.Type{LLVM: "v4i32", Bits: 128, Lanes: 4}
	for _, e := range examples {
		m, err := mapping.Parse(&diag.File{Name: e.String(), Text: "format = 1\n" + strings.TrimPrefix(e.text, "format = 1\n")})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range m.NodeNames() {
			operands := []mapping.Type{v4i32, v4i32}
			if strings.Contains(name.Value, "Compare") {
				operands = append(operands, mapping.Type{LLVM: "i8", Bits: 8})
			}
			if len(m.Node(name.Value, v4i32, operands)) == 0 || m.Faults().Len() > 0 {
				t.Errorf("%s: %s does not apply\n%s", e, name.Value, m.Faults())
			}
		}
	}
}
