package globalisel

import "github.com/tblgen/tblgen/globalisel/mir"

// Propagate does sparse conditional constant propagation. It finds constants and copies, also by the combines
// that build nothing, folds branches, and removes what is unreachable or unused.
func (o *Optimizer) Propagate(f *mir.Function) error {
	if err := o.begin(f); err != nil {
		return err
	}
	o.sccp.Settled, o.sccp.Folded = o.Quick, o.Quick && o.FoldConstants
	o.sccp.Run(f, o.fold)
	return nil
}

// fold returns the operand or the number that some combine says an instruction is.
func (o *Optimizer) fold(_ *mir.Function, id mir.InstrID) (mir.Operand, bool) {
	for _, set := range o.sets {
		for accept := set.start(id, set.table.Folds); accept != 0; accept = set.run(set.code[accept+1], 0) {
			if pc := o.allowed(set, accept+3); pc != 0 {
				v, _ := set.pushed(pc)
				if v.Kind != mir.KindReg {
					return mir.Imm(v.Imm), v.Kind == mir.KindImm || v.Kind == mir.KindConst
				}
				return v, o.f.Regs[v.Index].Type == o.f.Regs[o.f.Ops(id)[0].Index].Type
			}
		}
	}
	return mir.Operand{}, false
}
