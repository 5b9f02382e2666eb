package targettest

import (
	"fmt"
	"strings"
)

// Convention is how a target's functions take four integer arguments and give a result, as MIR writes it.
type Convention struct {
	Arguments [4]string
	Result    string
	Return    string // the instruction, with its use of Result
}

// Probe is a function of the integers a, b and c and the pointer p, written twice: in generic MIR, and in C
// as its oracle. testdata/driver.c calls both on edge values, and compares results and memory.
//
// Its methods take and give operands as MIR writes them. A value is a register with its type: "%1(s32)".
type Probe struct {
	Name   string
	Assume string // a C condition on the inputs for which the MIR is defined
	Canon  string // a C function that both results pass through
	Fields string // more lines of YAML, such as a stack

	convention Convention
	lines      []string
	regs       int
	oracle     string // C statements that set r
}

// Pointer is the argument p.
const Pointer = "%p(p0)"

// TypeOf returns the type of a value.
func TypeOf(v string) string { return v[strings.IndexByte(v, '(')+1 : len(v)-1] }

// Scalar returns the type of w bits.
func Scalar(w int) string { return fmt.Sprint("s", w) }

// Line adds a line of MIR.
func (p *Probe) Line(parts ...string) { p.lines = append(p.lines, strings.Join(parts, "")) }

// define returns a new value, and the operand that defines it.
func (p *Probe) define(bank, typ string) (value, def string) {
	p.regs++
	return fmt.Sprintf("%%%d(%s)", p.regs, typ), fmt.Sprintf("%%%d:%s(%s)", p.regs, bank, typ)
}

// Multi adds a generic instruction with results of the given types.
func (p *Probe) Multi(op string, types []string, operands ...string) []string {
	var results, defs []string
	for _, typ := range types {
		value, def := p.define("_", typ)
		results, defs = append(results, value), append(defs, def)
	}
	text := strings.ReplaceAll("G_"+strings.ToUpper(op)+" "+strings.Join(operands, ", "), ", ::", " ::")
	p.Line(strings.TrimPrefix(strings.Join(defs, ", ")+" = "+text, " = "))
	return results
}

// Op adds a generic instruction with one result.
func (p *Probe) Op(op, typ string, operands ...string) string {
	return p.Multi(op, []string{typ}, operands...)[0]
}

// Flagged is Op for an instruction that has MIR flags.
func (p *Probe) Flagged(flags, op, typ string, operands ...string) string {
	v := p.Op(op, typ, operands...)
	last := &p.lines[len(p.lines)-1]
	*last = strings.Replace(*last, " = ", " = "+flags+" ", 1)
	return v
}

// InBank copies a value into a bank.
func (p *Probe) InBank(bank, v string) string {
	value, def := p.define(bank, TypeOf(v))
	p.Line(def, " = COPY ", v)
	return value
}

// Constant returns an integer of w bits.
func (p *Probe) Constant(w int, v int64) string {
	return p.Op("constant", Scalar(w), fmt.Sprintf("i%d %d", w, v))
}

// Arg returns the low bits of a, b or c. The rest of its register holds other bits.
func (p *Probe) Arg(name string, w int) string {
	v := "%" + name + "(s64)"
	if w < 64 {
		return p.Op("trunc", Scalar(w), v)
	}
	return v
}

// At returns p with an offset.
func (p *Probe) At(offset int64) string {
	return p.Op("ptr_add", "p0", Pointer, p.Constant(64, offset))
}

// Load adds a plain load.
func (p *Probe) Load(typ, addr string) string {
	return p.Op("load", typ, addr, ":: (load ("+typ+"), align 1)")
}

// Store adds a plain store.
func (p *Probe) Store(v, addr string) {
	p.Multi("store", nil, v, addr, ":: (store ("+TypeOf(v)+"), align 1)")
}

// Ret returns a value, extended by zeros.
func (p *Probe) Ret(v string) {
	if TypeOf(v) == "p0" {
		v = p.Op("ptrtoint", "s64", v)
	} else if TypeOf(v) != "s64" {
		v = p.Op("zext", "s64", v)
	}
	p.Line(p.convention.Result, " = COPY ", v)
	p.Line(p.convention.Return)
}

// Branch returns 1 or 0 by way of a branch, whose other side is a jump or a fall-through.
func (p *Probe) Branch(cond string, jump bool) {
	one, zero := p.Constant(64, 1), p.Constant(64, 0)
	p.Line("G_BRCOND ", cond, ", %bb.2")
	if jump {
		p.Line("G_BR %bb.1")
	}
	p.Line("bb.1:")
	p.Ret(zero)
	p.Line("bb.2:")
	p.Ret(one)
}
