package mir

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/tblgen/tblgen/internal/pow2"
)

// Builder builds a function of generic instructions. Its methods append to the current block. A mistake,
// such as an unknown register or operands of different types, is reported by Finish. Each block must end in a
// terminator or a G_TRAP, and none can branch to the entry block.
type Builder struct {
	f       *Function
	block   BlockID
	last    BlockID
	liveIns []PhysReg
	err     error

	variables []Type // by Var, less one
	accesses  []access
}

// NewBuilder starts a function for a machine, in its entry block.
func NewBuilder(m *Machine, name string) *Builder {
	// One allocation has room for a small function, which would otherwise grow each of its arrays step by step.
	room := new(struct {
		Function
		strings  [4]string // with the other pointers, so that the collector skips the rest
		instrs   [80]Instr
		operands [200]Operand
		regs     [64]VReg
		blocks   [12]Block
		mems     [12]Mem
		calls    [6]Call
		args     [16]Arg
	})
	b := &Builder{f: &room.Function}
	room.Instrs, room.Operands, room.Regs, room.Blocks = room.instrs[:], room.operands[:], room.regs[:], room.blocks[:]
	room.Mems, room.Strings, room.Calls, room.Args = room.mems[:], room.strings[:], room.calls[:], room.args[:]
	b.f.Reset(m, name)
	b.block = b.NewBlock()
	return b
}

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = b.f.Errorf(0, format, args...)
	}
}

// NewBlock adds an empty block after all others.
func (b *Builder) NewBlock() BlockID {
	if b.err == nil {
		b.last = b.f.NewBlock(b.last)
	}
	return b.last
}

// Block returns the current block.
func (b *Builder) Block() BlockID { return b.block }

// SetBlock makes a block current.
func (b *Builder) SetBlock(block BlockID) {
	if b.exists(block) {
		b.block = block
	}
}

func (b *Builder) exists(block BlockID) bool {
	if block == 0 || block > b.last {
		b.failf("block %d does not exist", block)
		return false
	}
	return true
}

// SetCold says that a block hardly ever runs, so that it is laid out after the others.
func (b *Builder) SetCold(block BlockID) {
	if b.exists(block) {
		b.f.Blocks[block].Cold = true
	}
}

// NewReg returns a register that Instr must later define. A phi needs one for a value that comes round
// a loop.
func (b *Builder) NewReg(t Type) Reg { return b.f.NewReg(t, 0, 0) }

// Instr appends any instruction. Its results, made with Reg.Def, come first.
func (b *Builder) Instr(op Opcode, operands ...Operand) InstrID {
	if !b.admits(op, operands) {
		return 0
	}
	f := b.f
	in := Instr{Op: op, NumDefs: countResults(operands), First: uint32(len(f.Operands))}
	f.Operands = append(f.Operands, operands...)
	return f.Insert(&in, b.block, 0)
}

// Value appends an instruction with one result of type t, and returns the result.
func (b *Builder) Value(op Opcode, t Type, operands ...Operand) Reg {
	r := b.NewReg(t)
	b.Instr(op, append(append(make([]Operand, 0, 5), r.Def()), operands...)...)
	return r
}

func (b *Builder) typeOf(r Reg) Type {
	if int(r) >= len(b.f.Regs) {
		return 0
	}
	return b.f.Regs[r].Type
}

// Binary appends an operation such as GAdd or GShl, whose result has the type of x.
func (b *Builder) Binary(op Opcode, x, y Reg) Reg { return b.Value(op, b.typeOf(x), x.Use(), y.Use()) }

// Constant appends an integer or pointer constant.
func (b *Builder) Constant(t Type, v int64) Reg { return b.Value(GConstant, t, Const(t.Bits(), v)) }

// Float appends a floating-point constant of type S32 or S64.
func (b *Builder) Float(t Type, v float64) Reg {
	name, raw := "double", math.Float64bits(v)
	if t == S32 {
		name, raw, v = "float", uint64(math.Float32bits(float32(v))), float64(float32(v))
	} else if t != S64 {
		b.failf("a floating-point constant is s32 or s64, not %s", t)
	}
	text := b.f.AddString(fmt.Sprintf("%s 0x%016X", name, math.Float64bits(v)))
	return b.Value(GFconstant, t, Operand{Kind: KindFloat, Index: text, Imm: int64(raw)})
}

