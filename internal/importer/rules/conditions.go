package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/cxx"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/mapping"
	"github.com/tblgen/tblgen/td/tablegen"
)

// typedRecord is a fragment or a transform at one type.
type typedRecord struct {
	record    *tablegen.Record
	at        *machine.Type
	immediate bool
}

// translation is an expression for C++, or why there is none.
type translation struct {
	text, failure string
	fields        []string      // of a fragment, the conditions that its fields give
	laneBits      int           // of its ScalarMemoryVT
	foreign       *machine.Type // its MemoryVT, if generic MIR lacks that
}

// flagFields has the condition of each field of a PatFrag that is a bit, for true and for false.
var flagFields = [][3]string{
	{"IsNonExtLoad", "isNonExtLoad(root)"},
	{"IsAnyExtLoad", "isAnyExtLoad(root)"},
	{"IsSignExtLoad", "isSignExtLoad(root)"},
	{"IsZeroExtLoad", "isZeroExtLoad(root)"},
	{"IsTruncStore", "isTruncStore(root)", "isNonTruncStore(root)"},
	{"IsAtomicOrderingMonotonic", `ordering(root) == "monotonic"`},
	{"IsAtomicOrderingAcquire", `ordering(root) == "acquire"`},
	{"IsAtomicOrderingRelease", `ordering(root) == "release"`},
	{"IsAtomicOrderingAcquireRelease", `ordering(root) == "acq_rel"`},
	{"IsAtomicOrderingSequentiallyConsistent", `ordering(root) == "seq_cst"`},
	{"IsAtomicOrderingAcquireOrStronger", "isAcquireOrStronger(root)", "isWeakerThanAcquire(root)"},
	{"IsAtomicOrderingReleaseOrStronger", "isReleaseOrStronger(root)", "isWeakerThanRelease(root)"},
	{"HasOneUse", "hasOneUse(root)"},
	{"HasNoUse", "hasNoUse(root)"},
}

// fieldConditions returns what the fields of a PatFrag ask, except ScalarMemoryVT. IsUnindexed asks nothing, since an
// indexed access has an opcode of its own, and nor do IsLoad, IsStore and IsAtomic, which only say what the node is.
func (c *context) fieldConditions(r *tablegen.Record) []string {
	var list []string
	for _, f := range flagFields {
		if v := r.Field(f[0]); v.Bool() {
			list = append(list, f[1])
		} else if f[2] != "" && v.Kind() != tablegen.None && v.Kind() != tablegen.Unset {
			list = append(list, f[2])
		}
	}
	if vt := r.Field("MemoryVT").Def(); vt != nil {
		list = append(list, fmt.Sprint(memBitsIs, c.lowLevel(c.Machine.Type(vt)).Bits()))
	}
	if spaces := r.Field("AddressSpaces").List(); len(spaces) == 1 {
		list = append(list, fmt.Sprint("addrSpace(root) == ", spaces[0].Int()))
	} else if len(spaces) > 1 {
		numbers := make([]string, len(spaces))
		for i, space := range spaces {
			numbers[i] = fmt.Sprint(space.Int())
		}
		list = append(list, "addrSpace(root) in ["+strings.Join(numbers, ", ")+"]")
	}
	if least := r.Field("MinAlignment").Int(); least > 1 {
		list = append(list, fmt.Sprint("align(root) >= ", least))
	}
	return list
}

const memBitsIs = "memBits(root) == "

// states reports whether some fragment at a node has a field that is true.
func states(n *dag.Node, field string) bool {
	return slices.ContainsFunc(n.Uses, func(u dag.Use) bool { return u.Fragment.Record.Field(field).Bool() })
}

// applyUses gives a term the conditions of the fragments whose root it is.
func (b *builder) applyUses(t *term, n *dag.Node, uses []dag.Use) {
	if len(uses) == 0 {
		return
	}
	named := !t.hoisted && !t.recast || t.word == "imm" && !t.hoisted
	subject := typedRecord{at: n.Type(), immediate: t.kind != operation && (t.isConstant() || t.word == "fimm")}
	if len(n.Types) == 0 && len(n.Kids) > 0 && t.has(mir.MayStore) {
		subject.at = moved(t).source
	}
	for i, u := range slices.Backward(uses) {
		subject.record = u.Fragment.Record
		found, level := b.condition(subject), ofRule
		if named {
			level = i
		}
		if found.failure != "" {
			b.lack(Condition, subject.record.Name(), subject.record, found.failure)
		} else if found.text == "false" {
			b.lack(Impossible, subject.record.Name()+" does not hold", subject.record, "")
		}
		for _, text := range found.fields {
			t.require(text, level)
		}
		if found.laneBits != 0 {
			t.require(b.laneCondition(t, found.laneBits), level)
		}
		if found.foreign != nil {
			b.typeOf(found.foreign)
		}
		if text := found.text; t.kind == operation && strings.Contains(text, "value") {
			t.require(b.aboutLast(text, n), level)
		} else {
			t.require(text, level)
		}
	}
	if !named {
		return
	}
	t.uses = make([]use, len(uses))
	for i, u := range uses {
		t.uses[i].fragment = b.fragments[u.Fragment.Record]
		for _, operand := range u.Operands {
			t.uses[i].operands = append(t.uses[i].operands, b.terms[operand])
		}
	}
}

