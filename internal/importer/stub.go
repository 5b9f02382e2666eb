package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/rules"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
)

// blank stands for what the author must fill in. No pattern or expression can hold it, so a stub that is left as it is gets an error.
const blank = "…"

// stub returns the entry of the mapping that a group lacks, and where it goes.
func (j *job) stub(g *group) (place, text string) {
	place = "in " + j.mappingFile.Base
	var w tomlout.Writer
	switch g.Kind {
	case rules.Node:
		operands := operandNames(g)
		w.Comment("As in " + g.example.Pattern.Source.String())
		w.Record("node")
		w.Text("name", g.Name)
		w.List("operands", operands)
		var list []string
		for _, name := range operands {
			list = append(list, " $"+name)
		}
		w.Text("match", "("+blank+strings.Join(list, ",")+")")
	case rules.Complex:
		const most = 16
		w.Comment("As in " + g.example.Pattern.Source.String() + ". In C++ it is " + g.Record.Field("SelectFunc").Text() + ".")
		w.Record("complex")
		w.Text("name", g.Name)
		w.Text("match", blank)
		w.List("emit", slices.Repeat([]string{blank}, int(min(max(g.Record.Field("NumOperands").Int(), 0), most))))
	default:
		m := j.mapping
		table := map[rules.Kind]struct {
			name, advice string
			entries      int
		}{
			rules.Transform: {"transforms", "An expression over value", len(m.Transforms.Entries)},
			rules.Condition: {"conditions", "A condition on value or root, or true if the C++ only guesses at profit", len(m.Conditions.Entries)},
			rules.Predicate: {"predicates", "true, false, or features joined by !, && and ||", len(m.Predicates.Entries)},
			rules.Accessor:  {"accessors", "true, false, an integer, or features joined by !, && and ||", len(m.Accessors.Entries)},
		}[g.Kind]
		if table.entries == 0 {
			w.Table(table.name)
		} else { // TOML allows a header only once
			place = "under [" + table.name + "] " + place
		}
		w.Comment(table.advice)
		w.Text(g.Name, blank)
	}
	return place, w.Take()
}

// operandNames counts the operands of a node at its first use, since a type profile may leave their number open.
func operandNames(g *group) (names []string) {
	count := 0
	for n := range g.example.Pattern.Source.All() {
		if i := slices.IndexFunc(n.Uses, func(u dag.Use) bool { return u.Fragment.Record == g.Record }); i >= 0 {
			count = len(n.Uses[i].Operands)
			break
		} else if n.Def == g.Record {
			count = len(n.Kids)
			break
		}
	}
	for i := range count {
		if name := fmt.Sprint("x", i); i >= 26 {
			names = append(names, name)
		} else {
			names = append(names, string(rune('a'+i)))
		}
	}
	return names
}
