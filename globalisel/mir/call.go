package mir

// Call describes the values of a G_ARGUMENTS, G_CALL or G_RETURN, whose first operand is its index in
// Function.Calls:
//
//	arguments… = G_ARGUMENTS call                   first in the entry block
//	results… = G_CALL call, callee, arguments…      the callee is a global or a register
//	G_RETURN call, results…
//
// A structure or array is passed as its scalar and vector members, in order.
type Call struct {
	Convention string // as LLVM IR names it, or "" for C's
	First      uint32 // in Function.Args, which has an entry for each register among its results and then its arguments
	Named      uint32 // how many arguments of a variadic function come before the "..."
	Flags      CallFlags
}

// CallFlags qualify a call.
type CallFlags uint8

// The flags of a call.
const (
	Variadic CallFlags = 1 << iota // the callee has a "..."
	Tail                           // only the return of its results follows, and the callee needs nothing in the caller's frame
	MustTail                       // it is Tail, and is an error unless it becomes a jump
	NoReturn                       // the callee never returns
)

// Arg says how one value is passed.
type Arg struct {
	Flags ArgFlags
	Align uint32 // in bytes, of what a ByValue pointer points to, or as the IR asks; otherwise 0
	Size  uint32 // in bytes, of what a ByValue pointer points to
}

// Passed is an argument of a function, or one member of its result.
type Passed struct {
	Type  Type
	Flags ArgFlags
}

// Prototype says what a function takes and gives, by C's calling convention.
type Prototype struct{ Arguments, Results []Passed }

// ArgFlags qualify a value that is passed.
type ArgFlags uint8

// The flags of a value that is passed.
const (
	FloatArg     ArgFlags = 1 << iota // it is a float, or a vector of floats
	SignExtended                      // whoever gives it extends it by the sign
	ZeroExtended                      // or by zeros
	ByValue                           // it points to what is passed, of which the callee gets a copy
	StructReturn                      // it points to where the result goes
)

// NewCall adds a call with the given values, and returns the operand that names it.
func (f *Function) NewCall(c Call, args ...Arg) Operand {
	c.First = uint32(len(f.Args))
	f.Args, f.Calls = append(f.Args, args...), append(f.Calls, c)
	return Imm(int64(len(f.Calls) - 1))
}
