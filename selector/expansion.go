package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// maxSteps bounds an expansion, with those of the pseudo-instructions in it written out.
const maxSteps = 256

// expansions checks the expansion of each pseudo-instruction, and adds it to its description. All instructions
// have been analysed.
func (c *compiler) expansions() {
	all := map[*instr]*expander{}
	for _, record := range c.t.Instrs {
		if in := c.instrs[record.Name]; in.state == good && in.Expansion != nil {
			c.try(model.Record{}, func() { c.expansion(in, in.Pos, all) })
		}
	}
}

// expander compiles the expansion of one pseudo-instruction.
type expander struct {
	*compiler
	pseudo   *instr
	all      map[*instr]*expander
	state    state
	operands []argument // its results, and then its operands
	size     int        // of the longest case, written out

	labels []string // of the case at hand
}

func (c *compiler) expansion(in *instr, from diag.Pos, all map[*instr]*expander) *expander {
	x := all[in]
	if x == nil {
		x = &expander{compiler: c, pseudo: in, all: all}
		all[in] = x
	}
	c.visit(&x.state, in.Name, from, func() bool { return c.tryNames(in.Record, x.compileCases, func(*names) {}) })
	return x
}

func (x *expander) compileCases() {
	x.findOperands()
	source := x.pseudo.Expansion
	var by argument
	if source.By.Value != "" {
		list := x.named(source.By.Value, source.By.Pos)
		if by = list[0]; len(list) != 1 || by.kinds&^(immItem|enumItem) != 0 {
			diag.Fail(source.By.Pos, "only an immediate or a value of an enum can choose among expansions, and %s is neither", by.name)
		}
	}
	var values []int64
	for _, one := range source.Cases {
		head := mir.Step{Kind: mir.StepCase}
		if one.Value != nil {
			value := x.arguments(one.Value, &by.position)[0]
			if x.fitArgument(value, &by.position, x.pseudo.Name); value.Kind != mir.KindImm || slices.Contains(values, value.Value) {
				diag.Fail(one.Value.Pos, "each expansion needs a constant of its own, and this is not one")
			}
			values, head.Operands = append(values, value.Value), []mir.StepOperand{by.StepOperand, value.StepOperand}
		}
		steps := x.compileSteps(one.Steps)
		head.Labels = len(x.labels)
		x.pseudo.desc.Expansion = slices.Concat(x.pseudo.desc.Expansion, []mir.Step{head}, steps)
	}
	if by.enum != nil {
		for _, v := range by.enum.Values {
			if !slices.Contains(values, v.Value) {
				diag.Fail(source.By.Pos, "there is no expansion for when %s is %s", by.name, v.Name)
			}
		}
	}
}

// checkedStep is a step with what the checks need to know of it.
type checkedStep struct {
	mir.Step
	results, operands []argument
	early, ends       bool // it writes its results early; it never passes on to the next step
}

func (x *expander) compileSteps(source []model.Step) (out []mir.Step) {
	x.labels = nil
	size := len(source)
	for _, s := range source[:min(size, maxSteps)] {
		if s.Instr != nil {
			if in := x.instrs[s.Instr.Word]; in != nil && in.Expansion != nil {
				size += x.expansion(x.instr(in.Name, s.Instr.Pos), s.Instr.Pos, x.all).size
			}
		} else if _, isRegister := x.m.Register(s.Label.Value); isRegister || slices.Contains(x.labels, s.Label.Value) {
			diag.Fail(s.Label.Pos, "%q is already a label or a register", s.Label.Value)
		} else {
			x.labels = append(x.labels, s.Label.Value)
		}
	}
	if x.size = max(x.size, size); size > maxSteps {
		diag.Fail(x.pseudo.Pos, "an expansion can have at most %d steps, with those of the pseudo-instructions in it", maxSteps)
	}
	steps := make([]checkedStep, len(source))
	for i, s := range source {
		switch {
		case s.Instr == nil:
			steps[i].Kind = mir.StepLabel
		case s.Instr.Word == "COPY":
			steps[i] = x.copyStep(s.Instr)
		default:
			steps[i] = x.instrStep(s.Instr)
		}
		out = append(out, steps[i].Step)
	}
	x.checkOverwriting(steps)
	return out
}

func (x *expander) copyStep(p *model.Pattern) checkedStep {
	list := x.argumentsOf(p, make([]position, 2))
	if len(list) != 2 || (list[0].kinds|list[1].kinds)&^(regItem|physItem) != 0 || list[0].registers == nil || list[1].registers == nil {
		diag.Fail(p.Pos, "COPY takes two registers: the one to write, and then the one to read")
	}
	to, from := list[0].registers[0], list[1].registers[0]
	if a, b := x.m.Registers[to].Bits, x.m.Registers[from].Bits; a != b && x.m.BankOf(to) == x.m.BankOf(from) {
		diag.Fail(p.Pos, "width mismatch: this copies %d bits to a register of %d", b, a)
	}
	x.checkWritable(list[0])
	list[0].Flags = mir.Def
	return checkedStep{
		Step:    mir.Step{Op: mir.Copy, Results: 1, Operands: []mir.StepOperand{list[0].StepOperand, list[1].StepOperand}},
		results: list[:1], operands: list[1:],
	}
}

