package shuffle

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// MaxChain is the most instructions, beside casts, that fold into one shuffle at a time.
const MaxChain = 8

const (
	maxLeaves = 4 // on the way to a chain that has two
	orDepth   = 4
)

// Chain is a vector in terms of the bytes of its leaves, which the instructions that define Through move into place.
type Chain struct {
	Type    mir.Type
	Bytes   []Source
	Leaves  []mir.Reg
	Through []mir.Reg
	Length  int // how many of those are not casts
}

// Chains returns the ways to make a register of at most two others, or of constants, from the shortest chain to the longest.
func (t *Tracer) Chains(r mir.Reg) (chains []Chain) {
	if t.F.Machine.BigEndian || !traceable(t.F.Regs[r].Type) {
		return nil
	}
	c, ok := t.extend(Chain{Type: t.F.Regs[r].Type, Bytes: span(nil, r, 0, t.size(r))}, r)
	if !ok {
		return nil
	}
	// First go through all that can be gone through, since inputs that are too many now may turn out to be the same.
	last := c
	for ; ok && len(c.Leaves) <= maxLeaves; c, ok = t.extendAny(c, func(Chain) bool { return true }) {
		if t.isOneStep(c) {
			chains, last = append(chains, c), c
		}
	}
	for c, ok = t.extendAny(last, t.isOneStep); ok; c, ok = t.extendAny(c, t.isOneStep) {
		chains = append(chains, c)
	}
	return chains
}

// extendAny goes through the latest leaf that gives a chain that suits.
func (t *Tracer) extendAny(c Chain, suits func(Chain) bool) (Chain, bool) {
	if c.Length == MaxChain {
		return c, false
	}
	// A leaf that another is made of is most often numbered before it, and should wait for that one.
	for _, leaf := range slices.Backward(slices.Sorted(slices.Values(c.Leaves))) {
		if longer, ok := t.extend(c, leaf); ok && suits(longer) {
			return longer, true
		}
	}
	return c, false
}

// extend goes through one leaf, and then through all casts.
func (t *Tracer) extend(c Chain, leaf mir.Reg) (Chain, bool) {
	inner := t.step(leaf, orDepth)
	if inner == nil {
		return c, false
	}
	c.Bytes, c.Through, c.Length = slices.Clone(c.Bytes), append(slices.Clip(c.Through), leaf), c.Length+1
	t.substitute(c.Bytes, leaf, inner)
	for _, r := range leavesOf(c.Bytes) {
		for n := 0; n < lookBack && traceable(t.F.Regs[castOf(t.F, r)].Type); n++ {
			from := castOf(t.F, r)
			t.substitute(c.Bytes, r, span(nil, from, 0, t.size(r)))
			c.Through, r = append(c.Through, r), from
		}
	}
	c.Leaves = leavesOf(c.Bytes)
	return c, true
}

// HasZeros reports whether some byte is zero, and comes from no leaf.
func (c *Chain) HasZeros() bool { return slices.Contains(c.Bytes, zeroByte) }

// IsConstant reports whether all of a chain's leaves are constants.
func (t *Tracer) IsConstant(c *Chain) bool {
	return !slices.ContainsFunc(c.Leaves, func(r mir.Reg) bool {
		t.bits.Read(t.F, r)
		return !t.bits.IsConstant()
	})
}

// IsCopy reports whether a chain gives its one leaf again.
func (t *Tracer) IsCopy(c *Chain) bool {
	at, ok := c.offset()
	return ok && at == 0 && t.size(c.Leaves[0]) == len(c.Bytes)
}

// offset returns where a chain's bytes lie in its one leaf, if they lie side by side.
func (c *Chain) offset() (int, bool) {
	if len(c.Leaves) != 1 {
		return 0, false
	}
	first := slices.IndexFunc(c.Bytes, func(s Source) bool { return s.Reg != 0 })
	at := int(c.Bytes[first].Byte) - first
	for i, s := range c.Bytes {
		if s != undefinedByte && s != (Source{c.Leaves[0], int32(at + i)}) {
			return 0, false
		}
	}
	return at, at >= 0
}

// isOneStep reports whether Build can make a chain.
func (t *Tracer) isOneStep(c Chain) bool {
	switch n := len(c.Leaves); {
	case t.IsConstant(&c):
		return true
	case n > 2 || n == 2 && c.HasZeros():
		return false
	}
	a, b := t.size(c.Leaves[0]), t.size(c.Leaves[len(c.Leaves)-1])
	return max(a, b)%min(a, b) == 0
}

// IsOneInstruction reports whether Build makes a chain without padding a leaf.
func (t *Tracer) IsOneInstruction(c *Chain) bool {
	return len(c.Leaves) < 2 || t.size(c.Leaves[0]) == t.size(c.Leaves[1])
}

