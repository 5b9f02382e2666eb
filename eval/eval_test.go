package eval

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/internal/native"
)

func needJIT(t testing.TB) {
	t.Helper()
	if !native.Supported {
		t.Skip(native.ErrUnsupported)
	}
}

func compiled[T, R any](t testing.TB, source string, options ...Option) *Program[T, R] {
	p, err := Compile[T, R](source, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func withoutJIT(s *settings) { s.noJIT = true }

// bothWays runs a test with machine code, and as on a platform that has none.
func bothWays(t *testing.T, test func(t *testing.T, way Option)) {
	t.Run("native", func(t *testing.T) { needJIT(t); test(t, nil) })
	t.Run("vm", func(t *testing.T) { test(t, withoutJIT) })
}

type (
	celsius float32
	label   string
	sample  struct {
		B      bool
		I8     int8
		U16    uint16
		I32    int32
		I      int
		U64    uint64
		F32    float32
		F      float64
		C      celsius
		S      string
		L      label
		List   []int
		Next   *sample
		Table  map[string]int
		Mixed  any
		Refuse func() (int, error)
	}
)

var (
	errRefused = errors.New("refused")
	aSample    = sample{
		B: true, I8: -8, U16: 65535, I32: math.MinInt32, I: 7, U64: math.MaxUint64, F32: 0.1, F: 2.5, C: -40, S: "héllo", L: "tag",
		List: []int{1, 2, 3}, Table: map[string]int{"k": 300, "minus": -1}, Mixed: "text", Refuse: func() (int, error) { return 0, errRefused },
	}
)

// gives checks a result singly and in a batch, which must write nothing past its end.
func gives[R comparable](t *testing.T, way Option, source string, want R) {
	t.Helper()
	p := compiled[sample, R](t, source, way)
	if got, err := p.Run(&aSample); got != want || err != nil {
		t.Errorf("%s gives %#v, %v; want %#v", source, got, err, want)
	}
	var zero R
	results := make([]R, 4)
	if n, err := p.RunBatch([]sample{aSample, aSample, aSample}, results); n != 3 || err != nil || !slices.Equal(results, []R{want, want, want, zero}) {
		t.Errorf("%s in a batch gives %v, %d, %v; want %#v", source, results, n, err, want)
	}
}

func TestResults(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		gives(t, way, "B && I > 6", true)
		gives(t, way, "!B", false)
		gives(t, way, "I8", int8(-8))
		gives(t, way, "I8", int16(-8))
		gives(t, way, "I8", float32(-8))
		gives(t, way, "U16", uint16(65535))
		gives(t, way, "U16", int32(65535))
		gives(t, way, "I32", int64(math.MinInt32))
		gives(t, way, "I * I8", -56)
		gives(t, way, "I * I8", -56.0)
		gives(t, way, "U64", uint64(math.MaxUint64))
		gives(t, way, "U64", float64(1<<64))
		gives(t, way, "F32", float32(0.1))
		gives(t, way, "F32", float64(float32(0.1)))
		gives(t, way, "F32", celsius(0.1))
		gives(t, way, "B ? I : F", 7.0)
		gives(t, way, "divFloor(-I, 2)", -4)
		gives(t, way, "S", "héllo")
		gives(t, way, "L", "tag")
		gives(t, way, `B ? "yes" : S`, label("yes"))
		for source, want := range map[string]any{
			"B": true, "I8": int8(-8), "U16": uint16(65535), "I + 1": 8, "I / 2": 3.5, "C": celsius(-40), "L": label("tag"), "S": "héllo",
			"B ? I8 : F": int8(-8), "!B ? I8 : F": 2.5, "B ? F32 : I": float32(0.1), "B ? U64 : F": uint64(math.MaxUint64), "max(F, 3)": 3,
		} {
			gives(t, way, source, want)
			if got, err := Eval(source, &aSample, way); got != want || err != nil {
				t.Errorf("Eval of %s gives %#v, %v; want %#v", source, got, err, want)
			}
		}
		if p := compiled[sample, int](t, "I", way, Fallback()); p.Native() != (way == nil) {
			t.Errorf("Native is %t", p.Native())
		}
	})
}

