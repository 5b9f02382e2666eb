package model

import "github.com/tblgen/tblgen/internal/diag"

// Expansion is what a pseudo-instruction becomes once registers are allocated.
type Expansion struct {
	By    diag.Text // the operand whose value chooses among the cases, or "" if there is only one
	Cases []ExpansionCase
}

// ExpansionCase is the steps for one value of an operand.
type ExpansionCase struct {
	Value *Pattern // or nil
	Steps []Step
}

// Step is an instruction, or else a label.
type Step struct {
	Instr *Pattern
	Label diag.Text
}
