package llvmir

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// constant reads a value that is no local. An expression is computed where it is used, as if by instructions.
func (b *body) constant(t *typ) operand {
	if t.kind == intKind && t.bits() <= 64 && b.atNumber() {
		return operand{t, b.integerConstant(t.low, b.integer(t))}
	}
	if b.ch == '@' && t == b.ptr {
		at := b.at
		return operand{t, b.addressOf(b.symbol(), at)}
	}
	if words := b.literal(t); words != nil {
		return operand{t, b.scalar(t, words...)}
	}
	if s, ok := b.byteString(t); ok {
		for i := range len(s) {
			b.stack = append(b.stack, b.integerConstant(mir.S8, int64(s[i])))
		}
		return b.pop(t)
	}
	switch {
	case b.splat(t):
		b.enter()
		lane := b.constant(t.elem)
		b.leave()
		b.expect(')')
		return operand{t, b.spread(t, lane.r)}
	case t.kind == vectorKind && !b.is(letter):
		b.elements(t, func(member *typ, _ int64) { b.push(b.constant(member)) })
		return operand{t, b.popVector(t)}
	case t.isAggregate() && !b.is(letter):
		b.elements(t, func(member *typ, _ int64) { b.push(b.value(member)) })
		return b.pop(t)
	}
	at := b.at
	b.enter()
	x := b.expression(t)
	if b.leave(); x.t != t {
		b.failf(at, "this constant is of type %s, not %s", x.t, t)
	}
	return x
}

// expression reads a constant that starts with a word.
func (b *body) expression(t *typ) (x operand) {
	at := b.at
	switch w := b.word(); w {
	case "undef", "poison", "zeroinitializer":
		for _, part := range b.leavesOf(t) {
			if w == "zeroinitializer" {
				b.stack = append(b.stack, b.zero(part.t))
			} else {
				b.stack = append(b.stack, b.undefined(part.t.low))
			}
		}
		return b.pop(t)
	case blockAddress:
		key, _, _ := b.labelOperands()
		if b.file.labels[key] == 0 {
			b.failf(at, "this blockaddress lies outside its function's body")
		}
		return operand{b.ptr, b.labelAddress(b.file.labels[key])}
	case "dso_local_equivalent", "no_cfi":
		return b.constant(b.ptr)
	case "getelementptr":
		x = b.elementPointer(true)
	case "icmp", "fcmp":
		x = b.compare(w == "fcmp", true)
	case "select":
		x = b.choice(true)
	case "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue", "fneg":
		b.expect('(')
		x = b.instruction(w)
	default:
		if op := binaryOpcode(w); op != 0 {
			x = b.binary(op, true)
		} else if op := castOpcode(w); op != 0 {
			x = b.cast(op, at, true)
		} else {
			b.moveTo(at)
			b.expected("a value of type " + t.String())
		}
	}
	b.expect(')')
	return x
}

// open reads the bracket that a constant expression has and an instruction has not.
func (b *body) open(isConstant bool) {
	if isConstant {
		b.expect('(')
	}
}

// symbol reads "@name".
func (b *body) symbol() *symbol {
	at := b.at
	name := b.name(at + 1)
	if s := b.file.symbols[name]; s != nil {
		return s
	}
	if in := intrinsicNamed(name); in != nil { // it needs no declaration
		return &symbol{name: name, text: b.spelling(at), intrinsic: in}
	}
	b.failf(at, "%s is never defined", shorten(b.spelling(at)))
	return nil
}

func (b *body) addressOf(s *symbol, at int) mir.Reg {
	if s.id == 0 {
		b.failf(at, "%s has no address", shorten(s.text))
	}
	return b.globalAddress(s)
}

func (b *body) labelAddress(id mir.GlobalID) mir.Reg {
	return b.globalAddress(&symbol{id: id, text: "@label." + strconv.Itoa(int(id)), flags: b.file.Module.Globals[id].Flags})
}

// scalar makes the constant whose words a literal gave. A float has two.
func (b *body) scalar(t *typ, words ...uint64) mir.Reg {
	low := int64(words[0])
	switch {
	case t.kind == floatKind && t != b.half && t != b.quad:
		return b.floatConstant(t, words[0], words[1])
	case t.bits() <= 64, t != b.quad && !slices.ContainsFunc(words[1:], func(w uint64) bool { return int64(w) != low>>63 }):
		return b.integerConstant(t.low, low)
	}
	for _, w := range words {
		b.stack = append(b.stack, b.integerConstant(mir.S64, int64(w)))
	}
	return b.out.Resize(mir.GSext, t.low, b.popInto(mir.GMergeValues, mir.Scalar(64*len(words)), len(words)))
}

// popInto adds an instruction whose operands are the n registers on top of the stack.
func (b *body) popInto(op mir.Opcode, t mir.Type, n int) mir.Reg {
	f, mark := b.f, len(b.stack)-n
	r, first := f.NewReg(t, 0, 0), len(f.Operands)
	f.Operands = append(f.Operands, r.Def())
	for _, x := range b.stack[mark:] {
		f.Operands = append(f.Operands, x.Use())
	}
	b.stack = b.stack[:mark]
	b.out.Close(op, 1, first)
	return r
}

func (b *body) zero(t *typ) mir.Reg { return b.spread(t, b.scalar(t.lane, 0, 0)) }

// every returns an integer, or a vector with it in every lane.
func (b *body) every(t *typ, n int64) mir.Reg { return b.spread(t, b.integerConstant(t.lane.low, n)) }

// constantOf returns the integer that a register holds, in every lane if it is a vector.
func (b *body) constantOf(r mir.Reg) (int64, bool) {
	if def := b.f.Regs[r].Def; b.f.Instrs[def].Op == mir.GBuildVector {
		lanes := b.f.Ops(def)[1:]
		if r = lanes[0].Reg(); slices.ContainsFunc(lanes, func(o mir.Operand) bool { return o != lanes[0] }) {
			return 0, false
		}
	}
	return cursor.ConstantOf(b.f, r)
}
