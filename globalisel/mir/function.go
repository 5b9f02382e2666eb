package mir

import (
	"fmt"
	"strconv"

	"github.com/tblgen/tblgen/internal/textform"
)

// Instr is one instruction. Its results come first among its operands.
type Instr struct {
	Op         Opcode
	NumDefs    uint16 // how many results it has
	Flags      Flags
	First      uint32  // its first operand in Function.Operands; Function.Ops returns them all
	NumOps     uint32  // how many operands it has, with its results
	Mem        uint32  // its first access in Function.Mems
	NumMems    uint32  // how many accesses it has
	Block      BlockID // 0 once it is removed
	Prev, Next InstrID // its neighbours in the block, or 0
	Pos        uint32  // its byte offset in the text that it, or what it replaces, was read from
	Trailer    uint32  // in Function.Strings, its debug location and other text that is passed through
}

// VReg is a virtual register.
type VReg struct {
	Type    Type
	Def     InstrID // the instruction that defines it, or 0
	Uses    uint32  // how many operands read it, other than those for debuggers
	Number  int32   // its number in text, or negative if it has a name there; Function.RegName gives either
	Class   ClassID // or 0, until it is selected
	Bank    BankID  // or 0, until banks are mapped
	Foreign uint8   // not 0 if its text gave it a class or bank that the machine does not know
}

// Block is a basic block.
type Block struct {
	First, Last InstrID // its instructions, which Instr.Next links; or 0
	Next        BlockID // the block that follows it in the function, to which it falls through; or 0
	Number      uint32  // its number in text
	Succ        uint32  // its first declared successor in Function.Succs; Function.Successors returns them all
	NumSuccs    uint32  // how many it has
	LiveIn      uint32  // its first live-in register in Function.LiveIns
	NumLiveIns  uint32  // how many it has

	Likely  BlockID // the successor that is known to be taken nearly always, or 0
	Guessed bool    // Likely is only a guess, and so is taken little more than half the time
	Cold    bool    // it is known to run hardly ever
	Align   uint8   // its start is aligned to 2 to this power
}

// Remark is a comment on an instruction, which package mirtext writes beside it.
type Remark struct {
	Instr InstrID
	Text  string
}

// Function is a function in MIR. Read its fields freely, but add and remove through its methods or a [Builder], which
// keep the links and counts right. The zero Function needs [Function.Reset] before use.
type Function struct {
	Name      string
	Machine   *Machine
	Features  FeatureSet // of the CPU that it is for
	Entry     BlockID    // the first block, from which Block.Next leads to all others
	Legalized bool       // the legalizer has run on it
	Mapped    bool       // every virtual register has a bank
	Selected  bool       // no generic instruction is left

	Instrs []Instr // by InstrID, with those that were removed
	Regs   []VReg  // by Reg
	Blocks []Block // by BlockID, with those that were removed

	// What instructions, blocks and operands refer to by index.
	Operands []Operand
	Succs    []BlockID
	LiveIns  []PhysReg
	Mems     []Mem
	Symbols  []Symbol
	Strings  []string
	Masks    []int32
	Calls    []Call
	Args     []Arg
	Stack    []StackObject
	Pool     []PoolEntry

	JumpTables []JumpTable
	Remarks    []Remark

	Global     GlobalID     // what it is in its module, or 0
	Labels     []BlockLabel // of the blocks whose address is taken
	Results    []Passed     // the members of its own result
	Convention int          // its own, in Machine.Conventions; it is set as G_ARGUMENTS is lowered

	Traits Traits
	Frame  FrameFlags

	sealed
}

// sealed is unexported so that the field is too.
type sealed = textform.Sealed

func (f *Function) notes() *textform.Notes { return textform.In(&f.sealed) }

// Reset empties f for a function of the given name, on the machine's default CPU.
func (f *Function) Reset(m *Machine, name string) {
	*f = Function{
		Name: name, Machine: m, Features: m.index().defaults,
		Instrs: append(f.Instrs[:0], Instr{}), Operands: f.Operands[:0], Regs: append(f.Regs[:0], VReg{}),
		Blocks: append(f.Blocks[:0], Block{}), Succs: f.Succs[:0], LiveIns: f.LiveIns[:0],
		Mems: append(f.Mems[:0], Mem{}), Symbols: f.Symbols[:0], Strings: append(f.Strings[:0], ""),
		Remarks: f.Remarks[:0], Stack: f.Stack[:0], Pool: f.Pool[:0],
		JumpTables: f.JumpTables[:0], Labels: f.Labels[:0], Calls: f.Calls[:0], Args: f.Args[:0],
		Results: f.Results[:0], Masks: f.Masks[:0], sealed: textform.Emptied(&f.sealed),
	}
}

