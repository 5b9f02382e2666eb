package selector

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// The limits of the automaton.
const (
	maxStates  = 1<<16 - 1
	maxEntries = 1 << 22 // in all its tables together
	maxPlaces  = 3       // the operands of one opcode that it looks at
)

// tree is the opcodes of a pattern, or of a part of one. Equal trees are one.
type tree struct {
	id      int
	ops     []uint32
	below   map[uint32]*tree // by operand; one that is absent can be anything
	inner   bool             // it is below some other tree
	entries []uint32         // the code of the combines that it is the whole pattern of
	rules   []*candidate     // those that it is in
}

// automaton builds the bottom-up tree automaton that says which combines are worth trying on an instruction. A
// state is the set of trees that fit an instruction, and its class those of them that are below another. It
// looks only at opcodes, so it may pass a combine that then fails, but never hides one.
type automaton struct {
	*assembler
	trees    map[string]*tree
	byOpcode map[uint32]*opcodeTrees
	classes  [][]*tree
	classIDs map[string]uint16
	size     int
	depth    int // how many instructions deep it looks
}

// opcodeTrees is the trees with one opcode at the top. A set of them is a bit for each.
type opcodeTrees struct {
	table.Transition
	trees  []*tree
	places []*place
	states map[string]uint16 // by set
}

// place is one operand of one opcode.
type place struct {
	open   big.Int         // the trees that take anything there
	takers map[*tree][]int // for what can be there, the trees that ask for it
	sets   []*big.Int      // by digit, the trees that fit as far as this operand goes
	digits map[string]uint16
}

// combineSections adds the code of the combines, and their automaton.
func (a *assembler) combineSections() {
	if len(a.combines) == 0 {
		return
	}
	slices.SortStableFunc(a.combines, roughOrder)
	type key struct {
		*tree
		cover, cost int
	}
	var keys []key
	groups, shapes := map[key][]rest{}, a.newAutomaton(maxNodes)
	for _, v := range a.combines {
		k := key{shapes.treeOf(v, v.steps[0], maxNodes), v.cover, v.cost}
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], rest{v, v.steps[1:]}) // the automaton has checked the root's opcode
	}
	a.heading = "Combines"
	for _, k := range keys {
		for _, v := range groups[k] {
			v.entry = uint32(len(a.code))
		}
		a.list(groups[k], 0, 1)
	}
	a.table.Folds = a.section("Combines that fold", slices.DeleteFunc(slices.Clone(a.combines), func(v *candidate) bool { return !v.folds() }))
	// One that looks less deep is still right, and only lets more through.
	if large := diag.Catch(a.newAutomaton(maxNodes).build); large != nil {
		a.newAutomaton(2).build()
		large.Warning = "large"
		a.large = large.Note("it now looks only at each root and its operands, which is slower")
	}
}

func (a *assembler) newAutomaton(depth int) *automaton {
	return &automaton{
		assembler: a, depth: depth, trees: map[string]*tree{}, byOpcode: map[uint32]*opcodeTrees{},
		classes: [][]*tree{nil}, classIDs: map[string]uint16{"": 0},
	}
}

// treeOf returns the tree of the instruction that a step of a candidate finds.
func (m *automaton) treeOf(v *candidate, s *step, depth int) *tree {
	t, key := &tree{ops: s.keys, below: map[uint32]*tree{}}, fmt.Sprint(s.keys)
	sig := m.m.Signature(mir.Opcode(s.keys[0]))
	for i, seen := 0, 0; i < len(sig.Params) && seen < maxPlaces && depth > 1 && !sig.MoreResults; i++ {
		operand := len(sig.Results) + i
		if sig.Params[i].Kind == mir.KindReg {
			seen++
		}
		if at := slices.IndexFunc(v.steps, func(d *step) bool { return d.op == bytecode.Def && d.ref == bytecode.At(int(s.a), operand) }); at >= 0 {
			below := m.treeOf(v, v.steps[at], depth-1)
			t.below[uint32(operand)], below.inner, key = below, true, fmt.Sprint(key, " ", operand, ":", below.id)
		}
	}
	if m.trees[key] == nil {
		t.id, m.trees[key] = len(m.trees), t
		for _, op := range t.ops {
			if m.byOpcode[op] == nil {
				m.byOpcode[op] = &opcodeTrees{Transition: table.Transition{Op: mir.Opcode(op)}, states: map[string]uint16{"": 0}}
			}
			m.byOpcode[op].trees = append(m.byOpcode[op].trees, t)
		}
	}
	m.trees[key].rules = append(m.trees[key].rules, v)
	return m.trees[key]
}