func TestFallback(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		fallback := func(s *settings) { *s = settingsOf([]Option{way, Fallback()}) }
		gives(t, fallback, `S matches "^h" && all(List, # > 0)`, true)
		gives(t, fallback, "upper(S)", label("HÉLLO"))
		gives(t, fallback, "Table.k", int16(300))
		gives(t, fallback, "divFloor(sum(List), 4)", 1.0)
		gives[any](t, fallback, "Mixed", "text")
		p := compiled[sample, any](t, "List", fallback)
		if got, err := p.Run(&aSample); p.Native() || err != nil || !reflect.DeepEqual(got, aSample.List) {
			t.Errorf("List gives %v, %v, and Native is %t", got, err, p.Native())
		}
		expect(t, failureOf[int8]("Table.k", fallback), ErrResultType, "1:1", "the int 300")
		expect(t, failureOf[uint64]("Table.minus", fallback), ErrResultType, "1:1", "the int -1")
		expect(t, failureOf[int]("Mixed", fallback), ErrResultType, "1:1", "string")
		expect(t, failureOf[bool]("B ? nil : Mixed", fallback), ErrResultType, "1:1", "nil")
		expect(t, failureOf[int]("1 + Refuse()", fallback), errRefused, "1:5", "refused")
		expect(t, refusalOf[bool]("upper(S)", fallback), ErrResultType, "1:1", "string")
		expect(t, refusalOf[bool](`S matches "a" && Nothing`, fallback), ErrInvalid, "1:18", "Nothing")
		expect(t, refusalOf[int]("sum(List)", fallback, TrackOverflow()), ErrUnsupported, "1:1", "cannot track overflow")
	})
}

func refusalOf[R any](source string, options ...Option) error {
	_, err := Compile[sample, R](source, options...)
	return err
}

// failureOf returns the error of running source, which must compile.
func failureOf[R any](source string, options ...Option) error {
	p, err := Compile[sample, R](source, options...)
	if err != nil {
		return errors.New("it does not compile: " + err.Error())
	}
	_, err = p.Run(&aSample)
	return errors.Join(err, p.Close())
}

func expect(t *testing.T, err, kind error, place, message string) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || !errors.Is(err, kind) || fmt.Sprintf("%d:%d", e.Line, e.Column) != place || !strings.Contains(e.Message, message) {
		t.Errorf("the error is\n%v\nwant %q at %s with %q", err, kind, place, message)
	}
}

func TestRefusals(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		expect(t, refusalOf[bool]("B &&\n  Lisst[0] > 1", way), ErrInvalid, "2:3", `"List"`)
		expect(t, refusalOf[bool]("B &&\n  Lisst[0] > 1", way, Fallback()), ErrInvalid, "2:3", `"List"`)
		expect(t, refusalOf[bool]("", way), ErrInvalid, "1:1", "")
		expect(t, refusalOf[bool](`"é" == S && S matches "a"`, way), ErrUnsupported, "1:15", "")
		expect(t, refusalOf[any]("List", way), ErrUnsupported, "1:1", "")
		for _, err := range []error{
			refusalOf[bool]("I", way), refusalOf[int]("B", way), refusalOf[int]("F", way), refusalOf[int32]("I32 + 1", way), refusalOf[uint64]("I8", way),
			refusalOf[int64]("U64", way), refusalOf[int16]("U16", way), refusalOf[float32]("F", way), refusalOf[float32]("I32", way), refusalOf[string]("I", way),
		} {
			expect(t, err, ErrResultType, "1:1", "does not fit")
		}
		expect(t, refusalOf[[]int]("List", way), ErrResultType, "0:0", "[]int")
		expect(t, refusalOf[error]("I", way), ErrResultType, "0:0", "error")
		_, err := Compile[*sample, int]("I", way)
		expect(t, err, ErrInvalid, "0:0", "must be a struct")
	})
	expect(t, refusalOf[int]("I + 1", withoutJIT, TrackOverflow()), ErrUnsupported, "0:0", "cannot track overflow")
}

