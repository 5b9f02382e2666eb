package globalisel

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// result is a result of the instruction being emitted that must be copied on afterwards.
type result struct {
	to   mir.Reg
	from mir.Operand
}

// builtin stands for the description of COPY, PHI and their like, whose operands the table constrains.
var builtin mir.InstrDesc

// plan is what emit needs of an instruction's description, in the form that is quickest to follow.
type plan struct {
	desc           *mir.InstrDesc
	classes, wraps uint64 // the operands that have a class, and the immediates of under 64 bits
	fixed          bool   // it has a fixed operand or a register mask
	result         mir.OperandFlags
}

func (s *Selector) planOf(op mir.Opcode) *plan {
	if s.plans == nil {
		s.plans = make([]*plan, len(s.props))
	}
	if s.plans[op] != nil {
		return s.plans[op]
	}
	p := &plan{desc: cmp.Or(s.mach.Desc(op), &builtin)}
	p.fixed, p.result = p.desc.Preserves != "", mir.Def
	if p.desc.Props&mir.WritesEarly != 0 {
		p.result |= mir.EarlyClobber
	}
	for i, od := range p.desc.Ins {
		switch {
		case od.Fixed != 0:
			p.fixed = true
		case od.Class != 0:
			p.classes |= 1 << i
		}
		if od.Bits%64 != 0 {
			p.wraps |= 1 << i
		}
	}
	s.plans[op] = p
	return p
}

// emit pops an instruction's operands and adds it before the root, with the copies that its classes and
// fixed registers need. Each of dests says where one result goes.
func (s *Selector) emit(op mir.Opcode, count uint32, dests []uint32, temps uint8) {
	plan := s.planOf(op)
	f, d, fixed := s.f, plan.desc, plan.fixed
	base := 0
	if count != bytecode.AllOperands {
		base = len(s.stack) - int(count)
	}
	s.prepareOperands(plan, s.stack[base:])

	root := &f.Instrs[s.root]
	var in mir.Instr
	in.Op, in.Flags, in.First, in.Pos, in.Trailer = op, d.Flags, uint32(len(f.Operands)), root.Pos, root.Trailer
	in.Mem, in.NumMems = s.mem, s.numMems
	block, end := root.Block, len(s.stack)
	s.mem, s.numMems = 0, 0
	for i, dest := range dests {
		if d == &builtin || i < len(d.Outs) && d.Outs[i].Fixed == 0 {
			r := s.define(dest, temps)
			add(f, mir.KindReg, plan.result, uint32(r))
			in.NumDefs++
		} else {
			fixed = true
		}
	}
	if !fixed {
		f.Operands = append(f.Operands, s.stack[base:end]...)
		for _, r := range d.Defs {
			add(f, mir.KindPhys, mir.Implicit|mir.Def|mir.Dead, uint32(r))
		}
	} else {
		s.fixedOperands(d, base, end, dests, temps)
	}
	for _, r := range d.Uses {
		add(f, mir.KindPhys, mir.Implicit, uint32(r))
	}
	f.Insert(&in, block, s.root)
	if len(s.stack) > end { // the first result, as an operand of what comes next
		s.stack[base], base = s.stack[end], base+1
	}
	s.stack = s.stack[:base]
	for _, r := range s.results {
		s.insert(s.root, s.root, mir.Copy, r.to.Def(), r.from)
	}
	s.results = s.results[:0]
}

// prepareOperands puts each operand where the instruction wants it.
func (s *Selector) prepareOperands(plan *plan, args []mir.Operand) {
	f, d, fixed := s.f, plan.desc, plan.fixed
	for set := plan.classes; set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set)
		if o, class := &args[i], d.Ins[i].Class; f.Regs[o.Reg()].Class != class {
			s.constrain(o, class)
		}
	}
	for set := plan.wraps; set != 0; set &= set - 1 {
		if i := bits.TrailingZeros64(set); args[i].Kind == mir.KindImm {
			args[i].Imm = mir.SignExtend(args[i].Imm, int(d.Ins[i].Bits))
		}
	}
	for i := 0; fixed && i < len(d.Ins); i++ {
		switch o, od := &args[i], &d.Ins[i]; {
		case od.Fixed == 0:
		case o.Kind == mir.KindReg:
			s.constrain(o, od.Class)
			s.insert(s.root, s.root, mir.Copy, od.Fixed.Operand(mir.Def), *o)
		case o.Imm != 0: // flags, which know the operand that defined them
			f.Operands[o.Imm].Flags &^= mir.Dead
		}
	}
}

