package targets_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tblgen/tblgen/globalisel"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/specimen"
	"github.com/tblgen/tblgen/internal/testing/interp"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
	"github.com/tblgen/tblgen/internal/textform"
	"github.com/tblgen/tblgen/internal/tooling/trace"
	"github.com/tblgen/tblgen/selector"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/targets/riscv64"
	"github.com/tblgen/tblgen/targets/x86"
	"github.com/tblgen/tblgen/td"
)

type machine struct {
	*globalisel.Target
	cpu string
}

var machines = []machine{
	{x86.Target, "x86-64"}, {x86.Target, "x86-64-v3"}, {x86.Target, "x86-64-v4"},
	{riscv64.Target, "generic"}, {riscv64.Target, "sifive-u54"}, {riscv64.Target, "sifive-p550"},
}

// frugal returns a target that has fewer rules, and so needs more of the library.
func frugal(t *testing.T) machine {
	text := `extends = "riscv64"` + "\n" + `without = ["sext-inreg*"]`
	target, err := td.LoadFS(fstest.MapFS{"frugal/target.toml": {Data: []byte(text)}}, "frugal", targets.Sources)
	if err != nil {
		t.Fatal(err)
	}
	p, err := selector.Compile(target)
	if err != nil {
		t.Fatal(err)
	}
	return machine{p.Target(), "sifive-u54"}
}

// specimens adds to the frontend's those with a constant operand, and what only other passes make.
func specimens(m *mir.Machine) []specimen.Specimen {
	list := specimen.Frontend(m)
	for _, s := range list {
		props := m.Props().Of(s.Op)
		if props&mir.Shift != 0 || s.Op >= mir.GSdiv && s.Op <= mir.GUrem || s.Op == mir.GMemcpy || s.Op == mir.GMemmove || s.Op == mir.GMemset {
			for _, s.Imm = range []int64{0, 3, 7, 33} {
				s.Constant = true
				list = append(list, s)
			}
		}
	}
	for _, x := range []mir.Type{7, 32, 64, 128} {
		for _, op := range []mir.Opcode{mir.GUadde, mir.GSadde, mir.GUsube, mir.GSsube, mir.GUmulh, mir.GSmulh, mir.GSdivrem, mir.GUdivrem, mir.GSextInreg} {
			list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{x, 1}, Imm: 5})
		}
	}
	for op := mir.GAbds; op <= mir.GSavgceil; op++ {
		list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{7}}, specimen.Specimen{Op: op, Types: [3]mir.Type{64}})
	}
	for op := mir.GUadde; op <= mir.GSsube; op++ {
		list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{1, 1}})
	}
	for _, op := range []mir.Opcode{mir.GIcmp, mir.GFcmp, mir.GCtlz, mir.GCttzZeroUndef, mir.GCtpop} {
		list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{7, 32}, Predicate: 4})
	}
	for _, op := range []mir.Opcode{mir.GTruncSsatS, mir.GTruncSsatU, mir.GTruncUsatU} {
		list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{8, 32}}, specimen.Specimen{Op: op, Types: [3]mir.Type{32, 64}})
	}
	for _, y := range []mir.Type{16, 64} {
		for _, op := range []mir.Opcode{mir.GFldexp, mir.GFfrexp, mir.GFcopysign, mir.GFmad} {
			list = append(list, specimen.Specimen{Op: op, Types: [3]mir.Type{32, y}})
		}
	}
	return list
}

// each calls visit with every specimen, before and after it is legalized.
func (x machine) each(t *testing.T, l *globalisel.Legalizer, visit func(name string, s specimen.Specimen, before, after *mir.Function)) {
	m := x.Machine()
	features, err := m.CPU(x.cpu)
	if err != nil {
		t.Fatal(err)
	}
	var before, after mir.Function
	for _, s := range specimens(m) {
		name := fmt.Sprintf("%s: %s %+v", x.cpu, m.OpName(s.Op), s)
		if s.Build(&before, m, features) == 0 || s.Build(&after, m, features) == 0 {
			t.Fatalf("%s cannot be built", name)
		}
		err := l.Legalize(&after)
		if _, refused := errors.AsType[*globalisel.RefusedError](err); refused && (s.Op == mir.GSetRounding || s.Op == mir.GGetRounding) {
			continue
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		} else {
			visit(name, s, &before, &after)
		}
	}
}

