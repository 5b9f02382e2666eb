package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/reuse"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// rewriter is the state of replacing one instruction.
type rewriter struct {
	root     mir.InstrID
	rule     *table.Rule // or nil when folding
	firstNew mir.InstrID

	stack   []mir.Operand
	temps   []mir.Reg
	results []mir.Reg // what takes the place of each of the root's, or 0
	orphans []mir.InstrID
	in, out []arith.Value

	constants map[constant]mir.Reg // those of the entry block, which every other block can use
}

type constant struct {
	mir.Type
	value int64
}

func (o *Optimizer) findConstants() {
	f := o.f
	if clear(o.constants); o.constants == nil {
		o.constants = map[constant]mir.Reg{}
	}
	// What comes after a call is not defined in its landing pad.
	for id := f.Blocks[f.Entry].First; id != 0 && o.props.Of(f.Instrs[id].Op)&mir.HasEffects == 0; id = f.Instrs[id].Next {
		if ops := f.Ops(id); f.Instrs[id].Op == mir.GConstant && ops[1].Kind == mir.KindConst && !f.Pinned(ops[0].Reg()) {
			o.constants[constant{f.Regs[ops[0].Index].Type, ops[1].Imm}] = ops[0].Reg()
		}
	}
}

func (o *Optimizer) open(root mir.InstrID, rule *table.Rule) {
	if !o.listed {
		o.listAllUses()
	}
	o.root, o.rule, o.firstNew = root, rule, mir.InstrID(len(o.f.Instrs))
	o.stack, o.temps, o.results = o.stack[:0], o.temps[:0], reuse.Zeroed(o.results, int(o.f.Instrs[root].NumDefs))
}

// rewrite runs the actions of a combine. It reports false, with nothing changed, if they would give the root again.
func (o *Optimizer) rewrite(set *ruleSet, pc uint32, rule *table.Rule) bool {
	o.open(set.match.Slots[0].Instr, rule)
	for code := set.code; ; {
		w, top := code[pc], len(o.stack)-1
		switch a := uint32(uint8(w >> 8)); bytecode.Op(w) {
		case bytecode.PushTemp:
			o.stack, pc = append(o.stack, o.temps[a].Use()), pc+1
		case bytecode.Literal:
			if t := set.typeAt(pc + 1); a == 1 {
				o.stack[top] = constantVector(t, shuffle.ListAt(&set.match, o.stack[top].Imm), o.value).Use()
			} else {
				o.stack[top] = o.literal(t, o.stack[top]).Use()
			}
			pc += 3
		case bytecode.Replace:
			o.results[a], o.stack, pc = o.stack[top].Reg(), o.stack[:top], pc+1
		case bytecode.Build:
			op, flags, rest := mir.Opcode(w>>16), mir.Flags(code[pc+2]), len(o.stack)-int(code[pc+1])
			operands, t := o.stack[rest:], set.typeAt(pc+3)
			if fit(o.f, op, t.Elem(), operands); t.IsVector() && (op == mir.GConstant || op == mir.GFconstant) {
				o.temps, o.stack, pc = append(o.temps, o.literal(t, operands[0])), o.stack[:rest], pc+5
				continue
			}
			if t == o.f.Regs[o.f.Ops(o.root)[0].Reg()].Type && set.onlyReplaces(pc+3+2*a) {
				if o.repeats(op, operands, 0) && int(o.firstNew) == len(o.f.Instrs) {
					return false
				} else if o.props.Of(op)&mir.Commutative != 0 && o.repeats(op, operands, 1) {
					flags = o.f.Instrs[o.root].Flags
				}
			}
			for i := range a {
				o.temps = append(o.temps, o.newReg(set.typeAt(pc+3+2*i)))
			}
			o.build(op, flags, o.temps[len(o.temps)-int(a):], operands...)
			o.stack, pc = o.stack[:rest], pc+3+2*a
		case bytecode.Done:
			if int(o.firstNew) == len(o.f.Instrs) && o.changesSpace() {
				return false
			}
			o.replace()
			return true
		default:
			var v mir.Operand
			v, pc = set.pushed(pc)
			o.stack = append(o.stack, v)
		}
	}
}

// changesSpace reports whether a pointer would take the place of one into another address space.
func (o *Optimizer) changesSpace() bool {
	for i, r := range o.results {
		if from, to := o.f.Regs[r].Type, o.f.Regs[o.f.Ops(o.root)[i].Reg()].Type; from != to && from.IsPointer() && to.IsPointer() {
			return true
		}
	}
	return false
}

