package compile_test

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/compile"
	"github.com/tblgen/tblgen/internal/testing/compiletest"
)

// product returns a short function, which the legalizer makes large if it has thousands of bits.
func product(name, bits int) string {
	return fmt.Sprintf("define void @f%d(ptr %%p) {\n%%x = load i%d, ptr %%p\n%%y = mul i%[2]d %%x, %%x\nstore i%[2]d %%y, ptr %%p\nret void\n}\n", name, bits)
}

func TestLargeFunctionsShareTheirMemory(t *testing.T) {
	allocated := func(functions int) uint64 {
		var text strings.Builder
		for n := range functions {
			text.WriteString(product(n, 4096))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := compiletest.X86.Text(text.String(), compile.Options{Jobs: 1}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if one, six := allocated(1), allocated(6); six > 3*one { // with arrays of their own, they take five times as much
		t.Errorf("one function allocates %d bytes, and six %d", one, six)
	}
}

func TestLargeFunctionLeavesItsBatchTheSame(t *testing.T) {
	list := func(text string, fired map[string]int) string {
		listing, err := compiletest.X86.Text(text, compile.Options{Form: compile.MIR, Stages: []string{"read", "finish"}, Jobs: 1, Fired: fired})
		if err != nil {
			t.Fatal(err)
		}
		return listing
	}
	var text, want string
	together, apart := map[string]int{}, map[string]int{}
	for _, f := range []string{product(1000, 64), product(1, 4096), product(2, 32)} { // the longest text goes first
		text, want = text+f, want+list(f, apart)
	}
	if list(text, together) != want || !maps.Equal(together, apart) {
		t.Error("the functions compile differently together and apart")
	}
}
