package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/reuse"
)

// mapper is the state of bank mapping. A survey goes backwards, asking the table for each instruction's
// mappings and noting which banks its operands would like to be in. Then each instruction, in forward
// order, takes a mapping and repairs the operands that are elsewhere.
type mapper struct {
	offers        []uint16 // mappings, in runs that each end in endOfOffers
	offersAt      []uint32 // by instruction, the start of its run
	runStart      int      // the start of the run being collected
	firstOnly     bool
	allOrdinary   bool // every value of the function is ordinary
	banks         int
	leavesFirst   []bool          // by opcode
	ordinaryClass [65]mir.ClassID // by width, in the first bank
	ordinary      uint64          // bit n-1 is set if the first bank holds n bits
	gains         []int32         // by register and bank: the cost of the repairs saved if it were there
	repairs       []repair        // by register, its latest repair
	unmapped      []mir.InstrID
	lastPhi       mir.InstrID
	wide          *vectorMapper // made for the first function that needs it
}

type repair struct {
	block mir.BlockID
	copy  mir.Reg
}

const endOfOffers = 1<<16 - 1

// onlyFirst stands, in offersAt, for the mapping with every operand in the first bank.
const onlyFirst = 1<<32 - 1

// MapBanks gives every virtual register of f a bank, adds the copies that this calls for, and splits
// values that are wider than their bank. Registers that have a bank keep it. The function must have
// passed a mir.Verifier. After an error, which is a *mir.Error if an instruction is at fault, f is of no
// further use.
func (s *Selector) MapBanks(f *mir.Function) error {
	if err := s.begin(f); err != nil {
		return err
	}
	if s.allInFirstBank() {
		for id := 1; s.observer != nil && id < len(f.Instrs); id++ {
			if f.Instrs[id].Block != 0 {
				s.observeMapping(mir.InstrID(id), &inFirstBank)
			}
		}
		f.Mapped = true
		return nil
	}
	if !f.Legalized && vectors.In(f) {
		if err := s.splitVectors(); err != nil {
			return err
		}
	}
	s.order.Compute(f)
	s.survey()
	if len(s.unmapped) > 0 {
		if s.split() {
			s.survey()
		}
		if err := s.checkWidths(); err != nil {
			return err
		}
	}
	s.repairs, f.Regs[0].Bank = s.repairs[:0], 1 // register 0 stands in for operands that are none
	surveyed := mir.InstrID(len(f.Instrs))
	for _, b := range s.order.Blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if id < surveyed && (s.offersAt[id] != onlyFirst || !operandsInFirst(f, id) || s.observer != nil) {
				s.mapInstr(id)
			}
		}
	}
	f.Mapped = true
	return nil
}

// offer takes a mapping from the table, and reports whether that is enough.
func (s *Selector) offer(mapping uint16) bool {
	if !s.allOrdinary && s.misplacesVector(&s.table.Mappings[mapping]) {
		return false
	}
	if !slices.Contains(s.offers[s.runStart:], mapping) {
		s.offers = append(s.offers, mapping)
	}
	return s.firstOnly
}

func (s *Selector) survey() {
	f, greedy := s.f, s.Mode == Greedy
	s.offers, s.unmapped = append(s.offers[:0], endOfOffers), s.unmapped[:0]
	s.offersAt = reuse.Zeroed(s.offersAt, len(f.Instrs))
	if greedy {
		s.gains = reuse.Zeroed(s.gains, len(f.Regs)*s.banks)
	}
	for _, b := range slices.Backward(s.order.Blocks) {
		for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
			in := &f.Instrs[id]
			props, ops := s.props.Of(in.Op), f.Operands[in.First:in.First+in.NumOps]
			if in.Op == mir.Copy {
				s.surveyCopy(id, &ops[0], &ops[1])
			}
			if props&mir.IsGeneric == 0 || in.Op == mir.GBr {
				continue
			}
			if s.staysInFirst(in.Op, ops) && s.surveyFirst(ops, int(in.NumDefs)) {
				s.offersAt[id] = onlyFirst
				continue
			}
			s.firstOnly = !greedy && !f.Mapped && props&mir.Transparent == 0 && (in.NumDefs == 0 || f.Regs[ops[0].Index].Bank == 0)
			s.runStart = len(s.offers)
			s.start(id, s.table.Map)
			offers := s.offers[s.runStart:]
			s.offers, s.offersAt[id] = append(s.offers, endOfOffers), uint32(s.runStart)
			switch len(offers) {
			case 0:
				s.unmapped = append(s.unmapped, id)
			case 1:
				s.surveyOnly(&s.table.Mappings[offers[0]], ops)
			default:
				if greedy {
					s.surveyChoice(offers, ops, int(in.NumDefs))
				}
			}
		}
	}
}

