package selector

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
)

// This file translates the checks that ordinary code runs, those on scalars of up to 64 bits, from byte code to Go. The
// translation is exact: it fills the same slots and reaches the same Accept. A check that fails goes on with the next
// statement, and since that is all the state there is, the Go can hand over to the executor at any address.

// These keep what the Go compiler has to do within a few seconds, whatever the target.
const (
	maxChecksInFunction = 2_000
	maxChecksInPackage  = 12_000
	maxCheckDepth       = 100
)

// checksWriter writes the functions of table.Table.Checks, and those of the fragments that they call.
type checksWriter struct {
	*Program
	code     []uint32
	ordinary map[uint32]bool // by the address of a check: an ordinary instruction can pass it and reach an Accept
	queue    []uint32        // the entries of the fragments that are called
	written  int

	// The state of one function.
	body      bytes.Buffer
	limit     int // of written
	depth     int
	fragment  bool
	variables []variable // those in scope
	named     int
}

// variable is a Go variable that points to a register or to its definition.
type variable struct{ holds, name string }

// goChecks returns the lines of Table.Checks, and the functions that they name.
func (p *Program) goChecks() (lines, functions []byte) {
	w := &checksWriter{Program: p, code: p.table.Code, ordinary: map[uint32]bool{}}
	if p.table.Select == 0 {
		return nil, nil
	}
	var done []uint32
	for op, entry := range w.code[p.table.Select+2:][:w.code[p.table.Select]>>16] {
		if !w.leadsToOrdinary(entry, 0) || w.written >= maxChecksInPackage {
			continue
		}
		lines = fmt.Appendf(lines, "{Op: %d, Run: selectorAt%d},\n", op, entry)
		if !slices.Contains(done, entry) {
			done, functions = append(done, entry), w.function(functions, entry, "the rules for "+p.table.Machine.OpName(mir.Opcode(op)), false)
		}
	}
	for i := 0; i < len(w.queue); i++ {
		functions = w.function(functions, w.queue[i], "a fragment, with the slots from frame on", true)
	}
	return lines, functions
}

// failure returns where the code goes on when the check at an address fails.
func (w *checksWriter) failure(at uint32) uint32 {
	for bytecode.Op(w.code[at]) == bytecode.Alias || bytecode.Op(w.code[at]) == bytecode.Params {
		at++
	}
	return w.code[at+1]
}

// leadsToOrdinary reports whether any of the checks that are tried in turn from an address up to end is ordinary.
func (w *checksWriter) leadsToOrdinary(at, end uint32) bool {
	for ; at != end; at = w.failure(at) {
		if w.isOrdinary(at) {
			return true
		}
	}
	return false
}

func (w *checksWriter) isOrdinary(at uint32) bool {
	is, known := w.ordinary[at]
	if known {
		return is
	}
	switch op := bytecode.Op(w.code[at]); op {
	case bytecode.Accept:
		is = true
	case bytecode.Alias, bytecode.Params:
		is = w.isOrdinary(at + 1)
	case bytecode.Def, bytecode.Shape, bytecode.Width, bytecode.Switch:
		is = slices.ContainsFunc(w.cases(at), func(c goCase) bool { return c.ordinary })
	default:
		is = checkWords[op] != 0 && w.leadsToOrdinary(at+checkWords[op], w.code[at+1]) && (op != bytecode.Call || w.leadsToOrdinary(w.code[at+2], 0))
	}
	w.ordinary[at] = is
	return is
}

// checkWords has the length of each check that becomes an if statement.
var checkWords = [len(bytecode.Ops)]uint32{
	bytecode.Range: 6, bytecode.Set: 3, bytecode.Same: 3, bytecode.Features: 2, bytecode.Fold: 2, bytecode.Cond: 3, bytecode.Call: 3,
}

// goCase is the keys of a switch that lead to one address.
type goCase struct {
	keys     []uint32
	to       uint32
	ordinary bool
}

// cases returns those of the switch at an address, without the keys of vectors.
func (w *checksWriter) cases(at uint32) (list []goCase) {
	for pair := range slices.Chunk(w.code[at+3:][:2*w.code[at+2]], 2) {
		shape := w.shapeOf(at, pair[0])
		if shape.IsVector() {
			continue
		}
		i := slices.IndexFunc(list, func(c goCase) bool { return c.to == pair[1] })
		if i < 0 {
			i, list = len(list), append(list, goCase{to: pair[1]})
		}
		list[i].keys = append(list[i].keys, pair[0])
		list[i].ordinary = list[i].ordinary || shape.Bits() <= 64 && w.leadsToOrdinary(pair[1], w.code[at+1])
	}
	return list
}

// shapeOf returns the type in a key of the switch at an address, or 0 if that is not on types.
func (w *checksWriter) shapeOf(at, key uint32) mir.Type {
	if op := bytecode.Op(w.code[at]); op != bytecode.Shape && op != bytecode.Width {
		return 0
	}
	return mir.Type(key & (1<<bytecode.BankShift - 1))
}

