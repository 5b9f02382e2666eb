package table

// The versions of the table format that this runtime reads. Version, which the generator writes, rises with anything
// that an earlier runtime could not read: a new operation, generic opcode, field or function.
const (
	OldestVersion = 1
	Version       = 1
)
