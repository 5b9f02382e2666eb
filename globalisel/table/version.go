package table

import "fmt"

// The versions of the table format that this runtime reads. Version, which the generator writes, rises with anything
// that an earlier runtime could not read: a new operation, generic opcode, field or function.
const (
	OldestVersion = 1
	Version       = 1
)

// CheckVersion returns an error, which says what to do, unless this runtime reads the table.
func (t *Table) CheckVersion() error {
	switch {
	case t.Version > Version:
		return fmt.Errorf("the package for %s has table version %d, and this runtime reads up to %d; upgrade tblgen in go.mod", t.Machine.Name, t.Version, Version)
	case t.Version < OldestVersion:
		return fmt.Errorf("the package for %s has table version %d, and this runtime reads none before %d; run tblgen gen again", t.Machine.Name, t.Version, OldestVersion)
	}
	return nil
}
