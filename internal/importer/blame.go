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
	"github.com/tblgen/tblgen/predicates"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/td"
)

// asWritten gives a fragment the texts of a form, which have their positions in the mapping.
func asWritten(r *td.Rule, form *mapping.Form, t *td.Target, faults *diag.List) {
	r.Pos, r.Instance, r.Match, r.Emit = form.Pos, form.Instance, form.Match, form.Emit
	r.Where, r.Lets = nil, map[string]*predicates.Source{}
	for _, text := range form.Where {
		r.Where = append(r.Where, parsed(text))
	}
	for _, let := range form.Lets {
		r.Lets[let.Name.Value] = parsed(let.Is)
	}
	var features []string
	for _, f := range t.Machine.Features {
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

// reportMapped adds a fault in the mapping to a list. An optional mapping can name what this version of the target lacks, and
// then it costs only the patterns that use it.
func (j *job) reportMapped(fault *diag.Error, faults *diag.List) {
	if j.mapping.Optional && fault.Missing != "" {
		fault.Warning = "import"
		faults = &j.Warnings
	}
	faults.Add(fault)
}

// mentions returns the names of the records in a pattern that a mapping can have entries for.
func mentions(p *dag.Pattern) (names []string) {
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
func (j *job) blameMapping(refused []refusal) error {
	outcomes := map[string]*rules.Outcome{} // those that are the does of an instruction
	for _, o := range j.rules.Outcomes {
		for _, r := range o.Rules {
			outcomes[r.Name] = o
		}
	}
	suspects, said := map[string][]*mapping.Form{}, map[string]bool{}
	for _, r := range refused {
		var names []string
		if o := outcomes[r.name]; o != nil {
			names = mentions(o.Pattern)
		}
		for _, name := range append(names, r.name) {
			if _, known := suspects[name]; !known {
				suspects[name] = j.mapping.Suspects(name)
			}
		}
		said[gist(r.fault.Message)] = true
	}
	var forms []*mapping.Form
	for _, name := range slices.Sorted(maps.Keys(suspects)) {
		forms = append(forms, suspects[name]...)
	}
	if len(forms) == 0 {
		return nil
	}
	t, err := j.load()
	if err != nil {
		return err
	}
	var faults diag.List
	t.Rules = nil
	for i, form := range forms {
		r := &td.Rule{Record: td.Record{Name: fmt.Sprint("mapped entry ", i)}, Cost: -1}
		asWritten(r, form, t, &faults)
		t.Fragments[r.Name] = []*td.Rule{r}
	}
	if _, err := selector.Compile(t); err != nil {
		for _, fault := range diag.Flatten(err) {
			if fault.Pos.File == j.mappingFile && fault.Warning == "" && (fault.Missing != "" || said[gist(fault.Message)]) {
				j.reportMapped(fault, &faults)
			}
		}
	}
	return faults.Err()
}

var particular = regexp.MustCompile(`\$\w+|"[^"]*"|\d+|^\w+ is `)

// gist returns a message without the names and numbers in which two uses of one entry differ.
func gist(message string) string { return particular.ReplaceAllString(message, "") }

// dropShipped turns into comments the records of shipped files that do not fit this version of the target, and reports whether there were any.
func (j *job) dropShipped(faults []*diag.Error) (dropped bool) {
	done := map[string]int{} // by file, the offset from which it is changed
	for _, fault := range slices.Backward(faults) {
		if fault.Pos.File == nil || j.shipped == nil {
			continue
		}
		name := fault.Pos.File.Base
		if from, changed := done[name]; j.shipped.files[name] == "" || j.folder.fresh[name] == nil || changed && fault.Pos.Offset >= from {
			continue
		}
		text := string(j.folder.fresh[name].Data)
		start, end := recordAround(text, fault.Pos.Offset)
		j.folder.put(name, text[:start]+lineStart.ReplaceAllString(text[start:end], "# $0")+text[end:])
		j.warn(j.folder.at(name), "line %d does not fit this version of the target, so its record is now a comment: %s", fault.Pos.Line(), fault.Message).Subject = fmt.Sprint(start)
		done[name], dropped = start, true
	}
	return dropped
}

var (
	lineStart = regexp.MustCompile(`(?m)^.`)
	header    = regexp.MustCompile(`(?m)^\[`)
)

// recordAround returns the span from the header of the table that holds an offset to the next header.
func recordAround(text string, offset int) (start, end int) {
	for _, span := range header.FindAllStringIndex(text, -1) {
		if span[0] > offset {
			return start, span[0]
		}
		start = span[0]
	}
	return start, len(text)
}
