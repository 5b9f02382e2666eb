package branches

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/testing/mirtest"
)

// maze returns a function whose blocks branch on trees of conditions, and whose result tells which edges were taken.
func maze(r *rand.Rand) string {
	const blocks = 8
	var body [blocks + 1]strings.Builder
	var edges [blocks + 1][]string
	regs := 0
	for b := range blocks {
		value := func(typ, format string, args ...any) string {
			regs++
			fmt.Fprintf(&body[b], "    %%%d:_(%s) = %s\n", regs, typ, fmt.Sprintf(format, args...))
			return fmt.Sprintf("%%%d", regs)
		}
		var tree func(depth int) string
		tree = func(depth int) string {
			switch n := r.IntN(7); {
			case depth == 0 || n == 0:
				return value("s1", "G_TRUNC %s", value("s64", "G_LSHR %%a, %s", value("s64", "G_CONSTANT i64 %d", r.IntN(12))))
			case n == 1:
				return value("s1", "G_FREEZE %s", tree(depth-1))
			case n == 2:
				return value("s1", "G_XOR %s, %s", tree(depth-1), value("s1", "G_CONSTANT i1 %t", r.IntN(4) > 0))
			default:
				return value("s1", "%s %s, %s", []string{"G_AND", "G_OR"}[n%2], tree(depth-1), tree(depth-1))
			}
		}
		far := b + 1 + r.IntN(blocks-b)
		for _, to := range []int{b + 1, far}[:min(2, far-b)] {
			edges[to] = append(edges[to], value("s64", "G_MUL %%path%d, %s", b, value("s64", "G_CONSTANT i64 %d", 2*r.IntN(999)+1)), fmt.Sprintf("%%bb.%d", b))
		}
		swap := r.IntN(2)
		fmt.Fprintf(&body[b], "    G_BRCOND %s, %%bb.%d\n    G_BR %%bb.%d\n", tree(4), []int{b + 1, far}[swap], []int{far, b + 1}[swap])
	}
	text := "---\nname: f\nbody: |\n  bb.0:\n    liveins: $rdi\n    %a:_(s64) = COPY $rdi\n    %path0:_(s64) = G_CONSTANT i64 1\n" + body[0].String()
	for b := 1; b <= blocks; b++ {
		text += fmt.Sprintf("  bb.%d:\n    %%path%[1]d:_(s64) = G_PHI %s\n%s", b, strings.Join(edges[b], ", "), &body[b])
	}
	return text + fmt.Sprintf("    $rax = COPY %%path%d\n    RET 0, implicit $rax\n...\n", blocks)
}

func TestSplittingKeepsThePath(t *testing.T) {
	var p Pass
	r := rand.New(rand.NewPCG(1, 2))
	added, compared := 0, 0
	for range 100 {
		compared += mirtest.Check(t, maze(r), nil, func(f *mir.Function) error {
			before := len(f.Blocks)
			p.Run(f)
			added += len(f.Blocks) - before
			return nil
		})
	}
	if added < 2000 || compared < 100*mirtest.Runs {
		t.Errorf("only %d blocks were added, and %d runs compared", added, compared)
	}
}
