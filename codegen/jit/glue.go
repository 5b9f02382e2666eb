package jit

import (
	"fmt"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/internal/guard"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/native"
)

// Values pass between Go and code through the slots of a native.Context. The functions that move them to and from
// registers are compiled like any other, so only the target's description knows its calling convention.

// glue builds such a function.
type glue struct {
	cursor.Cursor
	context mir.Reg
}

func newGlue(m *mir.Machine, name string, p mir.Prototype) (*glue, []mir.Reg) {
	f := new(mir.Function)
	f.Reset(m, name)
	f.Results = p.Results
	g := &glue{Cursor: cursor.Cursor{F: f, Block: f.NewBlock(0)}}
	regs, defs := g.define(p.Arguments)
	g.Instr(mir.GArguments, len(defs), append(defs, f.NewCall(mir.Call{}, flagsOf(p.Arguments)...))...)
	return g, regs
}

func (g *glue) define(values []mir.Passed) (regs []mir.Reg, defs []mir.Operand) {
	for _, v := range values {
		r := g.F.NewReg(v.Type, 0, 0)
		regs, defs = append(regs, r), append(defs, r.Def())
	}
	return regs, defs
}

func flagsOf(values []mir.Passed) (args []mir.Arg) {
	for _, v := range values {
		args = append(args, mir.Arg{Flags: v.Flags})
	}
	return args
}

func (g *glue) slot(i int) mir.Reg {
	return g.Offset(g.context, int64(unsafe.Offsetof(native.Context{}.Slots))+int64(i*native.SlotSize))
}

func (g *glue) store(regs []mir.Reg) {
	for i, r := range regs {
		if g.F.Regs[r].Type == mir.S1 {
			r = g.Unary(mir.GZext, mir.S8, r)
		}
		g.Store(r, g.slot(i), 16)
	}
}

func (g *glue) load(operands []mir.Operand, values []mir.Passed) []mir.Operand {
	for i, v := range values {
		if v.Type == mir.S1 {
			operands = append(operands, g.Unary(mir.GTrunc, mir.S1, g.Load(mir.S8, g.slot(i), 16)).Use())
		} else {
			operands = append(operands, g.Load(v.Type, g.slot(i), 16).Use())
		}
	}
	return operands
}

// stub returns the function that stands for the n'th import of a program.
func (c *Compiler) stub(global *mir.Global, id mir.GlobalID, p mir.Prototype, n int) *mir.Function {
	g, arguments := newGlue(c.machine, global.Name, p)
	g.F.Global, g.context = id, guard.Context(&g.Cursor, c.sp)
	g.store(arguments)
	guard.Leave(&g.Cursor, g.context, guard.NewEvent(guard.Import, n))
	g.Instr(mir.GReturn, 0, g.load([]mir.Operand{g.F.NewCall(mir.Call{}, flagsOf(p.Results)...)}, p.Results)...)
	return g.F
}

const thunkName = "jit.thunk"

// thunk returns the address of a function that takes a context, and calls its Callee as it would proc.
func (p *Program) thunk(proc *procedure, withResults bool) (uintptr, error) {
	if !p.hold() {
		return 0, ErrClosed
	}
	defer p.release()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	call := proc.call
	call.First = 0
	key := fmt.Sprint(proc.prototype, proc.arguments, call, withResults)
	if p.thunks[key] == nil {
		g, arguments := newGlue(p.compiler.machine, thunkName, mir.Prototype{Arguments: []mir.Passed{{Type: pointer}}})
		g.context = arguments[0]
		callee := g.Load(pointer, g.Offset(g.context, int64(unsafe.Offsetof(native.Context{}.Callee))), 8)
		results, defs := g.define(proc.prototype.Results)
		operands := append(defs, g.F.NewCall(call, append(flagsOf(proc.prototype.Results), proc.arguments...)...), callee.Use())
		if g.Instr(mir.GCall, len(results), g.load(operands, proc.prototype.Arguments)...); withResults {
			g.store(results)
		}
		g.Instr(mir.GReturn, 0, g.F.NewCall(mir.Call{}))
		thunk, err := p.compiler.load(nil, []*mir.Function{g.F}, false)
		if err != nil {
			return 0, err
		}
		if thunk.largestFrame > reserve/2 {
			thunk.release()
			return 0, fmt.Errorf("a function that Go calls can take at most %d bytes by value", reserve/2)
		}
		if p.thunks == nil {
			p.thunks = map[string]*Program{}
		}
		p.thunks[key] = thunk
	}
	thunk := p.thunks[key]
	return thunk.procedures[thunk.names[thunkName]].callee.Entry(), nil
}
