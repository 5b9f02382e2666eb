package globalisel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/reuse"
)

// combiner is the worklist of Combine. Between rewrites, the class of every register in a reachable block is
// what the automaton would give it afresh.
type combiner struct {
	order mir.Order
	marks []mark // by instruction
	work  []mir.InstrID

	firstUse []uint32 // by register, in uses
	uses     []use

	rewrites, size int
}

// use is a link in a register's list of readers. Those of removed instructions are dropped as they are met.
type use struct {
	instr         mir.InstrID
	operand, next uint32
}

type mark struct {
	rule            *table.Rule // that made it, in the place of parent
	parent          mir.InstrID
	depth           int32 // how many parents it has
	reached, queued bool
}

// A function of n instructions can take n+spare rewrites of one instruction, and rewritesEach times that in all.
const (
	spare        = 256
	rewritesEach = 32
)

// Combine applies combines until none matches. If they would go on for ever, its error names them, and f is
// left valid and with its meaning.
//
// In a function that has been legalized it makes only changes that leave it legal, which are folds of shuffles, and
// none if the optimizer has no target.
func (o *Optimizer) Combine(f *mir.Function) error {
	if f.Legalized && !f.Mapped && !f.Selected {
		return o.combineShuffles(f)
	}
	return o.combine(f)
}

func (o *Optimizer) combine(f *mir.Function) error {
	if err := o.begin(f); err != nil {
		return err
	}
	o.order.Compute(f)
	blocks := o.order.Blocks[:o.order.Reachable] // in the others, a value can depend on itself
	o.marks, o.firstUse, o.uses = reuse.Zeroed(o.marks, len(f.Instrs)), reuse.Zeroed(o.firstUse, len(f.Regs)), append(o.uses[:0], use{})
	o.work, o.rewrites, o.size = o.work[:0], 0, len(f.Instrs)+spare
	for _, set := range o.sets {
		set.classes = reuse.Zeroed(set.classes, len(f.Regs))
	}
	for i, b := range o.order.Blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if o.listUses(id); i < len(blocks) {
				o.marks[id].reached = true
				o.classify(id)
			}
		}
	}
	o.findConstants()
	defer f.DropDebugUses()
	// A rewrite queues what it touches. It can also let a condition hold further off, so the last sweep is one
	// that changes nothing.
	for before := -1; before != o.rewrites && (before < 0 || !o.Quick); {
		before = o.rewrites
		for _, b := range slices.Backward(blocks) {
			for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
				o.queue(id)
			}
		}
		for len(o.work) > 0 {
			id := o.work[len(o.work)-1]
			o.work, o.marks[id].queued = o.work[:len(o.work)-1], false
			if f.Instrs[id].Block == 0 || !o.visit(id) {
				continue
			}
			if o.rewrites++; int(o.marks[id].depth) > o.size || o.rewrites > rewritesEach*o.size {
				return o.endless(id)
			}
		}
	}
	return nil
}

func (o *Optimizer) queue(id mir.InstrID) {
	if m := &o.marks[id]; m.reached && !m.queued {
		m.queued, o.work = true, append(o.work, id)
	}
}

// visit rewrites an instruction by the first combine that applies, and reports whether one did.
func (o *Optimizer) visit(id mir.InstrID) bool {
	if o.FoldConstants && o.foldConstants(id) {
		return true
	}
	for _, set := range o.sets {
		entries := set.state(&o.f.Instrs[id]).Entries
		if len(entries) > 0 && !o.replaceable(id) {
			return false
		}
		set.match.Begin(id)
		for _, entry := range entries {
			for accept := set.run(entry, 0); accept != 0; accept = set.run(set.code[accept+1], 0) {
				if pc, rule := o.allowed(set, accept+3), set.code[accept+2]; pc != 0 && o.rewrite(set, pc, &set.table.Combines[rule]) {
					set.combined[rule]++
					return true
				}
			}
		}
	}
	return (o.FoldConstants || o.legalized) && o.foldShuffles(id)
}

// replaceable reports false for a volatile or atomic access, and for a copy to a register that is not generic.
func (o *Optimizer) replaceable(id mir.InstrID) bool {
	f, in := o.f, &o.f.Instrs[id]
	if in.Op == mir.Copy {
		return f.Regs[f.Ops(id)[0].Reg()].Type != 0
	}
	return in.NumMems == 0 || f.Mems[in.Mem].IsSimple()
}

func (o *Optimizer) listUses(id mir.InstrID) {
	ops := o.f.Ops(id)
	for i := range ops {
		if op := &ops[i]; op.Kind == mir.KindReg && op.Flags&mir.Def == 0 {
			op.Flags &^= mir.Killed // a rewrite can add a later use
			o.uses = append(o.uses, use{id, uint32(i), o.firstUse[op.Index]})
			o.firstUse[op.Index] = uint32(len(o.uses) - 1)
		}
	}
}

// eachUse calls visit for the uses of a register. That must add none to it.
func (o *Optimizer) eachUse(r mir.Reg, visit func(use)) {
	for link := &o.firstUse[r]; *link != 0; {
		if u := &o.uses[*link]; o.f.Instrs[u.instr].Block == 0 {
			*link = u.next
		} else {
			visit(*u)
			link = &u.next
		}
	}
}

// classify gives an instruction's results their classes, and reports whether one changed.
func (o *Optimizer) classify(id mir.InstrID) (changed bool) {
	in := &o.f.Instrs[id]
	for _, set := range o.sets {
		class := set.state(in).Class
		for _, op := range o.f.Operands[in.First:][:in.NumDefs] {
			if op.Kind == mir.KindReg && set.classes[op.Index] != class {
				set.classes[op.Index], changed = class, true
			}
		}
	}
	return changed
}

// touch queues a use whose value has changed, and follows changes of class upwards. They end within the depth of
// the deepest pattern.
func (o *Optimizer) touch(u use) {
	if o.queue(u.instr); o.marks[u.instr].reached && o.classify(u.instr) {
		for _, op := range o.f.Ops(u.instr)[:o.f.Instrs[u.instr].NumDefs] {
			o.eachUse(op.Reg(), o.touch)
		}
	}
}

// endless names the rules that made the last instructions in a line of rewrites.
func (o *Optimizer) endless(id mir.InstrID) error {
	const recent = 100
	var names, places []string
	for at, n := mir.InstrID(len(o.marks)-1), 0; o.marks[at].parent != 0 && n < recent; at, n = o.marks[at].parent, n+1 {
		if r := o.marks[at].rule; r != nil && !slices.Contains(names, r.Name) {
			names, places = append(names, r.Name), append(places, r.Name+" ("+r.Source+")")
		}
	}
	slices.Sort(places)
	what := " undo each other, or grow the code without end"
	if len(places) == 1 {
		what = " matches what it emits, without end"
	}
	err := o.f.Errorf(id, "%s%s", diag.And(places, "and"), what)
	err.Notes = []string{
		"give " + strings.Join(names[:min(1, len(names))], "") + " a condition that fails once it has been applied; mind that operands match either way round where they commute",
		fmt.Sprintf("this function may take %d rewrites of one instruction, and %d in all", o.size, rewritesEach*o.size),
	}
	return err
}