func (w *checksWriter) function(b []byte, entry uint32, what string, fragment bool) []byte {
	w.body.Reset()
	w.fragment, w.named, w.limit = fragment, 0, min(w.written+maxChecksInFunction, maxChecksInPackage)
	w.variables = append(w.variables[:0], variable{"slot 0", "root"})
	w.block(entry, 0, true, "return 0")
	b = fmt.Appendf(b, "\n// selectorAt%d checks %s.\nfunc selectorAt%[1]d(m *table.Match", entry, comment(what))
	if fragment {
		b = append(b, ", frame uint8"...)
	}
	if b = append(b, ") uint32 {\n"...); w.named > 0 {
		b = append(b, "\tf := m.Func\n"...)
	}
	return append(append(b, w.body.Bytes()...), "}\n"...)
}

func (w *checksWriter) line(format string, args ...any) {
	w.body.WriteString(strings.Repeat("\t", w.depth))
	fmt.Fprintf(&w.body, format+"\n", args...)
}

// block writes the checks that are tried in turn from an address up to end, and then some last statement if that is reached.
func (w *checksWriter) block(at, end uint32, ordinary bool, last string) {
	scope := len(w.variables)
	w.depth++
	for at != end {
		var goesOn bool
		if at, goesOn = w.statement(at, ordinary); !goesOn {
			last = ""
			break
		}
	}
	if last != "" {
		w.line("%s", last)
	}
	w.depth--
	w.variables = w.variables[:scope]
}

// statement writes one check with all that depends on it. It returns the address that follows, and false if none does.
func (w *checksWriter) statement(at uint32, ordinary bool) (uint32, bool) {
	word := w.code[at]
	op, a, b := bytecode.Op(word), uint8(word>>8), table.Ref(word>>16)
	switch w.written++; {
	case op == bytecode.Accept:
		w.line("return %d // %s", at, comment(w.accepted(at).rule.Name))
		return 0, false
	case !ordinary || w.written > w.limit || w.depth > maxCheckDepth:
	case op == bytecode.Alias || op == bytecode.Params:
		w.line("m.Executor.Passes(%d, %s)", at, w.slot(0))
		w.variables = append(w.variables, variable{holds: "slot " + strconv.Itoa(int(a))})
		return at + 1, true
	case op >= bytecode.Def && op <= bytecode.Switch:
		w.branch(at, op, a, b)
		return w.code[at+1], true
	case checkWords[op] != 0 && (op != bytecode.Call || w.isOrdinary(at)):
		w.line("if %s {", w.condition(at, op, a, b))
		w.block(at+checkWords[op], w.code[at+1], w.isOrdinary(at), "")
		w.line("}")
		return w.code[at+1], true
	}
	w.line("%s", w.handOver(at))
	return 0, false
}

func (w *checksWriter) handOver(at uint32) string {
	return fmt.Sprintf("return m.Executor.Run(%d, %s)", at, w.slot(0))
}

// condition returns the Go for a check that is no switch, after it has written any statement that this needs.
func (w *checksWriter) condition(at uint32, op bytecode.Op, a uint8, b table.Ref) string {
	switch op {
	case bytecode.Range:
		low, high := int64(w.code[at+2])|int64(w.code[at+3])<<32, int64(w.code[at+4])|int64(w.code[at+5])<<32
		return fmt.Sprintf("v := %s; v >= %d && v <= %d", w.fact(table.Fact(a), b), low, high)
	case bytecode.Set:
		return fmt.Sprintf("v := %s; uint32(%#b)>>uint64(v)&1 != 0", w.fact(table.Fact(a), b), w.code[at+2])
	case bytecode.Fold:
		return "m.Executor.CanFold(&m.Slots[" + w.slot(a) + "])"
	case bytecode.Features:
		var terms []string
		for _, feature := range w.table.Requirements[b].All {
			terms = append(terms, fmt.Sprintf("m.Func.Features.Has(%d)", feature))
		}
		for _, feature := range w.table.Requirements[b].None {
			terms = append(terms, fmt.Sprintf("!m.Func.Features.Has(%d)", feature))
		}
		return cmp.Or(strings.Join(terms, " && "), "true")
	case bytecode.Call:
		entry, callee := w.code[at+2], "m.Slots["+w.slot(a)+"]"
		if !slices.Contains(w.queue, entry) {
			w.queue = append(w.queue, entry)
		}
		w.line("%s = table.Slot{Base: %s + %d%s}", callee, w.base(b), uint8(b), w.shared(b, ""))
		return fmt.Sprintf("%s.Accept = selectorAt%d(m, %s); %[1]s.Accept != 0", callee, entry, w.slot(a))
	}
	return fmt.Sprintf("m.Executor.Passes(%d, %s)", at, w.slot(0))
}

