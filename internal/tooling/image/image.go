// Package image is what the JIT and the emulator ask of package codegen beyond its API: a module that runs where it is
// put in memory, with no linker. Package codegen sets New as it is initialized.
package image

import "github.com/tblgen/tblgen/globalisel/mir"

// New lays out a module with the pieces that were assembled of its functions. Whatever is used must be defined in it, or
// weak. It cannot have thread-locals, common variables or indirect procedures. Only distances of 32 bits are filled in
// code, which is all that x86 needs.
var New func(Encoder, *mir.Module, []Piece) (Image, error)

// Encoder is a codegen.Encoder, which this package cannot name.
type Encoder interface{ Pad([]byte) }

// Piece is a *codegen.Piece, likewise.
type Piece interface{ Size() int }

// Image has code and constants first. The variables that can be written start on a page of their own.
type Image interface {
	// Size returns its bytes, which are whole pages, and how many of them never change.
	Size() (all, fixed int)
	// Place returns where a global lies in it, and its size. The offset is -1 if the global is not defined.
	Place(id mir.GlobalID) (offset, size int)
	// Write fills memory, which has Size zeros and lies at an address that is a multiple of 4,096.
	Write(memory []byte, address uint64) error
}
