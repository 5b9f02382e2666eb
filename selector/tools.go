package selector

import (
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/td"
)

// tools is a program with the methods of tooling.Program, which are kept out of the public API.
type tools struct{ *Program }

func init() {
	tooling.Of = func(p tooling.Public) tooling.Program { return tools{p.(*Program)} }
	tooling.CheckOwn, tooling.Validate, tooling.Query = checkOwn, validate, query
}

func (p tools) Found() *diag.List { return &p.compiler.errs }

func (p tools) Dropped() *diag.List { return &p.compiler.dropped }

func checkOwn(t *td.Target) (tooling.Public, *diag.List) {
	c := newCompiler(model.Of(t))
	c.ownOnly = true
	if p, err := c.checkAll(); err == nil {
		return p, &c.errs
	}
	return nil, &c.errs
}

func validate(t *td.Target) error {
	c := newCompiler(model.Of(t))
	c.elaborate()
	return c.errs.Err()
}
