package tomlin

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
)

func TestAConditionHoldsByPartsAsItDoesWhole(t *testing.T) {
	atoms := []string{"true", "false", "1 < 2", `"||" == "or"`, `'(' == "&&"`, "2 in [1, 3]", "quotient(1, 0) == 0", "7", "nothing"}
	forms := []string{"%s && %s", "%s || %s", "%s or %s", "%s and %s", "(%s || %s)", "!(%s) && %s", "%s ? %s : true", "%s /* || */ && %s", "%s // && %s"}
	random, x := rand.New(rand.NewPCG(1, 2)), NewExpander(nil)
	var condition func(depth int) string
	condition = func(depth int) string {
		if random.IntN(4) >= depth {
			return atoms[min(random.IntN(len(atoms)), random.IntN(len(atoms)))]
		}
		return fmt.Sprintf(forms[random.IntN(len(forms))], condition(depth-1), condition(depth-1))
	}
	outcome := func(holds func(diag.Text) bool, text string) (verdict string) {
		if err := diag.Catch(func() { verdict = fmt.Sprint(holds(diag.NewText("if", text))) }); err != nil {
			return err.Error()
		}
		return verdict
	}
	for range 2000 {
		text := condition(4)
		if got, want := outcome(x.Holds, text), outcome(evaluate, text); got != want {
			t.Fatalf("%s gives %s, and whole %s", text, got, want)
		}
	}
}

func TestAPlaceholderStandsForAListByWayOfAnother(t *testing.T) {
	root := Parse(&diag.File{Text: `with = { k = { needs = "{all}" }, all = ["a", "b"] }` + "\n" + `requires = ["{k.needs}", "c"]`})
	var got string
	for _, item := range NewExpander(nil).Fill(root.Get("requires"), Scope{}.Fix(root.Get("with")), 0).Items {
		got += item.AsText().Value
	}
	if got != "abc" {
		t.Errorf("got the items of %q", got)
	}
}
