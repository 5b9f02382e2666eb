package dag

import (
	"cmp"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/td/tablegen"
)

// A reader is what all the builders of a target share.
type reader struct {
	target   *machine.Target
	universe *universe
	// symbols are by the ID of their records.
	symbols []atomic.Pointer[symbol]
}

// Read returns the patterns of a target's records. It fails only if the value types do not allow inference at all.
func Read(records *tablegen.Records, target *machine.Target) (*Set, error) {
	u, err := newUniverse(target)
	if err != nil {
		return nil, err
	}
	last := 0
	for _, record := range records.Defs() {
		last = max(last, record.ID())
	}
	r := &reader{target: target, universe: u, symbols: make([]atomic.Pointer[symbol], last+1)}

	holders := slices.Concat(records.DerivedFrom("Instruction"), records.DerivedFrom("Pattern"))
	slices.SortFunc(holders, func(a, b *tablegen.Record) int { return cmp.Compare(a.ID(), b.ID()) })
	holders = slices.Compact(holders)
	readings := make([]reading, len(holders))
	builders := make([]*builder, jobs.Count(runtime.GOMAXPROCS(0), len(holders)))
	for job := range builders {
		builders[job] = r.newBuilder()
	}
	if err := jobs.Each(len(holders), len(builders), func(job, n int) error {
		readings[n] = builders[job].read(holders[n])
		return nil
	}, nil); err != nil {
		return nil, err
	}

	s := &Set{reader: r, inferred: map[*tablegen.Record]Effects{}}
	for n, reading := range readings {
		s.Patterns = append(s.Patterns, reading.patterns...)
		// An instruction's own pattern comes before any other.
		if _, known := s.inferred[reading.instruction]; reading.instruction != nil && (!known || reading.instruction == holders[n]) {
			s.inferred[reading.instruction] = reading.effects
		}
	}
	distinguish(s.Patterns)
	return s, nil
}

func (r *reader) newBuilder() *builder {
	return &builder{reader: r, solver: solver{sets: r.universe}, inSource: map[string]*Node{}, inOutput: map[string]*Node{}}
}

// A reading is what one record holds.
type reading struct {
	patterns []*Pattern
	inference
}

func (b *builder) read(record *tablegen.Record) reading {
	d, ok := b.draft(record)
	if !ok {
		return reading{}
	}
	common := Pattern{
		Record: record, Name: d.name(), Outputs: d.outputs, Implicit: d.implicit,
		AddedComplexity: int(record.Field("AddedComplexity").Int()),
	}
	if positions := record.Positions(); len(positions) > 0 {
		common.Position = positions[0]
	}
	for _, v := range record.Field("Predicates").List() {
		if p := v.Def(); p != nil && !slices.Contains(common.Predicates, p) {
			common.Predicates = append(common.Predicates, p)
		}
	}
	b.siblings = nil
	r := b.multiply(d, &common)
	if len(b.typed) > 0 && anyAmbiguous(r.patterns) {
		b.siblings = agreed(b.typed)
		r = b.multiply(d, &common)
	}
	return r
}

// multiply makes a pattern of each alternative of a draft, with the fields that they have in common.
func (b *builder) multiply(d *draft, common *Pattern) reading {
	var r reading
	b.fault, b.typed = d.fault, b.typed[:0]
	whole := d.fault == nil && b.alternatives(func() {
		source, result := b.build(d)
		if b.vacant {
			return
		}
		p := *common
		if b.fault == nil {
			if r.instruction == nil {
				r.inference = infer(source, result)
			}
			source, result = b.settle(source, result)
		}
		if p.Fault = b.fault; p.Fault == nil {
			p.Source, p.Result, p.Complexity = source, result, complexity(source)+p.AddedComplexity
			b.typed = append(b.typed, b.places...)
		}
		r.patterns = append(r.patterns, &p)
	})
	if !whole {
		p := *common
		p.Fault = b.fault
		r.patterns = []*Pattern{&p}
	}
	for i, p := range r.patterns {
		p.Alternative, p.Alternatives = i, len(r.patterns)
	}
	return r
}

// alternatives calls build for each combination of the choices that it makes. If it meets a limit it reports false,
// and leaves the fault.
func (b *builder) alternatives(build func()) bool {
	b.choices, b.steps, b.exhausted = b.choices[:0], 0, false
	for count := 1; ; count++ {
		b.begin()
		if count > maxAlternatives {
			b.fail(Malformed, "its fragments multiply out to more than %d alternatives", maxAlternatives)
			return false
		}
		if build(); b.exhausted {
			return false
		} else if !b.advance() {
			return true
		}
	}
}

// Bodies returns the alternatives of a fragment by itself, inlined. Its operands are Values that have its Parameters
// as names, and the first of a root's Uses is the fragment. A type that depends on the place of use is nil.
// Alternatives that no type fits are left out.
func (s *Set) Bodies(fragment *tablegen.Record) ([]*Node, *Fault) {
	b := s.reader.newBuilder()
	b.alone = true
	sym := b.symbol(fragment)
	if sym.role != roleFragment {
		return nil, &Fault{Malformed, fragment.Name() + " is not a fragment"}
	}
	var bodies []*Node
	var fault *Fault
	if !b.alternatives(func() {
		b.inResult = fragment.IsA("OutPatFrag")
		body := b.inline(sym, fragment.Field("Operands"), "", nil)
		if b.vacant {
			return
		}
		b.bind(body, b.inSource)
		if b.solve(); b.consistent() {
			b.assign(body, nil)
			bodies = append(bodies, b.elide(body))
		}
		fault = cmp.Or(fault, b.fault)
	}) {
		return nil, b.fault
	} else if bodies == nil {
		return nil, fault
	}
	return bodies, nil
}
