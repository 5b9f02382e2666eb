package globalisel

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// legalKey is all that a rule accepted as table.ByTypes can ask of an instruction.
type legalKey struct {
	head     uint64                       // the opcode, and the width and ordering of its access
	operands [bytecode.KeyOperands]uint64 // a type, or a predicate
}

// legalCache holds the keys of instructions that were found legal, each in the one place that its hash gives.
type legalCache [512]legalKey

// lookUp returns the place for an instruction, and its key.
func (c *legalCache) lookUp(f *mir.Function, id mir.InstrID) (*legalKey, legalKey) {
	in := &f.Instrs[id]
	m := &f.Mems[in.Mem]
	head := uint64(in.Op) | uint64(m.Ordering)<<16 | uint64(m.Failure)<<24 | uint64(m.Bits)<<32
	ops := f.Operands[in.First : in.First+in.NumOps]
	a, b, d := keyPart(f, ops, 0), keyPart(f, ops, 1), keyPart(f, ops, 2)
	return &c[(head+a<<9+b<<18+d<<27)*0x9E3779B97F4A7C15>>55], legalKey{head, [...]uint64{a, b, d}}
}

func keyPart(f *mir.Function, ops []mir.Operand, i int) uint64 {
	if i >= len(ops) {
		return 0
	}
	o := &ops[i]
	if o.Kind == mir.KindIntPred || o.Kind == mir.KindFloatPred {
		return uint64(o.Imm)
	}
	return uint64(f.Regs[o.Reg()].Type)
}
