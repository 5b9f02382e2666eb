package mirtext

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
)

func registerFlag(word string) mir.OperandFlags {
	switch word {
	case "implicit":
		return mir.Implicit
	case "implicit-def":
		return mir.Implicit | mir.Def
	case "def":
		return mir.Def
	case "dead":
		return mir.Dead
	case "killed":
		return mir.Killed
	case "undef":
		return mir.Undef
	case "early-clobber":
		return mir.EarlyClobber
	case "debug-use":
		return mir.Debug
	case "renamable":
		return mir.Renamable
	}
	return 0
}

func (e *Editor) atRegisterFlag() bool {
	return e.peek() >= 'a' && registerFlag(e.text[e.at:span(e.text, e.at, isWord)]) != 0
}

func (e *Editor) operand() mir.Operand {
	f := e.f
	c := e.peek()
	start := e.at
	switch {
	case c == '%' && e.at+1 < len(e.text) && charClass[e.text[e.at+1]]&isDigit != 0, c == '$', e.atRegisterFlag():
		return e.register(0)
	case c == '%':
		return e.percent()
	case c == '@' || c == '&':
		return e.symbol()
	case c == '-' || charClass[c]&isDigit != 0:
		if text := e.raw(); !strings.Contains(text, "/*") {
			v, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				e.failf(start, "%q is not an integer that 64 bits can hold", text)
			}
			return mir.Imm(v)
		}
		e.at = start
	case e.eatText("intpred("):
		return e.predicate(mir.KindIntPred)
	case e.eatText("floatpred("):
		return e.predicate(mir.KindFloatPred)
	case e.eatText("intrinsic(@"):
		name := e.run(isName)
		e.expect(')')
		return mir.Operand{Kind: mir.KindIntrinsic, Index: f.AddString(name)}
	case c == 'i' && e.at+1 < len(e.text) && charClass[e.text[e.at+1]]&isDigit != 0:
		return e.constant()
	}
	text := e.raw()
	if text == "" {
		e.expected("an operand")
	}
	o := mir.Operand{Kind: mir.KindText, Index: f.AddString(text)}
	if width := mir.FloatBits(text); width != 0 {
		e.float(&o, text, width, start)
	} else if strings.HasPrefix(text, "shufflemask(") {
		o.Kind = mir.KindMask
	}
	return o
}

// percent reads an operand that starts with "%" and a letter.
func (e *Editor) percent() mir.Operand {
	f, start := e.f, e.at
	kind := mir.KindText
	switch {
	case e.eatText("%bb."):
		return e.blockRef().Operand()
	case e.eatText("%stack."):
		if kind = mir.KindFrame; e.number(maxNumber) >= f.NextStack && len(f.Machine.Banks) > 1 {
			e.failf(start, `%s is not listed under "stack:"`, e.text[start:e.at])
		}
	case e.eatText("%fixed-stack."):
		kind = mir.KindFrame
	case e.eatText("%const."):
		kind = mir.KindPool
	case e.eatText("%subreg."), e.eatText("%jump-table."), e.eatText("%ir."), e.eatText("%ir-block."):
	default:
		return e.register(0)
	}
	e.at = start
	return mir.Operand{Kind: kind, Index: f.AddString(e.raw())}
}

func (e *Editor) symbol() mir.Operand {
	f, start := e.f, e.at
	e.at++
	if e.name(); e.at == start+1 {
		e.expected("a name")
	}
	s := mir.Symbol{Name: e.text[start:e.at]}
	if globals := e.file.module.globals; s.Name[0] == '@' && globals != nil {
		name, _ := globalName(s.Name)
		g, ok := globals[name]
		if !ok {
			e.failf(start, "the embedded IR does not declare %s", s.Name)
		}
		s.Flags = g.flags | e.file.module.far
	}
	f.Symbols = append(f.Symbols, s)
	return mir.Operand{Kind: mir.KindGlobal, Index: uint32(len(f.Symbols) - 1), Imm: e.offset()}
}

// offset reads "+ n" or "- n", if one comes next.
func (e *Editor) offset() int64 {
	if e.eat('+') {
		return e.integer()
	}
	if e.eat('-') {
		return -e.integer()
	}
	return 0
}

