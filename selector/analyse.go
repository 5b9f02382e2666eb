package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// analysis is the state of comparing rules. What it reports is certain: that a rule never fires is proved,
// and a tie or a hole comes with an example.
type analysis struct {
	spaces    map[mir.Opcode]*space
	widths    []int64 // those that make the best examples
	spareWork int
	cutShort  bool // some comparisons were not made
	done      bool
	ownOnly   bool // inherited rules are taken not to contradict themselves

	lookUps int
	settled map[diag.Pos]bool // the "beats" that decide something
}

// findings is what has been found in one space, until it is gathered.
type findings struct {
	warnings []*diag.Error
	decisive map[diag.Pos]bool // the "beats" that decide something
	missed   bool              // some comparisons were not made
}

// The kinds of warning.
const (
	contradiction = "contradiction"
	shadowed      = "shadowed"
	tie           = "tie"
	hole          = "hole"
	unused        = "unused"
	illegal       = "illegal"
	incomplete    = "incomplete"
)

func (c *compiler) warn(kind string, r model.Record, format string, args ...any) *diag.Error {
	w := diag.Warningf(kind, r.Pos, format, args...).In(r.Instance)
	c.errs.Add(w)
	return w
}

func (c *compiler) analyseRules() {
	if c.done {
		return
	}
	c.done, c.cutShort, c.spareWork, c.settled = true, c.spareWork <= 0, maxAnalysisWork, map[diag.Pos]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.fragments)) {
		if f := c.fragments[name]; f.state == good && len(f.alternatives) > 1 && f.hasEmit() && len(f.variants) > 0 {
			k := kin{c.spaceOf(nil, f), f.variants}
			k.solver.Work = c.spareWork / 2
			c.spareWork -= k.solver.Work
			c.compare([]kin{k}, f)
			c.spareWork += max(0, k.solver.Work)
		}
	}
	families := c.families()
	for _, k := range families {
		k.solver.Work = k.share(maxAnalysisWork)
	}
	c.compare(families, nil)
	if c.errs.Err() != nil {
		c.awaitTable()
		return // what is at fault could fill a hole, or be a use
	}
	gaps, layout := make(chan []*gap, 1), c.layout
	go func() {
		if layout != nil && layout() != nil {
			gaps <- nil
		} else {
			gaps <- c.findGaps()
		}
	}()
	c.findHoles(families)
	for _, f := range c.fragments {
		c.cutShort = c.cutShort || f.space != nil && f.space.missed
	}
	c.findUnused()
	for _, g := range <-gaps {
		c.reportGap(g)
	}
	c.awaitTable()
	if (c.cutShort || c.spareWork <= 0) && len(c.rules) > 0 {
		own := max(0, slices.IndexFunc(c.rules, func(r *model.Rule) bool { return !r.Inherited }))
		c.warn(incomplete, model.Record{Pos: c.rules[own].Pos}, "so many rules overlap that not all were compared; a shadowed rule, a tie or a hole may have been missed")
	}
}

// gather records what has been found in some spaces.
func (c *compiler) gather(list []kin) {
	for _, k := range list {
		for _, w := range k.warnings {
			c.errs.Add(w)
		}
		maps.Copy(c.settled, k.decisive)
		c.cutShort, k.warnings = c.cutShort || k.missed || k.solver.Work <= 0, nil
	}
}

// overlap is a candidate with the earlier ones that it may overlap with.
type overlap struct {
	v       *candidate
	earlier []*candidate
}

// compare finds the rules, or the alternatives of f, that never fire and those that tie.
func (c *compiler) compare(list []kin, f *fragment) {
	found, overlaps := make([]fates, len(list)), make([][]overlap, len(list))
	eachKin(list, func(n int, k kin) {
		overlaps[n] = k.findFates(&found[n])
		if f == nil && k.solver.Work <= 0 { // what was found is still to be reported
			k.missed, k.solver.Work = true, k.share(maxAnalysisWork/4)
		}
	})
	c.gather(list)
	var all fates // a rule can have its variants in several families
	for _, some := range found {
		for _, part := range some.list {
			whole := all.at(part.rule)
			whole.mayFire, whole.shadowed, whole.by = whole.mayFire || part.mayFire, append(whole.shadowed, part.shadowed...), append(whole.by, part.by...)
		}
	}
	for _, fate := range all.list {
		switch {
		case fate.mayFire:
		case len(fate.by) == 0:
			c.awaitTable()
			c.contradicts(fate.rule, selecting, f)
		default:
			c.reportShadowed(fate, f)
		}
	}
	eachKin(list, func(n int, k kin) {
		for _, o := range overlaps[n] {
			if all.of[o.v.rule].mayFire && k.solver.Work > 0 {
				k.findTie(o.v, o.earlier, f)
			}
		}
	})
	c.gather(list)
}
