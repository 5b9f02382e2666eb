package llvmir

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// function is what the header of a function says.
type function struct {
	*symbol
	attributes
	convention string
	result     *typ
	returns    passing
	params     []parameter
	variadic   bool
	groups     []int // the offsets of the references to its groups of attributes
	start, end int   // of its body, inside the braces
	featureSet mir.FeatureSet
	compares   bool // its indirect branches compare addresses; see finishLabels
}

type parameter struct {
	passing
	t     *typ
	at    int // of its name, if it has one, or else of its type
	named bool
}

func (r *reader) function(define bool) {
	for r.ch == '!' {
		r.attachment()
	}
	l := r.linking()
	l.Kind, l.Defined = mir.Procedure, define
	fn := &function{convention: r.convention()}
	fn.returns = r.passing()
	if fn.result = r.typ(); r.ch == '(' {
		r.signature()
	}
	s := r.introduce()
	s.fn, fn.symbol = fn, s
	r.parameters(fn)
	for r.functionProperty(fn, &l) {
	}
	if define {
		r.skipBody(fn)
	}
	switch {
	case s.id != 0:
		r.record(s, &l)
	case define:
		r.failf(s.at, "names that start with %q are for intrinsics, which cannot be defined", reserved)
	default:
		s.intrinsic = intrinsicNamed(s.name)
	}
	if define && l.word != "available_externally" {
		r.file.defined = append(r.file.defined, fn)
	}
}

func (r *reader) parameters(fn *function) {
	r.expect('(')
	for more := r.ch != ')'; more; more = r.eat(',') {
		if fn.variadic = r.eatWord("..."); fn.variadic {
			break
		}
		p := parameter{at: r.at}
		if p.t = r.typ(); r.ch == '(' {
			r.signature()
		}
		p.passing = r.passing()
		if r.ch == '%' {
			p.at, p.named = r.at, true
			r.name(r.at + 1)
		}
		r.params = append(r.params, p)
	}
	fn.params, r.params = slices.Clone(r.params), r.params[:0]
	r.expect(')')
}

// functionProperty reads one of the things that can follow a function's parameters, if one does.
func (r *reader) functionProperty(fn *function, l *linking) bool {
	if r.ch == '#' {
		fn.groups = append(fn.groups, r.at)
		r.groupNumber()
		return true
	}
	if r.ch == '!' && l.Defined {
		r.attachment()
		return true
	}
	switch w := r.peekWord(); w {
	case "unnamed_addr", "local_unnamed_addr":
		r.pass(w)
	case "addrspace":
		r.addressSpace()
	case "personality": // it matters only to the instructions for exceptions, which are refused
		r.pass(w)
		r.expectType(r.ptr)
		r.datum(r.ptr)
	case "gc", "prefix", "prologue", "partition":
		r.unsupported(r.at, "a function's "+w)
	default:
		return r.placement(fn.symbol, l) || r.inlineAttribute(&fn.attributes)
	}
	return true
}

func (r *reader) skipBody(fn *function) {
	if r.ch != '{' {
		r.expected(`"{"`)
	}
	fn.start = r.at + 1
	if fn.end = r.bodyEnd(fn.start); fn.end < 0 {
		r.failf(r.at, "the body of %s has no closing brace", shorten(fn.text))
	}
	r.findLabels(fn)
	r.moveTo(fn.end + 1)
}

// convention reads a calling convention, if there is one. Which exist is for the machine to say.
func (p *parser) convention() string {
	if p.ch == 'i' || p.ch == 'v' && p.byteAt(p.at+1) == 'o' { // most types, and no convention that clang uses for C
		return ""
	}
	w := p.peekWord()
	if !strings.HasSuffix(w, "cc") && !strings.HasPrefix(w, "cc") {
		return ""
	}
	if p.pass(w); w == "cc" {
		w += p.word()
	}
	if w == "ccc" || w == "cc0" {
		return ""
	}
	return w
}

// finishFunctions gives each function the attributes of its groups, which come at the end of a file.
func (r *reader) finishFunctions() {
	for _, s := range r.symbols {
		if s.fn == nil {
			continue
		}
		for _, at := range s.fn.groups {
			r.moveTo(at)
			s.fn.merge(r.group())
		}
		if s.bequeaths = s.fn.bequeaths(); s.id == 0 && s.intrinsic == nil {
			s.intrinsic = targetIntrinsic(s.fn)
		}
	}
	m, sets := r.file.machine, map[[2]string]mir.FeatureSet{}
	for _, fn := range r.file.defined {
		key := [2]string{fn.cpu, fn.features}
		set, known := sets[key]
		if !known {
			var err error
			if set, err = m.CPU(fn.cpu); err != nil {
				set, _ = m.CPU(m.DefaultCPU) // a machine may have no CPUs
			}
			_ = m.Apply(&set, fn.features) // LLVM has many features that no rule asks about
			sets[key] = set
		}
		fn.featureSet = set
	}
}
