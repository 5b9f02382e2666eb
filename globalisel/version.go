package globalisel

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/table"
)

// checkVersion returns an error, which says what to do, unless this runtime reads a table.
func checkVersion(t *table.Table) error {
	switch {
	case t.Version > table.Version:
		return fmt.Errorf("the package for %s has table version %d, and this runtime reads up to %d; upgrade tblgen in go.mod", t.Machine.Name, t.Version, table.Version)
	case t.Version < table.OldestVersion:
		return fmt.Errorf("the package for %s has table version %d, and this runtime reads none before %d; run tblgen gen again", t.Machine.Name, t.Version, table.OldestVersion)
	}
	return nil
}
