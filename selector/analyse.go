package selector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/solver"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/td"
)

// analysis is the state of comparing rules. What it reports is certain: that a rule never fires is proved,
// and a tie or a hole comes with an example.
type analysis struct {
	solver   solver.Solver
	spaces   map[mir.Opcode]*space
	vars     int
	features []*solver.Var
	flags    map[mir.PhysReg]*solver.Var
	widths   []int64
	scratch  table.Match
	cutShort bool // some comparisons were not made
	done     bool

	omit    func(condition) bool // the conditions that elaboration leaves out, to find those that contradict
	clash   string               // the feature that the last variant both needed and ruled out
	lookUps int
	settled map[diag.Pos]bool // the "beats" that decide something
}

// The bounds on the solver's work for one target. Each candidate adds workEach to both.
const (
	maxOrderingWork = 5_000_000
	maxAnalysisWork = 20_000_000
	workEach        = 2000
)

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

func (c *compiler) warn(kind string, r td.Record, format string, args ...any) *diag.Error {
	w := diag.Warningf(kind, r.Pos, format, args...).In(r.Instance)
	c.errs.Add(w)
	return w
}

func (c *compiler) analyseRules() {
	if c.done {
		return
	}
	c.done, c.cutShort, c.solver.Work, c.settled = true, c.cutShort || c.solver.Work <= 0, maxAnalysisWork+workEach*len(c.candidates), map[diag.Pos]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.fragments)) {
		if f := c.fragments[name]; f.state == good && len(f.alternatives) > 1 && f.hasEmit() {
			c.compare(f.variants, f)
		}
	}
	c.compare(c.candidates, nil)
	if c.awaitTable(); c.errs.Err() != nil {
		return // what is at fault could fill a hole, or be a use
	}
	gaps := make(chan []*gap, 1)
	go func() { gaps <- c.findGaps() }()
	c.findHoles()
	for _, g := range <-gaps {
		c.reportGap(g)
	}
	c.findUnused()
	if (c.cutShort || c.solver.Work <= 0) && len(c.rules) > 0 {
		own := max(0, slices.IndexFunc(c.rules, func(r *td.Rule) bool { return !r.Inherited }))
		c.warn(incomplete, td.Record{Pos: c.rules[own].Pos}, "so many rules overlap that not all were compared; a shadowed rule, a tie or a hole may have been missed")
	}
}

// fate is what becomes of the candidates of one rule.
type fate struct {
	mayFire  bool
	shadowed []*candidate // those that could match, but for others
	by       []*candidate // and those others
}

// compare finds the rules, or the alternatives of f, that never fire and those that tie.
func (c *compiler) compare(list []*candidate, f *fragment) {
	fates := map[*td.Rule]*fate{}
	var rules []*td.Rule
	type pair struct {
		v       *candidate
		earlier []*candidate
	}
	var live []pair
	for _, group := range byFamily(list, f) {
		sp := c.spaceOf(group[0], f)
		for u, v := range opaqueBeats(group) {
			c.settle(u.rule, v.rule)
		}
		for v, earlier := range sp.neighbours(transparent(group)) {
			if fates[v.rule] == nil {
				fates[v.rule], rules = new(fate), append(rules, v.rule)
			}
			others := slices.DeleteFunc(slices.Clone(earlier), func(u *candidate) bool { return u.rule == v.rule || sp.looksDeeper(u, v) })
			if fate := fates[v.rule]; fate.mayFire || sp.escapes(v, others) {
				fate.mayFire = true
			} else if sp.escapes(v, nil) {
				fate.shadowed, fate.by = append(fate.shadowed, v), append(fate.by, sp.fewest(v, others)...)
			}
			live = append(live, pair{v, earlier})
		}
	}
	if f == nil && c.solver.Work <= 0 { // what was found is still to be reported
		c.cutShort, c.solver.Work = true, maxAnalysisWork/4
	}
	for _, r := range rules {
		switch fate := fates[r]; {
		case fate.mayFire:
		case len(fate.by) == 0:
			c.awaitTable()
			c.contradicts(r, selecting, f)
		default:
			c.reportShadowed(r, fate, f)
		}
	}
	for _, p := range live {
		if fates[p.v.rule].mayFire && c.solver.Work > 0 {
			c.spaceOf(p.v, f).findTie(p.v, p.earlier, f)
		}
	}
}

// escapes reports false if it is proved that others take all that v does.
func (sp *space) escapes(v *candidate, others []*candidate) bool {
	return sp.solver.Solve(solver.Options{}, append(sp.noneOf(others), sp.meaningOf(v), sp.banksOf(v))...) != solver.No
}

func (sp *space) noneOf(list []*candidate) (formulas []*solver.Formula) {
	for _, v := range list {
		formulas = append(formulas, sp.meaningOf(v).Not())
	}
	return formulas
}

// title names a rule, or an alternative of f.
func title(r *td.Rule, f *fragment) string {
	if f != nil {
		return "this alternative of " + f.name
	}
	return r.Name
}

// cite names a rule, or an alternative of f, with where it is.
func cite(r *td.Rule, f *fragment) string {
	if f != nil && r.Instance != "" {
		return fmt.Sprintf("the one at %s (%s)", r.Pos.FileLine(), r.Instance)
	} else if f != nil {
		return "the one at " + r.Pos.FileLine()
	}
	return fmt.Sprintf("%s (%s)", r.Name, r.Pos.FileLine())
}

const mostCited = 5

// citeSome cites the first few of some rules, and counts the others.
func citeSome(rules []*td.Rule, f *fragment) string {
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

func (c *compiler) reportShadowed(r *td.Rule, fate *fate, f *fragment) {
	var by []*candidate
	for _, u := range fate.by {
		if !slices.ContainsFunc(by, func(old *candidate) bool { return old.rule == u.rule }) {
			by = append(by, u)
		}
	}
	v, u := fate.shadowed[0], by[0]
	if len(by) == 1 && precedence(u, v) == 0 && !beats(u.rule, r) && c.spaceOf(v, f).within(u, v) {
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
	c.settle(u.rule, r)
	if r.Inherited {
		return
	}
	var rules []*td.Rule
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
func (c *compiler) settle(winner, loser *td.Rule) {
	for _, name := range winner.Beats {
		if wildcard.Match(name.Value, loser.Name) {
			c.settled[name.Pos] = true
		}
	}
}

// unsettled reports whether one rule names another under a "beats" that is not yet known to decide something.
func (c *compiler) unsettled(winner, loser *td.Rule) bool {
	return slices.ContainsFunc(winner.Beats, func(name diag.Text) bool { return !c.settled[name.Pos] && wildcard.Match(name.Value, loser.Name) })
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
			sp.cutShort = sp.cutShort || answer == solver.Unknown && sp.solver.GaveUp()
			continue
		}
		w := sp.warn(tie, later.Record, "%s ties with %s: they overlap at the same cost, and neither is stricter", title(later, f), cite(other, f))
		sp.example(w, "both take this")
		w.Note(fmt.Sprintf("%s is taken; to choose, give one a lower cost, or write beats = %q here", verdict, other.Name))
		reported = true
	}
}
