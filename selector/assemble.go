package selector

import (
	"slices"

	"github.com/tblgen/tblgen/internal/bytecode"
)

// label names an address in the code. Label 0 is the Reject at address 0.
type label int

// assembler lays candidates out as a decision tree. Every check holds the address at which to go on if
// it fails, so the executor needs no stack.
type assembler struct {
	*compiler
	code    []uint32
	labels  []uint32
	patches []uint32 // the words that hold a label
	queue   []*fragment
	depth   int
	heading string
	passed  []rest // for partition
}

// rest is a candidate whose first steps are already in the code.
type rest struct {
	*candidate
	todo []*step
}

func (c *compiler) assemble(rules, mappings []*candidate) {
	a := &assembler{compiler: c, labels: []uint32{0}}
	// Most targets need no more, and growing these would take much of the time.
	a.marks, a.code = make([]mark, 0, 10*(len(rules)+len(c.combines))), make([]uint32, 0, 64*(len(rules)+len(c.combines)))
	a.add(mark{}, bytecode.Word(bytecode.Reject, 0, 0))
	c.table.Select = a.section("Selection", rules)
	a.combineSections()
	a.legalizerSections()
	for i := 0; i < len(a.queue); i++ {
		a.bind(a.queue[i].label)
		a.section("Fragment "+a.queue[i].name, a.queue[i].variants)
	}
	c.table.Map = a.section("Bank mappings", mappings)
	for _, at := range a.patches {
		a.code[at] = a.labels[a.code[at]]
	}
	c.table.Code = a.code
}

func (a *assembler) section(heading string, list []*candidate) uint32 {
	if len(list) == 0 {
		return 0
	}
	start := uint32(len(a.code))
	items := make([]rest, len(list))
	for i, v := range list {
		items[i] = rest{v, v.steps}
	}
	a.heading = heading
	a.list(items, 0, 1)
	return start
}

func (a *assembler) newLabel() label {
	a.labels = append(a.labels, 0)
	return label(len(a.labels) - 1)
}

func (a *assembler) bind(l label) { a.labels[l] = uint32(len(a.code)) }

// add starts an operation.
func (a *assembler) add(m mark, word uint32) {
	if m.at, m.depth = uint32(len(a.code)), int32(a.depth); a.heading != "" {
		a.headings, a.heading = append(a.headings, heading{m.at, a.heading}), ""
	}
	a.marks, a.code = append(a.marks, m), append(a.code, word)
}

// more adds words to the last operation, and jump the address of a label.
func (a *assembler) more(words ...uint32) { a.code = append(a.code, words...) }

func (a *assembler) jump(l label) {
	a.patches = append(a.patches, uint32(len(a.code)))
	a.more(uint32(l))
}

// list adds the code that tries candidates in order, and uses items up. The slots below bound hold the same in all.
func (a *assembler) list(items []rest, fail label, bound int) {
	for len(items) > 0 {
		var group []rest
		group, items = a.partition(items, bound)
		next := fail
		if len(items) > 0 {
			next = a.newLabel()
		}
		a.group(group, next, bound)
		if len(items) > 0 {
			a.bind(next)
		}
	}
}

// partition finds the candidates that can share the first's next step. One may move ahead of others only
// if none of them can match together with it.
func (a *assembler) partition(items []rest, bound int) (group, others []rest) {
	const lookahead = 64 // keeps the time linear
	if len(items[0].todo) == 0 || len(items) == 1 {
		return items[:1], items[1:]
	}
	head := items[0].todo[0]
	group, others = items[:1], a.passed[:0]
	for end := 1; end < len(items) && len(others) < lookahead; end++ {
		it := items[end]
		if len(it.todo) > 0 && head.shares(it.todo[0]) && !slices.ContainsFunc(others, func(o rest) bool { return !a.disjoint(o.todo, it.todo, bound) }) {
			group = append(group, it)
		} else {
			others = append(others, it)
		}
	}
	a.passed = others
	copy(items[len(group):], others)
	return group, items[len(group):]
}

// advance leaves the first step of each behind.
func advance(items []rest) []rest {
	for i := range items {
		items[i].todo = items[i].todo[1:]
	}
	return items
}

