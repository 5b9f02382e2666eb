package smt

import (
	"context"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/algebra"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// A solver is slow to compare wide sums or shifts by a variable, and cannot compare wide products or quotients. What is here only
// ever finds that a truth never holds; where it fails, the solver has the last word.

const (
	wide       = 32  // bits, from which on a solver needs help
	mostSmall  = 256 // the greatest count of a shift that is tried
	mostSplits = 2
	fewTerms   = 300
)

func isShift(t *term.Term) bool { return t.Op >= bv.Shl && t.Op <= bv.AShr }

func isProduct(t *term.Term) bool { return t.Op >= bv.Mul && t.Op <= bv.SRem && t.Width > 8 }

// needsHelp reports whether a truth is of integers, and has a product or is wide.
func needsHelp(terms []*term.Term) bool {
	return !slices.ContainsFunc(terms, func(t *term.Term) bool { return t.Op.IsFloat() }) &&
		slices.ContainsFunc(terms, func(t *term.Term) bool {
			return isProduct(t) || t.Width >= wide && t.Op >= bv.Add && t.Op <= bv.AShr
		})
}

// failsForAll reports whether the truth of a query has so few bits that each of their values is a case, and holds in none.
func (q *query) failsForAll(truth *term.Term) bool {
	const mostBits = 9
	n := 0
	for _, v := range q.vars {
		n += v.Width
	}
	if n > mostBits || q.loose {
		return false
	}
	t := newTester(truth, nil, truth)
	return !t.search(context.Background(), 1<<n, func() bool { return true }) && t.exhausted
}

// cancels reports whether a small truth is false once its sums and products are multiplied out.
func cancels(b *term.Builder, truth *term.Term) bool {
	terms := term.Walk(truth)
	return len(terms) < fewTerms && slices.ContainsFunc(terms, func(t *term.Term) bool { return t.Op >= bv.Add && t.Op <= bv.Mul }) &&
		algebra.Normal(b, truth).Is(0)
}

// byCases reports whether it can show, with little or nothing from the solver, that a truth never holds.
func (d *decision) byCases(truth *term.Term, q *query) (bool, error) {
	terms := term.Walk(truth)
	if !d.CanProve() || !needsHelp(terms) {
		return false, nil
	}
	if !slices.ContainsFunc(terms, isProduct) {
		if r, _, err := d.solve(d.ctx, q, d.Patience/64); r != unknown || err != nil {
			return r == unsatisfiable, err
		}
	}
	ctx, cancel := context.WithTimeout(d.ctx, 2*d.Patience)
	defer cancel()
	never, err := d.never(ctx, truth, 0)
	if never && err == nil {
		d.remember(q)
	}
	return never, err
}

func (d *decision) never(ctx context.Context, truth *term.Term, splits int) (bool, error) {
	if truth.Op == term.Const || ctx.Err() != nil {
		return truth.Is(0), nil
	}
	if splits < mostSplits {
		if of, values, err := d.cases(truth); values != nil || err != nil {
			for _, v := range values {
				if never, err := d.never(ctx, d.Builder.Substitute(truth, map[*term.Term]*term.Term{of: v}), splits+1); !never || err != nil {
					return false, err
				}
			}
			return err == nil, err
		}
	}
	if algebra.Normal(d.Builder, truth).Is(0) {
		return true, nil
	}
	if facts := divisionFacts(d.Builder, truth); !facts.Is(1) {
		if r, _, err := d.solve(ctx, write(d.Builder.And(truth, facts), nil, abstract), d.Patience); r == unsatisfiable || err != nil {
			return err == nil, err
		}
	}
	if splits == 0 {
		return false, nil
	}
	r, _, err := d.solve(ctx, write(truth, nil, exact), d.Patience)
	return r == unsatisfiable, err
}

// steering returns what the counts of shifts, and the operands of products and quotients, are made of.
func steering(truth *term.Term) []*term.Term {
	var roots []*term.Term
	for _, t := range term.Walk(truth) {
		if isShift(t) {
			roots = append(roots, t.Args[1])
		} else if isProduct(t) {
			roots = append(roots, t.Args[1], t.Args[0])
		}
	}
	return term.Walk(roots...)
}

// cases returns a term that steers a truth, and others of which it equals one wherever the truth holds; or nil.
func (d *decision) cases(truth *term.Term) (of *term.Term, values []*term.Term, err error) {
	b, terms := d.Builder, steering(truth)
	for _, v := range terms {
		if v.Op != term.Var {
			continue
		}
		few, err := d.fewValues(truth, v)
		for _, value := range few {
			values = append(values, b.Constant(value))
		}
		if values != nil || err != nil {
			return v, values, err
		}
	}
	for _, t := range term.Walk(truth) {
		if !isShift(t) || t.Width < wide {
			continue
		}
		count := term.Walk(t.Args[1])
		if i := slices.IndexFunc(count, func(t *term.Term) bool { return t.Op == bv.URem && t.Args[1].Op == term.Const }); i >= 0 {
			n, _ := count[i].Args[1].Int64()
			for v := int64(0); v < n && n <= mostSmall; v++ {
				values = append(values, b.Like(count[i], v))
			}
			return count[i], values, nil
		}
		if vars := term.Vars(t.Args[1]); len(vars) == 1 && t.Width <= 2*mostSmall {
			return vars[0], d.byLowBits(vars[0], min(bits.Len(uint(t.Width-1)), 8)), nil
		}
	}
	return nil, nil, nil
}

// byLowBits returns a variable with each value in its n lowest bits.
func (d *decision) byLowBits(v *term.Term, n int) (values []*term.Term) {
	b := d.Builder
	n = min(n, v.Width)
	for low := range int64(1) << n {
		value := b.Int(n, low)
		if n < v.Width {
			value = b.Concat(b.Extract(v, n, v.Width-n), value)
		}
		values = append(values, value)
	}
	return values
}

// narrowed returns a truth that can hold just if the given one can, and in which a count has no more bits than it needs. The
// instances of a rule that differ only in the types of their counts are then one query.
func (d *decision) narrowed(truth *term.Term) (*term.Term, error) {
	b, with := d.Builder, map[*term.Term]*term.Term{}
	if !d.CanProve() {
		return truth, nil
	}
	truth = withoutUnreadBits(b, truth)
	for _, v := range steering(truth) {
		if v.Op != term.Var {
			continue
		}
		few, err := d.fewValues(truth, v)
		if err != nil {
			return nil, err
		}
		n := 1
		for _, value := range few {
			n = max(n, value.Unsigned().BitLen())
		}
		if few != nil && n <= 8 && n < v.Width {
			with[v] = b.ZExt(b.Var(v.Name, n), v.Width)
		}
	}
	return b.Substitute(truth, with), nil
}

// withoutUnreadBits makes a count a narrow variable where a truth reads only its low bits, or only its remainder by a small number.
func withoutUnreadBits(b *term.Builder, truth *term.Term) *term.Term {
	counts := slices.DeleteFunc(steering(truth), func(t *term.Term) bool { return t.Op != term.Var })
	if len(counts) == 0 {
		return truth
	}
	users, with, inRange := map[*term.Term][]*term.Term{}, map[*term.Term]*term.Term{}, b.Bool(true)
	for _, t := range term.Walk(truth) {
		for _, a := range t.Args {
			users[a] = append(users[a], t)
		}
	}
	for _, v := range counts {
		read := 0
		for _, u := range users[v] {
			if read = max(read, u.Low+u.Width); u.Op != bv.Extract {
				read = v.Width
			}
		}
		if u := users[v][0]; len(users[v]) == 1 && u.Op == bv.URem && u.Args[1].Op == term.Const && !u.Args[1].Is(0) {
			by := u.Args[1].Value.Unsigned()
			rest := b.Var(v.Name, by.BitLen())
			with[u], inRange = b.ZExt(rest, u.Width), b.And(inRange, b.Ult(rest, b.Big(rest.Width, by)))
		} else if read < v.Width {
			with[v] = b.ZExt(b.Var(v.Name, read), v.Width)
		}
	}
	return b.And(inRange, b.Substitute(truth, with))
}

// fewValues returns all the values that the conjuncts of a truth that name only one variable leave it, if they are all small, or
// powers of two, their negatives or their neighbours. Otherwise it returns nil.
func (d *decision) fewValues(truth, v *term.Term) ([]bv.Bits, error) {
	b := d.Builder
	own := b.Bool(true)
	for _, whole := range conjuncts(truth) {
		for _, against := range alternatives(b.Not(whole)) {
			if vars := term.Vars(against); len(vars) == 1 && vars[0] == v {
				own = b.And(own, b.Not(against))
			}
		}
	}
	if own.Op == term.Const {
		return nil, nil
	}
	q := write(own, nil, exact)
	if known, ok := d.solver.few.Load(q.text); ok || q.loose {
		values, _ := known.([]bv.Bits)
		return values, nil
	}
	values, others := guess(b, own, v)
	if values != nil && !others.Is(0) {
		r, _, err := d.solve(d.ctx, write(b.And(own, others), nil, exact), d.Patience/2)
		if r == unknown || err != nil {
			return nil, err
		} else if r == satisfiable {
			values = nil
		}
	}
	d.solver.few.Store(q.text, values)
	return values, nil
}

// guess returns the likely values of a variable for which a truth holds, and whether it has one that was not tried.
func guess(b *term.Builder, truth, v *term.Term) (values []bv.Bits, others *term.Term) {
	p := term.Compile(truth)
	holds := func(value bv.Bits) bool {
		p.Set(v, value)
		p.Run()
		return p.Value(truth).Bit(0)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		if v.Width > 9 && holds(bv.Int(v.Width, random.Int64())) {
			return nil, nil
		}
	}
	small := int64(mostSmall)
	if v.Width <= 8 {
		small = 1<<v.Width - 1
	}
	for n := range small + 1 {
		if value := bv.Int(v.Width, n); holds(value) {
			values = append(values, value)
		}
	}
	others = b.Ult(b.Like(v, small), v)
	for n := range v.Width {
		power := new(big.Int).Lsh(big.NewInt(1), uint(n))
		for _, near := range []*big.Int{power, new(big.Int).Neg(power), new(big.Int).Sub(power, big.NewInt(1)), new(big.Int).Add(power, big.NewInt(1))} {
			if value := bv.Big(v.Width, near); holds(value) && !slices.ContainsFunc(values, value.Equal) {
				values, others = append(values, value), b.And(others, b.Ne(v, b.Constant(value)))
			}
		}
	}
	return values, others
}
