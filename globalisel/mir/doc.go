// Package mir is the machine IR that selectors work on: LLVM's generic opcodes and a target's
// instructions, in SSA form, over typed virtual registers.
//
// Most programs need only a few of the names here:
//
//   - A front end makes a [Function] with a [Builder], from values of a [Type] and the constants of [Opcode].
//     A [Module] holds the globals of several functions.
//   - A pass walks [Function.Blocks] and [Function.Instrs], and changes them with [Function.InsertBefore],
//     [Function.SetReg] and [Function.Remove]. [Order] and [Dominance] analyse the blocks, and a [Verifier] checks the result.
//   - A back end reads the [Machine], which a generated package fills in, and each function's [StackObject]s.
//
// A Function keeps everything in flat arrays and refers to it by index, with index 0 meaning none, so that the
// collector has little to trace. Reset keeps the arrays, so a reused Function allocates nothing once warm. While an
// instruction is in a block, the definition and use count of each of its registers are up to date.
//
// Later releases add opcodes, flags and fields. Name the fields in a literal, and give each switch a default.
package mir

//go:generate go run ../../internal/generate/opcodes
