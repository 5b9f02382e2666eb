package arith

import (
	"math"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
)

var machine = &mir.Machine{PointerBits: 64}

// build makes an instruction. Each argument is the width of a register, or else 0 for the next of others.
func build(op mir.Opcode, results, args []int, others ...mir.Operand) (*mir.Function, mir.InstrID) {
	f := new(mir.Function)
	f.Reset(machine, "f")
	for _, w := range results {
		f.Operands = append(f.Operands, f.NewReg(mir.Scalar(w), 0, 0).Def())
	}
	for _, w := range args {
		if w == 0 {
			f.Operands, others = append(f.Operands, others[0]), others[1:]
		} else {
			f.Operands = append(f.Operands, f.NewReg(mir.Scalar(w), 0, 0).Use())
		}
	}
	return f, f.Insert(&mir.Instr{Op: op, NumDefs: uint16(len(results))}, f.NewBlock(0), 0)
}

func double(v float64) Value { return Value{Lo: math.Float64bits(v)} }

func TestEvalAndFold(t *testing.T) {
	raw := func(v uint64) Value { return Value{Lo: v} }
	for _, c := range []struct {
		op     mir.Opcode
		width  int
		in     []Value
		want   Value
		status Status
		folds  bool
	}{
		{mir.GAdd, 8, []Value{raw(200), raw(100)}, raw(44), OK, true},
		{mir.GAnd, 8, []Value{raw(0), poison}, poison, OK, false},
		{mir.GShl, 8, []Value{raw(1), raw(8)}, poison, OK, false},
		{mir.GSdiv, 8, []Value{raw(0xf9), raw(2)}, raw(0xfd), OK, true},
		{mir.GSdiv, 8, []Value{raw(0x80), raw(0xff)}, raw(0), Undefined, false},
		{mir.GSrem, 8, []Value{poison, raw(0xff)}, raw(0), Undefined, false},
		{mir.GUdiv, 8, []Value{raw(1), {Lo: 1, Poison: true}}, raw(0), Undefined, false},
		{mir.GUdiv, 8, []Value{poison, raw(1)}, poison, OK, false},
		{mir.GSelect, 8, []Value{raw(1), raw(5), poison}, raw(5), OK, true},
		{mir.GSelect, 8, []Value{poison, raw(5), raw(5)}, poison, OK, false},
		{mir.GFreeze, 8, []Value{poison}, raw(0), OK, true},
		{mir.GConstantFoldBarrier, 8, []Value{raw(3)}, raw(3), OK, false},
		{mir.GAdd, 129, []Value{raw(1), raw(1)}, raw(0), Unsupported, false},
		{mir.GAdd, 8, []Value{raw(1)}, raw(0), Unsupported, false},
		{mir.GLoad, 64, []Value{raw(1)}, raw(0), Unsupported, false},
		{mir.GFadd, 16, []Value{raw(1), raw(1)}, raw(0), Unsupported, false},
		{mir.GFsin, 64, []Value{raw(0)}, raw(0), Unsupported, false},
		{mir.GFadd, 64, []Value{double(1), double(2)}, double(3), OK, true},
		{mir.GFdiv, 64, []Value{raw(0), raw(0)}, raw(0x7ff8 << 48), OK, false},
		{mir.GFneg, 32, []Value{raw(0x7f800001)}, raw(0xff800001), OK, true},
		{mir.GFminnum, 32, []Value{raw(0), raw(1 << 31)}, raw(1 << 31), OK, false},
		{mir.GFptosi, 64, []Value{double(1 << 63)}, poison, OK, false},
		{mir.GFptoui, 64, []Value{double(1 << 63)}, raw(1 << 63), OK, true},
	} {
		args := make([]int, len(c.in))
		for i := range args {
			args[i] = c.width
		}
		f, id := build(c.op, []int{c.width}, args)
		out := make([]Value, 1)
		if status := Eval(f, id, 0, c.in, out); status != c.status || out[0] != c.want {
			t.Errorf("%s %v: %v, %v; want %v, %v", f.OpName(c.op), c.in, out[0], status, c.want, c.status)
		}
		if got := Fold(f, id, c.in, out); got != c.folds {
			t.Errorf("%s %v: Fold is %v", f.OpName(c.op), c.in, got)
		}
		if n := testing.AllocsPerRun(1, func() { Fold(f, id, c.in, out) }); n != 0 {
			t.Errorf("%s allocates", f.OpName(c.op))
		}
	}
}

func TestConstant(t *testing.T) {
	for _, c := range []struct {
		width int
		v     Value
		float bool
		text  string
	}{
		{1, Value{Lo: 1}, false, ""},
		{16, Value{Lo: 0x8000}, true, ""},
		{128, Value{Lo: math.MaxUint64, Hi: math.MaxUint64}, false, ""},
		{128, Value{Lo: 1 << 63}, false, "i128 9223372036854775808"},
		{65, Value{Lo: 1, Hi: 1}, false, "i65 -18446744073709551615"},
		{32, Value{Lo: 0xbfc00000}, true, "float 0xBFF8000000000000"},
		{32, Value{Lo: 0x7f800001}, true, "float 0x7FF0000020000000"},
		{64, double(2), true, "double 0x4000000000000000"},
	} {
		f, id := build(mir.GConstant, []int{c.width}, []int{0}, mir.Operand{})
		op, o := Constant(f, mir.Scalar(c.width), c.v, c.float)
		f.Instrs[id].Op, f.Ops(id)[1] = op, o
		out := make([]Value, 1)
		if !Fold(f, id, nil, out) || out[0] != c.v {
			t.Errorf("%v comes back as %v", c.v, out[0])
		}
		if c.text == "" && o.Kind != mir.KindConst || c.text != "" && f.Strings[o.Index] != c.text {
			t.Errorf("%v is %+v with %q, not %q", c.v, o, f.Strings, c.text)
		}
	}
}

func BenchmarkFold(b *testing.B) {
	for _, c := range []struct {
		op    mir.Opcode
		width int
		args  []int
		other mir.Operand
	}{
		{mir.GConstant, 64, []int{0}, mir.Const(64, 5)}, {op: mir.GAdd, width: 64, args: []int{64, 64}}, {op: mir.GAnd, width: 32, args: []int{32, 32}},
		{op: mir.GMul, width: 64, args: []int{64, 64}}, {op: mir.GShl, width: 32, args: []int{32, 8}}, {op: mir.GSdiv, width: 32, args: []int{32, 32}},
		{op: mir.GSext, width: 64, args: []int{32}}, {op: mir.GTrunc, width: 8, args: []int{32}}, {op: mir.GFmul, width: 64, args: []int{64, 64}},
		{mir.GIcmp, 1, []int{0, 32, 32}, mir.IntSLT.Operand()},
	} {
		f, id := build(c.op, []int{c.width}, c.args, c.other)
		in, out := []Value{{Lo: 100}, {Lo: 7}, {Lo: 3}}, make([]Value, 1)
		b.Run(f.OpName(c.op), func(b *testing.B) {
			for b.Loop() {
				if !Fold(f, id, in, out) {
					b.Fatal("it is not folded")
				}
			}
		})
	}
}