func (a *assembler) group(items []rest, fail label, bound int) {
	if len(items[0].todo) == 0 {
		a.accept(items[0].candidate, fail)
		return
	}
	s := items[0].todo[0]
	if s.op == bytecode.Def {
		bound = int(s.a) + 1
	}
	if s.isSwitch() {
		a.branch(s, items, fail, bound)
		return
	}
	a.add(mark{step: s}, bytecode.Word(s.op, s.a, s.ref))
	if s.op != bytecode.Alias && s.op != bytecode.Params {
		a.jump(fail)
	}
	switch a.more(s.operands()...); s.op {
	case bytecode.Cond:
		a.more(a.conds.add(s.source, s.expr))
	case bytecode.Call:
		if s.callee.label == 0 {
			s.callee.label, a.queue = a.newLabel(), append(a.queue, s.callee)
		}
		a.jump(s.callee.label)
	}
	inner := advance(items)
	if !s.backtracks() {
		a.list(inner, fail, bound)
		return
	}
	again, retry := a.newLabel(), a.newLabel()
	a.bind(again)
	a.list(inner, retry, bound)
	a.bind(retry)
	a.add(mark{step: s}, bytecode.Word(bytecode.Retry, s.a, 0))
	a.jump(fail)
	a.jump(again)
}

// arm is one case of a switch.
type arm struct {
	key   uint32
	items []rest // nil if it shares the code of an earlier case
	label label
}

// arms sorts candidates into the cases of their next step, which is a switch.
func (a *assembler) arms(items []rest, list []arm) []arm {
	if keys := items[0].todo[0].keys; slices.IsSorted(keys) && !slices.ContainsFunc(items[1:], func(it rest) bool { return !slices.Equal(it.todo[0].keys, keys) }) {
		list = append(list, arm{keys[0], advance(items), a.newLabel()})
		for _, key := range keys[1:] {
			list = append(list, arm{key: key, label: list[0].label})
		}
		return list
	}
	pairs := make([]uint64, 0, len(items)) // a key, and an index into items
	for i, it := range items {
		for _, key := range it.todo[0].keys {
			pairs = append(pairs, uint64(key)<<32|uint64(i))
		}
	}
	slices.Sort(pairs)
	sorted := make([]rest, len(pairs))
	byFirst := map[*candidate][]int{}
	for start, end := 0, 0; start < len(pairs); start = end {
		for ; end < len(pairs) && pairs[end]>>32 == pairs[start]>>32; end++ {
			it := items[uint32(pairs[end])]
			sorted[end] = rest{it.candidate, it.todo[1:]}
		}
		// Keys that lead to the same candidates share their code.
		own, first := arm{key: uint32(pairs[start] >> 32), items: sorted[start:end]}, sorted[start].candidate
		if same := slices.IndexFunc(byFirst[first], func(i int) bool {
			return slices.EqualFunc(list[i].items, own.items, func(x, y rest) bool { return x.candidate == y.candidate })
		}); same >= 0 {
			own.items, own.label = nil, list[byFirst[first][same]].label
		} else {
			own.label, byFirst[first] = a.newLabel(), append(byFirst[first], len(list))
		}
		list = append(list, own)
	}
	return list
}

func (a *assembler) branch(s *step, items []rest, fail label, bound int) {
	arms := a.arms(items, make([]arm, 0, 4))
	if s.op == bytecode.Dispatch {
		a.add(mark{}, bytecode.Word(s.op, 0, uint16(arms[len(arms)-1].key+1)))
		a.jump(fail)
		next := uint32(0)
		for _, c := range arms {
			for ; next < c.key; next++ {
				a.jump(fail)
			}
			a.jump(c.label)
			next++
		}
	} else {
		a.add(mark{step: s}, bytecode.Word(s.op, s.a, s.ref))
		a.jump(fail)
		a.more(uint32(len(arms)))
		for _, c := range arms {
			a.more(c.key)
			a.jump(c.label)
		}
	}
	arms = slices.DeleteFunc(arms, func(c arm) bool { return c.items == nil })
	for _, c := range arms {
		a.bind(c.label)
		if len(arms) > 1 || s.op == bytecode.Dispatch {
			a.heading = "case " + a.describeKey(s, c.key)
			a.depth++
			a.list(c.items, fail, bound)
			a.depth--
		} else {
			a.list(c.items, fail, bound)
		}
	}
}

func (a *assembler) accept(v *candidate, fail label) {
	if v.offer {
		a.add(mark{candidate: v}, bytecode.Word(bytecode.Offer, 0, uint16(v.index)))
		a.jump(fail)
		return
	}
	a.add(mark{candidate: v}, bytecode.Word(bytecode.Accept, 0, 0))
	a.jump(fail)
	a.more(v.index)
	for _, act := range v.actions {
		a.more(act.words...)
	}
}
