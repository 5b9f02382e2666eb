package instance

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// mostValues is how many values a term can have for each of them to be tried. Those of a byte are among them.
const mostValues = 256

// sampledValues is how many are tried of a number that has more.
const sampledValues = 24

// search is the state of going through the instances of one rule.
type search struct {
	options  *Options
	ctx      context.Context
	rule     *compiled.Rule
	visit    func(*Instance) bool
	coverage Coverage
	err      error
	stopped  bool
	typed    bool // some types meet all that is asked of types
	possible bool // the conditions of some instance can be met, or may

	masking
	function mir.Function
	match    table.Match
}

// Each calls visit with every instance of every candidate of a rule, until that reports false. Visit may call Choose and Number,
// and is then called again for the other answers; it may also call semantics.Refuse. The error is the solver's.
func Each(ctx context.Context, o *Options, rule *compiled.Rule, visit func(*Instance) bool) (Coverage, error) {
	s := &search{options: o, ctx: ctx, rule: rule, visit: visit}
	for _, c := range rule.Candidates {
		var wheels odometer
		for more := true; more && s.goesOn(); more = wheels.advance() {
			var sh *shape
			if refused := semantics.Catch(func() { attempt(func() { sh = newShape(o, c, &wheels) }) }); refused != nil {
				s.refuse(refused.Reason)
			} else if sh != nil {
				s.assign(sh, sh.classes)
			}
		}
	}
	s.settleMasks()
	everyType := rule.Kind == compiled.Selection || rule.Kind == compiled.Alternative
	s.coverage.Unsatisfiable = (s.typed || everyType) && !s.possible && !s.stopped && s.coverage.Incomplete == "" && s.coverage.Refused == ""
	return s.coverage, s.err
}

func (s *search) refuse(reason string) { s.coverage.Refused = cmp.Or(s.coverage.Refused, reason) }

// LeaveOut records why not all instances are visited.
func (s *search) LeaveOut(reason string) {
	s.coverage.Incomplete = cmp.Or(s.coverage.Incomplete, reason)
}

// goesOn reports whether to look for another instance.
func (s *search) goesOn() bool {
	if !s.stopped && s.ctx.Err() != nil {
		s.LeaveOut(fmt.Sprintf("the time ran out after %d of its instances", s.coverage.Instances))
		s.stopped = true
	}
	return !s.stopped
}

// assign gives some classes their types, in every way that makes the instructions well formed.
func (s *search) assign(sh *shape, classes []*class) {
	if len(classes) == 0 {
		s.instances(sh)
		return
	}
	c := classes[0]
	var done []mir.Type
	for _, t := range c.types {
		if c.typ = t; s.stopped || !sh.wellFormed(c) || slices.ContainsFunc(done, func(d mir.Type) bool { return sh.covers(c, d, t) }) {
			continue
		}
		before := s.coverage.Instances
		if s.assign(sh, classes[1:]); c.role != plain && s.coverage.Instances > before {
			done = append(done, t)
		}
	}
}

func (s *search) instance(sh *shape, wheels *odometer) {
	in := &Instance{World: semantics.NewWorld(sh.m), Candidate: sh.candidate, Func: &s.function, Match: &s.match, search: s, shape: sh, wheels: wheels}
	in.Fix = in.fix
	visited := false
	refused := semantics.Catch(func() {
		visited = attempt(func() {
			in.build()
			in.assumeChecks()
			in.splitFactors()
			in.run()
			in.visiting = true
			s.stopped = !s.visit(in) || s.stopped
		})
	})
	if visited {
		s.coverage.Instances++
		s.possible = s.possible || s.stopped || in.mayHold()
	} else if refused != nil && in.HasAnyMask() {
		s.doubt = refused.Reason
	} else if refused != nil && s.coverage.Refused == "" && in.mayHold() {
		s.refuse(refused.Reason)
	}
}

// mayHold reports false if it is certain that nothing meets the conditions.
func (in *Instance) mayHold() bool {
	if in.Given.Op == term.Const {
		return in.Given.Is(1)
	} else if in.HasAnyMask() && in.method == byOrigins {
		return in.rootShuffle().Table.Admits(in.Given)
	}
	model, certain, err := in.options.Prover.Satisfy(in.ctx, in.Given)
	in.fail(err)
	return model != nil || !certain
}

func (s *search) fail(err error) {
	if err != nil {
		s.err, s.stopped = err, true
	}
}

// fix is World.Fix.
func (in *Instance) fix(t *term.Term) int64 {
	n, done := in.fixed[t]
	if done {
		return n
	}
	n = in.wheels.among(func() []int64 {
		numbers, complete := in.valuesOf(in.ctx, t)
		if !complete {
			in.LeaveOut("a number in it has too many values to try each")
			numbers = spread(numbers, sampledValues)
		}
		return numbers
	})
	in.fixed[t] = n
	in.Assume(in.Eq(t, in.Like(t, n)))
	return n
}

// spread returns at most n numbers, taken evenly from all.
func spread(all []int64, n int) []int64 {
	some := make([]int64, min(n, len(all)))
	for i := range some {
		some[i] = all[i*len(all)/len(some)]
	}
	return some
}

// LeftOut returns why some instances have been left out so far, or "".
func (s *search) LeftOut() string { return s.coverage.Incomplete }
