package globalisel

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// Target is a compiled target description. A generated package holds one. It is safe for concurrent use.
type Target struct {
	table  *table.Table
	checks []func(*table.Match) uint32 // by opcode, or nil

	// What every selector needs is worked out once.
	packed    func() *bytecode.Packed
	registers func() registerFacts
}

// NewTarget returns the target that a table describes. It is for generated packages to call.
func NewTarget(t *table.Table) *Target {
	var checks []func(*table.Match) uint32
	for _, c := range slices.Backward(t.Checks) {
		checks = append(checks, make([]func(*table.Match) uint32, max(0, int(c.Op)+1-len(checks)))...)
		checks[c.Op] = c.Run
	}
	return &Target{
		checks:    checks,
		table:     t,
		packed:    sync.OnceValue(func() *bytecode.Packed { return bytecode.NewPacked(t.Packed) }),
		registers: sync.OnceValue(func() registerFacts { return registerFactsOf(t) }),
	}
}

func (t *Target) code() []uint32 {
	if t.table.Packed == nil {
		return t.table.Code
	}
	return t.packed().Words
}

// Machine returns the target's registers, banks, instructions and features.
func (t *Target) Machine() *mir.Machine { return t.table.Machine }

// Mode says how hard MapBanks tries.
type Mode uint8

const (
	// Greedy picks for each instruction the mapping that needs the fewest repair copies, counting those
	// that the users of its results would need.
	Greedy Mode = iota
	// Fast takes each instruction's first mapping.
	Fast
)

// Selector maps banks and selects instructions, one function at a time. It reuses its arrays, so it
// allocates nothing per instruction once warm. It belongs to one goroutine.
type Selector struct {
	Mode Mode // of mapping banks

	origin *Target
	table  *table.Table
	code   []uint32
	checks []func(*table.Match) uint32
	mach   *mir.Machine
	props  mir.PropTable

	observer trace.Observer // or nil

	f        *mir.Function
	match    table.Match
	order    mir.Order
	features mir.FeatureSet
	met      []bool // by requirement, under features

	mapper
	walker
	planner
	emitter
}

// NewSelector returns a selector for a target.
func NewSelector(t *Target) *Selector {
	s := &Selector{origin: t, table: t.table, code: t.code(), mach: t.table.Machine}
	s.checks, s.match.Executor = t.checks, executor{s}
	s.leavesFirst = leavingFirst(t.table)
	s.props, s.registerFacts = s.mach.Props(), t.registers()
	return s
}

// Fired yields the name of each rule that has fired in this selector, and how often.
func (s *Selector) Fired() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		fired := make([]int, len(s.table.Rules))
		for i := range s.plans {
			fired[s.plans[i].rule] += s.plans[i].fired
		}
		for i, n := range fired {
			if n > 0 && !yield(s.table.Rules[i].Name, n) {
				return
			}
		}
	}
}

func (s *Selector) begin(f *mir.Function) error {
	if err := checkVersion(s.table); err != nil {
		return err
	} else if f.Machine != s.mach {
		return errors.New("function " + f.Name + " was made for another target than " + s.mach.Name)
	}
	s.f, s.match.Func = f, f
	if s.met == nil || f.Features != s.features {
		s.features, s.met = f.Features, s.met[:0]
		for i := range s.table.Requirements {
			s.met = append(s.met, s.table.Requirements[i].MetBy(&f.Features))
		}
		s.ordinary, s.banks = 0, len(s.mach.Banks)
		for bits := 1; bits <= 64 && len(s.mach.Banks) > 1; bits++ {
			if s.ordinaryClass[bits] = s.mach.DefaultClass(1, bits, &f.Features); s.ordinaryClass[bits] != 0 {
				s.ordinary |= 1 << (bits - 1)
			}
		}
	}
	return nil
}
