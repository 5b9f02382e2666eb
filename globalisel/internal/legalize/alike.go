package legalize

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// likeness is what instructions share if an Action of kind Alike holds for them all.
type likeness struct {
	head     uint64                       // the opcode, and the width and ordering of its access
	operands [bytecode.KeyOperands]uint64 // a type, or a predicate
}

// alike holds the likenesses that were found legal, each in the one place that its hash gives.
type alike struct {
	places [512]likeness
	missed likeness // the last that it did not have
	place  uint64   // and where that belongs
}

// has reports whether an instruction is like one that was found legal. Nearly every instruction passes through here.
func (l *alike) has(f *mir.Function, in *mir.Instr) bool {
	head := uint64(in.Op)
	if in.NumMems != 0 {
		m := &f.Mems[in.Mem]
		head |= uint64(m.Ordering)<<16 | uint64(m.Failure)<<24 | uint64(m.Bits)<<32
	}
	var a, b, c uint64
	if ops := f.Operands[in.First:][:in.NumOps]; len(ops) > 0 {
		if a = likenessOf(f, &ops[0]); len(ops) > 1 {
			if b = likenessOf(f, &ops[1]); len(ops) > 2 {
				c = likenessOf(f, &ops[2])
			}
		}
	}
	place := (head + a<<9 + b<<18 + c<<27) * 0x9E3779B97F4A7C15 >> 55
	if k := &l.places[place]; k.head == head && k.operands[0] == a && k.operands[1] == b && k.operands[2] == c {
		return true
	}
	l.missed, l.place = likeness{head, [...]uint64{a, b, c}}, place
	return false
}

func likenessOf(f *mir.Function, o *mir.Operand) uint64 {
	switch o.Kind {
	case mir.KindReg:
		return uint64(f.Regs[o.Index].Type)
	case mir.KindIntPred, mir.KindFloatPred:
		return uint64(o.Imm)
	}
	return 0
}

// addMissed adds the instruction that has was last asked about in vain.
func (l *alike) addMissed() { l.places[l.place] = l.missed }
