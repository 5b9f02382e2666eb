package mutants

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/td"
)

// A sample works on a block of words: its inputs, then what its pattern accesses, then its results.
const (
	mostInputs = 6
	accessedAt = mostInputs
	resultsAt  = accessedAt + 4
	blockWords = resultsAt + 3
)

var pointer = mir.Pointer(0, 64)

// sample builds a function around the match of a rule. Whether the types fit, and the conditions hold, is left to chance.
type sample struct {
	*mir.Builder
	*rand.Rand
	target  *td.Target
	machine *mir.Machine
	widths  []int
	usual   mir.Type
	numbers []int64   // those that the rule names, and those drawn so far
	asked   mir.Flags // by its conditions

	block    mir.Reg
	words    []mir.Reg
	inputs   []int // the width of each that is used
	accessed int
	names    map[string]mir.Reg
	types    map[mir.Reg]mir.Type
	flags    map[mir.InstrID]mir.Flags
	inlined  int
	misfit   bool
}

// build returns a function and the widths of its inputs, or nil. Its block is its argument, or else the global "block". Those two
// are alike for one seed.
func build(t *td.Target, m *mir.Machine, r *model.Rule, widths []int, seed uint64, asArgument bool) (*mir.Function, []int) {
	s := &sample{
		Builder: mir.NewBuilder(m, "f"), Rand: rand.New(rand.NewPCG(seed, 1)), target: t, machine: m, widths: widths,
		usual: mir.Scalar(widths[seed%uint64(len(widths))]), names: map[string]mir.Reg{}, types: map[mir.Reg]mir.Type{}, flags: map[mir.InstrID]mir.Flags{},
	}
	for _, where := range r.Where {
		for _, found := range number.FindAllStringSubmatch(where.String(), -1) {
			n, _ := strconv.ParseInt(found[1], 10, 64)
			s.numbers = append(s.numbers, n)
		}
		for _, name := range where.Strings() {
			if i := slices.Index(spelling.Flags, name); i >= 0 {
				s.asked |= 1 << i
			}
		}
	}
	if asArgument {
		s.block = s.Arguments(mir.Prototype{Arguments: []mir.Passed{{Type: pointer}}})[0]
	} else {
		s.block = s.Global(mir.Symbol{Name: "@block"})
	}
	for i := range mostInputs {
		s.words = append(s.words, s.Load(mir.S64, s.word(i)))
	}
	s.Store(s.words[0], s.word(blockWords-1)) // so that no load of an input is folded
	for i, result := range s.operation(s.inline(r.Match), 0) {
		if s.types[result] != mir.S64 {
			result = s.Value(mir.GZext, mir.S64, result.Use())
		}
		s.Store(result, s.word(resultsAt+i))
	}
	if s.Return(); s.misfit {
		return nil, nil
	}
	f, err := s.Finish()
	if err != nil {
		return nil, nil
	}
	for id, set := range s.flags {
		f.Instrs[id].Flags = set
	}
	return f, s.inputs
}

func (s *sample) word(n int) mir.Reg {
	return s.Value(mir.GPtrAdd, pointer, s.block.Use(), s.Constant(mir.S64, int64(8*n)).Use())
}

// inline writes out some alternative of a fragment that is used as an operation.
func (s *sample) inline(p *model.Pattern) *model.Pattern {
	alternatives := model.Of(s.target).Fragments[p.Word]
	if p.Kind != model.Operation || p.Bare || alternatives == nil {
		return p
	}
	out := *s.inline(s.alternative(alternatives, p.Args))
	out.Results = slices.Concat(p.Results, out.Results[min(len(p.Results), len(out.Results)):])
	return &out
}

func (s *sample) alternative(alternatives []*model.Rule, args []*model.Pattern) *model.Pattern {
	match := alternatives[s.IntN(len(alternatives))].Match
	if match == nil {
		s.misfit = true
		return &model.Pattern{Kind: model.Integer}
	}
	s.inlined++
	var rename func(p *model.Pattern) *model.Pattern
	rename = func(p *model.Pattern) *model.Pattern {
		if i := slices.Index(match.Names(), p.Name); i >= 0 && i < len(args) {
			return args[i]
		}
		out := *p
		out.Name, out.Args = fmt.Sprint(p.Name, "/", s.inlined), nil
		for _, arg := range p.Args {
			out.Args = append(out.Args, rename(arg))
		}
		return &out
	}
	return rename(match)
}

// hint returns the type that a pattern must have, or else draws one.
func (s *sample) hint(p *model.Pattern) mir.Type {
	if p.Kind == model.Operation && len(p.Results) > 0 {
		p = p.Results[0]
	}
	if n, err := strconv.Atoi(strings.TrimLeft(p.Word, "sgr")); err == nil && n > 0 && n <= 64 {
		return mir.Scalar(n)
	} else if r, ok := s.names[p.Name]; ok {
		return s.types[r]
	} else if p.Word == "icmp" {
		return mir.S1
	} else if s.IntN(2) == 0 {
		return s.usual
	}
	return mir.Scalar(s.widths[s.IntN(len(s.widths))])
}

