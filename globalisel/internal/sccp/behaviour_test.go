package sccp

import (
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

func TestRandomFunctionsKeepTheirResults(t *testing.T) {
	var p Pass
	var n findings
	compared := 0
	for seed := range *seeds / 10 {
		compared += mirtest.Check(t, mirtest.Generate(seed, 40), nil, func(f *mir.Function) error { return n.compare(&p, f) })
	}
	if n.require(t); compared < int(*seeds/10)*mirtest.Runs/2 {
		t.Errorf("only %d runs were compared", compared)
	}
}

func TestTanglesKeepTheirResults(t *testing.T) {
	var p Pass
	compared := 0
	for seed := range *seeds / 10 {
		f, err := tangle(seed)
		if err != nil {
			t.Fatal(err)
		}
		text := strings.TrimSuffix(string(mirtext.Append(nil, f)), "...\n") + "    RET 0\n...\n"
		compared += mirtest.Check(t, text, nil, func(f *mir.Function) error { p.Run(f, identities); return nil })
	}
	if t.Logf("%d runs were compared", compared); compared < int(*seeds/10)*mirtest.Runs/3 {
		t.Error("that is too few")
	}
}
