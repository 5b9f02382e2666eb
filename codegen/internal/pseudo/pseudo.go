// Package pseudo replaces each pseudo-instruction by the expansion that its description gives, once registers are
// allocated. Labels and branches split blocks, which then fall through to one another.
package pseudo

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Expand leaves f with no instruction that has an expansion.
func Expand(f *mir.Function) error {
	for b := f.Entry; b != 0; {
		next := f.Blocks[b].Next
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if expansionOf(f, f.Instrs[id].Op) != nil {
				e := expander{f: f, props: f.Machine.Props(), block: b}
				if err := e.rebuild(id); err != nil {
					return err
				}
				break
			}
		}
		b = next
	}
	return nil
}

func expansionOf(f *mir.Function, op mir.Opcode) []mir.Step {
	if d := f.Machine.Desc(op); d != nil {
		return d.Expansion
	}
	return nil
}

type expander struct {
	f      *mir.Function
	props  mir.PropTable
	block  mir.BlockID // which grows at its end
	pseudo mir.InstrID
}

// rebuild cuts a block before an instruction, and appends the rest again. No instruction moves twice, however many
// expansions split the block.
func (e *expander) rebuild(id mir.InstrID) error {
	f, first, fresh := e.f, e.block, mir.BlockID(len(e.f.Blocks))
	e.link(f.Instrs[id].Prev, 0)
	for id != 0 {
		in := f.Instrs[id]
		if steps := expansionOf(f, in.Op); steps != nil {
			e.pseudo, f.Instrs[id].Block = id, 0
			if err := e.expand(in.Op, steps, f.Ops(id)); err != nil {
				return err
			}
		} else {
			e.makeRoom(in.Op, f.Ops(id))
			e.link(f.Blocks[e.block].Last, id)
		}
		id = in.Next
	}
	if e.block != first {
		e.connect(first, fresh)
	}
	return nil
}

// link ends the block with prev and then id, of which either may be 0.
func (e *expander) link(prev, id mir.InstrID) {
	f, b := e.f, &e.f.Blocks[e.block]
	if b.Last = prev; prev == 0 {
		b.First = id
	} else {
		f.Instrs[prev].Next = id
	}
	if id != 0 {
		in := &f.Instrs[id]
		b.Last, in.Block, in.Prev, in.Next = id, e.block, prev, 0
	}
}

// makeRoom starts a new block if this one ends in a terminator, which only a branch to a block can follow.
func (e *expander) makeRoom(op mir.Opcode, operands []mir.Operand) {
	ends := func(op mir.Opcode) bool { return e.props.Of(op)&mir.Terminator != 0 }
	if last := e.f.Blocks[e.block].Last; last != 0 && ends(e.f.Instrs[last].Op) &&
		(!ends(op) || !slices.ContainsFunc(operands, func(o mir.Operand) bool { return o.Kind == mir.KindBlock })) {
		e.block = e.f.NewBlock(e.block)
	}
}

// expand appends what an instruction with the given operands becomes.
func (e *expander) expand(op mir.Opcode, steps []mir.Step, operands []mir.Operand) error {
	f := e.f
	start := slices.IndexFunc(steps, func(s mir.Step) bool {
		return s.Kind == mir.StepCase && (s.Operands == nil || operands[s.Operands[0].Value].Imm == s.Operands[1].Value)
	})
	if start < 0 {
		return f.Errorf(e.pseudo, "%s has no expansion for the value %d", f.OpName(op), operands[steps[0].Operands[0].Value].Imm)
	}
	labels := mir.BlockID(len(f.Blocks))
	for after, n := e.block, steps[start].Labels; n > 0; n-- {
		after = f.NewBlock(after)
	}
	label := labels
	for i := start + 1; i < len(steps) && steps[i].Kind != mir.StepCase; i++ {
		s := &steps[i]
		if s.Kind == mir.StepLabel {
			e.block = label
			label++
			continue
		}
		first := len(f.Operands)
		e.appendOperands(s, operands, labels)
		made := f.Operands[first:]
		if inner := expansionOf(f, s.Op); inner != nil {
			if err := e.expand(s.Op, inner, made); err != nil {
				return err
			}
		} else if s.Op != mir.Copy || made[0].Index != made[1].Index {
			e.add(s, first)
		}
	}
	return nil
}

func (e *expander) appendOperands(s *mir.Step, operands []mir.Operand, labels mir.BlockID) {
	f := e.f
	for _, from := range s.Operands {
		var o mir.Operand
		switch from.Kind {
		case mir.KindImm:
			o = mir.Imm(from.Value)
		case mir.KindBlock:
			o = (labels + mir.BlockID(from.Value)).Operand()
		case mir.KindPhys:
			o = mir.PhysReg(from.Value).Operand(from.Flags)
		default:
			// A register loses its flags: a later step may read what the pseudo-instruction killed.
			if o = operands[from.Value]; from.Sub != 0 {
				o = f.Machine.Sub(mir.PhysReg(o.Index), from.Sub).Operand(from.Flags)
			} else if o.Kind == mir.KindPhys {
				o = mir.PhysReg(o.Index).Operand(from.Flags)
			}
		}
		f.Operands = append(f.Operands, o)
	}
	if s.Passes {
		for _, o := range operands {
			if o.Flags&mir.Implicit != 0 || o.Kind == mir.KindClobbers {
				f.Operands = append(f.Operands, o)
			}
		}
	}
}

func (e *expander) add(s *mir.Step, first int) {
	e.makeRoom(s.Op, e.f.Operands[first:])
	pseudo := &e.f.Instrs[e.pseudo]
	in := mir.Instr{Op: s.Op, NumDefs: uint16(s.Results), First: uint32(first), Pos: pseudo.Pos}
	if e.props.Of(s.Op)&(mir.MayLoad|mir.MayStore) != 0 {
		in.Mem, in.NumMems = pseudo.Mem, pseudo.NumMems
	}
	e.f.Insert(&in, e.block, 0)
}

// connect sets the successors of the blocks, from first to e.block, that were one. Those from fresh on are new.
func (e *expander) connect(first, fresh mir.BlockID) {
	f, last := e.f, e.block
	old := f.Blocks[first]
	exits := f.Successors(first)
	var taken []mir.BlockID // the exits that a block before the last has
	for b := first; ; b = f.Blocks[b].Next {
		f.InferSuccessors(b)
		blk, succs := &f.Blocks[b], f.Successors(b)
		kept := succs[:0]
		for _, s := range succs {
			if !slices.Contains(kept, s) && (s >= fresh || slices.Contains(exits, s)) { // a call may never return
				kept = append(kept, s)
			}
		}
		f.Succs = f.Succs[:int(blk.Succ)+len(kept)]
		blk.NumSuccs, blk.Cold, blk.Likely = uint32(len(kept)), old.Cold, 0
		if slices.Contains(kept, old.Likely) {
			blk.Likely = old.Likely
		}
		if b != last {
			for _, s := range kept {
				if s < fresh {
					taken = append(taken, s)
				}
			}
			continue
		}
		for _, s := range exits { // no instruction shows where an indirect jump goes
			if !slices.Contains(kept, s) && !slices.Contains(taken, s) {
				f.Succs = append(f.Succs, s)
				blk.NumSuccs++
			}
		}
		return
	}
}
