package selector

import (
	"slices"

	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/typed"
)

// madeMask is the mask of a shuffle in the emit of a combine.
type madeMask struct {
	mask           *typed.Expr
	result, inputs *value
	p              *model.Pattern
}

// madeList is a list that stands for a constant vector, whose lanes are known only once all of emit has been seen.
type madeList struct {
	list   *typed.Expr
	v      *value
	p      *model.Pattern
	action int // the one that pushes it
}

// constantList pushes a register that holds a list.
func (r *replacement) constantList(p *model.Pattern, sc *scope) *value {
	v := r.fresh(p.String(), p.Pos)
	r.lists = append(r.lists, madeList{r.listOf(p, sc), v, p, len(r.actions)})
	r.act("", bytecode.PushValue, 0, 0)
	r.act("", bytecode.Literal, 1, 0)
	r.typeOf(v)
	return v
}

// settleShuffles gives the result of a shuffle the type of its inputs, if nothing has given it another.
func (r *replacement) settleShuffles() {
	open := func(v *value) bool { return !v.width.root().matched && v.width.known() == 0 }
	for _, m := range r.masks {
		if open(m.result) {
			join(m.inputs.width, m.result.width, m.p.Pos, m.inputs.name, m.result.name)
		}
	}
}

func (r *replacement) lanesOf(v *value) *typed.Expr {
	if m := r.matchedLike(v); m != nil {
		return typed.LanesAt(m.reg)
	} else if r.lanewise {
		return typed.LanesAt(0)
	}
	return typed.Int(int64(v.width.root().typ.Lanes()))
}

// checkLengths adds the conditions that lists and masks fit the types that they turned out to have.
func (r *replacement) checkLengths() {
	for _, m := range r.masks {
		refuseMask(m.p.Args[2].Pos, r.shapes().Misfit(m.mask, shapeOf(m.result, m.inputs), false))
		r.conds = append(r.conds, condition{Expr: m.mask.Shuffles(r.lanesOf(m.result), r.lanesOf(m.inputs)), need: m.p.Args[2].String() + " to fit its shuffle"})
	}
	for _, l := range r.lists {
		last := len(r.actions)
		r.pushFilled(l.list, r.lanesOf(l.v), l.p)
		r.actions[l.action] = r.actions[last]
		r.actions = slices.Delete(r.actions, last, last+1)
	}
}
