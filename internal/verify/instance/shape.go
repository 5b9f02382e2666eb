package instance

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// shape is the instructions that one path through a candidate's checks finds, before they have types.
//
// Operands that no check compares are different registers, and their variables can still be equal.
type shape struct {
	*Options
	m         *mir.Machine
	candidate *compiled.Candidate
	wheels    *odometer

	root     *node // for a fragment it has no opcode, and only holds the operand
	slots    []slot
	calls    map[uint8]Call
	checks   []check // of facts, and conditions
	sames    [][2]*value
	requires mir.Requirement
	generic  bool // it emits generic instructions

	nodes          []*node // each after those that define its operands
	classes        []*class
	read           []nodeFact // by its conditions
	countsLanes    bool       // a condition is about the number of lanes
	typeConditions []check    // those that read only types
	known          bool       // something asks for known bits
}

// slot is table.Slot.
type slot struct {
	owner *node
	first int  // among its operands
	empty bool // it holds no instruction
}

// check is a step of the rule or fragment whose slots start at frame.
type check struct {
	*compiled.Step
	frame uint8
}

func newShape(o *Options, c *compiled.Candidate, wheels *odometer) *shape {
	sh := &shape{Options: o, m: o.Program.Table.Machine, candidate: c, wheels: wheels, root: new(node), calls: map[uint8]Call{}}
	if sh.slots = []slot{{owner: sh.root, empty: c.Rule.Kind == compiled.Alternative}}; sh.slots[0].empty {
		sh.root.operand(0).kind = mir.KindReg
	}
	sh.follow(c, 0)
	for _, pair := range sh.sames {
		unify(pair[0], pair[1])
	}
	for at, flags := range c.Allows {
		sh.slots[at].owner.find().allows |= flags
	}
	sh.complete(sh.root)
	sh.classify()
	return sh
}

func (sh *shape) value(frame uint8, r table.Ref) *value {
	s := sh.slots[frame+uint8(r>>8)]
	return s.owner.operand(s.first + int(uint8(r)))
}

func (sh *shape) node(frame uint8, r table.Ref) *node {
	return sh.slots[frame+uint8(r>>8)].owner.find()
}

func (sh *shape) set(at uint8, s slot) {
	for len(sh.slots) <= int(at) {
		sh.slots = append(sh.slots, slot{})
	}
	sh.slots[at] = s
}

// follow goes through the checks of a rule or a fragment.
func (sh *shape) follow(c *compiled.Candidate, frame uint8) {
	sh.generic = sh.generic || c.Generic
	for i := range c.Steps {
		sh.step(&c.Steps[i], frame)
	}
	for _, name := range c.Names {
		if v := sh.value(frame, name.Ref); v.name == "" || frame == 0 {
			v.name = name.Name
		}
	}
}

func (sh *shape) step(s *compiled.Step, frame uint8) {
	switch s.Op {
	case bytecode.Dispatch:
		sh.become(sh.root, mir.Opcode(pick(sh.wheels, s.Keys)))
	case bytecode.Def:
		sh.set(frame+s.A, slot{owner: sh.define(sh.value(frame, s.Ref), mir.Opcode(pick(sh.wheels, s.Keys)))})
	case bytecode.Splat: // the casts and the padding that the check sees through change no lane but into an undefined one
		n := sh.define(sh.value(frame, s.Ref), mir.GBuildVector)
		n.open, n.holes, n.repeat = true, true, n.operand(1)
		sh.set(frame+s.A, slot{owner: n, first: 1})
	case bytecode.Shape, bytecode.Width:
		v := sh.value(frame, s.Ref)
		v.checks = append(v.checks, s)
	case bytecode.Switch, bytecode.Range, bytecode.Set:
		sh.fact(s, frame)
	case bytecode.Cond:
		sh.checks = append(sh.checks, check{s, frame})
	case bytecode.Same:
		sh.sames = append(sh.sames, [2]*value{sh.value(frame, s.Ref), sh.value(frame, table.Ref(s.Arg))})
	case bytecode.Each:
		if n, first := sh.node(frame, s.Ref), sh.value(frame, s.Ref); s.A == 0 {
			n.repeat, sh.sames = first, append(sh.sames, [2]*value{first, sh.value(frame, table.Ref(s.Arg))})
		} else {
			n.makers = sh.define(first, mir.Opcode(s.Arg)).op
		}
	case bytecode.Features:
		r := sh.Program.Table.Requirements[s.Ref]
		sh.requires.All, sh.requires.None = append(sh.requires.All, r.All...), append(sh.requires.None, r.None...)
	case bytecode.Fold:
		sh.slots[frame+s.A].owner.folded = true
	case bytecode.Name:
		sh.value(frame, s.Ref).intrinsic = sh.Program.Table.Names[s.Arg]
	case bytecode.Call, bytecode.Alias:
		from := sh.slots[frame+uint8(s.Ref>>8)]
		sh.set(frame+s.A, slot{from.owner, from.first + int(uint8(s.Ref)), from.empty || s.Op == bytecode.Call})
		if s.Op == bytecode.Call {
			sh.call(s.Callee, frame+s.A)
		}
	case bytecode.Spread: // it only counts uses
	default:
		semantics.Refuse("it has the check %s", s.Op)
	}
}

