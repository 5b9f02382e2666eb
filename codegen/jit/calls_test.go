//go:build linux && amd64

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"github.com/tblgen/tblgen/codegen/jit"
)

// roundTrip passes more values than there are registers from Go to code, and from there backwards to an import. One of
// them comes back through both.
func roundTrip[T comparable](t *testing.T, typ string, value func(i int) T) {
	t.Helper()
	var list, backwards []string
	for i := range 10 {
		list, backwards = append(list, fmt.Sprintf("%s %%a%d", typ, i)), append(backwards, fmt.Sprintf("%s %%a%d", typ, 9-i))
	}
	result := typ
	if base, extension, ok := strings.Cut(typ, " "); ok && typ[0] == 'i' {
		typ, result = base, extension+" "+base
	}
	ir := fmt.Sprintf("declare %[1]s @g(%[2]s)\ndefine %[1]s @f(%[2]s) {\n%%r = call %[1]s @g(%[3]s)\nret %[4]s %%r\n}",
		result, strings.Join(list, ", "), strings.Join(backwards, ", "), typ)
	for _, cpu := range []string{"", "x86-64"} {
		var v, seen [10]T
		for i := range v {
			v[i] = value(i)
		}
		p := load(t, jit.Options{CPU: cpu, Imports: imports{"g": jit.NewImport(func(a, b, c, d, e, f, g, h, i, j T) T {
			seen = [10]T{j, i, h, g, f, e, d, c, b, a}
			return c
		})}}, ir)
		got, err := function[func(T, T, T, T, T, T, T, T, T, T) (T, error)](t, p, "f")(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9])
		if got != v[7] || seen != v || err != nil {
			t.Errorf("%s, CPU %q: sent %v, the import saw %v, and %v, %v came back", typ, cpu, v, seen, got, err)
		}
	}
}

func number[T ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int | ~uintptr](i int) T {
	return T(uint64(i+1) * 0x9E3779B97F4A7C15)
}

func TestTypes(t *testing.T) {
	type named int16
	var cells [10]int
	roundTrip(t, "i1 zeroext", func(i int) bool { return i%3 == 1 })
	roundTrip(t, "i8 signext", number[int8])
	roundTrip(t, "i8 zeroext", number[uint8])
	roundTrip(t, "i16", number[named])
	roundTrip(t, "i16 zeroext", number[uint16])
	roundTrip(t, "i32", number[int32])
	roundTrip(t, "i32", number[uint32])
	roundTrip(t, "i64", number[int])
	roundTrip(t, "i64", number[uintptr])
	roundTrip(t, "i128", func(i int) jit.Int128 { return jit.Int128{Low: number[uint64](i), High: number[uint64](i + 20)} })
	roundTrip(t, "float", func(i int) float32 { return float32(i) / 3 })
	roundTrip(t, "double", func(i int) float64 { return float64(i) / 3 })
	roundTrip(t, "ptr", func(i int) *int { return &cells[i] })
	roundTrip(t, "ptr", func(i int) unsafe.Pointer { return unsafe.Pointer(&cells[i]) })
	roundTrip(t, "<2 x i8>", func(i int) [2]int8 { return [2]int8{int8(i), int8(-i)} })
	roundTrip(t, "<3 x i32>", func(i int) [3]int32 { return [3]int32{int32(i), 1, number[int32](i)} })
	roundTrip(t, "<16 x i8>", func(i int) [16]byte { return [16]byte{0: byte(i), 15: number[byte](i)} })
	roundTrip(t, "<2 x float>", func(i int) [2]float32 { return [2]float32{float32(i), -0.5} })
	roundTrip(t, "<4 x double>", func(i int) [4]float64 { return [4]float64{float64(i), 1, 2, float64(-i)} })
	roundTrip(t, "<8 x i64>", func(i int) [8]int64 { return [8]int64{0: int64(i), 3: 3, 7: number[int64](i)} })
}

func TestMixedValues(t *testing.T) {
	p := load(t, jit.Options{Imports: imports{"split": jit.NewImport(func(x float64) (int64, float64) { return int64(x), x - math.Trunc(x) })}}, `
declare {i64, double} @split(double)
define {i64, double} @f(i8 signext %a, float %b, i1 zeroext %c, double %d, ptr %p) {
  %x = sitofp i8 %a to double
  %y = fpext float %b to double
  %z = select i1 %c, double %d, double 0.0
  %s = fadd double %x, %y
  %t = fadd double %s, %z
  store double %t, ptr %p
  %r = call {i64, double} @split(double %t)
  ret {i64, double} %r
}`)
	var sum float64
	whole, part, err := function[func(int8, float32, bool, float64, *float64) (int64, float64, error)](t, p, "f")(-3, 0.25, true, 10.5, &sum)
	if whole != 7 || part != 0.75 || sum != 7.75 || err != nil {
		t.Errorf("got %v, %v, %v and stored %v", whole, part, err, sum)
	}
	if err := function[func(int8, float32, bool, float64, *float64) error](t, p, "f")(1, 1, false, 9, &sum); sum != 2 || err != nil {
		t.Errorf("without results, got %v and stored %v", err, sum)
	}
}