// NewReg adds a virtual register.
func (f *Function) NewReg(t Type, bank BankID, class ClassID) Reg {
	f.Regs = append(f.Regs, VReg{})
	r, notes := &f.Regs[len(f.Regs)-1], f.notes()
	r.Type, r.Number, r.Bank, r.Class = t, int32(notes.NextReg), bank, class
	notes.NextReg++
	return Reg(len(f.Regs) - 1)
}

// Pinned reports whether the uses of r must keep naming it: it has a class or bank, even one that the machine
// does not know, or it has no type.
func (f *Function) Pinned(r Reg) bool {
	v := &f.Regs[r]
	return v.Class != 0 || v.Bank != 0 || v.Foreign != 0 || v.Type == 0
}

// DropDebugUses turns each debug operand that names a register without a definition into $noreg.
func (f *Function) DropDebugUses() {
	var flags OperandFlags
	for i := range f.Operands {
		flags |= f.Operands[i].Flags
	}
	if flags&Debug == 0 {
		return
	}
	props := f.Machine.Props()
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			ops, debug := f.Ops(id), props.Of(f.Instrs[id].Op)&IsDebug != 0
			for i, o := range ops {
				if o.Kind == KindReg && (debug || o.Flags&Debug != 0) && f.Regs[o.Index].Def == 0 {
					ops[i] = PhysReg(0).Operand(0)
				}
			}
		}
	}
}

// NewBlock adds an empty block after another, or the entry block if that is 0.
func (f *Function) NewBlock(after BlockID) BlockID {
	id, notes := BlockID(len(f.Blocks)), f.notes()
	f.Blocks = append(f.Blocks, Block{Number: uint32(notes.NextBlock)})
	if notes.NextBlock++; after == 0 {
		f.Entry = id
	} else {
		f.Blocks[id].Next, f.Blocks[after].Next = f.Blocks[after].Next, id
	}
	return id
}

// MoveTail moves the instructions of a block from first on, unless that is 0, into an empty block. That
// takes over the successors of the old one, and becomes its only successor.
func (f *Function) MoveTail(from BlockID, first InstrID, to BlockID) {
	old, tail := &f.Blocks[from], &f.Blocks[to]
	if first != 0 {
		tail.First, tail.Last, old.Last = first, old.Last, f.Instrs[first].Prev
		if f.Instrs[first].Prev = 0; old.Last == 0 {
			old.First = 0
		} else {
			f.Instrs[old.Last].Next = 0
		}
	}
	for id := first; id != 0; id = f.Instrs[id].Next {
		f.Instrs[id].Block = to
	}
	tail.Succ, tail.NumSuccs = old.Succ, old.NumSuccs
	f.notes().MoveSuccessors(uint32(from), uint32(to))
	tail.Likely, tail.Guessed, tail.Cold, old.Likely = old.Likely, old.Guessed, old.Cold, 0
	f.SetSuccessors(from, to)
	for _, succ := range f.Successors(to) {
		for id := f.Blocks[succ].First; f.Machine.Props().Of(f.Instrs[id].Op)&IsPhi != 0; id = f.Instrs[id].Next {
			for i, o := range f.Ops(id) {
				if o == from.Operand() {
					f.Ops(id)[i] = to.Operand()
				}
			}
		}
	}
}

// AddString adds s to f.Strings and returns its index.
func (f *Function) AddString(s string) uint32 {
	f.Strings = append(f.Strings, s)
	return uint32(len(f.Strings) - 1)
}

// AddMem adds m to f.Mems and returns its index.
func (f *Function) AddMem(m Mem) uint32 {
	f.Mems = append(f.Mems, m)
	return uint32(len(f.Mems) - 1)
}

// Ops returns the operands of an instruction. Adding an instruction makes the slice stale.
func (f *Function) Ops(id InstrID) []Operand {
	in := &f.Instrs[id]
	return f.Operands[in.First : in.First+in.NumOps]
}

// Insert adds an instruction to a block, before another or, if that is 0, at the end. Its operands
// are those of f.Operands from in.First on. [Function.InsertBefore] is the simple form.
func (f *Function) Insert(in *Instr, block BlockID, before InstrID) InstrID {
	id := InstrID(len(f.Instrs))
	b := &f.Blocks[block]
	prev := b.Last
	if before == 0 {
		b.Last = id
	} else {
		prev, f.Instrs[before].Prev = f.Instrs[before].Prev, id
	}
	if prev == 0 {
		b.First = id
	} else {
		f.Instrs[prev].Next = id
	}
	// Field by field: a wide copy of what was just written in narrow fields stalls the processor.
	f.Instrs = append(f.Instrs, Instr{})
	to, ops := &f.Instrs[id], f.Operands[in.First:]
	to.Op, to.NumDefs, to.Flags, to.First, to.NumOps = in.Op, in.NumDefs, in.Flags, in.First, uint32(len(ops))
	to.Mem, to.NumMems, to.Pos, to.Trailer = in.Mem, in.NumMems, in.Pos, in.Trailer
	to.Block, to.Prev, to.Next = block, prev, before
	regs := f.Regs
	for i := range ops {
		switch o := &ops[i]; {
		case o.Kind != KindReg:
		case o.Flags&Def != 0:
			regs[o.Index].Def = id
		case o.Flags&Debug == 0:
			regs[o.Index].Uses++
		}
	}
	return id
}

