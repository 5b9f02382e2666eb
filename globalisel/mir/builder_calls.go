package mir

// Arguments starts a function that has a prototype, and returns its arguments. It comes first in the entry block.
// Unlike Argument, it leaves the choice of registers to the legalizer.
func (b *Builder) Arguments(p Prototype) []Reg {
	if b.block != b.f.Entry || b.f.Blocks[b.block].First != 0 {
		b.failf("the arguments must come first in the entry block")
	}
	b.f.Results = append(b.f.Results[:0], p.Results...)
	arguments, operands := b.define(p.Arguments)
	b.Instr(GArguments, append(operands, b.describe(p.Arguments))...)
	return arguments
}

// Call appends a call of the function that has a name, and returns its results.
func (b *Builder) Call(name string, p Prototype, arguments ...Reg) []Reg {
	b.f.Symbols = append(b.f.Symbols, Symbol{Name: "@" + name})
	callee := Operand{Kind: KindGlobal, Index: uint32(len(b.f.Symbols) - 1)}
	results, operands := b.define(p.Results)
	operands = append(operands, b.describe(p.Results, p.Arguments), callee)
	b.Instr(GCall, b.pass(operands, "argument", p.Arguments, arguments)...)
	return results
}

// Return ends the current block by returning the results of the prototype that Arguments was given.
func (b *Builder) Return(results ...Reg) {
	b.Instr(GReturn, b.pass([]Operand{b.describe(b.f.Results)}, "result", b.f.Results, results)...)
}

func (b *Builder) define(values []Passed) ([]Reg, []Operand) {
	regs, operands := make([]Reg, len(values)), make([]Operand, len(values), len(values)+4)
	for i, v := range values {
		if v.Flags&ByValue != 0 {
			b.failf("a prototype cannot pass what a pointer points to")
		}
		regs[i] = b.NewReg(v.Type)
		operands[i] = regs[i].Def()
	}
	return regs, operands
}

func (b *Builder) describe(lists ...[]Passed) Operand {
	call := b.f.NewCall(Call{})
	for _, list := range lists {
		for _, v := range list {
			b.f.Args = append(b.f.Args, Arg{Flags: v.Flags &^ ByValue})
		}
	}
	return call
}

func (b *Builder) pass(operands []Operand, what string, want []Passed, values []Reg) []Operand {
	if len(values) != len(want) {
		b.failf("the number of %ss is %d, but the prototype has %d", what, len(values), len(want))
		return operands
	}
	for i, r := range values {
		if t := b.typeOf(r); t != want[i].Type {
			b.failf("%s %d is %s, but the prototype has %s", what, i+1, t, want[i].Type)
		}
		operands = append(operands, r.Use())
	}
	return operands
}
