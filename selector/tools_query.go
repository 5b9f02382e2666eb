package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/td"
)

// query compiles one pattern, with the fragments of a target and an optional condition, into a target with which
// trace.Find finds it. A load inside the pattern matches wherever it is, unless foldable is set; then
// it matches only where selection could fold it.
func query(target *td.Target, pattern, where string, foldable bool) (*globalisel.Target, error) {
	t := model.Of(target)
	c := newCompiler(t)
	match, err := model.ParsePattern(diag.NewText("<pattern>", pattern))
	if err != nil {
		return nil, err
	}
	rule := &model.Rule{Record: model.Record{Name: "query", Pos: match.Pos}, Match: match}
	if where != "" {
		src, err := predicates.Parse(diag.NewText("<where>", where))
		if err != nil {
			return nil, err
		}
		rule.Where = append(rule.Where, src)
	}
	for _, in := range t.Instrs {
		c.try(in.Record, func() { c.instr(in.Name, in.Pos) })
	}
	var candidates []*candidate
	c.tryRule(rule, querying, func() { candidates = c.own.variants(rule, querying, nil) })
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	loosen(candidates, foldable)
	for _, f := range c.fragments {
		loosen(f.variants, foldable)
	}
	c.table.Rules = []table.Rule{{Name: rule.Name}}
	c.finish(candidates, nil)
	return c.Target(), nil
}

// loosen lets a register without a bank pass for any, and drops the checks of folding unless they are wanted.
func loosen(list []*candidate, foldable bool) {
	for _, v := range list {
		v.steps = slices.DeleteFunc(v.steps, func(s *step) bool { return s.op == bytecode.Fold && !foldable })
		for _, s := range v.steps {
			for i := 0; s.op == bytecode.Shape && i < len(s.keys); i++ {
				if key := s.keys[i] & (1<<bytecode.BankShift - 1); !slices.Contains(s.keys, key) {
					s.keys = append(s.keys, key)
				}
			}
		}
	}
}
