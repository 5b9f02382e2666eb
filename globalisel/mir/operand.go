package mir

import (
	"math"
	"math/bits"
)

// Index handles. In each, 0 is none.
type (
	// Reg is a virtual register: an index into Function.Regs.
	Reg uint32
	// InstrID is an index into Function.Instrs.
	InstrID uint32
	// BlockID is an index into Function.Blocks.
	BlockID uint32
	// PhysReg is an index into Machine.Registers; 0 is $noreg.
	PhysReg uint16
	// ClassID is an index into Machine.Classes.
	ClassID uint16
	// BankID is an index into Machine.Banks.
	BankID uint8
)

// Kind says what an Operand holds, and so what its fields mean.
type Kind uint8

// The kinds of operand.
const (
	KindNone      Kind = iota // no operand; in a signature, any
	KindReg                   // Index is a Reg, Sub a sub-register index, Imm one more than a tied result
	KindPhys                  // Index is a PhysReg; Imm as for KindReg
	KindImm                   // Imm
	KindConst                 // Imm, sign-extended from the width in Index
	KindWideConst             // a constant that Imm cannot hold: Index is its text
	KindFloat                 // Imm holds its low 64 bits and Sub the next 16; Index is its text
	KindIntPred               // Imm is a Predicate
	KindFloatPred             // Imm is a Predicate
	KindBlock                 // Index is a BlockID
	KindGlobal                // Index is in Function.Symbols, Imm an offset, Sub in Machine.Relocs
	KindFrame                 // Index is the text of a stack object; Imm is one more than its index in Function.Stack, if it is there
	KindPool                  // Index is the text of a constant-pool entry; Imm likewise, for Function.Pool
	KindIntrinsic             // Index is the intrinsic's name
	KindMask                  // a shuffle mask: Imm entries of Function.Masks, from Index on
	KindSubReg                // Sub is a sub-register index
	KindText                  // Index is text that is passed through
	KindClobbers              // a call destroys the registers that convention Index of the machine does not preserve
)

var kindNames = [...]string{
	"anything", "a virtual register", "a physical register", "an immediate", "a typed constant", "a wide constant",
	"a floating-point constant", "an integer predicate", "a floating-point predicate", "a block", "a global",
	"a stack object", "a constant-pool entry", "an intrinsic", "a shuffle mask", "a sub-register index", "something else",
	"a calling convention",
}

// String describes the kind in words, such as "a virtual register".
func (k Kind) String() string { return kindNames[min(int(k), len(kindNames)-1)] }

// OperandFlags qualify a register operand.
type OperandFlags uint8

// The flags of a register operand.
const (
	Def          OperandFlags = 1 << iota // it is written, not read
	Implicit                              // it is no part of the instruction's assembly text
	Dead                                  // nothing reads what is written
	Killed                                // this is the last read of its value
	Undef                                 // what is read does not matter
	EarlyClobber                          // it is written before all operands are read, so it shares a register with none
	Debug                                 // it is read only for a debugger, and counts as no use
	Renamable                             // another physical register could take its place
)

// Operand is one operand of an instruction. Its [Kind] says what the other fields mean. Where Index is text, it is an index into Function.Strings.
type Operand struct {
	Kind  Kind
	Flags OperandFlags
	Sub   uint16
	Index uint32
	Imm   int64
}

// Reg returns the virtual register that an operand names, or 0. Loops over
// operands of mixed kinds use it, and let register 0 stand in for the others.
func (o *Operand) Reg() Reg {
	r := Reg(o.Index)
	if o.Kind != KindReg {
		r = 0
	}
	return r
}

// Use returns an operand that reads r.
func (r Reg) Use() Operand { return Operand{Kind: KindReg, Index: uint32(r)} }

// Def returns an operand that defines r.
func (r Reg) Def() Operand { return Operand{Kind: KindReg, Flags: Def, Index: uint32(r)} }

// Operand returns an operand that names r.
func (r PhysReg) Operand(flags OperandFlags) Operand {
	return Operand{Kind: KindPhys, Flags: flags, Index: uint32(r)}
}

// Operand returns an operand that names b.
func (b BlockID) Operand() Operand { return Operand{Kind: KindBlock, Index: uint32(b)} }

