package backend

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/asmtext"
	"github.com/tblgen/tblgen/internal/diag"
)

// operand is an operand in MIR, as an asm or an encoding names it.
type operand struct {
	index int // or -1 for none
	form  form
	name  string
}

// form says what an operand holds.
type form uint8

const (
	plain form = iota // an unsigned number, or what the linker knows
	register
	signed
	distance // a block
	rounding
	accesses
)

var modifiers = map[string]form{"signed": signed, "rounding": rounding, "accesses": accesses, "base": register, "offset": signed}

var roundingNames = [...]string{"rne", "rtz", "rdn", "rup", "rmm", 7: "dyn"}

func (f form) allows(v int64) bool {
	switch f {
	case rounding:
		return uint64(v) < uint64(len(roundingNames)) && roundingNames[v] != ""
	case accesses:
		return v > 0 && v < 16
	}
	return true
}

// explicit returns the descriptions of the operands that MIR holds by position.
func explicit(d *mir.InstrDesc) []mir.OperandDesc {
	return slices.DeleteFunc(slices.Concat(d.Outs, d.Ins), func(od mir.OperandDesc) bool { return od.Fixed != 0 })
}

func operandOf(d *mir.InstrDesc, found asmtext.Operand, modifier, key string, offset int) (operand, *asmtext.Fault) {
	form, known := modifiers[modifier]
	o := operand{found.Index, form, found.Desc.Name}
	switch isPart := modifier == "base" || modifier == "offset"; {
	case !known && modifier != "":
		return o, asmtext.Faultf(key, offset, "unknown modifier %q%s", modifier, diag.Suggest(modifier, maps.Keys(modifiers)))
	case found.Count != 1 && found.Count != 2 || isPart != (found.Count == 2):
		return o, asmtext.Faultf(key, offset, "$%s is %s; an address has two, which are $%[1]s:base and $%[1]s:offset, and all else has one",
			o.name, diag.Count(found.Count, "operand"))
	case modifier == "offset":
		o.index++
	case explicit(d)[o.index].Class != 0 && form != plain && form != register:
		return o, asmtext.Faultf(key, offset, "$%s is a register, so it cannot be :%s", o.name, modifier)
	case explicit(d)[o.index].Class != 0:
		o.form = register
	}
	return o, nil
}

// piece is some text of an asm, and then perhaps an operand.
type piece struct {
	text string
	operand
}

func parseAsm(d *mir.InstrDesc) (pieces []piece, fault *asmtext.Fault) {
	parsed, fault := asmtext.Parse(d)
	if fault != nil {
		return nil, fault
	}
	for _, p := range parsed {
		one := piece{p.Text, operand{index: -1}}
		if p.Named {
			if one.operand, fault = operandOf(d, p.Operand, p.Modifier, "asm", p.Offset); fault != nil {
				return nil, fault
			}
		}
		pieces = append(pieces, one)
	}
	if len(pieces) == 0 {
		return nil, asmtext.Faultf("asm", 0, "an instruction that has an encoding needs an asm too")
	}
	// An instruction's name has underscores where its mnemonic has dots, and so a template can make both.
	mnemonic, _, _ := strings.Cut(pieces[0].text, " ")
	pieces[0].text = strings.ReplaceAll(mnemonic, "_", ".") + pieces[0].text[len(mnemonic):]
	return pieces, nil
}

// registerNumber returns the number of a register such as x5 or f5_d, or -1.
func registerNumber(name string) int {
	name, _, _ = strings.Cut(name, "_")
	if name == "" || name[0] != 'x' && name[0] != 'f' {
		return -1
	}
	n, err := strconv.ParseUint(name[1:], 10, 5)
	if err != nil {
		return -1
	}
	return int(n)
}

var (
	integerNames = [32]string{
		"zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
		"a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
	}
	floatNames = [32]string{
		"ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
		"fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
	}
)
