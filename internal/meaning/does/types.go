package does

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
)

// The selector infers only as much of a meaning's types as a rule needs: mostly widths. This file finds the lanes, and gives
// what is still open its usual type.

// shape is a type, of which each part is 0 until it is known.
type shape struct{ bits, lanes, elem int }

type inference struct {
	*Machine
	nodes   []*compiled.Node
	shapes  []shape
	changed bool
}

// infer returns a type for each shape of a tree, given those of its result and of some names, and the width of its access.
func (m *Machine) infer(tree *compiled.Tree, result mir.Type, names map[string]mir.Type, memBits int) []mir.Type {
	if tree.Root == nil {
		semantics.Refuse("%s", tree.Fault)
	}
	f := &inference{Machine: m, nodes: nodesOf(tree), shapes: make([]shape, len(tree.Shapes))}
	for i, s := range tree.Shapes {
		f.set(&f.shapes[i].bits, cmp.Or(s.Bits, s.Type.Bits()))
		if s.Type.IsVector() || !slices.ContainsFunc(f.nodes, func(n *compiled.Node) bool { return n.Op == mir.GLoad && n.Shapes[0] == i }) {
			f.suggest(&f.shapes[i], shapeOf(s.Type)) // a load that is given only a width has the lanes that its user reads
		}
	}
	if result != 0 {
		f.suggest(f.of(tree.Root), shapeOf(result))
	}
	for _, n := range f.nodes {
		if n.Kind == compiled.Named {
			f.suggest(f.of(n), shapeOf(n.Hint))
			f.suggest(f.of(n), shapeOf(names[n.Name]))
		}
	}
	access := func(n *compiled.Node) { f.accessed(n, memBits) }
	stages := []func(*compiled.Node){f.follow, f.sameName, access, f.usual, f.scalar, f.whole}
	for stage := 0; stage < len(stages); stage++ {
		for _, n := range f.nodes {
			if stages[stage](n); f.changed && stage > 0 {
				break
			}
		}
		if f.changed {
			stage, f.changed = -1, false
		}
	}
	types := make([]mir.Type, len(f.shapes))
	for i, s := range f.shapes {
		if s.bits != s.lanes*s.elem || s.bits == 0 || s.bits > mir.MaxBits {
			semantics.Refuse("a meaning has a value of %d bits in %d lanes; give its values types", s.bits, s.lanes)
		}
		if types[i] = mir.Scalar(s.elem); s.lanes > 1 {
			types[i] = mir.Vector(s.lanes, types[i])
		}
	}
	return types
}

func shapeOf(t mir.Type) shape {
	if t == 0 {
		return shape{}
	}
	return shape{t.Bits(), t.Lanes(), t.Elem().Bits()}
}

func (f *inference) of(n *compiled.Node) *shape {
	if len(n.Shapes) == 0 {
		return &shape{1, 1, 1}
	}
	return &f.shapes[n.Shapes[0]]
}

func (f *inference) set(part *int, to int) {
	if *part == 0 && to != 0 {
		*part, f.changed = to, true
	}
}

func (f *inference) equate(a, b *int) {
	f.set(a, *b)
	f.set(b, *a)
}

// complete finds the third part of a shape from the other two.
func (f *inference) complete(s *shape) {
	if f.set(&s.bits, s.lanes*s.elem); s.lanes != 0 {
		f.set(&s.elem, s.bits/s.lanes)
	} else if s.elem != 0 {
		f.set(&s.lanes, s.bits/s.elem)
	}
}

// suggest makes a shape like another, unless something speaks against that.
func (f *inference) suggest(s *shape, like shape) {
	differs := func(a, b int) bool { return a != 0 && b != 0 && a != b }
	if !differs(s.bits, like.bits) && !differs(s.lanes, like.lanes) && !differs(s.elem, like.elem) {
		f.set(&s.bits, like.bits)
		f.set(&s.lanes, like.lanes)
		f.set(&s.elem, like.elem)
	}
}

