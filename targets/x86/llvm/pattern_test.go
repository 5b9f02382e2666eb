package llvm_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

// value is an operand or an operation of a pattern whose fragments are written out.
type value struct {
	op        *mir.Signature // or nil for a leaf
	args      []*value
	results   []*value // after the first
	repeat    bool
	described bool // the pattern says something of its type or its results

	kind   string // of a leaf: "" for any register, or else "addr", "number", "word", "splat", "zeros" and the like
	number int64
	limit  int // of a count or an index, which gives poison from there on
	word   string

	asked string // the conditions that may be about it
	shape *shape
	text  string // in MIR, once it is written
}

// shape is what is known of the type that some values share.
type shape struct {
	parent *shape
	typ    mir.Type
	bits   int
}

func (s *shape) root() *shape {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

func (v *value) typ() mir.Type { return v.shape.root().typ }

// suggest gives a value a type, unless it has one.
func (v *value) suggest(t mir.Type) {
	s := v.shape.root()
	if s.typ == 0 && (s.bits == 0 || s.bits == t.Bits()) {
		s.typ = t
	}
}

func unite(a, b *value) {
	if x, y := a.shape.root(), b.shape.root(); x != y {
		y.parent, x.typ, x.bits = x, cmp.Or(x.typ, y.typ), cmp.Or(x.bits, y.bits)
	}
}

// expansion writes out the match of one rule. It chooses at random wherever that leaves a choice, and reads no more
// of its conditions than a few words, so only selection tells whether the rule takes the result.
type expansion struct {
	*td.Target
	random *rand.Rand
	values []*value // operands before their users
	asked  string   // all conditions
}

type scope struct {
	names    map[string]*value
	asked    string
	declared map[string]string // the constraints that an instruction's operands put on its does
}

var (
	p0       = mir.Pointer(0, 64)
	typeWord = regexp.MustCompile(`^(?:v(\d+))?s(\d+)$`)
)

func pick[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func (e *expansion) newValue(v value) *value {
	v.shape = new(shape)
	e.values = append(e.values, &v)
	return &v
}

func (e *expansion) rule(r *model.Rule, operands []*value, declared map[string]string) *value {
	s := scope{names: map[string]*value{}, declared: declared}
	for _, where := range r.Where {
		s.asked += where.Text().Value + " && "
	}
	for i, name := range r.Match.Names() {
		if i < len(operands) {
			s.names[name] = operands[i]
		}
	}
	e.asked += s.asked
	v := e.pattern(r.Match, s)
	v.asked += about("root", s.asked)
	return v
}

func (e *expansion) pattern(p *model.Pattern, s scope) *value {
	switch {
	case p.Kind == model.Integer:
		return e.newValue(value{kind: "number", number: p.Int})
	case p.Kind == model.Word && p.Word != "zeros" && p.Word != "ones":
		return e.newValue(value{kind: "word", word: p.Word})
	case p.Kind != model.Operation:
		return e.leaf(p, s)
	}
	args := make([]*value, len(p.Args))
	for i, arg := range p.Args {
		args[i] = e.pattern(arg, s)
	}
	var v *value
	if alternatives := model.Of(e).Fragments[p.Word]; alternatives != nil && !p.Bare {
		v = e.rule(pick(e.random, alternatives...), args, nil)
	} else {
		v = e.operation(p, args)
	}
	for i, r := range p.Results {
		result := v
		if i > 0 && i <= len(v.results) {
			result = v.results[i-1]
		}
		v.described = true
		e.constrain(result, r.Word)
		if r.Name != "" {
			s.names[r.Name] = result
			result.asked += about(r.Name, s.asked)
		}
	}
	return v
}

// about returns the conditions that name a value.
func about(name, asked string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(asked, "&&"), func(c string) bool {
		return !strings.Contains(c, "("+name+")") && !strings.Contains(c, "("+name+",")
	}), "&&")
}

func (e *expansion) leaf(p *model.Pattern, s scope) *value {
	word := cmp.Or(p.Word, s.declared[p.Name])
	v := s.names[p.Name]
	if alternatives := model.Of(e).Fragments[word]; v == nil && alternatives != nil && word != "addr" {
		v = e.rule(pick(e.random, alternatives...), nil, nil)
	} else if v == nil {
		v = e.newValue(value{})
	}
	if p.Name != "" && p.Name != "_" {
		s.names[p.Name] = v
	}
	e.constrain(v, word)
	for _, typ := range p.Results {
		e.constrain(v, typ.Word)
	}
	return v
}

