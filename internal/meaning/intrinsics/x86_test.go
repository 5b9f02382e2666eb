package intrinsics_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith/bv"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/intrinsics"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/testing/bochs"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

var (
	calls      = flag.Int("calls", 48, "how many times to call each intrinsic")
	immediates = flag.Int("immediates", 8, "how many immediates to try for an intrinsic that has one, up to 256")
)

type program struct {
	*compiled.Meanings
	records []byte // as dump prints them
}

var x86 = sync.OnceValues(func() (*program, error) {
	target, err := td.LoadFS(targets.Sources, "x86")
	if err != nil {
		return nil, err
	}
	p, err := selector.Compile(target)
	if err != nil {
		return nil, err
	}
	return &program{tooling.Of(p).Meanings(), tooling.Of(p).Records()}, nil
})

func loadX86(t *testing.T) *program {
	t.Helper()
	p, err := x86()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryX86IntrinsicIsDeclared(t *testing.T) {
	p, count := loadX86(t), 0
	for _, name := range regexp.MustCompile(`llvm\.x86\.[\w.]+`).FindAllString(string(p.records), -1) {
		if count++; p.Intrinsics[name] == nil {
			t.Errorf("%s has no [[intrinsic]]", name)
		}
	}
	if count < 500 {
		t.Errorf("the target names an intrinsic only %d times", count)
	}
}

// TestX86MeaningsAgreeWithLLVM runs what llc makes of each intrinsic. Where the CPU lacks its instruction, Bochs stands in.
func TestX86MeaningsAgreeWithLLVM(t *testing.T) {
	llvmtest.Need(t, "llc-22", "llvm-as-22", "gcc")
	p := loadX86(t)
	for _, level := range [][]string{{"x86-64-v3", "avx2", "fma", "f16c", "bmi2"}, {"x86-64-v4", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}} {
		t.Run(level[0], func(t *testing.T) {
			var list []*compiled.Intrinsic
			for _, name := range slices.Sorted(maps.Keys(p.Intrinsics)) {
				m := p.Intrinsics[name]
				if strings.HasPrefix(name, "llvm.x86.") && strings.Contains(name, "avx512") == (level[0] == "x86-64-v4") && len(m.Steps) > 0 && len(m.Params) > 0 {
					list = append(list, m)
				}
			}
			emulated := slices.ContainsFunc(level[1:], func(flag string) bool { return !llvmtest.HasCPU(flag) })
			list = slices.DeleteFunc(list, func(m *compiled.Intrinsic) bool { return emulated && bochsLacks.MatchString(m.Name) })
			trials := drawTrials(askTypes(t, list), emulated)
			lines := strings.Fields(execute(t, build(t, level[0], trials), emulated))
			t.Logf("%d intrinsics in %d functions, and %d calls", len(list), len(trials), len(lines))
			compare(t, p, trials, lines)
		})
	}
}

func execute(t *testing.T, program string, emulated bool) string {
	t.Helper()
	if !emulated {
		return llvmtest.Run(t, program)
	}
	out, err := bochs.Run(t, 10*time.Minute, program)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func drawTrials(list []signature, emulated bool) (trials []trial) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, s := range list {
		values := []int{0}
		if slices.ContainsFunc(s.Params, func(p compiled.IntrinsicParam) bool { return p.Immediate && p.Only == nil }) {
			limit := 256
			if strings.Contains(s.Name, ".cmp.") {
				limit = 32
			}
			values = r.Perm(limit)[:min(limit, *immediates)]
		}
		for _, value := range values {
			tr, next := trial{signature: s, immediates: map[int]int64{}}, int64(value)
			for i, p := range s.Params {
				if p.Only != nil {
					tr.immediates[i] = *p.Only
				} else if p.Immediate { // a second one says whether exceptions are raised
					tr.immediates[i], next = next, 4<<r.IntN(2)
				}
			}
			for range max(4, *calls/len(values)) {
				record := drawRecord(r, s.Params)
				if emulated {
					spareBochs(s.Name, record)
				}
				tr.records = append(tr.records, record...)
			}
			trials = append(trials, tr)
		}
	}
	return trials
}

// drawRecord draws operands that are related more often than chance would make them, as counts, indices and compares need.
func drawRecord(r *rand.Rand, params []compiled.IntrinsicParam) []byte {
	record := make([]byte, recordSize)
	var first []bv.Bits
	for i, p := range params {
		t := p.Type
		if t.IsPointer() {
			t = mir.Vector(8, mir.S64)
		}
		width, style, all := t.Elem().Bits(), r.IntN(10), new(big.Int)
		for lane := range t.Lanes() {
			v := smt.Draw(r, width)
			switch related := i > 0 && lane < len(first) && first[lane].Width() == width; {
			case style == 0:
				v = bv.Int(width, r.Int64N(int64(width)+3))
			case style <= 2 && lane == 0:
				v = bv.Int(width, r.Int64N(int64(width)+3))
			case style <= 2:
				v = bv.Int(width, 0)
			case style == 3 && related:
				v = first[lane]
			case style == 4 && related:
				v = bv.Int(width, ^int64(first[lane].Uint64()))
			case style <= 6 && width >= 32:
				v = drawFloat(r, width)
			}
			if all.Or(all, new(big.Int).Lsh(v.Unsigned(), uint(lane*width))); i == 0 {
				first = append(first, v)
			}
		}
		slices.Reverse(all.FillBytes(record[i*slotSize:][:slotSize]))
	}
	return record
}

// drawFloat draws a number near one at which rounding or a range changes.
func drawFloat(r *rand.Rand, width int) bv.Bits {
	f := math.Ldexp(float64(r.IntN(17)-8)/4, []int{-25, -14, -3, 0, 0, 3, 15, 30, 31, 62, 63}[r.IntN(11)])
	bits := math.Float64bits(f)
	if width == 32 {
		bits = uint64(math.Float32bits(float32(f)))
	}
	return bv.Int(width, int64(bits)+r.Int64N(3)-1)
}

func laneOf(data []byte, lane, width int) bv.Bits {
	reversed := slices.Clone(data)
	slices.Reverse(reversed)
	all := new(big.Int).SetBytes(reversed)
	return bv.Big(width, all.Rsh(all, uint(lane*width)))
}

// meaning is what an intrinsic gives or stores, over variables for its operands.
type meaning struct {
	*term.Program
	operands  []semantics.Value // for a pointer, what lies there
	shown     semantics.Value
	undefined *term.Term
	estimates []*term.Term
}

func evaluate(p *program, s signature) *meaning {
	w, m := semantics.NewWorld(p.Machine), new(meaning)
	side := w.NewSide()
	side.Other = func(side *semantics.Side, in *semantics.Instr) ([]semantics.Value, bool) {
		return intrinsics.Apply(p.Intrinsics, side, in)
	}
	in := &semantics.Instr{Op: mir.GIntrinsic, Operands: []semantics.Operand{{Name: s.Name}}}
	_, shown := s.shown()
	for _, param := range s.Params {
		v := w.Input("operand", param.Type, false)
		if m.operands = append(m.operands, v); param.Only != nil {
			v = w.Scalar(w.Int(64, *param.Only))
		} else if param.Type.IsPointer() {
			m.operands[0] = w.Input("memory", shown, false)
			w.Preset(v.Lanes[0].Bits, m.operands[0])
		}
		in.Operands = append(in.Operands, semantics.Operand{Value: v})
	}
	if s.Result != 0 {
		in.Results = []mir.Type{s.Result}
		m.shown = side.Apply(in)[0]
	} else {
		side.Apply(in)
		m.shown = side.Peek(in.Operands[1].Lanes[0].Bits, shown)
	}
	roots := []*term.Term{side.Undefined}
	for _, l := range m.shown.Lanes {
		roots = append(roots, l.Bits, l.Poison, l.AnyNaN)
	}
	m.Program, m.undefined = term.Compile(roots...), side.Undefined
	m.estimates = slices.DeleteFunc(term.Walk(roots...), func(t *term.Term) bool { return t.Op != term.Apply })
	return m
}

func (m *meaning) run(tr trial, record []byte) {
	for i, v := range m.operands {
		for lane, l := range v.Lanes {
			if m.Set(l.Bits, laneOf(record[i*slotSize:][:slotSize], lane, l.Bits.Width)); tr.Params[i].Immediate {
				m.Set(l.Bits, bv.Int(64, tr.immediates[i]))
			}
		}
	}
	m.Run()
}

// disagreement says how a lane differs from the meaning, or is "". An estimate must only be the same for the same argument.
func (m *meaning) disagreement(l semantics.Lane, got bv.Bits, estimates map[string]bv.Bits) string {
	want, b := m.Value(l.Bits), new(term.Builder)
	for _, e := range m.estimates {
		if e.Width == want.Width() && m.Value(e).Equal(want) {
			key := e.Name + want.String()
			if _, seen := estimates[key]; !seen {
				estimates[key] = got
			}
			want = estimates[key]
			break
		}
	}
	switch {
	case m.Value(l.Poison).Bit(0) || m.Value(m.undefined).Bit(0):
		return "the meaning is poison or undefined"
	case want.Equal(got) || m.Value(l.AnyNaN).Bit(0) && b.IsNaN(b.Constant(got)).Is(1):
		return ""
	}
	return fmt.Sprintf("the meaning is %s, and the machine gives %s", want, got)
}

func compare(t *testing.T, p *program, trials []trial, lines []string) {
	t.Helper()
	var m *meaning
	estimates, failed := map[string]bv.Bits{}, map[string]bool{}
	for i, tr := range trials {
		if i == 0 || trials[i-1].Name != tr.Name {
			m = evaluate(p, tr.signature)
		}
		for record := range slices.Chunk(tr.records, recordSize) {
			if len(lines) == 0 {
				t.Fatalf("the program stops before %s", tr.Name)
			}
			got := decode(t, lines[0])
			lines = lines[1:]
			m.run(tr, record)
			for lane, l := range m.shown.Lanes {
				if why := m.disagreement(l, laneOf(got, lane, l.Bits.Width), estimates); why != "" && !failed[tr.Name] {
					failed[tr.Name] = true
					t.Errorf("%s, lane %d: %s\nimmediates %v, operands %x", tr.Name, lane, why, tr.immediates, slices.Collect(slices.Chunk(record, slotSize))[:len(tr.Params)])
				}
			}
		}
	}
}