// Operand returns an operand that holds p.
func (p Predicate) Operand() Operand {
	if p >= IntEQ {
		return Operand{Kind: KindIntPred, Imm: int64(p)}
	}
	return Operand{Kind: KindFloatPred, Imm: int64(p)}
}

// Imm returns an immediate operand.
func Imm(v int64) Operand { return Operand{Kind: KindImm, Imm: v} }

// Const returns the operand of a G_CONSTANT of the given width.
func Const(width int, v int64) Operand {
	return Operand{Kind: KindConst, Index: uint32(width), Imm: SignExtend(v, width)}
}

// SignExtend returns the low width bits of v as a signed number.
func SignExtend(v int64, width int) int64 {
	if width <= 0 || width >= 64 {
		return v
	}
	return v << (64 - width) >> (64 - width)
}

// Float returns the value of a KindFloat operand whose format has the given width. It is NaN if a
// float64 cannot hold the value exactly, or if the format is not IEEE single or double or x87 extended.
func (o *Operand) Float(width int) float64 {
	switch width {
	case 32:
		return float64(math.Float32frombits(uint32(o.Imm)))
	case 64:
		return math.Float64frombits(uint64(o.Imm))
	case 80:
		const bias, special = 16383 + 63, 0x7fff
		mantissa, exponent := uint64(o.Imm), int(o.Sub&special)
		v := math.Ldexp(float64(mantissa), exponent-bias)
		switch {
		case exponent == special && mantissa == 1<<63:
			v = math.Inf(1)
		case bits.Len64(mantissa)-bits.TrailingZeros64(mantissa) > 53, math.Ldexp(v, bias-exponent) != float64(mantissa):
			return math.NaN()
		}
		if o.Sub > special {
			return -v
		}
		return v
	}
	return math.NaN()
}

// Ordering is the ordering of an atomic access. The numbers are LLVM's, as G_FENCE holds them.
type Ordering uint8

// The orderings, which mean what they do in LLVM IR.
const (
	NotAtomic Ordering = 0
	Unordered Ordering = 1
	Monotonic Ordering = 2
	Acquire   Ordering = 4
	Release   Ordering = 5
	AcqRel    Ordering = 6
	SeqCst    Ordering = 7
)

var orderingNames = [...]string{"notatomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"}

// String returns the name that MIR writes, such as "acq_rel".
func (o Ordering) String() string {
	if int(o) >= len(orderingNames) || orderingNames[o] == "" {
		return "invalid"
	}
	return orderingNames[o]
}

// Merge returns the weakest ordering that is at least as strong as both o and p.
func (o Ordering) Merge(p Ordering) Ordering {
	if min(o, p) == Acquire && max(o, p) == Release {
		return AcqRel
	}
	return max(o, p)
}

// MemFlags qualify a memory access.
type MemFlags uint8

// The flags of a memory access.
const (
	MemLoad        MemFlags = 1 << iota // it reads
	MemStore                            // it writes
	MemVolatile                         // it must happen, once and at its width
	MemInvariant                        // what it reads never changes, and can be read at any time
	MemNonTemporal                      // what it touches will not be needed again soon
)

// Mem describes one memory access of an instruction.
type Mem struct {
	Flags     MemFlags
	Ordering  Ordering
	Failure   Ordering // of a compare-and-exchange that fails
	Bits      uint32   // 0 if unknown
	Align     uint32   // in bytes
	AddrSpace uint32
	Text      uint32 // in Function.Strings, the access as it was read; it is written back unchanged, so clear it with any change
	Place     uint32 // in Function.Strings, what is accessed, for an access without Text
}

// IsSimple reports whether m is neither volatile nor atomic.
func (m *Mem) IsSimple() bool { return m.Flags&MemVolatile == 0 && m.Ordering == NotAtomic }

// SymbolFlags say how a global can be reached.
type SymbolFlags uint8

// The flags of a global.
const (
	DSOLocal    SymbolFlags = 1 << iota // defined in this executable or shared object
	ThreadLocal                         // each thread has its own
	LocalExec                           // a thread-local at a link-time offset from the thread pointer
	Large                               // the code model is large, so it may lie at any distance from the code
	Far                                 // the code model is medium or large; what medium can reach depends on the target
)

// Symbol is a global or an external symbol.
type Symbol struct {
	Name   string // as MIR writes it: @x or &memcpy
	Flags  SymbolFlags
	Global GlobalID // what it is in the function's module; 0 for "&name", which is found by that name
}
