package model

import (
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/diag"
)

// Legalization is a [[legalize]] record, for one pattern of its match. That can be a lone word, which names an opcode.
type Legalization struct {
	Rule
	Remedy   table.RemedyKind
	Always   bool      // it applies even to what the rules select
	Var      diag.Text // the type that changes: x, y or z
	Bits     int       // its new width, or 0 for the nearest that the rules select
	Function string    // that it calls
	Library  bool      // it is one of those that every target has
}
