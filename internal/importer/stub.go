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

// stub returns the entry of the mapping that a group lacks.
func stub(g *group) string {
	var w tomlout.Writer
	switch g.Kind {
	case rules.Node:
		operands := operandNames(g)
		if source := g.example.Pattern.Source; source != nil {
			w.Comment("As in " + source.String())
		}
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
		w.Record("complex")
		w.Text("name", g.Name)
		w.Text("match", blank)
		w.List("emit", slices.Repeat([]string{blank}, int(min(max(g.Record.Field("NumOperands").Int(), 0), most))))
	case rules.Transform:
		w.Table("transforms")
		w.Text(g.Name, blank+" value "+blank)
	case rules.Condition:
		w.Table("conditions")
		w.Text(g.Name, blank)
	default:
		w.Table(map[rules.Kind]string{rules.Predicate: "predicates", rules.Accessor: "accessors"}[g.Kind])
		w.Comment("true, false, or features joined by !, && and ||")
		w.Text(g.Name, blank)
	}
	return w.Take()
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
