package expr_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/tblgen/tblgen/frontend/expr"
)

// record starts with a pair of each numeric type, the floats first.
type record struct {
	F32  [2]float32
	F64  [2]float64
	I8   [2]int8
	U8   [2]uint8
	I16  [2]int16
	U16  [2]uint16
	I32  [2]int32
	U32  [2]uint32
	I64  [2]int64
	U64  [2]uint64
	I128 [2]expr.Int128
	U128 [2]expr.Uint128

	Flag bool
	P    [2]*int16
	Grid [3][5]int16
	Rows [][]int16
	Flat []int16
}

const floatFields, numberFields = 2, 12

var recordType = reflect.TypeFor[record]()

// term is a tree with its meaning. Its value has the type typ, which a large literal can make wider than the node's.
type term struct {
	node *expr.Node
	typ  reflect.Type
	text string
	eval func(*record) number
}

type generator struct {
	*rand.Rand
	env          *expr.Node
	track, large bool
	fields       []int // few, so that like types meet
	calls        bool  // whether the code may call the library
	pos          int
	made         []term
}

func oneOf[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) edge(t reflect.Type) number {
	if isFloat(t) {
		f := oneOf(g, 0, 0.5, 1, 3, math.NaN(), math.Inf(1), math.MaxFloat64, 5e-324, g.Float64()*300,
			math.Ldexp(1, oneOf(g, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128))+oneOf(g, -1, -0.5, 0, 0.5, 1))
		return site{}.convert(number{f: math.Copysign(f, oneOf(g, 1.0, -1))}, t)
	}
	v := big.NewInt(g.Int64N(5) - 2)
	switch g.IntN(8) {
	case 0, 1:
		v.Add(v, power(width(t)-1))
	case 2:
		v.Add(v, power(g.UintN(width(t))))
	case 3:
		v.Add(v.Lsh(big.NewInt(g.Int64()), 65), big.NewInt(int64(g.Uint64())))
	case 4:
		v.Add(v, big.NewInt(oneOf[int64](g, 3, 8, 16, 32, 64, -64, 128)))
	case 5:
		v.Abs(v)
	}
	return number{i: wrap(v, t)}
}

func (g *generator) record() *record {
	r := &record{Flag: g.IntN(2) == 0}
	for _, i := range g.fields {
		for _, v := range reflect.ValueOf(r).Elem().Field(i).Seq2() {
			write(v, g.edge(v.Type()))
		}
	}
	for i := range 15 {
		r.Grid[i/5][i%5] = int16(g.Uint32())
	}
	r.Rows = [][]int16{r.Grid[2][:], nil, r.Grid[0][1:3]}[:1+g.IntN(3)]
	r.Flat = unsafe.Slice(&r.Grid[0][0], g.IntN(16))
	for i := range r.P {
		r.P[i] = oneOf(g, nil, &r.Grid[0][0], &r.Grid[0][1], &r.Grid[1][1], &r.Grid[2][2])
	}
	return r
}

// term makes a node with a position of its own. An operator is one whose result a large literal widens.
func (g *generator) term(n *expr.Node, operator bool, name string, eval func(site, reflect.Type, *record) number, operands ...term) term {
	g.pos++
	s, t := site{g.pos, g.track}, n.Type()
	if operator && g.large && t != nil && !isFloat(t) && width(t) < 128 {
		t = int128
	}
	text := name
	for i, x := range operands {
		text += pick(i == 0, fmt.Sprintf("@%d(", s.pos), ", ") + x.text + pick(i == len(operands)-1, ")", "")
		g.calls = g.calls || t != nil && x.typ != nil && (isFloat(t) && width(x.typ) == 128 || isFloat(x.typ) && width(t) == 128)
	}
	return term{n.At(s.pos), t, text, func(r *record) number { return eval(s, t, r) }}
}

func fixed(n *expr.Node, v number) term {
	return term{n, n.Type(), fmt.Sprintf("%v(%v)", n.Type(), pick(v.i == nil, fmt.Sprint(v.f), v.i.String())), func(*record) number { return v }}
}

func (g *generator) element(field int) term {
	i, name := g.IntN(2), recordType.Field(field).Name
	n := expr.Index(expr.Field(g.env, name), expr.Const(i))
	return term{n, n.Type(), fmt.Sprintf("%s[%d]", name, i), func(r *record) number { return read(reflect.ValueOf(r).Elem().Field(field).Index(i)) }}
}