func (e *Editor) integer() int64 {
	text := e.run(isWord)
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		e.failf(e.at-len(text), "expected an integer that 64 bits can hold")
	}
	return v
}

func (e *Editor) predicate(kind mir.Kind) mir.Operand {
	first, names := mir.Predicates(kind)
	word := e.run(isWord)
	i := slices.Index(names, word)
	if i < 0 {
		e.failf(e.at-len(word), "unknown predicate %q%s", word, diag.Suggest(word, slices.Values(names)))
	}
	e.expect(')')
	return (first + mir.Predicate(i)).Operand()
}

// constant reads a typed integer such as "i32 -1".
func (e *Editor) constant() mir.Operand {
	const mostDigits = 10000
	start := e.at
	e.at++
	width := e.number(mir.MaxBits)
	text := e.run(isWord)
	switch text {
	case "true":
		return mir.Const(width, 1)
	case "false":
		return mir.Const(width, 0)
	}
	if v, err := strconv.ParseInt(text, 10, 64); err == nil && (width >= 64 || v>>(width) == 0 || v == mir.SignExtend(v, width)) {
		return mir.Const(width, v)
	}
	v, ok := new(big.Int).SetString(text[:min(len(text), mostDigits)], 10)
	if !ok || len(text) > mostDigits || v.BitLen() > width || width < 64 {
		e.failf(e.at-len(text), "expected an integer that %d bits can hold", width)
	}
	if v.Sign() > 0 && v.BitLen() == width {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	if v.IsInt64() {
		return mir.Const(width, v.Int64())
	}
	return mir.Operand{Kind: mir.KindWideConst, Index: e.f.AddString(e.text[start:e.at])}
}

// float gives o the bits of a constant such as "double 1.0" or "x86_fp80 0xK3FFF8000000000000000".
func (e *Editor) float(o *mir.Operand, text string, width, at int) {
	o.Kind = mir.KindFloat
	value := strings.TrimSpace(text[strings.IndexAny(text, " \t"):])
	var raw uint64
	var err error
	switch {
	case width == 80 && len(value) == 23 && strings.HasPrefix(value, "0xK"):
		if raw, err = strconv.ParseUint(value[3:7], 16, 16); err == nil {
			o.Sub = uint16(raw)
			raw, err = strconv.ParseUint(value[7:], 16, 64)
		}
	case width == 128 && len(value) == 35 && strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[3:19], 16, 64)
	case width == 16 && len(value) == 7 && strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[3:], 16, 16)
	case width != 32 && width != 64:
		e.failf(at, "a %d-bit floating-point constant must be in LLVM's hexadecimal form", width)
	case strings.HasPrefix(value, "0x"):
		raw, err = strconv.ParseUint(value[2:], 16, 64)
	default:
		var v float64
		v, err = strconv.ParseFloat(value, 64)
		raw = math.Float64bits(v)
	}
	if err != nil {
		e.failf(at, "%q is not a floating-point number", value)
	}
	if v := math.Float64frombits(raw); width == 32 && math.IsNaN(v) { // a conversion would quieten it
		raw = raw>>63<<31 | 0xff<<23 | raw>>29&(1<<23-1)
	} else if width == 32 {
		raw = uint64(math.Float32bits(float32(v)))
	}
	o.Imm = int64(raw)
}

// numbered returns the virtual register that text calls %n.
func (e *Editor) numbered(n int) mir.Reg {
	index := e.regs.get(n)
	if index == 0 {
		f := e.f
		index = uint32(len(f.Regs))
		f.Regs = append(f.Regs, mir.VReg{Number: int32(n)})
		f.NextReg = max(f.NextReg, n+1)
		e.regs.set(n, index)
	}
	return mir.Reg(index)
}