func (w *checksWriter) branch(at uint32, op bytecode.Op, a uint8, b table.Ref) {
	var r, def string
	switch op {
	case bytecode.Def:
		r = w.register(b)
		def = w.declare("d", "&f.Instrs["+r+".Def]", true)
		w.line("switch %s.Op {", def)
	case bytecode.Switch:
		w.line("switch %s {", w.fact(table.Fact(a), b))
	default:
		r = w.register(b)
		w.line("switch table.%sKey(%s) {", op, r)
	}
	s, keys := w.markAt(at).step, uint32(0)
	for _, c := range w.cases(at) {
		var numbers []string
		for _, key := range c.keys {
			if op == bytecode.Shape {
				numbers = append(numbers, fmt.Sprintf("%#x", key))
			} else {
				numbers = append(numbers, strconv.Itoa(int(int32(key))))
			}
		}
		if keys += uint32(len(c.keys)); op == bytecode.Switch || len(c.keys) > 1 {
			w.line("case %s:", strings.Join(numbers, ", "))
		} else {
			w.line("case %s: // %s", numbers[0], comment(w.compiler.describeKey(s, c.keys[0])))
		}
		scope := len(w.variables)
		if op == bytecode.Def {
			shared := w.shared(b, r+".Uses != 1")
			if !slices.ContainsFunc(c.keys, w.readsRegisters) { // nothing under it can ask
				shared = ""
			}
			w.line("\tm.Slots[%s] = table.Slot{Base: %s.First, Instr: %s.Def%s}", w.slot(a), def, r, shared)
			w.variables = append(w.variables, variable{"slot " + strconv.Itoa(int(a)), def})
		}
		w.block(c.to, w.code[at+1], c.ordinary, "")
		w.variables = w.variables[:scope]
	}
	if keys < w.code[at+2] {
		w.line("default:")
		w.line("\tif %s.Type.IsVector() {", r)
		w.line("\t\t%s", w.handOver(at))
		w.line("\t}")
	}
	w.line("}")
}

// readsRegisters reports false for the opcodes of constants and addresses.
func (w *checksWriter) readsRegisters(op uint32) bool {
	return !slices.Contains([]mir.Opcode{mir.GConstant, mir.GFconstant, mir.GFrameIndex, mir.GGlobalValue}, mir.Opcode(op))
}

func (w *checksWriter) fact(fact table.Fact, ref table.Ref) string {
	in := w.instruction(ref)
	if in == "" || in == "root" {
		in = "&m.Func.Instrs[m.Slots[" + w.slot(uint8(ref>>8)) + "].Instr]"
	}
	switch fact {
	case table.FactImm:
		return fmt.Sprintf("m.Func.Operands[%s+%d].Imm", w.base(ref), uint8(ref))
	case table.FactUses:
		return "int64(" + w.register(ref) + ".Uses)"
	case table.FactPointer:
		return "table.PointerFact(" + w.register(ref) + ".Type)"
	case table.FactExtension, table.FactOrdering:
		return fmt.Sprintf("table.%sFact(m.Func, %s)", fact, in)
	}
	w.line("m.Frame = %s", w.slot(0))
	if fact >= table.FactFlag {
		return fmt.Sprintf("m.Fact(%d, %#04x)", fact, ref)
	}
	return fmt.Sprintf("m.Fact(table.Fact%s, %#04x)", fact, ref)
}

// slot returns the Go for an index in Match.Slots.
func (w *checksWriter) slot(n uint8) string {
	switch {
	case !w.fragment:
		return strconv.Itoa(int(n))
	case n == 0:
		return "frame"
	}
	return "frame+" + strconv.Itoa(int(n))
}

// instruction returns the variable for the instruction in the slot of an operand, "root" for the first slot as it was
// given, or "".
func (w *checksWriter) instruction(ref table.Ref) string {
	return w.lookUp("slot " + strconv.Itoa(int(ref>>8)))
}

func (w *checksWriter) base(ref table.Ref) string {
	if in := w.instruction(ref); in != "" && in != "root" {
		return in + ".First"
	}
	return "m.Slots[" + w.slot(uint8(ref>>8)) + "].Base"
}

// shared returns the field of a Slot under an operand that is shared if that is, or if some Go holds.
func (w *checksWriter) shared(ref table.Ref, own string) string {
	terms := []string{"m.Slots[" + w.slot(uint8(ref>>8)) + "].Shared", own}
	if !w.fragment && w.instruction(ref) == "root" {
		terms[0] = ""
	}
	if terms = slices.DeleteFunc(terms, func(term string) bool { return term == "" }); len(terms) == 0 {
		return ""
	}
	return ", Shared: " + strings.Join(terms, " || ")
}

// register returns a variable that points to the register of an operand.
func (w *checksWriter) register(ref table.Ref) string {
	return w.declare("r", fmt.Sprintf("&f.Regs[f.Operands[%s+%d].Index]", w.base(ref), uint8(ref)), w.instruction(ref) != "")
}

// declare returns a variable with some value. If that is stable, it takes one that is in scope, and so what one rule has
// looked up serves those after it.
func (w *checksWriter) declare(prefix, value string, stable bool) string {
	name := w.lookUp(value)
	if name == "" || !stable {
		w.named++
		name = prefix + strconv.Itoa(w.named)
		w.line("%s := %s", name, value)
		w.variables = append(w.variables, variable{value, name})
	}
	return name
}

func (w *checksWriter) lookUp(holds string) string {
	for _, v := range slices.Backward(w.variables) {
		if v.holds == holds {
			return v.name
		}
	}
	return ""
}
