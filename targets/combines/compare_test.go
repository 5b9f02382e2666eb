package combines_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
)

func isFloat(op mir.Opcode) bool {
	return op == mir.GFcmp || op >= mir.GFadd && op <= mir.GFptrunc
}

func truncate(v arith.Value, width int) arith.Value {
	v.Lo, v.Hi = v.Lo&(1<<width-1), v.Hi&(1<<max(0, width-64)-1)
	return v
}

func valueOf(n int64, width int) arith.Value {
	return truncate(arith.Value{Lo: uint64(n), Hi: uint64(n >> 63)}, width)
}

// outcome is what a run of an instance stores.
type outcome struct {
	arith.Value
	undefined bool
	open      bool // an anyext or a freeze chose some bits
	byZero    bool // the instruction that gives the value divides by zero,
	tooFar    bool // or shifts by the width or more
}

// run runs an instance with the interpreter's arithmetic, and leaves the value of each register in regs. The
// interpreter would give zeros where an anyext or a freeze is free to choose, which hides a rule that counts on
// them; here fill gives those bits.
func run(f *mir.Function, regs []arith.Value, fill int64) (o outcome) {
	var in, out [4]arith.Value
	width := func(op mir.Operand) int { return f.Regs[op.Reg()].Type.Bits() }
	stored := f.Ops(f.Blocks[f.Entry].Last)[0].Reg()
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		instr, ops := &f.Instrs[id], f.Ops(id)
		op, args := instr.Op, ops[instr.NumDefs:]
		if op == mir.GLoad || op == mir.GStore {
			continue
		}
		for i := range args {
			in[i] = regs[args[i].Reg()]
		}
		if ops[0].Reg() == stored && !in[1].Poison {
			o.byZero = op >= mir.GSdiv && op <= mir.GUrem && in[1] == arith.Value{}
			o.tooFar = op >= mir.GShl && op <= mir.GAshr && (in[1].Hi != 0 || in[1].Lo >= uint64(width(ops[0])))
		}
		if status := arith.Eval(f, id, instr.Flags, in[:], out[:]); status == arith.Unsupported {
			panic("no arithmetic for " + f.OpName(op))
		} else if status == arith.Undefined {
			o.undefined = true
			return o
		}
		if op == mir.GFreeze && in[0].Poison {
			out[0], o.open = valueOf(fill, width(ops[0])), true
		} else if op == mir.GAnyext && !in[0].Poison {
			all, low := valueOf(fill, width(ops[0])), valueOf(fill, width(args[0]))
			out[0].Lo, out[0].Hi, o.open = out[0].Lo|all.Lo&^low.Lo, out[0].Hi|all.Hi&^low.Hi, true
		}
		for i := range instr.NumDefs {
			regs[ops[i].Reg()] = out[i]
		}
	}
	o.Value = regs[stored]
	return o
}

// comparison holds rewritten instances to what the original does.
type comparison struct {
	*subject
	before *mir.Function
	after  []*mir.Function
	regs   []arith.Value
	inputs []mir.Reg
	floats bool
	hints  []int64 // the constants of the original
}

// exhaustiveBits is how many bits of input can be tried in every way, and samples how many ways are tried of more.
const exhaustiveBits, samples = 8, 24

// compare returns an error unless each of after refines before.
func (s *subject) compare(r *rand.Rand, before *mir.Function, after ...*mir.Function) error {
	c := comparison{subject: s, before: before, after: after, hints: []int64{1}}
	size, bits := len(before.Regs), 0
	for _, f := range after {
		size = max(size, len(f.Regs))
	}
	c.regs = make([]arith.Value, size)
	for id := before.Blocks[before.Entry].First; id != 0; id = before.Instrs[id].Next {
		switch op, ops := before.Instrs[id].Op, before.Ops(id); op {
		case mir.GLoad:
			c.inputs, bits = append(c.inputs, ops[0].Reg()), bits+before.Regs[ops[0].Reg()].Type.Bits()
		case mir.GConstant:
			c.hints = append(c.hints, ops[1].Imm)
		default:
			c.floats = c.floats || isFloat(op)
		}
	}
	if bits <= exhaustiveBits {
		return c.every(0)
	}
	for range samples * *effort {
		for i, reg := range c.inputs {
			width := before.Regs[reg].Type.Bits()
			if c.regs[reg] = c.draw(r, width); i > 0 && r.IntN(8) == 0 && before.Regs[reg].Type == before.Regs[c.inputs[0]].Type {
				c.regs[reg] = c.regs[c.inputs[0]]
			}
		}
		if err := c.once(); err != nil {
			return err
		}
	}
	return nil
}