func (o *opcodeTrees) findPlaces() {
	var operands []uint32
	for _, t := range o.trees {
		operands = union(operands, slices.Collect(maps.Keys(t.below)))
	}
	for _, operand := range operands {
		p := &place{takers: map[*tree][]int{}, digits: map[string]uint16{}}
		for i, t := range o.trees {
			if below := t.below[operand]; below != nil {
				p.takers[below] = append(p.takers[below], i)
			} else {
				p.open.SetBit(&p.open, i, 1)
			}
		}
		o.places, o.Filters = append(o.places, p), append(o.Filters, table.Filter{Operand: operand})
	}
}

// build finds states until the tables bring up no new class.
func (m *automaton) build() {
	for _, v := range m.combines {
		if t := m.treeOf(v, v.steps[0], m.depth); !slices.Contains(t.entries, v.entry) {
			t.entries = append(t.entries, v.entry)
		}
	}
	m.table.States = []table.State{{}}
	ops := slices.Sorted(maps.Keys(m.byOpcode))
	for _, op := range ops {
		m.byOpcode[op].findPlaces()
	}
	for known := 0; known < len(m.classes); {
		known = len(m.classes)
		for _, op := range ops {
			m.extend(m.byOpcode[op])
		}
	}
	for _, op := range ops {
		m.table.Transitions = append(m.table.Transitions, m.byOpcode[op].Transition)
	}
}

// extend brings the filters and the table of an opcode up to the classes that are known.
func (m *automaton) extend(o *opcodeTrees) {
	size := 1
	for i, p := range o.places {
		filter := &o.Filters[i]
		for _, class := range m.classes[len(filter.Digits):] {
			set := new(big.Int).Set(&p.open)
			for _, t := range class {
				for _, n := range p.takers[t] {
					set.SetBit(set, n, 1)
				}
			}
			digit, ok := p.digits[string(set.Bytes())]
			if !ok {
				digit, p.sets = uint16(len(p.sets)), append(p.sets, set)
				p.digits[string(set.Bytes())] = digit
			}
			filter.Digits = append(filter.Digits, digit)
			m.grow(o, 1)
		}
		filter.Base, size = uint32(len(p.sets)), size*len(p.sets)
	}
	if size == len(o.Next) {
		return
	}
	m.grow(o, size-len(o.Next))
	o.Next = make([]uint16, size)
	all, set := new(big.Int).Lsh(big.NewInt(1), uint(len(o.trees))), new(big.Int)
	all.Sub(all, big.NewInt(1))
	for index := range o.Next {
		set.Set(all)
		for i, rest := len(o.places)-1, index; i >= 0; i, rest = i-1, rest/len(o.places[i].sets) {
			set.And(set, o.places[i].sets[rest%len(o.places[i].sets)])
		}
		o.Next[index] = m.state(o, set)
	}
}

func (m *automaton) state(o *opcodeTrees, set *big.Int) uint16 {
	id, ok := o.states[string(set.Bytes())]
	if ok {
		return id
	}
	var s table.State
	var class []*tree
	var key []byte
	for i, t := range o.trees {
		if set.Bit(i) != 0 {
			if s.Entries = append(s.Entries, t.entries...); t.inner {
				class, key = append(class, t), fmt.Append(key, t.id, " ")
			}
		}
	}
	if s.Class, ok = m.classIDs[string(key)]; !ok {
		s.Class, m.classes = uint16(len(m.classes)), append(m.classes, class)
		m.classIDs[string(key)] = s.Class
	}
	slices.Sort(s.Entries)
	id, m.table.States = uint16(len(m.table.States)), append(m.table.States, s)
	o.states[string(set.Bytes())] = id
	m.grow(o, len(s.Entries))
	return id
}

// grow counts entries. At a limit, it blames the opcode with the largest table, and the rules with the most trees there.
func (m *automaton) grow(o *opcodeTrees, entries int) {
	if m.size += entries; m.size <= maxEntries && len(m.table.States) <= maxStates {
		return
	}
	for _, op := range slices.Sorted(maps.Keys(m.byOpcode)) {
		if other := m.byOpcode[op]; len(other.Next) > max(len(o.Next), entries) {
			o = other
		}
	}
	shares := map[uint32]int{} // by rule
	for _, t := range o.trees {
		for _, v := range t.rules {
			shares[v.index] += len(t.below)
		}
	}
	var rules []*model.Rule
	for _, i := range slices.SortedFunc(maps.Keys(shares), func(a, b uint32) int { return cmp.Or(shares[b]-shares[a], cmp.Compare(a, b)) }) {
		rules = append(rules, m.t.Combines[i])
	}
	diag.Throw(diag.Errorf(rules[0].Pos, "the automaton of the combines would have more than %d states or %d entries, mostly for %s", maxStates, maxEntries, m.patternName(o.Op)).
		Note("its operands are told apart in too many ways, by " + citeSome(rules, nil)).
		Note("move what differs into a fragment with alternatives, which the automaton does not look into"))
}
