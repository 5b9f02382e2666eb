package arith

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
)

var rounds = flag.Int("rounds", 6, "how many operands to try for each opcode and width")

// The oracle works on integers without a width, and cuts the result at the end.
type num = *big.Int

func n(v int) num             { return big.NewInt(int64(v)) }
func pow(k int) num           { return shl(n(1), k) }
func shl(x num, k int) num    { return new(big.Int).Lsh(x, uint(k)) }
func shr(x num, k int) num    { return new(big.Int).Rsh(x, uint(k)) }
func add(x, y num) num        { return new(big.Int).Add(x, y) }
func sub(x, y num) num        { return new(big.Int).Sub(x, y) }
func mul(x, y num) num        { return new(big.Int).Mul(x, y) }
func wrap(x num, w int) num   { return new(big.Int).Mod(x, pow(w)) }
func signed(x num, w int) num { return sub(wrap(add(x, pow(w-1)), w), pow(w-1)) }
func floorDiv(x, y num) num   { return new(big.Int).Div(mul(x, n(y.Sign())), new(big.Int).Abs(y)) }

func boolean(b bool) num { return n(map[bool]int{true: 1}[b]) }

func clamp(x num, w int, isSigned bool) num {
	low := n(0)
	if isSigned {
		low = sub(low, pow(w-1))
	}
	return slices.MinFunc([]num{slices.MaxFunc([]num{x, low}, num.Cmp), add(low, sub(pow(w), n(1)))}, num.Cmp)
}

func outside(x num, w int, isSigned bool) bool { return clamp(x, w, isSigned).Cmp(x) != 0 }

func value(x num) Value { return Value{Lo: wrap(x, 64).Uint64(), Hi: shr(x, 64).Uint64()} }

func draw(r *rand.Rand, w int) num {
	x := add(shl(new(big.Int).SetUint64(r.Uint64()), 64), new(big.Int).SetUint64(r.Uint64()))
	near := n(r.IntN(3) - 1)
	return wrap([]num{x, x, shr(wrap(x, w), r.IntN(w)), shl(x, r.IntN(w)), near, add(pow(w-1), near), add(pow(r.IntN(w)), near), n(r.IntN(w + 2))}[r.IntN(8)], w)
}

// operand is a register of some width, or else an operand of another kind.
type operand struct {
	width int
	v     num
	other mir.Operand
}

// check compares Eval with want, in which nil is poison. Without want, the behaviour must be undefined.
func check(t *testing.T, op mir.Opcode, flags mir.Flags, results []int, args []operand, want ...num) {
	var widths []int
	var others []mir.Operand
	in, out := make([]Value, len(args)), make([]Value, len(results))
	for i, a := range args {
		if widths = append(widths, a.width); a.width == 0 {
			others = append(others, a.other)
		} else {
			in[i] = value(wrap(a.v, a.width))
		}
	}
	f, id := build(op, results, widths, others...)
	status := Eval(f, id, flags, in, out)
	ok := status == OK && len(want) > 0 || status == Undefined && len(want) == 0
	for i, v := range want {
		ok = ok && (v == nil && out[i] == poison || v != nil && out[i] == value(wrap(v, results[i])))
	}
	if slices.Max(slices.Concat(results, widths)) == 64 && testing.AllocsPerRun(1, func() { Eval(f, id, flags, in, out) }) != 0 {
		t.Fatalf("%s of %v allocates", f.OpName(op), args)
	}
	if !ok {
		t.Helper()
		t.Fatalf("%s with flags %#x of %v to %v: %v, %v; want %v", f.OpName(op), flags, args, results, out, status, want)
	}
}

func unless(broken bool, v num) num {
	if broken {
		return nil
	}
	return v
}

func TestIntegersAgainstBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for w := 1; w <= maxBits; w++ {
		for range *rounds {
			x, y := draw(r, w), draw(r, w)
			for _, isSigned := range []bool{false, true} {
				arithmetic(t, r, w, x, y, isSigned)
			}
			bitOperations(t, r, w, x, y)
			conversions(t, r, w, x)
		}
	}
}