// onlyReplaces reports whether the actions from pc on build nothing more.
func (set *ruleSet) onlyReplaces(pc uint32) bool {
	for bytecode.Op(set.code[pc]) == bytecode.PushTemp || bytecode.Op(set.code[pc]) == bytecode.Replace {
		pc++
	}
	return bytecode.Op(set.code[pc]) == bytecode.Done
}

// repeats reports whether an instruction is the root over again, with the first two operands swapped if swap is 1.
func (o *Optimizer) repeats(op mir.Opcode, operands []mir.Operand, swap int) bool {
	old := o.f.Ops(o.root)[o.f.Instrs[o.root].NumDefs:]
	if op != o.f.Instrs[o.root].Op || len(old) != len(operands) {
		return false
	}
	for i := range operands {
		j := i
		if i < 2 {
			j ^= swap
		}
		if !sameValue(o.f, &operands[i], &old[j]) {
			return false
		}
	}
	return true
}

// fit gives each number among the operands of an opcode the kind that its place has.
func fit(f *mir.Function, op mir.Opcode, result mir.Type, operands []mir.Operand) {
	for i := range operands {
		v := &operands[i]
		if v.Kind != mir.KindImm && v.Kind != mir.KindConst {
			continue
		}
		switch p, _ := f.Machine.Signature(op).Param(i); p.Kind {
		case mir.KindConst:
			*v = mir.Const(result.Bits(), v.Imm)
		case mir.KindFloat:
			_, *v = arith.Constant(f, result, arith.Value{Lo: uint64(v.Imm) << (64 - result.Bits()) >> (64 - result.Bits())}, true)
		default:
			*v = mir.Operand{Kind: p.Kind, Imm: v.Imm}
		}
	}
}

func (o *Optimizer) newReg(t mir.Type) mir.Reg {
	o.firstUse = append(o.firstUse, 0)
	for _, set := range o.sets {
		set.classes = append(set.classes, 0)
	}
	return o.f.NewReg(t, 0, 0)
}

// build adds an instruction before the root.
func (o *Optimizer) build(op mir.Opcode, flags mir.Flags, results []mir.Reg, operands ...mir.Operand) {
	f, root := o.f, &o.f.Instrs[o.root]
	in := mir.Instr{Op: op, NumDefs: uint16(len(results)), Flags: flags, First: uint32(len(f.Operands)), Pos: root.Pos, Trailer: root.Trailer}
	for _, r := range results {
		f.Operands = append(f.Operands, r.Def())
	}
	f.Operands = append(f.Operands, operands...)
	id := f.Insert(&in, root.Block, o.root)
	o.lineages = append(o.lineages, lineage{o.rule, o.root, o.lineageOf(o.root).depth + 1})
	o.marks = append(o.marks, idle)
	o.listUses(id)
}

func (o *Optimizer) value(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
	r := [1]mir.Reg{o.newReg(t)}
	o.build(op, 0, r[:], operands...)
	return r[0]
}

// literal returns a register that holds a constant, in every lane if it is a vector.
func (o *Optimizer) literal(t mir.Type, v mir.Operand) mir.Reg {
	switch {
	case t.IsVector():
		return o.value(mir.GBuildVector, t, slices.Repeat([]mir.Operand{o.literal(t.Elem(), v).Use()}, t.Lanes())...)
	case v.Kind == mir.KindFloat:
		return o.value(mir.GFconstant, t, v)
	case v.Kind != mir.KindWideConst:
		v = mir.Const(t.Bits(), v.Imm)
		if r := o.constants[constant{t, v.Imm}]; r != 0 && o.f.Instrs[o.f.Regs[r].Def].Op == mir.GConstant && o.f.Instrs[o.root].Block != o.f.Entry {
			return r
		}
	}
	return o.value(mir.GConstant, t, v)
}

// hasConstantOperands reports whether a generic instruction with results reads registers, and constants define them all.
func (o *Optimizer) hasConstantOperands(in *mir.Instr) (some bool) {
	f := o.f
	if o.props.Of(in.Op)&(mir.IsGeneric|mir.IsPhi|mir.MayLoad|mir.MayStore) != mir.IsGeneric || in.NumDefs == 0 {
		return false
	}
	for i := in.First + uint32(in.NumDefs); i < in.First+in.NumOps; i++ {
		if r := f.Operands[i].Reg(); r != 0 {
			if op := f.Instrs[f.Regs[r].Def].Op; op != mir.GConstant && op != mir.GFconstant {
				return false
			}
			some = true
		}
	}
	return some
}

