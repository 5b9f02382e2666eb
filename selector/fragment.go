package selector

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// fragment is a named pattern. At the root of a rule, with one alternative, or where a combine matches a load in it, it is written
// out in place. Otherwise it is a subroutine of the table, so its alternatives are not multiplied into rules.
type fragment struct {
	name         string
	alternatives []*model.Rule
	state        state
	params       []string
	variants     []*candidate

	// What holds for all alternatives.
	yields       []position
	slots, temps int
	cover, cost  int
	clobbers     []mir.PhysReg
	frame        mir.FrameFlags
	folds        bool           // some alternative folds a load
	total        bool           // some alternative takes any value,
	bank         mir.BankID     // from this bank
	rootOnly     *model.Pattern // an operation that cannot be an operand
	label        label
	space        *space
}

type state uint8

const (
	unvisited state = iota
	visiting
	good
	bad
)

func (f *fragment) hasEmit() bool { return f.alternatives[0].Emit != nil }

// visit analyses an instruction or a fragment the first time that it is needed.
func (c *compiler) visit(s *state, name string, from diag.Pos, analyse func() bool) {
	switch *s {
	case visiting:
		cycle := append(slices.Clone(c.open[slices.Index(c.open, name):]), name)
		diag.Fail(from, "%s is cyclic: %s", name, strings.Join(cycle, " uses "))
	case unvisited:
		if len(c.open) > maxNodes {
			diag.Fail(from, "fragments can be nested at most %d deep", maxNodes)
		}
		*s, c.open = visiting, append(c.open, name)
		ok := analyse()
		if *s, c.open = bad, c.open[:len(c.open)-1]; ok {
			*s = good
		}
	}
	if *s == bad {
		diag.Throw(diag.Reported)
	}
}

func (c *compiler) fragment(name string, from diag.Pos) *fragment {
	f := c.fragments[name]
	c.visit(&f.state, name, from, func() bool {
		ok := true
		for _, alt := range f.alternatives {
			ok = c.tryRule(alt, selecting, func() { c.addAlternative(f, alt) }) && ok
		}
		if first := f.alternatives[0]; ok && len(f.variants) == 0 && first.Match != nil && !first.Prelude {
			c.errs.Add(diag.Errorf(first.Pos, "no alternative of %s can ever match", name).In(first.Instance))
			return false
		}
		if ok {
			c.orderAlternatives(f)
		}
		return ok
	})
	return f
}

func (c *compiler) addAlternative(f *fragment, alt *model.Rule) {
	first := f.alternatives[0]
	if first.Faulty {
		diag.Throw(diag.Reported)
	}
	if (alt.Emit != nil) != f.hasEmit() || alt != first && (alt.Match == nil || first.Match == nil) {
		diag.Fail(alt.Pos, "all alternatives of %s need a match, and either all or none an emit; compare the one at %s", f.name, first.Pos)
	}
	if alt.Match == nil {
		all := &model.Pattern{Args: alt.Emit}
		f.params = slices.DeleteFunc(all.Names(), func(name string) bool { return alt.Lets[name] != nil })
		return
	}
	if alt == first {
		f.params = alt.Match.Names()
	} else if n := len(alt.Match.Names()); !f.hasEmit() && n != len(f.params) {
		diag.Fail(alt.Match.Pos, "this alternative of %s has %d operands, but the one at %s has %d", f.name, n, first.Pos, len(f.params))
	}
	if alt.Prelude {
		return // always written out in place, and checked by the tests
	}
	for _, v := range c.possible(alt, selecting, f) {
		e := v.from
		if len(f.variants) == 0 {
			f.cover, f.cost = v.cover, v.cost
		} else if !f.hasEmit() {
			for i, p := range e.params {
				if q := f.variants[0].from.params[i]; (p.width == nil) != (q.width == nil) || p.width == nil && p.kind != q.kind {
					diag.Fail(p.pos, "this operand of %s is %s, but in another alternative it is %s", f.name, p.what(), q.what())
				}
			}
		}
		c.mergeYields(f, alt, e.yields)
		f.variants = append(f.variants, v)
		f.slots, f.temps, f.cover, f.cost = max(f.slots, v.slots), max(f.temps, v.temps), min(f.cover, v.cover), min(f.cost, v.cost)
		f.clobbers, f.frame = union(f.clobbers, v.clobbers), f.frame|v.frame
		f.folds = f.folds || e.folds || slices.ContainsFunc(e.nodes, func(n *node) bool { return n.carries })
		if e.rootOnly != nil {
			f.rootOnly = e.rootOnly
		}
		if len(e.nodes) == 0 && len(e.structure) == 0 && (len(e.calls) == 0 || e.calls[0].callee.total) {
			f.total, f.bank = true, max(f.bank, e.top.demand())
		}
	}
}

