package selector

import (
	"maps"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
)

// builtins are the operations that every target's emit can use.
var builtins map[string]func(e *elaborator, p *model.Pattern, sc *scope, w want) []item

func init() {
	builtins = map[string]func(*elaborator, *model.Pattern, *scope, want) []item{
		"COPY": (*elaborator).emitCopy, "COPY_TO_REGCLASS": (*elaborator).emitCopyToClass,
		"PHI": (*elaborator).emitPhi, "IMPLICIT_DEF": (*elaborator).emitUndefined,
		"EXTRACT_SUBREG": (*elaborator).emitExtract, "INSERT_SUBREG": (*elaborator).emitInsert, "SUBREG_TO_REG": (*elaborator).emitInsert,
		"REG_SEQUENCE": (*elaborator).emitSequence,
		"OFFSET":       (*elaborator).emitOffset, "RELOC": (*elaborator).emitReloc, "SYMBOL": (*elaborator).emitSymbol,
		"POOL": (*elaborator).emitPool, "SLOT": (*elaborator).emitSlot, "OPERANDS": (*elaborator).emitOperands,
	}
}

func usage(p *model.Pattern, operands int, form string) {
	if len(p.Args) != operands {
		diag.Fail(p.Pos, "write (%s%s)", p.Word, form)
	}
}

// rootOf returns the result of the root that a pattern defines, or nil.
func rootOf(p *model.Pattern, sc *scope, w want) *value {
	if len(p.Results) == 0 || p.Results[0].Name == "" {
		return w.root
	}
	if v := sc.vars.get(p.Results[0].Name); v != nil && v.result != 0 {
		return v
	}
	return nil
}

// hint returns the width and the bank that a built-in's place or type suggests, each 0 if there is none.
func (e *elaborator) hint(p *model.Pattern, sc *scope, w want) (bits int, bank mir.BankID) {
	if root := rootOf(p, sc, w); root != nil {
		bits, bank = e.widest(root), root.bank
	} else if w.position != nil {
		bits, bank = e.m.Classes[w.class].Bits, e.m.Classes[w.class].Bank
	}
	if len(p.Results) > 0 && e.parseType(p.Results[0].Word) != 0 {
		bits = e.parseType(p.Results[0].Word).Bits()
	}
	return bits, bank
}

// statedClass returns the class that a built-in names for its result, or 0.
func (e *elaborator) statedClass(p *model.Pattern) mir.ClassID {
	if len(p.Results) == 0 {
		return 0
	}
	class := e.m.Class(p.Results[len(p.Results)-1].Word)
	e.need(e.m.Classes[class].Requires)
	return class
}

func (e *elaborator) builtinResult(p *model.Pattern, sc *scope, w want, op mir.Opcode, operands uint32, class mir.ClassID) []item {
	if class == 0 && rootOf(p, sc, w) == nil {
		diag.Fail(p.Pos, "nothing says in which class this result is; give it a type, as in (%s:s32 …), or use COPY_TO_REGCLASS", p.Word)
	}
	return e.emitResults(p, sc, w, true, op, operands, []position{{kinds: regItem, class: class}}, 1)
}

// passOn makes the result of the root the same kind of value as an item, without naming a class.
func (e *elaborator) passOn(it item, root *value) mir.ClassID {
	if it.kind != regItem {
		diag.Fail(it.pos, "%s is a value in a register, but %s is %s", root.name, it.name, it.kind)
	}
	if it.v == nil {
		return it.class
	}
	e.equate(root.width, it.v.width, it.pos, "the result of match", it.name)
	if root.bank == 0 {
		root.bank = it.v.bank
	} else if it.v.bank == 0 {
		it.v.bank = root.bank
	}
	return 0
}

func (e *elaborator) copyToRoot(it item, root *value) {
	class := e.passOn(it, root)
	e.builtinResult(&model.Pattern{Pos: it.pos, Word: "COPY"}, &scope{}, want{root: root}, mir.Copy, 1, class)
}

