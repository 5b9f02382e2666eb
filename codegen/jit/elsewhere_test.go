//go:build !(linux && amd64)

package jit_test

import (
	"errors"
	"testing"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/codegen/jit"
)

func TestUnsupported(t *testing.T) {
	if _, err := jit.NewCompiler(nil, codegen.Backend{}, jit.Options{}); !errors.Is(err, jit.ErrUnsupported) {
		t.Fatalf("NewCompiler gives %v", err)
	}
	t.Skip("the other tests need linux/amd64")
}
