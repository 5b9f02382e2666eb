package table

// Remedy is what a [[legalize]] record does to an instruction, or the reason that a [[hole]] gives for refusing it.
type Remedy struct {
	Kind   RemedyKind
	Var    uint8  // the type that changes, as in mir.Param
	Bits   int    // its new width, or 0 for the nearest that the rules select
	Text   string // the function, as in mir.Symbol, or the reason
	Source string // file:line
}

// RemedyKind tells remedies apart.
type RemedyKind uint8

// The kinds of remedy. Add only at the end.
const (
	Widen RemedyKind = iota
	Narrow
	Resize // widen if possible, and otherwise narrow
	Library
	Lower // run the actions that follow the Accept
	Expansion
	Refusal
)
