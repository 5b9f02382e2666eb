package verify

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"reflect"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// meanings gives each rule of a program a digest of all that its verdict can depend on: its candidates, the records that it
// reaches by name, and the machine. The name and the position of the rule are no part of it, and other rules are only where its
// proof looks at them.
type meanings struct {
	program *compiled.Program
	machine *mir.Machine

	records map[string][]func(*digest) (own bool) // what writes the instruction, the fragment and so on of each name
	parts   map[string]*part
	shared  part
	whole   *part // of everything, once it is needed

	exprs      map[*typed.Expr][sha256.Size]byte
	fieldNames map[reflect.Type][]string
}

func newMeanings(p *compiled.Program) *meanings {
	m := &meanings{
		program: p, machine: p.Table.Machine, records: map[string][]func(*digest) bool{}, parts: map[string]*part{},
		exprs: map[*typed.Expr][sha256.Size]byte{}, fieldNames: map[reflect.Type][]string{},
	}
	m.declare()
	d := &digest{meanings: m}
	add(d, m.machine, "Name", "Instrs", "CPUs", "DefaultCPU", "Conventions", "once", "lookup")
	add(d, p, "Table", "Rules", "Combines", "Legalizations", "Fragments", "Values")
	add(d, p.Target, "Conditions", "Intrinsics", "Yields", "Fragments", "Instrs", "Rules", "Combines", "Holes", "Legalizations", "Files", "Sought", "Globs", "LeftOut", "Faults")
	m.shared = d.part()
	m.shared = m.closure(m.shared)
	return m
}

// declare finds the records that only some rules depend on.
func (m *meanings) declare() {
	record := func(name string, write func(*digest) bool) { m.records[name] = append(m.records[name], write) }
	for i := range m.machine.Instrs {
		in := &m.machine.Instrs[i]
		record(in.Name, func(d *digest) bool { add(d, in, "Asm", "Encoding"); return false })
	}
	for _, in := range m.program.Target.Instrs {
		record(in.Name, func(d *digest) bool {
			add(d, in, "Asm", "Encoding", "Cost", "Beats", "Precedence")
			return !in.Inherited
		})
	}
	for _, in := range m.program.Target.Intrinsics {
		record(in.Name, func(d *digest) bool { add(d, in); return !in.Inherited })
	}
	for name, condition := range m.program.Target.Conditions {
		record(name, func(d *digest) bool { add(d, &condition); return false })
	}
	for name, yield := range m.program.Target.Yields {
		record(name, func(d *digest) bool { add(d, yield); return false })
	}
	for name, alternatives := range m.program.Target.Fragments {
		for _, alt := range alternatives {
			record(name, func(d *digest) bool { add(d, alt, "Cost", "Beats", "Precedence"); return !alt.Inherited })
		}
	}
	for _, f := range m.program.Fragments {
		record(f.Name, func(d *digest) bool {
			add(d, f, "Alternatives", "Candidates")
			for _, c := range f.Candidates {
				d.numbers(uint64(slices.Index(f.Alternatives, c.Rule)))
				d.candidate(c)
			}
			return false
		})
	}
}

func (m *meanings) named(name string) *part {
	if m.parts[name] == nil {
		d, own := &digest{meanings: m}, false
		d.string(name)
		for _, write := range m.records[name] {
			own = write(d) || own
		}
		p := d.part()
		p.own, m.parts[name] = own, &p
	}
	return m.parts[name]
}

// closure returns a part together with all that it reaches.
func (m *meanings) closure(p part) part {
	reached := map[string]*part{}
	for work := slices.Clone(p.names); len(work) > 0; work = work[1:] {
		if name := work[0]; reached[name] == nil {
			reached[name] = m.named(name)
			work = append(work, reached[name].names...)
		}
	}
	text := append(p.sum[:], m.shared.sum[:]...)
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		inner := reached[name]
		text, p.own, p.whole = append(text, inner.sum[:]...), p.own || inner.own, p.whole || inner.whole
	}
	p.sum, p.names = sha256.Sum256(text), nil
	return p
}