func (e *elaborator) emitCopy(p *model.Pattern, sc *scope, w want) []item {
	usage(p, 1, " $x")
	it := e.pushOne(p.Args[0], sc, position{kinds: regItem | physItem})
	bits, bank := e.hint(p, sc, w)
	class, stated := it.class, e.statedClass(p)
	switch r, _ := e.m.Register(it.name); {
	case stated != 0:
		class = stated
		e.copyFrom(it, class)
	case it.kind == physItem:
		class = e.m.ClassOf(r)
	case rootOf(p, sc, w) != nil:
		class = e.passOn(it, rootOf(p, sc, w))
	case it.v != nil && e.m.DefaultClass(max(bank, it.v.bank), max(bits, it.v.width.known()), nil) != 0:
		class = e.m.DefaultClass(max(bank, it.v.bank), max(bits, it.v.width.known()), nil)
		e.place(it.v, class, it.pos)
	}
	return e.builtinResult(p, sc, w, mir.Copy, 1, class)
}

func (e *elaborator) emitCopyToClass(p *model.Pattern, sc *scope, w want) []item {
	usage(p, 2, " $x, class")
	class := e.m.Class(p.Args[1].Word)
	if class == 0 {
		diag.Fail(p.Args[1].Pos, "unknown class %q%s", p.Args[1].Word, diag.Suggest(p.Args[1].Word, slices.Values(e.constraintNames())))
	}
	e.copyFrom(e.pushOne(p.Args[0], sc, position{kinds: regItem | physItem}), class)
	e.need(e.m.Classes[class].Requires)
	return e.builtinResult(p, sc, w, mir.Copy, 1, class)
}

// copyFrom gives a matched value that is copied into a class the width and the bank of that, unless it has its own.
func (e *elaborator) copyFrom(it item, class mir.ClassID) {
	if it.v != nil && e.widest(it.v) == 0 {
		e.place(it.v, class, it.pos)
	} else if it.v != nil && it.v.bank == 0 {
		it.v.bank = e.m.Classes[class].Bank
	}
}

func (e *elaborator) emitPhi(p *model.Pattern, sc *scope, w want) []item {
	root := rootOf(p, sc, w)
	if root == nil || e.root.sig.Props&mir.IsPhi == 0 || len(e.rule.Emit) != 1 || len(p.Args) == 0 || len(e.root.operands) != len(p.Args)+1 {
		diag.Fail(p.Pos, "PHI is the whole emit of a rule for phi, with the same operands, as in (PHI $in ...)")
	}
	for i, arg := range p.Args {
		if v := sc.vars.get(arg.Name); v != e.root.operands[i+1] || v.rest != (p.Repeat && i == len(p.Args)-1) {
			diag.Fail(arg.Pos, `PHI takes the operands of phi as they are, with "..." where it has them`)
		}
	}
	e.passOn(item{kind: regItem, pos: p.Pos, name: "its operand", v: e.root.operands[1]}, root)
	e.act("", bytecode.PushRest, 0, bytecode.At(0, 1))
	return e.builtinResult(p, sc, w, mir.Phi, bytecode.AllOperands, 0)
}

func (e *elaborator) emitUndefined(p *model.Pattern, sc *scope, w want) []item {
	usage(p, 0, "")
	bits, bank := e.hint(p, sc, w)
	class := e.m.DefaultClass(bank, bits, nil)
	if root, stated := rootOf(p, sc, w), e.statedClass(p); stated != 0 {
		class = stated
	} else if root == nil && w.position != nil && e.m.Classes[w.class].Bits == bits {
		class = w.class
	} else if root == nil && class == 0 {
		class = e.classWith(0, bits, 0)
	}
	return e.builtinResult(p, sc, w, mir.ImplicitDef, 0, class)
}

