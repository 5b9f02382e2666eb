package symbolic

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/shuffle"
	"github.com/tblgen/tblgen/internal/typed"
)

// List is the lanes of a constant vector, or some other numbers.
type List struct {
	At        []*term.Term // of 64 bits; in what Evaluator.Vector gives, as wide as the lanes are
	Undefined []*term.Term // a truth for each entry; where it holds, At means nothing
}

// NewList returns a list in which every entry is defined.
func NewList(b *term.Builder, entries ...*term.Term) *List {
	l := &List{}
	for _, e := range entries {
		l.add(e, b.Bool(false))
	}
	return l
}

func (l *List) add(entry, undefined *term.Term) {
	l.At, l.Undefined = append(l.At, entry), append(l.Undefined, undefined)
}

// Get returns an entry, which is -1 where it is undefined.
func (l *List) Get(b *term.Builder, i int) *term.Term {
	return b.Ite(l.Undefined[i], b.Like(l.At[i], shuffle.Undefined), l.At[i])
}

var listFunctions = map[string]func(*Evaluator, []value) value{
	"List": func(v *Evaluator, args []value) value {
		l := &List{}
		for _, a := range args {
			l.add(a.number, v.Bool(false))
		}
		return value{list: l}
	},
	"Len":        func(v *Evaluator, a []value) value { return value{number: v.int(int64(len(a[0].list.At)))} },
	"Span":       func(v *Evaluator, a []value) value { return v.span(a[0].number, a[1].number) },
	"Entry":      func(v *Evaluator, a []value) value { return v.entry(a[0].list, a[1].number) },
	"Fill":       func(v *Evaluator, a []value) value { return v.fill(a[0].list, v.fix(a[1].number)) },
	"Selects":    func(v *Evaluator, a []value) value { return v.selects(a[0].list, a[1].number) },
	"PackFields": func(v *Evaluator, a []value) value { return value{number: v.fields(a[0].list, v.small(a[1]))} },
	"LanesOf":    func(v *Evaluator, a []value) value { return v.lanesOf(v.vector(a[0]), v.small(a[1])) },
	"SplatOf": func(v *Evaluator, a []value) value {
		number, repeats := Splat(v.Builder, v.vector(a[0]), v.small(a[1]))
		return value{number: number, faults: v.Not(repeats)}
	},
}

// small returns a number if it can be a width or a count of lanes, and otherwise something that is too large for either.
func (v *Evaluator) small(x value) int {
	if n := v.fix(x.number); n > 0 && n <= mir.MaxBits {
		return int(n)
	}
	return mir.MaxBits
}

func (v *Evaluator) noList() value { return value{list: &List{}, faults: v.Bool(true)} }

func (v *Evaluator) span(low, high *term.Term) value {
	// All that are too long are one case, and so are all that are empty.
	last := v.Sub(high, low)
	last = v.Ite(v.Slt(high, low), v.int(-1), v.Ite(v.Ult(last, v.int(shuffle.MaxLanes)), last, v.int(shuffle.MaxLanes)))
	n, l := v.fix(last)+1, &List{}
	if n > shuffle.MaxLanes {
		return v.noList()
	}
	for i := range n {
		l.add(v.Add(low, v.int(i)), v.Bool(false))
	}
	return value{list: l}
}

func (v *Evaluator) entry(l *List, i *term.Term) value {
	x := v.int(0)
	for at := range l.At {
		x = v.Ite(v.Eq(i, v.int(int64(at))), l.Get(v.Builder, at), x)
	}
	return value{number: x, faults: v.Not(v.Ult(i, v.int(int64(len(l.At)))))}
}

func (v *Evaluator) fill(l *List, n int64) value {
	own := int64(len(l.At))
	if own == 0 || n > shuffle.MaxLanes || n%own != 0 {
		return v.noList()
	}
	full := &List{}
	for i := range n {
		full.add(l.At[i%own], l.Undefined[i%own])
	}
	return value{list: full}
}

func (v *Evaluator) selects(l *List, n *term.Term) value {
	faults := v.Bool(false)
	for i := range l.At {
		e := l.Get(v.Builder, i)
		faults = v.Any(faults, v.Slt(e, v.int(shuffle.Undefined)), v.Sle(v.Add(n, n), e))
	}
	return value{list: l, faults: faults}
}