// foldConstants replaces an instruction whose operands are all constants by its results, if it can.
func (o *Optimizer) foldConstants(id mir.InstrID) bool {
	f, in := o.f, &o.f.Instrs[id]
	if !o.hasConstantOperands(in) {
		return false
	}
	operands, isFloat := f.Ops(id)[in.NumDefs:], arith.GivesFloat(in.Op)
	o.in, o.out = reuse.Zeroed(o.in, len(operands)), reuse.Zeroed(o.out, int(in.NumDefs))
	for i := range operands {
		if r := operands[i].Reg(); r != 0 && arith.Eval(f, f.Regs[r].Def, 0, o.in[i:i+1], o.in[i:i+1]) != arith.OK {
			return false
		}
	}
	if !arith.Fold(f, id, o.in, o.out) {
		return false
	}
	o.open(id, nil)
	for i, v := range o.out {
		t := f.Regs[f.Ops(id)[i].Index].Type
		_, number := arith.Constant(f, t, v, isFloat)
		o.results[i] = o.literal(t, number)
	}
	o.replace()
	return true
}

// cast returns the opcode that gives a value another type of its width.
func cast(from, to mir.Type) mir.Opcode {
	switch {
	case from == to:
		return mir.Copy
	case from.IsPointer():
		return mir.GPtrtoint
	case to.IsPointer():
		return mir.GInttoptr
	}
	return mir.GBitcast
}

// replace puts the results in the place of the root's, removes what is then unused, and queues what has changed.
func (o *Optimizer) replace() {
	f := o.f
	isLast := func(i int) bool { // nothing else needs this new register, so its definition can define the old one
		r := &f.Regs[o.results[i]]
		return r.Def >= o.firstNew && r.Uses == 0 && slices.Index(o.results, o.results[i]) == i && !slices.Contains(o.results[i+1:], o.results[i])
	}
	for i, r := range o.results {
		old := f.Ops(o.root)[i].Reg()
		if from, to := f.Regs[r].Type, f.Regs[old].Type; r != 0 && (from != to || f.Pinned(old) && !isLast(i)) {
			if from != to && from.IsPointer() && to.IsPointer() { // a cast between address spaces need not keep the bits
				r, from = o.value(mir.GPtrtoint, mir.Scalar(from.Bits()), r.Use()), mir.Scalar(from.Bits())
			}
			o.results[i] = o.value(cast(from, to), to, r.Use())
		}
	}
	o.orphans = o.remove(o.root, o.orphans[:0])
	for i, r := range o.results {
		if old := f.Ops(o.root)[i].Reg(); r != 0 && isLast(i) {
			def := f.Regs[r].Def
			f.SetReg(def, slices.Index(f.Ops(def), r.Def()), old)
			o.results[i] = old
			for _, set := range o.sets { // a set may have no transition for its new opcode
				set.classes[old] = 0
			}
		}
	}
	for id := o.firstNew; int(id) < len(f.Instrs); id++ {
		o.classify(&f.Instrs[id])
	}
	for i, r := range o.results {
		if old := f.Ops(o.root)[i].Reg(); r == old {
			o.eachUse(old, o.touch)
		} else if r != 0 {
			o.moveUses(old, r)
		}
	}
	for id := mir.InstrID(len(f.Instrs)) - 1; id >= o.firstNew; id-- {
		o.queue(id)
	}
	for len(o.orphans) > 0 {
		id := o.orphans[len(o.orphans)-1]
		if o.orphans = o.orphans[:len(o.orphans)-1]; o.isUnused(id) {
			o.orphans = o.remove(id, o.orphans)
		}
	}
}

// remove removes an instruction, and queues each that is then the only user of a value.
func (o *Optimizer) remove(id mir.InstrID, orphans []mir.InstrID) []mir.InstrID {
	orphans = o.f.Remove(id, orphans)
	for _, op := range o.f.Ops(id) {
		if op.Kind == mir.KindReg && op.Flags&mir.Def == 0 && o.f.Regs[op.Index].Uses == 1 {
			o.eachUse(op.Reg(), o.queue)
		}
	}
	return orphans
}

// isUnused reports whether an instruction can be removed.
func (o *Optimizer) isUnused(id mir.InstrID) bool {
	f, in := o.f, &o.f.Instrs[id]
	props := o.props.Of(in.Op)
	if in.Block == 0 || props&mir.IsGeneric == 0 && in.Op != mir.Copy || props&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0 ||
		props&mir.MayLoad != 0 && (in.NumMems != 1 || !f.Mems[in.Mem].IsSimple()) {
		return false
	}
	return !slices.ContainsFunc(f.Ops(id)[:in.NumDefs], func(op mir.Operand) bool { return op.Kind != mir.KindReg || f.Regs[op.Index].Uses != 0 })
}
