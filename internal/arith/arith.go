// Package arith is the one definition of what generic opcodes compute on scalars and pointers, with LLVM's rules for poison and
// undefined behaviour.
//
// A [Scalar] is written over an [Algebra], of which there are two. [Eval] and [Fold] run it on numbers, for the interpreter and the
// compiler, and package semantics runs it on terms, for the prover. So what is proved is what is folded.
package arith

import "github.com/tblgen/tblgen/globalisel/mir"

// The flags that can make a result poison, or leave it open.
var (
	nsw, nuw, nusw  = mir.FlagNamed("nsw"), mir.FlagNamed("nuw"), mir.FlagNamed("nusw") | mir.FlagNamed("inbounds")
	exact, nneg     = mir.FlagNamed("exact"), mir.FlagNamed("nneg")
	disjoint        = mir.FlagNamed("disjoint")
	contract        = mir.FlagNamed("contract")
	samesign        = mir.FlagNamed("samesign")
	nnan, ninf, nsz = mir.FlagNamed("nnan"), mir.FlagNamed("ninf"), mir.FlagNamed("nsz")
)

// Lane is a scalar, or one lane of a vector.
type Lane[T any] struct {
	Bits   T
	Poison T // where it holds, any bits will do
	AnyNaN T // where it holds, Bits are a NaN that arithmetic made, and any other will do
}

// Scalar is an instruction on scalars, or one lane of one that works lane by lane. It is computed once.
type Scalar[T comparable] struct {
	*Ops[T]
	Op      mir.Opcode
	Flags   mir.Flags
	Pred    mir.Predicate
	Vector  bool       // its conditions are lanes of a vector
	Args    [3]Lane[T] // the operands but for Pred; an immediate has 64 bits
	NumArgs int
	Widths  [2]int // of the results
	// Open, if it is set, returns bits that the opcode leaves open, as many as it is given. Otherwise those are taken.
	Open func(usual T) T

	Out       [2]Lane[T]
	NumOut    int
	Undefined T   // where it holds, the behaviour is undefined
	NoFloat   int // if it failed for lack of a float of some width, that width

	poison T // of all results
}

// Compute gives the results, or reports false if it does not know them.
func (e *Scalar[T]) Compute() bool {
	e.poison, e.Undefined = e.no, e.no
	if e.Op == mir.GSelect {
		return e.NumArgs == 3 && e.choose()
	}
	for i := range e.NumArgs {
		e.poisonIf(e.Args[i].Poison)
	}
	if e.NumArgs == 0 || !e.arithmetic() && !e.convert() && !e.bitwise() && !e.float() {
		return false
	}
	for i := range e.NumOut {
		e.Out[i].Poison = e.poison
	}
	return true
}

// choose computes a G_SELECT, which alone can leave the poison of an operand behind.
func (e *Scalar[T]) choose() bool {
	c, x, y := e.Truth(e.Args[0], e.Vector), &e.Args[1], &e.Args[2]
	l := Lane[T]{e.Ite(c.Bits, x.Bits, y.Bits), e.Ite(c.Bits, x.Poison, y.Poison), e.Ite(c.Bits, x.AnyNaN, y.AnyNaN)}
	if e.poison = c.Poison; e.HasFloat(e.Width(l.Bits)) {
		e.forbidden(l.Bits)
	}
	l.Poison = e.or(l.Poison, e.poison)
	e.Out[0], e.NumOut = l, 1
	return true
}

func (e *Scalar[T]) has(flag mir.Flags) bool { return e.Flags&flag != 0 }

// give adds a result, cut or filled with zeros to its width.
func (e *Scalar[T]) give(v T) bool {
	l := &e.Out[e.NumOut]
	l.Bits, l.AnyNaN = e.ZExt(v, e.Widths[e.NumOut]), e.no
	e.NumOut++
	return true
}

// giveTruth gives 0 or 1, or in a vector all ones or all zeros.
func (e *Scalar[T]) giveTruth(t T) bool {
	if e.Vector {
		t = e.SExt(t, e.Widths[e.NumOut])
	}
	return e.give(t)
}

func (e *Scalar[T]) poisonIf(broken T) {
	if broken != e.no {
		e.poison = e.or(e.poison, broken)
	}
}

func (e *Scalar[T]) forbid(truth T) {
	if truth != e.no {
		e.Undefined = e.or(e.Undefined, truth)
	}
}

func (e *Scalar[T]) open(usual T) T {
	if e.Open == nil {
		return usual
	}
	return e.Open(usual)
}
