package dag_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/td/tablegen"
)

var update = flag.Bool("update", false, "rewrite testdata/toy.txt")

func machineIn(tb testing.TB, records *tablegen.Records, mode string) *machine.Target {
	tb.Helper()
	target, err := machine.New(records, &mapping.Mapping{HardwareMode: diag.Text{Value: mode}})
	if err != nil {
		tb.Fatal(err)
	}
	return target
}

func readIn(t *testing.T, records *tablegen.Records, mode string) *dag.Set {
	t.Helper()
	set, err := dag.Read(records, machineIn(t, records, mode))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// toy reads the toy target, with more records after it, in its 32-bit mode.
func toy(t *testing.T, more string) (*tablegen.Records, *dag.Set) {
	t.Helper()
	records, err := tablegen.Parse("test.td", "include \"Classes.td\"\ninclude \"Toy.td\"\n"+more, tablegen.Options{IncludeDirs: []string{"testdata"}})
	if err != nil {
		t.Fatal(err)
	}
	return records, readIn(t, records, "DefaultMode")
}

func TestToy(t *testing.T) {
	records, set := toy(t, "def nothing : PatFrags<(ops node:$a), []>; def : Pat<(i32 (nothing GPR:$a)), (COUNT $a)>;")
	var text strings.Builder
	for _, p := range set.Patterns {
		fmt.Fprintf(&text, "%s, line %d, %d of %d", p.Name, p.Position.Line, p.Alternative+1, p.Alternatives)
		for _, predicate := range p.Predicates {
			fmt.Fprintf(&text, ", if %s", predicate.Name())
		}
		for _, out := range p.Outputs {
			fmt.Fprintf(&text, ", sets %s%s", out.Name, out.Register.Name())
		}
		if p.Fault != nil {
			fmt.Fprintf(&text, ": %s\n", p.Fault)
			continue
		}
		fmt.Fprintf(&text, ", complexity %d\n  %s\n  %s\n", p.Complexity, p.Source, p.Result)
		for n := range p.Source.All() {
			for _, use := range n.Uses {
				if len(use.Operands) > 0 {
					fmt.Fprintf(&text, "  %s/%d of %v\n", use.Fragment.Record.Name(), use.Alternative, use.Operands)
				}
			}
		}
		for _, in := range p.Result.Inputs {
			if in.Default || len(in.Nodes) > 1 {
				fmt.Fprintf(&text, "  $%s is %v\n", in.Name, in.Nodes)
			}
		}
	}
	for _, name := range []string{"ADD", "ADDM", "STORE", "JUMP", "WAIT", "LOAD", "UNUSED", "PREFETCH"} {
		fmt.Fprintf(&text, "%s: %+v\n", name, set.Effects(records.Def(name)))
	}
	for _, name := range []string{"sum", "plain32", "asWords", "fresh", "twice", "nothing", "GPR"} {
		bodies, fault := set.Bodies(records.Def(name))
		fmt.Fprintf(&text, "%s: %v, fault %v\n", name, bodies, fault)
	}
	if *update {
		if err := os.WriteFile("testdata/toy.txt", []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if text.String() != llvmtest.Read(t, "testdata/toy.txt") {
		t.Errorf("the patterns are not those of testdata/toy.txt; -update rewrites it:\n%s", &text)
	}
}

func TestImplicit(t *testing.T) {
	_, set := toy(t, `let Defs = [R0, FLAGS] in def X : Op<(outs), (ins GPR:$a), [(set R0, (borrow R0, GPR:$a)), (implicit FLAGS)]>;`)
	p := set.Patterns[len(set.Patterns)-1]
	if got := fmt.Sprint(p.Source, p.Result); got != "(borrow:i32:i32 R0:i32, GPR:i32:$a) (X:i32 GPR:i32:$a)" {
		t.Errorf("trees: %s, fault %v", got, p.Fault)
	}
	if len(p.Outputs) != 1 || p.Outputs[0].Register.Name() != "R0" || len(p.Implicit) != 1 || p.Implicit[0].Name() != "FLAGS" {
		t.Errorf("outputs %v, implicit %v", p.Outputs, p.Implicit)
	}
}

func TestFaults(t *testing.T) {
	const fragment = "def f : PatFrag<(ops node:$a), "
	for _, c := range []struct {
		text string
		kind dag.FaultKind
		want string
	}{
		{"def : Pat<(plus FPR:$a, FPR:$b), (FADD $a, $b)>;", dag.Contradictory, "no type fits plus"},
		{"def : Pat<(i32 (narrow GPR:$a)), (COUNT $a)>;", dag.Contradictory, "no type fits"},
		{"def : Pat<(extend GPR:$a, i64), (COUNT $a)>;", dag.Contradictory, "no type fits"},
		{"def : Pat<(minus GPR:$a, 0x100000000), (COUNT $a)>;", dag.Contradictory, "4294967296 does not fit in i32"},
		{"def : Pat<(minus VR:$a, VR:$b), (CONVERT (CONVERT $a))>;", dag.Ambiguous, "minus may be v4i32 or v2i64 or v4f32"},
		{"def : Pat<(minus GPR:$a, 1), (COPY_TO_REGCLASS (IMPLICIT_DEF), GPR)>;", dag.Ambiguous, "nothing gives IMPLICIT_DEF a type"},
		{"def : Pat<(plus 1, GPR:$a), (COUNT $a)>;", dag.Unmatchable, "plus is commutative"},
		{"def : Pat<(plus GPR:$a), (COUNT $a)>;", dag.Malformed, "plus takes 2 operands, not 1"},
		{"def : Pat<(sum GPR:$a), (COUNT $a)>;", dag.Malformed, "sum takes 2 operands, not 1"},
		{"def : Pat<(narrow i64:$a), (COUNT $b)>;", dag.Malformed, "$b is in the result but not in the source"},
		{"def : Pat<(narrow i64:$a), (COUNT)>;", dag.Malformed, "COUNT is given nothing for its operand $a"},
		{"def : Pat<(narrow i64:$a), (LOAD 1)>;", dag.Malformed, "LOAD is given nothing for its operand $p"},
		{"def : Pat<(narrow i64:$a), (MOVE 1, 2)>;", dag.Malformed, "MOVE takes 1 operands, not 2"},
		{"def : Pat<(narrow i64:$a), (narrow $a)>;", dag.Malformed, "narrow cannot be in the result"},
		{"def : Pat<(COUNT GPR:$a), (COUNT $a)>;", dag.Malformed, "COUNT cannot be in the source"},
		{"def : Pat<(narrow i64:$a), (COUNT (WAIT))>;", dag.Malformed, "WAIT has no result"},
		{"def : Pat<(narrow i64:$a), (COUNT WAIT)>;", dag.Malformed, "WAIT cannot be a leaf"},
		{"def : Pat<(narrow i64:$a), (REG_SEQUENCE Pair, $a)>;", dag.Malformed, "REG_SEQUENCE takes a register class"},
		{"def : Pat<(narrow i64:$a), (null_frag $a)>;", dag.Malformed, "no alternatives"},
		{"def f : PatFrags<(ops), [(MOVE 1), (MOVE 2)]>; def : Pat<(narrow i64:$a), (f)>;", dag.Malformed, "several alternatives"},
		{"def : Pattern<(narrow i64:$a), [(MOVE 1), (MOVE 2)]>;", dag.Malformed, "it has 2 results"},
		{"def : Pat<(GPR i64:$a), (MOVE 1)>;", dag.Malformed, "GPR cannot be an operator"},
		{"def : Pat<(? i64:$a), (MOVE 1)>;", dag.Malformed, "? cannot be an operator"},
		{"def : Pat<?, (MOVE 1)>;", dag.Malformed, "is not a dag"},
		{`def : Pat<(narrow "a"), (MOVE 1)>;`, dag.Malformed, `"a" cannot be part of a pattern`},
		{"def : Pat<(narrow 1:$a), (MOVE 1)>;", dag.Malformed, "cannot have the name $a"},
		{"def : Pat<(minus GPR:$a, {1, ?}), (MOVE 1)>;", dag.Malformed, "are not all known"},
		{"def : Pat<(i32 1, 2), (MOVE 1)>;", dag.Malformed, "has 2 operands, not one"},
		{"def : Pat<(i32 (borrow GPR:$a, 1)), (MOVE 1)>;", dag.Malformed, "borrow has 2 results, but is cast to i32"},
		{"def : Pat<(extend GPR:$a, 1), (MOVE 1)>;", dag.Malformed, "extend takes a value type, not 1"},
		{"def n : Node<1, 0, [SDTCisInt<5>]>; def : Pat<(n), (MOVE 1)>;", dag.Malformed, "speaks of value 5"},
		{"def n : Node<1, 0, [SDTCisInt<-1>]>; def : Pat<(n), (MOVE 1)>;", dag.Malformed, "cannot be read"},
		{"def n : Node<1000000000, 0, []>; def : Pat<(n), (MOVE 1)>;", dag.Malformed, "the limit is 1024"},
		{fragment + "(f node:$a)>; def : Pat<(f GPR:$a), (COUNT $a)>;", dag.Malformed, "does a fragment use itself?"},
		{fragment + "(imm)>; def : Pat<(f GPR:$a), (MOVE 1)>;", dag.Malformed, "does not use its operand $a"},
		{fragment + `(i32 node:$a), "c">; def : Pat<(f GPR:$a), (COUNT $a)>;`, dag.Malformed, "puts a condition on its operand alone"},
		{"def f : PatFrag<(ops node), (imm)>; def : Pat<(f 1), (MOVE 1)>;", dag.Malformed, "must each have a name"},
		{fragment + "(minus node:$a, node:$a)>; def : Pat<" + strings.Repeat("(f ", 40) + "GPR:$a" + strings.Repeat(")", 40) + ", (COUNT $a)>;",
			dag.Malformed, "more than 200000 nodes"},
		{"def f : PatFrags<(ops), !listsplat((i32 imm), 70)>; def : Pat<(minus f, f), (MOVE 1)>;", dag.Malformed, "more than 4096 alternatives"},
		{"def X : Op<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, imm)]>;", dag.Malformed, "the operand $a is not in the pattern"},
		{"def X : Op<(outs GPR:$d), (ins), [(set GPR:$d, (narrow i64:$a))]>;", dag.Malformed, "$a is in the pattern but not in ins"},
		{"def X : Op<(outs GPR:$d), (ins), [(set GPR:$e, 1)]>;", dag.Malformed, "$e, which is not in outs"},
		{"def X : Op<(outs GPR:$d), (ins), [(set GPR:$d, GPR:$d, 1)]>;", dag.Malformed, "$d twice"},
		{"def X : Op<(outs GPR:$d), (ins), [(set GPR, 1)]>;", dag.Malformed, "neither a register nor named"},
		{"def X : Op<(outs GPR:$d), (ins), [(set imm:$d, 1)]>;", dag.Malformed, "which is not a register"},
		{"def X : Op<(outs GPR:$d), (ins), [(set)]>;", dag.Malformed, "set has no operands"},
		{"def X : Op<(outs), (ins), [(int_toy_wait), (implicit GPR)]>;", dag.Malformed, "implicit takes registers"},
	} {
		_, set := toy(t, c.text)
		p := set.Patterns[len(set.Patterns)-1]
		if p.Position.File != "test.td" || p.Fault == nil || p.Fault.Kind != c.kind || !strings.Contains(p.Fault.Message, c.want) || p.Source != nil {
			t.Errorf("%s\ngives %s with the fault %#v, want kind %d and %q", c.text, p.Name, p.Fault, c.kind, c.want)
		}
	}
}
