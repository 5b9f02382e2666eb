package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/td/tablegen"
)

// slot is the place of a node in generic MIR.
type slot struct {
	param   mir.Param // the zero Param takes anything
	root    bool
	unknown bool // its parent has no meaning
}

var inRegister = slot{param: mir.Param{Kind: mir.KindReg}}

// source translates a node of a pattern's source.
func (b *builder) source(n *dag.Node, at slot) *term {
	if t := b.terms[n]; t != nil { // a mapping names an operand twice
		return b.keep(term{kind: leaf, name: b.nameOf(t, "x"), typ: t.typ, source: t.source, bare: t.bare, word: leafWord(t)})
	}
	b.mention(n.Def)
	for _, u := range n.Uses {
		b.mention(u.Fragment.Record)
	}
	var t *term
	uses := n.Uses
	if i := slices.IndexFunc(uses, func(u dag.Use) bool { return b.Mapping.HasNode(u.Fragment.Record.Name()) }); i >= 0 {
		t, uses = b.mapped(uses[i].Fragment.Record, n, uses[i].Operands, at), uses[:i]
	} else {
		t = b.node(n, at)
	}
	b.terms[n] = t
	b.applyUses(t, n, uses)
	if t.has(mir.MayLoad|mir.MayStore) && n.Kind == dag.Op && len(uses) == len(n.Uses) {
		t = b.settleAccess(t, n)
		b.terms[n] = t
	}
	if n.Name != "" {
		b.bind(n.Name, t)
	}
	if t.node == nil || t.hoisted {
		t.node = n
	}
	return t
}

func leafWord(t *term) string {
	if t.kind == leaf {
		return t.word
	}
	return ""
}

// bind gives a term a name of LLVM's.
func (b *builder) bind(name string, t *term) {
	first := b.bound[name]
	switch {
	case first == nil:
		b.bound[name] = t
		if t.name == "" && t.kind != number && t.kind != word && t.kind != operation {
			t.name = spell(name)
		}
	case first == t:
	case first.kind == share:
		b.unsupported(scattered, first.args[0].word)
	case first.isConstant() && t.isConstant() && (first.kind != leaf || t.kind != leaf || first.bare != t.bare || first.word != t.word):
		b.demand(b.nameOf(first, name) + " == " + b.nameOf(t, name))
	case t.name != "" && t.name != first.name || t.bare != first.bare || t.kind == word || t.kind == computed:
		b.unsupported("it uses one name for things that generic MIR keeps apart", "$"+name)
	default:
		if first.name == "" && first.kind == operation {
			first.name = spell(name)
		}
		if t.name = b.nameOf(first, name); t.kind == leaf && first.kind == leaf {
			t.word = cmp.Or(t.word, first.word)
			first.word = cmp.Or(first.word, t.word)
		}
	}
}

func (b *builder) node(n *dag.Node, at slot) *term {
	switch n.Kind {
	case dag.Op:
		return b.operation(n, at)
	case dag.Intrinsic:
		return b.intrinsic(n)
	case dag.Complex:
		return b.complex(n, at)
	case dag.Value:
		return b.value(n, at)
	case dag.Register:
		return b.physical(n, at)
	case dag.Int:
		return b.literal(n, at)
	case dag.ValueType:
		return b.keep(term{kind: number, number: int64(b.lowLevel(b.Machine.Type(n.Def)).Elem().Bits()), bare: true})
	case dag.Marker:
		return b.marker(n)
	case dag.CondCode:
		return b.predicate(n, at)
	}
	b.unsupported("its source has something that is no operation", n.String())
	return b.unknown(n, n.Kids)
}

// typed returns a term with the type of a node's first result.
func (b *builder) typed(kind termKind, word string, n *dag.Node) *term {
	t := b.keep(term{kind: kind, word: word, source: n.Type(), typ: b.typeOf(n.Type())})
	if kind == operation {
		t.signature = b.signatureOf(word)
		b.need(b.opcodes[word])
	}
	return t
}

// typeOf returns the type that generic MIR has for a value. It notes if there is none.
func (b *builder) typeOf(vt *machine.Type) mir.Type {
	typ := b.lowLevel(vt)
	switch {
	case vt == nil || typ != 0 || vt.Name == "OtherVT":
	case vt.Scalable:
		b.unsupported("it has a scalable vector", vt.Name)
	default:
		b.unsupported("it has a type that generic MIR lacks", vt.Name)
	}
	return typ
}

// furtherResults gives an operation the results of its node after the first.
func (b *builder) furtherResults(t *term, n *dag.Node) {
	for _, vt := range n.Types[min(1, len(n.Types)):] {
		t.results = append(t.results, b.keep(term{kind: leaf, source: vt, typ: b.typeOf(vt)}))
	}
}

// unknown stands for a node without a meaning. Its operands may lack more.
func (b *builder) unknown(n *dag.Node, kids []*dag.Node) *term {
	t := b.typed(operation, "", n)
	for _, kid := range kids {
		t.args = append(t.args, b.source(kid, slot{unknown: true}))
	}
	return t
}