func arithmetic(t *testing.T, r *rand.Rand, w int, x, y num, s bool) {
	either := func(unsigned, signed mir.Opcode) mir.Opcode {
		return map[bool]mir.Opcode{false: unsigned, true: signed}[s]
	}
	promise, first := nuw, mir.IntUGT
	if s {
		x, y, promise, first = signed(x, w), signed(y, w), nsw, mir.IntSGT
	}
	one, two := []int{w}, []int{w, 1}
	xy := []operand{{width: w, v: x}, {width: w, v: y}}
	for op, v := range map[mir.Opcode]num{mir.GAdd: add(x, y), mir.GSub: sub(x, y), mir.GMul: mul(x, y)} {
		check(t, op, 0, one, xy, v)
		check(t, op, promise, one, xy, unless(outside(v, w, s), v))
	}
	for op, v := range map[mir.Opcode]num{either(mir.GUaddo, mir.GSaddo): add(x, y), either(mir.GUsubo, mir.GSsubo): sub(x, y), either(mir.GUmulo, mir.GSmulo): mul(x, y)} {
		check(t, op, 0, two, xy, v, boolean(outside(v, w, s)))
	}
	carry := n(r.IntN(2))
	for op, v := range map[mir.Opcode]num{either(mir.GUadde, mir.GSadde): add(add(x, y), carry), either(mir.GUsube, mir.GSsube): sub(sub(x, y), carry)} {
		check(t, op, 0, two, append(xy, operand{width: 1, v: carry}), v, boolean(outside(v, w, s)))
	}
	for op, v := range map[mir.Opcode]num{
		either(mir.GUaddsat, mir.GSaddsat): clamp(add(x, y), w, s), either(mir.GUsubsat, mir.GSsubsat): clamp(sub(x, y), w, s),
		either(mir.GUmulh, mir.GSmulh): shr(mul(x, y), w), either(mir.GAbdu, mir.GAbds): new(big.Int).Abs(sub(x, y)),
		either(mir.GUmin, mir.GSmin): slices.MinFunc([]num{x, y}, num.Cmp), either(mir.GUmax, mir.GSmax): slices.MaxFunc([]num{x, y}, num.Cmp),
		either(mir.GUavgfloor, mir.GSavgfloor): shr(add(x, y), 1), either(mir.GUavgceil, mir.GSavgceil): shr(add(add(x, y), n(1)), 1),
	} {
		check(t, op, 0, one, xy, v)
	}
	c := x.Cmp(y)
	check(t, either(mir.GUcmp, mir.GScmp), 0, []int{8}, xy, n(c))
	for p, holds := range map[mir.Predicate]bool{mir.IntEQ: c == 0, mir.IntNE: c != 0, first: c > 0, first + 1: c >= 0, first + 2: c < 0, first + 3: c <= 0} {
		args := append([]operand{{other: p.Operand()}}, xy...)
		check(t, mir.GIcmp, 0, []int{1}, args, boolean(holds))
		check(t, mir.GIcmp, samesign, []int{1}, args, unless(x.Bit(w-1) != y.Bit(w-1), boolean(holds)))
	}
	if y.Sign() == 0 || outside(new(big.Int).Quo(x, y), w, s) {
		check(t, either(mir.GUdiv, mir.GSdiv), 0, one, xy)
		check(t, either(mir.GUrem, mir.GSrem), 0, one, xy)
	} else {
		q, rem := new(big.Int).QuoRem(x, y, new(big.Int))
		check(t, either(mir.GUdiv, mir.GSdiv), 0, one, xy, q)
		check(t, either(mir.GUdiv, mir.GSdiv), exact, one, xy, unless(rem.Sign() != 0, q))
		check(t, either(mir.GUrem, mir.GSrem), 0, one, xy, rem)
		check(t, either(mir.GUdivrem, mir.GSdivrem), 0, []int{w, w}, xy, q, rem)
	}
	scale := r.IntN(w + 1)
	fixed := func(plain, saturating mir.Opcode, v num) {
		args := append(xy, operand{other: mir.Imm(int64(scale))})
		if check(t, saturating, 0, one, args, clamp(v, w, s)); outside(v, w, s) {
			check(t, plain, 0, one, args)
		} else {
			check(t, plain, 0, one, args, v)
		}
	}
	fixed(either(mir.GUmulfix, mir.GSmulfix), either(mir.GUmulfixsat, mir.GSmulfixsat), shr(mul(x, y), scale))
	if y.Sign() != 0 {
		fixed(either(mir.GUdivfix, mir.GSdivfix), either(mir.GUdivfixsat, mir.GSdivfixsat), floorDiv(shl(x, scale), y))
	}
	k, length := r.IntN(w+2), r.IntN(w+1)
	shift := []operand{xy[0], {width: 8, v: n(k)}}
	check(t, mir.GShl, 0, one, shift, unless(k >= w, shl(x, k)))
	check(t, mir.GShl, promise, one, shift, unless(k >= w || outside(shl(x, k), w, s), shl(x, k)))
	check(t, mir.GShl, 0, one, []operand{xy[0], {width: 128, v: pow(64)}}, nil)
	check(t, either(mir.GUshlsat, mir.GSshlsat), 0, one, shift, unless(k >= w, clamp(shl(x, k), w, s)))
	check(t, either(mir.GLshr, mir.GAshr), 0, one, shift, unless(k >= w, shr(x, k)))
	check(t, either(mir.GLshr, mir.GAshr), exact, one, shift, unless(k >= w || wrap(x, k).Sign() != 0, shr(x, k)))
	field := wrap(shr(x, k), length)
	if s && length > 0 {
		field = signed(field, length)
	}
	check(t, either(mir.GUbfx, mir.GSbfx), 0, one, append(shift, operand{width: 8, v: n(length)}), unless(length == 0 || k+length > w, field))
}

