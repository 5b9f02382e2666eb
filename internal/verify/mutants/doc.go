// Package mutants has only the mutation test of package verify. It breaks the built-in rules at random, and holds each mutant that
// is not found wrong to an oracle that runs it: the interpreter, and for x86 the processor. With the prover, the interpreter
// shares only package arith, which has oracles of its own.
package mutants
