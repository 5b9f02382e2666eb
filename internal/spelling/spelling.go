// Package spelling lists the words of MIR by number, for what reads them and what suggests one in the place of a mistake.
// The lists follow from package mir. They are shared, and must not be changed.
package spelling

import "github.com/tblgen/tblgen/globalisel/mir"

var (
	// Flags has the name of each bit of mir.Flags.
	Flags = (^mir.Flags(0)).Names()
	// FrameFlags has the name of each bit of mir.FrameFlags.
	FrameFlags = (^mir.FrameFlags(0)).Names()
	// Orderings has the name of each mir.Ordering, and "" for a number that is none.
	Orderings = upTo(mir.SeqCst)

	predicates = upTo(mir.IntSLE)
)

func upTo[T interface {
	~uint8
	String() string
}](last T) (names []string) {
	for v := range last + 1 {
		if names = append(names, v.String()); names[v] == "invalid" {
			names[v] = ""
		}
	}
	return names
}

// Predicates returns the first predicate of a kind, KindIntPred or KindFloatPred, and the names of all in order.
func Predicates(kind mir.Kind) (first mir.Predicate, names []string) {
	if kind == mir.KindIntPred {
		return mir.IntEQ, predicates[mir.IntEQ : mir.IntSLE+1 : mir.IntSLE+1]
	}
	return mir.FloatFalse, predicates[:mir.IntEQ:mir.IntEQ]
}

// Registers returns the name of each physical register, by mir.PhysReg.
func Registers(m *mir.Machine) []string {
	names := make([]string, len(m.Registers))
	for i := range names {
		names[i] = m.Registers[i].Name
	}
	return names
}
