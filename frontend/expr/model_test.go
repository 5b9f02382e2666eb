package expr_test

import (
	"math"
	"math/big"
	"reflect"

	"github.com/tblgen/tblgen/frontend/expr"
)

// number is a value of the model: a float if i is nil. A bool is 0 or 1, and a pointer is its address.
type number struct {
	i *big.Int
	f float64
}

func whole(v int64) number { return number{i: big.NewInt(v)} }

func truth(b bool) number {
	if b {
		return whole(1)
	}
	return whole(0)
}

var int128, uint128 = reflect.TypeFor[expr.Int128](), reflect.TypeFor[expr.Uint128]()

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }
func width(t reflect.Type) uint   { return 8 * uint(t.Size()) }
func power(n uint) *big.Int       { return new(big.Int).Lsh(big.NewInt(1), n) }

func least(t reflect.Type) *big.Int {
	if t == int128 || t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 {
		return new(big.Int).Neg(power(width(t) - 1))
	}
	return new(big.Int)
}

func wrap(v *big.Int, t reflect.Type) *big.Int {
	low := least(t)
	r := new(big.Int).Sub(v, low)
	return r.Add(r.Mod(r, power(width(t))), low)
}

func nearest(v *big.Int) int64 {
	if v.IsInt64() {
		return v.Int64()
	} else if v.Sign() < 0 {
		return math.MinInt64
	}
	return math.MaxInt64
}

// site is a node of the model. It panics with the outcome of a fault.
type site struct {
	pos   int
	track bool
}

func (s site) faultIf(failed bool, kind expr.FaultKind, index, length int64) {
	if failed {
		panic(outcome{Fault: kind, Pos: int64(s.pos), Index: index, Length: length})
	}
}

func (s site) index(i *big.Int, length int64) int64 {
	s.faultIf(i.Sign() < 0 || nearest(i) >= length, expr.IndexOutOfRange, nearest(i), length)
	return i.Int64()
}

func (s site) convert(v number, t reflect.Type) number {
	switch {
	case t.Kind() == reflect.Float32 && v.i != nil:
		f, _ := new(big.Float).SetInt(v.i).Float32()
		return number{f: float64(f)}
	case t.Kind() == reflect.Float32:
		return number{f: float64(float32(v.f))}
	case isFloat(t) && v.i != nil:
		f, _ := new(big.Float).SetInt(v.i).Float64()
		return number{f: f}
	case isFloat(t):
		return v
	case v.i != nil:
		r := wrap(v.i, t)
		s.faultIf(s.track && r.Cmp(v.i) != 0, expr.Overflow, 0, 0)
		return number{i: r}
	}
	if !math.IsNaN(v.f) && !math.IsInf(v.f, 0) {
		if r, _ := big.NewFloat(v.f).Int(nil); wrap(r, t).Cmp(r) == 0 {
			return number{i: r}
		}
	}
	s.faultIf(s.track, expr.Overflow, 0, 0)
	return number{i: least(t)}
}

// order returns -1, 0 or 1, or 2 if either is NaN.
func order(x, y number) int {
	if x.i != nil && y.i != nil {
		return x.i.Cmp(y.i)
	}
	double := reflect.TypeFor[float64]()
	a, b := site{}.convert(x, double).f, site{}.convert(y, double).f
	if math.IsNaN(a) || math.IsNaN(b) {
		return 2
	}
	return big.NewFloat(a).Cmp(big.NewFloat(b))
}

type operation struct {
	name    string
	build   func(x, y *expr.Node) *expr.Node
	integer func(s site, z, x, y *big.Int) *big.Int
	float   func(x, y float64) float64
}

func plain(f func(z, x, y *big.Int) *big.Int) func(site, *big.Int, *big.Int, *big.Int) *big.Int {
	return func(_ site, z, x, y *big.Int) *big.Int { return f(z, x, y) }
}

