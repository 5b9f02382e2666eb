package selector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
	"github.com/tblgen/tblgen/internal/typed"
)

// Meanings is for "tblgen verify". It returns each does and sets as a tree.
func (p tools) Meanings() *compiled.Meanings {
	c := p.compiler
	c.exported.Do(func() { c.meanings = c.exportMeanings() })
	return c.meanings
}

func (c *compiler) exportMeanings() *compiled.Meanings {
	out := &compiled.Meanings{Target: c.t, Machine: c.table.Machine, Yields: map[string]*compiled.Yield{}, Enums: map[string][]*compiled.Tree{}}
	out.Intrinsics = c.intrinsics
	for name, y := range c.t.Yields {
		places, widths := c.yieldPlaces(y)
		out.Yields[name] = &compiled.Yield{Operands: places, Does: c.tree(y.Record, y.Does, widths, 0)}
	}
	for _, in := range c.t.Instrs {
		x := c.exportInstr(c.instrs[in.Name])
		for _, o := range x.Operands {
			if y := out.Yields[o.Fragment]; y != nil && x.MemBits != 0 {
				y.Accessed = true
			}
		}
		out.Instrs = append(out.Instrs, x)
	}
	for _, op := range c.t.Opcodes {
		out.Opcodes = append(out.Opcodes, c.exportOpcode(op))
	}
	flags := c.flagWidths()
	for name, enum := range c.t.Enums {
		if len(enum.Values) > 0 && enum.Values[0].Does != nil {
			for _, v := range enum.Values {
				out.Enums[name] = append(out.Enums[name], c.tree(enum.Record, v.Does, flags, 1))
			}
		}
	}
	out.Relocs = make([]*compiled.Tree, len(c.m.Relocs))
	for i, reloc := range c.t.RelocMeanings {
		out.Relocs[i] = c.tree(model.Record{Name: reloc.Name.Value}, reloc.Is, c.relocWidths(), c.m.PointerBits)
	}
	return out
}

func placeOf(name string, p position, bits int) compiled.Place {
	return compiled.Place{
		Name: name, Count: 1, Bits: bits, Class: p.class, Fixed: p.fixed, Number: p.kinds == immItem || p.kinds == enumItem, Immediate: p.imm, Enum: p.enum,
	}
}

func (c *compiler) operandPlace(name string, p position) compiled.Place {
	place := placeOf(name, p, c.bitsOf(p))
	if p.imm != nil && p.imm.Where != nil {
		place.Fits = (&elaborator{drafter: c.own}).restrict(p.imm, predicates.Var{Kind: mir.KindImm})
	}
	return place
}

func (c *compiler) exportInstr(in *instr) *compiled.Instr {
	out := &compiled.Instr{Instr: in.Instr, MemBits: in.memBits, Flags: map[string]*compiled.Tree{}, Values: map[string]*typed.Expr{}}
	for i, p := range in.outs {
		out.Results = append(out.Results, placeOf(p.name[1:], p, c.bitsOf(p)))
		out.Results[i].First = i
	}
	first := 0
	for _, o := range in.Ins {
		list := c.positions(o)
		place := compiled.Place{Name: o.Name, Count: len(list), Fragment: o.Word}
		if len(list) == 1 && !list[0].yielded {
			place = c.operandPlace(o.Name, list[0])
		}
		place.First, first = first, first+len(list)
		out.Operands = append(out.Operands, place)
	}
	for _, m := range in.Does {
		if len(in.Outs) == 0 {
			out.Effect = c.tree(in.Record, m.Is, in.widths, 0)
			continue
		}
		result := &out.Results[max(0, slices.IndexFunc(in.Outs, func(o *model.Pattern) bool { return o.Name == m.Name.Value }))]
		result.Does = c.tree(in.Record, m.Is, in.widths, result.Bits)
	}
	if in.Otherwise != nil {
		out.Otherwise = c.tree(in.Record, in.Otherwise, in.widths, 0)
	}
	for _, m := range in.Sets {
		out.Flags[m.Name.Value] = c.tree(in.Record, m.Is, in.widths, 1)
	}
	for name, x := range in.lets {
		out.Values[name[1:]] = x
	}
	return out
}

func (c *compiler) exportOpcode(op *model.Opcode) *compiled.Opcode {
	results := len(c.opcodeSignature(op).Results)
	out := &compiled.Opcode{Opcode: op, Trees: make([]*compiled.Tree, max(1, results))}
	widths := map[string]int{}
	for _, name := range op.Names {
		widths[name.Value] = 0
	}
	for _, m := range op.Does {
		i := slices.IndexFunc(op.Names, func(name diag.Text) bool { return m.Name.Value != "" && name.Value == m.Name.Value })
		out.Trees[max(0, i)] = c.tree(op.Record, m.Is, widths, 0)
	}
	return out
}

// sighting is a pattern that was matched against a value.
type sighting struct {
	*model.Pattern
	own bool // it is not a part of a fragment
}