func (v *Evaluator) fields(l *List, bits int) *term.Term {
	var parts []*term.Term
	for i := 0; i < len(l.At) && i*bits < 64; i++ {
		parts = append(parts, v.Extract(v.Ite(l.Undefined[i], v.int(int64(i)), l.At[i]), 0, min(bits, 64)))
	}
	return v.ZExt(v.Join(append(parts, v.Bool(false))...), 64)
}

// loop is map or all. An entry's faults count only if it is visited.
func (v *Evaluator) loop(o typed.Operation) value {
	over, loop := v.eval(o.Args[0]), &v.loops[o.Args[1].Operation().Value]
	outer := *loop
	defer func() { *loop = outer }()
	mapped, all, faults := &List{}, v.Bool(true), over.faults
	for i, undefined := range over.list.Undefined {
		loop.element, loop.index = over.list.At[i], v.int(int64(i))
		x := v.eval(o.Args[2])
		faults = v.Or(faults, v.All(all, v.Not(undefined), x.faults))
		if mapped.add(x.number, undefined); o.Name == "All" {
			all = v.And(all, v.Or(undefined, x.number))
		}
	}
	if o.Name == "All" {
		return value{number: all, faults: faults}
	}
	return value{list: mapped, faults: faults}
}

func (v *Evaluator) vector(ref value) *List {
	if v.Vector == nil {
		semantics.Refuse("an expression reads a constant vector")
	}
	return v.Vector(table.Ref(v.fix(ref.number)))
}

// cut returns the bits of a constant vector in lanes of a width, with 0 for those that are undefined, and which are defined.
// It returns none if the vector does not divide so.
func cut(b *term.Builder, vector *List, bits int) (values, known []*term.Term) {
	if vector == nil || bits > 64 || len(vector.At)*vector.At[0].Width%bits != 0 {
		return nil, nil
	}
	own := vector.At[0].Width
	for at := 0; at < len(vector.At)*own; at += bits {
		var value, defined []*term.Term
		for i := at / own; i*own < at+bits; i++ {
			low, high := max(at, i*own), min(at+bits, (i+1)*own)
			part := b.Extract(vector.At[i], low-i*own, high-low)
			value = append(value, b.Ite(vector.Undefined[i], b.Like(part, 0), part))
			defined = append(defined, b.Ite(vector.Undefined[i], b.Like(part, 0), b.Like(part, -1)))
		}
		values, known = append(values, b.Join(value...)), append(known, b.Join(defined...))
	}
	return values, known
}

func (v *Evaluator) lanesOf(vector *List, bits int) value {
	values, _ := cut(v.Builder, vector, bits)
	if values == nil || len(values) > shuffle.MaxLanes {
		return v.noList()
	}
	l, own := &List{}, vector.At[0].Width
	for i, x := range values {
		first, end := i*bits/own, ((i+1)*bits+own-1)/own
		if end == first+1 { // where it is undefined, its bits mean nothing
			x = v.Extract(vector.At[first], i*bits%own, bits)
		}
		l.add(v.SExt(x, 64), v.All(vector.Undefined[first:end]...))
	}
	return value{list: l}
}

// Splat returns the number of a width that a constant vector repeats, in 64 bits, and whether it does repeat one.
func Splat(b *term.Builder, vector *List, bits int) (number, repeats *term.Term) {
	values, known := cut(b, vector, bits)
	if values == nil {
		return b.Int(64, 0), b.Bool(false)
	}
	zero := b.Int(bits, 0)
	all, seen, repeats := zero, zero, b.Bool(true)
	for i, x := range values {
		repeats = b.And(repeats, b.Eq(b.And(b.Xor(x, all), b.And(known[i], seen)), zero))
		all, seen = b.Or(all, x), b.Or(seen, known[i])
	}
	if !seen.Is(-1) { // bits that are undefined in every lane do not hide all ones
		all = b.Ite(b.And(b.Eq(all, seen), b.Ne(seen, zero)), b.Like(all, -1), all)
	}
	return b.SExt(all, 64), repeats
}
