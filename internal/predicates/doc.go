// Package predicates is the checker that td, selector and the public package predicates share. It compiles the conditions
// and computed values of rules, which are written in expr (github.com/expr-lang/expr), into the trees of package typed.
//
// It takes a stated subset of expr and types it itself. Within that subset every compiled form gives what
// expr's VM gives; where the VM would fail, as for a remainder by zero, the form faults and the
// condition does not hold.
//
// [OverStruct] gives the same typed form for an expression over the fields of a Go struct. Package
// frontend/expr builds that into MIR.
package predicates