// demand returns the bank that a matched value must be in, or 0.
func (v *value) demand() mir.BankID {
	y := v.yield
	for y != nil && y.callee == nil {
		y = y.scope.inner
	}
	if v.bank == 0 && y != nil {
		return y.callee.bank
	}
	if v.bank == 0 && v.same != nil {
		return v.same.demand()
	}
	return v.bank
}

// matchFragment matches a fragment, as an operation or as the constraint of a name.
func (e *elaborator) matchFragment(p *model.Pattern, v *value, sc *scope, operation bool) {
	f := e.fragment(p.Word, p.Pos)
	atRoot := v == e.top && (v.result != 0 && e.root == nil || e.mode == describing)
	// A subroutine takes a load only if that can be folded, which is for selection alone. A combine leaves the load where it is.
	inPlace := atRoot || len(f.alternatives) == 1 || e.seen != nil || f.folds && e.mode == combining
	switch {
	case f.alternatives[0].Match == nil:
		diag.Fail(p.Pos, "%s has no match, so only emit can use it", f.name)
	case p.Repeat || v.rest:
		diag.Fail(p.Pos, `"..." cannot be used with a fragment`)
	case len(p.Args) > 0 && f.hasEmit() && len(f.alternatives) > 1:
		diag.Fail(p.Pos, "the alternatives of %s yield operands, so it takes none; write %[1]s:$x", f.name)
	case operation && len(p.Args) != len(f.params) && (len(p.Args) > 0 || !f.hasEmit()):
		diag.Fail(p.Pos, "%s takes %s, not %d", f.name, diag.Count(len(f.params), "operand"), len(p.Args))
	case !inPlace && f.rootOnly != nil:
		diag.Fail(p.Pos, "%s holds %s, so it can only be the root of a pattern", f.name, f.rootOnly.Word)
	}
	named := results(p, 1)
	var params []*value
	if inPlace {
		params = e.inline(f, p, v)
	} else {
		params = e.call(f, p, v)
	}
	for _, r := range named {
		e.match(r, v, sc)
	}
	for i, arg := range p.Args {
		params[i].pos = arg.Pos
		e.match(arg, params[i], sc)
	}
}

func (e *elaborator) inline(f *fragment, p *model.Pattern, v *value) []*value {
	alt := f.alternatives[0]
	if len(f.alternatives) > 1 {
		alt = f.alternatives[e.choices.choose(len(f.alternatives))]
	}
	inner, name, constraint := e.newScope(alt, v), v.name, v.constraint
	e.inlining = append(e.inlining, f)
	match := alt.Match
	if alt.Prelude {
		match = relocate(match, p.Pos) // a fault is then the user's, so it should point at the user's text
	}
	e.match(match, v, inner)
	e.inlining = e.inlining[:len(e.inlining)-1]
	if v.name, v.constraint = name, constraint; f.hasEmit() {
		inner.inner, v.yield = v.yield, &yield{scope: inner}
	}
	var params []*value
	for _, name := range alt.Match.Names() {
		params = append(params, inner.vars.get(name))
	}
	return params
}

func relocate(p *model.Pattern, to diag.Pos) *model.Pattern {
	q := new(*p)
	q.Pos, q.Args = to, nil
	for _, a := range p.Args {
		q.Args = append(q.Args, relocate(a, to))
	}
	return q
}