func (e *elaborator) emitOffset(p *model.Pattern, sc *scope, _ want) []item {
	usage(p, 2, " $global, $offset")
	it := e.pushOne(p.Args[0], sc, position{kinds: globalItem})
	e.pushOne(p.Args[1], sc, position{kinds: immItem})
	e.act("", bytecode.AddOffset, 0, 0)
	return []item{it}
}

func (e *elaborator) emitReloc(p *model.Pattern, sc *scope, _ want) []item {
	usage(p, 2, " relocation, $global")
	name := p.Args[0].Word
	reloc, ok := e.t.Relocs[name]
	if !ok {
		diag.Fail(p.Args[0].Pos, "unknown relocation %q%s", name, diag.Suggest(name, maps.Keys(e.t.Relocs)))
	}
	it := e.pushOne(p.Args[1], sc, position{kinds: globalItem})
	e.act(name, bytecode.SetReloc, 0, reloc)
	it.own, it.linked, it.sources = e.m.Relocs[reloc].GOT, true, nil
	return []item{it}
}

func (e *elaborator) emitSymbol(p *model.Pattern, _ *scope, _ want) []item {
	if len(p.Args) != 1 || p.Args[0].Kind != model.Word {
		diag.Fail(p.Pos, "write (SYMBOL name)")
	}
	name := "&" + p.Args[0].Word
	e.actOnPool(name, bytecode.PushSymbol, 0, func(c *compiler) uint32 { return c.names.add(name, name) })
	return []item{{kind: globalItem, pos: p.Pos, name: name}}
}

func (e *elaborator) emitPool(p *model.Pattern, sc *scope, _ want) []item {
	usage(p, 1, ":type $constant")
	if e.poolVector(p, sc) {
		return []item{{kind: poolItem, pos: p.Pos, name: "the pool entry", own: true}}
	}
	it := e.pushOne(p.Args[0], sc, position{kinds: immItem | floatItem})
	bits, _ := e.hint(p, sc, want{})
	if bits == 0 && it.v != nil && it.v.width != nil {
		bits = it.v.width.known()
	}
	if bits == 0 || bits%8 != 0 || bits >= 1<<16 {
		diag.Fail(p.Pos, "give the constant a type of whole bytes, as in (POOL:s64 $c)")
	}
	e.act(it.name, bytecode.ToPool, 0, uint16(bits))
	return []item{{kind: poolItem, pos: p.Pos, name: "the pool entry", own: true}}
}

func (e *elaborator) emitSlot(p *model.Pattern, sc *scope, _ want) []item {
	const largest = 4096
	if len(p.Args) != 1 || p.Args[0].Kind != model.Integer || p.Args[0].Int < 1 || p.Args[0].Int > largest {
		diag.Fail(p.Pos, "write (SLOT:$name bytes), with 1 to %d bytes", largest)
	}
	e.act("", bytecode.PushSlot, 0, uint16(p.Args[0].Int))
	it := item{kind: frameItem, pos: p.Pos, name: "the stack slot", own: true}
	if named := results(p, 1); len(named) > 0 && named[0].Name != "" {
		e.setTemp(named[0], sc, it)
		return nil
	}
	return []item{it}
}

// emitOperands gives a name to each operand that a fragment yields.
func (e *elaborator) emitOperands(p *model.Pattern, sc *scope, _ want) []item {
	usage(p, 1, ":$first:$second $x")
	items := e.push(p.Args[0], sc, want{})
	if len(items) != len(p.Results) || slices.ContainsFunc(p.Results, func(r *model.Pattern) bool { return r.Name == "" || r.Word != "" }) {
		diag.Fail(p.Pos, "this gives %s, so write as many names after OPERANDS, and no types", diag.Count(len(items), "operand"))
	}
	for i, it := range slices.Backward(items) {
		if name := p.Results[i]; name.Name == "_" {
			e.act("", bytecode.SetTemp, e.newTemps(1, name.Pos), 0)
		} else {
			e.setTemp(name, sc, it)
		}
	}
	return nil
}