// follow applies what an opcode says of its types.
func (f *inference) follow(n *compiled.Node) {
	for _, i := range n.Shapes {
		f.complete(&f.shapes[i])
	}
	if n.Kind != compiled.Operation || len(n.Args) == 0 {
		return
	}
	sig, x, y := f.Machine.Machine.Signature(n.Op), f.of(n), f.of(n.Args[0])
	for i, arg := range n.Args {
		if p, _ := sig.Param(i); p.Kind == mir.KindReg && p.Var == mir.PointerVar {
			f.suggest(f.of(arg), shapeOf(mir.Scalar(f.Machine.Machine.PointerBits)))
		}
	}
	element := func(lane, vector *shape) {
		f.set(&lane.lanes, 1)
		f.equate(&lane.elem, &vector.elem)
	}
	switch n.Op {
	case mir.GBitcast, mir.Copy:
		f.equate(&x.bits, &y.bits)
	case mir.GMergeValues:
		f.set(&x.bits, y.bits*len(n.Args))
	case mir.GConcatVectors:
		f.set(&x.bits, y.bits*len(n.Args))
		f.equate(&x.elem, &y.elem)
	case mir.GShuffleVector, mir.GExtractSubvector:
		f.equate(&x.elem, &y.elem)
	case mir.GInsertSubvector:
		f.equate(&x.elem, &f.of(n.Args[1]).elem)
	case mir.GBuildVector:
		f.set(&x.lanes, len(n.Args))
		element(y, x)
	case mir.GSplatVector:
		element(y, x)
	case mir.GInsertVectorElt:
		element(f.of(n.Args[1]), x)
	case mir.GExtractVectorElt:
		element(x, y)
	case mir.GSelect:
		if y.lanes > 1 {
			f.set(&x.lanes, y.lanes)
		}
	case mir.GMaskedLoad:
		f.equate(&x.lanes, &f.of(n.Args[1]).lanes)
	case mir.GMaskedStore:
		f.equate(&y.lanes, &f.of(n.Args[2]).lanes)
	case mir.GExtract, mir.GInsert, mir.GUnmergeValues, mir.GBuildVectorTrunc, mir.GSignBits:
	default:
		if strings.HasPrefix(sig.Name, "G_VECREDUCE") {
			element(x, f.of(n.Args[len(n.Args)-1]))
		} else if len(n.Shapes) > 0 && sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) == 0 && n.Op < mir.FirstTarget {
			f.byLane(n, sig)
		}
	}
}

func (f *inference) byLane(n *compiled.Node, sig *mir.Signature) {
	x := f.of(n)
	for i, arg := range n.Args {
		if p, _ := sig.Param(i); p.Kind == mir.KindReg {
			if f.equate(&x.lanes, &f.of(arg).lanes); x.lanes != f.of(arg).lanes {
				semantics.Refuse("in a meaning, %s gives %d lanes and takes %d; use a bitcast", sig.Name, x.lanes, f.of(arg).lanes)
			}
		}
	}
	for _, i := range n.Shapes[1:] {
		f.equate(&x.lanes, &f.shapes[i].lanes)
	}
}

// sameName gives a name, or a load from one, the type that it has in another place.
func (f *inference) sameName(n *compiled.Node) {
	for _, other := range f.nodes {
		a, b := n, other
		if a.Op == mir.GLoad && b.Op == mir.GLoad {
			a, b = a.Args[0], b.Args[0]
		}
		if a.Kind == compiled.Named && b.Kind == compiled.Named && a.Name == b.Name {
			f.suggest(f.of(n), *f.of(other))
		}
	}
}

func (f *inference) accessed(n *compiled.Node, bits int) {
	switch {
	case n.Kind != compiled.Operation:
	case n.Op == mir.GLoad:
		f.set(&f.of(n).bits, bits)
	case n.Op == mir.GStore:
		f.set(&f.of(n.Args[0]).bits, bits)
	}
}

// usual gives the types of an operation that nothing settles what they most often are.
func (f *inference) usual(n *compiled.Node) {
	if n.Kind != compiled.Operation || len(n.Args) == 0 {
		return
	}
	sig, x, y := f.Machine.Machine.Signature(n.Op), f.of(n), f.of(n.Args[0])
	switch n.Op {
	case mir.GIcmp, mir.GFcmp, mir.GIsFpclass:
		if x.bits == 0 {
			f.set(&x.elem, 1)
		}
	case mir.GUaddo, mir.GSaddo, mir.GUsubo, mir.GSsubo, mir.GUmulo, mir.GSmulo:
		f.set(&f.shapes[n.Shapes[1]].elem, 1)
	case mir.GSelect:
		if y.bits != 1 && x.lanes > 1 {
			f.set(&y.lanes, x.lanes)
		}
	case mir.GShuffleVector, mir.GCtlz, mir.GCttz, mir.GCtpop, mir.GCtlzZeroUndef, mir.GCttzZeroUndef:
		f.suggest(y, *x)
		f.suggest(x, *y)
	default:
		if sig.Props&mir.Shift != 0 || n.Op == mir.GFcopysign || n.Op == mir.GPtrAdd || n.Op == mir.GPtrmask {
			f.suggest(f.of(n.Args[len(n.Args)-1]), *x)
		}
	}
}

func (f *inference) scalar(n *compiled.Node) {
	for _, i := range n.Shapes {
		if s := &f.shapes[i]; s.bits != 0 && s.elem == 0 {
			f.set(&s.lanes, 1)
		}
	}
}

// whole gives a value of which nothing is known the width of a pointer.
func (f *inference) whole(n *compiled.Node) {
	for _, i := range n.Shapes {
		if s := &f.shapes[i]; s.bits == 0 {
			f.set(&s.lanes, 1)
			f.set(&s.elem, f.Machine.Machine.PointerBits)
		}
	}
}
