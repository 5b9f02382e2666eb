package selector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/td"
)

// label names an address in the code. Label 0 is the Reject at address 0.
type label int

// line is one operation of the code, for listings.
type line struct {
	at, size int
	depth    int
	heading  string
	note     string
	rule     *td.Rule // of an Accept or an Offer
}

// assembler lays candidates out as a decision tree. Every check holds the address at which to go on if
// it fails, so the executor needs no stack.
type assembler struct {
	*compiler
	code    []uint32
	labels  []uint32
	patches []int // the words that hold a label
	queue   []*fragment
	depth   int
	heading string
}

// rest is a candidate whose first steps are already in the code.
type rest struct {
	*candidate
	todo []*step
}

func (c *compiler) assemble(rules, mappings []*candidate) {
	a := &assembler{compiler: c, labels: []uint32{0}}
	c.accepts = map[uint32]*candidate{}
	a.add("", table.Word(table.Reject, 0, 0))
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

func (a *assembler) add(note string, words ...uint32) {
	if len(a.lines) == cap(a.lines) { // append would grow it by only a quarter
		a.lines = slices.Grow(a.lines, len(a.lines))
	}
	a.lines = append(a.lines, line{len(a.code), len(words), a.depth, a.heading, note, nil})
	a.code, a.heading = append(a.code, words...), ""
}

// more adds words to the last operation, and jump the address of a label.
func (a *assembler) more(words ...uint32) {
	a.code = append(a.code, words...)
	a.lines[len(a.lines)-1].size += len(words)
}

func (a *assembler) jump(l label) {
	a.patches = append(a.patches, len(a.code))
	a.more(uint32(l))
}

// list adds the code that tries candidates in order. The slots below bound hold the same in all.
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
	if len(items[0].todo) == 0 {
		return items[:1], items[1:]
	}
	head := items[0].todo[0]
	group = append(group, items[0])
	end := 1
	for ; end < len(items) && len(others) < lookahead; end++ {
		it := items[end]
		if len(it.todo) > 0 && head.shares(it.todo[0]) && !slices.ContainsFunc(others, func(o rest) bool { return !a.disjoint(o.todo, it.todo, bound) }) {
			group = append(group, it)
		} else {
			others = append(others, it)
		}
	}
	copy(items[end-len(others):], others)
	return group, items[end-len(others):]
}

func (a *assembler) group(items []rest, fail label, bound int) {
	if len(items[0].todo) == 0 {
		a.accept(items[0].candidate, fail)
		return
	}
	s := items[0].todo[0]
	if s.op == table.Def {
		bound = int(s.a) + 1
	}
	if s.isSwitch() {
		a.branch(s, items, fail, bound)
		return
	}
	a.add(a.describeStep(s), table.Word(s.op, s.a, s.ref))
	if s.op != table.Alias && s.op != table.Params {
		a.jump(fail)
	}
	switch a.more(s.operands()...); s.op {
	case table.Cond:
		a.more(a.conds.add(s.goSource(), s.expr))
	case table.Call:
		if s.callee.label == 0 {
			s.callee.label, a.queue = a.newLabel(), append(a.queue, s.callee)
		}
		a.jump(s.callee.label)
	}
	inner := make([]rest, len(items))
	for i, it := range items {
		inner[i] = rest{it.candidate, it.todo[1:]}
	}
	if !s.backtracks() {
		a.list(inner, fail, bound)
		return
	}
	again, retry := a.newLabel(), a.newLabel()
	a.bind(again)
	a.list(inner, retry, bound)
	a.bind(retry)
	a.add(s.callee.name, table.Word(table.Retry, s.a, 0))
	a.jump(fail)
	a.jump(again)
}

