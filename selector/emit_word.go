package selector

import (
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/spelling"
)

// enumValue finds a word such as "e" or "cond.e", in the given enum or else in any.
func (c *compiler) enumValue(word string, at diag.Pos, in *model.Enum) (*model.Enum, model.EnumValue) {
	var found *model.Enum
	var value model.EnumValue
	var names []string
	for _, enum := range c.t.Enums {
		for _, v := range enum.Values {
			if in != nil && enum != in {
				break
			}
			if names = append(names, v.Name); v.Name != word && enum.Name+"."+v.Name != word {
				continue
			}
			if found != nil {
				diag.Fail(at, "%q is in more than one enum; write the enum's name and a dot before it", word)
			}
			found, value = enum, v
		}
	}
	if found == nil && in != nil {
		diag.Fail(at, "enum %s has no value %q%s", in.Name, word, diag.Suggest(word, slices.Values(names)))
	} else if found == nil {
		names = append(names, spelling.Registers(c.m)...)
		diag.Fail(at, "%q is no register and no value of an enum%s", word, diag.Suggest(word, slices.Values(append(names, "noreg", "otherwise", "again"))))
	}
	return found, value
}

func flagsRead(v model.EnumValue) []string {
	if v.Does == nil {
		return nil
	}
	return v.Does.Names()
}

func (e *elaborator) pushWord(p *model.Pattern, w want) item {
	it := item{pos: p.Pos, name: p.Word}
	var in *model.Enum
	if w.position != nil {
		in = w.enum
	}
	if r, ok := e.m.Register(p.Word); ok && in == nil {
		e.act("$"+p.Word, bytecode.PushPhys, 0, uint16(r))
		it.kind = physItem
		return it
	}
	if w.position != nil && w.loose && e.m.SubReg(p.Word) != 0 {
		e.act(p.Word, bytecode.PushSubReg, 0, e.m.SubReg(p.Word))
		it.kind = immItem
		return it
	}
	if p.Word == "otherwise" {
		if e.root == nil || e.root.step.keys[0] != uint32(mir.GBrcond) {
			diag.Fail(p.Pos, "otherwise is the block that a brcond does not take, so it needs a brcond at the root")
		}
		e.act("", bytecode.PushOtherwise, 0, 0)
		it.kind = blockItem
		return it
	}
	if p.Word == "again" {
		if n := len(e.rule.Emit); e.root == nil || e.root.sig.Props&(mir.Terminator|mir.IsPhi) != 0 || !slices.Contains(e.rule.Emit[n-1].Args, p) {
			diag.Fail(p.Pos, "again is the start of a rule's emit, to which its last instruction can branch; the root cannot be a branch or a phi")
		}
		e.act("", bytecode.PushAgain, 0, 0)
		it.kind = blockItem
		return it
	}
	enum, v := e.enumValue(p.Word, p.Pos, in)
	e.act(enum.Name+"."+v.Name, bytecode.PushImm, 0, 0, uint32(v.Value), uint32(v.Value>>32))
	it.kind, it.enum, it.reads = enumItem, enum, flagsRead(v)
	return it
}

// pushMapped turns a matched predicate into a value of an enum. The rule then matches only the
// predicates that the map has.
func (e *elaborator) pushMapped(m *model.Map, p *model.Pattern, sc *scope) item {
	var v *value
	if len(p.Args) == 1 {
		v = sc.vars.get(p.Args[0].Name)
	}
	if v == nil || v.kind != mir.KindIntPred && v.kind != mir.KindFloatPred {
		diag.Fail(p.Pos, "the map %s takes the name of a compare's predicate", m.Name)
	}
	first, names := spelling.Predicates(v.kind)
	it := item{kind: enumItem, pos: p.Pos, name: m.Name}
	values, set := make([]int64, int(first)+len(names)), uint32(0)
	for _, entry := range m.Entries {
		i := slices.Index(names, entry.From.Value)
		if i < 0 {
			diag.Fail(p.Pos, "the map %s has %q, which is not %s", m.Name, entry.From.Value, v.kind)
		}
		var to model.EnumValue
		it.enum, to = e.enumValue(entry.To.Value, entry.To.Pos, it.enum)
		values[int(first)+i], set, it.reads = to.Value, set|1<<(int(first)+i), union(it.reads, flagsRead(to))
	}
	if check := predicateCheck(v, set); set != check.Domain {
		e.checks = append(e.checks, check)
	}
	e.actOnPool(m.Name, bytecode.PushMapped, v.imm, func(c *compiler) uint32 { return c.maps.add(fmt.Sprint(values), &values) })
	return it
}