// held returns a leaf for a node that can be an operand by itself, or the value of a register.
func (b *builder) held(kind termKind, word string, n *dag.Node, bare bool) *term {
	if bare {
		return b.keep(term{kind: kind, word: word, source: n.Type(), bare: true})
	}
	return b.typed(kind, word, n)
}

func (at slot) isImmediate() bool {
	return at.param.Kind != mir.KindNone && at.param.Kind != mir.KindReg
}

func (b *builder) value(n *dag.Node, at slot) *term {
	t := b.held(leaf, "", n, at.isImmediate())
	t.class = usable(b.Machine.Class(n.Def))
	switch {
	case at.param.Kind == mir.KindImm:
		t.word = "imm"
	case at.isPredicate():
		t.predicate = true
	case t.bare:
	case b.places[n.Name].immediate && b.Machine.Class(n.Def) == nil && n.Type() != nil && n.Type().Integer && n.Type().Lanes == 0:
		// SelectionDAG would pass any value on, but only a constant makes a sound instruction.
		t.word, t.recast = "imm", true
	}
	if b.pattern == nil {
		t.class = nil
	}
	return t
}

// physical translates a register in a source, which stands for any value and says where that must go.
func (b *builder) physical(n *dag.Node, at slot) *term {
	r := b.Machine.Register(n.Def)
	t := b.held(leaf, "", n, at.isImmediate())
	if r == nil || usable(r.Class) == nil {
		b.unsupported(usesFlags, n.Def.Name())
		return t
	}
	t.class, t.recast = nil, true
	if b.bound[registerKey(r)] == nil && n.Name == "" {
		t.name = b.fresh(r.Name)
	}
	if b.places[n.Name].class == nil {
		t.class = r.Class
	}
	if n.Name != "" {
		t.name = spell(n.Name)
	}
	b.bind(registerKey(r), t)
	return t
}

const usesFlags = "it passes a value through a register of flags"

// registerKey is the name under which the value for a register is bound. No name of LLVM's is like it.
func registerKey(r *machine.Register) string { return "%" + r.Name }

func (b *builder) literal(n *dag.Node, at slot) *term {
	t := b.held(number, "", n, at.isImmediate())
	if t.number = n.Int; n.Type() != nil && n.Type().Lanes == 0 && n.Type().Bits > 0 && n.Type().Bits < 64 {
		if t.number = mir.SignExtend(n.Int, n.Type().Bits); t.number != n.Int && n.Int>>n.Type().Bits != 0 {
			b.lack(Impossible, "it has a number that its type cannot hold", nil, n.String())
		}
	}
	if t.typ.IsVector() {
		b.lack(Impossible, "LLVM never matches it", nil, "a number stands for a vector")
	}
	return t
}

func (b *builder) marker(n *dag.Node) *term {
	t := b.typed(leaf, "", n)
	switch n.Def.Name() {
	case "immAllZerosV":
		t.word = "zeros"
	case "immAllOnesV":
		t.word, t.number = "ones", -1
	case "srcvalue":
		return t
	default:
		b.unsupported("its source has something that is no operation", n.Def.Name())
	}
	if t.typ != 0 && !t.typ.IsVector() {
		t.kind, t.word, t.recast = number, "", true
	}
	return t
}

// leaves has the constraints for the nodes that are operands in MIR, by their ISD names without "Target".
var leaves = map[string]string{
	"Constant": "imm", "ConstantFP": "fimm", "BasicBlock": "block", "FrameIndex": "frame", "GlobalAddress": "global",
	"GlobalTLSAddress": "global", "ConstantPool": "pool",
}

func (b *builder) operation(n *dag.Node, at slot) *term {
	if b.Mapping.HasNode(n.Def.Name()) {
		return b.mapped(n.Def, n, n.Kids, at)
	}
	name := isdName(n.Def)
	plain := strings.TrimPrefix(name, "Target")
	if constraint := leaves[plain]; constraint != "" && len(n.Kids) == 0 {
		t := b.held(leaf, constraint, n, at.isImmediate() || constraint == "block")
		switch plain {
		case "GlobalAddress":
			t.require("!isThreadLocal(value)", len(n.Uses))
		case "GlobalTLSAddress":
			t.require("isThreadLocal(value)", len(n.Uses))
		}
		return t
	}
	switch plain {
	case "JumpTable":
		return b.symbol("jump_table", n)
	case "BlockAddress":
		return b.symbol("block_addr", n)
	case "CONDCODE", "VALUETYPE":
		return b.keep(term{kind: leaf, bare: true, predicate: at.isPredicate()})
	}
	if b.generic.HasNode(name) {
		if b.pattern == nil {
			b.unsupported(needsTypes, "")
		} else if forms := b.formsOf(b.generic, n.Def, name, n, n.Kids); len(forms) > 0 {
			return b.instantiate(forms[b.choose(len(forms))], n, n.Kids, at)
		}
	}
	if t := b.special(name, n, at); t != nil {
		return t
	}
	return b.equivalent(n)
}

