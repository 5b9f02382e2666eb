package selector

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// taken is an alternative that a match went through.
type taken struct {
	call  *step
	frame uint8 // of the caller
	v     *candidate
}

// path returns the alternatives through which a candidate has just matched, callers first.
func (c *compiler) path(m *table.Match, v *candidate, frame uint8) (list []taken) {
	for _, s := range v.steps {
		if s.op == bytecode.Call {
			alt := c.accepted(m.Slots[frame+s.a].Accept)
			list = append(append(list, taken{s, frame, alt}), c.path(m, alt, frame+s.a)...)
		}
	}
	return list
}

// Selecting describes the rule that won and those that lost to it.
func (o observer) Selecting(engine trace.Engine, id mir.InstrID, accept uint32) {
	op := o.f.Instrs[id].Op
	if accept == 0 && op == mir.Copy || accept != 0 && o.onlyFailures {
		return
	}
	r := &replay{compiler: o.compiler, engine: engine, match: engine.Match(), f: o.f, line: o.line}
	e := o.entry(id)
	if accept == 0 {
		o.failed(r, e, op)
		return
	}
	winner := o.accepted(accept)
	path, slots := o.path(r.match, winner, 0), r.match.Slots
	e.rules = append(e.rules, field("won", cite(winner.rule, nil)+", "+winner.standing()))
	o.noteFolded(r.match, winner, 0, winner.rule)
	for _, t := range path {
		o.noteFolded(r.match, t.v, t.frame+t.call.a, winner.rule)
	}
	better := o.rules[op][:slices.Index(o.rules[op], winner)]
	others := func(list []*candidate, except *model.Rule, name func(*candidate) *model.Rule, try func(*candidate) *loss) {
		for _, m := range misses(list, except, name, try) {
			if o.all || !m.unlike && !m.misshapen {
				e.rules = append(e.rules, field("  not", citeAlternative(m.rule)+": "+m.reason))
			}
		}
	}
	if alt := o.atRoot(winner); alt != winner.rule {
		e.rules = append(e.rules, field("with", "itself as "+citeAlternative(alt)))
		others(slices.DeleteFunc(slices.Clone(better), func(v *candidate) bool { return v.rule != winner.rule }), alt, o.atRoot, r.rule)
	}
	for _, t := range path {
		r.match.Slots, r.match.Frame = slots, t.frame
		e.rules = append(e.rules, field("with", r.operandName(t.call.ref)+" as "+citeAlternative(t.v.rule)))
		variants := t.call.callee.variants
		others(variants[:slices.Index(variants, t.v)], t.v.rule, ruleOf, func(v *candidate) *loss {
			r.left = maxReplayed
			return r.steps(v, v.steps, r.enter(t.call, t.frame), nil)
		})
	}
	lost := misses(better, winner.rule, ruleOf, r.rule)
	same := slices.DeleteFunc(slices.Clone(lost), func(m miss) bool { return m.retyped && !o.all })
	for _, text := range o.describeMisses(same) {
		e.rules = append(e.rules, field("lost", text))
	}
	if len(same) < len(lost) {
		e.rules = append(e.rules, field("lost", diag.Count(len(lost)-len(same), "rule")+" for other types"))
	}
}

func ruleOf(v *candidate) *model.Rule { return v.rule }

// atRoot returns the alternative that is written out at the root of a candidate, or else its rule.
func (c *compiler) atRoot(v *candidate) *model.Rule {
	for _, sc := range v.from.pending[1:] {
		if len(c.t.Fragments[sc.rule.Name]) > 1 {
			return sc.rule
		}
	}
	return v.rule
}

func citeAlternative(alt *model.Rule) string {
	return fmt.Sprintf("%s = %s (%s)", alt.Name, alt.Match, alt.Pos.FileLine())
}

// describeMisses gives each rule a line. Instances of one template that fail alike share theirs.
func (w *watcher) describeMisses(list []miss) []string {
	type group struct {
		at     diag.Pos
		reason string
	}
	var firsts []miss
	sizes := map[group]int{}
	for _, m := range list {
		if sizes[group{m.rule.Pos, m.reason}]++; w.all || sizes[group{m.rule.Pos, m.reason}] == 1 {
			firsts = append(firsts, m)
		}
	}
	var lines []string
	for _, m := range firsts {
		name := m.rule.Name
		if n := sizes[group{m.rule.Pos, m.reason}]; n > 1 && !w.all {
			name += fmt.Sprintf(" and %d more", n-1)
		}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", name, m.rule.Pos.FileLine(), m.reason))
	}
	return lines
}

// noteFolded tells the instructions under a match where they went.
func (w *watcher) noteFolded(m *table.Match, v *candidate, frame uint8, rule *model.Rule) {
	for _, s := range v.steps {
		if s.op == bytecode.Def {
			e := w.entry(m.Slots[frame+s.a].Instr)
			if text := field("folded", fmt.Sprintf("into line %d, by %s", w.line(m.Slots[0].Instr), rule.Name)); !slices.Contains(e.fate[:min(1, len(e.fate))], text) {
				e.fate = slices.Insert(e.fate[:min(len(e.fate), maxFolds-1)], 0, text)
			}
		}
	}
}

// maxFolds is how many of the instructions that one is folded into are listed: the first ones.
const maxFolds = 8

// miss is the loss of the nearest candidate of a rule.
type miss struct {
	rule *model.Rule
	*loss
}

// misses tries candidates, and returns the nearest loss of each rule but one, in the order of the rules.
func misses(list []*candidate, except *model.Rule, name func(*candidate) *model.Rule, try func(*candidate) *loss) (out []miss) {
	index := map[*model.Rule]int{}
	for _, v := range list {
		rule := name(v)
		if rule == except {
			continue
		}
		l := try(v)
		if i, seen := index[rule]; l != nil && !seen {
			index[rule], out = len(out), append(out, miss{rule, l})
		} else if l != nil && l.nearer(out[i].loss) {
			out[i].loss = l
		}
	}
	return out
}

// maxNearest is how many rules a failure shows.
const maxNearest = 4

func (w *watcher) failed(r *replay, e *entry, op mir.Opcode) {
	e.rules = append(e.rules, field("failed", "no rule selects it"))
	add := func(name, text string) {
		e.rules, e.nearest = append(e.rules, field(name, text)), append(e.nearest, name+": "+text)
	}
	list := misses(w.rules[op], nil, ruleOf, r.rule)
	slices.SortStableFunc(list, func(a, b miss) int { return int(table.Int(b.nearer(a.loss)) - table.Int(a.nearer(b.loss))) })
	near := len(list) > 0 && !list[0].retyped
	for i, text := range w.describeMisses(slices.DeleteFunc(list, func(m miss) bool { return near && m.retyped && !w.all })) {
		if w.all || i < maxNearest {
			add("nearest", text)
		}
	}
	for _, hole := range w.t.Holes {
		matches := func(v *candidate) bool {
			return v.rule == hole && slices.Contains(v.steps[0].keys, uint32(op)) && r.rule(v) == nil
		}
		if hole.Match == nil && hole.Requires.MetBy(&w.f.Features) && near || slices.ContainsFunc(w.holes, matches) {
			add("hole", fmt.Sprintf("declared at %s: %s", hole.Pos.FileLine(), hole.Doc))
			return
		}
	}
}
