package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// mode says what a pattern is being elaborated for.
type mode uint8

const (
	selecting mode = iota // a rule, or an alternative of a fragment that rules call
	combining
	lowering // a legalize record with an emit
	querying
	declaring  // the match of a hole, or of another legalize record
	describing // a "does" or "sets", which is only checked
)

// rewrites reports whether emit has generic instructions.
func (m mode) rewrites() bool { return m == combining || m == lowering }

// The limits of one rule.
const (
	maxVariants = 1024
	maxNodes    = 64
	maxOperands = 250
)

// elaborator turns one variant of a rule into checks and actions.
type elaborator struct {
	*drafter
	mode    mode
	rule    *model.Rule
	callee  *fragment // the fragment that rule is an alternative of, or nil
	choices *choices

	lanewise bool // this is the variant of a lanewise rule for vectors, in which a width is that of a lane
	vectors  bool // it matches a constant vector or a splat

	top       *value // what the whole pattern matches
	root      *node  // nil in a fragment, which starts from an operand
	values    []*value
	nodes     []*node
	calls     []*yield
	relations []relation
	structure []*step // the checks that find instructions, in the order in which they must run
	others    []*step
	ranged    []*step // the checks of widths that checks of shapes have made needless
	exports   []*step
	literals  []literal
	params    []*value       // of a fragment without an emit
	rootOnly  *model.Pattern // in a fragment, an operation that cannot be an operand
	folds     bool           // a called fragment may fold a load
	conds     []condition
	checks    []typed.Check
	pending   []*scope // whose conditions are yet to be compiled
	requires  mir.Requirement
	inlining  []*fragment
	declared  map[string]int        // when describing, the width of each name, or 0
	seen      map[*value][]sighting // when a meaning is being exported
	slots     int
	cover     int

	emitState
}

// condition is one conjunct of what a variant asks.
type condition struct {
	*typed.Expr
	src *predicates.Source
	of  string // the fragment or immediate that asks it, or "" for the rule itself
	let bool   // it asks only that src is defined
	// need, in the place of src, is what emit asks of a value.
	need string
}

func (c condition) String() string {
	if c.src == nil {
		return c.need
	}
	text := c.src.String()
	if c.let {
		text = "a defined value of " + text
	}
	if c.of != "" {
		text += " (in " + c.of + ")"
	}
	return text
}

// scope holds the names of one rule, or of one use of a fragment.
type scope struct {
	rule *model.Rule
	vars bindings
	top  *value
	// inner is what top yields inside this scope, where that differs from what it yields outside.
	inner *yield
}

// bindings gives names their values. A name is never bound anew.
type bindings []binding

type binding struct {
	name string
	*value
}

func (b bindings) get(name string) *value {
	for i := range b {
		if b[i].name == name {
			return b[i].value
		}
	}
	return nil
}

func (b *bindings) set(name string, v *value) {
	if b.get(name) == nil {
		*b = append(slices.Grow(*b, max(0, 3-len(*b))), binding{name, v})
	}
}

func (b bindings) names() (list []string) {
	for _, one := range b {
		list = append(list, one.name)
	}
	return list
}

// value is a matched operand or result.
type value struct {
	name       string // for messages
	pos        diag.Pos
	width      *width // nil if it is not held in a register
	bank       mir.BankID
	class      mir.ClassID
	constraint string
	reg        table.Ref
	literal    bool     // it is the immediate of a constant, and reg is that constant's result
	kind       mir.Kind // if it is not in a register, or is a constant: what is at imm
	imm        table.Ref
	user, node *node  // the instruction whose operand it is, and the one that defines it
	same       *value // the earlier use of its name
	result     int    // for a result of the root, one more than its index
	defined    bool   // emit has defined this result
	rest       bool   // it stands for all operands from here on
	wide       bool   // it may be a constant that 64 bits cannot hold, as long as nothing reads it
	yield      *yield
	vector     predicates.Vector
	unpacked   bool // the pattern looks into its lanes, so it need not be in any bank
	spread     bool // it is the operand of a splat

	local *item // for a name that emit binds: its temporary
	temp  int
	thunk *thunk
}