func bankAt(m *table.Mapping, i int) mir.BankID { return m.Banks[min(i, len(m.Banks)-1)] }

// prefer notes that a repair is saved if r is in a bank.
func (s *Selector) prefer(r uint32, bank mir.BankID) {
	if s.Mode == Greedy {
		s.gains[int(r)*s.banks+int(bank)] += int32(s.mach.Banks[bank].CopyCost)
	}
}

func (s *Selector) surveyCopy(id mir.InstrID, to, from *mir.Operand) {
	f := s.f
	switch {
	case from.Kind == mir.KindPhys && to.Kind == mir.KindReg:
		if r := &f.Regs[to.Index]; r.Bank == 0 {
			r.Bank = s.banksOf[from.Index]
		}
	case from.Kind != mir.KindReg:
	case to.Kind == mir.KindPhys:
		s.prefer(from.Index, s.banksOf[to.Index])
	case to.Kind != mir.KindReg:
	case f.Regs[to.Index].Class == 0 && s.defaultBank(f.Regs[to.Index].Type) == 0:
		s.unmapped = append(s.unmapped, id)
	case f.Regs[to.Index].Bank != 0:
		s.prefer(from.Index, f.Regs[to.Index].Bank)
	case s.Mode == Greedy:
		for bank := range s.banks {
			s.gains[int(from.Index)*s.banks+bank] += s.gains[int(to.Index)*s.banks+bank]
		}
	}
}

// surveyOnly handles an instruction with one mapping, whose results' banks are thus known already.
func (s *Selector) surveyOnly(m *table.Mapping, ops []mir.Operand) {
	for i := range ops {
		o := &ops[i]
		if o.Kind != mir.KindReg {
			continue
		}
		if o.Flags&mir.Def == 0 {
			s.prefer(o.Index, bankAt(m, i))
		} else if r := &s.f.Regs[o.Index]; r.Bank == 0 {
			r.Bank = bankAt(m, i)
		}
	}
}

// surveyChoice passes the wishes of an instruction's users on to its operands. An operand gains from a
// bank what a repair costs, less what the mapping with that bank costs over the best one.
func (s *Selector) surveyChoice(offers []uint16, ops []mir.Operand, results int) {
	best := int32(1 << 30)
	for _, index := range offers {
		best = min(best, s.cost(&s.table.Mappings[index], ops[:results]))
	}
	for n, index := range offers {
		m := &s.table.Mappings[index]
		excess := s.cost(m, ops[:results]) - best
		for i := results; i < len(ops); i++ {
			bank := bankAt(m, i)
			counted := slices.ContainsFunc(offers[:n], func(j uint16) bool { return bankAt(&s.table.Mappings[j], i) == bank })
			if ops[i].Kind == mir.KindReg && !counted {
				s.gains[int(ops[i].Index)*s.banks+int(bank)] += max(0, int32(s.mach.Banks[bank].CopyCost)-excess)
			}
		}
	}
}

