// Package mirtest tests passes over MIR: it makes seeded random functions, and checks with the interpreter that a
// pass keeps what a function does.
//
//	for seed := range uint64(200) {
//		mirtest.Check(t, mirtest.Generate(seed, 40), nil, func(f *mir.Function) error { … })
//	}
package mirtest

import (
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/mirtext"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

// Runs is how many sets of arguments each function is tried on.
const Runs = 12

const globalSize = 256

// Load reads MIR for a machine, which may be nil, and makes up its surroundings: each symbol that it does not define
// is a global of 256 bytes, and an external function returns a hash of its name in $rax and $eax.
func Load(text string, m *mir.Machine) (*interp.Program, error) {
	p, err := interp.Load(text, m)
	if err != nil {
		return nil, err
	}
	for _, f := range p.Functions {
		for _, s := range f.Symbols {
			if name := strings.Trim(s.Name[1:], `"`); p.Functions[name].Function == nil {
				r, bytes := rand.New(rand.NewPCG(hash(name), 0)), make([]byte, globalSize)
				for i := range bytes {
					bytes[i] = byte(r.Uint32())
				}
				p.Globals[name] = interp.Global{Bytes: bytes}
			}
		}
	}
	p.External = func(name string, _ interp.Registers, _ *interp.Memory) (interp.Registers, error) {
		return interp.Registers{"$rax": interp.Int(64, hash(name)), "$eax": interp.Int(32, hash(name))}, nil
	}
	return p, nil
}

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// Check runs a pass on each function of some MIR, and fails the test unless the outcome is well formed and refines
// the input. The machine may be nil. It returns how many runs were compared, of Runs for each function.
func Check(tb testing.TB, text string, m *mir.Machine, pass func(*mir.Function) error) int {
	tb.Helper()
	before, err := Load(text, m)
	if err != nil {
		tb.Fatalf("%v\n%s", err, text)
	}
	file, err := mirtext.Parse("input.mir", text)
	if err != nil {
		tb.Fatal(err)
	}
	var e mirtext.Editor
	var f mir.Function
	after := []byte(file.Head())
	for i := range file.Len() {
		header, err := e.Open(file, i)
		if err == nil {
			m = before.Functions[header.Name].Machine
			err = e.Read(m, &f)
		}
		if err == nil {
			err = pass(&f)
		}
		if err == nil {
			err = new(mir.Verifier).Verify(&f)
		}
		if err != nil {
			tb.Fatalf("%v\nbefore the pass:\n%s", err, text)
		}
		after = e.Append(after, &f)
	}
	compared, err := Refines(text, string(after), m)
	if err != nil {
		tb.Fatalf("%v\nbefore the pass:\n%s\nafter it:\n%s", err, text, after)
	}
	return compared
}

// Refines runs each function of two versions of some MIR on edge and random arguments, and returns an error unless
// the second does only what the first allows. Poison allows any value. A run is not compared, and not counted, if the
// first version is undefined, does not end, or has several right results.
func Refines(before, after string, m *mir.Machine) (compared int, err error) {
	old, err := Load(before, m)
	if err != nil {
		return 0, err
	}
	changed, err := Load(after, m)
	if err != nil {
		return 0, err
	}
	changed.Globals, old.Fuel, changed.Fuel = old.Globals, 200_000, 2_000_000
	r := rand.New(rand.NewPCG(hash(before), 0))
	for _, name := range slices.Sorted(maps.Keys(old.Functions)) {
		for range Runs {
			args := Arguments(r, old.Functions[name].Function)
			want, err := old.Run(name, args)
			if errors.Is(err, interp.ErrUndefined) || errors.Is(err, interp.ErrLimit) || err == nil && want.Chose {
				continue
			} else if err != nil {
				return compared, fmt.Errorf("before the pass: %w", err)
			}
			got, err := changed.Run(name, args)
			if err == nil {
				err = Compare(want, got, old.Globals)
			}
			if err != nil {
				for _, register := range slices.Sorted(maps.Keys(args)) {
					name += ", " + show(register, args[register])
				}
				return compared, fmt.Errorf("%s: %w", name, err)
			}
			compared++
		}
	}
	return compared, nil
}

// Compare returns an error unless want allows the returned registers, the trace and the final globals of got.
func Compare(want, got *interp.Result, globals map[string]interp.Global) error {
	allows := func(a, b interp.Data) bool {
		w := a.Type.Elem().Bits()
		return w == b.Type.Elem().Bits() && slices.EqualFunc(a.Lanes, b.Lanes, func(x, y arith.Value) bool {
			return x.Poison || x == y || want.MadeNaN && !y.Poison && x.IsNaN(w) && y.IsNaN(w)
		})
	}
	for i, a := range want.Trace[:min(len(want.Trace), len(got.Trace))] {
		if b := got.Trace[i]; a.What != b.What || !slices.EqualFunc(a.Values, b.Values, allows) {
			return fmt.Errorf("event %d is %s, not %s", i, show(b.What, b.Values...), show(a.What, a.Values...))
		}
	}
	if len(want.Trace) != len(got.Trace) {
		return fmt.Errorf("there are %d events, not %d", len(got.Trace), len(want.Trace))
	}
	for _, name := range slices.Sorted(maps.Keys(want.Registers)) {
		if a, b := want.Registers[name], got.Registers[name]; !allows(a, b) {
			return fmt.Errorf("it returns %s, not %s", show(name, b), show(name, a))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(globals)) {
		a, errA := want.Memory.Read(want.Memory.Address(name), len(globals[name].Bytes))
		b, errB := got.Memory.Read(got.Memory.Address(name), len(a))
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		for i := range a {
			if !a[i].Poison && a[i] != b[i] {
				return fmt.Errorf("it leaves %+v at %s+%d, not %+v", b[i], name, i, a[i])
			}
		}
	}
	return nil
}

func show(text string, values ...interp.Data) string {
	for _, d := range values {
		text += " " + d.Type.String()
		for _, v := range d.Lanes {
			switch {
			case v.Poison:
				text += " poison"
			case v.Hi != 0:
				text += fmt.Sprintf(" %#x%016x", v.Hi, v.Lo)
			default:
				text += fmt.Sprintf(" %#x", v.Lo)
			}
		}
	}
	return text
}

// Arguments draws a value for each physical register that the entry block of f copies from.
func Arguments(r *rand.Rand, f *mir.Function) interp.Registers {
	args := interp.Registers{}
	var last uint64
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		ops := f.Ops(id)
		if f.Instrs[id].Op != mir.Copy || ops[0].Kind != mir.KindReg || ops[1].Kind == mir.KindReg || ops[1].Index == 0 {
			continue
		}
		var name string
		if ops[1].Kind == mir.KindPhys {
			name = f.Machine.Registers[ops[1].Index].Name
		} else {
			_, name, _ = strings.Cut(f.Strings[ops[1].Index], "$")
		}
		d := interp.Data{Type: f.Regs[ops[0].Index].Type}
		for w := d.Type.Elem().Bits(); len(d.Lanes) < d.Type.Lanes(); {
			if last == 0 || r.IntN(6) != 0 { // otherwise two arguments are equal
				last = edge(r, min(w, 8<<r.IntN(5)))
			}
			v := arith.Value{Lo: last & (1<<uint(w) - 1)}
			if w > 64 {
				v.Hi = edge(r, w-64) & (1<<uint(w-64) - 1)
			}
			d.Lanes = append(d.Lanes, v)
		}
		args["$"+name] = d
	}
	return args
}

var edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, -2.5, 3, 0.1, 1e10, 1e-40, math.Inf(1), math.Inf(-1), math.NaN()}

// edge draws a number that is likely to matter at a width. Its bits above that are not cleared.
func edge(r *rand.Rand, width int) uint64 {
	w := max(1, min(width, 64))
	near := uint64(r.IntN(3) - 1)
	switch r.IntN(12) {
	case 0, 1, 2:
		return near
	case 3, 4:
		return uint64(r.IntN(17) - 4)
	case 5:
		return 1<<(w-1) + near
	case 6:
		return 1 << r.IntN(w)
	case 7:
		return (1<<r.IntN(w) - 1) ^ -uint64(r.IntN(2))
	case 8:
		return uint64(width) + near
	case 9:
		if v := edgeFloats[r.IntN(len(edgeFloats))]; w == 32 {
			return uint64(math.Float32bits(float32(v)))
		} else if w == 64 {
			return math.Float64bits(v)
		}
	}
	return r.Uint64()
}
