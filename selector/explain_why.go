package selector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/diag"
	"github.com/tblgen/tblgen/internal/spelling"
	"github.com/tblgen/tblgen/internal/typed"
)

// why says in words why a check of a candidate failed.
func (r *replay) why(v *candidate, s *step, frame uint8) string {
	r.match.Frame = frame
	switch s.op {
	case bytecode.Def:
		return r.wrongDef(s)
	case bytecode.Shape, bytecode.Width:
		return r.wrongShape(s)
	case bytecode.Features:
		return r.wrongFeatures(*r.requirements.items[s.ref])
	case bytecode.Fold:
		return "load not folded: " + r.notFolded(frame+s.a)
	case bytecode.Same:
		return r.operandName(table.Ref(s.arg)) + " and " + r.operandName(s.ref) + " are not the same value"
	case bytecode.Splat:
		return r.operandName(s.ref) + " does not have one register in all its lanes"
	case bytecode.Name:
		return "the intrinsic is not " + r.names.items[s.arg]
	case bytecode.Each:
		if s.a == 1 {
			return "not every operand from " + r.operandName(s.ref) + " on comes from " + r.m.OpName(mir.Opcode(s.arg))
		}
		return "not every operand from " + r.operandName(s.ref) + " on is " + r.operandName(table.Ref(s.arg))
	}
	if s.op == bytecode.Cond && s.expr.Opaque() {
		return r.whyOpaque(v, s, frame)
	}
	leaf := typed.Leaf{Fact: table.Fact(s.a), Ref: s.ref}
	if s.op == bytecode.Cond || leaf.Fact != table.FactPointer && leaf.Fact != table.FactKind {
		for _, cond := range v.from.conds {
			leaves := cond.Leaves()
			if s.op == bytecode.Cond {
				leaf = s.expr.Leaves()[0]
			}
			if slices.Contains(leaves, leaf) && r.readable(v, s, leaves) && !r.holds(cond.Closure(), frame) {
				return "it needs " + cond.String() + ", but " + r.facts(leaves)
			}
		}
	}
	if s.op == bytecode.Cond {
		return "a condition does not hold: " + r.facts(s.expr.Leaves())
	}
	return r.facts([]typed.Leaf{leaf}) + ", not " + r.wanted(s)
}

// readable reports whether the slots that a condition reads are filled by the time of a check.
func (r *replay) readable(v *candidate, s *step, leaves []typed.Leaf) bool {
	for _, later := range v.steps[slices.Index(v.steps, s):] {
		if slices.Contains(v.from.structure, later) {
			return !slices.ContainsFunc(leaves, func(l typed.Leaf) bool { return l.Fact != table.Fact(s.a) || l.Ref != s.ref })
		}
	}
	return true
}

// operandName names a matched operand. The operand of a constant goes by the constant's name.
func (r *replay) operandName(ref table.Ref) string {
	o := r.match.Operand(ref)
	if o.Kind == mir.KindReg {
		return r.f.RegName(o.Reg())
	}
	if o.Kind == mir.KindGlobal {
		return r.f.Symbols[o.Index].Name
	}
	if in := &r.f.Instrs[r.match.Slots[r.match.Frame+uint8(ref>>8)].Instr]; (o.Kind == mir.KindConst || o.Kind == mir.KindWideConst || o.Kind == mir.KindFloat) && in.NumDefs == 1 {
		return r.f.RegName(r.f.Operands[in.First].Reg())
	}
	if o.Kind == mir.KindIntPred || o.Kind == mir.KindFloatPred {
		return "the predicate"
	}
	return fmt.Sprint("operand ", ref&0xff)
}

func (r *replay) wrongDef(s *step) string {
	reg := r.match.Operand(s.ref).Reg()
	var wanted []string
	for _, op := range s.keys {
		wanted = append(wanted, r.m.OpName(mir.Opcode(op)))
	}
	if def := r.f.Regs[reg].Def; def != 0 {
		return fmt.Sprintf("%s comes from %s, not %s", r.f.RegName(reg), r.f.OpName(r.f.Instrs[def].Op), diag.And(wanted, "or"))
	}
	return r.f.RegName(reg) + " has no definition"
}

