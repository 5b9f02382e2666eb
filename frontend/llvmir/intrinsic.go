package llvmir

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
)

func (b *body) callIntrinsic(s *site) operand {
	if s.signature == "" {
		return b.callTargetIntrinsic(s)
	}
	for signature := range strings.SplitSeq(s.signature, " ") {
		if results, params, _ := strings.Cut(signature, "="); b.fits(s, results, params) {
			if s.params = params; s.make == nil {
				return b.operation(s)
			}
			return s.make(b, s)
		}
	}
	b.failf(b.pos(), "the arguments or the result of this call do not fit %s", shorten(s.callee.text))
	return operand{}
}

// fits reports whether a call has the types of a signature.
func (b *body) fits(s *site, results, params string) bool {
	params, open := strings.CutSuffix(params, "*")
	given := append(b.fields[:0], s.result)
	if s.result == b.void {
		given = given[:0]
	} else if len(results) > 1 {
		given = append(given[:0], s.result.fields...)
	}
	if len(given) != len(results) || len(s.args) < len(params) || len(s.args) > len(params) && !open {
		return false
	}
	for i, a := range s.args[:len(params)] {
		if given = append(given, a.t); params[i] == '#' || params[i] == '_' {
			if a.t.kind != intKind {
				return false
			}
			if _, known := b.constantOf(a.r); !known {
				return false
			}
		}
	}
	b.fields = given[:0]
	letter := func(i int) byte {
		if i < len(results) {
			return results[i]
		}
		return params[i-len(results)]
	}
	overloaded := b.void
	for i, t := range slices.Backward(given) {
		switch letter(i) {
		case 'i', 'f', 'q', 'x':
			overloaded = t
		}
	}
	for i, t := range given {
		if !b.fitsLetter(letter(i), t, overloaded) {
			return false
		}
	}
	return true
}

func (b *body) fitsLetter(letter byte, t, overloaded *typ) bool {
	same, shape, lane := t == overloaded, t.low != 0 && t.count == overloaded.count, t.lane.kind
	switch letter {
	case 'i':
		return same && lane == intKind
	case 'f':
		return same && lane == floatKind
	case 'q':
		return same && lane == pointerKind
	case 'x':
		return same && shape
	case 'j':
		return shape && lane == intKind
	case 'g':
		return shape && lane == floatKind
	case 'a':
		return shape && lane == pointerKind
	case 'b':
		return shape && t.lane == b.ints[1]
	case 'e':
		return t == overloaded.elem
	case 'p':
		return t == b.ptr
	}
	return t.kind == intKind
}

// operation makes the one instruction that an intrinsic is.
func (b *body) operation(s *site) operand { return b.operationAs(s.op, s) }

func (b *body) operationAs(op mir.Opcode, s *site) operand {
	f, x, first := b.f, b.nothing(), len(b.f.Operands)
	if s.result != b.void {
		x = b.fresh(s.result)
	}
	for i := range x.t.leaves {
		f.Operands = append(f.Operands, b.part(x, i).Def())
	}
	if op == mir.GIntrinsic || op == mir.GIntrinsicWSideEffects {
		f.Operands = append(f.Operands, mir.Operand{Kind: mir.KindIntrinsic, Index: f.AddString(reserved + s.name)})
	}
	for i, a := range s.args {
		switch s.params[i] {
		case '_':
		case '#':
			f.Operands = append(f.Operands, mir.Imm(b.immediate(a)))
		case '-':
			n, _ := b.constantOf(a.r)
			f.Operands = append(f.Operands, mir.Imm(n))
		default:
			f.Operands = append(f.Operands, a.r.Use())
		}
	}
	f.Instrs[b.out.Close(op, x.t.leaves, first)].Flags = s.flags
	return x
}

// immediate returns an argument that its signature has found to be constant, without a sign.
func (b *body) immediate(a argument) int64 {
	n, _ := b.constantOf(a.r)
	return n & (1<<min(a.t.bits(), 63) - 1)
}

func (b *body) ignored(s *site) operand {
	if s.result == b.void {
		return b.nothing()
	}
	return operand{s.result, b.zero(s.result)}
}

func (b *body) identity(s *site) operand { return s.args[0].operand }

// objectSize does not know: the size is the least or the greatest that there is, as the call asks.
func (b *body) objectSize(s *site) operand {
	return operand{s.result, b.integerConstant(s.result.low, b.immediate(s.args[1])&1-1)}
}

