package llvmir

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// argument is one of a call. One of type metadata has no register.
type argument struct {
	operand
	passing
	at int
}

// site is a call as it is written.
type site struct {
	attributes
	*intrinsic
	callee  *symbol // or nil, if it is indirect
	result  *typ
	returns passing
	flags   mir.Flags
	args    []argument
	params  string // the letters for them in the signature of an intrinsic
}

func (b *body) call(marker mir.CallFlags) operand {
	s := &b.site
	*s = site{}
	call := mir.Call{Flags: marker & mir.MustTail}
	if !b.usualCallee(s, &call) {
		s.flags, call.Convention, s.returns = b.flags(), b.convention(), b.passing()
		at := b.at
		if b.ch == 'a' {
			b.addressSpace()
		}
		if s.result = b.typ(); s.result != b.void && (s.result.state != laidOut || s.result.leaves > maxMembers) {
			b.needValue(s.result, at)
		}
	}
	var params []*typ
	hasSignature, variadic := b.ch == '(', false
	if hasSignature {
		params, variadic = b.signature()
		b.fields = b.fields[:len(params)] // so that they outlast the types of the arguments
	}
	var target mir.Reg
	switch at := b.at; {
	case b.ch == '@':
		s.callee = b.symbol()
		if s.intrinsic = s.callee.intrinsic; s.callee.id == 0 && s.intrinsic == nil {
			b.unsupported(at, "the intrinsic "+shorten(s.callee.text))
		}
	case b.eatWord("asm"):
		return b.assembly(s, at)
	default:
		target = b.value(b.ptr).r
	}
	b.callArguments(s)
	if hasSignature {
		b.checkArguments(s.args, params, variadic)
		b.fields = b.fields[:0]
	}
	b.callAttributes(s)
	if s.intrinsic != nil {
		return b.callIntrinsic(s)
	}
	if variadic {
		call.Flags |= mir.Variadic
		for _, t := range params {
			call.Named += uint32(t.leaves)
		}
	}
	x := b.makeCall(s, call, target)
	id := b.f.Blocks[b.out.Block].Last
	if marker != 0 && (b.fn.result == s.result || b.fn.result == b.void) {
		b.blocks[b.block].tailCall = id
	}
	if marker&mir.MustTail != 0 {
		b.mustTail = append(b.mustTail, id)
	}
	return x
}

func (b *body) callArguments(s *site) {
	b.arguments = b.arguments[:0]
	b.expect('(')
	for more := b.ch != ')'; more; more = b.eat(',') {
		b.arguments = append(b.arguments, argument{})
		a := &b.arguments[len(b.arguments)-1]
		switch a.at = b.at; {
		case b.usualArgument(a):
		case s.intrinsic != nil && b.eatWord("metadata"):
			a.t = b.metadata
			b.skipOperand()
		case b.ch == '.':
			b.unsupported(b.at, `passing on the arguments after a "..."`)
		default:
			t := b.valueType()
			a.passing = b.passing()
			a.operand = b.value(t)
		}
	}
	b.expect(')')
	s.args = b.arguments
}

func (b *body) checkArguments(args []argument, params []*typ, variadic bool) {
	if len(args) < len(params) || len(args) > len(params) && !variadic {
		b.failf(b.pos(), "this call has %d arguments, but its type has %d parameters", len(args), len(params))
	}
	for i, t := range params {
		if args[i].t != t {
			b.failf(args[i].at, "expected %s, not %s", t, args[i].t)
		}
	}
}

func (b *body) callAttributes(s *site) {
	for {
		if b.ch == '#' && b.byteAt(b.at+1) != 'd' { // which starts a debug record
			s.merge(b.group())
		} else if b.atUsualLine() || !b.inlineAttribute(&s.attributes) {
			break
		}
	}
	if b.ch == '[' {
		if s.intrinsic == nil {
			b.unsupported(b.at, "an operand bundle")
		}
		b.skipGroup()
	}
}

