package backend

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/cursor"
)

// role is what an instruction is to the savings that show only once registers are known: a copy and an addition
// are one LEA, and a test of what was just computed has its flags already.
type role struct {
	lowered                 bool // Lower has a case for it
	adds                    addition
	flags                   resultFlags
	readsFlags, writesFlags bool // as its description says; what is made after selection has no implicit operands
	takesCarry              bool // it reads only CF
	isTest                  bool
	wide                    bool
	condition               uint8      // the operand that says which flags it reads, or 0
	idiom                   mir.Opcode // what takes its place under AVX
	memoryForms             [2]memoryForm
}

type addition uint8

const (
	addsRegister addition = iota + 1
	addsImmediate
	addsOne
	takesOne
)

type resultFlags uint8

const (
	zeroAndSign resultFlags = iota + 1 // ZF and SF describe its result
	allOfATest                         // and CF and OF are clear
)

// The conditions that read only ZF or SF: e, ne, s and ns.
const zeroOrSign = 1<<4 | 1<<5 | 1<<8 | 1<<9

func findRoles(m *mir.Machine, eflags mir.PhysReg) []role {
	roles := make([]role, len(m.Props()))
	for _, bits := range []int{8, 16, 32, 64} {
		w, i := strconv.Itoa(bits), "ri"
		if bits == 64 {
			i = "ri32"
		}
		for name, flags := range map[string]resultFlags{
			"ADD": zeroAndSign, "SUB": zeroAndSign, "INC": zeroAndSign, "DEC": zeroAndSign, "NEG": zeroAndSign, "AND": allOfATest, "OR": allOfATest, "XOR": allOfATest,
		} {
			for _, form := range []string{"r", "rr", "rm", i} {
				roles[m.Opcode(name+w+form)] = role{flags: flags, wide: bits == 64}
			}
		}
		for name, adds := range map[string]addition{"ADD" + w + "rr": addsRegister, "ADD" + w + i: addsImmediate, "INC" + w + "r": addsOne, "DEC" + w + "r": takesOne} {
			if bits >= 32 {
				roles[m.Opcode(name)].adds = adds
			}
		}
		roles[m.Opcode("ADC"+w+"rr")].takesCarry, roles[m.Opcode("SBB"+w+"rr")].takesCarry = true, true
		roles[m.Opcode("TEST"+w+"rr")].isTest = true
	}
	for name, at := range map[string]uint8{"JCC_1": 1, "SETCCr": 1, "CMOV16rr": 3, "CMOV32rr": 3, "CMOV64rr": 3} {
		roles[m.Opcode(name)].condition = at
	}
	for op := range roles {
		if d := m.Desc(mir.Opcode(op)); d != nil {
			isFlags := func(od mir.OperandDesc) bool { return od.Fixed == eflags }
			roles[op].readsFlags = slices.Contains(d.Uses, eflags) || slices.ContainsFunc(d.Ins, isFlags)
			roles[op].writesFlags = slices.Contains(d.Defs, eflags) || slices.ContainsFunc(d.Outs, isFlags)
		}
	}
	roles[0] = role{} // of the names that the machine lacks
	return roles
}

// flagsOperand returns the operand by which an instruction writes the flags, or nil.
func (x *mechanics) flagsOperand(f *mir.Function, id mir.InstrID) *mir.Operand {
	ops := f.Ops(id)
	for i := len(ops) - 1; i >= 0 && ops[i].Flags&mir.Implicit != 0; i-- {
		if ops[i].Kind == mir.KindPhys && mir.PhysReg(ops[i].Index) == x.eflags && ops[i].Flags&mir.Def != 0 {
			return &ops[i]
		}
	}
	return nil
}

