package importer

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

// complexPatterns returns the entries of the mapping for which the target has a record, by name.
func (j *job) complexPatterns() (list []*mapping.Complex) {
	for _, name := range slices.Sorted(maps.Keys(j.mapping.Complex)) {
		if j.records.Def(name).IsA("ComplexPattern") {
			list = append(list, j.mapping.Complex[name])
		}
	}
	return list
}

func writeFragment(w *tomlout.Writer, name string, form *mapping.Form) {
	var emit, where, requires []string
	var lets [][2]string
	for _, p := range form.Emit {
		emit = append(emit, p.String())
	}
	for _, text := range form.Where {
		where = append(where, text.Value)
	}
	for _, text := range form.Requires {
		requires = append(requires, text.Value)
	}
	for _, let := range form.Lets {
		lets = append(lets, [2]string{let.Name.Value, let.Is.Value})
	}
	w.Comment(form.Pos.Short())
	w.Record("fragment")
	w.Text("name", name)
	w.Texts("requires", requires)
	w.Text("match", form.Match.String())
	w.Texts("where", where)
	w.Pairs("let", lets)
	w.List("emit", emit)
}

// adoptComplex gives the fragment that was written for a complex pattern its positions in the mapping, and checks what the checker
// cannot: an instruction takes as many operands as a fragment yields, whether or not that is what LLVM's has.
func (j *job) adoptComplex(c *mapping.Complex, t *td.Target, faults *diag.List) {
	alternatives := model.Of(t).Fragments[c.Fragment.Value]
	written := slices.DeleteFunc(slices.Clone(alternatives), func(r *model.Rule) bool { return r.Pos.File.Base != mappedFile })
	for i := range min(len(c.Forms), len(written)) {
		asWritten(written[i], c.Forms[i], t, faults)
	}
	if alternatives == nil && !model.Of(t).Faults.Lost(c.Fragment.Value) {
		j.reportMapped(diag.Unknown(c.Fragment.Pos, "fragment", c.Fragment.Value, maps.Keys(model.Of(t).Fragments)).Note("define it in a file that "+td.RootFile+" includes"), faults)
	}
	want := int(j.records.Def(c.Name.Value).Field("NumOperands").Int())
	counter := yieldCounter{t, map[*model.Rule]int{}}
	for _, r := range alternatives {
		if got := counter.of(r); got != want && len(r.Emit) > 0 && !r.Faulty {
			faults.Add(diag.Errorf(r.Emit[0].Pos, "the complex pattern %s has %s, but this gives %d", c.Name.Value, diag.Count(want, "operand"), got).In(r.Instance))
		}
	}
}

// yieldCounter counts the operands in the emit of a fragment, with those of the fragments that it names.
type yieldCounter struct {
	*td.Target
	known map[*model.Rule]int
}

func (y yieldCounter) of(r *model.Rule) int {
	if _, seen := y.known[r]; seen {
		return y.known[r]
	}
	y.known[r] = 0 // a cycle is for the checker to report
	n := 0
	for _, p := range r.Emit {
		word := p.Word
		if p.Kind == model.Named {
			word = constraintOf(r.Match, p.Name)
		}
		if inner := model.Of(y).Fragments[word]; inner != nil && inner[0].Emit != nil && p.Kind != model.Word {
			n += y.of(inner[0])
		} else if !slices.ContainsFunc(p.Results, func(result *model.Pattern) bool { return result.Name != "" }) {
			n++
		}
	}
	y.known[r] = n
	return n
}

// constraintOf returns the word that stands before a name in a pattern, or "".
func constraintOf(p *model.Pattern, name string) string {
	if p == nil {
		return ""
	} else if p.Kind == model.Named && p.Name == name {
		return p.Word
	}
	for _, part := range slices.Concat(p.Results, p.Args) {
		if word := constraintOf(part, name); word != "" {
			return word
		}
	}
	return ""
}