// symbol translates a node that has no constraint of its own in match. Its name goes to the operand.
func (b *builder) symbol(opcode string, n *dag.Node) *term {
	t := b.typed(operation, opcode, n)
	t.args, t.recast = []*term{{kind: leaf, bare: true}}, true
	return t
}

// special translates the nodes whose operands or opcode differ from case to case. It gives nil for any other.
func (b *builder) special(name string, n *dag.Node, at slot) *term {
	switch kids := n.Kids; {
	case name == "SETCC" && len(kids) == 3:
		return b.compare(b.typed(operation, "", n), kids[2], kids[0], kids[1])
	case name == "BR_CC" && len(kids) == 4:
		t := b.typed(operation, "brcond", n)
		t.args = []*term{b.compare(b.keep(term{}), kids[0], kids[1], kids[2]), b.source(kids[3], slot{param: mir.Param{Kind: mir.KindBlock}})}
		return t
	case name == "SELECT_CC" && len(kids) == 5:
		t := b.typed(operation, "select", n)
		t.args = []*term{b.compare(b.keep(term{}), kids[4], kids[0], kids[1]), b.source(kids[2], inRegister), b.source(kids[3], inRegister)}
		return t
	case name == "BITCAST" && len(kids) == 1:
		if from, to := b.lowLevel(kids[0].Type()), b.lowLevel(n.Type()); from == to && to != 0 {
			return b.transparent(b.source(kids[0], slot{param: inRegister.param, root: at.root}))
		}
	}
	return nil
}

// transparent marks a term as standing for a node above it too, which generic MIR has no instruction for.
func (b *builder) transparent(t *term) *term {
	t.hoisted = true
	return t
}

// equivalent translates a node that is one generic opcode.
func (b *builder) equivalent(n *dag.Node) *term {
	opcode, equivalent := b.opcodeOf(n)
	s, kids := b.signatures[opcode], n.Kids
	if opcode == "build_vector" && len(kids) > 0 && n.Type() != nil && b.lowLevel(kids[0].Type()).Bits() > b.lowLevel(n.Type()).Elem().Bits() {
		opcode, s = "build_vector_trunc", b.signatures["build_vector_trunc"]
	}
	if s == nil || len(kids) < len(s.Params) || len(kids) > len(s.Params) && s.Repeat == 0 || len(n.Types) != len(s.Results) && !s.MoreResults || isCall(opcode) {
		if strings.Contains(n.Def.Field("Opcode").Text(), "STRICT_") {
			b.unsupported("generic MIR has no strict form of its operation", n.Def.Name())
		} else {
			b.lack(Node, n.Def.Name(), n.Def, "")
		}
		return b.unknown(n, kids)
	}
	t := b.typed(operation, opcode, n)
	if opcode == "st" && isPointer(n, 0) { // atomic_store had its address first until LLVM 18
		kids = []*dag.Node{kids[1], kids[0]}
	}
	b.furtherResults(t, n)
	for i, kid := range kids {
		param, _ := s.Param(i)
		if own := b.opcodes[opcode]; own != nil {
			t.args = append(t.args, b.ownOperand(own.Record.Field("InOperandList").At(i).Def(), kid))
		} else {
			t.args = append(t.args, b.source(kid, slot{param: param}))
		}
	}
	switch {
	case !t.has(mir.MayLoad | mir.MayStore):
	case equivalent.Field("CheckMMOIsAtomic").Bool() || isdName(n.Def) == "ATOMIC_LOAD" || isdName(n.Def) == "ATOMIC_STORE":
		t.require("isAtomic(root)", len(n.Uses))
	case equivalent.Field("CheckMMOIsNonAtomic").Bool() || isdName(n.Def) == "LOAD" || isdName(n.Def) == "STORE":
		t.require("!isAtomic(root)", len(n.Uses))
	}
	return t
}

// ownOperand translates an operand of one of the target's own opcodes. As in LLVM, a timm is an immediate and an imm is
// a register, whatever the opcode lists.
func (b *builder) ownOperand(listed *tablegen.Record, n *dag.Node) *term {
	immediate := listed.Field("IsImmediate").Bool()
	if n.Kind == dag.Op {
		immediate = isdName(n.Def) == "TargetConstant"
	}
	return b.looseOperand(n, immediate && b.Machine.Class(n.Def) == nil, listed.Field("IsPointer").Bool())
}

// looseOperand translates an operand of which a signature says nothing.
func (b *builder) looseOperand(n *dag.Node, immediate, pointer bool) *term {
	if immediate {
		return b.source(n, slot{param: mir.Param{Kind: mir.KindImm}})
	}
	t := b.source(n, inRegister)
	if pointer {
		b.point(&t)
	}
	t.loose = true
	return t
}

// isPointer reports whether the profile of a node says that an operand is an address.
func isPointer(n *dag.Node, operand int) bool {
	for _, c := range n.Def.Field("TypeProfile").Def().Field("Constraints").List() {
		if c.Def().IsA("SDTCisPtrTy") && c.Def().Field("OperandNum").Int() == int64(operand+len(n.Types)) {
			return true
		}
	}
	return false
}
