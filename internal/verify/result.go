package verify

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/internal/logic/smt"
)

// Verdict is how the proof of a rule ended. They go from the best to the worst.
type Verdict smt.Verdict

// The verdicts.
const (
	Proved    = Verdict(smt.Proved)
	Tested    = Verdict(smt.Tested)
	Unchecked = Verdict(smt.Unchecked)
	Wrong     = Verdict(smt.Wrong)
)

var verdictNames = []string{Proved: "proved", Tested: "tested", Unchecked: "not checked", Wrong: "wrong"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText returns the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is no verdict", text)
	}
	*v = Verdict(i)
	return nil
}

// Result is what was found of one rule: the worst of its instances. It holds no position, so that a cache can keep it.
type Result struct {
	Verdict        Verdict         `json:"verdict"`
	Reason         string          `json:"reason,omitempty"` // why it is only tested or not checked, or in a line what is wrong
	Instances      int             `json:"instances"`        // how many were decided
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	// Vacuous says that nothing satisfies the rule's conditions, so that it never fires. It then counts as not checked.
	Vacuous bool `json:"vacuous,omitempty"`
	// TimedOut says that more time might give a better verdict.
	TimedOut bool `json:"timedOut,omitempty"`
}

// worsen takes the verdict of a part of the proof, unless an earlier one was as bad.
func (r *Result) worsen(to Verdict, reason string) {
	if to > r.Verdict {
		r.Verdict, r.Reason = to, reason
	}
}

// Counterexample is values for which a rule is wrong. Each was found by evaluating both sides.
type Counterexample struct {
	Instance string  `json:"instance,omitempty"` // which of the rule's forms it is, in words
	Inputs   []Shown `json:"inputs,omitempty"`
	What     string  `json:"what"`           // what differs, such as "the result", or the whole fault if there is no Match
	Lane     *int    `json:"lane,omitempty"` // of a vector, one in which it does
	Match    *Shown  `json:"match,omitempty"`
	Emit     *Shown  `json:"emit,omitempty"`
}

// Shown is a value, for people.
type Shown struct {
	Name  string      `json:"name,omitempty"`
	Type  string      `json:"type"`
	Lanes []ShownLane `json:"lanes"`
}

// ShownLane is a scalar, or a lane of a vector. Poison has no other field.
type ShownLane struct {
	Poison  bool   `json:"poison,omitempty"`
	Decimal string `json:"decimal,omitempty"` // signed, but for a single bit
	Hex     string `json:"hex,omitempty"`
	Float   string `json:"float,omitempty"` // if the rule computes with floats of its width
}
