package tablegen_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

func mustParse(t *testing.T, text string) *tablegen.Records {
	t.Helper()
	records, err := tablegen.Parse("t.td", text, tablegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func printsAs(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestValues(t *testing.T) {
	r := mustParse(t, `
		def op;
		def A {
		  int unset; bit flag = 1; bits<2> Rd; bits<3> known = 5; int number = -7000; code text = [{c}];
		  list<int> pair = [1, 2]; list<int> same = [1] # [2]; dag tree = (op:$o 1:$a, op); bits<3> Inst = {Rd, 1};
		  field int later = unset;
		}`).Def("A")
	var kinds []tablegen.Kind
	for _, v := range r.Fields() {
		kinds = append(kinds, v.Kind())
	}
	printsAs(t, "[unset bit bits bits int string list list dag bits unresolved]", kinds)
	printsAs(t, "true 5 -7000 0 c true", r.Field("flag").Bool(), r.Field("known").Int(), r.Field("number").Int(),
		r.Field("Inst").Int(), r.Field("text").Text(), r.Field("text").IsCode())
	tree := r.Field("tree")
	printsAs(t, "op o 2 [1 op] a  none", tree.Operator().Def(), tree.OperatorName(), tree.Len(), tree.List(),
		tree.ArgName(0), tree.ArgName(1), tree.At(2).Kind())
	printsAs(t, "true false", r.Field("pair") == r.Field("same"), r.Field("pair") == r.Field("tree"))
	name, bit, ok := r.Field("Inst").At(2).Variable()
	printsAs(t, "Rd 1 true", name, bit, ok)
	name, bit, ok = r.Field("later").Variable()
	printsAs(t, "unset -1 true", name, bit, ok)
	fields := slices.Collect(r.Declarations())
	printsAs(t, "{Rd bits<2> false { ?, ? }} {later int true unset}", fields[2], fields[10])
}

func TestRecordsAreFound(t *testing.T) {
	records := mustParse(t, `
		class Late; class Base; class Middle : Late; class Other;
		def z : Middle, Other; def : Middle; def R10 : Other; def R2 : Other;
		class Late : Base;`)
	z := records.Def("z")
	printsAs(t, "[R10 R2 anonymous_0 z] [Base Late Middle Other]", records.Defs(), records.Classes())
	printsAs(t, "[anonymous_0 z] [z] []", records.DerivedFrom("Base"), records.DerivedFrom("Base", "Other"), records.DerivedFrom("None"))
	printsAs(t, "[Base Late Middle Other] [Middle Other] true false", z.Superclasses(), z.DirectSuperclasses(), z.IsA("Base"), z.IsA("z"))
	printsAs(t, "true false true", records.Def("anonymous_0").Anonymous(), z.Anonymous(), z.ID() < records.Def("R2").ID())
	printsAs(t, "true true", records.Def("Base") == nil, records.Class("nothing") == nil)
	printsAs(t, "[R R2 R2a R10 Ra]", slices.SortedFunc(slices.Values([]string{"Ra", "R10", "R2a", "R2", "R"}), tablegen.CompareNames))
}

func TestNothingPanics(t *testing.T) {
	var r *tablegen.Record
	printsAs(t, "0 false false [] [] [] 0 <nowhere>", r.Name(), r.ID(), r.Anonymous(), r.IsA("A"), r.Superclasses(),
		r.DirectSuperclasses(), r.Positions(), len(slices.Collect(r.Declarations())), diag.OfRecord(r))
	for _, v := range []tablegen.Value{r.Field("x"), mustParse(t, "def A { int x; }").Def("A").Field("x")} {
		printsAs(t, "0 false true 0 [] none none", v.Text()+v.OperatorName()+v.ArgName(-1), v.Int(), v.Bool(), v.Def() == nil,
			v.Len(), v.List(), v.At(0).Kind(), v.Operator().Kind())
	}
}

func TestNotes(t *testing.T) {
	const text = "class C<int idle> { dump \"in \" # NAME; }\ndef A : C<1>;"
	for quiet, want := range map[bool]string{false: `t.td:1:13: warning: C does not use its argument "idle"`, true: "t.td:1:21: note: in A"} {
		var notes strings.Builder
		_, err := tablegen.Parse("t.td", text, tablegen.Options{Notes: &notes, NoWarnOnUnusedTemplateArgs: quiet})
		if err != nil || !strings.HasPrefix(notes.String(), want) || !strings.HasSuffix(notes.String(), "in A\n") {
			t.Errorf("got %v and\n%s", err, &notes)
		}
	}
}

func TestLostValue(t *testing.T) {
	var notes, text strings.Builder
	c := trial{text: `
		class C<bit b, int i> { int late = !cond(i: b, true: 2); int early = !cond(true: b, true: 2); }
		class D<bit b> : C<b, 1>;
		def op;
		class Named<dag d> { string name = !getdagopname(d); }
		def A : Named<(op)>, D<1>;`, textOnly: true, options: tablegen.Options{Notes: &notes}}
	records, err := c.load()
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(records.WriteJSON(io.Discard), records.WriteText(&text))
	if err != nil || !strings.Contains(text.String(), "  string name;\n  int late;\n  int early = ?;\n}\n") || strings.Count(notes.String(), "loses") != 2 {
		t.Errorf("got %v and\n%s%s", err, &text, &notes)
	}
	t.Run("oracle", func(t *testing.T) {
		llvmtest.Need(t, *oracle)
		_ = c.check(t)
	})
}
