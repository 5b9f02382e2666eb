// Package specimen makes a function around one generic instruction, to ask what a target would do with it. The
// operands are loaded and the results stored, so that nothing is known of them and nothing is unused.
package specimen

import (
	"cmp"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// Specimen is an instruction, apart from the values of its operands.
type Specimen struct {
	Op        mir.Opcode
	Types     [mir.PointerVar]mir.Type // x, y and z
	Predicate mir.Predicate            // of a compare; an icmp's is eq unless this is one for integers
	Ordering  mir.Ordering             // of an access; at least monotonic if it both loads and stores
	Imm       int64                    // each immediate; 1 if this is 0
	Constant  bool                     // the last operand in a register is that number too
}

// Stride is the distance between operands in memory: the n'th, counting the results first, is n strides into the
// global Values. That limits a type to 512 bits, if the function is to be run.
const Stride = 64

// Values is the name of that global.
const Values = "@values"

// Build resets f to a function around the instruction, which it returns. It returns 0 for an opcode that takes
// something other than registers, numbers, predicates and blocks, or any number of them.
func (s Specimen) Build(f *mir.Function, m *mir.Machine, features mir.FeatureSet) mir.InstrID {
	f.Reset(m, "specimen")
	f.Features, f.Symbols = features, append(f.Symbols, mir.Symbol{Name: Values, Flags: mir.DSOLocal})
	sig, pointer := m.Signature(s.Op), mir.Pointer(0, m.PointerBits)
	if sig.MoreResults || sig.Repeat > 0 && s.Op != mir.GPhi {
		return 0
	}
	first := f.NewBlock(0)
	second := f.NewBlock(first)
	f.SetSuccessors(first, second)
	c := cursor.Cursor{F: f, Block: first}
	base := c.Value(mir.GGlobalValue, pointer, mir.Operand{Kind: mir.KindGlobal})
	types := [...]mir.Type{s.Types[0], s.Types[1], s.Types[2], mir.PointerVar: pointer}
	var operands []mir.Operand
	for _, p := range sig.Results {
		operands = append(operands, f.NewReg(types[p.Var], 0, 0).Def())
	}
	for _, p := range sig.Params {
		o := mir.Operand{Kind: p.Kind, Imm: int64(s.Predicate)}
		switch p.Kind {
		case mir.KindReg:
			o = c.Load(types[p.Var], c.Offset(base, int64(len(operands)*Stride)), Stride).Use()
		case mir.KindImm:
			o.Imm = cmp.Or(s.Imm, 1)
		case mir.KindConst:
			o = mir.Const(types[0].Bits(), cmp.Or(s.Imm, 1))
		case mir.KindIntPred:
			o.Imm = int64(max(s.Predicate, mir.IntEQ))
		case mir.KindFloatPred:
		case mir.KindBlock:
			if o = second.Operand(); s.Op == mir.GPhi {
				o = first.Operand()
			}
		default:
			return 0
		}
		operands = append(operands, o)
	}
	for i := len(operands) - 1; s.Constant && i >= len(sig.Results); i-- {
		if r := operands[i].Reg(); r != 0 {
			operands[i], s.Constant = c.Constant(f.Regs[r].Type, s.Imm).Use(), false
		}
	}
	if s.Op == mir.GPhi {
		c.Instr(mir.GBr, 0, second.Operand())
		c.Block = second
	}
	id := c.Instr(s.Op, len(sig.Results), operands...)
	s.addAccesses(f, id, sig)
	for i := range sig.Results {
		c.Store(operands[i].Reg(), c.Offset(base, int64(i*Stride)), Stride)
	}
	if c.Block == first && s.Op != mir.GBr && s.Op != mir.GBrindirect {
		c.Instr(mir.GBr, 0, second.Operand())
	}
	return id
}

func (s Specimen) addAccesses(f *mir.Function, id mir.InstrID, sig *mir.Signature) {
	add := func(m mir.Mem) {
		in := &f.Instrs[id]
		in.Mem, in.NumMems = cmp.Or(in.Mem, f.AddMem(m)), in.NumMems+1
	}
	m := mir.Mem{Bits: uint32(s.Types[0].Bits()), Align: Stride, Ordering: s.Ordering}
	switch s.Op {
	case mir.GSextload, mir.GZextload:
		m.Bits /= 2
	case mir.GMemset:
		add(mir.Mem{Flags: mir.MemStore, Align: 1})
	case mir.GMemcpy, mir.GMemmove:
		add(mir.Mem{Flags: mir.MemStore, Align: 1})
		add(mir.Mem{Flags: mir.MemLoad, Align: 1})
	case mir.GAtomicCmpxchg, mir.GAtomicCmpxchgWithSuccess:
		m.Failure = mir.Monotonic
	}
	switch sig.Props & (mir.MayLoad | mir.MayStore) {
	case 0:
		return
	case mir.MayLoad:
		m.Flags = mir.MemLoad
	case mir.MayStore:
		m.Flags = mir.MemStore
	default:
		m.Flags, m.Ordering = mir.MemLoad|mir.MemStore, max(m.Ordering, mir.Monotonic)
	}
	add(m)
}