func (g *generator) leaf() term {
	field := oneOf(g, g.fields...)
	t := recordType.Field(field).Type.Elem()
	v := g.edge(t)
	switch {
	case g.IntN(3) > 0:
		return g.element(field)
	case isFloat(t):
		return fixed(expr.Convert(expr.Const(v.f), t), v)
	case v.i.IsInt64() || v.i.IsUint64():
		return fixed(expr.Convert(expr.Big(v.i), t), v)
	case g.large:
		return fixed(expr.Big(v.i), v)
	}
	return g.element(field)
}

func (g *generator) integer(depth int) term {
	x := g.number(depth)
	if isFloat(x.typ) {
		return g.convert(x, floatFields+g.IntN(numberFields-floatFields))
	}
	return x
}

func (g *generator) convert(x term, field int) term {
	t := recordType.Field(field).Type.Elem()
	return g.term(expr.Convert(x.node, t), false, t.String(), func(s site, t reflect.Type, r *record) number { return s.convert(x.eval(r), t) }, x)
}

func (g *generator) number(depth int) term {
	if depth <= 0 {
		return g.leaf()
	} else if len(g.made) > 0 && g.IntN(6) == 0 {
		return oneOf(g, g.made...)
	}
	for {
		// The only mistakes are those of mixing a Uint128 with a signed type, and a float with an operator for integers.
		if x := g.operator(depth - 1 - g.IntN(2)); x.typ != nil {
			g.made = append(g.made, x)
			return x
		}
	}
}

func (g *generator) operator(depth int) term {
	switch g.IntN(16) {
	case 0:
		return g.convert(pick(g.IntN(4) == 0, g.condition, g.number)(depth), g.IntN(numberFields))
	case 1, 2:
		return g.unary(g.number(depth))
	case 3, 4:
		return g.shift(g.integer(depth), g.integer(depth-1))
	case 5, 6:
		c, x, y := g.condition(depth), g.number(depth), g.number(depth)
		return g.term(expr.Cond(c.node, x.node, y.node), true, "Cond", func(s site, t reflect.Type, r *record) number {
			return s.convert(pick(c.eval(r).i.Sign() != 0, x, y).eval(r), t)
		}, c, x, y)
	case 7:
		return g.access(depth)
	case 8:
		return g.let(g.number(depth), g.number(depth))
	}
	return g.binary(oneOf(g, operations...), g.number(depth), g.number(depth))
}

func (g *generator) let(x, body term) term {
	return g.term(expr.Let(x.node, body.node), body.typ.Kind() != reflect.Bool, "Let", func(s site, t reflect.Type, r *record) number {
		x.eval(r)
		return s.convert(body.eval(r), t)
	}, x, body)
}

func (g *generator) binary(o operation, x, y term) term {
	z := g.term(o.build(x.node, y.node), true, o.name, func(s site, t reflect.Type, r *record) number {
		a, b := s.convert(x.eval(r), t), s.convert(y.eval(r), t)
		if isFloat(t) {
			return s.convert(number{f: o.float(a.f, b.f)}, t)
		}
		return s.convert(number{i: o.integer(s, new(big.Int), a.i, b.i)}, t)
	}, x, y)
	g.calls = g.calls || z.typ != nil && width(z.typ) == 128 && (o.name[:3] == "Div" || o.name[:3] == "Rem")
	return z
}

func (g *generator) unary(x term) term {
	k := g.IntN(3)
	n := []func(*expr.Node) *expr.Node{expr.Neg, expr.Abs, expr.BitNot}[k](x.node)
	return g.term(n, true, []string{"Neg", "Abs", "BitNot"}[k], func(s site, t reflect.Type, r *record) number {
		switch v := s.convert(x.eval(r), t); {
		case v.i == nil:
			return number{f: pick(k == 0, -v.f, math.Abs(v.f))}
		case k == 2:
			return number{i: wrap(new(big.Int).Not(v.i), t)}
		default:
			return s.convert(number{i: pick(k == 0, new(big.Int).Neg(v.i), new(big.Int).Abs(v.i))}, t)
		}
	}, x)
}

func (g *generator) shift(x, y term) term {
	k := g.IntN(3)
	n := []func(x, y *expr.Node) *expr.Node{expr.Shl, expr.Shr, expr.Ushr}[k](x.node, y.node)
	return g.term(n, true, []string{"Shl", "Shr", "Ushr"}[k], func(s site, t reflect.Type, r *record) number {
		v, count := s.convert(x.eval(r), t).i, nearest(y.eval(r).i)
		s.faultIf(count < 0, expr.NegativeShift, count, 0)
		if k == 0 {
			return s.convert(number{i: new(big.Int).Lsh(v, uint(min(count, 200)))}, t)
		}
		if k == 2 {
			v = new(big.Int).Mod(v, power(width(t)))
		}
		return number{i: wrap(new(big.Int).Rsh(v, uint(min(count, 200))), t)}
	}, x, y)
}
