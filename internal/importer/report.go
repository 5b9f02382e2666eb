package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/td/tablegen"
)

// group is one thing that patterns lack.
type group struct {
	rules.Lack                // as the first of them has it
	example    *rules.Outcome // that first
	only, all  int            // how many patterns lack nothing else, and how many a mapping could gain with others
	listed     []*rules.Outcome
}

type lackKey struct {
	kind rules.Kind
	name string
}

func keyOf(l rules.Lack) lackKey { return lackKey{l.Kind, l.Name} }

func (k lackKey) mappable() bool { return k.kind < rules.Skipped }

var lackWords = map[rules.Kind]string{
	rules.Node: "the node ", rules.Complex: "the complex pattern ", rules.Transform: "the transform ", rules.Condition: "the condition of ",
	rules.Predicate: "the predicate ", rules.Accessor: "the accessor ",
	rules.Skipped: "Skipped: ", rules.Unsupported: "Not supported: ", rules.Impossible: "Never applies: ", rules.Malformed: "Faulty: ", rules.Refused: "Refused: ",
}

func (k lackKey) String() string { return lackWords[k.kind] + oneLine(k.name) }

func oneLine(text string) string { return diag.Printable(strings.Join(strings.Fields(text), " ")) }

// obstacle returns the first lack of a pattern that no mapping could supply. One that the author has chosen, or that makes the
// pattern moot, goes first.
func obstacle(o *rules.Outcome) (rules.Lack, bool) {
	for _, kind := range []rules.Kind{rules.Skipped, rules.Impossible, rules.Malformed, rules.Unsupported, rules.Refused} {
		if i := slices.IndexFunc(o.Lacks, func(l rules.Lack) bool { return l.Kind == kind }); i >= 0 {
			return o.Lacks[i], true
		}
	}
	return rules.Lack{}, false
}

// groupLacks returns what could be mapped, by how much that would gain, and then the other reasons. Each pattern that is left out is listed
// once, under the first of its lacks.
func groupLacks(outcomes []*rules.Outcome) []*group {
	groups := map[lackKey]*group{}
	groupOf := func(l rules.Lack, o *rules.Outcome) *group {
		if groups[keyOf(l)] == nil {
			groups[keyOf(l)] = &group{Lack: l, example: o}
		}
		return groups[keyOf(l)]
	}
	var hopeful []*rules.Outcome
	for _, o := range outcomes {
		if len(o.Rules) > 0 {
			continue
		} else if l, ok := obstacle(o); ok {
			g := groupOf(l, o)
			g.listed, g.all = append(g.listed, o), g.all+1
			continue
		}
		hopeful = append(hopeful, o)
		for _, l := range o.Lacks {
			g := groupOf(l, o)
			if g.all++; len(o.Lacks) == 1 {
				g.only++
			}
		}
	}
	order := func(a, b *group) int {
		last := func(g *group) int { return int(max(g.Kind, rules.Skipped-1)) }
		return cmp.Or(last(a)-last(b), b.only-a.only, b.all-a.all, int(a.Kind)-int(b.Kind), strings.Compare(a.Name, b.Name))
	}
	for _, o := range hopeful {
		first := groups[keyOf(slices.MinFunc(o.Lacks, func(a, b rules.Lack) int { return order(groups[keyOf(a)], groups[keyOf(b)]) }))]
		first.listed = append(first.listed, o)
	}
	return slices.SortedFunc(maps.Values(groups), order)
}

func lackVerb(n int) string {
	if n == 1 {
		return "1 pattern lacks"
	}
	return diag.Count(n, "pattern") + " lack"
}

func headline(groups []*group) string {
	if len(groups) == 0 {
		return "No pattern is left out."
	}
	switch g := groups[0]; {
	case !keyOf(g.Lack).mappable():
		return "No mapping would gain a pattern."
	case g.only == 0:
		return fmt.Sprintf("No one mapping would gain a pattern, but %s %s, with something else.", lackVerb(g.all), keyOf(g.Lack))
	default:
		return fmt.Sprintf("Mapping %s would gain the most: %s only that.", keyOf(g.Lack), lackVerb(g.only))
	}
}

// report returns the text of left-out.txt.
func (j *job) report() string {
	const ranked = 20
	var w strings.Builder
	groups := groupLacks(j.rules.Outcomes)
	j.Headline = headline(groups)
	fmt.Fprintf(&w, "%s\n\nOf %s, %d became rules and %d are left out.\n", j.Headline, diag.Count(j.Patterns, "pattern"), j.Imported, j.Patterns-j.Imported)
	for i, g := range groups[:min(len(groups), ranked)] {
		if i == 0 && keyOf(g.Lack).mappable() {
			w.WriteString("\n  alone  in all  what patterns lack\n")
		}
		if keyOf(g.Lack).mappable() {
			fmt.Fprintf(&w, "%7d %7d  %s\n", g.only, g.all, keyOf(g.Lack))
		}
	}
	for _, g := range groups {
		j.writeGroup(&w, g)
	}
	for i, omitted := range j.machine.Omissions() {
		if i == 0 {
			w.WriteString("\n== Left out of the machine\n\n")
		}
		fmt.Fprintf(&w, "%s: %s %s: %s\n", j.position(omitted.Record), omitted.Kind, oneLine(omitted.Name), oneLine(omitted.Reason))
	}
	return w.String() + "\n"
}

func (j *job) writeGroup(w *strings.Builder, g *group) {
	key := keyOf(g.Lack)
	if key.mappable() {
		fmt.Fprintf(w, "\n== Map %s (%d alone, %d in all)\n\n", key, g.only, g.all)
		if g.Record != nil {
			fmt.Fprintf(w, "%s is at %s", oneLine(g.Record.Name()), j.position(g.Record))
			if g.Detail != "" {
				w.WriteString(", and " + oneLine(g.Detail))
			}
			w.WriteString(". ")
		}
		place, stub := j.stub(g)
		fmt.Fprintf(w, "Complete this %s:\n\n", place)
		for line := range strings.Lines(stub) {
			w.WriteString("    " + line)
		}
	} else {
		fmt.Fprintf(w, "\n== %s (%s)\n", key, diag.Count(g.all, "pattern"))
	}
	for i, o := range g.listed {
		if i == 0 {
			w.WriteByte('\n')
		}
		j.writePattern(w, o)
	}
}

// reason says why a pattern is left out.
func reason(o *rules.Outcome) string {
	if l, ok := obstacle(o); ok {
		return oneLine(strings.TrimSuffix(l.Name+": "+l.Detail, ": "))
	}
	var lacks []string
	for _, l := range o.Lacks {
		lacks = append(lacks, keyOf(l).String())
	}
	return "lacks " + diag.And(lacks, "and")
}

// writePattern writes one line, which says why even when it is found alone.
func (j *job) writePattern(w *strings.Builder, o *rules.Outcome) {
	w.WriteString(j.position(o.Pattern.Record) + ": " + diag.Printable(o.Pattern.Name) + ": " + reason(o))
	if positions := o.Pattern.Record.Positions(); len(positions) > 1 {
		last := positions[len(positions)-1]
		fmt.Fprintf(w, " (from %s:%d)", j.source(last.File), last.Line)
	}
	w.WriteByte('\n')
}

func (j *job) position(def *tablegen.Record) string {
	positions := def.Positions()
	if len(positions) == 0 {
		return "<built in>"
	}
	return fmt.Sprintf("%s:%d:%d", j.source(positions[0].File), positions[0].Line, positions[0].Column)
}
