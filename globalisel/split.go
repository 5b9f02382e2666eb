package globalisel

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/pow2"
)

// split rewrites the instructions that have no mapping because a value is wider than their bank, where
// the operation can be done a part at a time. Each takes its operands apart with G_UNMERGE_VALUES and
// merges its result; where the two meet, they cancel. It reports whether it changed anything.
func (s *Selector) split() bool {
	f := s.f
	added := mir.InstrID(len(f.Instrs))
	for _, id := range slices.Backward(s.unmapped) {
		in := &f.Instrs[id]
		if in.Op != mir.Copy && s.props.Of(in.Op)&mir.Splits == 0 || f.Mems[in.Mem].Ordering != mir.NotAtomic {
			continue
		}
		wide := f.Ops(id)[0].Reg()
		if in.Op == mir.GTrunc {
			wide = f.Ops(id)[1].Reg()
		}
		banks := s.homeBanks(in.Op, onVectors(s.f, id))
		if s.props.Of(in.Op)&(mir.Widens|mir.Narrows) != 0 {
			banks = s.orAllBanks(banks)
		}
		t := f.Regs[wide].Type
		if v := s.partsOf(t, banks); v != nil {
			sp := splitter{Selector: s, id: id, in: *in, ops: slices.Clone(f.Ops(id)), wide: wide, mapping: v, part: s.partType(t, v[0])}
			sp.run()
		}
	}
	return s.cancelArtifacts(added) || added != mir.InstrID(len(f.Instrs))
}

func (s *Selector) partType(t mir.Type, p partialMapping) mir.Type {
	lane := t.Elem().Bits()
	switch vectors := s.mach.Classes[s.mach.DefaultClass(p.bank, p.maskSize, &s.f.Features)].Vectors; {
	case t.IsVector() && p.maskSize == lane:
		return t.Elem()
	case t.IsVector() && p.maskSize%lane == 0 && vectors:
		return mir.Vector(p.maskSize/lane, t.Elem())
	}
	return mir.Scalar(p.maskSize)
}

// splitter splits one instruction.
type splitter struct {
	*Selector
	id      mir.InstrID
	in      mir.Instr
	ops     []mir.Operand
	wide    mir.Reg
	mapping valueMapping
	part    mir.Type
}

func (s *splitter) run() {
	f, op := s.f, s.in.Op
	t, size := f.Regs[s.wide].Type, s.part.Bits()
	var parts []mir.Reg
	switch op {
	case mir.GTrunc:
		s.truncate()
		return
	case mir.GAnyext, mir.GZext, mir.GSext:
		from := f.Regs[s.ops[1].Index].Type
		if t.IsVector() || from.Bits() > size && from.Bits()%size != 0 {
			return
		}
		parts = s.extend(from)
	case mir.GLoad, mir.GStore:
		if int(f.Mems[s.in.Mem].Bits) != t.Bits() {
			return
		}
		parts = s.access()
	case mir.GConstant:
		parts = s.constants()
	default:
		if op == mir.GSelect && f.Regs[s.ops[1].Index].Type.IsVector() {
			return
		}
		parts = s.partwise()
	}
	if op != mir.GStore {
		s.merge(s.wide, parts)
	}
	s.remove(s.id)
}

// value adds an instruction before the one being split, and returns its result.
func (s *splitter) value(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
	r := s.f.NewReg(t, 0, 0)
	s.insert(s.id, s.id, op, append([]mir.Operand{r.Def()}, operands...)...)
	return r
}

// remark says, on the instruction just added, which part of the value it handles.
func (s *splitter) remark(i int) {
	s.remarkOn(mir.InstrID(len(s.f.Instrs)-1), s.wide, s.f.Regs[s.wide].Type, s.mapping[i])
}

