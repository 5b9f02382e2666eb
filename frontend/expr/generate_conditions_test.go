package expr_test

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"

	"github.com/tblgen/tblgen/frontend/expr"
)

func (g *generator) access(depth int) term {
	i, j := g.integer(depth), g.integer(0)
	switch g.IntN(4) {
	case 0:
		return g.term(expr.Index(expr.Field(g.env, "Grid"), i.node, j.node), false, "Grid", func(s site, _ reflect.Type, r *record) number {
			return whole(int64(r.Grid[s.index(i.eval(r).i, 3)][s.index(j.eval(r).i, 5)]))
		}, i, j)
	case 1:
		return g.term(expr.Index(expr.Field(g.env, "Rows"), i.node, j.node), false, "Rows", func(s site, _ reflect.Type, r *record) number {
			row := r.Rows[s.index(i.eval(r).i, int64(len(r.Rows)))]
			return whole(int64(row[s.index(j.eval(r).i, int64(len(row)))]))
		}, i, j)
	case 2:
		p := g.pointer(depth)
		return g.term(expr.Deref(p.node), false, "Deref", func(s site, _ reflect.Type, r *record) number {
			at := p.eval(r).i.Int64()
			s.faultIf(at == 0, expr.NilPointer, 0, 0)
			k := (at - read(reflect.ValueOf(&r.Grid)).i.Int64()) / 2
			return whole(int64(r.Grid[k/5][k%5]))
		}, p)
	}
	rows, columns := g.integer(0), g.integer(0)
	n := expr.IndexFlat(expr.Field(g.env, "Flat"), []*expr.Node{rows.node, columns.node}, []*expr.Node{i.node, j.node})
	return g.term(n, false, "Flat", func(s site, _ reflect.Type, r *record) number {
		height := nearest(rows.eval(r).i)
		place := big.NewInt(s.index(i.eval(r).i, height))
		stride := columns.eval(r).i
		place.Add(place.Mul(place, stride), big.NewInt(s.index(j.eval(r).i, nearest(stride))))
		return whole(int64(r.Flat[s.index(place, int64(len(r.Flat)))]))
	}, rows, i, columns, j)
}

func (g *generator) pointer(depth int) term {
	switch g.IntN(4) {
	case 0:
		i := g.integer(depth)
		return g.term(expr.Addr(expr.Index(expr.Field(g.env, "Flat"), i.node)), false, "&Flat", func(s site, _ reflect.Type, r *record) number {
			return read(reflect.ValueOf(&r.Flat[s.index(i.eval(r).i, int64(len(r.Flat)))]))
		}, i)
	case 1:
		c, p := g.condition(depth-1), g.pointer(depth-1)
		return g.term(expr.Cond(c.node, p.node, expr.Nil()), false, "OrNil", func(_ site, _ reflect.Type, r *record) number {
			return pick(c.eval(r).i.Sign() != 0, p, fixed(expr.Nil(), whole(0))).eval(r)
		}, c, p)
	}
	return g.element(numberFields + 1)
}

func (g *generator) condition(depth int) term {
	switch k := g.IntN(12); {
	case depth < 0 && k < 6:
		n := expr.Field(g.env, "Flag")
		return term{n, n.Type(), "Flag", func(r *record) number { return truth(r.Flag) }}
	case k < 4:
		x, y, or := g.condition(depth-1), g.condition(depth-1), k < 2
		return g.term(pick(or, expr.Or, expr.And)(x.node, y.node), false, pick(or, "Or", "And"), func(_ site, _ reflect.Type, r *record) number {
			if v := x.eval(r); (v.i.Sign() != 0) == or {
				return v
			}
			return y.eval(r)
		}, x, y)
	case k == 4:
		x := g.condition(depth - 1)
		return g.term(expr.Not(x.node), false, "Not", func(_ site, _ reflect.Type, r *record) number { return truth(x.eval(r).i.Sign() == 0) }, x)
	case k == 5:
		return g.in(g.integer(depth))
	case k == 7 && depth >= 0:
		c, x, y := g.condition(depth-1), g.condition(depth-1), g.condition(depth-1)
		return g.term(expr.Cond(c.node, expr.Ne(x.node, y.node), c.node), false, "IfDiffer", func(_ site, _ reflect.Type, r *record) number {
			return truth(c.eval(r).i.Sign() != 0 && x.eval(r).i.Cmp(y.eval(r).i) != 0)
		}, c, x, y)
	case k == 6 && depth >= 0:
		return g.compare(g.pointer(depth-1), pick(g.IntN(3) == 0, fixed(expr.Nil(), whole(0)), g.pointer(depth-1)))
	}
	return g.compare(g.number(depth), g.number(depth))
}

func (g *generator) compare(x, y term) term {
	c := oneOf(g, comparisons...)
	g.calls = g.calls || isFloat(x.typ) != isFloat(y.typ) && max(width(x.typ), width(y.typ)) == 128
	return g.term(c.build(x.node, y.node), false, c.name, func(_ site, _ reflect.Type, r *record) number {
		return truth(slices.Contains(c.holds, order(x.eval(r), y.eval(r))))
	}, x, y)
}

func (g *generator) in(x term) term {
	var list []*expr.Node
	var members []int64
	for range g.IntN(4) {
		base, spread := wrap(g.edge(x.typ).i, reflect.TypeFor[int64]()).Int64(), oneOf[int64](g, 3, 66, 500)
		for range g.IntN(6) {
			members = append(members, base+g.Int64N(spread)-1)
			list = append(list, expr.Const(members[len(members)-1]))
		}
	}
	return g.term(expr.In(x.node, list...), false, fmt.Sprint("In", members), func(_ site, _ reflect.Type, r *record) number {
		v := x.eval(r).i
		return truth(v.IsInt64() && slices.Contains(members, v.Int64()))
	}, x)
}