// every tries each value, and poison, for the inputs from the i'th on.
func (c *comparison) every(i int) error {
	if i == len(c.inputs) {
		return c.once()
	}
	for n := int64(-1); n < 1<<c.before.Regs[c.inputs[i]].Type.Bits(); n++ {
		c.regs[c.inputs[i]] = arith.Value{Lo: uint64(max(0, n)), Poison: n < 0}
		if err := c.every(i + 1); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) draw(r *rand.Rand, width int) arith.Value {
	if r.IntN(16) == 0 {
		return arith.Value{Poison: true}
	}
	if list := c.subject.floats(); c.floats && (len(list) == len(tame) || r.IntN(3) > 0) {
		v := list[r.IntN(len(list))]
		if width == 32 {
			return arith.Value{Lo: uint64(math.Float32bits(float32(v)))}
		}
		return arith.Value{Lo: math.Float64bits(v)}
	}
	hint, step := c.hints[r.IntN(len(c.hints))], r.Int64N(3)-1
	switch r.IntN(7) {
	case 0:
		return valueOf(r.Int64N(5)-2, width)
	case 1:
		return valueOf(hint*r.Int64N(3)+step, width)
	case 2:
		return valueOf(r.Int64N(int64(c.before.Regs[c.inputs[0]].Type.Bits())+2), width)
	case 3: // the least signed number, or the greatest
		half := valueOf(-1, width-1)
		if step != 0 {
			half.Lo, half.Hi = ^half.Lo, ^half.Hi
		}
		return truncate(half, width)
	case 4: // a multiplier that is a little off shows first beside the last multiple of the divisor
		limit := valueOf(-1, min(64, width)-r.IntN(2)).Lo
		return valueOf((int64(limit-limit%uint64(max(1, hint, -hint)))+step)*(1-2*r.Int64N(2)), width)
	}
	return truncate(arith.Value{Lo: r.Uint64(), Hi: r.Uint64()}, width)
}

func (c *comparison) once() error {
	want := run(c.before, c.regs, 0)
	other := want
	if want.open {
		other = run(c.before, c.regs, -1)
	}
	for i, f := range c.after {
		got := run(f, c.regs, 0)
		err := c.allows(want, other, got)
		if err == nil && got.open {
			got = run(f, c.regs, -1)
			err = c.allows(want, other, got)
		}
		if err != nil {
			var inputs []arith.Value
			for _, reg := range c.inputs {
				inputs = append(inputs, c.regs[reg])
			}
			return fmt.Errorf("%w: on %v,\n%sgives %v, but\n%sgives %v", err, inputs, text(c.before), want.Value, text(c.after[i]), got.Value)
		}
	}
	return nil
}

// allows says why got cannot stand for want. The bits in which other differs from want can be anything.
func (c *comparison) allows(want, other, got outcome) error {
	switch {
	case want.byZero && !got.undefined:
		return errors.New("a division by zero has become a value")
	case want.undefined || other.undefined:
		return nil
	case got.undefined:
		return errors.New("the behaviour has become undefined")
	case want.tooFar && !got.Poison:
		return errors.New("a shift by too much has become a value")
	case want.Poison || other.Poison:
		return nil
	case got.Poison:
		return errors.New("a value has become poison")
	case (got.Lo^want.Lo)&^(other.Lo^want.Lo) == 0 && (got.Hi^want.Hi)&^(other.Hi^want.Hi) == 0 || c.floats && c.alike(want.Lo, got.Lo):
		return nil
	}
	return errors.New("the value has changed")
}

// alike reports whether two floats differ only as NaNs, or as the flags that the rule asks for permit.
func (c *comparison) alike(want, got uint64) bool {
	a, b := math.Float64frombits(want), math.Float64frombits(got)
	t := c.before.Regs[c.before.Ops(c.before.Blocks[c.before.Entry].Last)[0].Reg()].Type
	if t == mir.S32 {
		a, b = float64(math.Float32frombits(uint32(want))), float64(math.Float32frombits(uint32(got)))
	}
	switch {
	case !slices.Contains([]mir.Type{mir.S32, mir.S64}, t):
		return false
	case math.IsNaN(a) || math.IsNaN(b):
		return math.IsNaN(a) && math.IsNaN(b)
	case a == 0 && b == 0:
		return c.rule.Inexact&flags("nsz") != 0
	}
	return c.rule.Inexact&rounding != 0 && math.Abs(a-b) < 1e-6*math.Abs(a)
}
