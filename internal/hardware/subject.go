package hardware

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// subject is an instruction that is being checked. It belongs to one job.
type subject struct {
	name         string
	op           mir.Opcode
	desc         *mir.InstrDesc
	instr        *compiled.Instr
	pos, doesPos diag.Pos

	requires   mir.Requirement
	random     *rand.Rand // seeded by its name, so that a fault shows again when it is checked alone
	trialsEach int        // of its probes
	result     Result
}

func (c *checker) subjects() (list []*subject) {
	for _, in := range c.meanings.Instrs {
		if c.Only != nil && !c.Only(in.Name) {
			continue
		}
		hash, op := fnv.New64a(), c.machine.Opcode(in.Name)
		hash.Write([]byte(in.Name))
		s := &subject{
			name: in.Name, op: op, desc: c.machine.Desc(op), instr: in, pos: in.Pos, doesPos: in.Pos,
			requires: requirement(c.machine, in), random: rand.New(rand.NewPCG(hash.Sum64(), 0)), result: Result{Name: in.Name},
		}
		if len(in.Does) > 0 {
			s.doesPos = in.Does[0].Is.Pos
		}
		list = append(list, s)
	}
	return list
}

// requirement returns the features that an instruction and its classes need.
func requirement(m *mir.Machine, in *compiled.Instr) mir.Requirement {
	all, desc := slices.Clone(in.Requires.All), m.Desc(m.Opcode(in.Name))
	for _, o := range slices.Concat(desc.Outs, desc.Ins) {
		all = append(all, m.Classes[o.Class].Requires.All...)
	}
	return mir.Requirement{All: all, None: in.Requires.None}
}

// probesOf returns probes that together have every value of an enum, many of an immediate, and several forms of address. If it
// returns none, the instruction has its verdict.
func (c *checker) probesOf(s *subject) (probes []*probe) {
	refused := semantics.Catch(func() {
		c.admit(s)
		choices, count := make([][][]mir.Operand, len(s.instr.Operands)), 2
		for i := range choices {
			choices[i] = c.choicesFor(s, i)
			s.random.Shuffle(len(choices[i]), func(a, b int) { choices[i][a], choices[i][b] = choices[i][b], choices[i][a] })
			count = max(count, len(choices[i]))
		}
		// An immediate seldom changes how each value is treated, so each gets fewer trials than an instruction without one.
		s.trialsEach = max(c.Trials/count, c.Trials/16, 1)
		for n := range count {
			p := &probe{subject: s, features: c.featuresFor(s, n), outs: make([]operand, len(s.desc.Outs))}
			for _, list := range choices {
				for _, o := range list[n%len(list)] {
					p.ins = append(p.ins, operand{Operand: o})
				}
			}
			c.assign(p, s.random)
			c.mean(p)
			probes = append(probes, p)
		}
	})
	if refused != nil {
		s.skip("%s", refused.Reason)
		return nil
	}
	return probes
}

func (c *checker) admit(s *subject) {
	for _, f := range s.requires.All {
		if !c.features.Has(f) && !c.unknown[f] {
			semantics.Refuse("%s lacks %s", c.hostName, c.machine.Features[f].Name)
		}
	}
	if len(s.instr.Does)+len(s.instr.Sets) == 0 {
		semantics.Refuse(`it has no "does"`)
	}
}

// featuresFor gives every other probe all the host's features, and the rest as few as they can have, since a back end can
// choose by them what an instruction becomes.
func (c *checker) featuresFor(s *subject, n int) mir.FeatureSet {
	set, _ := c.machine.CPU(c.machine.DefaultCPU) // a target that names none has no features
	if n%2 == 1 && len(s.requires.None) == 0 {
		set = c.features
	}
	for _, f := range s.requires.All {
		_ = c.machine.Apply(&set, c.machine.Features[f].Name) // it knows its own
	}
	return set
}
