package instance

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/logic/term"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
	"github.com/tblgen/tblgen/internal/meaning/symbolic"
	"github.com/tblgen/tblgen/internal/tooling/compiled"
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
		if s.Op == bytecode.Shape {
			named := mir.BankID(s.Keys[0] >> bytecode.BankShift)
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