func (e *Editor) virtual() mir.Reg {
	if e.at < len(e.text) && charClass[e.text[e.at]]&isDigit != 0 {
		return e.numbered(e.number(maxNumber))
	}
	name := e.run(isWord)
	if name == "" {
		e.expected("a register's name")
	}
	if e.named[name] == 0 {
		if e.named == nil {
			e.named = map[string]mir.Reg{}
		}
		e.named[name] = mir.Reg(len(e.f.Regs))
		e.f.Regs = append(e.f.Regs, mir.VReg{Number: -int32(e.f.AddString(name))})
	}
	return e.named[name]
}

// place gives a register the class or bank of the given name. A machine without banks is one that only
// reads, and takes any name.
func (e *Editor) place(r mir.Reg, name string, at int) {
	m, reg := e.f.Machine, &e.f.Regs[r]
	if name == "_" || name == "" {
		return
	}
	class, bank := m.Class(name), m.Bank(name)
	switch {
	case len(m.Banks) <= 1:
		if reg.Type == 0 {
			reg.Type = unknownType
		}
		return
	case class != 0:
		bank = m.Classes[class].Bank
	case bank == 0:
		var names []string
		for i := range m.Classes {
			names = append(names, m.Classes[i].Name, m.Banks[m.Classes[i].Bank].Name)
		}
		e.failf(at, "%s has no register class or bank %q%s", m.Name, name, diag.Suggest(name, slices.Values(names)))
	}
	if reg.Bank != 0 && reg.Bank != bank {
		e.failf(at, "%s was in bank %s before", e.f.RegName(r), m.Banks[reg.Bank].Name)
	}
	reg.Bank, reg.Class = bank, max(class, reg.Class)
}

// unknownType stands in for a class that a machine without banks cannot know, until a type is read.
const unknownType = mir.Type(1 << 23)

func (e *Editor) register(flags mir.OperandFlags) mir.Operand {
	f := e.f
	e.peek()
	start := e.at
	for e.peek() >= 'a' {
		word := e.run(isWord)
		if registerFlag(word) == 0 {
			e.at -= len(word)
			break
		}
		flags |= registerFlag(word)
	}
	o := mir.Operand{Kind: mir.KindReg, Flags: flags}
	if e.eat('$') {
		name := e.run(isWord)
		r, ok := f.Machine.Register(name)
		if !ok && len(f.Machine.Banks) > 1 {
			names := make([]string, len(f.Machine.Registers))
			for i := range names {
				names[i] = f.Machine.Registers[i].Name
			}
			e.failf(e.at-len(name), "%s has no register $%s%s", f.Machine.Name, name, diag.Suggest(name, slices.Values(names)))
		}
		o.Kind, o.Index = mir.KindPhys, uint32(r)
		if !ok {
			o.Kind, o.Index = mir.KindText, f.AddString(e.text[start:e.at])
		}
	} else {
		if !e.eat('%') {
			e.expected("a register")
		}
		o.Index = uint32(e.virtual())
	}
	for e.at < len(e.text) {
		switch e.text[e.at] {
		case '.':
			e.at++
			name := e.run(isWord)
			if o.Sub = f.Machine.SubReg(name); o.Sub == 0 && len(f.Machine.Banks) > 1 {
				e.failf(e.at-len(name), "%s has no sub-register index %q", f.Machine.Name, name)
			}
		case ':':
			if o.Kind != mir.KindReg || strings.HasPrefix(e.text[e.at:], "::") {
				return o
			}
			e.at++
			name := e.run(isWord)
			e.place(o.Reg(), name, e.at-len(name))
		case '(':
			e.at++
			e.registerType(&o)
		default:
			return o
		}
	}
	return o
}

func (e *Editor) registerType(o *mir.Operand) {
	if e.eatText("tied-def") {
		o.Imm = int64(e.number(maxNumber)) + 1
	} else if at, t := e.at, e.lowLevelType(); o.Kind == mir.KindReg {
		r := &e.f.Regs[o.Index]
		if r.Type != 0 && r.Type != unknownType && r.Type != t {
			e.failf(at, "%s was %s before", e.f.RegName(o.Reg()), r.Type)
		}
		r.Type = t
	}
	e.expect(')')
}

