package backend

import (
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
)

type encoder struct {
	m         *mir.Machine
	templates []template // by opcode
	numbers   []int8     // by register; -1 if no field can hold it
}

// template is an instruction's asm and encoding, which are read when it is first met.
type template struct {
	once     sync.Once
	fault    *asmtext.Fault
	pieces   []piece
	words    []word
	operands int
	target   *field // of a branch or a jump to a block
}

// newEncoder returns the encoder of a machine whose instructions are written in RISC-V's notation.
func newEncoder(m *mir.Machine) codegen.Encoder {
	e := &encoder{m: m, templates: make([]template, len(m.Props())), numbers: make([]int8, len(m.Registers))}
	for i := range m.Registers {
		e.numbers[i] = int8(registerNumber(m.Registers[i].Name))
	}
	return e
}

func (e *encoder) template(op mir.Opcode) *template {
	if int(op) >= len(e.templates) {
		op = 0
	}
	t := &e.templates[op]
	t.once.Do(func() { t.fault = t.parse(e.m.Desc(op)) })
	return t
}

func (t *template) parse(d *mir.InstrDesc) (fault *asmtext.Fault) {
	if d == nil || d.Encoding == "" {
		return asmtext.Faultf("encoding", 0, "there is none")
	}
	if t.pieces, fault = parseAsm(d); fault != nil {
		return fault
	}
	if t.words, fault = parseEncoding(d); fault != nil {
		return fault
	}
	t.operands = len(explicit(d))
	for i := range t.words[0].fields {
		if fl := &t.words[0].fields[i]; fl.form == distance {
			t.target = fl
		}
	}
	return nil
}

func (e *encoder) Check(op mir.Opcode) error {
	if d := e.m.Desc(op); d == nil || d.Encoding == "" {
		return nil
	}
	if fault := e.template(op).fault; fault != nil {
		return fault
	}
	return nil
}

func (e *encoder) Encode(c *codegen.Code, f *mir.Function, id mir.InstrID) error {
	if t := e.template(f.Instrs[id].Op); t.target == nil {
		return e.encode(c, f, id, t)
	}
	return f.Errorf(id, "%s needs a block to go to", f.OpName(f.Instrs[id].Op))
}

// encode appends an instruction, with 0 as the distance to any block.
func (e *encoder) encode(c *codegen.Code, f *mir.Function, id mir.InstrID, t *template) error {
	ops := f.Ops(id)
	if t.fault != nil {
		return f.Errorf(id, "%s cannot be encoded: %v", f.OpName(f.Instrs[id].Op), t.fault)
	} else if len(ops) < t.operands {
		return f.Errorf(id, "%s needs %d operands, not %d", f.OpName(f.Instrs[id].Op), t.operands, len(ops))
	}
	for i := range t.words {
		w := t.words[i].fixed
		for j := range t.words[i].fields {
			fl := &t.words[i].fields[j]
			if fl.index < 0 { // the low part of the address that the word before began
				c.References = append(c.References, codegen.Reference{At: len(c.Bytes), Type: uint32(fl.linked.typ), Addend: -4})
				continue
			}
			switch o := &ops[fl.index]; {
			case fl.linked == nil && fl.form == register && o.Kind == mir.KindPhys && e.numbers[o.Index] >= 0:
				w |= uint32(e.numbers[o.Index]) << fl.runs[0].to
			case fl.linked == nil && fl.form != register && fl.form != distance && o.Kind == mir.KindImm:
				if !fl.fits(o.Imm) {
					return f.Errorf(id, "%d does not fit $%s of %s", o.Imm, fl.name, f.OpName(f.Instrs[id].Op))
				}
				w |= fl.scatter(o.Imm)
			case fl.form == distance && o.Kind == mir.KindBlock:
			default:
				ref := codegen.Reference{At: len(c.Bytes), Type: uint32(e.relocation(f, fl, o)), To: *o}
				if ref.Type == 0 {
					return f.Errorf(id, "this operand, which is %s, cannot be $%s of %s", o.Kind, fl.name, f.OpName(f.Instrs[id].Op))
				} else if o.Kind == mir.KindGlobal {
					ref.Addend = o.Imm
				}
				c.References = append(c.References, ref)
			}
		}
		c.Bytes = binary.LittleEndian.AppendUint32(c.Bytes, w)
	}
	return nil
}

