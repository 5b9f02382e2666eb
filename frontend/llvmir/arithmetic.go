package llvmir

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
)

var (
	nuw, nsw, exact = mir.FlagNamed("nuw"), mir.FlagNamed("nsw"), mir.FlagNamed("exact")

	fastMath = mir.FlagNamed("nnan") | mir.FlagNamed("ninf") | mir.FlagNamed("nsz") | mir.FlagNamed("arcp") |
		mir.FlagNamed("contract") | mir.FlagNamed("afn") | mir.FlagNamed("reassoc")
)

// flags reads those of an instruction.
func (p *parser) flags() (flags mir.Flags) {
	for p.ch != 'i' && p.ch != 'p' { // as most types start, and no flag
		switch w := p.peekWord(); w {
		case "nuw":
			flags |= nuw
		case "nsw":
			flags |= nsw
		case "exact":
			flags |= exact
		case "fast":
			flags |= fastMath
		case "nneg", "disjoint", "samesign", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc":
			flags |= mir.FlagNamed(w)
		default:
			return flags
		}
		p.word()
	}
	return flags
}

// flagged gives flags to the instruction that has just defined r.
func (b *body) flagged(r mir.Reg, flags mir.Flags) mir.Reg {
	b.f.Instrs[b.f.Regs[r].Def].Flags = flags
	return r
}

func binaryOpcode(w string) mir.Opcode {
	switch w {
	case "add":
		return mir.GAdd
	case "sub":
		return mir.GSub
	case "mul":
		return mir.GMul
	case "and":
		return mir.GAnd
	case "or":
		return mir.GOr
	case "xor":
		return mir.GXor
	case "shl":
		return mir.GShl
	case "lshr":
		return mir.GLshr
	case "ashr":
		return mir.GAshr
	case "sdiv":
		return mir.GSdiv
	case "udiv":
		return mir.GUdiv
	case "srem":
		return mir.GSrem
	case "urem":
		return mir.GUrem
	case "fadd":
		return mir.GFadd
	case "fsub":
		return mir.GFsub
	case "fmul":
		return mir.GFmul
	case "fdiv":
		return mir.GFdiv
	case "frem":
		return mir.GFrem
	}
	return 0
}

// laneType reads a type whose lanes, or which itself, must be of a kind.
func (b *body) laneType(k kind) *typ {
	at := b.at
	t := b.valueType()
	if t.lane.kind != k {
		b.failf(at, "expected %s type, not %s", [...]string{intKind: "an integer", floatKind: "a floating-point", pointerKind: "a pointer"}[k], t)
	}
	return t
}

// pair reads two values of a type that has just been read. A constant expression states it again.
func (b *body) pair(t *typ, isConstant bool) (x, y mir.Reg) {
	x = b.value(t).r
	if b.expect(','); isConstant {
		b.expectType(t)
	}
	return x, b.value(t).r
}

// kindTakenBy returns the kind of the lanes of a binary operation.
func kindTakenBy(op mir.Opcode) kind {
	switch op {
	case mir.GFadd, mir.GFsub, mir.GFmul, mir.GFdiv, mir.GFrem:
		return floatKind
	}
	return intKind
}

func (b *body) binary(op mir.Opcode, isConstant bool) operand {
	flags := b.flags()
	b.open(isConstant)
	t := b.laneType(kindTakenBy(op))
	x, y := b.pair(t, isConstant)
	return operand{t, b.flagged(b.out.Value(op, t.low, x.Use(), y.Use()), flags)}
}

func (b *body) negation() operand {
	flags, t := b.flags(), b.laneType(floatKind)
	return operand{t, b.flagged(b.out.Unary(mir.GFneg, t.low, b.value(t).r), flags)}
}

func (b *body) compare(floats, isConstant bool) operand {
	var flags mir.Flags
	op, predicates := mir.GIcmp, mir.KindIntPred
	if floats {
		op, predicates = mir.GFcmp, mir.KindFloatPred
	}
	if floats || b.ch == 's' {
		flags = b.flags()
	}
	first, names := spelling.Predicates(predicates)
	i := slices.Index(names, b.peekWord())
	if i < 0 {
		b.expected(predicates.String())
	}
	b.pass(names[i])
	b.open(isConstant)
	at := b.at
	t := b.valueType()
	if t.isAggregate() || floats != (t.lane.kind == floatKind) {
		b.failf(at, "this kind of comparison does not take %s", t)
	}
	x, y := b.pair(t, isConstant)
	p, result := first+mir.Predicate(i), b.shaped(t, b.ints[1])
	if p == mir.FloatFalse || p == mir.FloatTrue {
		return operand{result, b.every(result, int64(p&1))}
	}
	return operand{result, b.flagged(b.out.Value(op, result.low, p.Operand(), x.Use(), y.Use()), flags)}
}

// choice reads a select.
func (b *body) choice(isConstant bool) operand {
	flags := b.flags()
	b.open(isConstant)
	at := b.at
	cond := b.operand()
	b.expect(',')
	x := b.operand()
	b.expect(',')
	y := operand{x.t, b.typed(x.t)}
	if cond.t != b.ints[1] && cond.t != b.shaped(x.t, b.ints[1]) {
		b.failf(at, "a condition of type %s cannot choose between values of type %s", cond.t, x.t)
	}
	for i := range x.t.leaves {
		b.stack = append(b.stack, b.flagged(b.out.Select(cond.r, b.part(x, i), b.part(y, i)), flags))
	}
	return b.pop(x.t)
}

func (b *body) freeze() operand {
	x := b.operand()
	for i, part := range b.leavesOf(x.t) {
		if r := b.part(x, i); b.f.Instrs[b.f.Regs[r].Def].Op == mir.GImplicitDef {
			b.stack = append(b.stack, b.zero(part.t))
		} else {
			b.stack = append(b.stack, b.out.Unary(mir.GFreeze, part.t.low, r))
		}
	}
	return b.pop(x.t)
}