func (e *Editor) lowLevelType() mir.Type {
	if at := e.at; e.eat('<') {
		if e.eatText("vscale") {
			e.failf(at, "scalable vectors are not supported")
		}
		lanes := e.number(mir.MaxLanes)
		e.expect('x')
		elem := e.elementType()
		e.expect('>')
		if lanes == 0 || int64(lanes)*int64(elem.Bits()) > mir.MaxBits {
			e.failf(at, "a vector has from 1 to %d bits", mir.MaxBits)
		}
		return mir.Vector(lanes, elem)
	}
	return e.elementType()
}

func (e *Editor) elementType() mir.Type {
	if e.eat('p') {
		space := e.number(mir.MaxAddrSpace)
		if width, ok := e.file.module.pointerBits[space]; ok {
			return mir.Pointer(space, width)
		}
		return mir.Pointer(space, e.f.Machine.PointerBits)
	}
	if !e.eat('s') {
		e.expected("a type such as s32, p0 or <4 x s32>")
	}
	width := e.number(mir.MaxBits)
	if width == 0 {
		e.failf(e.at-1, "a scalar has at least one bit")
	}
	return mir.Scalar(width)
}

// access reads a memory operand, such as "(volatile load acquire (s32) from %ir.p, align 8)".
func (e *Editor) access() mir.Mem {
	var m mir.Mem
	e.expect('(')
	start := e.at - 1
	e.accessKind(&m)
	if e.eat('(') {
		m.Bits = uint32(e.lowLevelType().Bits())
		e.expect(')')
	} else if charClass[e.peek()]&isDigit != 0 {
		m.Bits = uint32(e.number(mir.MaxBits/8)) * 8
	}
	var offset uint64
	if place := e.raw(); place != "" && charClass[place[len(place)-1]]&isDigit != 0 {
		if n := strings.LastIndexByte(place, ' '); n > 0 && (place[n-1] == '+' || place[n-1] == '-') {
			offset, _ = strconv.ParseUint(place[n+1:], 10, 64) // 0 if it is no number
		}
	}
	base := uint64(1) << bits.Len32(max(1, (m.Bits+7)/8)-1)
	for e.eat(',') {
		switch {
		case e.eatText("align"):
			m.Align = e.alignment()
		case e.eatText("basealign"):
			base = uint64(e.alignment())
		case e.eatText("addrspace"):
			m.AddrSpace = uint32(e.number(mir.MaxAddrSpace))
		default:
			e.raw()
		}
	}
	e.expect(')')
	if m.Align == 0 {
		m.Align = 1 << bits.TrailingZeros64(base|offset)
	}
	m.Text = e.f.AddString(e.text[start:e.at])
	return m
}

func (e *Editor) alignment() uint32 {
	const largest = 1 << 30
	at, n := e.at, e.integer()
	if n <= 0 || n&(n-1) != 0 {
		e.failf(at+1, "an alignment must be a power of two")
	}
	return uint32(min(n, largest))
}

// accessKind reads the words of a memory operand that come before its size.
func (e *Editor) accessKind(m *mir.Mem) {
	for c := e.peek(); c >= 'a' || c == '"'; c = e.peek() {
		if c == '"' {
			e.quoted()
			continue
		}
		switch word := e.run(isWord); word {
		case "load":
			m.Flags |= mir.MemLoad
		case "store":
			m.Flags |= mir.MemStore
		case "volatile":
			m.Flags |= mir.MemVolatile
		case "non-temporal", "dereferenceable", "invariant":
		case "unknown-size":
			return
		case "syncscope":
			e.expect('(')
			e.raw()
			e.expect(')')
		default:
			i := slices.Index(mir.OrderingNames, word)
			switch {
			case i <= 0 || word == "":
				e.failf(e.at-len(word), "unknown word %q in a memory operand%s", word,
					diag.Suggest(word, slices.Values(append([]string{"load", "store", "volatile"}, mir.OrderingNames...))))
			case m.Ordering == mir.NotAtomic:
				m.Ordering = mir.Ordering(i)
			default:
				m.Failure = mir.Ordering(i)
			}
		}
	}
	if m.Flags&(mir.MemLoad|mir.MemStore) == 0 {
		e.expected(`"load" or "store"`)
	}
}