func (a *assembler) branch(s *step, items []rest, fail label, bound int) {
	cases := map[uint32][]rest{}
	for _, it := range items {
		for _, key := range it.todo[0].keys {
			cases[key] = append(cases[key], rest{it.candidate, it.todo[1:]})
		}
	}
	keys := slices.Sorted(maps.Keys(cases))
	// Keys that lead to the same candidates share their code.
	labels := map[uint32]label{}
	var distinct []uint32
	var names []string
	byFirst := map[*candidate][]uint32{}
	for _, key := range keys {
		first := cases[key][0].candidate
		same := slices.IndexFunc(byFirst[first], func(k uint32) bool {
			return slices.EqualFunc(cases[k], cases[key], func(x, y rest) bool { return x.candidate == y.candidate })
		})
		if names = append(names, a.describeKey(s, key)); same >= 0 {
			labels[key] = labels[byFirst[first][same]]
		} else {
			labels[key], distinct, byFirst[first] = a.newLabel(), append(distinct, key), append(byFirst[first], key)
		}
	}
	if s.op == table.Dispatch {
		a.add("", table.Word(s.op, 0, uint16(keys[len(keys)-1]+1)))
		a.jump(fail)
		for op := range keys[len(keys)-1] + 1 {
			a.jump(cmp.Or(labels[op], fail))
		}
	} else {
		a.add(a.describeStep(s)+": "+strings.Join(names, ", "), table.Word(s.op, s.a, s.ref))
		a.jump(fail)
		a.more(uint32(len(keys)))
		for _, key := range keys {
			a.more(key)
			a.jump(labels[key])
		}
	}
	for _, key := range distinct {
		a.bind(labels[key])
		if len(distinct) > 1 || s.op == table.Dispatch {
			a.heading = "case " + a.describeKey(s, key)
			a.depth++
			a.list(cases[key], fail, bound)
			a.depth--
		} else {
			a.list(cases[key], fail, bound)
		}
	}
}

func (a *assembler) accept(v *candidate, fail label) {
	from, first := fmt.Sprintf("%s (%s)", v.rule.Name, v.rule.Pos.Short()), len(a.lines)
	defer func() { a.lines[first].rule = v.rule }()
	if v.offer {
		m := a.table.Mappings[v.index]
		var banks []string
		for _, bank := range m.Banks {
			banks = append(banks, cmp.Or(a.m.Banks[bank].Name, "any"))
		}
		a.add(fmt.Sprintf("%s at cost %d, from %s", strings.Join(banks, ", "), m.Cost, from), table.Word(table.Offer, 0, uint16(v.index)))
		a.jump(fail)
		return
	}
	a.accepts[uint32(len(a.code))] = v
	if v.from != nil { // what is legal, or refused, stands for many rules
		from += ", " + v.standing()
	}
	a.add(from, table.Word(table.Accept, 0, 0))
	a.jump(fail)
	a.more(v.index)
	a.depth++
	for _, act := range v.actions {
		a.add(act.note, act.words...)
	}
	a.depth--
}

func refName(r table.Ref) string { return strconv.Itoa(int(r>>8)) + "." + strconv.Itoa(int(r&0xff)) }

func (a *assembler) describeStep(s *step) string {
	switch s.op {
	case table.Def:
		return fmt.Sprintf("of %s into slot %d", refName(s.ref), s.a)
	case table.Switch:
		return fmt.Sprintf("%s of %s", table.Fact(s.a), refName(s.ref))
	case table.Range:
		return fmt.Sprintf("%s of %s from %d to %d", table.Fact(s.a), refName(s.ref), s.low, s.high)
	case table.Set:
		return fmt.Sprintf("%s of %s in %#b", table.Fact(s.a), refName(s.ref), s.arg)
	case table.Same:
		return refName(s.ref) + " as " + refName(table.Ref(s.arg))
	case table.Features:
		return a.m.Describe(*a.requirements.items[s.ref])
	case table.Fold:
		return fmt.Sprint("slot ", s.a)
	case table.Cond:
		return s.goSource()
	case table.Name:
		return a.names.items[s.arg]
	case table.Call:
		return s.callee.name + " on " + refName(s.ref)
	}
	return refName(s.ref)
}

func (a *assembler) describeKey(s *step, key uint32) string {
	switch {
	case s.op == table.Dispatch || s.op == table.Def:
		return a.m.OpName(mir.Opcode(key))
	case s.op == table.Switch && s.a == uint8(table.FactExtension):
		return [...]string{"none", "any", "sign", "zero"}[key]
	case s.op == table.Switch && s.a == uint8(table.FactOrdering):
		return mir.OrderingNames[key]
	case s.op == table.Switch:
		return fmt.Sprint(int32(key))
	}
	t := mir.Type(key & (1<<(table.BankShift-1) - 1))
	text := fmt.Sprint(t.Bits(), " bits")
	if key&mir.BooleansShape == mir.BooleansShape {
		text = "mask of " + text
	} else if t.IsVector() {
		text = "vector of " + text
	}
	if s.op == table.Shape {
		text += " in " + a.m.Banks[key>>table.BankShift].Name
	}
	return text
}
