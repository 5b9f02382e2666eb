package mirtext

import (
	"math"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/textform"
)

// numbered returns the virtual register that text calls %n.
func (e *Editor) numbered(n int) mir.Reg {
	index := e.regs.get(n)
	if index == 0 {
		f := e.f
		index = uint32(len(f.Regs))
		f.Regs = append(f.Regs, mir.VReg{Number: int32(n)})
		textform.Of(f).NextReg = max(textform.Of(f).NextReg, n+1)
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

// place gives a register the class or bank of the given name. A machine without banks knows no
// target, and takes any name.
func (e *Editor) place(r mir.Reg, name string, at int) {
	m, reg := e.f.Machine, &e.f.Regs[r]
	if name == "_" || name == "" {
		return
	}
	class, bank := m.Class(name), m.Bank(name)
	switch {
	case len(m.Banks) <= 1 && span(name, 0, isWord) < len(name): // YAML can spell what an operand cannot
		e.failf(at, "%q cannot be the name of a register class or bank", name)
	case len(m.Banks) <= 1:
		reg.Foreign = e.foreign(name, at) + 1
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

// foreign returns the index in Function.Foreign of a name that the machine does not know.
func (e *Editor) foreign(name string, at int) uint8 {
	f := e.f
	i := slices.Index(textform.Of(f).Foreign, name)
	if i < 0 {
		if i = len(textform.Of(f).Foreign); i == math.MaxUint8 {
			e.failf(at, "without a target, a function can name at most %d classes, banks and sub-register indices", i)
		}
		textform.Of(f).Foreign = append(textform.Of(f).Foreign, name)
	}
	return uint8(i)
}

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
			e.failf(e.at-len(name), "%s has no register $%s%s", f.Machine.Name, name, diag.Suggest(name, slices.Values(spelling.Registers(f.Machine))))
		}
		o.Kind, o.Index = mir.KindPhys, uint32(r)
		if !ok {
			if e.at < len(e.text) && e.text[e.at] == '(' {
				e.at++
				e.registerType(&mir.Operand{})
			}
			return mir.Operand{Kind: mir.KindText, Flags: flags, Index: f.AddString(e.text[start:e.at])}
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
			} else if o.Sub == 0 {
				o.Sub = textform.ForeignSub + uint16(e.foreign(name, e.at-len(name)))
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
		if r.Type != 0 && r.Type != t {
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
