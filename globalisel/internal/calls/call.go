package calls

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (l *Lowerer) lowerCall(id mir.InstrID) error {
	f, arguments, results := l.f, &l.arguments, &l.results
	ops, n := f.Ops(id), int(f.Instrs[id].NumDefs)
	call, err := l.describe(id, n, len(ops)-2)
	if err != nil {
		return err
	}
	if len(ops) < n+2 || ops[n+1].Kind != mir.KindGlobal && ops[n+1].Kind != mir.KindReg {
		return f.Errorf(id, "only a global or a register can be called")
	}
	callee := ops[n+1]
	convention, err := l.choose(id, call.Convention)
	if err != nil {
		return err
	}
	if err := l.collect(id, results, ops[:n], call.First); err != nil {
		return err
	}
	if err := l.collect(id, arguments, ops[n+2:], call.First+uint32(n)); err != nil {
		return err
	}
	for i := int(call.Named); call.Flags&mir.Variadic != 0 && i < len(arguments.values); i++ {
		arguments.values[i].unnamed = true
	}
	var memory mir.Reg
	if !l.placeResults(results) {
		memory, results.parts = l.roomFor(results), results.parts[:0]
		arguments.prepend(l.resultPointer(memory))
	}
	l.placeArguments(arguments)

	jumps := false
	if call.Flags&(mir.Tail|mir.MustTail) != 0 {
		obstacle := l.obstacleToJump(id, call, convention, callee)
		if jumps = obstacle == ""; !jumps && call.Flags&mir.MustTail != 0 {
			return f.Errorf(id, "this musttail call cannot become a jump: %s", obstacle)
		}
	}
	l.give(arguments, l.stackFor(arguments, jumps))
	if call.Flags&mir.Variadic != 0 {
		l.addFloatCount(arguments)
	}
	op := l.opcodeFor(callee, jumps)
	if callee.Kind == mir.KindReg {
		class := f.Machine.Desc(op).Ins[0].Class
		r := f.NewReg(f.Regs[callee.Index].Type, f.Machine.Classes[class].Bank, class)
		l.c.Instr(mir.Copy, 1, r.Def(), callee)
		callee = r.Use()
	}
	l.copyOut(arguments)
	first := len(f.Operands)
	f.Operands = append(f.Operands, callee)
	if jumps {
		l.implicitly(arguments, 0)
		l.finish(op, first)
		l.remove(f.Instrs[id].Next)
		return nil
	}
	if memory == 0 {
		l.prepare(results)
	}
	f.Operands = append(f.Operands, mir.Operand{Kind: mir.KindClobbers, Index: uint32(convention)})
	l.implicitly(arguments, 0)
	l.implicitly(results, mir.Def)
	l.finish(op, first)
	if memory == 0 {
		l.copyIn(results)
		l.take(results)
	} else {
		l.loadResults(results, memory)
	}
	return nil
}

func (l *Lowerer) opcodeFor(callee mir.Operand, jumps bool) mir.Opcode {
	switch direct := callee.Kind == mir.KindGlobal; {
	case direct && jumps:
		return l.convention.TailCall
	case direct:
		return l.convention.Call
	case jumps:
		return l.convention.TailCallIndirect
	}
	return l.convention.CallIndirect
}

// stackFor returns the object that takes the arguments which travel on the stack, if there are any.
func (l *Lowerer) stackFor(s *list, jumps bool) mir.Operand {
	f := l.f
	switch i := int(l.outgoing.Imm) - 1; {
	case s.stack == 0:
		return mir.Operand{}
	case jumps: // the function's own arguments were all loaded at its start
		return l.incoming(0, s.stack, s.align)
	case i < 0 || i >= len(f.Stack) || f.Stack[i].Kind != mir.Outgoing:
		l.outgoing = f.AddStackObject(mir.StackObject{Kind: mir.Outgoing})
	}
	object := &f.Stack[l.outgoing.Imm-1]
	object.Size, object.Align = max(object.Size, s.stack), max(object.Align, s.align)
	return l.outgoing
}

func (l *Lowerer) addFloatCount(s *list) {
	if r := l.convention.FloatCount; r != 0 {
		count := l.c.Constant(mir.Scalar(l.f.Machine.Registers[r].Bits), int64(slices.Max(s.floats)))
		s.parts = append(s.parts, part{phys: r, carrier: count})
	}
}

// roomFor returns a pointer to a place in the frame for results that are too many for the registers.
func (l *Lowerer) roomFor(results *list) mir.Reg {
	end, align := 0, 2*l.wordBytes()
	for _, v := range results.values {
		if _, end, _ = l.inMemory(v.t, end); v.t.IsVector() {
			align = max(align, bytesOf(v.t)) // another compiler's callee stores it with an aligned move
		}
	}
	return l.address(l.f.NewStackObject(roundUp(end, align), align))
}

func (l *Lowerer) loadResults(results *list, memory mir.Reg) {
	next := 0
	for _, v := range results.values {
		offset, end, align := l.inMemory(v.t, next)
		if next = end; l.f.Regs[v.reg].Uses != 0 {
			l.load(v.reg, l.c.Offset(memory, int64(offset)), align)
		}
	}
}

// obstacleToJump says why a call, whose values are placed, cannot take the place of the return after it; or it is "".
func (l *Lowerer) obstacleToJump(id mir.InstrID, call mir.Call, convention int, callee mir.Operand) string {
	must := call.Flags&mir.MustTail != 0
	switch {
	case l.opcodeFor(callee, true) == 0:
		return "the target has no instruction for it"
	case convention != l.f.Convention:
		return "it has another calling convention than its function"
	case must && l.own.variadic:
		return `the arguments after a "..." cannot be passed on`
	case len(l.results.parts) < len(l.results.values):
		return "its results are too many for the registers"
	case slices.ContainsFunc(l.arguments.values, func(v value) bool { return v.byReference || v.Flags&mir.ByValue != 0 }):
		return "an argument needs a copy in the frame"
	case l.arguments.stack > 0 && (!must || l.arguments.stack > l.own.stack):
		return "its arguments need more stack than those of its function"
	case !l.passesResultsOn(l.f.Instrs[id].Next):
		return "what follows it is more than a return of its results"
	}
	return ""
}

// passesResultsOn reports whether an instruction is a return that wants the registers as the call leaves them.
func (l *Lowerer) passesResultsOn(id mir.InstrID) bool {
	if l.f.Instrs[id].Op != mir.GReturn {
		return false
	}
	pointer, err := l.returned(id, &l.returning)
	given, wanted := l.results.values, l.returning.values
	switch {
	case err != nil:
		return false
	case pointer != 0:
		return len(given)+len(wanted) == 0 && slices.ContainsFunc(l.arguments.values, func(v value) bool { return isResultPointer(v) && v.reg == pointer })
	case len(wanted) == 0: // float registers can be a stack, from which the caller would not know to take them
		return slices.Max(l.results.floats) == 0
	}
	return slices.EqualFunc(given, wanted, func(a, b value) bool {
		const extended = mir.SignExtended | mir.ZeroExtended
		return a.reg == b.reg && (a.Flags == b.Flags || a.Flags&^extended == b.Flags)
	})
}
