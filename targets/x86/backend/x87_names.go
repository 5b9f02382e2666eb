package backend

import (
	"slices"
	"strconv"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// x87Shape is what a pseudo-instruction does with the stack.
type x87Shape uint8

const (
	x87Copy x87Shape = iota + 1
	x87Constant
	x87Load
	x87Store
	x87Truncate
	x87Unary
	x87Binary
	x87Compare
)

// x87Registers says how many of a shape's operands are fp registers.
var x87Registers = [...]int{x87Copy: 2, x87Constant: 1, x87Load: 1, x87Store: 1, x87Truncate: 1, x87Unary: 2, x87Binary: 3, x87Compare: 2}

// x87Form is the real instruction for a pseudo-instruction. For arithmetic, other also pops; for a conversion to an
// integer, it always rounds towards zero.
type x87Form struct {
	shape     x87Shape
	op, other mir.Opcode
}

var x87Forms = []struct {
	shape             x87Shape
	pseudo, op, other string
}{
	{x87Copy, "COPY", "", ""},
	{x87Store, "SPILL", "ST_FP80m", ""},
	{x87Load, "RELOAD", "LD_F80m", ""},
	{x87Constant, "LD_Fp080", "LD_F0", ""},
	{x87Constant, "LD_Fp180", "LD_F1", ""},
	{x87Load, "LD_Fp32m80", "LD_F32m", ""},
	{x87Load, "LD_Fp64m80", "LD_F64m", ""},
	{x87Load, "LD_Fp80m", "LD_F80m", ""},
	{x87Load, "ILD_Fp16m80", "ILD_F16m", ""},
	{x87Load, "ILD_Fp32m80", "ILD_F32m", ""},
	{x87Load, "ILD_Fp64m80", "ILD_F64m", ""},
	{x87Store, "ST_Fp80m32", "ST_FP32m", ""},
	{x87Store, "ST_Fp80m64", "ST_FP64m", ""},
	{x87Store, "ST_FpP80m", "ST_FP80m", ""},
	{x87Truncate, "FP80_TO_INT16_IN_MEM", "IST_FP16m", "ISTT_FP16m"},
	{x87Truncate, "FP80_TO_INT32_IN_MEM", "IST_FP32m", "ISTT_FP32m"},
	{x87Truncate, "FP80_TO_INT64_IN_MEM", "IST_FP64m", "ISTT_FP64m"},
	{x87Unary, "CHS_Fp80", "CHS_F", ""},
	{x87Unary, "ABS_Fp80", "ABS_F", ""},
	{x87Unary, "SQRT_Fp80", "SQRT_F", ""},
	{x87Binary, "ADD_Fp80", "ADD_FST0r", "ADD_FPrST0"},
	{x87Binary, "SUB_Fp80", "SUB_FST0r", "SUBR_FPrST0"},
	{x87Binary, "MUL_Fp80", "MUL_FST0r", "MUL_FPrST0"},
	{x87Binary, "DIV_Fp80", "DIV_FST0r", "DIVR_FPrST0"},
	{x87Compare, "UCOM_FpIr80", "UCOM_FIPr", ""},
}

// x87Names holds what the x87 pass needs of a machine, which it finds by name.
type x87Names struct {
	fp0   uint32 // fp1..6 follow it
	st    [8]mir.PhysReg
	forms map[mir.Opcode]x87Form

	load, store, duplicate, overwrite, exchange, saveControl, loadControl, or mir.Opcode
	sse3                                                                      int // as a feature, or -1
}

func newX87Names(m *mir.Machine) x87Names {
	n := x87Names{
		forms: map[mir.Opcode]x87Form{}, load: m.Opcode("LD_F80m"), store: m.Opcode("ST_FP80m"), duplicate: m.Opcode("LD_Frr"),
		overwrite: m.Opcode("ST_FPrr"), exchange: m.Opcode("XCH_F"), saveControl: m.Opcode("FNSTCW16m"), loadControl: m.Opcode("FLDCW16m"),
		or: m.Opcode("OR16mi"), sse3: slices.IndexFunc(m.Features, func(f mir.Feature) bool { return f.Name == "sse3" }),
	}
	fp0, _ := m.Register("fp0")
	n.fp0 = uint32(fp0)
	for i := range n.st {
		n.st[i], _ = m.Register("st" + strconv.Itoa(i))
	}
	for _, f := range x87Forms {
		n.forms[m.Opcode(f.pseudo)] = x87Form{f.shape, m.Opcode(f.op), m.Opcode(f.other)}
	}
	return n
}

const x87Count = 7

// register returns the number of the fp register that an operand names.
func (n *x87Names) register(o mir.Operand) (int, bool) {
	return int(o.Index - n.fp0), o.Index-n.fp0 < x87Count && o.Kind == mir.KindPhys
}

func (n *x87Names) has(r mir.PhysReg) bool { return uint32(r)-n.fp0 < x87Count }
