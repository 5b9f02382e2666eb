package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/textform"
)

// maxDepth is how often what a rewrite made may be rewritten in turn.
const maxDepth = 48

// search is the state of the search for a way to keep one instruction in vectors.
type search struct {
	depth int
	lost  bool // it has gone too deep, so records go round in a circle
	floor int  // what has at most this many bits may not be halved
}

// attempt replaces an instruction by what build adds, if all of that can stay in vectors, and otherwise changes
// nothing. build returns what stands for each result, or nil if it does not apply.
func (p *Pass) attempt(id mir.InstrID, build func() []mir.Reg) bool {
	return p.attemptWith(id, build, p.solve)
}

// attemptWith is attempt with another test for each instruction on vectors that build adds.
func (p *Pass) attemptWith(id mir.InstrID, build func() []mir.Reg, accept func(mir.InstrID) bool) bool {
	f, first, changed, objects := p.f, len(p.f.Instrs), p.changed, len(p.f.Stack)
	if p.lost = p.lost || p.depth >= maxDepth; p.lost {
		return false
	}
	p.at(id)
	own := f.Ops(id)[0].Reg()
	users := f.Regs[own].Uses
	results := build()
	// If id is a part that was remembered, build may have asked for that very part.
	ok := results != nil && (f.Instrs[id].NumDefs == 0 || f.Regs[own].Uses == users && !slices.Contains(results, own))
	p.depth++
	for made, end := mir.InstrID(first), mir.InstrID(len(f.Instrs)); ok && made < end; made++ {
		ok = f.Instrs[made].Block == 0 || !p.hasVector(made) || accept(made)
	}
	p.depth--
	if p.at(id); ok {
		p.replace(id, results...)
		return true
	}
	for made := len(f.Instrs) - 1; made >= first; made-- {
		if f.Instrs[made].Block != 0 {
			p.remove(mir.InstrID(made))
		}
	}
	p.changed, textform.Of(f).NextStack, f.Stack = changed, textform.Of(f).NextStack-(len(f.Stack)-objects), f.Stack[:objects]
	return false
}

// try is attempt for one result, which is 0 if build does not apply.
func (p *Pass) try(id mir.InstrID, build func(id mir.InstrID) mir.Reg) bool {
	return p.attempt(id, func() []mir.Reg { return only(build(id)) })
}

func only(r mir.Reg) []mir.Reg {
	if r == 0 {
		return nil
	}
	return []mir.Reg{r}
}

// solve makes an instruction legal, or leaves only artifacts, without going lane by lane. If it cannot, it changes nothing.
func (p *Pass) solve(id mir.InstrID) bool {
	p.forward(id)
	p.at(id)
	in := &p.f.Instrs[id]
	op, props := in.Op, p.f.Machine.Props().Of(in.Op)
	switch {
	case isArtifact(op):
		return p.fold(id)
	case props&mir.IsGeneric == 0:
		return p.all(id, p.holds) || p.copied(id) != 0 || props&mir.IsDebug != 0
	case !p.all(id, p.suits) || in.NumMems != 0 && p.f.Mems[in.Mem].Ordering != mir.NotAtomic || p.isMisshapen(id):
		return false
	case p.lower(id, true) || p.legal(id):
		return true
	}
	switch op {
	case mir.GLoad, mir.GStore:
		return p.access(id)
	case mir.GShuffleVector:
		return p.all(id, p.holds) && p.lower(id, false) || p.shuffle(id)
	case mir.GSignBits:
		return p.lower(id, false) || p.try(id, p.signBits)
	}
	if isLanewise(op, props) {
		return p.lanewise(id)
	}
	return p.lower(id, false) || p.try(id, p.reduce)
}
