package expr_test

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/tblgen/tblgen/frontend/expr" //nolint:revive // trees read as formulas
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/targets/x86"
)

type inner struct{ Deep int32 }

type outer struct {
	*inner
	A, B  int
	F     float64
	Array [4]int
	Slice []int
	Map   map[int]int
	Error error
}

var env = Param(0, reflect.TypeFor[outer]())

func field(name string) *Node { return Field(env, name) }
func param[T any]() *Node     { return Param(0, reflect.TypeFor[T]()) }

func count(t *testing.T, tree *Node, o Options, op mir.Opcode) (n int) {
	t.Helper()
	f, err := function(tree, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, in := range f.Instrs {
		if in.Op == op {
			n++
		}
	}
	return n
}

func TestTypes(t *testing.T) {
	type celsius float32
	for i, c := range []struct {
		tree *Node
		want string
	}{
		{Add(param[int8](), param[int8]()), "int8"},
		{Add(param[int8](), param[int32]()), "int32"},
		{Add(param[uint16](), param[uint8]()), "uint16"},
		{Add(param[uint8](), param[int8]()), "int16"},
		{Add(param[int8](), param[uint32]()), "int64"},
		{Add(param[uint16](), param[int32]()), "int32"},
		{Add(param[uint64](), param[int]()), "expr.Int128"},
		{Add(param[uint64](), Const(1)), "uint64"},
		{Add(Const(1), param[Uint128]()), "expr.Uint128"},
		{Add(param[uint64](), Const(-1)), "expr.Int128"},
		{Add(param[uint8](), Const(1)), "int"},
		{Add(param[celsius](), param[celsius]()), "expr_test.celsius"},
		{Add(param[float32](), param[int8]()), "float64"},
		{Max(param[int8](), param[int16](), param[int32]()), "int32"},
		{Shl(param[uint8](), param[int]()), "uint8"},
		{Big(power(62)), "int64"},
		{Big(power(63)), "uint64"},
		{Big(new(big.Int).Neg(power(127))), "expr.Int128"},
		{Big(power(127)), "expr.Uint128"},
		{Cond(Lt(field("A"), Big(power(64))), field("A"), field("B")), "expr.Int128"},
		{Addr(field("Array")), "*[4]int"},
		{Cond(Const(true), Nil(), Addr(field("A"))), "*int"},
	} {
		if c.tree.Err() != nil || c.tree.Type().String() != c.want {
			t.Errorf("case %d: got %v, %v; want %s", i, c.tree.Type(), c.tree.Err(), c.want)
		}
	}
}

func TestValues(t *testing.T) {
	a, b := field("A"), field("B")
	data := &outer{inner: &inner{7}, A: math.MinInt64, B: -1, F: math.NaN(), Array: [4]int{1, 2, 3, 4}, Slice: []int{}}
	for i, c := range []struct {
		tree *Node
		want outcome
	}{
		{Div(a, b), outcome{Low: 1 << 63}},
		{Rem(a, b), outcome{}},
		{Div(Const(math.MinInt64), Const(-1)), outcome{Low: 1 << 63}},
		{Rem(a, Const(0)).At(0), outcome{Fault: DivisionByZero}},
		{Gt(Mul(a, a), Big(power(125))), outcome{Low: 1}},
		{Convert(field("F"), reflect.TypeFor[int]()), outcome{Low: 1 << 63}},
		{Min(Const(2.0), field("F"), Const(1)), outcome{Low: math.Float64bits(1)}},
		{field("Deep"), outcome{Low: 7}},
		{Add(Len(Addr(field("Array"))), Len(Const("é"))), outcome{Low: 6}},
		{And(Eq(field("Map"), Nil()), Ne(Nil(), field("Slice"))), outcome{Low: 1}},
		{InRange(b, Const(-1), Const(uint64(math.MaxUint64))), outcome{Low: 1}},
		{InRange(a, b, Const(5)), outcome{}},
		{In(Const("b"), Const("a"), Const("b"), Const("c")), outcome{Low: 1}},
		{In(field("F"), field("F"), Const(1)), outcome{}},
		{Index(field("Array"), Const(4)), outcome{Fault: IndexOutOfRange, Pos: -1, Index: 4, Length: 4}},
		{Neg(Index(field("Slice"), b)).At(9), outcome{Fault: IndexOutOfRange, Pos: 9, Index: -1}},
		{Let(field("Error"), Let(field("Array"), Const(3))), outcome{Low: 3}},
		{
			IndexFlat(field("Array"), []*Node{Const(1 << 40), Const(1 << 32)}, []*Node{Const(1 << 32), Const(1)}).At(1),
			outcome{Fault: IndexOutOfRange, Pos: 1, Index: math.MaxInt64, Length: 4},
		},
		{IndexFlat(field("Array"), []*Node{Const(2), Const(1), Const(2)}, []*Node{Const(1), Const(0), Const(1)}), outcome{Low: 4}},
	} {
		if got := run(t, mustCompile(t, c.tree), data); got != c.want {
			t.Errorf("case %d: got %+v, want %+v", i, got, c.want)
		}
	}
	if got := run(t, mustCompile(t, field("Deep").At(3)), &outer{}); got != (outcome{Fault: NilPointer, Pos: 3}) {
		t.Errorf("through a nil embedded pointer: %+v", got)
	}
	if got := run(t, mustCompile(t, Field(param[*outer](), "A").At(3)), (*outer)(nil)); got != (outcome{Fault: NilPointer, Pos: 3}) {
		t.Errorf("through a nil parameter: %+v", got)
	}
}

func TestBranchesOnlyWhereNeeded(t *testing.T) {
	a, b, p := field("A"), field("B"), param[*outer]()
	positive, costly := Gt(a, Const(0)), b
	for range 40 {
		costly = Mul(costly, a)
	}
	for i, c := range []struct {
		tree     *Node
		track    bool
		branches int
	}{
		{Or(And(positive, Lt(Add(a, b), Const(9))), Eq(field("F"), Const(1.5))), false, 0},
		{Cond(positive, Index(field("Array"), Const(3)), Rem(b, Const(7))), false, 0},
		{In(a, Const(1), Const(5), Const(9), Const(1000)), false, 0},
		{And(Gt(Field(p, "A"), Const(0)), Gt(Field(p, "B"), Const(0))), false, 1},
		{And(positive, Gt(Add(a, b), Const(0))), true, 2},
		{And(positive, Gt(Rem(b, a), Const(0))), false, 2},
		{Cond(positive, field("Deep"), b), false, 2},
		{Cond(positive, costly, b), false, 1},
	} {
		if got := count(t, c.tree, Options{TrackOverflow: c.track}, mir.GBrcond); got != c.branches {
			t.Errorf("case %d has %d branches, want %d", i, got, c.branches)
		}
	}
}

func TestASharedNodeIsComputedOnce(t *testing.T) {
	x := field("A")
	for range 100 {
		x = Mul(x, x)
	}
	if got := count(t, x, Options{}, mir.GMul); got != 100 {
		t.Errorf("100 squares take %d products", got)
	}
	test := And(Gt(field("B"), Const(0)), Gt(Rem(field("A"), field("B")), Const(0)))
	if got := count(t, Or(test, Ne(test, Gt(field("F"), Const(0)))), Options{}, mir.GSrem); got != 1 {
		t.Errorf("a shared condition takes %d remainders", got)
	}
	if got := count(t, Add(Index(field("Slice"), Const(0)), Index(field("Slice"), Const(2))), Options{}, mir.GLoad); got != 4 {
		t.Errorf("two elements of a slice take %d loads", got)
	}
	arms := Cond(Gt(field("B"), Const(0)), x, Neg(x))
	if apart, ahead := count(t, arms, Options{}, mir.GMul), count(t, Let(x, arms), Options{}, mir.GMul); apart != 200 || ahead != 100 {
		t.Errorf("two arms take %d products, and %d with Let", apart, ahead)
	}
}

func TestMistakes(t *testing.T) {
	a, s := field("A"), Const("s")
	deep, wide := a, field("Deep")
	for range 20_000 {
		deep = Neg(deep)
	}
	for range 100 {
		wide = Cond(Gt(a, Const(0)), wide, Neg(wide))
	}
	for want, tree := range map[string]*Node{
		"at 4: addition is not defined on int and string": Neg(Add(a, s).At(4)).At(7),
		"at 7: expr_test.outer has no field \"Z\"":        Neg(field("Z")).At(7),
		"the remainder is not defined on float64 and int": Rem(field("F"), a),
		"no type holds both expr.Uint128 and int":         Add(param[Uint128](), a),
		"order is not defined on string and string":       Lt(s, s),
		"equality is not defined on []int and []int":      Eq(field("Slice"), field("Slice")),
		"the conditional is not defined on int and":       Cond(Const(true), a, s),
		"a condition must be a bool":                      Cond(a, a, a),
		"and is not defined on int":                       And(a, a),
		"a shift is not defined":                          Shl(a, field("F")),
		"cannot convert string to int":                    Convert(s, a.Type()),
		"cannot convert int to <nil>":                     Convert(a, nil),
		"cannot index int with int":                       Index(a, a),
		"cannot follow unsafe.Pointer":                    Deref(Nil()),
		"cannot take the address":                         Addr(Neg(a)),
		"cannot count the runes of int":                   RuneCount(a),
		"int has no length":                               Len(a),
		"has no field 99":                                 FieldByIndex(env, 99),
		"has 0 for 1":                                     IndexFlat(field("Slice"), []*Node{a}, nil),
		"min needs at least one":                          Min(),
		"too large for 128 bits":                          Big(power(128)),
		"a result cannot be [4]int":                       field("Array"),
		"there is no parameter 1":                         Param(1, a.Type()),
		"is from 0 to 999, not -1":                        Param(-1, a.Type()),
		"more than 10000 nodes deep":                      deep,
		"more than 50000 nodes, counting":                 wide,
	} {
		if _, err := function(tree, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMissingNodes(t *testing.T) {
	a := field("A")
	for _, n := range []*Node{nil, {}} {
		for i, tree := range []*Node{
			n, n.At(1), Neg(n), Add(a, n), Shl(n, a), Eq(n, a), Or(n, n), Cond(n, a, a), Let(a, n), Min(n), In(a, n), InRange(a, n, a), Len(n),
			RuneCount(n), Field(n, "A"), Addr(n), Deref(n), Index(n), Index(field("Slice"), n), IndexFlat(n, []*Node{n}, []*Node{n}), Convert(n, a.Type()),
		} {
			if _, err := function(tree, Options{}); err == nil || !strings.Contains(err.Error(), "a node is missing") {
				t.Errorf("case %d: %v", i, err)
			}
		}
	}
}

func TestParams(t *testing.T) {
	short := reflect.TypeFor[int16]()
	got, err := Add(Param(2, short), Deref(Addr(field("A")))).Params()
	if err != nil || !slices.Equal(got, []reflect.Type{env.Type(), nil, short}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Add(param[int8](), param[int]()).Params(); err == nil || err.Error() != "parameter 0 is both int8 and int" {
		t.Errorf("got %v", err)
	}
}

func TestCodeForAnotherProcess(t *testing.T) {
	b := mir.NewBuilder(x86.Target.Machine(), "f")
	params := b.Arguments(mir.Prototype{Arguments: []mir.Passed{{Type: mir.S64}}, Results: []mir.Passed{{Type: mir.S8}}})
	var asked []string
	result, err := Build(b, Index(Const("abc"), param[int]()), params, Options{StringData: func(b *mir.Builder, s string) mir.Reg {
		asked = append(asked, s)
		return b.Global(mir.Symbol{Name: "@" + s})
	}})
	if err != nil {
		t.Fatal(err)
	}
	b.Return(result...)
	f, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	has := func(op mir.Opcode) bool {
		return slices.ContainsFunc(f.Instrs, func(in mir.Instr) bool { return in.Op == op })
	}
	if !slices.Equal(asked, []string{"abc"}) || has(mir.GInttoptr) || !has(mir.GTrap) {
		t.Errorf("asked for %q; holds an address of this process: %v; traps: %v", asked, has(mir.GInttoptr), has(mir.GTrap))
	}
}

func BenchmarkBuild(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		total := Mul(field("F"), field("A"))
		tree := And(Gt(total, Const(100)), Or(In(field("B"), Const(1), Const(4), Const(9)), Lt(Index(field("Slice"), field("B")), Const(3))))
		builder, params := start()
		if _, err := Build(builder, tree, params, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
