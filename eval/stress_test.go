package eval

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
)

var stressRounds = flag.Int("stress", 12, "how many programs TestStress closes under the goroutines that run them")

// generation has programs whose results differ from all others', so that code in the place of freed code would be noticed.
type generation struct {
	n      int
	number *Program[order, int]
	text   *Program[order, string]
	calls  atomic.Int64
}

func (g *generation) wantNumber(o *order) int { return o.Scores[1]*g.n + int(o.Customer.Level) }

func (g *generation) wantText(o *order) string {
	if o.Member {
		return o.Country
	}
	return fmt.Sprint("guest ", g.n)
}

// exercise runs at some depth of a goroutine's stack, with a record that lies there and so moves with it.
func (g *generation) exercise(orders []order, depth int) error {
	if depth > 0 {
		return g.exercise(orders, depth-1)
	}
	o := orders[g.calls.Load()%int64(len(orders))]
	number, err := g.number.Run(&o)
	if err != nil {
		return err
	}
	text, err := g.text.Run(&o)
	if err != nil {
		return err
	}
	numbers, texts := make([]int, len(orders)), make([]string, 100)
	if _, err := g.number.RunBatch(orders, numbers); err != nil {
		return err
	}
	if _, err := g.text.RunBatch(orders[:len(texts)], texts); err != nil {
		return err
	}
	runtime.Gosched()
	if number != g.wantNumber(&o) || text != g.wantText(&o) {
		return fmt.Errorf("generation %d gives %d and %q for %+v", g.n, number, text, o)
	}
	for i := range orders {
		if numbers[i] != g.wantNumber(&orders[i]) || i < len(texts) && texts[i] != g.wantText(&orders[i]) {
			return fmt.Errorf("generation %d is wrong about record %d of a batch", g.n, i)
		}
	}
	o.Scores = nil
	if _, err := g.number.Run(&o); !errors.Is(err, ErrIndex) {
		return fmt.Errorf("an empty slice gives %w", err)
	}
	return nil
}

// TestStress closes programs while many goroutines run them, under forced collections and the profiler's signals.
func TestStress(t *testing.T) {
	needJIT(t)
	if pprof.StartCPUProfile(io.Discard) == nil { // or else -cpuprofile has started it
		defer pprof.StopCPUProfile()
	}
	orders := someOrders(chunk + 50)
	var current atomic.Pointer[generation]
	next := func(n int) {
		current.Store(&generation{
			n:      n,
			number: compiled[order, int](t, fmt.Sprintf("Scores[1] * %d + Customer.Level", n)),
			text:   compiled[order, string](t, fmt.Sprintf(`Member ? Country : "guest %d"`, n)),
		})
	}
	next(0)

	var group sync.WaitGroup
	var stop atomic.Bool
	defer group.Wait()
	defer stop.Store(true)
	repeat := func(work func()) {
		group.Go(func() {
			for !stop.Load() {
				work()
			}
		})
	}
	repeat(runtime.GC)
	repeat(func() { // these are left to the collector, and never closed
		if _, err := Compile[order, bool](typical[1].source); err != nil {
			t.Error(err)
		}
		runtime.Gosched()
	})
	for i := range 16 {
		repeat(func() {
			g, done := current.Load(), make(chan error)
			go func() { done <- g.exercise(orders, i*15) }()
			if err := <-done; err == nil {
				g.calls.Add(1)
			} else if !errors.Is(err, ErrClosed) {
				t.Error(err)
				stop.Store(true)
			}
		})
	}
	for n := 1; n <= *stressRounds && !stop.Load(); n++ {
		g := current.Load()
		// Every fourth is closed at once, so that Close also meets the compiling of the loop.
		for n%4 != 0 && g.calls.Load() < 16 && !stop.Load() {
			runtime.Gosched()
		}
		var closers sync.WaitGroup
		for _, p := range []io.Closer{g.number, g.number, g.text} {
			closers.Go(func() {
				if err := p.Close(); err != nil {
					t.Error(err)
				}
			})
		}
		closers.Wait()
		next(n)
		if err := g.exercise(orders, 0); !errors.Is(err, ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}
