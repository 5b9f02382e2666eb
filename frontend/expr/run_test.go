package expr_test

import (
	"errors"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/frontend/expr"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/combines"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/targets/x86/backend"
)

// outcome is what the code writes: the bytes of its result, or a fault.
type outcome struct {
	Low, High     uint64
	Fault         expr.FaultKind
	Pos           int64
	Index, Length int64
}

func newCompiler(o jit.Options) func() (*jit.Compiler, error) {
	return sync.OnceValues(func() (*jit.Compiler, error) {
		be, err := backend.New(x86.Target.Machine())
		if err != nil {
			return nil, err
		}
		o.Unchecked, o.Verify = true, true
		return jit.NewCompiler(x86.Target, be, o)
	})
}

// The combines could hide a fault of the builder, or have one of their own.
var compilers = []func() (*jit.Compiler, error){
	newCompiler(jit.Options{Combines: combines.Target}),
	newCompiler(jit.Options{CPU: "x86-64"}),
}

func start() (*mir.Builder, []mir.Reg) {
	b, pointer := mir.NewBuilder(x86.Target.Machine(), "f"), mir.Passed{Type: mir.Pointer(0, 64)}
	return b, b.Arguments(mir.Prototype{Arguments: []mir.Passed{pointer, pointer}})
}

// function builds a tree into a function of its parameter and an *outcome.
func function(tree *expr.Node, o expr.Options) (*mir.Function, error) {
	b, params := start()
	store := func(r mir.Reg, offset uintptr) {
		if r != 0 {
			b.Store(r, b.Binary(mir.GPtrAdd, params[1], b.Constant(mir.S64, int64(offset))))
		}
	}
	var out outcome
	o.OnFault = func(b *mir.Builder, f expr.Fault) {
		store(b.Constant(mir.S8, int64(f.Kind)), unsafe.Offsetof(out.Fault))
		store(b.Constant(mir.S64, int64(f.Pos)), unsafe.Offsetof(out.Pos))
		store(f.Index, unsafe.Offsetof(out.Index))
		store(f.Length, unsafe.Offsetof(out.Length))
		b.Return()
	}
	result, err := expr.Build(b, tree, params[:1], o)
	if err != nil {
		return nil, err
	}
	switch tree.Type().Kind() {
	case reflect.Bool:
		result[0] = b.Value(mir.GZext, mir.S8, result[0].Use())
	case reflect.Struct:
		low, high := b.NewReg(mir.S64), b.NewReg(mir.S64)
		b.Instr(mir.GUnmergeValues, low.Def(), high.Def(), result[0].Use())
		result = []mir.Reg{low, high}
	}
	for i, r := range result {
		store(r, uintptr(8*i))
	}
	b.Return()
	return b.Finish()
}

type code struct {
	*jit.Program
	tree *expr.Node
	call func(unsafe.Pointer, *outcome) error
}

func compile(t *testing.T, compiler int, tree *expr.Node, o expr.Options) (code, error) {
	c, err := compilers[compiler]()
	if errors.Is(err, jit.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		return code{}, err
	}
	f, err := function(tree, o)
	if err != nil {
		return code{}, err
	}
	p, err := c.Compile(nil, f)
	if err != nil {
		return code{}, err
	}
	call, err := jit.Func[func(unsafe.Pointer, *outcome) error](p, "f")
	return code{p, tree, call}, err
}

func mustCompile(t *testing.T, tree *expr.Node) code {
	t.Helper()
	c, err := compile(t, 0, tree, expr.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	if _, err := c.Direct("f"); err != nil {
		t.Fatal("the code must call nothing: ", err)
	}
	return c
}

func run[T any](t *testing.T, c code, env *T) (out outcome) {
	t.Helper()
	if err := c.call(unsafe.Pointer(env), &out); err != nil {
		t.Fatal(err)
	}
	runtime.KeepAlive(c.tree)
	return out
}

func TestParametersInRegisters(t *testing.T) {
	c, err := compilers[0]()
	if errors.Is(err, jit.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	b, double := mir.NewBuilder(x86.Target.Machine(), "f"), mir.Passed{Type: mir.S64, Flags: mir.FloatArg}
	params := b.Arguments(mir.Prototype{
		Arguments: []mir.Passed{{Type: mir.S1, Flags: mir.ZeroExtended}, {Type: mir.S8, Flags: mir.SignExtended}, double},
		Results:   []mir.Passed{double},
	})
	flag, n, x := expr.Param(0, reflect.TypeFor[bool]()), expr.Param(1, reflect.TypeFor[int8]()), expr.Param(2, reflect.TypeFor[float64]())
	result, err := expr.Build(b, expr.Cond(flag, expr.Mul(n, x), expr.Add(n, n)), params, expr.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b.Return(result...)
	f, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	p, err := c.Compile(nil, f)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	call, err := jit.Func[func(bool, int8, float64) (float64, error)](p, "f")
	if err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[bool]float64{true: -50, false: 56} {
		if got, err := call(flag, -100, 0.5); got != want || err != nil {
			t.Errorf("with %v: got %v, %v; want %v", flag, got, err, want)
		}
	}
}
