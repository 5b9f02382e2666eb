//go:build linux && amd64

package jit_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"testing"
	"time"

	"github.com/tblgen/tblgen/codegen/jit"
)

var stress = flag.Duration("stress", time.Second, "how long each stress test runs")

// harass runs each job over and over on several goroutines, beneath stacks of changing depth, while the runtime does all
// that stops goroutines or walks their stacks.
func harass(t *testing.T, jobs ...func(turn int64)) {
	t.Helper()
	if pprof.StartCPUProfile(io.Discard) == nil { // or a flag of go test has started it
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	end := time.Now().Add(*stress)
	var all sync.WaitGroup
	repeat := func(job func(turn int64)) {
		all.Go(func() {
			for turn := int64(0); turn < 3 || time.Now().Before(end) && !t.Failed(); turn++ {
				deep(int(turn*turn%11*400), func() { job(turn) })
				runtime.Gosched()
			}
		})
	}
	repeat(func(int64) { runtime.GC() })
	repeat(func(int64) { runtime.Stack(make([]byte, 1<<14), true); time.Sleep(20 * time.Millisecond) })
	for range 8 {
		for _, job := range jobs {
			repeat(job)
		}
	}
	all.Wait()
}

func TestStressCalls(t *testing.T) {
	var relayed unary
	relayed = function[unary](t, loadRelay(t, func(ctx context.Context, x int64) (r int64, err error) {
		if runtime.Gosched(); x > 0 { // the code goes on in another thread, and with a goroutine's stack that has moved
			deep(int(x)*300, func() { r, err = relayed(ctx, x-1) })
		}
		return r, err
	}), "f")
	p := load(t, jit.Options{}, loops+"define i64 @divide(i64 %x) { %r = sdiv i64 6, %x  ret i64 %r }")
	arrays, fibonacci, integers := function[loop](t, p, "arrays"), function[loop](t, p, "fibonacci"), function[loop](t, p, "integers")
	var directs []jit.Direct
	for _, ir := range eachFrame {
		directs = append(directs, must(load(t, jit.Options{Unchecked: true}, ir).Direct("f")))
	}
	check := func(name string, got int64, err error, want int64, fault error) {
		if got != want || !errors.Is(err, fault) {
			t.Errorf("%s gives %d, %v; want %d, %v", name, got, err, want, fault)
		}
	}
	harass(t, func(turn int64) {
		got, err := relayed(t.Context(), turn%6)
		check("relay", got, err, turn%6*(turn%6+1), nil)
	}, func(turn int64) {
		array := &[1024]int64{1023: turn << 9} // only the call keeps it alive
		got, err := arrays(t.Context(), array, 512<<10)
		check("arrays", got, err, 512*(turn<<9)+1024*(511*512/2), nil)
	}, func(turn int64) {
		got, err := fibonacci(t.Context(), nil, 24)
		check("fibonacci", got, err, 46368, nil)
		if expect(t, p, "divide", 0, 0, jit.ErrDivisionByZero); turn%8 == 0 {
			got, err = fibonacci(t.Context(), nil, -1)
			check("recursion", got, err, 0, jit.ErrStackOverflow)
		}
	}, func(int64) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		got, err := integers(ctx, nil, -1)
		check("endless loop", got, err, 0, context.DeadlineExceeded)
	}, func(turn int64) {
		for i := range int64(40000) {
			if got, _ := add(directs[i%3], turn, i); got.Value != turn+i {
				t.Errorf("%d + %d gives %d", turn, i, got.Value)
			}
		}
	})
}

func TestStressClose(t *testing.T) {
	c := newCompiler(t, jit.Options{Unchecked: true})
	harass(t, func(turn int64) {
		m, functions := readIR(t, eachFrame[turn%3])
		p := must(c.Compile(m, functions...))
		d, x := must(p.Direct("f")), int64(40)
		var all, running sync.WaitGroup
		running.Add(2)
		all.Go(func() {
			running.Done()
			for got, ok := add(d, x, 2); ok; got, ok = add(d, x, 2) {
				if got.Value != 42 {
					t.Errorf("a direct call gives %d", got)
				}
			}
		})
		all.Go(func() {
			running.Done()
			f, err := jit.Func[func(*int64, *int64) error](p, "f")
			for err == nil {
				got := sum{Value: 2}
				if err = f(&x, &got.Value); err == nil && got.Value != 42 {
					t.Errorf("a call gives %d", got)
				}
			}
			if !errors.Is(err, jit.ErrClosed) {
				t.Error(err)
			}
		})
		running.Wait()
		all.Go(func() { _ = p.Close() })
		if err := p.Close(); err != nil {
			t.Error(err)
		}
		all.Wait()
	})
}
