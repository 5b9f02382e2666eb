package td

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/tomlin"
)

// featureList returns the features in a list, and reports the other names.
func (l *loader) featureList(items []*value) []uint16 {
	var list []uint16
	for _, item := range items {
		l.try("", func() { list = append(list, uint16(tomlin.Choose(item.AsText(), "feature", l.features))) })
	}
	return list
}

// implied returns a list of features with all that they imply, in order.
func implied(m *mir.Machine, list []uint16) []uint16 {
	var all []uint16
	seen := make([]bool, len(m.Features))
	for todo := slices.Clone(list); len(todo) > 0; todo = todo[1:] {
		if f := todo[0]; !seen[f] {
			seen[f], all, todo = true, append(all, f), append(todo, m.Features[f].Implies...)
		}
	}
	slices.Sort(all)
	return all
}

func (l *loader) readFeatures(m *mir.Machine) {
	l.atMost("features", mir.MaxFeatures)
	l.features = l.keys("features")
	for _, e := range l.tables["features"].Sorted() {
		l.try("", func() { tomlin.Identifier(e.Key, "-.") }, func() { l.only("", e.Value, featureForm) })
		m.Features = append(m.Features, mir.Feature{Name: e.Key.Value, Implies: l.featureList(e.Value.Get("implies").List())})
		l.target.Features = append(l.target.Features, l.entryRecord(e.Key, e.Value))
	}
	for i := range m.Features {
		f := &m.Features[i]
		if f.Implies = implied(m, f.Implies); slices.Contains(f.Implies, uint16(i)) {
			l.faults.List.Errorf(l.tables["features"].Get(f.Name).Pos, "feature %q implies itself", f.Name)
		}
	}
	l.atMost("cpus", maxCPUs)
	l.each("cpus", func(name diag.Text, v *value) {
		features := l.featureList(l.cpuFeatures(v, map[*value]bool{v: true}))
		m.CPUs = append(m.CPUs, mir.CPU{Name: tomlin.Identifier(name, "-.+"), Features: implied(m, features)})
	})
	if cpu := l.tables[""].Get("default_cpu"); cpu != nil && l.try("", func() { l.lookup("cpus", "CPU", cpu.AsText()) }) {
		m.DefaultCPU = cpu.Text.Value
	}
}

// cpuFeatures returns a CPU's list with the other CPUs in it written out.
func (l *loader) cpuFeatures(cpu *value, seen map[*value]bool) []*value {
	var items []*value
	for _, item := range cpu.List() {
		if other := l.tables["cpus"].Get(item.Text.Value); other == nil || l.tables["features"].Get(item.Text.Value) != nil {
			items = append(items, item)
		} else if !seen[other] {
			seen[other] = true
			items = append(items, l.cpuFeatures(other, seen)...)
		}
	}
	return items
}

// requirement reads a list such as ["bmi", "!avx"].
func (l *loader) requirement(v *value) mir.Requirement {
	var r mir.Requirement
	for _, item := range v.List() {
		name, list := item.AsText(), &r.All
		if strings.HasPrefix(name.Value, "!") {
			name, list = name.Slice(1, len(name.Value)), &r.None
		}
		i, found := slices.BinarySearch(l.features, name.Value)
		if !found || name.Value == "" {
			i = tomlin.Choose(name, "feature", l.features)
		}
		*list = append(*list, uint16(i))
	}
	if r.None == nil {
		return r
	}
	for _, f := range implied(l.target.Machine, r.All) {
		if slices.Contains(r.None, f) {
			diag.Fail(v.Pos, "no CPU can meet this: it needs %q and also rules it out", l.features[f])
		}
	}
	return r
}
