package diag

// OfRecord returns where a TableGen record is defined. Package tablegen sets it, and so keeps Pos out of its API.
var OfRecord func(Record) Pos

// Record is a *tablegen.Record, which this package cannot name.
type Record interface{ IsA(class string) bool }
