// Package mutants has only the mutation test of package verify. It breaks the built-in rules at random, and holds each mutant that
// is not found wrong to an oracle that shares nothing with the prover: the interpreter, and for x86 the processor.
package mutants