// bequeaths reports whether a call could inherit anything from a function. Few can, and the others need not fetch it from memory.
func (fn *function) bequeaths() bool {
	return fn.cold || fn.noReturn || fn.twice || fn.returns.flags != 0 || slices.ContainsFunc(fn.params, func(p parameter) bool { return p.flags != 0 })
}

// inherit adds to a call what the declaration of its callee says, as far as their types agree.
func (s *site) inherit(fn *function) {
	s.cold, s.noReturn, s.twice = s.cold || fn.cold, s.noReturn || fn.noReturn, s.twice || fn.twice
	if fn.result != s.result || len(s.args) < len(fn.params) {
		return
	}
	for i := range fn.params {
		if fn.params[i].t != s.args[i].t {
			return
		}
	}
	s.returns.flags = cmp.Or(s.returns.flags, fn.returns.flags)
	for i := range fn.params {
		if a, p := &s.args[i], &fn.params[i]; a.flags == 0 && p.flags != 0 {
			a.passing = p.passing
		}
	}
}

func (b *body) makeCall(s *site, call mir.Call, target mir.Reg) operand {
	f, callee := b.f, target.Use()
	if s.callee != nil {
		if callee = b.symbolOperand(s.callee); s.callee.bequeaths {
			s.inherit(s.callee.fn)
		} else if s.callee.fn == nil && s.callee.flags&mir.ThreadLocal != 0 {
			callee = b.globalAddress(s.callee).Use()
		}
	}
	if s.noReturn {
		call.Flags |= mir.NoReturn
	}
	if s.cold {
		f.Blocks[b.out.Block].Cold = true
	}
	if s.twice {
		f.Traits |= mir.CallsReturnsTwice
	}
	x, first := b.nothing(), len(f.Operands)
	if call.First = uint32(len(f.Args)); s.result != b.void {
		x = b.fresh(s.result)
		b.describe(x.t, &s.returns, b.pos())
	}
	for i := range x.t.leaves {
		b.out.AddReg(b.part(x, i), mir.Def)
	}
	f.Operands = append(f.Operands, b.addCall(call), callee)
	firstArgument := len(f.Operands)
	for i := range s.args {
		a := &s.args[i]
		b.describe(a.t, &a.passing, a.at)
		for j := range a.t.leaves {
			b.out.AddReg(b.part(a.operand, j), 0)
		}
		if len(f.Operands)-firstArgument > maxArguments {
			b.failf(a.at, "a function can have at most %d arguments", maxArguments)
		}
	}
	b.out.Close(mir.GCall, x.t.leaves, first)
	return x
}

func (b *body) addCall(call mir.Call) mir.Operand {
	b.f.Calls = append(b.f.Calls, call)
	return mir.Imm(int64(len(b.f.Calls) - 1))
}

// describe adds to Function.Args how each register of a value is passed.
func (b *body) describe(t *typ, p *passing, at int) {
	if t.low != 0 {
		b.f.Args = append(b.f.Args, b.arg(t, p, at))
		return
	}
	for _, part := range b.leavesOf(t) {
		b.f.Args = append(b.f.Args, b.arg(part.t, p, at))
	}
}

func (b *body) arg(t *typ, p *passing, at int) mir.Arg {
	const extended, pointed = mir.SignExtended | mir.ZeroExtended, mir.ByValue | mir.StructReturn
	if p.flags&extended != 0 && t.lane.kind != intKind || p.flags&pointed != 0 && t != b.ptr || p.flags&(p.flags-1) != 0 {
		b.failf(at, "these attributes do not fit a value of type %s, or each other", t)
	}
	arg := mir.Arg{Flags: p.flags, Align: p.stackAlign}
	if t.lane.kind == floatKind {
		arg.Flags |= mir.FloatArg
	}
	if p.byValue != nil {
		arg.Size, arg.Align = uint32(p.byValue.size), cmp.Or(p.stackAlign, p.align, uint32(min(p.byValue.align, maxAlign)))
	}
	return arg
}
