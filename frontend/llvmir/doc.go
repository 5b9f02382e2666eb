// Package llvmir reads LLVM's textual IR, as clang writes it for C, and makes generic MIR of it.
//
// [Parse] reads all but the bodies of functions. A [Translator] then turns one body at a time into a
// [mir.Function], in one pass over its text and with no tree in between. Any number of Translators can work on
// one [File] at once.
//
// The commonest lines, spaced as LLVM prints them, are read by whole phrases. That is only faster: any spacing gives the same.
//
// What comes out is well formed: IR that is broken or not supported gives an error with its position instead.
package llvmir

// The limits of an input, which docs/llvm-ir.md states.
const (
	maxText      = 1<<31 - 1 // bytes of a file, so that a position fits an instruction
	maxDepth     = 256       // types in types, and constants in constants
	maxIntBits   = 1 << 16
	maxLanes     = 1 << 12
	maxMembers   = 1 << 10 // scalars and vectors in a structure or array that is a value
	maxWritten   = 1 << 22 // operands of a function beyond one for each byte of its text, since a short line can name 1,024 members
	maxArguments = 1<<16 - 1
	maxAlign     = 1 << 30
	maxTypeSize  = 1 << 62
	maxVariable  = 1 << 40
	maxLocal     = 1<<31 - 1 // bytes of an alloca or a byval argument
	maxPadding   = 1 << 28   // bytes by which the data of all initializers may exceed the text
	maxGroups    = 1 << 20   // of attributes
)
