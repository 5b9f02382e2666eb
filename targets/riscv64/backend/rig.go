package backend

import (
	"encoding/binary"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
	"github.com/tblgen/tblgen/internal/hardware/rig"
	"github.com/tblgen/tblgen/targets/internal/lookup"
)

// driver keeps the record in s1. The description has no instruction for a system call.
var driver = [...]uint32{
	0xff010113, 0x00013023, 0x00013423, 0x00400513, 0x00010593, 0x0a400893, 0x00000073, // setrlimit(RLIMIT_CORE, {0, 0})
	0x03c00513, 0x00a13023, 0x00a13423, 0x00000513, 0x00000073, // setrlimit(RLIMIT_CPU, {60, 60})
	0x00000497, 0x0884b483, // ld s1, first
	0x0004b903, 0x04090263, // next: ld s2, Probe(s1); beqz s2, done
	0x0184b503, 0x03848593, 0x044000ef, // copy(Place, &Window)
	0x00048f13, 0x000900e7, // mv t5, s1; jalr s2
	0x03848513, 0x0184b583, 0x030000ef, // copy(&Window, Place)
	0x00100513, 0x02848593, 0x0104b603, 0x04000893, 0x00000073, // write(1, &Flags, OutputSize)
	0x0084b503, 0x00a484b3, 0xfbdff06f, // ld a0, Size(s1); add s1, s1, a0; j next
	0x00000513, 0x05e00893, 0x00000073, // done: exit_group(0)
	0x0204b603, 0x00060e63, // copy: ld a2, WindowSize(s1); more: beqz a2, back
	0x00058683, 0x00d50023, 0x00150513, 0x00158593, 0xfff60613, 0xfe9ff06f, // move a byte from (a1) to (a0), and count it; j more
	0x00008067, 0x00000013, 0x00000013, // back: ret; nop; nop; first:
}

// Rig is for "tblgen verify --hardware".
func (x *mechanics) Rig(m *mir.Machine, _ *mir.FeatureSet) (*rig.Rig, error) {
	n := lookup.Names{Machine: m}
	record := n.Reg("x30")
	var code []byte
	for _, word := range driver {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return &rig.Rig{
		Driver: string(code), Record: record, Kept: []mir.PhysReg{x.ra, x.limit, x.scratch}, Return: n.Op("PseudoRET"),
		// A single is no number unless the rest of its register is all ones, as only a load of a single leaves it.
		Whole: func(r mir.PhysReg) mir.PhysReg {
			if m.BankOf(r) == 0 {
				return 0
			}
			return r
		},
		Load: func(c *cursor.Cursor, r mir.PhysReg, offset int64) {
			rig.Add(c, x.movesOf(m, uint32(r)).load, 1, r.Operand(mir.Def), record.Operand(0), mir.Imm(offset))
		},
		Store: func(c *cursor.Cursor, r mir.PhysReg, offset int64) {
			rig.Add(c, x.movesOf(m, uint32(r)).store, 0, r.Operand(0), record.Operand(0), mir.Imm(offset))
		},
		Addresses: [][]rig.Part{{{Register: true}, rig.Between(0, 0)}, {{Register: true}, rig.Between(-2048, 2047)}},
		Aligned:   true,
		Emulator:  []string{"qemu-riscv64", "-cpu", "rv64,zba=true,zbb=true,zbc=true,zbs=true"},
		Emulated:  []string{"zmmul", "m", "zaamo", "zalrsc", "a", "f", "d", "zba", "zbb", "zbc", "zbs"},
		Excuse:    excuseQEMU,
	}, n.Err
}

func excuseQEMU(instruction string, operands [][]byte) string {
	if instruction == "CTZW" && binary.LittleEndian.Uint32(operands[0]) == 0 {
		return "QEMU 7.2 counts on into the upper half where the word is 0"
	}
	return ""
}
