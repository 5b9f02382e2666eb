package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/model"
	"github.com/tblgen/tblgen/internal/predicates"
	"github.com/tblgen/tblgen/internal/typed"
)

// emitInstr elaborates a target instruction. As an operand, it gives its first result.
func (e *elaborator) emitInstr(p *model.Pattern, sc *scope, w want, operand bool) []item {
	in := e.instr(p.Word, p.Pos)
	items := make([]item, 0, 8)
	for _, arg := range p.Args {
		var at *position
		if len(items) < len(in.ins) {
			at = &in.ins[len(items)]
		}
		items = append(items, e.push(arg, sc, want{position: at})...)
	}
	if len(items) != len(in.ins) {
		diag.Fail(p.Pos, "%s takes %d operands, not %d", in.Name, len(in.ins), len(items))
	}
	for i, it := range items {
		e.fit(it, &in.ins[i], in.Name)
		if it.kind == flagsItem {
			e.checkFlags(it, items, in.reads, in.Name)
		}
	}
	e.attachAccess(in, items, p.Pos)
	e.need(in.Requires)
	e.cost, e.frame = e.cost+in.Cost, e.frame|in.Frame
	for _, list := range [...][]position{in.outs, in.ins} {
		for _, at := range list {
			if at.fixed != 0 && (at.kinds == regItem || slices.ContainsFunc(in.outs, func(o position) bool { return o.fixed == at.fixed })) {
				e.write(at.fixed)
			}
		}
	}
	if in.Preserves != "" { // a call may write any register that can hold a value
		for _, class := range e.m.Classes {
			e.write(slices.DeleteFunc(slices.Clone(class.Registers), func(r mir.PhysReg) bool {
				return slices.ContainsFunc(e.reserved, func(whole mir.PhysReg) bool { return e.m.Covers(whole, r) })
			})...)
		}
	}
	pushed := e.emitResults(p, sc, w, operand, in.opcode, uint32(len(items)), in.outs, len(in.Outs))
	if len(pushed) > 0 && in.desc.Props&mir.MayLoad == 0 { // it may be the address of what the rule brought in
		pushed[0].own = slices.ContainsFunc(items, func(it item) bool { return it.own && it.kind == poolItem })
	}
	return pushed
}

// emitResults adds the Emit of an instruction whose operands have been pushed, and sends each result to
// the stack, to its name or to the root. The first explicit results need a register even if unused.
func (e *elaborator) emitResults(p *model.Pattern, sc *scope, w want, operand bool, op mir.Opcode, operands uint32, outs []position, explicit int) []item {
	named := results(p, len(outs))
	unnamed := len(named) == 0 || named[0].Name == ""
	if operand && w.root == nil && len(outs) == 0 {
		diag.Fail(p.Pos, "%s has no result, so it cannot be an operand", p.Word)
	}
	words := []uint32{operands}
	var pushed []item
	for i, out := range outs {
		it := item{kind: out.kinds, pos: p.Pos, name: "the result of " + p.Word, class: out.class, stated: out.stated}
		if out.kinds == flagsItem {
			it.flags, it.writes = out.fixed, e.writes[out.fixed]
		}
		name := &model.Pattern{Name: "_"}
		if i < len(named) {
			name = named[i]
			isClass := op < mir.FirstTarget && e.m.Class(name.Word) != 0 // a built-in has taken it as its class
			if t := e.parseType(name.Word); name.Word != "" && !isClass && out.class != 0 && (t == 0 || !e.m.Classes[out.class].Holds(t.Bits())) {
				diag.Fail(name.Pos, "width mismatch: this result is in class %s, which does not hold %s", e.m.Classes[out.class].Name, name.Word)
			}
		}
		dest, index := bytecode.ToNowhere, 0
		switch root := sc.vars.get(name.Name); {
		case i == 0 && unnamed && w.root != nil && out.kinds == regItem:
			dest, index = bytecode.ToRoot, e.define(w.root, it)
		case i == 0 && unnamed && operand:
			dest, pushed = bytecode.ToStack, append(pushed, it)
		case name.Name == "_" || name.Name == "":
		case root != nil && root.result != 0 && !root.defined:
			dest, index = bytecode.ToRoot, e.define(root, it)
		default:
			dest, index = bytecode.ToTemp, e.declare(name, sc, it)
		}
		if dest != bytecode.ToNowhere || i < explicit {
			for len(words) <= i {
				words = append(words, bytecode.Word(bytecode.ToNowhere, 0, 0))
			}
			words = append(words, bytecode.Word(dest, uint8(index), uint16(out.class)))
		}
	}
	e.act(p.Word, bytecode.Emit, len(words)-1, uint16(op), words...)
	return pushed
}

// define makes an emitted result a result of the root, and returns the index of that.
func (e *elaborator) define(root *value, it item) int {
	if it.kind != regItem {
		diag.Fail(it.pos, "%s is a value in a register, but this is %s", root.name, it.kind)
	}
	if it.class != 0 {
		c := &e.m.Classes[it.class]
		if bits := root.width.known(); bits != 0 && !c.Holds(bits) {
			diag.Fail(it.pos, "width mismatch: match gives %d bits, but emit gives %d, in class %s", bits, c.Bits, c.Name)
		}
		e.place(root, it.class, it.pos)
	}
	root.defined = true
	return root.result - 1
}

