package mirtext

import (
	"math/bits"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/textform"
)

// AppendInstr appends one instruction, without indentation or a line end.
func AppendInstr(b []byte, f *mir.Function, id mir.InstrID) []byte {
	in, ops := &f.Instrs[id], f.Ops(id)
	p := printer{f: f, props: f.Machine.Props().Of(in.Op)}
	for i := range ops[:in.NumDefs] {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = p.operand(b, &ops[i], true)
	}
	if in.NumDefs > 0 {
		b = append(b, " = "...)
	}
	for flags := uint32(in.Flags); flags != 0; flags &= flags - 1 {
		b = append(append(b, spelling.Flags[bits.TrailingZeros32(flags)]...), ' ')
	}
	b = append(b, f.OpName(in.Op)...)
	separator := " "
	for i := int(in.NumDefs); i < len(ops); i++ {
		if p.props&mir.IsGeneric != 0 && ops[i].Kind == mir.KindReg {
			p.typeShown = sharesType(f, in, i)
		}
		b = p.operand(append(b, separator...), &ops[i], false)
		separator = ", "
	}
	if in.Trailer != 0 {
		b = append(append(b, separator...), f.Strings[in.Trailer]...)
	}
	separator = " :: "
	for i := range in.NumMems {
		b = appendAccess(append(b, separator...), f, &f.Mems[in.Mem+i])
		separator = ", "
	}
	return b
}

// sharesType reports whether an earlier operand has already shown the type of the i'th. As in LLVM, a
// type is written once for the operands that must share it, but always in a list.
func sharesType(f *mir.Function, in *mir.Instr, i int) bool {
	s := f.Machine.Signature(in.Op)
	at := i - int(in.NumDefs)
	if at >= len(s.Params) || s.Props&mir.IsPhi != 0 || s.Params[at].Kind != mir.KindReg {
		return false
	}
	for _, list := range [][]mir.Param{s.Results, s.Params[:at]} {
		for _, p := range list {
			if p == s.Params[at] {
				return true
			}
		}
	}
	return false
}

type printer struct {
	f         *mir.Function
	props     mir.Props
	typeShown bool
}

func (p *printer) operand(b []byte, o *mir.Operand, result bool) []byte {
	f := p.f
	switch o.Kind {
	case mir.KindReg, mir.KindPhys:
		return p.register(b, o, result)
	case mir.KindImm:
		return strconv.AppendInt(b, o.Imm, 10)
	case mir.KindConst:
		b = append(strconv.AppendUint(append(b, 'i'), uint64(o.Index), 10), ' ')
		if o.Index == 1 {
			return strconv.AppendBool(b, o.Imm != 0)
		}
		return strconv.AppendInt(b, o.Imm, 10)
	case mir.KindIntPred:
		return append(append(append(b, "intpred("...), mir.Predicate(o.Imm).String()...), ')')
	case mir.KindFloatPred:
		return append(append(append(b, "floatpred("...), mir.Predicate(o.Imm).String()...), ')')
	case mir.KindBlock:
		return strconv.AppendUint(append(b, "%bb."...), uint64(f.Blocks[o.Index].Number), 10)
	case mir.KindGlobal:
		if o.Sub != 0 {
			b = append(append(append(b, "target-flags("...), f.Machine.Relocs[o.Sub].Name...), ") "...)
		}
		b = append(b, f.Symbols[o.Index].Name...)
		if o.Imm > 0 {
			return strconv.AppendInt(append(b, " + "...), o.Imm, 10)
		} else if o.Imm < 0 {
			return strconv.AppendUint(append(b, " - "...), uint64(-o.Imm), 10)
		}
		return b
	case mir.KindIntrinsic:
		return append(append(append(b, "intrinsic(@"...), f.Strings[o.Index]...), ')')
	case mir.KindMask:
		b = append(b, "shufflemask("...)
		for i, n := range f.Mask(*o) {
			if i > 0 {
				b = append(b, ", "...)
			}
			if n == mir.UndefinedLane {
				b = append(b, "undef"...)
			} else {
				b = strconv.AppendInt(b, int64(n), 10)
			}
		}
		return append(b, ')')
	case mir.KindClobbers:
		return append(append(b, "csr_"...), f.Machine.Conventions[o.Index].Name...)
	case mir.KindSubReg:
		return append(append(b, "%subreg."...), f.Machine.SubRegs[o.Sub].Name...)
	}
	return append(b, f.Strings[o.Index]...)
}

