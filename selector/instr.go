package selector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

// instr is a target instruction, with what follows from its operands and its meaning.
type instr struct {
	*model.Instr
	opcode    mir.Opcode
	state     state
	outs, ins []position // with fragments spread out; outs goes on with the registers in Defs
	desc      mir.InstrDesc
	memBits   int
	access    *node          // an access in its meaning, which needs memBits to be known
	reads     []string       // the flags that its meaning names
	widths    map[string]int // of the names that its meaning can use
	lets      map[string]*typed.Expr
}

// position says what one operand or result can be.
type position struct {
	name    string
	imm     *model.Immediate
	enum    *model.Enum
	stated  []string // of flags, those that have a known value
	kinds   itemKind
	class   mir.ClassID
	fixed   mir.PhysReg
	yielded bool // it is one of what a fragment yields, or of an entry of [operands]
	loose   bool // it is a plain imm, which takes whatever is not held in a virtual register
}

func (c *compiler) instr(name string, from diag.Pos) *instr {
	in := c.instrs[name]
	c.visit(&in.state, name, from, func() bool {
		return c.tryNames(in.Record, func() { c.own.analyse(in) }, func(n *names) { n.instr(in.Instr) })
	})
	return in
}

// analyseInstrs analyses the instructions that no fragment has needed, and returns the rules that the does of all make.
func (c *compiler) analyseInstrs() (rules []*model.Rule) {
	made := make([]*model.Rule, len(c.t.Instrs))
	drafts := c.draftAll(len(made), func(d *drafter, n int, _ *draft) bool {
		in := c.instrs[c.t.Instrs[n].Name]
		if in.state != unvisited || in.Faulty {
			return false
		}
		d.analyse(in)
		made[n] = c.ruleOf(in)
		return true
	})
	for n, record := range c.t.Instrs {
		in := c.instrs[record.Name]
		if c.adopt(&drafts[n]) {
			in.state = good
		} else {
			if made[n] = nil; in.state == unvisited {
				*in = instr{Instr: record, opcode: in.opcode}
			}
			c.try(model.Record{Instance: in.Instance}, func() { made[n] = c.ruleOf(c.instr(in.Name, in.Pos)) })
		}
	}
	return slices.DeleteFunc(made, func(r *model.Rule) bool { return r == nil })
}

func (c *compiler) fixedPosition(name string, r mir.PhysReg) position {
	if c.m.BankOf(r) == 0 {
		return position{name: name, kinds: flagsItem, fixed: r}
	}
	return position{name: name, kinds: regItem, fixed: r, class: c.m.ClassOf(r)}
}

// positions returns what one entry of outs or ins stands for.
func (c *compiler) positions(o *model.Pattern) []position {
	p := position{name: "$" + o.Name, class: c.m.Class(o.Word), imm: c.t.Immediates[o.Word], enum: c.t.Enums[o.Word]}
	r, isRegister := c.m.Register(o.Word)
	switch {
	case p.class != 0:
		p.kinds = regItem
	case isRegister && r != 0:
		p = c.fixedPosition(p.name, r)
	case p.imm != nil || o.Word == "imm":
		p.kinds, p.loose = immItem, p.imm == nil
	case p.enum != nil:
		p.kinds = enumItem
	case kinds[o.Word] != mir.KindNone:
		p.kinds = itemKinds[kinds[o.Word]]
	case c.t.Operands[o.Word] != nil:
		return c.operandGroup(o.Word, o.Pos)
	case c.fragments[o.Word] != nil:
		f := c.fragment(o.Word, o.Pos)
		if !f.hasEmit() || f.alternatives[0].Match == nil {
			diag.Fail(o.Pos, "a fragment needs a match and an emit to be an instruction's operand; for a kind of constant, use [immediates]")
		}
		return f.yields
	default:
		diag.Throw(c.unknownOperand(o))
	}
	return []position{p}
}

// operandGroup returns what an entry of [operands] stands for.
func (c *compiler) operandGroup(name string, from diag.Pos) []position {
	if c.groups[name] == nil {
		c.groups[name] = new(group)
	}
	g := c.groups[name]
	c.visit(&g.state, name, from, func() bool {
		return c.tryNames(model.Record{}, func() {
			for _, part := range c.t.Operands[name] {
				list := c.positions(part)
				if len(list) != 1 || list[0].yielded || list[0].fixed != 0 {
					diag.Fail(part.Pos, "a part of an entry of [operands] is a class, an immediate, an enum, or a kind of operand such as imm")
				}
				list[0].name, list[0].yielded = name, true
				g.parts = append(g.parts, list[0])
			}
		}, func(*names) {})
	})
	return g.parts
}

// group is an entry of [operands].
type group struct {
	state state
	parts []position
}

func (c *compiler) unknownOperand(o *model.Pattern) *diag.Error {
	names := slices.AppendSeq(append(c.constraintNames(), spelling.Registers(c.m)...), maps.Keys(c.t.Enums))
	names = slices.AppendSeq(names, maps.Keys(c.t.Operands))
	return diag.Unknown(o.Pos, "class, register, immediate, enum or fragment", o.Word, slices.Values(names))
}

