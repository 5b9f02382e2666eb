package selector

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
	"github.com/tblgen/tblgen/td"
)

// Program is a compiled target. It belongs to one goroutine, but what Target returns is safe for concurrent use.
type Program struct {
	source   *model.Target
	rules    []*model.Rule // the written ones, and those that come from a "does"
	table    *table.Table
	marks    []mark
	headings []heading
	conds    pool[*typed.Expr]
	values   pool[*typed.Expr]
	compiler *compiler

	intrinsics compiled.Intrinsics
}

// Target returns the program in the form that package globalisel runs.
func (p *Program) Target() *globalisel.Target { return globalisel.NewTarget(p.table) }

// Warnings analyses the rules, and returns the text of the warnings, or "".
func (p *Program) Warnings() string {
	p.compiler.analyseRules()
	return p.compiler.errs.Error()
}

// pool numbers distinct things in the order in which they come.
type pool[T comparable] struct {
	items []T
	keys  []string
	index map[string]uint32
}

func (p *pool[T]) add(key string, item T) uint32 {
	i, ok := p.index[key]
	if !ok {
		if p.index == nil {
			p.index = map[string]uint32{}
		}
		i = uint32(len(p.items))
		p.index[key], p.items, p.keys = i, append(p.items, item), append(p.keys, key)
	}
	return i
}

// compiler holds what all rules of a target share.
type compiler struct {
	*Program
	t          *model.Target
	m          *mir.Machine
	errs       diag.List // with the warnings
	dropped    diag.List
	instrs     map[string]*instr
	fragments  map[string]*fragment
	generic    map[string][]mir.Opcode // each generic opcode, alone, by the word for it
	groups     map[string]*group
	reserved   []mir.PhysReg
	open       []string // the instructions and fragments being analysed, outermost first
	own        *drafter // for the work that is done in order
	bankWidths [][]int  // the widths that each bank holds, in order

	candidates []*candidate // of the rules, in order
	combines   []*candidate
	remedies   []*candidate       // of the legalize records, in order
	holes      []*candidate       // of the declared holes
	large      *diag.Error        // the warning that the combines' automaton is too large
	layout     func() *diag.Error // until awaitTable: it waits for the table, and returns the fault at which laying that out ends, if any
	analysis

	exported sync.Once
	meanings *compiled.Meanings

	names        pool[string]
	maps         pool[*[]int64]
	requirements pool[*mir.Requirement]
}

// maxWork bounds the pattern nodes elaborated for one target, over all variants of all rules.
const maxWork = 4_000_000

func newCompiler(t *model.Target) *compiler {
	c := &compiler{
		Program: &Program{source: t, table: &table.Table{Version: table.Version}},
		t:       t, m: t.Machine, instrs: make(map[string]*instr, len(t.Instrs)), fragments: map[string]*fragment{}, groups: map[string]*group{},
	}
	c.compiler, c.spareWork, c.widths = c, maxOrderingWork, usualWidths(c.m)
	for _, fault := range t.Faults.List.Sorted() {
		c.errs.Add(fault)
	}
	c.own, c.generic = c.newDrafter(maxWork), map[string][]mir.Opcode{}
	for name := range c.m.OpNames() {
		if word, ok := strings.CutPrefix(name, "G_"); ok {
			c.generic[strings.ToLower(word)] = []mir.Opcode{c.m.Opcode(name)}
		}
	}
	c.requirement(mir.Requirement{})
	for _, bank := range c.m.Banks {
		var widths []int
		for _, id := range bank.Classes {
			widths = append(append(widths, c.m.Classes[id].Bits), c.m.Classes[id].Narrow...)
		}
		c.bankWidths = append(c.bankWidths, union(widths, nil))
	}
	for i, r := range c.m.Registers {
		if r.Reserved {
			c.reserved = append(c.reserved, mir.PhysReg(i))
		}
	}
	instrs := make([]instr, len(t.Instrs))
	for i, in := range t.Instrs {
		instrs[i].Instr, instrs[i].opcode = in, mir.FirstTarget+mir.Opcode(len(c.m.Generic)+i)
		c.instrs[in.Name] = &instrs[i]
	}
	for name, alternatives := range t.Fragments {
		c.fragments[name] = &fragment{name: name, alternatives: alternatives}
	}
	return c
}

// requirement returns the index of a requirement in the table.
func (c *compiler) requirement(r mir.Requirement) uint16 {
	r = mir.Requirement{All: union(r.All, nil), None: union(r.None, nil)}
	key := make([]byte, 0, 64)
	for _, f := range r.All {
		key = append(key, byte(f), byte(f>>8))
	}
	for _, f := range r.None {
		key = append(key, byte(f), ^byte(f>>8))
	}
	if i, known := c.requirements.index[string(key)]; known {
		return uint16(i)
	}
	return uint16(c.requirements.add(string(key), new(r)))
}

// try runs work, and records the fault at which it stops.
func (c *compiler) try(r model.Record, work func()) { c.tryNames(r, work, func(*names) {}) }

// Compile checks a target and builds its table. Its error lists every fault that was found, with those of
// loading, so t can be one for which td.Load gave an error.
func Compile(t *td.Target) (*Program, error) {
	c := newCompiler(model.Of(t))
	c.compile()
	if c.awaitTable(); c.errs.Err() != nil {
		return nil, &c.errs
	}
	return c.Program, nil
}

