// Package cxx translates the simple C++ in a TableGen file into the conditions and expressions of the target format.
//
// It runs the code on symbols, with C++'s widths and signedness. What it gives means the same as the C++ wherever that is
// defined; code with any part that matters and is not understood is refused.
package cxx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/td/tablegen"
)

// The limits of one piece of C++.
const (
	maxSource     = 16 << 10
	maxNesting    = 100
	maxSetters    = 64 // features that set one field
	maxSteps      = 20_000
	maxExpression = 2000 // bytes of what it becomes
)

// Translator translates the C++ of one target. It is safe for concurrent use.
type Translator struct {
	*subtarget
	lock  sync.Mutex
	done  map[job]result
	needs map[*tablegen.Record]*term
	why   map[*tablegen.Record]string // a predicate is not understood at all
}

// Target is what a Translator needs to know beside the records.
type Target struct {
	Mapping     *mapping.Mapping
	FeatureName func(*tablegen.Record) string // of a SubtargetFeature, or "" if it is left out
	Mode        *tablegen.Record              // the HwMode, or nil for the default one
	BigEndian   bool
}

// New returns a Translator. Faults in the mapping's predicates and accessors go to its Faults.
func New(records *tablegen.Records, target Target) *Translator {
	return &Translator{
		subtarget: newSubtarget(records, target),
		done:      map[job]result{}, needs: map[*tablegen.Record]*term{}, why: map[*tablegen.Record]string{},
	}
}

// Subject is the node that a piece of C++ is about.
type Subject struct {
	// Name is how expressions spell it: a name, or anything else that needs no parentheses. An integer must read as
	// sign-extended from Bits.
	Name string
	// Bits, Lanes and Float give the type of its first result, or of the value that it stores. Bits is 0 if there is none,
	// and Lanes is 0 for a scalar.
	Bits, Lanes int
	Float       bool
}

type job struct {
	record *tablegen.Record
	Subject
}

type result struct {
	text string
	err  error
}

// Condition translates the C++ of a PatFrag, PatLeaf or ImmLeaf. It gives "" for what always holds, and "false" for what never does.
func (t *Translator) Condition(fragment *tablegen.Record, s Subject) (string, error) {
	return t.once(job{fragment, s}, func() *term {
		c := always
		if code := fragment.Field("ImmediateCode").Text(); strings.TrimSpace(code) != "" {
			r := t.runner(s, (*runner).condition, either)
			switch {
			case fragment.Field("IsAPFloat").Bool():
				r.bind("Imm", apFloat{})
			case fragment.Field("IsAPInt").Bool():
				r.bind("Imm", r.constant())
			default:
				r.bind("Imm", integer{r.immediate(), typeInt64})
			}
			c = r.function(code)
		}
		if code := fragment.Field("PredicateCode").Text(); strings.TrimSpace(code) != "" {
			r := t.runner(s, (*runner).condition, either)
			r.bindNode()
			r.opcode = rootOpcode(fragment, 0)
			c = and(c, r.function(code))
		}
		return c
	})
}

// rootOpcode returns the opcode that all alternatives of a fragment have at their root, or "".
func rootOpcode(def *tablegen.Record, depth int) (opcode string) {
	const deepest = 8
	if !def.IsA("PatFrags") || depth > deepest || def.Field("Fragments").Len() > deepest {
		return def.Field("Opcode").Text()
	}
	for i, body := range def.Field("Fragments").List() {
		own := rootOpcode(body.Operator().Def(), depth+1)
		if own == "" || i > 0 && own != opcode {
			return ""
		}
		opcode = own
	}
	return opcode
}

// Transform translates an SDNodeXForm. The value is sign-extended from the type of the constant that the C++ makes, as in MIR.
func (t *Translator) Transform(transform *tablegen.Record, s Subject) (string, error) {
	return t.once(job{transform, s}, func() *term {
		r := t.runner(s, (*runner).made, pick)
		code := transform.Field("XFormFunction").Text()
		if strings.TrimSpace(code) == "" {
			return r.immediate()
		}
		r.bindNode()
		return r.function(code)
	})
}

func (t *Translator) once(j job, translate func() *term) (string, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	r, known := t.done[j]
	if !known {
		var whole *term
		if err := diag.Catch(func() { whole = translate() }); err != nil {
			r.err = errors.New(err.Message)
		} else if whole != always {
			r.text = whole.text
		}
		t.done[j] = r
	}
	return r.text, r.err
}

// Needs is what a list of predicates asks of the CPU.
type Needs struct {
	Requires []string         // features, with "!" before one that must be missing
	Where    string           // the rest, as a condition
	Never    *tablegen.Record // the predicate with which they cannot hold; then the other fields are empty
	Unknown  []Gap
}

// Gap is a part of a predicate that is not understood.
type Gap struct {
	Predicate *tablegen.Record
	Accessor  string // the key of [accessors] that would fill it, or "" if only the whole predicate can be mapped
	Why       string
}

// Needs translates records of class Predicate, all of which must hold.
func (t *Translator) Needs(predicates []*tablegen.Record) (needs Needs) {
	t.lock.Lock()
	defer t.lock.Unlock()
	known, rest := map[string]bool{}, []*term(nil)
	var owners []*tablegen.Record
	for _, p := range predicates {
		for _, c := range t.predicate(p).conjuncts() {
			rest, owners = append(rest, c), append(owners, p)
		}
		if !t.propagate(rest, known) {
			return Needs{Never: p}
		}
	}
	var where []string
	for i, c := range rest {
		for _, name := range c.unknowns(nil) {
			needs.Unknown = append(needs.Unknown, Gap{owners[i], name, cmp.Or(t.why[owners[i]], "nothing is known of "+name)})
		}
		if !c.is(1) && !slices.Contains(where, c.operand(bindsAnd)) {
			where = append(where, c.operand(bindsAnd))
		}
	}
	needs.Requires, needs.Where = t.fewest(known), strings.Join(where, " && ")
	return needs
}

func (t *Translator) predicate(p *tablegen.Record) *term {
	if t.needs[p] == nil {
		if err := diag.Catch(func() { t.needs[p] = t.translate(p) }); err != nil {
			t.needs[p], t.why[p] = unknown{""}.condition(), err.Message
		}
	}
	return t.needs[p]
}

// immediate returns the subject as a number.
func (r *runner) immediate() *term {
	if r.Float || r.Lanes > 0 {
		refuse("it reads as an integer what is none")
	}
	if r.Bits == 0 || r.Bits >= 64 {
		return atom(r.Name, math.MinInt64, math.MaxInt64)
	}
	return atom(r.Name, ^ones(r.Bits-1), ones(r.Bits-1))
}

func (r *runner) constant() apInt {
	if r.Bits == 0 || r.Bits > 64 {
		refuse("it reads a constant whose width is not from 1 to 64 bits")
	}
	return apInt{r.immediate(), r.Bits}
}

func refuse(format string, args ...any) {
	diag.Throw(&diag.Error{Message: fmt.Sprintf(format, args...)})
}