// tree describes a pattern again, and keeps what that finds. Of a fragment's alternatives, it takes the first that fits.
func (c *compiler) tree(r model.Record, p *model.Pattern, widths map[string]int, bits int) *compiled.Tree {
	out := &compiled.Tree{Fault: r.Name + " does not say what each of its values means"}
	wheels := new(choices)
	for n, more := 0, p != nil; more && n < maxVariants; n, more = n+1, wheels.advance() {
		e := &elaborator{drafter: c.own, mode: describing, rule: &model.Rule{Record: r, Match: p}, choices: wheels, declared: widths, seen: map[*value][]sighting{}}
		b := treeBuilder{elaborator: e, nodes: map[*value]*compiled.Node{}, shapes: map[*width]int{}}
		err := diag.Catch(func() {
			e.describeTo(bits)
			b.out.Root = b.node(e.top)
		})
		if err == nil {
			return &b.out
		}
		out.Fault = fmt.Sprintf("the meaning of %s cannot be written out: %s", r.Name, cmp.Or(err.Message, "it contradicts itself"))
	}
	return out
}

type treeBuilder struct {
	*elaborator
	out    compiled.Tree
	nodes  map[*value]*compiled.Node
	shapes map[*width]int
}

// shape returns the index of a value's shape. One that is not in a register has the given bits.
func (b *treeBuilder) shape(v *value, bits int) []int {
	w := &width{bits: bits}
	if v.width != nil {
		w = v.width.root()
	}
	if _, ok := b.shapes[w]; !ok {
		b.shapes[w], b.out.Shapes = len(b.out.Shapes), append(b.out.Shapes, compiled.Shape{Bits: w.bits, Type: w.typ})
	}
	return []int{b.shapes[w]}
}

func (b *treeBuilder) node(v *value) *compiled.Node {
	if b.nodes[v] == nil {
		b.nodes[v] = b.build(v)
	}
	return b.nodes[v]
}

func (b *treeBuilder) build(v *value) *compiled.Node {
	for _, p := range b.seen[v] {
		if p.Kind == model.Operation && (p.Bare || b.fragments[p.Word] == nil) {
			return b.operation(p.Pattern, v)
		}
	}
	for _, p := range b.seen[v] {
		switch {
		case p.Kind == model.Integer:
			return &compiled.Node{Kind: compiled.Integer, Int: p.Int, Shapes: b.shape(v, 64)}
		case p.Kind == model.Word && v.kind == mir.KindIntrinsic:
			return &compiled.Node{Kind: compiled.IntrinsicName, Name: p.Word, Shapes: b.shape(v, 64)}
		case p.Kind == model.Word && v.width == nil:
			return &compiled.Node{Kind: compiled.Predicate, Int: int64(predicateNamed(p.Pattern, v.kind)), Shapes: b.shape(v, 64)}
		case p.Word == "zeros" && !p.namesOperand():
			return &compiled.Node{Kind: compiled.Integer, Shapes: b.shape(v, 64)}
		case p.Word == "ones" && !p.namesOperand():
			return &compiled.Node{Kind: compiled.Integer, Int: -1, Shapes: b.shape(v, 64)}
		case p.namesOperand():
			bits := b.declared[p.Name]
			if v.kind == mir.KindBlock || v.kind == mir.KindGlobal || v.kind == mir.KindFrame || v.kind == mir.KindPool {
				bits = b.m.PointerBits
			} else if v.kind != mir.KindNone || bits == 0 || b.isImmediate(p.Name) {
				bits = 64
			}
			hint := b.parseType(p.Word)
			return &compiled.Node{Kind: compiled.Named, Name: p.Name, Hint: hint, Shapes: b.shape(v, cmp.Or(hint.Bits(), bits))}
		}
	}
	if v.same == nil {
		leaveOpen(v.name)
	}
	return b.node(v.same)
}

// leaveOpen abandons a tree. That is no fault in the target, which only proofs find lacking.
func leaveOpen(what string) { diag.Throw(&diag.Error{Message: "it leaves " + what + " open"}) }

func (p sighting) namesOperand() bool {
	return p.Kind == model.Named && p.own && p.Name != "" && p.Name != "_"
}

func (b *treeBuilder) operation(p *model.Pattern, v *value) *compiled.Node {
	if p.Word == "splat" {
		lane := slices.IndexFunc(b.values, func(o *value) bool { return o.spread && b.seen[o][0].Pattern == p.Args[0] && b.nodes[o] == nil })
		return &compiled.Node{Op: mir.GSplatVector, Args: []*compiled.Node{b.node(b.values[lane])}, Shapes: b.shape(v, 0)}
	}
	n := v.node
	out := &compiled.Node{Op: mir.Opcode(n.step.keys[0]), MemBits: n.known}
	results := len(n.operands) - len(p.Args)
	for _, r := range n.operands[:results] {
		out.Shapes = append(out.Shapes, b.shape(r, 0)...)
	}
	for _, o := range n.operands[results:] {
		out.Args = append(out.Args, b.node(o))
	}
	if p.Repeat && out.Op != mir.GBuildVector {
		leaveOpen("the number of operands of " + p.Word)
	} else if p.Repeat {
		out.Op, out.Args = mir.GSplatVector, out.Args[:1]
	}
	return out
}
