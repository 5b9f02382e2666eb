package smt

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/internal/logic/term"
)

// A claim with choices must hold for some of them, which takes a quantifier. So the hinted ones are tried first, and then each if
// they are few.

// groups returns the claims, with those that share a choice together.
func (d *decision) groups() (groups [][]int) {
	owner := map[*term.Term]int{}
	for i, claim := range d.Claims {
		if groups = append(groups, []int{i}); len(d.Choices) == 0 {
			continue
		}
		for _, c := range d.choicesIn(claim) {
			if j, ok := owner[c]; ok && j != i {
				groups[i], groups[j] = append(groups[i], groups[j]...), nil
				for other, k := range owner {
					if k == j {
						owner[other] = i
					}
				}
			}
			owner[c] = i
		}
	}
	return groups
}

func (d *decision) choicesIn(t *term.Term) []*term.Term {
	return slices.DeleteFunc(term.Vars(t), func(v *term.Term) bool { return !slices.Contains(d.Choices, v) })
}

// fixed returns a term with every variable but the choices at its value.
func (d *decision) fixed(t *term.Term, model Model) *term.Term {
	with := map[*term.Term]*term.Term{}
	for _, v := range term.Vars(t) {
		if value, ok := model[v]; slices.Contains(d.Choices, v) {
			continue
		} else if with[v] = d.Builder.Like(v, 0); ok {
			with[v] = d.Builder.Constant(value)
		}
	}
	return d.Builder.Substitute(t, with)
}

// choose decides claims that fail with the hinted choices, as an answer shows.
func (d *decision) choose(claims []int, hinted Answer) (Answer, error) {
	b, all := d.Builder, d.Builder.Bool(true)
	for _, i := range claims {
		all = b.And(all, d.Claims[i])
	}
	if some := d.spellOut(all); some != nil {
		a, err := d.claim(some)
		a.Claim = hinted.Claim
		return a, err
	}
	hopeless := func(model Model) (bool, error) {
		found, certain, err := d.Satisfy(d.ctx, d.fixed(all, model))
		return found == nil && certain, err
	}
	if none, err := hopeless(hinted.Model); none || err != nil {
		return hinted, err
	}
	fails := b.And(d.Given, b.Not(all))
	r, model, err := d.solve(d.ctx, write(fails, d.choicesIn(all), exact), d.Patience)
	if r == unsatisfiable || err != nil {
		return Answer{}, err
	} else if r == satisfiable && model.Eval(d.Given).Bit(0) {
		if none, err := hopeless(model); none || err != nil {
			failing := slices.IndexFunc(claims, func(i int) bool { return !model.Eval(d.Claims[i]).Bit(0) })
			return Answer{Verdict: Wrong, Claim: claims[max(0, failing)], Model: maps.Clone(model)}, err
		}
	}
	return Answer{Verdict: Unchecked, Reason: "it holds only if the undefined bits of match are chosen well, and no choice was found that always works"}, nil
}

// spellOut returns whether a claim holds for some choice, if there are so few that it can name each; or nil.
func (d *decision) spellOut(claim *term.Term) *term.Term {
	const mostBits = 4
	b, choices, bits := d.Builder, d.choicesIn(claim), 0
	for _, c := range choices {
		if bits += c.Width; bits > mostBits {
			return nil
		}
	}
	some := b.Bool(false)
	for n := range int64(1) << bits {
		with := map[*term.Term]*term.Term{}
		for _, c := range choices {
			with[c], n = b.Like(c, n), n>>c.Width
		}
		some = b.Or(some, b.Substitute(claim, with))
	}
	return some
}
