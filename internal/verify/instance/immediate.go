package instance

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/spelling"
)

var floatNames = map[int]string{16: "half 0.0", 32: "float 0.0", 64: "double 0.0", 80: "x86_fp80 0.0", 128: "fp128 0.0"}

// immediate returns the placeholder for an operand that is no register, and gives that its value.
func (in *Instance) immediate(n *node, i int) mir.Operand {
	f, v := in.Func, n.operand(i)
	name := v.name
	if name == "" && n.defs > 0 && len(n.operands) == 2 {
		name = n.operand(0).name
	}
	name = in.unique(cmp.Or(name, "$_"))
	o := mir.Operand{Kind: v.kind}
	var bits *term.Term
	switch v.kind {
	case mir.KindIntPred, mir.KindFloatPred:
		first, names := spelling.Predicates(v.kind)
		var all []mir.Predicate
		for i := range names {
			all = append(all, first+mir.Predicate(i))
		}
		p := pick(in.wheels, passing(v.checks, table.FactImm, all...))
		in.operands[v] = semantics.Operand{Pred: p}
		return p.Operand()
	case mir.KindIntrinsic:
		if v.intrinsic == "" {
			semantics.Refuse("it matches any intrinsic")
		}
		in.operands[v], o.Index = semantics.Operand{Name: v.intrinsic}, f.AddString(v.intrinsic)
		return o
	case mir.KindMask:
		return in.mask(n, v)
	case mir.KindImm:
		low, high, step := n.immediates(i - n.defs)
		if n.op == mir.GFence && i == 0 { // an ordering is no variable
			low += int64(in.Choose(int(high - low + 1)))
			high = low
		}
		bits = in.number(name, subject{fact: table.FactImm, of: v}, low, high)
		in.Assume(in.Eq(in.Binary(bv.URem, bits, in.Int(64, step)), in.Int(64, 0)))
	case mir.KindConst:
		width := n.operand(0).typ().Elem().Bits()
		if o.Index = uint32(width); width > 64 && !v.checks.ask(table.FactKind) {
			bits = in.Var(name, width)
		} else {
			least := int64(math.MinInt64) >> max(0, 64-width)
			bits = in.SExt(in.number(name, subject{fact: table.FactImm, of: v}, least, ^least), width)
		}
	case mir.KindFloat:
		t := n.operand(0).typ()
		o.Index, bits = f.AddString(floatNames[t.Bits()]), in.Input(name, t, false).Lanes[0].Bits
		if low, high := v.checks.bounds(table.FactImm); low == high && t.Bits() <= 64 {
			bits = in.Like(bits, low)
		}
	case mir.KindGlobal:
		o.Index, f.Symbols = uint32(len(f.Symbols)), append(f.Symbols, mir.Symbol{Name: "@" + name[1:]})
		offset := in.number("the offset of "+name, subject{fact: table.FactOffset, of: v}, math.MinInt64, math.MaxInt64)
		bits = in.Add(in.Symbol(f.Symbols[o.Index].Name), in.SExt(offset, in.Machine.PointerBits))
	case mir.KindBlock:
		o = f.NewBlock(in.block).Operand()
		bits = in.Symbol(fmt.Sprintf("%%bb.%d", f.Blocks[o.Index].Number))
	default:
		o.Index, bits = f.AddString(name), in.Symbol(name)
	}
	if n, known := bits.Int64(); known {
		o.Imm = n
	}
	if in.operands[v] = (semantics.Operand{Value: in.Scalar(bits)}); bits.Op != term.Const {
		in.Inputs = append(in.Inputs, Input{name, in.Scalar(bits)})
	}
	return o
}

// number returns a fact that lies between two numbers and passes the ranges that are checked of it. Its variable has no more bits
// than it needs, so that an instruction which keeps only those has the same term.
func (in *Instance) number(name string, of subject, low, high int64) *term.Term {
	least, greatest := of.of.checks.bounds(of.fact)
	low, high = max(low, least), min(high, greatest)
	require(low <= high)
	var t *term.Term
	switch {
	case low == high:
		t = in.Int(64, low)
	case low >= 0:
		v := in.Var(name, bits.Len64(uint64(high)))
		t = in.ZExt(v, 64)
		in.Assume(in.And(in.Ule(in.Like(v, low), v), in.Ule(v, in.Like(v, high))))
	default:
		width := 1 + bits.Len64(uint64(max(^low, high)))
		v := in.Var(name, width)
		if t = in.SExt(v, 64); low != -1<<(width-1) {
			in.Assume(in.Sle(in.Like(v, low), v))
		}
		if high != ^(-1 << (width - 1)) {
			in.Assume(in.Sle(v, in.Like(v, high)))
		}
	}
	in.numbers[of] = t
	return t
}
