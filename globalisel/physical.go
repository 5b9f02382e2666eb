package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// physicals follows which physical registers hold a value that is still wanted, so that no rule destroys
// one: an argument that waits for its call, say, while a division needs the same register.
type physicals struct {
	live  []mir.PhysReg
	saved []savedRegister
	registerFacts
}

// registerFacts are shared by the selectors of a target, and never change.
type registerFacts struct {
	tracked []bool        // by register: some rule may write it or a part of it
	whole   []mir.PhysReg // by register: the largest that it is a part of
	banksOf []mir.BankID  // by register
	members []bool        // by class and register
}

type savedRegister struct {
	phys mir.PhysReg
	in   mir.Reg
}

func registerFactsOf(t *table.Table) (s registerFacts) {
	m := t.Machine
	n := len(m.Registers)
	s.tracked, s.whole, s.members = make([]bool, n), make([]mir.PhysReg, n), make([]bool, n*len(m.Classes))
	for i := range n {
		s.whole[i] = mir.PhysReg(i)
		s.banksOf = append(s.banksOf, m.BankOf(mir.PhysReg(i)))
	}
	for i, r := range m.Registers {
		for _, sub := range r.Subs {
			if r.Bits >= m.Registers[s.whole[sub.Reg]].Bits {
				s.whole[sub.Reg] = mir.PhysReg(i)
			}
		}
	}
	for i, c := range m.Classes {
		for _, r := range c.Registers {
			s.members[i*n+int(r)] = true
		}
	}
	for i := range t.Rules {
		for _, r := range t.Rules[i].Clobbers {
			s.tracked[s.whole[r]] = true
		}
	}
	for i := range n {
		s.tracked[i] = s.tracked[s.whole[i]]
	}
	return s
}

func (s *Selector) overlap(a, b mir.PhysReg) bool {
	return a == b || s.whole[a] == s.whole[b] && (s.mach.Covers(a, b) || s.mach.Covers(b, a))
}

// liveOut starts a block's walk with the registers that its successors expect.
func (s *Selector) liveOut(b mir.BlockID) {
	f := s.f
	s.live = s.live[:0]
	if int(f.Blocks[f.Entry].NumLiveIns) == len(f.LiveIns) {
		return
	}
	for _, succ := range f.Successors(b) {
		for _, r := range f.LiveIns[f.Blocks[succ].LiveIn:][:f.Blocks[succ].NumLiveIns] {
			if s.tracked[r] && !slices.Contains(s.live, r) {
				s.live = append(s.live, r)
			}
		}
	}
}

// track steps the live registers back over an instruction.
func (s *Selector) track(id mir.InstrID) {
	ops := s.f.Ops(id)
	for i := 0; i < len(ops) && len(s.live) > 0; i++ {
		if o := &ops[i]; o.Kind == mir.KindPhys && o.Flags&mir.Def != 0 && s.tracked[o.Index] {
			for j := len(s.live) - 1; j >= 0; j-- {
				if s.overlap(s.live[j], mir.PhysReg(o.Index)) {
					s.live[j], s.live = s.live[len(s.live)-1], s.live[:len(s.live)-1]
				}
			}
		}
	}
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindPhys && o.Flags&(mir.Def|mir.Undef) == 0 && s.tracked[o.Index] &&
			!slices.Contains(s.live, mir.PhysReg(o.Index)) && s.props.Of(s.f.Instrs[id].Op)&mir.IsDebug == 0 {
			s.live = append(s.live, mir.PhysReg(o.Index))
		}
	}
}

func (s *Selector) clobbers(rule *table.Rule, r mir.PhysReg) bool {
	for _, c := range rule.Clobbers {
		if s.overlap(c, r) {
			return true
		}
	}
	return false
}

// destroysFlags reports whether a rule would write a live register that, being in no bank, cannot be
// saved.
func (s *Selector) destroysFlags(rule uint32) bool {
	for _, r := range s.live {
		if s.banksOf[r] == 0 && rule != bytecode.NoRule && s.clobbers(&s.table.Rules[rule], r) {
			return true
		}
	}
	return false
}

// fromBitZero returns r or, if r is an upper part, the smallest register around it. An upper part, such
// as AH, cannot be copied to every register of its size.
func (s *Selector) fromBitZero(r mir.PhysReg) mir.PhysReg {
	best := r
	for i, outer := range s.mach.Registers {
		upper := slices.ContainsFunc(outer.Subs, func(sub mir.SubRegister) bool { return sub.Reg == r && s.mach.SubRegs[sub.Index].Offset != 0 })
		if upper && (best == r || outer.Bits < s.mach.Registers[best].Bits) {
			best = mir.PhysReg(i)
		}
	}
	return best
}

// holder returns a new virtual register that can hold all of r.
func (s *Selector) holder(r mir.PhysReg) mir.Reg {
	return s.f.NewReg(0, s.banksOf[r], s.mach.ClassOf(r))
}

// save copies the live registers that a rule would write, for restore.
func (s *Selector) save(rule *table.Rule) {
	for _, r := range s.live {
		if s.clobbers(rule, r) {
			r = s.fromBitZero(r)
			in := s.holder(r)
			s.insert(s.root, s.root, mir.Copy, in.Def(), r.Operand(0))
			s.saved = append(s.saved, savedRegister{r, in})
		}
	}
}

func (s *Selector) restore(before mir.InstrID) {
	for _, r := range s.saved {
		s.insert(s.root, before, mir.Copy, r.phys.Operand(mir.Def), r.in.Use())
	}
	s.saved = s.saved[:0]
}