func (x *expander) instrStep(p *model.Pattern) checkedStep {
	if x.instrs[p.Word] == nil {
		names := []string{"COPY"}
		for _, in := range x.t.Instrs {
			names = append(names, in.Name)
		}
		diag.Throw(diag.Unknown(p.Pos, "instruction", p.Word, slices.Values(names)))
	}
	in := x.instr(p.Word, p.Pos)
	results := len(in.Outs)
	places := slices.Concat(in.outs[:results], in.ins)
	list := x.argumentsOf(p, places)
	if len(list) != len(places) {
		diag.Fail(p.Pos, "%s takes %s and then %s, but this gives it %d in all", in.Name, diag.Count(results, "result"), diag.Count(len(in.ins), "operand"), len(list))
	}
	s := checkedStep{results: list[:results], operands: list[results:], early: in.Props&mir.WritesEarly != 0}
	s.Op, s.Passes = in.opcode, in.Props&mir.Returns != 0 || in.Preserves != "" || in.Frame&mir.HasCalls != 0
	branches := false
	var written, read []mir.StepOperand // the implicit operands
	for i, a := range list {
		x.fitArgument(a, &places[i], in.Name)
		branches = branches || a.kinds == blockItem
		if i < results {
			x.checkWritable(a)
			if tied := in.desc.Outs[i].Tied; tied != 0 && !x.same(a, s.operands[tied-1]) {
				diag.Fail(a.pos, "%s overwrites its operand %s, so its result must be %s too", in.Name, in.ins[tied-1].name, s.operands[tied-1].name)
			}
			a.Flags = mir.Def
		}
		switch {
		case places[i].fixed == 0:
			s.Operands, s.Results = append(s.Operands, a.StepOperand), s.Results+int(a.Flags&mir.Def)
		case i < results:
			written = append(written, implicit(places[i].fixed, mir.Def))
		default:
			read = append(read, implicit(places[i].fixed, 0))
		}
	}
	for _, r := range in.Defs {
		x.checkWritable(x.register(r, p.Pos))
		written = append(written, implicit(r, mir.Def))
	}
	for _, r := range in.Uses {
		read = append(read, implicit(r, 0))
	}
	s.Operands = slices.Concat(s.Operands, written, read)
	s.ends = in.desc.Props&mir.Terminator != 0 && (!branches || len(in.ins) == 1)
	return s
}

func implicit(r mir.PhysReg, flags mir.OperandFlags) mir.StepOperand {
	return mir.StepOperand{Kind: mir.KindPhys, Flags: flags | mir.Implicit, Value: int64(r)}
}

// checkWritable refuses a write to a register that the allocator takes to be unchanged.
func (x *expander) checkWritable(a argument) {
	if a.Kind != mir.KindPhys {
		if !slices.ContainsFunc(x.operands[:len(x.pseudo.Outs)], func(out argument) bool { out.Sub = a.Sub; return x.same(out, a) }) {
			diag.Fail(a.pos, "this writes %s, which %s only reads; add a result to work in", a.name, x.pseudo.Name)
		}
		return
	}
	covers := func(whole mir.PhysReg) bool { return x.m.Covers(whole, mir.PhysReg(a.Value)) }
	if !slices.ContainsFunc(x.pseudo.outs, func(p position) bool { return covers(p.fixed) }) &&
		(x.m.BankOf(mir.PhysReg(a.Value)) == 0 || !slices.ContainsFunc(x.reserved, covers)) {
		diag.Fail(a.pos, "this writes %s, so %s needs that among its defs", a.name, x.pseudo.Name)
	}
}

// checkOverwriting refuses an expansion that can read an operand after it has written a result, which the allocator
// may have put in the same register.
func (x *expander) checkOverwriting(steps []checkedStep) {
	if x.pseudo.Props&mir.WritesEarly != 0 {
		return
	}
	var labels []int
	for i, s := range steps {
		if s.Kind == mir.StepLabel {
			labels = append(labels, i)
		}
	}
	for i, s := range steps {
		after := make([]bool, len(steps)+1)
		var follow func(int)
		follow = func(from int) {
			var next []int
			if !steps[from].ends {
				next = append(next, from+1)
			}
			for _, a := range steps[from].operands {
				if a.Kind == mir.KindBlock {
					next = append(next, labels[a.Value])
				}
			}
			for _, to := range next {
				if !after[to] && to < len(steps) {
					after[to] = true
					follow(to)
				}
			}
		}
		follow(i)
		after[i] = after[i] || s.early
		for j, later := range steps {
			for _, out := range s.results {
				if k := slices.IndexFunc(later.operands, func(a argument) bool { return x.mayShare(out, a) }); k >= 0 && after[j] {
					diag.Fail(later.operands[k].pos, `%s is read after %s is written, and they may share a register; give %s properties = "early_clobber"`,
						later.operands[k].name, out.name, x.pseudo.Name)
				}
			}
		}
	}
}
