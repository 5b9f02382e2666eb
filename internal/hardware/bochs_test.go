package hardware

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tblgen/tblgen/internal/native"
	"github.com/tblgen/tblgen/internal/testing/bochs"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// bochsFaults are the operands on which Bochs 2.7 departs from Intel's manual: those of which any lane is at fault.
var bochsFaults = []struct {
	names string
	size  int // of a lane, in bytes
	is    func(lane uint64) bool
	what  string
}{
	{`^VPS(RL|RA|LL)V?Q`, 8, func(n uint64) bool { return n == 64 }, "takes a count of 64 for 0"},
	{`^KSHIFT.W`, 8, func(n uint64) bool { return n == 15 }, "gives 0 for a shift of a word by 15"},
	{`^VCVTT?PD2UQQ`, 8, func(n uint64) bool {
		x := math.Float64frombits(n)
		return x > -1 && x <= -0.5 || x >= 1<<63 && x < 1<<64
	}, "finds some numbers out of range that are not"},
	{`^VCVTPS2PH`, 4, func(n uint64) bool {
		x := math.Abs(float64(math.Float32frombits(uint32(n))))
		_, fraction := math.Modf(math.Ldexp(x, -max(math.Ilogb(x)-10, -24)))
		return fraction == 0.5
	}, "does not round a tie to even"},
	{`^VRNDSCALEPS`, 4, func(n uint64) bool { return n<<41 == 1<<63 }, "rounds 1.5 to 1 at an odd scale"},
	{`^VRNDSCALEPD`, 8, func(n uint64) bool { return n<<12 == 1<<63 }, "rounds 1.5 to 1 at an odd scale"},
}

func excuseBochs(instruction string, operands [][]byte) string {
	for _, fault := range bochsFaults {
		if !regexp.MustCompile(fault.names).MatchString(instruction) {
			continue
		}
		for _, operand := range operands {
			for lane := range slices.Chunk(operand, fault.size) {
				if fault.is(word(lane, 0, 8*len(lane))) {
					return "Bochs " + fault.what
				}
			}
		}
	}
	return ""
}

// underBochs returns options that run the code there. Only the page above the arena is then a guard.
func underBochs(t *testing.T, o Options) Options {
	llvmtest.Need(t, "bochs", "as", "objcopy")
	features, err := tooling.Of(x86.program(t)).Meanings().Machine.CPU("x86-64-v4")
	if err != nil {
		t.Fatal(err)
	}
	o.Emulator = &Emulator{Name: "Bochs", Features: features, Excuse: excuseBochs, Execute: func(_ context.Context, path string) ([]byte, error) {
		output, err := bochs.Run(t, 10*time.Minute, path)
		return []byte(output), err
	}}
	return o
}

// TestAVX512 runs under Bochs what this processor cannot.
func TestAVX512(t *testing.T) {
	m := tooling.Of(x86.program(t)).Meanings().Machine
	lacks := func(f uint16) bool { return !native.Features()[m.Features[f].Name] }
	o := x86.builtin(t, Options{Trials: 16, Immediates: 6}, func(in *compiled.Instr) bool {
		// Bochs gets VPCONFLICT wrong for most operands: it overwrites the lanes that it has yet to compare with.
		return slices.ContainsFunc(requirement(m, in).All, lacks) && !strings.HasPrefix(in.Name, "VPCONFLICT")
	})
	least := 2000
	if llvmtest.HasCPU("avx512f") {
		least = 0
	}
	expectPasses(t, x86.run(t, underBochs(t, o)), least)
}

func TestWrongUnderBochs(t *testing.T) {
	named := func(name string) Options {
		return underBochs(t, Options{Trials: 32, Only: func(s string) bool { return s == name }})
	}
	if r := x86.run(t, named("Merging"))[0]; r.Verdict != Failed {
		t.Errorf("%s ends as %s %s", r.Name, r.Verdict, r.Reason)
	}
	// A fault stops the emulated machine.
	if results, err := x86.try(t.Context(), t, tooling.Of(x86.program(t)).Meanings(), named("WideLoad")); err == nil {
		t.Errorf("a load that is too wide gives %v", results)
	}
}
