package backend

import (
	"strconv"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
)

var conditionNames = [16]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

func (e *encoder) Print(b []byte, f *mir.Function, id mir.InstrID, name func([]byte, mir.Operand) []byte) ([]byte, error) {
	s, ops := e.syntax(f.Instrs[id].Op), f.Ops(id)
	// An assembler would truncate some of what has no encoding, so text is refused where bytes are.
	if size, _ := e.BranchSize(f, id, 0); size == 0 {
		if err := e.Encode(&codegen.Code{Bytes: b[len(b):]}, f, id); err != nil {
			return b, err
		}
	}
	for i := range s.pieces {
		p := &s.pieces[i]
		switch b = append(b, p.Text...); {
		case !p.Named:
		case p.Operand.Count == 0:
			b = appendRegister(b, e.registers[p.Operand.Desc.Fixed], p.Modifier)
		case p.Operand.Count == addressOperands:
			b = e.appendAddress(b, f, ops[p.Operand.Index:], name)
		default:
			b = e.appendOperand(b, f, &ops[p.Operand.Index], p, name)
		}
	}
	return b, nil
}

func (e *encoder) appendOperand(b []byte, f *mir.Function, o *mir.Operand, p *asmtext.Piece, name func([]byte, mir.Operand) []byte) []byte {
	switch {
	case o.Kind == mir.KindPhys:
		return appendRegister(b, e.register(o), p.Modifier)
	case o.Kind == mir.KindGlobal:
		if b = name(b, *o); f.Symbols[o.Index].Flags&mir.DSOLocal == 0 {
			b = append(b, "@PLT"...)
		}
		return appendOffset(b, o.Imm)
	case o.Kind == mir.KindBlock:
		return name(b, *o)
	case p.Modifier == "cond":
		return append(b, conditionNames[o.Imm&15]...)
	case p.Modifier != "bare":
		b = append(b, '$')
	}
	return strconv.AppendInt(b, mir.SignExtend(o.Imm, int(p.Operand.Desc.Bits)), 10)
}

func appendOffset(b []byte, offset int64) []byte {
	if offset == 0 {
		return b
	} else if offset > 0 {
		b = append(b, '+')
	}
	return strconv.AppendInt(b, offset, 10)
}

func appendRegister(b []byte, r hardware, modifier string) []byte {
	if modifier != "" && modifiedFamilies[modifier] != r.family {
		r = hardware{family: modifiedFamilies[modifier], number: r.number}
	}
	switch b = append(b, '%'); {
	case r.rex == forbidsREX:
		return append(b, "acdb"[r.number&3], 'h')
	case r.family == segments:
		return append(b, "fg"[r.number&1], 's')
	case r.family == instructionPointer:
		return append(b, "rip"...)
	case r.family == floatStack:
		return append(b, 's', 't', '(', '0'+r.number, ')')
	case r.family <= words64 && r.number < 8:
		return append(b, generalNames[r.family][r.number]...)
	}
	style := &numberedNames[r.family]
	return append(strconv.AppendUint(append(b, style.before...), uint64(r.number), 10), style.after...)
}

// appendAddress appends an address that has an encoding.
func (e *encoder) appendAddress(b []byte, f *mir.Function, ops []mir.Operand, name func([]byte, mir.Operand) []byte) []byte {
	var a address
	e.address(&a, f, (*[addressOperands]mir.Operand)(ops))
	if a.segment.family != noFamily {
		b = append(appendRegister(b, a.segment, ""), ':')
	}
	absolute := a.base.family == noFamily && a.index.family == noFamily
	if a.symbol != nil {
		b = appendOffset(append(name(b, *a.symbol), relocationSuffixes[a.relocation]...), a.displacement)
	} else if a.displacement != 0 || absolute {
		b = strconv.AppendInt(b, a.displacement, 10)
	}
	if absolute {
		return b
	}
	if b = append(b, '('); a.base.family != noFamily {
		b = appendRegister(b, a.base, "")
	}
	if a.index.family != noFamily {
		if b = appendRegister(append(b, ','), a.index, ""); a.shift != 0 {
			b = append(b, ',', '0'+1<<a.shift)
		}
	}
	return append(b, ')')
}
