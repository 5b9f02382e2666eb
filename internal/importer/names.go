package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/wildcard"
	"github.com/tblgen/tblgen/td/tablegen"
)

// mappedMeanings is how many of mappedKinds, from the first, become a part of rules.
const mappedMeanings = 4

// mappedKinds says, for each table of the mapping that goes by the names of records, which classes those are of.
var mappedKinds = []struct {
	what    string
	classes []string
	keys    func(*mapping.Mapping) []diag.Text
}{
	{"SDNode or PatFrag", []string{"SDNode", "PatFrags", "Intrinsic"}, (*mapping.Mapping).NodeNames},
	{"ComplexPattern", []string{"ComplexPattern"}, func(m *mapping.Mapping) (names []diag.Text) {
		for _, c := range m.Complex {
			names = append(names, c.Name)
		}
		return names
	}},
	{"SDNodeXForm", []string{"SDNodeXForm"}, func(m *mapping.Mapping) []diag.Text { return m.Transforms.Keys() }},
	{"PatFrag", []string{"PatFrags"}, func(m *mapping.Mapping) []diag.Text { return m.Conditions.Keys() }},
	{"Predicate", []string{"Predicate"}, func(m *mapping.Mapping) []diag.Text { return m.Predicates.Keys() }},
	{
		"node, fragment, instruction or predicate",
		[]string{"SDPatternOperator", "ComplexPattern", "SDNodeXForm", "Instruction", "Predicate", "Pattern", "DAGOperand", "Register", "ValueType"},
		func(m *mapping.Mapping) []diag.Text { return m.Skip.Keys() },
	},
}

// demanded returns the keys that must apply to something. Where a shipped mapping is optional, what the author has added to it is not.
func (j *job) demanded(keys func(*mapping.Mapping) []diag.Text) []diag.Text {
	if !j.mapping.Optional {
		return keys(j.mapping)
	} else if j.shipped == nil {
		return nil
	}
	excused := map[string]bool{}
	for _, key := range keys(j.shipped.Mapping) {
		excused[key.Value] = true
	}
	return slices.DeleteFunc(keys(j.mapping), func(key diag.Text) bool { return excused[key.Value] })
}

var cxxName = regexp.MustCompile(`[A-Za-z_]\w*(::\w+)*`)

// warnOfUnknownAccessors warns of those that are in none of the target's C++.
func (j *job) warnOfUnknownAccessors() {
	keys := j.demanded(func(m *mapping.Mapping) []diag.Text { return m.Accessors.Keys() })
	if len(keys) == 0 {
		return
	}
	var code strings.Builder
	for _, place := range [][2]string{{"Predicate", "CondString"}, {"PatFrags", "PredicateCode"}, {"PatFrags", "ImmediateCode"}, {"SDNodeXForm", "XFormFunction"}} {
		for _, def := range j.records.DerivedFrom(place[0]) {
			code.WriteString(def.Field(place[1]).Text() + ";")
		}
	}
	names := slices.Compact(slices.Sorted(slices.Values(cxxName.FindAllString(code.String(), -1))))
	equalities := strings.NewReplacer("!=", "==")
	text := equalities.Replace(mapping.AccessorKey(code.String()))
	for _, key := range keys {
		isName := cxxName.FindString(key.Value) == key.Value
		found := !isName && strings.Contains(text, equalities.Replace(key.Value))
		if !found && !slices.ContainsFunc(names, func(name string) bool { return wildcard.Match(key.Value, name) }) {
			j.warn(key.Pos, "the target's C++ has no %q%s", key.Value, diag.Suggest(key.Value, slices.Values(names)))
		}
	}
}

// warnOfUnknownNames warns of the entries of the mapping that apply to nothing.
func (j *job) warnOfUnknownNames() {
	j.warnOfUnknownAccessors()
	for _, kind := range mappedKinds {
		var names []string
		listed := func() []string {
			if names == nil {
				for _, class := range kind.classes {
					for _, def := range j.records.DerivedFrom(class) {
						names = append(names, def.Name())
					}
				}
			}
			return names
		}
		for _, key := range j.demanded(kind.keys) {
			switch def := j.records.Def(key.Value); {
			case def != nil && slices.ContainsFunc(kind.classes, def.IsA):
			case wildcard.In(key.Value) && slices.ContainsFunc(listed(), func(name string) bool { return wildcard.Match(key.Value, name) }):
			case def != nil:
				j.warn(key.Pos, "%s is no %s%s", key.Value, kind.what, belongsUnder(def))
			default:
				j.warn(key.Pos, "the target has no %s %q%s", kind.what, key.Value, diag.Suggest(key.Value, slices.Values(listed())))
			}
		}
	}
}

// belongsUnder returns advice on where a record can be mapped, or "".
func belongsUnder(def *tablegen.Record) string {
	for _, place := range [][2]string{{"ComplexPattern", "[[complex]]"}, {"SDNodeXForm", "[transforms]"}, {"Predicate", "[predicates]"}, {"SDPatternOperator", "[[node]]"}} {
		if def.IsA(place[0]) {
			return "; map it under " + place[1]
		}
	}
	return ""
}