func (d *drafter) analyse(in *instr) {
	widths, starts := map[string]int{}, map[string]int{}
	var described [2][]mir.OperandDesc
	for side, list := range [][]*model.Pattern{in.Outs, in.Ins} {
		all, descs := make([]position, 0, 16), make([]mir.OperandDesc, 0, 16) // on the stack, and copied once their number is known
		for _, o := range list {
			if _, taken := widths[o.Name]; taken {
				diag.Fail(o.Pos, "$%s is already an operand of this instruction; to make a result overwrite an operand, use tied", o.Name)
			}
			ps := d.positions(o)
			if side == 0 && (len(ps) != 1 || ps[0].kinds&(regItem|flagsItem) == 0 || ps[0].yielded) {
				diag.Fail(o.Pos, "a result is in a class or in a register")
			}
			widths[o.Name], starts[o.Name] = 0, len(all)
			if all, descs = append(all, ps...), appendDescs(descs, o.Name, ps); len(ps) == 1 && !ps[0].yielded {
				widths[o.Name] = d.bitsOf(ps[0])
			}
		}
		*[...]*[]position{&in.outs, &in.ins}[side], described[side] = slices.Concat(all), slices.Concat(descs)
	}
	if len(in.ins) > bytecode.MaxIns || len(in.outs)+len(in.Defs) > maxOperands {
		diag.Fail(in.Pos, "an instruction can have at most %d operands, and %d results and defs", bytecode.MaxIns, maxOperands)
	}
	in.desc = mir.InstrDesc{
		Name: in.Name, Outs: described[0], Ins: described[1], Defs: in.Defs, Uses: in.Uses,
		Preserves: in.Preserves, Props: in.Props, Flags: in.Flags, Frame: in.Frame, Asm: in.Asm.Value, Encoding: in.Encoding.Value,
	}
	for _, tie := range in.Tied {
		out, operand := in.outs[d.operandIndex(in.Outs, tie.Out, starts)], d.operandIndex(in.Ins, tie.In, starts)
		if out.class == 0 || out.fixed != 0 || operand >= len(in.ins) || !d.canTie(out.class, in.ins[operand].class) {
			diag.Fail(tie.In.Pos, "a result and the operand that it is tied to must have the same class or, in a target without a backend, classes of one width")
		}
		in.desc.Outs[starts[tie.Out.Value]].Tied = uint8(operand + 1)
	}
	for _, r := range in.Defs {
		in.outs = append(in.outs, d.fixedPosition("$"+d.m.Registers[r].Name, r))
	}
	if in.Opaque && len(in.Does)+len(in.Sets)+len(in.Lets) == 0 && in.Otherwise == nil { // as most imported ones are
		return
	}
	in.widths = make(map[string]int, len(widths)) // a copy, so that the first stays on the stack
	maps.Copy(in.widths, widths)
	if d.analyseMeaning(in, in.widths, starts); d.commutes(in) {
		in.desc.Props |= mir.Commutative
	}
}

// canTie reports whether a result in one class can overwrite an operand in another. LLVM's allocator takes any of one width.
func (c *compiler) canTie(out, in mir.ClassID) bool {
	return out == in || c.m.Backend == "" && c.m.Classes[out].Bits == c.m.Classes[in].Bits
}

// commutes reports whether an instruction overwrites the first of two operands that it would take either way round.
func (c *compiler) commutes(in *instr) bool {
	if len(in.Tied) != 1 || len(in.Ins) != 2 || len(in.Does) != 1 || len(in.ins) != 2 || in.desc.Outs[0].Tied != 1 ||
		in.ins[0].class != in.ins[1].class || in.ins[1].fixed != 0 || in.ins[1].yielded {
		return false
	}
	p := in.Does[0].Is
	return p.Kind == model.Operation && c.fragments[p.Word] == nil && c.m.Signature(c.opcodes(p)[0]).Props&mir.Commutative != 0 &&
		len(p.Args) == 2 && !slices.ContainsFunc(p.Args, func(a *model.Pattern) bool { return a.Kind != model.Named }) && p.Args[0].Name != p.Args[1].Name
}

func (c *compiler) bitsOf(p position) int {
	switch {
	case p.imm != nil:
		return p.imm.Bits
	case p.enum != nil && p.enum.Values != nil && p.enum.Values[0].Does != nil:
		return 1
	}
	return c.m.Classes[p.class].Bits
}

func appendDescs(out []mir.OperandDesc, name string, list []position) []mir.OperandDesc {
	for _, p := range list {
		d := mir.OperandDesc{Name: name, Class: p.class, Fixed: p.fixed}
		if p.imm != nil {
			d.Bits = uint8(p.imm.Bits)
		}
		out = append(out, d)
	}
	return out
}

func (c *compiler) operandIndex(list []*model.Pattern, name diag.Text, starts map[string]int) int {
	var names []string
	for _, o := range list {
		names = append(names, o.Name)
	}
	if !slices.Contains(names, name.Value) {
		diag.Fail(name.Pos, "there is no such operand as %q here%s", name.Value, diag.Suggest(name.Value, slices.Values(names)))
	}
	return starts[name.Value]
}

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
