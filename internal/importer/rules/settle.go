package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
)

// signatureOf returns the signature of an opcode, or of the one that a fragment of the prelude only restricts.
func (c *context) signatureOf(word string) *mir.Signature {
	if m, isFragment := c.meanings[word]; isFragment {
		return c.signatures[m.opcode]
	}
	return c.signatures[word]
}

// values yields an operation, its other results and its operands.
func (t *term) values() iter.Seq[*term] {
	return slices.Values(slices.Concat([]*term{t}, t.results, t.args))
}

// makers has the opcode that puts an operand of each kind into a register.
var makers = map[string]string{"imm": "constant", "fimm": "fconstant", "frame": "frame_index", "global": "global_value", "pool": "constant_pool"}

// made returns the instruction that gives the value of a constant or a symbol.
func (b *builder) made(t *term) *term {
	opcode := makers[t.word]
	if t.kind == number {
		opcode = "constant"
	}
	maker := b.keep(term{word: opcode, signature: b.signatures[opcode], typ: t.typ, source: t.source, args: []*term{t}, recast: true})
	t.literal = true
	return maker
}

// settleRoot makes the root an instruction, and then gives addresses the operations that pointers have.
func (b *builder) settleRoot() {
	switch t := b.root; {
	case t.kind == operation || t.yields > 0 || t.word == "zeros" || t.word == "ones" || t.word == "splat":
	case t.kind == number && !t.bare || t.kind == leaf && makers[t.word] != "":
		b.root = b.made(t)
	case t.kind == leaf && t.hoisted && t.word == "" && b.crossesBanks(t):
		b.root = b.keep(term{word: "copy", signature: b.signatures["copy"], typ: t.typ, source: t.source, args: []*term{t}, recast: true})
	default:
		b.misfit("generic MIR has no instruction for it", "")
	}
	if t := b.root; t.is("add") && !t.recast && !t.hoisted && b.isAddress(t) && slices.ContainsFunc(t.args, isRegister) && b.choose(2) == 1 {
		b.forPointer = true
		b.point(&b.root)
	}
	for t := range b.root.all() {
		for i := range t.args {
			if t.args[i] = b.narrowed(t.args[i]); t.signature == nil {
				continue
			}
			if p, _ := t.signature.Param(i); p.Kind == mir.KindReg && p.Var == mir.PointerVar {
				b.point(&t.args[i])
			}
		}
		b.settleCompare(t)
	}
}

// narrowed returns a term without an extension that a mapping's trunc undoes. SelectionDAG widens what is narrower
// than its legal types, but generic MIR does not.
func (b *builder) narrowed(t *term) *term {
	if !t.is("trunc") || t.node != nil || t.name != "" || len(t.args) != 1 || t.args[0].name != "" {
		return t
	}
	switch wide := t.args[0]; {
	case wide.is("anyext") && len(wide.conditions) == 0 && wide.args[0].typ == t.typ:
		wide.args[0].recast = true
		return wide.args[0]
	case wide.is("ld") && len(wide.conditions) == 3 && includes(b.asked(wide), []string{"!isAtomic(root)", "isAnyExtLoad(root)", fmt.Sprint(memBitsIs, t.typ.Bits())}):
		t.word, t.signature, t.args = "load", wide.signature, wide.args
	}
	return t
}

// crossesBanks reports whether the result leaves a value in another bank than it was in, and settles which that was.
func (b *builder) crossesBanks(t *term) bool {
	result := b.pattern.Result
	for b.classOf(result) == nil && result.Kind == dag.Instruction && result.Def.Name() == "EXTRACT_SUBREG" && len(result.Kids) > 0 {
		result = result.Kids[0]
	}
	if t.class == nil && t.typ != 0 {
		t.class = b.bestClass(classKey{typ: t.source})
	}
	to := b.classOf(result)
	return t.class != nil && to != nil && t.class.Bank != to.Bank
}

func isRegister(t *term) bool { return t.kind == leaf && t.word == "" }

// isAddress reports whether a value is of the type that SelectionDAG has for pointers.
func (b *builder) isAddress(t *term) bool {
	return t.typ == mir.Scalar(b.Machine.PointerBits) && t.source != nil && !t.source.Float && t.source.Lanes == 0 && t.source.Name != "x86mmx"
}

// canPoint reports whether a term can match a pointer as it is.
func canPoint(t *term) bool {
	return t.kind != operation || t.signature == nil || len(t.signature.Results) > 0 && takesPointers(t, t.signature.Results[0])
}

// point turns the integer in some place into a pointer.
func (b *builder) point(at **term) {
	switch t := *at; {
	case t.is("add") && len(t.args) == 2:
		if base, offset := t.args[0], t.args[1]; base.isConstant() || !canPoint(base) && !base.is("add") && canPoint(offset) && !offset.isConstant() ||
			t == b.root && !isRegister(base) {
			t.args[0], t.args[1] = offset, base
		}
		t.word, t.signature, t.recast = "ptr_add", b.signatures["ptr_add"], true
	case !canPoint(t):
		*at = b.keep(term{word: "inttoptr", signature: b.signatures["inttoptr"], args: []*term{t}, recast: true})
	default:
		t.address = true
	}
}

const (
	oneLane      = "generic MIR has no vector of one lane"
	foreignFloat = "generic MIR does not tell its floating-point type from the IEEE one of that width"
)

func isForeignFloat(t *term) bool {
	return t.source != nil && (strings.HasSuffix(t.source.Name, "bf16") || t.source.Name == "ppcf128")
}

// checkTerms notes what generic MIR cannot have, or a rule cannot match.
func (b *builder) checkTerms() {
	for t := range b.root.all() {
		if b.checkAccess(t); t.word == "fimm" && isForeignFloat(t) {
			b.unsupported(foreignFloat, t.source.Name)
		}
		if t.kind != operation || t.signature == nil || b.opcodes[t.word] != nil {
			continue
		}
		vectors, known := false, true
		for v := range t.values() {
			if readsFloats(t.word) && isForeignFloat(v) {
				b.unsupported(foreignFloat, v.source.Name)
			}
			vectors, known = vectors || v.typ.IsVector(), known && (v.typ != 0 || v.bare)
		}
		if !vectors && known && strings.Contains(t.word, "vec") {
			b.unsupported(oneLane, t.word)
		}
		if len(t.args) == 1 && t.typ != 0 && t.args[0].typ != 0 {
			from, to := t.args[0].typ.Bits(), t.typ.Bits()
			if t.has(mir.Widens) && to <= from || t.has(mir.Narrows) && to >= from || t.has(mir.SameSize) && to != from {
				b.unsupported("its widths are not those that the generic opcode allows", t.word)
			}
		}
	}
}
