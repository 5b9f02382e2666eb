// Package origin proves claims about code that mostly moves bytes, by following where each byte comes from rather than what it is.
//
// The bytes that are moved have addresses. A choice between such bytes is the byte at a choice between their addresses, so a lane
// that is picked from 128 costs seven wires, where a solver for bit vectors would try each in turn.
//
// It only ever forgets: what it cannot follow can be anything. So it can prove a claim, but never refute one.
package origin

import (
	"context"

	"github.com/tblgen/tblgen/internal/logic/sat"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// AddressBits is the width of an address.
const AddressBits = 8

// Table is the bytes that have addresses.
type Table struct {
	// Name is that of the function (a term.Apply) from an address to its byte, or at a width of 1, to its flag.
	Name  string
	Bytes []*term.Term
	Flags []*term.Term // a truth for each address, such as whether a lane that starts there is poison; or nil
	// Related gives, for a use of that function, others that may have the same address. Any two that a claim needs to compare
	// must both be in it, or related to one that is.
	Related map[*term.Term][]*term.Term
}

// patience is how many dead ends one claim may meet.
const patience = 30000

// Proves reports whether it can show that each claim holds wherever given does.
func (t *Table) Proves(ctx context.Context, given *term.Term, claims []*term.Term) bool {
	p := t.assuming(given)
	for _, claim := range claims {
		if ctx.Err() != nil || p.solve(p.bits(claim)[0].Not()) != sat.Impossible {
			return false
		}
	}
	return true
}

// Admits reports false if it can show that a truth never holds.
func (t *Table) Admits(truth *term.Term) bool {
	return t.assuming(truth).solveWith(everything, sat.True, nil) != sat.Impossible
}

type address [AddressBits]sat.Lit

// cell is the byte at an address, or its flag.
type cell struct {
	at    address
	width int
}

// read is what a cell holds.
type read struct {
	cell
	bits    word
	related []*term.Term
}

type prover struct {
	*sat.Circuit
	table     *Table
	addresses map[place]int
	holders   map[*term.Term]bool // the terms of those places
	moves     map[place]*moved
	words     map[*term.Term]word
	computed  map[*term.Term]word
	reads     map[cell]*read
	readOf    map[sat.Lit]*read // by each of its bits
	premises
}

func (t *Table) assuming(given *term.Term) *prover {
	p := &prover{
		Circuit: sat.New(), table: t, addresses: map[place]int{}, holders: map[*term.Term]bool{}, moves: map[place]*moved{},
		words: map[*term.Term]word{}, computed: map[*term.Term]word{},
		reads: map[cell]*read{}, readOf: map[sat.Lit]*read{},
	}
	for i, b := range t.Bytes {
		at := place{b, 0}.inner()
		if _, taken := p.addresses[at]; !taken && at.term.Op != term.Const && at.term.Width%8 == 0 {
			p.addresses[at], p.holders[at.term] = i, true
		}
	}
	for i, flag := range t.Flags {
		if flag != nil && flag.Op != term.Const && !p.holders[flag] {
			p.addresses[place{flag, 0}], p.holders[flag] = i, true
		}
	}
	p.assume(p.bits(given)[0])
	return p
}

func (p *prover) read(at cell) *read {
	r := p.reads[at]
	if r == nil {
		r = &read{cell: at, bits: make(word, at.width)}
		for i := range r.bits {
			r.bits[i] = p.Input()
			p.readOf[r.bits[i]] = r
		}
		p.reads[at] = r
	}
	return r
}

// solve tries a goal on more and more of the premises, starting with as many as were enough for the last.
func (p *prover) solve(goal sat.Lit) sat.Answer {
	if goal == sat.False || p.known[goal.Not()] {
		return sat.Impossible
	}
	reads := p.readsFor(goal)
	for r := p.reach; ; r++ {
		if answer := p.solveWith(r, goal, reads); answer == sat.Impossible || r == everything {
			if len(reads) > 0 { // any other claim says nothing of the lanes
				p.reach = min(r, neighbours)
			}
			return answer
		}
	}
}

// readsFor returns the reads in a goal, and those that are related to them.
func (p *prover) readsFor(goal sat.Lit) (reads []*read) {
	seen := map[*read]bool{nil: true}
	add := func(r *read) {
		if !seen[r] {
			seen[r], reads = true, append(reads, r)
		}
	}
	for _, l := range p.Inputs(goal) {
		add(p.readOf[l])
	}
	for _, r := range reads {
		for _, other := range r.related {
			add(p.readOf[p.bits(other)[0]])
		}
	}
	return reads
}

// solveWith also says, of some reads, that those at one address are equal.
func (p *prover) solveWith(r reach, goal sat.Lit, reads []*read) sat.Answer {
	s := p.solver
	s.Forget()
	s.Assume(goal)
	about := []sat.Lit{goal}
	for i, x := range reads {
		about = append(append(about, x.at[:]...), x.bits...)
		for _, y := range reads[:i] {
			if x.width != y.width {
				continue
			}
			for j, same := 0, p.same(x.at[:], y.at[:]); j < x.width && same != sat.False; j++ {
				s.Assume(same.Not(), x.bits[j].Not(), y.bits[j])
				s.Assume(same.Not(), x.bits[j], y.bits[j].Not())
			}
		}
	}
	for _, premise := range p.bearingOn(p.Inputs(about...), r) {
		s.Assume(premise.either...)
	}
	return s.Solve(sat.True, patience)
}