// aboutLast returns an expression about an operation, in which "value" stands for its last operand.
func (b *builder) aboutLast(text string, n *dag.Node) string {
	return mapping.Rename(text, func(name string) string {
		if name != "value" {
			return name
		}
		if len(n.Kids) == 0 || b.terms[n.Kids[len(n.Kids)-1]] == nil {
			b.misfit("the mapping reads an operand that generic MIR does not have", n.Def.Name())
			return name
		}
		last := b.terms[n.Kids[len(n.Kids)-1]]
		if isRegister(last) && !last.bare {
			last.word, last.recast = "imm", true
		}
		return b.nameOf(last, "last")
	})
}

// laneCondition says how wide the lanes of an access are in memory.
func (b *builder) laneCondition(t *term, bits int) string {
	value := "root"
	if t.has(mir.MayStore) && !t.has(mir.MayLoad) && len(t.args) > 0 {
		value = b.nameOf(t.args[0], "value")
	}
	return fmt.Sprintf("%s%d * lanes(%s)", memBitsIs, bits, value)
}

// condition returns what a fragment asks of its root.
func (b *builder) condition(key typedRecord) translation {
	found, known := b.conditions[key]
	if known {
		return found
	}
	if found = b.code(key); key.at == nil && b.pattern == nil {
		// In a fragment by itself, it must be the same whatever the type turns out to be.
		var probes []translation
		for _, vt := range b.Machine.Types {
			if vt.Name == "i8" || vt.Name == "i64" || vt.Name == "v4f32" && !key.immediate {
				probes = append(probes, b.code(typedRecord{key.record, vt, key.immediate}))
			}
		}
		if len(probes) > 0 {
			found = probes[0]
		}
		if slices.ContainsFunc(probes, func(p translation) bool { return p.text != found.text }) {
			found = translation{failure: needsTypes}
		}
	}
	found.fields = b.fieldConditions(key.record)
	found.laneBits = b.lowLevel(b.Machine.Type(key.record.Field("ScalarMemoryVT").Def())).Bits()
	if vt := b.Machine.Type(key.record.Field("MemoryVT").Def()); b.lowLevel(vt) == 0 {
		found.foreign = vt
	}
	b.conditions[key] = found
	return found
}

// code returns an expression for the C++ of a fragment.
func (b *builder) code(key typedRecord) translation {
	if e, mapped := b.Mapping.Conditions.Get(key.record.Name()); mapped {
		if key.at == nil && b.pattern == nil {
			return translation{text: b.Mapping.Fill(e, mapping.Type{LLVM: "i64", Bits: 64})}
		}
		return b.filled(e, key.at)
	}
	blank := func(field string) bool { return strings.TrimSpace(key.record.Field(field).Text()) == "" }
	if blank("PredicateCode") && blank("ImmediateCode") {
		for _, field := range []string{"GISelPredicateCode", "GISelLeafPredicateCode"} {
			if code := strings.Join(strings.Fields(key.record.Field(field).Text()), " "); code != "" && code != "return true;" {
				return translation{failure: "it has C++ only for GlobalISel"}
			}
		}
		return translation{}
	}
	text, err := b.cxx.Condition(key.record, b.subject(key))
	if err != nil {
		return translation{failure: err.Error()}
	}
	return translation{text: text}
}

func (b *builder) filled(e *mapping.Expression, at *machine.Type) translation {
	if text := b.Mapping.Fill(e, b.placeholders(at)); text != "" {
		return translation{text: text}
	}
	return translation{failure: "its entry in the mapping is at fault"}
}

func (b *builder) subject(key typedRecord) cxx.Subject {
	t := b.placeholders(key.at)
	s := cxx.Subject{Name: "root", Bits: t.Bits, Lanes: t.Lanes, Float: t.Float}
	if key.immediate {
		s.Name = "value"
	}
	return s
}

// transform returns an expression over "value" for an SDNodeXForm.
func (b *builder) transform(key typedRecord) translation {
	record, of := key.record, key.at
	found, known := b.transforms[key]
	if known {
		return found
	}
	if e, mapped := b.Mapping.Transforms.Get(record.Name()); mapped {
		found = b.filled(e, of)
	} else if !key.immediate {
		found.failure = "it transforms something that is no immediate"
	} else if text, err := b.cxx.Transform(record, b.subject(key)); err != nil {
		found.failure = err.Error()
	} else {
		found.text = text
	}
	b.transforms[key] = found
	return found
}
