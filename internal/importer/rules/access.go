package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
)

// access is what the match of a rule does to memory.
type access struct {
	props mir.Props
	bits  int // of all its loads and stores: 0 if there are none, and unsettled if they differ or can vary
}

const unsettled = -1

// asked returns the conditions on a term, with those of the prelude's fragment that it may be.
func (b *builder) asked(t *term) []string {
	list := slices.Clone(b.meanings[t.word].conditions)
	for _, c := range t.conditions {
		list = append(list, c.text)
	}
	return list
}

func mentions(conditions []string, parts ...string) bool {
	return slices.ContainsFunc(conditions, func(c string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(c, part) })
	})
}

// moved returns the term whose type is that of the register that an access fills or stores.
func moved(t *term) *term {
	if len(t.signature.Results) == 0 && len(t.args) > 0 {
		return t.args[0]
	}
	return t
}

// memoryType returns the type that the fragments of a load or store give to memory, with the lanes of the value.
func (b *builder) memoryType(n *dag.Node, value *term) (t mir.Type, source *machine.Type) {
	for _, u := range n.Uses {
		if vt := b.Machine.Type(u.Fragment.Record.Field("MemoryVT").Def()); vt != nil {
			return b.lowLevel(vt), vt
		}
		if vt := b.Machine.Type(u.Fragment.Record.Field("ScalarMemoryVT").Def()); vt != nil && value.typ.IsVector() {
			return mir.Vector(value.typ.Lanes(), b.lowLevel(vt)), vt
		} else if vt != nil {
			return b.lowLevel(vt), vt
		}
	}
	return 0, nil
}

// settleAccess makes up for what SelectionDAG leaves unsaid of a load or store, and for what it says otherwise.
func (b *builder) settleAccess(t *term, n *dag.Node) *term {
	if t.word != "ld" && t.word != "st" {
		if b.pattern != nil && strings.HasPrefix(t.word, "atomic") && !mentions(b.asked(t), "memBits") {
			t.require(fmt.Sprint(memBitsIs, t.typ.Bits()), ofRule)
		}
		return t
	}
	value, asked := moved(t), b.asked(t)
	resizes := mentions(asked, "isAnyExtLoad", "isSignExtLoad", "isZeroExtLoad", "isTruncStore")
	memory, source := b.memoryType(n, value)
	float := source != nil && source.Float || value.source != nil && value.source.Float
	if b.pattern == nil {
		if resizes && float {
			b.unsupported(needsTypes, "")
		}
		return t
	}
	switch {
	case resizes && float && (memory == 0 || memory.Bits() >= value.typ.Bits()):
		b.unsupported("it converts a float in memory whose type it does not give", "")
	case resizes && float:
		return b.separate(t, memory, source)
	case resizes && memory.IsVector() && memory.Lanes() == value.typ.Lanes() && memory.Bits() < value.typ.Bits() && b.choose(2) == 1:
		return b.separate(t, memory, nil)
	case mentions(asked, "ExtLoad", "TruncStore"):
	case t.word == "st" && !mentions(asked, "memBits"):
		t.require("isNonTruncStore(root)", ofRule)
	case t.word == "ld" && (!mentions(asked, "memBits") || memory.Bits() == value.typ.Bits()):
		t.require("isNonExtLoad(root)", ofRule)
	case t.word == "ld": // how it extends is the target's secret
		t.require("isNonExtLoad(root) || isAnyExtLoad(root)", ofRule)
	}
	return t
}

// separate turns an access that converts into a plain one and a conversion.
func (b *builder) separate(t *term, memory mir.Type, source *machine.Type) *term {
	opcode := ""
	t.conditions = slices.DeleteFunc(t.conditions, func(c condition) bool {
		conversion := conversions[c.text]
		opcode = cmp.Or(opcode, conversion)
		return conversion != "" || strings.HasPrefix(c.text, memBitsIs)
	})
	if source != nil {
		opcode = map[string]string{"anyext": "fpext", "trunc": "fptrunc"}[opcode]
	}
	if opcode == "" || mentions(b.asked(t), "ExtLoad", "TruncStore") {
		b.unsupported("it converts in memory in a way that its C++ decides", "")
		return t
	}
	for i := range t.conditions {
		t.conditions[i].use = ofRule
	}
	t.uses, t.recast = nil, true
	conversion := b.keep(term{word: opcode, signature: b.signatures[opcode], recast: true})
	if t.word == "st" {
		conversion.args, conversion.typ, conversion.source, t.args[0] = []*term{t.args[0]}, memory, source, conversion
		b.plain(t, "store", "isNonTruncStore(root)")
		return t
	}
	conversion.args, conversion.typ, conversion.source, t.typ, t.source = []*term{t}, t.typ, t.source, memory, source
	b.plain(t, "load", "isNonExtLoad(root)")
	return conversion
}

var conversions = map[string]string{
	"isAnyExtLoad(root)": "anyext", "isSignExtLoad(root)": "sext", "isZeroExtLoad(root)": "zext", "isTruncStore(root)": "trunc",
}

// plain makes an access one of full width, by the prelude's fragment if it is not atomic.
func (b *builder) plain(t *term, fragment, full string) {
	if i := slices.IndexFunc(t.conditions, func(c condition) bool { return c.text == "!isAtomic(root)" }); i >= 0 {
		t.word, t.conditions = fragment, slices.Delete(t.conditions, i, i+1)
	} else {
		t.require(full, ofRule)
	}
}

// accessFunctions are those of the conditions that only a load, a store or a fence can be asked.
var accessFunctions = []string{
	"ExtLoad(", "TruncStore(", "memBits(", "align(", "addrSpace(", "isVolatile(", "isAtomic(", "ordering(", "OrStronger(", "isWeakerThan", "isNonTemporal(",
}

// checkAccess notes what a rule cannot do with a term that may access memory.
func (b *builder) checkAccess(t *term) {
	const moving = mir.MayStore | mir.HasEffects | mir.Terminator
	switch {
	case t.kind == operation && t.signature == nil:
	case !t.has(mir.MayLoad|mir.MayStore) && t.word != "fence":
		if len(t.conditions) > 0 && mentions(b.asked(t), accessFunctions...) {
			b.unsupported("it asks about the access of something that has none in generic MIR", t.word)
		}
	case t != b.root && slices.Contains(b.asked(t), "isAtomic(root)"):
		b.unsupported("it folds an atomic access into another operation", "")
	}
	if t != b.root && t.has(moving) {
		b.unsupported("it folds an operation with effects into another", t.word)
	}
}

func (b *builder) readAccess() {
	for t := range b.root.all() {
		if t.kind == operation && t.signature == nil || t.yields > 0 && !t.address {
			b.access.bits = unsettled // the author's fragment may hold a load
		}
		if !t.has(mir.MayLoad | mir.MayStore) {
			continue
		}
		bits, asked := unsettled, b.asked(t)
		for _, c := range asked {
			if n, err := strconv.Atoi(strings.TrimPrefix(c, memBitsIs)); err == nil {
				bits = n
			} else if c == "isNonExtLoad(root)" || c == "isNonTruncStore(root)" {
				bits = moved(t).typ.Bits()
			}
		}
		if b.access.props |= t.signature.Props & (mir.MayLoad | mir.MayStore); b.access.bits != 0 && b.access.bits != bits || bits%8 != 0 || bits == 0 {
			bits = unsettled
		}
		b.access.bits = bits
	}
}
