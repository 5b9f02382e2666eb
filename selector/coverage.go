package selector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/trace"
)

// Coverage counts how often each rule, and each alternative of a fragment, fires in some selectors. Those
// must all be used from one goroutine.
type Coverage struct{ counter counter }

type counter struct {
	*compiler
	fired map[*model.Rule]int
}

// Count is how often a rule or an alternative fired.
type Count struct {
	Name      string `json:"name"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Instance  string `json:"instance,omitempty"`
	Inherited bool   `json:"inherited,omitempty"` // from a target that this one extends
	Fired     int    `json:"fired"`
}

// NewCoverage returns a coverage in which nothing has fired.
func (p *Program) NewCoverage() *Coverage {
	return &Coverage{counter{p.compiler, map[*model.Rule]int{}}}
}

// NewSelector returns a selector whose work is counted.
func (c *Coverage) NewSelector() *globalisel.Selector {
	s := globalisel.NewSelector(c.counter.Target())
	s.Observe(c.counter)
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

func (c counter) counts(rules []*model.Rule) []Count {
	list := []Count{}
	for _, r := range rules {
		list = append(list, Count{r.Name, r.Pos.File.Name, r.Pos.Line(), r.Instance, r.Inherited, c.fired[r]})
	}
	slices.SortStableFunc(list, func(a, b Count) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return list
}

// Rules returns the count of each rule, in the order of the source.
func (c *Coverage) Rules() []Count { return c.counter.counts(c.counter.rules) }

// Alternatives returns the count of each alternative of the fragments that have several.
func (c *Coverage) Alternatives() []Count {
	var all []*model.Rule
	for _, name := range slices.Sorted(maps.Keys(c.counter.fragments)) {
		if alternatives := c.counter.t.Fragments[name]; len(alternatives) > 1 {
			all = append(all, alternatives...)
		}
	}
	return c.counter.counts(all)
}
