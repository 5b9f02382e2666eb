package hardware

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/model"
)

// meaning is what the description says of a probe, as terms over its operands. It is built once, and evaluated for each trial.
type meaning struct {
	flagsIn    []flagIn
	memory     memory
	claims     []claim
	keepsFlags bool
	defined    *term.Term
	open       []*term.Term // the variables for what it leaves open
	constants  []int64      // that it names
	program    *term.Program

	destination *term.Term    // of an indirect branch, or nil
	locator     *term.Program // computes that, and where and whether the accesses happen; nil if there are none
}

type flagIn struct {
	name string
	bit  *term.Term
}

// claim is what some bits of a record hold afterwards.
type claim struct {
	what  string
	pos   diag.Pos
	at    int
	value semantics.Value
}

// mean runs a probe's instruction on variables, and lays out its records.
func (c *checker) mean(p *probe) {
	w := semantics.NewWorld(c.machine)
	s, block := w.NewSide(), w.Symbol("taken")
	results := c.meanings.Stated(s, p.op, c.operandsOf(p, w, block))
	if len(s.Effects) > 0 {
		semantics.Refuse("the check cannot watch what it does, which is %s", s.Effects[0].Name)
	}
	p.memory = memoryOf(s, p.instr.Align, c.rig.Aligned)
	c.lay(p)
	c.claimResults(p, w, results)
	if len(s.Branches) > 0 {
		p.claimBranch(s, block)
	}
	if len(p.claims) == 0 && p.memory.start == nil {
		semantics.Refuse("it gives nothing that one thread can see")
	}
	p.defined = w.And(w.Given, w.Not(s.Undefined))
	p.compile()
}

func (c *checker) operandsOf(p *probe, w *semantics.World, block *term.Term) []does.Operand {
	list := make([]does.Operand, len(p.ins))
	for i := range p.ins {
		switch o, d := &p.ins[i], &p.desc.Ins[i]; {
		case o.Kind == mir.KindImm:
			list[i].Value, p.constants = w.Scalar(w.Int(64, o.Imm)), append(p.constants, o.Imm)
		case o.Kind == mir.KindBlock:
			list[i].Value, list[i].Symbol = w.Scalar(block), true
		case o.whole != 0:
			bits := cmp.Or(c.machine.Classes[d.Class].Bits, c.machine.Registers[o.Index].Bits)
			o.value = w.Input(d.Name, inLanes(bits, c.meanings.ReadsAs(p.op, d.Name)), false)
			list[i].Value = o.value
		case o.Index != 0:
			names := c.flagNames(o.register())
			list[i].Value = w.Input(d.Name, mir.Vector(len(names), mir.S1), false)
			for j, name := range names {
				p.flagsIn = append(p.flagsIn, flagIn{name, list[i].Lanes[j].Bits})
			}
		default:
			list[i].Physical = true
		}
	}
	return list
}

// inLanes returns a type of some width, with the lanes of another. A wide scalar is cut up, since words compute faster.
func inLanes(bits int, like mir.Type) mir.Type {
	lane := like.Elem().Bits()
	if !like.IsVector() && bits%64 == 0 && (like == 0 || lane > 64) {
		lane = 64
	} else if !like.IsVector() && bits <= 80 {
		lane = bits
	}
	if lane == 0 || lane >= bits || bits%lane != 0 {
		return mir.Scalar(bits)
	}
	return mir.Vector(bits/lane, mir.Scalar(lane))
}

func (c *checker) flagNames(r mir.PhysReg) []string {
	names := c.meanings.Target.Flags[r]
	for _, name := range names {
		if _, ok := c.rig.FlagBits[name]; !ok || r != c.rig.FlagsRegister {
			semantics.Refuse("the check cannot reach the flag %s", name)
		}
	}
	return names
}

// posOf returns where the pattern for a result or a flag is written.
func posOf(list []model.Meaning, name string, otherwise diag.Pos) diag.Pos {
	if i := slices.IndexFunc(list, func(m model.Meaning) bool { return m.Name.Value == name }); i >= 0 {
		return list[i].Is.Pos
	}
	return otherwise
}

func (c *checker) claimResults(p *probe, w *semantics.World, results []semantics.Value) {
	p.keepsFlags = true
	for i, place := range p.instr.Results {
		if place.Class == 0 {
			p.keepsFlags = p.keepsFlags && (place.Fixed == 0 || place.Fixed != c.rig.FlagsRegister)
			for j, name := range c.flagNames(place.Fixed) {
				if p.instr.Flags[name] != nil {
					flag := semantics.Value{Type: mir.S1, Lanes: results[i].Lanes[j : j+1]}
					p.claims = append(p.claims, claim{"this " + name, posOf(p.instr.Sets, name, p.pos), 8*rig.Flags + c.rig.FlagBits[name], flag})
				}
			}
		} else if i < len(p.outs) {
			o := &p.outs[i]
			if place.Does != nil {
				p.claims = append(p.claims, claim{"this $" + place.Name, posOf(p.instr.Does, place.Name, p.doesPos), 8 * o.at, results[i]})
			}
			own, whole := c.machine.Registers[o.Index].Bits, c.machine.Registers[o.whole].Bits
			if own < whole && c.meanings.Clears(p.op, i) {
				zeros := w.Of(inLanes(whole-own, 0), w.Int(whole-own, 0))
				p.claims = append(p.claims, claim{"a cleared rest of the register of $" + place.Name, p.pos, 8*o.at + own, zeros})
			}
		}
	}
}

func (p *probe) claimBranch(s *semantics.Side, block *term.Term) {
	b := s.Branches[0]
	if len(s.Branches) > 1 {
		semantics.Refuse("it has more than one branch")
	} else if b.To != block {
		p.destination = b.To
	}
	p.claims = append(p.claims, claim{"this branch (1 is taken)", p.doesPos, 8 * rig.Taken, s.Scalar(b.When)})
}

func (p *probe) compile() {
	roots := []*term.Term{p.defined}
	addValue := func(v semantics.Value) {
		for _, l := range v.Lanes {
			roots = append(roots, l.Bits, l.Poison, l.AnyNaN)
		}
	}
	for _, c := range p.claims {
		addValue(c.value)
	}
	var places []*term.Term
	for _, a := range p.memory.accesses {
		addValue(a.Written)
		roots, places = append(roots, a.When), append(places, a.When)
	}
	for _, t := range []*term.Term{p.memory.start, p.destination} {
		if t != nil {
			places = append(places, t)
		}
	}
	if p.program = term.Compile(roots...); places != nil {
		p.locator = term.Compile(places...)
	}

	given := map[*term.Term]bool{}
	for _, o := range p.ins {
		for _, l := range o.value.Lanes {
			given[l.Bits] = true
		}
	}
	for _, f := range p.flagsIn {
		given[f.bit] = true
	}
	for _, b := range p.memory.bytes {
		given[b] = true
	}
	for _, t := range term.Walk(append(roots, places...)...) {
		switch {
		case t.Op == term.Apply:
			semantics.Refuse("its meaning is known only by the name %s", t.Name)
		case t.Op == term.Var && !given[t]:
			p.open = append(p.open, t)
		case t.Op == term.Const && t.Width > 1:
			if v, ok := t.Int64(); ok {
				p.constants = append(p.constants, v)
			}
		}
	}
}
