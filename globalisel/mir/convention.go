package mir

// Convention is a calling convention. The first of a machine's is that of C. Its unit is the word, which is as wide
// as a pointer: an integer register holds one, and a value on the stack takes at least one.
type Convention struct {
	Name      string
	Serves    []string  // the conventions that it stands for, as LLVM IR names them
	Preserved []PhysReg // the registers that a call leaves as they were, with all their parts

	Arguments, Results []PhysReg // of integers and pointers, in the order in which they are taken
	Floats             []FloatRegisters
	MostResults        int // how many registers of all kinds the results can take, or 0 for all that are listed

	// The widths to which an integer that is marked as extended is extended by whoever gives it, and to which
	// whoever takes it relies on that.
	ExtendArguments, ExtendResults, AssumeExtended int
	AlwaysSigned                                   int // integers of this width are extended by the sign, however they are marked

	SpareFloatsAsIntegers bool // a float that finds no register is passed as an integer, not on the stack
	SplitPairs            bool // two words can lie in the last register and on the stack
	LargeByReference      bool // what is wider, or ByValue, is passed as a pointer to a copy
	ReturnsPointer        bool // a function that is told where to put its result returns that pointer

	UnnamedFloatsAsIntegers bool      // for the arguments after a "..."
	UnnamedPairsEven        bool      // two words after a "..." start at an even place among Arguments
	FloatCount              PhysReg   // it tells a variadic function how many float registers are in use; or 0
	VaList                  []VaField // in the order in which they lie

	Call, CallIndirect, TailCall, TailCallIndirect, Return Opcode // a tail call's are 0 if there are none
}

// FloatRegisters says where floats of some widths travel. All that have the same bank count their registers together,
// so that the n'th such float takes the n'th register of its own list.
type FloatRegisters struct {
	Sizes              []int
	Arguments, Results []PhysReg
	Bank               BankID
	Boxed              bool // the rest of a register that a float does not fill is all ones
	Requires           Requirement
}

// VaField is a member of a va_list.
type VaField uint8

// The members of a va_list. Without VaSaved, the unnamed integer registers are saved just below the arguments on the
// stack, and VaNext walks over both.
const (
	VaNext          VaField = iota // points to the next argument on the stack
	VaSaved                        // points to where Arguments, and then those of the first of Floats, are saved
	VaIntegerOffset                // 32 bits: how many bytes into that the next integer lies
	VaFloatOffset                  // likewise for the next float
)