// call matches a fragment as a subroutine, and returns its operands if it has no emit.
func (e *elaborator) call(f *fragment, p *model.Pattern, v *value) []*value {
	e.needRegister(v, p.Pos)
	e.cover += f.cover
	if e.folds = e.folds || f.folds; f.folds {
		v.user.carry()
	}
	all := func(holds func(*elaborator) bool) bool {
		return !slices.ContainsFunc(f.variants, func(c *candidate) bool { return !holds(c.from) })
	}
	sample := f.variants[0].from
	if bits := sample.top.width.known(); bits != 0 && !f.hasEmit() && all(func(o *elaborator) bool { return o.top.width.known() == bits }) {
		v.width.pin(bits, p.Pos, v.name, f.name+" has")
	}
	if f.hasEmit() {
		v.yield = &yield{callee: f, on: v}
		e.calls = append(e.calls, v.yield)
		return nil
	}
	frame := e.reserve(f.slots, p.Pos)
	e.structure = append(e.structure, &step{op: bytecode.Call, a: uint8(frame), ref: v.reg, callee: f})
	owner := &node{pos: p.Pos, sig: &mir.Signature{}, parent: v.user, carries: f.folds}
	if f.folds {
		access := &node{pos: p.Pos, slot: frame + 1 + len(f.params), sig: e.m.Signature(mir.GLoad), parent: v.user, carries: true, optional: true}
		if all(func(o *elaborator) bool { return o.load() != nil && o.load().known == sample.load().known }) {
			access.known, access.optional = sample.load().known, false
		}
		if e.nodes = append(e.nodes, access); all(func(o *elaborator) bool { return o.top.node != nil && o.top.node == o.load() }) {
			owner = access
		}
	}
	v.node = owner
	params := make([]*value, len(f.params))
	for i, s := range sample.params {
		o := e.newValue("an operand of "+f.name, p.Pos, bytecode.At(frame+1+i, 0))
		o.user, params[i] = owner, o
		if s.width == nil || s.literal {
			o.width, o.kind, o.imm = nil, s.kind, o.reg
			continue
		}
		o.width.scalar = !all(func(c *elaborator) bool { return !c.params[i].width.root().scalar })
		if all(func(c *elaborator) bool { return c.params[i].width.root() == c.top.width.root() }) {
			join(v.width, o.width, p.Pos, v.name, o.name)
		}
		if all(func(c *elaborator) bool { return c.params[i].kind == s.kind }) && s.kind != mir.KindNone {
			e.matchKind(o, s.kind, p.Pos)
			e.cover--
		}
	}
	return params
}

// load returns the load that an alternative folds, or nil.
func (e *elaborator) load() *node {
	if i := slices.IndexFunc(e.nodes, func(n *node) bool { return n.sig.Props&mir.MayLoad != 0 }); i >= 0 {
		return e.nodes[i]
	}
	return nil
}

// export leaves an alternative's operands, and its load, in the slots where its callers look.
func (e *elaborator) export(sc *scope) {
	for i, name := range e.rule.Match.Names() {
		v := sc.vars.get(name)
		ref := v.ref()
		if v.literal {
			ref = v.imm
		}
		if v.yield != nil && len(e.callee.alternatives) > 1 {
			diag.Fail(v.pos, "a fragment with alternatives and no emit cannot pass on what %s yields", v.name)
		}
		e.params, e.exports = append(e.params, v), append(e.exports, &step{op: bytecode.Alias, a: uint8(1 + i), ref: ref})
	}
	access := &step{op: bytecode.Alias, a: uint8(1 + len(e.params))} // slot 0 holds no instruction
	for _, n := range e.nodes {
		if n.sig.Props&mir.MayLoad == 0 {
			continue
		}
		if access.ref != 0 && len(e.callee.alternatives) > 1 {
			diag.Fail(n.pos, "an alternative without an emit can hold at most one load")
		}
		access.ref = bytecode.At(n.slot, 0)
	}
	e.exports = append(e.exports, access)
}

// mergeYields adds what one alternative yields to what the fragment does.
func (c *compiler) mergeYields(f *fragment, alt *model.Rule, items []item) {
	if len(f.variants) == 0 {
		f.yields = make([]position, len(items))
	} else if len(items) != len(f.yields) {
		diag.Fail(alt.Pos, "this alternative of %s yields %d operands, but the one at %s yields %d", f.name, len(items), f.variants[0].rule.Pos, len(f.yields))
	}
	for i, it := range items {
		p := &f.yields[i]
		strict := flagsItem | enumItem | blockItem
		if p.kinds != 0 && (p.kinds|it.kind)&strict != 0 && (p.kinds != it.kind || p.enum != it.enum || p.fixed != it.flags) {
			diag.Fail(it.pos, "operand %d of %s is %s here, but %s in another alternative", i+1, f.name, it.kind, p.kinds)
		}
		if p.class != 0 && it.class != 0 {
			if it.class = c.m.CommonClass(p.class, it.class); it.class == 0 {
				diag.Fail(it.pos, "operand %d of %s is in class %s in another alternative, which has nothing in common with this", i+1, f.name, c.m.Classes[p.class].Name)
			}
		}
		if it.class != 0 {
			p.class = it.class
		}
		if p.imm == nil {
			p.imm = it.imm
		}
		if p.kinds == 0 {
			p.stated = it.stated
		}
		p.stated = slices.DeleteFunc(slices.Clone(p.stated), func(flag string) bool { return !slices.Contains(it.stated, flag) })
		p.kinds, p.enum, p.fixed, p.yielded, p.name = p.kinds|it.kind, it.enum, it.flags, true, f.name
	}
}
