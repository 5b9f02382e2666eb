// Package model holds the records of a target description: what package td loads, and package selector compiles.
//
// Every record keeps its position, down to the column inside a string. The records change with the format, so
// programs outside this module see only a td.Target, which hides them.
package model

// Sealed gives the type that embeds it records that only Of can reach.
type Sealed struct{ records Target }

func (s *Sealed) open() *Target { return &s.records }

// Of returns the records of a *td.Target.
func Of(t interface{ open() *Target }) *Target { return t.open() }
