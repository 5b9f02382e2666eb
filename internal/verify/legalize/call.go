package legalize

import (
	"slices"
	"strings"

	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/meaning/semantics"
)

// call runs a G_CALL as the function of that name would.
func (r *runner) call(id mir.InstrID, in *semantics.Instr) []semantics.Value {
	name, args := strings.TrimPrefix(r.f.Symbols[r.f.Ops(id)[len(in.Results)+1].Index].Name, "&"), in.Operands[2:]
	callee := library(r.Machine)[name]
	if callee == nil {
		semantics.Refuse("what %s computes is not known", name)
	}
	r.callees = append(r.callees, name)
	r.checkPrototype(id, in, name, callee)
	switch op := callee.op; {
	case op == mir.GFcmp:
		return []semantics.Value{r.compareFloats(callee.relation, args[0].Lanes[0], args[1].Lanes[0])}
	case op == mir.GMemmove && r.variant.Op == mir.GMemcpy:
		r.block(mir.GMemcpy, args, mir.Mem{})
		return nil
	case isBlock(op):
		r.block(op, args, mir.Mem{})
		return nil
	case r.Machine.Props().Of(op)&(mir.MayLoad|mir.MayStore) != 0:
		return r.atomic(op, in.Results, args)
	}
	n := len(callee.Arguments)
	results := r.Apply(&semantics.Instr{Op: callee.op, Results: slices.Concat(in.Results, callee.stored), Operands: args[:n]})
	for i, v := range results[len(in.Results):] {
		r.store(v, args[n+i].Value, mir.Mem{})
	}
	return results[:len(in.Results)]
}

func (r *runner) checkPrototype(id mir.InstrID, in *semantics.Instr, name string, callee *function) {
	passed := r.f.Args[r.f.Calls[r.f.Ops(id)[len(in.Results)].Imm].First:]
	types := slices.Clone(in.Results)
	for _, o := range in.Operands[2:] {
		types = append(types, o.Type)
	}
	var got []mir.Passed
	for i, t := range types {
		got = append(got, mir.Passed{Type: mir.Scalar(t.Bits()), Flags: passed[i].Flags & mir.FloatArg})
	}
	want := slices.Concat(callee.Results, callee.Arguments, slices.Repeat([]mir.Passed{integer(r.Machine.PointerBits)}, len(callee.stored)))
	if len(callee.Results) == len(in.Results) && slices.Equal(got, want) {
		return
	} else if callee.doubtful && callee.op == r.variant.Op && slices.ContainsFunc(got, func(p mir.Passed) bool { return p == float(64) || p == float(128) }) {
		semantics.Refuse("%s takes a long double, whose width the target does not give", name)
	}
	wrong("it calls %s as %s, but that is %s", name, prototype(got, len(in.Results)), prototype(want, len(callee.Results)))
}

func prototype(values []mir.Passed, results int) string {
	var names []string
	for _, p := range values {
		names = append(names, map[mir.ArgFlags]string{0: "i", mir.FloatArg: "f"}[p.Flags]+p.Type.String()[1:])
	}
	return strings.TrimSpace("(" + strings.Join(names[results:], ", ") + ") " + strings.Join(names[:results], ""))
}

// compareFloats gives a number of which only so much is known as libgcc's manual says: how it compares with 0.
func (r *runner) compareFloats(relation mir.Predicate, x, y semantics.Lane) semantics.Value {
	zero, holds := r.Int(32, 0), r.Compare(relation, x.Bits, y.Bits)
	test := map[mir.Predicate]mir.Predicate{
		mir.FloatOEQ: mir.IntEQ, mir.FloatUNE: mir.IntNE, mir.FloatUNO: mir.IntNE,
		mir.FloatOLT: mir.IntSLT, mir.FloatOLE: mir.IntSLE, mir.FloatOGT: mir.IntSGT, mir.FloatOGE: mir.IntSGE,
	}[relation]
	v := r.Choose(32)
	for _, other := range []int64{0, 1, -1} { // one of these will do
		v = r.Ite(r.Eq(r.Compare(test, v, zero), holds), v, r.Int(32, other))
	}
	result := r.Scalar(v)
	result.Lanes[0].Poison = r.Or(x.Poison, y.Poison)
	return result
}

// memoryOrders are C's values for orderings.
var memoryOrders = map[int64]mir.Ordering{0: mir.Monotonic, 2: mir.Acquire, 3: mir.Release, 4: mir.AcqRel, 5: mir.SeqCst}

// atomic runs a function of libatomic.
func (r *runner) atomic(op mir.Opcode, results []mir.Type, args []semantics.Operand) []semantics.Value {
	order := func(i int) mir.Ordering { return memoryOrders[r.Number(args[i].Lanes[0].Bits)] }
	last := len(args) - 1
	in := &semantics.Instr{Op: op, Results: results, Operands: slices.Clone(args[:last]), Mem: mir.Mem{Ordering: order(last)}}
	switch op {
	case mir.GStore:
		slices.Reverse(in.Operands)
		in.Mem.Bits = uint32(args[1].Type.Bits())
	case mir.GAtomicCmpxchgWithSuccess:
		t := args[2].Type
		in.Results, in.Operands = []mir.Type{t, results[0]}, []semantics.Operand{args[0], {Value: r.load(t, args[1].Value, mir.Mem{})}, args[2]}
		in.Mem = mir.Mem{Bits: uint32(t.Bits()), Ordering: order(3), Failure: order(4)}
		both := r.apply(in)
		r.store(both[0], args[1].Value, mir.Mem{})
		return both[1:]
	default:
		in.Mem.Bits = uint32(results[0].Bits())
	}
	return r.apply(in)
}
