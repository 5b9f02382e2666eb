// Package rules turns the selection patterns of an LLVM target into the rules, fragments and immediates of a tblgen target.
//
// A rule matches only generic instructions that compute what the source of its pattern does, though SelectionDAG and
// generic MIR spell many things differently. A pattern for which that cannot be shown gets no rule, and a list of all
// that it lacks.
package rules

import (
	"runtime"
	"slices"

	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/td/tablegen"
)

// Input is an LLVM target, and what its author says of its C++.
type Input struct {
	Records  *tablegen.Records
	Machine  *machine.Target // with its properties inferred. Translate completes its instructions, so write them afterwards.
	Patterns *dag.Set
	Mapping  *mapping.Mapping
}

// Target is what has become of a target's patterns.
type Target struct {
	Outcomes    []*Outcome    // one for each pattern, in order
	Definitions []*Definition // what the rules name, and the target's other PatFrags

	described map[string]*description // by instruction
}

// Outcome is what has become of one pattern. It has either rules or lacks.
type Outcome struct {
	Pattern *dag.Pattern
	Rules   []*Rule
	Lacks   []Lack
}

// Rule is one way in which generic MIR can spell a pattern.
type Rule struct {
	Name string
	Text string // its TOML, or "" if it is the does of the instruction of that name

	draft
}

// Definition is a fragment with all its alternatives, an immediate or a generic opcode.
type Definition struct {
	Topic  string // "fragments", "immediates" or "opcodes"
	Name   string
	Record *tablegen.Record
	Text   string

	needs []*Definition // those that it names, at every depth
	own   bool          // the target defines it, and not LLVM's own files
}

// Lack is one reason why a pattern has no rule.
type Lack struct {
	Kind   Kind
	Name   string           // the key that a mapping would need; from Unsupported on, the reason, which many patterns share
	Record *tablegen.Record // what lacks a meaning, or nil
	Detail string           // what is particular to this record or pattern, or ""
}

// Kind says which table of the mapping could supply a lack. From Skipped on, none could.
type Kind uint8

// The kinds of Lack.
const (
	Node Kind = iota
	Complex
	Transform
	Condition
	Predicate
	Accessor
	Skipped     // the mapping says so; Name is its reason
	Unsupported // generic MIR or the target language has no way to say it
	Impossible  // its predicates never hold, or it is for another hardware mode
	Malformed   // LLVM would not take it either
	Refused     // the checker does not take its rule
)

// Translate makes rules of all the patterns that allow it.
func Translate(in Input) (*Target, error) {
	c, err := newContext(in)
	if err != nil {
		return nil, err
	}
	patterns := in.Patterns.Patterns
	builders := make([]*builder, jobs.Count(runtime.GOMAXPROCS(0), len(patterns)))
	for job := range builders {
		builders[job] = newBuilder(c)
	}
	t := &Target{Outcomes: make([]*Outcome, len(patterns))}
	if err := jobs.Each(len(patterns), len(builders), func(job, n int) error {
		t.Outcomes[n] = builders[job].translate(patterns[n])
		return nil
	}, nil); err != nil {
		return nil, err
	}
	t.dropRepeats()
	t.dropAmbiguous()
	t.rank()
	t.completeInstructions(c)
	t.describeInstructions()
	t.write(c)
	return t, nil
}

// Refuse leaves out the rule of some name, or the definition with all that names it. For an instruction it takes back
// the does, which becomes a rule. It reports whether anything has changed.
func (t *Target) Refuse(name, message string) bool {
	if d := t.described[name]; d != nil {
		delete(t.described, name)
		d.withdraw()
		return true
	}
	named := func(d *Definition) bool { return d.Name == name }
	before := len(t.Definitions)
	t.Definitions = slices.DeleteFunc(t.Definitions, func(d *Definition) bool { return named(d) || slices.ContainsFunc(d.needs, named) })
	changed := len(t.Definitions) < before
	for _, o := range t.Outcomes {
		refused := func(r *Rule) bool { return r.Name == name || changed && slices.ContainsFunc(r.needs, named) }
		if !slices.ContainsFunc(o.Rules, refused) {
			continue
		}
		for _, r := range o.Rules {
			if d := t.described[o.Pattern.Record.Name()]; d != nil && d.rule == r && refused(r) {
				delete(t.described, d.instruction.Name)
				d.withdraw()
			}
		}
		if o.Rules = slices.DeleteFunc(o.Rules, refused); len(o.Rules) == 0 {
			o.Lacks = []Lack{{Kind: Refused, Name: "the checker refuses its rule", Detail: message}}
		}
		if len(t.Definitions) == before {
			return true
		}
	}
	return changed
}
