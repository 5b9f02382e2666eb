package combines_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
)

var widths = []int{1, 2, 3, 4, 7, 8, 16, 32, 33, 64, 65, 128}

// Rounding cannot move a result far if it is made of the tame numbers.
var (
	tame   = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, 3, -8, 10, 0.75}
	floats = append(slices.Clone(tame), 0.1, math.Inf(1), math.Inf(-1), math.NaN(), 0x1p-149, 0x1p-126, 0x1p126, 0x1p127, 0x1p-1074, 0x1p-1022, 0x1p1022, 0x1p1023)
)

func flags(names ...string) (set mir.Flags) {
	for _, name := range names {
		if i := slices.Index(spelling.Flags, name); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

var (
	promises = flags("nsw", "nuw", "exact", "disjoint", "nneg", "samesign")
	rounding = flags("reassoc", "arcp", "contract")
)

// instance builds a function that loads its inputs, computes the match of a rule, and stores the result. Whether
// the rule's conditions hold is left to chance. One seed makes like choices at every width.
type instance struct {
	*mir.Builder
	*rand.Rand
	*subject
	width   int
	mood    uint64
	address mir.Reg
	names   map[string]mir.Reg
	types   map[mir.Reg]mir.Type
	flags   map[mir.InstrID]mir.Flags
	last    int64 // the constant that was drawn before
	spent   int   // how many of nested it has used
	drawn   int   // the width that a conversion drew before
	misfit  bool
}

func newInstance(s *subject, seed uint64, width int) *instance {
	in := &instance{
		Builder: mir.NewBuilder(model.Of(s.target).Machine, "f"), Rand: rand.New(rand.NewPCG(seed, 1)), subject: s, width: width, mood: seed % moods,
		names: map[string]mir.Reg{}, types: map[mir.Reg]mir.Type{}, flags: map[mir.InstrID]mir.Flags{},
	}
	in.address = in.Value(mir.GImplicitDef, mir.Pointer(0, 64))
	return in
}

// build returns an instance of the subject's match, or nil if the types that were drawn do not fit it.
func (s *subject) build(seed uint64, width int) *mir.Function {
	in := newInstance(s, seed, width)
	t := in.hint(s.match)
	if t == 0 {
		t = in.free(model.Of(s.target).Machine.Opcode(opName(s.match)))
	}
	return in.finish(in.pattern(s.match, t, false), t)
}

func (in *instance) finish(result mir.Reg, t mir.Type) *mir.Function {
	in.Access(mir.GStore, access(mir.MemStore, t), result.Use(), in.address.Use())
	if in.misfit {
		return nil
	}
	in.Return()
	f, err := in.Finish()
	if err == nil {
		f.Remove(f.Blocks[f.Entry].Last, nil) // the tests look for the store at the end
	}
	if err != nil {
		return nil
	}
	for id, set := range in.flags {
		f.Instrs[id].Flags = set
	}
	return f
}

func access(kind mir.MemFlags, t mir.Type) mir.Mem {
	return mir.Mem{Flags: kind | mir.MemVolatile, Bits: uint32(t.Bits()), Align: 16}
}

// free draws the type of an opcode's result, or of its operands if that is a compare.
func (in *instance) free(op mir.Opcode) mir.Type {
	if pointer := in.IntN(4) == 0; pointer && in.width == 64 && (op == mir.GSelect || op == mir.GIcmp) {
		return mir.Pointer(0, 64)
	}
	return mir.Scalar(in.width)
}

func namedType(word string) mir.Type {
	if word == "p0" {
		return mir.Pointer(0, 64)
	} else if n, err := strconv.Atoi(word[min(1, len(word)):]); err == nil {
		return mir.Scalar(n)
	}
	return 0
}

// hint returns the type that a pattern must have, or 0.
func (in *instance) hint(p *model.Pattern) mir.Type {
	if p.Kind != model.Operation {
		return max(namedType(p.Word), in.types[in.names[p.Name]])
	}
	for _, r := range p.Results {
		if t := in.hint(r); t != 0 {
			return t
		}
	}
	op := model.Of(in.target).Machine.Opcode(opName(p))
	if op == mir.GIcmp || op == mir.GFcmp {
		return mir.S1
	}
	return in.hintOf(p, op, model.Of(in.target).Machine.Signature(op).Results[0].Var)
}

// hintOf returns the type that an operation's operands give to a letter of its signature, or 0.
func (in *instance) hintOf(p *model.Pattern, op mir.Opcode, letter uint8) mir.Type {
	for i, arg := range p.Args {
		if param, _ := model.Of(in.target).Machine.Signature(op).Param(i); param.Kind == mir.KindReg && param.Var == letter {
			if t := in.hint(arg); t != 0 {
				return t
			}
		}
	}
	if letter == mir.PointerVar && in.width == 32 {
		return mir.Pointer(1, 32)
	} else if letter == mir.PointerVar {
		return mir.Pointer(0, 64)
	}
	return 0
}

// other draws a type for an operand that need not have the type of the result.
func (in *instance) other(op mir.Opcode, result mir.Type) mir.Type {
	props, n := model.Of(in.target).Machine.Props().Of(op), in.IntN(1<<20)
	switch {
	case op == mir.GSelect:
		return mir.S1
	case op == mir.GIcmp || op == mir.GFcmp:
		return in.free(op)
	case op == mir.GPtrAdd || op == mir.GPtrmask:
		return mir.Scalar(result.Bits())
	case props&(mir.Widens|mir.Narrows) != 0:
		fit := slices.DeleteFunc(slices.Clone(widths), func(w int) bool { return w == result.Bits() || w < result.Bits() != (props&mir.Widens != 0) })
		// Many rules need a width that has come before.
		if i := slices.IndexFunc([]int{in.width, in.drawn}, func(w int) bool { return slices.Contains(fit, w) }); i >= 0 && n>>10%2 == 0 {
			return mir.Scalar([]int{in.width, in.drawn}[i])
		} else if len(fit) > 0 {
			in.drawn = fit[n%len(fit)]
			return mir.Scalar(in.drawn)
		}
	case n%3 == 0:
		return mir.Scalar(widths[n/3%len(widths)])
	}
	return result
}

func (in *instance) pattern(p *model.Pattern, t mir.Type, float bool) mir.Reg {
	r, bound := in.names[p.Name]
	switch {
	case p.Kind == model.Operation:
		return in.operation(p, t)
	case p.Kind == model.Integer:
		return in.Constant(t, p.Int)
	case bound:
		return r
	case p.Word == "imm":
		r = in.Constant(t, in.number(t.Bits()))
	case p.Word == "fimm" && (t == mir.S32 || t == mir.S64):
		list := in.floats()
		r = in.Float(t, list[in.IntN(len(list))])
	case float || t.IsPointer():
		r = in.input(t)
	case len(in.nested) > 0 && in.spent < 3 && in.IntN(2) == 0:
		in.spent++
		r = in.operation(in.nested[in.IntN(len(in.nested))], t)
	default:
		r = in.partlyKnown(t)
	}
	in.bind(p.Name, r, t)
	return r
}

func (in *instance) bind(name string, r mir.Reg, t mir.Type) {
	if name != "" && name != "_" {
		in.names[name], in.types[r] = r, t
	}
}

func (in *instance) operation(p *model.Pattern, t mir.Type) mir.Reg {
	op := model.Of(in.target).Machine.Opcode(opName(p))
	sig, float := model.Of(in.target).Machine.Signature(op), isFloat(op)
	in.misfit = in.misfit || op == mir.GBswap && t.Bits()%16 != 0
	var types [mir.PointerVar + 1]mir.Type
	types[sig.Results[0].Var] = t
	operands := []mir.Operand{in.NewReg(t).Def()}
	if len(sig.Results) > 1 {
		operands = append(operands, in.NewReg(mir.S1).Def())
	}
	for i, arg := range p.Args {
		switch param, _ := sig.Param(i); param.Kind {
		case mir.KindReg:
			if types[param.Var] == 0 {
				types[param.Var] = in.hintOf(p, op, param.Var)
			}
			if types[param.Var] == 0 {
				types[param.Var] = in.other(op, t)
			}
			in.misfit = in.misfit || float && types[param.Var] != mir.S32 && types[param.Var] != mir.S64
			operands = append(operands, in.pattern(arg, types[param.Var], float).Use())
		case mir.KindConst:
			operands = append(operands, mir.Const(t.Bits(), in.number(t.Bits())))
		case mir.KindImm:
			in.misfit = in.misfit || t.Bits() == 1
			operands = append(operands, mir.Imm(1+in.Int64N(1<<20)%int64(max(1, t.Bits()-1))))
		default:
			first, names := spelling.Predicates(param.Kind)
			n := slices.Index(names, arg.Word)
			if n < 0 {
				n = in.IntN(len(names))
			}
			operands = append(operands, (first + mir.Predicate(n)).Operand())
		}
	}
	in.misfit = in.misfit || op != mir.GSelect && op != mir.GIcmp && slices.ContainsFunc(types[:mir.PointerVar], mir.Type.IsPointer)
	id := in.Instr(op, operands...)
	if some := mir.Flags(in.Uint32()); float {
		in.flags[id] = in.rule.Inexact
	} else if op != mir.GConstant {
		in.flags[id] = some&mir.Flags(in.Uint32())&mir.Flags(in.Uint32())&promises | some&in.asked
	}
	for _, r := range p.Results[:min(1, len(p.Results))] {
		in.bind(r.Name, operands[0].Reg(), t)
	}
	return operands[0].Reg()
}

func (in *instance) input(t mir.Type) mir.Reg {
	r := in.NewReg(t)
	in.Access(mir.GLoad, access(mir.MemLoad, t), r.Def(), in.address.Use())
	return r
}

func (in *instance) partlyKnown(t mir.Type) mir.Reg {
	x, last := in.input(t), in.last
	in.last = 0
	a, b, count := in.number(t.Bits()), in.number(t.Bits()), in.Int64N(1<<20)%int64(t.Bits())
	in.last = last
	switch in.IntN(12) {
	case 0, 1:
		return in.Binary(mir.GAnd, x, in.Constant(t, a))
	case 2:
		return in.Binary(mir.GOr, x, in.Constant(t, a))
	case 3:
		return in.Binary(mir.GOr, in.Binary(mir.GAnd, x, in.Constant(t, a)), in.Constant(t, b))
	case 4:
		return in.Binary(mir.GAshr, x, in.Constant(t, count))
	case 5:
		return in.Binary(mir.GLshr, x, in.Constant(t, count))
	case 6:
		return in.Constant(t, a)
	}
	return x
}

// The moods of a seed say which constants it favours.
const (
	mixed = iota
	related
	extreme
	moods
)

// number draws a constant: one that goes with the rule or with the constant before, one at an edge, or a plain one.
func (in *instance) number(width int) int64 {
	w, last, some, n := int64(in.width), in.last, in.Int64(), in.IntN(1<<20)
	bit, top := int64(1)<<(some%int64(min(64, width))), int64(-1)<<min(63, width-1)
	choices := []int64{0, 1, -1, 2, 3, some % 12, -(some % 12), some % 300, some, -some, top, ^top, bit, -bit, bit - 1, ^bit, w, w + 1, some % w}
	switch favour := in.IntN(4) > 0; {
	case favour && in.mood == related && last == 0:
		choices = append([]int64{some % w, some % w, w - 1, w - 8, some % 12}, in.named...)
	case favour && in.mood == related:
		choices = []int64{w - 1, some % w, w - last, last + 1, last - 1, -last, ^last, last / 3, (last + 1) / 2}
	case favour && in.mood == extreme:
		choices = []int64{top, top, top + 1, ^top, ^top, ^top - 1, some, -some}
	}
	in.last = mir.SignExtend(choices[n%len(choices)], min(64, width))
	return in.last
}
