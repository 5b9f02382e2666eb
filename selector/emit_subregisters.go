package selector

import (
	"cmp"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// This file has the built-ins that take registers apart and put them together. One that names the class of its result
// takes parts of any width, as LLVM's do. Otherwise the classes follow from the banks, and the widths must be exact.

// classWith returns a class of some width that has a sub-register index, unless that is 0. It is in the
// given bank or, failing that, in the first that has one.
func (c *compiler) classWith(bank mir.BankID, bits int, sub uint16) mir.ClassID {
	for i := range c.m.Banks {
		if i > 0 {
			bank = mir.BankID(i)
		}
		class := c.m.DefaultClass(bank, bits, nil)
		if class != 0 && sub != 0 {
			class = c.m.ClassWithSub(class, sub)
		}
		if class != 0 {
			return class
		}
	}
	return 0
}

// subIndex returns the sub-register index that a word names.
func (e *elaborator) subIndex(word *model.Pattern) uint16 {
	sub := e.m.SubReg(word.Word)
	if sub == 0 {
		var names []string
		for _, s := range e.m.SubRegs {
			names = append(names, s.Name)
		}
		diag.Fail(word.Pos, "unknown sub-register index %q%s", word.Word, diag.Suggest(word.Word, slices.Values(names)))
	}
	return sub
}

// withSub returns the largest class inside one whose members all have the sub-register that a word names.
func (e *elaborator) withSub(class mir.ClassID, word *model.Pattern) mir.ClassID {
	inner := e.m.ClassWithSub(class, e.subIndex(word))
	if inner == 0 {
		diag.Fail(word.Pos, "neither class %s nor any inside it has %s in every member", e.m.Classes[class].Name, word.Word)
	}
	return inner
}

// subRegister returns the index that a word names, and classes for a whole of some width and its part.
func (e *elaborator) subRegister(word *model.Pattern, bank mir.BankID, bits int, what string) (sub uint16, whole, part mir.ClassID) {
	if sub = e.subIndex(word); bits == 0 {
		diag.Fail(word.Pos, "nothing says how wide %s is; give it a type or a class", what)
	}
	whole = e.classWith(bank, bits, sub)
	if part = e.m.DefaultClass(e.m.Classes[whole].Bank, e.m.SubRegs[sub].Bits, nil); part == 0 {
		diag.Fail(word.Pos, "no class of %d bits has %s in every member", bits, word.Word)
	}
	return sub, whole, part
}

func (e *elaborator) emitExtract(p *model.Pattern, sc *scope, w want) []item {
	usage(p, 2, " $x, index")
	it := e.pushOne(p.Args[0], sc, position{kinds: regItem})
	stated := e.statedClass(p)
	if stated != 0 && it.class != 0 {
		if whole := e.m.ClassWithSub(it.class, e.subIndex(p.Args[1])); whole != 0 {
			return e.extractFrom(whole, p, sc, w, stated)
		}
	}
	bits, bank := e.m.Classes[it.class].Bits, e.m.Classes[it.class].Bank
	if it.v != nil {
		bits, bank = e.widest(it.v), it.v.bank
	}
	_, whole, part := e.subRegister(p.Args[1], bank, bits, it.name)
	if it.v != nil {
		e.place(it.v, e.m.DefaultClass(e.m.Classes[whole].Bank, bits, nil), it.pos)
	}
	return e.extractFrom(whole, p, sc, w, cmp.Or(stated, part))
}

func (e *elaborator) extractFrom(whole mir.ClassID, p *model.Pattern, sc *scope, w want, part mir.ClassID) []item {
	e.act(e.m.Classes[whole].Name+"."+p.Args[1].Word, bytecode.Constrain, 0, uint16(whole), uint32(e.subIndex(p.Args[1])))
	return e.builtinResult(p, sc, w, mir.Copy, 1, part)
}

func (e *elaborator) emitInsert(p *model.Pattern, sc *scope, w want) []item {
	op, first := mir.InsertSubreg, position{name: "the whole", kinds: regItem}
	if p.Word == "SUBREG_TO_REG" {
		usage(p, 3, " 0, $part, index")
		op, first.kinds = mir.SubregToReg, immItem
	}
	usage(p, 3, " $whole, $part, index")
	if stated := e.statedClass(p); stated != 0 {
		first.class = e.withSub(stated, p.Args[2])
		if it := e.pushOne(p.Args[0], sc, first); it.kind == regItem {
			e.fit(it, &position{name: first.name, kinds: regItem, class: stated}, p.Word)
			e.act(e.m.Classes[first.class].Name, bytecode.Constrain, 0, uint16(first.class), 0)
		}
		e.pushPart(p.Args[1], p.Args[2], sc, stated)
		return e.builtinResult(p, sc, w, op, 3, first.class)
	}
	bits, bank := e.hint(p, sc, w)
	sub, whole, part := e.subRegister(p.Args[2], bank, bits, "the result")
	first.class = whole
	for i, at := range []position{first, {name: "the part", kinds: regItem, class: part}} {
		it := e.pushOne(p.Args[i], sc, at)
		if it.kind == regItem {
			e.fit(it, &position{name: at.name, kinds: regItem, class: e.m.DefaultClass(e.m.Classes[whole].Bank, e.m.Classes[at.class].Bits, nil)}, p.Word)
			e.act(e.m.Classes[at.class].Name, bytecode.Constrain, 0, uint16(at.class), 0)
		}
	}
	e.act(p.Args[2].Word, bytecode.PushSubReg, 0, sub)
	return e.builtinResult(p, sc, w, op, 3, whole)
}

// pushPart pushes a register, in its own class if it has one, and the index at which it goes into a whole.
func (e *elaborator) pushPart(p, index *model.Pattern, sc *scope, whole mir.ClassID) {
	sub := e.subIndex(index)
	usual := e.classWith(e.m.Classes[whole].Bank, e.m.SubRegs[sub].Bits, 0)
	it := e.pushOne(p, sc, position{name: "the part", kinds: regItem, class: usual})
	class := it.class
	if v := it.v; class == 0 && v != nil {
		if class = usual; e.widest(v) != 0 {
			class = e.classWith(cmp.Or(v.bank, e.m.Classes[whole].Bank), e.widest(v), 0)
		}
		if class != 0 && v.result == 0 {
			e.place(v, class, it.pos)
		}
	}
	if class == 0 {
		diag.Fail(it.pos, "nothing says in which class %s is; give it one", it.name)
	}
	e.act(e.m.Classes[class].Name, bytecode.Constrain, 0, uint16(class), 0)
	e.act(index.Word, bytecode.PushSubReg, 0, sub)
}

func (e *elaborator) emitSequence(p *model.Pattern, sc *scope, w want) []item {
	class := e.statedClass(p)
	if class == 0 || len(p.Args) == 0 || len(p.Args)%2 != 0 {
		diag.Fail(p.Pos, "write (REG_SEQUENCE:class $part, index, …)")
	} else if e.m.Backend != "" {
		diag.Fail(p.Pos, "only LLVM allocates registers for a REG_SEQUENCE; in a target with a backend, use INSERT_SUBREG")
	}
	for pair := range slices.Chunk(p.Args, 2) {
		class = e.withSub(class, pair[1])
		e.pushPart(pair[0], pair[1], sc, class)
	}
	return e.builtinResult(p, sc, w, mir.RegSequence, uint32(len(p.Args)), class)
}
