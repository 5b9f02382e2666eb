package llvmir

import (
	"cmp"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// attributes are those of a function or a call that bear on its code.
type attributes struct {
	traits                            mir.Traits
	cold, noReturn, twice, noTailCall bool
	noMemory                          bool
	cpu, features                     string
	refusedAt                         int // of one that a definition cannot have, or 0
}

func (a *attributes) merge(b *attributes) {
	a.traits, a.noMemory = a.traits|b.traits, a.noMemory || b.noMemory
	a.cold, a.noReturn, a.twice, a.noTailCall = a.cold || b.cold, a.noReturn || b.noReturn, a.twice || b.twice, a.noTailCall || b.noTailCall
	a.cpu, a.features, a.refusedAt = cmp.Or(b.cpu, a.cpu), cmp.Or(b.features, a.features), cmp.Or(a.refusedAt, b.refusedAt)
}

// groupNumber reads "#n".
func (p *parser) groupNumber() int {
	p.expect('#')
	return int(p.number(maxGroups, "the number of a group of attributes"))
}

func (p *parser) group() *attributes {
	at := p.at
	n := p.groupNumber()
	if n >= len(p.file.groups) || p.file.groups[n] == nil {
		p.failf(at, "attributes #%d are never defined", n)
	}
	return p.file.groups[n]
}

func (r *reader) groupDefinition() {
	at, file, a := r.at, r.file, new(attributes)
	n := r.groupNumber()
	file.groups = append(file.groups, make([]*attributes, max(0, n+1-len(file.groups)))...)
	if file.groups[n] != nil {
		r.failf(at, "attributes #%d are defined twice", n)
	}
	file.groups[n] = a
	r.expect('=')
	for r.expect('{'); !r.eat('}'); {
		if r.ch != '"' && !r.is(letter) {
			r.expected(`an attribute or "}"`)
		}
		r.attribute(a)
	}
}

// Outside a group nothing marks the end of the attributes, so they must be known by name.
var inlineAttributes = wordSet(`alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent hot
	inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint memory minsize mustprogress naked nobuiltin nocallback
	nocf_check noduplicate nofree noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn
	nosync nounwind null_pointer_is_valid optdebug optnone optsize readnone readonly returns_twice speculatable ssp sspreq
	sspstrong strictfp uwtable willreturn writeonly`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// inlineAttribute reads an attribute of a function that is not in a group, if one follows.
func (p *parser) inlineAttribute(a *attributes) bool {
	if p.ch != '"' && (!p.is(letter) || !inlineAttributes[p.peekWord()]) {
		return false
	}
	p.attribute(a)
	return true
}

func (p *parser) attribute(a *attributes) {
	at := p.at
	if p.ch == '"' {
		key, value := p.stringAttribute()
		switch key {
		case "target-cpu":
			a.cpu = value
		case "target-features":
			a.features = value
			// Features that the target does not know are passed over, but other code relies on a reserved register.
			if i := strings.Index(p.text[at:p.at], "+reserve-"); i >= 0 {
				a.refusedAt = at + i + 1
			}
		case "frame-pointer":
			if value != "none" {
				a.traits |= mir.KeepsFramePointer
			}
		case "disable-tail-calls":
			a.noTailCall = value == "true"
		case "use-soft-float", "interrupt", "split-stack", "stackrealign", "no_caller_saved_registers", "no_callee_saved_registers",
			"patchable-function-entry", "fentry-call", "instrument-function-entry", "instrument-function-entry-inlined":
			if value != "false" && value != "0" {
				a.refusedAt = at
			}
		}
		return
	}
	switch p.word() {
	case "cold":
		a.cold = true
	case "noreturn":
		a.noReturn = true
	case "returns_twice":
		a.twice = true
	case "readnone":
		a.noMemory = true
	case "memory":
		a.noMemory = strings.HasPrefix(p.text[p.at:], "(none)")
	case "noredzone":
		a.traits |= mir.NoRedZone
	case "naked", "safestack", "shadowcallstack":
		a.refusedAt = at
	}
	if p.ch == '(' {
		p.skipGroup()
	} else if p.eat('=') {
		p.word()
	}
}

func (p *parser) stringAttribute() (key, value string) {
	if key = p.quoted(); p.eat('=') {
		value = p.quoted()
	}
	return key, value
}

// passing is what the attributes of a parameter, an argument or a result say.
type passing struct {
	flags             mir.ArgFlags
	align, stackAlign uint32 // of what it points to, and of its place among the arguments
	immediate         bool
	byValue, element  *typ
}

func (p *parser) passing() (a passing) {
	for p.is(letter) || p.ch == '"' {
		if p.ch == '"' {
			p.stringAttribute()
			continue
		}
		at := p.at
		w := p.peekWord()
		switch w {
		case "noundef", "nonnull", "noalias", "nocapture", "readonly", "readnone", "writeonly", "returned", "nofree",
			"allocalign", "allocptr", "writable", "dead_on_unwind", "noext":
			p.pass(w)
		case "dereferenceable", "dereferenceable_or_null", "captures", "range", "initializes", "nofpclass", "dead_on_return":
			if p.pass(w); p.ch == '(' {
				p.skipGroup()
			}
		case "immarg":
			p.pass(w)
			a.immediate = true
		case "signext":
			p.pass(w)
			a.flags |= mir.SignExtended
		case "zeroext":
			p.pass(w)
			a.flags |= mir.ZeroExtended
		case "align":
			p.pass(w)
			a.align = p.alignment()
		case "alignstack":
			p.pass(w)
			p.expect('(')
			a.stackAlign = p.alignment()
			p.expect(')')
		case "elementtype":
			p.pass(w)
			p.expect('(')
			a.element = p.typ()
			p.expect(')')
		case "sret":
			p.pass(w)
			p.skipGroup()
			a.flags |= mir.StructReturn
		case "byval":
			p.pass(w)
			p.expect('(')
			if a.byValue, a.flags = p.sizedType(), a.flags|mir.ByValue; a.byValue.size > maxLocal {
				p.failf(at, "a byval argument can have at most %d bytes", maxLocal)
			}
			p.expect(')')
		case "inreg", "nest", "byref", "inalloca", "preallocated", "swiftself", "swiftasync", "swifterror":
			p.unsupported(at, "the attribute "+w)
		default:
			return a
		}
	}
	return a
}
