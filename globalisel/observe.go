package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

func init() {
	trace.Observe = func(s trace.Selector, o trace.Observer) { s.(*Selector).observer = o }
	trace.Find = func(s trace.Selector, f *mir.Function) ([]mir.InstrID, error) { return s.(*Selector).find(f) }
	trace.Steps = func(l trace.WholeLegalizer) trace.Legalizer { return stepper{l.(*Legalizer)} }
}

// engine is what an observer can ask of a selector.
type engine struct{ *Selector }

func (e engine) Match() *table.Match         { return &e.match }
func (e engine) Ordered(id mir.InstrID) bool { return e.hasEffects(&e.f.Instrs[id]) }

func (e engine) Accepts(code []uint32, frame uint8) bool {
	defer func(own []uint32) { e.code = own }(e.code)
	e.code = code
	return e.run(1, frame) != 0
}

func (e engine) Destroys(rule uint32) mir.PhysReg {
	for _, r := range e.live {
		if e.banksOf[r] == 0 && e.clobbers(&e.table.Rules[rule], r) {
			return r
		}
	}
	return 0
}

// pick returns the address of the Accept that selects an instruction, or 0.
func (s *Selector) pick(id mir.InstrID) uint32 {
	if s.observer != nil {
		s.observer.Selecting(engine{s}, id, s.start(id, s.table.Select))
	}
	return s.accept(id)
}

// observeMapping tells the observer of all mappings of an instruction, though the one that it takes may have
// been found without asking the table. That is nil if it has none.
func (s *Selector) observeMapping(id mir.InstrID, taken *table.Mapping) {
	if s.props.Of(s.f.Instrs[id].Op)&mir.IsGeneric == 0 {
		return
	}
	s.firstOnly, s.runStart = false, len(s.offers)
	s.start(id, s.table.Map)
	var choices []trace.Choice
	for _, index := range s.offers[s.runStart:] {
		m := &s.table.Mappings[index]
		c := trace.Choice{Mapping: m, Taken: m == taken || taken == &inFirstBank && slices.Max(m.Banks) <= 1}
		if c.Taken {
			taken = nil
		}
		for i, o := range s.f.Ops(id) {
			if have, want := s.f.Regs[o.Reg()].Bank, bankAt(m, i); o.Kind == mir.KindReg && have != 0 && want != 0 && have != want {
				c.Repairs += s.mach.Banks[want].CopyCost
			}
		}
		c.Saves = m.Cost + c.Repairs - int(s.cost(m, s.f.Ops(id)))
		choices = append(choices, c)
	}
	s.offers = s.offers[:s.runStart]
	s.observer.Mapping(id, choices)
}

func (s *Selector) find(f *mir.Function) ([]mir.InstrID, error) {
	if err := s.begin(f); err != nil {
		return nil, err
	}
	s.beginFolding()
	s.live = s.live[:0]
	var found []mir.InstrID
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		first := len(found)
		for id := f.Blocks[b].Last; id != 0; id = f.Instrs[id].Prev {
			if s.start(id, s.table.Select) != 0 {
				found = append(found, id)
			}
		}
		slices.Reverse(found[first:])
	}
	return found, nil
}
