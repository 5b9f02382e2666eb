// Package typed holds the trees that internal/predicates makes of checked expressions, and turns them into table
// checks, closures and Go, which all give the same value and fault alike. A tree never changes once it is built, so trees
// share their parts.
//
// A tree over the facts of a match has those forms, and [Expr.Operation] takes it apart for the prover. A tree over the
// fields of a struct has none of them: [Expr.Step] takes it apart, for package frontend/expr to build.
package typed
