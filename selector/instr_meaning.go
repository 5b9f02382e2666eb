package selector

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// What an instruction does gives its properties, and the rule that selects it.

// analyseMeaning checks an instruction's does and sets, and takes its properties from them.
func (d *drafter) analyseMeaning(in *instr, widths, starts map[string]int) {
	var readable, settable []string
	for _, p := range in.ins {
		readable = append(readable, d.t.Flags[p.fixed]...)
	}
	for _, flag := range readable {
		widths[flag] = 1
	}
	in.lets = d.checkMasks(in, widths)
	describe := func(p *model.Pattern, bits int) {
		e := d.describe(&model.Rule{Record: in.Record, Match: p}, widths, bits)
		e.checkDescribedMasks(in.lets)
		in.accesses(e)
		in.reads = union(in.reads, slices.DeleteFunc(p.Names(), func(name string) bool { return !slices.Contains(readable, name) }))
	}
	for _, m := range in.Does {
		switch {
		case m.Name.Value != "":
			describe(m.Is, d.bitsOf(in.outs[d.operandIndex(in.Outs, m.Name, starts)]))
		case len(in.Outs) > 0:
			describe(m.Is, d.bitsOf(in.outs[0]))
		default:
			describe(m.Is, 0)
		}
	}
	if in.Otherwise != nil && (len(in.Does) == 0 || len(in.Outs) == 0) {
		diag.Fail(in.Otherwise.Pos, "otherwise completes the does of a result, and %s has none", in.Name)
	} else if in.Otherwise != nil {
		describe(in.Otherwise, 0)
	}
	if does := d.pattern(in); does != nil && len(in.Where) > 0 { // the conditions may say how wide an access is
		in.accesses(d.describe(&model.Rule{Record: in.Record, Match: does, Where: in.Where}, nil, 0))
	}
	for i := range in.outs {
		p := &in.outs[i]
		settable = append(settable, d.t.Flags[p.fixed]...)
		for _, m := range in.Sets {
			if slices.Contains(d.t.Flags[p.fixed], m.Name.Value) {
				p.stated = append(p.stated, m.Name.Value)
			}
		}
	}
	for _, m := range in.Sets {
		if !slices.Contains(settable, m.Name.Value) {
			diag.Fail(m.Name.Pos, "no register in defs has the flag %q%s", m.Name.Value, diag.Suggest(m.Name.Value, slices.Values(settable)))
		}
		describe(m.Is, 1)
	}
	if in.access != nil && in.memBits == 0 {
		diag.Fail(in.access.pos, "nothing says how much memory this accesses; give it a type, or use a fragment such as sextloadi8")
	}
	if len(in.Does)+len(in.Sets) == 0 && !in.Opaque {
		diag.Fail(in.Pos, `say what %s does, with "does" or "sets", or give it properties = ["effects"]`, in.Name)
	}
}

// accesses adds what a part of an instruction's meaning does beside computing a value.
func (in *instr) accesses(e *elaborator) {
	for _, n := range e.nodes {
		in.desc.Props |= n.sig.Props & (mir.MayLoad | mir.MayStore | mir.HasEffects | mir.Terminator)
		if in.memBits = max(in.memBits, n.known); n.sig.Props&(mir.MayLoad|mir.MayStore) != 0 && n.step != nil && n.step.keys[0] < uint32(mir.FirstTarget) {
			in.access = n
		}
	}
}

// describe checks a meaning whose names have the given widths, and whose value has the given bits.
func (d *drafter) describe(rule *model.Rule, widths map[string]int, bits int) *elaborator {
	p := rule.Match
	e := &elaborator{drafter: d, mode: describing, rule: rule, choices: new(choices), declared: widths}
	err := diag.Catch(func() { e.describeTo(bits) })
	if err == errNever {
		diag.Fail(p.Pos, "this contradicts itself")
	} else if err != nil {
		diag.Throw(err)
	}
	return e
}

func (e *elaborator) describeTo(bits int) {
	at := e.rule.Match.Pos
	if e.matchAll(); bits != 0 && e.top.width == nil {
		diag.Fail(at, "this has no value, but the instruction has a result")
	} else if bits != 0 {
		e.top.width.pin(bits, at, "this", "what it describes has")
	}
	e.solve()
	e.compileConditions()
	e.settleFacts()
}

// pattern returns an instruction's does with the types of its operands as constraints, or nil if it has
// no single does, or an operand that no pattern can match.
func (c *compiler) pattern(in *instr) *model.Pattern {
	if len(in.Does) != 1 || in.Does[0].Name.Value != "" || len(in.Outs) > 1 || len(in.Lets) > 0 ||
		slices.ContainsFunc(in.ins, func(p position) bool {
			return !p.yielded && p.kinds&(flagsItem|enumItem) != 0 && in.defaultOf(p.name[1:]) == nil
		}) {
		return nil
	}
	constraints := map[string]string{}
	for _, o := range in.Ins {
		if c.groups[o.Word] != nil {
			return nil
		}
		constraints[o.Name] = o.Word
		if r, fixed := c.m.Register(o.Word); fixed && c.m.Class(o.Word) == 0 {
			constraints[o.Name] = c.m.Classes[c.m.ClassOf(r)].Name
		}
	}
	var constrained func(p *model.Pattern) *model.Pattern
	constrained = func(p *model.Pattern) *model.Pattern {
		q := new(*p)
		if q.Args = nil; q.Kind == model.Named && q.Word == "" {
			q.Word = constraints[q.Name]
		}
		for _, a := range p.Args {
			q.Args = append(q.Args, constrained(a))
		}
		return q
	}
	return constrained(in.Does[0].Is)
}

func (in *instr) defaultOf(operand string) *model.Pattern {
	if i := slices.IndexFunc(in.Defaults, func(d model.Meaning) bool { return d.Name.Value == operand }); i >= 0 {
		return in.Defaults[i].Is
	}
	return nil
}

// ruleOf returns the rule that an instruction's does makes, or nil.
func (c *compiler) ruleOf(in *instr) *model.Rule {
	does := c.pattern(in)
	for _, d := range in.Defaults {
		if c.operandIndex(in.Ins, d.Name, nil); !in.Selects || does == nil || slices.Contains(does.Names(), d.Name.Value) {
			diag.Fail(d.Name.Pos, "a default is for an operand that does leaves out, in an instruction whose does makes a rule")
		}
	}
	if !in.Selects || does == nil || does.Kind == model.Named && c.m.Class(does.Word) != 0 { // a move is no generic instruction
		return nil
	}
	emit := &model.Pattern{Pos: does.Pos, Word: in.Name}
	for _, o := range in.Ins {
		if !slices.Contains(does.Names(), o.Name) && in.defaultOf(o.Name) == nil {
			diag.Fail(o.Pos, "does never uses $%s, so it cannot select the instruction; use it, give it a default, or say selects = false", o.Name)
		}
		emit.Args = append(emit.Args, cmp.Or(in.defaultOf(o.Name), &model.Pattern{Pos: o.Pos, Kind: model.Named, Name: o.Name}))
	}
	return &model.Rule{Record: in.Record, Match: does, Where: in.Where, Emit: []*model.Pattern{emit}, Cost: -1, Beats: in.Beats, Precedence: in.Precedence}
}
