package cxx_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

var (
	update = flag.Bool("update", false, "rewrite what the cases in testdata become")
	seed   = flag.Uint64("seed", 1, "the seed of the random expressions")
	rounds = flag.Int("rounds", 100, "how many random expressions to compile")
)

const accessors = `format = 1
[accessors]
isCheap = "fast"
"isTarget*" = false
getWordSize = 32
"TM.getCodeModel() == CodeModel::Small" = true
`

// translator reads some defs after testdata/target.td.
func translator(t *testing.T, defs, mappingText string) (*cxx.Translator, *tablegen.Records, *mapping.Mapping) {
	t.Helper()
	records, err := tablegen.Parse("test.td", llvmtest.Read(t, "testdata/target.td")+defs, tablegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := mapping.Parse(&diag.File{Name: "mapping.toml", Text: mappingText})
	if err != nil {
		t.Fatal(err)
	}
	return cxx.New(records, cxx.Target{Mapping: m, FeatureName: func(r *tablegen.Record) string { return r.Field("Name").Text() }}), records, m
}

// A snippet is one case of testdata.
type snippet struct{ kind, code string }

func (s snippet) def(name string) string {
	field := map[string]string{"imm": "code ImmediateCode", "apint": "bit IsAPInt = 1; code ImmediateCode", "make": "code XFormFunction"}[s.kind]
	if field == "" {
		field = "code PredicateCode"
	}
	return fmt.Sprintf("def %s { %s = [{ %s }]; }\n", name, field, s.code)
}

func (s snippet) translate(tr *cxx.Translator, def *tablegen.Record, subject cxx.Subject) (string, error) {
	if s.kind == "make" {
		return tr.Transform(def, subject)
	}
	text, err := tr.Condition(def, subject)
	if text == "" {
		text = "true"
	}
	return text, err
}

func (s snippet) outcome(t *testing.T, subject cxx.Subject) string {
	tr, records, _ := translator(t, s.def("Case"), accessors)
	text, err := s.translate(tr, records.Def("Case"), subject)
	if err != nil {
		return "refused: " + err.Error()
	}
	return text
}

// golden holds each case of a file to the line under it.
func golden(t *testing.T, path string, outcome func(snippet) string) {
	var got strings.Builder
	for line := range strings.Lines(llvmtest.Read(t, path)) {
		if strings.HasPrefix(line, "  => ") {
			continue
		}
		got.WriteString(line)
		if kind, code, ok := strings.Cut(strings.TrimSpace(line), " "); ok && kind != "#" {
			fmt.Fprintf(&got, "  => %s\n", outcome(snippet{kind, code}))
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got.String() != llvmtest.Read(t, path) {
		t.Errorf("%s would become\n%s", path, &got)
	}
}

func TestIntegers(t *testing.T) {
	golden(t, "testdata/integers.txt", func(s snippet) string { return s.outcome(t, cxx.Subject{Name: "c", Bits: 32}) })
}

func TestNodes(t *testing.T) {
	types := map[string]cxx.Subject{
		"i32": {Name: "n", Bits: 32}, "f16": {Name: "n", Bits: 16, Float: true}, "f32": {Name: "n", Bits: 32, Float: true}, "f64": {Name: "n", Bits: 64, Float: true},
		"v4i32": {Name: "n", Bits: 128, Lanes: 4}, "v4f32": {Name: "n", Bits: 128, Lanes: 4, Float: true},
	}
	golden(t, "testdata/nodes.txt", func(s snippet) string { return s.outcome(t, types[s.kind]) })
}

// TestOrderingOfSuccess is that of the whole access only where there is no other.
func TestOrderingOfSuccess(t *testing.T) {
	for opcode, want := range map[string]string{"ISD::ATOMIC_LOAD": "isAcquireOrStronger(n)", "ISD::ATOMIC_CMP_SWAP": ""} {
		tr, records, _ := translator(t, `class PatFrags<dag d> { list<dag> Fragments = [d]; }
			def node { string Opcode = "`+opcode+`"; }
			def inner : PatFrags<(node)>;
			def outer : PatFrags<(inner)> { code PredicateCode = [{ return isAcquireOrStronger(cast<MemSDNode>(N)->getSuccessOrdering()); }]; }`, accessors)
		if got, err := tr.Condition(records.Def("outer"), cxx.Subject{Name: "n", Bits: 32}); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q and %v", opcode, got, err)
		}
	}
}

func TestPredicates(t *testing.T) {
	golden(t, "testdata/predicates.txt", func(s snippet) string {
		defs, codes := "", strings.Split(s.code, " ; ")
		for i, code := range codes {
			defs += fmt.Sprintf("def P%d : Predicate<%q>;\n", i, code)
		}
		tr, records, _ := translator(t, defs, accessors)
		var predicates []*tablegen.Record
		for i := range codes {
			predicates = append(predicates, records.Def(fmt.Sprint("P", i)))
		}
		needs := tr.Needs(predicates)
		var gaps []string
		for _, gap := range needs.Unknown {
			gaps = append(gaps, fmt.Sprintf("%s lacks %q: %s", gap.Predicate.Name(), gap.Accessor, gap.Why))
		}
		if needs.Never != nil {
			return "never, from " + needs.Never.Name()
		} else if gaps != nil {
			return strings.Join(gaps, "; ")
		}
		return strings.TrimSpace(fmt.Sprint(needs.Requires, " ", needs.Where))
	})
}

func TestFaultsInTheMapping(t *testing.T) {
	for text, want := range map[string]string{
		`"fast && !slow-shfit"`:              `mapping.toml:3:15: unknown feature "slow-shfit"; did you mean "slow-shift"?`,
		`"fast &&"`:                          "mapping.toml:3:13: expected a value, but the text ends",
		`"fast + v1"`:                        "mapping.toml:3:6: expected true, false, or features joined by !, && and ||",
		`"` + strings.Repeat("(", 200) + `"`: "mapping.toml:3:56: it is nested more than 100 deep",
	} {
		_, _, m := translator(t, "", "format = 1\n[predicates]\nP = "+text)
		if got := m.Faults().Error(); !strings.HasPrefix(got, want+"\n") {
			t.Errorf("%s gives\n%s\nwant\n%s", text, got, want)
		}
	}
}

// TestDamagedCode drops each token of each case in turn. Whatever comes of that, it is no panic.
func TestDamagedCode(t *testing.T) {
	var damaged []snippet
	var defs strings.Builder
	for _, s := range append(snippets(t, "testdata/integers.txt"), snippets(t, "testdata/nodes.txt")...) {
		for _, span := range piece.FindAllStringIndex(s.code, -1) {
			d := snippet{s.kind, s.code[:span[0]] + s.code[span[1]:]}
			defs.WriteString(d.def(fmt.Sprint("D", len(damaged))))
			damaged = append(damaged, d)
		}
	}
	tr, records, _ := translator(t, defs.String(), accessors)
	refused := 0
	for i, d := range damaged {
		subject := []cxx.Subject{{Name: "c", Bits: 32}, {Name: "c", Bits: 0}, {Name: "c", Bits: 128, Float: true}, {Name: "c", Bits: 1}}[i%4]
		if _, err := d.translate(tr, records.Def(fmt.Sprint("D", i)), subject); err != nil {
			refused++
		}
	}
	if refused < len(damaged)*3/4 {
		t.Errorf("only %d of %d damaged cases are refused", refused, len(damaged))
	}
}
