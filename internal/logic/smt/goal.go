package smt

import "github.com/tblgen/tblgen/internal/logic/term"

// Goal says that wherever Given holds, the Choices can be made so that every one of Claims holds.
type Goal struct {
	Builder *term.Builder
	Given   *term.Term // it names no choice
	// Claims are decided one by one, and those that differ only in their variables just once. So each lane should be one.
	Claims  []*term.Term
	Choices []*term.Term
	// Hints gives a choice a term, without choices, that is likely to be right; 0 is tried for the others. Where that works, the
	// solver needs no quantifier.
	Hints map[*term.Term]*term.Term
	// Rare are the variables that tests should mostly leave 0, such as those that make an input poison.
	Rare []*term.Term
	// Tries, unless it is 0, says that the claims are only to be tested, on so many values.
	Tries int
	// ProofOnly says that an answer short of a proof is of no use, so the first claim without one ends the work.
	ProofOnly bool
}

// Verdict is what was found of a goal, from the best to the worst.
type Verdict uint8

// The verdicts.
const (
	Proved Verdict = iota
	Tested
	Unchecked
	Wrong
)

// Answer is a verdict, with why it is no better.
type Answer struct {
	Verdict Verdict
	Reason  string // unless it is Proved or Wrong
	Claim   int    // one that is wrong
	Model   Model  // small values for which it is, whatever the choices
}
