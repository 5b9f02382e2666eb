package expr

import (
	"fmt"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// Build appends a tree to the current block of b, given a register for each Param, and leaves b in the block where the
// value is known. It returns one register, which is an s1 for a bool; or, for a string or a slice, the pointer and the length.
//
// The machine must be little-endian, with pointers of 64 bits. An error is an *Error, and leaves b of no use. A register of the
// wrong type is reported by b.Finish.
func Build(b *mir.Builder, tree *Node, params []mir.Reg, o Options) ([]mir.Reg, error) {
	if err := tree.Err(); err != nil {
		return nil, err
	} else if b == nil {
		return nil, &Error{noPos, "there is no builder"}
	} else if !tree.form.scalar() && !tree.form.sequence() {
		return nil, &Error{tree.pos, fmt.Sprintf("a result cannot be %v; take its address", tree.typ)}
	}
	g := builder{Builder: b, Options: o, params: params, tree: tree, large: tree.large, pos: noPos, known: make(map[fact]value, 16)}
	v := g.value(tree)
	if g.err != nil {
		return nil, g.err
	}
	g.buildFaults()
	if v.form.sequence() {
		return []mir.Reg{v.reg, v.length}, nil
	}
	return []mir.Reg{v.reg}, nil
}

// value is what a node gave. In a tree with a large literal, its form can be wider than the node's.
type value struct {
	reg, length mir.Reg
	form        form
}

// fact is a node that has been computed, or else a step that has been taken from a pointer: opNonNil, opOffset or opLoad. The
// code stores nothing, so none goes stale.
type fact struct {
	node    *Node
	pointer mir.Reg
	step    uint32
	detail  uint64 // the offset, or the form that was loaded
}

func notNil(p mir.Reg) fact { return fact{pointer: p, step: uint32(opNonNil)} }

// test is a block that will end by going to a fault or else to next.
type test struct {
	Fault
	failed     mir.Reg
	from, next mir.BlockID
}

type builder struct {
	*mir.Builder
	Options
	params []mir.Reg
	large  bool
	pos    int // of the nearest node that has one
	spent  int
	err    *Error

	known   map[fact]value // on every path to the current block
	learned []fact         // the keys of known, in order
	tests   []test

	tree *Node
	uses map[*Node]int // made when first needed
}

func (g *builder) failf(format string, args ...any) {
	if g.err == nil {
		g.err = &Error{g.pos, fmt.Sprintf(format, args...)}
	}
}

func (g *builder) learn(f fact, v value) {
	g.known[f], g.learned = v, append(g.learned, f)
}

// forget goes back to when only count facts were known.
func (g *builder) forget(count int) {
	for _, f := range g.learned[count:] {
		delete(g.known, f)
	}
	g.learned = g.learned[:count]
}

// formOf returns the form in which n is computed.
func (g *builder) formOf(n *Node) form {
	if n.widens(g.large) {
		return int128Form
	}
	return n.form
}

// enter starts on a node, and returns the position to go back to.
func (g *builder) enter(n *Node) (outer int) {
	if outer = g.pos; n.pos != noPos {
		g.pos = n.pos
	}
	if g.spent++; g.spent > maxNodes {
		g.failf("the expression has more than %d nodes, counting each as often as it is computed", maxNodes)
	}
	return outer
}

// once returns what a step from a pointer gives, and takes it only the first time.
func (g *builder) once(f fact, step func() value) value {
	v, ok := g.known[f]
	if !ok {
		v = step()
		g.learn(f, v)
	}
	return v
}

func (g *builder) value(n *Node) value {
	if v, ok := g.known[fact{node: n}]; ok {
		return v
	}
	if n.steers() {
		return value{reg: g.settle(n, g.flow(n)), form: boolForm}
	}
	outer := g.enter(n)
	v := value{form: g.formOf(n)}
	if g.err == nil {
		v.reg, v.length = g.compute(n, v.form)
	}
	// A constant is made again at each use, so that it holds no register in between.
	if n.op > opParam {
		g.learn(fact{node: n}, v)
	}
	g.pos = outer
	return v
}

func (g *builder) compute(n *Node, f form) (r, length mir.Reg) {
	switch n.op {
	case opConst:
		if f.class == text {
			return g.stringData(n.text), g.word(int64(len(n.text)))
		}
		r = g.constant(f, n.low, n.high)
	case opParam:
		if r = g.param(n); r == 0 {
			g.failf("there is no parameter %d", n.low)
		}
	case opConvert:
		v := g.operand(n.x, f)
		return v.reg, v.length
	case opLet:
		if n.x.op != opConst {
			g.value(n.x)
		}
		v := g.operand(n.y, f)
		return v.reg, v.length
	case opLoad:
		at := g.value(n.x).reg
		if f.class == aggregate {
			return at, 0
		}
		v := g.once(fact{pointer: at, step: uint32(opLoad), detail: uint64(f.class)<<8 | uint64(f.bits)}, func() (v value) {
			v.reg, v.length = g.load(f, at)
			return v
		})
		return v.reg, v.length
	case opLen, opRuneCount, opAddr, opNonNil, opOffset, opElement, opStride:
		r = g.access(n)
	case opCond:
		return g.conditional(n, f)
	case opMember:
		r = g.member(n)
	case opEq, opNe, opLt, opLe, opGt, opGe:
		r = g.comparison(n)
	case opShl, opShr, opUshr:
		r = g.shift(n, f)
	default:
		r = g.arithmetic(n, f)
	}
	return r, 0
}

// param returns the register of a parameter, or 0.
func (g *builder) param(n *Node) mir.Reg {
	if n.low >= uint64(len(g.params)) {
		return 0
	}
	return g.params[n.low]
}

// faultIf goes on in a new block unless an s1 is set.
func (g *builder) faultIf(failed mir.Reg, f Fault) {
	f.Pos = g.pos
	t := test{f, failed, g.Block(), g.NewBlock()}
	g.tests = append(g.tests, t)
	g.SetBlock(t.next)
}

// buildFaults comes last, so that the blocks of the faults lie out of the way.
func (g *builder) buildFaults() {
	end := g.Block()
	for _, t := range g.tests {
		block := g.NewBlock()
		g.SetCold(block)
		g.SetBlock(t.from)
		g.Branch(t.failed, block, t.next)
		if g.SetBlock(block); g.OnFault != nil {
			g.OnFault(g.Builder, t.Fault)
		} else {
			g.Instr(mir.GTrap)
		}
	}
	g.SetBlock(end)
}
