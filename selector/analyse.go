package selector

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/selector/internal/solver"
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

// fate is what becomes of the candidates of one rule.
type fate struct {
	rule     *model.Rule
	mayFire  bool
	shadowed []*candidate // those that could match, but for others
	by       []*candidate // and those others
}

// fates holds the fate of each of some rules, in the order in which they were met.
type fates struct {
	list []*fate
	of   map[*model.Rule]*fate
}

func (f *fates) at(r *model.Rule) *fate {
	if f.of[r] == nil {
		if f.of == nil {
			f.of = map[*model.Rule]*fate{}
		}
		f.of[r] = &fate{rule: r}
		f.list = append(f.list, f.of[r])
	}
	return f.of[r]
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

// concerning is neighbours for the members that the solver can see into. Of an inherited rule, only a contradiction is reported,
// and what it has to do with an earlier rule of the target's own. So it gets no neighbours unless it may overlap with such a one.
func (k kin) concerning() iter.Seq2[*candidate, []*candidate] {
	const few = 64
	list := transparent(k.members)
	if !slices.ContainsFunc(list, (*candidate).isOwn) {
		return func(yield func(*candidate, []*candidate) bool) {
			for i := 0; i < len(list) && yield(list[i], nil); {
				i++
			}
		}
	}
	var own []*candidate
	return k.neighbours(list, func(v *candidate) bool {
		if v.isOwn() {
			own = append(own, v)
		}
		return v.isOwn() || len(own) > few || slices.ContainsFunc(own, func(u *candidate) bool { return u.meaning.Box().Meets(v.meaning.Box()) })
	})
}

// findFates finds what becomes of each member, and returns those that may tie.
func (k kin) findFates(found *fates) (overlaps []overlap) {
	for u, v := range opaqueBeats(k.members) {
		k.settle(u.rule, v.rule)
	}
	var others []*candidate
	for v, earlier := range k.concerning() {
		if len(earlier) > 0 {
			overlaps = append(overlaps, overlap{v, earlier})
		}
		fate := found.at(v.rule)
		if fate.mayFire = fate.mayFire || k.ownOnly && !v.isOwn() && len(earlier) == 0; fate.mayFire {
			continue
		}
		others = slices.DeleteFunc(append(others[:0], earlier...), func(u *candidate) bool { return u.rule == v.rule || k.looksDeeper(u, v) })
		if fate.mayFire = k.escapes(v, others); !fate.mayFire && k.escapes(v, nil) {
			fate.shadowed, fate.by = append(fate.shadowed, v), append(fate.by, k.fewest(v, others)...)
		}
	}
	return overlaps
}

// escapes reports false if it is proved that others take all that v does.
func (sp *space) escapes(v *candidate, others []*candidate) bool {
	return sp.solver.Solve(solver.Options{}, append(sp.noneOf(others), sp.meaningOf(v), sp.banksOf(v))...) != solver.No
}

func (sp *space) noneOf(list []*candidate) (formulas []*solver.Formula) {
	formulas = make([]*solver.Formula, 0, len(list)+4) // callers add a few
	for _, v := range list {
		formulas = append(formulas, sp.meaningOf(v).Not())
	}
	return formulas
}

// title names a rule, or an alternative of f.
func title(r *model.Rule, f *fragment) string {
	if f != nil {
		return "this alternative of " + f.name
	}
	return r.Name
}

// cite names a rule, or an alternative of f, with where it is.
func cite(r *model.Rule, f *fragment) string {
	if f != nil && r.Instance != "" {
		return fmt.Sprintf("the one at %s (%s)", r.Pos.FileLine(), r.Instance)
	} else if f != nil {
		return "the one at " + r.Pos.FileLine()
	}
	return fmt.Sprintf("%s (%s)", r.Name, r.Pos.FileLine())
}

const mostCited = 5

// citeSome cites the first few of some rules, and counts the others.
func citeSome(rules []*model.Rule, f *fragment) string {
	var names []string
	for _, r := range rules[:min(len(rules), mostCited)] {
		names = append(names, cite(r, f))
	}
	if len(rules) > mostCited {
		names = append(names, fmt.Sprint(len(rules)-mostCited, " more"))
	}
	return diag.And(names, "and")
}

// fewest returns few of the candidates that shadow v, which still do.
func (sp *space) fewest(v *candidate, others []*candidate) []*candidate {
	if n := slices.IndexFunc(others, func(u *candidate) bool { return !sp.escapes(v, []*candidate{u}) }); n >= 0 {
		return others[n : n+1 : n+1]
	}
	for n := len(others) - 1; n >= 0; n-- {
		if fewer := slices.Delete(slices.Clone(others), n, n+1); !sp.escapes(v, fewer) {
			others = fewer
		}
	}
	return others
}

func (c *compiler) reportShadowed(fate *fate, f *fragment) {
	r := fate.rule
	var by []*candidate
	for _, u := range fate.by {
		if !slices.ContainsFunc(by, func(old *candidate) bool { return old.rule == u.rule }) {
			by = append(by, u)
		}
	}
	v, u := fate.shadowed[0], by[0]
	sp, same := c.spaceOf(v, f), false
	if len(by) == 1 && precedence(u, v) == 0 && !beats(u.rule, r) {
		sp.borrow(func() { same = sp.within(u, v) })
	}
	if same {
		later, other, verdict := r, u.rule, "that one"
		if r.Inherited {
			later, other, verdict = other, later, "this one"
		}
		if !later.Inherited {
			c.warn(tie, later.Record, "%s ties with %s: they take the same at the same cost", title(later, f), cite(other, f)).
				Note(verdict + " is taken, so the other never fires; remove one")
		}
		return
	}
	sp.settle(u.rule, r)
	if r.Inherited {
		return
	}
	var rules []*model.Rule
	for _, u := range by {
		rules = append(rules, u.rule)
	}
	w := c.warn(shadowed, r.Record, "%s can never fire: it is shadowed by %s", title(r, f), citeSome(rules, f))
	for _, u := range by[:min(len(by), mostCited)] {
		w.Note(whyFirst(u, v, f))
	}
}

func whyFirst(u, v *candidate, f *fragment) string {
	name := u.rule.Name
	if f != nil {
		name = "the one at " + u.rule.Pos.FileLine()
	}
	switch {
	case u.complexity() != v.complexity() && u.rule.AddedComplexity != v.rule.AddedComplexity:
		return fmt.Sprintf("%s goes first because its complexity, with added_complexity, is %d, and that of this %d", name, u.complexity(), v.complexity())
	case u.complexity() != v.complexity():
		return fmt.Sprintf("%s goes first because it covers %d instructions, and this %d", name, u.cover, v.cover)
	case u.cost != v.cost:
		return fmt.Sprintf("%s goes first because it costs %d, and this %d", name, u.cost, v.cost)
	case u.rule.Rank != v.rule.Rank:
		return fmt.Sprintf("%s goes first because its rank is %d, and that of this %d", name, u.rule.Rank, v.rule.Rank)
	case beats(u.rule, v.rule):
		return name + ` goes first because its "beats" says so`
	}
	return name + " goes first because it costs the same, and is stricter"
}

// settle notes that the "beats" of one rule puts it before another.
func (sp *space) settle(winner, loser *model.Rule) {
	for _, name := range winner.Beats {
		if sp.mayDecide(name, loser) {
			sp.decisive[name.Pos] = true
		}
	}
}

// unsettled reports whether one rule names another under a "beats" that is not yet known to decide something.
func (sp *space) unsettled(winner, loser *model.Rule) bool {
	return slices.ContainsFunc(winner.Beats, func(name diag.Text) bool { return sp.mayDecide(name, loser) })
}

func (sp *space) mayDecide(name diag.Text, loser *model.Rule) bool {
	return !sp.settled[name.Pos] && !sp.decisive[name.Pos] && wildcard.Match(name.Value, loser.Name)
}

// findTie looks for an instruction that goes to an earlier equal of v for no reason. A search that runs out of work
// makes the analysis incomplete.
func (sp *space) findTie(v *candidate, earlier []*candidate, f *fragment) {
	options := solver.Options{Usual: true, Grant: flagsRole, Real: sp.real}
	reported := false
	for i, u := range earlier {
		if u.rule == v.rule || precedence(u, v) != 0 || sp.solver.Work <= 0 {
			continue
		}
		later, other, verdict := v.rule, u.rule, "that one"
		if later.Inherited {
			later, other, verdict = other, later, "this one"
		}
		// One tie is enough, but each "beats" must still be settled.
		wanted := !reported && !later.Inherited && !beats(u.rule, v.rule)
		if !wanted && !sp.unsettled(u.rule, v.rule) && !sp.unsettled(v.rule, u.rule) {
			continue
		}
		overlap := sp.solver.Solve(options, sp.meaningOf(u), sp.meaningOf(v))
		if overlap == solver.No {
			continue
		}
		gaveUp := overlap == solver.Unknown && sp.solver.GaveUp()
		if overlap == solver.Unknown || beats(u.rule, v.rule) { // if unknown, it is not certain that a "beats" decides nothing
			sp.settle(u.rule, v.rule)
			sp.settle(v.rule, u.rule)
		}
		if !wanted || overlap == solver.Unknown && !gaveUp || sp.precedes(u, v) {
			continue
		}
		query := append(sp.noneOf(earlier[:i]), sp.meaningOf(u), sp.meaningOf(v), sp.banksOf(u), sp.banksOf(v))
		if answer := sp.solver.Solve(options, query...); answer != solver.Yes {
			sp.missed = sp.missed || answer == solver.Unknown && sp.solver.GaveUp()
			continue
		}
		w := diag.Warningf(tie, later.Pos, "%s ties with %s: they overlap at the same cost, and neither is stricter", title(later, f), cite(other, f))
		sp.warnings = append(sp.warnings, w.In(later.Instance))
		sp.example(w, "both take this")
		w.Note(fmt.Sprintf("%s is taken; to choose, give one a lower cost, or write beats = %q here", verdict, other.Name))
		reported = true
	}
}