// call takes any alternative, whether or not an earlier one would have matched.
func (sh *shape) call(f *compiled.Fragment, frame uint8) {
	call := Call{Fragment: f}
	if !f.Yields || sh.Abstract == nil || !sh.Abstract(f) {
		call.Candidate = pick(sh.wheels, f.Candidates)
		sh.follow(call.Candidate, frame)
	} else {
		v := sh.value(frame, 0)
		v.called, v.truth = true, v.truth || sh.yieldsTruth(f)
	}
	sh.calls[frame] = call
}

func (sh *shape) yieldsTruth(f *compiled.Fragment) bool {
	return f != nil && sh.Truth != nil && sh.Truth(f)
}

func (sh *shape) become(n *node, op mir.Opcode) {
	if n.op, n.sig = op, sh.m.Signature(op); !n.sig.MoreResults {
		n.defs = len(n.sig.Results)
	}
}

// define returns the instruction whose first result a value is.
func (sh *shape) define(v *value, op mir.Opcode) *node {
	if v.def == nil && sh.root.defs > 0 && sh.root.operand(0) == v {
		v.def = sh.root
	} else if v.def == nil {
		v.def = &node{operands: []*value{v}, defs: 1}
		sh.become(v.def, op)
	}
	require(v.def.op == op)
	return v.def
}

func (sh *shape) fact(s *compiled.Step, frame uint8) {
	fact := table.Fact(s.A)
	low, high := checks{s}.bounds(fact)
	switch {
	case fact == table.FactOperands:
		n := sh.node(frame, s.Ref)
		n.least, n.open = int(low), high > low
	case fact == table.FactResults:
		sh.node(frame, s.Ref).defs = int(low)
	case fact == table.FactKind:
		sh.value(frame, s.Ref).setKind(mir.Kind(low))
		v := sh.value(frame, s.Ref)
		v.checks = append(v.checks, s)
	case ofInstruction(fact):
		n := sh.node(frame, s.Ref)
		n.checks = append(n.checks, s)
	case fact != table.FactFeature:
		v := sh.value(frame, s.Ref)
		v.checks = append(v.checks, s)
	}
	sh.checks = append(sh.checks, check{s, frame})
}

func ofInstruction(f table.Fact) bool {
	return f >= table.FactOperands && f <= table.FactIndexed || f == table.FactNonTemporal || f >= table.FactFlag
}

// complete gives an instruction all its operands, and lists it after those that define them.
func (sh *shape) complete(n *node) {
	const begun, done = 1, 2
	if require(n.state != begun); n.state == done { // nothing is its own operand
		return
	}
	n.state = begun
	count := 1
	if n.sig != nil {
		if count = n.defs + len(n.sig.Params); n.sig.Repeat > 0 {
			count = max(n.least, n.defs+n.sig.Repeat, len(n.operands))
		}
	}
	for i := range count {
		v, param := n.operand(i), n.param(i)
		switch v.setKind(param.Kind); {
		case i < n.defs:
			v.setKind(mir.KindReg)
			require(v.def == nil || v.def.find() == n)
			v.def = n
		case v.kind == mir.KindNone && n.sig.Repeat > 0: // as emit can only pass it on, a register stands for any kind
			v.kind = mir.KindReg
		case v.kind == mir.KindNone:
			v.kind = mir.KindText
		}
		if i >= n.defs && v.def != nil {
			v.def = v.def.find()
			sh.complete(v.def)
		}
	}
	n.state, sh.nodes = done, append(sh.nodes, n)
}
