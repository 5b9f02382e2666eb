package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/td/tablegen"
)

// maxRules bounds the ways in which one pattern is spelt. The first are kept.
const maxRules = 64

// builder translates patterns, one at a time.
type builder struct {
	*context
	skips      map[*tablegen.Record]string
	conditions map[typedRecord]translation
	transforms map[typedRecord]translation
	classes    map[classKey]*machine.Class
	forms      map[formsKey][]*mapping.Form
	features   map[tablegen.Value]cxx.Needs // by the list of Predicates

	pattern *dag.Pattern // nil in a fragment
	wheels  []wheel
	arena   []term
	attempt
}

// wheel is a choice between spellings. Together they count as an odometer does.
type wheel struct{ at, size int }

// attempt is the making of one rule, or of one alternative of a fragment.
type attempt struct {
	draft
	turned  int // wheels so far
	lacks   []Lack
	root    *term
	terms   map[*dag.Node]*term
	bound   map[string]*term // by LLVM's names
	places  map[string]place // likewise
	names   []string         // that are taken
	written []string         // the instructions of the result, as they are written
	listed  []string         // the names of the leaves that match shows, in order
}

// draft is a rule before it has a place among the others.
type draft struct {
	match                 string
	emit, where, requires []string
	lets                  [][2]string
	needs                 []*Definition

	family     string // the opcode of its root
	outline    string // its match, without what fragments and constraints add
	forPointer bool   // it is an integer's pattern, taken for pointers
	overloads  string // for each value of an overloaded intrinsic, "i" for an integer or "f" for a float
	emitted    []emission
	access     access
	does       *machine.Meaning // if the instruction that it emits could say it all

	added, cost, ownCost, position int
	weight, size                   int // what LLVM takes its instructions to cost, and their CodeSize
	record                         *tablegen.Record
}

func newBuilder(c *context) *builder {
	return &builder{
		context: c, skips: map[*tablegen.Record]string{}, conditions: map[typedRecord]translation{}, transforms: map[typedRecord]translation{},
		classes: map[classKey]*machine.Class{}, forms: map[formsKey][]*mapping.Form{}, features: map[tablegen.Value]cxx.Needs{},
		attempt: attempt{terms: map[*dag.Node]*term{}, bound: map[string]*term{}, places: map[string]place{}},
	}
}

func (b *builder) begin() {
	b.arena = b.arena[:0]
	clear(b.terms)
	clear(b.bound)
	clear(b.places)
	b.attempt = attempt{terms: b.terms, bound: b.bound, places: b.places, names: b.names[:0]}
}

// keep returns a term that lasts until the next attempt begins.
func (b *builder) keep(t term) *term {
	if len(b.arena) == cap(b.arena) {
		b.arena = make([]term, 0, 2*cap(b.arena)+64)
	}
	b.arena = append(b.arena, t)
	return &b.arena[len(b.arena)-1]
}

func (b *builder) choose(n int) int {
	if n == 1 || b.pattern == nil {
		return 0
	}
	if b.turned == len(b.wheels) {
		b.wheels = append(b.wheels, wheel{size: n})
	}
	b.turned++
	return b.wheels[b.turned-1].at
}

func (b *builder) advance() bool {
	for b.wheels = b.wheels[:b.turned]; len(b.wheels) > 0; b.wheels = b.wheels[:len(b.wheels)-1] {
		last := &b.wheels[len(b.wheels)-1]
		if last.at++; last.at < last.size {
			return true
		}
	}
	return false
}

func (b *builder) lack(kind Kind, name string, record *tablegen.Record, detail string) {
	if !slices.ContainsFunc(b.lacks, func(l Lack) bool { return l.Kind == kind && l.Name == name }) {
		b.lacks = append(b.lacks, Lack{kind, name, record, detail})
	}
}

func (b *builder) unsupported(reason, detail string) { b.lack(Unsupported, reason, nil, detail) }

// misfit is unsupported for what may only follow from something else that is lacking.
func (b *builder) misfit(reason, detail string) {
	if len(b.lacks) == 0 {
		b.unsupported(reason, detail)
	}
}

func (b *builder) translate(p *dag.Pattern) *Outcome {
	o := &Outcome{Pattern: p}
	b.pattern, b.wheels = p, b.wheels[:0]
	b.begin()
	b.mention(p.Record)
	b.readPredicates()
	if p.Fault != nil {
		b.readFault()
		o.Lacks = b.lacks
		return o
	}
	common := b.attempt
	for tries, more := 0, true; more && tries < maxRules; tries, more = tries+1, b.advance() {
		b.begin()
		b.lacks, b.where, b.requires = slices.Clone(common.lacks), slices.Clip(common.where), slices.Clip(common.requires)
		if b.build(); len(b.lacks) == 0 && !o.has(&b.draft) {
			o.Rules = append(o.Rules, &Rule{Name: b.ruleName(len(o.Rules)), draft: b.draft})
		} else if tries == 0 {
			o.Lacks = b.lacks
		}
		if len(common.lacks) > 0 {
			break
		}
	}
	if len(o.Rules) > 0 {
		o.Lacks = nil
	}
	return o
}