// node is a matched instruction.
type node struct {
	pos      diag.Pos
	slot     int
	step     *step // which holds its opcodes
	sig      *mir.Signature
	parent   *node
	operands []*value
	address  *value
	constant bool
	carries  bool // a folded load is at or under it

	memBits  []memNeed
	attached int
	optional bool // it is the access, if any, of a called fragment
	known    int  // the width of its access, or 0
}

// yield is what a fragment with an emit stands for: an alternative in place, or a call.
type yield struct {
	scope  *scope
	callee *fragment
	on     *value
	frame  int
	uses   int
}

// choices enumerates the variants of a rule, like an odometer whose wheels appear as they are needed.
type choices struct {
	wheels []struct{ at, size int }
	next   int
}

func (c *choices) choose(n int) int {
	if c.next == len(c.wheels) {
		c.wheels = append(c.wheels, struct{ at, size int }{0, n})
	}
	c.next++
	return c.wheels[c.next-1].at
}

func (c *choices) advance() bool {
	for c.wheels, c.next = c.wheels[:c.next], 0; len(c.wheels) > 0; c.wheels = c.wheels[:len(c.wheels)-1] {
		last := &c.wheels[len(c.wheels)-1]
		if last.at++; last.at < last.size {
			return true
		}
	}
	return false
}

// errNever abandons a variant that cannot match.
var errNever = &diag.Error{}

// variants elaborates a rule in every way that it can match, leaving out repeats.
func (d *drafter) variants(rule *model.Rule, m mode, callee *fragment) (list []*candidate) {
	wheels := new(choices)
	for n, more := 0, true; more; more = wheels.advance() {
		if n++; n > maxVariants {
			diag.Fail(rule.Pos, "%s has more than %d variants, by commuting and by the alternatives at its root; move a part of it into a fragment with alternatives", rule.Name, maxVariants)
		}
		e := &elaborator{drafter: d, mode: m, rule: rule, callee: callee, choices: wheels}
		var v *candidate
		if err := diag.Catch(func() { v = e.run() }); err == errNever {
			continue
		} else if err != nil {
			if err != diag.Reported && err.Pos.File != nil && (err.Pos.File != rule.Pos.File || len(e.inlining) > 0) {
				err = err.Note("while compiling " + rule.Name + " at " + rule.Pos.String())
			}
			diag.Throw(err)
		}
		d.work -= min(d.work, len(list)/4) // seeking a repeat is most of the work for a rule with many variants
		if !slices.ContainsFunc(list, v.repeats) {
			list = append(list, v)
		}
	}
	return list
}

func (e *elaborator) newScope(rule *model.Rule, top *value) *scope {
	sc := &scope{rule: rule, top: top}
	e.pending = append(e.pending, sc)
	e.need(rule.Requires)
	return sc
}

func (e *elaborator) need(r mir.Requirement) {
	e.requires.All, e.requires.None = append(e.requires.All, r.All...), append(e.requires.None, r.None...)
}

// matchAll elaborates the rule's match.
func (e *elaborator) matchAll() *scope {
	e.values, e.nodes, e.structure = make([]*value, 0, 8), make([]*node, 0, 4), make([]*step, 0, 4)
	e.slots, e.lanewise = 1, e.rule.Lanewise && e.choices.choose(2) == 1
	e.top = e.newValue("the result", e.rule.Match.Pos, 0)
	if e.callee == nil && e.mode != describing {
		e.top.result = 1
	} else if e.callee != nil && !e.callee.hasEmit() {
		e.slots += len(e.callee.params) + 1 // where it leaves its operands and its access
	}
	sc := e.newScope(e.rule, e.top)
	e.match(e.rule.Match, e.top, sc)
	if e.top.result != 0 && e.root == nil {
		if e.rule.Match.Kind == model.Named && e.fragments[e.rule.Match.Word] == nil {
			diag.Fail(e.rule.Match.Pos, "this matches no instruction; a pattern starts with an opcode, as in (add $a, $b)")
		}
		diag.Throw(errNever) // an alternative that takes any value is no instruction to select
	}
	for _, y := range e.calls {
		y.frame = e.reserve(y.callee.slots, y.on.pos)
	}
	return sc
}

