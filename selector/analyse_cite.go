package selector

import (
	"fmt"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// title names a rule, or an alternative of f.
func title(r *model.Rule, f *fragment) string {
	if f != nil {
		return "this alternative of " + f.name
	}
	return r.Name
}

// cite names a rule, or an alternative of f, with where it is.
func cite(r *model.Rule, f *fragment) string {
	if f != nil && r.Instance != "" {
		return fmt.Sprintf("the one at %s (%s)", r.Pos.FileLine(), r.Instance)
	} else if f != nil {
		return "the one at " + r.Pos.FileLine()
	}
	return fmt.Sprintf("%s (%s)", r.Name, r.Pos.FileLine())
}

const mostCited = 5

// citeSome cites the first few of some rules, and counts the others.
func citeSome(rules []*model.Rule, f *fragment) string {
	var names []string
	for _, r := range rules[:min(len(rules), mostCited)] {
		names = append(names, cite(r, f))
	}
	if len(rules) > mostCited {
		names = append(names, fmt.Sprint(len(rules)-mostCited, " more"))
	}
	return diag.And(names, "and")
}
