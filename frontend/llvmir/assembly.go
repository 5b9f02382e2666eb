package llvmir

import (
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// output is where inline assembly leaves a value.
type output struct {
	pointer mir.Reg // to the memory that takes it, or 0 if it is a result
	result  int
	t       *typ // or nil if the call does not say
}

// assembly reads inline assembly, of which only the kind without instructions is supported. Programs use that to
// hide values and memory from an optimizer, so it is a barrier, and each output is the input that is tied to it.
func (b *body) assembly(s *site, at int) operand {
	for b.eatWord("sideeffect") || b.eatWord("alignstack") || b.eatWord("inteldialect") || b.eatWord("unwind") {
	}
	if strings.TrimSpace(b.quoted()) != "" {
		b.unsupported(at, "inline assembly that is not empty")
	}
	b.expect(',')
	constraints := b.quoted()
	b.callArguments(s)
	b.fields = b.fields[:0]
	b.callAttributes(s)
	types, mark := s.result.appendLeaves(nil, 0), len(b.stack)
	for _, part := range types {
		b.stack = append(b.stack, b.zero(part.t)) // for an output that nothing is tied to, any value will do
	}
	var outputs []output
	args, results, fits := s.args, 0, true
	for c := range strings.SplitSeq(constraints, ",") {
		switch {
		case c == "" || c[0] == '~':
			continue
		case strings.ContainsAny(c, "{|@"): // a named register could carry a value that no tie shows
			b.unsupported(at, "inline assembly with the constraint "+strconv.Quote(shorten(c)))
		case c[0] == '=' && !strings.Contains(c, "*"):
			o := output{result: results}
			if results < len(types) {
				o.t = types[results].t
			}
			outputs, results = append(outputs, o), results+1
			continue
		}
		if fits = len(args) > 0 && args[0].t.low != 0; !fits {
			break
		}
		x := args[0]
		if args = args[1:]; c[0] == '=' {
			outputs, fits = append(outputs, output{pointer: x.r, t: x.element}), x.t == b.ptr
		} else if strings.ContainsAny(c, "0123456789") {
			n, err := strconv.Atoi(c)
			fits = err == nil && uint(n) < uint(len(outputs)) && b.tie(outputs[n], x.operand, b.stack[mark:])
		}
		if !fits {
			break
		}
	}
	if !fits || len(args) > 0 || results != len(types) {
		b.unsupported(at, "inline assembly whose operands differ from its constraints, or from those tied to them,")
	}
	b.out.Instr(mir.GFence, 0, mir.Imm(int64(mir.SeqCst)), mir.Imm(0))
	return b.pop(s.result)
}

// tie gives an output the value of an input, and reports whether their types allow it.
func (b *body) tie(o output, x operand, results []mir.Reg) bool {
	inInteger := func(t *typ) bool { return t != nil && (t.kind == intKind || t == b.ptr) }
	if o.t != x.t {
		if !inInteger(o.t) || !inInteger(x.t) {
			return false
		}
		if x.t == b.ptr {
			x.r = b.out.Unary(mir.GPtrtoint, b.address().low, x.r)
		}
		if x.r = b.out.Resize(mir.GZext, mir.Scalar(o.t.bits()), x.r); o.t == b.ptr {
			x.r = b.out.Unary(mir.GInttoptr, b.ptr.low, x.r)
		}
	}
	if o.pointer != 0 {
		b.out.Store(x.r, o.pointer, 1)
	} else {
		results[o.result] = x.r
	}
	return true
}
