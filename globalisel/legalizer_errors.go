package globalisel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
)

// RefusedError is the error for an instruction that lies in a hole that the target declares, and that no record legalizes.
type RefusedError struct{ Err *mir.Error }

// Error returns the text of Err.
func (e *RefusedError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *RefusedError) Unwrap() error { return e.Err }

// stuck is an instruction that nothing helps. The pass fails on it only if it is still needed in the end.
type stuck struct {
	id   mir.InstrID
	hole *table.Remedy // or nil
}

const noRemedy = "no rule selects it, and no [[legalize]] record applies"

// explain adds what the table knows to an error of the pass.
func (d *decider) explain(err error) error {
	f := d.f
	e, ok := errors.AsType[*mir.Error](err)
	if !ok || !strings.HasPrefix(e.Message, "cannot legalize") {
		return err
	}
	if !strings.HasSuffix(e.Message, noRemedy) {
		if d.applied > 0 {
			e.Notes = append(e.Notes, "the last records that applied are at "+d.lastRecords())
		}
		return e
	}
	s := d.stuck[slices.IndexFunc(d.stuck, func(s stuck) bool { return f.Instrs[s.id].Block != 0 })]
	op, what := f.Instrs[s.id].Op, describeInstr(f, s.id)
	if s.hole != nil {
		e.Message, e.Notes = fmt.Sprintf("%s does not support %s: %s", d.mach.Name, what, s.hole.Text), []string{"that is the [[hole]] at " + s.hole.Source}
		return &RefusedError{e}
	}
	e.Message = "no rule selects " + what + ", and no [[legalize]] record applies to it"
	e.Notes = []string{
		d.homesOf(s.id),
		fmt.Sprintf("add a rule, or a [[legalize]] with match = %q and one of widen, narrow, call, emit and expand", strings.ToLower(strings.TrimPrefix(f.OpName(op), "G_"))),
	}
	return e
}

func (d *decider) lastRecords() string {
	var sources []string
	for _, index := range d.recent[:min(d.applied, len(d.recent))] {
		sources = append(sources, d.table.Remedies[index].Source)
	}
	slices.Sort(sources)
	return strings.Join(slices.Compact(sources), ", ")
}

// describeInstr returns the opcode and the types of an instruction, as in "G_FPEXT on (s64, s32)".
func describeInstr(f *mir.Function, id mir.InstrID) string {
	in, s := &f.Instrs[id], shapeOf(f, id)
	text := f.OpName(in.Op)
	var types []string
	for _, t := range s.types {
		if t != 0 {
			types = append(types, t.String())
		}
	}
	for _, o := range f.Ops(id) {
		if o.Kind == mir.KindIntrinsic {
			text = f.Strings[o.Index]
		}
	}
	if len(types) > 1 {
		text += " on (" + strings.Join(types, ", ") + ")"
	} else if len(types) == 1 {
		text += " on " + types[0]
	}
	if m := &f.Mems[in.Mem]; in.NumMems == 1 && int(m.Bits) != cmp.Or(s.types[0].Bits(), int(m.Bits)) {
		text += fmt.Sprintf(" with %d bits of memory", m.Bits)
	} else if in.NumMems == 1 && m.Ordering != mir.NotAtomic && (in.Op == mir.GLoad || in.Op == mir.GStore) {
		text = "an atomic " + text
	}
	return text
}
