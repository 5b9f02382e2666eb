//go:build linux && amd64

package jit_test

import (
	"context"
	"testing"

	"github.com/tblgen/tblgen/codegen/jit"
)

const loops = `
define i64 @integers(ptr %p, i64 %n) {
entry: br label %l
l:
  %i = phi i64 [0, %entry], [%j, %l]
  %h = phi i64 [1, %entry], [%h3, %l]
  %h1 = xor i64 %h, %i
  %h2 = lshr i64 %i, 3
  %h3 = add i64 %h1, %h2
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %e
e: ret i64 %h3
}
define i64 @floats(ptr %p, i64 %n) {
entry:
  %k = sitofp i64 %n to double
  br label %l
l:
  %i = phi i64 [0, %entry], [%j, %l]
  %a = phi double [0.0, %entry], [%a1, %l]
  %b = phi double [1.0, %entry], [%b1, %l]
  %a1 = fadd double %a, %b
  %b1 = fadd double %b, %k
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %e
e:
  %r = bitcast double %a1 to i64
  ret i64 %r
}
define i64 @arrays(ptr %p, i64 %n) {
entry:
  %rows = lshr i64 %n, 10
  br label %outer
outer:
  %row = phi i64 [0, %entry], [%row1, %next]
  %t = phi i64 [0, %entry], [%s1, %next]
  br label %l
l:
  %i = phi i64 [0, %outer], [%j, %l]
  %s = phi i64 [%t, %outer], [%s1, %l]
  %q = getelementptr i64, ptr %p, i64 %i
  %v = load i64, ptr %q
  %w = xor i64 %v, %row
  %s1 = add i64 %s, %w
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, 1024
  br i1 %c, label %l, label %next
next:
  %row1 = add i64 %row, 1
  %d = icmp ult i64 %row1, %rows
  br i1 %d, label %outer, label %e
e: ret i64 %s1
}
define i64 @fibonacci(ptr %p, i64 %n) {
  %c = icmp ult i64 %n, 2
  br i1 %c, label %small, label %more
small: ret i64 %n
more:
  %n1 = sub i64 %n, 1
  %n2 = sub i64 %n, 2
  %a = call i64 @fibonacci(ptr %p, i64 %n1)
  %b = call i64 @fibonacci(ptr %p, i64 %n2)
  %r = add i64 %a, %b
  ret i64 %r
}
define i64 @nothing(ptr %p, i64 %n) { ret i64 %n }
`

type loop = func(context.Context, *[1024]int64, int64) (int64, error)

var loopSizes = []struct {
	name string
	n    int64
}{{"integers", 1 << 22}, {"floats", 1 << 22}, {"arrays", 1 << 22}, {"fibonacci", 28}}

// watched counts the visits to Go, at each of which the context is asked.
type watched struct {
	context.Context
	visits int
}

func (w *watched) Err() error { w.visits++; return nil }

func TestVisitsKeepRegisters(t *testing.T) {
	guarded, unchecked := load(t, jit.Options{}, loops), load(t, jit.Options{Unchecked: true}, loops)
	var array [1024]int64
	for i := range array {
		array[i] = int64(i * i)
	}
	for _, l := range loopSizes {
		ctx := &watched{Context: t.Context()}
		want := must(function[loop](t, unchecked, l.name)(t.Context(), &array, l.n))
		if got, err := function[loop](t, guarded, l.name)(ctx, &array, l.n); got != want || err != nil {
			t.Errorf("%s gives %d, %v; want %d", l.name, got, err, want)
		}
		if ctx.visits < 10 || ctx.visits > 200 { // each runs some tens of millions of instructions
			t.Errorf("%s came back to Go %d times", l.name, ctx.visits)
		}
	}
}

// BenchmarkGuards gives the time of guarded code, and the ratio of its best run to that of unchecked code.
func BenchmarkGuards(b *testing.B) {
	programs := []*jit.Program{load(b, jit.Options{}, loops), load(b, jit.Options{Unchecked: true}, loops)}
	for _, l := range loopSizes {
		b.Run(l.name, func(b *testing.B) {
			array, best := new([1024]int64), [2]float64{1e9, 1e9}
			functions := []loop{function[loop](b, programs[0], l.name), function[loop](b, programs[1], l.name)}
			for b.Loop() {
				for i, f := range functions {
					start := b.Elapsed()
					must(f(b.Context(), array, l.n))
					best[i] = min(best[i], (b.Elapsed() - start).Seconds())
				}
			}
			b.ReportMetric(best[0]*1e9, "ns/op")
			b.ReportMetric(best[0]/best[1], "x-unchecked")
		})
	}
}

func BenchmarkFunc(b *testing.B) {
	f := function[loop](b, load(b, jit.Options{}, loops), "nothing")
	for b.Loop() {
		must(f(b.Context(), nil, 1))
	}
}
