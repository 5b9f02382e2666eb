package semantics

import (
	"github.com/tblgen/tblgen/globalisel/mir"
	"github.com/tblgen/tblgen/internal/arith"
	"github.com/tblgen/tblgen/internal/logic/term"
)

// The instructions that read or write memory, each as the loads and stores that it makes.

// inMemory returns the type of what an access of a value moves.
func inMemory(t mir.Type, m mir.Mem) mir.Type {
	switch bits := int(m.Bits); {
	case bits == 0 || bits >= t.Bits():
		return t
	case t.IsVector():
		return mir.Vector(t.Lanes(), mir.Scalar(max(1, bits/t.Lanes())))
	default:
		return mir.Scalar(bits)
	}
}

var extensions = map[mir.Opcode]mir.Opcode{mir.GLoad: mir.GAnyext, mir.GSextload: mir.GSext, mir.GZextload: mir.GZext}

func (s *Side) access(in *Instr) ([]Value, bool) {
	ops, a := in.Operands, Access{Mem: in.Mem, When: s.Bool(true)}
	switch in.Op {
	case mir.GLoad, mir.GSextload, mir.GZextload:
		v := s.load(a, ops[0].Lanes[0], inMemory(in.Results[0], in.Mem))
		if v.Type != in.Results[0] {
			v = s.Op(extensions[in.Op], in.Results[0], v)
		}
		return []Value{v}, true
	case mir.GStore:
		v := ops[0].Value
		if t := inMemory(v.Type, in.Mem); t != v.Type {
			v = s.Op(mir.GTrunc, t, v)
		}
		s.store(a, ops[1].Lanes[0], v)
	case mir.GMaskedLoad:
		elem := in.Results[0].Elem()
		return []Value{build(in.Results[0], func(i int) Lane {
			a, address := s.masked(a, ops[0].Lanes[0], ops[1].Lanes[i], elem, i)
			return s.Pick(a.When, s.load(a, address, elem).Lanes[0], ops[2].Lanes[i])
		})}, true
	case mir.GMaskedStore:
		for i := range ops[0].Lanes {
			a, address := s.masked(a, ops[1].Lanes[0], ops[2].Lanes[i], ops[0].Type.Elem(), i)
			s.store(a, address, Value{ops[0].Type.Elem(), ops[0].Lanes[i : i+1]})
		}
	case mir.GFence: // one for this thread alone only binds the compiler
		n := s.Number(ops[0].Lanes[0].Bits)
		if a.Mem = (mir.Mem{}); n < 0 || n > int64(mir.SeqCst) {
			Refuse("no ordering has the number %d", n)
		} else if !s.isZero(ops[1].Lanes[0].Bits) {
			a.Ordering = mir.Ordering(n)
		}
		s.Accesses = append(s.Accesses, a)
	default:
		return s.atomic(in, a)
	}
	return nil, true
}

func (w *World) isZero(x *term.Term) bool { return w.Number(w.ZExt(w.Ne(x, w.Like(x, 0)), 8)) == 0 }

func (s *Side) masked(a Access, base, mask Lane, elem mir.Type, i int) (Access, Lane) {
	on := s.truth(mask, true)
	s.Forbid(on.Poison)
	a.When, a.Align, base.Bits = on.Bits, min(a.Align, uint32(elem.Bits()/8)), s.Add(base.Bits, s.Like(base.Bits, int64(i*elem.Bits()/8)))
	return a, base
}

func isAtomic(op mir.Opcode) bool { return op >= mir.GAtomicCmpxchg && op <= mir.GAtomicrmwUsubSat }

// atomic runs an instruction that reads and writes as one access. A compare-and-exchange that fails writes what it read.
func (s *Side) atomic(in *Instr, a Access) ([]Value, bool) {
	exchanges := in.Op == mir.GAtomicCmpxchg || in.Op == mir.GAtomicCmpxchgWithSuccess
	if !isAtomic(in.Op) {
		return nil, false
	}
	t, address, before := inMemory(in.Results[0], in.Mem), in.Operands[0].Lanes[0], len(s.Accesses)
	old, v := s.load(a, address, t), s.Part(in.Operands[len(in.Operands)-1].Value, 0, t)
	results := []Value{old}
	if t != in.Results[0] {
		results[0] = s.Op(mir.GAnyext, in.Results[0], old)
	}
	if exchanges {
		expected := s.Slice(in.Operands[1].Value, 0, t.Bits())
		same := s.Eq(s.Bits(old), expected.Bits)
		s.Forbid(expected.Poison)
		if v = (Value{t, []Lane{s.Pick(same, v.Lanes[0], old.Lanes[0])}}); len(in.Results) > 1 {
			results = append(results, s.Of(in.Results[1], s.ZExt(same, in.Results[1].Bits())))
		}
	} else if step, ok := arith.Step(in.Op); ok {
		v = s.Op(step, t, old, v)
	} else if in.Op != mir.GAtomicrmwXchg {
		v = build(t, func(i int) Lane {
			l, _ := s.ops.Update(in.Op, arith.Lane[*term.Term](old.Lanes[i]), arith.Lane[*term.Term](v.Lanes[i]))
			return Lane(l)
		})
	}
	if s.store(a, address, v); len(s.Accesses) > before {
		s.Accesses = s.Accesses[:before+1]
		both := &s.Accesses[before]
		both.Flags, both.Written = both.Flags|mir.MemStore, v
	}
	return results, true
}
