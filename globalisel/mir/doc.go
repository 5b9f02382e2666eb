// Package mir is the machine IR that selectors work on: LLVM's generic opcodes and a target's
// instructions, in SSA form, over typed virtual registers.
//
// A Function keeps everything in flat, pointer-free arrays and refers to it by index, with index 0
// meaning none. Reset keeps the arrays, so a reused Function allocates nothing once warm. While an
// instruction is in a block, the definition and use count of each of its registers are up to date.
package mir

//go:generate go run ../../internal/generate/opcodes
