package instance

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/compiled"
	"github.com/tblgen/tblgen/internal/semantics"
	"github.com/tblgen/tblgen/internal/symbolic"
	"github.com/tblgen/tblgen/internal/term"
)

// build makes the function and the variables of a shape at the types in hand.
func (in *Instance) build() {
	sh, f := in.shape, in.Func
	in.regs, in.ids, in.at, in.names = map[*value]mir.Reg{}, map[*node]mir.InstrID{}, map[uint32]*value{}, map[string]bool{}
	in.registers, in.operands, in.vectors = map[mir.Reg]semantics.Value{}, map[*value]semantics.Operand{}, map[mir.Reg]*symbolic.List{}
	in.numbers, in.facts, in.fixed = map[subject]*term.Term{}, map[subject]*term.Term{}, map[*term.Term]int64{}
	in.placeholders, in.masks = map[*value]mir.Operand{}, map[*value]matchedMask{}
	// To the target's instructions, poison is some bits, for which the source then gives no less than it must. That fails only
	// where poison is passed on as such, or where what is known of it need not be true of those bits.
	kind := in.rule.Kind
	in.poison = kind == compiled.Combine || kind == compiled.Legalization || sh.known || sh.hasMask() ||
		slices.ContainsFunc(sh.nodes, func(n *node) bool { return n.op == mir.GFreeze })
	f.Reset(sh.m, "instance")
	in.setFeatures()
	in.block = f.NewBlock(0)
	flagged := in.flagged()
	for _, n := range sh.nodes {
		in.add(n)
		f.Instrs[in.ids[n]].Flags = in.flags(n) | flagged[n]
	}
	in.Match.Func, in.Match.Frame = f, 0
	in.Match.Begin(in.ids[sh.root])
	for i, s := range sh.slots {
		var to table.Slot
		if s.owner != nil {
			id := in.ids[s.owner.find()]
			if to.Base = f.Instrs[id].First + uint32(s.first); !s.empty {
				to.Instr = id
			}
		}
		if c := sh.calls[uint8(i)].Candidate; c != nil && len(c.Accepts) > 0 {
			to.Accept = c.Accepts[0]
		}
		in.Match.Slots[i] = to
	}
}

func (in *Instance) setFeatures() {
	set, r := &in.Func.Features, &in.shape.requires
	*set = mir.FeatureSet{}
	for _, feature := range r.All {
		for _, implied := range append([]uint16{feature}, in.Machine.Features[feature].Implies...) {
			set[implied/64] |= 1 << (implied % 64)
		}
	}
	require(r.MetBy(set))
}

// add puts an instruction in the function.
func (in *Instance) add(n *node) {
	values := make([]*value, n.count())
	for i := range values {
		if i < len(n.operands) {
			values[i] = n.operand(i)
		} else if values[i] = in.further(n, i); values[i].def != nil && in.regs[values[i]] == 0 {
			in.add(values[i].def)
		}
	}
	if n.defs > 0 && values[0].isConstantVector() {
		in.constantVector(values[0], n, values[1:])
	} else {
		in.order = append(in.order, n)
	}
	operands := make([]mir.Operand, len(values))
	for i, v := range values {
		switch {
		case i < n.defs:
			operands[i] = in.register(v).Def()
		case v.kind == mir.KindReg:
			operands[i] = in.input(v).Use()
		default:
			if _, made := in.placeholders[v]; !made {
				in.placeholders[v] = in.immediate(n, i)
			}
			operands[i] = in.placeholders[v]
		}
	}
	instr := mir.Instr{Op: n.op, NumDefs: uint16(n.defs)}
	if n.sig == nil { // something must read what a fragment is called on
		instr.Op = mir.DbgValue
	} else if n.sig.Props&(mir.MayLoad|mir.MayStore) != 0 {
		instr.Mem, instr.NumMems = in.Func.AddMem(in.access(n)), 1
	}
	in.ids[n] = in.insert(instr, operands...)
	for i, v := range values {
		in.at[in.Func.Instrs[in.ids[n]].First+uint32(i)] = v
	}
	for _, v := range values[:n.defs] {
		if _, most := v.checks.bounds(table.FactUses); n == in.shape.root && most > 0 {
			in.Func.Regs[in.regs[v]].Uses = 1
		}
	}
}

// further returns an operand that "..." stands for.
func (in *Instance) further(n *node, i int) *value {
	if n.repeat != nil {
		return n.repeat.find()
	}
	last := n.operand(len(n.operands) - 1)
	v := &value{kind: mir.KindReg, class: last.class, name: fmt.Sprint("operand ", i)}
	if n.makers != 0 {
		v.def = &node{op: n.makers, sig: last.def.sig, defs: 1, operands: []*value{v, {kind: last.def.operand(1).kind}}}
	}
	return v
}

