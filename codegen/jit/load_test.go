//go:build linux && amd64

package jit_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/frontend/llvmir"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

type (
	imports = map[string]jit.Import
	// unary is the type of most functions in these tests.
	unary = func(context.Context, int64) (int64, error)
)

var (
	machine = x86.Target.Machine()
	back    = must(backend.New(machine))
)

func newCompiler(tb testing.TB, o jit.Options) *jit.Compiler {
	tb.Helper()
	o.Combines, o.Verify = combines.Target, true
	c, err := jit.NewCompiler(x86.Target, back, o)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func readIR(tb testing.TB, ir string) (*mir.Module, []*mir.Function) {
	tb.Helper()
	file, err := llvmir.Parse("test.ll", ir, machine)
	if err != nil {
		tb.Fatal(err)
	}
	var translator llvmir.Translator
	functions := make([]*mir.Function, file.Len())
	for i := range functions {
		functions[i] = new(mir.Function)
		if err := translator.Translate(file, i, functions[i]); err != nil {
			tb.Fatal(err)
		}
	}
	return &file.Module, functions
}

// readMIR reads the first function of a file.
func readMIR(tb testing.TB, text string) *mir.Function {
	tb.Helper()
	var editor mirtext.Editor
	var header mirtext.Header
	f := new(mir.Function)
	file, err := mirtext.Parse("test.mir", text)
	if err == nil {
		header, err = editor.Open(file, 0)
	}
	if err == nil {
		err = editor.Read(machine, f)
	}
	if err != nil {
		tb.Fatal(err)
	}
	f.Selected = header.Selected
	return f
}

// compile returns a program that is closed when the test ends.
func compile(tb testing.TB, c *jit.Compiler, m *mir.Module, functions ...*mir.Function) *jit.Program {
	tb.Helper()
	p, err := c.Compile(m, functions...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := p.Close(); err != nil {
			tb.Error(err)
		}
	})
	return p
}

func load(tb testing.TB, o jit.Options, ir string) *jit.Program {
	tb.Helper()
	m, functions := readIR(tb, ir)
	return compile(tb, newCompiler(tb, o), m, functions...)
}

func function[F any](tb testing.TB, p *jit.Program, name string) F {
	tb.Helper()
	f, err := jit.Func[F](p, name)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// expect calls a function that is unary.
func expect(tb testing.TB, p *jit.Program, name string, x, want int64, fault error) {
	tb.Helper()
	if got, err := function[unary](tb, p, name)(tb.Context(), x); got != want || !errors.Is(err, fault) {
		tb.Errorf("%s(%d) = %d, %v; want %d, %v", name, x, got, err, want, fault)
	}
}

func expectMessage(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("the error is %v; want one with %q", err, want)
	}
}
