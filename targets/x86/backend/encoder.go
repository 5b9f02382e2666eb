package backend

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tblgen/tblgen/codegen"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
)

// encoder is the codegen.Encoder of x86-64.
type encoder struct {
	m         *mir.Machine
	registers []hardware               // by PhysReg
	relocs    []relocation             // by index in Machine.Relocs
	syntaxes  []atomic.Pointer[syntax] // by opcode; each is parsed when it is first needed
}

// syntax is all that an instruction's description says of its text and its bytes.
type syntax struct {
	operands  uint32 // how many it has that are not implicit
	encodable bool
	form      form // the shortest
	pieces    []asmtext.Piece
	fault     *asmtext.Fault
}

// newEncoder returns the encoder of a machine whose instructions are written in the notation of docs/encodings.md.
func newEncoder(m *mir.Machine) codegen.Encoder {
	e := &encoder{
		m: m, registers: make([]hardware, len(m.Registers)),
		relocs: make([]relocation, len(m.Relocs)), syntaxes: make([]atomic.Pointer[syntax], len(m.Props())),
	}
	for i := 1; i < len(m.Registers); i++ {
		e.registers[i] = hardwareOf(m.Registers[i].Name)
	}
	for i := 1; i < len(m.Relocs); i++ {
		e.relocs[i] = relocationOf(m.Relocs[i].Name)
	}
	return e
}

var noSyntax syntax

func (e *encoder) syntax(op mir.Opcode) *syntax {
	if s := e.parsed(op); s != nil {
		return s
	}
	d := e.m.Desc(op)
	if d == nil {
		return &noSyntax
	}
	s := e.parse(d)
	e.syntaxes[op].Store(s)
	return s
}

// parsed is the quick part of syntax, which returns nil for an opcode that is new.
func (e *encoder) parsed(op mir.Opcode) *syntax {
	if int(op) >= len(e.syntaxes) {
		return nil
	}
	return e.syntaxes[op].Load()
}

func (e *encoder) Check(op mir.Opcode) error {
	if s := e.syntax(op); s.fault != nil {
		return s.fault
	}
	return nil
}

// unusable says why an instruction fits none of its forms before its operands are looked at, or returns nil.
func (s *syntax) unusable(f *mir.Function, id mir.InstrID) error {
	in := &f.Instrs[id]
	switch {
	case s.fault != nil:
		return f.Errorf(id, "%s has a fault %s", f.OpName(in.Op), s.fault)
	case !s.encodable:
		return f.Errorf(id, "%s has no encoding", f.OpName(in.Op))
	case in.NumOps < s.operands:
		return f.Errorf(id, "%s needs %d operands, but has %d", f.OpName(in.Op), s.operands, in.NumOps)
	}
	return nil
}

func (*encoder) Format(*mir.FeatureSet) codegen.Format {
	return codegen.Format{
		Machine:    elf.EM_X86_64,
		Absolute32: uint32(elf.R_X86_64_32), Absolute64: uint32(elf.R_X86_64_64),
		Relative32: uint32(elf.R_X86_64_PC32), Relative64: uint32(elf.R_X86_64_PC64),
		Large: largeSection, Call32: uint32(elf.R_X86_64_PLT32), FunctionAlign: 16,
		StackPointer: 7, ReturnAddress: 16, EntryOffset: 8,
	}
}

// nops has, by length, the instructions that the manuals recommend for doing nothing.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (*encoder) Pad(b []byte) {
	for len(b) > 0 {
		b = b[copy(b, nops[min(len(b), len(nops)-1)]):]
	}
}

// family is a set of registers that the processor tells apart by their numbers.
type family uint8

const (
	noFamily family = iota
	bytes8
	words16
	words32
	words64
	xmms
	ymms
	zmms
	masks
	floatStack
	segments
	instructionPointer
)

// hardware is a register as the processor knows it.
type hardware struct {
	family family
	number uint8 // of a segment, its prefix
	rex    uint8 // needsREX or forbidsREX
}

// The bytes numbered 4 to 7 are ah to bh without a REX prefix, and spl to dil with one.
const (
	needsREX   = 0x40
	forbidsREX = 0x80
)

// generalNames has the first eight general registers by family and number.
var generalNames = [...][8]string{
	bytes8:  {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
	words16: {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
	words32: {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
	words64: {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
}

// numberedNames says how the other registers are named.
var numberedNames = [...]struct {
	before, after string
	least, count  int
}{
	bytes8: {"r", "b", 8, 16}, words16: {"r", "w", 8, 16}, words32: {"r", "d", 8, 16}, words64: {"r", "", 8, 16},
	xmms: {"xmm", "", 0, 32}, ymms: {"ymm", "", 0, 32}, zmms: {"zmm", "", 0, 32}, masks: {"k", "", 0, 8}, floatStack: {"st", "", 0, 8},
}

func hardwareOf(name string) hardware {
	if start := strings.IndexAny(name, "0123456789"); start > 0 {
		end := strings.LastIndexAny(name, "0123456789") + 1
		n, err := strconv.Atoi(name[start:end])
		for k, style := range numberedNames {
			if err == nil && name[:start] == style.before && name[end:] == style.after && n >= style.least && n < style.count {
				return hardware{family: family(k), number: uint8(n)}
			}
		}
		return hardware{}
	}
	for k := bytes8; k <= words64; k++ {
		if n := slices.Index(generalNames[k][:], name); k == bytes8 && n >= 4 {
			return hardware{k, uint8(n), needsREX}
		} else if n >= 0 {
			return hardware{family: k, number: uint8(n)}
		}
	}
	switch name {
	case "ah", "ch", "dh", "bh":
		return hardware{bytes8, uint8(4 + strings.IndexByte("acdb", name[0])), forbidsREX}
	case "fs":
		return hardware{family: segments, number: 0x64}
	case "gs":
		return hardware{family: segments, number: 0x65}
	case "rip":
		return hardware{family: instructionPointer}
	}
	return hardware{}
}

// register returns what an operand names, which has no family unless it is a register that can be encoded.
func (e *encoder) register(o *mir.Operand) hardware {
	if o.Kind != mir.KindPhys || int(o.Index) >= len(e.registers) {
		return hardware{}
	}
	return e.registers[o.Index]
}

// relocation is a way to refer to a symbol in a displacement.
type relocation uint8

const (
	direct relocation = iota
	gotEntry
	threadOffset
	threadOffsetEntry
	unknownRelocation
)

var relocationSuffixes = [...]string{gotEntry: "@GOTPCREL", threadOffset: "@TPOFF", threadOffsetEntry: "@GOTTPOFF", unknownRelocation: ""}

func relocationOf(flag string) relocation {
	for r := gotEntry; r < unknownRelocation; r++ {
		if name, ok := strings.CutPrefix(flag, "x86-"); ok && strings.EqualFold(name, relocationSuffixes[r][1:]) {
			return r
		}
	}
	return unknownRelocation
}

func (e *encoder) relocation(o *mir.Operand) relocation {
	switch {
	case o.Kind != mir.KindGlobal || o.Sub == 0:
		return direct
	case int(o.Sub) >= len(e.relocs):
		return unknownRelocation
	}
	return e.relocs[o.Sub]
}

const largeSection elf.SectionFlag = 0x10000000 // SHF_X86_64_LARGE, which debug/elf lacks
