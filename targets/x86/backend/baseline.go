package backend

import "github.com/tblgen/tblgen/globalisel/mir"

// checkUnits refuses a function that uses the registers of SSE2 or the x87 against its features. Every x86-64 CPU has
// both, so the rules do not ask for them, but a kernel must leave those registers alone.
func (x *mechanics) checkUnits(f *mir.Function) error {
	sse2, x87 := f.Features.Has(x.sse2), f.Features.Has(x.x87Unit)
	if sse2 && x87 {
		return nil
	}
	for b := f.Entry; b != 0; b = f.Blocks[b].Next {
		for id := f.Blocks[b].First; id != 0; id = f.Instrs[id].Next {
			for _, o := range f.Ops(id) {
				if _, stacked := x.x87.names.register(o); stacked && !x87 {
					return lacks(f, id, "x87", "long double")
				}
				if o.Kind == mir.KindPhys && x.places[o.Index].vector && !sse2 {
					return lacks(f, id, "sse2", "floats and vectors")
				}
			}
		}
	}
	return nil
}

func lacks(f *mir.Function, id mir.InstrID, feature, what string) error {
	err := f.Errorf(id, "this needs %s, which the function's features exclude", feature)
	err.Notes = []string{"without " + feature + ", x86 has no code for " + what + "; give --features +" + feature + " to allow it"}
	return err
}
