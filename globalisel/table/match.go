package table

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/textform"
)

// Ref names an operand of a matched instruction: a slot in its high byte, an index in its low byte.
type Ref = uint16

// Slot holds a matched instruction, or the operand that a fragment was called on.
type Slot struct {
	Base   uint32 // of its operands in Function.Operands
	Instr  mir.InstrID
	Accept uint32 // in a fragment's first slot, the address of the Accept that it reached
	Shared bool   // it, or an instruction between it and the root, has other users
}

// Match is the state of matching one instruction. Compiled conditions read it.
type Match struct {
	Func  *mir.Function
	Frame uint8 // where the slots of the rule or fragment in hand start
	Fault bool  // a condition did something undefined, and so does not hold
	Slots [bytecode.MaxSlots]Slot

	Executor Executor // for Checks

	// The registers whose known bits have been asked for, since several rules often ask the same.
	asked   [4]mir.Reg
	answers [4]known

	sealed //nolint:unused // package shuffle calls its method
	store  *vectors
	stored bool // what those two hold is of this root
}

// Begin makes an instruction the root. The function must not change until the next call, while checks are run.
func (m *Match) Begin(id mir.InstrID) {
	root := &m.Slots[0]
	root.Base, root.Instr, root.Shared, m.asked = m.Func.Instrs[id].First, id, false, [4]mir.Reg{}
	m.stored = false
}

func (m *Match) known(r mir.Reg) known {
	if i := r % 4; m.asked[i] != r || r == 0 {
		m.asked[i], m.answers[i] = r, knownOf(m.Func, r, knownDepth)
	}
	return m.answers[r%4]
}

// Operand returns a matched operand.
func (m *Match) Operand(r Ref) *mir.Operand {
	return &m.Func.Operands[m.Slots[m.Frame+uint8(r>>8)].Base+uint32(r&0xff)]
}

// Fact is a number that a condition can ask of a matched operand or instruction.
type Fact uint8

// The facts. Add only at the end.
const (
	FactImm         Fact = iota // an immediate, a predicate, or a float's low 64 bits
	FactUses                    // how many operands read a register
	FactBits                    // a register's width
	FactLanes                   // a register's lanes
	FactPointer                 // a pointer's address space, or -1 for another type
	FactKind                    // an operand's mir.Kind; a sub-register counts as text
	FactSymbol                  // a global's mir.SymbolFlags up to Far; tables hold sets of these, so a new flag needs a new fact
	FactOffset                  // a global's offset
	FactOperands                // how many operands an instruction has, with its results
	FactResults                 // how many results it has
	FactExtension               // an access's Extension
	FactMemBits                 // its width
	FactAlign                   // its alignment in bytes
	FactAddrSpace               // its address space
	FactOrdering                // its mir.Ordering, or a fence's
	FactVolatile                // 1 if it is volatile
	FactIndexed                 // 1 if it also updates its address
	FactFeature                 // 1 if the function has the feature whose index is the Ref
	FactDef                     // the opcode that defines a register, or 0
	FactKnownZeros              // the bits of a register that are known to be 0, sign-extended
	FactKnownOnes               // those that are known to be 1
	FactSignBits                // how many of its highest bits are known to be equal
	FactLocal                   // 1 if a register is defined in the block of the root
	FactLaneBits                // the width of a register's lanes
	FactVector                  // whether it is a constant vector, and a splat
	FactSplat                   // the number in each lane of a splat
	FactRegister                // the Ref itself, for a function that reads the register there
	FactMask                    // the mask of a shuffle
	FactElement                 // the entry in hand of the loop whose depth is the Ref
	FactIndex                   // and its place
	FactNonTemporal             // 1 if an access is non-temporal
)

// FactFlag plus the number of a bit of mir.Flags is the fact that is 1 if an instruction has that flag.
const FactFlag Fact = 128

var factNames = [...]string{
	"Imm", "Uses", "Bits", "Lanes", "Pointer", "Kind", "Symbol", "Offset", "Operands", "Results",
	"Extension", "MemBits", "Align", "AddrSpace", "Ordering", "Volatile", "Indexed", "Feature",
	"Def", "KnownZeros", "KnownOnes", "SignBits", "Local", "LaneBits", "Vector", "Splat", "Register", "Mask", "Element", "Index",
	"NonTemporal",
}

// String returns the name of its constant, without "Fact".
func (f Fact) String() string {
	if f >= FactFlag {
		return "Flag+" + strconv.Itoa(int(f-FactFlag))
	}
	return factNames[f]
}

// The values of FactExtension. A truncating store has AnyExt.
const (
	NonExt = iota
	AnyExt
	SignExt
	ZeroExt
)