// eachVector calls visit with the legalized operations on vectors that records are written for, with and without flags.
func (x machine) eachVector(t *testing.T, l *globalisel.Legalizer, visit func(string, specimen.Specimen, *mir.Function, *mir.Function)) {
	m := x.Machine()
	features, _ := m.CPU(x.cpu)
	var f mir.Function
	try := func(lanes int, to, from mir.Type, ops ...mir.Opcode) {
		if lanes > 1 {
			to, from = mir.Vector(lanes, to), mir.Vector(lanes, from)
		}
		for _, op := range ops {
			for _, flags := range []mir.Flags{0, mir.FlagNamed("contract") | mir.FlagNamed("nneg") | mir.FlagNamed("nnan")} {
				s := specimen.Specimen{Op: op, Types: [3]mir.Type{to, from}}
				id, name := s.Build(&f, m, features), fmt.Sprintf("%s: %s from %s to %s", x.cpu, m.OpName(op), from, to)
				if id == 0 {
					continue // it is too wide for a specimen
				}
				f.Instrs[id].Flags = flags
				if err := l.Legalize(&f); err != nil {
					t.Errorf("%s: %v", name, err)
				} else {
					visit(name, s, nil, &f)
				}
			}
		}
	}
	for _, lanes := range []int{1, 2, 4, 8, 16} {
		for _, float := range []mir.Type{32, 64} {
			try(lanes, float, float, mir.GFmad, mir.GFcopysign, mir.GIntrinsicRound, mir.GFminnum, mir.GFmaximum, mir.GFminimumnum, mir.GFptoui, mir.GUitofp, mir.GUaddsat, mir.GSsubsat)
			try(lanes, float, 96-float, mir.GUitofp, mir.GFptoui)
			try(lanes, float, 16, mir.GSitofp)
		}
		for _, k := range [][2]mir.Type{{8, 16}, {8, 32}, {16, 32}, {32, 64}} {
			if try(lanes, k[1], k[0], mir.GSext, mir.GZext); lanes > 1 && m.Name == "x86" {
				try(lanes, k[0], k[1], mir.GTrunc, mir.GTruncSsatS, mir.GTruncSsatU, mir.GTruncUsatU)
			}
		}
	}
}

// No hole may hide a gap, what the legalizer leaves is selected, and no record is there for nothing.
func TestWhatIsLegalizedIsSelected(t *testing.T) {
	fired := map[string]bool{}
	for _, x := range append(machines, frugal(t)) {
		l, s := globalisel.NewLegalizer(x.Target), globalisel.NewSelector(x.Target)
		var verifier mir.Verifier
		selects := func(name string, _ specimen.Specimen, _, f *mir.Function) {
			err := verifier.Verify(f)
			if err == nil {
				err = s.Select(f)
			}
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		x.each(t, l, selects)
		x.eachVector(t, l, selects)
		for source := range trace.Steps(l).Fired() {
			fired[source], fired[x.Machine().Name+source] = true, true
		}
	}
	for _, name := range []string{"riscv64", "x86"} {
		target, err := td.LoadFS(targets.Sources, name)
		if err != nil {
			t.Fatal(err)
		}
		for _, z := range model.Of(target).Legalizations {
			if at := z.Pos.Short(); !z.Library && !fired[name+at] || !fired[at] {
				fired[at], fired[name+at] = true, true
				t.Errorf("%s: no specimen fires the record at %s", name, at)
			}
		}
	}
}

func TestARefusalGivesTheReasonOfItsHole(t *testing.T) {
	var f mir.Function
	m := x86.Target.Machine()
	features, _ := m.CPU("x86-64")
	specimen.Specimen{Op: mir.GSetRounding, Types: [3]mir.Type{32}}.Build(&f, m, features)
	const want = "x86 does not support G_SET_ROUNDING on s32: call fesetround instead\n  note: that is the [[hole]] at state.toml:"
	if err := globalisel.NewLegalizer(x86.Target).Legalize(&f); !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v", err)
	}
}

