package mutants

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/tblgen/tblgen/codegen/jit"
	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/lower"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets/x86/backend"
	"github.com/tblgen/tblgen/td"
)

type block [blockWords]uint64

// code runs on a block, and returns its bytes.
type code func(block) ([]arith.Value, error)

// oracle tells what a rule does by running it.
type oracle struct {
	target  *td.Target
	machine *mir.Machine
	widths  []int
	// apply returns what becomes of a sample, or nil if the rule does not fire on it.
	apply func(r *model.Rule, sample func(asArgument bool) *mir.Function) (code, error)
}

// errChanged is wrapped by the error for a rule that changes what a function does.
var errChanged = errors.New("the meaning has changed")

// try holds a rule to the interpreter, on up to so many samples on which it fires. It returns how many those were, and how
// many runs on them gave a result to compare.
func (o *oracle) try(r *model.Rule, samples, seeds int) (fired, compared int, err error) {
	for seed := uint64(0); seed < uint64(seeds) && fired < samples; seed++ {
		sample := func(asArgument bool) *mir.Function {
			f, _ := build(o.target, o.machine, r, o.widths, seed, asArgument)
			return f
		}
		before, inputs := build(o.target, o.machine, r, o.widths, seed, false)
		if before == nil {
			continue
		}
		after, err := o.apply(r, sample)
		if err != nil {
			return fired, compared, fmt.Errorf("%w: %w\n%s", errChanged, err, mirtext.Append(nil, before))
		} else if after == nil {
			continue
		}
		fired++
		for _, b := range blocks(inputs, seed) {
			want, err := interpret(before)(b)
			if errors.Is(err, interp.ErrUndefined) || err == nil && want == nil {
				continue
			} else if err != nil {
				return fired, compared, err
			}
			got, err := after(b)
			for i := 0; err == nil && i < len(got); i++ {
				if !want[i].Poison && want[i] != got[i] {
					err = fmt.Errorf("byte %d is %+v, not %+v", i, got[i], want[i])
				}
			}
			if err != nil {
				return fired, compared, fmt.Errorf("%w: on %#x, %w\n%s", errChanged, b, err, mirtext.Append(nil, before))
			} else if got != nil && !want[8*resultsAt].Poison {
				compared++
			}
		}
	}
	return fired, compared, nil
}

// blocks returns every value of some inputs if they are few, and otherwise edge and random ones. The bits above each are random.
func blocks(inputs []int, seed uint64) []block {
	r, bits := rand.New(rand.NewPCG(seed, 2)), 0
	for _, w := range inputs {
		bits += w
	}
	exhaustive, list := bits <= 8, make([]block, 40)
	if exhaustive {
		list = make([]block, max(4, 1<<bits))
	}
	for n := range list {
		b, rest := &list[n], uint64(n)
		for i := range b {
			b[i] = r.Uint64()
		}
		for i, w := range inputs {
			near := uint64(r.IntN(3) - 1)
			v := []uint64{near, 1<<(w-1) + near, 1<<r.IntN(w) + near, uint64(r.IntN(w + 1)), b[max(i, 1)-1] + near, b[i], b[i]}[r.IntN(7)]
			if exhaustive {
				v, rest = rest, rest>>w
			}
			b[i] = b[i]>>w<<w | v&(1<<w-1)
		}
	}
	return list
}

// interpret returns code that gives nil where a function has several right results.
func interpret(f *mir.Function) code {
	return func(b block) ([]arith.Value, error) {
		bytes, _ := binary.Append(nil, binary.LittleEndian, b[:])
		p := interp.Program{Functions: map[string]interp.Function{"f": {Function: f}}, Globals: map[string]interp.Global{"block": {Bytes: bytes}}}
		result, err := p.Run("f", nil)
		if err != nil || result.Chose {
			return nil, err
		}
		return result.Memory.Read(result.Memory.Address("block"), len(bytes))
	}
}

// interpreter is the oracle for combines, each of which it applies alone.
func interpreter(t *testing.T, target *td.Target) *oracle {
	o := &oracle{target: target, machine: model.Of(target).Machine, widths: []int{4, 8, 1, 32, 3, 64, 16}}
	able := &table.Table{Version: table.Version, Machine: model.Of(target).Machine, Requirements: []mir.Requirement{{}}} // it holds no combine back
	for op := mir.GAbds; op <= mir.GFma; op++ {
		for _, w := range o.widths {
			able.Homes = append(able.Homes, table.Home{Op: op, Bits: w})
		}
	}
	var last *model.Rule
	var optimizer *globalisel.Optimizer
	fired := func() (total int) {
		for _, n := range optimizer.Fired() {
			total += n
		}
		return total
	}
	o.apply = func(r *model.Rule, sample func(bool) *mir.Function) (code, error) {
		if r != last {
			only := *target
			model.Of(&only).Combines = []*model.Rule{r}
			p, err := selector.Compile(&only)
			if err != nil {
				t.Fatal(err)
			}
			last, optimizer = r, globalisel.NewOptimizer(globalisel.NewTarget(able), p.Target())
		}
		f, before := sample(false), fired()
		if _ = optimizer.Combine(f); fired() == before { // a mutant may undo itself for ever, and each step must still be right
			return nil, nil
		}
		return interpret(f), nil
	}
	return o
}

// processor is the oracle for the rules of an x86 target.
func processor(t *testing.T, target *td.Target, rules *globalisel.Target) *oracle {
	b, err := backend.New(rules.Machine())
	if err != nil {
		t.Fatal(err)
	}
	compiler, err := jit.NewCompiler(rules, b, jit.Options{CPU: "x86-64", Unchecked: true})
	if err != nil {
		t.Fatal(err)
	}
	pipeline := lower.New(rules, b, false)
	fired := func(r *model.Rule) int {
		for name, n := range pipeline.Selector.Fired() {
			if name == r.Name {
				return n
			}
		}
		return 0
	}
	o := &oracle{target: target, machine: rules.Machine(), widths: []int{32, 8, 64, 16, 1}}
	o.apply = func(r *model.Rule, sample func(bool) *mir.Function) (code, error) {
		f, before := sample(true), fired(r)
		if f.Features = compiler.Features(); pipeline.Run(f, nil) != nil || fired(r) == before {
			return nil, nil //nolint:nilerr // the target need not take every type
		}
		program, err := compiler.Compile(nil, sample(true))
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = program.Close() })
		direct, err := program.Direct("f")
		return func(b block) (bytes []arith.Value, _ error) {
			direct.Call(unsafe.Pointer(&b), nil)
			for i := range 8 * len(b) {
				bytes = append(bytes, arith.Value{Lo: b[i/8] >> (i % 8 * 8) & 0xff})
			}
			return bytes, nil
		}, err
	}
	return o
}
