package globalisel

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/internal/vectors"
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// lentDepth is how far under an instruction on vectors a rule that makes it legal can look.
const lentDepth = 3

func (l *Legalizer) legalizeVectors(f *mir.Function) error {
	d := &l.decider
	if d.hasVectors = vectors.In(f); !d.hasVectors {
		return nil
	}
	if err := l.booleans.Run(f, d.Selects); err != nil {
		return err
	}
	return l.vectors.Run(f, d)
}

func (d *decider) isOnVectors(id mir.InstrID) bool {
	return slices.ContainsFunc(d.f.Ops(id), func(o mir.Operand) bool { return d.f.Regs[o.Reg()].Type.IsVector() })
}

func (d *decider) Selects(op mir.Opcode, types [mir.PointerVar]mir.Type) bool {
	return d.survey.selects(shape{op, types})
}

// Takes also counts the rules that look at the operands, since many instructions on vectors exist only for a constant
// or a splat. Those rules ask for banks, so the registers are lent the ones that they get by default.
func (d *decider) Takes(id mir.InstrID) bool {
	if d.acceptLegal(id) != 0 {
		return true
	}
	d.lend(id, lentDepth)
	taken := d.start(id, d.table.Select) != 0
	for _, r := range d.lent {
		d.f.Regs[r].Bank = 0
	}
	d.lent = d.lent[:0]
	return taken
}

func (d *decider) lend(id mir.InstrID, depth int) {
	for _, o := range d.f.Ops(id) {
		r := &d.f.Regs[o.Reg()]
		if o.Kind != mir.KindReg || r.Bank != 0 {
			continue
		}
		if r.Bank, d.lent = d.defaultBank(r.Type), append(d.lent, o.Reg()); depth > 0 && r.Def != id {
			d.lend(r.Def, depth-1)
		}
	}
}

func (d *decider) Lower(id mir.InstrID, always bool, n int) []mir.Reg {
	entry := d.table.Otherwise
	if always {
		entry = d.table.Always
	}
	for accept := d.start(id, entry); accept != 0; accept = d.run(d.code[accept+1], 0) {
		if index := d.code[accept+2]; d.table.Remedies[index].Kind == table.Lower {
			if n--; n < 0 {
				d.fired[index]++
				return slices.Clone(d.emitted(id, accept+3))
			}
		}
	}
	return nil
}
