package mir

import "strconv"

// StackObject is a place in a function's frame.
type StackObject struct {
	ID          int // its number in text
	Size, Align int // in bytes
	Kind        StackKind
	Offset      int // as Kind says
}

// StackKind says who chooses where a stack object lies.
type StackKind uint8

// The kinds of stack object.
const (
	Local     StackKind = iota // wherever there is room
	SpillSlot                  // likewise; the register allocator made it
	Incoming                   // at Offset from where the stack pointer was just before the call of this function; below 0, the frame makes room there
	Outgoing                   // at Offset from where the stack pointer is just before a call in this function
)

// Traits are the facts about a function that decide the form of its frame.
type Traits uint8

// The traits.
const (
	KeepsFramePointer Traits = 1 << iota // even if it needs none
	CallsReturnsTwice                    // as setjmp does, so no two values may share a spill slot
	MovesStackPointer                    // it has objects of a size that is known only as it runs
	NoRedZone                            // it may keep nothing below the stack pointer
)

// The first operand of a CFI says how the way to unwind the frame changes there. Registers are numbered as in DWARF.
const (
	CFIFrame    = iota // the stack pointer of the caller is register Imm 1, plus Imm 2
	CFISaved           // register Imm 1 is saved at Imm 2 from that or, if that is 0, holds its caller's value again
	CFIRemember        // note the present state
	CFIRestore         // go back to the state last noted, and forget it
)

var stackNames = func() (names [256]string) {
	for i := range names {
		names[i] = "%stack." + strconv.Itoa(i)
	}
	return names
}()

// NewStackObject adds a stack slot and returns an operand that names it.
func (f *Function) NewStackObject(size, align int) Operand {
	return f.AddStackObject(StackObject{Size: size, Align: align})
}

// AddStackObject gives an object its ID, adds it, and returns an operand that names it.
func (f *Function) AddStackObject(s StackObject) Operand {
	var name string
	if s.ID = f.notes().NextStack; s.ID < len(stackNames) {
		name = stackNames[s.ID]
	} else {
		name = "%stack." + strconv.Itoa(s.ID)
	}
	f.notes().NextStack++
	f.Stack = append(f.Stack, s)
	return Operand{Kind: KindFrame, Index: f.AddString(name), Imm: int64(len(f.Stack))}
}

// PoolEntry is a constant that selection added to the constant pool.
type PoolEntry struct {
	ID        int    // its number in text
	Align     int    // in bytes
	Value     string // as LLVM IR writes it, with its type
	Bits      int    // its width
	Low, High uint64 // its bits, if it has at most 80
}

// AddPoolEntry gives a constant its ID, adds it, and returns an operand that names it.
func (f *Function) AddPoolEntry(e PoolEntry) Operand {
	notes := f.notes()
	e.ID = notes.NextPool
	notes.NextPool++
	f.Pool = append(f.Pool, e)
	return Operand{Kind: KindPool, Index: f.AddString("%const." + strconv.Itoa(e.ID)), Imm: int64(len(f.Pool))}
}