func (e *expansion) constrain(v *value, word string) {
	s := v.shape.root()
	switch m := typeWord.FindStringSubmatch(word); {
	case m != nil:
		v.described = true
		lanes, _ := strconv.Atoi(m[1]) // none for a scalar
		bits, _ := strconv.Atoi(m[2])
		if s.typ = mir.Scalar(bits); lanes > 0 {
			s.typ = mir.Vector(lanes, s.typ)
		}
	case word == "p0":
		s.typ = p0
	case word == "addr":
		v.kind, s.typ = word, p0
	case model.Of(e).Machine.Class(word) != 0:
		s.bits = model.Of(e).Machine.Classes[model.Of(e).Machine.Class(word)].Bits
	case model.Of(e).Immediates[word] != nil:
		v.kind, s.bits = "imm", model.Of(e).Immediates[word].Bits
	case v.op == nil && v.kind == "" && slices.Contains(leafKinds, word):
		v.kind = word
	}
}

var leafKinds = []string{"imm", "fimm", "splat", "zeros", "ones", "vimm", "mask", "block", "global", "frame", "pool"}

func (e *expansion) operation(p *model.Pattern, args []*value) *value {
	name := cmp.Or(map[string]string{"ld": "G_LOAD", "st": "G_STORE", "splat": "G_BUILD_VECTOR", "copy": "COPY"}[p.Word], "G_"+strings.ToUpper(p.Word))
	v := e.newValue(value{op: model.Of(e).Machine.Signature(model.Of(e).Machine.Opcode(name)), args: args, repeat: p.Repeat || p.Word == "splat"})
	first := map[uint8]*value{}
	connect := func(x *value, param mir.Param) {
		switch {
		case param.Kind != mir.KindReg:
		case param.Var == mir.PointerVar:
			x.suggest(p0)
		case first[param.Var] == nil:
			first[param.Var] = x
		default:
			unite(first[param.Var], x)
		}
	}
	for i := range max(len(v.op.Results), len(p.Results)) {
		result, param := v, v.op.Result(i)
		if i > 0 {
			result = e.newValue(value{kind: "result"})
			v.results = append(v.results, result)
		}
		connect(result, param)
	}
	for i, arg := range args {
		param, _ := v.op.Param(i)
		connect(arg, param)
	}
	if name == "COPY" {
		unite(v, args[0])
	}
	return v
}

// settle gives each value a type: the usual one for its place, or else any.
func (e *expansion) settle() {
	for _, v := range slices.Backward(e.values) {
		for range 2 {
			for _, op := range e.values {
				e.relate(op)
			}
		}
		if v.typ() == 0 {
			v.suggest(mir.Scalar(cmp.Or(v.shape.root().bits, pick(e.random, 8, 16, 32, 64))))
		}
	}
}

func (e *expansion) relate(v *value) {
	if v.op == nil || len(v.args) == 0 {
		return
	}
	last := v.args[len(v.args)-1]
	truths := func(truth, of *value) {
		if t := of.typ(); t.IsVector() {
			truth.suggest(pick(e.random, t, mir.Vector(t.Lanes(), mir.S1)))
		} else if t != 0 {
			truth.suggest(pick(e.random, mir.S1, mir.Scalar(8)))
		}
	}
	element := func(x, of *value) {
		if of.typ() != 0 {
			x.suggest(of.typ().Elem())
		}
	}
	if slices.Contains([]string{"G_SHL", "G_LSHR", "G_ASHR"}, v.op.Name) {
		last.limit = v.typ().Elem().Bits()
	}
	switch name := v.op.Name; {
	case name == "G_CTPOP" || strings.HasPrefix(name, "G_CTLZ") || strings.HasPrefix(name, "G_CTTZ"):
		unite(v, last)
	case name == "G_ICMP" || name == "G_FCMP":
		truths(v, last)
	case name == "G_SELECT":
		truths(v.args[0], v)
	case name == "G_SHUFFLE_VECTOR":
		v.suggest(v.args[0].typ())
		v.args[0].suggest(v.typ())
	case name == "G_BUILD_VECTOR":
		element(last, v)
	case name == "G_INSERT_VECTOR_ELT":
		element(v.args[1], v)
		last.limit = v.typ().Lanes()
		last.suggest(mir.Scalar(64))
	case name == "G_EXTRACT_VECTOR_ELT":
		element(v, v.args[0])
		last.limit = v.args[0].typ().Lanes()
		last.suggest(mir.Scalar(64))
	case name == "G_PTR_ADD":
		last.suggest(mir.Scalar(64))
	case v.op.Props&mir.Shift != 0 && v.typ().IsVector():
		last.suggest(v.typ())
	case v.op.Props&mir.Shift != 0 && v.typ() != 0:
		last.suggest(mir.Scalar(8))
	case len(v.results) == 1 && len(v.op.Results) == 2 && v.op.Results[1].Var == 1:
		v.results[0].suggest(mir.Scalar(8))
	}
}

