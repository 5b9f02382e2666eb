package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
)

// names looks up every name in a record that is at fault. Elaboration stops at a record's first fault, so
// this is what shows its other misspellings in the same run.
type names struct {
	*compiler
	record model.Record
	bound  []string
	open   bool // a part that binds names could not be read
	lost   bool // it uses a name whose own definition is at fault
}

// tryNames runs the work on a record, and reports whether it met no fault. If it did, or if the record is
// too damaged to work on, lookUp gets to check its names.
func (c *compiler) tryNames(r model.Record, work func(), lookUp func(*names)) bool {
	err, depth := diag.Reported, len(c.open)
	if !r.Faulty && (!c.t.Faults.Machine || r.Pos.File == nil) {
		if err = diag.Catch(work); err == nil {
			return true
		}
	}
	c.open = c.open[:depth]
	n := &names{compiler: c, record: r}
	if c.lookUps++; c.lookUps < maxLookUps {
		lookUp(n)
	}
	if err != diag.Reported && !n.lost {
		n.report(err)
	}
	return false
}

// maxLookUps bounds the records whose names are all looked up, since each suggestion reads every name.
const maxLookUps = 200

func (c *compiler) tryRule(rule *model.Rule, m mode, work func()) bool {
	return c.tryNames(rule.Record, work, func(n *names) { n.rule(rule, m) })
}

func (n *names) report(err *diag.Error) {
	if err.Missing != "" && n.t.Faults.Lost(err.Missing) {
		n.lost = true
	} else if at, ok := n.t.LeftOut[err.Missing]; ok && n.record.Inherited {
		fault := diag.Errorf(at, "this leaves out %s, which %s (%s) needs; leave that out too, or define %[1]s anew", err.Missing, n.record.Name, n.record.Pos.FileLine())
		n.lost, fault.Subject = true, n.record.Name
		n.errs.Add(fault)
	} else {
		n.errs.Add(err.In(n.record.Instance))
	}
}

func (n *names) rule(r *model.Rule, m mode) {
	if n.open = r.Match == nil; !n.open {
		n.generic(r.Match, true)
	}
	n.conditions(r.Lets, slices.AppendSeq(slices.Clone(r.Where), maps.Values(r.Lets))...)
	n.bound, n.open = slices.AppendSeq(n.bound, maps.Keys(r.Lets)), n.open || r.Faulty
	for _, p := range r.Emit {
		if m.rewrites() {
			n.generic(p, false)
		} else {
			n.emitted(p)
		}
	}
}

func (n *names) instr(in *model.Instr) {
	for _, o := range slices.Concat(in.Outs, in.Ins) {
		_, isRegister := n.m.Register(o.Word)
		if !isRegister && n.t.Enums[o.Word] == nil && n.t.Operands[o.Word] == nil && !n.isConstraint(o.Word) {
			n.report(n.unknownOperand(o))
		}
	}
	n.meanings(slices.Concat(in.Does, in.Sets))
	n.open = in.Faulty
	n.conditions(nil, in.Where...)
}

func (n *names) meanings(list []model.Meaning) {
	for _, m := range list {
		n.generic(m.Is, true)
	}
}

func (n *names) isConstraint(word string) bool {
	return kinds[word] != 0 || slices.Contains(vectorConstraints, word) || n.t.Immediates[word] != nil || n.fragments[word] != nil || n.parseType(word) != 0 || n.m.Class(word) != 0 || n.m.Bank(word) != 0
}

// generic looks up the names in a pattern of generic operations.
func (n *names) generic(p *model.Pattern, binds bool) {
	switch {
	case p.Kind == model.Operation && (p.Bare || n.fragments[p.Word] == nil) && (p.Word != "splat" || !binds):
		if err := diag.Catch(func() { n.opcodes(p) }); err != nil {
			n.report(err)
		}
	case p.Kind != model.Named:
	case !binds:
		n.use(p)
	default:
		if n.bound = append(n.bound, p.Name); p.Word != "" && !n.isConstraint(p.Word) {
			n.report(n.unknownConstraint(p))
		}
	}
	for _, a := range p.Args {
		n.generic(a, binds)
	}
	for _, r := range p.Results {
		n.generic(r, true)
	}
}

func (n *names) emitted(p *model.Pattern) {
	switch w := p.Word; {
	case p.Kind == model.Named:
		n.use(p)
	case p.Kind == model.Word:
		n.lost = n.lost || n.t.Faults.Lost(w)
	case p.Kind == model.Operation && builtins[w] == nil && n.instrs[w] == nil && n.t.Maps[w] == nil && n.fragments[w] == nil && n.genericOpcode(w) == 0:
		n.report(n.unknownInstr(p))
	}
	for _, a := range p.Args {
		n.emitted(a)
	}
	for _, r := range p.Results {
		n.bound = append(n.bound, r.Name)
	}
}

func (n *names) use(p *model.Pattern) {
	if !n.open && !slices.Contains(n.bound, p.Name) {
		n.report(notBound(p, n.bound))
	}
}

func (n *names) conditions(lets map[string]*predicates.Source, list ...*predicates.Source) {
	env := predicates.Env{Vars: map[string]predicates.Var{"root": {}}, Lets: lets, Conditions: n.t.Conditions}
	for _, name := range n.bound {
		env.Vars[name] = predicates.Var{}
	}
	for _, src := range list {
		for _, err := range env.Unknown(src) {
			if err.Missing != "" || !n.open {
				n.report(err)
			}
		}
	}
}