func (b *body) isConstant(s *site) operand {
	var n int64
	if len(s.args) == 1 && s.args[0].t.low != 0 {
		if op := b.f.Instrs[b.f.Regs[s.args[0].r].Def].Op; op == mir.GConstant || op == mir.GFconstant {
			n = 1
		}
	}
	return operand{s.result, b.integerConstant(s.result.low, n)}
}

// blockAccess describes one side of a memcpy, memmove or memset.
func (b *body) blockAccess(s *site, i int, flags mir.MemFlags) mir.Mem {
	if b.immediate(s.args[3]) != 0 {
		flags |= mir.MemVolatile
	}
	return mir.Mem{Flags: flags, Align: max(1, s.args[i].align)}
}

func (b *body) memoryBlock(s *site) operand {
	f, source := b.f, s.args[1].r
	if s.op == mir.GMemset {
		source = b.out.Resize(mir.GZext, mir.S8, source)
	}
	length := b.out.Resize(mir.GZext, b.address().low, s.args[2].r)
	if n, known := b.constantOf(s.args[2].r); known && n >= 0 {
		length = b.integerConstant(b.address().low, n)
	}
	operands := []mir.Operand{s.args[0].r.Use(), source.Use(), length.Use(), mir.Imm(0)}
	if s.op == mir.GMemcpyInline {
		operands = operands[:3]
	}
	id := b.out.Access(s.op, b.blockAccess(s, 0, mir.MemStore), 0, operands...)
	if s.op != mir.GMemset {
		f.AddMem(b.blockAccess(s, 1, mir.MemLoad))
		f.Instrs[id].NumMems++
	}
	return b.nothing()
}

// inlineFill stores byte by byte, since llvm.memset.inline must never become a call.
func (b *body) inlineFill(s *site) operand {
	const longest = 1024
	length, value := b.immediate(s.args[2]), b.out.Resize(mir.GZext, mir.S8, s.args[1].r)
	if length > longest {
		b.failf(b.pos(), "llvm.memset.inline can fill at most %d bytes", longest)
	}
	for i := range length {
		m := partOf(b.blockAccess(s, 0, mir.MemStore), leaf{b.ints[8], i})
		b.out.Access(mir.GStore, m, 0, value.Use(), b.displaced(s.args[0].operand, i).Use())
	}
	return b.nothing()
}

func (b *body) loadRelative(s *site) operand {
	table, word := s.args[0].r, b.address().low
	entry := b.out.Load(mir.S32, b.out.Binary(mir.GPtrAdd, table, b.out.Resize(mir.GSext, word, s.args[1].r)), 4)
	return operand{b.ptr, b.out.Binary(mir.GPtrAdd, table, b.out.Resize(mir.GSext, word, entry))}
}

func (b *body) pointerMask(s *site) operand {
	mask := b.out.Resize(mir.GZext, b.shaped(s.result, b.address()).low, s.args[1].r)
	return operand{s.result, b.out.Binary(mir.GPtrmask, s.args[0].r, mask)}
}

func (b *body) vaStart(s *site) operand {
	if !b.fn.variadic {
		b.failf(b.pos(), `llvm.va_start needs a function with "..."`)
	}
	return b.operation(s)
}

func (b *body) inFrame(s *site) operand {
	b.f.Traits |= mir.KeepsFramePointer
	return b.operation(s)
}

func (b *body) byteSwap(s *site) operand {
	if s.result.lane.bits()%16 != 0 {
		b.failf(b.pos(), "llvm.bswap needs an even number of bytes, which %s has not", s.result.lane)
	}
	return b.operation(s)
}

func (b *body) countZeros(s *site) operand {
	switch {
	case b.immediate(s.args[1]) == 0:
		return b.operation(s)
	case s.op == mir.GCtlz:
		return b.operationAs(mir.GCtlzZeroUndef, s)
	}
	return b.operationAs(mir.GCttzZeroUndef, s)
}

// multiplyAdd leaves it to the target whether the product is rounded.
func (b *body) multiplyAdd(s *site) operand {
	s.flags |= mir.FlagNamed("contract")
	return b.operation(s)
}

// halfBits converts to or from a half that is held in an i16.
func (b *body) halfBits(s *site) operand {
	bits, float := s.result, s.args[0].t
	if s.op == mir.GFpext {
		bits, float = float, bits
	}
	if bits != b.ints[16] || float == b.half {
		b.failf(b.pos(), "%s converts between i16 and a wider float", shorten(s.callee.text))
	}
	return b.operation(s)
}
