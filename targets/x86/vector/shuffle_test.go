package vector_test

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/testing/llvmtest"
	"github.com/tblgen/tblgen/internal/testing/vectortest"
	"github.com/tblgen/tblgen/targets"
	"github.com/tblgen/tblgen/td"
)

var (
	shuffleCount = flag.Int("shuffles", 4, "how many masks of each kind and type to draw")
	shuffleSeed  = flag.Uint64("shuffle-seed", 1, "the seed of those masks")
)

// laneChecker prints the number of each shuffle that gives a wrong byte. No byte of the inputs is 0 or like another, and
// between its two rounds each bit of each is both clear and set.
const laneChecker = `#include <stdio.h>
static _Alignas(64) unsigned char in[128], out[64];
int main(void) {
	for (unsigned k = 0; k < sizeof shuffles / sizeof *shuffles; k++) {
		const struct shuffle *s = &shuffles[k];
		int wrong = 0;
		for (int flip = 0; flip < 256; flip += 255) {
			for (int i = 0; i < 128; i++) in[i] = (i + 1) ^ flip;
			for (int i = 0; i < 64; i++) out[i] = 192 ^ flip;
			s->run(out, in, in + 64);
			for (int i = 0; i < s->lanes * s->size; i++) {
				int e = (signed char)s->entries[i / s->size];
				if (e == -2) wrong |= out[i] != 0;
				if (e >= 0) wrong |= out[i] != in[e / s->lanes * 64 + e % s->lanes * s->size + i % s->size];
			}
		}
		if (wrong) printf("%u\n", k);
	}
	puts("done");
}
`

// checkLanes compiles some shuffles, runs them, and compares each lane with what the mask says. It returns how often each rule fired.
func checkLanes(t *testing.T, l vectortest.Level, masks []shuffleMask) map[string]int {
	var ir, names, table strings.Builder
	for k, m := range masks {
		fmt.Fprintf(&ir, "define void @shuffle%d(ptr %%out, ptr %%pa, ptr %%pb) #0 {\n  %%a = load %s%s, ptr %%pa\n  %%b = load %[2]s%[3]s, ptr %%pb\n"+
			"  %s\n  store %[3]s %%r, ptr %%out\n  ret void\n}\n", k, [...]string{"volatile ", ""}[k%2], m.vectorType(), m.instruction())
		fmt.Fprintf(&names, "function shuffle%d;\n", k)
		fmt.Fprintf(&table, `{shuffle%d, %d, %d, "`, k, m.bits/8, len(m.entries))
		for _, e := range m.entries {
			fmt.Fprintf(&table, `\x%x`, uint8(e))
		}
		table.WriteString("\"},\n")
	}
	fired := map[string]int{}
	text, err := vectortest.Target(t).Text(ir.String()+"attributes #0 = { "+l.Attributes()+" }\n", compile.Options{Form: compile.Assembly, Jobs: 1, Fired: fired})
	if err != nil {
		t.Fatalf("%.3000s", err)
	}
	driver := "typedef void function(void *, const void *, const void *);\n" + names.String() +
		"static const struct shuffle { function *run; int size, lanes; const char *entries; } shuffles[] = {\n" + table.String() + "};\n" + laneChecker
	wrong, finished := strings.CutSuffix(l.Output(t, llvmtest.Write(t, "driver.c", driver), l.Assemble(t, text)), "done\n")
	if !finished {
		t.Fatalf("the driver prints\n%.3000s", wrong)
	}
	lines := strings.Fields(wrong)
	for _, line := range lines[:min(len(lines), 10)] {
		var k int
		if _, err := fmt.Sscan(line, &k); err != nil {
			t.Fatalf("the driver prints %q", line)
		}
		t.Errorf("one of %d wrong shuffles is %s %v", len(lines), masks[k].vectorType(), masks[k].entries)
	}
	return fired
}

// neverCompiled names the rules for what the combiner folds first, and the last resorts that make wide shuffles legal.
var neverCompiled = regexp.MustCompile(`^shuffle\d+-(undefined|zeros|copy)$|^shuffle(256|512)-otherwise$`)

