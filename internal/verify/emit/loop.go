package emit

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// loop is an emit that can branch to its own start. No value goes from one turn to the next, so the loop is right if the turn
// that leaves does what match does, and a turn that repeats does nothing.
type loop struct {
	start   *term.Term
	guesses []semantics.Access // its plain loads, which another thread can overtake
}

func loops(code []uint32) bool {
	for ; bytecode.Op(code[0]) != bytecode.Done; code = code[length(code):] {
		if bytecode.Op(code[0]) == bytecode.PushAgain {
			return true
		}
	}
	return false
}

// guess makes the last access, which was a plain load that gave a value, give any other instead.
func (m *machine) guess(v semantics.Value) semantics.Value {
	a := m.Accesses[len(m.Accesses)-1]
	if m.Bits(v) != m.Bits(a.Read) {
		semantics.Refuse("its loop has an instruction that both loads and computes")
	}
	a.Read = m.Of(v.Type, m.Choose(v.Type.Bits()))
	m.loop.guesses, m.Accesses = append(m.loop.guesses, a), m.Accesses[:len(m.Accesses)-1]
	return a.Read
}

// repeats removes the branches to the start of the loop, and returns whether one is taken.
func (m *machine) repeats() *term.Term {
	when := m.Bool(false)
	for _, b := range m.Branches {
		if b.To != m.loop.start {
			semantics.Refuse("its loop has another branch")
		}
		when = m.Or(when, b.When)
	}
	m.Branches = nil
	return when
}

// claimLoop limits the claims so far to the turn that leaves, and adds those about the others.
func (m *machine) claimLoop(r *semantics.Refinement, repeats *term.Term) {
	for i, claim := range r.Claims {
		r.Claims[i] = m.Or(repeats, claim)
	}
	harmless := m.And(m.Not(m.Undefined), m.Bool(len(m.Effects) == 0))
	for _, a := range m.Accesses {
		if a.Flags&mir.MemStore != 0 && a.Read.Lanes == nil {
			harmless = m.And(harmless, m.Not(a.When))
		} else if a.Flags&mir.MemStore != 0 {
			harmless = m.And(harmless, m.Eq(m.Bits(a.Read), m.Bits(a.Written)))
		}
	}
	r.Claim(m.Implies(repeats, harmless), semantics.Subject{What: "a turn of the loop changes something, and is then repeated"})
	alone := m.Bool(true)
	for _, g := range m.loop.guesses {
		i := slices.IndexFunc(m.Accesses, func(a semantics.Access) bool {
			return a.Address == g.Address && a.Bits == g.Bits && a.Read.Lanes != nil
		})
		if i < 0 {
			r.Claim(m.Bool(false), semantics.Subject{What: "the loop loads something other than what it updates"})
			return
		}
		alone = m.And(alone, m.Eq(m.Bits(g.Read), m.Bits(m.Accesses[i].Read)))
	}
	r.Claim(m.Not(m.And(alone, repeats)), semantics.Subject{What: "the loop repeats though no other thread came between"})
}
