package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/td/tablegen"
)

// The limits of the target format on one instruction.
const (
	maxResults     = 250
	maxOperandText = 8000
)

// emitWords are the operations of emit that are no opcodes.
var emitWords = []string{"COPY_TO_REGCLASS", "EXTRACT_SUBREG", "OFFSET", "OPERANDS", "POOL", "RELOC", "SLOT", "SYMBOL"}

func (r *reader) readInstructions() {
	for _, word := range words {
		r.names[word] = true
	}
	for _, c := range r.importedClasses() {
		r.names[c.Name], r.names[c.Bank.Name] = true, true
	}
	for name := range r.spelled {
		r.names[name] = true
	}
	names := make(map[string]bool, len(r.instrs))
	for _, def := range r.instrs {
		r.names[def.Name()], names[def.Name()] = true, true
	}
	checkKeys(r, &r.mapping.Own, "instruction", names)
	r.instructions, r.kinds = make(map[*tablegen.Record]*Instruction, len(r.instrs)), map[*tablegen.Record]*Operand{}
	r.missing = map[*tablegen.Record]bool{}
	builtin, kept := new(mir.Machine), 0
	for _, def := range r.instrs {
		in := r.readInstruction(def)
		switch name := in.Name; {
		case strings.HasPrefix(name, "G_") || flag(def, "isPreISelOpcode"):
			in.LeftOut = "it is a generic opcode of the target's own, and only C++ says what it does"
		case !isName(name):
			in.LeftOut = "its name can have only letters, digits and \"_\""
		case builtin.Opcode(name) != 0 || slices.Contains(emitWords, name) || slices.Contains(spelling.Flags, name):
			in.LeftOut = "its name is that of a built-in operation"
		case in.LeftOut != "":
		case kept == model.MaxInstructions:
			in.LeftOut = fmt.Sprintf("a target can have at most %d instructions", kept)
		default:
			kept++
		}
		r.instructions[def], r.Instructions = in, append(r.Instructions, in)
	}
	r.fixInputs()
}

func (r *reader) readInstruction(def *tablegen.Record) *Instruction {
	in := &Instruction{Record: def, Name: def.Name()}
	in.Own, _ = r.mapping.Own.Get(in.Name)
	in.Defs, in.Uses = r.registerList(in, "Defs"), r.registerList(in, "Uses")
	in.Call, in.Returns = flag(def, "isCall"), flag(def, "isReturn")
	in.Terminator = in.Returns || flag(def, "isTerminator") || flag(def, "isBranch") || flag(def, "isIndirectBranch")
	property := func(name string) (has, unstated bool) {
		v := field(def, name, tablegen.Int, "a bit")
		return v.Int() != 0 || !isSet(v) || in.Call, !isSet(v)
	}
	in.Loads, in.unstated.Loads = property("mayLoad")
	in.Stores, in.unstated.Stores = property("mayStore")
	in.Effects, in.unstated.Effects = property("hasSideEffects")

	constraints := text(def, "Constraints")
	spellings := r.readOperands(in, constraints != "")
	for constraint := range strings.SplitSeq(constraints, ",") {
		r.constrain(in, strings.TrimSpace(constraint), spellings)
	}
	parts, length := 0, 0
	for _, o := range in.Ins {
		parts += len(o.Parts)
	}
	for _, o := range slices.Concat(in.Outs, in.Ins) {
		for _, p := range o.Parts {
			length += len(p.Name) + len(p.word()) + len(":$, ")
		}
	}
	if parts > bytecode.MaxIns || len(in.Outs)+len(in.Defs) > maxResults || length > maxOperandText {
		in.LeftOut = fmt.Sprintf("an instruction can have at most %d operands, and %d results and defs, in %d bytes", bytecode.MaxIns, maxResults, maxOperandText)
	}
	return in
}

func (r *reader) registerList(in *Instruction, name string) (registers []*Register) {
	for _, def := range list(in.Record, name, "Register") {
		if reg := r.registers[def]; reg.LeftOut != "" {
			in.LeftOut = "it names the register " + reg.spelling + ", which is left out"
		} else if !slices.Contains(registers, reg) {
			registers = append(registers, reg)
		}
	}
	return registers
}

// constrain applies one item of an instruction's Constraints.
func (r *reader) constrain(in *Instruction, constraint string, spellings []partName) {
	find := func(name string) partName {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(spellings, func(s partName) bool { return "$"+s.text == name })
		if i < 0 {
			diag.Fail(diag.OfRecord(in.Record), "the constraint %q of %s names %q, which is none of its operands", constraint, in.Name, name)
		}
		return spellings[i]
	}
	if name, ok := strings.CutPrefix(constraint, "@earlyclobber"); ok {
		find(name)
		in.EarlyClobber = true
		return
	}
	left, right, ok := strings.Cut(constraint, "=")
	if constraint == "" {
		return
	} else if !ok {
		diag.Fail(diag.OfRecord(in.Record), `the constraint %q of %s is neither "$a = $b" nor "@earlyclobber $a"`, constraint, in.Name)
	}
	out, operand := find(left), find(right)
	if operand.result {
		out, operand = operand, out
	}
	if !out.result || operand.result {
		diag.Fail(diag.OfRecord(in.Record), "the constraint %q of %s must tie a result to an operand", constraint, in.Name)
	}
	a, b := &out.operand.Parts[out.part], &operand.operand.Parts[operand.part]
	tie := Tie{a.Name, b.Name}
	switch {
	case slices.Contains(in.Tied, tie):
		return
	case slices.ContainsFunc(in.Tied, func(t Tie) bool { return t.Out == tie.Out }):
		in.LeftOut = "one of its results is tied to two operands"
	case a.Class == nil || b.Class == nil || a.Class.Bits != b.Class.Bits:
		in.LeftOut = cmp.Or(in.LeftOut, "a result is tied to an operand that is no register of its size")
	}
	in.Tied, operand.operand.shape = append(in.Tied, tie), nil
}

// fixInputs turns into operands the registers of Uses that a rule has to fill: flags that are computed along with values, and
// registers that the allocator hands out. The others are state that is always there, as a stack pointer or a rounding mode is.
func (r *reader) fixInputs() {
	const few = 100
	var computed set
	readers := map[*Register]int{}
	for _, in := range r.Instructions {
		for _, reg := range in.Uses {
			readers[reg]++
		}
		for _, reg := range in.Defs {
			if len(in.Outs) > 0 && reg.isFlags() {
				computed.add(reg)
			}
		}
	}
	for _, in := range r.Instructions {
		if in.Call || in.Returns || in.Variadic || len(in.Uses) == 0 {
			continue
		}
		room := bytecode.MaxIns
		for _, o := range in.Ins {
			room -= len(o.Parts)
		}
		var rest []*Register
		for _, reg := range in.Uses {
			// A register that a good part of all instructions read, such as a mask of active lanes, is state too.
			value := reg.Class != nil && !reg.Reserved && readers[reg] <= max(few, len(r.Instructions)/10)
			if (value || computed.has(reg)) && !r.hidden(reg) && len(in.Fixed) < room {
				in.Fixed = append(in.Fixed, reg)
			} else {
				rest = append(rest, reg)
			}
		}
		in.Uses = rest
	}
}

// hidden reports whether a register's name, as the type of an operand, would mean a class.
func (r *reader) hidden(reg *Register) bool {
	return r.classNames[reg.Name] && r.classNamed(reg.Name).LeftOut == ""
}