func (s *sample) number(bits int) int64 {
	n, near := int64(s.Uint64()), int64(s.IntN(3)-1)
	switch s.IntN(8) {
	case 0:
		n = near
	case 1, 2:
		n = int64(s.IntN(bits + 1))
	case 3:
		n = 1 << s.IntN(bits)
	case 4:
		n = (1<<s.IntN(bits) - 1) ^ near>>1
	case 5, 6:
		if len(s.numbers) > 0 {
			n = s.numbers[s.IntN(len(s.numbers))] + near*int64(s.IntN(2))
		}
	}
	s.numbers = append(s.numbers, n)
	return n << (64 - bits) >> (64 - bits)
}

func (s *sample) value(p *model.Pattern, t mir.Type) mir.Reg {
	r, bound := s.names[p.Name]
	switch {
	case bound:
		return r
	case t == pointer:
		s.misfit, s.accessed = s.misfit || p.Kind == model.Operation || s.accessed == 2, s.accessed+1
		r = s.word(accessedAt + 2*(s.accessed%2))
	case p.Kind == model.Operation:
		r = append(s.operation(s.inline(p), t), s.words[0])[0]
	case p.Kind == model.Integer:
		r = s.Constant(t, p.Int)
	case p.Word == "imm" || model.Of(s.target).Immediates[p.Word] != nil:
		r = s.Constant(t, s.number(t.Bits()))
	case model.Of(s.target).Fragments[p.Word] != nil:
		r = s.value(s.alternative(model.Of(s.target).Fragments[p.Word], nil), t)
	default:
		s.misfit, s.inputs = s.misfit || len(s.inputs) == mostInputs, append(s.inputs, t.Bits())
		if r = s.words[(len(s.inputs)-1)%mostInputs]; t != mir.S64 {
			r = s.Value(mir.GTrunc, t, r.Use())
		}
	}
	s.bind(p.Name, r, t)
	return r
}

func (s *sample) bind(name string, r mir.Reg, t mir.Type) {
	if s.types[r] = t; name != "" && name[0] != '_' && name[0] != '/' {
		s.names[name] = r
	}
}

// operation returns the results of a pattern, of which the first has a given type unless that is 0.
func (s *sample) operation(p *model.Pattern, t mir.Type) (results []mir.Reg) {
	op := s.machine.Opcode("G_" + strings.ToUpper(p.Word))
	switch p.Word {
	case "ld":
		op = []mir.Opcode{mir.GLoad, mir.GLoad, mir.GSextload, mir.GZextload}[s.IntN(4)]
	case "st":
		op = mir.GStore
	}
	if op == 0 || p.Kind != model.Operation || strings.HasPrefix(p.Word, "atomic") {
		s.misfit = true
		return nil
	}
	sig, types := s.machine.Signature(op), map[uint8]mir.Type{mir.PointerVar: pointer}
	var operands []mir.Operand
	for i, result := range sig.Results {
		named := &model.Pattern{Word: map[bool]string{false: p.Word, true: "s1"}[i > 0]}
		if i < len(p.Results) {
			named = p.Results[i]
		}
		if i > 0 || t == 0 {
			t = s.hint(named)
		}
		s.misfit, types[result.Var] = s.misfit || result.Var == mir.PointerVar || i > 1, t
		results = append(results, s.NewReg(t))
		s.bind(named.Name, results[i], t)
		operands = append(operands, results[i].Def())
	}
	for i, arg := range p.Args {
		param, _ := sig.Param(i)
		switch first, names := spelling.Predicates(param.Kind); {
		case param.Kind == mir.KindReg:
			if types[param.Var] == 0 && op == mir.GSelect && arg.Word == "" {
				types[param.Var] = mir.S1
			} else if types[param.Var] == 0 {
				types[param.Var] = s.hint(arg)
			}
			operands = append(operands, s.value(arg, types[param.Var]).Use())
		case param.Kind == mir.KindImm && arg.Kind == model.Integer:
			operands = append(operands, mir.Imm(arg.Int))
		case param.Kind == mir.KindImm && op == mir.GSextInreg:
			operands = append(operands, mir.Imm(int64(1+s.IntN(t.Bits()))))
		case op == mir.GIcmp && slices.Contains(names, arg.Word):
			operands = append(operands, (first + mir.Predicate(slices.Index(names, arg.Word))).Operand())
		case op == mir.GIcmp:
			operands = append(operands, (first + mir.Predicate(s.IntN(len(names)))).Operand())
		default:
			s.misfit = true
		}
	}
	s.add(op, operands)
	return results
}

func (s *sample) add(op mir.Opcode, operands []mir.Operand) {
	kind := map[mir.Opcode]mir.MemFlags{mir.GLoad: mir.MemLoad, mir.GSextload: mir.MemLoad, mir.GZextload: mir.MemLoad, mir.GStore: mir.MemStore}[op]
	switch {
	case s.misfit:
	case kind == 0:
		if id := s.Instr(op, operands...); s.IntN(4) > 0 {
			s.flags[id] = s.asked
		}
	default:
		bits := s.types[operands[0].Reg()].Bits()
		if op != mir.GLoad && op != mir.GStore || s.IntN(3) == 0 {
			bits = 8 << s.IntN(3)
		}
		s.misfit = bits%8 != 0
		s.Access(op, mir.Mem{Flags: kind, Bits: uint32(bits), Align: 8}, operands...)
	}
}
