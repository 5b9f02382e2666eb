package tablegen_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/td/tablegen"
)

// series repeats a text for 1 to n, with %[1]d for the number and %[2]d for the one before it.
func series(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format, i, i-1)
	}
	return text.String()
}

// doubled defines d0 to dn, each a dag that holds the one before it twice.
func doubled(n int) string {
	return "def op; defvar d0 = (op);" + series(n, "defvar d%[1]d = (op d%[2]d, d%[2]d);")
}

func TestLimits(t *testing.T) {
	const many = 100_000
	for name, c := range map[string]struct{ text, want string }{
		"brackets":   {"defvar v = " + strings.Repeat("[", many), "nests more than 1000 deep"},
		"pastes":     {"defvar v = " + strings.Repeat("1 # ", many), "nests more than 1000 deep"},
		"lets":       {strings.Repeat("let x = 1 in ", many), "nests more than 1000 deep"},
		"list type":  {"deftype T = " + strings.Repeat("list<", many), "nests more than 1000 deep"},
		"deftypes":   {"deftype T0 = int;" + series(2000, "deftype T%[1]d = list<T%[2]d>;"), "lists that nest more than 1000"},
		"deep value": {"def op; defvar v = !foldl((op), !range(20000), a, b, (op a));", "nests more than 10000 deep"},
		"long chain": {"class C<int n> { int x = !add(" + strings.Repeat("n, ", many) + "n); }", "nests more than 10000 deep"},

		"recursion":      {"class C<int n> { int x = C<!add(n, 1)>.x; } def A : C<0>;", "more than 10000 others"},
		"same instance":  {"class C<int n> { int x = C<n>.x; } def A : C<0>;", "more than 10000 others"},
		"field chain":    {"def A { int f0;" + series(2*many, "int f%[1]d; let f%[2]d = f%[1]d;") + "}", "nests more than 100000 deep"},
		"wide recursion": {"class C<int n> { list<int> l = !listsplat(0, 1000000) # [C<!add(n, 1)>.l[0]]; int x; } def A : C<0>;", "limit"},
		"waiting lists":  {"class C<int n> { int x; list<int> l = [" + strings.Repeat("0,", many) + "C<!add(n, 1)>.x]; } def A : C<0>;", "wait in unfinished lists"},

		"bits":           {"def A { bits<65537> b; }", "0 to 65536"},
		"negative bits":  {"def A { bits<-1> b; }", "0 to 65536"},
		"joined bits":    {"def A { bits<65536> b; bits<1> c = {b, b}; }", "more than 65536 bits"},
		"foreach range":  {"foreach i = 0...0x7fffffffffffffff in def A#i;", "more than 1048576 elements"},
		"range":          {"defvar v = !range(0x8000000000000000, 0x7fffffffffffffff);", "more than 1048576 elements"},
		"slice":          {"defvar v = [1][0x8000000000000000...0x7fffffffffffffff];", "more than 1048576 elements"},
		"splat":          {"defvar v = !listsplat(0, 1000000000000);", "more than 1048576 elements"},
		"doubled list":   {"defvar v = !foldl([0], !range(64), a, b, a # a);", "more than 1048576 elements"},
		"doubled dag":    {"def op; defvar v = !foldl((op 1), !range(64), a, b, !con(a, a));", "more than 1048576 elements"},
		"flattened":      {"defvar v = !listflatten(!listsplat(!range(5000), 5000));", "more than 1048576 elements"},
		"doubled string": {`defvar v = !foldl("a", !range(64), a, b, a # a);`, "string of more than 16 MiB"},
		"substituted":    {`defvar s = !interleave(!listsplat("a", 100000), ""); defvar v = !subst("a", s, s);`, "string of more than 16 MiB"},
		"interleaved":    {`defvar s = !interleave(!range(100000), ""); defvar v = !interleave(!range(100000), s);`, "string of more than 16 MiB"},
		"shared parts":   {doubled(64), "more than 512 MiB in print"},
		"repr":           {doubled(22) + "defvar v = !repr(d22);", "string of more than 16 MiB"},
		"repr of a def":  {doubled(22) + "def A { dag d = d22; } defvar v = !repr(A);", "string of more than 16 MiB"},
		"output":         {doubled(22) + "foreach i = 0...1000 in def { dag d = d22; }", "more than 4 GiB in print"},

		"arguments":   {"class C<" + series(1000, "int a%[1]d, ") + "int last>;", "more than 1000 arguments"},
		"diamonds":    {"class A0;" + series(64, "class L%[1]d : A%[2]d; class R%[1]d : A%[2]d; class A%[1]d : L%[1]d, R%[1]d;"), "more than 4096 superclasses"},
		"late bases":  {"class C0;" + series(5000, "class C%[1]d; class C%[2]d : C%[1]d;"), "more than 4096 superclasses"},
		"multiclass":  {"multiclass M0 { def a; }" + series(64, "multiclass M%[1]d : M%[2]d, M%[2]d;"), "more than 2000000 records"},
		"memory":      {"foreach i = 0...1000000 in assert !size(!listsplat(i, !sub(1000000, i))), \"\";", "take more than 512 MiB"},
		"empty loops": {"foreach i = 0...1000000 in foreach j = 0...1000000 in {}", "more than 400 million steps"},
		"matching":    {`defvar v = !match(!interleave(!listsplat("a", 1000000), ""), "(a{30}){30}b");`, "more than 400 million steps"},
		"pattern":     {`defvar v = !match("a", !interleave(!listsplat("a", 5000), ""));`, "longer than 4096 bytes"},
		"empty subst": {`defvar v = !subst("", "a", "b");`, "cannot replace the empty string"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tablegen.Parse("t.td", c.text, tablegen.Options{})
			if err == nil {
				t.Fatal("accepted")
			}
			if fault := diag.Flatten(err)[0]; fault.Pos.File == nil || !strings.Contains(fault.Message, c.want) {
				t.Errorf("got %v, want a position and %q", err, c.want)
			}
		})
	}
}

// largestWrite notes how much it is given at once.
type largestWrite struct{ most, total int }

func (w *largestWrite) Write(b []byte) (int, error) {
	w.most, w.total = max(w.most, len(b)), w.total+len(b)
	return len(b), nil
}

func TestHugeValueIsStreamed(t *testing.T) {
	records, err := tablegen.Parse("t.td", doubled(20)+"def A { dag d = d20; }", tablegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var w largestWrite
	if err := records.WriteText(&w); err != nil || w.total < 10<<20 || w.most > 1<<20 {
		t.Errorf("wrote %d bytes, %d at once: %v", w.total, w.most, err)
	}
	r, closed := io.Pipe()
	_ = r.Close()
	if records.WriteText(closed) == nil {
		t.Error("a failed write is not reported")
	}
}

func TestDeepRecursionThatEnds(t *testing.T) {
	records, err := tablegen.Parse("t.td", `
		class Sum<int n> { int value = !if(n, !add(n, Sum<!sub(n, 1)>.value), 0); }
		def A : Sum<5000>;`, tablegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := records.Def("A").Field("value").Int(); got != 5000*5001/2 {
		t.Errorf("the sum is %d", got)
	}
}