// addByAddress makes one LEA of an addition whose flags are not wanted and of the copy before it.
func (x *mechanics) addByAddress(f *mir.Function, id mir.InstrID, r *role) {
	ops, before := f.Ops(id), f.Instrs[id].Prev
	if op := f.Instrs[before].Op; op != x.general[3].copy && (r.wide || op != x.general[2].copy) {
		return
	}
	whole := func(o mir.Operand) mir.PhysReg { return x.places[o.Index].sized[3] }
	to, base := whole(f.Ops(before)[0]), whole(f.Ops(before)[1])
	if flags := x.flagsOperand(f, id); to != whole(ops[0]) || flags == nil || flags.Flags&mir.Dead == 0 {
		return
	}
	index, offset := mir.PhysReg(0), [...]int64{addsOne: 1, takesOne: -1}[r.adds]
	if r.adds == addsImmediate && ops[2].Kind == mir.KindImm {
		offset = ops[2].Imm
	} else if r.adds == addsRegister && ops[2].Kind == mir.KindPhys {
		if index = whole(ops[2]); index == to {
			index = base
		}
	} else if offset == 0 {
		return
	}
	if index == x.rsp || offset != int64(int32(offset)) {
		return
	}
	c, op := cursor.Before(f, id), x.lea32
	if r.wide {
		op = x.lea
	}
	c.Physical(op, 1, ops[0], base.Operand(0), mir.Imm(1), index.Operand(0), mir.Imm(offset), mir.PhysReg(0).Operand(0))
	x.remove(f, before)
	x.remove(f, id)
}

const lookAround = 8 // instructions

// dropTest removes a test of a register against itself, if what computed that left the flags that are asked for.
func (x *mechanics) dropTest(f *mir.Function, test mir.InstrID) {
	ops := f.Ops(test)
	if ops[0].Kind != mir.KindPhys || ops[1].Kind != mir.KindPhys || ops[0].Index != ops[1].Index {
		return
	}
	id := x.lastWriter(f, test, ops[0])
	left := x.roles[f.Instrs[id].Op].flags
	if left == 0 || f.Ops(id)[0].Index != ops[0].Index || left == zeroAndSign && !x.readsOnlyZeroAndSign(f, test) {
		return
	}
	if flags := x.flagsOperand(f, id); flags != nil {
		flags.Flags &^= mir.Dead
		x.remove(f, test)
	}
}

func (x *mechanics) readsOnlyZeroAndSign(f *mir.Function, test mir.InstrID) bool {
	readers, known := x.readers(f, test)
	return known && !slices.ContainsFunc(readers, func(id mir.InstrID) bool {
		at := x.roles[f.Instrs[id].Op].condition
		return at == 0 || zeroOrSign>>f.Ops(id)[at].Imm&1 == 0
	})
}

func (x *mechanics) sameRegister(a, b mir.Operand) bool {
	return a.Kind == mir.KindPhys && x.places[a.Index].sized == x.places[b.Index].sized
}

// lastWriter returns the last instruction before one that writes the flags or any part of a register, or 0 if that is not near.
func (x *mechanics) lastWriter(f *mir.Function, id mir.InstrID, r mir.Operand) mir.InstrID {
	for range lookAround {
		if id = f.Instrs[id].Prev; id == 0 || x.roles[f.Instrs[id].Op].writesFlags || slices.ContainsFunc(f.Ops(id), func(o mir.Operand) bool {
			return o.Kind == mir.KindClobbers || o.Flags&mir.Def != 0 && x.sameRegister(o, r)
		}) {
			return id
		}
	}
	return 0
}

// readers returns the instructions that read the flags that one leaves, if it is known that they are all near. No rule leaves
// flags for a later block.
func (x *mechanics) readers(f *mir.Function, id mir.InstrID) (list []mir.InstrID, known bool) {
	x.near = x.near[:0]
	for range lookAround {
		if id = f.Instrs[id].Next; x.roles[f.Instrs[id].Op].readsFlags {
			x.near = append(x.near, id)
		}
		if id == 0 || x.roles[f.Instrs[id].Op].writesFlags {
			return x.near, true
		}
	}
	return nil, false
}
