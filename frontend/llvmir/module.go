package llvmir

import (
	"maps"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// reader reads what stands outside the bodies of functions.
type reader struct {
	parser
	symbols []*symbol       // in the order in which they were first mentioned
	comdats map[string]bool // whether the linker keeps only one copy
	params  []parameter     // of the function at hand
	image   image
	stored  int64 // the bytes of all initializers so far

	hasVerbatim bool
	pic, pie    bool
	far         mir.SymbolFlags // what the code model says of every global
}

func (r *reader) module() {
	r.makeBasics()
	for r.moveTo(0); r.at < len(r.text); {
		switch r.ch {
		case '@':
			r.global()
		case '%':
			r.typeDefinition()
		case '!':
			r.metadataDefinition()
		case '$':
			r.comdatDefinition()
		case '^': // a summary for link-time optimization
			r.moveTo(r.lineEnd(r.at))
		default:
			r.statement()
		}
	}
	r.finishTypes()
	r.finishSymbols()
	r.finishFunctions()
	r.finishAliases()
}

func (r *reader) statement() {
	at := r.at
	switch w := r.word(); w {
	case "define", "declare":
		r.function(w == "define")
	case "attributes":
		r.groupDefinition()
	case "source_filename":
		r.expect('=')
		r.file.Module.Source, _, _ = strings.Cut(r.quoted(), "\x00")
	case "target":
		read := r.readTriple
		if !r.eatWord("triple") {
			r.expectWord("datalayout")
			read = r.readLayout
		}
		r.expect('=')
		read()
	case "module":
		r.unsupported(at, "inline assembly outside a function (module asm)")
	case "uselistorder", "uselistorder_bb":
		r.moveTo(r.lineEnd(at))
	default:
		r.moveTo(at)
		r.expected("LLVM IR: a function, a global, a type, attributes or metadata")
	}
}

func (r *reader) typeDefinition() {
	at := r.at
	t := r.namedType()
	if _, awaited := r.file.awaited[t]; !awaited {
		r.failf(at, "the type %s is defined twice", t)
	}
	delete(r.file.awaited, t)
	r.expect('=')
	r.expectWord("type")
	if r.eatWord("opaque") {
		return
	}
	t.packed = r.eat('<')
	r.fieldTypes()
	if t.packed {
		r.expect('>')
	}
	t.opaque, t.fields, r.fields = false, slices.Clone(r.fields), r.fields[:0]
}

func (r *reader) comdatDefinition() {
	at := r.at
	name := r.name(at + 1)
	if _, twice := r.comdats[name]; twice {
		r.failf(at, "the comdat %s is defined twice", shorten(r.spelling(at)))
	}
	r.expect('=')
	r.expectWord("comdat")
	at = r.at
	selection := r.word()
	if selection != "any" && selection != "nodeduplicate" {
		r.failf(at, `a comdat of an ELF object is "any" or "nodeduplicate"`)
	}
	r.comdats[name] = selection == "any"
}

// finishTypes lays out every type, so that no Translator has to.
func (r *reader) finishTypes() {
	if len(r.file.awaited) > 0 {
		at := slices.Min(slices.Collect(maps.Values(r.file.awaited)))
		r.failf(at, "the type %s is never defined", shorten(r.spelling(at)))
	}
	for _, t := range r.types.all {
		r.layOut(t, 0)
	}
}

func (r *reader) finishSymbols() {
	for _, s := range r.symbols {
		if !s.declared {
			r.failf(s.at, "%s is never defined", shorten(s.text))
		}
		if s.id == 0 {
			continue
		}
		g := &r.file.Module.Globals[s.id]
		if s.comdat != "" {
			single, defined := r.comdats[s.comdat]
			if !defined {
				r.failf(s.at, "the comdat of %s is never defined", shorten(s.text))
			}
			if single && g.Defined {
				g.Group = strings.TrimPrefix(s.comdat, verbatim)
			}
		}
		const ownThreadLocal = mir.ThreadLocal | mir.DSOLocal
		if g.Flags |= r.far; g.Flags&ownThreadLocal == ownThreadLocal && (r.pie || !r.pic) {
			g.Flags |= mir.LocalExec // in an executable, the linker places it
		}
		s.flags = g.Flags
		r.finishLabels(s)
	}
}

// finishAliases makes each alias name its final target.
func (r *reader) finishAliases() {
	globals := r.file.Module.Globals
	var path []*mir.Global
	for i := range globals {
		g := &globals[i]
		if g.Kind != mir.Alias && g.Kind != mir.Indirect {
			continue
		}
		for path = append(path[:0], g); globals[path[len(path)-1].Target].Kind == mir.Alias; {
			if path = append(path, &globals[path[len(path)-1].Target]); len(path) > len(globals) {
				r.failf(g.Pos, "this alias leads back to an alias, and never to a definition")
			}
		}
		for j := len(path) - 2; j >= 0; j-- {
			path[j].Target, path[j].Offset = path[j+1].Target, path[j].Offset+path[j+1].Offset
		}
		switch target := &globals[g.Target]; {
		case !target.Defined || target.Linkage == mir.Common || target.Kind == mir.Label:
			r.failf(g.Pos, "the target of an alias or ifunc must be defined in this file")
		case g.Kind == mir.Indirect && (target.Kind != mir.Procedure || g.Offset != 0):
			r.failf(g.Pos, "the resolver of an ifunc must be a function")
		}
	}
}
