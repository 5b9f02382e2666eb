package trace

import (
	"iter"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Steps takes a legalizer apart. Package globalisel sets it.
var Steps func(WholeLegalizer) Legalizer

// WholeLegalizer is a *globalisel.Legalizer, which this package cannot name.
type WholeLegalizer interface{ Legalize(*mir.Function) error }

// Legalizer is the runtime's legalizer, one record at a time. A record is an index in table.Table.Remedies.
type Legalizer interface {
	// Matching returns the records that match an instruction, in their order. Only so many of the first are tried, if it is legal.
	Matching(f *mir.Function, id mir.InstrID) (records []uint32, tried int)
	// Apply applies a record that matches and has no emit, and leaves what that makes as it is.
	Apply(f *mir.Function, id mir.InstrID, record uint32) Outcome
	// Fired yields the file and line of each record that has applied, and how often. A record that a template makes
	// several times comes once for each.
	Fired() iter.Seq2[string, int]
}

// Outcome is what came of a record.
type Outcome uint8

// The outcomes.
const (
	Passed    Outcome = iota // it changed nothing, and the next is tried
	Rewritten                // it took the instruction's place
	Stuck                    // the instruction is an error
)
