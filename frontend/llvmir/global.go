package llvmir

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// symbol is a global or a function.
type symbol struct {
	// What a use needs comes first, in one line of the cache.
	text      string          // as it is written, with its "@"
	id        mir.GlobalID    // 0 if the name is one of LLVM's own, which no object file holds
	flags     mir.SymbolFlags // those of its global
	bequeaths bool            // see that method of its function
	declared  bool
	fn        *function
	intrinsic *intrinsic

	name   string
	at     int // its first mention, or else its declaration
	comdat string
	labels []label
}

const (
	verbatim = "\x01" // starts a name that no platform may decorate, as ELF never does
	reserved = "llvm."
)

// mention reads the name of a global, which may be declared later.
func (r *reader) mention() *symbol {
	at := r.at
	if r.ch != '@' {
		r.expected("the name of a global")
	}
	name := r.name(at + 1)
	if s := r.file.symbols[name]; s != nil {
		return s
	}
	name = strings.Clone(name) // side by side, the names stay in the cache
	s := &symbol{name: name, text: r.spelling(at), at: at}
	twin, isVerbatim := strings.CutPrefix(name, verbatim)
	if twin == "" {
		r.failf(at, "a name cannot be empty or hold a zero byte")
	}
	if isVerbatim {
		r.hasVerbatim = true
	} else if r.hasVerbatim {
		twin = verbatim + name
	}
	if other := r.file.symbols[twin]; other != nil && other.id != 0 {
		s.id = other.id
	} else if !strings.HasPrefix(name, reserved) {
		s.id = r.addGlobal(mir.Global{})
	}
	r.file.symbols[name], r.symbols = s, append(r.symbols, s)
	return s
}

func (r *reader) addGlobal(g mir.Global) mir.GlobalID {
	m := &r.file.Module
	if n := len(m.Globals); n == cap(m.Globals) { // append would grow it by only a quarter, and each copy takes fresh pages
		m.Globals = append(make([]mir.Global, 0, 4*n), m.Globals...)
	}
	m.Globals = append(m.Globals, g)
	return mir.GlobalID(len(m.Globals) - 1)
}

// introduce reads the name of the global that is being declared or defined.
func (r *reader) introduce() *symbol {
	at := r.at
	s := r.mention()
	if s.declared {
		r.failf(at, "%s is defined twice", shorten(s.text))
	}
	s.declared, s.at = true, at
	return s
}

// linking is what the words before a global's type say.
type linking struct {
	mir.Global
	word    string // its linkage
	unnamed bool
}

func (r *reader) linking() (l linking) {
	for {
		switch w := r.peekWord(); w {
		case "private":
			l.Linkage, l.word = mir.Private, w
		case "internal":
			l.Linkage, l.word = mir.Internal, w
		case "weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak":
			l.Linkage, l.word = mir.Weak, w
		case "common":
			l.Linkage, l.word = mir.Common, w
		case "external", "available_externally", "appending":
			l.word = w
		case "dso_local":
			l.Flags |= mir.DSOLocal
		case "hidden":
			l.Visibility = mir.Hidden
		case "protected":
			l.Visibility = mir.Protected
		case "unnamed_addr":
			l.unnamed = true
		case "dso_preemptable", "default", "local_unnamed_addr", "externally_initialized":
		case "addrspace":
			r.addressSpace()
			continue
		case "thread_local":
			r.pass(w)
			if l.Flags |= mir.ThreadLocal; r.eat('(') {
				if r.word() == "localexec" {
					l.Flags |= mir.LocalExec
				}
				r.expect(')')
			}
			continue
		default:
			return l
		}
		r.word()
	}
}

// placement reads a section, a comdat or an alignment, if one follows.
func (r *reader) placement(s *symbol, l *linking) bool {
	switch {
	case r.eatWord("align"):
		l.Align = int(r.alignment())
	case r.eatWord("section"):
		if l.Section = r.linkerName(); l.Section == "llvm.metadata" {
			l.Section = ""
		}
	case r.eatWord("comdat"):
		if s.comdat = s.name; r.eat('(') {
			if r.ch != '$' {
				r.expected("the name of a comdat")
			}
			s.comdat = r.name(r.at + 1)
			r.expect(')')
		}
	default:
		return false
	}
	return true
}

