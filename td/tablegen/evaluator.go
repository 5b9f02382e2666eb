package tablegen

import (
	"hash/maphash"
	"io"
	"strings"

	"github.com/tblgen/tblgen/internal/diag"
)

// evaluator builds values and records in a store. It stops at the first fault, through diag.Throw.
type evaluator struct {
	*store
	notes io.Writer
	at    pos // what is being evaluated, for a fault that no record is to blame for

	nodes     table
	nodeCount uint32
	arena     strings.Builder // holds computed strings
	stack     []val           // operands that are being gathered
	bytes     []byte          // a string that is being built
	variables [variableKinds]int

	typeIndex
	fitted  [1 << fittedBits]fitting
	regexps map[string]compiledRegexp

	envs   []*env // the first inUse are live, and the rest await reuse
	inUse  int
	stamps uint32

	noFields  *shape
	noParents *lineage
	era       int // counts the times that a class gained a superclass after it was first used

	defs, classList []*Record
	instances       map[val]instance
	defsets         []*defset
	created         int32
	anonymous       uint32

	spent
}

func newEvaluator(src *sources, notes io.Writer) *evaluator {
	e := &evaluator{
		store: &store{
			src: src, strings: newTable(), seed: maphash.MakeSeed(),
			classNamed: map[val]*Record{}, trail: make([]trailStep, 1),
		},
		notes: notes, nodes: newTable(), regexps: map[string]compiledRegexp{},
		noFields: &shape{}, noParents: &lineage{typ: anyRecord}, instances: map[val]instance{},
	}
	e.declareTypes()
	e.add(node{op: opNone})
	e.add(node{op: opUnset, weight: 1})
	e.add(node{op: opUnset, weight: 1})
	e.add(node{op: opBit, typ: bitType, weight: 1})
	e.add(node{op: opBit, typ: bitType, weight: 1, arg: [2]val{1}})
	for i := range val(smallInts) {
		e.add(node{op: opInt, typ: intType, weight: 3, arg: [2]val{i}})
	}
	return e
}

func (e *evaluator) failAt(at pos, format string, args ...any) {
	diag.Fail(e.src.at(at), format, args...)
}

func (e *evaluator) fail(format string, args ...any) { e.failAt(e.at, format, args...) }

// failIn blames a record, if there is one.
func (e *evaluator) failIn(r *Record, format string, args ...any) {
	if r == nil || r.at == 0 {
		e.fail(format, args...)
	}
	diag.Throw(e.traced(diag.Errorf(e.src.at(r.at), format, args...), r))
}

// traced adds to a fault the statements that led to a record.
func (e *evaluator) traced(fault *diag.Error, r *Record) *diag.Error {
	const most = 16
	places := r.places()[1:]
	for _, at := range places[max(0, len(places)-most):] {
		fault.Note("instantiated at " + e.src.at(at).String())
	}
	if last := e.src.at(e.at); len(places) == 0 && e.at != 0 && last.FileLine() != fault.Pos.FileLine() {
		fault.Note("while evaluating " + last.String())
	}
	return fault
}

// show returns a value for a message.
func (e *evaluator) show(v val) string {
	const longest = 200
	text := (&speller{store: e.store, limit: longest + 1}).appendValue(nil, v)
	if len(text) > longest {
		return strings.ToValidUTF8(string(text[:longest]), "") + "…"
	}
	return string(text)
}

// describe returns a value and its type for a message.
func (e *evaluator) describe(v val) string {
	switch t := e.typeOf(v); t {
	case noType:
		return "?"
	case anyRecord:
		return e.show(v) + ", a record of no class"
	default:
		return e.show(v) + ", of type " + e.typeName(t)
	}
}