// unmerge takes a register apart at a given place.
func (s *splitter) unmerge(r mir.Reg, block mir.BlockID, before mir.InstrID) []mir.Reg {
	var parts []mir.Reg
	var ops []mir.Operand
	for range s.f.Regs[r].Type.Bits() / s.part.Bits() {
		parts = append(parts, s.f.NewReg(s.part, 0, 0))
		ops = append(ops, parts[len(parts)-1].Def())
	}
	s.insertAt(s.id, block, before, mir.GUnmergeValues, len(parts), append(ops, r.Use())...)
	return parts
}

func (s *splitter) merge(r mir.Reg, parts []mir.Reg) {
	op := mir.GMergeValues
	if t := s.f.Regs[r].Type; s.part.IsVector() {
		op = mir.GConcatVectors
	} else if t.IsVector() && t.Elem() == s.part {
		op = mir.GBuildVector
	}
	ops := []mir.Operand{r.Def()}
	for _, p := range parts {
		ops = append(ops, p.Use())
	}
	s.insert(s.id, s.after(s.id), op, ops...)
}

// partwise repeats the instruction for each part of its wide operands.
func (s *splitter) partwise() []mir.Reg {
	f := s.f
	pieces := make([][]mir.Reg, len(s.ops))
	for i := 1; i < len(s.ops); i++ {
		switch o := s.ops[i]; {
		case o.Kind != mir.KindReg || s.in.Op == mir.GSelect && i == 1:
		case s.in.Op == mir.GPhi:
			from := mir.BlockID(s.ops[i+1].Index)
			pieces[i] = s.unmerge(o.Reg(), from, s.firstTerminator(from))
		default:
			pieces[i] = s.unmerge(o.Reg(), s.in.Block, s.id)
		}
	}
	var parts []mir.Reg
	for n := range s.mapping {
		ops := slices.Clone(s.ops)
		for i, p := range pieces {
			if p != nil {
				ops[i] = p[n].Use()
			}
		}
		parts = append(parts, s.value(s.in.Op, s.part, ops[1:]...))
		f.Instrs[len(f.Instrs)-1].Trailer = s.in.Trailer
		s.remark(n)
	}
	return parts
}

func (s *splitter) constants() []mir.Reg {
	v := big.NewInt(s.ops[1].Imm)
	if s.ops[1].Kind == mir.KindWideConst {
		words := strings.Fields(s.f.Strings[s.ops[1].Index])
		v.SetString(words[len(words)-1], 10)
	}
	var parts []mir.Reg
	for i, p := range s.mapping {
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(p.maskSize))
		piece := new(big.Int).Rsh(v, uint(p.start))
		if piece.Mod(piece, modulus); piece.BitLen() == p.maskSize {
			piece.Sub(piece, modulus)
		}
		o := mir.Const(p.maskSize, piece.Int64())
		if !piece.IsInt64() {
			o = mir.Operand{Kind: mir.KindWideConst, Index: s.f.AddString(fmt.Sprintf("i%d %s", p.maskSize, piece))}
		}
		parts = append(parts, s.value(mir.GConstant, s.part, o))
		s.remark(i)
	}
	return parts
}

func (s *splitter) access() []mir.Reg {
	f, addr := s.f, s.ops[1].Reg()
	whole, pointer := f.Regs[s.wide].Type, f.Regs[addr].Type
	var parts []mir.Reg
	if s.in.Op == mir.GStore {
		parts = s.unmerge(s.wide, s.in.Block, s.id)
	}
	for i, p := range s.mapping {
		offset := p.start / 8
		if lane := whole.Elem().Bits(); s.mach.BigEndian && lane > p.maskSize { // lanes ascend; the parts of one descend
			offset = (p.start/lane*lane + lane - p.start%lane - p.maskSize) / 8
		}
		at := addr
		if offset != 0 {
			c := s.value(mir.GConstant, mir.Scalar(pointer.Bits()), mir.Const(pointer.Bits(), int64(offset)))
			at = s.value(mir.GPtrAdd, pointer, addr.Use(), c.Use())
		}
		if s.in.Op == mir.GStore {
			s.insertAt(s.id, s.in.Block, s.id, mir.GStore, 0, parts[i].Use(), at.Use())
		} else {
			parts = append(parts, s.value(mir.GLoad, s.part, at.Use()))
		}
		m := f.Mems[s.in.Mem]
		m.Bits, m.Align, m.Text, m.Place = uint32(p.maskSize), pow2.AlignAt(m.Align, offset), 0, 0
		in := &f.Instrs[len(f.Instrs)-1]
		in.Mem, in.NumMems, in.Trailer = f.AddMem(m), 1, s.in.Trailer
		s.remark(i)
	}
	return parts
}

