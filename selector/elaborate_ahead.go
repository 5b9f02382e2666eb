package selector

import (
	"cmp"
	"sync/atomic"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/jobs"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// Records are elaborated ahead of their turn, on all cores, in the hope that they have no fault. What that would add to the
// pools waits for the record's turn, and a record with a fault is elaborated again then. So neither the table nor the
// messages depend on how many cores there are.

// drafter is what one goroutine needs to elaborate patterns.
type drafter struct {
	*compiler
	work    int                // how many more patterns it may elaborate
	waiting *[]func(*compiler) // if it works ahead, what waits for the turn of the record in hand

	omit  func(condition) bool // the conditions that it leaves out, to find those that contradict
	clash string               // the feature that the last variant both needed and ruled out

	memo       predicates.Memo
	scratchEnv predicates.Env // that of the scope last asked for
	inScope    *scope
	sources    map[*typed.Expr]string
	slabs      slabs
}

func (c *compiler) newDrafter(work int) *drafter {
	d := &drafter{compiler: c, work: work, sources: map[*typed.Expr]string{}}
	d.scratchEnv = predicates.Env{Vars: map[string]predicates.Var{}, Conditions: c.t.Conditions, Features: c.m.Features, Memo: &d.memo}
	d.scratchEnv.Used = func(name string) {
		if sc := d.inScope; sc != nil {
			cmp.Or(sc.vars.get(name), sc.top).wide = false
		}
	}
	return d
}

// inTurn adds to the pools, now or at the record's turn.
func (d *drafter) inTurn(add func(*compiler)) {
	if d.waiting == nil {
		add(d.compiler)
	} else {
		*d.waiting = append(*d.waiting, add)
	}
}

// goSource returns an expression as Go.
func (d *drafter) goSource(x *typed.Expr) string {
	source, known := d.sources[x]
	if !known {
		source = x.Go()
		d.sources[x] = source
	}
	return source
}

// draft is a record that was elaborated ahead of its turn.
type draft struct {
	sound    bool
	work     int
	pending  []func(*compiler)
	variants []*candidate // of a rule
}

// draftAll elaborates some records ahead. Each instruction and fragment that they name must have been analysed. The work
// on one reports whether it has been done.
func (c *compiler) draftAll(records int, work func(d *drafter, n int, into *draft) bool) []draft {
	drafts := make([]draft, records)
	if c.t.Faults.Machine {
		return drafts
	}
	drafters := make([]*drafter, jobs.Cores(records))
	for i := range drafters {
		drafters[i] = c.newDrafter(0)
	}
	var spent, faults atomic.Int64
	jobs.Run(records, len(drafters), func(job, n int) {
		d, into := drafters[job], &drafts[n]
		left := c.own.work - int(spent.Load())
		if d.work, d.waiting = left, &into.pending; left > 0 && faults.Load() < maxLookUps {
			if diag.Catch(func() { into.sound = work(d, n, into) }) != nil { // a fault is met again in its turn
				faults.Add(1)
			}
			into.work = left - d.work
			spent.Add(int64(into.work))
		}
	})
	for _, d := range drafters {
		*d = drafter{compiler: c} // the candidates keep it
	}
	return drafts
}

// adopt takes the turn of a draft, and reports whether it could.
func (c *compiler) adopt(d *draft) bool {
	if !d.sound || d.work > c.own.work {
		return false
	}
	c.own.work -= d.work
	for _, add := range d.pending {
		add(c)
	}
	return true
}

// eachRule passes the variants of each rule to keep, in order, unless the rule has a fault or vet finds one.
func (c *compiler) eachRule(rules []*model.Rule, m mode, vet func(n int), keep func(n int, v *candidate)) {
	drafts := c.draftAll(len(rules), func(d *drafter, n int, into *draft) bool {
		if !rules[n].Faulty {
			into.variants = d.variants(rules[n], m, nil)
		}
		return len(into.variants) > 0
	})
	for n, rule := range rules {
		c.tryRule(rule, m, func() {
			var list []*candidate
			if vet(n); c.adopt(&drafts[n]) {
				list = drafts[n].variants
			} else {
				list = c.possible(rule, m, nil)
			}
			for _, v := range list {
				keep(n, v)
			}
		})
	}
}

// slabs holds what elaborating allocates most.
type slabs struct {
	values slab[value]
	widths slab[width]
	words  slab[uint32]
}

// slab hands out the parts of large allocations.
type slab[T any] struct{ free []T }

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, 128))
	}
	part := s.free[:n:n]
	s.free = s.free[n:]
	return part
}
