package rules

import (
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
)

// The predicates of compares, by the names of LLVM's condition codes without SET.
var (
	integerPredicates = map[string]string{
		"EQ": "eq", "NE": "ne", "GT": "sgt", "GE": "sge", "LT": "slt", "LE": "sle", "UGT": "ugt", "UGE": "uge", "ULT": "ult", "ULE": "ule",
	}
	floatPredicates = map[string]string{
		"OEQ": "oeq", "OGT": "ogt", "OGE": "oge", "OLT": "olt", "OLE": "ole", "ONE": "one", "O": "ord", "UO": "uno",
		"UEQ": "ueq", "UGT": "ugt", "UGE": "uge", "ULT": "ult", "ULE": "ule", "UNE": "une",
	}
)

func (at slot) isPredicate() bool {
	return at.param.Kind == mir.KindIntPred || at.param.Kind == mir.KindFloatPred
}

// compare makes t a compare.
func (b *builder) compare(t *term, code, left, right *dag.Node) *term {
	t.word, t.recast = "icmp", true
	if left.Type() == nil {
		b.unsupported(needsTypes, "")
	} else if left.Type().Float {
		t.word = "fcmp"
	}
	t.signature = b.signatures[t.word]
	t.args = []*term{b.source(code, slot{param: t.signature.Params[0]}), b.source(left, inRegister), b.source(right, inRegister)}
	if !t.args[0].predicate {
		b.unsupported("its compare has no condition code", code.String())
	}
	if isLaneMask(t) {
		extension := b.keep(term{word: "sext", signature: b.signatures["sext"], source: t.source, typ: t.typ, args: []*term{t}, recast: true})
		t.source, t.typ = nil, mir.S1
		return extension
	}
	return t
}

// isLaneMask reports whether a boolean is a vector of one lane, all ones if it is true. As a scalar it would be 1.
func isLaneMask(t *term) bool { return t.source != nil && t.source.Lanes == 1 && t.typ.Bits() > 1 }

// predicate translates a condition code.
func (b *builder) predicate(n *dag.Node, at slot) *term {
	name := strings.TrimPrefix(n.Def.Name(), "SET")
	t := b.keep(term{kind: word, word: integerPredicates[name], bare: true, predicate: true})
	switch {
	case at.unknown:
		return t
	case !at.isPredicate():
		b.unsupported("it has a condition code outside a compare", n.Def.Name())
		return t
	case at.param.Kind == mir.KindIntPred:
	case floatPredicates[name] != "":
		t.word = floatPredicates[name]
	case t.word != "":
		t.word, t.lenient = floatPredicates["O"+name], true
	}
	if t.word == "" {
		b.lack(Impossible, "its condition code does not fit its operands", nil, n.Def.Name())
	}
	return t
}

// settleCompare adapts a compare, or the condition of a select or a branch.
func (b *builder) settleCompare(t *term) {
	if t.is("fcmp") && len(t.args) > 0 && t.args[0].lenient {
		t.require(`hasFlag(root, "nnan")`, ofRule)
	}
	if (t.is("icmp") || t.is("fcmp")) && isLaneMask(t) || t.is("select") && len(t.args) > 0 && isLaneMask(t.args[0]) {
		b.unsupported(oneLane, t.word)
	}
	if !t.is("select") && !t.is("brcond") || len(t.args) == 0 {
		return
	}
	switch c := t.args[0]; {
	case c.typ.IsVector() || c.shown != "":
	case c.is("icmp") || c.is("fcmp"): // only its truth is read, so it can have any width
		if c.name == "" {
			c.typ = 0
		}
	case c.typ.Bits() > 1 && c.typ.Bits() <= 8: // SelectionDAG reads all the bits of a byte, and generic MIR only the first
		c.require("bitor(knownZeros(root), 1) == -1", ofRule)
	}
}