// Builder adds a generic instruction, and returns its one result.
type Builder func(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg

// Build makes a chain's vector anew, in function f, where input gives the register that stands for a leaf.
func (t *Tracer) Build(c *Chain, f *mir.Function, build Builder, input func(mir.Reg) mir.Reg) mir.Reg {
	if t.IsConstant(c) {
		return t.constant(c, build)
	}
	cast := func(r mir.Reg, to mir.Type) mir.Reg {
		if f.Regs[r].Type == to {
			return r
		}
		return build(mir.GBitcast, to, r.Use())
	}
	if t.IsCopy(c) {
		return cast(input(c.Leaves[0]), c.Type)
	}
	lane := t.laneBytes(c)
	cut := func(bytes int) mir.Type { return mir.Vector(bytes/lane, mir.Scalar(8*lane)) }
	size := max(t.size(c.Leaves[0]), t.size(c.Leaves[len(c.Leaves)-1]))
	if at, ok := c.offset(); ok && at%len(c.Bytes) == 0 && at+len(c.Bytes) <= size {
		return cast(build(mir.GExtractSubvector, cut(len(c.Bytes)), cast(input(c.Leaves[0]), cut(size)).Use(), mir.Imm(int64(at/lane))), c.Type)
	}
	var inputs []mir.Operand
	for _, leaf := range c.Leaves {
		r := cast(input(leaf), cut(t.size(leaf)))
		if n := size / t.size(leaf); n > 1 {
			parts := slices.Repeat([]mir.Operand{build(mir.GImplicitDef, cut(t.size(leaf))).Use()}, n)
			parts[0] = r.Use()
			r = build(mir.GConcatVectors, cut(size), parts...)
		}
		inputs = append(inputs, r.Use())
	}
	if c.HasZeros() {
		zero := build(mir.GConstant, mir.Scalar(8*lane), mir.Const(8*lane, 0))
		inputs = append(inputs, build(mir.GBuildVector, cut(size), slices.Repeat([]mir.Operand{zero.Use()}, size/lane)...).Use())
	} else if len(inputs) == 1 {
		inputs = append(inputs, build(mir.GImplicitDef, cut(size)).Use())
	}
	return cast(build(mir.GShuffleVector, cut(len(c.Bytes)), inputs[0], inputs[1], f.NewMask(c.mask(lane, size/lane)...)), c.Type)
}

// laneBytes returns the widest lane that a chain moves whole. It is no wider than those of its result and its leaves, in
// which one lane can be poison beside another that is not.
func (t *Tracer) laneBytes(c *Chain) int {
	fits := func(lane int) bool {
		for i, s := range c.Bytes {
			first := c.Bytes[i-i%lane]
			if s.Reg != first.Reg || s.Reg == 0 && s != first || s.Reg != 0 && (int(first.Byte)%lane != 0 || int(s.Byte-first.Byte) != i%lane) {
				return false
			}
		}
		return c.Type.Elem().Bits()%(8*lane) == 0 && !slices.ContainsFunc(c.Leaves, func(r mir.Reg) bool { return t.F.Regs[r].Type.Elem().Bits()%(8*lane) != 0 })
	}
	lane := c.Type.Elem().Bits() / 8
	for lane > 1 && !fits(lane) {
		lane--
	}
	return lane
}

// mask returns the entries for lanes of some bytes, and inputs of n such lanes. Zeros are the second input.
func (c *Chain) mask(lane, n int) []int32 {
	entries := make([]int32, len(c.Bytes)/lane)
	for i := range entries {
		switch s := c.Bytes[i*lane]; s {
		case undefinedByte:
			entries[i] = mir.UndefinedLane
		case zeroByte:
			entries[i] = int32(n + i%n)
		default:
			entries[i] = int32(slices.Index(c.Leaves, s.Reg)*n + int(s.Byte)/lane)
		}
	}
	return entries
}

func (t *Tracer) constant(c *Chain, build Builder) mir.Reg {
	if !slices.ContainsFunc(c.Bytes, func(s Source) bool { return s != undefinedByte }) {
		return build(mir.GImplicitDef, c.Type)
	}
	elem := c.Type.Elem()
	lane, values := elem.Bits()/8, make([]int64, c.Type.Lanes())
	for _, leaf := range c.Leaves {
		t.bits.Read(t.F, leaf)
		for i, s := range c.Bytes {
			if s.Reg == leaf {
				values[i/lane] |= int64(t.bits.value.get(8*int(s.Byte), 8)) << (i % lane * 8)
			}
		}
	}
	lanes, made := make([]mir.Operand, len(values)), map[int64]mir.Reg{}
	for i, v := range values {
		if !slices.ContainsFunc(c.Bytes[i*lane:][:lane], func(s Source) bool { return s != undefinedByte }) {
			lanes[i] = build(mir.GImplicitDef, elem).Use()
			continue
		} else if made[v] == 0 {
			made[v] = build(mir.GConstant, elem, mir.Const(elem.Bits(), v))
		}
		lanes[i] = made[v].Use()
	}
	return build(mir.GBuildVector, c.Type, lanes...)
}