// of returns the digest of a rule, and whether the rule or anything that it names is the target's own.
func (m *meanings) of(r *compiled.Rule) (meaning string, own bool) {
	d := &digest{meanings: m}
	d.rule(r)
	p := m.closure(d.part())
	if p.whole || isRemedy(r) { // that goes to a width which the rules select
		p.sum = sha256.Sum256(append(p.sum[:], m.everything().sum[:]...))
	}
	return hex.EncodeToString(p.sum[:16]), p.own || !r.Inherited
}

// everything returns the digest of all that decides what is legal, and how it is selected.
func (m *meanings) everything() *part {
	if m.whole == nil {
		d := &digest{meanings: m}
		for _, r := range slices.Concat(m.program.Rules, m.program.Legalizations) {
			d.rule(r)
		}
		add(d, &m.program.Target.Holes)
		p := m.closure(d.part())
		m.whole = &p
	}
	return m.whole
}

func (d *digest) rule(r *compiled.Rule) {
	add(d, r, "Rule", "Candidates", "Legalization", "Remedy")
	add(d, r.Rule, "Cost", "Beats", "Precedence")
	if r.Legalization != nil {
		add(d, r.Legalization, "Rule")
		add(d, &r.Remedy, "Source")
	}
	for _, c := range r.Candidates {
		d.candidate(c)
	}
}

func (d *digest) candidate(c *compiled.Candidate) {
	add(d, c, "Rule", "Steps", "Actions", "Accepts")
	d.numbers(uint64(len(c.Steps)), uint64(len(c.Actions)))
	for i := range c.Steps {
		d.step(&c.Steps[i])
	}
	emitted := false // the last value that was pushed is the result of one of the target's instructions
	for code := c.Actions; len(code) > 0; {
		op, b, n := bytecode.Op(code[0]), mir.Opcode(code[0]>>16), min(len(code), compiled.ActionLength(code))
		// Whether a matched register has zeros above it is up to the rules that select its definition.
		d.whole = d.whole || op == bytecode.Emit && b == mir.SubregToReg && !emitted
		if op != bytecode.PushSubReg && op != bytecode.Constrain {
			emitted = op == bytecode.Emit && d.machine.Desc(b) != nil && n > 2 && bytecode.Dest(code[2]) == bytecode.ToStack
		}
		d.action(code[:n])
		code = code[n:]
	}
}

// step and action write what an index stands for in the place of the index, which moves when other rules change.
func (d *digest) step(s *compiled.Step) {
	d.numbers(uint64(s.Op), uint64(s.A), uint64(s.Low), uint64(s.High), bit(s.Assumed), uint64(len(s.Keys)))
	for _, key := range s.Keys {
		d.numbers(uint64(key))
	}
	switch d.expr(s.Expr); s.Op {
	case bytecode.Features:
		add(d, &d.program.Table.Requirements[s.Ref])
	case bytecode.Name:
		d.numbers(uint64(s.Ref))
		d.name(d.program.Table.Names[s.Arg])
	default:
		d.numbers(uint64(s.Ref), uint64(s.Arg))
	}
	if d.numbers(bit(s.Callee != nil)); s.Callee != nil {
		d.name(s.Callee.Name)
	}
}

func (d *digest) action(words []uint32) {
	const opAndA = 0xffff
	switch bytecode.Op(words[0]) {
	case bytecode.Emit:
		d.numbers(uint64(words[0] & opAndA))
		d.name(d.machine.OpName(mir.Opcode(words[0] >> 16)))
	case bytecode.PushValue, bytecode.PushMask:
		d.numbers(uint64(words[0]))
		d.expr(d.program.Values[words[1]])
		return
	case bytecode.PushMapped:
		d.numbers(uint64(words[0]))
		add(d, &d.program.Table.Maps[words[1]])
		return
	case bytecode.PushSymbol:
		d.numbers(uint64(words[0]))
		d.name(d.program.Table.Names[words[1]])
		return
	default:
		d.numbers(uint64(words[0]))
	}
	for _, w := range words[1:] {
		d.numbers(uint64(w))
	}
}
