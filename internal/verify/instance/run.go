package instance

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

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
