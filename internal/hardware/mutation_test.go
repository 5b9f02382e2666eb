package hardware

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/logic/smt"
	"github.com/tblgen/tblgen/internal/meaning/does"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

var seed = flag.Uint64("seed", 1, "of the mutations")

var confused = [][2]mir.Opcode{
	{mir.GAdd, mir.GSub}, {mir.GAnd, mir.GOr}, {mir.GXor, mir.GOr}, {mir.GSext, mir.GZext}, {mir.GLshr, mir.GAshr}, {mir.GRotl, mir.GRotr},
	{mir.GSmin, mir.GUmin}, {mir.GSmax, mir.GUmax}, {mir.GSmulh, mir.GUmulh}, {mir.GSaddsat, mir.GUaddsat}, {mir.GSsubsat, mir.GUsubsat},
	{mir.GFadd, mir.GFsub}, {mir.GFmul, mir.GFdiv}, {mir.GFneg, mir.GFabs}, {mir.GFfloor, mir.GFceil}, {mir.GSitofp, mir.GUitofp}, {mir.GCtlz, mir.GCttz},
}

// copyOf returns a tree that can be changed, and its nodes.
func copyOf(tree *compiled.Tree) (*compiled.Tree, []*compiled.Node) {
	var nodes []*compiled.Node
	copies := map[*compiled.Node]*compiled.Node{}
	var visit func(*compiled.Node) *compiled.Node
	visit = func(n *compiled.Node) *compiled.Node {
		if copies[n] == nil {
			c := new(*n)
			copies[n], nodes, c.Args = c, append(nodes, c), nil
			for _, arg := range n.Args {
				c.Args = append(c.Args, visit(arg))
			}
		}
		return copies[n]
	}
	return &compiled.Tree{Root: visit(tree.Root), Shapes: tree.Shapes}, nodes
}

// mutate changes one node, or reports false.
func mutate(r *rand.Rand, n *compiled.Node) bool {
	last := len(n.Args) - 1
	i := slices.IndexFunc(confused, func(pair [2]mir.Opcode) bool { return slices.Contains(pair[:], n.Op) })
	switch {
	case n.Kind == compiled.Integer:
		n.Int++
	case n.Kind == compiled.Predicate:
		n.Int ^= 1
	case i >= 0 && r.IntN(2) == 0:
		n.Op = confused[i][0] + confused[i][1] - n.Op
	case last > 0 && slices.Equal(n.Args[last-1].Shapes, n.Args[last].Shapes):
		n.Args[last-1], n.Args[last] = n.Args[last], n.Args[last-1]
	default:
		return false
	}
	return true
}

// mutant returns an instruction with one change to a does or a sets, or nil.
func mutant(r *rand.Rand, in *compiled.Instr) *compiled.Instr {
	out := new(*in)
	out.Results, out.Flags = slices.Clone(in.Results), maps.Clone(in.Flags)
	var nodes []*compiled.Node
	if flags := slices.Sorted(maps.Keys(in.Flags)); len(flags) > 0 && r.IntN(2) == 0 {
		name := flags[r.IntN(len(flags))]
		out.Flags[name], nodes = copyOf(in.Flags[name])
	} else if len(in.Results) > 0 && in.Results[0].Does != nil {
		out.Results[0].Does, nodes = copyOf(in.Results[0].Does)
	}
	if nodes == nil || !mutate(r, nodes[r.IntN(len(nodes))]) {
		return nil
	}
	return out
}

// differ is the oracle, which shares no operands and no comparison with the check. It interprets two meanings of an instruction
// on constants, and reports whether they give different bits several times.
func differ(r *rand.Rand, a, b *does.Machine, op mir.Opcode) bool {
	const tries, enough = 24, 3
	m, times := a.Machine, 0
	for range tries {
		w := semantics.NewWorld(m)
		var operands []does.Operand
		for _, place := range a.Instr(op).Operands {
			bits := w.Constant(smt.Draw(r, max(1, place.Bits)))
			switch flags := a.Target.Flags[place.Fixed]; {
			case place.Enum != nil:
				bits = w.Int(64, place.Enum.Values[r.IntN(len(place.Enum.Values))].Value)
			case place.Number:
				if v, _ := bits.Int64(); !fits(&place, v) {
					bits = w.Int(64, 2)
				}
			case flags != nil:
				bits = w.Int(len(flags), r.Int64())
				operands = append(operands, does.Operand{Value: w.Of(mir.Vector(len(flags), mir.S1), bits)})
				continue
			case place.Class == 0:
				return false
			}
			operands = append(operands, does.Operand{Value: w.Scalar(bits)})
		}
		x, y := w.NewSide(), w.NewSide()
		var want, got []semantics.Value
		if semantics.Catch(func() { want, got = a.Stated(x, op, operands), b.Stated(y, op, operands) }) != nil {
			return false
		}
		if w.Given.Is(1) && x.Undefined.Is(0) && y.Undefined.Is(0) && !slices.EqualFunc(want, got, func(u, v semantics.Value) bool {
			return u.Type != v.Type || slices.EqualFunc(u.Lanes, v.Lanes, func(k, l semantics.Lane) bool {
				return !w.Any(k.Poison, l.Poison, k.AnyNaN, l.AnyNaN, w.Eq(k.Bits, l.Bits)).Is(0)
			})
		}) {
			times++
		}
	}
	return times >= enough
}

func TestMutantsFail(t *testing.T) {
	const most = 200
	eachTarget(t, func(t *testing.T, f *fixture) {
		r, original := rand.New(rand.NewPCG(*seed, 0)), tooling.Of(f.program(t)).Meanings()
		mutated := new(*original)
		mutated.Instrs = slices.Clone(original.Instrs)
		before, after, broken := does.New(original), does.New(mutated), map[string]bool{}
		for range 40 * most {
			i := r.IntN(len(original.Instrs))
			in := original.Instrs[i]
			wide := slices.ContainsFunc(requirement(original.Machine, in).All, func(n uint16) bool { return strings.HasPrefix(original.Machine.Features[n].Name, "avx512") })
			if len(broken) == most || broken[in.Name] || !in.Inherited || wide {
				continue
			}
			if mutated.Instrs[i] = mutant(r, in); mutated.Instrs[i] != nil && differ(r, before, after, original.Machine.Opcode(in.Name)) {
				broken[in.Name] = true
			} else {
				mutated.Instrs[i] = in
			}
		}
		results, err := f.try(t.Context(), t, mutated, Options{Only: func(name string) bool { return broken[name] }})
		if err != nil {
			t.Fatal(err)
		}
		caught := 0
		for _, result := range results {
			if result.Verdict == Failed {
				caught++
			} else if result.Verdict == Passed || !notRun.MatchString(result.Reason) {
				t.Errorf("a mutant of %s ends as %s %s", result.Name, result.Verdict, result.Reason)
			}
		}
		if t.Logf("%d of %d mutants fail", caught, len(results)); caught < 50 {
			t.Error("that is too few")
		}
	})
}