// cost returns what a mapping costs with the repairs that it is known to need or to save.
func (s *Selector) cost(m *table.Mapping, ops []mir.Operand) int32 {
	cost := int32(m.Cost)
	for i := range ops {
		o, want := &ops[i], bankAt(m, i)
		if o.Kind != mir.KindReg || want == 0 {
			continue
		}
		switch have := s.f.Regs[o.Index].Bank; {
		case have != 0 && have != want:
			cost += int32(s.mach.Banks[want].CopyCost)
		case have == 0 && o.Flags&mir.Def != 0 && s.Mode == Greedy:
			cost -= s.gains[int(o.Index)*s.banks+int(want)]
		}
	}
	return cost
}

// defaultBank returns the first bank that holds a type, or 0.
func (s *Selector) defaultBank(t mir.Type) mir.BankID {
	for bank := mir.BankID(1); int(bank) < s.banks; bank++ {
		if c := s.mach.DefaultClass(bank, t.Bits(), &s.f.Features); c != 0 && s.mach.Classes[c].Suits(t) {
			return bank
		}
	}
	return 0
}

func (s *Selector) mapInstr(id mir.InstrID) {
	f := s.f
	ops, m := f.Ops(id), &inFirstBank
	at := s.offersAt[id]
	if at != onlyFirst {
		m = s.choose(s.offers[at:], ops)
	}
	if s.observer != nil {
		s.observeMapping(id, m)
	}
	if m == nil {
		s.mapByDefault(id, ops)
		return
	}
	for i := range ops {
		o, want := &ops[i], bankAt(m, i)
		if o.Kind != mir.KindReg {
			continue
		}
		switch r := &f.Regs[o.Index]; {
		case r.Bank == want && want != 0:
		case want == 0:
			if r.Bank == 0 && o.Flags&mir.Def != 0 {
				r.Bank = s.defaultBank(r.Type)
			}
		case r.Bank == 0: // a result, or a phi's operand whose definition is yet to come and will comply
			r.Bank = want
		default:
			s.repair(id, i, want)
			ops = f.Ops(id)
		}
	}
}

// choose returns the cheapest of a run of mappings, or nil if it is empty.
func (s *Selector) choose(offers []uint16, ops []mir.Operand) *table.Mapping {
	if offers[0] == endOfOffers {
		return nil
	}
	m := &s.table.Mappings[offers[0]]
	if offers[1] == endOfOffers {
		return m
	}
	best := s.cost(m, ops)
	for i := 1; offers[i] != endOfOffers; i++ {
		if cost := s.cost(&s.table.Mappings[offers[i]], ops); cost < best {
			m, best = &s.table.Mappings[offers[i]], cost
		}
	}
	return m
}

// mapByDefault gives a bank to the results of a copy, of a target instruction, or of an instruction
// without a mapping, which may yet be selected as a part of a larger pattern.
func (s *Selector) mapByDefault(id mir.InstrID, ops []mir.Operand) {
	f := s.f
	for i := range ops[:f.Instrs[id].NumDefs] {
		if ops[i].Kind != mir.KindReg || f.Regs[ops[i].Index].Bank != 0 {
			continue
		}
		r := &f.Regs[ops[i].Index]
		if f.Instrs[id].Op == mir.Copy && ops[1].Kind == mir.KindReg {
			r.Bank = f.Regs[ops[1].Index].Bank
		} else if s.props.Of(f.Instrs[id].Op)&mir.IsGeneric != 0 {
			r.Bank = s.bankOfLike(r.Type, ops[f.Instrs[id].NumDefs:])
		}
		if r.Bank == 0 {
			r.Bank = s.defaultBank(r.Type)
		}
	}
}

// bankOfLike returns the bank of the first operand of some type, or 0. A result that follows it is most likely where
// its user wants it, and a repair between the two would keep a larger pattern from matching.
func (s *Selector) bankOfLike(t mir.Type, operands []mir.Operand) mir.BankID {
	for _, o := range operands {
		if o.Kind == mir.KindReg && s.f.Regs[o.Index].Type == t {
			return s.f.Regs[o.Index].Bank
		}
	}
	return 0
}