// InsertBefore adds an instruction before another, whose position and debug location it takes. Its results, which have the
// flag Def, come first among the operands. Nothing is checked.
func (f *Function) InsertBefore(before InstrID, op Opcode, operands ...Operand) InstrID {
	at := &f.Instrs[before]
	in := Instr{Op: op, NumDefs: countResults(operands), First: uint32(len(f.Operands)), Pos: at.Pos, Trailer: at.Trailer}
	f.Operands = append(f.Operands, operands...)
	return f.Insert(&in, at.Block, before)
}

func countResults(operands []Operand) (n uint16) {
	for int(n) < len(operands) && operands[n].Flags&(Def|Implicit) == Def {
		n++
	}
	return n
}

// Remove takes an instruction out of its block. Its Prev and Next stay as they were. It appends to orphans
// the definitions of the registers that lost their last use.
func (f *Function) Remove(id InstrID, orphans []InstrID) []InstrID {
	in := &f.Instrs[id]
	b := &f.Blocks[in.Block]
	if in.Prev == 0 {
		b.First = in.Next
	} else {
		f.Instrs[in.Prev].Next = in.Next
	}
	if in.Next == 0 {
		b.Last = in.Prev
	} else {
		f.Instrs[in.Next].Prev = in.Prev
	}
	in.Block = 0
	ops := f.Operands[in.First : in.First+in.NumOps]
	for i := range ops {
		o := &ops[i]
		if o.Kind != KindReg {
			continue
		}
		if r := &f.Regs[o.Index]; o.Flags&(Def|Debug) == 0 {
			if r.Uses--; r.Uses == 0 {
				orphans = append(orphans, r.Def)
			}
		} else if r.Def == id {
			r.Def = 0
		}
	}
	return orphans
}

// Rename makes each virtual register in some blocks the one that a function gives for it. That must give 0 for 0.
func (f *Function) Rename(blocks []BlockID, to func(Reg) Reg) {
	for _, b := range blocks {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			for i, o := range f.Ops(id) {
				if r := to(o.Reg()); r != o.Reg() {
					f.SetReg(id, i, r)
				}
			}
		}
	}
}

// SetReg makes the i'th operand of an instruction, a virtual register, name r instead.
func (f *Function) SetReg(id InstrID, i int, r Reg) {
	o := &f.Ops(id)[i]
	if o.Flags&Def != 0 {
		f.Regs[o.Index].Def, f.Regs[r].Def = 0, id
	} else if o.Flags&Debug == 0 {
		f.Regs[o.Index].Uses--
		f.Regs[r].Uses++
	}
	o.Index = uint32(r)
}

// OpName returns the name of an opcode as MIR writes it.
func (f *Function) OpName(op Opcode) string {
	if op >= FirstUnknown {
		return f.notes().Opcodes[op-FirstUnknown]
	}
	return f.Machine.OpName(op)
}

// AppendReg appends the name of r as MIR writes it.
func (f *Function) AppendReg(b []byte, r Reg) []byte {
	n := f.Regs[r].Number
	if n < 0 {
		return append(append(b, '%'), f.Strings[-n]...)
	}
	return strconv.AppendUint(append(b, '%'), uint64(n), 10)
}

// RegName returns the name of r as MIR writes it.
func (f *Function) RegName(r Reg) string { return string(f.AppendReg(nil, r)) }

// Error is a fault in one instruction of a function, or in a global.
type Error struct {
	Function string // empty, for a global
	Pos      int    // the instruction's byte offset in the text that it was read from, or 0
	Message  string
	Notes    []string // more on its cause or its cure, each for a line of its own
}

// Error returns the message with the function's name and the notes. The Locate method of the file that it was read
// from adds its line and column.
func (e *Error) Error() string {
	s := e.Message
	if e.Function != "" {
		s = "in function " + e.Function + ": " + s
	}
	for _, n := range e.Notes {
		s += "\n  note: " + n
	}
	return s
}

// Errorf returns an error about an instruction.
func (f *Function) Errorf(id InstrID, format string, args ...any) *Error {
	return &Error{Function: f.Name, Pos: int(f.Instrs[id].Pos), Message: fmt.Sprintf(format, args...)}
}
