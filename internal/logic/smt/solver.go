// Package smt decides claims about terms: with z3, as a subprocess that speaks SMT-LIB, and by testing where there is no
// z3 or it runs out of time. Nothing but an "unsat" or an identity of terms is a proof, and a counterexample counts only once
// evaluation has confirmed it.
package smt

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// Solver is a z3 program, or the lack of one, and what it has proved so far. It is safe for concurrent use.
type Solver struct {
	Version string // as it tells it, or "" if there is none

	path   string
	proved sync.Map // the hashes of the queries that have no solution
	slow   sync.Map // by the hash of a query: a time in which it got no answer
	few    sync.Map // by the query for a truth of one variable: all its values, if they are few
}

// patience is how long a solver may take over a trivial query, on a busy machine.
const patience = 10 * time.Second

// New tries the z3 at a path on some queries whose answers are known. With no path, the Solver only tests.
func New(ctx context.Context, path string) (*Solver, error) {
	s := &Solver{path: path}
	if path == "" {
		return s, nil
	}
	p := s.NewProver()
	defer p.Close()
	var b term.Builder
	x := b.Var("x", 8)
	for _, known := range []struct {
		truth *term.Term
		want  reply
	}{{b.Eq(b.Add(x, x), b.Int(8, 7)), unsatisfiable}, {b.Eq(b.Mul(x, b.Int(8, 3)), b.Int(8, 21)), satisfiable}} {
		got, model, err := p.process.solve(ctx, write(known.truth, nil, exact), patience)
		switch {
		case err != nil:
			return nil, err
		case got == unknown:
			return nil, fmt.Errorf("%w: %s gave no answer to a trivial query", ErrSolver, path)
		case got != known.want || got == satisfiable && model[x].Uint64() != 7:
			return nil, fmt.Errorf("%w: %s gave a wrong answer to a trivial query", ErrSolver, path)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	version, err := p.process.ask(ctx, "(get-info :version)\n")
	if _, scanned := fmt.Sscanf(version, "(:version %q)", &s.Version); err != nil || scanned != nil {
		return nil, p.process.nonsense(version)
	}
	return s, nil
}

// Prover decides one goal at a time, with a process of its own. It belongs to one goroutine.
type Prover struct {
	// Patience is the most time that one query gets, if the context leaves that much. After it, the claim is tested.
	Patience time.Duration
	// Queries counts those that the process was asked, and Spent is the time that they took.
	Queries int
	Spent   time.Duration
	// Unanswered counts those on which it gave up, and might not with more time.
	Unanswered int

	solver  *Solver
	process process
}

// Hurry is a Patience in which a solver only finds plain faults. It is then not asked about wide products and quotients at all.
const Hurry = 30 * time.Millisecond

// NewProver returns a prover, which must be closed.
func (s *Solver) NewProver() *Prover {
	return &Prover{Patience: 2 * time.Second, solver: s, process: process{path: s.path}}
}

// Close ends the process.
func (p *Prover) Close() { _ = p.process.stop() }

// CanProve reports whether there is a solver.
func (p *Prover) CanProve() bool { return p.solver.path != "" }

func (q *query) hash() [sha256.Size]byte { return sha256.Sum256([]byte(q.text)) }

func (p *Prover) knows(q *query) bool {
	_, ok := p.solver.proved.Load(q.hash())
	return ok
}

func (p *Prover) remember(q *query) { p.solver.proved.Store(q.hash(), struct{}{}) }

func (p *Prover) solve(ctx context.Context, q *query, limit time.Duration) (reply, Model, error) {
	hash := q.hash()
	if _, proved := p.solver.proved.Load(hash); proved {
		return unsatisfiable, nil, nil
	} else if !p.CanProve() {
		return unknown, nil, nil
	}
	if spent, ok := p.solver.slow.Load(hash); ok && spent.(time.Duration) >= limit {
		p.Unanswered++
		return unknown, nil, nil
	}
	start := time.Now()
	r, model, err := p.process.solve(ctx, q, limit)
	if r == unknown {
		if p.Unanswered++; err == nil && time.Since(start) >= limit {
			p.solver.slow.Store(hash, limit)
		}
	}
	if p.Queries, p.Spent = p.Queries+1, p.Spent+time.Since(start); r == unsatisfiable && err == nil {
		p.solver.proved.Store(hash, struct{}{})
	}
	return r, model, err
}

// Satisfy looks for values for which a truth holds. If it finds none, certain says whether there are none.
func (p *Prover) Satisfy(ctx context.Context, truth *term.Term) (model Model, certain bool, err error) {
	tries := quickTries
	if !p.CanProve() {
		tries = manyTries
	}
	t := newTester(truth, nil, truth)
	if t.search(ctx, tries, func() bool { return true }) {
		return t.model(), true, nil
	} else if t.exhausted {
		return nil, true, nil
	}
	r, model, err := p.solve(ctx, write(truth, nil, sameNaN), max(p.Patience, time.Second))
	if r != satisfiable {
		model = nil
	}
	return model, r != unknown, err
}

// Values returns values that a term can have where a truth holds: all of them, if complete is set, and otherwise a seeded
// sample of at most limit.
func (p *Prover) Values(ctx context.Context, b *term.Builder, given, of *term.Term, limit int) (values []bv.Bits, complete bool, err error) {
	given = relevant(b, given, of)
	if with := pinned(given).constants(b); b.Substitute(given, with).Is(0) {
		return nil, true, nil
	} else if one := b.Substitute(of, with); one.Op == term.Const {
		return []bv.Bits{one.Value}, true, nil
	}
	if vars := term.Vars(given, of); len(vars) == 1 && p.CanProve() {
		few, err := (&decision{Prover: p, Goal: &Goal{Builder: b}, ctx: ctx}).fewValues(given, vars[0])
		for _, v := range few {
			if v = (Model{vars[0]: v}).Eval(of); !slices.ContainsFunc(values, v.Equal) {
				values = append(values, v)
			}
		}
		if err != nil || len(values) > 0 && len(values) <= limit {
			return values, err == nil, err
		}
		values = nil
	}
	seen := map[string]bool{}
	add := func(v bv.Bits) bool {
		if !seen[v.String()] {
			seen[v.String()], values = true, append(values, v)
		}
		return len(values) > limit
	}
	t := newTester(given, nil, of)
	if t.search(ctx, manyTries, func() bool { return add(t.program.Value(of)) }) {
		return values[:limit], false, nil
	} else if t.exhausted {
		return values, true, nil
	}
	excluded, truth, program := 0, given, term.Compile(given, of)
	for {
		for ; excluded < len(values); excluded++ {
			given = b.And(given, b.Ne(of, b.Constant(values[excluded])))
		}
		r, model, err := p.solve(ctx, write(given, nil, sameNaN), p.Patience)
		if r != satisfiable || err != nil {
			return values, r == unsatisfiable && err == nil, err
		}
		v := model.Eval(of)
		if seen[v.String()] {
			return values, false, nil
		} else if add(v) || tryShifts(program, model, truth, of, add) {
			return values[:limit], false, nil
		}
	}
}

// tryShifts spares the solver the values that a term has once its one variable is shifted, since the numbers that a rule takes
// are often one pattern of bits in every place. It stops when found reports true.
func tryShifts(program *term.Program, model Model, given, of *term.Term, found func(bv.Bits) bool) bool {
	vars := term.Vars(of)
	if len(vars) != 1 {
		return false
	}
	for v, to := range model {
		program.Set(v, to)
	}
	v := vars[0]
	pattern := model.Eval(v).Unsigned()
	pattern.Rsh(pattern, pattern.TrailingZeroBits())
	for range v.Width {
		program.Set(v, bv.Big(v.Width, pattern))
		if program.Run(); program.Value(given).Bit(0) && found(program.Value(of)) {
			return true
		}
		pattern = new(big.Int).Lsh(pattern, 1)
	}
	return false
}

// Eval returns the value of a term.
func (m Model) Eval(t *term.Term) bv.Bits {
	p := term.Compile(t)
	for v, to := range m {
		p.Set(v, to)
	}
	p.Run()
	return p.Value(t)
}