func (e *elaborator) run() *candidate {
	sc := e.matchAll()
	e.solve()
	e.compileConditions()
	switch {
	case e.mode.rewrites():
		e.checkCombine(sc)
	case e.callee != nil && e.callee.hasEmit():
		e.emitYields(sc)
	case e.callee != nil:
		e.export(sc)
	case e.mode == selecting:
		e.emitRule(sc)
	}
	e.solve()
	e.conds = slices.DeleteFunc(e.conds, func(c condition) bool { return e.omit != nil && e.omit(c) })
	return e.candidate()
}

// reserve takes slots, and returns the first.
func (e *elaborator) reserve(n int, at diag.Pos) int {
	if e.slots += n; e.slots > bytecode.MaxSlots || len(e.nodes) > maxNodes {
		diag.Fail(at, "this pattern is too large with its fragments written out; the limit is %d instructions", maxNodes)
	}
	return e.slots - n
}

func (e *elaborator) spend(at diag.Pos) {
	switch e.work--; {
	case e.work == -1:
		diag.Fail(at, "the target's patterns have more than %d parts, with their fragments and variants written out", maxWork)
	case e.work < 0:
		diag.Throw(diag.Reported)
	case len(e.values)+len(e.actions)+len(e.pending) > 8*maxOperands:
		diag.Fail(at, "this is too large with its fragments and templates written out")
	}
}

func (e *elaborator) newValue(name string, at diag.Pos, reg table.Ref) *value {
	v := &e.slabs.values.take(1)[0]
	v.name, v.pos, v.reg, v.width = name, at, reg, &e.slabs.widths.take(1)[0]
	v.width.matched, v.width.name = true, name
	e.values = append(e.values, v)
	return v
}

// variable describes a value to package predicates.
func (v *value) variable() predicates.Var {
	x := predicates.Var{InReg: v.width != nil, Reg: v.reg, Kind: v.kind, Imm: v.imm, Vector: v.vector}
	if n := v.node; n != nil {
		x.Props, x.Node, x.Fence = n.sig.Props, bytecode.At(n.slot, 0), n.step != nil && n.step.keys[0] == uint32(mir.GFence)
	}
	return x
}

// env returns what the names of a scope stand for. It holds until the next call.
func (e *elaborator) env(sc *scope) *predicates.Env {
	env := e.emptyEnv()
	env.Lets, env.Lanewise, e.inScope = sc.rule.Lets, e.lanewise, sc
	if sc.top != nil && sc.vars.get("root") == nil {
		env.Vars["root"] = sc.top.variable()
	}
	for _, b := range sc.vars {
		if b.local == nil && b.thunk == nil {
			env.Vars[b.name] = b.variable()
		}
	}
	return env
}

func (d *drafter) emptyEnv() *predicates.Env {
	clear(d.scratchEnv.Vars)
	d.scratchEnv.Lets, d.scratchEnv.Lanewise, d.inScope = nil, false, nil
	return &d.scratchEnv
}

func must(x *typed.Expr, err *diag.Error) *typed.Expr {
	if err != nil {
		diag.Throw(err)
	}
	return x
}

func (e *elaborator) compileConditions() {
	for _, sc := range e.pending {
		if len(sc.rule.Where)+len(sc.rule.Lets) == 0 {
			continue
		}
		env, of := e.env(sc), ""
		if sc.rule != e.rule {
			of = sc.rule.Name
		}
		for _, where := range sc.rule.Where {
			for _, src := range where.Conjuncts() {
				e.conds = append(e.conds, condition{Expr: must(env.Condition(src)), src: src, of: of})
			}
		}
		if len(sc.rule.Lets) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(sc.rule.Lets)) {
			src := sc.rule.Lets[name]
			if sc.vars.get(name) != nil || name == "root" {
				diag.Fail(src.Text().Pos, "match already binds %s; give this value another name", name)
			}
			e.conds = append(e.conds, condition{Expr: must(env.Value(src)).Defined(), src: src, of: of, let: true})
		}
	}
}

// restrict adds the condition of a type of immediate.
func (e *elaborator) restrict(imm *model.Immediate, x predicates.Var) *typed.Expr {
	if imm.Where == nil {
		return typed.Int(1)
	}
	env := e.emptyEnv()
	env.Vars["value"] = x
	cond := must(env.Condition(imm.Where))
	e.conds = append(e.conds, condition{Expr: cond, src: imm.Where, of: imm.Name})
	return cond
}