func TestLimits(t *testing.T) {
	chains := strings.Repeat("(1 < ", 60) + "I" + strings.Repeat(" < 3)", 60)
	for _, source := range []string{chains, strings.Repeat("(", 1<<22), strings.Repeat("(", maxSource), strings.Repeat("-", maxSource-1) + "1"} {
		for _, option := range []Option{nil, Fallback()} {
			if err := refusalOf[any](source, option); !errors.Is(err, ErrInvalid) {
				t.Errorf("%.20s… gives %.200v", source, err)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		expect(t, failureOf[int]("1 +\n I % (I - 7)", way), ErrDivisionByZero, "2:4", "by zero")
		expect(t, failureOf[bool](`S == "é" || List[I] > 0`, way), ErrIndex, "1:17", "7")
		expect(t, failureOf[string]("Next.S", way), ErrNilPointer, map[bool]string{true: "1:6", false: "1:1"}[way == nil], "") // the VM blames the whole path
		expect(t, failureOf[any]("bitshl(1, I8)", way), ErrNegativeShift, "1:1", "-8")
		expect(t, failureOf[any]("B ? divExact(I, 2) : F", way), ErrInexactDivision, "1:5", "")
		expect(t, failureOf[float64]("remNonNeg(-I, 2)", way), ErrNegativeDividend, "1:1", "")
		_, err := compiled[sample, int](t, "1", way).Run(nil)
		expect(t, err, ErrNilPointer, "0:0", "record")
		for _, record := range []any{nil, (*sample)(nil)} {
			_, err = Eval("1", record, way)
			expect(t, err, ErrNilPointer, "0:0", "record")
		}
	})
}

func TestOverflow(t *testing.T) {
	needJIT(t)
	const source = "I32 * I32 * 2"
	gives(t, nil, source, math.MinInt64)
	gives(t, TrackOverflow(), "I32 * I32", 1<<62)
	gives[any](t, TrackOverflow(), "U64", uint64(math.MaxUint64))
	expect(t, failureOf[bool]("U64 > 0", TrackOverflow()), ErrOverflow, "1:5", "overflow")
	gives[any](t, TrackOverflow(), "B ? I8 : U64", int8(-8))
	expect(t, failureOf[int](source, TrackOverflow()), ErrOverflow, "1:11", "overflow")
	_, err := compiled[sample, int](t, source, TrackOverflow()).RunBatch([]sample{{}, aSample}, make([]int, 2))
	expect(t, err, ErrOverflow, "1:11", "overflow")
}

func TestClose(t *testing.T) {
	bothWays(t, func(t *testing.T, way Option) {
		closes[int](t, "I", way)
		closes[string](t, "S", way)
		closes[any](t, "B ? I : F", way)
	})
	var none Program[sample, int]
	_, err := none.Run(&aSample)
	expect(t, err, ErrInvalid, "0:0", "not been compiled")
	if err := errors.Join(none.Close(), (*Program[sample, int])(nil).Close()); err != nil || none.Native() {
		t.Errorf("a program that was never compiled: %v", err)
	}
}

func closes[R any](t *testing.T, source string, way Option) {
	p := compiled[sample, R](t, source, way)
	if err := errors.Join(p.Close(), p.Close()); err != nil {
		t.Error(err)
	}
	_, err := p.Run(&aSample)
	expect(t, err, ErrClosed, "0:0", "closed")
	_, err = p.RunBatch([]sample{aSample}, make([]R, 1))
	expect(t, err, ErrClosed, "0:0", "closed")
}

func TestNoAllocation(t *testing.T) {
	needJIT(t)
	number, text, boxed := compiled[sample, float64](t, "I * F"), compiled[sample, string](t, `B ? S : "no"`), compiled[sample, any](t, "I > 1")
	if n := testing.AllocsPerRun(100, func() {
		records := [2]sample{{I: 2, F: 3}}
		var numbers [2]float64
		var texts [2]string
		x, _ := number.Run(&records[0])
		s, _ := text.Run(&records[0])
		b, _ := boxed.Run(&records[0])
		_, _ = number.RunBatch(records[:], numbers[:])
		_, _ = text.RunBatch(records[:], texts[:])
		if x != 6 || s != "no" || b != true || numbers[0] != 6 || texts[1] != "no" {
			t.Fatal("a result is wrong")
		}
	}); n != 0 {
		t.Errorf("the calls allocate %v times", n)
	}
}

func TestPerfMap(t *testing.T) {
	needJIT(t)
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	t.Cleanup(func() { _ = os.Remove(path) })
	gives(t, PerfMap(), "I +\n\t41", 48)
	if text, err := os.ReadFile(path); !strings.Contains(string(text), " eval: I + 41\n") || !strings.Contains(string(text), " batch: I + 41\n") {
		t.Errorf("the map is\n%s\n%v", text, err)
	}
}