// flag returns the name of the relocation that an operand carries, or "".
func (e *encoder) flag(o *mir.Operand) string {
	if o.Kind != mir.KindGlobal || o.Sub == 0 {
		return ""
	}
	return e.m.Relocs[o.Sub].Name
}

// relocation returns how the linker puts an operand into a field, or 0 if it cannot.
func (e *encoder) relocation(f *mir.Function, fl *field, o *mir.Operand) elf.R_RISCV {
	flag := e.flag(o)
	if l := fl.linked; l != nil {
		if o.Kind == mir.KindGlobal && (flag == l.flag || flag == "" && l.width != 0) && (!l.entry || o.Imm == 0) ||
			l.typ == elf.R_RISCV_PCREL_HI20 && (o.Kind == mir.KindPool || f.JumpTable(*o) != nil) {
			return l.typ
		}
		return 0
	}
	const upper, immediate, store = 0xFFFFF000, 0xFFF00000, 0xFE000F80 // where the U, I and S formats have their numbers
	switch place := fl.scatter(-1); {
	case flag == "riscv-tprel-hi" && place == upper:
		return elf.R_RISCV_TPREL_HI20
	case flag == "riscv-tprel-lo" && place == immediate:
		return elf.R_RISCV_TPREL_LO12_I
	case flag == "riscv-tprel-lo" && place == store:
		return elf.R_RISCV_TPREL_LO12_S
	}
	return 0
}

// A branch that cannot reach becomes the opposite branch over a jump, and a jump that cannot reach goes through
// x31, which no function allocates.
const (
	branchBits = 1<<13 - 2
	jumpBits   = 1<<21 - 2

	opposite = 1 << 12 // the bit of funct3 that inverts a condition
	scratch  = 31

	opAUIPC, opJAL, opJALR = 0b0010111, 0b1101111, 0b1100111
)

func (e *encoder) BranchSize(f *mir.Function, id mir.InstrID, distance int64) (size int, reach int64) {
	target := e.template(f.Instrs[id].Op).target
	switch {
	case target == nil || distance%2 != 0:
		return 0, 0
	case mir.SignExtend(distance, bits.Len64(target.has)) == distance:
		return 4, int64(target.has >> 1)
	case target.has == branchBits:
		size, distance = 4, distance-4
	}
	switch {
	case mir.SignExtend(distance, 21) == distance:
		return size + 4, 0
	case mir.SignExtend(distance+0x800, 32) == distance+0x800:
		return size + 8, 0
	}
	return 0, 0
}

func (e *encoder) EncodeBranch(b []byte, f *mir.Function, id mir.InstrID, distance int64) {
	t, ops := e.template(f.Instrs[id].Op), f.Ops(id)
	w := t.words[0].fixed
	for i := range t.words[0].fields {
		if fl := &t.words[0].fields[i]; fl.form == register {
			w |= fl.scatter(int64(e.numbers[ops[fl.index].Index]))
		} else if fl != t.target {
			w |= fl.scatter(ops[fl.index].Imm)
		}
	}
	if len(b) == 4 {
		binary.LittleEndian.PutUint32(b, w|t.target.scatter(distance))
		return
	}
	link := w & (31 << 7)
	if t.target.has == branchBits {
		binary.LittleEndian.PutUint32(b, w^opposite|t.target.scatter(int64(len(b))))
		b, distance, link = b[4:], distance-4, 0
	}
	d := uint32(distance)
	if len(b) == 4 {
		binary.LittleEndian.PutUint32(b, d>>20&1<<31|d>>1&0x3FF<<21|d>>11&1<<20|d&0xFF000|opJAL)
		return
	}
	binary.LittleEndian.PutUint32(b, (d+0x800)&^0xFFF|scratch<<7|opAUIPC)
	binary.LittleEndian.PutUint32(b[4:], d<<20|scratch<<15|link|opJALR)
}

func (e *encoder) Pad(b []byte) {
	const nop = 0b0010011
	clear(b)
	for i := len(b) % 4; i < len(b); i += 4 {
		b[i] = nop
	}
}