func (s *splitter) extend(from mir.Type) []mir.Reg {
	size, parts := s.part.Bits(), []mir.Reg{s.ops[1].Reg()}
	if from.Bits() < size {
		parts[0] = s.value(s.in.Op, s.part, s.ops[1])
	} else if from.Bits() > size {
		parts = s.unmerge(parts[0], s.in.Block, s.id)
	}
	var fill mir.Reg
	switch s.in.Op {
	case mir.GZext:
		fill = s.value(mir.GConstant, s.part, mir.Const(size, 0))
	case mir.GSext:
		count := s.value(mir.GConstant, s.part, mir.Const(size, int64(size-1)))
		fill = s.value(mir.GAshr, s.part, parts[len(parts)-1].Use(), count.Use())
	default:
		fill = s.value(mir.GImplicitDef, s.part)
	}
	s.remark(len(parts))
	for len(parts) < len(s.mapping) {
		parts = append(parts, fill)
	}
	return parts
}

func (s *splitter) truncate() {
	to := s.ops[0].Reg()
	t, size := s.f.Regs[to].Type, s.part.Bits()
	if t.IsVector() || t.Bits() > size && t.Bits()%size != 0 {
		return
	}
	switch parts := s.unmerge(s.wide, s.in.Block, s.id); {
	case t.Bits() < size:
		s.insert(s.id, s.id, mir.GTrunc, to.Def(), parts[0].Use())
	case t.Bits() == size:
		s.insert(s.id, s.id, mir.Copy, to.Def(), parts[0].Use())
	default:
		s.merge(to, parts[:t.Bits()/size])
	}
	s.remove(s.id)
}

// cancelArtifacts connects the results of an unmerge to the operands of the merge that it undoes, where
// splitting added one of them or one has no mapping, and removes the merges that nothing then needs.
func (s *Selector) cancelArtifacts(added mir.InstrID) bool {
	f := s.f
	artifact := make([]bool, len(f.Instrs))
	for _, id := range s.unmapped {
		artifact[id] = true
	}
	for id := int(added); id < len(artifact); id++ {
		artifact[id] = true
	}
	isMerge := func(in *mir.Instr) bool {
		return s.props.Of(in.Op)&mir.Pieces != 0 && in.Op != mir.GUnmergeValues && in.Block != 0
	}
	changed := false
	for i := range artifact {
		id := mir.InstrID(i)
		if f.Instrs[id].Op != mir.GUnmergeValues || f.Instrs[id].Block == 0 {
			continue
		}
		ops := f.Ops(id)
		merge := f.Regs[ops[len(ops)-1].Index].Def
		pieces := f.Ops(merge)
		if !isMerge(&f.Instrs[merge]) || !artifact[id] && !artifact[merge] || len(pieces) != len(ops) ||
			f.Regs[pieces[1].Index].Type != f.Regs[ops[0].Index].Type {
			continue
		}
		for n, o := range ops[:len(ops)-1] {
			if f.Regs[o.Index].Class == 0 {
				s.replace(o.Reg(), pieces[n+1].Reg())
			} else {
				s.insert(id, id, mir.Copy, o, pieces[n+1])
			}
		}
		s.remove(id)
		changed = true
	}
	s.applyReplacements()
	for i := range artifact {
		if in := &f.Instrs[i]; artifact[i] && isMerge(in) && f.Regs[f.Operands[in.First].Index].Uses == 0 {
			s.remove(mir.InstrID(i))
			changed = true
		}
	}
	return changed
}
