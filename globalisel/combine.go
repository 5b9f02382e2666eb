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

// combiner is the worklist of Combine. Between rewrites, the class of every register that the sweep has reached is what the
// automaton would give it afresh.
type combiner struct {
	order mir.Order
	marks []mark // by instruction
	work  []mir.InstrID
	useLists
	failures failures

	lineages []lineage // of the instructions that rewrites have added, which follow the function's own
	rewrites int
}

type mark uint8

const (
	unreached mark = iota
	idle
	queued
)

type lineage struct {
	rule   *table.Rule // that made it, in the place of parent
	parent mir.InstrID
	depth  int32 // how many parents it has
}

func (o *Optimizer) lineageOf(id mir.InstrID) lineage {
	if i := int(id) - (len(o.marks) - len(o.lineages)); i >= 0 {
		return o.lineages[i]
	}
	return lineage{}
}

// size is what the limits on rewrites follow from.
func (o *Optimizer) size() int { return len(o.marks) - len(o.lineages) + spare }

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
	o.marks, o.lineages, o.work, o.rewrites, o.listed = reuse.Zeroed(o.marks, len(f.Instrs)), o.lineages[:0], o.work[:0], 0, false
	for _, set := range o.sets {
		set.classes = reuse.Zeroed(set.classes, len(f.Regs))
	}
	if o.failures.features != f.Features {
		o.failures = failures{features: f.Features}
	}
	o.findConstants()
	// A rewrite queues what it touches. It can also let a condition hold further off, so the last sweep is one
	// that changes nothing.
	var err error
	for before := -1; err == nil && before != o.rewrites && (before < 0 || !o.Quick); {
		before = o.rewrites
		err = o.sweep()
	}
	if o.rewrites > 0 {
		f.DropDebugUses()
	}
	return err
}

// sweep visits each instruction after those that define its operands. It leaves out the unreachable blocks, in which a value
// can depend on itself.
func (o *Optimizer) sweep() error {
	f := o.f
	for _, b := range o.order.Blocks[:o.order.Reachable] {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			in := &f.Instrs[id]
			if o.marks[id] = idle; in.Block == 0 || len(o.transitionsOf(in.Op)) == 0 && isInert[min(in.Op, mir.FirstTarget)] {
				continue
			}
			switch _, entries := o.classify(in); {
			case entries > 1 && o.visitUnlessFailed(id):
			case (entries == 1 || entries == 0 && in.Op != mir.GConstant && o.mayFold(in)) && o.visit(id):
			default:
				continue
			}
			if err := o.followUp(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// isInert has the common opcodes that nothing but a combine can change.
var isInert = [mir.FirstTarget + 1]bool{mir.GLoad: true, mir.GStore: true, mir.GPhi: true, mir.GCall: true, mir.GBr: true, mir.GBrcond: true}

// mayFold reports false if neither foldConstants nor foldShuffles would change an instruction.
func (o *Optimizer) mayFold(in *mir.Instr) bool {
	return in.NumDefs != 0 && (o.f.Regs[o.f.Operands[in.First].Reg()].Type.IsVector() || o.hasConstantOperands(in))
}

// followUp visits all that the rewrite of an instruction has queued, and all that those rewrites queue.
func (o *Optimizer) followUp(id mir.InstrID) error {
	for rewritten := true; ; {
		if rewritten {
			if o.rewrites++; int(o.lineageOf(id).depth) > o.size() || o.rewrites > rewritesEach*o.size() {
				return o.endless(id)
			}
		}
		if len(o.work) == 0 {
			return nil
		}
		id = o.work[len(o.work)-1]
		o.work, o.marks[id] = o.work[:len(o.work)-1], idle
		rewritten = o.f.Instrs[id].Block != 0 && o.visit(id)
	}
}

func (o *Optimizer) queue(id mir.InstrID) {
	if o.marks[id] == idle {
		o.marks[id], o.work = queued, append(o.work, id)
	}
}

// visit rewrites an instruction by the first combine that applies, and reports whether one did.
func (o *Optimizer) visit(id mir.InstrID) bool {
	if o.FoldConstants && o.foldConstants(id) {
		return true
	}
	in := &o.f.Instrs[id]
	all := o.transitionsOf(in.Op)
	for i := range all {
		set := all[i].set
		entries := set.table.States[all[i].follow(o.f.Operands[in.First:])].Entries
		if len(entries) == 0 {
			continue
		} else if !o.replaceable(id) {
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

// touch queues an instruction whose operand has changed, and follows changes of class upwards. They end within the depth of
// the deepest pattern.
func (o *Optimizer) touch(id mir.InstrID) {
	if o.queue(id); o.marks[id] == unreached {
		return
	}
	if changed, _ := o.classify(&o.f.Instrs[id]); changed {
		for _, op := range o.f.Ops(id)[:o.f.Instrs[id].NumDefs] {
			o.eachUse(op.Reg(), o.touch)
		}
	}
}

// endless names the rules that made the last instructions in a line of rewrites.
func (o *Optimizer) endless(id mir.InstrID) error {
	const recent = 100
	var names, places []string
	for at, n := o.lineageOf(mir.InstrID(len(o.marks)-1)), 0; at.parent != 0 && n < recent; at, n = o.lineageOf(at.parent), n+1 {
		if r := at.rule; r != nil && !slices.Contains(names, r.Name) {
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
		fmt.Sprintf("this function may take %d rewrites of one instruction, and %d in all", o.size(), rewritesEach*o.size()),
	}
	return err
}
