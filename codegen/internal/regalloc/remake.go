package regalloc

import "github.com/tblgen/tblgen/globalisel/mir"

// findRemade marks the values that are cheaper to make again than to store and load.
func (a *Allocator) findRemade() {
	noisy := false
	for i := undefined + 1; int(i) < len(a.values); i++ {
		v := &a.values[i]
		if s := &a.steps[v.start]; s.kind == plain && a.steps[v.start+1].refs == s.refs+1 && s.writes == 0 && s.call == 0 {
			a.checkRemade(v)
			noisy = noisy || v.remade && v.noisy
		}
	}
	for at := 1; noisy && at < len(a.steps)-1; at++ {
		if a.steps[at-1].flags {
			for _, r := range a.refsAt(int32(at)) {
				if v := &a.values[r.value]; v.noisy && !r.def {
					v.remade = false
				}
			}
		}
	}
}

func (a *Allocator) checkRemade(v *value) {
	f := a.f
	in := &f.Instrs[v.def]
	props := a.props[in.Op]
	if props&(mir.MayStore|mir.HasEffects) != 0 || in.NumDefs != 1 || a.steps[v.start].early {
		return
	}
	if props&mir.MayLoad != 0 && (in.NumMems != 1 || f.Mems[in.Mem].Flags&mir.MemInvariant == 0 || !f.Mems[in.Mem].IsSimple()) {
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
		for _, o := range a.m.Desc(in.Op).Outs {
			if o.Fixed == 0 && o.Class != 0 {
				c = o.Class
			}
		}
	} else if r := mir.PhysReg(ops[1].Index); a.m.BankOf(r) == a.m.Classes[c].Bank {
		v.source, c = r, a.m.ClassOf(r)
	}
	if file := a.classes[v.class].file; a.classes[c].members&file == file {
		v.remade, v.class = true, c
	}
}