// fit checks an operand against its place in an instruction.
func (e *elaborator) fit(it item, at *position, instr string) {
	allowed := at.kinds
	if allowed&regItem != 0 && at.fixed == 0 {
		allowed |= physItem | frameItem
	}
	if at.loose {
		allowed |= physItem | enumItem | blockItem | globalItem | frameItem | poolItem | floatItem
	}
	if at.loose && it.v != nil && it.v.user != nil && (it.v.user.sig.Name == "G_JUMP_TABLE" || it.v.user.sig.Name == "G_BLOCK_ADDR") {
		allowed |= otherItem
	}
	if it.linked && allowed&immItem != 0 {
		allowed |= globalItem
	}
	if at.yielded && allowed&(immItem|globalItem|poolItem) != 0 && allowed&regItem == 0 && allowed != immItem {
		allowed |= immItem | globalItem | poolItem
	}
	if it.kind&^allowed != 0 || it.enum != at.enum && !at.loose || it.kind == flagsItem && it.flags != at.fixed {
		advice := ""
		if it.kind == immItem && at.kinds == regItem {
			advice = "; load it into a register with an instruction"
		} else if it.kind == regItem && at.kinds == immItem && it.v != nil {
			advice = "; match it as imm:" + it.name
		}
		diag.Fail(it.pos, "%s takes %s as %s, but %s is %s%s", instr, at.kinds, at.name, it.name, it.kind, advice)
	}
	switch {
	case it.kind&regItem != 0 && it.v != nil && it.v.result == 0:
		e.place(it.v, at.class, it.pos)
	case it.kind&regItem != 0 && it.v != nil:
		it.class = e.m.DefaultClass(it.v.bank, e.widest(it.v), nil)
		fallthrough
	case it.kind&regItem != 0:
		if have, need := &e.m.Classes[it.class], &e.m.Classes[at.class]; have.Bits != need.Bits {
			diag.Fail(it.pos, "width mismatch: %s has %d bits, but %s takes %d, in class %s", it.name, have.Bits, instr, need.Bits, need.Name)
		}
	case it.kind == immItem && at.imm != nil && !it.trusted:
		e.fitImmediate(it, at, instr)
	}
}

func (e *elaborator) fitImmediate(it item, at *position, instr string) {
	x, bits := predicates.Var{Value: it.expr}, at.imm.Bits
	if it.v != nil {
		if x = it.v.variable(); it.v.width != nil && !at.yielded {
			if have := it.v.width.known(); have != 0 && have != bits {
				diag.Fail(it.pos, "width mismatch: %s has %d bits, but %s takes an immediate of %d; compute one with let, which wraps", it.name, have, instr, bits)
			}
			it.v.width.pin(bits, it.pos, it.name, instr+" takes")
		}
	} else if n, ok := it.expr.Constant(); ok && it.name[0] != '$' && mir.SignExtend(n, bits) != n && (n < 0 || n>>bits != 0) {
		diag.Fail(it.pos, "%d does not fit the %d bits of this operand of %s", n, bits, instr)
	} else {
		x.Value = it.expr.Wrap(bits)
	}
	if holds, ok := e.restrict(at.imm, x).Constant(); ok && holds == 0 {
		diag.Fail(it.pos, "%s is not a value of %s, which %s takes", it.name, at.imm.Name, instr)
	}
}

// checkFlags makes sure that flags still hold what made them, and that what made them says what each
// flag that is tested is.
func (e *elaborator) checkFlags(flags item, beside []item, reads []string, user string) {
	name := e.m.Registers[flags.flags].Name
	if e.writes[flags.flags] != flags.writes {
		diag.Fail(flags.pos, "an instruction after this one overwrites $%s before %s reads it; name that one's result in an earlier pattern of emit", name, user)
	}
	for _, it := range beside {
		reads = union(reads, it.reads)
	}
	for _, flag := range reads {
		if !slices.Contains(flags.stated, flag) {
			diag.Fail(flags.pos, `%s tests %s, but the instruction that makes these flags does not give it under "sets"`, user, flag)
		}
	}
}

// attachAccess gives an instruction that accesses memory the matched accesses that it does, and demands
// their width and alignment.
func (e *elaborator) attachAccess(in *instr, items []item, at diag.Pos) {
	props := in.desc.Props & (mir.MayLoad | mir.MayStore)
	if props == 0 {
		return
	}
	var all, addressed []*node
	for _, n := range e.nodes {
		if access := n.sig.Props & (mir.MayLoad | mir.MayStore); access == 0 || access&^props != 0 {
			continue
		}
		if a := n.address; a != nil && slices.ContainsFunc(items, func(it item) bool {
			return slices.Contains(it.sources, a) || slices.Contains(it.sources, a.same)
		}) {
			addressed = append(addressed, n)
		} else if n.attached == 0 {
			all = append(all, n)
		}
	}
	if len(addressed) == 0 && slices.ContainsFunc(items, func(it item) bool { return it.own }) {
		flags := table.Int(props&mir.MayLoad != 0)*int64(mir.MemLoad) | table.Int(props&mir.MayStore != 0)*int64(mir.MemStore)
		if in.memBits != 0 {
			e.act("", bytecode.Access, int(flags), uint16(in.memBits))
		}
		return
	}
	if len(addressed) == 0 { // the address is built from its parts
		addressed = all
	}
	slices.SortStableFunc(addressed, func(a, b *node) int { return int(a.sig.Props&mir.MayStore) - int(b.sig.Props&mir.MayStore) })
	for _, n := range addressed {
		if n.attached++; n.attached > 1 {
			diag.Fail(at, "%s would do an access of match a second time", in.Name)
		}
		if in.memBits != 0 {
			n.memBits = append(n.memBits, memNeed{in.memBits, in.Name, at})
		}
		if in.Align > 1 {
			e.checks = append(e.checks, typed.Check{Fact: table.FactAlign, Ref: bytecode.At(n.slot, 0), Low: int64(in.Align), High: 1<<63 - 1})
		}
		e.act("", bytecode.Memory, n.slot, 0)
	}
}