func bitOperations(t *testing.T, r *rand.Rand, w int, x, y num) {
	one, xy := []int{w}, []operand{{width: w, v: x}, {width: w, v: y}}
	both := new(big.Int).And(x, y)
	check(t, mir.GAnd, 0, one, xy, both)
	check(t, mir.GPtrmask, 0, one, xy, both)
	check(t, mir.GOr, 0, one, xy, new(big.Int).Or(x, y))
	check(t, mir.GOr, disjoint, one, xy, unless(both.Sign() != 0, add(x, y)))
	check(t, mir.GXor, 0, one, xy, new(big.Int).Xor(x, y))
	check(t, mir.GPtrAdd, nuw, one, xy, unless(outside(add(x, y), w, false), add(x, y)))
	check(t, mir.GPtrAdd, nusw, one, xy, unless(outside(add(x, signed(y, w)), w, false), add(x, y)))
	for op, v := range map[mir.Opcode]num{
		mir.GAtomicrmwNand:     new(big.Int).Not(both),
		mir.GAtomicrmwUincWrap: pick(x.Cmp(y) >= 0, n(0), add(x, n(1))),
		mir.GAtomicrmwUdecWrap: pick(x.Sign() == 0 || x.Cmp(y) > 0, y, sub(x, n(1))),
		mir.GAtomicrmwUsubCond: pick(x.Cmp(y) >= 0, sub(x, y), x),
	} {
		if got, ok := Update(op, w, value(x), value(y)); !ok || got != value(wrap(v, w)) {
			t.Fatalf("%s of %v and %v is %v; want %v", machine.OpName(op), x, y, got, v)
		}
		if f, id := build(op, one, []int{w, w}); Fold(f, id, []Value{value(x), value(y)}, make([]Value, 1)) {
			t.Fatalf("%s is folded", machine.OpName(op))
		}
	}
	count := operand{width: 1 + r.IntN(maxBits)}
	count.v = draw(r, count.width)
	k := int(new(big.Int).Mod(count.v, n(w)).Int64())
	check(t, mir.GFshl, 0, one, append(xy, count), shr(shl(add(shl(x, w), y), k), w))
	check(t, mir.GFshr, 0, one, append(xy, count), shr(add(shl(x, w), y), k))
	check(t, mir.GRotl, 0, one, []operand{xy[0], count}, shr(shl(add(shl(x, w), x), k), w))
	check(t, mir.GRotr, 0, one, []operand{xy[0], count}, shr(add(shl(x, w), x), k))
	reversed, swapped, set, trailing := n(0), n(0), 0, w
	for i := w - 1; i >= 0; i-- {
		if x.Bit(i) != 0 {
			reversed, set, trailing = add(reversed, pow(w-1-i)), set+1, i
			swapped = add(swapped, pow((w-1-i)&^7|i&7))
		}
	}
	for op, v := range map[mir.Opcode]num{
		mir.GAbs: new(big.Int).Abs(signed(x, w)), mir.GBitreverse: reversed, mir.GCtpop: n(set), mir.GCtlz: n(w - x.BitLen()), mir.GCttz: n(trailing),
		mir.GCtlzZeroUndef: unless(set == 0, n(w-x.BitLen())), mir.GCttzZeroUndef: unless(set == 0, n(trailing)), mir.GFreeze: x, mir.GBitcast: x,
	} {
		check(t, op, 0, one, xy[:1], v)
	}
	if w%16 == 0 {
		check(t, mir.GBswap, 0, one, xy[:1], swapped)
	}
	if w <= 64 {
		check(t, mir.GMergeValues, 0, []int{2 * w}, xy, add(x, shl(y, w)))
		check(t, mir.GUnmergeValues, 0, []int{w, w}, []operand{{width: 2 * w, v: add(x, shl(y, w))}}, x, y)
	}
}