// record enters a global in the module.
func (r *reader) record(s *symbol, l *linking) {
	g, own := l.Global, l.Linkage == mir.Internal || l.Linkage == mir.Private
	switch {
	case l.word == "appending":
		r.unsupported(s.at, "appending linkage")
	case g.Defined && l.word == "extern_weak", !g.Defined && l.Linkage != mir.External && l.word != "extern_weak",
		l.Linkage == mir.Common && g.Kind != mir.Variable:
		r.failf(s.at, "%s cannot have %s linkage", shorten(s.text), l.word)
	case l.Linkage == mir.Common && len(g.Data)+len(g.Fixups) > 0:
		r.failf(s.at, "a common variable must be zero")
	case l.word == "available_externally": // its definition is only for an optimizer to look at
		g.Defined, g.Data, g.Fixups = false, nil, nil
	}
	g.Name, g.Pos = strings.TrimPrefix(s.name, verbatim), s.at
	if number, ok := strings.CutPrefix(s.name, numbered); ok {
		if g.Name = ""; l.Linkage != mir.Private {
			g.Name = "__unnamed_" + number
		}
	}
	// The code is position-independent even where the IR is not, so it cannot count on the linker to bring near
	// what another object defines. A weak one may be null, which no offset from the code reaches.
	if !g.Defined {
		g.Flags &^= mir.DSOLocal
	}
	if own || g.Visibility != mir.Visible && l.word != "extern_weak" {
		g.Flags |= mir.DSOLocal
	}
	switch old := &r.file.Module.Globals[s.id]; {
	case !old.Defined:
		*old = g
	case g.Defined:
		r.failf(s.at, "%s is defined twice", shorten(s.text))
	}
}

// global reads a variable, an alias or an ifunc.
func (r *reader) global() {
	s := r.introduce()
	r.expect('=')
	l := r.linking()
	var t *typ
	switch w := r.peekWord(); w {
	case "global", "constant":
		r.pass(w)
		l.Constant = w == "constant"
		t = r.variable(&l)
	case "alias", "ifunc":
		r.pass(w)
		r.alias(&l, w == "ifunc")
	default:
		r.expected(`"global", "constant", "alias" or "ifunc"`)
	}
	for r.eat(',') {
		switch {
		case r.placement(s, &l):
		case r.ch == '!':
			r.attachment()
		case r.eatWord("code_model"):
			if r.quoted() == "large" {
				l.Flags |= mir.Far | mir.Large
			}
		case strings.Contains(r.peekWord(), "sanitize"):
			r.word()
		default:
			r.expected("a section, a comdat, an alignment or metadata")
		}
	}
	if r.ch == '#' {
		r.groupNumber()
	}
	if s.id == 0 {
		r.special(s, &l, t)
	} else {
		r.record(s, &l)
	}
}

func (r *reader) variable(l *linking) *typ {
	at := r.at
	t := r.typ()
	if l.word == "external" || l.word == "extern_weak" {
		return t
	}
	if r.needSize(t, at); t.size > maxVariable {
		r.failf(at, "a variable can have at most 2^40 bytes")
	}
	r.image = image{r.image.data[:0], r.image.fixups[:0]}
	r.initializer(t, 0)
	if len(r.image.data) > 0 {
		l.Data = slices.Clone(r.image.data)
	}
	if len(r.image.fixups) > 0 {
		l.Fixups = slices.Clone(r.image.fixups)
	}
	r.stored += int64(len(l.Data))
	l.Defined, l.Size, l.Align, l.Mergeable = true, t.size, int(t.align), l.Constant && l.unnamed
	return t
}

func (r *reader) alias(l *linking, indirect bool) {
	if l.Kind, l.Defined = mir.Alias, true; indirect {
		l.Kind = mir.Indirect
	}
	if t := r.typ(); r.ch == '(' {
		r.signature()
	} else if t.low != 0 || t.state == laidOut {
		r.layOut(t, 0)
		l.Size = t.size
	}
	r.expect(',')
	at := r.at
	if w := r.peekWord(); w != "getelementptr" && w != "bitcast" && w != "inttoptr" { // which are written without a type
		r.expectType(r.ptr)
	}
	d := r.datum(r.ptr)
	if d.to == 0 || d.minus != 0 {
		r.failf(at, "the target of an alias or ifunc must be defined in this file")
	}
	l.Target, l.Offset = d.to, d.n
}

// special takes in a variable that has a meaning to LLVM.
func (r *reader) special(s *symbol, l *linking, t *typ) {
	m := &r.file.Module
	switch s.name {
	case "llvm.global_ctors":
		m.Constructors = r.initializers(s, l, t)
	case "llvm.global_dtors":
		m.Destructors = r.initializers(s, l, t)
	case "llvm.used", "llvm.compiler.used", "llvm.global.annotations": // nothing is dropped in any case
	default:
		r.unsupported(s.at, shorten(s.text))
	}
}

func (r *reader) initializers(s *symbol, l *linking, t *typ) (list []mir.Initializer) {
	entry := r.intern(structKind, 0, r.ints[32], r.ptr, r.ptr)
	if t == nil || t.kind != arrayKind || t.elem.packed || !slices.Equal(t.elem.fields, entry.fields) {
		r.failf(s.at, "%s must be an array of %s", s.text, entry)
	}
	for _, fixup := range l.Fixups {
		if start := fixup.Offset - t.elem.offsets[1]; start%t.elem.size == 0 {
			var priority [4]byte
			copy(priority[:], l.Data[min(start, int64(len(l.Data))):])
			list = append(list, mir.Initializer{Procedure: fixup.To, Priority: int(binary.LittleEndian.Uint32(priority[:]))})
			if fixup.Addend != 0 || fixup.Minus != 0 || list[len(list)-1].Priority > 65535 {
				r.failf(s.at, "an entry of %s must have a priority of at most 65535, and a function", s.text)
			}
		}
	}
	return list
}