// relay keeps values in registers and on the stack while @g runs.
const relay = `
declare i64 @g(i64)
define i64 @f(i64 %x) {
  %a = alloca i64
  store volatile i64 %x, ptr %a
  %r = call i64 @g(i64 %x)
  %y = load volatile i64, ptr %a
  %s = add i64 %r, %y
  %t = add i64 %s, %x
  ret i64 %t
}`

func loadRelay[F any](tb testing.TB, g F) *jit.Program {
	tb.Helper()
	return load(tb, jit.Options{Imports: imports{"g": jit.NewImport(g)}}, relay)
}

func TestImportsThatBlock(t *testing.T) {
	const callers = 300
	var arrived, all sync.WaitGroup
	arrived.Add(callers)
	p := loadRelay(t, func(x int64) int64 { arrived.Done(); arrived.Wait(); return x })
	for i := range int64(callers) {
		all.Go(func() { expect(t, p, "f", i, 3*i, nil) })
	}
	all.Wait()
}

func TestImportsThatDoNotReturn(t *testing.T) {
	failure := errors.New("failure")
	p := loadRelay(t, func(x int64) (int64, error) {
		switch x {
		case 1:
			return 5, failure
		case 2:
			panic(failure)
		case 3:
			runtime.Goexit()
		}
		return x, nil
	})
	expect(t, p, "f", 1, 0, failure)
	var all sync.WaitGroup
	for x, want := range map[int64]error{2: failure, 3: nil} {
		all.Go(func() {
			defer func() {
				if got, _ := recover().(error); !errors.Is(got, want) {
					t.Errorf("recovered %v; want %v", got, want)
				}
			}()
			_, err := function[unary](t, p, "f")(t.Context(), x)
			t.Errorf("the call of %d returned %v", x, err)
		})
	}
	all.Wait()
	expect(t, p, "f", 4, 12, nil)
}

func TestImportsThatReenter(t *testing.T) {
	var f unary
	p := loadRelay(t, func(ctx context.Context, x int64) (int64, error) {
		if x == 0 {
			return 0, nil
		}
		return f(ctx, x-1)
	})
	f = function[unary](t, p, "f")
	expect(t, p, "f", 500, 500*501, nil)
	expect(t, p, "f", -1, 0, jit.ErrStackOverflow)
	expect(t, p, "f", 2, 6, nil)
}

func TestImportThatCloses(t *testing.T) {
	var p *jit.Program
	p = loadRelay(t, func(int64) (int64, error) { return 0, p.Close() })
	expect(t, p, "f", 1, 0, jit.ErrClosed)
}

func TestPointersStayAlive(t *testing.T) {
	type cell [8]int64
	var argument, made weak.Pointer[cell]
	p := load(t, jit.Options{Imports: imports{
		"make": jit.NewImport(func() *cell { c := &cell{5}; made = weak.Make(c); return c }),
		"collect": jit.NewImport(func() {
			if runtime.GC(); argument.Value() == nil || made.Value() == nil {
				t.Error("what the code points to was collected")
			}
		}),
		"take": jit.NewImport(func(*int64) {}),
	}}, `
declare ptr @make()
declare void @collect()
declare void @take(ptr)
define ptr @f(ptr %p) { %q = call ptr @make()  call void @collect()  ret ptr %q }
define ptr @field(ptr %p) { %q = getelementptr i8, ptr %p, i64 8  ret ptr %q }
define i64 @pass(i64 %x) { %p = inttoptr i64 %x to ptr  call void @take(ptr %p)  ret i64 1 }`)
	c := new(cell)
	argument = weak.Make(c)
	if got, err := function[func(*cell) (*cell, error)](t, p, "f")(c); err != nil || got[0] != 5 {
		t.Errorf("got %v, %v", got, err)
	}
	if runtime.GC(); made.Value() != nil {
		t.Error("the result of an import outlived its call")
	}
	if _, err := function[func(*cell) (*int64, error)](t, p, "field")(nil); !errors.Is(err, jit.ErrNilPointer) {
		t.Errorf("the address of a field of nil gives %v", err)
	}
	expect(t, p, "pass", 0, 1, nil)
	expect(t, p, "pass", 8, 0, jit.ErrNilPointer)
}