func conversions(t *testing.T, r *rand.Rand, w int, x num) {
	if w == 1 {
		return
	}
	k := 1 + r.IntN(w-1)
	y, sx, at := draw(r, k), signed(x, w), r.IntN(w-k+1)
	wide, narrow := []operand{{width: w, v: x}}, []operand{{width: k, v: y}}
	for op, v := range map[mir.Opcode]num{
		mir.GTrunc: x, mir.GPtrtoint: x, mir.GTruncSsatS: clamp(sx, k, true), mir.GTruncSsatU: clamp(sx, k, false), mir.GTruncUsatU: clamp(x, k, false),
	} {
		check(t, op, 0, []int{k}, wide, v)
	}
	check(t, mir.GTrunc, nuw, []int{k}, wide, unless(outside(x, k, false), x))
	check(t, mir.GTrunc, nsw, []int{k}, wide, unless(outside(sx, k, true), x))
	for op, v := range map[mir.Opcode]num{mir.GZext: y, mir.GInttoptr: y, mir.GSext: signed(y, k)} {
		check(t, op, 0, []int{w}, narrow, v)
	}
	check(t, mir.GZext, nneg, []int{w}, narrow, unless(y.Bit(k-1) != 0, y))
	check(t, mir.GPtrAdd, 0, []int{w}, append(wide, narrow...), add(x, signed(y, k)))
	for op, v := range map[mir.Opcode]num{
		mir.GSextInreg: signed(x, k), mir.GAssertZext: unless(outside(x, k, false), x), mir.GAssertSext: unless(outside(sx, k, true), x),
	} {
		check(t, op, 0, []int{w}, append(wide, operand{other: mir.Imm(int64(k))}), v)
	}
	check(t, mir.GAssertAlign, 0, []int{w}, append(wide, operand{other: mir.Imm(4)}), unless(wrap(x, 2).Sign() != 0, x))
	offset := operand{other: mir.Imm(int64(at))}
	check(t, mir.GExtract, 0, []int{k}, append(wide, offset), shr(x, at))
	check(t, mir.GInsert, 0, []int{w}, append(wide, narrow[0], offset), add(x, shl(sub(y, wrap(shr(x, at), k)), at)))
}

func TestNoOpcodePanics(t *testing.T) {
	r, evaluated := rand.New(rand.NewPCG(2, 0)), 0
	for op := range mir.FirstTarget {
		for range 300 {
			widths := func(most int, from ...int) (list []int) {
				for range r.IntN(most + 1) {
					list = append(list, from[r.IntN(len(from))])
				}
				return list
			}
			other := mir.Imm([]int64{-1, 0, 1, 200}[r.IntN(4)])
			f, id := build(op, widths(2, 1, 32, 64, 128), widths(3, 0, 1, 32, 64, 128), other, other, other)
			if Fold(f, id, []Value{{Lo: 3}, {Lo: r.Uint64()}, {}}[:r.IntN(4)], make([]Value, r.IntN(3))) {
				evaluated++
			}
		}
	}
	if evaluated == 0 {
		t.Error("nothing was evaluated")
	}
}
