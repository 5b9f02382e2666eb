package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/importer/dag"
	"github.com/tblgen/tblgen/internal/importer/machine"
	"github.com/tblgen/tblgen/internal/importer/tomlout"
)

// completeInstructions gives the instructions that rules emit what those rules take for granted.
func (t *Target) completeInstructions(c *context) {
	for _, o := range t.Outcomes {
		for _, r := range o.Rules {
			accessed := false
			for _, e := range r.emitted {
				in := e.instruction
				// A register to which no pattern gives a value is a state of the machine, and no operand.
				in.Fixed = slices.DeleteFunc(in.Fixed, func(register *machine.Register) bool {
					state := !slices.Contains(c.supplied[in], register)
					if state {
						in.Uses = append(in.Uses, register)
					}
					return state
				})
				accessed = accessed || (in.Loads || r.access.props&mir.MayLoad == 0) && (in.Stores || r.access.props&mir.MayStore == 0)
			}
			if i := r.accessor(); !accessed && i >= 0 {
				in := r.emitted[i].instruction
				in.Loads, in.Stores = in.Loads || r.access.props&mir.MayLoad != 0, in.Stores || r.access.props&mir.MayStore != 0
			}
		}
	}
}

// accessor returns the index of the instruction that is most likely to make a rule's access, or -1 if it emits none.
func (r *Rule) accessor() int {
	for i, e := range slices.Backward(r.emitted) {
		if in := e.instruction; in.Loads || in.Stores || in.Effects {
			return i
		}
	}
	return len(r.emitted) - 1
}

// considerDoes notes how an instruction could say all that the rule of its own pattern does.
func (b *builder) considerDoes() {
	p := b.pattern
	if len(b.emitted) != 1 || len(b.emit) != 1 || len(b.lets) > 0 || b.forPointer || p.Result.Kind != dag.Instruction || p.Result.Def != p.Record {
		return
	}
	e := b.emitted[0]
	in := e.instruction
	if in.Own || len(in.Outs) != count(b.defines()) || b.access.bits == unsettled || b.root.name != "" && b.root.kind == operation ||
		b.root.has(mir.HasEffects) && !in.Effects || b.root.has(mir.Terminator) && !in.Terminator {
		return
	}
	if class := b.resultClass(); len(in.Outs) > 0 && (class == nil || class.Bits != b.root.typ.Bits()) {
		return
	}
	m := &machine.Meaning{Does: b.match, Where: b.where, Types: e.fragments}
	classes := map[string]*machine.Class{}
	for i, o := range in.Ins {
		switch text := e.operands[i]; {
		case text == "$"+o.Name && e.fragments[o.Name] == "" && len(o.Parts) == 1:
			classes[o.Name] = o.Parts[0].Class
		case text == "$"+o.Name:
			classes[o.Name] = nil
		case p.Result.Inputs[i].Default && text != "" && !strings.ContainsAny(text, "$(") && len(o.Parts) == 1:
			m.Defaults = append(m.Defaults, [2]string{o.Name, text})
		default:
			return
		}
	}
	for _, r := range b.supplied[in] {
		if t := b.bound[registerKey(r)]; t == nil || t.name != in.FixedName(r) {
			return
		}
		classes[in.FixedName(r)] = r.Class
	}
	for t := range b.root.all() {
		// What holds only under flags or known bits is not what the instruction does.
		if mentions(b.asked(t), "hasFlag(", "known", "signBits(") || mentions(b.where, "hasFlag(", "known", "signBits(") {
			return
		}
		if t.has(mir.MayLoad|mir.MayStore) && !b.showsWidth(t) {
			return
		}
		class, declared := classes[t.name]
		if t.name != "" && (!declared || t.kind == operation) || len(t.results) > 0 || t.word == "splat" || t.word == "mask" ||
			class != nil && (!isRegister(t) || class.Bits != t.typ.Bits()) || t.name != "" && class == nil && t.word != "imm" && t.word != "block" && t.yields == 0 {
			return
		}
	}
	b.does = m
}

// showsWidth reports whether the width of an access follows from match alone. That of a pointer does not.
func (b *builder) showsWidth(t *term) bool {
	g := moved(t).group
	return mentions(b.asked(t), memBitsIs) || g != nil && slices.ContainsFunc(g.root().members, func(v *term) bool { return v.shown != "" || v.class != nil })
}

// description is a does that has been given to an instruction.
type description struct {
	instruction *machine.Instruction
	rule        *Rule
	name        string // that the rule had
}

// describeInstructions gives each instruction its own pattern as its does, if the other rules that emit it allow that.
func (t *Target) describeInstructions() {
	t.described = map[string]*description{}
	users, named := map[*machine.Instruction][]*Rule{}, map[string]*Rule{}
	for _, o := range t.Outcomes {
		for _, r := range o.Rules {
			named[r.Name] = r
			for _, e := range r.emitted {
				users[e.instruction] = append(users[e.instruction], r)
			}
		}
	}
	for _, o := range t.Outcomes {
		if len(o.Rules) == 0 || o.Rules[0].does == nil {
			continue
		}
		r := o.Rules[0]
		in := r.emitted[0].instruction
		if t.described[in.Name] != nil || slices.ContainsFunc(users[in], func(user *Rule) bool { return !r.suits(user) }) {
			continue
		}
		t.described[in.Name], in.Meaning = &description{in, r, r.Name}, *r.does
		// An instruction's requirements bind every rule that emits it, while in LLVM they bind only its own pattern.
		requires, where := splitRequirements(r)
		if r.ownCost != 0 || slices.ContainsFunc(users[in], func(user *Rule) bool { return !includes(user.requires, requires) }) {
			in.Meaning.Where, in.Meaning.Defaults = slices.DeleteFunc(slices.Clone(r.where), isFeatureTest), nil
			continue
		}
		in.Meaning.Selects, in.Meaning.Requires, in.Meaning.Where = true, requires, where
		in.Meaning.AddedComplexity, in.Meaning.Rank = r.added, r.position
		if other := named[in.Name]; other != nil && other != r {
			other.Name += "-" + strings.ToLower(strings.TrimPrefix(other.family, "G_"))
		}
		r.Name = in.Name
	}
}

// splitRequirements returns the features that an instruction needs, and the conditions of its rule. A feature that LLVM
// rules out only means that it has something better then, so it must not keep other rules from emitting the instruction.
func splitRequirements(r *Rule) (requires, where []string) {
	for _, feature := range r.requires {
		if name, negative := strings.CutPrefix(feature, "!"); negative {
			where = append(where, "!hasFeature("+strconv.Quote(name)+")")
		} else {
			requires = append(requires, feature)
		}
	}
	return requires, append(where, r.where...)
}

func isFeatureTest(condition string) bool { return strings.Contains(condition, "hasFeature(") }

// suits reports whether another rule could still emit an instruction that had r as its does, which would fix the
// width of its access and the fragments of its operands.
func (r *Rule) suits(other *Rule) bool {
	own := r.emitted[0]
	if r.access.bits != 0 && other.access.bits != 0 && other.access != r.access {
		return false
	}
	return len(own.fragments) == 0 || !slices.ContainsFunc(other.emitted, func(e emission) bool {
		return e.instruction == own.instruction && !maps.Equal(e.fragments, own.fragments)
	})
}

func (d *description) withdraw() {
	d.instruction.Meaning, d.rule.Name = machine.Meaning{}, d.name
	d.rule.Text = d.rule.text(new(tomlout.Writer))
}