func TestLegalizingKeepsTheMeaning(t *testing.T) {
	const runs = 8
	r := rand.New(rand.NewPCG(6, 2))
	for _, x := range []machine{machines[0], machines[3], frugal(t), machines[5]} {
		compared := 0
		x.each(t, globalisel.NewLegalizer(x.Target), func(name string, s specimen.Specimen, before, after *mir.Function) {
			if max(s.Types[0].Bits(), s.Types[1].Bits()) > 128 || len(after.Calls) > 0 || before.Machine.Props().Of(s.Op)&(mir.HasEffects|mir.MayStore) != 0 && s.Op != mir.GStore {
				return
			}
			old, legal := program(before), program(after)
			for range runs {
				old.Globals = map[string]interp.Global{specimen.Values[1:]: {Bytes: operands(r, before)}}
				legal.Globals = old.Globals
				want, err := old.Run("specimen", nil)
				if errors.Is(err, interp.ErrUnsupported) {
					return
				} else if err != nil || want.Chose || want.MadeNaN {
					continue
				}
				got, err := legal.Run("specimen", nil)
				if errors.Is(err, interp.ErrUnsupported) { // an opcode of the target's own
					return
				} else if err == nil {
					want.Trace, got.Trace = nil, nil
					err = mirtest.Compare(want, got, old.Globals)
				}
				if compared++; err != nil {
					t.Errorf("%s, on %x: %v", name, slices.Collect(slices.Chunk(old.Globals[specimen.Values[1:]].Bytes, specimen.Stride)), err)
					return
				}
			}
		})
		if t.Logf("%s: %d runs were compared", x.cpu, compared); compared < 5000 {
			t.Errorf("%s: that is too few", x.cpu)
		}
	}
}

func program(f *mir.Function) *interp.Program {
	textform.Of(f).Opcodes = append(textform.Of(f).Opcodes, "RET")
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		if f.Blocks[b].NumSuccs == 0 {
			(&cursor.Cursor{F: f, Block: b}).Instr(mir.FirstUnknown, 0)
		}
	}
	return &interp.Program{Functions: map[string]interp.Function{f.Name: {Function: f}}}
}

// operands draws a value for each operand that a specimen loads.
func operands(r *rand.Rand, f *mir.Function) []byte {
	memory := make([]byte, 6*specimen.Stride)
	for id := range f.Instrs {
		if ops := f.Ops(mir.InstrID(id)); f.Instrs[id].Op == mir.GLoad {
			at := int64(0)
			if def := f.Regs[ops[1].Reg()].Def; f.Instrs[def].Op == mir.GPtrAdd {
				at, _ = cursor.ConstantOf(f, f.Ops(def)[2].Reg())
			}
			bits := f.Regs[ops[0].Reg()].Type.Bits()
			binary.LittleEndian.PutUint64(memory[at:], edge(r, min(bits, 64)))
			binary.LittleEndian.PutUint64(memory[at+8:], edge(r, max(0, bits-64)))
			if bits > 64 && r.IntN(3) == 0 {
				clear(memory[at+8 : at+16])
			}
		}
	}
	return memory
}

func edge(r *rand.Rand, bits int) (v uint64) {
	near := uint64(r.IntN(3) - 1)
	switch k := r.IntN(6); {
	case bits == 0:
	case k == 0:
		v = near
	case k == 1:
		v = uint64(r.IntN(bits + 1))
	case k == 2:
		v = 1<<(bits-1) + near
	case k == 3 && bits == 32:
		v = uint64(math.Float32bits(float32(math.Ldexp(float64(r.IntN(7)-2), r.IntN(66)))))
	case k == 3 && bits == 64:
		v = math.Float64bits(math.Ldexp(float64(r.IntN(7)-2), r.IntN(66)))
	default:
		v = r.Uint64()
	}
	return v & (1<<bits - 1)
}
