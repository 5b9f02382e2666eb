package codegen

import (
	"encoding/binary"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// DWARF's call-frame instructions. Code counts in bytes, and saved registers in bytes downwards.
const (
	cfaNop            = 0x00
	cfaAdvance1       = 0x02
	cfaAdvance2       = 0x03
	cfaAdvance4       = 0x04
	cfaUnchanged      = 0x06
	cfaRemember       = 0x0a
	cfaRestore        = 0x0b
	cfaDefine         = 0x0c
	cfaDefineRegister = 0x0d
	cfaDefineOffset   = 0x0e
	cfaOffsetSigned   = 0x11
	cfaAdvance        = 0x40 // plus up to 63 bytes
	cfaOffset         = 0x80 // plus a register up to 63
)

// frameRule says that the caller's stack pointer is a register plus an offset.
type frameRule struct{ register, offset int64 }

// unwinder turns the CFI instructions of a function, in order, into DWARF or directives. A register that is saved at
// the offset 0, where no frame has room, holds its caller's value again.
type unwinder struct {
	bytes []byte
	at    int32
	rule  frameRule
	noted []frameRule
}

func (u *unwinder) reset(format *Format) {
	*u = unwinder{bytes: u.bytes[:0], rule: frameRule{int64(format.StackPointer), int64(format.EntryOffset)}, noted: u.noted[:0]}
}

// follow checks a CFI, and brings u.rule up to date. It returns the operands.
func (u *unwinder) follow(f *mir.Function, id mir.InstrID) (kind, register, offset int64, err error) {
	ops := f.Ops(id)
	if len(ops) != 3 || ops[1].Imm < 0 {
		return 0, 0, 0, f.Errorf(id, "a CFI has a kind, a register's number and an offset")
	}
	switch kind, register, offset = ops[0].Imm, ops[1].Imm, ops[2].Imm; {
	case kind == mir.CFIFrame && offset >= 0:
		u.rule = frameRule{register, offset}
	case kind == mir.CFIRemember:
		u.noted = append(u.noted, u.rule)
	case kind == mir.CFIRestore && len(u.noted) > 0:
		u.rule, u.noted = u.noted[len(u.noted)-1], u.noted[:len(u.noted)-1]
	case kind != mir.CFISaved:
		return 0, 0, 0, f.Errorf(id, "CFI %d, %d, %d means nothing here", kind, register, offset)
	}
	return kind, register, offset, nil
}

// encode adds a CFI that lies at an offset in the code.
func (u *unwinder) encode(f *mir.Function, id mir.InstrID, at int32) error {
	old := u.rule
	kind, register, offset, err := u.follow(f, id)
	if err != nil {
		return err
	}
	b := u.bytes
	switch n := at - u.at; {
	case n >= 1<<16:
		b = binary.LittleEndian.AppendUint32(append(b, cfaAdvance4), uint32(n))
	case n >= 1<<8:
		b = binary.LittleEndian.AppendUint16(append(b, cfaAdvance2), uint16(n))
	case n >= 1<<6:
		b = append(b, cfaAdvance1, byte(n))
	case n > 0:
		b = append(b, cfaAdvance+byte(n))
	}
	switch {
	case kind == mir.CFISaved && offset == 0:
		b = binary.AppendUvarint(append(b, cfaUnchanged), uint64(register))
	case kind == mir.CFISaved:
		b = appendSaved(b, register, offset)
	case kind == mir.CFIRemember:
		b = append(b, cfaRemember)
	case kind == mir.CFIRestore:
		b = append(b, cfaRestore)
	case register == old.register:
		b = binary.AppendUvarint(append(b, cfaDefineOffset), uint64(offset))
	case offset == old.offset:
		b = binary.AppendUvarint(append(b, cfaDefineRegister), uint64(register))
	default:
		b = appendFrameRule(b, u.rule)
	}
	u.bytes, u.at = b, at
	return nil
}

func appendFrameRule(b []byte, r frameRule) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(append(b, cfaDefine), uint64(r.register)), uint64(r.offset))
}

func appendSaved(b []byte, register, offset int64) []byte {
	if register < 64 && offset <= 0 {
		return binary.AppendUvarint(append(b, cfaOffset+byte(register)), uint64(-offset))
	}
	b = binary.AppendUvarint(append(b, cfaOffsetSigned), uint64(register))
	for offset = -offset; offset < -64 || offset > 63; offset >>= 7 {
		b = append(b, byte(offset)|0x80)
	}
	return append(b, byte(offset)&0x7f)
}

// print appends the directive for a CFI.
func (u *unwinder) print(b []byte, f *mir.Function, id mir.InstrID) ([]byte, error) {
	kind, register, offset, err := u.follow(f, id)
	switch kind {
	case mir.CFIRemember:
		return append(b, ".cfi_remember_state"...), err
	case mir.CFIRestore:
		return append(b, ".cfi_restore_state"...), err
	case mir.CFISaved:
		if offset == 0 {
			return strconv.AppendInt(append(b, ".cfi_restore "...), register, 10), err
		}
		b = append(b, ".cfi_offset "...)
	default:
		b = append(b, ".cfi_def_cfa "...)
	}
	return strconv.AppendInt(append(strconv.AppendInt(b, register, 10), ", "...), offset, 10), err
}

// appendCIE appends the record of .eh_frame that all functions share.
func appendCIE(b []byte, format *Format) []byte {
	const version, minusOne, relativeSigned32 = 1, 0x7f, 0x1b
	start := len(b)
	b = append(append(b, make([]byte, 8)...), version, 'z', 'R', 0, 1, minusOne, byte(format.ReturnAddress), 1, relativeSigned32)
	b = appendFrameRule(b, frameRule{int64(format.StackPointer), int64(format.EntryOffset)})
	if format.EntryOffset != 0 {
		b = appendSaved(b, int64(format.ReturnAddress), -int64(format.EntryOffset))
	}
	return closeRecord(b, start)
}

// fdeAddress is where a function's record holds the distance from there to its code.
const fdeAddress = 8

// appendFDE appends a function's record to a table that starts with the CIE.
func appendFDE(b []byte, p *Piece) []byte {
	start := len(b)
	for _, word := range [...]int{0, start + 4, 0, len(p.code)} {
		b = binary.LittleEndian.AppendUint32(b, uint32(word))
	}
	return closeRecord(append(append(b, 0), p.unwind...), start)
}

func closeRecord(b []byte, start int) []byte {
	for len(b)%8 != 0 {
		b = append(b, cfaNop)
	}
	binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-4))
	return b
}