func (in *Instance) insert(instr mir.Instr, operands ...mir.Operand) mir.InstrID {
	f := in.Func
	instr.First, f.Operands = uint32(len(f.Operands)), append(f.Operands, operands...)
	return f.Insert(&instr, in.block, 0)
}

func (in *Instance) register(v *value) mir.Reg {
	if in.regs[v] == 0 {
		in.regs[v] = in.Func.NewReg(v.typ(), in.bank(v), 0)
	}
	return in.regs[v]
}

// bank returns the bank that the checks give a value, or else another of its type, or else the first that holds it.
func (in *Instance) bank(v *value) (bank mir.BankID) {
	if in.rule.Kind == compiled.Combine || in.rule.Kind == compiled.Legalization {
		return 0
	}
	for i, s := range slices.Concat(v.checks, v.class.checks) {
		if s.Op == table.Shape {
			named := mir.BankID(s.Keys[0] >> table.BankShift)
			bank = cmp.Or(bank, named)
			require(bank == named || i >= len(v.checks))
		}
	}
	for _, c := range in.Machine.Classes[1:] {
		if bank == 0 && c.Holds(v.typ().Bits()) && c.Suits(v.typ()) {
			bank = c.Bank
		}
	}
	return bank
}

// input returns a register that an instruction reads. If the pattern does not define it, it can hold anything.
func (in *Instance) input(v *value) mir.Reg {
	if in.regs[v] != 0 {
		return in.regs[v]
	}
	r := in.register(v)
	if v.isConstantVector() {
		in.constantVector(v, nil, nil)
		return r
	}
	name := in.unique(v.label())
	if in.registers[r] = in.Input(name, v.typ(), in.poison); v.truth {
		in.registers[r].Lanes[0].Bits = in.ZExt(in.Var(name, 1), v.typ().Bits())
	}
	in.splitSign(v)
	in.Inputs = append(in.Inputs, Input{name, in.registers[r]})
	in.insert(mir.Instr{Op: mir.Copy, NumDefs: 1}, r.Def(), mir.PhysReg(0).Operand(0))
	return r
}

// unique tells apart the values that a rule and its fragments give one name.
func (in *Instance) unique(name string) string {
	for in.names[name] {
		name += "'"
	}
	in.names[name] = true
	return name
}

var floatNames = map[int]string{16: "half 0.0", 32: "float 0.0", 64: "double 0.0", 80: "x86_fp80 0.0", 128: "fp128 0.0"}

// immediate returns the placeholder for an operand that is no register, and gives that its value.
func (in *Instance) immediate(n *node, i int) mir.Operand {
	f, v := in.Func, n.operand(i)
	name := v.name
	if name == "" && n.defs > 0 && len(n.operands) == 2 {
		name = n.operand(0).name
	}
	name = in.unique(cmp.Or(name, "$_"))
	o := mir.Operand{Kind: v.kind}
	var bits *term.Term
	switch v.kind {
	case mir.KindIntPred, mir.KindFloatPred:
		first, names := mir.Predicates(v.kind)
		var all []mir.Predicate
		for i := range names {
			all = append(all, first+mir.Predicate(i))
		}
		p := pick(in.wheels, passing(v.checks, table.FactImm, all...))
		in.operands[v] = semantics.Operand{Pred: p}
		return p.Operand()
	case mir.KindIntrinsic:
		if v.intrinsic == "" {
			semantics.Refuse("it matches any intrinsic")
		}
		in.operands[v], o.Index = semantics.Operand{Name: v.intrinsic}, f.AddString(v.intrinsic)
		return o
	case mir.KindMask:
		return in.mask(n, v)
	case mir.KindImm:
		low, high, step := n.immediates(i - n.defs)
		if n.op == mir.GFence && i == 0 { // an ordering is no variable
			low += int64(in.Choose(int(high - low + 1)))
			high = low
		}
		bits = in.number(name, subject{fact: table.FactImm, of: v}, low, high)
		in.Assume(in.Eq(in.Binary(term.URem, bits, in.Int(64, step)), in.Int(64, 0)))
	case mir.KindConst:
		width := n.operand(0).typ().Elem().Bits()
		if o.Index = uint32(width); width > 64 && !v.checks.ask(table.FactKind) {
			bits = in.Var(name, width)
		} else {
			least := int64(math.MinInt64) >> max(0, 64-width)
			bits = in.SExt(in.number(name, subject{fact: table.FactImm, of: v}, least, ^least), width)
		}
	case mir.KindFloat:
		t := n.operand(0).typ()
		o.Index, bits = f.AddString(floatNames[t.Bits()]), in.Input(name, t, false).Lanes[0].Bits
		if low, high := v.checks.bounds(table.FactImm); low == high && t.Bits() <= 64 {
			bits = in.Like(bits, low)
		}
	case mir.KindGlobal:
		o.Index, f.Symbols = uint32(len(f.Symbols)), append(f.Symbols, mir.Symbol{Name: "@" + name[1:]})
		offset := in.number("the offset of "+name, subject{fact: table.FactOffset, of: v}, math.MinInt64, math.MaxInt64)
		bits = in.Add(in.Symbol(f.Symbols[o.Index].Name), in.SExt(offset, in.Machine.PointerBits))
	case mir.KindBlock:
		o = f.NewBlock(in.block).Operand()
		bits = in.Symbol(fmt.Sprintf("%%bb.%d", f.Blocks[o.Index].Number))
	default:
		o.Index, bits = f.AddString(name), in.Symbol(name)
	}
	if n, known := bits.Int64(); known {
		o.Imm = n
	}
	if in.operands[v] = (semantics.Operand{Value: in.Scalar(bits)}); bits.Op != term.Const {
		in.Inputs = append(in.Inputs, Input{name, in.Scalar(bits)})
	}
	return o
}