// Fact returns a fact about a matched operand, or about the instruction in its slot.
func (m *Match) Fact(fact Fact, r Ref) int64 {
	f := m.Func
	switch fact {
	case FactImm, FactOffset:
		return m.Operand(r).Imm
	case FactUses:
		return int64(f.Regs[m.Operand(r).Index].Uses)
	case FactBits:
		return int64(f.Regs[m.Operand(r).Index].Type.Bits())
	case FactLanes:
		return int64(f.Regs[m.Operand(r).Index].Type.Lanes())
	case FactPointer:
		return PointerFact(f.Regs[m.Operand(r).Index].Type)
	case FactKind:
		if o := m.Operand(r); o.Kind != mir.KindReg || o.Sub == 0 {
			return int64(o.Kind)
		}
		return int64(mir.KindText)
	case FactSymbol:
		return int64(f.Symbols[m.Operand(r).Index].Flags & (2*mir.Far - 1))
	case FactFeature:
		return Int(f.Features.Has(r))
	case FactDef:
		return int64(f.Instrs[f.Regs[m.Operand(r).Index].Def].Op)
	case FactLocal:
		return Int(f.Instrs[f.Regs[m.Operand(r).Index].Def].Block == f.Instrs[m.Slots[0].Instr].Block)
	case FactKnownZeros:
		return m.known(m.Operand(r).Reg()).zeros
	case FactKnownOnes:
		return m.known(m.Operand(r).Reg()).ones
	case FactSignBits:
		return int64(m.known(m.Operand(r).Reg()).signs)
	case FactLaneBits, FactVector, FactSplat, FactRegister, FactMask, FactElement, FactIndex:
		return m.vectorFact(fact, r)
	}
	in := &f.Instrs[m.Slots[m.Frame+uint8(r>>8)].Instr]
	if fact >= FactFlag {
		return int64(in.Flags >> (fact - FactFlag) & 1)
	}
	mem := &f.Mems[in.Mem]
	switch fact {
	case FactOperands:
		return int64(in.NumOps)
	case FactResults:
		return int64(in.NumDefs)
	case FactExtension:
		return ExtensionFact(f, in)
	case FactMemBits:
		return int64(mem.Bits)
	case FactAlign:
		return int64(mem.Align)
	case FactAddrSpace:
		return addrSpace(f, in, mem)
	case FactOrdering:
		return OrderingFact(f, in)
	case FactVolatile:
		return Int(mem.Flags&mir.MemVolatile != 0)
	case FactNonTemporal:
		return Int(mem.Flags&mir.MemNonTemporal != 0)
	}
	return Int(f.Machine.Props().Of(in.Op)&mir.Indexed != 0)
}

// PointerFact returns FactPointer for a type.
func PointerFact(t mir.Type) int64 {
	if t.IsPointer() {
		return int64(t.AddrSpace())
	}
	return -1
}

// OrderingFact returns FactOrdering for an instruction.
func OrderingFact(f *mir.Function, in *mir.Instr) int64 {
	if in.Op == mir.GFence {
		return f.Operands[in.First].Imm
	}
	mem := &f.Mems[in.Mem]
	return int64(mem.Ordering.Merge(mem.Failure))
}

// ExtensionFact returns FactExtension for an instruction.
func ExtensionFact(f *mir.Function, in *mir.Instr) int64 {
	value := in.First
	switch in.Op {
	case mir.GSextload, mir.GIndexedSextload:
		return SignExt
	case mir.GZextload, mir.GIndexedZextload:
		return ZeroExt
	case mir.GIndexedStore:
		value++
	}
	return Int(int(f.Mems[in.Mem].Bits) < f.Regs[f.Operands[value].Index].Type.Bits())
}

// addrSpace asks the address's type when the memory operand does not say.
func addrSpace(f *mir.Function, in *mir.Instr, mem *mir.Mem) int64 {
	if mem.AddrSpace == 0 {
		for i, p := range f.Machine.Signature(in.Op).Params {
			if p.Kind == mir.KindReg && p.Var == mir.PointerVar {
				return int64(f.Regs[f.Operands[in.First+uint32(in.NumDefs)+uint32(i)].Index].Type.AddrSpace())
			}
		}
	}
	return int64(mem.AddrSpace)
}

// Float returns a matched floating-point constant.
func (m *Match) Float(r Ref) float64 {
	o := m.Operand(r)
	return o.Float(textform.FloatBits(m.Func.Strings[o.Index]))
}

// Int returns 1 for true and 0 for false.
func Int(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Opaque returns its argument. Generated code uses it to keep Go's constant arithmetic, which does not
// wrap, away from a condition's.
func Opaque(v int64) int64 { return v }

// FloatOf returns the float with the given bits.
func FloatOf(bits uint64) float64 { return math.Float64frombits(bits) }

// Mod returns a % b, and faults if b is 0.
func (m *Match) Mod(a, b int64) int64 {
	if b == 0 {
		m.Fault = true
		return 0
	}
	return a % b
}

// Count returns n as a shift count, and faults if it is negative.
func (m *Match) Count(n int64) uint64 {
	if n < 0 {
		m.Fault = true
	}
	return uint64(n)
}

// Abs returns the magnitude of v, wrapping at the least number.
func Abs(v int64) int64 { return max(v, -v) }

// IsPosZero reports whether v is zero with no sign.
func IsPosZero(v float64) bool { return math.Float64bits(v) == 0 }

// IsInt reports whether n bits hold v as a signed number.
func IsInt(v, n int64) bool { return n >= 64 || n > 0 && v == v<<(64-n)>>(64-n) }

// low returns the low 64 bits of v at a width, and how many bits above them are set.
func low(v, width int64) (uint64, int64) {
	if width < 64 {
		return uint64(v) & (1<<max(0, width) - 1), 0
	}
	return uint64(v), (width - 64) & (v >> 63)
}

// Log2 returns the position of the highest set bit of v at a width, or -1.
func Log2(v, width int64) int64 {
	u, high := low(v, width)
	return int64(bits.Len64(u)) + high - 1
}

// PopCount counts the set bits of v at a width.
func PopCount(v, width int64) int64 {
	u, high := low(v, width)
	return int64(bits.OnesCount64(u)) + high
}

// IsMask reports whether v, at a width, has one or more low bits set and no other.
func IsMask(v, width int64) bool {
	u, _ := low(v, width)
	return u != 0 && u&(u+1) == 0
}
