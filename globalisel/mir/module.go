package mir

// Module is what an object file holds beside the code of its functions.
type Module struct {
	Source  string   // the name of the file that it was made from
	Globals []Global // element 0 stands for none

	// The functions to run before and after the program.
	Constructors, Destructors []Initializer
}

// GlobalID is an index into Module.Globals.
type GlobalID uint32

// GlobalKind says what a global names.
type GlobalKind uint8

// The kinds of global.
const (
	Variable  GlobalKind = iota // data
	Procedure                   // code
	Alias                       // another name for Global.Target
	Indirect                    // a procedure whose address Global.Target returns as the program is loaded
	Label                       // the address of a block, which Function.Labels of Global.Target places
)

// Linkage says which other objects see a global.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota // all objects see it
	Weak                    // another definition may take its place; if it is not defined, its address may be 0
	Common                  // zeros, which the linker merges with those of the same name
	Internal                // no other object sees it
	Private                 // nor does it need a symbol
)

// Visibility says which other shared objects see a global. The numbers are ELF's.
type Visibility uint8

// The visibilities.
const (
	Visible   Visibility = 0 // all see it, and one may put its own in its place
	Hidden    Visibility = 2 // none sees it
	Protected Visibility = 3 // all see it, but none can replace it
)

// Global is a named place in memory.
type Global struct {
	Name       string // as the linker knows it; any bytes but 0. A Private one may have none.
	Kind       GlobalKind
	Linkage    Linkage
	Visibility Visibility
	Flags      SymbolFlags
	Defined    bool   // in this module
	Constant   bool   // the program never writes it
	Mergeable  bool   // its address does not matter, only its contents
	Section    string // or "" for the usual one
	Group      string // of the sections of which the linker keeps one copy, or ""
	Align      int    // in bytes, or 0 for a procedure's usual alignment
	Pos        int    // its byte offset in the text that it was read from

	Size   int64   // of a variable, in bytes
	Data   []byte  // the start of a variable's contents; the rest are zeros
	Fixups []Fixup // by offset

	Target GlobalID // as Kind says
	Offset int64    // of an alias from its target
}

// Fixup is an address in a variable's contents: that of To, plus Addend, less that of Minus if that is set.
type Fixup struct {
	Offset    int64 // in the contents
	Bytes     int   // its size
	To, Minus GlobalID
	Addend    int64
}

// Initializer is a constructor or a destructor.
type Initializer struct {
	Procedure GlobalID
	Priority  int // constructors with lower ones run first; LLVM's default is 65535
}

// BlockLabel places a global of kind Label at the start of a block. If the block is removed, the label can
// lie anywhere in the function.
type BlockLabel struct {
	Block BlockID
	Label GlobalID
}
