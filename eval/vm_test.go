package eval_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	vm "github.com/expr-lang/expr"

	"github.com/tblgen/tblgen/eval"
	"github.com/tblgen/tblgen/frontend/expr"
)

var (
	vmCount = flag.Int("expressions", 1500, "how many random expressions TestAgainstVM compiles and compares")
	vmSeed  = flag.Uint64("expressions.seed", 1, "their seed")
)

// failures gives each kind of fault, with the ways in which the VM words it. The VM has no one error for nil.
var failures = []struct {
	ours  error
	words []string
}{
	{eval.ErrDivisionByZero, []string{"integer divide by zero"}},
	{eval.ErrNegativeShift, []string{"negative shift count"}},
	{eval.ErrIndex, []string{"index out of range: "}},
	{eval.ErrInexactDivision, []string{"an exact division leaves a remainder"}},
	{eval.ErrNegativeDividend, []string{"negative dividend"}},
	{eval.ErrNilPointer, []string{"<nil>", "is nil, not bool", "cannot get ", "cannot fetch ", "on zero Value",
		"index out of range ["}}, // the last is its own slip, as it words the error for an embedded pointer
}

// outcome describes a value with its type, or the kind of an error. It tells the zeros apart, and not the NaNs.
func outcome(value any, err error, ofVM bool) string {
	if err == nil {
		return fmt.Sprintf("%T %#v", value, value)
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	for _, f := range failures {
		for _, words := range f.words {
			if ofVM && strings.Contains(message, words) || !ofVM && errors.Is(err, f.ours) {
				return "fault: " + f.ours.Error()
			}
		}
	}
	return fmt.Sprintf("unknown error (of the VM: %t): %v", ofVM, err)
}

func closeOrFail(t *testing.T, p io.Closer) {
	if err := p.Close(); err != nil {
		t.Error(err)
	}
}

type vmTally struct{ compared, rejected, refused, runs, faults int }

// compare runs source both ways on each record.
func (n *vmTally) compare(t *testing.T, source string, records []rich) {
	t.Helper()
	oracle, rejection := vm.Compile(source, append(expr.Functions(), vm.Env(rich{}), vm.Optimize(false))...)
	p, err := eval.Compile[rich, any](source)
	if err != nil {
		_, parseErr := expr.Parse(source, reflect.TypeFor[rich]())
		if e, ok := errors.AsType[*eval.Error](err); !ok || e.Column < 1 || parseErr == nil {
			t.Errorf("%s\nis not refused as source, with a column: %v", source, err)
		}
		if rejection != nil {
			n.rejected++
		} else {
			n.refused++
		}
		return
	}
	defer closeOrFail(t, p)
	if rejection != nil || !p.Native() {
		t.Errorf("%s\nis accepted; native: %t; expr says: %v", source, p.Native(), rejection)
		return
	}
	n.compared++
	for i := range records {
		want, wantErr := vm.Run(oracle, records[i])
		got, err := p.Run(&records[i])
		if got, want := outcome(got, err, false), outcome(want, wantErr, true); got != want {
			t.Errorf("%s\ngives %s\nthe VM gives %s\nfor %+v", source, got, want, records[i])
			return
		}
		if n.runs++; err != nil {
			n.faults++
		}
	}
}

func edgeRecords(t *testing.T, r *rand.Rand, n int) []rich {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the JIT needs linux/amd64; here the VM would be compared with itself")
	}
	records := make([]rich, n)
	for i := 1; i < n; i++ { // the first is all zero and nil
		fillWithEdges(r, reflect.ValueOf(&records[i]).Elem(), 0)
	}
	return records
}

func TestAgainstVM(t *testing.T) {
	r := rand.New(rand.NewPCG(*vmSeed, 0))
	var n vmTally
	var records []rich
	for i := 0; n.compared < *vmCount && !t.Failed(); i++ {
		if i%50 == 0 {
			records = edgeRecords(t, r, 16)
		}
		n.compare(t, randomSource(r, oneOf[byte](r, 'i', 'i', 'n', 'n', 'n', 'b', 'b', 'b', 'b', 's'), 1+r.IntN(4)), records)
	}
	t.Logf("%d expressions compared in %d runs, of which %d faulted; %d more were rejected by expr too, and %d refused here alone",
		n.compared, n.runs, n.faults, n.rejected, n.refused)
	if !t.Failed() && (n.refused > n.compared/10 || n.faults > n.runs/2) {
		t.Error("too much is refused, or faults, for the comparison to mean much")
	}
}

