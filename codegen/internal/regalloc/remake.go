package regalloc

import (
	"cmp"

	"github.com/tblgen/tblgen/globalisel/mir"
)

// findRemade marks the values that are cheaper to make again than to store and load.
func (a *Allocator) findRemade() {
	for _, id := range a.lone {
		a.checkRemade(&a.values[id])
	}
	for _, s := range a.flagged {
		for _, r := range a.refs[a.steps[s.from+1].refs:a.steps[s.to+1].refs] {
			if v := &a.values[r.value]; v.noisy && !r.def {
				v.remade = false
			}
		}
	}
}

func (a *Allocator) checkRemade(v *value) {
	f := a.f
	in := &f.Instrs[v.def]
	if s := &a.steps[v.start]; in.NumDefs != 1 || s.early || s.writes != 0 || s.call != 0 {
		return
	}
	if a.props[in.Op]&mir.MayLoad != 0 && (in.NumMems != 1 || f.Mems[in.Mem].Flags&mir.MemInvariant == 0 || !f.Mems[in.Mem].IsSimple()) {
		return
	}
	ops := f.Ops(v.def)
	for i := 1; i < len(ops); i++ {
		o := &ops[i]
		if o.Kind != mir.KindPhys || o.Index == 0 {
			continue
		}
		p := &a.physicals[o.Index]
		if o.Flags&mir.Def != 0 {
			if v.noisy = true; p.reserved || a.steps[v.start].flags {
				return
			}
		} else if !p.banked || p.bit&a.usable != 0 || p.upper || a.changed[p.whole] {
			return
		}
	}
	c := v.class
	if in.Op != mir.Copy {
		c = cmp.Or(a.opcodes[in.Op].class, c)
	} else if r := mir.PhysReg(ops[1].Index); a.m.BankOf(r) == a.m.Classes[c].Bank {
		v.source, c = r, a.m.ClassOf(r)
	}
	if file := a.classes[v.class].file; a.classes[c].members&file == file {
		v.remade, v.class = true, c
	}
}

// floats reports whether a value is only ever copied, and so is made at each copy and live nowhere.
func (v *value) floats() bool { return v.remade && !v.operand }
