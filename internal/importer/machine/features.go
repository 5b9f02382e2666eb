package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

// What the names of features and CPUs can have beside letters, digits and underscores.
const (
	inFeatureNames = "-."
	inCPUNames     = "-.+"
)

func (r *reader) readFeatures() {
	r.features = map[*tablegen.Record]*Feature{}
	defs, named := r.defs("SubtargetFeature"), map[string]*Feature{}
	for _, def := range defs {
		need(def, "feature", "Name")
		name := strings.ToLower(cmp.Or(text(def, "Name"), def.Name())) // one without a name is only for CPUs to have
		if named[name] == nil {
			f := &Feature{Record: def, Name: name}
			if !madeOf(name, inFeatureNames) {
				f.LeftOut = "its name is not made of letters, digits and \"_" + inFeatureNames + `"`
			}
			named[name], r.Features = f, append(r.Features, f)
		}
		r.features[def] = named[name]
	}
	for _, def := range defs {
		f := r.features[def]
		for _, implied := range r.featureList(def, "Implies") {
			// Defs that share a name are one feature, so they can close a circle.
			if !slices.Contains(f.Implies, implied) && (def == f.Record || !closure([]*Feature{implied})[f]) && implied != f {
				f.Implies = append(f.Implies, implied)
			}
		}
	}
	// A def implies only earlier ones, so none of those that stay loses anything.
	for _, f := range r.Features[min(len(r.Features), mir.MaxFeatures):] {
		f.LeftOut = fmt.Sprintf("a target can have at most %d features", mir.MaxFeatures)
	}
	slices.SortFunc(r.Features, func(a, b *Feature) int { return strings.Compare(a.Name, b.Name) })
}

func (r *reader) featureList(def *tablegen.Record, name string) (features []*Feature) {
	for _, item := range list(def, name, "SubtargetFeature") {
		if f := r.features[item]; !slices.Contains(features, f) {
			features = append(features, f)
		}
	}
	return features
}

// requirements checks the features that a mapping lists, of which "!" rules one out.
func (r *reader) requirements(said []diag.Text) (words []string) {
	for _, word := range said {
		var known []string
		for _, f := range r.Features {
			if f.LeftOut == "" {
				known = append(known, f.Name)
			}
		}
		if name := strings.TrimPrefix(word.Value, "!"); !slices.Contains(known, name) {
			diag.Throw(diag.Unknown(word.Pos, "feature", name, slices.Values(known)))
		}
		words = append(words, word.Value)
	}
	return words
}

// closure returns some features and all that they imply.
func closure(features []*Feature) map[*Feature]bool {
	all := map[*Feature]bool{}
	for todo := slices.Clone(features); len(todo) > 0; todo = todo[1:] {
		if !all[todo[0]] {
			all[todo[0]], todo = true, append(todo, todo[0].Implies...)
		}
	}
	return all
}

func (r *reader) readCPUs() {
	var names []string
	for _, def := range r.defs("Processor") {
		need(def, "processor", "Name")
		switch name := text(def, "Name"); {
		case !madeOf(name, inCPUNames):
			r.omissions = append(r.omissions, Omission{def, "CPU", name, "its name is not made of letters, digits and \"_" + inCPUNames + `"`})
		case slices.Contains(names, name):
			r.omissions = append(r.omissions, Omission{def, "CPU", name, "an earlier one has its name"})
		default:
			names, r.CPUs = append(names, name), append(r.CPUs, &CPU{name, r.featureList(def, "Features"), r.featureList(def, "TuneFeatures")})
		}
	}
	// A target can give a processor its other names apart from it.
	for _, def := range r.defs("ProcessorAlias") {
		if name, i := text(def, "Name"), slices.Index(names, text(def, "Alias")); i >= 0 && madeOf(name, inCPUNames) && !slices.Contains(names, name) {
			names, r.CPUs = append(names, name), append(r.CPUs, &CPU{name, r.CPUs[i].Features, r.CPUs[i].Tuning})
		}
	}
	if name := r.mapping.DefaultCPU; name.Value != "" && !slices.Contains(names, name.Value) {
		diag.Throw(diag.Unknown(name.Pos, "CPU", name.Value, slices.Values(names)))
	}
	r.DefaultCPU = cmp.Or(r.mapping.DefaultCPU.Value, r.genericCPU())
	slices.SortFunc(r.CPUs, func(a, b *CPU) int { return strings.Compare(a.Name, b.Name) })
}

// genericCPU returns the first CPU that calls itself generic and suits the hardware mode, or else the one named just that.
func (r *reader) genericCPU() (name string) {
	for _, cpu := range r.CPUs {
		if strings.HasPrefix(cpu.Name, "generic") && r.suitsMode(cpu) && (name == "" || cpu.Name == "generic") {
			name = cpu.Name
		}
	}
	if name == "" && slices.ContainsFunc(r.CPUs, func(cpu *CPU) bool { return cpu.Name == "generic" }) {
		return "generic"
	}
	return name
}

// suitsMode reports whether a CPU has the features that the hardware mode asks for, as in "+64bit,-vector".
func (r *reader) suitsMode(cpu *CPU) bool {
	has := map[string]bool{}
	for f := range closure(cpu.Features) {
		has[f.Name] = true
	}
	for word := range strings.SplitSeq(text(r.Mode, "Features"), ",") {
		if word != "" && has[word[1:]] != (word[0] == '+') {
			return false
		}
	}
	return true
}
