package selector

import (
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
