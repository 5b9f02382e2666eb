// Package legalize checks the [[legalize]] records that have no emit, and whose work is therefore done by the legalizer's
// own code. It has the real legalizer apply a record once to each specimen that it takes, and decides whether the function
// after that refines the one before.
package legalize

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// Checker finds what the records of one target do. It is safe for concurrent use.
type Checker struct {
	machine *mir.Machine
	cpus    []mir.FeatureSet
	benches sync.Pool // of *bench
}

// bench has a legalizer for each CPU, since one forgets what is legal when the features change.
type bench struct {
	legalizers []trace.Legalizer
	f          mir.Function
}

// NewChecker returns a checker for a table.
func NewChecker(t *table.Table) *Checker {
	c, target := &Checker{machine: t.Machine}, globalisel.NewTarget(t)
	var none, all mir.FeatureSet
	for i := range t.Machine.Features {
		all[i/64] |= 1 << (i % 64)
	}
	add := func(features mir.FeatureSet) {
		if !slices.Contains(c.cpus, features) {
			c.cpus = append(c.cpus, features)
		}
	}
	for _, cpu := range t.Machine.CPUs {
		if features, err := t.Machine.CPU(cpu.Name); err == nil {
			add(features)
		}
	}
	add(none)
	add(all)
	c.benches.New = func() any {
		b := new(bench)
		for range c.cpus {
			b.legalizers = append(b.legalizers, trace.Steps(globalisel.NewLegalizer(target)))
		}
		return b
	}
	return c
}

// Case is a specimen before and after a record.
type Case struct {
	variant
	before, after *mir.Function
	root          mir.InstrID
	// Sampled says that the record takes this specimen only for its constant, which stands for many.
	Sampled bool
}

// Name returns that of the opcode.
func (c *Case) Name() string { return c.before.OpName(c.Op) }

// String returns the instruction as MIR, with its constant.
func (c *Case) String() string {
	text := strings.TrimSpace(string(mirtext.AppendInstr(nil, c.before, c.root)))
	var types []string
	for _, o := range c.before.Ops(c.root)[c.before.Instrs[c.root].NumDefs:] {
		if r := o.Reg(); r != 0 && c.before.Instrs[c.before.Regs[r].Def].Op == mir.GConstant {
			types = append(types, fmt.Sprintf("%s is the %s %d", c.before.RegName(r), c.before.Regs[r].Type, c.Imm))
		} else if r != 0 {
			types = append(types, fmt.Sprintf("%s is %s", c.before.RegName(r), c.before.Regs[r].Type))
		}
	}
	if len(types) == 0 {
		return text
	}
	return text + ", where " + strings.Join(types, ", ")
}

// Cases returns, the narrowest first, what a record makes of the specimens of some opcodes. A record may count on the rules and
// on earlier records to keep instructions from it, so it is held only to those that reach it on some CPU. If none does, it is held
// to all that it matches.
func (c *Checker) Cases(ctx context.Context, record uint32, opcodes []mir.Opcode) []*Case {
	b := c.benches.Get().(*bench)
	defer c.benches.Put(b)
	var reached, matched []*Case
	for _, op := range opcodes {
		for _, v := range variants(c.machine, op) {
			if ctx.Err() != nil {
				return nil
			}
			found, reaches := c.apply(b, v, record, len(reached) == 0)
			if reaches {
				reached = append(reached, found...)
			} else {
				matched = append(matched, found...)
			}
		}
	}
	if len(reached) == 0 {
		reached = matched
	}
	reached = withoutIdleFlags(reached)
	for _, k := range reached {
		k.Sampled = k.sampled
		if !k.Constant {
			continue
		}
		open := k.variant
		open.Constant, open.sampled, open.Imm, open.flags = false, false, 0, 0
		isOpen := func(other *Case) bool { return other.variant == open }
		if !slices.ContainsFunc(reached, isOpen) && !isBlock(k.Op) { // an earlier record takes it, but it can still stand for the constants
			found, _ := c.apply(b, open, record, true)
			reached = append(reached, found...)
		}
		k.Sampled = !slices.ContainsFunc(reached, isOpen)
	}
	slices.SortStableFunc(reached, func(x, y *Case) int { return x.size() - y.size() })
	return reached
}

// apply returns the different things that a record makes of a specimen on the CPUs on which that reaches it or, if there are none
// and they are wanted, on the others.
func (c *Checker) apply(b *bench, v variant, record uint32, orMatched bool) (found []*Case, reaches bool) {
	var reached, matched []int
	for i, l := range b.legalizers {
		root := v.build(&b.f, c.machine, c.cpus[i])
		if root == 0 {
			return nil, false
		}
		records, tried := l.Matching(&b.f, root)
		at := slices.Index(records, record)
		if at < 0 {
			continue
		}
		matched = append(matched, i)
		if at < tried && !slices.ContainsFunc(records[:at], func(earlier uint32) bool { return l.Apply(&b.f, root, earlier) != trace.Passed }) {
			reached = append(reached, i)
		}
	}
	if reaches = len(reached) > 0; !reaches && orMatched {
		reached = matched
	}
	for _, i := range reached {
		root := v.build(&b.f, c.machine, c.cpus[i])
		if b.legalizers[i].Apply(&b.f, root, record) != trace.Rewritten || slices.ContainsFunc(found, func(k *Case) bool { return sameCode(k.after, &b.f) }) {
			continue
		}
		after := b.f
		k := &Case{variant: v, before: new(mir.Function), after: &after, root: root}
		v.build(k.before, c.machine, c.cpus[i])
		found, b.f = append(found, k), mir.Function{}
	}
	return found, reaches
}

// sameCode reports whether two functions that come from alike specimens are the same, but for the flags of what was removed.
func sameCode(f, g *mir.Function) bool {
	return slices.EqualFunc(f.Instrs, g.Instrs, func(x, y mir.Instr) bool { return x == y || x.Block == 0 && y.Block == 0 }) &&
		slices.Equal(f.Operands, g.Operands) && slices.Equal(f.Regs, g.Regs) && slices.Equal(f.Mems, g.Mems) && slices.Equal(f.Symbols, g.Symbols)
}

// withoutIdleFlags leaves out each specimen whose flags the record neither keeps nor heeds, since those only allow it more.
func withoutIdleFlags(cases []*Case) (kept []*Case) {
	plain := map[variant][]*Case{}
	for _, k := range cases {
		v := k.variant
		if v.flags = 0; k.flags == 0 {
			plain[v] = append(plain[v], k)
		} else if slices.ContainsFunc(plain[v], func(without *Case) bool { return sameCode(without.after, k.after) }) {
			continue
		}
		kept = append(kept, k)
	}
	return kept
}