// fixedOperands appends the operands of an instruction that takes or gives values in fixed registers.
func (s *Selector) fixedOperands(d *mir.InstrDesc, base, end int, dests []uint32, temps uint8) {
	f := s.f
	for i := range d.Ins {
		if d.Ins[i].Fixed == 0 {
			f.Operands = append(f.Operands, s.stack[base+i])
		}
	}
	if d.Preserves != "" {
		f.Operands = append(f.Operands, mir.Operand{Kind: mir.KindText, Index: f.AddString(d.Preserves)})
	}
	for i := range len(d.Outs) + len(d.Defs) {
		var r mir.PhysReg
		if i >= len(d.Outs) {
			r = d.Defs[i-len(d.Outs)]
		} else if r = d.Outs[i].Fixed; r == 0 {
			continue
		}
		flags := mir.Implicit | mir.Def | mir.Dead
		switch {
		case i >= len(dests) || bytecode.Dest(dests[i]) == bytecode.ToNowhere:
		case s.banksOf[r] == 0:
			s.deliver(dests[i], temps, mir.KindPhys, uint32(r), int64(len(f.Operands)))
		default:
			flags &^= mir.Dead
			at := len(s.results) // before any copy that define adds, which reads this one
			to := s.define(dests[i], temps)
			s.results = slices.Insert(s.results, at, result{to, r.Operand(0)})
		}
		add(f, mir.KindPhys, flags, uint32(r))
	}
	for i := range end - base {
		if r := d.Ins[i].Fixed; r != 0 {
			add(f, mir.KindPhys, mir.Implicit, uint32(r))
		}
	}
}

// define returns the register for a result, and sends it where dest says.
func (s *Selector) define(dest uint32, temps uint8) mir.Reg {
	f, class := s.f, mir.ClassID(dest>>16)
	if bytecode.Dest(dest) != bytecode.ToRoot {
		r := f.NewReg(0, s.mach.Classes[class].Bank, class)
		s.deliver(dest, temps, mir.KindReg, uint32(r), 0)
		return r
	}
	r := f.Operands[s.match.Slots[0].Base+uint32(uint8(dest>>8))].Reg()
	if class == 0 || f.Regs[r].Class == class || s.narrow(r, class) {
		return r
	}
	near := f.NewReg(0, s.mach.Classes[class].Bank, class)
	s.results = append(s.results, result{r, near.Use()})
	return near
}

func (s *Selector) deliver(dest uint32, temps uint8, kind mir.Kind, index uint32, imm int64) {
	switch bytecode.Dest(dest) {
	case bytecode.ToStack:
		s.push(kind, index, imm)
	case bytecode.ToTemp:
		s.temps[temps+uint8(dest>>8)] = mir.Operand{Kind: kind, Index: index, Imm: imm}
	}
}

// narrow puts a register into a class, or into what that class has in common with its own, and reports
// whether it could.
func (s *Selector) narrow(r mir.Reg, class mir.ClassID) bool {
	reg := &s.f.Regs[r]
	if reg.Class != 0 {
		class = s.mach.CommonClass(reg.Class, class)
	} else if s.mach.Classes[class].Bank != reg.Bank {
		return false
	}
	if class != 0 {
		reg.Class = class
	}
	return class != 0
}

// constrain makes o a register of the given class, by a copy if need be.
func (s *Selector) constrain(o *mir.Operand, class mir.ClassID) {
	if class != 0 && o.Kind == mir.KindReg && !s.narrow(o.Reg(), class) {
		r := s.f.NewReg(0, s.mach.Classes[class].Bank, class)
		s.insert(s.root, s.root, mir.Copy, r.Def(), *o)
		*o = r.Use()
	}
}
