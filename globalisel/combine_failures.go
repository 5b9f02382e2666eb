package globalisel

import "github.com/tblgen/tblgen/globalisel/mir"

// Most instructions that several combines may match are like "a load is 0", and none does. Those are remembered, so that the
// next of the kind is not tried. The outcome must not depend on what is remembered, so a likeness has all that a combine can ask.

// likeness describes an instruction with one result and one or two operands, beside a predicate. Each of those is either a value
// that no combine can see into, or the one constant.
type likeness struct {
	head         uint64 // the opcode, the predicate and the flags
	constant     int64
	result, x, y uint64 // see traitsOf
}

// failures holds likenesses, each in the one place that its hash gives.
type failures struct {
	features mir.FeatureSet // under which they have failed
	places   [512]likeness
}

// likenessOf fills in that of an instruction and returns its place, or nil if the instruction has none.
func (o *Optimizer) likenessOf(in *mir.Instr, k *likeness) *likeness {
	f := o.f
	ops := f.Operands[in.First:][:in.NumOps]
	if in.NumDefs != 1 || in.NumMems != 0 || len(ops) < 2 {
		return nil
	}
	k.head, k.constant, k.result, k.y = uint64(in.Op)|uint64(in.Flags)<<32, 0, o.traitsOf(&ops[0], in), 0
	if ops = ops[1:]; ops[0].Kind == mir.KindIntPred && len(ops) > 1 {
		k.head, ops = k.head|uint64(uint8(ops[0].Imm))<<16, ops[1:]
	}
	if k.x = o.traitsOf(&ops[0], in); len(ops) > 2 || k.result == 0 || k.x == 0 || !o.isOpaque(ops[0].Reg()) {
		return nil
	}
	if len(ops) == 2 {
		if k.y = o.traitsOf(&ops[1], in); k.y == 0 || ops[0].Index == ops[1].Index {
			return nil
		}
		if def := &f.Instrs[f.Regs[ops[1].Index].Def]; def.Op == mir.GConstant && f.Operands[def.First+1].Kind == mir.KindConst {
			k.constant = f.Operands[def.First+1].Imm
		} else if !o.isOpaque(ops[1].Reg()) {
			return nil
		}
	}
	const mix = 0x9E3779B97F4A7C15
	return &o.failures.places[((k.head+k.result<<7+uint64(k.constant)<<24)*mix+k.x+k.y<<5)*mix>>55]
}

// traitsOf packs what a combine can ask of a scalar register: its type, its opcode, whether it has one use or none, and whether it
// is defined in the block of the root. It is 0 for any other operand.
func (o *Optimizer) traitsOf(operand *mir.Operand, root *mir.Instr) uint64 {
	r := &o.f.Regs[operand.Reg()]
	def := &o.f.Instrs[r.Def]
	if r.Type == 0 || r.Type >= 1<<32 || r.Type.IsVector() || operand.Sub != 0 {
		return 0
	}
	traits := uint64(r.Type) | uint64(def.Op)<<32 | uint64(min(r.Uses, 2))<<48
	if def.Block == root.Block {
		traits |= 1 << 50
	}
	return traits
}

// isOpaque reports whether no bit of a register is known, and no pattern fits what defines it. The automaton does not look into
// fragments, but those cannot match these opcodes here.
func (o *Optimizer) isOpaque(r mir.Reg) bool {
	for _, set := range o.sets {
		if set.classes[r] != 0 {
			return false
		}
	}
	op := o.definer(r)
	return op == mir.GLoad || op == mir.GPhi || op == mir.GCall || op == mir.GArguments
}

// visitUnlessFailed is visit for an instruction that several combines may match.
func (o *Optimizer) visitUnlessFailed(id mir.InstrID) bool {
	var k likeness
	place := o.likenessOf(&o.f.Instrs[id], &k)
	if place != nil && *place == k {
		return false
	}
	// A combine that matches and is then passed over has not failed: that depends on the constants at hand, and clears Killed.
	o.root = 0
	rewritten := o.visit(id)
	if place != nil && o.root == 0 && o.showsAllOperands(id) {
		*place = k
	}
	return rewritten
}

// showsAllOperands reports whether the automaton looks at each operand of an instruction, without which isOpaque cannot tell.
func (o *Optimizer) showsAllOperands(id mir.InstrID) bool {
	sig := o.f.Machine.Signature(o.f.Instrs[id].Op)
	return sig.Repeat == 0 && !sig.MoreResults
}