// same reports whether two rules take the same instructions and do the same with them.
func (d *draft) same(other *draft) bool {
	return d.match == other.match && slices.Equal(d.emit, other.emit) && slices.Equal(d.where, other.where) &&
		slices.Equal(d.lets, other.lets) && slices.Equal(d.requires, other.requires)
}

func (b *builder) ruleName(earlier int) string {
	name := strings.Map(func(r rune) rune {
		if isIdentifier("a" + string(r)) {
			return r
		}
		return '_'
	}, b.pattern.Name)
	if b.forPointer {
		name += "-pointer"
	}
	if earlier > 1 || earlier == 1 && !b.forPointer {
		name += "-" + strconv.Itoa(earlier+1)
	}
	return name
}

func (b *builder) build() {
	p := b.pattern
	for n := range p.Source.All() {
		if n.Name != "" {
			b.names = append(b.names, spell(n.Name))
		}
	}
	b.survey(p.Result, place{})
	b.root = b.source(p.Source, slot{root: true})
	b.settleRoot()
	b.checkTerms()
	b.emitAll()
	b.checkSupplied()
	if len(b.lacks) > 0 {
		return
	}
	b.readAccess()
	if b.annotate(); len(b.lacks) == 0 {
		b.match, b.outline, b.added = b.print(0), outline(b.root), p.AddedComplexity
		b.checkRequirements()
		b.considerDoes()
	}
}

// mention notes a record that the mapping skips.
func (b *builder) mention(r *tablegen.Record) {
	if r == nil || len(b.Mapping.Skip.Entries) == 0 {
		return
	}
	reason, known := b.skips[r]
	if !known {
		if text, skipped := b.Mapping.Skip.Get(r.Name()); skipped && !r.Anonymous() {
			reason = cmp.Or(text, "the mapping skips it")
		}
		b.skips[r] = reason
	}
	if reason != "" {
		b.lack(Skipped, reason, r, r.Name())
	}
}

func (b *builder) readPredicates() {
	for _, p := range b.pattern.Predicates {
		b.mention(p)
	}
	list := b.pattern.Record.Field("Predicates")
	needs, known := b.features[list]
	if !known {
		needs = b.cxx.Needs(b.pattern.Predicates)
		b.features[list] = needs
	}
	if needs.Never != nil {
		b.lack(Impossible, needs.Never.Name()+" does not hold", needs.Never, "")
	}
	for _, u := range needs.Unknown {
		if u.Accessor != "" {
			b.lack(Accessor, u.Accessor, u.Predicate, u.Why)
		} else {
			b.lack(Predicate, u.Predicate.Name(), u.Predicate, u.Why)
		}
	}
	b.requires, b.where = needs.Requires, conjuncts(needs.Where)
}

func (b *builder) checkRequirements() {
	for _, feature := range b.requires {
		if slices.Contains(b.requires, "!"+feature) {
			b.lack(Impossible, "it needs a feature and rules it out", nil, feature)
		}
	}
}

func (b *builder) readFault() {
	switch fault := b.pattern.Fault; fault.Kind {
	case dag.Contradictory:
		b.lack(Impossible, "no types fit it, in this hardware mode", nil, fault.Message)
	case dag.Ambiguous:
		b.lack(Malformed, "its types cannot be inferred", nil, fault.Message)
	case dag.Unmatchable:
		b.lack(Impossible, "LLVM never matches it", nil, fault.Message)
	default:
		b.lack(Malformed, "it is malformed", nil, fault.Message)
	}
}

// reserved has the words that cannot name a value in a condition.
var reserved = strings.Fields("_ and contains else endsWith false if in let matches nil not or root startsWith true undef value zero")

// spell returns what a rule calls a name of LLVM's.
func spell(name string) string {
	if slices.Contains(reserved, name) {
		return name + "_"
	}
	return name
}

// fresh takes a name that the rule does not have yet.
func (b *builder) fresh(hint string) string {
	if !isIdentifier(hint) {
		hint = "x"
	}
	name := spell(hint)
	for n := 2; slices.Contains(b.names, name); n++ {
		name = hint + strconv.Itoa(n)
	}
	b.names = append(b.names, name)
	return name
}

// nameOf returns the name by which a condition can read a term, and gives it one if need be.
func (b *builder) nameOf(t *term, hint string) string {
	switch {
	case t.kind == number && t.bare:
		return enclose(strconv.FormatInt(t.number, 10))
	case t.kind == word:
		t.require("value == "+strconv.Quote(t.word), ofRule)
		t.kind, t.word = leaf, ""
	case t.kind == number:
		t.kind, t.word = leaf, "imm"
		t.require("value == "+strconv.FormatInt(t.number, 10), ofRule)
	}
	if t.name == "" {
		t.name = b.fresh(hint)
	}
	return t.name
}

func (b *builder) demand(text string) {
	if text != "true" && !slices.Contains(b.where, text) {
		b.where = append(b.where, text)
	}
}

func (b *builder) need(d *Definition) {
	if d != nil && !slices.Contains(b.needs, d) {
		b.needs = append(b.needs, d)
		for _, inner := range d.needs {
			b.need(inner)
		}
	}
}