// TestCornersAgainstVM has what must not be refused, and orders of faults that chance would seldom try.
func TestCornersAgainstVM(t *testing.T) {
	records := edgeRecords(t, rand.New(rand.NewPCG(2, 0)), 200)
	for _, source := range strings.Split(`max(F, 0)
		B ? 1 : 2.5
		max(F, 0) * I + min(U64, I8)
		-(B ? U8 : C ? I8 : F32)
		abs(B ? I8 : F32)
		(B ? U64 : I) / 2
		max(F, G, F32) == min(F, G, F32)
		1 / abs(F)
		Rank
		Label
		Toggle
		-U8
		U64 < 1
		U64 < 1.0
		len(S) + len(Label)
		Ints[-1] + Grid[-2][I]
		PI + I % J
		Ints[I] > I % J
		Ints[I] >= bitshl(1, J)
		PRow[I % J]
		max(PI, Ints[0], I % J)
		Ints[9] in []
		Ints[9] == nil
		(Ints[0] > 0) && false
		len(Grid[I])
		let x = I % J; 1
		let g = Grid; let row = g[I]; row[0]
		PI == 1 || PS == "a" || PF in [nil, 0.5] || PU8 in 0..3
		F in 0..2
		I in 3..1
		$env["two words"] + $env.tag + $env["Link"].N
		9223372036854775807 + 1 + bitshl(3, 63)
		(B ? U64 : F) in -7..65
		I not in [1, 2.0, "a"]
		0 <= I < J <= 1000
		In["N"] /* a & b */ + Far
		S == "a\"&" || S == `+"`<<`", "\n") {
		var n vmTally
		if n.compare(t, strings.TrimSpace(source), records); n.rejected+n.refused > 0 {
			_, err := eval.Compile[rich, any](source)
			t.Error(err)
		}
	}
}

// TestConvertedAgainstVM asks for a float64, where the VM's type varies.
func TestConvertedAgainstVM(t *testing.T) {
	records := edgeRecords(t, rand.New(rand.NewPCG(3, 0)), 200)
	for _, source := range []string{"max(F, 0)", "B ? U64 : I", "min(U, I8, F32)", "-max(U8, I64)"} {
		p, err := eval.Compile[rich, float64](source)
		if err != nil {
			t.Fatal(err)
		}
		oracle, err := vm.Compile(source, vm.Env(rich{}), vm.Optimize(false), vm.AsFloat64())
		if err != nil {
			t.Fatal(err)
		}
		for i := range records {
			want, wantErr := vm.Run(oracle, records[i])
			got, err := p.Run(&records[i])
			if got, want := outcome(got, err, false), outcome(want, wantErr, true); got != want {
				t.Fatalf("%s gives %s, and the VM %s, for %+v", source, got, want, records[i])
			}
		}
		closeOrFail(t, p)
	}
}

// TestConstantsOverflow checks that folding hides no overflow from TrackOverflow, and invents none.
func TestConstantsOverflow(t *testing.T) {
	record := &edgeRecords(t, nil, 1)[0]
	for source, want := range map[string]error{
		"MAX + 1": eval.ErrOverflow, "MIN - 1": eval.ErrOverflow, "0 - MIN": eval.ErrOverflow, "-1 * MIN": eval.ErrOverflow,
		"MIN * -1": eval.ErrOverflow, "-MIN": eval.ErrOverflow, "abs(MIN)": eval.ErrOverflow, "bitshl(1, 63)": eval.ErrOverflow,
		"bitshl(-1, 64)": eval.ErrOverflow, "len(Grid) * MAX > 0": eval.ErrOverflow, "min(MAX, MAX) + 1": eval.ErrOverflow,
		"MAX + MIN": nil, "-1 - MIN": nil, "bitshl(-1, 63)": nil, "bitshl(0, 64)": nil, "MAX * -1": nil, "B ? MAX + 1 : 2.5": nil,
	} {
		source = strings.NewReplacer("MAX", "9223372036854775807", "MIN", "(-9223372036854775807 - 1)").Replace(source)
		p, err := eval.Compile[rich, any](source, eval.TrackOverflow())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := p.Run(record); !errors.Is(err, want) {
			t.Errorf("%s gives %v, not %v", source, err, want)
		}
		closeOrFail(t, p)
	}
}
