package eval

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"testing"

	"github.com/tblgen/tblgen/frontend/expr"
)

func field(name string) *expr.Node {
	return expr.Field(expr.Param(0, reflect.TypeFor[*sample]()), name)
}

func treeGives[R comparable](t *testing.T, tree *expr.Node, want R) {
	t.Helper()
	p, err := CompileTree[sample, R](tree)
	if err != nil {
		t.Fatal(err)
	}
	results := make([]R, 2)
	got, err := p.Run(&aSample)
	_, batchErr := p.RunBatch([]sample{aSample, aSample}, results)
	if err := errors.Join(err, batchErr, p.Close()); err != nil || got != want || results[0] != want || results[1] != want || !p.Native() {
		t.Errorf("the tree gives %v and %v, %v; want %v", got, results, err, want)
	}
	_, err = p.Run(&aSample)
	expect(t, err, ErrClosed, "0:0", "closed")
}

func TestTrees(t *testing.T) {
	needJIT(t)
	treeGives(t, expr.Gt(field("U64"), expr.Const(uint64(1))), true)
	treeGives(t, expr.Mul(field("I8"), expr.Const(int8(17))), int8(120))
	treeGives(t, expr.Mul(field("I8"), expr.Const(int8(17))), 120.0)
	treeGives(t, expr.Field(expr.Param(0, reflect.TypeFor[sample]()), "L"), "tag")
	treeGives(t, field("I8"), expr.Int128{Low: 1<<64 - 8, High: math.MaxUint64})
	gives(t, nil, "U64", expr.Int128{Low: math.MaxUint64})

	large := expr.Add(expr.Big(new(big.Int).Lsh(big.NewInt(7), 64)), field("I"))
	treeGives(t, large, expr.Int128{Low: 7, High: 7})
	treeGives[any](t, large, expr.Int128{Low: 7, High: 7})
	// These call back into Go.
	treeGives(t, large, float64(7<<64))
	treeGives(t, expr.Div(large, field("I")), expr.Int128{Low: 1, High: 1})
	treeGives(t, expr.Cond(expr.Gt(expr.Div(large, field("I")), expr.Const(0)), field("S"), expr.Const("")), "héllo")

	p, err := CompileTree[sample, expr.Int128](expr.Div(large, field("I")).At(12))
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.Run(&sample{})
	if e, ok := errors.AsType[*Error](err); !ok || e.Offset != 12 || !errors.Is(err, ErrDivisionByZero) {
		t.Errorf("dividing by zero gives %v", err)
	}
}

func TestTreesRefused(t *testing.T) {
	refusal := func(tree *expr.Node, options ...Option) error {
		_, err := CompileTree[sample, int](tree, options...)
		return err
	}
	expect(t, refusal(nil), ErrInvalid, "0:0", "nil")
	expect(t, refusal(new(expr.Node)), ErrInvalid, "0:0", "")
	expect(t, refusal(field("Nothing")), ErrInvalid, "0:0", "Nothing")
	expect(t, refusal(expr.Field(expr.Param(0, reflect.TypeFor[*order]()), "Age")), ErrInvalid, "0:0", "*eval.order as parameter 0")
	expect(t, refusal(expr.Add(field("I"), expr.Param(0, reflect.TypeFor[int]()))), ErrInvalid, "0:0", "")
	expect(t, refusal(expr.Field(expr.Param(1, reflect.TypeFor[*sample]()), "I")), ErrInvalid, "0:0", "as parameter 1")
	expect(t, refusal(field("F")), ErrResultType, "0:0", "float64")
	expect(t, refusal(expr.Addr(field("I"))), ErrResultType, "0:0", "*int")
	expect(t, refusal(field("I"), withoutJIT, Fallback()), ErrUnsupported, "0:0", "tree")
}