// Global appends the address of a global, named as MIR writes it: "@x".
func (b *Builder) Global(s Symbol) Reg {
	b.f.Symbols = append(b.f.Symbols, s)
	return b.Value(GGlobalValue, b.pointer(), Operand{Kind: KindGlobal, Index: uint32(len(b.f.Symbols) - 1)})
}

// Alloca appends the address of a new stack slot. Its size and alignment are in bytes.
func (b *Builder) Alloca(size, align int) Reg {
	if size < 0 || bits.OnesCount(uint(align)) != 1 || align < 0 {
		b.failf("a stack slot cannot have size %d and alignment %d", size, align)
	}
	return b.Value(GFrameIndex, b.pointer(), b.f.NewStackObject(size, align))
}

func (b *Builder) pointer() Type { return Pointer(0, b.f.Machine.PointerBits) }

// Compare appends an integer or floating-point comparison with an s1 result.
func (b *Builder) Compare(p Predicate, x, y Reg) Reg {
	op := GFcmp
	if p >= IntEQ {
		op = GIcmp
	}
	return b.Value(op, S1, p.Operand(), x.Use(), y.Use())
}

// Access appends an instruction that accesses memory as m says.
func (b *Builder) Access(op Opcode, m Mem, operands ...Operand) {
	if id := b.Instr(op, operands...); id != 0 {
		b.f.Instrs[id].Mem, b.f.Instrs[id].NumMems = b.f.AddMem(m), 1
	}
}

// natural describes a plain access to a whole value that is aligned to its size.
func (b *Builder) natural(flags MemFlags, t Type, addr Reg) Mem {
	align := pow2.Ceil((t.Bits() + 7) / 8)
	return Mem{Flags: flags, Bits: uint32(t.Bits()), Align: uint32(align), AddrSpace: uint32(b.typeOf(addr).AddrSpace())}
}

// Load appends a plain load of a value that is aligned to its size.
func (b *Builder) Load(t Type, addr Reg) Reg {
	r := b.NewReg(t)
	b.Access(GLoad, b.natural(MemLoad, t, addr), r.Def(), addr.Use())
	return r
}

// Store appends a plain store of a value that is aligned to its size.
func (b *Builder) Store(value, addr Reg) {
	b.Access(GStore, b.natural(MemStore, b.typeOf(value), addr), value.Use(), addr.Use())
}

func (b *Builder) register(name string) PhysReg {
	r, ok := b.f.Machine.Register(name)
	if !ok {
		b.failf("%s has no register %q", b.f.Machine.Name, name)
	}
	return r
}

// Argument appends a copy from the physical register in which the function receives a value. It belongs
// in the entry block.
func (b *Builder) Argument(t Type, register string) Reg {
	r := b.register(register)
	b.liveIns = append(b.liveIns, r)
	return b.Value(Copy, t, r.Operand(0))
}

// Result appends a copy of a value to a physical register, and returns the implicit operand with which a
// return or a call keeps it alive.
func (b *Builder) Result(value Reg, register string) Operand {
	r := b.register(register)
	b.Instr(Copy, r.Operand(Def), value.Use())
	return r.Operand(Implicit)
}

// Target appends one of the target's own instructions, such as a return, by name.
func (b *Builder) Target(name string, operands ...Operand) {
	if op := b.f.Machine.Opcode(name); op != 0 {
		b.Instr(op, operands...)
	} else {
		b.failf("%s has no instruction %q", b.f.Machine.Name, name)
	}
}

// Jump ends the current block with a branch.
func (b *Builder) Jump(to BlockID) { b.Instr(GBr, to.Operand()) }

// Branch ends the current block with a branch on bit 0 of cond.
func (b *Builder) Branch(cond Reg, then, otherwise BlockID) {
	b.Instr(GBrcond, cond.Use(), then.Operand())
	b.Jump(otherwise)
}

// Edge is the value that a phi has when control comes from a block.
type Edge struct {
	Value Reg
	From  BlockID
}

// Phi appends a phi, which needs one value from each predecessor. Phis come first in their block. A Var
// makes its own.
func (b *Builder) Phi(edges ...Edge) Reg {
	if len(edges) == 0 {
		b.failf("a phi needs a value")
		return 0
	}
	operands := make([]Operand, 0, 2*len(edges))
	for _, in := range edges {
		operands = append(operands, in.Value.Use(), in.From.Operand())
	}
	return b.Value(GPhi, b.typeOf(edges[0].Value), operands...)
}