var literal = regexp.MustCompile(`-?\b(0x[0-9A-Fa-f]+|\d+)\b`)

// number returns a number of some width that the conditions may let through.
func (e *expansion) number(bits int) int64 {
	r := e.random
	n := pick(r, r.Int64N(4), r.Int64N(8)<<r.IntN(4), r.Int64N(32), r.Int64N(256)-128, int64(r.Int32()), int64(r.Uint64()), 1<<r.IntN(64), 1<<r.IntN(64)-1, ^(1 << r.IntN(64)))
	if named := literal.FindAllString(e.asked, -1); len(named) > 0 && r.IntN(3) == 0 {
		n, _ = strconv.ParseInt(pick(r, named...), 0, 64) // one that is too large gives the largest
	}
	return mir.SignExtend(n, min(bits, 64))
}

// mask returns a shuffle of a kind that some instruction does.
func (e *expansion) mask(t mir.Type) string {
	r, n := e.random, t.Lanes()
	row := max(1, min(n, 128/t.Elem().Bits()))
	order, k, by := r.Uint64(), r.IntN(2), 1+r.IntN(max(1, n-1))
	field := func(i, of int) int { return int(order>>(i%16*4)&15) % of }
	start := func(i int) int { return i - i%row }
	lane := pick(r,
		func(int) int { return 0 },
		func(i int) int { return min(n-1, i-i%2+k) },
		func(i int) int { return start(i) + i%row/2 + k*row/2 + i%2*n },
		func(i int) int { return start(i) + field(i%row, row) },
		func(i int) int { return start(i) + field(i, row) + i%2*n*k },
		func(i int) int { return start(i) + field(i%row, row) + i%row*2/row*n },
		func(i int) int { return map[bool]int{true: i - i%4 + field(i%4, 4), false: i}[i/4%2 == k] % n },
		func(i int) int { return (i - i%4 + field(i%4, 4)) % n },
		func(i int) int { return field(i/row, n/row)*row + i%row + i*2/n*n },
		func(i int) int { return field(i/row, 2*n/row)*row + i%row },
		func(i int) int { return i + field(i%8, 2)*n },
		func(i int) int { return i + (i+k)%2*n },
		func(i int) int { return i + (min(i, 1)+k)%2*n },
		func(i int) int { return (i + by + n) % (2 * n) },
		func(i int) int { return start(i) + (i+by)%row + (1-(i%row+by%row)/row)*n },
		func(i int) int { return start(i) + (i+by)%row + (i%row+by%row)/row*n },
		func(i int) int { return [2][4]int{{0, 1, 4, 5}, {6, 7, 2, 3}}[k][i%4] % (2 * n) },
	)
	entries := make([]string, n)
	for i := range entries {
		if entries[i] = fmt.Sprint(lane(i)); r.IntN(8*n) == 0 {
			entries[i] = "undef"
		}
	}
	return "shufflemask(" + strings.Join(entries, ", ") + ")"
}

// defines reports whether an operation has a result. A call has one only where the pattern describes it.
func (v *value) defines() bool {
	return len(v.op.Results) > 0 && (v.op.Results[0].Kind != mir.KindNone || v.described)
}
