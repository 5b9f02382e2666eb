package expand_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/testing/interp"
)

// spoilGuess makes the load before a loop wrong, as if another thread had written just after it.
func spoilGuess(f *mir.Function) {
	for id := range mir.InstrID(len(f.Instrs)) {
		if f.Instrs[id].Op == mir.GLoad {
			guess := f.Ops(id)[0].Reg()
			loaded, c := f.NewReg(f.Regs[guess].Type, 0, 0), cursor.After(f, id)
			f.SetReg(id, 0, loaded)
			c.Instr(mir.GXor, 1, guess.Def(), loaded.Use(), c.Constant(f.Regs[guess].Type, 0x01010101).Use())
		}
	}
}

func TestAtomics(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	ops := map[string]string{
		"G_ATOMIC_CMPXCHG":              "%%5:_(s%d) = %s %%2, %%3, %%4 :: (load store acq_rel monotonic (s%[1]d))",
		"G_ATOMIC_CMPXCHG_WITH_SUCCESS": "%%5:_(s%d), %%6:_(s1) = %s %%2, %%3, %%4 :: (load store acq_rel monotonic (s%[1]d)); $s = COPY %%6",
	}
	names := []string{"G_ATOMIC_CMPXCHG", "G_ATOMIC_CMPXCHG_WITH_SUCCESS"}
	for name := range strings.FieldsSeq("XCHG ADD SUB AND NAND OR XOR MAX MIN UMAX UMIN UINC_WRAP UDEC_WRAP USUB_COND USUB_SAT FADD FSUB FMAX FMIN FMAXIMUM FMINIMUM") {
		names = append(names, "G_ATOMICRMW_"+name)
		ops["G_ATOMICRMW_"+name] = "%%5:_(s%d) = %s %%2, %%3 :: (load store acq_rel (s%[1]d))"
	}
	for m, legal := range machines {
		for _, name := range names {
			for _, width := range []int{8, 16, 32, 64, 128} {
				if strings.Contains(name, "_F") && width != 32 && width != 64 {
					continue
				}
				text := fmt.Sprintf("%%0:_(p0) = G_GLOBAL_VALUE @g; %%1:_(s64) = COPY $at; %%2:_(p0) = G_PTR_ADD %%0, %%1; %%3:_(s%d) = COPY $a; %%4:_(s%[1]d) = COPY $b; ", width) +
					fmt.Sprintf(ops[name], width, name) + "; $r = COPY %5"
				before, after := load(t, "%s", text), load(t, "%s", text)
				if apply(t, after, name, legal) != (name != "G_ATOMIC_CMPXCHG" || m == 1 && width < 32) {
					t.Fatalf("machine %d wrongly expands or declines %s", m, text)
				}
				spoilGuess(after.Functions["f"].Function)
				for range 20 {
					compareAtomics(t, r, before, after, width, m == 1, text)
				}
			}
		}
	}
}

func compareAtomics(t *testing.T, r *rand.Rand, before, after *interp.Program, width int, onlyWords bool, text string) {
	t.Helper()
	random := func(n int) []byte {
		bytes := make([]byte, n)
		for i := range bytes {
			bytes[i] = []byte{0, 0, 1, 0x3e, 0xc1, 0xfe}[r.IntN(6)] // no NaNs
		}
		return bytes
	}
	data := func(bytes []byte) interp.Data {
		var halves [2]uint64
		for i, b := range bytes {
			halves[i/8] |= uint64(b) << (i % 8 * 8)
		}
		return interp.Data{Type: mir.Scalar(width), Lanes: []arith.Value{{Lo: halves[0], Hi: halves[1]}}}
	}
	size, memory := width/8, random(16)
	at := r.IntN(16/size) * size
	if r.IntN(4) == 0 {
		clear(memory[at:][:size])
	}
	args := interp.Registers{"$at": interp.Int(64, uint64(at)), "$a": data(random(size)), "$b": data(random(size))}
	if r.IntN(3) == 0 {
		args["$a"] = data(memory[at:][:size])
	}
	before.Globals = map[string]interp.Global{"g": {Bytes: memory}}
	after.Globals = before.Globals
	want, got := run(t, before, args), run(t, after, args)
	if fmt.Sprint(want.Registers) != fmt.Sprint(got.Registers) || contents(t, want, 16) != contents(t, got, 16) {
		t.Fatalf("%s\non %v with %v gives %v, not %v, or other memory", text, memory, args, got.Registers, want.Registers)
	}
	for _, e := range got.Trace {
		if !strings.HasPrefix(e.What, "acq_rel ") || onlyWords && e.Values[0].Type.Bits() < 32 {
			t.Fatalf("%s\nmakes a %s", text, e.What)
		}
	}
}
