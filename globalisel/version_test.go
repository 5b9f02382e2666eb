package globalisel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

func TestTableOfAnotherVersion(t *testing.T) {
	for version, want := range map[int]string{table.Version + 1: "upgrade tblgen in go.mod", table.OldestVersion - 1: "run tblgen gen again"} {
		machine := &mir.Machine{Name: "other", PointerBits: 64}
		target := globalisel.NewTarget(&table.Table{Version: version, Machine: machine})
		for pass, run := range map[string]func(*mir.Function) error{
			"Select":   globalisel.NewSelector(target).Select,
			"Legalize": globalisel.NewLegalizer(target).Legalize,
			"Combine":  globalisel.NewOptimizer(target).Combine,
		} {
			if err := run(&mir.Function{Machine: machine}); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("with version %d, %s gives %v", version, pass, err)
			}
		}
	}
}