// idleShuffleRules returns the other rules for G_SHUFFLE_VECTOR that did not fire.
func idleShuffleRules(t *testing.T, fired map[string]int) (idle []string) {
	target, err := td.LoadFS(targets.Sources, "x86")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range model.Of(target).Rules {
		if strings.HasPrefix(rule.Name, "shuffle") && fired[rule.Name] == 0 && !neverCompiled.MatchString(rule.Name) {
			idle = append(idle, rule.Name)
		}
	}
	return idle
}

func TestShufflesGiveTheRightLanes(t *testing.T) {
	var mutex sync.Mutex
	fired, levels := map[string]int{}, 0
	t.Cleanup(func() {
		if levels < len(vectortest.Levels) || testing.Short() {
			return
		}
		if idle := idleShuffleRules(t, fired); len(idle) > 0 {
			t.Errorf("no mask fires these %d rules: %s", len(idle), strings.Join(idle, ", "))
		}
	})
	for _, l := range vectortest.Levels {
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			masks := everyShuffle(64, 2)
			if !testing.Short() && strings.HasPrefix(l.Name, "x86-64") {
				masks = append(masks, everyShuffle(32, 4)...)
			}
			if !testing.Short() && l.Has("avx") && !strings.HasPrefix(l.Name, "avx512") {
				masks = append(masks, everyShuffle(64, 4)...)
			}
			shuffleTypes(512, func(bits, n int) {
				each := *shuffleCount
				if bits*n > l.Widest() { // the legalizer halves it
					each = (each + 3) / 4
				}
				masks = slices.Concat(masks, randomShuffles(*shuffleSeed, bits, n, each))
				if bits*n <= l.Widest() {
					for _, m := range regularShuffles(bits, n) {
						masks = append(masks, m, m) // in registers, and with loads that can be folded
					}
					masks = append(masks, composedShuffles(bits, n)...)
				}
			})
			counts := checkLanes(t, l, masks)
			mutex.Lock()
			defer mutex.Unlock()
			maps.Copy(fired, counts)
			levels++
		})
	}
}

// shuffleRatio returns our instructions over those of llc -O2 for a seeded sample, and a table of that by type and kind.
func shuffleRatio(tb testing.TB, l vectortest.Level, each int) (float64, string) {
	var cases []vectortest.Case
	shuffleTypes(l.Widest(), func(bits, n int) {
		for _, m := range randomShuffles(*shuffleSeed, bits, n, each) {
			cases = append(cases, m.testCase())
		}
	})
	ours, llc := vectortest.Count(tb, l, cases)
	ratio := func(from, count int) float64 {
		a, b := 0, 0
		for k := range count {
			a, b = a+ours[from+k], b+llc[from+k]
		}
		return float64(a) / float64(max(b, 1))
	}
	var table strings.Builder
	fmt.Fprintf(&table, "\n%-12s all ", l.Name)
	for _, kind := range shuffleKinds {
		fmt.Fprintf(&table, "  %s", kind.name)
	}
	for k := 0; k < len(cases); k += each * len(shuffleKinds) {
		fmt.Fprintf(&table, "\n%-12s %.2f", cases[k].Result, ratio(k, each*len(shuffleKinds)))
		for j, kind := range shuffleKinds {
			fmt.Fprintf(&table, "  %*.2f", len(kind.name), ratio(k+j*each, each))
		}
	}
	return ratio(0, len(cases)), table.String()
}

var countedLevels = []string{"x86-64", "x86-64-v2", "sandybridge", "x86-64-v3", "x86-64-v4"}

func TestShufflesAreAsShortAsLlcs(t *testing.T) {
	for _, name := range countedLevels {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if ratio, table := shuffleRatio(t, vectortest.Named(name), 2); ratio > 1.15 {
				t.Errorf("we use %.2f times the instructions of llc:%s", ratio, table)
			}
		})
	}
}

// BenchmarkShuffleInstructions prints our instructions over those of llc -O2.
func BenchmarkShuffleInstructions(b *testing.B) {
	for _, name := range countedLevels {
		b.Run(name, func(b *testing.B) {
			var ratio float64
			var table string
			for b.Loop() {
				ratio, table = shuffleRatio(b, vectortest.Named(name), *shuffleCount)
			}
			fmt.Println(table)
			b.ReportMetric(ratio, "ours/llc")
		})
	}
}
