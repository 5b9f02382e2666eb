// Package vectors rewrites instructions on vectors until a target's rules can select them all.
//
// What is legal stays. The rest is lowered by a record, halved or padded if all that this makes stays in vectors too,
// and is otherwise done lane by lane. A rewrite joins its results by artifacts, such as G_CONCAT_VECTORS, through which
// its users see. A value whose type no class holds is always defined by one that hides nothing, and so dies with its
// last user. The artifacts that are left in the end are made legal last.
package vectors

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/scalarize"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Rules are what a target can do with vectors.
type Rules interface {
	// Selects reports whether an opcode is legal with these as the types x, y and z of its signature.
	Selects(op mir.Opcode, types [mir.PointerVar]mir.Type) bool
	// Takes reports whether a rule selects an instruction as it stands.
	Takes(id mir.InstrID) bool
	// Lower finds the n'th of the records that lower an instruction by a pattern, among the "always" ones or the
	// others. It adds what that emits before id, and returns what stands for each result, or nil if there is none.
	Lower(id mir.InstrID, always bool, n int) []mir.Reg
}

// maxRounds bounds how often a function is gone through, since a target's records can undo each other.
const maxRounds = 200

// Pass legalizes the vectors of functions, one at a time. The zero Pass is ready to use, and reuses its arrays.
type Pass struct {
	f     *mir.Function
	c     cursor.Cursor // before the instruction that is being rewritten
	rules Rules
	types
	search

	scalarize scalarize.Pass
	order     mir.Order
	original  mir.InstrID // the instructions below it are the input
	changed   mir.InstrID // the last that was rewritten in this round, or 0
	late      bool        // artifacts are being made legal, which folding must not undo
	parts     map[partKey]mir.Reg
	arrived   map[mir.Reg][]mir.Reg // the registers in which a vector came from a call
	phis      []splitPhi
	origins   map[mir.InstrID]Part // kept only by Halve

	list, orphans []mir.InstrID
	live          []bool // by instruction
}

// In reports whether a function has a vector.
func In(f *mir.Function) bool {
	var all mir.Type
	for i := range f.Regs {
		all |= f.Regs[i].Type
	}
	for _, r := range f.Results {
		all |= r.Type
	}
	return all.IsVector()
}

// Run leaves f with only such instructions on vectors as the rules select, which may be none.
func (p *Pass) Run(f *mir.Function, rules Rules) error {
	p.f, p.rules = f, rules
	if p.surveyTypes(); p.full == 0 || f.Machine.BigEndian {
		return p.scalarize.Run(f)
	}
	if err := scalarize.CheckSize(f); err != nil {
		return err
	}
	p.reset()
	p.cutUnreachable()
	p.dropPointers()
	scalarize.SplitResults(f, p.passedAs)
	p.original = mir.InstrID(len(f.Instrs))
	for round := range maxRounds {
		err := p.sweep(func(id mir.InstrID) error { return p.visit(id, round == 0) })
		if err == nil && p.changed == 0 {
			p.avoidRoundTrips()
		}
		if err == nil && p.changed == 0 {
			p.late = true
			err = p.sweep(p.settle)
		}
		if err != nil || p.changed == 0 {
			p.forgetDead()
			return err
		}
	}
	return f.Errorf(p.changed, "cannot legalize this %s on vectors: the rewrites go round in a circle", f.OpName(f.Instrs[p.changed].Op))
}

func (p *Pass) reset() {
	p.late, p.parts, p.arrived, p.phis, p.origins = false, map[partKey]mir.Reg{}, map[mir.Reg][]mir.Reg{}, p.phis[:0], nil
	p.order.Compute(p.f)
}

