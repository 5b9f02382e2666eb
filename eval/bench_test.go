package eval

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
)

type order struct {
	Price, Discount float64
	Count, Age      int
	Flags           uint32
	Member          bool
	Country         string
	Scores          []int
	Customer        *customer
}

type customer struct {
	Name  string
	Level int8
}

func someOrders(n int) []order {
	r := rand.New(rand.NewPCG(1, 2))
	orders := make([]order, n)
	for i := range orders {
		orders[i] = order{
			Price: 100 * r.Float64(), Discount: r.Float64() / 2, Count: r.IntN(10), Age: r.IntN(90), Flags: r.Uint32(), Member: r.IntN(2) == 0,
			Country: []string{"DE", "FR", "US", "GB", "JP"}[r.IntN(5)], Scores: []int{r.IntN(100), r.IntN(100), r.IntN(100)},
			Customer: &customer{"someone", int8(r.IntN(5))},
		}
	}
	return orders
}

// typical has expressions beside the loops that one would write for them in Go.
var typical = []struct {
	name, source string
	inGo         func([]order, []bool)
}{
	{"product", `Price * Count > 100`, func(orders []order, out []bool) {
		for i := range orders {
			o := &orders[i]
			out[i] = o.Price*float64(o.Count) > 100
		}
	}},
	{"rule", `(Age >= 18 && Age < 65 || Member) && Price * (1 - Discount) > 20 && Count != 0`, func(orders []order, out []bool) {
		for i := range orders {
			o := &orders[i]
			out[i] = (o.Age >= 18 && o.Age < 65 || o.Member) && o.Price*(1-o.Discount) > 20 && o.Count != 0
		}
	}},
	{"strings", `Country in ["DE", "FR", "GB"] && Count > 2`, func(orders []order, out []bool) {
		for i := range orders {
			o := &orders[i]
			out[i] = (o.Country == "DE" || o.Country == "FR" || o.Country == "GB") && o.Count > 2
		}
	}},
	{"access", `Customer.Level > 1 && Scores[0] + Scores[2] > 90`, func(orders []order, out []bool) {
		for i := range orders {
			o := &orders[i]
			out[i] = o.Customer.Level > 1 && o.Scores[0]+o.Scores[2] > 90
		}
	}},
	{"integers", `max(Age, Count * 10) % 7 == 3 || abs(Age - 40) < 5`, func(orders []order, out []bool) {
		for i := range orders {
			o := &orders[i]
			out[i] = max(o.Age, o.Count*10)%7 == 3 || max(o.Age-40, 40-o.Age) < 5
		}
	}},
}

// beside times two pieces of work in turns, so that both meet the same machine, and returns the median nanoseconds of each.
func beside(b *testing.B, ours, peer func()) (oursNs, peerNs float64) {
	var times [2][]time.Duration
	for b.Loop() {
		for i, work := range []func(){ours, peer} {
			start := time.Now()
			work()
			times[i] = append(times[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	median := func(list []time.Duration) float64 { slices.Sort(list); return float64(list[len(list)/2]) }
	return median(times[0]), median(times[1])
}

func eachTypical(b *testing.B, run func(b *testing.B, p *Program[order, bool], source string, inGo func([]order, []bool))) {
	needJIT(b)
	for _, c := range typical {
		b.Run(c.name, func(b *testing.B) { run(b, compiled[order, bool](b, c.source), c.source, c.inGo) })
	}
}

// envs are the forms in which the VM can take a record. Making them is not timed.
var envs = []struct {
	name string
	of   func(*order) any
}{
	{"pointer", func(o *order) any { return o }},
	{"struct", func(o *order) any { return *o }},
	{"map", func(o *order) any {
		m := map[string]any{}
		for field, value := range reflect.ValueOf(*o).Fields() {
			m[field.Name] = value.Interface()
		}
		return m
	}},
}

// BenchmarkRun gives the VM its best: its optimizer, one VM for all calls, and each form of record.
func BenchmarkRun(b *testing.B) {
	eachTypical(b, func(b *testing.B, p *Program[order, bool], source string, _ func([]order, []bool)) {
		for _, env := range envs {
			b.Run(env.name, func(b *testing.B) { runBesideVM(b, p, source, env.of) })
		}
	})
}

func runBesideVM(b *testing.B, p *Program[order, bool], source string, envOf func(*order) any) {
	const n = 256
	orders, out, records := someOrders(n), make([]bool, n), make([]any, n)
	for i := range orders {
		records[i] = envOf(&orders[i])
	}
	peer, err := expr.Compile(source, expr.Env(records[0]), expr.AsBool())
	if err != nil {
		b.Fatal(err)
	}
	var machine vm.VM
	ours, theirs := beside(b, func() {
		for i := range orders {
			keep, err := p.Run(&orders[i])
			if out[i] = keep; err != nil {
				b.Fatal(err)
			}
		}
	}, func() {
		for i, record := range records {
			if keep, err := machine.Run(peer, record); err != nil || keep.(bool) != out[i] {
				b.Fatal(keep, err)
			}
		}
	})
	b.ReportMetric(ours/n, "ns/call")
	b.ReportMetric(theirs/n, "vm-ns/call")
	b.ReportMetric(theirs/ours, "times-as-fast")
}

func BenchmarkBatch(b *testing.B) {
	orders, got, want := someOrders(4096), make([]bool, 4096), make([]bool, 4096)
	eachTypical(b, func(b *testing.B, p *Program[order, bool], _ string, inGo func([]order, []bool)) {
		ours, theirs := beside(b, func() {
			if _, err := p.RunBatch(orders, got); err != nil {
				b.Fatal(err)
			}
		}, func() { inGo(orders, want) })
		if !slices.Equal(got, want) {
			b.Fatal("the results differ")
		}
		b.ReportMetric(ours/float64(len(orders)), "ns/record")
		b.ReportMetric(theirs/float64(len(orders)), "go-ns/record")
		b.ReportMetric(ours/theirs, "of-go's-time")
	})
}

// BenchmarkCompile goes from source to code that can be called. Closing is not timed.
func BenchmarkCompile(b *testing.B) {
	needJIT(b)
	for _, c := range typical {
		b.Run(c.name, func(b *testing.B) {
			var programs []*Program[order, bool]
			defer func() {
				for _, p := range programs {
					_ = p.Close()
				}
			}()
			ours, theirs := beside(b, func() {
				p, err := Compile[order, bool](c.source)
				if programs = append(programs, p); err != nil {
					b.Fatal(err)
				}
			}, func() {
				if _, err := expr.Compile(c.source, expr.Env(&order{}), expr.AsBool()); err != nil {
					b.Fatal(err)
				}
			})
			b.ReportMetric(ours/1000, "µs")
			b.ReportMetric(theirs/1000, "expr-µs")
			b.ReportMetric(ours/theirs, "of-expr's-time")
		})
	}
}

// BenchmarkFirstCompile means what it says only if it runs alone, with -benchtime 1x.
func BenchmarkFirstCompile(b *testing.B) {
	needJIT(b)
	for b.Loop() {
		compiled[order, bool](b, typical[1].source)
	}
}
