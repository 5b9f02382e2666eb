package globalisel

import (
	"math"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/shuffle"
)

// unselectable is the price of what the target cannot do.
const unselectable = math.MaxInt

// pricer finds what a few instructions on vectors cost by selecting them in a function of their own. The cost of the
// rule that matches would not do, since a rule can leave most of the work to others, or to the legalizer.
type pricer struct {
	legalizer *Legalizer
	selector  *Selector

	from    *mir.Function
	trial   mir.Function
	address mir.Reg
	copies  map[mir.Reg]mir.Reg
}

func (o *Optimizer) pricer() *pricer {
	if o.prices == nil {
		t := o.target.origin
		o.prices = &pricer{legalizer: NewLegalizer(t), selector: NewSelector(t), copies: map[mir.Reg]mir.Reg{}}
	}
	return o.prices
}

// before returns the price of the instructions, among those that make a register, that would die.
func (p *pricer) before(f *mir.Function, r mir.Reg, dying []mir.InstrID) int {
	p.begin(f)
	return p.finish(p.copy(r, dying), false)
}

// after returns the price of a chain as one step. If it must be legal as it is, and is not, it is unselectable.
func (p *pricer) after(t *shuffle.Tracer, c *shuffle.Chain, legal bool) int {
	p.begin(t.F)
	return p.finish(t.Build(c, &p.trial, p.value, func(leaf mir.Reg) mir.Reg { return p.copy(leaf, nil) }), legal)
}

func (p *pricer) begin(from *mir.Function) {
	f := &p.trial
	f.Reset(from.Machine, from.Name)
	p.from, f.Features = from, from.Features
	clear(p.copies)
	f.NewBlock(0)
	p.address = p.value(mir.GImplicitDef, mir.Pointer(0, f.Machine.PointerBits))
}

func (p *pricer) value(op mir.Opcode, t mir.Type, operands ...mir.Operand) mir.Reg {
	f := &p.trial
	r, first := f.NewReg(t, 0, 0), uint32(len(f.Operands))
	f.Operands = append(append(f.Operands, r.Def()), operands...)
	f.Insert(&mir.Instr{Op: op, NumDefs: 1, First: first}, f.Entry, 0)
	return r
}

// volatile makes the last instruction an access that is neither removed, folded nor counted.
func (p *pricer) volatile(flags mir.MemFlags, t mir.Type) {
	f := &p.trial
	in := &f.Instrs[f.Blocks[f.Entry].Last]
	in.Mem, in.NumMems = f.AddMem(mir.Mem{Flags: flags | mir.MemVolatile, Bits: uint32(t.Bits()), Align: 64}), 1
}

// copy returns what stands for a register in the trial: a copy of its definition if that is among some, or a constant,
// and otherwise a load.
func (p *pricer) copy(r mir.Reg, among []mir.InstrID) mir.Reg {
	if p.copies[r] != 0 {
		return p.copies[r]
	}
	from, f := p.from, &p.trial
	def, t := from.Regs[r].Def, from.Regs[r].Type
	if !slices.Contains(among, def) && !isConstant(from, r) {
		p.copies[r] = p.value(mir.GLoad, t, p.address.Use())
		p.volatile(mir.MemLoad, t)
		return p.copies[r]
	}
	operands := slices.Clone(from.Ops(def)[1:])
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case mir.KindReg:
			*o = p.copy(o.Reg(), among).Use()
		case mir.KindMask:
			*o = f.NewMask(from.Mask(*o)...)
		case mir.KindFloat, mir.KindWideConst:
			o.Index = f.AddString(from.Strings[o.Index])
		}
	}
	p.copies[r] = p.value(from.Instrs[def].Op, t, operands...)
	return p.copies[r]
}

func isConstant(f *mir.Function, r mir.Reg) bool {
	def := f.Regs[shuffle.Uncast(f, r)].Def
	op := f.Instrs[def].Op
	if op == mir.GBuildVector {
		return !slices.ContainsFunc(f.Ops(def)[1:], func(o mir.Operand) bool { return !isConstant(f, o.Reg()) })
	}
	return op == mir.GConstant || op == mir.GFconstant || op == mir.GImplicitDef
}

// finish selects the trial. An instruction counts 2, a constant 1, and a copy nothing.
func (p *pricer) finish(result mir.Reg, legal bool) (price int) {
	f := &p.trial
	first := uint32(len(f.Operands))
	f.Operands = append(f.Operands, result.Use(), p.address.Use())
	f.Insert(&mir.Instr{Op: mir.GStore, First: first}, f.Entry, 0)
	p.volatile(mir.MemStore, f.Regs[result].Type)
	if legal && !p.isLegal() || len(p.selector.table.Remedies) > 0 && p.legalizer.Legalize(f) != nil || p.selector.Select(f) != nil {
		return unselectable
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			in := &f.Instrs[id]
			if in.Op < mir.FirstTarget || in.NumMems > 0 && f.Mems[in.Mem].Flags&mir.MemVolatile != 0 {
				continue
			}
			reads := slices.ContainsFunc(f.Ops(id)[in.NumDefs:], func(o mir.Operand) bool { return o.Kind == mir.KindReg })
			if reads {
				price += 2
			}
			if !reads || in.NumMems > 0 {
				price++
			}
		}
	}
	return price
}

// isLegal reports whether rules take all that the trial computes, as it stands.
func (p *pricer) isLegal() bool {
	f, d := &p.trial, &p.legalizer.vectorDecider
	if d.use(f) != nil {
		return false
	}
	for id := f.Blocks[f.Entry].First; id != 0; id = f.Instrs[id].Next {
		if f.Instrs[id].NumMems == 0 && !d.Takes(id) {
			return false
		}
	}
	return true
}
