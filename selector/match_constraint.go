package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
)

// constrain applies the constraint of a name or a result.
func (e *elaborator) constrain(p *model.Pattern, v *value, sc *scope) {
	word := p.Word
	if kind, ok := kinds[word]; ok {
		e.matchKind(v, kind, p.Pos)
		v.wide = false
		return
	}
	if imm := e.t.Immediates[word]; imm != nil {
		if e.matchKind(v, mir.KindConst, p.Pos); v.width != nil && v.vector != predicates.Splat {
			v.width.pin(imm.Bits, p.Pos, v.name, word+" has")
		}
		v.wide = false
		e.restrict(imm, v.variable())
		return
	}
	if e.fragments[word] != nil {
		e.matchFragment(&model.Pattern{Pos: p.Pos, Kind: model.Operation, Word: word}, v, sc, false)
		return
	}
	if slices.Contains(vectorConstraints, word) {
		e.matchVector(word, v, p.Pos)
		return
	}
	t, class, bank := e.parseType(word), e.m.Class(word), e.m.Bank(word)
	if t == 0 && class == 0 && bank == 0 {
		diag.Throw(e.unknownConstraint(p))
	}
	if !v.literal {
		e.needRegister(v, p.Pos)
	}
	switch w := v.width.root(); {
	case t != 0:
		join(w, &width{bits: t.Bits(), typ: t, matched: true}, p.Pos, v.name, word)
	case class != 0:
		e.place(v, class, p.Pos)
		v.class = class
	default:
		v.bank = bank
	}
}

// place puts a matched value into a class, which settles its bank and, unless that is known, its width.
func (e *elaborator) place(v *value, class mir.ClassID, at diag.Pos) {
	c := &e.m.Classes[class]
	low, high := e.bitRange(v)
	for low < high && c.Holds(low) {
		low++
	}
	if !c.Holds(low) && v.width.known() == 0 && high != mir.MaxBits {
		diag.Fail(at, "width mismatch: the conditions let %s have %d bits, which class %s does not hold", v.name, low, c.Name)
	} else if !c.Holds(low) {
		e.require(v.width, c.Bits, at, v.name, "class "+c.Name+" has")
	}
	if v.bank == 0 {
		v.bank = c.Bank
	}
	w := v.width.root()
	w.scalar = w.scalar || !c.Vectors && !c.Masks
	e.need(c.Requires)
}

func (c *compiler) unknownConstraint(p *model.Pattern) *diag.Error {
	return diag.Unknown(p.Pos, "type, class, bank or fragment", p.Word, slices.Values(c.constraintNames()))
}

func (c *compiler) constraintNames() []string {
	names := slices.Concat(vectorConstraints, slices.Collect(maps.Keys(kinds)), slices.Collect(maps.Keys(c.fragments)), slices.Collect(maps.Keys(c.t.Immediates)))
	for i := range c.m.Classes {
		names = append(names, c.m.Classes[i].Name, c.m.Banks[c.m.Classes[i].Bank].Name)
	}
	return append(names, "s1", "s8", "s16", "s32", "s64", "p0")
}
