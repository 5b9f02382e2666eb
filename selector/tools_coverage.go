package selector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// coverage counts how often each rule, and each alternative of a fragment, fires in some selectors. Those
// must all be used from one goroutine.
type coverage struct{ counter counter }

type counter struct {
	*compiler
	fired map[*model.Rule]int
}

// NewCoverage returns a coverage in which nothing has fired.
func (p tools) NewCoverage() tooling.Coverage {
	return &coverage{counter{p.compiler, map[*model.Rule]int{}}}
}

// NewSelector returns a selector whose work is counted.
func (c *coverage) NewSelector() *globalisel.Selector {
	s := globalisel.NewSelector(c.counter.Target())
	trace.Observe(s, c.counter)
	return s
}

func (counter) Mapping(mir.InstrID, []trace.Choice) {}

func (c counter) Selecting(e trace.Engine, _ mir.InstrID, accept uint32) {
	if accept == 0 {
		return
	}
	for _, t := range append(c.path(e.Match(), c.accepted(accept), 0), taken{v: c.accepted(accept)}) {
		for _, sc := range t.v.from.pending { // the rule, and the alternatives that are written out in it
			c.fired[sc.rule]++
		}
	}
}

func (c counter) counts(rules []*model.Rule) []tooling.Count {
	list := []tooling.Count{}
	for _, r := range rules {
		list = append(list, tooling.Count{Name: r.Name, File: r.Pos.File.Name, Line: r.Pos.Line(), Instance: r.Instance, Inherited: r.Inherited, Fired: c.fired[r]})
	}
	slices.SortStableFunc(list, func(a, b tooling.Count) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return list
}

// Rules returns the count of each rule, in the order of the source.
func (c *coverage) Rules() []tooling.Count { return c.counter.counts(c.counter.rules) }

// Alternatives returns the count of each alternative of the fragments that have several.
func (c *coverage) Alternatives() []tooling.Count {
	var all []*model.Rule
	for _, name := range slices.Sorted(maps.Keys(c.counter.fragments)) {
		if alternatives := c.counter.t.Fragments[name]; len(alternatives) > 1 {
			all = append(all, alternatives...)
		}
	}
	return c.counter.counts(all)
}