// number returns a fact that lies between two numbers and passes the ranges that are checked of it. Its variable has no more bits
// than it needs, so that an instruction which keeps only those has the same term.
func (in *Instance) number(name string, of subject, low, high int64) *term.Term {
	least, greatest := of.of.checks.bounds(of.fact)
	low, high = max(low, least), min(high, greatest)
	require(low <= high)
	var t *term.Term
	switch {
	case low == high:
		t = in.Int(64, low)
	case low >= 0:
		v := in.Var(name, bits.Len64(uint64(high)))
		t = in.ZExt(v, 64)
		in.Assume(in.And(in.Ule(in.Like(v, low), v), in.Ule(v, in.Like(v, high))))
	default:
		width := 1 + bits.Len64(uint64(max(^low, high)))
		v := in.Var(name, width)
		if t = in.SExt(v, 64); low != -1<<(width-1) {
			in.Assume(in.Sle(in.Like(v, low), v))
		}
		if high != ^(-1 << (width - 1)) {
			in.Assume(in.Sle(v, in.Like(v, high)))
		}
	}
	in.numbers[of] = t
	return t
}

// run gives every register its value.
func (in *Instance) run() {
	f, root := in.Func, in.shape.root
	in.Source = in.NewSide()
	in.Source.Other = in.options.Other
	for _, n := range in.order {
		if n.sig != nil {
			in.runNode(n)
		}
	}
	for _, o := range f.Ops(in.ids[root])[:root.defs] {
		in.Results = append(in.Results, in.registers[o.Reg()])
	}
	if root.sig == nil {
		in.Results = []semantics.Value{in.Operand(0, 0).Value}
	}
	for _, assume := range in.later {
		assume()
	}
	require(!in.Given.Is(0))
}

func (in *Instance) runNode(n *node) {
	f, s, id := in.Func, in.Source, in.ids[n]
	from := &f.Instrs[id]
	instr := &semantics.Instr{Op: from.Op, Flags: from.Flags, Mem: f.Mems[from.Mem]}
	for i, o := range f.Ops(id) {
		if i < n.defs {
			instr.Results = append(instr.Results, f.Regs[o.Reg()].Type)
		} else {
			instr.Operands = append(instr.Operands, in.OperandAt(from.First+uint32(i)))
		}
	}
	var results []semantics.Value
	switch {
	case n.op == mir.GShuffleVector && in.HasAnyMask():
		results = in.anyShuffle(n, instr)
	case n.op == mir.GPhi:
		results = append(results, instr.Operands[0].Value)
	case n != in.shape.root && !n.folded && n.sig.Props&(mir.MayLoad|mir.MayStore|mir.HasEffects) != 0:
		// It stays where it is, so emit need not do it; and memory can change between it and anything else.
		results = in.stays(instr)
	default:
		results = s.Apply(instr)
	}
	for i, v := range results {
		if n.holes {
			v = in.withHoles(n.operand(0).label(), v)
		}
		in.registers[f.Ops(id)[i].Reg()] = v
	}
}
