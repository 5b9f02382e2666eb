package arith

import (
	"math"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
)

// Value is a scalar or a pointer of up to 128 bits, zero above its width. A float is held by its bits.
type Value struct {
	Lo, Hi uint64
	Poison bool
}

const maxBits = 128

var poison = Value{Poison: true}

func valueOf(x bv.Bits) Value {
	lo, hi := x.Words()
	return Value{Lo: lo, Hi: hi}
}

// Bits returns the bits of a value of some width.
func (v Value) Bits(width int) bv.Bits { return bv.FromWords(width, v.Lo, v.Hi) }

// IsNaN reports whether v is a NaN of 32 or 64 bits.
func (v Value) IsNaN(width int) bool {
	return bv.IsHostFloat(width) && math.IsNaN(v.Bits(width).Float())
}

// setLane fills a lane in place, since folding would otherwise spend much of its time copying them.
func (v Value) setLane(l *Lane[bv.Bits], width int) {
	l.Bits, l.Poison, l.AnyNaN = v.Bits(width), bv.Bool(v.Poison), bv.Bool(false)
}

func valueOfLane(l *Lane[bv.Bits]) Value {
	switch {
	case l.Poison == concrete.yes:
		return poison
	case l.AnyNaN == concrete.yes:
		return valueOf(bv.Float(l.Bits.Width(), math.NaN()))
	}
	return valueOf(l.Bits)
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

// Eval computes an instruction. in[i] is its i'th operand after the results, and is ignored where that is no
// register; out, which may be in, gets the results. Of the flags that can make a result poison, it honours the given ones,
// not the instruction's own. It allocates only where a type has more than 64 bits.
//
// Where an opcode allows several results, Eval picks one: G_ANYEXT adds zeros, G_FREEZE turns poison into 0,
// and floating-point arithmetic makes only the positive quiet NaN.
func Eval(f *mir.Function, id mir.InstrID, flags mir.Flags, in, out []Value) Status {
	e := instr{in: in, out: out}
	if !e.load(f, id) {
		return Unsupported
	}
	return e.eval(flags)
}

// Fold is Eval without flags. It reports false where a compiler must leave the instruction alone: where there
// is no result, where one is poison or is the machine's to choose, and at a G_CONSTANT_FOLD_BARRIER.
func Fold(f *mir.Function, id mir.InstrID, in, out []Value) bool {
	e := instr{in: in, out: out}
	if !e.load(f, id) || e.op == mir.GConstantFoldBarrier || e.machinesDiffer() {
		return false
	}
	return e.eval(0) == OK && !out[0].Poison && !e.madeNaN
}

// Update is [Ops.Update] on values of a width.
func Update(op mir.Opcode, width int, old, x Value) (Value, bool) {
	var a, b Lane[bv.Bits]
	old.setLane(&a, width)
	x.setLane(&b, width)
	l, ok := concrete.Update(op, a, b)
	return valueOfLane(&l), ok
}

// instr is an instruction of a function, with the values of its operands.
type instr struct {
	f          *mir.Function
	op         mir.Opcode
	defs, args []mir.Operand
	in, out    []Value
	w          int // the width of the first result
	madeNaN    bool
}

func (e *instr) widthOf(o *mir.Operand) int { return e.f.Regs[o.Reg()].Type.Bits() }
func (e *instr) arg(i int) bv.Bits          { return e.in[i].Bits(e.widthOf(&e.args[i])) }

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
	e.w = e.widthOf(&ops[0])
	return true
}

func (e *instr) eval(flags mir.Flags) Status {
	switch e.op {
	case mir.GConstant, mir.GFconstant:
		return e.constant()
	case mir.GImplicitDef:
		e.out[0] = poison
		return OK
	case mir.GFreeze:
		e.out[0] = pick(e.in[0].Poison, Value{}, valueOf(e.arg(0)))
		return OK
	case mir.Copy, mir.GBitcast, mir.GConstantFoldBarrier, mir.GMergeValues, mir.GUnmergeValues, mir.GExtract, mir.GInsert:
		return e.regroup()
	case mir.GPtrmask: // LLVM's versions differ on how a narrower mask is extended
		if e.widthOf(&e.args[1]) != e.w {
			return Unsupported
		}
	}
	return e.compute(flags)
}

// compute runs the definition of the opcode.
func (e *instr) compute(flags mir.Flags) Status {
	var s Scalar[bv.Bits]
	if s.Ops, s.Op, s.Flags = concrete, e.op, flags; len(e.args) > len(s.Args) || len(e.defs) > len(s.Out) {
		return Unsupported
	}
	for i := range e.args {
		switch o := &e.args[i]; {
		case i == 0 && (e.op == mir.GIcmp || e.op == mir.GFcmp):
			s.Pred = mir.Predicate(o.Imm)
			continue
		case o.Kind == mir.KindReg:
			e.in[i].setLane(&s.Args[s.NumArgs], e.widthOf(o))
		default:
			Value{Lo: uint64(o.Imm)}.setLane(&s.Args[s.NumArgs], 64)
		}
		s.NumArgs++
	}
	if s.Widths[0] = e.w; len(e.defs) > 1 {
		s.Widths[1] = e.widthOf(&e.defs[1])
	}
	switch {
	case !s.Compute() || s.NumOut != len(e.defs):
		return Unsupported
	case s.Undefined != concrete.no:
		return Undefined
	}
	for i := range e.defs {
		e.out[i] = valueOfLane(&s.Out[i])
	}
	e.madeNaN = s.Out[0].AnyNaN == concrete.yes
	return OK
}

// regroup runs the opcodes that only put bits side by side or take them apart.
func (e *instr) regroup() Status {
	x, at, poisoned := e.arg(0), e.args[len(e.args)-1].Imm, false
	for i := range e.args {
		poisoned = poisoned || e.args[i].Kind == mir.KindReg && e.in[i].Poison
	}
	switch e.op {
	case mir.GMergeValues:
		for i := 1; i < len(e.args) && x.Width() < e.w; i++ {
			x = e.arg(i).Concat(x)
		}
	case mir.GExtract:
		if at < 0 || at > int64(x.Width()-e.w) {
			return Unsupported
		}
		x = x.Extract(int(at), e.w)
	case mir.GInsert:
		part := e.arg(1)
		if at < 0 || at > int64(e.w-part.Width()) || x.Width() != e.w {
			return Unsupported
		}
		end := int(at) + part.Width()
		x = x.Extract(end, e.w-end).Concat(part).Concat(x.Extract(0, int(at)))
	}
	if x.Width() != e.w*len(e.defs) {
		return Unsupported
	}
	for i := range e.defs {
		e.out[i] = pick(poisoned, poison, valueOf(x.Extract(i*e.w, e.w)))
	}
	return OK
}

// machinesDiffer reports whether the operands are ones for which machines give different numbers.
func (e *instr) machinesDiffer() bool {
	switch o := concrete; e.op {
	case mir.GFminnum, mir.GFmaxnum, mir.GFminnumIeee, mir.GFmaxnumIeee:
		x, y := e.in[0].Bits(e.w), e.in[1].Bits(e.w)
		return o.HasFloat(e.w) && (o.signals(x) == o.yes || o.signals(y) == o.yes || x != y && x.Float() == 0 && y.Float() == 0)
	case mir.GFcanonicalize: // it may flush a subnormal number
		return o.HasFloat(e.w) && o.class(e.in[0].Bits(e.w)).Uint64()&subnormals != 0
	}
	return false
}