func (r *replay) wrongShape(s *step) string {
	id := r.match.Operand(s.ref).Reg()
	reg := &r.f.Regs[id]
	if s.takesShape(reg.Type) {
		return fmt.Sprintf("%s is in bank %s, not %s", r.f.RegName(id), r.m.Banks[reg.Bank].Name, r.m.Banks[s.keys[0]>>bytecode.BankShift].Name)
	}
	var widths []int
	vectors := 0
	for _, key := range s.keys {
		t := mir.Type(key & (1<<bytecode.BankShift - 1))
		widths, vectors = union(widths, []int{t.Bits()}), vectors+int(table.Int(t.IsVector()))
	}
	wanted := diag.Runs(widths) + " bits wide"
	if s.keys[0]&mir.BooleansShape == mir.BooleansShape {
		wanted = "a mask " + wanted
	} else if vectors > 0 && reg.Type.IsBooleans() {
		wanted = "a vector of wider lanes " + wanted
	} else if vectors == len(s.keys) {
		wanted = "a vector " + wanted
	} else if slices.Contains(widths, reg.Type.Bits()) {
		wanted = "a scalar"
	}
	return fmt.Sprintf("%s is %s, not %s", r.f.RegName(id), reg.Type, wanted)
}

func (r *replay) wrongFeatures(need mir.Requirement) string {
	var lacking, excess []string
	for i, f := range slices.Concat(need.All, need.None) {
		if has := r.f.Features.Has(f); i < len(need.All) && !has {
			lacking = append(lacking, r.m.Features[f].Name)
		} else if i >= len(need.All) && has {
			excess = append(excess, r.m.Features[f].Name)
		}
	}
	if len(lacking) > 0 {
		return "it needs " + diag.And(lacking, "and") + ", which the CPU lacks"
	}
	return "it is for a CPU without " + diag.And(excess, "and")
}

// notFolded says what keeps the load in a slot from moving to the root.
func (r *replay) notFolded(slot uint8) string {
	f, slots := r.f, &r.match.Slots
	id, root := slots[slot].Instr, slots[0].Instr
	switch mem := &f.Mems[f.Instrs[id].Mem]; {
	case mem.Flags&mir.MemVolatile != 0:
		return "it is volatile"
	case mem.Ordering != mir.NotAtomic:
		return "it is atomic"
	case slots[slot].Shared:
		reg := f.Ops(id)[0].Reg()
		for f.Regs[reg].Uses == 1 && r.userOf(reg, slot) != 0 {
			reg = r.userOf(reg, slot)
		}
		return f.RegName(reg) + " has " + diag.Count(int(f.Regs[reg].Uses), "use")
	case f.Instrs[id].Block != f.Instrs[root].Block:
		return fmt.Sprintf("it is in another block, at line %d", r.line(id))
	}
	reason := "something between them has effects"
	for at := f.Instrs[root].Prev; at != 0 && at != id; at = f.Instrs[at].Prev {
		op := f.Instrs[at].Op
		name, props := f.OpName(op), r.m.Props().Of(op)
		if props&mir.IsGeneric != 0 {
			name = strings.ToLower(strings.TrimPrefix(name, "G_"))
		}
		if props&mir.MayStore != 0 {
			return fmt.Sprintf("%s at line %d may write it", name, r.line(at))
		} else if r.engine.Ordered(at) && props&mir.MayLoad != 0 {
			reason = fmt.Sprintf("it cannot pass the volatile or atomic %s at line %d", name, r.line(at))
		} else if r.engine.Ordered(at) {
			reason = fmt.Sprintf("it cannot pass %s at line %d, which has effects", name, r.line(at))
		}
	}
	return reason
}

// userOf returns the result of the matched instruction, in a slot below the given one, that reads reg.
func (r *replay) userOf(reg mir.Reg, slot uint8) mir.Reg {
	for _, s := range r.match.Slots[1:slot] {
		if int(s.Instr) >= len(r.f.Instrs) || r.f.Instrs[s.Instr].NumDefs == 0 {
			continue
		}
		if ops := r.f.Ops(s.Instr); slices.ContainsFunc(ops[1:], func(o mir.Operand) bool { return o.Reg() == reg }) && r.f.Instrs[s.Instr].Op != mir.GPhi {
			return ops[0].Reg()
		}
	}
	return 0
}

// facts says what some facts are. The width of a constant goes without saying beside its value.
func (r *replay) facts(leaves []typed.Leaf) string {
	var words []string
	for _, l := range leaves {
		if l.Fact != table.FactBits || !slices.ContainsFunc(leaves, func(l typed.Leaf) bool { return l.Fact == table.FactImm }) {
			words = append(words, r.fact(l))
		}
	}
	return diag.And(slices.Compact(words), "and")
}

