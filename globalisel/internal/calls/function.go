package calls

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// ownArguments is what is known of the arguments of the function that is being lowered.
type ownArguments struct {
	variadic         bool
	hidden           bool        // the first is a pointer to where the results go
	integers, floats int         // the registers that the named ones take
	stack            int         // and the bytes
	saved, next      mir.Operand // for va_start: where the other registers are saved, and where its walk starts
}

func (l *Lowerer) lowerArguments(id mir.InstrID) error {
	f, s := l.f, &l.arguments
	n := int(f.Instrs[id].NumDefs)
	call, err := l.describe(id, n, n)
	if err != nil {
		return err
	}
	if f.Convention, err = l.choose(id, call.Convention); err != nil {
		return err
	}
	if err := l.collect(id, s, f.Ops(id)[:n], call.First); err != nil {
		return err
	}
	hidden := l.returnsInMemory()
	if hidden {
		s.prepend(l.resultPointer(f.NewReg(l.pointer, 0, 0)))
		l.handToReturns(s.values[0].reg)
	} else if i := slices.IndexFunc(s.values, isResultPointer); i >= 0 && l.convention.ReturnsPointer {
		l.handToReturns(s.values[i].reg)
	}
	l.placeArguments(s)
	l.prepare(s)
	l.own = ownArguments{variadic: call.Flags&mir.Variadic != 0, hidden: hidden, integers: s.integers, stack: s.stack}
	unnamed := len(s.parts)
	starts := l.own.variadic && l.convention.VaList != nil && l.hasVaStart()
	if starts {
		l.addUnnamed(s)
	}
	l.copyIn(s)
	entry := &f.Blocks[l.c.Block]
	entry.LiveIn = uint32(len(f.LiveIns))
	for _, p := range s.parts {
		if p.carrier != 0 {
			f.LiveIns = append(f.LiveIns, p.phys)
		}
	}
	entry.NumLiveIns = uint32(len(f.LiveIns)) - entry.LiveIn
	if starts {
		l.saveUnnamed(s.parts[unnamed:])
	}
	l.take(s)
	return nil
}

func (l *Lowerer) resultPointer(r mir.Reg) value {
	return value{Arg: mir.Arg{Flags: mir.StructReturn}, reg: r, t: l.pointer}
}

func isResultPointer(v value) bool { return v.Flags&mir.StructReturn != 0 }

// returnsInMemory reports whether the function's own results are too many for the registers.
func (l *Lowerer) returnsInMemory() bool {
	s := &l.results
	s.values = s.values[:0]
	for _, r := range l.f.Results {
		s.values = append(s.values, value{Arg: mir.Arg{Flags: r.Flags}, t: r.Type})
	}
	return !l.placeResults(s)
}

// handToReturns makes the pointer to the result the last operand of each G_RETURN. As an operand it is safe from
// whatever removes and replaces registers until those are lowered.
func (l *Lowerer) handToReturns(pointer mir.Reg) {
	f := l.f
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		id := f.Blocks[b].Last
		if f.Instrs[id].Op != mir.GReturn {
			continue
		}
		ops := f.Ops(id)
		call, err := l.describe(id, 0, len(ops)-1)
		if err != nil {
			continue // it is reported in its turn
		}
		in := &f.Instrs[id]
		in.First, in.NumOps = uint32(len(f.Operands)), in.NumOps+1
		f.Operands = append(f.Operands, f.NewCall(call, f.Args[call.First:][:len(ops)-1]...))
		f.Operands = append(append(f.Operands, ops[1:]...), pointer.Use())
		f.Args = append(f.Args, mir.Arg{Flags: mir.StructReturn})
		f.Regs[pointer].Uses++
	}
}

// returned collects the results of a G_RETURN, and returns the pointer that handToReturns gave it, or 0.
func (l *Lowerer) returned(id mir.InstrID, s *list) (pointer mir.Reg, err error) {
	ops := l.f.Ops(id)
	call, err := l.describe(id, 0, len(ops)-1)
	if err != nil {
		return 0, err
	}
	if err := l.collect(id, s, ops[1:], call.First); err != nil {
		return 0, err
	}
	if last := len(s.values) - 1; last >= 0 && isResultPointer(s.values[last]) {
		pointer, s.values = s.values[last].reg, s.values[:last]
	}
	return pointer, nil
}

func (l *Lowerer) lowerReturn(id mir.InstrID) error {
	s := &l.results
	pointer, err := l.returned(id, s)
	if err != nil {
		return err
	}
	if fits := l.placeResults(s); fits == l.own.hidden {
		return l.f.Errorf(id, "these results are not those that the function is declared with")
	} else if !fits {
		next := 0
		for _, v := range s.values {
			offset, end, align := l.inMemory(v.t, next)
			l.c.Store(v.reg, l.c.Offset(pointer, int64(offset)), align)
			next = end
		}
		s.values = s.values[:0]
		l.placeResults(s)
	}
	if pointer != 0 && l.convention.ReturnsPointer && len(s.values) == 0 {
		s.prepend(l.resultPointer(pointer))
		l.placeResults(s)
	}
	l.give(s, mir.Operand{})
	l.copyOut(s)
	first := len(l.f.Operands)
	l.implicitly(s, 0)
	l.finish(l.convention.Return, first)
	return nil
}
