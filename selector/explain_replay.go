package selector

import (
	"slices"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/globalisel/table"
	"github.com/tblgen/tblgen/internal/bytecode"
	"github.com/tblgen/tblgen/internal/tooling/trace"
)

// replay tries candidates on one instruction a check at a time, to see which fails.
type replay struct {
	*compiler
	engine trace.Engine
	match  *table.Match
	f      *mir.Function
	line   func(mir.InstrID) int
	left   int // how many more checks it may run
}

// maxReplayed bounds the checks that are run to explain one rule, since calls that backtrack multiply.
const maxReplayed = 100_000

// loss is why a candidate does not match.
type loss struct {
	reason    string
	failed    int  // how many checks fail or cannot be tried
	passed    int  // how many pass before the first that fails
	unlike    bool // the instructions are not those of the pattern
	misshapen bool // some value has another type or bank
	retyped   bool // the root has other types
	distance  int  // if so, by how many bits
}

// nearer reports whether a is a nearer miss than b. A nil loss is a match.
func (a *loss) nearer(b *loss) bool {
	switch {
	case a == nil || b == nil:
		return b != nil
	case a.retyped != b.retyped:
		return b.retyped
	case a.unlike != b.unlike:
		return b.unlike
	case a.failed != b.failed:
		return a.failed < b.failed
	case a.distance != b.distance:
		return a.distance < b.distance
	}
	return a.passed > b.passed
}

// rule tries a rule's candidate, or a hole's.
func (r *replay) rule(v *candidate) *loss {
	r.left = maxReplayed
	l := r.steps(v, v.steps[1:], 0, nil)
	if l == nil && v.index != bytecode.NoRule {
		if flags := r.engine.Destroys(v.index); flags != 0 {
			return &loss{reason: "it would destroy $" + r.m.Registers[flags].Name + ", which a later instruction reads", failed: 1, passed: len(v.steps)}
		}
	}
	if l != nil {
		r.retype(v, l)
	}
	return l
}

// retype notes in a loss whether the candidate is for other types, whichever check failed first.
func (r *replay) retype(v *candidate, l *loss) {
	root := r.match.Slots[0]
	ops := r.f.Ops(root.Instr)
	for _, s := range v.steps[1:] {
		if int(s.ref) >= len(ops) {
			continue
		}
		switch o := ops[s.ref]; {
		case s.op == bytecode.Name && o.Kind == mir.KindIntrinsic:
			l.retyped = l.retyped || r.f.Strings[o.Index] != r.names.items[s.arg]
		case (s.op == bytecode.Shape || s.op == bytecode.Width) && o.Kind == mir.KindReg:
			if t := r.f.Regs[o.Index].Type; !s.takesShape(t) {
				d := mir.Type(s.keys[0]&(1<<bytecode.BankShift-1)).Bits() - t.Bits()
				l.retyped, l.distance = true, l.distance+max(d, -d)
			}
		}
	}
}

func (s *step) takesShape(t mir.Type) bool {
	return slices.ContainsFunc(s.keys, func(key uint32) bool { return key&(1<<bytecode.BankShift-1) == t.Shape() })
}

// steps tries checks of a candidate with the slots from frame on. If they pass and then is set, that gives
// the outcome. It goes on after a failure for as long as the slots make sense, to count the others.
func (r *replay) steps(v *candidate, steps []*step, frame uint8, then func() *loss) *loss {
	var first *loss
	lose := func(l *loss, passed int) {
		if first == nil {
			first, l.passed = l, l.passed+passed
		} else {
			first.failed, first.unlike, first.misshapen = first.failed+l.failed, first.unlike || l.unlike, first.misshapen || l.misshapen
		}
	}
	for i, s := range steps {
		var l *loss
		switch r.left--; {
		case s.backtracks():
			if l = r.call(s, frame, func() *loss { return r.steps(v, steps[i+1:], frame, then) }); l != nil {
				lose(l, i)
			}
			return first
		case s.op == bytecode.Call:
			l = r.call(s, frame, nil)
		case !r.passes(s, frame):
			l = &loss{failed: 1, unlike: slices.Contains(v.from.structure, s)}
			l.misshapen = s.op == bytecode.Shape || s.op == bytecode.Width || s.op == bytecode.Switch && table.Fact(s.a) == table.FactPointer
			if first == nil {
				l.reason = r.why(v, s, frame)
			}
		}
		if l == nil {
			continue
		}
		if lose(l, i); l.unlike && s.op != bytecode.Call {
			first.failed += len(v.from.structure) - slices.Index(v.from.structure, s) - 1
			return first
		}
	}
	if then != nil {
		if l := then(); l != nil {
			lose(l, len(steps))
		}
	}
	return first
}

// enter points the first slot of a call's frame at its operand.
func (r *replay) enter(s *step, frame uint8) uint8 {
	from := r.match.Slots[frame+uint8(s.ref>>8)]
	r.match.Slots[frame+s.a] = table.Slot{Base: from.Base + uint32(uint8(s.ref)), Shared: from.Shared}
	return frame + s.a
}

// call tries the alternatives of a fragment, and gives the loss of the nearest if none matches.
func (r *replay) call(s *step, frame uint8, then func() *loss) *loss {
	var nearest *loss
	for _, v := range s.callee.variants {
		own := true
		l := r.steps(v, v.steps, r.enter(s, frame), func() *loss {
			if own = false; then == nil {
				return nil
			}
			return then()
		})
		if l == nil {
			return nil
		}
		if own || l.reason == "" {
			l.reason = "in " + s.callee.name + " (" + v.rule.Pos.FileLine() + "), " + l.reason
		}
		if nearest == nil || l.nearer(nearest) {
			nearest = l
		}
		if r.left < 0 {
			break
		}
	}
	return nearest
}

// passes has the runtime run one check.
func (r *replay) passes(s *step, frame uint8) bool {
	if s.op == bytecode.Cond {
		return r.holds(s.expr.Closure(), frame)
	}
	code := []uint32{bytecode.Word(bytecode.Reject, 0, 0), bytecode.Word(s.op, s.a, s.ref)}
	if s.op != bytecode.Alias && s.op != bytecode.Params {
		code = append(code, 0)
	}
	if code = append(code, s.operands()...); s.isSwitch() {
		accept := uint32(len(code) + 1 + 2*len(s.keys))
		code = append(code, uint32(len(s.keys)))
		for _, key := range s.keys {
			code = append(code, key, accept)
		}
	}
	return r.engine.Accepts(append(code, bytecode.Word(bytecode.Accept, 0, 0), 0, bytecode.NoRule), frame)
}

func (r *replay) holds(cond func(*table.Match) int64, frame uint8) bool {
	r.match.Frame, r.match.Fault = frame, false
	return cond(r.match) != 0 && !r.match.Fault
}
