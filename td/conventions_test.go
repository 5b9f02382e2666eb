package td_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/td"
)

func TestOwnConventionTakesANameOver(t *testing.T) {
	const rest = "results = 'r0', call = 'CALL', call_indirect = 'CALLR', return = 'RET' }\n"
	target, err := td.LoadFS(fstest.MapFS{
		"base/target.toml": {Data: []byte(`format = 1
name = "base"
register = [{ name = "r0", size = 64 }]
classes.int = { size = 64, registers = "r0" }
banks.gpr = { classes = "int" }
instruction = [
  { name = "CALL", ins = "global:$f", properties = "effects" },
  { name = "CALLR", ins = "int:$f", properties = "effects" },
  { name = "RET", properties = "return" },
]
conventions.standard = { serves = ["ccc", "fastcc"], ` + rest)},
		"own/target.toml": {Data: []byte("format = 1\nname = 'own'\nextends = '../base'\nconventions.quick = { serves = 'fastcc', " + rest)},
	}, "own")
	if err != nil {
		t.Fatal(err)
	}
	all := model.Of(target).Machine.Conventions
	if len(all) != 2 || all[0].Name != "standard" || !slices.Equal(all[0].Serves, []string{"ccc"}) || !slices.Equal(all[1].Serves, []string{"fastcc"}) {
		t.Errorf("the conventions are %+v", all)
	}
}