// each calls visit with every instruction that has a vector, after those that define its operands.
func (p *Pass) each(visit func(mir.InstrID) error) error {
	f := p.f
	p.list = p.list[:0]
	for _, b := range p.order.Blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			if p.hasVector(id) {
				p.list = append(p.list, id)
			}
		}
	}
	for _, id := range p.list {
		if f.Instrs[id].Block != 0 {
			p.at(id)
			if err := visit(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweep is each, and tidies up after it.
func (p *Pass) sweep(visit func(mir.InstrID) error) error {
	p.changed = 0
	if err := p.each(visit); err != nil {
		return err
	}
	p.fillPhis()
	p.removeDead()
	return nil
}

func (p *Pass) visit(id mir.InstrID, first bool) error {
	switch p.f.Instrs[id].Op {
	case mir.GArguments, mir.GCall, mir.GReturn:
		if first {
			return p.call(id)
		}
	case mir.GPhi:
		p.phi(id)
	default:
		if p.search = (search{}); !p.solve(id) {
			return p.byLanes(id)
		}
	}
	return nil
}

// byLanes does an instruction lane by lane.
func (p *Pass) byLanes(id mir.InstrID) error {
	p.at(id)
	if err := p.scalarize.Split(p.f, id, p.lanesOf); err != nil {
		return err
	}
	p.remove(id)
	return nil
}

// cutUnreachable makes the vectors that unreachable code reads undefined, since it may read them before they are defined.
func (p *Pass) cutUnreachable() {
	f := p.f
	for _, b := range p.order.Blocks[p.order.Reachable:] {
		for id := cursor.AfterPhis(f, b).Before; id != 0; id = f.Instrs[id].Next {
			for i := int(f.Instrs[id].NumDefs); i < int(f.Instrs[id].NumOps); i++ {
				if t := p.typeAt(id, i); t.IsVector() {
					c := cursor.AfterPhis(f, b)
					f.SetReg(id, i, c.Value(mir.GImplicitDef, t))
				}
			}
		}
	}
}

// removeDead forwards copies, and removes what nothing with an effect needs, be it a cycle of phis.
func (p *Pass) removeDead() {
	f := p.f
	p.live, p.orphans = append(p.live[:0], make([]bool, len(f.Instrs))...), p.orphans[:0]
	p.live[0] = true
	for i := range f.Instrs {
		if id := mir.InstrID(i); f.Instrs[id].Block != 0 {
			if p.forward(id); !p.isPure(id) {
				p.live[id], p.orphans = true, append(p.orphans, id)
			}
		}
	}
	for n := len(p.orphans); n > 0; n = len(p.orphans) {
		ops := f.Ops(p.orphans[n-1])
		p.orphans = p.orphans[:n-1]
		for i := range ops {
			if def := f.Regs[ops[i].Reg()].Def; !p.live[def] && ops[i].Flags&mir.Debug == 0 {
				p.live[def], p.orphans = true, append(p.orphans, def)
			}
		}
	}
	for id, live := range p.live {
		if !live && f.Instrs[id].Block != 0 {
			p.orphans = f.Remove(mir.InstrID(id), p.orphans[:0])
		}
	}
}

func (p *Pass) isPure(id mir.InstrID) bool {
	f, in := p.f, &p.f.Instrs[id]
	props := f.Machine.Props().Of(in.Op)
	switch {
	case in.NumDefs == 0, props&(mir.MayStore|mir.HasEffects|mir.Terminator) != 0:
		return false
	case props&mir.MayLoad != 0:
		return in.NumMems == 1 && f.Mems[in.Mem].IsSimple()
	}
	return props&mir.IsGeneric != 0 || p.copied(id) != 0
}

// forgetDead takes the types from the vectors that are gone, which would mislead later passes.
func (p *Pass) forgetDead() {
	p.f.DropDebugUses()
	for i := range p.f.Regs {
		if r := &p.f.Regs[i]; r.Def == 0 && r.Type.IsVector() {
			r.Type = 0
		}
	}
}

func (p *Pass) hasVector(id mir.InstrID) bool {
	return slices.ContainsFunc(p.f.Ops(id), func(o mir.Operand) bool { return p.typeOf(o.Reg()).IsVector() })
}
