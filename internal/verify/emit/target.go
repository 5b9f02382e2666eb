package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/verify/instance"
)

// Target is what the actions of all of a program's rules share. It is safe for concurrent use.
type Target struct {
	program     *compiled.Program
	does        *does.Machine
	writesFlags map[*compiled.Fragment]bool // some alternative may
}

// NewTarget returns the Target of a program whose instructions have some meanings.
func NewTarget(p *compiled.Program, meanings *does.Machine) *Target {
	t := &Target{p, meanings, map[*compiled.Fragment]bool{}}
	for _, f := range p.Fragments {
		t.mayWriteFlags(f)
	}
	return t
}

// Options returns how the instances that Refine takes must be made, but for the prover.
func (t *Target) Options() instance.Options {
	return instance.Options{Program: t.program, Other: t.does.Other, Abstract: t.Abstract, Truth: t.yieldsTruth, Signature: t.does.Intrinsics.Takes}
}

// Abstract reports whether each alternative of a fragment is proved by itself, and not in each rule that calls it.
func (t *Target) Abstract(f *compiled.Fragment) bool { return f.Yields && t.does.Means(f.Name) }

func (t *Target) yieldsTruth(f *compiled.Fragment) bool {
	return t.Abstract(f) && t.does.IsTruth(f.Name)
}

func (t *Target) mayWriteFlags(f *compiled.Fragment) bool {
	writes, known := t.writesFlags[f]
	if known {
		return writes
	}
	m := t.program.Table.Machine
	for _, c := range f.Candidates {
		writes = writes || slices.ContainsFunc(c.Steps, func(s compiled.Step) bool { return s.Callee != nil && t.mayWriteFlags(s.Callee) })
		for code := c.Actions; len(code) > 0; code = code[length(code):] {
			if d := m.Desc(mir.Opcode(code[0] >> 16)); bytecode.Op(code[0]) == bytecode.Emit && d != nil {
				writes = writes || len(d.Defs) > 0 || slices.ContainsFunc(d.Outs, func(o mir.OperandDesc) bool { return o.Fixed != 0 })
			}
		}
	}
	t.writesFlags[f] = writes
	return writes
}

// Undeclared returns an intrinsic with effects that an instance matches and the target does not declare, or "". Whatever emit does
// could be just what that means.
func (t *Target) Undeclared(in *instance.Instance) string {
	for _, e := range in.Source.Effects {
		if t.program.Table.Machine.Opcode(e.Name) == 0 && t.does.Intrinsics[e.Name] == nil {
			return e.Name
		}
	}
	return ""
}