func (r *replay) fact(l typed.Leaf) string {
	n := r.match.Fact(l.Fact, l.Ref)
	switch {
	case l.Fact > table.FactLaneBits && l.Fact <= table.FactMask:
		return r.vectorFact(l, n)
	case l.Fact == table.FactFeature:
		return "the CPU " + [...]string{"lacks ", "has "}[n] + r.m.Features[l.Ref].Name
	case l.Fact == table.FactOperands || l.Fact == table.FactResults:
		return "it has " + diag.Count(int(n), [...]string{"operand", "result"}[l.Fact-table.FactOperands])
	case l.Fact == table.FactOrdering:
		return "the ordering is " + r.spell(l, n)
	case l.Fact >= table.FactFlag:
		op := r.f.Instrs[r.match.Slots[r.match.Frame+uint8(l.Ref>>8)].Instr].Op
		return "the " + r.f.OpName(op) + " is " + r.spell(l, n)
	case l.Fact > table.FactResults && l.Fact < table.FactDef || l.Fact == table.FactNonTemporal:
		return "the access " + map[table.Fact]string{
			table.FactExtension: "is ", table.FactMemBits: "has ", table.FactAlign: "is aligned to ", table.FactAddrSpace: "is in address space ",
			table.FactVolatile: "is ", table.FactIndexed: "is ", table.FactNonTemporal: "is ",
		}[l.Fact] + r.spell(l, n)
	}
	name, o := r.operandName(l.Ref), r.match.Operand(l.Ref)
	switch l.Fact {
	case table.FactUses:
		return name + " has " + diag.Count(int(n), "use")
	case table.FactBits, table.FactLanes, table.FactPointer, table.FactLaneBits:
		return name + " is " + r.f.Regs[o.Reg()].Type.String()
	case table.FactLocal:
		return name + " is defined in " + [...]string{"another", "this"}[n] + " block"
	case table.FactOffset:
		return fmt.Sprintf("%s has the offset %d", name, n)
	case table.FactDef:
		if n == 0 {
			return name + " has no definition"
		}
		return name + " comes from " + r.spell(l, n)
	case table.FactKnownZeros, table.FactKnownOnes:
		which := [...]string{"zeros", "ones"}[l.Fact-table.FactKnownZeros]
		return fmt.Sprintf("the known %s of %s are %#x", which, name, uint64(table.Unsigned(n, r.match.Fact(table.FactBits, l.Ref))))
	case table.FactSignBits:
		return name + " has " + diag.Count(int(n), "known sign bit")
	}
	if o.Kind == mir.KindFloat {
		return name + " is " + r.f.Strings[o.Index]
	}
	return name + " is " + r.spell(l, n)
}

// spell writes a value of a fact.
func (r *replay) spell(l typed.Leaf, n int64) string {
	switch l.Fact {
	case table.FactImm:
		if kind := r.match.Operand(l.Ref).Kind; kind == mir.KindIntPred || kind == mir.KindFloatPred {
			return mir.Predicate(n).String()
		}
	case table.FactVector:
		return vectorKinds[n]
	case table.FactLaneBits:
		return "of lanes of " + diag.Count(int(n), "bit")
	case table.FactKind:
		return mir.Kind(n).String()
	case table.FactSymbol:
		return describeSymbol(mir.SymbolFlags(n))
	case table.FactPointer:
		if n < 0 {
			return "an integer"
		}
		return fmt.Sprint("p", n)
	case table.FactLanes:
		return "of " + diag.Count(int(n), "lane")
	case table.FactExtension:
		return [...]string{"as wide as its value", "narrower than its value", "sign-extending", "zero-extending"}[n]
	case table.FactMemBits:
		return diag.Count(int(n), "bit")
	case table.FactAlign:
		return diag.Count(int(n), "byte")
	case table.FactOrdering:
		if n >= 0 && n < int64(len(spelling.Orderings)) {
			return spelling.Orderings[n]
		}
	case table.FactVolatile:
		return [...]string{"not volatile", "volatile"}[n]
	case table.FactNonTemporal:
		return [...]string{"temporal", "non-temporal"}[n]
	case table.FactIndexed:
		return [...]string{"not indexed", "indexed"}[n]
	case table.FactDef:
		return r.f.OpName(mir.Opcode(n))
	}
	if l.Fact >= table.FactFlag {
		return [...]string{"not ", ""}[n] + spelling.Flags[l.Fact-table.FactFlag]
	}
	return fmt.Sprint(n)
}

// wanted writes the values that a check of one fact lets through.
func (r *replay) wanted(s *step) string {
	l := typed.Leaf{Fact: table.Fact(s.a), Ref: s.ref}
	switch {
	case s.op != bytecode.Range:
	case s.low == s.high:
		return r.spell(l, s.low)
	case s.high >= 1<<32 && s.low > 0 && l.Fact != table.FactImm:
		return r.spell(l, s.low) + " or more"
	default:
		return fmt.Sprintf("from %d to %d", s.low, s.high)
	}
	var words []string
	for _, key := range s.keys {
		words = append(words, r.spell(l, int64(int32(key))))
	}
	for v := range int64(32) {
		if s.op == bytecode.Set && s.arg>>v&1 != 0 {
			words = append(words, r.spell(l, v))
		}
	}
	return diag.And(words, "or")
}