// Check is Compile that also analyses the rules, as "tblgen check" does. Its error lists the warnings too; if there is
// no error, [Program.Warnings] gives them.
func Check(t *td.Target) (*Program, error) { return newCompiler(model.Of(t)).checkAll() }

func (c *compiler) checkAll() (*Program, error) {
	c.compile()
	if c.analyseRules(); c.errs.Err() != nil {
		return nil, &c.errs
	}
	return c.Program, nil
}

// elaborate checks every record, and makes the candidates.
func (c *compiler) elaborate() {
	t := c.t
	c.checkTypes()
	states := map[*model.Opcode]*opcodeState{}
	for _, op := range t.Opcodes {
		c.try(model.Record{}, func() { c.checkOpcode(op, states) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.fragments)) {
		c.try(model.Record{}, func() { c.fragment(name, diag.Pos{}) })
	}
	for _, name := range slices.Sorted(maps.Keys(t.Operands)) {
		if !t.Faults.Machine {
			c.try(model.Record{}, func() { c.operandGroup(name, diag.Pos{}) })
		}
	}
	c.rules = slices.Concat(t.Rules, c.analyseInstrs())
	c.expansions()
	c.checkMeanings()
	slices.SortStableFunc(c.rules, func(a, b *model.Rule) int { return cmp.Compare(a.Name, b.Name) })
	c.table.Rules, c.table.Combines = tableRules(c.rules), tableRules(t.Combines)
	c.eachRule(c.rules, selecting, func(i int) {
		if i > 0 && c.rules[i-1].Name == c.rules[i].Name {
			diag.Fail(c.rules[i-1].Pos, "the instruction at %s gives its name to the rule that its does makes; name this rule otherwise", c.rules[i].Pos)
		}
	}, func(i int, v *candidate) {
		r := &c.table.Rules[i]
		v.index, r.Clobbers, r.Frame = uint32(i), union(r.Clobbers, v.clobbers), r.Frame|v.frame
		c.candidates = append(c.candidates, v)
	})
	c.eachRule(t.Combines, combining, func(int) {}, func(i int, v *candidate) { v.index, c.combines = uint32(i), append(c.combines, v) })
	for _, hole := range t.Holes {
		if hole.Match != nil {
			c.tryRule(hole, declaring, func() { c.holes = append(c.holes, c.possible(hole, declaring, nil)...) })
		}
	}
	c.compileLegalizations()
	c.checkIntrinsics()
	c.checkBeats()
}

// compile elaborates and orders the rules, and starts to lay out the table. Until awaitTable, nothing may elaborate
// a pattern or use the table or the pools; comparing the rules does neither.
func (c *compiler) compile() {
	if c.elaborate(); c.own.work < 0 { // comparing so many would only delay the error
		c.candidates, c.combines = nil, nil
	}
	if c.orderRules(); c.errs.Err() == nil {
		c.layout = sync.OnceValue(func() *diag.Error { return diag.Catch(func() { c.finish(c.candidates, c.mappings(c.candidates)) }) })
		go func(layout func() *diag.Error) { _ = layout() }(c.layout) // awaitTable gets the fault
	}
}

func tableRules(rules []*model.Rule) []table.Rule {
	list := slices.Grow([]table.Rule(nil), len(rules))
	for _, r := range rules {
		list = append(list, table.Rule{Name: r.Name, Source: r.Pos.Short(), Frame: r.Frame})
	}
	return list
}

// awaitTable waits until the table is laid out, and records what that found.
func (c *compiler) awaitTable() {
	if c.layout == nil {
		return
	}
	fault := c.layout()
	if c.layout = nil; c.large != nil {
		c.errs.Add(c.large)
		c.dropped.Add(c.large)
	}
	if fault != nil {
		c.try(model.Record{}, func() { diag.Throw(fault) })
	}
}

func union[T cmp.Ordered](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// finish lays the candidates out as code, and completes the table.
func (c *compiler) finish(rules, mappings []*candidate) {
	t, m := c.table, c.m
	if len(c.requirements.items) > 1<<16 || len(t.Mappings) >= 1<<16-1 {
		diag.Fail(slices.Concat(c.rules, c.t.Combines)[0].Pos, "a target can have at most 65,535 sets of required features, and as many bank mappings")
	}
	c.assemble(rules, mappings)
	t.Machine = &mir.Machine{
		Name: m.Name, PointerBits: m.PointerBits, BigEndian: m.BigEndian, Registers: m.Registers, SubRegs: m.SubRegs, Classes: m.Classes,
		Banks: m.Banks, Relocs: m.Relocs, Features: m.Features, CPUs: m.CPUs, DefaultCPU: m.DefaultCPU, Generic: m.Generic,
		Conventions: m.Conventions, Backend: m.Backend,
	}
	t.Machine.Instrs = slices.Grow(t.Machine.Instrs, len(c.t.Instrs))
	for _, in := range c.t.Instrs {
		t.Machine.Instrs = append(t.Machine.Instrs, c.instrs[in.Name].desc)
	}
	t.Names = c.names.items
	for _, r := range c.requirements.items {
		t.Requirements = append(t.Requirements, *r)
	}
	for _, values := range c.maps.items {
		t.Maps = append(t.Maps, *values)
	}
	for _, e := range c.conds.items {
		holds := e.Closure()
		t.Conds = append(t.Conds, func(m *table.Match) bool { return holds(m) != 0 })
	}
	for _, e := range c.values.items {
		t.Values = append(t.Values, e.Closure())
	}
}