var flagWords = []struct {
	flag mir.OperandFlags
	word string
}{
	{mir.Dead, "dead "}, {mir.Killed, "killed "}, {mir.Undef, "undef "}, {mir.EarlyClobber, "early-clobber "},
	{mir.Renamable, "renamable "}, {mir.Debug, "debug-use "},
}

func (p *printer) register(b []byte, o *mir.Operand, result bool) []byte {
	f, flags := p.f, o.Flags
	switch {
	case flags&(mir.Implicit|mir.Def) == mir.Implicit|mir.Def:
		b = append(b, "implicit-def "...)
	case flags&mir.Implicit != 0:
		b = append(b, "implicit "...)
	case flags&mir.Def != 0 && !result:
		b = append(b, "def "...)
	}
	if p.props&mir.IsDebug != 0 {
		flags = 0
	}
	if flags&^(mir.Implicit|mir.Def) != 0 {
		for _, w := range flagWords {
			if flags&w.flag != 0 {
				b = append(b, w.word...)
			}
		}
	}
	switch {
	case o.Kind == mir.KindReg && (o.Flags&mir.Debug == 0 || f.Regs[o.Index].Def != 0):
		r := &f.Regs[o.Index]
		b = f.AppendReg(b, o.Reg())
		if o.Sub >= textform.ForeignSub {
			b = append(append(b, '.'), textform.Of(f).Foreign[o.Sub-textform.ForeignSub]...)
		} else if o.Sub != 0 {
			b = append(append(b, '.'), f.Machine.SubRegs[o.Sub].Name...)
		}
		if flags&mir.Def != 0 || r.Def == 0 {
			b = append(append(b, ':'), place(f, r)...)
		}
		if !f.Selected && r.Type.Bits() != 0 && !p.typeShown && o.Imm == 0 {
			b = append(r.Type.Append(append(b, '(')), ')')
		}
	case o.Kind == mir.KindReg || o.Index == 0: // a debug use of a value that was folded away
		b = append(b, "$noreg"...)
	default:
		b = append(append(b, '$'), f.Machine.Registers[o.Index].Name...)
	}
	if o.Imm != 0 {
		b = append(strconv.AppendInt(append(b, "(tied-def "...), o.Imm-1, 10), ')')
	}
	return b
}

func appendAccess(b []byte, f *mir.Function, m *mir.Mem) []byte {
	if m.Text != 0 {
		return append(b, f.Strings[m.Text]...)
	}
	b = append(b, '(')
	if m.Flags&mir.MemVolatile != 0 {
		b = append(b, "volatile "...)
	}
	preposition := " on "
	switch m.Flags & (mir.MemLoad | mir.MemStore) {
	case mir.MemLoad:
		b, preposition = append(b, "load "...), " from "
	case mir.MemStore:
		b, preposition = append(b, "store "...), " into "
	default:
		b = append(b, "load store "...)
	}
	for _, o := range []mir.Ordering{m.Ordering, m.Failure} {
		if o != mir.NotAtomic {
			b = append(append(b, spelling.Orderings[o]...), ' ')
		}
	}
	b = append(mir.Scalar(int(m.Bits)).Append(append(b, '(')), ')')
	if m.Place != 0 {
		b = append(append(b, preposition...), f.Strings[m.Place]...)
	}
	if m.Align != 0 && m.Align*8 != m.Bits {
		b = strconv.AppendUint(append(b, ", align "...), uint64(m.Align), 10)
	}
	if m.AddrSpace != 0 {
		b = strconv.AppendUint(append(b, ", addrspace "...), uint64(m.AddrSpace), 10)
	}
	return append(b, ')')
}