func division(f func(z, x, y *big.Int) *big.Int, kind expr.FaultKind) func(site, *big.Int, *big.Int, *big.Int) *big.Int {
	return func(s site, z, x, y *big.Int) *big.Int {
		s.faultIf(y.Sign() == 0, expr.DivisionByZero, 0, 0)
		s.faultIf(kind == expr.NegativeDividend && x.Sign() < 0 || kind == expr.InexactDivision && z.Rem(x, y).Sign() != 0, kind, 0, 0)
		return f(z, x, y)
	}
}

func floor(z, x, y *big.Int) *big.Int {
	r := new(big.Rat).SetFrac(x, y)
	return z.Div(r.Num(), r.Denom())
}

func pick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

var operations = []operation{
	{"Add", expr.Add, plain((*big.Int).Add), func(x, y float64) float64 { return x + y }},
	{"Sub", expr.Sub, plain((*big.Int).Sub), func(x, y float64) float64 { return x - y }},
	{"Mul", expr.Mul, plain((*big.Int).Mul), func(x, y float64) float64 { return x * y }},
	{"Div", expr.Div, division((*big.Int).Quo, 0), func(x, y float64) float64 { return x / y }},
	{"Rem", expr.Rem, division((*big.Int).Rem, 0), nil},
	{"DivExact", expr.DivExact, division((*big.Int).Quo, expr.InexactDivision), nil},
	{"DivFloor", expr.DivFloor, division(floor, 0), nil},
	{"DivNonNeg", expr.DivNonNeg, division((*big.Int).Quo, expr.NegativeDividend), nil},
	{"RemNonNeg", expr.RemNonNeg, division((*big.Int).Rem, expr.NegativeDividend), nil},
	{"BitAnd", expr.BitAnd, plain((*big.Int).And), nil},
	{"BitOr", expr.BitOr, plain((*big.Int).Or), nil},
	{"BitXor", expr.BitXor, plain((*big.Int).Xor), nil},
	{"Min", func(x, y *expr.Node) *expr.Node { return expr.Min(x, y) },
		plain(func(_, x, y *big.Int) *big.Int { return pick(y.Cmp(x) < 0, y, x) }), func(x, y float64) float64 { return pick(y < x, y, x) }},
	{"Max", func(x, y *expr.Node) *expr.Node { return expr.Max(x, y) },
		plain(func(_, x, y *big.Int) *big.Int { return pick(y.Cmp(x) > 0, y, x) }), func(x, y float64) float64 { return pick(y > x, y, x) }},
}

var comparisons = []struct {
	name  string
	build func(x, y *expr.Node) *expr.Node
	holds []int // for which results of order
}{
	{"Eq", expr.Eq, []int{0}}, {"Ne", expr.Ne, []int{-1, 1, 2}},
	{"Lt", expr.Lt, []int{-1}}, {"Le", expr.Le, []int{-1, 0}},
	{"Gt", expr.Gt, []int{1}}, {"Ge", expr.Ge, []int{0, 1}},
}

func words(v *big.Int) (low, high uint64) {
	v = wrap(v, uint128)
	return new(big.Int).Mod(v, power(64)).Uint64(), v.Rsh(v, 64).Uint64()
}

// read returns the number in a Go value.
func read(v reflect.Value) number {
	switch {
	case v.Kind() == reflect.Bool:
		return truth(v.Bool())
	case v.Kind() == reflect.Pointer:
		return whole(int64(v.Pointer()))
	case v.CanInt():
		return whole(v.Int())
	case v.CanUint():
		return number{i: new(big.Int).SetUint64(v.Uint())}
	case v.CanFloat():
		return number{f: v.Float()}
	}
	high := read(v.Field(1)).i
	return number{i: wrap(high.Add(high.Lsh(high, 64), read(v.Field(0)).i), v.Type())}
}

func write(v reflect.Value, n number) {
	switch {
	case v.CanFloat():
		v.SetFloat(n.f)
	case v.CanInt():
		v.SetInt(n.i.Int64())
	case v.CanUint():
		v.SetUint(n.i.Uint64())
	default:
		low, high := words(n.i)
		v.Field(0).SetUint(low)
		v.Field(1).SetUint(high)
	}
}
