// Package arith is the one definition of what pure generic opcodes compute, on scalars and pointers of up
// to 128 bits, with LLVM's rules for poison.
//
// Where an opcode allows several results, Eval picks one: G_ANYEXT adds zeros, G_FREEZE turns poison into 0,
// fixed-point arithmetic rounds down, and floating-point arithmetic makes only the positive quiet NaN. A
// condition of any width is read from bit 0, and written as 0 or 1.
package arith

import "github.com/tblgen/tblgen/globalisel/mir"

// Value is a scalar or a pointer, zero above its width. A float is held by its bits.
type Value struct {
	Lo, Hi uint64
	Poison bool
}

// Status says whether Eval gave results.
type Status uint8

// The outcomes of Eval.
const (
	OK          Status = iota
	Undefined          // the behaviour is undefined, as in a division by zero
	Unsupported        // no pure opcode with an exact definition, or a type that a Value cannot hold
)

func (s Status) String() string {
	return [...]string{"ok", "undefined", "unsupported"}[min(s, Unsupported)]
}

const maxBits = 128

var poison = Value{Poison: true}

// The flags that can make a result poison.
var (
	nsw, nuw, nusw = mir.FlagNamed("nsw"), mir.FlagNamed("nuw"), mir.FlagNamed("nusw") | mir.FlagNamed("inbounds")
	exact, nneg    = mir.FlagNamed("exact"), mir.FlagNamed("nneg")
	disjoint       = mir.FlagNamed("disjoint")
	samesign       = mir.FlagNamed("samesign")
	nnan, ninf     = mir.FlagNamed("nnan"), mir.FlagNamed("ninf")
)

// instr is an instruction with the values of its operands.
type instr struct {
	f          *mir.Function
	op         mir.Opcode
	flags      mir.Flags
	defs, args []mir.Operand
	in, out    []Value
	w          int // the width of the first result
}

func (e *instr) has(f mir.Flags) bool { return e.flags&f != 0 }
func (e *instr) width(i int) int      { return e.f.Regs[e.args[i].Reg()].Type.Bits() }
func (e *instr) arg(i int) word       { return word{e.in[i].Lo, e.in[i].Hi}.trunc(e.width(i)) }
func (e *instr) signed(i int) word    { return e.arg(i).sext(e.width(i)) }

// set gives the i'th result the low bits of v.
func (e *instr) set(i int, v word) {
	v = v.trunc(e.f.Regs[e.defs[i].Reg()].Type.Bits())
	e.out[i] = Value{Lo: v.lo, Hi: v.hi}
}

// give sets the first result to v, or to poison if a promise is broken.
func (e *instr) give(v word, broken bool) Status {
	if e.set(0, v); broken {
		e.out[0] = poison
	}
	return OK
}

// load reports whether the instruction has the operands of its signature, all of types that a Value holds.
func (e *instr) load(f *mir.Function, id mir.InstrID) bool {
	ops, n := f.Ops(id), int(f.Instrs[id].NumDefs)
	e.f, e.op, e.defs, e.args = f, f.Instrs[id].Op, ops[:n], ops[n:]
	s := f.Machine.Signature(e.op)
	if s == nil || n == 0 || n < len(s.Results) || len(e.args) < len(s.Params) || len(e.out) < n {
		return false
	}
	for i := range ops {
		o, isReg := &ops[i], i < n
		if !isReg {
			p, ok := s.Param(i - n)
			if isReg = p.Kind == mir.KindReg || o.Kind == mir.KindReg; !ok || isReg && i-n >= len(e.in) {
				return false
			}
		}
		if t := f.Regs[o.Reg()].Type; isReg && (o.Reg() == 0 || o.Sub != 0 || t.IsVector() || t.Bits() == 0 || t.Bits() > maxBits) {
			return false
		}
	}
	e.w = f.Regs[ops[0].Index].Type.Bits()
	return true
}

// Eval computes an instruction. in[i] is its i'th operand after the results, and is ignored where that is no
// register; out gets the results. Of the flags that can make a result poison, it honours the given ones, not
// the instruction's own. It allocates only to read a constant that 64 bits cannot hold.
func Eval(f *mir.Function, id mir.InstrID, flags mir.Flags, in, out []Value) Status {
	e := instr{flags: flags, in: in, out: out}
	if !e.load(f, id) {
		return Unsupported
	}
	switch e.op {
	case mir.GFreeze:
		if in[0].Poison {
			return e.give(word{}, false)
		}
		return e.give(e.arg(0), false)
	case mir.GSelect:
		i := 2 - int(in[0].Lo&1)
		return e.give(e.arg(i), in[0].Poison || in[i].Poison || e.forbids(e.arg(i), e.w))
	}
	// out may be in, so this comes first.
	poisoned := false
	for i := range e.args {
		poisoned = poisoned || e.args[i].Kind == mir.KindReg && in[i].Poison
	}
	status := e.compute()
	if poisoned && status == OK {
		for i := range e.defs {
			out[i] = poison
		}
	}
	return status
}

func (e *instr) compute() Status {
	status := e.binary()
	if status == Unsupported {
		status = e.convert()
	}
	if status == Unsupported {
		status = e.bitwise()
	}
	if status == Unsupported {
		status = e.float()
	}
	return status
}

// Fold is Eval without flags. It reports false where a compiler must leave the instruction alone: where there
// is no result, where one is poison or is the machine's to choose, and at a G_CONSTANT_FOLD_BARRIER.
func Fold(f *mir.Function, id mir.InstrID, in, out []Value) bool {
	e := instr{in: in, out: out}
	if !e.load(f, id) || e.op == mir.GConstantFoldBarrier || e.machinesDiffer() || Eval(f, id, 0, in, out) != OK {
		return false
	}
	for i := range e.defs {
		if out[i].Poison {
			return false
		}
	}
	switch e.op {
	case mir.GFconstant, mir.GFneg, mir.GFabs, mir.GFcopysign: // these only move bits
		return true
	}
	return !GivesFloat(e.op) || !isNaN(out[0].Lo, e.w)
}
