package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// asWritten gives a fragment the texts of a form, which have their positions in the mapping.
func asWritten(r *model.Rule, form *mapping.Form, t *td.Target, faults *diag.List) {
	r.Pos, r.Instance, r.Match, r.Emit = form.Pos, form.Instance, form.Match, form.Emit
	r.Where, r.Lets = nil, map[string]*predicates.Source{}
	for _, text := range form.Where {
		r.Where = append(r.Where, parsed(text))
	}
	for _, let := range form.Lets {
		r.Lets[let.Name.Value] = parsed(let.Is)
	}
	var features []string
	for _, f := range model.Of(t).Machine.Features {
		features = append(features, f.Name)
	}
	for _, text := range form.Requires {
		if name := strings.TrimPrefix(text.Value, "!"); !slices.Contains(features, name) {
			faults.Add(diag.Unknown(text.Pos, "feature", name, slices.Values(features)))
		}
	}
}

func parsed(text diag.Text) *predicates.Source {
	source, _ := predicates.Parse(text) // the mapping gives no text that fails
	return source
}

// reportMapped adds a fault in the mapping to a list. An optional mapping may not fit this version of the target, and then
// it costs only the patterns that use the entry.
func (j *job) reportMapped(fault *diag.Error, faults *diag.List) {
	if j.mapping.Optional {
		fault.Warning = "import"
		faults = &j.Warnings
	}
	faults.Add(fault)
}

// mentions returns the names of the records in a pattern that a mapping can have entries for.
func mentions(p *dag.Pattern) (names []string) {
	if p.Fault != nil {
		return nil
	}
	for _, tree := range []*dag.Node{p.Source, p.Result} {
		for n := range tree.All() {
			names = append(names, n.Def.Name())
			for _, use := range n.Uses {
				names = append(names, use.Fragment.Record.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// blameMapping looks in the mapping for the cause of each refusal. An entry is at fault if the checker says of it alone what it
// says of a rule that was made from it, or if it names what does not exist. Other faults that it shows alone may go away in a rule.
func (j *job) blameMapping(t *td.Target, refused []refusal) error {
	patterns := map[string]*dag.Pattern{} // by rule
	for _, o := range j.rules.Outcomes {
		for _, r := range o.Rules {
			patterns[r.Name] = o.Pattern
		}
	}
	said := map[string][]string{} // by record, of the rules that use it
	for _, r := range refused {
		names := []string{r.name}
		if p := patterns[r.name]; p != nil {
			names = mentions(p)
		}
		for _, name := range names {
			if message := gist(r.fault.Message); !slices.Contains(said[name], message) {
				said[name] = append(said[name], message)
			}
		}
	}
	var faults diag.List
	for _, name := range slices.Sorted(maps.Keys(said)) {
		for _, fault := range j.probe(t, j.mapping.Suspects(name)) {
			if fault.Missing != "" || slices.Contains(said[name], gist(fault.Message)) {
				j.reportMapped(fault, &faults)
			}
		}
	}
	return faults.Err()
}

// probe checks some forms as fragments of a target without instructions or rules.
func (j *job) probe(t *td.Target, forms []*mapping.Form) []*diag.Error {
	if len(forms) == 0 {
		return nil
	}
	whole, alone := model.Of(t), new(td.Target)
	*model.Of(alone) = model.Target{
		Machine: whole.Machine, Flags: whole.Flags, Immediates: whole.Immediates, Enums: whole.Enums, Maps: whole.Maps, Conditions: whole.Conditions, Opcodes: whole.Opcodes,
		Fragments: map[string][]*model.Rule{},
	}
	for name, alternatives := range whole.Fragments {
		if alternatives[0].Emit == nil { // the others may name instructions
			model.Of(alone).Fragments[name] = alternatives
		}
	}
	var faults diag.List
	for i, form := range forms {
		r := &model.Rule{Record: model.Record{Name: fmt.Sprint("entry ", i)}, Cost: -1}
		asWritten(r, form, t, &faults)
		model.Of(alone).Fragments[r.Name] = []*model.Rule{r}
	}
	found := faults.Sorted()
	if _, err := selector.Compile(alone); err != nil {
		found = append(found, diag.Flatten(err)...)
	}
	return slices.DeleteFunc(found, func(fault *diag.Error) bool {
		return fault.Pos.File != j.mappingFile || fault.Warning != "" || whole.Fragments[fault.Missing] != nil
	})
}

// warnOfUselessEntries points at each entry that has gained no pattern, and with which no other entry would gain one.
func (j *job) warnOfUselessEntries() {
	var keys []diag.Text
	for _, kind := range mappedKinds[:mappedMeanings] {
		keys = append(keys, j.demanded(kind.keys)...)
	}
	if len(keys) == 0 {
		return
	}
	failed, useful := map[string]*rules.Outcome{}, map[string]bool{} // by record
	for _, o := range slices.Backward(j.rules.Outcomes) {
		lack, hopeless := obstacle(o)
		for _, name := range mentions(o.Pattern) {
			if lack.Kind == rules.Unsupported || lack.Kind == rules.Refused {
				failed[name] = o
			}
			useful[name] = useful[name] || !hopeless
		}
	}
	for _, key := range keys {
		if o := failed[key.Value]; o != nil && !useful[key.Value] {
			j.warn(key.Pos, "no pattern that uses %s became a rule; for %s, %s", key.Value, o.Pattern.Name, reason(o))
		}
	}
}

var particular = regexp.MustCompile(`\$\w+|"[^"]*"|\d+|^\w+ is `)

// gist returns a message without the names and numbers in which two uses of one entry differ.
func gist(message string) string { return particular.ReplaceAllString(message, "") }
